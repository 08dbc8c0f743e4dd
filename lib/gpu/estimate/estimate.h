/*
 * An estimate times samples of a kernel with the whole model, and gives the work that it leaves out
 * the samples' time per instruction. There is a way for each kind of length:
 *
 *   many blocks     short_blocks.c   skips most of them
 *   long blocks     long_blocks.c    also cuts the middle out of those that it times
 *   many launches   launches.c       skips those that are like earlier ones
 *   many accesses   streams.c        only warms the caches with most of a trace without warps
 */
#ifndef ADM_ESTIMATE_H
#define ADM_ESTIMATE_H

#include "gpu/estimate/sampler.h"

/* The error that extrapolation has even between samples that agree. Fitted to exact runs. */
#define ADM_LEAST_ERROR 0.04

/* The state of one kernel's estimate. Its sum is the run's `tally`. */
struct adm_estimate {
    struct adm_run *run;
    struct adm_sampler sampler;
    uint64_t blocks;    /* in the grid */
    uint64_t wave;      /* blocks that are resident at once */
    bool running;       /* the dispatcher is */
    uint64_t slice_ps;  /* that the model runs between two looks at it */
    uint64_t effort;    /* so far: see adm_estimate_slice() */
    uint64_t l2_intake; /* the sectors that the kernel has brought into L2, at most */
    double left_out_ps;
    double left_out_instructions;
    double scatter;  /* how far the latest samples were from their neighbours, as a share */
    double variance; /* of the time, in ps squared */
};

/* Has the dispatcher take blocks from the sampler. */
enum adamem_status adm_estimate_dispatch(struct adm_estimate *estimate);
/*
 * Runs the model for a few milliseconds of the host's time. `effort` counts what that costs, in
 * warp instructions, of which a request to L2 is worth ten.
 */
enum adamem_status adm_estimate_slice(struct adm_estimate *estimate);
uint64_t adm_effort_of(const struct adm_tally *sample);
enum adamem_status adm_estimate_finish(struct adm_estimate *estimate);
/* Adds what was timed since the last call to the sum, and to `sample` unless that is NULL. */
void adm_estimate_read(struct adm_estimate *estimate, struct adm_tally *sample);

/* The largest load on a resource that each SM has of its own, or else on one that they share. */
double adm_busiest_share(const struct adm_run *run, const struct adm_tally *sample, bool of_an_sm);
double adm_dram_share(const struct adm_run *run, const struct adm_tally *sample);
/* The sectors that a sample may have brought into L2. */
uint64_t adm_l2_intake(const struct adm_tally *sample);
/* Whether the sample's pace will last as L2 fills, once `intake` sectors have gone into it. */
bool adm_l2_has_settled(const struct adm_run *run, const struct adm_tally *sample, uint64_t intake);

double adm_ps_per_instruction(const struct adm_tally *sample);
/* Adds left-out work to the sum as so much more of `sample`, and returns its time. */
double adm_estimate_extend(struct adm_estimate *estimate, const struct adm_tally *sample,
                           const struct adm_left_out *left_out, double share);
/* The same for skipped blocks that lie between two samples. */
void adm_estimate_bridge(struct adm_estimate *estimate, const struct adm_tally *before,
                         const struct adm_tally *after, const struct adm_left_out *left_out);
/* Skips blocks, and counts as many of them as a little effort allows. */
enum adamem_status adm_estimate_skip(struct adm_estimate *estimate, uint64_t blocks,
                                     const struct adm_tally *like, struct adm_left_out *left_out);
/* The same, but the blocks pass through the caches. */
enum adamem_status adm_estimate_warm(struct adm_estimate *estimate, uint64_t blocks,
                                     const struct adm_tally *like, struct adm_left_out *left_out);
/* Adds a standard error of the time. */
void adm_estimate_doubt(struct adm_estimate *estimate, double ps);

/* Each goes on with a kernel that is running, to its end. */
enum adamem_status adm_estimate_short_blocks(struct adm_estimate *estimate);
enum adamem_status adm_estimate_long_blocks(struct adm_estimate *estimate);
/* Estimates the present kernel by itself. */
enum adamem_status adm_estimate_kernel(struct adm_run *run);

#endif
