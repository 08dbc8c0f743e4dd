/* The load/store unit between a client and a mock memory. */
#include "rigs/mock.h"

#include <adamem/lsu.h>

enum { BELOW_NS = 100, SHARED_NS = 23, BURST = 33 };

static struct adamem_lsu_desc desc;
static struct adamem_lsu *lsu;
static struct adamem_client *client;
static struct mock_memory below;
static int fences_ended;

static void count_fence(void *context)
{
    ++*(int *)context;
}

static void set_up(void)
{
    rig_open();
    memory_init(&below, BELOW_NS * NS);
    desc = (struct adamem_lsu_desc){.size = sizeof desc,
                                    .sm = 9,
                                    .clock_mhz = TEST_MHZ,
                                    .queues = 1,
                                    .queue_entries = 5,
                                    .queue_interval_cycles = 1,
                                    .store_interval_cycles = 1,
                                    .interval_cycles = 1,
                                    .bytes_per_cycle = 128,
                                    .max_lines = 256,
                                    .shared_latency_cycles = SHARED_NS,
                                    .block_fence_cycles = 3,
                                    .device_fence_ns = 140,
                                    .system_fence_ns = 740,
                                    .coalescer = rig.parts->lsu->coalescer,
                                    .shared = rig.parts->lsu->shared,
                                    .below = &below.port,
                                    .on_fence = count_fence,
                                    .context = &fences_ended};
}

static void tear_down(void)
{
    adamem_client_destroy(client);
    adamem_lsu_destroy(lsu);
    rig_close();
}

static void send(struct adamem_access access)
{
    if (lsu == NULL) {
        must(adamem_lsu_create(&desc, rig.clock, &lsu, &rig.error));
        must(mock_client(NULL, lsu, TEST_MHZ, 64, &client));
    }
    must(adamem_client_send(client, &access, &rig.error));
}

static struct adamem_access warp(enum adamem_op op, uint32_t bytes, int64_t stride)
{
    return (struct adamem_access){.size = sizeof(struct adamem_access),
                                  .op = op,
                                  .bytes = bytes,
                                  .mask = UINT32_MAX,
                                  .stride = stride};
}

static struct adamem_access shared_load(int64_t stride)
{
    struct adamem_access access = warp(ADAMEM_OP_LOAD, 4, stride);
    access.space = ADAMEM_SPACE_SHARED;
    return access;
}

static struct adamem_access fence_of(enum adamem_scope scope)
{
    return (struct adamem_access){
        .size = sizeof(struct adamem_access), .op = ADAMEM_OP_FENCE, .scope = scope};
}

/* Waits for all that was sent, and returns the last response. */
static struct adamem_response finish(void)
{
    struct adamem_response response = {.size = sizeof response};
    rig_drain();
    ck_assert(adamem_client_pop(client, &response));
    while (adamem_client_pop(client, &response)) {
    }
    return response;
}

/* Until the last answer, from the clock edge after the sends, at which they take effect. */
static uint64_t time_ns(struct adamem_access access, int repeats)
{
    for (int i = 0; i < repeats; i++) {
        send(access);
    }
    struct adamem_response response = finish();
    return (response.time_ps - response.sent_ps) / NS - 1;
}

static double interval_ns(struct adamem_access access)
{
    uint64_t one_ns = time_ns(access, 1);
    rig_advance(adamem_clock_now_ps(rig.clock) + 100 * NS);
    return (double)(time_ns(access, BURST) - one_ns) / (BURST - 1);
}

START_TEST(consecutive_floats_make_one_request)
{
    struct adamem_access access = warp(ADAMEM_OP_LOAD, 4, 4);
    access.address = 3 * LINE;
    access.cache = ADAMEM_CACHE_SKIP_L1;
    access.site = 0xa0;
    access.tag = 42;
    time_ns(access, 1);
    const struct adamem_request *line = &below.seen[0];
    ck_assert(below.count == 1 && line->address == 3 * LINE && line->sectors == ALL_SECTORS);
    ck_assert(line->sm == 9 && line->site == 0xa0 && line->tag == 42);
    ck_assert_uint_eq(line->cache, ADAMEM_CACHE_SKIP_L1);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "l1.load_sectors"), 4);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "l1.tag_wavefronts"), 1);
}
END_TEST

START_TEST(a_store_carries_the_bytes_of_its_active_lanes)
{
    struct adamem_access access = warp(ADAMEM_OP_STORE, 2, 4);
    access.mask = 0x80000005;
    time_ns(access, 1);
    ck_assert_uint_eq(below.seen[0].bytes[0], 0x303);
    ck_assert_uint_eq(below.seen[0].bytes[1], UINT64_C(3) << 60);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "l1.store_sectors"), 2);
}
END_TEST

START_TEST(an_atomic_counts_the_lanes_on_one_address)
{
    time_ns(warp(ADAMEM_OP_ATOMIC, 4, 0), 1);
    ck_assert_uint_eq(below.seen[0].conflicts, 31);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "l1.atomic_requests"), 1);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "l1.load_requests"), 0);
}
END_TEST

START_TEST(an_access_is_answered_when_its_last_line_is)
{
    struct adamem_response response = {.size = sizeof response};
    below.holds = true;
    send(warp(ADAMEM_OP_LOAD, 4, LINE));
    rig_drain();
    memory_answer(&below, ADAMEM_LANES - 1);
    rig_advance(1000 * NS);
    ck_assert(!adamem_client_peek(client, &response));
    memory_answer(&below, 1);
    response = finish();
    ck_assert_uint_ge(response.time_ps, (1000 + BELOW_NS) * NS);
    ck_assert_int_eq(response.level, ADAMEM_LEVEL_DRAM);
}
END_TEST

