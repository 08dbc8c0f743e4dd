# NVIDIA RTX 6000 Ada (AD102). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in l40.yaml.
version: 1
extend: l40

sm:
  clock_mhz: 2505               # MHz; documented (TABLES), the boost clock

dram:
  data_rate_gbps: 20            # Gb/s; documented (TABLES)
