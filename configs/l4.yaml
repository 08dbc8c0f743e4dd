# NVIDIA L4 (AD104). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4070-super.yaml. That includes 48 MiB of L2.
version: 1
extend: rtx4070-super

sm:
  count: 58                     # SMs; documented (TABLES)
  clock_mhz: 2040               # MHz; documented (TABLES), the boost clock

dram:
  data_rate_gbps: 12.5          # Gb/s; documented (TABLES)
  capacity_mib: 24576           # MiB; documented (TABLES)
