/* Warp issue on one SM, over a mock memory. The observer gives each instruction's cycle. */
#include "rigs/cores.h"

#include <math.h>
#include <string.h>

enum { MAX_WARPS = 9, MAX_SCRIPT = 40, NONE = NO_REGISTER };

/* The instructions of each warp of one block. */
static struct {
    struct adamem_operation operations[MAX_SCRIPT];
    uint32_t masks[MAX_SCRIPT];
    size_t count;
} scripts[MAX_WARPS];

static void add_masked(uint32_t warp, struct adamem_operation operation, uint32_t mask)
{
    scripts[warp].masks[scripts[warp].count] = mask;
    scripts[warp].operations[scripts[warp].count++] = operation;
}

static void add(uint32_t warp, struct adamem_operation operation)
{
    add_masked(warp, operation, FULL_MASK);
}

static void add_independent(uint32_t warp, enum adamem_unit unit, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        add(warp, compute(unit, 100 + i, NONE));
    }
}

static struct adamem_operation use(unsigned source)
{
    return compute(ADAMEM_UNIT_FMA, NONE, source);
}

static struct adamem_operation global(enum adamem_op op, unsigned bytes, unsigned data)
{
    return transfer(op, ADAMEM_SPACE_GLOBAL, bytes, data);
}

static void write_script(struct warp *warp)
{
    for (size_t i = 0; i < scripts[warp->index].count; i++) {
        struct adamem_operation operation = scripts[warp->index].operations[i];
        int32_t stride = operation.space == ADAMEM_SPACE_LOCAL ? 0 : operation.bytes;
        emit_strided(warp, operation, scripts[warp->index].masks[i], 0, stride);
    }
}

static struct program program = {.write = write_script, .blocks = 1};

static void run(uint32_t warps)
{
    program.warps = warps;
    cores_run(&program);
}

static uint64_t cycle(uint32_t warp, uint64_t position)
{
    return issue_of(0, warp, position)->time_ps / NS;
}

/* In warp 0, from the instruction before this one. */
static uint64_t gap(uint64_t position)
{
    return cycle(0, position) - cycle(0, position - 1);
}

static uint64_t counter(const char *name)
{
    return adamem_sm_counter(cores.sms[0], name);
}

START_TEST(each_unit_has_its_latency_and_its_interval)
{
    const struct adamem_sm_desc *sm = &cores.sm_desc;
    const uint32_t timings[][2] = {{sm->fma_latency_cycles, sm->fma_interval_cycles},
                                   {sm->alu_latency_cycles, sm->alu_interval_cycles},
                                   {sm->fp64_latency_cycles, sm->fp64_interval_cycles},
                                   {sm->mufu_latency_cycles, sm->mufu_interval_cycles},
                                   {sm->tensor_latency_cycles, sm->tensor_interval_cycles},
                                   {sm->special_latency_cycles, sm->special_interval_cycles}};
    add_independent(0, (enum adamem_unit)_i, 2);
    add(0, use(101));
    run(1);
    ck_assert_uint_eq(gap(1), timings[_i][1]);
    ck_assert_uint_eq(gap(2), timings[_i][0]);
}
END_TEST

START_TEST(sub_partitions_issue_side_by_side_and_each_once_a_cycle)
{
    for (uint32_t warp = 0; warp < 5; warp++) {
        add_independent(warp, ADAMEM_UNIT_FMA, 1);
    }
    run(5);
    for (uint32_t warp = 0; warp < 5; warp++) {
        ck_assert_uint_eq(issue_of(0, warp, 0)->index, warp % 4);
        ck_assert_uint_eq(cycle(warp, 0), cycle(1, 0) + (warp == 0));
    }
    ck_assert_uint_eq(counter("stall.not_selected"), 1);
}
END_TEST

START_TEST(the_scheduler_keeps_its_warp_and_then_takes_the_youngest)
{
    add_independent(0, ADAMEM_UNIT_FMA, 8);
    add_independent(4, ADAMEM_UNIT_FMA, 8);
    add(8, compute(ADAMEM_UNIT_FMA, 1, NONE));
    add(8, use(1));
    run(9);
    uint64_t start = cycle(8, 0);
    ck_assert_uint_eq(cycle(4, 0), start + 1);
    ck_assert_uint_eq(cycle(4, 7), start + 8);
    ck_assert_uint_eq(cycle(8, 1), start + 9);
    ck_assert_uint_eq(cycle(0, 0), start + 10);
}
END_TEST

