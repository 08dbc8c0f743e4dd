/* --follow: the journey of one instruction or access, from an observer's steps. */
#ifndef RUN_JOURNEY_H
#define RUN_JOURNEY_H

#include "cli/options.h"
#include "tool_json.h"

#include <adamem/observer.h>

/* By enum adamem_op and enum adamem_level. */
extern const char *const op_names[];
extern const char *const level_names[];

struct journey {
    const struct follow_choice *choice;
    uint64_t matches;
    uint64_t found[FOLLOW_TERMS]; /* as the chosen one has them */
    char *text;                   /* its opcode or statement; NULL in a stream */
    struct adamem_step *steps;    /* in time order */
    size_t count;
};

/* `kernel` is the running one's number, from 1. */
void journey_step(struct journey *journey, uint64_t kernel, const struct adamem_step *step);
/* Needs at least one step. */
json_t *journey_json(const struct journey *journey);
void journey_free(struct journey *journey);

#endif
