/*
 * Raw text: the lines of all warps mixed, which are sorted before the first block runs. It has no
 * end mark, so a cut shows only by warps that never reach the EXIT that others do.
 */
#include "input/accel_sim/body.h"

#include <inttypes.h>
#include <string.h>

static enum adamem_status sort(struct adm_body *body, struct adamem_error *error)
{
    ADM_TRY(adm_sorter_create(ADM_SORTER_BYTES, &body->sorter, error));
    enum adamem_status status = ADAMEM_OK;
    while (status == ADAMEM_OK && (status = adm_stream_fill(body->stream, error)) == ADAMEM_OK) {
        status = adm_lines_to_sorter(body->lines, body->stream, body->sorter, error);
    }
    if (status != ADAMEM_END) {
        return status;
    }
    if (adm_lines_saw_exit(body->lines) && !adm_is_exit(adm_lines_last(body->lines))) {
        return adm_stream_fail(body->stream, error,
                               "the file is cut off: its last instruction is not an EXIT");
    }
    body->sorted = true;
    return adm_sorter_finish(body->sorter, error);
}

static enum adamem_status end_kernel(const struct adm_body *body, struct adamem_error *error)
{
    if (body->unfinished_warps == 0) {
        return ADAMEM_END;
    }
    if (adm_lines_saw_exit(body->lines) && adm_body_lacks_blocks(body)) {
        return adm_stream_fail(body->stream, error,
                               "the file is cut off: blocks are missing, and %" PRIu64
                               " of the warps had no EXIT",
                               body->unfinished_warps);
    }
    adm_warn(body->input, body->stream, "unfinished-warps",
             "%" PRIu64 " of the warps had no EXIT; the file may be cut off",
             body->unfinished_warps);
    return ADAMEM_END;
}

static enum adamem_status take_warp(struct adm_body *body, struct adamem_error *error)
{
    const struct adm_warp_key key = *adm_sorter_peek(body->sorter);
    ADM_TRY(adm_blocks_warp(body->blocks, key.warp, error));
    const struct adamem_operation *previous = NULL;
    const struct adm_warp_key *next = NULL;
    do {
        struct adamem_instruction instruction;
        ADM_TRY(adm_sorter_take(body->sorter, &instruction, error));
        /* The two lines of an LDGSTS that is predicated off look the same. */
        bool second_line = previous && instruction.mask == 0 && instruction.operation == previous &&
                           (previous->flags & ADAMEM_OPERATION_ASYNC);
        if (!second_line) {
            ADM_TRY(adm_blocks_add(body->blocks, &instruction, 1, error));
        }
        previous = instruction.operation;
        next = adm_sorter_peek(body->sorter);
    } while (next && memcmp(next, &key, sizeof key) == 0);
    body->unfinished_warps += !adm_is_exit(previous);
    return ADAMEM_OK;
}

enum adamem_status adm_raw_block(struct adm_body *body, struct adamem_block *block,
                                 struct adamem_error *error)
{
    if (!body->sorted) {
        ADM_TRY(sort(body, error));
    }
    const struct adm_warp_key *next = adm_sorter_peek(body->sorter);
    if (!next) {
        return end_kernel(body, error);
    }
    memcpy(block->index, next->block, sizeof block->index);
    ADM_TRY(adm_blocks_begin(body->blocks, body->header.warps, block, error));
    while (next && memcmp(next->block, block->index, sizeof block->index) == 0) {
        ADM_TRY(adm_stream_locate(body->stream, take_warp(body, error), error));
        next = adm_sorter_peek(body->sorter);
    }
    return adm_blocks_end(body->blocks, error);
}
