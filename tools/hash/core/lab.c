/* How each kind of written answer is checked. An attempt is right until a check finds a fault. */
#include "lab.h"

#include <adamem/map.h>

#include <inttypes.h>

#include "stride.h"
#include "support/text.h"

enum { FLOAT_BYTES = 4, MAX_PITCH_BYTES = 1 << 20, DESIGN_SETS = 1 << DESIGN_MASKS };

struct attempt {
    const struct question *question;
    struct adamem_config *config;
    struct masks answer;
    struct verdict *verdict;
    struct adamem_error *error;
};

bool verdict_give(struct verdict *verdict, bool passed, const char *format, ...)
{
    struct adm_text text = adm_text_over(verdict->feedback, sizeof verdict->feedback);
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
    verdict->passed = passed;
    return passed;
}

/* Names the first wrong count of the answer. Both arrays have room for every count. */
static void compare_counts(const struct attempt *attempt, const char *const names[4],
                           const uint32_t expected[4])
{
    const char *first = NULL;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < 4 && names[i]; i++) {
        if (attempt->answer.items[i] != expected[i] && wrong++ == 0) {
            first = names[i];
        }
    }
    if (first) {
        const char *other =
            attempt->answer.count == 2 ? ", and so is the other" : ", and not only that";
        verdict_give(attempt->verdict, false, "the count of %s is wrong%s", first,
                     wrong > 1 ? other : "");
    }
}

enum adamem_status lab_coalesce(const struct adamem_config *config, const struct question *warp,
                                struct adamem_line lines[ADAMEM_MAX_LINES], uint32_t *count,
                                struct adamem_error *error)
{
    const struct adamem_coalescer_desc desc = {
        .size = sizeof desc,
        .line_bytes = config_count(config, "memory.line_bytes"),
        .sector_bytes = config_count(config, "memory.sector_bytes")};
    const struct adamem_access access = {.size = sizeof access,
                                         .bytes = warp->bytes,
                                         .address = warp->first,
                                         .mask = (uint32_t)adm_low_bits(warp->count),
                                         .stride = (int64_t)warp->step};
    struct adamem_coalescer *coalescer;
    ADM_TRY(adamem_coalescer_create(&desc, &coalescer, error));
    *count = adamem_coalescer_split(coalescer, &access, lines);
    adamem_coalescer_destroy(coalescer);
    return ADAMEM_OK;
}

/* Counts the sectors, then the lines. */
static enum adamem_status count_warp(const struct attempt *attempt, const struct question *warp,
                                     uint32_t counts[2])
{
    struct adamem_line lines[ADAMEM_MAX_LINES];
    ADM_TRY(lab_coalesce(attempt->config, warp, lines, &counts[1], attempt->error));
    counts[0] = 0;
    for (uint32_t i = 0; i < counts[1]; i++) {
        counts[0] += adm_popcount(lines[i].sectors);
    }
    return ADAMEM_OK;
}

static enum adamem_status check_warp(const struct attempt *attempt)
{
    uint32_t counts[4];
    ADM_TRY(count_warp(attempt, attempt->question, counts));
    compare_counts(attempt, (const char *const[4]){"sectors", "lines"}, counts);
    return ADAMEM_OK;
}

static enum adamem_status walk(const struct attempt *attempt, uint64_t stride_bytes,
                               struct spread *spread)
{
    const struct walk column = {.stride_bytes = stride_bytes,
                                .accesses = attempt->question->count,
                                .split = attempt->question->kind == QUESTION_SPLIT_WALK};
    return stride_in_gpu(attempt->config, LEVEL_L1, &column, spread, attempt->error);
}

static enum adamem_status check_walk(const struct attempt *attempt)
{
    struct spread spread;
    ADM_TRY(walk(attempt, attempt->question->step, &spread));
    if (attempt->question->kind == QUESTION_WALK) {
        compare_counts(attempt, (const char *const[4]){"sets", "misses"},
                       (const uint32_t[4]){spread.used, spread.misses});
    } else {
        compare_counts(
            attempt,
            (const char *const[]){"sets", "compulsory misses", "capacity misses",
                                  "conflict misses"},
            (const uint32_t[]){spread.used, spread.compulsory, spread.capacity, spread.conflict});
    }
    return ADAMEM_OK;
}

