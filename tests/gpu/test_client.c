/* A client over a mock memory: the promises of sending and polling. */
#include "rigs/mock.h"

enum { ENTRIES = 3 };

static struct mock_memory below;
static struct adamem_client *client;

static void set_up(void)
{
    rig_open();
    memory_init(&below, 100 * NS);
    must(mock_client(&below.port, NULL, TEST_MHZ, ENTRIES, &client));
}

static void tear_down(void)
{
    adamem_client_destroy(client);
    rig_close();
}

static enum adamem_status send(enum adamem_op op, uint64_t address, uint32_t bytes, uint64_t tag)
{
    struct adamem_access access = {
        .size = sizeof access, .op = op, .address = address, .bytes = bytes, .tag = tag};
    bool promised = adamem_client_can_send(client, &access);
    enum adamem_status status = adamem_client_send(client, &access, &rig.error);
    ck_assert_int_eq(promised, status == ADAMEM_OK);
    return status;
}

static struct adamem_response pop(void)
{
    struct adamem_response response = {.size = sizeof response};
    ck_assert(adamem_client_pop(client, &response));
    return response;
}

static bool has_response(void)
{
    struct adamem_response response = {.size = sizeof response};
    return adamem_client_peek(client, &response);
}

START_TEST(a_response_carries_the_tag_the_times_and_the_level)
{
    rig_advance(2500);
    must(send(ADAMEM_OP_LOAD, 0x1234, 4, 77));
    rig_drain();
    struct adamem_response response = pop();
    ck_assert_uint_eq(response.tag, 77);
    ck_assert_uint_eq(response.address, 0x1234);
    ck_assert_uint_eq(response.sent_ps, 2500);
    ck_assert_uint_eq(response.time_ps, 3 * NS + 100 * NS);
    ck_assert_int_eq(response.level, ADAMEM_LEVEL_DRAM);
    ck_assert(!has_response());
}
END_TEST

START_TEST(bytes_become_sector_and_byte_masks)
{
    must(send(ADAMEM_OP_STORE, 5 * LINE + 62, 4, 0));
    rig_drain();
    ck_assert_uint_eq(below.seen[0].address, 5 * LINE);
    ck_assert_uint_eq(below.seen[0].sectors, 0x6);
    ck_assert_uint_eq(below.seen[0].bytes[0], UINT64_C(3) << 62);
    ck_assert_uint_eq(below.seen[0].bytes[1], 3);
}
END_TEST

START_TEST(a_response_shows_only_when_its_time_has_come)
{
    must(send(ADAMEM_OP_LOAD, 0, 4, 0));
    rig_advance(99 * NS);
    ck_assert(!has_response());
    rig_advance(101 * NS);
    ck_assert(has_response() && has_response());
}
END_TEST

START_TEST(duplicate_stores_each_get_a_response)
{
    for (uint64_t tag = 0; tag < ENTRIES; tag++) {
        must(send(ADAMEM_OP_STORE, 0, 4, tag));
    }
    rig_drain();
    for (uint64_t tag = 0; tag < ENTRIES; tag++) {
        ck_assert_uint_eq(pop().tag, tag);
    }
}
END_TEST

START_TEST(a_response_holds_its_entry_until_it_is_popped)
{
    for (uint64_t tag = 0; tag < ENTRIES; tag++) {
        must(send(ADAMEM_OP_LOAD, 0, 4, tag));
    }
    rig_drain();
    ck_assert_int_eq(send(ADAMEM_OP_LOAD, 0, 4, 9), ADAMEM_BUSY);
    pop();
    must(send(ADAMEM_OP_LOAD, 0, 4, 9));
    rig_drain();
    ck_assert_uint_eq(below.count, ENTRIES + 1);
}
END_TEST

START_TEST(an_invalid_access_changes_nothing)
{
    ck_assert_int_eq(send(ADAMEM_OP_LOAD, LINE - 2, 4, 0), ADAMEM_INVALID);
    ck_assert_int_eq(send(ADAMEM_OP_LOAD, 0, 0, 0), ADAMEM_INVALID);
    ck_assert_int_eq(send((enum adamem_op)99, 0, 4, 0), ADAMEM_INVALID);
    ck_assert_uint_eq(adamem_clock_next_event_ps(rig.clock), ADAMEM_NEVER);
    ck_assert_uint_eq(below.count, 0);
}
END_TEST

START_TEST(a_refusal_below_holds_later_accesses_until_the_wake)
{
    below.refuses = true;
    must(send(ADAMEM_OP_LOAD, 0, 4, 0));
    must(send(ADAMEM_OP_LOAD, LINE, 4, 1));
    rig_advance(500 * NS);
    ck_assert_uint_eq(below.count, 1);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(pop().tag, 0);
    ck_assert_uint_eq(pop().tag, 1);
}
END_TEST

START_TEST(a_fence_is_answered_after_all_that_came_before)
{
    below.holds = true;
    must(send(ADAMEM_OP_STORE, 0, 4, 0));
    must(send(ADAMEM_OP_FENCE, 0, 0, 1));
    rig_advance(5000 * NS);
    ck_assert(!has_response());
    memory_answer(&below, 1);
    rig_drain();
    ck_assert_uint_eq(pop().tag, 0);
    ck_assert_int_eq(pop().level, ADAMEM_LEVEL_NONE);
    ck_assert_uint_eq(below.count, 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_response_carries_the_tag_the_times_and_the_level);
    tcase_add_test(tests, bytes_become_sector_and_byte_masks);
    tcase_add_test(tests, a_response_shows_only_when_its_time_has_come);
    tcase_add_test(tests, duplicate_stores_each_get_a_response);
    tcase_add_test(tests, a_response_holds_its_entry_until_it_is_popped);
    tcase_add_test(tests, an_invalid_access_changes_nothing);
    tcase_add_test(tests, a_refusal_below_holds_later_accesses_until_the_wake);
    tcase_add_test(tests, a_fence_is_answered_after_all_that_came_before);
}
