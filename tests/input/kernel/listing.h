/* Walks a kernel description warp by warp, without the model, and records what it issues. */
#ifndef ADM_TEST_LISTING_H
#define ADM_TEST_LISTING_H

#include <adamem/input.h>

#define LISTING_INSTRUCTIONS 512
#define LISTING_WORKS 16

struct listed {
    struct adamem_operation operation; /* without its text, which follows */
    char text[64];
    uint32_t mask;
    int32_t stride;
    uint64_t addresses[ADAMEM_LANES];
};

struct listing {
    /* Set by the caller; each may be zero. */
    const char *parameters[4];
    const char *kernels;
    uint64_t max_steps; /* works, blocks and instructions, after which it stops */
    void (*on_access)(void *context, uint32_t thread, const struct adamem_operation *operation,
                      uint64_t address);
    void *context;

    enum adamem_status status; /* ADAMEM_END if all went well */
    struct adamem_error error;
    char names[256];         /* of the works, each followed by a space */
    struct adamem_work work; /* the last, without its pointers */
    struct adamem_range ranges[LISTING_WORKS];
    unsigned warnings;
    uint64_t steps;
    uint64_t blocks;
    uint64_t instructions;
    uint64_t requests[ADAMEM_OP_FENCE + 1][ADAMEM_SPACE_LOCAL + 1];
    uint64_t lanes[ADAMEM_OP_FENCE + 1][ADAMEM_SPACE_LOCAL + 1];
    double progress;
    /* The first instructions, and a letter for each: see letter_of() in listing.c. */
    struct listed first[LISTING_INSTRUCTIONS];
    char letters[LISTING_INSTRUCTIONS + 1];
};

/* `listing` starts zeroed, but for what the caller sets. With NULL `text`, `name` is a path. */
void list_description(const char *name, const char *text, size_t bytes, struct listing *listing);
/* The same for a body that lacks the version line; valid until the next call. */
const struct listing *list_body(const char *body);
/* The nth instruction with that letter, counted from 0, or NULL. */
const struct listed *listed_at(const struct listing *listing, char letter, size_t nth);

#endif
