# NVIDIA GeForce RTX 4080 (AD103). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4090.yaml.
version: 1
extend: rtx4090

sm:
  count: 76                     # SMs; documented (TABLES)
  clock_mhz: 2505               # MHz; documented (TABLES), the boost clock

crossbar:
  groups: 7                     # GPCs; documented (TABLES)

l2:
  slices: 32                    # slices; inferred from 64 MiB (TABLES)

dram:
  controllers: 8                # controllers; inferred from a bus of 256 bits (TABLES)
  data_rate_gbps: 21.9          # Gb/s; assumed: rated 22.4 (TABLES), less 0.5 as on the RTX 4090
  capacity_mib: 16384           # MiB; documented (TABLES)

# Only the AD102's address functions have been measured. This is their form, with other counts.
map:
  slice_table: [0, 1, 2, 3]     # slices; assumed
  slice_rotation: [0, 0]        # slices; assumed
