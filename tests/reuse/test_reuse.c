/* The three kinds of miss and the miss-ratio curve, against caches that are simulated one by one.
 */
#include "harness.h"
#include "support/bits.h"

#include <adamem/cache.h>
#include <adamem/reuse.h>

#include <string.h>

enum { LINE = 128, SECTOR = 32, SETS = 8, WAYS = 2, FOOTPRINT = 100 };

static struct adamem_reuse *reuse;
static struct adamem_cache *cache;
static struct adamem_reuse_counts counts;

static void set_up(void)
{
    const struct adamem_reuse_desc desc = {sizeof desc, LINE, SECTOR, SETS * WAYS};
    const struct adamem_cache_desc real = {sizeof real, SETS, WAYS, LINE, .sector_bytes = SECTOR};
    ck_assert_int_eq(adamem_reuse_create(&desc, &reuse, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_cache_create(&real, &cache, NULL), ADAMEM_OK);
    counts = (struct adamem_reuse_counts){.size = sizeof counts};
}

static void tear_down(void)
{
    adamem_reuse_destroy(reuse);
    adamem_cache_destroy(cache);
}

/* Reads the first sector of `count` lines, `step` lines apart, through the real cache. */
static void walk(uint64_t count, uint64_t step)
{
    for (uint64_t i = 0; i < count; i++) {
        struct adamem_reuse_access access = {sizeof access, 1, .address = i * step * LINE};
        access.missed = !adamem_cache_access(cache, ADAMEM_OP_LOAD, access.address, 4, NULL);
        ck_assert_int_eq(adamem_reuse_add(reuse, &access, &counts), ADAMEM_OK);
    }
}

static void expect(uint64_t compulsory, uint64_t capacity, uint64_t conflict)
{
    ck_assert_uint_eq(counts.compulsory, compulsory);
    ck_assert_uint_eq(counts.capacity, capacity);
    ck_assert_uint_eq(counts.conflict, conflict);
}

START_TEST(a_loop_that_fits_has_only_compulsory_misses)
{
    walk(SETS * WAYS, 1);
    walk(SETS * WAYS, 1);
    expect(SETS * WAYS, 0, 0);
}
END_TEST

START_TEST(a_loop_that_is_too_large_has_capacity_misses)
{
    walk(SETS * (WAYS + 1), 1);
    walk(SETS * (WAYS + 1), 1);
    expect(SETS * (WAYS + 1), SETS * (WAYS + 1), 0);
}
END_TEST

START_TEST(a_small_loop_in_one_set_has_conflict_misses)
{
    walk(WAYS + 1, SETS);
    walk(WAYS + 1, SETS);
    expect(WAYS + 1, 0, WAYS + 1);
}
END_TEST

START_TEST(a_flush_forgets_the_lines_and_sets_the_size)
{
    walk(WAYS + 1, SETS);
    adamem_cache_flush(cache);
    adamem_reuse_flush(reuse, WAYS);
    walk(WAYS + 1, SETS);
    walk(WAYS + 1, SETS);
    expect(2 * (WAYS + 1), WAYS + 1, 0);
}
END_TEST

/* A fully associative LRU cache, kept as a list with the latest line first. */
struct plain_cache {
    uint64_t lines;
    size_t count;
    uint64_t misses;
    struct plain_line {
        uint64_t address;
        uint32_t valid;
    } list[FOOTPRINT + 1];
};

/* Returns the sectors that it missed. */
static uint32_t plain_access(struct plain_cache *plain, const struct adamem_reuse_access *access)
{
    size_t at = 0;
    while (at < plain->count && plain->list[at].address != access->address) {
        at++;
    }
    struct plain_line line = {access->address, at < plain->count ? plain->list[at].valid : 0};
    uint32_t missed = access->bypass ? access->sectors : access->sectors & ~line.valid;
    plain->misses += adm_popcount(missed);
    if (access->bypass) {
        plain->list[at].valid &= ~access->dropped;
        return missed;
    }
    line.valid = (line.valid | access->sectors | access->filled) & ~access->dropped;
    memmove(&plain->list[1], &plain->list[0], at * sizeof line);
    plain->list[0] = line;
    plain->count = (size_t)adm_min(plain->count + (at == plain->count), plain->lines);
    return missed;
}

static struct adamem_reuse_access random_access(uint64_t position)
{
    uint64_t dice = adm_mix(position);
    /* Mostly near the first line, so that depths of every size occur. */
    uint64_t line = (dice >> 32) % (1 + (dice >> 48) % FOOTPRINT);
    uint32_t kind = (uint32_t)(dice >> 16) % 16;
    uint32_t mask = (uint32_t)dice & 15;
    return (struct adamem_reuse_access){
        .size = sizeof(struct adamem_reuse_access),
        .address = (line << 40) + line * LINE,
        .sectors = kind >= 3 ? mask : 0,
        .missed = (uint32_t)(dice >> 4) & mask,
        .filled = kind < 2 ? mask : 0,
        .dropped = kind == 2 ? mask : 0,
        .bypass = kind == 2 || kind == 3,
    };
}

START_TEST(one_pass_equals_a_cache_of_every_size)
{
    static struct plain_cache plain[FOOTPRINT + 1];
    uint64_t lines[FOOTPRINT + 1];
    for (size_t i = 0; i <= FOOTPRINT; i++) {
        plain[i] = (struct plain_cache){.lines = i};
        lines[i] = _i % 2 == 0 ? i : FOOTPRINT - i;
    }
    struct adamem_reuse_counts expected = {0};
    for (uint64_t i = 0; i < 5000; i++) {
        struct adamem_reuse_access access = random_access(i + ((uint64_t)_i << 32));
        if (adamem_reuse_add(reuse, &access, &counts) != ADAMEM_OK) {
            ck_abort_msg("access %d was refused", (int)i);
        }
        uint32_t missed[FOOTPRINT + 1];
        for (size_t size = 0; size <= FOOTPRINT; size++) {
            missed[size] = plain_access(&plain[size], &access);
        }
        uint32_t real = access.sectors & access.missed;
        expected.compulsory += adm_popcount(real & missed[FOOTPRINT]);
        expected.capacity += adm_popcount(real & missed[SETS * WAYS] & ~missed[FOOTPRINT]);
        expected.conflict += adm_popcount(real & ~missed[SETS * WAYS]);
    }
    expect(expected.compulsory, expected.capacity, expected.conflict);
    ck_assert(expected.compulsory != 0 && expected.capacity != 0 && expected.conflict != 0);
    ck_assert_uint_eq(counts.sectors, plain[0].misses);
    uint64_t misses[FOOTPRINT + 1];
    adamem_reuse_curve(reuse, lines, misses, FOOTPRINT + 1);
    for (size_t i = 0; i <= FOOTPRINT; i++) {
        ck_assert_uint_eq(misses[i], plain[lines[i]].misses);
    }
}
END_TEST

START_TEST(the_curve_of_a_large_loop_falls_at_its_size)
{
    enum { LOOP = 20000, ROUNDS = 6 };
    for (uint64_t i = 0; i < LOOP * ROUNDS; i++) {
        const struct adamem_reuse_access access = {sizeof access, 1, .address = i % LOOP * LINE};
        (void)adamem_reuse_add(reuse, &access, NULL);
    }
    uint64_t misses[3];
    adamem_reuse_curve(reuse, (const uint64_t[]){LOOP - 1, LOOP, UINT64_MAX}, misses, 3);
    ck_assert_uint_eq(misses[0], LOOP * ROUNDS);
    ck_assert_uint_eq(misses[1], LOOP);
    ck_assert_uint_eq(misses[2], LOOP);
}
END_TEST

START_TEST(impossible_lines_and_sectors_are_refused)
{
    const struct adamem_reuse_access beyond = {sizeof beyond, .sectors = 1 << LINE / SECTOR};
    ck_assert_int_eq(adamem_reuse_add(reuse, &beyond, &counts), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_reuse_add(reuse, NULL, &counts), ADAMEM_INVALID);
    static const uint32_t shapes[][2] = {{0, 0}, {96, 32}, {128, 8}, {32, 64}};
    for (size_t i = 0; i < ADM_COUNT(shapes); i++) {
        const struct adamem_reuse_desc desc = {sizeof desc, shapes[i][0], shapes[i][1], 1};
        struct adamem_reuse *refused = NULL;
        ck_assert_int_eq(adamem_reuse_create(&desc, &refused, NULL), ADAMEM_INVALID);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_loop_that_fits_has_only_compulsory_misses);
    tcase_add_test(tests, a_loop_that_is_too_large_has_capacity_misses);
    tcase_add_test(tests, a_small_loop_in_one_set_has_conflict_misses);
    tcase_add_test(tests, a_flush_forgets_the_lines_and_sets_the_size);
    tcase_add_loop_test(tests, one_pass_equals_a_cache_of_every_size, 0, 4);
    tcase_add_test(tests, the_curve_of_a_large_loop_falls_at_its_size);
    tcase_add_test(tests, impossible_lines_and_sectors_are_refused);
}
