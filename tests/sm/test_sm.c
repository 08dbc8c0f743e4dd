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

START_TEST(sources_in_one_bank_cost_bubbles)
{
    add(0, reading(use(2), 3));
    add(0, reading(use(2), 4));
    add(0, reading(reading(use(2), 4), 6));
    add(0, use(NONE));
    run(1);
    ck_assert(gap(1) == 1 && gap(2) == 2 && gap(3) == 3);
    ck_assert_uint_eq(counter("sm.register_conflict_cycles"), 3);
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

START_TEST(an_empty_mask_issues_and_does_nothing)
{
    add_masked(0, global(ADAMEM_OP_LOAD, 4, 8), 0);
    add(0, use(8));
    run(1);
    ck_assert_uint_eq(cores.below[0].count, 0);
    ck_assert_uint_eq(gap(1), 1);
    ck_assert_uint_eq(counter("sm.instructions"), 2);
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
    tcase_add_test(tests, sources_in_one_bank_cost_bubbles);
    tcase_add_test(tests, a_warp_parks_at_the_first_use_of_a_load);
    tcase_add_test(tests, a_wide_load_holds_all_its_registers);
    tcase_add_test(tests, a_write_waits_for_a_pending_load_of_its_register);
    tcase_add_test(tests, stores_and_reductions_do_not_park_but_an_atomic_does);
    tcase_add_test(tests, an_empty_mask_issues_and_does_nothing);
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
