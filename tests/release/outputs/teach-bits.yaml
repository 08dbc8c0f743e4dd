version: 1

gpu:
  seed: 1                        # Seed of random replacement and page placement
  launch_overhead_ns: 1400       # Added once to each kernel's time (ns)

memory:
  line_bytes: 128                # A line of L1 and L2 (bytes)
  sector_bytes: 32               # A sector, and a DRAM column; at least an eighth of the line (bytes)

dispatch:
  blocks_per_ns: 2.04            # How fast the GPU starts blocks (blocks/ns)

sm:
  count: 128                     # Streaming multiprocessors (SMs)
  clock_mhz: 2600                # Clock of the SMs, their L1s and TLBs (MHz)
  sub_partitions: 4              # Warp schedulers of an SM
  warp_slots: 12                 # Resident in a sub-partition (warps)
  max_blocks: 24                 # Resident in an SM (blocks)
  registers: 65536               # Register file of an SM (registers)
  register_step: 256             # A warp's registers come so many at a time (registers)
  register_banks: 2              # Each gives one read a cycle (banks)
  shared_bytes: 102400           # Shared memory of an SM (bytes)
  shared_step_bytes: 128         # A block's shared memory comes so much at a time (bytes)
  shared_reserved_bytes: 1024    # Shared memory that each block takes beyond its own (bytes)
  carveout_kib: [0, 8, 16, 32, 64, 100] # The sizes that shared memory can take from L1 (KiB)
  block_start_cycles: 390        # From a block's launch to its first instruction (cycles)
  store_exit_cycles: 100         # A block keeps its place at least so long after its last store (cycles)
  barrier_cycles: 20             # From the last arrival to the release (cycles)
  fma_latency_cycles: 4          # FP32 result (cycles)
  fma_interval_cycles: 1         # Between FP32 instructions (cycles)
  alu_latency_cycles: 4          # Integer or logic result (cycles)
  alu_interval_cycles: 2         # Between integer instructions (cycles)
  fp64_latency_cycles: 40        # FP64 result (cycles)
  fp64_interval_cycles: 16       # Between FP64 instructions (cycles)
  mufu_latency_cycles: 21        # Transcendental result (cycles)
  mufu_interval_cycles: 8        # Between transcendentals (cycles)
  tensor_latency_cycles: 20      # Tensor core result (cycles)
  tensor_interval_cycles: 16     # Between tensor instructions (cycles)
  special_latency_cycles: 24     # Result of a special register read or a shuffle (cycles)
  special_interval_cycles: 2     # Between special register reads or shuffles (cycles)

lsu:
  queue_entries: 5               # Queue of each sub-partition (accesses)
  queue_interval_cycles: 4       # Between two accesses from one queue (cycles)
  store_interval_cycles: 6       # The same after a store (cycles)
  interval_cycles: 2             # Between two accesses of an SM (cycles)
  bytes_per_cycle: 128           # Between the registers and L1 (bytes/cycle)
  max_lines: 1024                # In flight for one SM (lines)
  shared_latency_cycles: 23      # Shared load, from issue to use, with an immediate address (cycles)
  address_cycles: 1              # More where a shared address comes from a register (cycles)
  block_fence_cycles: 3          # A fence within the block (cycles)
  device_fence_ns: 140           # A fence across the GPU (ns)
  system_fence_ns: 740           # A fence across the system (ns)

coalescer:
  tag_bank_masks: [0x1c26a1780, 0x1e04fcd00] # Parities that give a line's tag bank

shared_memory:
  banks: 32                      # Shared memory's banks (banks)
  bank_bytes: 4                  # A bank's word (bytes)

l1:
  sets: 32                       # Sets of one SM's L1 (sets)
  ways: 4                        # Lines in an L1 set (ways)
  policy: lru                    # Replacement in L1
  hash: bits                     # From a virtual address to its L1 set
  masks: [0xc3901e00, 0x119a80a00, 0x167041b00, 0xdbc21d80, 0x47810400, 0x1b4e09180, 0xb6405400, 0xdc202c80] # Parities of l1.hash xor, lowest bit first
  carveout: sets                 # What shared memory takes from L1
  latency_cycles: 40             # A hit, from issue to use (cycles)
  max_misses: 256                # Loads and atomics in flight below (requests)
  max_stores: 256                # Stores that are not yet acknowledged (requests)

tlb:
  entries: 16                    # Size of one SM's TLB (pages)
  miss_cycles: 11.4              # Cost of a TLB miss (cycles)

pages:
  size_kib: 2048                 # A page (KiB)
  placement: modulo              # How a page gets its frame
  map: []                        # Pages with a fixed frame, by address

crossbar:
  groups: 11                     # Groups of SMs that share a port (GPCs)
  requests_per_cycle: 2          # From one SM, by the SM clock (requests/cycle)
  bytes_per_cycle: 32            # Port of one SM, each way, by the SM clock (bytes/cycle)
  group_bytes_per_cycle: 256     # Responses to one group, by the L2 clock (bytes/cycle)
  store_flits_per_cycle: 3.5     # From one group, by the L2 clock; a store is 1, and 1 for each sector (flits/cycle)
  input_entries: 16              # Queue of one SM (requests)
  output_entries: 256            # On their way to one slice, or waiting for it (requests)
  request_cycles: 100            # From SM to slice, by the L2 clock (cycles)
  response_cycles: 90            # From slice to SM, by the L2 clock (cycles)