START_TEST(the_fp64_pipe_is_shared_by_the_sub_partitions)
{
    add_independent(0, ADAMEM_UNIT_FP64, 1);
    add_independent(1, ADAMEM_UNIT_FP64, 1);
    run(2);
    ck_assert_double_eq(fabs((double)cycle(1, 0) - (double)cycle(0, 0)),
                        cores.sm_desc.fp64_interval_cycles);
    ck_assert_uint_gt(counter("stall.math_pipe_throttle"), 0);
}
END_TEST

START_TEST(the_fp64_pipe_serves_the_sub_partitions_in_turn)
{
    for (uint32_t warp = 0; warp < 4; warp++) {
        add_independent(warp, ADAMEM_UNIT_FP64, 3);
    }
    run(4);
    for (uint32_t turn = 0; turn < 12; turn++) {
        ck_assert_uint_eq(cycle(turn % 4, turn / 4) - cycle(0, 0),
                          turn * cores.sm_desc.fp64_interval_cycles);
    }
}
END_TEST

/* An instruction as a listing gives it. */
static struct adamem_operation compiled(struct adamem_operation operation, unsigned stall_cycles)
{
    operation.flags |= ADAMEM_OPERATION_SCHEDULED;
    operation.stall_cycles = (uint8_t)stall_cycles;
    return operation;
}

static struct adamem_operation ffma(uint8_t a, uint8_t b, uint8_t c)
{
    struct adamem_operation operation = compute(ADAMEM_UNIT_FMA, c, NONE);
    operation.operands[0] = (struct adamem_operand){a, 1};
    operation.operands[1] = (struct adamem_operand){b, 1};
    operation.operands[2] = (struct adamem_operand){c, 1};
    return operation;
}

/* FFMA c, a, b, c with a new c each time, in bank 0. */
static const struct {
    uint8_t a, b;
    int reuse; /* -1: not compiled */
    uint64_t cycles;
} bank_cases[] = {{2, 4, 0, 3}, {2, 5, 0, 2},  {2, 5, 1, 1}, {2, 5, 2, 2},
                  {2, 4, 3, 1}, {2, 4, -1, 1}, {3, 3, 0, 1}};

START_TEST(each_bank_gives_one_read_a_cycle_and_the_reuse_cache_spares_reads)
{
    for (uint8_t i = 0; i < 20; i++) {
        struct adamem_operation operation = ffma(bank_cases[_i].a, bank_cases[_i].b, 10 + 2 * i);
        operation.reuse = (uint8_t)bank_cases[_i].reuse;
        add(0, bank_cases[_i].reuse >= 0 ? compiled(operation, 1) : operation);
    }
    run(1);
    ck_assert_uint_eq(cycle(0, 19) - cycle(0, 9), 10 * bank_cases[_i].cycles);
    ck_assert_uint_eq(counter("sm.register_conflict_cycles") != 0, bank_cases[_i].cycles > 1);
}
END_TEST

START_TEST(the_reuse_cache_goes_by_the_operands_place)
{
    for (uint8_t i = 0; i < 20; i++) {
        add(0, i % 2 == 0 ? ffma(2, 4, 11 + 2 * i) : ffma(4, 2, 11 + 2 * i));
    }
    run(1);
    ck_assert_uint_eq(cycle(0, 19) - cycle(0, 9), 20);
}
END_TEST

START_TEST(an_operand_waits_for_every_register_of_its_run)
{
    struct adamem_operation product = bare(ADAMEM_UNIT_TENSOR);
    product.operands[0] = (struct adamem_operand){4, 4};
    add(0, global(ADAMEM_OP_LOAD, 4, 7));
    add(0, product);
    run(1);
    ck_assert_uint_ge(gap(1), MEMORY_NS);
}
END_TEST

START_TEST(compiled_code_follows_its_stall_counts_and_scoreboards_and_not_its_registers)
{
    struct adamem_operation load = compiled(global(ADAMEM_OP_LOAD, 4, 8), 7);
    struct adamem_operation overwrite = compiled(use(NONE), 1);
    struct adamem_operation consume = compiled(use(NONE), 1);
    load.write_scoreboards = consume.wait_scoreboards = 1 << 5;
    load.read_scoreboards = overwrite.wait_scoreboards = 1 << 2;
    add(0, load);
    add(0, compiled(use(8), 1));
    add(0, overwrite);
    add(0, consume);
    run(1);
    ck_assert_uint_eq(gap(1), 7);
    ck_assert_uint_eq(cycle(0, 2) - cycle(0, 0), cores.sm_desc.source_hold_cycles);
    ck_assert_uint_eq(cycle(0, 3) - cycle(0, 0), MEMORY_NS);
}
END_TEST

