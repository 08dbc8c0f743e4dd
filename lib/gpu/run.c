/* adamem_run(): takes one piece of work after another from a source, and reports each. */
#include "gpu/run.h"

#include "engine/part.h"
#include "gpu/estimate/launches.h"

#include <stdlib.h>

/* So many cycles of a partition, or lines of a copy, take a few milliseconds. */
enum { EFFORT_BETWEEN_POLLS = 4096 };

enum adamem_status adm_run_poll(struct adm_run *run, uint64_t effort)
{
    run->effort += effort;
    if (run->effort < EFFORT_BETWEEN_POLLS) {
        return ADAMEM_OK;
    }
    run->effort = 0;
    bool go_on = run->options.keep_going == NULL || run->options.keep_going(run->options.context);
    return go_on ? ADAMEM_OK : adm_fail(&run->error, ADAMEM_CANCELLED, "cancelled");
}

enum adamem_status adm_run_step(struct adm_run *run, uint64_t limit_ps, bool lock_step)
{
    const struct adm_partitions *partitions = &run->gpu->machine->partitions;
    uint64_t pause_ps = adm_min(limit_ps, run->next_interval_ps);
    if (limit_ps == ADAMEM_NEVER && partitions->next_ps == ADAMEM_NEVER) {
        return adm_gpu_stuck(run->gpu, &run->error);
    }
    if (adm_min(partitions->next_ps, pause_ps) > ADAMEM_MAX_TIME_PS) {
        return adm_fail(&run->error, ADAMEM_INVALID,
                        "simulated time would pass its limit of 53 days");
    }
    uint64_t cycles = adm_gpu_step(run->gpu, adm_min(pause_ps, ADAMEM_MAX_TIME_PS), lock_step);
    if (partitions->now_ps == run->next_interval_ps && partitions->next_ps > partitions->now_ps) {
        run->options.on_interval(run->options.context, partitions->now_ps);
        run->next_interval_ps += adm_min(run->options.interval_ps, ADAMEM_MAX_TIME_PS);
    }
    return adm_run_poll(run, 1 + cycles);
}

void adm_run_announce(const struct adm_run *run)
{
    if (run->options.on_start != NULL) {
        run->options.on_start(run->options.context, &run->result);
    }
}

enum adamem_status adm_run_idle(struct adm_run *run, uint64_t time_ps)
{
    while (adamem_gpu_now_ps(run->gpu) < time_ps) {
        ADM_TRY(adm_run_step(run, time_ps, false));
    }
    run->meter.time_ps = adamem_gpu_now_ps(run->gpu);
    return ADAMEM_OK;
}

enum adamem_status adm_run_jump(struct adm_run *run, uint64_t time_ps)
{
    if (adamem_gpu_now_ps(run->gpu) < time_ps) {
        struct adm_tally idle = {0};
        ADM_TRY(adm_run_idle(run, time_ps));
        adm_meter_read(&run->meter, run->gpu, &idle);
        adm_tally_clear(&idle);
    }
    return ADAMEM_OK;
}

static enum adamem_status run_copy(struct adm_run *run)
{
    const struct adamem_work *copy = &run->work;
    ADM_TRY(
        adamem_page_table_map(run->gpu->machine->pages, copy->address, copy->bytes, &run->error));
    run->result = (struct adamem_result){
        .size = sizeof run->result, .work = copy, .start_ps = adamem_gpu_now_ps(run->gpu)};
    adm_run_announce(run);
    uint64_t piece = (uint64_t)EFFORT_BETWEEN_POLLS * ADAMEM_MAX_LINE_BYTES;
    for (uint64_t done = 0; run->options.copies_fill_l2 && done < copy->bytes; done += piece) {
        ADM_TRY(adamem_gpu_copy(run->gpu, copy->address + done, adm_min(piece, copy->bytes - done),
                                &run->error));
        ADM_TRY(adm_run_poll(run, EFFORT_BETWEEN_POLLS));
    }
    return ADAMEM_OK;
}

static double share_of(double busy_ps, uint64_t time_ps)
{
    return busy_ps < (double)time_ps ? busy_ps / (double)time_ps : time_ps != 0;
}

static enum adamem_status report(struct adm_run *run)
{
    struct adm_tally *tally = &run->tally;
    struct adamem_result result = run->result;
    result.sites = adm_profile_list(&tally->profile);
    if (result.sites == NULL) {
        return adm_no_memory(&run->error);
    }
    result.site_count = tally->profile.sites.count;
    result.time_ps = result.overhead_ps + tally->time_ps;
    result.cycles =
        (uint64_t)((double)result.time_ps * run->gpu->design.parts->sm->clock_mhz / 1e6 + 0.5);
    result.counters = tally->counters;
    result.latencies = tally->profile.latencies;
    result.latency_count = ADM_LATENCY_BUCKETS;

    struct adamem_resource resources[ADM_RESOURCE_COUNT + 1];
    const struct adamem_resource *list[ADM_COUNT(resources)];
    for (size_t i = 0; i < ADM_RESOURCE_COUNT; i++) {
        resources[i] = *run->meter.resources.list[i];
        resources[i].share = share_of(tally->busy_ps[i], tally->time_ps);
        resources[i].busiest_share = share_of(tally->busiest_ps[i], tally->time_ps);
        list[i] = &resources[i];
    }
    double bound = share_of((double)tally->queue_bound_ps, tally->time_ps);
    resources[ADM_RESOURCE_COUNT] = (struct adamem_resource){
        sizeof *resources, "host.queues", "the entry's own queues", NULL, bound, bound};
    list[ADM_RESOURCE_COUNT] = &resources[ADM_RESOURCE_COUNT];
    result.resources = list;
    result.resource_count = ADM_COUNT(list);
    return run->options.on_result != NULL ? run->options.on_result(run->options.context, &result)
                                          : ADAMEM_OK;
}

