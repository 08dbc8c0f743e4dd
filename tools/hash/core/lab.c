/* The written questions of the labs, and how each kind of answer is checked. */
#include "lab.h"

#include <adamem/coalescer.h>
#include <adamem/map.h>

#include <inttypes.h>

#include "gf2.h"
#include "stride.h"
#include "support/text.h"

#define CARD "rtx4090"
#define TEACHING_CACHE "teach-bits"

enum {
    FLOAT_BYTES = 4,
    MATRIX_ROWS = 64, /* and the length of every walk */
    MAX_PITCH_BYTES = 1 << 20,
    DESIGN_MASKS = 5,
    DESIGN_INPUTS = 4
};

struct attempt {
    const struct task *task;
    struct adamem_config *config;
    struct masks answer;
    struct verdict *verdict;
    struct adamem_error *error;
};

struct task {
    struct lab_question question;
    const char *preset;
    enum adamem_status (*check)(const struct attempt *attempt);
    uint32_t numbers; /* in the answer */
    uint32_t bytes;   /* of a lane, or of a row without padding */
    uint64_t first;   /* address, or stride */
    uint64_t step;    /* between lanes, or the last stride */
};

bool verdict_give(struct verdict *verdict, bool passed, const char *format, ...)
{
    struct adm_text text = adm_text_over(verdict->feedback, sizeof verdict->feedback);
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
    verdict->passed = passed;
    return passed;
}

static void compare_pair(const struct attempt *attempt, const char *const names[2],
                         const uint32_t expected[2])
{
    const bool first = attempt->answer.items[0] == expected[0];
    const bool second = attempt->answer.items[1] == expected[1];
    if (first && second) {
        verdict_give(attempt->verdict, true, "right");
    } else {
        verdict_give(attempt->verdict, false, "the count of %s is wrong%s", names[first],
                     first || second ? "" : ", and so is the other");
    }
}

/* Counts the sectors, then the lines, of a whole warp's load. */
static enum adamem_status coalesce(const struct attempt *attempt, uint64_t address, uint64_t stride,
                                   uint32_t bytes, uint32_t counts[2])
{
    const struct adamem_coalescer_desc desc = {
        .size = sizeof desc,
        .line_bytes = config_count(attempt->config, "memory.line_bytes"),
        .sector_bytes = config_count(attempt->config, "memory.sector_bytes")};
    const struct adamem_access access = {.size = sizeof access,
                                         .bytes = bytes,
                                         .address = address,
                                         .mask = UINT32_MAX,
                                         .stride = (int64_t)stride};
    struct adamem_coalescer *coalescer;
    struct adamem_line lines[ADAMEM_MAX_LINES];
    const enum adamem_status status = adamem_coalescer_create(&desc, &coalescer, attempt->error);
    counts[0] = 0;
    counts[1] = status == ADAMEM_OK ? adamem_coalescer_split(coalescer, &access, lines) : 0;
    for (uint32_t i = 0; i < counts[1]; i++) {
        counts[0] += adm_popcount(lines[i].sectors);
    }
    adamem_coalescer_destroy(status == ADAMEM_OK ? coalescer : NULL);
    return status;
}

static enum adamem_status check_warp(const struct attempt *attempt)
{
    const struct task *task = attempt->task;
    uint32_t counts[2];
    const enum adamem_status status =
        coalesce(attempt, task->first, task->step, task->bytes, counts);
    compare_pair(attempt, (const char *const[]){"sectors", "lines"}, counts);
    return status;
}

static enum adamem_status walk(const struct attempt *attempt, uint64_t stride_bytes,
                               struct spread *spread)
{
    const struct walk column = {.stride_bytes = stride_bytes, .accesses = MATRIX_ROWS};
    *spread = (struct spread){0};
    return stride_in_gpu(attempt->config, LEVEL_L1, &column, spread, attempt->error);
}

