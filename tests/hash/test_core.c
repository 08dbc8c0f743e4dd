/* The algebra, the mystery caches, the timing searches and the lab protocol. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/session.h"
#include "core/stride.h"
#include "core/timing.h"
#include "harness.h"
#include "support/bits.h"

static struct adamem_error error;

static struct adamem_hash *make_hash(const struct masks *masks)
{
    struct adamem_hash *hash;
    ck_assert_int_eq(gf2_make_hash(masks, 1, &hash, &error), ADAMEM_OK);
    return hash;
}

static struct masks small_masks(uint64_t seed)
{
    return (struct masks){{adm_mix(seed) % 16, adm_mix(~seed) % 16, adm_mix(seed << 20) % 16}, 3};
}

START_TEST(the_algebra_agrees_with_trying_every_address)
{
    uint32_t alike = 0;
    for (uint64_t seed = 1; seed < 400; seed++) {
        const struct masks first = small_masks(seed), second = small_masks(seed + 1000);
        struct adamem_hash *a = make_hash(&first), *b = make_hash(&second);
        uint32_t reached = 0;
        bool same = true;
        for (uint64_t address = 0; address < 16; address++) {
            reached |= 1U << adamem_hash_index(a, address);
            same &= !adamem_hash_index(a, address) == !adamem_hash_index(b, address);
        }
        const uint64_t witness = gf2_witness(&first, &second);
        struct spread spread;
        stride_in_cache(a, 1, &(struct walk){0, 1U << seed % 4, 8, false}, &spread, NULL, &error);
        ck_assert_uint_eq(1U << gf2_rank(&first), adm_popcount(reached));
        ck_assert_uint_eq(gf2_stride_sets(&first, seed % 4), spread.used);
        ck_assert(gf2_same_partition(&first, &second) == same);
        ck_assert(!witness || (!adamem_hash_index(a, witness) && adamem_hash_index(b, witness)));
        alike += same;
        adamem_hash_destroy(a);
        adamem_hash_destroy(b);
    }
    ck_assert_uint_gt(alike, 0);
}
END_TEST

START_TEST(numbers_are_read_whole_or_refused)
{
    static const char *const bad[] = {"0x",
                                      "b64",
                                      "1^",
                                      "^1",
                                      "12a",
                                      "-1",
                                      "1.5",
                                      "b",
                                      "1 2 3 4 5",
                                      "\xc3\xa9",
                                      "18446744073709551616"};
    const uint64_t expected[] = {10, 0x1080, UINT64_MAX, 0xab};
    uint64_t numbers[4];
    size_t count;
    ck_assert_int_eq(
        numbers_read("[010,b7 ^ b12\t18446744073709551615, 0XaB]\r\n", numbers, 4, &count, &error),
        ADAMEM_OK);
    ck_assert(count == 4 && memcmp(numbers, expected, sizeof numbers) == 0);
    for (size_t i = 0; i < ADM_COUNT(bad); i++) {
        ck_assert_int_eq(numbers_read(bad[i], numbers, 4, &count, &error), ADAMEM_INVALID);
    }
}
END_TEST

START_TEST(a_hundred_random_caches_are_recovered_from_latencies)
{
    struct mystery mystery;
    struct anatomy found;
    ck_assert_int_eq(mystery_open(&mystery, MYSTERY_WILD, (uint64_t)_i, &error), ADAMEM_OK);
    struct stopwatch watch = {
        .load = mystery_load, .cache = &mystery, .address_bits = 32, .max_loads = 10000000};
    ck_assert_int_eq(timing_recover(&watch, &found, &error), ADAMEM_OK);
    ck_assert_uint_eq(found.line_bytes, mystery.hidden.line_bytes);
    ck_assert_uint_eq(found.sector_bytes, mystery.hidden.sector_bytes);
    ck_assert_uint_eq(found.ways, mystery.hidden.ways);
    ck_assert_uint_eq(found.masks.count, mystery.hidden.masks.count);
    ck_assert(gf2_same_partition(&found.masks, &mystery.hidden.masks));
    mystery_close(&mystery);
}
END_TEST

static uint64_t constant_latency(void *cache, uint64_t address)
{
    (void)cache;
    (void)address;
    return 100;
}

START_TEST(a_search_without_a_signal_or_loads_gives_up)
{
    struct mystery mystery;
    struct anatomy found;
    struct stopwatch watch = {.load = constant_latency, .address_bits = 24, .max_loads = 1000};
    ck_assert_int_eq(timing_recover(&watch, &found, &error), ADAMEM_INVALID);
    for (uint64_t most = 0; most < 6000; most += 500) {
        ck_assert_int_eq(mystery_open(&mystery, MYSTERY_COURSE, 1, &error), ADAMEM_OK);
        watch = (struct stopwatch){
            .load = mystery_load, .cache = &mystery, .address_bits = 24, .max_loads = most};
        ck_assert_int_eq(timing_recover(&watch, &found, &error), ADAMEM_INVALID);
        mystery_close(&mystery);
    }
}
END_TEST

START_TEST(the_courses_caches_differ_but_are_equally_hard)
{
    struct masks before = {0};
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct mystery mystery;
        ck_assert_int_eq(mystery_open(&mystery, MYSTERY_COURSE, seed, &error), ADAMEM_OK);
        uint64_t columns = 0;
        for (uint32_t bit = 6; bit < 24; bit++) {
            const uint32_t column = adamem_hash_index(mystery.hash, UINT64_C(1) << bit);
            ck_assert_uint_eq(adm_popcount(column), bit < 12 ? 1 : 3);
            columns |= UINT64_C(1) << column;
        }
        ck_assert_uint_eq(adm_popcount(columns), 18);
        ck_assert(!gf2_same_partition(&before, &mystery.hidden.masks));
        before = mystery.hidden.masks;
        mystery_close(&mystery);
    }
}
END_TEST

/* Judges an answer for the cache of seed 5, and expects the reply to hold some words. */
static void expect(enum session_task task, const uint64_t *numbers, size_t count, const char *words)
{
    static struct session session;
    char line[1024] = "answer";
    for (size_t i = 0; i < count; i++) {
        (void)snprintf(line + strlen(line), 32, " %" PRIu64, numbers[i]);
    }
    ck_assert_int_eq(session_open(&session, task, 5, &error), ADAMEM_OK);
    session_hear(&session, line);
    ck_assert_msg(session.over && strstr(session.reply, words), "%.200s", session.reply);
    ck_assert(session.verdict.passed == (strcmp(words, "pass") == 0));
    session_close(&session);
}