START_TEST(a_warp_that_yields_loses_its_turn)
{
    struct adamem_operation yielding = compiled(use(NONE), 1);
    yielding.flags |= ADAMEM_OPERATION_YIELD;
    add(4, yielding);
    add(4, use(NONE));
    add(0, use(NONE));
    run(5);
    ck_assert_uint_eq(cycle(0, 0), cycle(4, 0) + 1);
}
END_TEST

START_TEST(only_a_taken_branch_costs_more_than_its_stall_count)
{
    static const uint64_t pcs[] = {0x100, 0x110, 0x40};
    for (size_t i = 0; i < COUNT_OF(pcs); i++) {
        struct adamem_operation branch = compiled(bare(ADAMEM_UNIT_CONTROL), 5);
        branch.pc = pcs[i];
        add(0, branch);
    }
    run(1);
    ck_assert_uint_eq(gap(1), 5);
    ck_assert_uint_eq(gap(2), cores.sm_desc.branch_cycles);
}
END_TEST

START_TEST(an_invalid_operation_is_refused_by_its_field)
{
    add(0, use(NONE));
    add(0, global(ADAMEM_OP_LOAD, 32, 8));
    program.warps = 1;
    cores_start(&program);
    rig_drain();
    ck_assert_int_eq(adamem_dispatcher_status(cores.dispatcher, &rig.error), ADAMEM_INVALID);
    ck_assert_ptr_nonnull(strstr(rig.error.message, "instruction 1 of warp 0"));
    ck_assert_ptr_nonnull(strstr(rig.error.message, "`bytes` is 32, and must be 1 to 16"));
}
END_TEST

START_TEST(a_warp_parks_at_the_first_use_of_a_load)
{
    add(0, global(ADAMEM_OP_LOAD, 4, 8));
    add(0, use(9));
    add(0, use(8));
    run(1);
    ck_assert_uint_eq(gap(1), 1);
    ck_assert(gap(2) >= MEMORY_NS - 1 && gap(2) <= MEMORY_NS + 2);
    ck_assert_uint_eq(counter("stall.long_scoreboard"), gap(2) - 1);
}
END_TEST

START_TEST(a_wide_load_holds_all_its_registers)
{
    add(0, global(ADAMEM_OP_LOAD, 16, 8));
    add(0, use(12));
    add(0, use(11));
    run(1);
    ck_assert(gap(1) == 1 && gap(2) >= MEMORY_NS - 1);
}
END_TEST

START_TEST(a_write_waits_for_a_pending_load_of_its_register)
{
    add(0, global(ADAMEM_OP_LOAD, 4, 8));
    add(0, compute(ADAMEM_UNIT_FMA, 8, NONE));
    run(1);
    ck_assert_uint_ge(gap(1), MEMORY_NS);
}
END_TEST

START_TEST(stores_and_reductions_do_not_park_but_an_atomic_does)
{
    add(0, global(ADAMEM_OP_STORE, 4, 8));
    add(0, global(ADAMEM_OP_REDUCTION, 4, 8));
    add(0, global(ADAMEM_OP_ATOMIC, 4, 8));
    add(0, use(8));
    run(1);
    ck_assert_uint_lt(gap(1) + gap(2), 20);
    ck_assert_uint_ge(gap(3), MEMORY_NS);
}
END_TEST

START_TEST(a_predicated_off_access_holds_the_unit_and_touches_no_memory)
{
    add_masked(0, global(ADAMEM_OP_LOAD, 4, 8), 0);
    add(0, use(8));
    run(1);
    ck_assert_uint_eq(cores.below[0].count, 0);
    ck_assert_uint_eq(gap(1), cores.lsu_desc.shared_latency_cycles);
    ck_assert_uint_eq(adamem_lsu_counter(cores.lsus[0], "lsu.busy_cycles"),
                      cores.lsu_desc.interval_cycles);
    ck_assert_uint_eq(adamem_lsu_counter(cores.lsus[0], "l1.load_requests"), 0);
    ck_assert_uint_eq(counter("sm.instructions"), 2);
}
END_TEST

