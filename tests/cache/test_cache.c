/* The sectored cache, without timing. */
#include "rigs/mock.h"

#include <adamem/cache.h>

enum { SETS = 3, WAYS = 4 };

static struct adamem_cache_desc desc;
static struct adamem_cache *cache;
static struct adamem_cache_outcome outcome;

static enum adamem_status create(void)
{
    adamem_cache_destroy(cache);
    cache = NULL;
    return adamem_cache_create(&desc, &cache, &rig.error);
}

static void set_up(void)
{
    desc = (struct adamem_cache_desc){.size = sizeof desc,
                                      .sets = SETS,
                                      .ways = WAYS,
                                      .line_bytes = LINE,
                                      .sector_bytes = SECTOR,
                                      .write_back = 1};
    outcome.size = sizeof outcome;
    must(create());
}

static void tear_down(void)
{
    adamem_cache_destroy(cache);
}

static bool load(uint64_t address, uint32_t bytes)
{
    return adamem_cache_access(cache, ADAMEM_OP_LOAD, address, bytes, &outcome);
}

static void store(uint64_t address, uint32_t bytes)
{
    adamem_cache_access(cache, ADAMEM_OP_STORE, address, bytes, &outcome);
}

/* The nth line of set 0. */
static uint64_t line(uint64_t nth)
{
    return nth * SETS * LINE;
}

/* That line's way, with `used` false if it is not there. */
static struct adamem_cache_way find(uint64_t address)
{
    struct adamem_cache_way view = {.size = sizeof view};
    for (uint32_t way = 0; adamem_cache_view(cache, 0, way, &view); way++) {
        if (view.used && view.address == address) {
            return view;
        }
    }
    return (struct adamem_cache_way){0};
}

START_TEST(a_miss_fetches_only_the_sectors_asked_for)
{
    ck_assert(!load(30, 4));
    ck_assert(outcome.missed == 0x3 && !outcome.line_hit);
    ck_assert(!load(0, LINE));
    ck_assert(outcome.missed == 0xc && outcome.line_hit);
    ck_assert(load(0, LINE));
}
END_TEST

START_TEST(one_sector_takes_a_whole_way)
{
    for (uint64_t i = 0; i <= WAYS; i++) {
        load(line(i), 1);
        ck_assert_int_eq(outcome.evicted, i == WAYS);
    }
    ck_assert_uint_eq(outcome.evicted_address, line(0));
}
END_TEST

START_TEST(without_sectors_a_miss_fetches_the_line)
{
    desc.sector_bytes = 0;
    must(create());
    load(0, 1);
    ck_assert(load(LINE - 1, 1));
}
END_TEST

START_TEST(an_access_is_cut_at_the_end_of_its_line)
{
    load(LINE - 4, 64);
    ck_assert_uint_eq(outcome.missed, 0x8);
    ck_assert(!load(LINE, 1));
}
END_TEST

START_TEST(any_set_count_works_and_high_bits_tell_lines_apart)
{
    load(7 * LINE, 1);
    ck_assert_uint_eq(outcome.set, 7 % SETS);
    load(0, 1);
    for (int bit = 9; bit < 62; bit++) {
        ck_assert_msg(!load((uint64_t)SETS << bit, 1), "bit %d is not in the tag", bit);
        ck_assert(load(0, 1));
    }
}
END_TEST

START_TEST(a_hash_picks_the_set)
{
    const uint64_t masks[] = {0x1080};
    struct adamem_hash_desc parity = {sizeof parity, ADAMEM_HASH_XOR, 2, 7, masks, 1, NULL};
    struct adamem_hash *hash = NULL;
    must(adamem_hash_create(&parity, &hash, &rig.error));
    desc.sets = 2;
    desc.index = hash;
    must(create());
    load(0x1000, 1);
    ck_assert_uint_eq(outcome.set, 1);
    load(0x1080, 1);
    ck_assert_uint_eq(outcome.set, 0);
    adamem_hash_destroy(hash);
}
END_TEST

START_TEST(stored_bytes_add_up_to_a_valid_sector)
{
    store(0, 16);
    ck_assert(find(0).partial == 1 && find(0).dirty == 1);
    store(16, 16);
    ck_assert(find(0).partial == 0 && find(0).valid == 1);
    ck_assert(load(0, SECTOR));
}
END_TEST

START_TEST(a_partly_stored_sector_misses_and_stays_dirty)
{
    store(0, 1);
    ck_assert(!load(0, SECTOR));
    ck_assert(find(0).partial == 0 && find(0).dirty == 1);
}
END_TEST

START_TEST(one_dirty_byte_costs_a_sector_on_eviction)
{
    store(SECTOR, 1);
    for (uint64_t i = 1; i <= WAYS; i++) {
        load(line(i), 1);
    }
    ck_assert_uint_eq(outcome.written_back, 1);
}
END_TEST

START_TEST(a_write_through_cache_is_never_dirty)
{
    desc.write_back = 0;
    must(create());
    store(0, LINE);
    ck_assert(load(0, LINE));
    ck_assert_uint_eq(adamem_cache_flush(cache), 0);
}
END_TEST

