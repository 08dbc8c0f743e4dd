/* Replacing the map's functions and changing its geometry. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "address/map_state.h"
#include "cards.h"
#include "harness.h"

enum { LINES = 1 << 14 };

static int compare_pairs(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(uint64_t[2]));
}

static size_t count_repeats(uint64_t pairs[LINES][2])
{
    size_t repeats = 0;
    qsort(pairs, LINES, sizeof *pairs, compare_pairs);
    for (size_t i = 1; i < LINES; i++) {
        repeats += compare_pairs(pairs[i - 1], pairs[i]) == 0;
    }
    return repeats;
}

static uint32_t lumpy(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    return (uint32_t)(address >> 13) * count / 7;
}

static uint32_t backwards(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    return count - 1 - (uint32_t)((address >> 7) % count);
}

static const struct adamem_index_function lumpy_function = {sizeof lumpy_function, NULL, lumpy};

static uint32_t draw(uint64_t *seed, uint32_t limit)
{
    return (uint32_t)(adm_mix((*seed)++) % limit);
}

/* The card's count, a power of two, or any. */
static uint32_t draw_count(uint64_t *seed, uint32_t usual)
{
    const uint32_t counts[] = {usual, usual, 1U << draw(seed, 6), 1 + draw(seed, 50)};
    return counts[draw(seed, 4)];
}

static struct adm_map_choice draw_choice(uint64_t *seed, uint32_t count, uint64_t *masks)
{
    const uint32_t kind = draw(seed, ADAMEM_HASH_CUSTOM + 3);
    for (uint32_t i = 0; i < adm_highest_bit(count); i++) {
        masks[i] = adm_mix((*seed)++) << 12;
    }
    return (struct adm_map_choice){.measured = kind > ADAMEM_HASH_CUSTOM,
                                   .kind = (enum adamem_hash_kind)(kind % 5),
                                   .masks = {masks, adm_highest_bit(count)},
                                   .function = &lumpy_function};
}

static struct adm_map_desc draw_desc(uint64_t seed, uint64_t masks[4][ADAMEM_MAX_MASKS])
{
    struct adm_map_desc desc = draw(&seed, 2) ? card_with_36_slices() : card_with_48_slices();
    desc.line_bytes = draw(&seed, 4) ? 128 : 64;
    desc.l1_sets = draw_count(&seed, desc.l1_sets);
    desc.slices = draw_count(&seed, desc.slices);
    desc.l2_sets = draw_count(&seed, desc.l2_sets);
    desc.controllers = draw_count(&seed, draw(&seed, 3) ? desc.controllers : 8);
    desc.channels = draw_count(&seed, desc.channels);
    desc.banks = draw_count(&seed, desc.banks);
    desc.row_bytes = desc.line_bytes * draw_count(&seed, 8);
    desc.l1 = draw_choice(&seed, desc.l1_sets, masks[0]);
    desc.slice = draw_choice(&seed, desc.slices, masks[1]);
    desc.l2_set = draw_choice(&seed, desc.l2_sets, masks[2]);
    desc.dram = draw_choice(&seed, desc.controllers * desc.channels * desc.banks, masks[3]);
    desc.l1.measured = desc.l2_set.measured = false;
    return desc;
}

static bool is_in_range(const struct adm_map_desc *desc, struct adamem_location at)
{
    return at.l1_set < desc->l1_sets && at.slice < desc->slices && at.l2_set < desc->l2_sets &&
           at.controller < desc->controllers && at.channel < desc->channels &&
           at.bank < desc->banks && at.column < desc->row_bytes / desc->sector_bytes;
}

