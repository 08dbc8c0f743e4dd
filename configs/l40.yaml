# NVIDIA L40 (AD102). rtx4090.yaml explains the comments and lists the sources. What is not set here
# is assumed to be as on the RTX 4090, the L2 set masks and most DRAM timings included.
version: 1
extend: rtx4090

gpu:
  launch_overhead_ns: 1170      # ns; fitted to short kernels launched back to back (RRZE)

dispatch:
  blocks_per_ns: 1.9            # blocks/ns; inferred from streams of small blocks (RRZE)

sm:
  count: 142                    # SMs; documented (NVIDIA)
  clock_mhz: 2490               # MHz; documented (NVIDIA), the boost clock

l1:
  latency_cycles: 34            # cycles; measured (RRZE)

crossbar:
  groups: 12                    # GPCs; inferred from the SM count
  group_bytes_per_cycle: 228    # bytes/cycle; fitted to two curves of L2 bandwidth (RRZE)
  request_cycles: 85            # cycles; fitted to an L2 hit's 273.6 SM cycles (RRZE)
  response_cycles: 74           # cycles; fitted with request_cycles (RRZE)

l2:
  slices: 48                    # slices; measured (READ)

dram:
  data_rate_gbps: 18            # Gb/s; documented (NVIDIA)
  latency_ns: 103.5             # ns; fitted to a load's 625 SM cycles (RRZE)
  capacity_mib: 49152           # MiB; documented (NVIDIA)

map:
  position_masks: [0xa882b0800, 0x3c9041000]      # masks; measured (READ)
  slice_masks: [0x883547d00, 0x7aed8900]          # masks; measured (READ)
  slice_table: [0, 1, 2, 3]                       # slices; measured (READ)
  slice_rotation: [0, 0, 0]                       # slices; measured (READ)
  column_masks: [0x80, 0x200, 0xa354e4400]        # masks; assumed
