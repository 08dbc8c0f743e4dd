/* Draws the numbers of the written questions, and puts them into words. */
#include "questions.h"

#include <inttypes.h>

#include "support/scan.h"
#include "support/text.h"

enum { MAX_ID_LENGTH = 64 };
/* The questions are about the preset teach-bits, and name these figures in their handouts. */
enum { LINE = 128, SETS = 32, WAYS = 4, FLOAT = 4 };

static void word_design(const struct question *question, struct adm_text *text)
{
    const uint64_t stride = question->step, tile = question->tile;
    if (question->kind == QUESTION_STRIDES) {
        adm_text_add(text,
                     "Give 5 masks, each of at most 4 bits from bit 7 up, so that 32 loads from "
                     "address 0 reach all 32 sets at every power-of-two stride from %" PRIu64
                     " bytes to %" PRIu64 " KiB.",
                     stride, (stride << DESIGN_DOUBLINGS) / 1024);
    } else if (question->kind == QUESTION_TILE) {
        /* The tile's bits are two runs. Adding its lowest bit carries through the first. */
        const uint64_t across = tile & (0 - tile), rows = tile & (tile + across);
        adm_text_add(text,
                     "Give 5 masks that meet 'strides', and with which a tile reaches all 32 sets "
                     "too: the loads at %" PRIu64 " * i + %" PRIu64 " * j, for i below %d and j "
                     "below %d.",
                     across, rows & (0 - rows), 1 << adm_popcount(tile ^ rows),
                     1 << adm_popcount(rows));
    } else {
        adm_text_add(text,
                     "Give 5 masks that %s, and with which 64 loads from address 0, %" PRIu64
                     " or %" PRIu64 " bytes apart, put at most 4 lines in any set.",
                     question->wired.count ? "spread the strides of 'strides'" : "do all that",
                     (SETS - 1) * stride, (SETS + 1) * stride);
    }
    for (uint32_t i = 0; i < question->wired.count && !tile; i++) {
        adm_text_add(text, "%sb%" PRIu32 "%s", i ? ", " : " Start from the masks ",
                     adm_lowest_bit(question->wired.items[i]),
                     i + 1 < DESIGN_MASKS ? "" : ", in that order, and add only other bits.");
    }
}

/* Writes the prompt, and returns the lab that asks it. */
static uint32_t word(const struct question *question, struct adm_text *text)
{
    const bool in_lab_1 = question->kind == QUESTION_ALIGNED_PITCH;
    switch (question->kind) {
    case QUESTION_WARP:
        adm_text_add(text,
                     "Lane i of %" PRIu32 " loads %" PRIu32 " bytes at %" PRIu64 " + %" PRIu64
                     " * i. How many sectors, and how many lines?",
                     question->count, question->bytes, question->first, question->step);
        return 1;
    case QUESTION_WALK:
    case QUESTION_SPLIT_WALK:
        adm_text_add(text,
                     "%" PRIu32 " loads from address 0, %" PRIu64 " bytes apart, are made twice in "
                     "teach-bits. How many sets are used, and how many %s?",
                     question->count, question->step,
                     question->kind == QUESTION_WALK
                         ? "loads miss the second time"
                         : "compulsory, capacity and conflict misses are there in all");
        return 2;
    case QUESTION_ALIGNED_PITCH:
    case QUESTION_PADDED_PITCH:
        adm_text_add(text,
                     "A matrix at address 0 has %" PRIu32 " rows of %" PRIu32
                     " floats. What is the "
                     "smallest row pitch, in bytes, with which %s?",
                     question->count, question->bytes / FLOAT,
                     in_lab_1 ? "the first 32 floats of every row take only 4 sectors"
                              : "a second walk down its first column never misses in teach-bits");
        return in_lab_1 ? 1 : 2;
    case QUESTION_WITNESS:
        adm_text_add(text, "Give three addresses in one L2 slice of the RTX 4090 whose XOR is in "
                           "another slice.");
        return 5;
    default:
        word_design(question, text);
        return 3;
    }
}

static struct question *add(struct questions *all, const char *key, enum question_kind kind,
                            uint32_t count, uint64_t step)
{
    struct question *question = &all->items[all->count++];
    *question = (struct question){.key = key, .kind = kind, .count = count, .step = step};
    return question;
}

