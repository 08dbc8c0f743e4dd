/*
 * Why L1 and L2 missed, in total and by line. It follows the observer's steps, and shows each
 * cache's look-ups to a fully associative twin (<adamem/reuse.h>): one for each L1, and one for all
 * the slices of L2 together.
 */
#ifndef ADM_REPORT_MISSES_H
#define ADM_REPORT_MISSES_H

#include "report/hardware.h"

#include <adamem/observer.h>
#include <adamem/reuse.h>

enum adm_miss_level { ADM_MISSES_L1, ADM_MISSES_L2, ADM_MISS_LEVELS };

struct adm_miss_counts {
    struct adamem_reuse_counts at[ADM_MISS_LEVELS];
};

struct adm_misses;

/* NULL without memory. */
struct adm_misses *adm_misses_create(const struct adm_hardware *hardware);
void adm_misses_destroy(struct adm_misses *misses);
/* A piece of work starts. Its ranges and those of `options` must last until it ends. */
void adm_misses_start(struct adm_misses *misses, struct adamem_gpu *gpu,
                      const struct adamem_result *result, const struct adamem_run_options *options);
void adm_misses_step(struct adm_misses *misses, const struct adamem_step *step);
/* Adds what one site of the present work missed. */
void adm_misses_add_site(const struct adm_misses *misses, const struct adamem_site *site,
                         struct adm_miss_counts *sum);
/* The present work has ended. False if memory ran out during it. */
bool adm_misses_finish(struct adm_misses *misses);

json_t *adm_miss_counts_json(const struct adm_miss_counts *counts);
/* The counts of the work that has ended, with the miss-ratio curves. */
json_t *adm_misses_json(const struct adm_misses *misses);

#endif
