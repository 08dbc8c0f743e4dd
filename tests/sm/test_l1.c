/* L1 between a mock sender and a mock memory. */
#include "rigs/mock.h"

#include <adamem/l1.h>

enum { SETS = 4, WAYS = 4, HIT_NS = 30, BELOW_NS = 200 };

static struct adamem_cache_desc cache;
static struct adamem_l1_desc desc;
static struct adamem_l1 *l1;
static struct mock_sender above;
static struct mock_memory below;

static void create(void)
{
    adamem_l1_destroy(l1);
    must(adamem_l1_create(&desc, rig.clock, &l1, &rig.error));
    sender_init(&above, adamem_l1_port(l1));
}

static void set_up(void)
{
    rig_open();
    memory_init(&below, BELOW_NS * NS);
    cache = (struct adamem_cache_desc){.size = sizeof cache,
                                       .sets = SETS,
                                       .ways = WAYS,
                                       .line_bytes = LINE,
                                       .sector_bytes = SECTOR};
    desc = *rig.parts->l1;
    desc.clock_mhz = TEST_MHZ;
    desc.latency_cycles = HIT_NS;
    desc.reserved_bytes = 0;
    desc.cache = &cache;
    desc.below = &below.port;
    create();
}

static void tear_down(void)
{
    adamem_l1_destroy(l1);
    rig_close();
}

/* The sectors that a request makes L1 ask for. */
static unsigned passed_on(enum adamem_op op, uint64_t address, unsigned sectors, uint8_t flags)
{
    size_t before = below.count;
    struct adamem_request request = line_request(op, address, sectors);
    request.cache = flags;
    sender_time_ps(&above, request);
    ck_assert_uint_le(below.count, before + 1);
    return below.count == before ? 0 : below.seen[before].sectors;
}

static bool hits(uint64_t address)
{
    return passed_on(ADAMEM_OP_LOAD, address, 1, 0) == 0;
}

/* The hits in the second of two laps. */
static unsigned lap_hits(unsigned lines, uint64_t stride_bytes)
{
    unsigned count = 0;
    for (unsigned i = 0; i < 2 * lines; i++) {
        count += hits(i % lines * stride_bytes);
    }
    return count;
}

START_TEST(a_hit_takes_the_latency_and_a_miss_adds_the_trip_below)
{
    struct adamem_request load = line_request(ADAMEM_OP_LOAD, 0, 1);
    ck_assert_uint_eq(sender_time_ps(&above, load), (BELOW_NS + HIT_NS) * NS);
    ck_assert_uint_eq(sender_time_ps(&above, load), HIT_NS * NS);
    ck_assert_uint_eq(above.requests[0].level, ADAMEM_LEVEL_DRAM);
    ck_assert_uint_eq(above.requests[1].level, ADAMEM_LEVEL_L1);
}
END_TEST

START_TEST(a_miss_asks_only_for_the_missing_sectors)
{
    ck_assert_uint_eq(passed_on(ADAMEM_OP_LOAD, 0, 0x5, 0), 0x5);
    ck_assert_uint_eq(passed_on(ADAMEM_OP_LOAD, 0, 0x7, 0), 0x2);
    ck_assert_uint_eq(adamem_l1_counter(l1, "l1.load_sector_hits"), 2);
    ck_assert_uint_eq(adamem_l1_counter(l1, "l1.load_sector_misses"), 3);
}
END_TEST

START_TEST(a_sector_on_its_way_is_a_hit_that_waits)
{
    sender_load(&above, 0, 0x3);
    rig_advance(10 * NS);
    sender_load(&above, 0, 0x2);
    rig_drain();
    ck_assert_uint_eq(below.count, 1);
    ck_assert_uint_ge(above.answer_ps[1], BELOW_NS * NS);
    ck_assert_uint_eq(adamem_l1_counter(l1, "l1.load_sector_hits"), 1);
}
END_TEST

START_TEST(a_load_waits_for_both_its_own_and_anothers_fetch)
{
    below.holds = true;
    sender_load(&above, 0, 0x1);
    sender_load(&above, 0, 0x3);
    rig_advance(50 * NS);
    ck_assert_uint_eq(below.seen[1].sectors, 0x2);
    memory_answer(&below, 1);
    rig_advance(1000 * NS);
    ck_assert_uint_eq(above.answered, 1);
    memory_answer(&below, 1);
    rig_drain();
    ck_assert_uint_eq(above.answered, 2);
}
END_TEST

START_TEST(four_lines_of_a_set_hit)
{
    ck_assert_uint_eq(lap_hits(WAYS, SETS * LINE), WAYS);
}
END_TEST

START_TEST(five_lines_of_a_set_thrash)
{
    ck_assert_uint_eq(lap_hits(WAYS + 1, SETS * LINE), 0);
}
END_TEST

START_TEST(more_misses_in_flight_than_ways_are_all_answered)
{
    for (uint64_t i = 0; i < 6 * WAYS; i++) {
        sender_load(&above, i % (3 * WAYS) * SETS * LINE, 1);
    }
    rig_drain();
    ck_assert_uint_eq(above.answered, 6 * WAYS);
}
END_TEST