/* What a pitch wastes: in lab 2 misses, and in lab 1 sectors beyond those of an aligned row. */
static enum adamem_status find_waste(const struct attempt *attempt, uint64_t pitch, uint32_t *waste)
{
    if (attempt->question->kind == QUESTION_PADDED_PITCH) {
        struct spread spread;
        ADM_TRY(walk(attempt, pitch, &spread));
        *waste = spread.misses;
        return ADAMEM_OK;
    }
    struct question row = {.count = ADAMEM_LANES, .bytes = FLOAT_BYTES, .step = FLOAT_BYTES};
    uint32_t aligned[2], counts[2];
    ADM_TRY(count_warp(attempt, &row, aligned));
    for (*waste = 0; row.first < attempt->question->count * pitch; row.first += pitch) {
        ADM_TRY(count_warp(attempt, &row, counts));
        *waste += counts[0] - aligned[0];
    }
    return ADAMEM_OK;
}

static enum adamem_status check_pitch(const struct attempt *attempt)
{
    const uint64_t pitch = attempt->answer.items[0], least = attempt->question->bytes;
    uint32_t waste;
    if (pitch < least || pitch > MAX_PITCH_BYTES || pitch % FLOAT_BYTES != 0) {
        verdict_give(attempt->verdict, false, "a pitch is a multiple of %d, from %" PRIu64 " to %d",
                     FLOAT_BYTES, least, MAX_PITCH_BYTES);
        return ADAMEM_OK;
    }
    ADM_TRY(find_waste(attempt, pitch, &waste));
    if (waste > 0) {
        verdict_give(attempt->verdict, false, "that pitch still costs %" PRIu32 " %s", waste,
                     attempt->question->lab == 2 ? "misses" : "extra sectors");
    }
    for (uint64_t smaller = least; smaller < pitch && attempt->verdict->passed;
         smaller += FLOAT_BYTES) {
        ADM_TRY(find_waste(attempt, smaller, &waste));
        if (waste == 0) {
            verdict_give(attempt->verdict, false, "that works, but so does a smaller pitch");
        }
    }
    return ADAMEM_OK;
}

static bool is_buildable(const struct attempt *attempt, uint32_t line_bytes)
{
    const struct masks *wired = &attempt->question->wired;
    const uint64_t wired_bits = wired->count ? (DESIGN_SETS - 1) * attempt->question->step : 0;
    for (uint32_t i = 0; i < attempt->answer.count; i++) {
        const uint64_t mask = attempt->answer.items[i];
        if (mask % line_bytes != 0) {
            return verdict_give(attempt->verdict, false,
                                "0x%" PRIx64 " takes a bit within the line", mask);
        }
        if (adm_popcount(mask) > DESIGN_INPUTS) {
            return verdict_give(attempt->verdict, false, "0x%" PRIx64 " takes more than %d bits",
                                mask, DESIGN_INPUTS);
        }
        if ((mask & wired_bits) != wired->items[i]) {
            return verdict_give(attempt->verdict, false,
                                "0x%" PRIx64 " must take b%" PRIu32
                                ", and no other bit of the masks that you start from",
                                mask, adm_lowest_bit(wired->items[i]));
        }
    }
    return true;
}

static bool spreads_powers_of_two(const struct attempt *attempt)
{
    const uint64_t least = attempt->question->step;
    for (uint64_t stride = least; stride <= least << DESIGN_DOUBLINGS; stride *= 2) {
        const uint32_t used = gf2_stride_sets(&attempt->answer, adm_highest_bit(stride));
        if (used < DESIGN_SETS) {
            return verdict_give(attempt->verdict, false,
                                "a stride of %" PRIu64 " bytes reaches %" PRIu32 " of %d sets",
                                stride, used, DESIGN_SETS);
        }
    }
    return true;
}

static void check_tile(const struct attempt *attempt)
{
    const struct masks seen = gf2_restrict(&attempt->answer, attempt->question->tile);
    if (gf2_rank(&seen) < DESIGN_MASKS) {
        verdict_give(attempt->verdict, false, "the tile reaches %d of %d sets",
                     1 << gf2_rank(&seen), DESIGN_SETS);
    }
}

