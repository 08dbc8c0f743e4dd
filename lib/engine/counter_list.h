/*
 * Every counter, once, under the part that keeps it:
 *
 *   X(part, field, name, unit, meaning, Nsight Compute's metric)
 *
 * counters.h makes a struct for each part from its list, and counters.c the public table.
 */
#ifndef ADM_COUNTER_LIST_H
#define ADM_COUNTER_LIST_H

/* clang-format off */
#define ADM_DISPATCHER_COUNTERS(X) \
    X(dispatcher, blocks, "dispatch.blocks", "blocks", "Blocks launched", "launch__grid_size")

#define ADM_SM_COUNTERS(X) \
    X(sm, instructions, "sm.instructions", "instructions", "Warp instructions issued, those with an empty mask included", "smsp__inst_executed") \
    X(sm, warps, "sm.warps", "warps", "Warps launched", "smsp__warps_launched") \
    X(sm, warp_cycles, "sm.warp_cycles", "cycles", "SM cycles from each warp's launch to its exit, summed", "sm__warps_active") \
    X(sm, register_conflict_cycles, "sm.register_conflict_cycles", "cycles", "Issue cycles lost to register bank conflicts", NULL) \
    X(sm, fp64_cycles, "sm.fp64_cycles", "cycles", "SM cycles that the FP64 pipe was busy", NULL) \
    X(sm, stall_wait, "stall.wait", "cycles", "Warp cycles waiting for an arithmetic result", "smsp__warps_issue_stalled_wait") \
    X(sm, stall_short_scoreboard, "stall.short_scoreboard", "cycles", "Warp cycles waiting for shared memory or a special unit", "smsp__warps_issue_stalled_short_scoreboard") \
    X(sm, stall_long_scoreboard, "stall.long_scoreboard", "cycles", "Warp cycles waiting for global or local memory", "smsp__warps_issue_stalled_long_scoreboard") \
    X(sm, stall_barrier, "stall.barrier", "cycles", "Warp cycles waiting at a barrier", "smsp__warps_issue_stalled_barrier") \
    X(sm, stall_membar, "stall.membar", "cycles", "Warp cycles waiting at a fence", "smsp__warps_issue_stalled_membar") \
    X(sm, stall_lg_throttle, "stall.lg_throttle", "cycles", "Warp cycles with a global or local access and a full queue", "smsp__warps_issue_stalled_lg_throttle") \
    X(sm, stall_mio_throttle, "stall.mio_throttle", "cycles", "Warp cycles with a shared access and a full queue", "smsp__warps_issue_stalled_mio_throttle") \
    X(sm, stall_math_pipe_throttle, "stall.math_pipe_throttle", "cycles", "Warp cycles waiting for an arithmetic pipe", "smsp__warps_issue_stalled_math_pipe_throttle") \
    X(sm, stall_block_start, "stall.block_start", "cycles", "Warp cycles from a block's launch until it can issue", NULL) \
    X(sm, stall_not_selected, "stall.not_selected", "cycles", "Warp cycles ready while another instruction issued or read its operands", "smsp__warps_issue_stalled_not_selected")

