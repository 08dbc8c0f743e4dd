/* The shared clock. Clients over mock memories give it events, at frequencies of their own. */
#include "rigs/mock.h"

enum { MOST_CLIENTS = 9 };

static struct mock_memory memories[MOST_CLIENTS];
static struct adamem_client *clients[MOST_CLIENTS];

static void set_up(void)
{
    rig_open();
}

static void tear_down(void)
{
    for (size_t i = 0; i < MOST_CLIENTS; i++) {
        adamem_client_destroy(clients[i]);
    }
    rig_close();
}

static enum adamem_status add_client(size_t index, double clock_mhz, uint64_t latency_ps)
{
    memory_init(&memories[index], latency_ps);
    return mock_client(&memories[index].port, NULL, clock_mhz, 4, &clients[index]);
}

static void send(size_t index)
{
    struct adamem_access access = {.size = sizeof access, .bytes = 4};
    must(adamem_client_send(clients[index], &access, &rig.error));
}

static bool answered(size_t index)
{
    struct adamem_response response = {.size = sizeof response};
    return adamem_client_peek(clients[index], &response);
}

START_TEST(a_new_clock_is_idle_at_zero)
{
    ck_assert_uint_eq(adamem_clock_now_ps(rig.clock), 0);
    ck_assert_uint_eq(adamem_clock_next_event_ps(rig.clock), ADAMEM_NEVER);
}
END_TEST

START_TEST(time_does_not_go_back)
{
    rig_advance(1234);
    rig_advance(1234);
    ck_assert_int_eq(adamem_clock_advance(rig.clock, 1233), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_clock_advance(rig.clock, ADAMEM_NEVER), ADAMEM_INVALID);
    ck_assert_uint_eq(adamem_clock_now_ps(rig.clock), 1234);
}
END_TEST

/* From the next cycle to hours ahead, so that every level of the event wheel takes one. */
START_TEST(an_advance_includes_its_end_however_far_the_event)
{
    uint64_t latency_ps = NS << (2 * _i);
    must(add_client(0, TEST_MHZ, latency_ps));
    send(0);
    rig_advance(latency_ps - 1);
    ck_assert_uint_eq(memories[0].count, 1);
    uint64_t due_ps = memories[0].seen[0].time_ps + latency_ps;
    rig_advance(due_ps - 1);
    ck_assert(!answered(0));
    ck_assert_uint_eq(adamem_clock_next_event_ps(rig.clock), due_ps);
    rig_advance(due_ps);
    ck_assert(answered(0));
}
END_TEST

START_TEST(frequencies_interleave_by_time)
{
    must(add_client(0, 2600, 300 * NS));
    must(add_client(1, 7, 100 * NS));
    must(add_client(2, 1933, 200 * NS));
    for (size_t i = 0; i < 3; i++) {
        send(i);
    }
    while (!answered(2)) {
        rig_advance(adamem_clock_next_event_ps(rig.clock));
    }
    ck_assert(!answered(0));
    rig_drain();
    ck_assert(answered(0) && answered(1));
    ck_assert_uint_eq(adamem_clock_next_event_ps(rig.clock), ADAMEM_NEVER);
}
END_TEST

START_TEST(a_send_after_an_idle_hour_leaves_within_a_cycle)
{
    must(add_client(0, 3000, 0));
    uint64_t hour_ps = NS * 1000000000 * 3600;
    rig_advance(hour_ps - 100);
    send(0);
    rig_drain();
    ck_assert_uint_ge(memories[0].seen[0].time_ps, hour_ps - 100);
    ck_assert_uint_le(memories[0].seen[0].time_ps, hour_ps - 100 + 334);
}
END_TEST

START_TEST(it_holds_eight_frequencies)
{
    for (size_t i = 0; i < 8; i++) {
        must(add_client(i, 1000.0 + (double)i, NS));
    }
    ck_assert_int_eq(add_client(8, 2000, NS), ADAMEM_INVALID);
    must(add_client(8, 1003, NS));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_new_clock_is_idle_at_zero);
    tcase_add_test(tests, time_does_not_go_back);
    tcase_add_loop_test(tests, an_advance_includes_its_end_however_far_the_event, 1, 22);
    tcase_add_test(tests, frequencies_interleave_by_time);
    tcase_add_test(tests, a_send_after_an_idle_hour_leaves_within_a_cycle);
    tcase_add_test(tests, it_holds_eight_frequencies);
}
