/* One L2 slice, of one set, between a mock sender and a mock memory. */
#include "engine/port.h"
#include "rigs/mock.h"

#include <adamem/l2.h>

enum { WAYS = 16, HIT_NS = 20, STORE_NS = 40, BELOW_NS = 200, BURST = 17 };

static struct adamem_cache_desc cache;
static struct adamem_l2_desc desc;
static struct adamem_l2 *l2;
static struct mock_sender above;
static struct mock_memory below;

static void create(void)
{
    adamem_l2_destroy(l2);
    must(adamem_l2_create(&desc, rig.clock, &l2, &rig.error));
    sender_init(&above, adamem_l2_port(l2));
}

static void set_up(void)
{
    rig_open();
    memory_init(&below, BELOW_NS * NS);
    cache = *rig.parts->l2->cache;
    cache.sets = 1;
    cache.index = NULL;
    desc = (struct adamem_l2_desc){.size = sizeof desc,
                                   .clock_mhz = TEST_MHZ,
                                   .latency_cycles = HIT_NS,
                                   .store_latency_cycles = STORE_NS,
                                   .read_bytes_per_cycle = 64,
                                   .write_bytes_per_cycle = 32,
                                   .store_overhead_cycles = 1,
                                   .atomic_cycles = 2,
                                   .port_queue_cycles = 8,
                                   .max_misses = 64,
                                   .cache = &cache,
                                   .below = &below.port,
                                   .max_write_backs = 64};
    create();
}

static void tear_down(void)
{
    adamem_l2_destroy(l2);
    rig_close();
}

static uint64_t counter(const char *name)
{
    return adamem_l2_counter(l2, name);
}

static uint64_t time_ns(enum adamem_op op, uint64_t address, unsigned sectors)
{
    return sender_time_ps(&above, line_request(op, address, sectors)) / NS;
}

static void send_lines(enum adamem_op op, uint64_t count)
{
    for (uint64_t i = 0; i < count; i++) {
        sender_send(&above, line_request(op, i * LINE, ALL_SECTORS));
    }
    rig_drain();
}

/* The time between the answers to a burst of one request, to a line that is there. */
static double interval_ns(struct adamem_request request)
{
    time_ns(ADAMEM_OP_LOAD, request.address, ALL_SECTORS);
    size_t first = above.count;
    for (int i = 0; i < BURST; i++) {
        sender_send(&above, request);
    }
    rig_drain();
    return (double)sender_span_ps(&above, first) / NS / (BURST - 1);
}

START_TEST(a_hit_takes_the_latency_and_a_miss_adds_the_trip_below)
{
    uint64_t miss_ns = time_ns(ADAMEM_OP_LOAD, 0, 1);
    uint64_t hit_ns = time_ns(ADAMEM_OP_LOAD, 0, 1);
    ck_assert(hit_ns >= HIT_NS && hit_ns <= HIT_NS + 1);
    ck_assert(miss_ns >= hit_ns + BELOW_NS && miss_ns <= hit_ns + BELOW_NS + 2);
    ck_assert_uint_eq(above.requests[0].level, ADAMEM_LEVEL_DRAM);
    ck_assert_uint_eq(above.requests[1].level, ADAMEM_LEVEL_L2);
}
END_TEST

START_TEST(a_miss_fetches_only_the_missing_sectors)
{
    time_ns(ADAMEM_OP_LOAD, 0, 0x3);
    time_ns(ADAMEM_OP_LOAD, 0, 0x6);
    ck_assert_uint_eq(below.seen[1].sectors, 0x4);
    ck_assert_uint_eq(above.requests[1].dram_sectors, 0x4);
    ck_assert_uint_eq(counter("l2.read_sector_hits"), 1);
}
END_TEST

START_TEST(a_sector_on_its_way_is_a_hit_that_waits)
{
    sender_load(&above, 0, 1);
    sender_load(&above, 0, 1);
    rig_drain();
    ck_assert_uint_eq(below.count, 1);
    ck_assert_uint_ge(above.answer_ps[1], BELOW_NS * NS);
    ck_assert_uint_eq(counter("l2.read_sector_hits"), 1);
}
END_TEST

