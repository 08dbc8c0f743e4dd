/*
 * Accel-Sim's instruction lines. Each form ("input/accel_sim/form.h") is decoded once and kept with
 * its text and the form that followed it, so that most lines cost one comparison.
 */
#ifndef ADM_ACCEL_SIM_LINES_H
#define ADM_ACCEL_SIM_LINES_H

#include "input/accel_sim/header.h"
#include "input/reader/blocks.h"
#include "input/reader/sorter.h"

struct adm_lines;

/* The lines of one kernel. Its operations last until this is destroyed. */
enum adamem_status adm_lines_create(struct adm_input *input, const struct adm_header *header,
                                    struct adm_lines **lines, struct adamem_error *error);
void adm_lines_destroy(struct adm_lines *lines);

/* Call it before the lines of each warp of a grouped trace. */
void adm_lines_start_warp(struct adm_lines *lines);
/* Takes lines from the stream's window into the present warp, until it or `left` runs out. */
enum adamem_status adm_lines_to_blocks(struct adm_lines *lines, struct adm_stream *stream,
                                       uint64_t *left, struct adm_blocks *blocks,
                                       struct adamem_error *error);
/* Takes raw lines until the window runs out (ADAMEM_OK) or a header starts (ADAMEM_END). */
enum adamem_status adm_lines_to_sorter(struct adm_lines *lines, struct adm_stream *stream,
                                       struct adm_sorter *sorter, struct adamem_error *error);

/* The operation of the last line, or NULL. */
const struct adamem_operation *adm_lines_last(const struct adm_lines *lines);
/* Whether any line so far was an EXIT. */
bool adm_lines_saw_exit(const struct adm_lines *lines);
bool adm_is_exit(const struct adamem_operation *operation);

#endif
