/*
 * A sampler stands between a kernel's source and the dispatcher, and leaves work out in two ways:
 *
 *   skip:  blocks  [timed] [timed] . . . . . . [timed] [timed]      whole blocks never start
 *   cut:   a warp  timed so far . . . . . . its last instructions   the middle of a long warp goes
 *
 * It counts the instructions that it leaves out, so that their time can be extrapolated.
 */
#ifndef ADM_SAMPLER_H
#define ADM_SAMPLER_H

#include "gpu/run.h"
#include "support/array.h"

/* Instructions that were left out. */
struct adm_left_out {
    double instructions;
    double accesses;    /* those of them that go to L1 */
    double sectors;     /* that those touch, roughly; only for a single block */
    double uncertainty; /* the standard error of `instructions`, if only some blocks were counted */
    bool ends_at_change; /* the blocks after these touch memory in another way */
};

struct adm_sampled_block {
    void *handle;
    size_t place;  /* in `resident` */
    bool cuttable; /* the sampler has a copy of each warp's batch, and no barrier counts threads */
    struct adm_left_out cut;
    struct adm_sampled_warp *warps;
};

struct adm_sampler {
    struct adm_run *run;
    uint32_t block_warps;
    uint64_t wave;   /* if not 0, a skip ends at a change, after a multiple of so many blocks */
    uint64_t opened; /* blocks, the skipped ones included */
    bool exhausted;  /* the source has no more */
    bool closed;     /* the dispatcher is told that there are no more */
    bool warms;      /* skipped blocks still pass through the caches, untimed */
    bool will_cut;   /* so new blocks must be cuttable */
    ADM_ARRAY(struct adm_sampled_block *) resident;
};

/* The source for the dispatcher. Once it has closed its blocks, free() `resident.items`. */
struct adamem_source adm_sampler_source(struct adm_sampler *sampler);
/*
 * Skips up to `count` blocks. It counts the instructions of at most `counted` of them, spread out,
 * or of all if they warm the caches or the kernel is needed whole.
 */
enum adamem_status adm_sampler_skip(struct adm_sampler *sampler, uint64_t count, uint64_t counted,
                                    struct adm_left_out *left_out);
/* Cuts every warp of the resident blocks that are cuttable, and fills in each block's `cut`. */
enum adamem_status adm_sampler_cut(struct adm_sampler *sampler, struct adm_left_out *left_out);

#endif