START_TEST(a_cache_operator_widens_the_fetch)
{
    struct adamem_request load = line_request(ADAMEM_OP_LOAD, 0, 0x4);
    load.cache = _i == 0 ? ADAMEM_CACHE_FETCH_HALF : ADAMEM_CACHE_FETCH_LINE;
    sender_time_ps(&above, load);
    ck_assert_uint_eq(below.seen[0].sectors, _i == 0 ? 0xc : ALL_SECTORS);
    ck_assert_uint_eq(counter("l2.read_sectors"), 1);
    ck_assert_uint_lt(time_ns(ADAMEM_OP_LOAD, 0, 0x8), BELOW_NS);
}
END_TEST

START_TEST(sixteen_lines_of_a_set_hit_and_seventeen_thrash)
{
    for (uint64_t i = 0; i < 3 * (uint64_t)_i; i++) {
        time_ns(ADAMEM_OP_LOAD, i % (uint64_t)_i * LINE, 1);
    }
    ck_assert_uint_eq(counter("l2.read_sector_hits"), _i == WAYS ? 2 * WAYS : 0);
}
END_TEST

START_TEST(it_looks_up_one_request_a_clock)
{
    ck_assert_double_eq(interval_ns(line_request(ADAMEM_OP_LOAD, 0, 1)), 1);
}
END_TEST

START_TEST(lines_leave_at_the_read_ports_width)
{
    ck_assert_double_eq(interval_ns(line_request(ADAMEM_OP_LOAD, 0, ALL_SECTORS)), 2);
}
END_TEST

START_TEST(a_store_holds_the_write_port_for_its_sectors_and_one_clock)
{
    ck_assert_double_eq(interval_ns(line_request(ADAMEM_OP_STORE, 0, 1)), 2);
    ck_assert_double_eq(interval_ns(line_request(ADAMEM_OP_STORE, 0, ALL_SECTORS)), 5);
    ck_assert_uint_gt(above.wakes, 0);
}
END_TEST

START_TEST(reads_run_beside_stores)
{
    time_ns(ADAMEM_OP_LOAD, 0, ALL_SECTORS);
    for (int i = 0; i < BURST; i++) {
        sender_load(&above, 0, ALL_SECTORS);
        sender_store(&above, LINE, ALL_SECTORS);
    }
    rig_drain();
    ck_assert_uint_eq(sender_span_ps(&above, 2), (BURST - 1) * 5 * NS);
}
END_TEST

START_TEST(a_store_miss_is_acknowledged_without_dram)
{
    uint64_t store_ns = time_ns(ADAMEM_OP_STORE, 0, 1);
    ck_assert(store_ns >= STORE_NS && store_ns <= STORE_NS + 2);
    ck_assert_uint_eq(above.requests[0].level, ADAMEM_LEVEL_L2);
    time_ns(ADAMEM_OP_LOAD, 0, 1);
    ck_assert_uint_eq(below.count, 0);
}
END_TEST

START_TEST(a_load_of_a_partly_stored_sector_reads_dram)
{
    struct adamem_request store = line_request(ADAMEM_OP_STORE, 0, 1);
    store.bytes[0] = 1;
    sender_time_ps(&above, store);
    ck_assert_uint_gt(time_ns(ADAMEM_OP_LOAD, 0, 1), BELOW_NS);
    ck_assert_uint_eq(adamem_l2_flush(l2), 1);
}
END_TEST

START_TEST(the_ninth_dirty_line_cleans_the_first)
{
    send_lines(ADAMEM_OP_STORE, 8);
    ck_assert_uint_eq(below.count, 0);
    time_ns(ADAMEM_OP_STORE, 8 * LINE, 1);
    ck_assert_uint_eq(below.count, 1);
    ck_assert(below.seen[0].op == ADAMEM_OP_STORE && below.seen[0].address == 0);
    ck_assert_uint_eq(below.seen[0].tag, ADAMEM_NO_TAG);
    ck_assert_uint_eq(counter("l2.write_back_sectors"), 4);
    ck_assert_uint_lt(time_ns(ADAMEM_OP_LOAD, 0, ALL_SECTORS), BELOW_NS);
}
END_TEST

START_TEST(stores_stall_only_when_the_write_backlog_is_full)
{
    desc.max_write_backs = 4;
    create();
    below.holds = true;
    send_lines(ADAMEM_OP_STORE, 30);
    ck_assert_uint_ge(above.answered, 8 + 3);
    ck_assert_uint_le(above.answered, 8 + 5);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(above.answered, 30);
    ck_assert_uint_eq(counter("l2.write_back_sectors") + adamem_l2_flush(l2), 30 * 4);
}
END_TEST

