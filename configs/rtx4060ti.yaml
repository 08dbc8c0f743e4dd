# NVIDIA GeForce RTX 4060 Ti (AD106). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4060.yaml.
version: 1
extend: rtx4060

sm:
  count: 34                     # SMs; documented (TABLES)
  clock_mhz: 2540               # MHz; documented (TABLES), the boost clock

l2:
  slices: 16                    # slices; inferred from 32 MiB (TABLES)

dram:
  data_rate_gbps: 18            # Gb/s; documented (TABLES)

# Only the AD102's address functions have been measured. This is their form, with other counts.
map:
  slice_table: [0, 1, 2, 3]     # slices; assumed
