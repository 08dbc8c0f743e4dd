/* Sending, polling and time, at each entry that takes single accesses. `_i` is the entry. */
#include "harness.h"
#include "traffic.h"

#include <adamem/observer.h>
#include <string.h>

#define MANY 3000
#define LINE UINT64_C(0x123400)

static struct adamem_gpu *gpu;

static void create(void)
{
    gpu = small_gpu();
}

static void destroy(void)
{
    adamem_gpu_destroy(gpu);
}

START_TEST(an_access_passes_only_the_levels_below_its_entry)
{
    static const enum adamem_level second[] = {ADAMEM_LEVEL_L1, ADAMEM_LEVEL_L2, ADAMEM_LEVEL_DRAM};
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    ck_assert_int_eq(round_trip(gpu, load).level, ADAMEM_LEVEL_DRAM);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l1.load_sectors"), _i == ADAMEM_ENTRY_SM ? 4 : 0);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l2.read_sectors"), _i == ADAMEM_ENTRY_DRAM ? 0 : 4);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.read_bytes"), 128);
    ck_assert_int_eq(round_trip(gpu, load).level, second[_i]);
}

START_TEST(a_response_describes_its_access)
{
    struct adamem_access store = line_access(_i, ADAMEM_OP_STORE, LINE);
    store.tag = UINT64_C(0xfedcba9876543210);
    store.sm = 2;
    ck_assert_int_eq(adamem_gpu_advance(gpu, 1234), ADAMEM_OK);
    struct adamem_response response = round_trip(gpu, store);
    ck_assert_uint_eq(response.tag, store.tag);
    ck_assert_uint_eq(response.address, LINE);
    ck_assert_int_eq(response.op, ADAMEM_OP_STORE);
    ck_assert_uint_eq(response.sm, 2);
    ck_assert_uint_eq(response.sent_ps, 1234);
    ck_assert_uint_gt(response.time_ps, 1234);
    /* L2 keeps a store, and a controller answers one when it is written. */
    bool at_dram = _i == ADAMEM_ENTRY_DRAM;
    ck_assert_int_eq(response.level, at_dram ? ADAMEM_LEVEL_DRAM : ADAMEM_LEVEL_L2);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.write_bytes"), at_dram ? 128 : 0);
}

struct answers {
    uint8_t counts[MANY];
    uint64_t latest_ps;
};

static void count_answer(void *context, const struct adamem_response *response)
{
    struct answers *answers = context;
    ck_assert(response->tag < MANY && response->time_ps >= answers->latest_ps &&
              response->time_ps > response->sent_ps);
    answers->counts[response->tag]++;
    answers->latest_ps = response->time_ps;
}

START_TEST(each_access_of_a_mixture_is_answered_once_in_time_order)
{
    struct answers answers = {0};
    play(gpu, &(struct script){_i, BY_EVENTS, MANY, false, count_answer, &answers});
    for (size_t tag = 0; tag < MANY; tag++) {
        ck_assert_uint_eq(answers.counts[tag], 1);
    }
}

/* Sends `MANY` accesses with one tag, `step` bytes apart, and counts the responses. */
static uint32_t flood(struct adamem_access access, uint64_t step)
{
    uint32_t answered = 0;
    for (uint32_t sent = 0; sent < MANY;) {
        for (; sent < MANY && adamem_gpu_send(gpu, &access, NULL) == ADAMEM_OK; sent++) {
            access.address += step;
        }
        settle(gpu);
        while (adamem_gpu_pop(gpu, ADAMEM_ANY_SM, NULL)) {
            answered++;
        }
    }
    return answered;
}

START_TEST(n_writes_give_n_responses_and_write_backs_give_none)
{
    ck_assert_uint_eq(flood(line_access(_i, ADAMEM_OP_STORE, 0), 128), MANY);
    ck_assert_uint_gt(adamem_gpu_counter(gpu, "dram.write_bytes"), 0);
}