static void add_warp(struct questions *all, const char *key, uint32_t lanes, uint32_t bytes,
                     uint64_t first, uint64_t step)
{
    struct question *question = add(all, key, QUESTION_WARP, lanes, step);
    question->bytes = bytes;
    question->first = first;
}

static void add_common(struct questions *all)
{
    add_warp(all, "consecutive", 32, 4, 0, 4);
    add_warp(all, "shifted", 32, 4, 4, 4);
    add_warp(all, "broadcast", 32, 4, 256, 0);
    add_warp(all, "field", 32, 4, 0, 12);
    add_warp(all, "wide", 32, 16, 64, 16);
    add_warp(all, "column", 32, 4, 0, 4096);
    add(all, "pitch", QUESTION_ALIGNED_PITCH, 64, 0)->bytes = 1001 * FLOAT;
    add(all, "stride_128", QUESTION_WALK, 64, 128);
    add(all, "stride_256", QUESTION_WALK, 64, 256);
    add(all, "stride_512", QUESTION_WALK, 64, 512);
    add(all, "stride_1536", QUESTION_WALK, 64, 1536);
    add(all, "stride_4096", QUESTION_WALK, 64, 4096);
    add(all, "stride_4224", QUESTION_WALK, 64, 4224);
    add(all, "pitch", QUESTION_PADDED_PITCH, 64, 0)->bytes = 1024 * FLOAT;
    add(all, "strides", QUESTION_STRIDES, 0, LINE);
    add(all, "diagonals", QUESTION_DIAGONALS, 0, LINE);
}

/* C leaves the order of a call's arguments open, so no statement below draws twice. */
static uint32_t between(uint64_t *random, uint32_t least, uint32_t most)
{
    return least + random_draw(random) % (most - least + 1);
}

static uint32_t odd_number(uint64_t *random)
{
    return 2 * between(random, 1, 15) + 1;
}

static void add_own_warp(struct questions *all, uint64_t *random, const char *key, uint32_t bytes,
                         uint32_t offset, uint32_t step)
{
    const uint32_t lanes = between(random, 17, 32);
    add_warp(all, key, lanes, bytes, LINE * between(random, 1, 15) + offset, step);
}

static void add_own_lab_1(struct questions *all, uint64_t *random)
{
    const uint32_t bytes = 8U << between(random, 0, 1);
    const uint32_t sparse_step = 8 * between(random, 4, 15) + 4;
    const uint32_t floats = 8 * between(random, 80, 400);
    add_own_warp(all, random, "consecutive", bytes, 0, bytes);
    add_own_warp(all, random, "shifted", 8, 8 * (2 * between(random, 0, 7) + 1), 8);
    add_own_warp(all, random, "field", 4, 4, 8 * between(random, 1, 3) + 4);
    add_own_warp(all, random, "wide", 16, 16 * (2 * between(random, 0, 3) + 1), 16);
    add_own_warp(all, random, "sparse", 4, 0, sparse_step);
    add_own_warp(all, random, "column", 4, 0, 4096 * between(random, 1, 8));
    add(all, "pitch", QUESTION_ALIGNED_PITCH, 64, 0)->bytes =
        (floats + between(random, 1, 7)) * FLOAT;
}

/* A walk that visits `sets` sets in turn, with a length from `least` to `most`. */
static void add_own_walk(struct questions *all, uint64_t *random, const char *key, uint32_t sets,
                         uint32_t least, uint32_t most)
{
    const uint32_t stride = odd_number(random) * (SETS / sets) * LINE;
    add(all, key, QUESTION_SPLIT_WALK, between(random, least, most), stride);
}

