/* A prefetcher in L1 (the first of each pair of runs) and in an L2 slice, above a mock memory. */
#include "engine/port.h"
#include "rigs/mock.h"

#include <adamem/l1.h>
#include <adamem/l2.h>
#include <adamem/page_table.h>
#include <stdio.h>

enum { BELOW_NS = 200, MSHRS = 3 };

static struct adamem_l1 *l1;
static struct adamem_l2 *l2;
static struct mock_sender above;
static struct mock_memory below;

/* After each miss it asks for the line at this distance. */
static uint64_t distance;
static enum adamem_prefetch_result result;
static struct adamem_prefetch_event last_access;
static struct adamem_prefetch_event last_fill;

static void on_access(void *context, const struct adamem_prefetch_event *event)
{
    (void)context;
    last_access = *event;
    if (event->missed != 0) {
        result = event->prefetch(event, event->address + distance, UINT32_MAX);
    }
}

static void on_fill(void *context, const struct adamem_prefetch_event *event)
{
    (void)context;
    last_fill = *event;
}

static void create(int level)
{
    const struct adamem_prefetcher prefetcher = {
        .size = sizeof prefetcher, .access = on_access, .fill = on_fill};
    struct adamem_l1_desc first = *rig.parts->l1;
    struct adamem_l2_desc second = *rig.parts->l2;
    memory_init(&below, BELOW_NS * NS);
    distance = LINE; /* lines 0 and 1 share a slice */
    first.below = second.below = &below.port;
    first.prefetcher = second.prefetcher = &prefetcher;
    first.max_misses = second.max_misses = MSHRS;
    must(level == 1 ? adamem_l1_create(&first, rig.clock, &l1, &rig.error)
                    : adamem_l2_create(&second, rig.clock, &l2, &rig.error));
    sender_init(&above, level == 1 ? adamem_l1_port(l1) : adamem_l2_port(l2));
}

static void tear_down(void)
{
    adamem_l1_destroy(l1);
    adamem_l2_destroy(l2);
    l1 = NULL;
    l2 = NULL;
    rig_close();
}

static uint64_t sectors(const char *kind)
{
    char name[64];
    (void)snprintf(name, sizeof name, "l%d.prefetch_%ssectors", l1 != NULL ? 1 : 2, kind);
    return l1 != NULL ? adamem_l1_counter(l1, name) : adamem_l2_counter(l2, name);
}

static uint64_t load_ns(uint64_t address, unsigned mask)
{
    return sender_time_ps(&above, line_request(ADAMEM_OP_LOAD, address, mask)) / NS;
}

START_TEST(a_timely_prefetch_turns_a_miss_into_a_hit_and_is_useful_once)
{
    create(_i);
    load_ns(0, 1);
    ck_assert(below.count == 2 && below.seen[1].address == LINE);
    ck_assert(last_fill.address == LINE && last_fill.prefetched == ALL_SECTORS);
    ck_assert_uint_lt(load_ns(LINE, 0x3), BELOW_NS);
    ck_assert_uint_eq(last_access.prefetched, 0x3);
    load_ns(LINE, 0x3);
    ck_assert(sectors("") == 4 && sectors("useful_") == 2 && sectors("late_") == 0);
}
END_TEST

START_TEST(a_load_waits_for_a_late_prefetch)
{
    create(_i);
    sender_load(&above, 0, 1);
    ck_assert_uint_ge(load_ns(LINE, 1), BELOW_NS);
    ck_assert(below.count == 2 && sectors("useful_") == 1 && sectors("late_") == 1);
}
END_TEST

START_TEST(a_prefetch_needs_an_mshr_and_the_miss_has_first_claim)
{
    create(_i);
    below.holds = true;
    sender_load(&above, 0, 1);
    ck_assert_int_eq(result, ADAMEM_PREFETCH_ISSUED);
    sender_load(&above, 4 * LINE, 1);
    ck_assert_int_eq(result, ADAMEM_PREFETCH_NO_ROOM);
    ck_assert(below.count == MSHRS && below.seen[2].address == 4 * LINE);
}
END_TEST

START_TEST(what_is_present_or_out_of_reach_is_not_fetched)
{
    create(_i);
    distance = _i == 1 ? rig.parts->page_table->page_bytes : 8 * LINE;
    load_ns(0, ALL_SECTORS);
    ck_assert_int_eq(result, ADAMEM_PREFETCH_ELSEWHERE);
    distance = 0 - LINE;
    load_ns(LINE, 1);
    ck_assert_int_eq(result, ADAMEM_PREFETCH_PRESENT);
    ck_assert(below.count == 2 && sectors("") == 0);
}
END_TEST

START_TEST(an_untimed_run_prefetches_too)
{
    create(_i);
    for (uint64_t line = 0; line < 2; line++) {
        struct adamem_request load = line_request(ADAMEM_OP_LOAD, line * LINE, 1);
        load.cache = ADM_COUNTED_TOUCH;
        adm_touch(above.below, &load);
    }
    ck_assert(below.touches == 2 && sectors("") == 4 && sectors("useful_") == 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, rig_open, tear_down);
    tcase_add_loop_test(tests, a_timely_prefetch_turns_a_miss_into_a_hit_and_is_useful_once, 1, 3);
    tcase_add_loop_test(tests, a_load_waits_for_a_late_prefetch, 1, 3);
    tcase_add_loop_test(tests, a_prefetch_needs_an_mshr_and_the_miss_has_first_claim, 1, 3);
    tcase_add_loop_test(tests, what_is_present_or_out_of_reach_is_not_fetched, 1, 3);
    tcase_add_loop_test(tests, an_untimed_run_prefetches_too, 1, 3);
}
