# NVIDIA GeForce RTX 4090 (AD102), with the SM clock locked at 2.6 GHz. This is the default preset
# and the base of all others: it sets every key, and docs/configuration.md says what each means.
#
# Each comment gives the unit, how well the value is known, and its source:
#   measured    on an Ada card, or on the chip named
#   documented  by NVIDIA
#   inferred    worked out from measurements of something else
#   fitted      tuned until the model gave the measurement named
#   assumed     no public figure; a plausible value
#
# Sources. Where they differ, this preset follows READ.
#   READ    F. Finn, "What happens when a GPU reads memory", Doubleword blog, 2026
#   WRITE   F. Finn, "What happens when a GPU writes memory", 2026, known from two summaries
#   RUN     F. Finn, "What happens when you run a GPU kernel", 2026
#   HUE     Huerta et al., "Dissecting and Modeling the Architecture of Modern GPU Cores",
#           MICRO 2025 (Ampere)
#   LUO     Luo et al., arXiv 2402.13499, known from quotations
#   RRZE    RRZE-HPC/gpu-benches at 1038c5d (an L40)
#   PING    smallscientist1/cuda_microbenchmark at 8d47295
#   EPPIE   Eppie/learn-cuda at 4a9e851
#   DIRTY   R. Thongjampa and C. Wathanathonnan, blacktile-labs/l2-dirty at da763ef (CC BY 4.0)
#   NCU     Nsight Compute's guide, and public reports from RTX 4090s
#   H200    Nsight Compute counts of single warp accesses on an H200 (Hopper)
#   PIPES   The kernels of tests/cuda/pipes, timed on an H100 (Hopper)
#   NVIDIA  NVIDIA's published specifications
#   TABLES  The same at second hand, in voidful/gpu-info-api at 03a6b34
#   RAM2    Ramulator 2's GDDR6 timings at 14 Gb/s; GDDR6X timings are not public
version: 1

gpu:
  seed: 1                       # no unit; assumed: any number will do
  launch_overhead_ns: 1500      # ns; fitted to short kernels timed one at a time (RUN, EPPIE)

memory:
  line_bytes: 128               # bytes; measured (READ)
  sector_bytes: 32              # bytes; measured (READ)

dispatch:
  blocks_per_ns: 2.04           # blocks/ns; inferred from short kernels, as a lower bound

sm:
  count: 128                    # SMs; measured (READ)
  clock_mhz: 2600               # MHz; measured (READ), locked
  sub_partitions: 4             # schedulers; measured (READ)
  warp_slots: 12                # warps; measured (READ)
  max_blocks: 24                # blocks; documented (NVIDIA)
  registers: 65536              # registers; documented (NVIDIA)
  register_step: 256            # registers; documented (NVIDIA)
  register_banks: 2             # banks; measured (READ)
  register_read_cycles: 3       # cycles; measured on Ampere (HUE)
  reuse_operands: 3             # operands; measured on Ampere (HUE)
  async_groups: 16              # groups; assumed
  shared_bytes: 102400          # bytes; documented (NVIDIA)
  shared_step_bytes: 128        # bytes; documented (NVIDIA)
  shared_reserved_bytes: 1024   # bytes; documented (NVIDIA)
  carveout_kib: [0, 8, 16, 32, 64, 100]  # KiB; documented (NVIDIA)
  block_start_cycles: 390       # cycles; fitted to streams at low occupancy (RRZE)
  store_exit_cycles: 100        # cycles; fitted with block_start_cycles (RRZE)
  barrier_cycles: 12            # cycles; measured on Hopper (PIPES)
  barrier_interval_cycles: 2    # cycles; measured on Hopper (PIPES)
  branch_cycles: 10             # cycles; measured on Hopper (H200)
  source_hold_cycles: 9         # cycles; measured on Ampere (HUE)
  fma_latency_cycles: 4         # cycles; measured on Ampere (HUE)
  fma_interval_cycles: 1        # cycles; measured on Ampere (HUE)
  alu_latency_cycles: 4         # cycles; measured on Ampere (HUE)
  alu_interval_cycles: 2        # cycles; measured on Ampere (HUE)
  imad_interval_cycles: 2       # cycles; documented (NVIDIA)
  fp64_latency_cycles: 40       # cycles; assumed
  fp64_interval_cycles: 16      # cycles; measured on Ampere (HUE), one unit for the SM
  mufu_latency_cycles: 17       # cycles; measured on Hopper (PIPES)
  mufu_interval_cycles: 8       # cycles; measured on Hopper (PIPES)
  tensor_latency_cycles: 20     # cycles; measured on Ampere as 16 to 24 (HUE)
  tensor_interval_cycles: 16    # cycles; assumed
  special_latency_cycles: 28    # cycles; measured on Hopper for a constant load (PIPES)
  special_interval_cycles: 8    # cycles; measured on Hopper, likewise (PIPES)

