/*
 * The course's written questions. Each student's id draws its own numbers for labs 1 to 3, from
 * ranges within which a question takes the same steps. Without an id they are the common questions.
 * Answer files hold only the id, so an id must give the same questions in every release.
 */
#ifndef HASH_QUESTIONS_H
#define HASH_QUESTIONS_H

#include "gf2.h"

#define LAB_COUNT 5 /* lab 4 asks only for a program */
#define MAX_QUESTIONS 18
#define DESIGN_MASKS 5
#define DESIGN_INPUTS 4     /* the most bits that one mask may take */
#define DESIGN_DOUBLINGS 10 /* from the smallest stride of a design to its largest */
#define DIAGONAL_LOADS 64

enum question_kind {
    QUESTION_WARP, /* sectors and lines of `count` lanes of `bytes`, at `first` + `step` * i */
    QUESTION_ALIGNED_PITCH, /* the least pitch at which `count` rows of `bytes` waste no sector */
    QUESTION_WALK,          /* sets and second-walk misses of `count` loads, `step` apart */
    QUESTION_SPLIT_WALK,    /* sets, and the three kinds of miss of both walks */
    QUESTION_PADDED_PITCH,  /* the least pitch at which a column of `count` rows stays cached */
    QUESTION_STRIDES,       /* masks that spread each power-of-two stride from `step` up */
    QUESTION_TILE,          /* masks that also spread the addresses made of the bits of `tile` */
    QUESTION_DIAGONALS,     /* masks that also spread the strides of 31 and 33 times `step` */
    QUESTION_WITNESS        /* three addresses that show the slice function not to be linear */
};

struct question {
    const char *key;
    enum question_kind kind;
    uint32_t count, bytes;
    uint64_t first, step, tile;
    struct masks wired; /* the bit that each mask of a design must keep to itself; or none */
    uint32_t lab;
    char prompt[400];
};

struct questions {
    struct question items[MAX_QUESTIONS];
    size_t count;
};

/* Those of all labs. `student` is an id in either case, or NULL or "" for the common questions. */
enum adamem_status questions_make(const char *student, struct questions *questions,
                                  struct adamem_error *error);
/* NULL if the lab has no question of that key, which has `length` characters. */
const struct question *questions_find(const struct questions *questions, uint64_t lab,
                                      const char *key, size_t length);

#endif
