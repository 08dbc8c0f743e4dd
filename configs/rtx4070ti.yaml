# NVIDIA GeForce RTX 4070 Ti (AD104). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4070-super.yaml.
version: 1
extend: rtx4070-super

sm:
  count: 60                     # SMs; documented (TABLES)
  clock_mhz: 2610               # MHz; documented (TABLES), the boost clock
