/* The interpreter: it walks one warp through a program until a batch is full. */
#ifndef ADM_KERNEL_WARP_H
#define ADM_KERNEL_WARP_H

#include "input/kernel/execute/lanes.h"

#define ADM_WRAP_ADVICE                                                                            \
    "integers here have 64 bits, so write the mask, as in '& 0xffffffff', or launch the kernel "   \
    "compiled"

/* A running warp's values. */
struct adm_frame {
    struct adm_frame *next_spare;
    int64_t (*rooms)[ADAMEM_LANES]; /* for each slot's list; untouched if it never has one */
    struct adm_lanes slots[];
};

struct adm_warp {
    struct adm_frame *frame; /* NULL before its first batch and after its last */
    uint32_t position;
    uint32_t alive;     /* the lanes that have not returned */
    uint32_t wrap_line; /* where C would first have wrapped one of its values, or 0 */
    struct adamem_instruction *instructions;
    uint64_t (*lists)[ADAMEM_LANES];
    struct adm_rows *rows; /* room for as many as a batch has accesses */
};

/* What a warp needs to know beyond its own state. */
struct adm_warp_setting {
    const char *file;
    const struct adm_program *program;
    const uint32_t *block;           /* blockIdx */
    const struct adm_lanes *threads; /* threadIdx, by axis */
    uint32_t warp;
    uint32_t batch_capacity;
    uint32_t list_capacity;
    bool takes_rows; /* the caller knows ADM_STRIDE_ROWS */
};

/* Fills the warp's `instructions`, and gives their number in `count`. */
enum adamem_status adm_warp_run(struct adm_warp *warp, const struct adm_warp_setting *setting,
                                uint32_t *count, struct adamem_error *error);

#endif
