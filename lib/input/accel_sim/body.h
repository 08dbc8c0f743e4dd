/* The instructions of one traced kernel, block by block, from each of the three layouts. */
#ifndef ADM_ACCEL_SIM_BODY_H
#define ADM_ACCEL_SIM_BODY_H

#include "input/accel_sim/lines.h"

struct adm_tracez;

struct adm_body {
    struct adm_input *input;
    struct adm_stream *stream;
    struct adm_header header;
    struct adm_lines *lines;
    struct adm_blocks *blocks;
    uint64_t blocks_read;

    struct adm_sorter *sorter; /* raw */
    bool sorted;
    uint64_t unfinished_warps;

    struct adm_tracez *tracez;
};

/* Each writes the next block to `blocks` and fills `block`; ADAMEM_END after the last. */
enum adamem_status adm_grouped_block(struct adm_body *body, struct adamem_block *block,
                                     struct adamem_error *error);
enum adamem_status adm_raw_block(struct adm_body *body, struct adamem_block *block,
                                 struct adamem_error *error);
enum adamem_status adm_tracez_block(struct adm_body *body, struct adamem_block *block,
                                    struct adamem_error *error);

double adm_tracez_progress(const struct adm_tracez *tracez);
void adm_tracez_destroy(struct adm_tracez *tracez);

/* Whether the header's grid has more blocks than were read. */
static inline bool adm_body_lacks_blocks(const struct adm_body *body)
{
    const uint32_t *grid = body->header.grid;
    return body->blocks_read / grid[0] / grid[1] < grid[2];
}

#endif
