# NVIDIA GeForce RTX 4060 (AD107). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4090.yaml.
version: 1
extend: rtx4090

sm:
  count: 24                     # SMs; documented (TABLES)
  clock_mhz: 2460               # MHz; documented (TABLES), the boost clock

crossbar:
  groups: 3                     # GPCs; documented (TABLES)

l2:
  slices: 12                    # slices; inferred from 24 MiB (TABLES)

dram:
  controllers: 4                # controllers; inferred from a bus of 128 bits (TABLES)
  data_rate_gbps: 17            # Gb/s; documented (TABLES)
  capacity_mib: 8192            # MiB; documented (TABLES)

# Only the AD102's address functions have been measured. This is their form, with other counts.
map:
  slice_rotation: [0]           # slices; assumed