START_TEST(an_atomic_miss_reads_dram_and_leaves_the_sector_dirty)
{
    time_ns((enum adamem_op)_i, 0, 0x2);
    ck_assert(below.count == 1 && below.seen[0].op == ADAMEM_OP_LOAD);
    ck_assert_uint_eq(counter("l2.atomic_sectors"), 1);
    ck_assert_uint_eq(counter("l2.read_sectors") + counter("l2.write_sectors"), 0);
    ck_assert_uint_eq(adamem_l2_flush(l2), 1);
}
END_TEST

START_TEST(lanes_of_an_atomic_on_one_address_take_turns)
{
    struct adamem_request atomic = line_request(ADAMEM_OP_ATOMIC, 0, 1);
    double apart_ns = interval_ns(atomic);
    atomic.conflicts = 31;
    ck_assert_double_eq(interval_ns(atomic), apart_ns + 31 * desc.atomic_cycles);
}
END_TEST

START_TEST(a_float_atomic_waits_for_the_sum_before_it)
{
    desc.float_atomic_cycles = 7;
    create();
    struct adamem_request atomic = line_request(ADAMEM_OP_REDUCTION, 0, 1);
    ck_assert_double_lt(interval_ns(atomic), 7);
    atomic.cache = ADAMEM_CACHE_FLOAT;
    ck_assert_double_eq(interval_ns(atomic), 7);
    atomic.conflicts = 31;
    ck_assert_double_eq(interval_ns(atomic), 32 * 7);
}
END_TEST

START_TEST(the_limit_on_misses_stalls_the_sender)
{
    desc.max_misses = 3;
    create();
    below.holds = true;
    send_lines(ADAMEM_OP_LOAD, 40);
    ck_assert_uint_eq(below.count, 3);
    ck_assert(above.blocked);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(above.answered, 40);
}
END_TEST

START_TEST(a_refusal_below_loses_nothing)
{
    below.refuses = true;
    send_lines(ADAMEM_OP_LOAD, 20);
    send_lines(ADAMEM_OP_STORE, 20);
    /* Reads and write-backs never share a queue, so one of each waits. */
    ck_assert_uint_eq(below.count, 2);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(above.answered, 40);
}
END_TEST

static struct adamem_policy_event last_insert;

static void note_insert(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    (void)way;
    last_insert = *event;
}

START_TEST(the_policy_sees_who_asks)
{
    struct adamem_policy policy = *adamem_policy_find("lru");
    policy.insert = note_insert;
    cache.policy = &policy;
    desc.slice = 5;
    create();
    struct adamem_request store = line_request(ADAMEM_OP_STORE, 3 * LINE, 1);
    store.sm = 17;
    store.site = 0x1a0;
    sender_time_ps(&above, store);
    ck_assert(last_insert.unit == 5 && last_insert.sm == 17 && last_insert.site == 0x1a0);
    ck_assert(last_insert.op == ADAMEM_OP_STORE && last_insert.address == 3 * LINE);
}
END_TEST

START_TEST(the_policy_can_tell_a_sector_miss_from_a_hit)
{
    struct adamem_policy policy = *adamem_policy_find("lru");
    policy.promote = note_insert;
    cache.policy = &policy;
    create();
    time_ns(ADAMEM_OP_LOAD, 0, 0x1);
    time_ns(ADAMEM_OP_LOAD, 0, 0x3);
    ck_assert(last_insert.sectors == 0x3 && last_insert.missed == 0x2);
    time_ns(ADAMEM_OP_LOAD, 0, 0x3);
    ck_assert_uint_eq(last_insert.missed, 0);
}
END_TEST

START_TEST(a_load_of_no_sectors_prefetches_its_line)
{
    struct adamem_request load = line_request(ADAMEM_OP_LOAD, 0, 0);
    load.cache = ADAMEM_CACHE_FETCH_PAIR;
    sender_time_ps(&above, load);
    ck_assert_uint_eq(below.seen[0].sectors, ALL_SECTORS);
    ck_assert_uint_lt(time_ns(ADAMEM_OP_LOAD, 0, ALL_SECTORS), BELOW_NS);
}
END_TEST

static void touch_lines(enum adamem_op op, uint64_t first, uint8_t flags)
{
    for (uint64_t line = first; line < first + 4 * WAYS; line++) {
        struct adamem_request request = line_request(op, line * LINE, ALL_SECTORS);
        request.cache = flags;
        adm_touch(adamem_l2_port(l2), &request);
    }
}

