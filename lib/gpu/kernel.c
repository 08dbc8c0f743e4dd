/* Runs one kernel: the carve-out, the launch overhead, and then its blocks, window by window. */
#include "gpu/run.h"

#include "engine/part.h"
#include "gpu/estimate/launches.h"
#include "sm/tlb.h"

enum adamem_status adm_run_dispatch(struct adm_run *run, const struct adamem_source *source)
{
    struct adm_machine *machine = run->gpu->machine;
    struct adamem_clock *clock = machine->partitions.all[ADM_DISPATCHER_PARTITION].clock;
    const struct adm_dispatch_options options = {&run->arrays, run->gpu->max_run_ahead};
    bool concurrent = run->work.flags & ADAMEM_WORK_CONCURRENT;
    machine->partitions.first_shared =
        concurrent ? 0 : ADM_FIRST_GPC_PARTITION + machine->gpc_count;
    if (machine->partitions.workers == NULL && !run->gpu->design.has_plugin &&
        run->gpu->observer.step == NULL) {
        adm_partitions_use_threads(&machine->partitions, run->options.threads);
    }
    adm_partitions_enter(&machine->partitions, clock);
    ADM_TRY(adm_dispatcher_start(machine->dispatcher, &run->work, source, &options, &run->error));
    adm_partitions_leave(&machine->partitions, clock);
    return ADAMEM_OK;
}

enum adamem_status adm_run_blocks(struct adm_run *run, uint64_t limit_ps)
{
    struct adamem_dispatcher *dispatcher = run->gpu->machine->dispatcher;
    struct adm_partitions *partitions = &run->gpu->machine->partitions;
    enum adamem_status status = ADAMEM_BUSY;
    while (status == ADAMEM_BUSY && adamem_gpu_now_ps(run->gpu) < limit_ps) {
        bool has_events = partitions->next_ps != ADAMEM_NEVER;
        partitions->take_turns = adm_dispatcher_has_blocks(dispatcher);
        status = adm_run_step(run, has_events ? limit_ps : ADAMEM_NEVER, false);
        partitions->take_turns = false;
        if (status == ADAMEM_OK) {
            status = adamem_dispatcher_status(dispatcher, &run->error);
            run->source_failed = status != ADAMEM_OK && status != ADAMEM_BUSY;
        }
    }
    if (status != ADAMEM_OK && status != ADAMEM_BUSY) {
        adm_dispatcher_abandon(dispatcher);
    }
    return status;
}

static enum adamem_status run_timed(struct adm_run *run)
{
    run->result.overhead_ps = (uint64_t)(run->gpu->design.launch_overhead_ns * 1e3);
    uint64_t first_block_ps = run->result.start_ps + run->result.overhead_ps;
    ADM_TRY(adm_run_idle(run, first_block_ps));
    if (run->options.mode == ADAMEM_RUN_ESTIMATE) {
        ADM_TRY(adm_estimate_launch(run));
        return adm_run_jump(run, first_block_ps + run->tally.time_ps);
    }
    ADM_TRY(adm_run_dispatch(run, &run->source));
    ADM_TRY(adm_run_blocks(run, ADAMEM_NEVER));
    adm_meter_read(&run->meter, run->gpu, &run->tally);
    return ADAMEM_OK;
}

static void warn_if_too_large(struct adm_run *run, const struct adamem_sm *sm)
{
    if (adm_sm_is_exceeded(sm, &run->work) && run->options.on_warning != NULL) {
        struct adamem_error text;
        adm_set_error(
            &text, ADAMEM_OK,
            "kernel %.200s needs more %s for one block than an SM has; it runs one block at a time",
            run->work.name, run->result.occupancy_limit);
        run->options.on_warning(run->options.context, "occupancy", text.message);
    }
}

enum adamem_status adm_run_kernel(struct adm_run *run)
{
    const struct adm_machine *machine = run->gpu->machine;
    struct adamem_result *result = &run->result;
    const struct adamem_sm *sm = machine->cores->sm;
    ADM_TRY(adm_kernel_check(sm, &run->work, &run->source, &run->error));
    result->blocks_per_sm = adamem_sm_occupancy(sm, &run->work, &result->occupancy_limit);
    result->carveout_bytes = adm_carveout_bytes(run->gpu, &run->work, result->blocks_per_sm);
    warn_if_too_large(run, sm);
    adm_run_announce(run);
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        adamem_l1_carve(machine->cores[i].l1, result->carveout_bytes);
        adm_tlb_fix_pages(machine->cores[i].tlb, run->work.flags & ADAMEM_WORK_CONCURRENT);
    }
    ADM_TRY(run->options.mode == ADAMEM_RUN_UNTIMED ? adm_run_untimed(run) : run_timed(run));
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        ADM_TRY(adamem_tlb_status(machine->cores[i].tlb, &run->error));
        adamem_l1_carve(machine->cores[i].l1, 0);
        adm_tlb_fix_pages(machine->cores[i].tlb, false);
    }
    return ADAMEM_OK;
}