START_TEST(duplicates_of_one_address_and_tag_are_each_answered)
{
    ck_assert_uint_eq(flood(line_access(_i, ADAMEM_OP_LOAD, LINE), 0), MANY);
    ck_assert_uint_eq(flood(line_access(_i, ADAMEM_OP_STORE, LINE), 0), MANY);
}

START_TEST(a_fence_follows_what_its_sm_sent_before)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    struct adamem_access fence = line_access(_i, ADAMEM_OP_FENCE, 0);
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    ck_assert_int_eq(round_trip(gpu, fence).op, ADAMEM_OP_LOAD);
    ck_assert(adamem_gpu_pop(gpu, 0, NULL));
}

START_TEST(responses_wait_for_their_own_sm_and_a_peek_leaves_them)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    struct adamem_response peeked = {.size = sizeof peeked};
    struct adamem_response popped = peeked;
    load.sm = 3;
    load.tag = 9;
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    ck_assert(!adamem_gpu_peek(gpu, ADAMEM_ANY_SM, &peeked));
    settle(gpu);
    ck_assert(!adamem_gpu_pop(gpu, 0, &popped) && !adamem_gpu_pop(gpu, SMALL_SMS, &popped));
    ck_assert(adamem_gpu_peek(gpu, 3, &peeked) && adamem_gpu_pop(gpu, 3, &popped));
    ck_assert(peeked.tag == 9 && popped.tag == 9 && peeked.time_ps == popped.time_ps);
    ck_assert(!adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &popped));
}

static void count_step(void *context, const struct adamem_step *step)
{
    (void)step;
    ++*(uint32_t *)context;
}

START_TEST(nothing_calls_back_from_inside_a_send)
{
    uint32_t steps = 0;
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    adamem_gpu_observe(
        gpu, &(struct adamem_observer){sizeof(struct adamem_observer), &steps, count_step});
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    ck_assert_uint_eq(steps, 0);
    settle(gpu);
    ck_assert_uint_gt(steps, 0);
}

START_TEST(a_host_that_stops_popping_is_refused_and_loses_nothing)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    for (; load.tag < SMALL_QUEUE; load.tag++) {
        ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
        settle(gpu);
    }
    ck_assert_int_eq(adamem_gpu_advance(gpu, UINT64_C(1) << 50), ADAMEM_OK);
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_BUSY);
    for (uint64_t tag = 0; tag < 2 * SMALL_QUEUE; tag++, load.tag++) {
        struct adamem_response response = {.size = sizeof response};
        ck_assert(adamem_gpu_pop(gpu, 0, &response) && response.tag == tag);
        ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
        ck_assert(!adamem_gpu_can_send(gpu, &load));
        settle(gpu);
    }
}

START_TEST(can_send_foretells_each_send)
{
    uint32_t outcomes[2] = {0};
    for (uint64_t number = 0; number < MANY; number++) {
        struct adamem_access access = mixed_access(_i, number);
        bool can = adamem_gpu_can_send(gpu, &access);
        ck_assert_int_eq(adamem_gpu_send(gpu, &access, NULL), can ? ADAMEM_OK : ADAMEM_BUSY);
        outcomes[can]++;
        adamem_gpu_advance(gpu, number * 1000);
        if (number % 3 == 0) {
            adamem_gpu_pop(gpu, ADAMEM_ANY_SM, NULL);
        }
    }
    ck_assert(outcomes[false] > 100 && outcomes[true] > 100);
}

START_TEST(invalid_is_not_busy_even_when_the_queue_is_full)
{
    struct adamem_access good = line_access(_i, ADAMEM_OP_LOAD, LINE);
    struct adamem_access bad[] = {good, good, good, good, good, good};
    bad[0].size = 0;
    bad[1].bytes = 0;
    bad[2].bytes = _i == ADAMEM_ENTRY_SM ? 4097 : 129;
    bad[3].sm = SMALL_SMS;
    bad[4].op = (enum adamem_op)(ADAMEM_OP_FENCE + 1);
    bad[5].entry = (enum adamem_entry)ENTRIES;
    do {
        for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
            struct adamem_error error = {0};
            ck_assert(!adamem_gpu_can_send(gpu, &bad[i]));
            ck_assert_int_eq(adamem_gpu_send(gpu, &bad[i], &error), ADAMEM_INVALID);
            ck_assert(error.status == ADAMEM_INVALID && strstr(error.message, "invalid access"));
        }
    } while (adamem_gpu_send(gpu, &good, NULL) == ADAMEM_OK);
}

