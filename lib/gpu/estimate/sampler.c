#include "gpu/estimate/sampler.h"

#include "engine/part.h"
#include "gpu/entry.h"
#include "gpu/touch.h"

#include <math.h>
#include <stdlib.h>

/* A cut warp keeps so many instructions, which hold the end of its loop and what it then stores. */
enum { TAIL_INSTRUCTIONS = 192 };

/* Copies of instructions, which outlive the source's next batch. */
struct copies {
    ADM_ARRAY(struct adamem_instruction) instructions;
    ADM_ARRAY(struct lanes { uint64_t addresses[ADAMEM_LANES]; }) lanes;
};

struct adm_sampled_warp {
    struct copies batch; /* that the SM is issuing */
    struct copies tail;  /* a circular buffer of the latest that were pulled ahead of the SM */
    uint64_t pulled;     /* into the tail */
    uint64_t served;     /* or left out, of those */
    bool ended;          /* in the source */
};

/* Copies an instruction to place `at` of `count`. False without memory. */
static bool copy(struct copies *copies, size_t at, size_t count, const void *instruction)
{
    if (!adm_array_reserve(&copies->instructions, count)) {
        return false;
    }
    struct adamem_instruction *own = &copies->instructions.items[at];
    memcpy(own, instruction, sizeof *own);
    if (own->stride == ADAMEM_STRIDE_LIST && own->mask != 0 && own->at.lanes != NULL) {
        if (!adm_array_reserve(&copies->lanes, count)) {
            return false;
        }
        own->at.lanes = memcpy(&copies->lanes.items[at], own->at.lanes, sizeof(struct lanes));
    }
    return true;
}

static const struct adamem_instruction *instruction_at(const struct adamem_batch *batch, uint32_t i)
{
    return (const void *)((const char *)batch->instructions + (size_t)i * batch->instruction_size);
}

/* Roughly: a sector counts again whenever the lanes come back to it. */
static uint32_t sectors_of(const struct adamem_instruction *instruction)
{
    enum { SECTOR_BYTES = 32 };
    uint32_t lanes = adm_popcount(instruction->mask);
    if (instruction->stride != ADAMEM_STRIDE_LIST) {
        uint64_t stride = adm_min((uint64_t)labs(instruction->stride), SECTOR_BYTES);
        return (uint32_t)(1 + (lanes - 1) * stride / SECTOR_BYTES);
    }
    uint32_t sectors = 0;
    uint64_t last = UINT64_MAX;
    for (uint32_t mask = instruction->mask; mask != 0 && instruction->at.lanes != NULL;
         mask &= mask - 1) {
        uint64_t sector = instruction->at.lanes[adm_lowest_bit(mask)] / SECTOR_BYTES;
        sectors += sector != last;
        last = sector;
    }
    return sectors;
}

static void count(struct adm_left_out *left_out, const struct adamem_instruction *instruction,
                  double times)
{
    const struct adamem_operation *operation = instruction->operation;
    if (!(operation->flags & ADAMEM_OPERATION_UNCOUNTED)) {
        left_out->instructions += times;
    }
    if (operation->unit == ADAMEM_UNIT_MEMORY && operation->space != ADAMEM_SPACE_SHARED &&
        operation->op != ADAMEM_OP_FENCE && instruction->mask != 0) {
        left_out->accesses += times;
        left_out->sectors += times * sectors_of(instruction);
    }
}

/* Takes a warp's next batch from the source. */
static enum adamem_status pull(const struct adamem_source *source, void *handle, uint32_t warp,
                               struct adamem_batch *batch, struct adamem_error *error)
{
    *batch = (struct adamem_batch){.size = sizeof *batch};
    enum adamem_status status = source->next_batch(source->context, handle, warp, batch, error);
    if (status != ADAMEM_OK && status != ADAMEM_END) {
        return status;
    }
    batch->count = status == ADAMEM_OK ? batch->count : 0;
    batch->last = batch->last || batch->count == 0;
    bool valid = batch->count == 0 || (batch->instructions != NULL &&
                                       batch->instruction_size >= sizeof *batch->instructions);
    for (uint32_t i = 0; valid && i < batch->count; i++) {
        valid = instruction_at(batch, i)->operation != NULL;
    }
    return valid
               ? ADAMEM_OK
               : adm_fail(error, ADAMEM_INVALID,
                          "a batch needs `instructions`, `instruction_size` and each `operation`");
}