#define ADM_LSU_COUNTERS(X) \
    X(lsu, busy_cycles, "lsu.busy_cycles", "cycles", "SM cycles that the load/store unit and L1's data path were busy", NULL) \
    X(lsu, global_load_requests, "l1.load_requests", "requests", "Global loads with an active lane", "l1tex__t_requests_pipe_lsu_mem_global_op_ld") \
    X(lsu, global_load_sectors, "l1.load_sectors", "sectors", "Sectors of global loads", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld") \
    X(lsu, global_store_requests, "l1.store_requests", "requests", "Global stores with an active lane", "l1tex__t_requests_pipe_lsu_mem_global_op_st") \
    X(lsu, global_store_sectors, "l1.store_sectors", "sectors", "Sectors of global stores", "l1tex__t_sectors_pipe_lsu_mem_global_op_st") \
    X(lsu, global_atomic_requests, "l1.atomic_requests", "requests", "Global atomics and reductions with an active lane", NULL) \
    X(lsu, global_atomic_sectors, "l1.atomic_sectors", "sectors", "Sectors of global atomics and reductions, once for each turn of lanes that share an address", "l1tex__t_sectors_pipe_lsu_mem_global_op_{atom,red}") \
    X(lsu, local_load_requests, "local.load_requests", "requests", "Local loads with an active lane", "l1tex__t_requests_pipe_lsu_mem_local_op_ld") \
    X(lsu, local_load_sectors, "local.load_sectors", "sectors", "Sectors of local loads", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld") \
    X(lsu, local_store_requests, "local.store_requests", "requests", "Local stores with an active lane", "l1tex__t_requests_pipe_lsu_mem_local_op_st") \
    X(lsu, local_store_sectors, "local.store_sectors", "sectors", "Sectors of local stores", "l1tex__t_sectors_pipe_lsu_mem_local_op_st") \
    X(lsu, tag_wavefronts, "l1.tag_wavefronts", "wavefronts", "Tag stage cycles of global loads and stores", "l1tex__t_output_wavefronts_pipe_lsu_mem_global_op_{ld,st}") \
    X(lsu, shared_requests, "shared.requests", "requests", "Shared accesses with an active lane", NULL) \
    X(lsu, shared_wavefronts, "shared.wavefronts", "wavefronts", "Cycles of shared memory's banks", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{ld,st,atom}") \
    X(lsu, shared_load_wavefronts, "shared.load_wavefronts", "wavefronts", "Those of loads", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld") \
    X(lsu, shared_store_wavefronts, "shared.store_wavefronts", "wavefronts", "Those of stores, without asynchronous copies", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st") \
    X(lsu, shared_atomic_wavefronts, "shared.atomic_wavefronts", "wavefronts", "Those of atomics", "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom") \
    X(lsu, shared_bank_conflicts, "shared.bank_conflicts", "wavefronts", "Shared wavefronts that bank conflicts added", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_{ld,st,atom}") \
    X(lsu, fences, "lsu.fences", "fences", "Fences of any scope", NULL)