l2:
  slices: 36                     # Slices of L2 (slices)
  sets: 1024                     # Sets of one slice (sets)
  ways: 16                       # Lines in an L2 set (ways)
  clock_mhz: 1957                # Clock of L2 and the crossbar (MHz)
  policy: three-level            # Replacement in L2
  slice_hash: ada                # From a physical address to its slice
  slice_masks: []                # Parities of l2.slice_hash xor
  set_hash: xor                  # From a line's place in its slice to its set
  set_masks: [0x230401, 0x3d8c02, 0xdd804, 0x12c08, 0x226810, 0xdf820, 0x243840, 0x39dc80, 0x244100, 0x36a200] # Parities of l2.set_hash xor, on the line's number within its slice
  dirty_limit: 8                 # A store first cleans a set with so many dirty; 0 never (lines)
  fills_per_write_back: 2        # A set's FIFO of dirty victims pops once in so many; 0 for no FIFO (fills)
  latency_cycles: 28             # From look-up to the first data (cycles)
  store_latency_cycles: 51       # From a store's last data to its acknowledgement (cycles)
  read_bytes_per_cycle: 64       # Read port of a slice (bytes/cycle)
  write_bytes_per_cycle: 32      # Port for stores and fills (bytes/cycle)
  store_overhead_cycles: 0       # A store holds the write port so long beyond its data (cycles)
  atomic_cycles: 2               # More for each further lane on one address (cycles)
  port_queue_cycles: 128         # Work that may wait for a port before look-ups stall (cycles)
  max_misses: 512                # Misses in flight for one slice (requests)
  max_write_backs: 256           # Write-backs in flight for one slice (requests)

dram:
  controllers: 12                # Memory controllers (controllers)
  channels: 2                    # Channels of a controller (channels)
  banks: 16                      # Banks of a channel (banks)
  bank_groups: 4                 # Bank groups of a channel (groups)
  pins: 16                       # Data pins of a channel (pins)
  data_rate_gbps: 20.5           # Data rate of a pin (Gb/s)
  capacity_mib: 24576            # Memory of the whole card (MiB)
  row_bytes: 1024                # A row; whole lines (bytes)
  bank_hash: ada                 # From a physical address to its channel, bank and row
  bank_masks: []                 # Parities of dram.bank_hash xor
  scheduler: open-row            # Which request a bank serves next
  read_entries: 352              # Read queue of a channel (requests)
  write_entries: 192             # Write queue of a channel (requests)
  write_batch: 96                # Writes that start a drain; at most the write queue (requests)
  max_row_hits: 64               # Served from an open row before an older request goes first (requests)
  latency_ns: 93                 # From a read's last data to its answer (ns)
  write_wait_ns: 2000            # The longest that writes wait for a full batch (ns)
  write_idle_ns: 10              # With no reads waiting, writes drain after this (ns)
  row_idle_ns: 100               # An unused row closes after this (ns)
  cl_ns: 13.7                    # Read to data (ns)
  cwl_ns: 3.4                    # Write to data (ns)
  rcd_read_ns: 15.4              # Activate to read (ns)
  rcd_write_ns: 9.1              # Activate to write (ns)
  rp_ns: 15.4                    # Precharge to activate (ns)
  ras_ns: 30.2                   # Activate to precharge (ns)
  rc_ns: 45                      # Activate to activate, one bank (ns)
  rrd_ns: 3.1                    # Activate to activate, one channel (ns)
  faw_ns: 11.3                   # The window that holds four activates (ns)
  wr_ns: 15.4                    # Write data to precharge (ns)
  rtp_ns: 2.3                    # Read to precharge (ns)
  wtr_short_ns: 5.1              # Write data to read, another bank group (ns)
  wtr_long_ns: 6.3               # Write data to read, the same bank group (ns)
  rtw_ns: 1.5                    # Read data to write data (ns)
  ccd_long_ns: 0                 # Column to column in one bank group; 0 for one column's time (ns)
  refi_ns: 10500                 # Refresh to refresh; 0 for no refresh (ns)
  rfc_ns: 210                    # Refresh to activate (ns)

map:
  block_bytes: 32768             # The aligned run whose lines the masks deal out (bytes)
  position_masks: [0x2882b0800, 0x3c9041000] # Low bits of the number that is divided among a group's controllers
  digit_offset: 2                # Added to that number before the division
  controller_masks: [0x2ccf7b000, 0x76a990400] # Parities that give the group of controllers
  slice_masks: [0x2354e4400, 0x710748d00] # Parities that pick an entry of the slice table
  slice_table: [1, 2, 0, 1, 0, 1, 2, 2, 2, 1, 0, 0] # The slice within the controller
  slice_rotation: [1, 0, 0]      # Turn of that slice, for each controller of a group
  line_masks: [0x80, 0x200]      # Low bits of the line's number within its slice
  row_masks: [0x5253ac900]       # Low bits of the row's number within its controller
  column_masks: [0x80, 0x200, 0x2354e4400] # The line within the row

host:
  entries: 256                   # Open for a host simulator at each SM and entry (accesses)
  dram_entries: 64               # The same at each DRAM channel (accesses)