/* In a matrix with 32 columns, a diagonal steps one row down and one column to either side. */
static enum adamem_status check_diagonals(const struct attempt *attempt, uint32_t line_bytes)
{
    struct adamem_hash *hash;
    enum adamem_status status = gf2_make_hash(&attempt->answer, line_bytes, &hash, attempt->error);
    for (uint64_t columns = DESIGN_SETS - 1;
         columns <= DESIGN_SETS + 1 && status == ADAMEM_OK && attempt->verdict->passed;
         columns += 2) {
        const struct walk diagonal = {.stride_bytes = columns * attempt->question->step,
                                      .accesses = DIAGONAL_LOADS};
        struct spread spread = {0};
        status = stride_in_cache(hash, config_count(attempt->config, "l1.ways"), &diagonal, &spread,
                                 NULL, attempt->error);
        if (spread.misses) {
            verdict_give(attempt->verdict, false,
                         "a stride of %" PRIu64 " bytes puts %" PRIu32 " lines in one set",
                         diagonal.stride_bytes, spread.worst);
        }
    }
    adamem_hash_destroy(hash);
    return status;
}

static enum adamem_status check_design(const struct attempt *attempt)
{
    const uint32_t line_bytes = config_count(attempt->config, "memory.line_bytes");
    const enum question_kind kind = attempt->question->kind;
    if (!is_buildable(attempt, line_bytes) || !spreads_powers_of_two(attempt)) {
        return ADAMEM_OK;
    }
    if (kind == QUESTION_TILE) {
        check_tile(attempt);
    }
    return kind == QUESTION_DIAGONALS ? check_diagonals(attempt, line_bytes) : ADAMEM_OK;
}

static enum adamem_status check_witness(const struct attempt *attempt)
{
    const uint64_t *given = attempt->answer.items;
    const uint64_t addresses[] = {given[0], given[1], given[2], given[0] ^ given[1] ^ given[2]};
    uint32_t slices[4];
    struct adamem_map *map;
    ADM_TRY(adamem_map_create(attempt->config, &map, attempt->error));
    for (size_t i = 0; i < 4; i++) {
        struct adamem_location at = {.size = sizeof at};
        adamem_map_decode(map, addresses[i], &at);
        slices[i] = at.slice;
    }
    adamem_map_destroy(map);
    verdict_give(attempt->verdict,
                 slices[0] == slices[1] && slices[1] == slices[2] && slices[2] != slices[3],
                 "they are in slices %" PRIu32 ", %" PRIu32 " and %" PRIu32
                 ", and their XOR is in slice %" PRIu32,
                 slices[0], slices[1], slices[2], slices[3]);
    return ADAMEM_OK;
}

enum adamem_status lab_check(const struct question *question, const char *answer,
                             struct verdict *verdict, struct adamem_error *error)
{
    static const struct {
        enum adamem_status (*check)(const struct attempt *attempt);
        uint32_t numbers; /* in the answer */
        const char *preset;
    } kinds[] = {[QUESTION_WARP] = {check_warp, 2, "rtx4090"},
                 [QUESTION_ALIGNED_PITCH] = {check_pitch, 1, "rtx4090"},
                 [QUESTION_WALK] = {check_walk, 2, "teach-bits"},
                 [QUESTION_SPLIT_WALK] = {check_walk, 4, "teach-bits"},
                 [QUESTION_PADDED_PITCH] = {check_pitch, 1, "teach-bits"},
                 [QUESTION_STRIDES] = {check_design, DESIGN_MASKS, "teach-bits"},
                 [QUESTION_TILE] = {check_design, DESIGN_MASKS, "teach-bits"},
                 [QUESTION_DIAGONALS] = {check_design, DESIGN_MASKS, "teach-bits"},
                 [QUESTION_WITNESS] = {check_witness, 3, "rtx4090"}};
    struct attempt attempt = {.question = question, .verdict = verdict, .error = error};
    const uint32_t wanted = kinds[question->kind].numbers;
    if (gf2_parse(answer, &attempt.answer, error) != ADAMEM_OK) {
        verdict_give(verdict, false, "%.200s", error->message);
        return ADAMEM_OK;
    }
    if (attempt.answer.count != wanted) {
        verdict_give(verdict, false, "expected %" PRIu32 " %s, found %" PRIu32, wanted,
                     wanted == 1 ? "number" : "numbers", attempt.answer.count);
        return ADAMEM_OK;
    }
    verdict_give(verdict, true, "right");
    ADM_TRY(adamem_config_create(kinds[question->kind].preset, &attempt.config, error));
    const enum adamem_status status = kinds[question->kind].check(&attempt);
    adamem_config_destroy(attempt.config);
    return status;
}
