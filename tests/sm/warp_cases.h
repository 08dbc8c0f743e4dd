/* Warp accesses for the coalescer's and the shared-memory banks' tests: measured and random. */
#ifndef ADM_TEST_WARP_CASES_H
#define ADM_TEST_WARP_CASES_H

#include <adamem/adamem.h>

#include <stdio.h>

struct warp_case {
    struct adamem_access access; /* points into `lanes` */
    uint64_t lanes[ADAMEM_LANES];
    char pattern[64];
    /* Nsight Compute's counters on an H200 */
    uint64_t sectors, tag_wavefronts, l2_requests, l2_sectors, shared_wavefronts, shared_conflicts;
};

FILE *open_measured_cases(void);
/* Reads the next row of one space; false at the end. */
bool next_measured_case(FILE *file, enum adamem_space space, struct warp_case *row);

/* A number below `bound` that moves `seed` on. */
uint64_t draw(uint64_t *seed, uint64_t bound);
/* Fills `access` and every lane of `lanes`, favouring the shapes that have fast paths. */
void draw_case(uint64_t *seed, struct warp_case *drawn);

#endif
