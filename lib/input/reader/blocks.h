/*
 * The resident blocks of a trace. A reader's `open_block` writes one, warp by warp:
 *
 *   adm_blocks_begin, { adm_blocks_warp, adm_blocks_add... }..., adm_blocks_end
 *
 * and its `next_batch` and `close_block` pass straight on. The start of each warp stays in memory
 * and the rest goes to a temporary file, so warps may have any length. Global pages are announced
 * as instructions are added, and batches of different blocks may be taken on different threads.
 * Of a block that the caller skips, instructions are only counted. After a failure, only closing
 * and destroying are allowed.
 */
#ifndef ADM_BLOCKS_H
#define ADM_BLOCKS_H

#include <adamem/run.h>

#define ADM_MAX_BLOCK_WARPS 64

struct adm_blocks;

enum adamem_status adm_blocks_create(struct adm_blocks **blocks, struct adamem_error *error);
/* Also frees the blocks that are still open. */
void adm_blocks_destroy(struct adm_blocks *blocks);

/* `warp_count` is at most ADM_MAX_BLOCK_WARPS. `block` must last until the end, and is filled. */
enum adamem_status adm_blocks_begin(struct adm_blocks *blocks, uint32_t warp_count,
                                    struct adamem_block *opening, struct adamem_error *error);
/* Starts a warp below `warp_count`: in any order, each at most once. Those left out are empty. */
enum adamem_status adm_blocks_warp(struct adm_blocks *blocks, uint32_t warp,
                                   struct adamem_error *error);
/*
 * Copies instructions and their lists of lanes; their operations must last, and only accesses may
 * have lists. ADAMEM_INVALID, with a message that names no file, means that the card has no more
 * frames.
 */
enum adamem_status adm_blocks_add(struct adm_blocks *blocks,
                                  const struct adamem_instruction *instructions, size_t count,
                                  struct adamem_error *error);
enum adamem_status adm_blocks_end(struct adm_blocks *blocks, struct adamem_error *error);

enum adamem_status adm_blocks_next_batch(struct adm_blocks *blocks, void *handle, uint32_t warp,
                                         struct adamem_batch *batch, struct adamem_error *error);
void adm_blocks_close(struct adm_blocks *blocks, void *handle);

#endif