START_TEST(any_functions_and_counts_are_one_to_one)
{
    static uint64_t in_l2[LINES][2], in_dram[LINES][2];
    uint64_t masks[4][ADAMEM_MAX_MASKS];
    const struct adm_map_desc desc = draw_desc((uint64_t)_i << 20, masks);
    struct adamem_map *map = make_map(&desc);
    size_t wrong = 0;
    for (uint64_t i = 0; i < LINES; i++) {
        /* The lowest addresses and the highest. */
        const uint64_t address = (i - LINES / 2) * desc.line_bytes;
        const struct adamem_location at = locate(map, address);
        struct adamem_location end = locate(map, address + desc.line_bytes - 1);
        end.column -= desc.line_bytes / desc.sector_bytes - 1;
        wrong += !is_in_range(&desc, at) || memcmp(&at, &end, sizeof at) != 0;
        in_l2[i][0] = at.slice;
        in_l2[i][1] = adm_map_slice_line(map, address);
        in_dram[i][0] =
            ((at.controller * UINT64_C(64) + at.channel) * 64 + at.bank) << 32 | at.column;
        in_dram[i][1] = at.row;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(count_repeats(in_l2), 0);
    ck_assert_uint_eq(count_repeats(in_dram), 0);
    adamem_map_destroy(map);
}
END_TEST

START_TEST(consecutive_lines_fill_a_replaced_l2_evenly)
{
    static const struct adamem_index_function function = {sizeof function, NULL, backwards};
    static const uint64_t masks[] = {0x1100, 0x280, 0x10400};
    const struct adm_map_choice choices[] = {{.kind = ADAMEM_HASH_BITS},
                                             {.kind = ADAMEM_HASH_MIX},
                                             {.kind = ADAMEM_HASH_XOR, .masks = {masks, 3}},
                                             {.kind = ADAMEM_HASH_CUSTOM, .function = &function}};
    uint32_t lines[8][24] = {0};
    struct adm_map_desc desc = card_with_36_slices();
    desc.slices = 8;
    desc.l2_sets = 24;
    desc.slice = choices[_i];
    struct adamem_map *map = make_map(&desc);
    for (uint64_t line = 0; line < 8 * 24 * 16; line++) {
        const struct adamem_location at = locate(map, line * 128);
        lines[at.slice][at.l2_set]++;
    }
    for (size_t i = 0; i < 8 * 24; i++) {
        ck_assert_uint_eq(lines[i / 24][i % 24], 16);
    }
    adamem_map_destroy(map);
}
END_TEST

START_TEST(the_slice_and_dram_functions_are_independent)
{
    struct adm_map_desc descs[] = {card_with_36_slices(), card_with_36_slices(),
                                   card_with_36_slices()};
    descs[1].slices = 20;
    descs[2].controllers = 5;
    struct adamem_map *maps[] = {make_map(&descs[0]), make_map(&descs[1]), make_map(&descs[2])};
    for (uint64_t i = 0; i < 200; i++) {
        const struct adamem_location card = locate(maps[0], adm_mix(i));
        const struct adamem_location slices = locate(maps[1], adm_mix(i));
        const struct adamem_location dram = locate(maps[2], adm_mix(i));
        ck_assert(slices.controller == card.controller && slices.row == card.row);
        ck_assert(dram.slice == card.slice && dram.l2_set == card.l2_set);
    }
    for (size_t i = 0; i < ADM_COUNT(descs); i++) {
        adamem_map_destroy(maps[i]);
    }
}
END_TEST

START_TEST(the_plain_dram_map_is_bit_fields)
{
    struct adm_map_desc desc = card_with_36_slices();
    desc.controllers = 4;
    desc.dram = (struct adm_map_choice){.kind = ADAMEM_HASH_BITS};
    struct adamem_map *map = make_map(&desc);
    const struct adamem_location at =
        locate(map, 777 << 17 | 9 << 13 | 1 << 12 | 2 << 10 | 21 << 5);
    ck_assert(at.row == 777 && at.bank == 9 && at.channel == 1);
    ck_assert(at.controller == 2 && at.column == 21);
    adamem_map_destroy(map);
}
END_TEST

/* Keeps the key that each warning starts with. */
static void note_key(void *context, const char *kind, const char *message)
{
    char *keys = context;
    const size_t used = strlen(keys);
    ck_assert_str_eq(kind, "generic-hash");
    (void)snprintf(keys + used, 100 - used, "%.*s", (int)strcspn(message, " "), message);
}

static void expect_warnings(struct adm_map_desc *desc, const char *expected)
{
    char keys[100] = "";
    ck_assert_int_eq(adm_map_check(desc, note_key, keys, NULL), ADAMEM_OK);
    ck_assert_str_eq(keys, expected);
    *desc = card_with_36_slices();
}

START_TEST(only_functions_that_no_longer_fit_are_reported)
{
    static const uint64_t dependent[] = {0x180, 0x180};
    struct adm_map_desc desc = card_with_48_slices();
    expect_warnings(&desc, "");
    desc.banks = 12;
    expect_warnings(&desc, "");
    desc.l1_sets = 128;
    expect_warnings(&desc, "l1.hash:");
    desc.slices = 48;
    desc.l2_sets = 1000;
    expect_warnings(&desc, "l2.slice_hash:l2.set_hash:");
    desc.row_bytes = 2048;
    expect_warnings(&desc, "dram.bank_hash:");
    desc.line_bytes = 256;
    expect_warnings(&desc, "l1.hash:l2.slice_hash:dram.bank_hash:");
    desc.measured.line_masks = (struct adm_list){dependent, 2};
    expect_warnings(&desc, "l2.slice_hash:");
    desc.slices = 4;
    desc.slice = (struct adm_map_choice){.kind = ADAMEM_HASH_XOR, .masks = {dependent, 2}};
    expect_warnings(&desc, "l2.slice_hash:");
}
END_TEST

static void expect_error(struct adm_map_desc *desc, const char *key)
{
    struct adamem_map *map;
    struct adamem_error error;
    ck_assert_int_eq(adm_map_create(desc, &map, &error), ADAMEM_INVALID);
    ck_assert_msg(strncmp(error.message, key, strlen(key)) == 0, "%s", error.message);
    *desc = card_with_36_slices();
}

START_TEST(an_impossible_map_is_refused_by_key)
{
    static const uint64_t uneven[] = {0, 1, 1, 2}, gapped[] = {0, 0, 2, 2};
    struct adm_map_desc desc = card_with_36_slices();
    desc.slices = 0;
    expect_error(&desc, "l2.slices:");
    desc.row_bytes = 192;
    expect_error(&desc, "dram.row_bytes:");
    desc.sector_bytes = 256;
    expect_error(&desc, "memory.sector_bytes:");
    desc.l1.measured = true;
    expect_error(&desc, "l1.hash:");
    desc.l2_set.kind = ADAMEM_HASH_CUSTOM;
    expect_error(&desc, "l2.set_hash:");
    desc.measured.slice_rotation.count = 0;
    expect_error(&desc, "map.slice_rotation:");
    desc.measured.slice_table.count = 11;
    expect_error(&desc, "map.slice_table:");
    desc.measured.slice_table = (struct adm_list){uneven, 4};
    expect_error(&desc, "map.slice_table:");
    desc.measured.slice_table = (struct adm_list){gapped, 4};
    expect_error(&desc, "map.slice_table:");
}
END_TEST

static void check_step(void *context, const struct adamem_map_step *step)
{
    static const char *const results[] = {"l1_set",  "slice", "l2_set", "controller",
                                          "channel", "bank",  "row",    "column"};
    for (uint32_t i = 0; i < step->mask_count; i++) {
        ck_assert_uint_eq(step->value >> i & 1, adm_popcount(step->input & step->masks[i]) & 1);
    }
    for (size_t i = 0; i < ADM_COUNT(results); i++) {
        *(uint32_t *)context += strcmp(step->name, results[i]) == 0 ? 1U << 4 * i : 0;
    }
}

START_TEST(an_explanation_reaches_each_result_once)
{
    for (uint64_t seed = 0; seed < 60; seed++) {
        uint64_t masks[4][ADAMEM_MAX_MASKS];
        const struct adm_map_desc desc =
            seed ? draw_desc(seed << 20, masks) : card_with_36_slices();
        struct adamem_map *map = make_map(&desc);
        uint32_t told = 0;
        adamem_map_explain(map, adm_mix(seed), check_step, &told);
        ck_assert_uint_eq(told, 0x11111111);
        adamem_map_destroy(map);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, any_functions_and_counts_are_one_to_one, 0, 100);
    tcase_add_loop_test(tests, consecutive_lines_fill_a_replaced_l2_evenly, 0, 4);
    tcase_add_test(tests, the_slice_and_dram_functions_are_independent);
    tcase_add_test(tests, the_plain_dram_map_is_bit_fields);
    tcase_add_test(tests, only_functions_that_no_longer_fit_are_reported);
    tcase_add_test(tests, an_impossible_map_is_refused_by_key);
    tcase_add_test(tests, an_explanation_reaches_each_result_once);
}