START_TEST(a_store_writes_through_and_allocates)
{
    ck_assert_uint_eq(passed_on(ADAMEM_OP_STORE, 0, 1, 0), 1);
    ck_assert_uint_eq(below.seen[0].op, ADAMEM_OP_STORE);
    ck_assert_uint_eq(below.seen[0].bytes[0], UINT32_MAX);
    ck_assert_uint_ge(above.answer_ps[0], BELOW_NS * NS);
    ck_assert(hits(0));
    ck_assert_uint_eq(passed_on(ADAMEM_OP_STORE, 0, 1, 0), 1);
    ck_assert_uint_eq(adamem_l1_counter(l1, "l1.store_sector_hits"), 1);
}
END_TEST

START_TEST(a_partly_stored_sector_must_still_be_fetched)
{
    struct adamem_request store = line_request(ADAMEM_OP_STORE, 0, 1);
    store.bytes[0] = 0xf;
    sender_time_ps(&above, store);
    ck_assert(!hits(0));
}
END_TEST

START_TEST(a_load_that_skips_l1_neither_hits_nor_fills)
{
    ck_assert_uint_eq(passed_on(ADAMEM_OP_LOAD, 0, 1, ADAMEM_CACHE_SKIP_L1), 1);
    ck_assert(!hits(0));
    ck_assert_uint_eq(passed_on(ADAMEM_OP_LOAD, 0, 1, ADAMEM_CACHE_SKIP_L1), 1);
}
END_TEST

START_TEST(a_load_that_does_not_allocate_may_still_hit)
{
    ck_assert_uint_eq(passed_on(ADAMEM_OP_LOAD, 0, 1, ADAMEM_CACHE_NO_ALLOCATE), 1);
    ck_assert(!hits(0));
    ck_assert_uint_eq(passed_on(ADAMEM_OP_LOAD, 0, 1, ADAMEM_CACHE_NO_ALLOCATE), 0);
}
END_TEST

START_TEST(an_evict_first_line_goes_before_older_ones)
{
    lap_hits(WAYS - 1, SETS * LINE);
    passed_on(ADAMEM_OP_LOAD, 10 * SETS * LINE, 1, ADAMEM_CACHE_EVICT_FIRST);
    hits(11 * SETS * LINE);
    ck_assert(hits(0));
    ck_assert(!hits(10 * SETS * LINE));
}
END_TEST

START_TEST(an_evict_last_line_outlives_younger_ones)
{
    passed_on(ADAMEM_OP_LOAD, 10 * SETS * LINE, 1, ADAMEM_CACHE_EVICT_LAST);
    lap_hits(WAYS, SETS * LINE);
    ck_assert(hits(10 * SETS * LINE));
}
END_TEST

START_TEST(atomics_and_reductions_pass_by)
{
    hits(0);
    ck_assert_uint_eq(passed_on(ADAMEM_OP_ATOMIC, 0, 1, 0), 1);
    ck_assert_uint_eq(passed_on(ADAMEM_OP_REDUCTION, LINE, 1, 0), 1);
    ck_assert_uint_eq(below.seen[2].op, ADAMEM_OP_REDUCTION);
    ck_assert(!hits(LINE));
}
END_TEST

START_TEST(the_limits_on_requests_in_flight_stall_the_sender)
{
    desc.max_misses = _i == ADAMEM_OP_LOAD ? 2 : 8;
    desc.max_stores = _i == ADAMEM_OP_STORE ? 2 : 8;
    create();
    below.holds = true;
    for (uint64_t i = 0; i < 5; i++) {
        sender_send(&above, line_request((enum adamem_op)_i, i * LINE, 1));
    }
    rig_advance(100 * NS);
    ck_assert_uint_eq(below.count, 2);
    ck_assert(above.blocked);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(above.answered, 5);
    ck_assert_uint_gt(adamem_l1_counter(l1, "l1.miss_limit_cycles"), 0);
}
END_TEST

START_TEST(a_refusal_below_stalls_the_sender)
{
    below.refuses = true;
    for (uint64_t i = 0; i < 5; i++) {
        sender_load(&above, i * LINE, 1);
    }
    rig_drain();
    ck_assert(above.blocked);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(above.answered, 5);
}
END_TEST

START_TEST(a_flush_drops_lines_and_still_answers)
{
    hits(0);
    sender_load(&above, LINE, 1);
    sender_load(&above, LINE, 1);
    adamem_l1_flush(l1);
    rig_drain();
    ck_assert_uint_eq(above.answered, 3);
    ck_assert(!hits(0));
}
END_TEST

START_TEST(a_carve_out_of_half_halves_the_capacity)
{
    desc.carveout = (enum adamem_carveout)_i;
    create();
    adamem_l1_carve(l1, SETS * WAYS * LINE / 2);
    ck_assert_uint_eq(lap_hits(SETS * WAYS, LINE), _i == ADAMEM_CARVEOUT_NONE ? SETS * WAYS : 0);
    adamem_l1_flush(l1);
    ck_assert_uint_ge(lap_hits(WAYS / 2, LINE), WAYS / 2);
    adamem_l1_carve(l1, 0);
    ck_assert_uint_eq(lap_hits(SETS * WAYS, LINE), SETS * WAYS);
}
END_TEST

