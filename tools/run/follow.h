/* --follow: the journey of one instruction or access, from an observer's steps. */
#ifndef RUN_FOLLOW_H
#define RUN_FOLLOW_H

#include "grid.h"
#include "tool_json.h"

#include <adamem/observer.h>

enum follow_field {
    FOLLOW_KERNEL,
    FOLLOW_BLOCK,
    FOLLOW_WARP,
    FOLLOW_INSTRUCTION,
    FOLLOW_LINE,
    FOLLOW_PC,
    FOLLOW_FIELDS
};

struct follow_choice {
    bool chosen;
    bool given[FOLLOW_FIELDS];
    uint64_t wanted[FOLLOW_FIELDS];
    uint64_t nth; /* of those that match, from 1 */
};

struct journey {
    const struct follow_choice *choice;
    uint64_t matches;
    uint64_t found[FOLLOW_FIELDS]; /* as the chosen one has them */
    char *text;                    /* its opcode or statement; NULL in a stream */
    struct adamem_step *steps;     /* in time order */
    size_t count;
};

/* Returns TOOL_DONE, or TOOL_USAGE after a message. */
int follow_parse(const char *text, struct follow_choice *choice);

/* `kernel` is the running one's number, from 1. */
void journey_step(struct journey *journey, uint64_t kernel, const struct adamem_step *step);
/* These three need at least one step. The title is for free(). */
char *journey_title(const struct journey *journey);
void journey_grid(const struct journey *journey, struct grid *grid);
json_t *journey_json(const struct journey *journey);
void journey_free(struct journey *journey);

#endif
