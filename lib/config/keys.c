/* To add a key, add a line here and one in configs/rtx4090.yaml. Keep each section together. */
#include "config/keys.h"

#include "config/settings.h"
#include "support/bits.h"

/* clang-format off */
#define INFO(name, unit, meaning) {sizeof(struct adamem_key_info), name, unit, meaning}
#define AT(field) offsetof(struct adm_settings, field)
#define KEY(type, name, field, least, most, unit, meaning)                                         \
    {INFO(name, unit, meaning), type, least, most, NULL, AT(field)}

#define COUNT(...) KEY(ADM_KEY_COUNT, __VA_ARGS__)
#define POWER(...) KEY(ADM_KEY_POWER, __VA_ARGS__)
#define REAL(...) KEY(ADM_KEY_REAL, __VA_ARGS__)
#define CYCLES(name, field, least, meaning) COUNT(name, field, least, 100000, "cycles", meaning)
#define QUEUE(name, field, unit, meaning) COUNT(name, field, 1, 65535, unit, meaning)
#define WIDTH(name, field, meaning) COUNT(name, field, 1, 65536, "bytes/cycle", meaning)
#define CLOCK(name, field, meaning) REAL(name, field, 1, 100000, "MHz", meaning)
#define NS(name, field, meaning) REAL(name, field, 0, 1000000, "ns", meaning)
#define MASKS(name, field, most, meaning) KEY(ADM_KEY_MASKS, name, field, 0, most, "", meaning)
#define TABLE(name, field, meaning) KEY(ADM_KEY_TABLE, name, field, 0, 256, "", meaning)
#define CHOICE(name, field, words, meaning)                                                        \
    {INFO(name, "", meaning), ADM_KEY_CHOICE, 0, 0, words, AT(field)}
#define NAME(name, words, meaning) {INFO(name, "", meaning), ADM_KEY_NAME, 0, 0, words, 0}

/* Lists of words follow the order of their enums. */
#define HASHES "bits, xor, prime, mix"
#define POLICIES "lru, fifo, random, three-level"

