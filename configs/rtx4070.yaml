# NVIDIA GeForce RTX 4070 (AD104). rtx4090.yaml explains the comments and lists the sources.
# What is not set here is assumed to be as in rtx4090.yaml.
version: 1
extend: rtx4090

sm:
  count: 46                     # SMs; documented (TABLES)
  clock_mhz: 2475               # MHz; documented (TABLES), the boost clock

crossbar:
  groups: 4                     # GPCs; documented (TABLES)

l2:
  slices: 18                    # slices; inferred from 36 MiB (TABLES)

dram:
  controllers: 6                # controllers; inferred from a bus of 192 bits (TABLES)
  capacity_mib: 12288           # MiB; documented (TABLES)

# Only the AD102's address functions have been measured. This is their form, with other counts.
map:
  position_masks: [0x2882b0800, 0x3c9041000, 0x76a990400]  # masks; assumed
  controller_masks: [0x2ccf7b000]  # masks; assumed
