/* One call of adamem_run(). */
#ifndef ADM_RUN_H
#define ADM_RUN_H

#include "gpu/tally.h"

/* What an estimate remembers of earlier launches. */
struct adm_launches {
    struct adm_hash_map kinds;
    uint64_t instructions; /* of the launches that were not skipped */
    uint64_t l2_intake;    /* the sectors that those brought into L2, at most */
    bool skipped_last;
};

struct adm_run {
    struct adamem_gpu *gpu;
    struct adamem_source source;
    struct adamem_run_options options;
    struct adamem_error error;
    bool source_failed; /* so `error` already says where in the input */
    uint64_t next_interval_ps;
    uint64_t effort; /* since `keep_going` was last asked */
    uint64_t tag;    /* of the last access of a stream */
    struct adm_meter meter;
    struct adm_launches launches;

    /* The present work. */
    struct adamem_work work;
    struct adm_arrays arrays;
    struct adamem_result result;
    struct adm_tally tally;
};

/* Adds some effort, in cycles or accesses, and now and then asks whether to go on. */
enum adamem_status adm_run_poll(struct adm_run *run, uint64_t effort);
/*
 * Runs the next window that has events, or goes to `limit_ps` if none comes by then. With no limit
 * and no event, the model is stuck.
 */
enum adamem_status adm_run_step(struct adm_run *run, uint64_t limit_ps, bool lock_step);
/* Lets time pass with nothing running. The meter leaves that time out. */
enum adamem_status adm_run_idle(struct adm_run *run, uint64_t time_ps);
/* The same for time that was estimated: the meter leaves out its refreshes too. */
enum adamem_status adm_run_jump(struct adm_run *run, uint64_t time_ps);

/* Each runs the present work, and adds it to `tally`. */
void adm_run_announce(const struct adm_run *run); /* calls `on_start` */
enum adamem_status adm_run_kernel(struct adm_run *run);
enum adamem_status adm_run_streams(struct adm_run *run);

/* Starts the present kernel's blocks, from `source`. */
enum adamem_status adm_run_dispatch(struct adm_run *run, const struct adamem_source *source);
/* Runs them to their end, or to `limit_ps`. ADAMEM_BUSY if any are left. */
enum adamem_status adm_run_blocks(struct adm_run *run, uint64_t limit_ps);
/* Runs all of the present kernel's blocks in no time. */
enum adamem_status adm_run_untimed(struct adm_run *run);

/* The bytes that shared memory takes from L1 while so many blocks of a kernel are resident. */
uint64_t adm_carveout_bytes(const struct adamem_gpu *gpu, const struct adamem_work *kernel,
                            uint32_t blocks_per_sm);

#endif