START_TEST(masks_are_judged_by_their_collisions)
{
    struct mystery mystery;
    ck_assert_int_eq(mystery_open(&mystery, MYSTERY_COURSE, 5, &error), ADAMEM_OK);
    uint64_t *masks = mystery.hidden.masks.items;
    masks[0] ^= masks[3] | UINT64_C(1) << 40;
    masks[6] = masks[1] ^ masks[2];
    expect(SESSION_RECOVER, masks, 7, "pass");
    expect(SESSION_RECOVER, masks, 5, "collide under your masks, but not");
    masks[6] = 1 << 23;
    expect(SESSION_RECOVER, masks, 7, "do not collide under your masks");
    masks[5] ^= 1 << 23;
    expect(SESSION_RECOVER, masks, 6, "fail");
    mystery_close(&mystery);
}
END_TEST

START_TEST(an_eviction_set_must_be_minimal_distinct_and_in_the_set)
{
    struct mystery mystery;
    uint64_t lines[5];
    ck_assert_int_eq(mystery_open(&mystery, MYSTERY_COURSE, 5, &error), ADAMEM_OK);
    for (uint64_t i = 0; i < 5; i++) {
        const uint64_t block = (i + 1) << 12;
        lines[i] = mystery.target ^ block ^ adamem_hash_index(mystery.hash, block) << 6 ^ i;
    }
    expect(SESSION_EVICT, lines, 4, "pass");
    expect(SESSION_EVICT, lines, 3, "has 4 addresses");
    expect(SESSION_EVICT, lines, 5, "has 4 addresses");
    const struct {
        uint64_t line;
        const char *words;
    } wrong[] = {{lines[3] ^ 64, "not in the target's set"},
                 {lines[0] ^ 8, "one line"},
                 {mystery.target + 1, "one line"},
                 {mystery.target | 1 << 24, "more than 24 bits"}};
    for (size_t i = 0; i < ADM_COUNT(wrong); i++) {
        lines[3] = wrong[i].line;
        expect(SESSION_EVICT, lines, 4, wrong[i].words);
    }
    mystery_close(&mystery);
}
END_TEST

START_TEST(a_session_ends_with_its_last_load)
{
    static struct session session;
    size_t answered = 0;
    ck_assert_int_eq(session_open(&session, SESSION_EVICT, 5, &error), ADAMEM_OK);
    for (; !session.over; answered += !session.over) {
        session_hear(&session, "load 0x40");
    }
    ck_assert_uint_eq(answered, MYSTERY_MAX_LOADS);
    ck_assert(!session.verdict.passed);
    session_close(&session);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_algebra_agrees_with_trying_every_address);
    tcase_add_test(tests, numbers_are_read_whole_or_refused);
    tcase_add_loop_test(tests, a_hundred_random_caches_are_recovered_from_latencies, 1, 101);
    tcase_add_test(tests, a_search_without_a_signal_or_loads_gives_up);
    tcase_add_test(tests, the_courses_caches_differ_but_are_equally_hard);
    tcase_add_test(tests, masks_are_judged_by_their_collisions);
    tcase_add_test(tests, an_eviction_set_must_be_minimal_distinct_and_in_the_set);
    tcase_add_test(tests, a_session_ends_with_its_last_load);
}
