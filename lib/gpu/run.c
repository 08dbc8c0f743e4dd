#include "gpu/run.h"

#include "engine/part.h"

#include <stdlib.h>

/* So many steps, or lines of a copy, take a few milliseconds. */
enum { STEPS_BETWEEN_POLLS = 4096 };

static enum adamem_status poll(struct adm_run *run)
{
    if (++run->steps % STEPS_BETWEEN_POLLS == 0 && run->options.keep_going != NULL &&
        !run->options.keep_going(run->options.context)) {
        return adm_fail(&run->error, ADAMEM_CANCELLED, "cancelled");
    }
    return ADAMEM_OK;
}

enum adamem_status adm_run_step(struct adm_run *run, uint64_t limit_ps)
{
    struct adamem_clock *clock = run->gpu->machine->clock;
    uint64_t stop_ps = adm_min(limit_ps, run->next_interval_ps);
    if (!adm_clock_step(clock, adm_min(stop_ps, ADAMEM_MAX_TIME_PS))) {
        if (limit_ps == ADAMEM_NEVER && adamem_clock_next_event_ps(clock) == ADAMEM_NEVER) {
            return adm_gpu_stuck(run->gpu, &run->error);
        }
        if (adamem_clock_advance(clock, stop_ps) != ADAMEM_OK) {
            return adm_fail(&run->error, ADAMEM_INVALID,
                            "simulated time would pass its limit of 53 days");
        }
        if (stop_ps == run->next_interval_ps) {
            run->options.on_interval(run->options.context, stop_ps);
            run->next_interval_ps += adm_min(run->options.interval_ps, ADAMEM_MAX_TIME_PS);
        }
    }
    return poll(run);
}

/* The smallest carve-out that holds the resident blocks. A kernel that uses none gets none. */
static uint64_t carveout_for(const struct adm_run *run, const struct adamem_sm *sm)
{
    const struct adm_design *design = &run->gpu->design;
    uint64_t needed = run->work.shared_bytes != 0
                          ? adm_sm_block_shared_bytes(sm, &run->work) * run->result.blocks_per_sm
                          : 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < design->carveout_count && (i == 0 || bytes < needed); i++) {
        bytes = design->carveout_bytes[i];
    }
    return bytes;
}

static void carve(const struct adm_machine *machine, uint64_t bytes)
{
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        adamem_l1_carve(machine->cores[i].l1, bytes);
    }
}

static enum adamem_status run_kernel(struct adm_run *run)
{
    struct adm_machine *machine = run->gpu->machine;
    struct adamem_result *result = &run->result;
    const struct adamem_sm *sm = machine->cores[0].sm;
    result->blocks_per_sm = adamem_sm_occupancy(sm, &run->work, &result->occupancy_limit);
    result->carveout_bytes = carveout_for(run, sm);
    result->overhead_ps = (uint64_t)(run->gpu->design.launch_overhead_ns * 1e3);
    if (result->blocks_per_sm != 0 && adm_sm_is_exceeded(sm, &run->work) &&
        run->options.on_warning != NULL) {
        struct adamem_error text;
        adm_set_error(
            &text, ADAMEM_OK,
            "kernel %.200s needs more %s for one block than an SM has; it runs one block at a time",
            run->work.name, result->occupancy_limit);
        run->options.on_warning(run->options.context, "occupancy", text.message);
    }
    carve(machine, result->carveout_bytes);
    while (machine->clock->now_ps < result->start_ps + result->overhead_ps) {
        ADM_TRY(adm_run_step(run, result->start_ps + result->overhead_ps));
    }
    const struct adm_launch *launch = adm_dispatcher_launch(machine->dispatcher);
    const bool *running = adm_dispatcher_running(machine->dispatcher);
    ADM_TRY(adamem_dispatcher_start(machine->dispatcher, &run->work, &run->source, &run->error));
    while (*running && launch->status == ADAMEM_OK) {
        ADM_TRY(adm_run_step(run, ADAMEM_NEVER));
    }
    carve(machine, 0);
    run->source_failed = launch->status != ADAMEM_OK;
    return adamem_dispatcher_status(machine->dispatcher, &run->error);
}

/* A copy leaves its lines in L2 as clean ones, as if they had been read. */
static enum adamem_status run_copy(struct adm_run *run)
{
    const struct adamem_work *copy = &run->work;
    ADM_TRY(
        adamem_page_table_map(run->gpu->machine->pages, copy->address, copy->bytes, &run->error));
    uint32_t line_bytes = run->gpu->design.parts->l2->cache->line_bytes;
    struct adamem_access access = {.size = sizeof access, .entry = ADAMEM_ENTRY_CROSSBAR};
    for (uint64_t done = 0; run->options.copies_fill_l2 && done < copy->bytes;
         done += access.bytes) {
        uint64_t address = copy->address + done;
        access.bytes = (uint32_t)adm_min(copy->bytes - done, line_bytes - address % line_bytes);
        ADM_TRY(adamem_gpu_translate(run->gpu, address, &access.address, &run->error));
        ADM_TRY(adamem_gpu_touch(run->gpu, &access, NULL, &run->error));
        ADM_TRY(poll(run));
    }
    return ADAMEM_OK;
}