START_TEST(shared_wavefronts_are_counted_by_operation_but_not_a_copy_as_a_store)
{
    struct adamem_operation copied = transfer(ADAMEM_OP_STORE, ADAMEM_SPACE_SHARED, 16, 8);
    copied.flags = ADAMEM_OPERATION_UNCOUNTED;
    add(0, transfer(ADAMEM_OP_LOAD, ADAMEM_SPACE_SHARED, 16, 8));
    add(0, transfer(ADAMEM_OP_STORE, ADAMEM_SPACE_SHARED, 8, 8));
    add(0, transfer(ADAMEM_OP_ATOMIC, ADAMEM_SPACE_SHARED, 4, 8));
    add(0, copied);
    run(1);
    ck_assert_uint_eq(adamem_lsu_counter(cores.lsus[0], "shared.load_wavefronts"), 4);
    ck_assert_uint_eq(adamem_lsu_counter(cores.lsus[0], "shared.store_wavefronts"), 2);
    ck_assert_uint_eq(adamem_lsu_counter(cores.lsus[0], "shared.atomic_wavefronts"), 1);
    ck_assert_uint_eq(adamem_lsu_counter(cores.lsus[0], "shared.wavefronts"), 11);
}
END_TEST

static void note_lines_sent(void *context)
{
    *(size_t *)context = cores.below[0].count;
}

START_TEST(an_invalidation_keeps_its_place_among_the_loads)
{
    size_t lines_before = 0;
    cores.lsu_desc.on_fence = note_lines_sent;
    cores.lsu_desc.context = &lines_before;
    add(0, global(ADAMEM_OP_LOAD, 4, 8));
    add(0, global(ADAMEM_OP_LOAD, 4, 9));
    add(0, bare(ADAMEM_UNIT_INVALIDATE_L1));
    add(0, global(ADAMEM_OP_LOAD, 4, 10));
    run(1);
    ck_assert_uint_eq(lines_before, 2);
}
END_TEST

START_TEST(a_shared_load_takes_a_cycle_more_with_a_register_address)
{
    struct adamem_operation load = transfer(ADAMEM_OP_LOAD, ADAMEM_SPACE_SHARED, 4, 8);
    add(0, load);
    add(0, reading(load, 8));
    add(0, use(8));
    run(1);
    ck_assert_uint_eq(gap(1), cores.lsu_desc.shared_latency_cycles);
    ck_assert_uint_eq(gap(2), gap(1) + cores.lsu_desc.address_cycles);
    ck_assert_uint_eq(counter("stall.short_scoreboard"), gap(1) + gap(2) - 2);
}
END_TEST

START_TEST(a_word_of_local_memory_is_a_line_of_its_own_for_each_warp)
{
    add(0, transfer(ADAMEM_OP_STORE, ADAMEM_SPACE_LOCAL, 8, 8));
    add(1, transfer(ADAMEM_OP_STORE, ADAMEM_SPACE_LOCAL, 8, 8));
    run(2);
    const struct mock_memory *below = &cores.below[0];
    ck_assert_uint_eq(below->count, 4);
    for (size_t i = 0; i < 4; i++) {
        ck_assert(below->seen[i].sectors == ALL_SECTORS);
        ck_assert(below->seen[i].space == ADAMEM_SPACE_LOCAL);
        ck_assert(below->seen[i].address != below->seen[(i + 1) % 4].address);
        ck_assert(below->seen[i].address != below->seen[(i + 2) % 4].address);
    }
}
END_TEST

START_TEST(back_pressure_reaches_warp_issue)
{
    for (int i = 0; i < 20; i++) {
        add(0, global(ADAMEM_OP_STORE, 4, 8));
    }
    cores.below[0].refuses = true;
    program.warps = 1;
    cores_start(&program);
    rig_advance(5000 * NS);
    ck_assert_uint_ge(counter("sm.instructions"), cores.lsu_desc.queue_entries);
    ck_assert_uint_le(counter("sm.instructions"), cores.lsu_desc.queue_entries + 2);
    memory_open(&cores.below[0]);
    rig_drain();
    ck_assert_uint_eq(counter("sm.instructions"), 20);
    ck_assert_uint_gt(counter("stall.lg_throttle"), 4000);
}
END_TEST

START_TEST(a_barrier_waits_for_the_slowest_warp)
{
    add(1, global(ADAMEM_OP_LOAD, 4, 8));
    add(1, use(8));
    for (uint32_t warp = 0; warp < 2; warp++) {
        add(warp, bare(ADAMEM_UNIT_BARRIER));
        add(warp, use(NONE));
    }
    run(2);
    ck_assert_uint_eq(cycle(0, 1), cycle(1, 3));
    /* A warp arrives at the end of the cycle in which it issues. */
    ck_assert_uint_eq(cycle(0, 1), cycle(1, 2) + 1 + cores.sm_desc.barrier_cycles);
    ck_assert_uint_ge(counter("stall.barrier"), MEMORY_NS);
}
END_TEST