START_TEST(a_touch_writes_back_and_counts_only_what_a_counted_store_dirtied)
{
    send_lines(ADAMEM_OP_STORE, 3);
    touch_lines(ADAMEM_OP_STORE, 100, 0);
    ck_assert_uint_eq(counter("l2.write_back_sectors"), 3 * 4);
    ck_assert_uint_gt(adamem_l2_flush(l2), 0);
    ck_assert_uint_eq(below.touches, 3 + 4 * WAYS);
}
END_TEST

START_TEST(a_counted_touch_counts_as_a_request_does)
{
    touch_lines(ADAMEM_OP_LOAD, 0, ADM_COUNTED_TOUCH);
    ck_assert_uint_eq(counter("l2.read_requests"), 4 * WAYS);
    ck_assert_uint_eq(counter("l2.fill_sectors"), 4 * WAYS * 4);
    ck_assert_uint_eq(counter("l2.read_bytes"), 4 * WAYS * LINE);
}
END_TEST

START_TEST(bytes_count_no_faster_than_the_port_moves_them)
{
    time_ns(ADAMEM_OP_LOAD, 0, ALL_SECTORS);
    for (int i = 0; i < BURST; i++) {
        sender_load(&above, 0, ALL_SECTORS);
    }
    for (int ns = 0; ns < 3 * BURST; ns++) {
        uint64_t before = counter("l2.read_bytes");
        rig_advance(adamem_clock_now_ps(rig.clock) + NS);
        ck_assert_uint_le(counter("l2.read_bytes") - before, desc.read_bytes_per_cycle);
    }
    ck_assert_uint_eq(counter("l2.read_bytes"), (1 + BURST) * LINE);
}
END_TEST

START_TEST(two_look_ups_a_clock_let_a_load_and_a_store_start_together)
{
    desc.lookups_per_cycle = 2;
    desc.store_overhead_cycles = 0;
    create();
    time_ns(ADAMEM_OP_LOAD, 0, 1);
    for (int i = 0; i < BURST; i++) {
        sender_load(&above, 0, 1);
        sender_store(&above, 0, 1);
    }
    rig_drain();
    ck_assert_uint_eq(sender_span_ps(&above, 2), (BURST - 1) * NS);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_hit_takes_the_latency_and_a_miss_adds_the_trip_below);
    tcase_add_test(tests, a_miss_fetches_only_the_missing_sectors);
    tcase_add_test(tests, a_sector_on_its_way_is_a_hit_that_waits);
    tcase_add_loop_test(tests, a_cache_operator_widens_the_fetch, 0, 2);
    tcase_add_loop_test(tests, sixteen_lines_of_a_set_hit_and_seventeen_thrash, WAYS, WAYS + 2);
    tcase_add_test(tests, it_looks_up_one_request_a_clock);
    tcase_add_test(tests, lines_leave_at_the_read_ports_width);
    tcase_add_test(tests, a_store_holds_the_write_port_for_its_sectors_and_one_clock);
    tcase_add_test(tests, reads_run_beside_stores);
    tcase_add_test(tests, a_store_miss_is_acknowledged_without_dram);
    tcase_add_test(tests, a_load_of_a_partly_stored_sector_reads_dram);
    tcase_add_test(tests, the_ninth_dirty_line_cleans_the_first);
    tcase_add_test(tests, stores_stall_only_when_the_write_backlog_is_full);
    tcase_add_loop_test(tests, an_atomic_miss_reads_dram_and_leaves_the_sector_dirty,
                        ADAMEM_OP_ATOMIC, ADAMEM_OP_REDUCTION + 1);
    tcase_add_test(tests, lanes_of_an_atomic_on_one_address_take_turns);
    tcase_add_test(tests, a_float_atomic_waits_for_the_sum_before_it);
    tcase_add_test(tests, the_limit_on_misses_stalls_the_sender);
    tcase_add_test(tests, a_refusal_below_loses_nothing);
    tcase_add_test(tests, the_policy_sees_who_asks);
    tcase_add_test(tests, the_policy_can_tell_a_sector_miss_from_a_hit);
    tcase_add_test(tests, a_load_of_no_sectors_prefetches_its_line);
    tcase_add_test(tests, a_touch_writes_back_and_counts_only_what_a_counted_store_dirtied);
    tcase_add_test(tests, a_counted_touch_counts_as_a_request_does);
    tcase_add_test(tests, bytes_count_no_faster_than_the_port_moves_them);
    tcase_add_test(tests, two_look_ups_a_clock_let_a_load_and_a_store_start_together);
}