/* ---- The source that the dispatcher sees ---- */

static void serve_tail(struct adm_sampled_warp *warp, struct adamem_batch *batch)
{
    uint64_t first = warp->served % TAIL_INSTRUCTIONS;
    batch->count = (uint32_t)adm_min(warp->pulled - warp->served, TAIL_INSTRUCTIONS - first);
    batch->instructions = batch->count != 0 ? &warp->tail.instructions.items[first] : NULL;
    warp->served += batch->count;
    batch->last = warp->served == warp->pulled;
}

static enum adamem_status next_batch(void *context, void *handle, uint32_t number,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    const struct adamem_source *source = &((struct adm_sampler *)context)->run->source;
    struct adm_sampled_block *block = handle;
    if (block->warps == NULL) {
        return source->next_batch(source->context, block->handle, number, batch, error);
    }
    struct adm_sampled_warp *warp = &block->warps[number];
    if (warp->ended) {
        serve_tail(warp, batch);
    } else {
        ADM_TRY(pull(source, block->handle, number, batch, error));
        warp->ended = batch->last;
        for (uint32_t i = 0; i < batch->count; i++) {
            const struct adamem_instruction *instruction = instruction_at(batch, i);
            if (!copy(&warp->batch, i, batch->count, instruction)) {
                return adm_no_memory(error);
            }
            /* Such a barrier could wait for ever for a warp whose arrival was cut. */
            const struct adamem_operation *operation = instruction->operation;
            block->cuttable = block->cuttable && !(operation->unit == ADAMEM_UNIT_BARRIER &&
                                                   operation->size >= sizeof *operation &&
                                                   operation->barrier_threads != 0);
        }
        batch->instructions = warp->batch.instructions.items;
    }
    batch->instruction_size = sizeof *batch->instructions;
    return ADAMEM_OK;
}

static enum adamem_status open_next(struct adm_sampler *sampler, struct adamem_block *block,
                                    struct adamem_error *error)
{
    const struct adamem_source *source = &sampler->run->source;
    enum adamem_status status =
        sampler->exhausted ? ADAMEM_END : source->open_block(source->context, block, error);
    sampler->exhausted = status != ADAMEM_OK;
    sampler->opened += status == ADAMEM_OK;
    return status;
}

static void close_in_source(const struct adm_sampler *sampler, void *handle)
{
    const struct adamem_source *source = &sampler->run->source;
    if (source->close_block != NULL) {
        source->close_block(source->context, handle);
    }
}

static enum adamem_status open_block(void *context, struct adamem_block *opened,
                                     struct adamem_error *error)
{
    struct adm_sampler *sampler = context;
    ADM_TRY(sampler->closed ? ADAMEM_END : open_next(sampler, opened, error));
    size_t warps = sampler->will_cut ? sampler->block_warps : 0;
    struct adm_sampled_block *block = calloc(1, sizeof *block + warps * sizeof *block->warps);
    if (block == NULL || !adm_array_add(&sampler->resident, block)) {
        free(block);
        close_in_source(sampler, opened->handle);
        return adm_no_memory(error);
    }
    *block = (struct adm_sampled_block){.handle = opened->handle,
                                        .place = sampler->resident.count - 1,
                                        .cuttable = sampler->will_cut,
                                        .warps = sampler->will_cut ? (void *)(block + 1) : NULL};
    opened->handle = block;
    return ADAMEM_OK;
}

static void close_block(void *context, void *handle)
{
    struct adm_sampler *sampler = context;
    struct adm_sampled_block *block = handle;
    close_in_source(sampler, block->handle);
    for (uint32_t i = 0; block->warps != NULL && i < sampler->block_warps; i++) {
        free(block->warps[i].batch.instructions.items);
        free(block->warps[i].batch.lanes.items);
        free(block->warps[i].tail.instructions.items);
        free(block->warps[i].tail.lanes.items);
    }
    struct adm_sampled_block *last = sampler->resident.items[--sampler->resident.count];
    sampler->resident.items[block->place] = last;
    last->place = block->place;
    free(block);
}

