# NVIDIA GeForce RTX 4070 Ti SUPER (AD103). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4090.yaml.
version: 1
extend: rtx4090

sm:
  count: 66                     # SMs; documented (TABLES)
  clock_mhz: 2610               # MHz; documented (TABLES), the boost clock

crossbar:
  groups: 6                     # GPCs; documented (TABLES)

l2:
  slices: 24                    # slices; inferred from 48 MiB (TABLES)

dram:
  controllers: 8                # controllers; inferred from a bus of 256 bits (TABLES)
  capacity_mib: 16384           # MiB; documented (TABLES)

# Only the AD102's address functions have been measured. This is their form, with other counts.
map:
  slice_rotation: [1, 0]        # slices; assumed
