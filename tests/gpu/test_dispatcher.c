/* The block dispatcher, over a few SMs with mock memories. */
#include "rigs/cores.h"

#include <stdio.h>

/* The blocks whose bit is set wait for memory, and the others end at once. */
static uint64_t slow_blocks;

static void write_warp(struct warp *warp)
{
    if (slow_blocks >> warp->block & 1) {
        emit(warp, transfer(ADAMEM_OP_LOAD, ADAMEM_SPACE_GLOBAL, 4, 8));
    }
    emit(warp, compute(ADAMEM_UNIT_FMA, NO_REGISTER, 8));
}

static struct program program = {.write = write_warp, .blocks = 12, .warps = 1};

static void set_up(void)
{
    cores_open();
    cores.dispatcher_desc.sm_count = MAX_CORES;
    cores.sm_desc.block_start_cycles = 10;
}

static void tear_down(void)
{
    cores_close();
}

static uint64_t start_ns(uint64_t block)
{
    return issue_of(block, 0, 0)->time_ps / NS;
}

static enum adamem_status status(void)
{
    return adamem_dispatcher_status(cores.dispatcher, &rig.error);
}

START_TEST(blocks_go_round_the_sms_in_input_order)
{
    slow_blocks = UINT64_MAX;
    cores_run(&program);
    for (uint64_t block = 0; block < program.blocks; block++) {
        ck_assert_uint_eq(issue_of(block, 0, 0)->unit, block % MAX_CORES);
    }
    ck_assert_uint_eq(adamem_dispatcher_counter(cores.dispatcher, "dispatch.blocks"), 12);
}
END_TEST

START_TEST(blocks_start_at_the_launch_rate)
{
    static const double rates[] = {0.1, 0.7, 2.04};
    cores.dispatcher_desc.blocks_per_ns = rates[_i];
    program.blocks = 60;
    cores_run(&program);
    ck_assert_uint_eq(start_ns(0), cores.sm_desc.block_start_cycles);
    ck_assert_double_eq_tol((double)(start_ns(59) - start_ns(0)), 59 / rates[_i], 1.5);
}
END_TEST

START_TEST(no_more_blocks_are_open_than_fit)
{
    slow_blocks = UINT64_MAX;
    program.warps = 24;
    cores_run(&program);
    ck_assert_uint_eq(program.most_open, 2 * MAX_CORES);
    ck_assert_uint_gt(start_ns(2 * MAX_CORES), MEMORY_NS);
}
END_TEST

START_TEST(the_sm_that_has_room_gets_the_block)
{
    slow_blocks = 0x5;
    program.max_blocks_per_sm = 1;
    cores_run(&program);
    for (uint64_t block = MAX_CORES; block < program.blocks; block++) {
        ck_assert_uint_eq(issue_of(block, 0, 0)->unit, 1);
    }
}
END_TEST

START_TEST(it_is_busy_until_the_last_warp_exits_and_then_takes_another_kernel)
{
    slow_blocks = 1;
    cores_start(&program);
    rig_advance(MEMORY_NS * NS / 2);
    ck_assert_int_eq(status(), ADAMEM_BUSY);
    ck_assert_int_eq(adamem_dispatcher_start(cores.dispatcher, &cores.work, &cores.source, NULL),
                     ADAMEM_BUSY);
    rig_drain();
    must(status());
    struct program next = {.write = write_warp, .blocks = 5, .warps = 3};
    cores_run(&next);
    ck_assert_uint_eq(adamem_dispatcher_counter(cores.dispatcher, "dispatch.blocks"), 12 + 5);
}
END_TEST

START_TEST(a_kernel_without_blocks_ends)
{
    program.blocks = 0;
    cores_run(&program);
    ck_assert_uint_eq(rig.log.count, 0);
}
END_TEST

START_TEST(a_block_with_too_many_threads_is_refused)
{
    cores_create();
    program.warps = 49;
    struct adamem_work work = program_work(&program);
    struct adamem_source source = program_source(&program);
    ck_assert_int_eq(adamem_dispatcher_start(cores.dispatcher, &work, &source, NULL),
                     ADAMEM_INVALID);
}
END_TEST

static enum adamem_status fail_sixth_batch(void *context, void *block, uint32_t warp,
                                           struct adamem_batch *batch, struct adamem_error *error)
{
    static int calls;
    if (++calls < 6) {
        return program_source(context).next_batch(context, block, warp, batch, error);
    }
    (void)snprintf(error->message, sizeof error->message, "the trace ends early");
    return error->status = ADAMEM_IO_ERROR;
}

START_TEST(a_failing_source_stops_the_kernel_and_its_blocks_are_closed)
{
    slow_blocks = UINT64_MAX;
    program.max_blocks_per_sm = 1;
    cores_create();
    struct adamem_work work = program_work(&program);
    struct adamem_source source = program_source(&program);
    source.next_batch = fail_sixth_batch;
    must(adamem_dispatcher_start(cores.dispatcher, &work, &source, &rig.error));
    rig_drain();
    ck_assert_int_eq(status(), ADAMEM_IO_ERROR);
    ck_assert_str_eq(rig.error.message, "the trace ends early");
    ck_assert_uint_lt(program.opened, program.blocks);
    ck_assert_uint_eq(program.closed, program.opened);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, blocks_go_round_the_sms_in_input_order);
    tcase_add_loop_test(tests, blocks_start_at_the_launch_rate, 0, 3);
    tcase_add_test(tests, no_more_blocks_are_open_than_fit);
    tcase_add_test(tests, the_sm_that_has_room_gets_the_block);
    tcase_add_test(tests, it_is_busy_until_the_last_warp_exits_and_then_takes_another_kernel);
    tcase_add_test(tests, a_kernel_without_blocks_ends);
    tcase_add_test(tests, a_block_with_too_many_threads_is_refused);
    tcase_add_test(tests, a_failing_source_stops_the_kernel_and_its_blocks_are_closed);
}
