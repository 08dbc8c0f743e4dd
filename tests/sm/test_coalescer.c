#include <adamem/coalescer.h>

#include "harness.h"
#include "support/bits.h"
#include "warp_cases.h"

#include <string.h>

static const uint64_t tag_bank_masks[] = {0x1c26a1780, 0x1e04fcd00};

static struct adamem_coalescer *make(uint32_t line_bytes, uint32_t sector_bytes)
{
    struct adamem_coalescer_desc desc = {sizeof desc, line_bytes, sector_bytes, 2, tag_bank_masks};
    struct adamem_coalescer *coalescer;
    ck_assert_int_eq(adamem_coalescer_create(&desc, &coalescer, NULL), ADAMEM_OK);
    return coalescer;
}

/* The definition, a byte at a time. */
struct reference {
    uint32_t line_bytes, sector_bytes, count;
    struct adamem_line lines[ADAMEM_MAX_LINES];
};

static void touch(struct reference *plain, uint64_t address, uint32_t bytes, uint8_t conflicts)
{
    for (uint32_t byte = 0; byte < bytes; byte++, address++) {
        uint64_t offset = address % plain->line_bytes;
        uint32_t i = 0;
        while (i < plain->count && plain->lines[i].address != address - offset) {
            i++;
        }
        plain->count += i == plain->count;
        struct adamem_line *line = &plain->lines[i];
        line->address = address - offset;
        line->bytes[offset / 64] |= UINT64_C(1) << offset % 64;
        line->sectors |= (uint8_t)(1U << offset / plain->sector_bytes);
        line->conflicts = conflicts > line->conflicts ? conflicts : line->conflicts;
    }
}

static void touch_lanes(struct reference *plain, const struct warp_case *warp)
{
    const struct adamem_access *access = &warp->access;
    bool atomic = access->op == ADAMEM_OP_ATOMIC || access->op == ADAMEM_OP_REDUCTION;
    for (int lane = 0; lane < ADAMEM_LANES; lane++) {
        uint8_t others = 0;
        for (int other = 0; atomic && other < ADAMEM_LANES; other++) {
            others += other != lane && (access->mask >> other & 1) != 0 &&
                      warp->lanes[other] == warp->lanes[lane];
        }
        if (access->mask >> lane & 1) {
            touch(plain, warp->lanes[lane], access->bytes, others);
        }
    }
}

START_TEST(matches_every_measured_access)
{
    struct adamem_coalescer *coalescer = make(128, 32);
    FILE *file = open_measured_cases();
    struct warp_case row;
    int rows = 0;
    for (; next_measured_case(file, ADAMEM_SPACE_GLOBAL, &row); rows++) {
        struct adamem_line lines[ADAMEM_MAX_LINES];
        uint32_t count = adamem_coalescer_split(coalescer, &row.access, lines);
        uint32_t sectors = 0;
        for (uint32_t i = 0; i < count; i++) {
            sectors += adm_popcount(lines[i].sectors);
        }
        ck_assert_uint_eq(count, row.l2_requests);
        ck_assert_uint_eq(sectors, row.sectors);
        ck_assert_uint_eq(sectors, row.l2_sectors);
        /* These rows depend on address bits whose part in the bank hash is not known. */
        if (strstr(row.pattern, "random33554432") == NULL) {
            ck_assert_uint_eq(adamem_coalescer_wavefronts(coalescer, lines, count),
                              row.tag_wavefronts);
        }
    }
    ck_assert_int_eq(rows, 270);
    ck_assert_int_eq(fclose(file), 0);
    adamem_coalescer_destroy(coalescer);
}
END_TEST

START_TEST(agrees_with_the_definition)
{
    static const uint32_t shapes[][2] = {{128, 32}, {128, 16}, {128, 128}, {64, 32}, {16, 2}};
    struct adamem_coalescer *coalescer = make(shapes[_i][0], shapes[_i][1]);
    uint64_t seed = (uint64_t)_i << 32;
    for (int round = 0; round < 10000; round++) {
        struct reference plain = {.line_bytes = shapes[_i][0], .sector_bytes = shapes[_i][1]};
        struct warp_case warp;
        draw_case(&seed, &warp);
        if (round % 16 == 0) {
            warp.access.mask = 0;
            warp.access.bytes = 1 + (uint32_t)draw(&seed, 32 * plain.line_bytes);
            touch(&plain, warp.access.address, warp.access.bytes, 0);
        } else {
            touch_lanes(&plain, &warp);
        }
        struct adamem_line lines[ADAMEM_MAX_LINES];
        uint32_t count = adamem_coalescer_split(coalescer, &warp.access, lines);
        if (count != plain.count || memcmp(lines, plain.lines, count * sizeof *lines) != 0) {
            ck_abort_msg("round %d: %u lines, expected %u", round, count, plain.count);
        }
    }
    adamem_coalescer_destroy(coalescer);
}
END_TEST

START_TEST(gives_no_lines_for_a_size_out_of_range)
{
    static const struct {
        uint32_t mask, bytes, lines;
    } cases[] = {{1, 0, 0}, {1, 17, 0}, {0, 0, 0}, {0, 1024, 64}, {0, 1025, 0}, {0, UINT32_MAX, 0}};
    struct adamem_coalescer *coalescer = make(16, 16);
    struct adamem_line lines[ADAMEM_MAX_LINES];
    for (size_t i = 0; i < ADM_COUNT(cases); i++) {
        struct adamem_access access = {
            .size = sizeof access, .mask = cases[i].mask, .bytes = cases[i].bytes};
        ck_assert_uint_eq(adamem_coalescer_split(coalescer, &access, lines), cases[i].lines);
    }
    struct adamem_access unsized = {.bytes = 4};
    ck_assert_uint_eq(adamem_coalescer_split(coalescer, &unsized, lines), 0);
    adamem_coalescer_destroy(coalescer);
}
END_TEST

START_TEST(refuses_impossible_geometry)
{
    const uint32_t size = sizeof(struct adamem_coalescer_desc);
    const struct {
        struct adamem_coalescer_desc desc;
        const char *names;
    } cases[] = {
        {{0, 128, 32, 0, NULL}, "size"},
        {{size, 96, 32, 0, NULL}, "line_bytes"},
        {{size, 256, 32, 0, NULL}, "line_bytes"},
        {{size, 8, 8, 0, NULL}, "line_bytes"},
        {{size, 128, 8, 0, NULL}, "sector_bytes"},
        {{size, 64, 128, 0, NULL}, "sector_bytes"},
        {{size, 128, 32, 5, tag_bank_masks}, "tag_bank_masks"},
        {{size, 128, 32, 1, NULL}, "tag_bank_masks"},
    };
    for (size_t i = 0; i < ADM_COUNT(cases); i++) {
        struct adamem_coalescer *coalescer;
        struct adamem_error error;
        ck_assert_int_eq(adamem_coalescer_create(&cases[i].desc, &coalescer, &error),
                         ADAMEM_INVALID);
        ck_assert_ptr_null(coalescer);
        ck_assert_ptr_nonnull(strstr(error.message, cases[i].names));
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, matches_every_measured_access);
    tcase_add_loop_test(tests, agrees_with_the_definition, 0, 5);
    tcase_add_test(tests, gives_no_lines_for_a_size_out_of_range);
    tcase_add_test(tests, refuses_impossible_geometry);
}