static uint64_t play_afresh(struct script script)
{
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    return play(gpu, &script);
}

START_TEST(refusals_and_questions_change_nothing)
{
    struct script script = {.entry = _i, .accesses = MANY};
    uint64_t plain = play_afresh(script);
    script.meddles = true;
    ck_assert_uint_eq(play_afresh(script), plain);
}

START_TEST(one_long_advance_equals_many_short_ones)
{
    struct script script = {.entry = _i, .stepping = IN_ONE_LEAP, .accesses = MANY};
    uint64_t leaping = play_afresh(script);
    script.stepping = IN_SHORT_STEPS;
    ck_assert_uint_eq(play_afresh(script), leaping);
    script.stepping = BY_EVENTS;
    ck_assert_uint_eq(play_afresh(script), leaping);
    script.accesses--;
    ck_assert_uint_ne(play_afresh(script), leaping);
}

START_TEST(a_response_appears_at_its_time_and_never_before_the_next_event)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    struct adamem_response response = {.size = sizeof response};
    ck_assert_uint_eq(adamem_gpu_next_event_ps(gpu), ADAMEM_NEVER);
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    while (!adamem_gpu_pop(gpu, 0, &response)) {
        uint64_t next_ps = adamem_gpu_next_event_ps(gpu);
        ck_assert_int_eq(adamem_gpu_advance(gpu, next_ps - 1), ADAMEM_OK);
        ck_assert(!adamem_gpu_peek(gpu, 0, NULL));
        ck_assert_int_eq(adamem_gpu_advance(gpu, next_ps), ADAMEM_OK);
    }
    ck_assert_uint_eq(response.time_ps, adamem_gpu_now_ps(gpu));
    ck_assert_int_eq(adamem_gpu_advance(gpu, response.time_ps - 1), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_gpu_advance(gpu, ADAMEM_NEVER), ADAMEM_INVALID);
}

START_TEST(the_model_works_late_in_its_time_range)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    ck_assert_int_eq(adamem_gpu_advance(gpu, ADAMEM_MAX_TIME_PS - 10000000), ADAMEM_OK);
    struct adamem_response response = round_trip(gpu, load);
    uint64_t latency_ps = response.time_ps - response.sent_ps;
    ck_assert(latency_ps > 100000 && latency_ps < 500000);
}

void add_tests(TCase *tests)
{
    const TTest *each_entry[] = {
        an_access_passes_only_the_levels_below_its_entry,
        a_response_describes_its_access,
        each_access_of_a_mixture_is_answered_once_in_time_order,
        n_writes_give_n_responses_and_write_backs_give_none,
        duplicates_of_one_address_and_tag_are_each_answered,
        responses_wait_for_their_own_sm_and_a_peek_leaves_them,
        nothing_calls_back_from_inside_a_send,
        a_host_that_stops_popping_is_refused_and_loses_nothing,
        can_send_foretells_each_send,
        invalid_is_not_busy_even_when_the_queue_is_full,
        refusals_and_questions_change_nothing,
        one_long_advance_equals_many_short_ones,
        a_response_appears_at_its_time_and_never_before_the_next_event,
        the_model_works_late_in_its_time_range,
        NULL,
    };
    tcase_add_checked_fixture(tests, create, destroy);
    for (size_t i = 0; each_entry[i]; i++) {
        tcase_add_loop_test(tests, each_entry[i], 0, ENTRIES);
    }
    tcase_add_loop_test(tests, a_fence_follows_what_its_sm_sent_before, 0, ADAMEM_ENTRY_DRAM);
}