static void add_own_lab_2(struct questions *all, uint64_t *random)
{
    const uint32_t lines = SETS * WAYS;
    const uint32_t few = 4U << between(random, 0, 2), some = 8U << between(random, 0, 1);
    const uint32_t row_bytes = 1024U << between(random, 0, 1);
    /* A walk that fits, and two in which every set that they reach overflows. */
    add_own_walk(all, random, "walk_a", SETS, SETS + 1, lines);
    add_own_walk(all, random, "walk_b", 1, WAYS + 1, lines);
    add_own_walk(all, random, "walk_c", few, (WAYS + 1) * few, lines);
    /* One that is too long for any cache of this size, and two that overflow only some sets. */
    add_own_walk(all, random, "walk_d", SETS, lines + SETS, 3 * lines);
    add_own_walk(all, random, "walk_e", some, WAYS * some + 1, (WAYS + 1) * some - 1);
    add_own_walk(all, random, "walk_f", SETS, lines + 1, lines + SETS - 1);
    add(all, "pitch", QUESTION_PADDED_PITCH, 64, 0)->bytes = odd_number(random) * row_bytes;
}

/* The masks of a bit field, in a random order. */
static struct masks shuffled_field(uint64_t *random, uint64_t lowest_bit)
{
    struct masks field = {.count = DESIGN_MASKS};
    for (uint32_t i = 0; i < DESIGN_MASKS; i++) {
        const uint32_t place = between(random, 0, i);
        field.items[i] = field.items[place];
        field.items[place] = lowest_bit << i;
    }
    return field;
}

/*
 * Every student's strides and diagonals are the common ones, with the address shifted and the masks
 * reordered. Every tile has exactly two bits that are 5 or 10 apart, so the textbook fold reaches
 * half of the sets, and one more bit in one mask mends that.
 */
static void add_own_lab_3(struct questions *all, uint64_t *random)
{
    static const uint32_t gaps[] = {1, 4, 6, 9};
    const uint64_t stride = (uint64_t)LINE << between(random, 0, 3);
    const struct masks wired = shuffled_field(random, stride);
    const uint32_t gap = gaps[between(random, 0, 3)], low_bits = between(random, 2, 3);
    const uint64_t shape = adm_low_bits(low_bits) | adm_low_bits(DESIGN_MASKS - low_bits)
                                                        << (low_bits + gap);
    add(all, "strides", QUESTION_STRIDES, 0, stride)->wired = wired;
    struct question *tile = add(all, "tile", QUESTION_TILE, 0, stride);
    tile->wired = wired;
    tile->tile = shape * stride << between(random, 0, DESIGN_DOUBLINGS - gap);
    add(all, "diagonals", QUESTION_DIAGONALS, 0, stride)->wired = shuffled_field(random, stride);
}

/* The FNV-1a hash of the id in lower case. */
static bool seed_of(const char *student, uint64_t *seed)
{
    *seed = UINT64_C(0xcbf29ce484222325);
    for (const char *at = student; *at; at++) {
        if (!adm_is_letter(*at) && !strchr("0123456789._@+-", *at)) {
            return false;
        }
        *seed =
            (*seed ^ (uint8_t)(adm_is_letter(*at) ? *at | 0x20 : *at)) * UINT64_C(0x100000001b3);
    }
    return strlen(student) <= MAX_ID_LENGTH;
}

enum adamem_status questions_make(const char *student, struct questions *questions,
                                  struct adamem_error *error)
{
    uint64_t random;
    questions->count = 0;
    if (!student || !*student) {
        add_common(questions);
    } else if (seed_of(student, &random)) {
        add_own_lab_1(questions, &random);
        add_own_lab_2(questions, &random);
        add_own_lab_3(questions, &random);
    } else {
        return adm_fail(error, ADAMEM_INVALID,
                        "a student's id has up to %d characters, from a to z, 0 to 9 and . _ @ + -",
                        MAX_ID_LENGTH);
    }
    add(questions, "witness", QUESTION_WITNESS, 0, 0);
    for (size_t i = 0; i < questions->count; i++) {
        struct question *question = &questions->items[i];
        struct adm_text prompt = adm_text_over(question->prompt, sizeof question->prompt);
        question->lab = word(question, &prompt);
    }
    return ADAMEM_OK;
}

const struct question *questions_find(const struct questions *questions, uint64_t lab,
                                      const char *key, size_t length)
{
    for (size_t i = 0; i < questions->count; i++) {
        const struct question *question = &questions->items[i];
        if (question->lab == lab && strlen(question->key) == length &&
            strncmp(question->key, key, length) == 0) {
            return question;
        }
    }
    return NULL;
}