lsu:
  queue_entries: 5              # accesses; measured on Ampere (HUE)
  queue_interval_cycles: 4      # cycles; measured on Ampere (HUE)
  store_interval_cycles: 6      # cycles; measured as 6.1 (WRITE)
  interval_cycles: 2            # cycles; measured on Ampere (HUE); agrees with RRZE
  bytes_per_cycle: 128          # bytes/cycle; inferred from 121 with 16-byte loads (LUO)
  max_lines: 1024               # lines; assumed
  shared_latency_cycles: 23     # cycles; measured (READ)
  address_cycles: 1             # cycles; measured (READ)
  block_fence_cycles: 3         # cycles; measured (WRITE)
  device_fence_ns: 140          # ns; measured (WRITE)
  system_fence_ns: 740          # ns; measured (WRITE)

coalescer:
  # masks; measured on Hopper (H200) up to bit 12, and assumed above
  tag_bank_masks: [0x1c26a1780, 0x1e04fcd00]

shared_memory:
  banks: 32                     # banks; measured on Hopper (H200)
  bank_bytes: 4                 # bytes; measured on Hopper (H200)

l1:
  sets: 256                     # sets; measured (READ)
  ways: 4                       # ways; measured (READ)
  policy: lru                   # name; measured (WRITE)
  prefetcher: none              # name; assumed
  hash: xor                     # name; measured (READ)
  # masks; measured (READ) up to bit 32
  masks: [0xc3901e00, 0x119a80a00, 0x167041b00, 0xdbc21d80,
          0x47810400, 0x1b4e09180, 0xb6405400, 0xdc202c80]
  carveout: data                # name; inferred from the knees of chases (H200)
  reserved_bytes: 7168          # bytes; measured on Hopper (H200)
  latency_cycles: 40            # cycles; measured (READ); other chases find 34 to 43
  max_misses: 128               # requests; assumed: the least that simulators take
  max_stores: 256               # requests; assumed

tlb:
  entries: 16                   # pages; measured (READ)
  miss_cycles: 11.4             # cycles; measured as 4.4 ns (READ)

pages:
  size_kib: 2048                # KiB; measured (READ)
  placement: modulo             # name; assumed, after one contiguous allocation (READ)
  map: []                       # addresses; assumed: no page has a fixed frame

crossbar:
  groups: 11                    # GPCs; measured (READ)
  clock_mhz: 1957               # MHz; inferred from one slice's request rate (READ)
  slice_requests_per_cycle: 1   # requests/cycle; measured (READ)
  requests_per_cycle: 2         # requests/cycle; measured (READ)
  bytes_per_cycle: 32           # bytes/cycle; measured (READ, WRITE)
  group_bytes_per_cycle: 220    # bytes/cycle; fitted to three rates of L2 reads (LUO, PING)
  store_flits_per_cycle: 8      # flits/cycle; assumed: as wide as the responses
  header_flits: 1               # flits; assumed
  input_entries: 16             # requests; assumed
  output_entries: 96            # requests; fitted to ping-pong copies and L2 reads (PING)
  store_credits: 4              # credits; assumed: one for each sector of a line
  request_cycles: 100           # cycles; fitted to an L2 hit's 127.4 ns (READ); the split is assumed
  response_cycles: 90           # cycles; fitted with request_cycles (READ)

l2:
  slices: 36                    # slices; measured (READ)
  sets: 1024                    # sets; measured (READ)
  ways: 16                      # ways; measured (READ)
  clock_mhz: 2168               # MHz; inferred: the next two keys at this SM clock
  clock_base_mhz: 868           # MHz; inferred from 1934, 2010 and 2128 at three SM clocks (NCU)
  clock_share: 0.5              # no unit; inferred with clock_base_mhz (NCU)
  policy: three-level           # name; measured (WRITE)
  prefetcher: none              # name; assumed
  slice_hash: ada               # name; measured (READ); see `map`
  slice_masks: []               # masks; assumed: only xor uses them
  set_hash: xor                 # name; measured (READ)
  # masks; inferred from tables measured for each slice (READ), and equal to them below 16 GiB
  set_masks: [0x230401, 0x3d8c02, 0xdd804, 0x12c08, 0x226810,
              0xdf820, 0x243840, 0x39dc80, 0x244100, 0x36a200]
  dirty_limit: 8                # lines; measured (WRITE)
  fills_per_write_back: 2       # fills; measured (WRITE)
  lookups_per_cycle: 1          # requests/cycle; measured (READ)
  latency_cycles: 30            # cycles; fitted with crossbar.request_cycles (READ)
  store_latency_cycles: 56      # cycles; fitted to an acknowledgement's 140 ns (WRITE)
  read_bytes_per_cycle: 64      # bytes/cycle; inferred from L2 bandwidths (RRZE, LUO)
  write_bytes_per_cycle: 32     # bytes/cycle; inferred from store bandwidths
  input_bytes_per_cycle: 32     # bytes/cycle; inferred from the counters of a copy (NCU)
  byte_mask_cycles: 1           # cycles; inferred from naive transposes (EPPIE)
  store_overhead_cycles: 0      # cycles; assumed: a store's header costs only the crossbar
  atomic_cycles: 1              # cycles; measured on Hopper as 1.25 (H200)
  float_atomic_cycles: 3        # cycles; measured on Hopper (H200), and about so on Ada
  port_queue_cycles: 128        # cycles; assumed
  max_misses: 512               # requests; assumed: enough to fill dram.read_entries
  max_write_backs: 256          # requests; assumed