static enum adamem_status report(struct adm_run *run)
{
    const struct adm_machine *machine = run->gpu->machine;
    struct adamem_result *result = &run->result;
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        ADM_TRY(adamem_tlb_status(machine->cores[i].tlb, &run->error));
    }
    if (run->profile.failed) {
        return adm_no_memory(&run->error);
    }
    if (run->options.on_result == NULL) {
        return ADAMEM_OK;
    }
    uint64_t counters[ADM_COUNTER_COUNT];
    adm_gpu_totals(run->gpu, counters);
    for (size_t i = 0; i < ADM_COUNTER_COUNT; i++) {
        counters[i] -= run->before[i];
        run->before[i] += counters[i];
    }
    result->time_ps = machine->clock->now_ps - result->start_ps;
    result->cycles =
        (uint64_t)((double)result->time_ps * run->gpu->design.parts->sm->clock_mhz / 1e6 + 0.5);
    adm_resources_update(&run->resources, run->gpu, result->time_ps - result->overhead_ps);
    result->counters = counters;
    result->latencies = run->profile.latencies;
    result->latency_count = ADM_LATENCY_BUCKETS;
    result->sites = adm_profile_sort(&run->profile);
    result->site_count = run->profile.site_count;
    result->resources = run->resources.list;
    result->resource_count = ADM_RESOURCE_COUNT;
    enum adamem_status status = run->options.on_result(run->options.context, result);
    result->counters = NULL;
    return status;
}

static enum adamem_status run_work(struct adm_run *run)
{
    struct adamem_work *work = &run->work;
    struct adm_machine *machine = run->gpu->machine;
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
    if (work->kind != ADAMEM_WORK_KERNEL &&
        (work->kind != ADAMEM_WORK_STREAM || run->source.next_access == NULL)) {
        return adm_fail(&run->error, ADAMEM_INVALID,
                        "unknown work, or a stream without next_access");
    }
    run->profile.arrays[0].ranges = work->ranges;
    run->profile.arrays[0].count = work->range_count;
    run->profile.arrays[1].ranges = run->options.ranges;
    run->profile.arrays[1].count = run->options.range_count;
    run->result = (struct adamem_result){.size = sizeof run->result,
                                         .work = work,
                                         .start_ps = machine->clock->now_ps,
                                         .occupancy_limit = ""};

    ADM_TRY(work->kind == ADAMEM_WORK_KERNEL ? run_kernel(run) : adm_run_stream(run));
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
        run->work = (struct adamem_work){.size = sizeof run->work};
        enum adamem_status status =
            run->source.next_work(run->source.context, &run->work, &run->error);
        if (status != ADAMEM_OK) {
            return status == ADAMEM_END ? ADAMEM_OK : status;
        }
        status = run_work(run);
        adm_profile_clear(&run->profile);
        if (status != ADAMEM_OK) {
            locate(run, status);
            return status;
        }
        /* Many small kernels may each end before a poll is due. */
        run->steps = STEPS_BETWEEN_POLLS - 1;
        ADM_TRY(poll(run));
    }
}

static enum adamem_status start(struct adm_run *run)
{
    struct adm_machine *machine = run->gpu->machine;
    if (run->source.next_work == NULL) {
        return adm_fail(&run->error, ADAMEM_INVALID, "the source needs its size and next_work");
    }
    if (machine->broken) {
        return adm_fail(&run->error, ADAMEM_INVALID, "a run failed, so the GPU must be reset");
    }
    if (adm_client_held(machine->client) != 0) {
        return adm_fail(&run->error, ADAMEM_BUSY, "accesses are still in flight, or not popped");
    }
    if (!adm_resources_init(&run->resources, run->gpu)) {
        return adm_no_memory(&run->error);
    }
    adm_gpu_totals(run->gpu, run->before);
    adm_resources_update(&run->resources, run->gpu, 0);
    uint64_t interval_ps = run->options.on_interval != NULL
                               ? adm_min(run->options.interval_ps, ADAMEM_MAX_TIME_PS)
                               : 0;
    run->next_interval_ps =
        interval_ps != 0 ? (machine->clock->now_ps / interval_ps + 1) * interval_ps : ADAMEM_NEVER;
    adm_dispatcher_launch(machine->dispatcher)->profile = &run->profile;
    adm_client_profile(machine->client, &run->profile);
    enum adamem_status status = run_all(run);
    if (status != ADAMEM_OK) {
        machine->broken = true;
        for (uint32_t i = 0; i < machine->sm_count; i++) {
            adm_sm_abandon(machine->cores[i].sm);
        }
        while (adm_client_pop(machine->client, ADAMEM_ANY_SM, NULL)) {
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
    free(run->resources.before);
    free(run);
    return status;
}