START_TEST(an_access_wider_than_the_limit_on_lines_proceeds_line_by_line)
{
    desc.max_lines = 3;
    below.holds = true;
    send(warp(ADAMEM_OP_LOAD, 4, LINE));
    rig_drain();
    ck_assert_uint_eq(below.count, 3);
    memory_open(&below);
    finish();
    ck_assert_uint_eq(below.count, ADAMEM_LANES);
}
END_TEST

START_TEST(a_refusal_below_pauses_an_access_between_its_lines)
{
    below.refuses = true;
    send(warp(ADAMEM_OP_STORE, 16, 16));
    rig_drain();
    ck_assert_uint_eq(below.count, 1);
    memory_open(&below);
    finish();
    ck_assert_uint_eq(below.count, 4);
}
END_TEST

START_TEST(accesses_keep_the_units_interval)
{
    desc.interval_cycles = 2;
    ck_assert_double_eq(interval_ns(warp(ADAMEM_OP_LOAD, 4, 4)), 2);
}
END_TEST

START_TEST(a_queue_keeps_its_intervals_after_loads_and_stores)
{
    desc.queue_interval_cycles = 4;
    desc.store_interval_cycles = 6;
    ck_assert_double_eq(interval_ns(warp(ADAMEM_OP_LOAD, 4, 4)), 4);
    ck_assert_double_eq(interval_ns(warp(ADAMEM_OP_STORE, 4, 4)), 6);
}
END_TEST

START_TEST(wide_accesses_move_at_the_data_paths_width)
{
    ck_assert_double_eq(interval_ns(warp(ADAMEM_OP_LOAD, 16, 16)), 16.0 * ADAMEM_LANES / 128);
}
END_TEST

START_TEST(a_load_down_a_column_conflicts_in_the_data_banks)
{
    /* What a second load adds is how long the first one held the unit. */
    struct adamem_access column = warp(ADAMEM_OP_LOAD, 4, 128);
    struct adamem_access padded = warp(ADAMEM_OP_LOAD, 4, 132);
    uint64_t one_ns = time_ns(column, 1);
    ck_assert_uint_eq(time_ns(column, 2) - one_ns, ADAMEM_LANES);
    one_ns = time_ns(padded, 1);
    ck_assert_uint_lt(time_ns(padded, 2) - one_ns, ADAMEM_LANES / 2);
}
END_TEST

START_TEST(a_second_client_is_refused)
{
    struct adamem_client *second = NULL;
    send(warp(ADAMEM_OP_LOAD, 4, 4));
    ck_assert_int_eq(mock_client(NULL, lsu, TEST_MHZ, 64, &second), ADAMEM_INVALID);
    ck_assert_ptr_null(second);
}
END_TEST

START_TEST(a_shared_load_stays_in_the_sm)
{
    ck_assert_uint_eq(time_ns(shared_load(4), 1), SHARED_NS);
    ck_assert_uint_eq(below.count, 0);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "shared.wavefronts"), 1);
}
END_TEST

START_TEST(each_bank_conflict_costs_a_cycle)
{
    ck_assert_uint_eq(time_ns(shared_load(32), 1), SHARED_NS + 7);
    ck_assert_uint_eq(adamem_lsu_counter(lsu, "shared.bank_conflicts"), 7);
    ck_assert_double_eq(interval_ns(shared_load(32)), 8);
}
END_TEST

START_TEST(a_fence_costs_what_its_scope_does_and_drops_l1_beyond_the_block)
{
    static const uint64_t costs_ns[] = {
        [ADAMEM_SCOPE_DEVICE] = 140, [ADAMEM_SCOPE_BLOCK] = 3, [ADAMEM_SCOPE_SYSTEM] = 740};
    ck_assert_uint_eq(time_ns(fence_of((enum adamem_scope)_i), 1), costs_ns[_i]);
    ck_assert_int_eq(fences_ended, _i != ADAMEM_SCOPE_BLOCK);
}
END_TEST

START_TEST(a_fence_waits_for_earlier_stores)
{
    below.latency_ps = 5000 * NS;
    send(warp(ADAMEM_OP_STORE, 4, 4));
    send(fence_of(ADAMEM_SCOPE_DEVICE));
    struct adamem_response last = finish();
    ck_assert_int_eq(last.op, ADAMEM_OP_FENCE);
    ck_assert_uint_ge(last.time_ps, 5000 * NS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, consecutive_floats_make_one_request);
    tcase_add_test(tests, a_store_carries_the_bytes_of_its_active_lanes);
    tcase_add_test(tests, an_atomic_counts_the_lanes_on_one_address);
    tcase_add_test(tests, an_access_is_answered_when_its_last_line_is);
    tcase_add_test(tests, an_access_wider_than_the_limit_on_lines_proceeds_line_by_line);
    tcase_add_test(tests, a_refusal_below_pauses_an_access_between_its_lines);
    tcase_add_test(tests, accesses_keep_the_units_interval);
    tcase_add_test(tests, a_queue_keeps_its_intervals_after_loads_and_stores);
    tcase_add_test(tests, wide_accesses_move_at_the_data_paths_width);
    tcase_add_test(tests, a_second_client_is_refused);
    tcase_add_test(tests, a_load_down_a_column_conflicts_in_the_data_banks);
    tcase_add_test(tests, a_shared_load_stays_in_the_sm);
    tcase_add_test(tests, each_bank_conflict_costs_a_cycle);
    tcase_add_loop_test(tests, a_fence_costs_what_its_scope_does_and_drops_l1_beyond_the_block, 0,
                        ADAMEM_SCOPE_SYSTEM + 1);
    tcase_add_test(tests, a_fence_waits_for_earlier_stores);
}