START_TEST(every_cycle_from_the_launch_is_an_issue_or_a_stall)
{
    enum { WARPS = 6 };
    for (uint32_t warp = 0; warp < WARPS; warp++) {
        add_independent(warp, ADAMEM_UNIT_ALU, warp);
        add(warp, global(ADAMEM_OP_LOAD, 4, 8));
        add(warp, bare(ADAMEM_UNIT_BARRIER));
        add(warp, use(8));
    }
    run(WARPS);
    uint64_t cycles = counter("sm.instructions");
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const char *name = adamem_counter_info_at(i)->name;
        cycles += strncmp(name, "stall.", strlen("stall.")) == 0 ? counter(name) : 0;
    }
    ck_assert_uint_eq(cycles, counter("sm.warp_cycles"));
    ck_assert_uint_gt(counter("stall.block_start"), 0);
    ck_assert_uint_eq(counter("stall.block_start"), WARPS * cores.sm_desc.block_start_cycles);
}
END_TEST

START_TEST(a_barrier_counts_only_live_warps)
{
    add(0, bare(ADAMEM_UNIT_BARRIER));
    add(0, use(NONE));
    add(2, global(ADAMEM_OP_LOAD, 4, 8));
    add(2, use(8));
    run(3);
    ck_assert_uint_gt(cycle(0, 1), cycle(2, 1));
}
END_TEST

START_TEST(a_named_barrier_takes_only_its_threads_and_an_arrival_does_not_wait)
{
    struct adamem_operation sync = bare(ADAMEM_UNIT_BARRIER);
    sync.barrier = 3;
    sync.barrier_threads = 2 * ADAMEM_LANES;
    struct adamem_operation arrive = sync;
    arrive.flags = ADAMEM_OPERATION_ARRIVE;
    add(0, sync);
    add(0, use(NONE));
    add_independent(1, ADAMEM_UNIT_MUFU, 5);
    add(1, arrive);
    add(1, use(NONE));
    add(2, global(ADAMEM_OP_LOAD, 4, 8));
    add(2, use(8));
    run(3);
    ck_assert_uint_eq(cycle(1, 6), cycle(1, 5) + 1);
    ck_assert_uint_eq(cycle(0, 1), cycle(1, 5) + 1 + cores.sm_desc.barrier_cycles);
    ck_assert_uint_lt(cycle(0, 1), cycle(2, 1));
}
END_TEST

START_TEST(a_device_fence_parks_a_warp_until_its_stores_are_acknowledged)
{
    add(0, global(ADAMEM_OP_STORE, 4, 8));
    add(0, fence(ADAMEM_SCOPE_DEVICE));
    add(0, use(NONE));
    run(1);
    ck_assert_uint_ge(cycle(0, 2) - cycle(0, 0), MEMORY_NS);
    ck_assert_uint_gt(counter("stall.membar"), MEMORY_NS - 20);
}
END_TEST

START_TEST(an_async_wait_leaves_the_youngest_groups_open)
{
    struct adamem_operation copy = global(ADAMEM_OP_LOAD, 4, NONE);
    copy.flags = ADAMEM_OPERATION_ASYNC;
    struct adamem_operation wait = bare(ADAMEM_UNIT_ASYNC_WAIT);
    for (int group = 0; group < 2; group++) {
        add(0, copy);
        add(0, bare(ADAMEM_UNIT_ASYNC_COMMIT));
        add_independent(0, ADAMEM_UNIT_FP64, 6);
    }
    for (int open = 2; open >= 0; open--) {
        wait.open_groups = (uint16_t)open;
        add(0, wait);
        add(0, use(NONE));
    }
    run(1);
    uint64_t first_done = cycle(0, 0) + MEMORY_NS;
    uint64_t second_done = cycle(0, 8) + MEMORY_NS;
    ck_assert_uint_lt(cycle(0, 17), first_done);
    ck_assert(cycle(0, 19) >= first_done && cycle(0, 19) < second_done);
    ck_assert_uint_ge(cycle(0, 21), second_done);
}
END_TEST

