# NVIDIA GeForce RTX 4070 SUPER (AD104). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4070.yaml.
version: 1
extend: rtx4070

sm:
  count: 56                     # SMs; documented (TABLES)

crossbar:
  groups: 5                     # GPCs; documented (TABLES)

l2:
  slices: 24                    # slices; inferred from 48 MiB (TABLES)

# Only the AD102's address functions have been measured. This is their form, with other counts.
map:
  slice_table: [0, 1, 2, 3]     # slices; assumed
