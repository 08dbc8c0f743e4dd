# The SM of an NVIDIA H200 (Hopper) on the memory of an RTX 4090. No such card exists: this preset
# serves only to check warp issue, the operand collector and the load/store unit against silicon.
# rtx4090.yaml explains the comments and lists the sources.
version: 1
extend: rtx4090

sm:
  warp_slots: 16                # warps; documented (NVIDIA)
  max_blocks: 32                # blocks; documented (NVIDIA)
  shared_bytes: 233472          # bytes; documented (NVIDIA)
  carveout_kib: [0, 8, 16, 32, 64, 100, 132, 164, 196, 228]  # KiB; documented (NVIDIA)

lsu:
  interval_cycles: 1            # cycles; measured (H200)

l1:
  ways: 8                       # ways; documented as 256 KiB (NVIDIA); the sets are assumed
  latency_cycles: 34            # cycles; measured (H200)
