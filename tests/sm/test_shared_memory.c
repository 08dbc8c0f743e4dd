#include <adamem/shared_memory.h>

#include "harness.h"
#include "support/bits.h"
#include "warp_cases.h"

static struct adamem_shared_memory *make(uint32_t banks, uint32_t bank_bytes)
{
    struct adamem_shared_memory_desc desc = {sizeof desc, banks, bank_bytes};
    struct adamem_shared_memory *memory;
    ck_assert_int_eq(adamem_shared_memory_create(&desc, &memory, NULL), ADAMEM_OK);
    return memory;
}

/* The definition, a byte at a time. */
struct reference {
    uint32_t banks, bank_bytes, wavefronts, ideal;
};

static bool active(const struct warp_case *warp, uint32_t lane)
{
    return (warp->access.mask >> lane & 1) != 0;
}

static bool pairs_up(const struct warp_case *warp, uint32_t distance)
{
    bool all = warp->access.op == ADAMEM_OP_LOAD;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        all &= !active(warp, lane) || !active(warp, lane ^ distance) ||
               warp->lanes[lane] == warp->lanes[lane ^ distance];
    }
    return all;
}

static void serve(struct reference *plain, const struct warp_case *warp, uint32_t first,
                  uint32_t end)
{
    bool atomic = warp->access.op == ADAMEM_OP_ATOMIC || warp->access.op == ADAMEM_OP_REDUCTION;
    uint64_t words[16 * ADAMEM_LANES];
    uint32_t in_bank[256] = {0};
    uint32_t count = 0;
    uint32_t most = 0;
    for (uint32_t lane = first; lane < end; lane++) {
        uint32_t shared_from = atomic ? count : 0;
        for (uint32_t byte = 0; active(warp, lane) && byte < warp->access.bytes; byte++) {
            uint64_t word = (warp->lanes[lane] + byte) / plain->bank_bytes;
            uint32_t i = shared_from;
            while (i < count && words[i] != word) {
                i++;
            }
            if (i == count) {
                words[count++] = word;
                most = (uint32_t)adm_max(most, ++in_bank[word % plain->banks]);
            }
        }
    }
    plain->wavefronts += most;
    plain->ideal += (uint32_t)adm_divide_up(count, plain->banks);
}

static void serve_warp(struct reference *plain, const struct warp_case *warp)
{
    uint32_t phases = 1;
    while (phases * plain->bank_bytes < warp->access.bytes) {
        phases *= 2;
    }
    if (phases > 1 && (pairs_up(warp, 1) || pairs_up(warp, 2))) {
        phases /= 2;
    }
    for (uint32_t phase = 0; phase < phases; phase++) {
        serve(plain, warp, phase * ADAMEM_LANES / phases, (phase + 1) * ADAMEM_LANES / phases);
    }
}

START_TEST(matches_every_measured_access)
{
    struct adamem_shared_memory *memory = make(32, 4);
    FILE *file = open_measured_cases();
    struct warp_case row;
    int rows = 0;
    for (; next_measured_case(file, ADAMEM_SPACE_SHARED, &row); rows++) {
        uint32_t ideal;
        uint32_t wavefronts = adamem_shared_memory_wavefronts(memory, &row.access, &ideal);
        ck_assert_uint_eq(wavefronts, row.shared_wavefronts);
        ck_assert_uint_eq(wavefronts - ideal, row.shared_conflicts);
    }
    ck_assert_int_eq(rows, 270);
    ck_assert_int_eq(fclose(file), 0);
    adamem_shared_memory_destroy(memory);
}
END_TEST

START_TEST(agrees_with_the_definition)
{
    static const uint32_t shapes[][2] = {{32, 4}, {32, 8},  {16, 4}, {31, 4},
                                         {1, 1},  {256, 1}, {64, 32}};
    struct adamem_shared_memory *memory = make(shapes[_i][0], shapes[_i][1]);
    uint64_t seed = (uint64_t)_i << 32;
    for (int round = 0; round < 10000; round++) {
        struct reference plain = {.banks = shapes[_i][0], .bank_bytes = shapes[_i][1]};
        struct warp_case warp;
        draw_case(&seed, &warp);
        serve_warp(&plain, &warp);
        uint32_t ideal;
        uint32_t wavefronts = adamem_shared_memory_wavefronts(memory, &warp.access, &ideal);
        if (wavefronts != plain.wavefronts || ideal != plain.ideal) {
            ck_abort_msg("round %d: %u wavefronts (ideal %u), expected %u (%u)", round, wavefronts,
                         ideal, plain.wavefronts, plain.ideal);
        }
    }
    adamem_shared_memory_destroy(memory);
}
END_TEST

START_TEST(a_span_takes_a_wavefront_for_each_row_of_banks)
{
    static const struct {
        uint32_t address, bytes, wavefronts;
    } cases[] = {{0, 1, 1}, {4, 128, 1}, {2, 128, 2}, {0, 4096, 32}, {0, 0, 0}, {0, 4097, 0}};
    struct adamem_shared_memory *memory = make(32, 4);
    for (size_t i = 0; i < ADM_COUNT(cases); i++) {
        struct adamem_access access = {
            .size = sizeof access, .address = cases[i].address, .bytes = cases[i].bytes};
        ck_assert_uint_eq(adamem_shared_memory_wavefronts(memory, &access, NULL),
                          cases[i].wavefronts);
    }
    adamem_shared_memory_destroy(memory);
}
END_TEST

START_TEST(refuses_impossible_geometry)
{
    const uint32_t size = sizeof(struct adamem_shared_memory_desc);
    const struct adamem_shared_memory_desc cases[] = {
        {0, 32, 4}, {size, 0, 4}, {size, 257, 4}, {size, 32, 0}, {size, 32, 6}};
    for (size_t i = 0; i < ADM_COUNT(cases); i++) {
        struct adamem_shared_memory *memory;
        ck_assert_int_eq(adamem_shared_memory_create(&cases[i], &memory, NULL), ADAMEM_INVALID);
        ck_assert_ptr_null(memory);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matches_every_measured_access);
    tcase_add_loop_test(tests, agrees_with_the_definition, 0, 7);
    tcase_add_test(tests, a_span_takes_a_wavefront_for_each_row_of_banks);
    tcase_add_test(tests, refuses_impossible_geometry);
}
