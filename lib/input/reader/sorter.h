/*
 * Regroups the interleaved instructions of many warps, in bounded memory: what does not fit goes to
 * a temporary file in TMPDIR. They come back by kernel, then block (x fastest), then warp, and each
 * warp's in the order of adding; a reader passes them on to "input/reader/blocks.h".
 *
 *   adm_sorter_add..., adm_sorter_finish, { adm_sorter_peek, adm_sorter_take }...
 */
#ifndef ADM_SORTER_H
#define ADM_SORTER_H

#include <adamem/run.h>

/* What readers pass as `memory_bytes`. The sorter takes up to about twice as much. */
#define ADM_SORTER_BYTES (UINT32_C(32) << 20)

struct adm_warp_key {
    uint32_t kernel;
    uint32_t block[3];
    uint32_t warp;
};

struct adm_sorter;

enum adamem_status adm_sorter_create(uint32_t memory_bytes, struct adm_sorter **sorter,
                                     struct adamem_error *error);
void adm_sorter_destroy(struct adm_sorter *sorter);

/* Copies the instruction and its list of lanes; its operation must last. */
enum adamem_status adm_sorter_add(struct adm_sorter *sorter, const struct adm_warp_key *key,
                                  const struct adamem_instruction *instruction,
                                  struct adamem_error *error);
enum adamem_status adm_sorter_finish(struct adm_sorter *sorter, struct adamem_error *error);

/* The key of the next instruction, valid until it is taken; NULL after the last. */
const struct adm_warp_key *adm_sorter_peek(const struct adm_sorter *sorter);
/* Takes it. Its list of lanes is valid until the next call. */
enum adamem_status adm_sorter_take(struct adm_sorter *sorter,
                                   struct adamem_instruction *instruction,
                                   struct adamem_error *error);
/* The share that has been taken, 0 to 1. */
double adm_sorter_progress(const struct adm_sorter *sorter);

#endif