START_TEST(the_scoreboard_spans_batches)
{
    program.batch = 1;
    add(0, global(ADAMEM_OP_LOAD, 4, 8));
    add(0, use(9));
    add(0, use(8));
    run(1);
    ck_assert(gap(1) == 1 && gap(2) >= MEMORY_NS - 1);
}
END_TEST

/* Worked out from NVIDIA's limits for compute capability 8.9. */
static const struct {
    struct program kernel;
    uint32_t blocks;
    const char *limit;
} occupancies[] = {
    {{.warps = 8, .registers = 16}, 6, "threads"},
    {{.warps = 1, .registers = 16}, 24, "blocks"},
    {{.warps = 8, .registers = 41}, 5, "registers"},
    {{.warps = 3, .registers = 72}, 9, "registers"},
    {{.warps = 2, .shared_bytes = 9216}, 10, "shared memory"},
    {{.warps = 2, .shared_bytes = 9217}, 9, "shared memory"},
    {{.warps = 2, .max_blocks_per_sm = 3}, 3, "launch"},
    {{.warps = 32, .registers = 255}, 1, "registers"},
    {{.warps = 49}, 0, "threads"},
};

START_TEST(occupancy_is_set_by_what_runs_out_first)
{
    cores_create();
    struct adamem_work kernel = program_work(&occupancies[_i].kernel);
    const char *limit = NULL;
    ck_assert_uint_eq(adamem_sm_occupancy(cores.sms[0], &kernel, &limit), occupancies[_i].blocks);
    ck_assert_str_eq(limit, occupancies[_i].limit);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, cores_open, cores_close);
    tcase_add_loop_test(tests, each_unit_has_its_latency_and_its_interval, 0,
                        ADAMEM_UNIT_SPECIAL + 1);
    tcase_add_test(tests, sub_partitions_issue_side_by_side_and_each_once_a_cycle);
    tcase_add_test(tests, the_scheduler_keeps_its_warp_and_then_takes_the_youngest);
    tcase_add_test(tests, the_fp64_pipe_is_shared_by_the_sub_partitions);
    tcase_add_loop_test(tests, each_bank_gives_one_read_a_cycle_and_the_reuse_cache_spares_reads, 0,
                        COUNT_OF(bank_cases));
    tcase_add_test(tests, the_reuse_cache_goes_by_the_operands_place);
    tcase_add_test(tests, an_operand_waits_for_every_register_of_its_run);
    tcase_add_test(tests,
                   compiled_code_follows_its_stall_counts_and_scoreboards_and_not_its_registers);
    tcase_add_test(tests, a_warp_that_yields_loses_its_turn);
    tcase_add_test(tests, only_a_taken_branch_costs_more_than_its_stall_count);
    tcase_add_test(tests, an_invalid_operation_is_refused_by_its_field);
    tcase_add_test(tests, the_fp64_pipe_serves_the_sub_partitions_in_turn);
    tcase_add_test(tests, a_warp_parks_at_the_first_use_of_a_load);
    tcase_add_test(tests, a_wide_load_holds_all_its_registers);
    tcase_add_test(tests, a_write_waits_for_a_pending_load_of_its_register);
    tcase_add_test(tests, stores_and_reductions_do_not_park_but_an_atomic_does);
    tcase_add_test(tests, a_predicated_off_access_holds_the_unit_and_touches_no_memory);
    tcase_add_test(tests, shared_wavefronts_are_counted_by_operation_but_not_a_copy_as_a_store);
    tcase_add_test(tests, an_invalidation_keeps_its_place_among_the_loads);
    tcase_add_test(tests, a_named_barrier_takes_only_its_threads_and_an_arrival_does_not_wait);
    tcase_add_test(tests, a_shared_load_takes_a_cycle_more_with_a_register_address);
    tcase_add_test(tests, a_word_of_local_memory_is_a_line_of_its_own_for_each_warp);
    tcase_add_test(tests, back_pressure_reaches_warp_issue);
    tcase_add_test(tests, a_barrier_waits_for_the_slowest_warp);
    tcase_add_test(tests, every_cycle_from_the_launch_is_an_issue_or_a_stall);
    tcase_add_test(tests, a_barrier_counts_only_live_warps);
    tcase_add_test(tests, a_device_fence_parks_a_warp_until_its_stores_are_acknowledged);
    tcase_add_test(tests, an_async_wait_leaves_the_youngest_groups_open);
    tcase_add_test(tests, the_scoreboard_spans_batches);
    tcase_add_loop_test(tests, occupancy_is_set_by_what_runs_out_first, 0, COUNT_OF(occupancies));
}