dram:
  controllers: 12               # controllers; measured (READ)
  channels: 2                   # channels; measured (READ)
  banks: 16                     # banks; measured (READ)
  bank_groups: 4                # groups; assumed (RAM2)
  pins: 16                      # pins; measured (READ)
  data_rate_gbps: 20.5          # Gb/s; measured under CUDA work (NCU), though rated 21
  burst_cycles: 2               # cycles; assumed (RAM2)
  capacity_mib: 24576           # MiB; measured (READ)
  row_bytes: 1024               # bytes; measured (READ)
  bank_hash: ada                # name; measured (READ), but channel and bank bits are assumed
  bank_masks: []                # masks; assumed: only xor uses them
  scheduler: open-row           # name; assumed
  ecc: false                    # name; documented (NVIDIA): off on GeForce cards
  ecc_bytes: 256                # bytes; fitted to reads on an L40 and an L40S with ECC
  ecc_write_ns: 3               # ns; fitted to writes on an L40 with ECC
  read_entries: 176             # requests; fitted to gathers (DIRTY) and the strided copy (EPPIE)
  write_entries: 128            # requests; fitted to the large copies and vector adds (EPPIE)
  write_batch: 96               # requests; fitted with write_entries (EPPIE)
  max_row_hits: 64              # requests; assumed
  latency_ns: 93                # ns; fitted to a load's 255.4 ns (READ)
  write_wait_ns: 2000           # ns; assumed
  write_idle_ns: 10             # ns; assumed
  row_idle_ns: 100              # ns; assumed: a lone chase finds its row closed again (READ)
  cl_ns: 13.7                   # ns; assumed (RAM2)
  cwl_ns: 3.4                   # ns; assumed (RAM2)
  rcd_read_ns: 15.4             # ns; assumed (RAM2)
  rcd_write_ns: 9.1             # ns; assumed (RAM2)
  rp_ns: 15.4                   # ns; assumed (RAM2)
  ras_ns: 30.2                  # ns; assumed (RAM2)
  rc_ns: 45                     # ns; assumed (RAM2)
  rrd_ns: 2.7                   # ns; fitted to random reads on an RTX 4060 (DIRTY)
  faw_ns: 10.8                  # ns; assumed: four times rrd_ns
  wr_ns: 15.4                   # ns; assumed (RAM2)
  rtp_ns: 2.3                   # ns; assumed (RAM2)
  wtr_short_ns: 5.1             # ns; assumed (RAM2)
  wtr_long_ns: 6.3              # ns; assumed (RAM2)
  rtw_ns: 1.5                   # ns; assumed
  ccd_long_ns: 0                # ns; assumed, as an open row gives a line in 3.4 ns (READ)
  refi_ns: 10500                # ns; inferred from 2 % of accesses meeting a refresh (READ)
  rfc_ns: 210                   # ns; inferred from the longest refresh stall (READ)

# The hash named `ada`: one closed form, derived for this project, of the slice, controller and row
# functions that READ measured. Masks are listed from the result's lowest bit up.
map:
  block_bytes: 32768                              # bytes; measured (READ)
  position_masks: [0x2882b0800, 0x3c9041000]      # masks; measured (READ)
  digit_offset: 2                                 # no unit; measured (READ)
  controller_masks: [0x2ccf7b000, 0x76a990400]    # masks; measured (READ)
  slice_masks: [0x2354e4400, 0x710748d00]         # masks; measured (READ)
  slice_table: [1, 2, 0, 1, 0, 1, 2, 2, 2, 1, 0, 0]  # slices; measured (READ)
  slice_rotation: [1, 0, 0]                       # slices; measured (READ)
  line_masks: [0x80, 0x200]                       # masks; inferred with l2.set_masks (READ)
  row_masks: [0x5253ac900]                        # masks; inferred from bits that keep the row (READ)
  column_masks: [0x80, 0x200, 0x2354e4400]        # masks; inferred with row_masks (READ)

host:
  entries: 256                  # accesses; assumed: a limit of the interface, not of the hardware
  dram_entries: 1024            # accesses; assumed, likewise: enough for a stream of sectors