static enum adamem_status run_work(struct adm_run *run)
{
    struct adamem_work *work = &run->work;
    const struct adm_machine *machine = run->gpu->machine;
    work->name = work->name != NULL ? work->name : "";
    for (size_t i = 0; i < work->range_count; i++) {
        const struct adamem_range *range = &work->ranges[i];
        if (range->space == ADAMEM_SPACE_GLOBAL) {
            ADM_TRY(
                adamem_page_table_map(machine->pages, range->address, range->bytes, &run->error));
        }
    }
    if (work->kind == ADAMEM_WORK_COPY) {
        return run_copy(run);
    }
    bool has_accesses = work->stream_count != 0 ? run->source.next_stream_access != NULL
                                                : run->source.next_access != NULL;
    if (work->kind != ADAMEM_WORK_KERNEL && (work->kind != ADAMEM_WORK_STREAM || !has_accesses)) {
        return adm_fail(&run->error, ADAMEM_INVALID,
                        "unknown work, or a stream without next_access");
    }
    run->arrays = (struct adm_arrays){{work->ranges, run->options.ranges},
                                      {work->range_count, run->options.range_count}};
    run->tally.profile.arrays = &run->arrays;
    run->result = (struct adamem_result){.size = sizeof run->result,
                                         .work = work,
                                         .start_ps = adamem_gpu_now_ps(run->gpu),
                                         .occupancy_limit = "",
                                         .timed_share = run->options.mode != ADAMEM_RUN_UNTIMED};
    adm_gpu_catch_up(run->gpu);
    if (work->kind == ADAMEM_WORK_STREAM) {
        adm_run_announce(run);
    }
    ADM_TRY(work->kind == ADAMEM_WORK_KERNEL ? adm_run_kernel(run) : adm_run_streams(run));
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        ADM_TRY(adamem_tlb_status(machine->cores[i].tlb, &run->error));
    }
    return report(run);
}

/* Says where in the input a fault lies, unless the source found it and has said so itself. */
static void locate(struct adm_run *run, enum adamem_status status)
{
    char place[1024] = "";
    if (status == ADAMEM_INVALID && !run->source_failed && run->source.locate != NULL) {
        run->source.locate(run->source.context, place, sizeof place);
    }
    if (place[0] != '\0') {
        adm_set_error(&run->error, status, "%s: %s", place, run->error.message);
    }
}

static enum adamem_status run_all(struct adm_run *run)
{
    for (;;) {
        run->work = (struct adamem_work){sizeof run->work, .pages = run->gpu->machine->pages};
        enum adamem_status status =
            run->source.next_work(run->source.context, &run->work, &run->error);
        if (status != ADAMEM_OK) {
            return status == ADAMEM_END ? ADAMEM_OK : status;
        }
        status = run_work(run);
        adm_tally_clear(&run->tally);
        if (status != ADAMEM_OK) {
            locate(run, status);
            return status;
        }
        /* Many small kernels may each end before a poll is due. */
        ADM_TRY(adm_run_poll(run, EFFORT_BETWEEN_POLLS));
    }
}

static enum adamem_status start(struct adm_run *run)
{
    struct adm_machine *machine = run->gpu->machine;
    if (run->source.next_work == NULL) {
        return adm_fail(&run->error, ADAMEM_INVALID, "the source needs its size and next_work");
    }
    if ((unsigned)run->options.mode > ADAMEM_RUN_UNTIMED) {
        return adm_fail(&run->error, ADAMEM_INVALID, "the options' `mode` is unknown");
    }
    if (machine->broken) {
        return adm_fail(&run->error, ADAMEM_INVALID, "a run failed, so the GPU must be reset");
    }
    if (machine->responses.outstanding != 0) {
        return adm_fail(&run->error, ADAMEM_BUSY, "accesses are still in flight, or not popped");
    }
    if (!adm_meter_init(&run->meter, run->gpu)) {
        return adm_no_memory(&run->error);
    }
    uint64_t interval_ps = run->options.on_interval != NULL
                               ? adm_min(run->options.interval_ps, ADAMEM_MAX_TIME_PS)
                               : 0;
    run->next_interval_ps = interval_ps != 0
                                ? (adamem_gpu_now_ps(run->gpu) / interval_ps + 1) * interval_ps
                                : ADAMEM_NEVER;
    machine->responses.profile = &run->tally.profile;
    enum adamem_status status = run_all(run);
    adm_partitions_use_threads(&machine->partitions, 1);
    if (status != ADAMEM_OK) {
        machine->broken = true;
        while (adm_responses_pop(&machine->responses, ADAMEM_ANY_SM, NULL)) {
        }
        if (run->source.abandon != NULL) {
            run->source.abandon(run->source.context);
        }
    }
    return status;
}

enum adamem_status adamem_run(struct adamem_gpu *gpu, const struct adamem_source *source,
                              const struct adamem_run_options *options, struct adamem_error *error)
{
    struct adm_run *run = calloc(1, sizeof *run);
    if (run == NULL) {
        return adm_no_memory(error);
    }
    run->gpu = gpu;
    (void)adm_struct_in(&run->source, sizeof run->source, source);
    (void)adm_struct_in(&run->options, sizeof run->options, options);
    enum adamem_status status = start(run);
    if (status != ADAMEM_OK) {
        const char *message = run->error.message;
        adm_set_error(error, status, "%s", *message != '\0' ? message : adamem_status_name(status));
    }
    adm_forget_launches(run);
    adm_meter_free(&run->meter);
    free(run);
    return status;
}
