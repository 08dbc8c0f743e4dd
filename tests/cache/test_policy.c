/* Replacement policies, in a cache of one set. A letter stands for a line; capitals are stores. */
#include "rigs/mock.h"

#include <adamem/cache.h>
#include <ctype.h>
#include <string.h>

enum { WAYS = 4, MAX_ACCESSES = 400 };

/* For each access the line that it evicts, "+" for a hit, or "." for a miss that evicts none. */
static const char *replay(const struct adamem_policy *policy, uint64_t seed, const char *accesses)
{
    static char story[MAX_ACCESSES + 1];
    struct adamem_cache_desc desc = {.size = sizeof desc,
                                     .sets = 1,
                                     .ways = WAYS,
                                     .line_bytes = LINE,
                                     .policy = policy,
                                     .seed = seed};
    struct adamem_cache *cache = NULL;
    must(adamem_cache_create(&desc, &cache, &rig.error));
    memset(story, 0, sizeof story);
    for (size_t i = 0; accesses[i] != '\0'; i++) {
        struct adamem_cache_outcome outcome = {.size = sizeof outcome};
        enum adamem_op op = isupper(accesses[i]) ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
        adamem_cache_access(cache, op, (uint64_t)tolower(accesses[i]) * LINE, LINE, &outcome);
        int other = outcome.line_hit ? '+' : '.';
        story[i] = (char)(outcome.evicted ? (int)(outcome.evicted_address / LINE) : other);
    }
    adamem_cache_destroy(cache);
    return story;
}

static const char *built_in(const char *name, const char *accesses)
{
    ck_assert_ptr_nonnull(adamem_policy_find(name));
    return replay(adamem_policy_find(name), 0, accesses);
}

START_TEST(lru_evicts_the_line_unused_for_longest_and_is_the_default)
{
    ck_assert_str_eq(built_in("lru", "abcdaBefg"), "....++cda");
    ck_assert_str_eq(replay(NULL, 0, "abcdaBefg"), "....++cda");
}
END_TEST

START_TEST(fifo_ignores_hits)
{
    ck_assert_str_eq(built_in("fifo", "abcdabefg"), "....++abc");
}
END_TEST

START_TEST(three_level_is_lru_until_something_hits)
{
    ck_assert_str_eq(built_in("three-level", "abcdeabcde"), "....abcdea");
}
END_TEST

/* a is at level 0 and the others at 1; e moves all up, and only h's search brings a to 2. */
START_TEST(three_level_keeps_a_loaded_line_through_a_scan)
{
    ck_assert_str_eq(built_in("three-level", "aabcdefgh"), ".+...bcda");
    ck_assert_str_eq(built_in("lru", "aabcdefgh"), ".+...abcd");
}
END_TEST

START_TEST(three_level_does_not_promote_on_a_store)
{
    ck_assert_str_eq(built_in("three-level", "aAbcde"), ".+...a");
}
END_TEST

START_TEST(random_follows_its_seed_and_beats_lru_on_a_cycle)
{
    char cycle[MAX_ACCESSES + 1] = "";
    char first[MAX_ACCESSES + 1];
    for (int i = 0; i < MAX_ACCESSES; i++) {
        cycle[i] = (char)('a' + i % (WAYS + 1));
    }
    const struct adamem_policy *random = adamem_policy_find("random");
    memcpy(first, replay(random, 1, cycle), sizeof first);
    ck_assert_str_eq(replay(random, 1, cycle), first);
    ck_assert_str_ne(replay(random, 2, cycle), first);
    int hits = 0;
    for (int i = 0; i < MAX_ACCESSES; i++) {
        hits += first[i] == '+';
    }
    /* A miss comes every (WAYS + 1) / 2 accesses on average. */
    ck_assert_double_eq_tol((double)hits / MAX_ACCESSES, 1 - 2.0 / (WAYS + 1), 0.08);
}
END_TEST

START_TEST(an_unknown_name_finds_nothing)
{
    ck_assert_ptr_null(adamem_policy_find("belady"));
}
END_TEST

static void forget_uses(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    event->state[way] = 0;
}

static void count_use(void *context, const struct adamem_policy_event *event, uint32_t way)
{
    (void)context;
    event->state[way]++;
}

static uint32_t most_used(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    uint32_t victim = 0;
    for (uint32_t way = 1; way < event->ways; way++) {
        victim = event->state[way] > event->state[victim] ? way : victim;
    }
    return victim;
}

static const struct adamem_policy own = {
    .size = sizeof own, .insert = forget_uses, .promote = count_use, .victim = most_used};

START_TEST(a_policy_of_ones_own_keeps_state_and_picks_the_victim)
{
    ck_assert_str_eq(replay(&own, 0, "abcdccbef"), "....+++cb");
}
END_TEST

static bool is_line_z(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    return event->address == (uint64_t)'z' * LINE;
}

START_TEST(a_bypassed_line_takes_no_way)
{
    struct adamem_policy policy = own;
    policy.bypass = is_line_z;
    ck_assert_str_eq(replay(&policy, 0, "abcdzzabcd"), "......++++");
}
END_TEST

static uint32_t no_such_way(void *context, const struct adamem_policy_event *event)
{
    (void)context;
    return event->ways + 1000;
}

START_TEST(an_impossible_victim_counts_as_the_first_way)
{
    struct adamem_policy policy = own;
    policy.victim = no_such_way;
    ck_assert_str_eq(replay(&policy, 0, "abcdef"), "....ae");
}
END_TEST

static void *add_ways(void *context, uint32_t sets, uint32_t ways)
{
    *(uint32_t *)context += sets * ways;
    return (uint32_t *)context + 1;
}

static void count_destroy(void *context)
{
    ++*(uint32_t *)context;
}

START_TEST(each_cache_makes_and_destroys_its_own_context)
{
    uint32_t counts[2] = {0};
    struct adamem_policy policy = own;
    policy.context = counts;
    policy.create = add_ways;
    policy.destroy = count_destroy;
    replay(&policy, 0, "ab");
    ck_assert(counts[0] == WAYS && counts[1] == 1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, lru_evicts_the_line_unused_for_longest_and_is_the_default);
    tcase_add_test(tests, fifo_ignores_hits);
    tcase_add_test(tests, three_level_is_lru_until_something_hits);
    tcase_add_test(tests, three_level_keeps_a_loaded_line_through_a_scan);
    tcase_add_test(tests, three_level_does_not_promote_on_a_store);
    tcase_add_test(tests, random_follows_its_seed_and_beats_lru_on_a_cycle);
    tcase_add_test(tests, an_unknown_name_finds_nothing);
    tcase_add_test(tests, a_policy_of_ones_own_keeps_state_and_picks_the_victim);
    tcase_add_test(tests, a_bypassed_line_takes_no_way);
    tcase_add_test(tests, an_impossible_victim_counts_as_the_first_way);
    tcase_add_test(tests, each_cache_makes_and_destroys_its_own_context);
}