const struct adm_key adm_keys[] = {
    KEY(ADM_KEY_SEED, "gpu.seed", seed, 0, 0, "", "Seed of random replacement and page placement"),
    NS("gpu.launch_overhead_ns", launch_overhead_ns, "Added once to each kernel's time"),

    POWER("memory.line_bytes", map.line_bytes, 16, 128, "bytes", "A line of L1 and L2"),
    POWER("memory.sector_bytes", map.sector_bytes, 4, 128, "bytes",
          "A sector, and a DRAM column; at least an eighth of the line"),

    REAL("dispatch.blocks_per_ns", dispatch.blocks_per_ns, 0.001, 1000, "blocks/ns",
         "How fast the GPU starts blocks"),

    COUNT("sm.count", dispatch.sm_count, 1, 1024, "SMs", "Streaming multiprocessors"),
    CLOCK("sm.clock_mhz", sm.clock_mhz, "Clock of the SMs, their L1s and TLBs"),
    COUNT("sm.sub_partitions", sm.sub_partitions, 1, 16, "", "Warp schedulers of an SM"),
    COUNT("sm.warp_slots", sm.warp_slots, 1, 32, "warps", "Resident in a sub-partition"),
    COUNT("sm.max_blocks", sm.max_blocks, 1, 512, "blocks", "Resident in an SM"),
    COUNT("sm.registers", sm.registers, 32, 1 << 24, "registers", "Register file of an SM"),
    COUNT("sm.register_step", sm.register_step, 1, 65536, "registers",
          "A warp's registers come so many at a time"),
    COUNT("sm.register_banks", sm.register_banks, 1, 8, "banks", "Each gives one read a cycle"),
    COUNT("sm.register_read_cycles", sm.register_read_cycles, 1, 16, "cycles",
          "In which an instruction can read its operands without stalling"),
    COUNT("sm.reuse_operands", sm.reuse_operands, 0, 4, "operands",
          "That the reuse cache holds in each bank"),
    COUNT("sm.async_groups", sm.async_groups, 2, 64, "groups",
          "Of asynchronous copies that a warp can have open"),
    COUNT("sm.shared_bytes", sm.shared_bytes, 0, 1 << 30, "bytes", "Shared memory of an SM"),
    COUNT("sm.shared_step_bytes", sm.shared_step_bytes, 1, 65536, "bytes",
          "A block's shared memory comes so much at a time"),
    COUNT("sm.shared_reserved_bytes", sm.shared_reserved_bytes, 0, 65536, "bytes",
          "Shared memory that each block takes beyond its own"),
    KEY(ADM_KEY_SIZES, "sm.carveout_kib", carveout_kib, 0, 1 << 20, "KiB",
        "The sizes that shared memory can take from L1"),
    CYCLES("sm.block_start_cycles", sm.block_start_cycles, 0,
           "From a block's launch to its first instruction"),
    CYCLES("sm.store_exit_cycles", sm.store_exit_cycles, 0,
           "A block keeps its place at least so long after its last store"),
    CYCLES("sm.barrier_cycles", sm.barrier_cycles, 0, "From the last arrival to the release"),
    CYCLES("sm.branch_cycles", sm.branch_cycles, 0, "From a taken branch to its target"),
    CYCLES("sm.source_hold_cycles", sm.source_hold_cycles, 0,
           "Until a memory or special instruction frees its sources"),
    CYCLES("sm.fma_latency_cycles", sm.fma_latency_cycles, 1, "FP32 result"),
    CYCLES("sm.fma_interval_cycles", sm.fma_interval_cycles, 1, "Between FP32 instructions"),
    CYCLES("sm.alu_latency_cycles", sm.alu_latency_cycles, 1, "Integer or logic result"),
    CYCLES("sm.alu_interval_cycles", sm.alu_interval_cycles, 1, "Between integer instructions"),
    CYCLES("sm.imad_interval_cycles", sm.imad_interval_cycles, 1, "Between integer multiplies"),
    CYCLES("sm.fp64_latency_cycles", sm.fp64_latency_cycles, 1, "FP64 result"),
    CYCLES("sm.fp64_interval_cycles", sm.fp64_interval_cycles, 1, "Between FP64 instructions"),
    CYCLES("sm.mufu_latency_cycles", sm.mufu_latency_cycles, 1, "Transcendental result"),
    CYCLES("sm.mufu_interval_cycles", sm.mufu_interval_cycles, 1, "Between transcendentals"),
    CYCLES("sm.tensor_latency_cycles", sm.tensor_latency_cycles, 1, "Tensor core result"),
    CYCLES("sm.tensor_interval_cycles", sm.tensor_interval_cycles, 1,
           "Between tensor instructions"),
    CYCLES("sm.special_latency_cycles", sm.special_latency_cycles, 1,
           "Result of a special register read or a shuffle"),
    CYCLES("sm.special_interval_cycles", sm.special_interval_cycles, 1,
           "Between special register reads or shuffles"),

    COUNT("lsu.queue_entries", lsu.queue_entries, 1, 1024, "accesses",
          "Queue of each sub-partition"),
    CYCLES("lsu.queue_interval_cycles", lsu.queue_interval_cycles, 1,
           "Between two accesses from one queue"),
    CYCLES("lsu.store_interval_cycles", lsu.store_interval_cycles, 1, "The same after a store"),
    CYCLES("lsu.interval_cycles", lsu.interval_cycles, 1, "Between two accesses of an SM"),
    WIDTH("lsu.bytes_per_cycle", lsu.bytes_per_cycle, "Between the registers and L1"),
    QUEUE("lsu.max_lines", lsu.max_lines, "lines", "In flight for one SM"),
    CYCLES("lsu.shared_latency_cycles", lsu.shared_latency_cycles, 1,
           "Shared load, from issue to use, with an immediate address"),
    CYCLES("lsu.address_cycles", lsu.address_cycles, 0,
           "More where a shared address comes from a register"),
    CYCLES("lsu.block_fence_cycles", lsu.block_fence_cycles, 0, "A fence within the block"),
    NS("lsu.device_fence_ns", lsu.device_fence_ns, "A fence across the GPU"),
    NS("lsu.system_fence_ns", lsu.system_fence_ns, "A fence across the system"),

    MASKS("coalescer.tag_bank_masks", tag_bank_masks, 4, "Parities that give a line's tag bank"),

    COUNT("shared_memory.banks", shared_memory.banks, 1, 256, "banks", "Shared memory's banks"),
    POWER("shared_memory.bank_bytes", shared_memory.bank_bytes, 1, 16, "bytes", "A bank's word"),

    COUNT("l1.sets", l1_cache.sets, 1, 1 << 20, "sets", "Sets of one SM's L1"),
    COUNT("l1.ways", l1_cache.ways, 1, 1024, "ways", "Lines in an L1 set"),
    NAME("l1.policy", POLICIES, "Replacement in L1"),
    NAME("l1.hash", HASHES, "From a virtual address to its L1 set"),
    MASKS("l1.masks", map.l1.masks, ADAMEM_MAX_MASKS, "Parities of l1.hash xor, lowest bit first"),
    CHOICE("l1.carveout", carveout, "sets, ways, none", "What shared memory takes from L1"),
    CYCLES("l1.latency_cycles", l1.latency_cycles, 1, "A hit, from issue to use"),
    QUEUE("l1.max_misses", l1.max_misses, "requests", "Loads and atomics in flight below"),
    QUEUE("l1.max_stores", l1.max_stores, "requests", "Stores that are not yet acknowledged"),

    COUNT("tlb.entries", tlb.entries, 1, 4096, "pages", "Size of one SM's TLB"),
    REAL("tlb.miss_cycles", tlb.miss_cycles, 0, 100000, "cycles", "Cost of a TLB miss"),

    POWER("pages.size_kib", page_kib, 1, 1 << 20, "KiB", "A page"),
    CHOICE("pages.placement", placement, "modulo, identity, random", "How a page gets its frame"),
    KEY(ADM_KEY_PAIRS, "pages.map", page_pairs, 0, 65536, "",
        "Pages with a fixed frame, by address"),

    COUNT("crossbar.groups", crossbar.groups, 1, 1024, "GPCs", "Groups of SMs that share a port"),
    COUNT("crossbar.requests_per_cycle", crossbar.requests_per_cycle, 1, 64, "requests/cycle",
          "From one SM, by the SM clock"),
    WIDTH("crossbar.bytes_per_cycle", crossbar.bytes_per_cycle,
          "Port of one SM, each way, by the SM clock"),
    WIDTH("crossbar.group_bytes_per_cycle", crossbar.group_bytes_per_cycle,
          "Responses to one group, by the L2 clock"),
    REAL("crossbar.store_flits_per_cycle", crossbar.store_flits_per_cycle, 0.01, 65536,
         "flits/cycle", "From one group, by the L2 clock; a store is its header and its sectors"),
    COUNT("crossbar.header_flits", crossbar.header_flits, 1, 64, "flits", "A store's header"),
    QUEUE("crossbar.input_entries", crossbar.input_entries, "requests", "Queue of one SM"),
    QUEUE("crossbar.output_entries", crossbar.output_entries, "requests",
          "Credits of one group for one slice"),
    CYCLES("crossbar.request_cycles", crossbar.request_cycles, 1,
           "From SM to slice, by the L2 clock"),
    CYCLES("crossbar.response_cycles", crossbar.response_cycles, 1,
           "From slice to SM, by the L2 clock"),

    COUNT("l2.slices", map.slices, 1, 1024, "slices", "Slices of L2"),
    COUNT("l2.sets", l2_cache.sets, 1, 1 << 20, "sets", "Sets of one slice"),
    COUNT("l2.ways", l2_cache.ways, 1, 1024, "ways", "Lines in an L2 set"),
    CLOCK("l2.clock_mhz", l2.clock_mhz, "Clock of L2 and the crossbar"),
    NAME("l2.policy", POLICIES, "Replacement in L2"),
    NAME("l2.slice_hash", HASHES ", ada", "From a physical address to its slice"),
    MASKS("l2.slice_masks", map.slice.masks, ADAMEM_MAX_MASKS, "Parities of l2.slice_hash xor"),
    NAME("l2.set_hash", HASHES, "From a line's place in its slice to its set"),
    MASKS("l2.set_masks", map.l2_set.masks, ADAMEM_MAX_MASKS,
          "Parities of l2.set_hash xor, on the line's number within its slice"),
    COUNT("l2.dirty_limit", l2_cache.dirty_limit, 0, 1024, "lines",
          "A store first cleans a set with so many dirty; 0 never"),
    COUNT("l2.fills_per_write_back", l2_cache.fills_per_write_back, 0, 255, "fills",
          "A set's FIFO of dirty victims pops once in so many; 0 for no FIFO"),
    COUNT("l2.lookups_per_cycle", l2.lookups_per_cycle, 1, 64, "requests/cycle", "Tags of a slice"),
    CYCLES("l2.latency_cycles", l2.latency_cycles, 1, "From look-up to the first data"),
    CYCLES("l2.store_latency_cycles", l2.store_latency_cycles, 1,
           "From a store's last data to its acknowledgement"),
    WIDTH("l2.read_bytes_per_cycle", l2.read_bytes_per_cycle, "Read port of a slice"),
    WIDTH("l2.write_bytes_per_cycle", l2.write_bytes_per_cycle, "Port for stores and fills"),
    CYCLES("l2.store_overhead_cycles", l2.store_overhead_cycles, 0,
           "A store holds the write port so long beyond its data"),
    CYCLES("l2.atomic_cycles", l2.atomic_cycles, 0, "More for each further lane on one address"),
    CYCLES("l2.port_queue_cycles", l2.port_queue_cycles, 1,
           "Work that may wait for a port before look-ups stall"),
    QUEUE("l2.max_misses", l2.max_misses, "requests", "Misses in flight for one slice"),
    QUEUE("l2.max_write_backs", l2.max_write_backs, "requests",
          "Write-backs in flight for one slice"),

    COUNT("dram.controllers", map.controllers, 1, 256, "controllers", "Memory controllers"),
    COUNT("dram.channels", dram.channels, 1, 32, "channels", "Channels of a controller"),
    COUNT("dram.banks", dram.banks, 1, 64, "banks", "Banks of a channel"),
    COUNT("dram.bank_groups", dram.bank_groups, 1, 16, "groups", "Bank groups of a channel"),
    COUNT("dram.pins", dram.pins, 1, 128, "pins", "Data pins of a channel"),
    REAL("dram.data_rate_gbps", dram.data_rate_gbps, 0.1, 200, "Gb/s", "Data rate of a pin"),
    COUNT("dram.burst_cycles", dram.burst_cycles, 1, 16, "cycles",
          "Command clocks that a column holds the data bus"),
    COUNT("dram.capacity_mib", capacity_mib, 1, 1 << 28, "MiB", "Memory of the whole card"),
    COUNT("dram.row_bytes", map.row_bytes, 16, 1 << 20, "bytes", "A row; whole lines"),
    NAME("dram.bank_hash", HASHES ", ada", "From a physical address to its channel, bank and row"),
    MASKS("dram.bank_masks", map.dram.masks, ADAMEM_MAX_MASKS, "Parities of dram.bank_hash xor"),
    NAME("dram.scheduler", "open-row, fcfs", "Which request a bank serves next"),
    QUEUE("dram.read_entries", dram.read_entries, "requests", "Read queue of a channel"),
    QUEUE("dram.write_entries", dram.write_entries, "requests", "Write queue of a channel"),
    QUEUE("dram.write_batch", dram.write_batch, "requests",
          "Writes that start a drain; at most the write queue"),
    QUEUE("dram.max_row_hits", dram.max_row_hits, "requests",
          "Served from an open row before an older request goes first"),
    NS("dram.latency_ns", dram.latency_ns, "From a read's last data to its answer"),
    NS("dram.write_wait_ns", dram.write_wait_ns, "The longest that writes wait for a full batch"),
    NS("dram.write_idle_ns", dram.write_idle_ns, "With no reads waiting, writes drain after this"),
    NS("dram.row_idle_ns", dram.row_idle_ns, "An unused row closes after this"),
    NS("dram.cl_ns", dram.cl_ns, "Read to data"),
    NS("dram.cwl_ns", dram.cwl_ns, "Write to data"),
    NS("dram.rcd_read_ns", dram.rcd_read_ns, "Activate to read"),
    NS("dram.rcd_write_ns", dram.rcd_write_ns, "Activate to write"),
    NS("dram.rp_ns", dram.rp_ns, "Precharge to activate"),
    NS("dram.ras_ns", dram.ras_ns, "Activate to precharge"),
    NS("dram.rc_ns", dram.rc_ns, "Activate to activate, one bank"),
    NS("dram.rrd_ns", dram.rrd_ns, "Activate to activate, one channel"),
    NS("dram.faw_ns", dram.faw_ns, "The window that holds four activates"),
    NS("dram.wr_ns", dram.wr_ns, "Write data to precharge"),
    NS("dram.rtp_ns", dram.rtp_ns, "Read to precharge"),
    NS("dram.wtr_short_ns", dram.wtr_short_ns, "Write data to read, another bank group"),
    NS("dram.wtr_long_ns", dram.wtr_long_ns, "Write data to read, the same bank group"),
    NS("dram.rtw_ns", dram.rtw_ns, "Read data to write data"),
    NS("dram.ccd_long_ns", dram.ccd_long_ns,
       "Column to column in one bank group; 0 for one column's time"),
    NS("dram.refi_ns", dram.refi_ns, "Refresh to refresh; 0 for no refresh"),
    NS("dram.rfc_ns", dram.rfc_ns, "Refresh to activate"),

    POWER("map.block_bytes", block_bytes, 16, 1 << 30, "bytes",
          "The aligned run whose lines the masks deal out"),
    MASKS("map.position_masks", map.measured.position_masks, ADAMEM_MAX_MASKS,
          "Low bits of the number that is divided among a group's controllers"),
    COUNT("map.digit_offset", map.measured.digit_offset, 0, 255, "",
          "Added to that number before the division"),
    MASKS("map.controller_masks", map.measured.controller_masks, ADAMEM_MAX_MASKS,
          "Parities that give the group of controllers"),
    MASKS("map.slice_masks", map.measured.slice_masks, ADAMEM_MAX_MASKS,
          "Parities that pick an entry of the slice table"),
    TABLE("map.slice_table", map.measured.slice_table, "The slice within the controller"),
    TABLE("map.slice_rotation", map.measured.slice_rotation,
          "Turn of that slice, for each controller of a group"),
    MASKS("map.line_masks", map.measured.line_masks, ADAMEM_MAX_MASKS,
          "Low bits of the line's number within its slice"),
    MASKS("map.row_masks", map.measured.row_masks, ADAMEM_MAX_MASKS,
          "Low bits of the row's number within its controller"),
    MASKS("map.column_masks", map.measured.column_masks, ADAMEM_MAX_MASKS,
          "The line within the row"),

    QUEUE("host.entries", host_entries, "accesses",
          "Open for a host simulator at each SM and entry"),
    QUEUE("host.dram_entries", host_dram_entries, "accesses", "The same at each DRAM channel"),
};
/* clang-format on */

const size_t adm_key_count = ADM_COUNT(adm_keys);
