/* The measured functions against the published ones, and what was seen on the card. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"
#include "harness.h"
#include "support/bits.h"

#define MIB (UINT64_C(1) << 20)
enum { VECTORS = 972, BANKS = 12 * 2 * 16 };
enum column { ADDRESS, L1_SET, SLICE_OF_36, SLICE_OF_48, L2_SET_LABEL, COLUMNS };

static void read_vectors(uint64_t rows[VECTORS][COLUMNS])
{
    char line[128];
    FILE *file = fopen(source_path("tests/vectors/address_map.csv"), "r");
    ck_assert(file && fgets(line, sizeof line, file));
    for (size_t row = 0; row < VECTORS; row++) {
        char *next = fgets(line, sizeof line, file);
        ck_assert_ptr_nonnull(next);
        for (size_t column = 0; column < COLUMNS; column++, next++) {
            rows[row][column] = strtoull(next, &next, 0);
        }
    }
    ck_assert_ptr_null(fgets(line, sizeof line, file));
    ck_assert_int_eq(fclose(file), 0);
}

START_TEST(every_published_row_is_exact)
{
    static uint64_t rows[VECTORS][COLUMNS];
    const struct adm_map_desc descs[] = {card_with_36_slices(), card_with_48_slices()};
    struct adamem_map *of_36 = make_map(&descs[0]);
    struct adamem_map *of_48 = make_map(&descs[1]);
    size_t wrong_pairs = 0;
    read_vectors(rows);
    for (size_t i = 0; i < VECTORS; i++) {
        const struct adamem_location at = locate(of_36, rows[i][ADDRESS]);
        ck_assert_uint_eq(at.l1_set, rows[i][L1_SET]);
        ck_assert_uint_eq(at.slice, rows[i][SLICE_OF_36]);
        ck_assert_uint_eq(at.controller, at.slice / 3);
        ck_assert_uint_eq(locate(of_48, rows[i][ADDRESS]).slice, rows[i][SLICE_OF_48]);
        for (size_t j = 0; j < i; j++) {
            wrong_pairs += rows[j][SLICE_OF_36] == at.slice &&
                           (locate(of_36, rows[j][ADDRESS]).l2_set == at.l2_set) !=
                               (rows[j][L2_SET_LABEL] == rows[i][L2_SET_LABEL]);
        }
    }
    ck_assert_uint_eq(wrong_pairs, 0);
    adamem_map_destroy(of_36);
    adamem_map_destroy(of_48);
}
END_TEST

static uint32_t p(uint64_t address, uint64_t mask)
{
    return adm_popcount(address & mask) & 1;
}

/* The vectors end at 16 GiB, and so miss the bits that the larger card adds. */
START_TEST(the_48_slices_follow_their_formula_at_any_address)
{
    const struct adm_map_desc desc = card_with_48_slices();
    struct adamem_map *map = make_map(&desc);
    size_t wrong = 0;
    for (uint64_t i = 0; i < 20000; i++) {
        const uint64_t a = adm_mix(i) >> i % 32;
        const uint64_t n = 4 * (a >> 15) + 2 * p(a, 0x3c9041000) + p(a, 0xa882b0800);
        const uint32_t r = p(a, 0xf10748d00), t = p(a, 0xa354e4400);
        const uint32_t w = p(a, 0xf6a990400), q = p(a, 0x2ccf7b000);
        const uint64_t controller = 3 * (2 * p(a, 0x76a990400) + q) + (n + 2) % 3;
        const struct adamem_location at = locate(map, a);
        wrong += at.controller != controller || at.row != (2 * (n / 3) + (r ^ t)) / 32 ||
                 at.slice != 4 * controller + 2 * (w ^ r) + (w ^ q ^ r ^ t) ||
                 at.column != (t << 4 | (a >> 9 & 1) << 3 | (a >> 5 & 7));
    }
    ck_assert_uint_eq(wrong, 0);
    adamem_map_destroy(map);
}
END_TEST

START_TEST(an_aligned_capacity_fills_every_set_exactly)
{
    static uint8_t lines[48][1024];
    const struct adm_map_desc desc = _i ? card_with_48_slices() : card_with_36_slices();
    const uint64_t capacity = desc.slices * 2 * MIB;
    struct adamem_map *map = make_map(&desc);
    size_t uneven = 0;
    memset(lines, 0, sizeof lines);
    for (uint64_t address = 3 * capacity; address < 4 * capacity; address += 128) {
        const struct adamem_location at = locate(map, address);
        lines[at.slice][at.l2_set]++;
    }
    for (uint32_t i = 0; i < desc.slices * 1024; i++) {
        uneven += lines[i / 1024][i % 1024] != 16;
    }
    ck_assert_uint_eq(uneven, 0);
    adamem_map_destroy(map);
}
END_TEST

static uint32_t gpu_bank(struct adamem_location at)
{
    return (at.controller * 2 + at.channel) * 16 + at.bank;
}

START_TEST(the_measured_bit_flips_keep_the_row)
{
    const struct adm_map_desc desc = card_with_36_slices();
    struct adamem_map *map = make_map(&desc);
    for (uint64_t i = 0; i < 100; i++) {
        const uint64_t address = adm_mix(i) % (24576 * MIB);
        const struct adamem_location at = locate(map, address);
        ck_assert_uint_lt(at.row, 65536);
        for (uint32_t bit = 5; bit <= 15; bit++) {
            const uint64_t flip = bit == 15 ? 0x4100 : UINT64_C(1) << bit;
            const struct adamem_location near = locate(map, address ^ flip);
            const bool kept = near.row == at.row && gpu_bank(near) == gpu_bank(at);
            ck_assert(kept == (bit <= 7 || bit == 9 || bit == 15));
        }
    }
    adamem_map_destroy(map);
}
END_TEST

START_TEST(streams_and_power_of_two_strides_reach_all_banks)
{
    enum { SHARE = 32 };
    struct adm_map_desc desc = card_with_36_slices();
    desc.dram = (struct adm_map_choice){.measured = _i == 0, .kind = ADAMEM_HASH_MIX};
    struct adamem_map *map = make_map(&desc);
    for (uint32_t shift = 7; shift <= 21; shift++) {
        uint32_t lines[BANKS] = {0};
        uint64_t least = UINT64_MAX, most = 0;
        for (uint64_t i = 0; i < BANKS * SHARE; i++) {
            lines[gpu_bank(locate(map, i << shift))]++;
        }
        for (size_t i = 0; i < BANKS; i++) {
            least = adm_min(least, lines[i]);
            most = adm_max(most, lines[i]);
        }
        ck_assert_msg(shift == 7 ? least == most : least >= SHARE / 4 && most <= 2 * SHARE,
                      "stride 2^%u: %d to %d lines a bank", shift, (int)least, (int)most);
    }
    adamem_map_destroy(map);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, every_published_row_is_exact);
    tcase_add_test(tests, the_48_slices_follow_their_formula_at_any_address);
    tcase_add_loop_test(tests, an_aligned_capacity_fills_every_set_exactly, 0, 2);
    tcase_add_test(tests, the_measured_bit_flips_keep_the_row);
    tcase_add_loop_test(tests, streams_and_power_of_two_strides_reach_all_banks, 0, 2);
}