START_TEST(a_carve_out_of_the_data_leaves_the_tags_and_softens_the_knee)
{
    enum { LINES = 2 * SETS + 2 };
    desc.carveout = ADAMEM_CARVEOUT_DATA;
    create();
    adamem_l1_carve(l1, (SETS * WAYS - LINES) * LINE);
    ck_assert_uint_eq(lap_hits(WAYS, SETS * LINE), WAYS);
    adamem_l1_flush(l1);
    ck_assert_uint_eq(lap_hits(LINES, LINE), LINES);
    adamem_l1_flush(l1);
    /* One set has three lines for its two places, and only that one thrashes. */
    ck_assert_uint_eq(lap_hits(LINES + 1, LINE), LINES + 1 - 3);
}
END_TEST

START_TEST(a_touch_fills_at_once_and_counts_nothing)
{
    const struct adamem_port *port = adamem_l1_port(l1);
    struct adamem_request request = line_request(ADAMEM_OP_LOAD, 0, 1);
    port->touch(port->context, &request);
    ck_assert_uint_eq(below.touches, 1);
    ck_assert_uint_eq(adamem_l1_counter(l1, "l1.load_sector_misses"), 0);
    ck_assert(hits(0));
}
END_TEST

START_TEST(a_load_of_a_pair_asks_l2_for_the_other_line_and_no_data)
{
    struct adamem_request load = line_request(ADAMEM_OP_LOAD, 3 * LINE, 1);
    load.cache = ADAMEM_CACHE_FETCH_PAIR;
    sender_time_ps(&above, load);
    ck_assert_uint_eq(below.count, 2);
    ck_assert(below.seen[1].address == 2 * LINE && below.seen[1].sectors == 0);
    ck_assert(!hits(2 * LINE));
}
END_TEST

START_TEST(a_request_waits_unchanged_while_l1s_own_goes_below)
{
    hits(0);
    below.holds = true;
    sender_load(&above, 0, 0x3);
    sender_store(&above, LINE, 1);
    for (size_t i = 1; i < 3; i++) {
        ck_assert_ptr_ne(below.lent[i], &above.requests[i]);
        ck_assert_ptr_eq(above.requests[i].reply, &above.port);
    }
    ck_assert(above.requests[1].sectors == 0x3 && below.seen[1].sectors == 0x2);
}
END_TEST

START_TEST(a_load_also_waits_for_an_older_miss_that_returns_later)
{
    below.holds = true;
    sender_load(&above, 0, 0x1);
    sender_load(&above, 0, 0x3);
    below.lent[1]->reply->respond(below.lent[1]->reply->context, below.lent[1]);
    ck_assert_uint_eq(above.answered, 0);
    memory_answer(&below, 1);
    rig_drain();
    ck_assert_uint_eq(above.answered, 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_hit_takes_the_latency_and_a_miss_adds_the_trip_below);
    tcase_add_test(tests, a_miss_asks_only_for_the_missing_sectors);
    tcase_add_test(tests, a_sector_on_its_way_is_a_hit_that_waits);
    tcase_add_test(tests, a_load_waits_for_both_its_own_and_anothers_fetch);
    tcase_add_test(tests, four_lines_of_a_set_hit);
    tcase_add_test(tests, five_lines_of_a_set_thrash);
    tcase_add_test(tests, more_misses_in_flight_than_ways_are_all_answered);
    tcase_add_test(tests, a_store_writes_through_and_allocates);
    tcase_add_test(tests, a_partly_stored_sector_must_still_be_fetched);
    tcase_add_test(tests, a_load_that_skips_l1_neither_hits_nor_fills);
    tcase_add_test(tests, a_load_that_does_not_allocate_may_still_hit);
    tcase_add_test(tests, an_evict_first_line_goes_before_older_ones);
    tcase_add_test(tests, an_evict_last_line_outlives_younger_ones);
    tcase_add_test(tests, atomics_and_reductions_pass_by);
    tcase_add_loop_test(tests, the_limits_on_requests_in_flight_stall_the_sender, ADAMEM_OP_LOAD,
                        ADAMEM_OP_STORE + 1);
    tcase_add_test(tests, a_refusal_below_stalls_the_sender);
    tcase_add_test(tests, a_flush_drops_lines_and_still_answers);
    tcase_add_loop_test(tests, a_carve_out_of_half_halves_the_capacity, 0,
                        ADAMEM_CARVEOUT_NONE + 1);
    tcase_add_test(tests, a_carve_out_of_the_data_leaves_the_tags_and_softens_the_knee);
    tcase_add_test(tests, a_touch_fills_at_once_and_counts_nothing);
    tcase_add_test(tests, a_load_of_a_pair_asks_l2_for_the_other_line_and_no_data);
    tcase_add_test(tests, a_request_waits_unchanged_while_l1s_own_goes_below);
    tcase_add_test(tests, a_load_also_waits_for_an_older_miss_that_returns_later);
}