struct adamem_source adm_sampler_source(struct adm_sampler *sampler)
{
    return (struct adamem_source){sizeof(struct adamem_source), sampler, .open_block = open_block,
                                  .next_batch = next_batch, .close_block = close_block};
}

/* ---- Leaving work out ---- */

/* An access that is not valid is left for a timed block to report. */
static void warm_caches(const struct adm_sampler *sampler,
                        const struct adamem_instruction *instruction)
{
    const struct adamem_operation *operation = instruction->operation;
    if (operation->unit != ADAMEM_UNIT_MEMORY || operation->space != ADAMEM_SPACE_GLOBAL ||
        operation->op == ADAMEM_OP_FENCE || instruction->mask == 0) {
        return;
    }
    struct adamem_gpu *gpu = sampler->run->gpu;
    bool listed = instruction->stride == ADAMEM_STRIDE_LIST;
    const struct adamem_access access = {.size = sizeof access,
                                         .op = (enum adamem_op)operation->op,
                                         .bytes = operation->bytes,
                                         .address = listed ? 0 : instruction->at.base,
                                         .sm = (uint32_t)(sampler->opened % gpu->machine->sm_count),
                                         .mask = instruction->mask,
                                         .stride = listed ? 0 : instruction->stride,
                                         .lanes = listed ? instruction->at.lanes : NULL,
                                         .cache = operation->cache};
    if (adm_entry_check(gpu, &access, NULL) == ADAMEM_OK) {
        (void)adm_gpu_touch(gpu, &access, NULL);
    }
}

/*
 * Pulls a block's warps to their ends, a batch each in turn, as a source may hold one warp's
 * instructions until the others have caught up. `warps` keep their tails, if `keep_tails`.
 */
static enum adamem_status pull_to_the_end(struct adm_sampler *sampler, void *handle,
                                          struct adm_sampled_warp *warps, bool keep_tails,
                                          struct adm_left_out *left_out)
{
    struct adm_run *run = sampler->run;
    for (bool any = true; any;) {
        any = false;
        for (uint32_t number = 0; number < sampler->block_warps; number++) {
            struct adm_sampled_warp *warp = &warps[number];
            if (warp->ended) {
                continue;
            }
            struct adamem_batch batch;
            enum adamem_status status = pull(&run->source, handle, number, &batch, &run->error);
            run->source_failed = status != ADAMEM_OK;
            ADM_TRY(status);
            for (uint32_t i = 0; i < batch.count; i++) {
                count(left_out, instruction_at(&batch, i), 1);
                if (sampler->warms) {
                    warm_caches(sampler, instruction_at(&batch, i));
                }
                if (keep_tails && !copy(&warp->tail, warp->pulled++ % TAIL_INSTRUCTIONS,
                                        TAIL_INSTRUCTIONS, instruction_at(&batch, i))) {
                    return adm_no_memory(&run->error);
                }
            }
            warp->ended = batch.last;
            any = true;
            ADM_TRY(adm_run_poll(run, 1));
        }
    }
    return ADAMEM_OK;
}

enum adamem_status adm_sampler_cut(struct adm_sampler *sampler, struct adm_left_out *left_out)
{
    *left_out = (struct adm_left_out){0};
    for (size_t i = 0; i < sampler->resident.count; i++) {
        struct adm_sampled_block *block = sampler->resident.items[i];
        if (!block->cuttable) {
            continue;
        }
        block->cuttable = false;
        ADM_TRY(pull_to_the_end(sampler, block->handle, block->warps, true, &block->cut));
        for (uint32_t number = 0; number < sampler->block_warps; number++) {
            struct adm_sampled_warp *warp = &block->warps[number];
            uint64_t kept = adm_min(warp->pulled, TAIL_INSTRUCTIONS);
            warp->served = warp->pulled - kept;
            for (uint64_t at = 0; at < kept; at++) {
                count(&block->cut, &warp->tail.instructions.items[at], -1);
            }
        }
        left_out->instructions += block->cut.instructions;
        left_out->accesses += block->cut.accesses;
    }
    return ADAMEM_OK;
}