static enum adamem_status check_walk(const struct attempt *attempt)
{
    struct spread spread;
    const enum adamem_status status = walk(attempt, attempt->task->first, &spread);
    compare_pair(attempt, (const char *const[]){"sets", "misses"},
                 (const uint32_t[]){spread.used, spread.misses});
    return status;
}

/* What a pitch wastes: in lab 1 sectors beyond the fewest possible, and in lab 2 misses. */
static enum adamem_status find_waste(const struct attempt *attempt, uint64_t pitch, uint32_t *waste)
{
    if (attempt->task->question.lab == 2) {
        struct spread spread;
        const enum adamem_status status = walk(attempt, pitch, &spread);
        *waste = spread.misses;
        return status;
    }
    uint32_t best[2], counts[2];
    enum adamem_status status = coalesce(attempt, 0, FLOAT_BYTES, FLOAT_BYTES, best);
    *waste = 0;
    for (uint64_t row = 0; row < MATRIX_ROWS && status == ADAMEM_OK; row++) {
        status = coalesce(attempt, row * pitch, FLOAT_BYTES, FLOAT_BYTES, counts);
        *waste += counts[0] - best[0];
    }
    return status;
}

static enum adamem_status check_pitch(const struct attempt *attempt)
{
    const uint64_t pitch = attempt->answer.items[0], least = attempt->task->bytes;
    uint32_t waste;
    if (pitch < least || pitch > MAX_PITCH_BYTES || pitch % FLOAT_BYTES != 0) {
        verdict_give(attempt->verdict, false, "a pitch is a multiple of %d, from %" PRIu64 " to %d",
                     FLOAT_BYTES, least, MAX_PITCH_BYTES);
        return ADAMEM_OK;
    }
    enum adamem_status status = find_waste(attempt, pitch, &waste);
    verdict_give(attempt->verdict, true, "right");
    if (waste > 0) {
        verdict_give(attempt->verdict, false, "that pitch still costs %" PRIu32 " %s", waste,
                     attempt->task->question.lab == 2 ? "misses" : "extra sectors");
    }
    for (uint64_t smaller = least;
         smaller < pitch && attempt->verdict->passed && status == ADAMEM_OK;
         smaller += FLOAT_BYTES) {
        status = find_waste(attempt, smaller, &waste);
        if (waste == 0) {
            verdict_give(attempt->verdict, false, "that works, but so does a smaller pitch");
        }
    }
    return status;
}

static bool is_buildable(const struct attempt *attempt, uint32_t line_bytes)
{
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
    }
    return true;
}

static void check_powers_of_two(const struct attempt *attempt)
{
    const uint32_t sets = UINT32_C(1) << DESIGN_MASKS;
    for (uint64_t stride = attempt->task->first; stride <= attempt->task->step; stride *= 2) {
        const uint32_t used = gf2_stride_sets(&attempt->answer, adm_highest_bit(stride));
        if (!verdict_give(attempt->verdict, used == sets,
                          "a stride of %" PRIu64 " bytes reaches %" PRIu32 " of %" PRIu32 " sets",
                          stride, used, sets)) {
            return;
        }
    }
    verdict_give(attempt->verdict, true, "right");
}

