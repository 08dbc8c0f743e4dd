/* Runs a program for each warp of the resident blocks, one small batch at a time. */
#ifndef ADM_KERNEL_GENERATOR_H
#define ADM_KERNEL_GENERATOR_H

#include "input/kernel/execute/warp.h"
#include "support/arena.h"

struct adm_resident_block;

/* Blocks are reused, so memory follows what is resident. It starts zeroed. */
struct adm_generator {
    const char *file;
    const struct adm_program *program;
    struct adm_arena memory;
    struct adm_resident_block *spare_blocks;
    uint32_t warp_count;
    uint32_t batch_capacity;
    uint32_t list_capacity;
    uint32_t row_capacity;
    uint32_t next_index[3];
    struct adm_lanes (*threads)[3]; /* threadIdx, by warp and axis */
    uint32_t wrap_line;             /* the highest among the warps of the blocks that have closed */
};

/* Starts a launch. All blocks of the one before must be closed. */
enum adamem_status adm_generator_start(struct adm_generator *generator,
                                       const struct adm_program *program,
                                       struct adamem_error *error);
/* These are what a source's functions of the same names do. sm/rows.h explains `takes_rows`. */
enum adamem_status adm_generator_open_block(struct adm_generator *generator,
                                            struct adamem_block *block, struct adamem_error *error);
enum adamem_status adm_generator_next_batch(struct adm_generator *generator, void *handle,
                                            uint32_t warp, struct adamem_batch *batch,
                                            bool takes_rows, struct adamem_error *error);
void adm_generator_close_block(struct adm_generator *generator, void *handle);

#endif
