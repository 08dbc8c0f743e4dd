/*
 * A kernel without timing. Blocks fill the same places as in a timed run, and the SMs take turns
 * in which each warp makes one access, so that the caches see the warps interleaved.
 */
#include "gpu/run.h"

#include "engine/part.h"

#include <stdlib.h>

/* Where a block can be resident. */
struct place {
    void *handle;
    bool open;  /* it holds a block of the source's */
    bool ended; /* whose warps have exited */
};

struct untimed {
    struct adm_run *run;
    struct adm_kernel kernel;
    uint64_t blocks;
    uint64_t open_blocks;
    bool exhausted;
    struct place places[]; /* every SM's first, then every SM's second, and so on */
};

static void on_block_ended(void *place)
{
    ((struct place *)place)->ended = true;
}

static void close_block(struct untimed *untimed, struct place *place)
{
    const struct adamem_source *source = &untimed->run->source;
    if (source->close_block != NULL) {
        source->close_block(source->context, place->handle);
    }
    *place = (struct place){0};
    untimed->open_blocks--;
}

static enum adamem_status refill(struct untimed *untimed, uint64_t index)
{
    struct adm_run *run = untimed->run;
    const struct adm_machine *machine = run->gpu->machine;
    struct place *place = &untimed->places[index];
    if (place->ended) {
        close_block(untimed, place);
    }
    if (place->open || untimed->exhausted) {
        return ADAMEM_OK;
    }
    struct adamem_block block = {.size = sizeof block, .pages = machine->pages};
    enum adamem_status status = run->source.open_block(run->source.context, &block, &run->error);
    if (status != ADAMEM_OK) {
        untimed->exhausted = true;
        run->source_failed = status != ADAMEM_END;
        return status == ADAMEM_END ? ADAMEM_OK : status;
    }
    *place = (struct place){block.handle, true, false};
    untimed->open_blocks++;
    adm_sm_start_block(machine->cores[index % machine->sm_count].sm, &untimed->kernel,
                       (uint32_t)(index / machine->sm_count), block.handle, untimed->blocks++,
                       place);
    return ADAMEM_OK;
}

static enum adamem_status take_turns(struct untimed *untimed, uint64_t place_count)
{
    struct adm_run *run = untimed->run;
    const struct adm_machine *machine = run->gpu->machine;
    const struct adm_kernel *kernel = &untimed->kernel;
    do {
        for (uint64_t i = 0; i < adm_min(place_count, untimed->blocks + 1); i++) {
            ADM_TRY(refill(untimed, i));
        }
        for (uint32_t i = 0; i < adm_min(machine->sm_count, untimed->blocks); i++) {
            adm_sm_step_untimed(machine->cores[i].sm);
            if (kernel->status != ADAMEM_OK) {
                run->source_failed = true;
                return adm_fail(&run->error, kernel->status, "%s", kernel->error.message);
            }
        }
        ADM_TRY(adm_run_poll(run, untimed->open_blocks));
    } while (untimed->open_blocks != 0);
    return ADAMEM_OK;
}

enum adamem_status adm_run_untimed(struct adm_run *run)
{
    uint64_t place_count = (uint64_t)run->result.blocks_per_sm * run->gpu->machine->sm_count;
    struct untimed *untimed = calloc(1, sizeof *untimed + place_count * sizeof(struct place));
    if (untimed == NULL) {
        return adm_no_memory(&run->error);
    }
    untimed->run = run;
    untimed->kernel = (struct adm_kernel){.source = run->source,
                                          .block_warps = adm_block_warps(&run->work),
                                          .untimed = true,
                                          .profile = &run->tally.profile,
                                          .block_ended = on_block_ended};
    enum adamem_status status = take_turns(untimed, place_count);
    for (uint64_t i = 0; i < place_count; i++) {
        if (untimed->places[i].open) {
            close_block(untimed, &untimed->places[i]);
        }
    }
    adm_dispatcher_count_untimed(run->gpu->machine->dispatcher, untimed->blocks);
    adm_meter_read(&run->meter, run->gpu, &run->tally);
    adm_kernel_free(&untimed->kernel);
    free(untimed);
    return status;
}