/* A diagonal steps one row down, and one line to the left or the right. */
static enum adamem_status check_diagonals(const struct attempt *attempt, uint32_t line_bytes)
{
    struct adamem_hash *hash;
    enum adamem_status status = gf2_make_hash(&attempt->answer, line_bytes, &hash, attempt->error);
    for (int side = -1; side <= 1 && status == ADAMEM_OK && attempt->verdict->passed; side += 2) {
        const struct walk diagonal = {
            .stride_bytes = (uint64_t)(attempt->task->bytes + side * (int64_t)line_bytes),
            .accesses = MATRIX_ROWS};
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
    if (!is_buildable(attempt, line_bytes)) {
        return ADAMEM_OK;
    }
    check_powers_of_two(attempt);
    return attempt->task->bytes ? check_diagonals(attempt, line_bytes) : ADAMEM_OK;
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

#define WARP(key, bytes, first, step)                                                              \
    {                                                                                              \
        {1, key,                                                                                   \
         "Lane i of 32 loads " #bytes " bytes at " #first " + " #step                              \
         " * i. How many sectors, and how many lines?"},                                           \
            CARD, check_warp, 2, bytes, first, step                                                \
    }
#define WALK(stride)                                                                               \
    {                                                                                              \
        {2, "stride_" #stride,                                                                     \
         "64 loads from address 0, " #stride                                                       \
         " bytes apart, are made twice in teach-bits. How many sets are used, and how many loads " \
         "miss the second time?"},                                                                 \
            TEACHING_CACHE, check_walk, 2, 0, stride, 0                                            \
    }

static const struct task tasks[] = {
    WARP("consecutive", 4, 0, 4),
    WARP("shifted", 4, 4, 4),
    WARP("broadcast", 4, 256, 0),
    WARP("field", 4, 0, 12),
    WARP("wide", 16, 64, 16),
    WARP("column", 4, 0, 4096),
    {{1, "pitch",
      "A matrix at address 0 has 64 rows of 1001 floats. What is the smallest row pitch, in bytes, "
      "with which the first 32 floats of every row take only 4 sectors?"},
     CARD,
     check_pitch,
     1,
     4004,
     0,
     0},
    WALK(128),
    WALK(256),
    WALK(512),
    WALK(1536),
    WALK(4096),
    WALK(4224),
    {{2, "pitch",
      "A matrix at address 0 has 64 rows of 1024 floats. What is the smallest row pitch, in bytes, "
      "with which a second walk down its first column never misses in teach-bits?"},
     TEACHING_CACHE,
     check_pitch,
     1,
     4096,
     0,
     0},
    {{3, "strides",
      "Give 5 masks, each of at most 4 bits from bit 7 up, so that 32 loads from address 0 reach "
      "all 32 sets at every power-of-two stride from 128 bytes to 128 KiB."},
     TEACHING_CACHE,
     check_design,
     DESIGN_MASKS,
     0,
     128,
     131072},
    {{3, "diagonals",
      "Give 5 masks that do all that, and with which 64 loads from address 0, 3968 or 4224 bytes "
      "apart, put at most 4 lines in any set."},
     TEACHING_CACHE,
     check_design,
     DESIGN_MASKS,
     4096,
     128,
     131072},
    {{5, "witness",
      "Give three addresses in one L2 slice of the RTX 4090 whose XOR is in another slice."},
     CARD,
     check_witness,
     3,
     0,
     0,
     0}};

const struct lab_question *lab_question_at(size_t index)
{
    return index < ADM_COUNT(tasks) ? &tasks[index].question : NULL;
}

enum adamem_status lab_check(size_t index, const char *answer, struct verdict *verdict,
                             struct adamem_error *error)
{
    if (!lab_question_at(index)) {
        return adm_fail(error, ADAMEM_INVALID, "there is no question %zu", index);
    }
    struct attempt attempt = {.task = &tasks[index], .verdict = verdict, .error = error};
    const uint32_t wanted = attempt.task->numbers;
    if (gf2_parse(answer, &attempt.answer, error) != ADAMEM_OK) {
        verdict_give(verdict, false, "%.200s", error->message);
        return ADAMEM_OK;
    }
    if (attempt.answer.count != wanted) {
        verdict_give(verdict, false, "expected %" PRIu32 " %s, found %" PRIu32, wanted,
                     wanted == 1 ? "number" : "numbers", attempt.answer.count);
        return ADAMEM_OK;
    }
    ADM_TRY(adamem_config_create(attempt.task->preset, &attempt.config, error));
    const enum adamem_status status = attempt.task->check(&attempt);
    adamem_config_destroy(attempt.config);
    return status;
}
