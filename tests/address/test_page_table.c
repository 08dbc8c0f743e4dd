#include <adamem/page_table.h>

#include <string.h>

#include "harness.h"
#include "support/bits.h"

#define PAGE UINT64_C(4096)

static struct adamem_page_table *make(struct adamem_page_table_desc desc)
{
    struct adamem_page_table *table;
    desc.size = sizeof desc;
    desc.page_bytes = PAGE;
    ck_assert_int_eq(adamem_page_table_create(&desc, &table, NULL), ADAMEM_OK);
    return table;
}

/* Maps the page if need be. UINT64_MAX if that fails. */
static uint64_t frame_of(struct adamem_page_table *table, uint64_t page)
{
    uint64_t physical;
    const bool found = adamem_page_table_map(table, page * PAGE, 1, NULL) == ADAMEM_OK &&
                       adamem_page_table_translate(table, page * PAGE + 5, &physical);
    return found && physical % PAGE == 5 ? physical / PAGE : UINT64_MAX;
}

START_TEST(a_collision_takes_the_next_free_frame_and_wraps)
{
    struct adamem_page_table *table = make((struct adamem_page_table_desc){.frames = 5});
    const uint64_t pages[] = {3, 8, 13, 3, 5, UINT64_MAX / PAGE}, frames[] = {3, 4, 0, 3, 1, 2};
    struct adamem_error error;
    uint64_t physical;
    ck_assert(!adamem_page_table_translate(table, 0, &physical));
    for (size_t i = 0; i < ADM_COUNT(pages); i++) {
        ck_assert_uint_eq(frame_of(table, pages[i]), frames[i]);
    }
    ck_assert_int_eq(adamem_page_table_map(table, 0, 1, &error), ADAMEM_INVALID);
    ck_assert_ptr_nonnull(strstr(error.message, "dram.capacity_mib"));
    ck_assert_uint_eq(adamem_page_table_page_bytes(table), PAGE);
    adamem_page_table_destroy(table);
}
END_TEST

START_TEST(a_range_is_mapped_whole_or_not_at_all)
{
    struct adamem_page_table *table = make((struct adamem_page_table_desc){.frames = 100});
    uint64_t physical;
    ck_assert_int_eq(adamem_page_table_map(table, 0, UINT64_MAX, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_page_table_map(table, UINT64_MAX, 2, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_page_table_map(table, 1, 100 * PAGE, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_page_table_map(table, 0, 0, NULL), ADAMEM_OK);
    ck_assert(!adamem_page_table_translate(table, 0, &physical));
    ck_assert_int_eq(adamem_page_table_map(table, PAGE - 1, 2, NULL), ADAMEM_OK);
    ck_assert(adamem_page_table_translate(table, PAGE, &physical));
    ck_assert_int_eq(adamem_page_table_map(table, 0, 100 * PAGE, NULL), ADAMEM_OK);
    ck_assert_uint_eq(frame_of(table, 99), 99);
    adamem_page_table_destroy(table);
}
END_TEST

START_TEST(pages_that_all_collide_fill_the_frames_in_order)
{
    const uint64_t frames = 200000;
    struct adamem_page_table *table = make((struct adamem_page_table_desc){.frames = frames});
    size_t wrong = 0;
    for (uint64_t i = 0; i < frames; i++) {
        wrong += frame_of(table, i * frames) != i;
    }
    ck_assert_uint_eq(wrong, 0);
    adamem_page_table_destroy(table);
}
END_TEST

START_TEST(identity_ends_at_the_last_frame_but_for_explicit_pages)
{
    const uint64_t pairs[] = {50 * PAGE, 2 * PAGE};
    struct adamem_page_table *table = make((struct adamem_page_table_desc){
        .placement = ADAMEM_PLACEMENT_IDENTITY, .frames = 8, .pairs = pairs, .pair_count = 1});
    ck_assert_uint_eq(frame_of(table, 7), 7);
    ck_assert_uint_eq(frame_of(table, 2), 2);
    ck_assert_uint_eq(frame_of(table, 50), 2);
    ck_assert_uint_eq(frame_of(table, 8), UINT64_MAX);
    adamem_page_table_destroy(table);
}
END_TEST

START_TEST(random_frames_follow_the_seed_and_are_distinct)
{
    struct adamem_page_table_desc desc = {.placement = ADAMEM_PLACEMENT_RANDOM, .frames = 64};
    struct adamem_page_table *first = make(desc), *again = make(desc);
    desc.seed = 1;
    struct adamem_page_table *other = make(desc);
    uint64_t used = 0, alike = 0;
    for (uint64_t page = 0; page < 64; page++) {
        const uint64_t frame = frame_of(first, page);
        ck_assert(frame < 64 && frame == frame_of(again, page));
        used |= UINT64_C(1) << frame;
        alike += frame == frame_of(other, page) || frame == page;
    }
    ck_assert(used == UINT64_MAX && alike < 16);
    adamem_page_table_destroy(first);
    adamem_page_table_destroy(again);
    adamem_page_table_destroy(other);
}
END_TEST

START_TEST(explicit_pairs_come_first_and_may_share)
{
    const uint64_t pairs[] = {10 * PAGE, PAGE, 11 * PAGE, PAGE, 10 * PAGE, PAGE};
    struct adamem_page_table *table =
        make((struct adamem_page_table_desc){.frames = 2, .pairs = pairs, .pair_count = 3});
    ck_assert_uint_eq(frame_of(table, 1), 0);
    ck_assert(frame_of(table, 10) == 1 && frame_of(table, 11) == 1);
    adamem_page_table_destroy(table);
}
END_TEST

START_TEST(a_bad_descriptor_is_refused)
{
    const uint64_t unaligned[] = {1, 0}, beyond[] = {0, 4 * PAGE}, twice[] = {0, 0, 0, PAGE};
    const uint32_t size = sizeof(struct adamem_page_table_desc);
    const enum adamem_placement modulo = ADAMEM_PLACEMENT_MODULO;
    const struct adamem_page_table_desc descs[] = {
        {0, modulo, PAGE, 4, 0, NULL, 0},      {size, modulo, 3000, 4, 0, NULL, 0},
        {size, modulo, PAGE, 0, 0, NULL, 0},   {size, modulo, PAGE, UINT64_MAX, 0, NULL, 0},
        {size, modulo, PAGE, 4, 0, NULL, 1},   {size, modulo, PAGE, 4, 0, unaligned, 1},
        {size, modulo, PAGE, 4, 0, beyond, 1}, {size, modulo, PAGE, 4, 0, twice, 2}};
    for (size_t i = 0; i < ADM_COUNT(descs); i++) {
        struct adamem_page_table *table;
        ck_assert_int_eq(adamem_page_table_create(&descs[i], &table, NULL), ADAMEM_INVALID);
        ck_assert_ptr_null(table);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_collision_takes_the_next_free_frame_and_wraps);
    tcase_add_test(tests, a_range_is_mapped_whole_or_not_at_all);
    tcase_add_test(tests, pages_that_all_collide_fill_the_frames_in_order);
    tcase_add_test(tests, identity_ends_at_the_last_frame_but_for_explicit_pages);
    tcase_add_test(tests, random_frames_follow_the_seed_and_are_distinct);
    tcase_add_test(tests, explicit_pairs_come_first_and_may_share);
    tcase_add_test(tests, a_bad_descriptor_is_refused);
}