START_TEST(a_store_into_a_dirty_set_first_cleans_the_line_stored_longest_ago)
{
    desc.dirty_limit = 2;
    must(create());
    store(line(0), LINE);
    store(line(1), LINE);
    ck_assert_uint_eq(outcome.written_back, 0);
    load(line(0), 1);
    store(line(2), LINE);
    ck_assert_uint_eq(outcome.written_back, 4);
    ck_assert(find(line(0)).valid == ALL_SECTORS && find(line(0)).dirty == 0);
    ck_assert_uint_eq(find(line(1)).dirty, ALL_SECTORS);
}
END_TEST

static void queue_a_dirty_victim(void)
{
    desc.fills_per_write_back = 2;
    must(create());
    store(line(0), LINE);
    for (uint64_t i = 1; i <= WAYS; i++) {
        load(line(i), 1);
    }
}

START_TEST(a_dirty_victim_joins_the_fifo_and_a_clean_line_goes)
{
    queue_a_dirty_victim();
    ck_assert_uint_eq(outcome.evicted_address, line(1));
    ck_assert(find(line(0)).queued);
    ck_assert(load(line(0), LINE));
}
END_TEST

START_TEST(the_fifo_pops_within_two_fills)
{
    queue_a_dirty_victim();
    uint32_t written = outcome.written_back;
    for (uint64_t i = 1; i <= 2; i++) {
        load(line(WAYS + i), 1);
        written += outcome.written_back;
    }
    ck_assert_uint_eq(written, 4);
    ck_assert_uint_eq(adamem_cache_flush(cache), 0);
}
END_TEST

START_TEST(no_dirty_sector_is_lost_or_written_twice)
{
    desc.dirty_limit = (uint32_t)_i % 4;
    desc.fills_per_write_back = (uint32_t)_i / 4;
    desc.policy = adamem_policy_find("three-level");
    must(create());
    uint64_t state = 0;
    uint64_t stored = 0;
    uint64_t written = 0;
    for (uint64_t i = 0; i < 1000; i++) {
        if (one_in(&state, 3)) {
            load(line(draw(&state, 0, i)), 1);
        } else {
            store(line(i), 2 * SECTOR);
            stored += 2;
        }
        written += outcome.written_back;
    }
    ck_assert_uint_eq(written + adamem_cache_flush(cache), stored);
}
END_TEST

START_TEST(a_flush_counts_dirty_sectors_and_empties)
{
    store(0, 2 * SECTOR);
    store(LINE, 1);
    ck_assert_uint_eq(adamem_cache_flush(cache), 3);
    ck_assert(!find(0).used);
    ck_assert(!load(0, 1));
}
END_TEST

START_TEST(a_view_ends_at_the_last_set_and_way)
{
    struct adamem_cache_way view = {.size = sizeof view};
    ck_assert(adamem_cache_view(cache, SETS - 1, WAYS - 1, &view) && !view.used);
    ck_assert(!adamem_cache_view(cache, SETS, 0, &view));
    ck_assert(!adamem_cache_view(cache, 0, WAYS, &view));
}
END_TEST

START_TEST(an_impossible_geometry_is_refused)
{
    uint32_t *const fields[] = {&desc.sets, &desc.ways, &desc.ways, &desc.line_bytes,
                                &desc.sector_bytes};
    const uint32_t values[] = {0, 0, 1025, 96, LINE / 16};
    *fields[_i] = values[_i];
    ck_assert_int_eq(create(), ADAMEM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_miss_fetches_only_the_sectors_asked_for);
    tcase_add_test(tests, one_sector_takes_a_whole_way);
    tcase_add_test(tests, without_sectors_a_miss_fetches_the_line);
    tcase_add_test(tests, an_access_is_cut_at_the_end_of_its_line);
    tcase_add_test(tests, any_set_count_works_and_high_bits_tell_lines_apart);
    tcase_add_test(tests, a_hash_picks_the_set);
    tcase_add_test(tests, stored_bytes_add_up_to_a_valid_sector);
    tcase_add_test(tests, a_partly_stored_sector_misses_and_stays_dirty);
    tcase_add_test(tests, one_dirty_byte_costs_a_sector_on_eviction);
    tcase_add_test(tests, a_write_through_cache_is_never_dirty);
    tcase_add_test(tests, a_store_into_a_dirty_set_first_cleans_the_line_stored_longest_ago);
    tcase_add_test(tests, a_dirty_victim_joins_the_fifo_and_a_clean_line_goes);
    tcase_add_test(tests, the_fifo_pops_within_two_fills);
    tcase_add_loop_test(tests, no_dirty_sector_is_lost_or_written_twice, 0, 12);
    tcase_add_test(tests, a_flush_counts_dirty_sectors_and_empties);
    tcase_add_test(tests, a_view_ends_at_the_last_set_and_way);
    tcase_add_loop_test(tests, an_impossible_geometry_is_refused, 0, 5);
}