/* Skips up to `blocks` blocks, and counts the instructions of one of them for all. */
static enum adamem_status skip_stratum(struct adm_sampler *sampler, uint64_t blocks,
                                       struct adm_sampled_warp *warps, struct adm_left_out *one,
                                       double *known_instructions)
{
    struct adm_run *run = sampler->run;
    uint64_t chosen = adm_mix(sampler->opened) % adm_max(blocks, 1);
    for (uint64_t i = 0; i < blocks; i++) {
        struct adamem_block block = {.size = sizeof block, .skip = i != chosen};
        enum adamem_status status = open_next(sampler, &block, &run->error);
        if (status != ADAMEM_OK) {
            run->source_failed = status != ADAMEM_END;
            return status == ADAMEM_END ? ADAMEM_OK : status;
        }
        if (i == chosen) {
            *one = (struct adm_left_out){0};
            memset(warps, 0, sampler->block_warps * sizeof *warps);
            status = pull_to_the_end(sampler, block.handle, warps, false, one);
        } else {
            *known_instructions += (double)block.instructions;
        }
        close_in_source(sampler, block.handle);
        ADM_TRY(status);
        ADM_TRY(adm_run_poll(run, i % 16 == 0));
    }
    return ADAMEM_OK;
}

/* How far apart two blocks are in the sectors that an instruction touches, as a factor. */
static double contrast(const struct adm_left_out *one, const struct adm_left_out *other)
{
    /* Where sectors are few, they are not what takes the time. */
    const double few = 0.05;
    double factor = (one->sectors / fmax(one->instructions, 1) + few) /
                    (other->sectors / fmax(other->instructions, 1) + few);
    return fmax(factor, 1 / factor);
}

/*
 * Stratified sampling: one block at random stands for each run of blocks, its stratum. Strata grow
 * while their blocks are equally long, and start small again where they differ.
 */
enum adamem_status adm_sampler_skip(struct adm_sampler *sampler, uint64_t count, uint64_t counted,
                                    struct adm_left_out *left_out)
{
    enum { FEWEST_STRATA = 48, STEADY_STRATA = 4 };
    bool whole = sampler->warms || (sampler->run->work.flags & ADAMEM_WORK_NEEDED_WHOLE);
    uint64_t shortest = whole ? 1 : adm_divide_up(adm_max(count, 1), adm_max(counted, 1));
    uint64_t longest = whole ? 1 : adm_max(count / adm_min(counted, FEWEST_STRATA), shortest);
    struct adm_sampled_warp *warps = calloc(sampler->block_warps, sizeof *warps);
    enum adamem_status status = warps != NULL ? ADAMEM_OK : adm_no_memory(&sampler->run->error);
    *left_out = (struct adm_left_out){0};
    struct adm_left_out one = {0};
    uint64_t stratum = shortest;
    uint32_t steady = 0;
    double variance = 0;
    for (uint64_t done = 0; status == ADAMEM_OK && done < count && !sampler->exhausted;) {
        const struct adm_left_out last = one;
        uint64_t first = sampler->opened;
        double known = 0;
        status = skip_stratum(sampler, adm_min(stratum, count - done), warps, &one, &known);
        double blocks = (double)(sampler->opened - first);
        double instructions = known != 0 ? known + one.instructions : one.instructions * blocks;
        left_out->instructions += instructions;
        left_out->accesses += instructions * one.accesses / fmax(one.instructions, 1);
        /* Half the squared step between neighbours estimates the variance within a stratum. */
        double step = done != 0 ? one.instructions - last.instructions : 0;
        variance += known != 0 ? 0 : step * step / 2 * blocks * (blocks - 1);
        stratum = fabs(step) <= 0.02 * one.instructions ? adm_min(2 * stratum, longest) : shortest;
        done += sampler->opened - first;
        if (sampler->wave != 0 && steady >= STEADY_STRATA && contrast(&one, &last) > 2) {
            count = adm_min(count, adm_divide_up(done, sampler->wave) * sampler->wave);
            left_out->ends_at_change = true;
            variance += instructions * instructions;
        }
        steady = contrast(&one, &last) < 1.1 ? steady + 1 : 0;
    }
    left_out->uncertainty = sqrt(variance);
    free(warps);
    return status;
}