#define ADM_L1_COUNTERS(X) \
    X(l1, load_sector_hits, "l1.load_sector_hits", "sectors", "Global load sectors that were in L1 or on their way", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit") \
    X(l1, load_sector_misses, "l1.load_sector_misses", "sectors", "Global load sectors sent on to L2, those that skip L1 included", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_miss") \
    X(l1, local_load_sector_hits, "local.load_sector_hits", "sectors", "Local load sectors that were in L1 or on their way", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_hit") \
    X(l1, local_load_sector_misses, "local.load_sector_misses", "sectors", "Local load sectors sent on to L2", "l1tex__t_sectors_pipe_lsu_mem_local_op_ld_lookup_miss") \
    X(l1, store_sector_hits, "l1.store_sector_hits", "sectors", "Global store sectors that were in L1", "l1tex__t_sectors_pipe_lsu_mem_global_op_st_lookup_hit") \
    X(l1, line_requests, "l1.line_requests", "requests", "Line requests that L1 sent on", NULL) \
    X(l1, miss_limit_cycles, "l1.miss_limit_cycles", "cycles", "SM cycles that L1 stalled on its limit of requests in flight", NULL) \
    X(l1, prefetch_sectors, "l1.prefetch_sectors", "sectors", "Sectors that L1's prefetcher fetched", NULL) \
    X(l1, prefetch_useful_sectors, "l1.prefetch_useful_sectors", "sectors", "Those that an access then used", NULL) \
    X(l1, prefetch_late_sectors, "l1.prefetch_late_sectors", "sectors", "Those of the useful ones that were still on their way", NULL)

#define ADM_TLB_COUNTERS(X) \
    X(tlb, hits, "tlb.hits", "translations", "Line requests whose page was in the TLB", NULL) \
    X(tlb, misses, "tlb.misses", "translations", "Line requests whose page was not", NULL)

#define ADM_CROSSBAR_COUNTERS(X) \
    X(crossbar, requests, "crossbar.requests", "requests", "Line requests that entered the crossbar", NULL) \
    X(crossbar, store_flits, "crossbar.store_flits", "flits", "For each store, atomic and reduction: its header, and one for each sector", NULL) \
    X(crossbar, request_bytes, "crossbar.request_bytes", "bytes", "Data sent to L2", "l1tex__m_l1tex2xbar_write_bytes") \
    X(crossbar, response_bytes, "crossbar.response_bytes", "bytes", "Data returned from L2", "l1tex__m_xbar2l1tex_read_bytes")

#define ADM_L2_COUNTERS(X) \
    X(l2, read_requests, "l2.read_requests", "requests", "Read requests from the SMs", "lts__t_requests_srcunit_tex_op_read") \
    X(l2, read_sectors, "l2.read_sectors", "sectors", "Sectors that the SMs read", "lts__t_sectors_srcunit_tex_op_read") \
    X(l2, write_requests, "l2.write_requests", "requests", "Write requests from the SMs", "lts__t_requests_srcunit_tex_op_write") \
    X(l2, write_sectors, "l2.write_sectors", "sectors", "Sectors that the SMs wrote", "lts__t_sectors_srcunit_tex_op_write") \
    X(l2, atomic_requests, "l2.atomic_requests", "requests", "Atomic and reduction requests from the SMs", NULL) \
    X(l2, atomic_sectors, "l2.atomic_sectors", "sectors", "Sectors of atomics and reductions", NULL) \
    X(l2, read_sector_hits, "l2.read_sector_hits", "sectors", "Read sectors that were in L2 or on their way", "lts__t_sectors_srcunit_tex_op_read_lookup_hit") \
    X(l2, read_sector_misses, "l2.read_sector_misses", "sectors", "Read sectors that were not", "lts__t_sectors_srcunit_tex_op_read_lookup_miss") \
    X(l2, write_sector_misses, "l2.write_sector_misses", "sectors", "Stored sectors that were not whole in L2 before", NULL) \
    X(l2, fill_sectors, "l2.fill_sectors", "sectors", "Sectors asked of DRAM, for atomics and widened fetches too", NULL) \
    X(l2, write_back_sectors, "l2.write_back_sectors", "sectors", "Dirty sectors sent to DRAM", NULL) \
    X(l2, read_port_cycles, "l2.read_port_cycles", "cycles", "L2 cycles that the read port was busy", NULL) \
    X(l2, write_port_cycles, "l2.write_port_cycles", "cycles", "L2 cycles that the write port was busy", NULL) \
    X(l2, input_cycles, "l2.input_cycles", "cycles", "L2 cycles that the input was busy with requests and their data", NULL) \
    X(l2, read_bytes, "l2.read_bytes", "bytes", "Data that has left through the read port", NULL) \
    X(l2, write_bytes, "l2.write_bytes", "bytes", "Data of stores and atomics that has entered through the write port", NULL) \
    X(l2, prefetch_sectors, "l2.prefetch_sectors", "sectors", "Sectors that L2's prefetcher fetched", NULL) \
    X(l2, prefetch_useful_sectors, "l2.prefetch_useful_sectors", "sectors", "Those that an access then used", NULL) \
    X(l2, prefetch_late_sectors, "l2.prefetch_late_sectors", "sectors", "Those of the useful ones that were still on their way", NULL)

#define ADM_DRAM_COUNTERS(X) \
    X(dram, read_requests, "dram.read_requests", "requests", "Read requests served", NULL) \
    X(dram, read_bytes, "dram.read_bytes", "bytes", "Bytes read", "dram__bytes_read") \
    X(dram, write_requests, "dram.write_requests", "requests", "Write requests served", NULL) \
    X(dram, write_bytes, "dram.write_bytes", "bytes", "Bytes written", "dram__bytes_write") \
    X(dram, column_reads, "dram.column_reads", "commands", "Read commands, one for each sector", "dram__sectors_read") \
    X(dram, column_writes, "dram.column_writes", "commands", "Write commands, one for each sector", "dram__sectors_write") \
    X(dram, row_hits, "dram.row_hits", "requests", "Requests served from a row that had already served one", NULL) \
    X(dram, turnarounds, "dram.turnarounds", "turnarounds", "Changes of a bus between reading and writing", NULL) \
    X(dram, refreshes, "dram.refreshes", "commands", "Refreshes of a channel that have fallen due", NULL) \
    X(dram, ecc_columns, "dram.ecc_columns", "commands", "Further reads and writes of a sector that ECC needed", NULL)

#define ADM_BANK_COUNTERS(X) \
    X(bank, activates, "dram.activates", "commands", "Rows opened", NULL) \
    X(bank, requests, "dram.bank_requests", "requests", "Read and write requests served", NULL) \
    X(bank, bus_cycles, "dram.bus_cycles", "cycles", "DRAM clocks that the bank held the data bus", NULL)
/* clang-format on */

#endif
