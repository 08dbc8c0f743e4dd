/* A compiled kernel description: its launches and uploads, in order, and its parameters. */
#ifndef ADM_KERNEL_DESCRIPTION_H
#define ADM_KERNEL_DESCRIPTION_H

#include "input/kernel/host/host.h"
#include "support/arena.h"

#include <adamem/input.h>

/* A launch, an upload (a program with no steps), or the end of a repeat. */
struct adm_item {
    struct adm_program program;
    struct adm_launch *compiled; /* then the program is only its `work` */
    struct adm_place place;
    struct adm_item *repeat_from; /* NULL unless it ends a repeat */
    uint64_t repeats;
    uint64_t repeats_done;
    struct adm_item *next;
};

struct adm_parameter {
    const char *name;
    const struct adm_parameter *next;
};

struct adm_description {
    struct adm_arena memory; /* the owner frees both, also after a failure */
    struct adm_host host;
    struct adm_item *items;
    const struct adm_parameter *parameters;
    double block_count; /* of all launches, repeats included */
};

/* Compiles a terminated text into a zeroed description. */
enum adamem_status adm_description_compile(struct adm_description *description,
                                           struct adm_input *input, const char *text,
                                           struct adamem_error *error);

#endif
