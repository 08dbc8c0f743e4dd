# NVIDIA GeForce RTX 4080 SUPER (AD103). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4080.yaml.
version: 1
extend: rtx4080

sm:
  count: 80                     # SMs; documented (TABLES)
  clock_mhz: 2550               # MHz; documented (TABLES), the boost clock

dram:
  data_rate_gbps: 22.5          # Gb/s; assumed: rated 23 (TABLES), less 0.5 as on the RTX 4090
