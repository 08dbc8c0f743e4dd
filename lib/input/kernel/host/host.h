/*
 * A description as the host program of compiled kernels: it loads their listings, passes their
 * arguments, and owns the memory in which values pass from one launch to the next.
 *
 *   modules.c     listings, and the kernels decoded from them
 *   arguments.c   numbers, addresses and structs as the bytes of parameters and variables
 *   host.c        launches, and the plan of what each must execute
 */
#ifndef ADM_KERNEL_HOST_H
#define ADM_KERNEL_HOST_H

#include "input/kernel/lower/lower.h"
#include "input/sass/execute/launch.h"

#define ADM_HOST_MAX_MODULES 256

struct adm_decoded_kernel {
    struct adm_kernel kernel;
    struct adm_decoded_kernel *next;
};

struct adm_module {
    const char *path;
    struct adm_listing listing;
    struct adm_decoded_kernel *kernels;
    struct adm_module *next;
};

/* A __constant__ or __device__ declaration: a value for the listings' variable of that name. */
struct adm_variable {
    const char *name;
    struct adm_place place;
    const struct adm_contents *contents; /* of an array */
    const uint8_t *data;                 /* or else its bytes */
    size_t bytes;
    const struct adm_module *written_to; /* last */
    struct adm_variable *next;           /* that was declared later */
};

/* It starts zeroed. */
struct adm_host {
    struct adm_module *modules;
    uint32_t module_count;
    struct adm_variable *variables;
    struct adm_memory memory;
    struct adm_formula_fault contents_fault; /* of the first global array that has one */
};

struct adm_item;

/* These end the compilation at a mistake. */
void adm_host_add_array(struct adm_host *host, struct adm_lowering *lowering,
                        const struct adm_array *array);
void adm_host_add_variable(struct adm_host *host, struct adm_lowering *lowering,
                           const struct adm_syntax *declaration);
/* For a work whose grid and block are set. */
struct adm_launch *adm_host_launch(struct adm_host *host, struct adm_lowering *lowering,
                                   const struct adm_syntax *syntax, struct adamem_work *work);
/* After the last launch: gives the compiled ones their ranges, and decides what they execute. */
void adm_host_finish(struct adm_host *host, struct adm_compiler *compiler, struct adm_item *items,
                     uint32_t item_count);
void adm_host_free(struct adm_host *host);

/* modules.c */
struct adm_module *adm_host_module(struct adm_host *host, struct adm_compiler *compiler,
                                   const struct adm_syntax *path);
const struct adm_kernel *adm_module_kernel(struct adm_module *module, struct adm_lowering *lowering,
                                           const struct adm_syntax *launch);

/* arguments.c */
void adm_pass_arguments(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                        struct adm_launch *launch);
/* Writes a list in braces as a C struct, unless `out` is NULL. Gives its size. */
size_t adm_write_struct(struct adm_lowering *lowering, const struct adm_syntax *list, uint8_t *out);

#endif
