/* What the ways of estimating share: running a sample, judging it, and extrapolating from it. */
#include "gpu/estimate/estimate.h"

#include "engine/part.h"

#include <math.h>

enum {
    EFFORT_OF_A_REQUEST = 10,
    SLICE_EFFORT = 25000,
    LONG_WAVE_EFFORT = 4000000, /* blocks are long if a wave of them takes more */
    COUNTING_EFFORT =
        2000000, /* the most instructions that are counted in one run of skipped blocks */
    LEAST_COUNTED_BLOCKS = 12
};

static double instructions_of(const struct adm_tally *sample)
{
    return (double)adm_max(sample->counters[ADM_COUNTER_sm_instructions], 1);
}

uint64_t adm_effort_of(const struct adm_tally *sample)
{
    return sample->counters[ADM_COUNTER_sm_instructions] +
           sample->counters[ADM_COUNTER_crossbar_requests] * EFFORT_OF_A_REQUEST;
}

static uint64_t effort_so_far(const struct adamem_gpu *gpu)
{
    return adm_gpu_total(gpu, ADM_COUNTER_sm_instructions) +
           adm_gpu_total(gpu, ADM_COUNTER_crossbar_requests) * EFFORT_OF_A_REQUEST;
}

enum adamem_status adm_estimate_dispatch(struct adm_estimate *estimate)
{
    const struct adamem_source source = adm_sampler_source(&estimate->sampler);
    estimate->sampler.closed = false;
    estimate->running = true;
    estimate->slice_ps = 10000;
    return adm_run_dispatch(estimate->run, &source);
}

enum adamem_status adm_estimate_slice(struct adm_estimate *estimate)
{
    struct adamem_gpu *gpu = estimate->run->gpu;
    uint64_t before = effort_so_far(gpu);
    enum adamem_status status =
        adm_run_blocks(estimate->run, adamem_gpu_now_ps(gpu) + estimate->slice_ps);
    estimate->running = status == ADAMEM_BUSY;
    uint64_t effort = effort_so_far(gpu) - before;
    estimate->effort += effort;
    if (effort > SLICE_EFFORT) {
        estimate->slice_ps -= estimate->slice_ps / 4;
    } else if (estimate->slice_ps < ADAMEM_MAX_TIME_PS) {
        estimate->slice_ps += estimate->slice_ps / 4 + 1;
    }
    return estimate->running ? ADAMEM_OK : status;
}

enum adamem_status adm_estimate_finish(struct adm_estimate *estimate)
{
    bool running = estimate->running;
    estimate->running = false;
    return running ? adm_run_blocks(estimate->run, ADAMEM_NEVER) : ADAMEM_OK;
}

void adm_estimate_read(struct adm_estimate *estimate, struct adm_tally *sample)
{
    struct adm_run *run = estimate->run;
    struct adm_tally stretch = {0};
    adm_meter_read(&run->meter, run->gpu, &stretch);
    estimate->l2_intake += adm_l2_intake(&stretch);
    adm_tally_add(&run->tally, &stretch, 1);
    if (sample != NULL) {
        adm_tally_add(sample, &stretch, 1);
    }
    adm_tally_clear(&stretch);
}

/* ---- Judging a sample ---- */

/* Among the resources that are in `names`, or else among those that are not. */
static double busiest_share_of(const struct adm_run *run, const struct adm_tally *sample,
                               const char *names, bool named)
{
    double busiest_ps = 0;
    for (size_t i = 0; i < ADM_RESOURCE_COUNT; i++) {
        if ((strstr(names, run->meter.resources.list[i]->name) != NULL) == named) {
            busiest_ps = fmax(busiest_ps, sample->busiest_ps[i]);
        }
    }
    return fmin(busiest_ps / (double)adm_max(sample->time_ps, 1), 1);
}

double adm_busiest_share(const struct adm_run *run, const struct adm_tally *sample, bool of_an_sm)
{
    return busiest_share_of(run, sample,
                            "sm.issue sm.fp64 shared.banks l1.pipeline crossbar.requests "
                            "crossbar.to_l2 crossbar.from_l2",
                            of_an_sm);
}

double adm_dram_share(const struct adm_run *run, const struct adm_tally *sample)
{
    return busiest_share_of(run, sample, "dram.bus dram.activates dram.banks", true);
}

uint64_t adm_l2_intake(const struct adm_tally *sample)
{
    return sample->counters[ADM_COUNTER_l2_fill_sectors] +
           sample->counters[ADM_COUNTER_l2_write_sector_misses];
}

bool adm_l2_has_settled(const struct adm_run *run, const struct adm_tally *sample, uint64_t intake)
{
    const struct adm_design *design = &run->gpu->design;
    const struct adamem_cache_desc *cache = design->parts->l2->cache;
    const struct adamem_dram_desc *dram = design->parts->dram;
    double sector_bytes = design->parts->crossbar->sector_bytes;
    double capacity_bytes =
        (double)cache->sets * cache->ways * cache->line_bytes * run->gpu->machine->slice_count;
    double dram_bytes = dram->data_rate_gbps / 8e3 * dram->pins * dram->channels *
                        design->controllers * (double)sample->time_ps;
    uint64_t sectors = sample->counters[ADM_COUNTER_l2_read_sectors] +
                       sample->counters[ADM_COUNTER_l2_write_sectors] +
                       sample->counters[ADM_COUNTER_l2_atomic_sectors];

    bool turned_over = (double)intake * sector_bytes >= 1.25 * capacity_bytes;
    bool hardly_changes = (double)adm_l2_intake(sample) <= 0.02 * (double)sectors;
    bool hardly_matters =
        fmax(adm_busiest_share(run, sample, true), adm_busiest_share(run, sample, false)) > 0.6 &&
        adm_dram_share(run, sample) < 0.5 &&
        (double)adm_l2_intake(sample) * sector_bytes < 0.5 * dram_bytes;
    return turned_over || hardly_changes || hardly_matters;
}

/* ---- Extrapolating ---- */

void adm_estimate_doubt(struct adm_estimate *estimate, double ps)
{
    estimate->variance += ps * ps;
}

double adm_ps_per_instruction(const struct adm_tally *sample)
{
    return (double)sample->time_ps / instructions_of(sample);
}

static double time_of(const struct adm_tally *sample, const struct adm_left_out *left_out)
{
    return left_out->instructions * adm_ps_per_instruction(sample);
}

/* How far the share of accesses in left-out work is from a sample's, from 0 to 1. */
static double difference_in_kind(const struct adm_tally *sample,
                                 const struct adm_left_out *left_out)
{
    static const enum adm_counter kinds[] = {
        ADM_COUNTER_lsu_global_load_requests, ADM_COUNTER_lsu_global_store_requests,
        ADM_COUNTER_lsu_global_atomic_requests, ADM_COUNTER_lsu_local_load_requests,
        ADM_COUNTER_lsu_local_store_requests};
    double timed = 0;
    for (size_t i = 0; i < ADM_COUNT(kinds); i++) {
        timed += (double)sample->counters[kinds[i]] / instructions_of(sample);
    }
    double other = left_out->accesses / fmax(left_out->instructions, 1);
    /* Where accesses are few, they are not what takes the time. */
    return fabs(timed - other) / fmax(fmax(timed, other), 0.1);
}

double adm_estimate_extend(struct adm_estimate *estimate, const struct adm_tally *sample,
                           const struct adm_left_out *left_out, double share)
{
    double ps = share * time_of(sample, left_out);
    adm_tally_add(&estimate->run->tally, sample,
                  share * left_out->instructions / instructions_of(sample));
    estimate->left_out_ps += ps;
    estimate->left_out_instructions += share * left_out->instructions;
    adm_estimate_doubt(estimate, ps * difference_in_kind(sample, left_out) / 2);
    return ps;
}

void adm_estimate_bridge(struct adm_estimate *estimate, const struct adm_tally *before,
                         const struct adm_tally *after, const struct adm_left_out *left_out)
{
    if (left_out->ends_at_change || after->counters[ADM_COUNTER_sm_instructions] == 0) {
        after = before;
    }
    double first_ps = adm_estimate_extend(estimate, before, left_out, 0.5);
    double second_ps = adm_estimate_extend(estimate, after, left_out, 0.5);
    double step = fabs(adm_ps_per_instruction(after) / adm_ps_per_instruction(before) - 1);
    estimate->scatter = (estimate->scatter + fmin(step, 1)) / 2;
    /* The pace in the gap may lie a little beyond that of either sample. */
    adm_estimate_doubt(estimate,
                       fmax(fabs(first_ps - second_ps), first_ps * estimate->scatter) * 0.65);
    adm_estimate_doubt(estimate, (first_ps + second_ps) * left_out->uncertainty /
                                     fmax(left_out->instructions, 1));
}

enum adamem_status adm_estimate_skip(struct adm_estimate *estimate, uint64_t blocks,
                                     const struct adm_tally *like, struct adm_left_out *left_out)
{
    double per_block =
        instructions_of(like) / (double)adm_max(like->counters[ADM_COUNTER_dispatcher_blocks], 1);
    uint64_t counted = adm_min((uint64_t)(COUNTING_EFFORT / per_block), blocks / 8);
    return adm_sampler_skip(&estimate->sampler, blocks, adm_max(counted, LEAST_COUNTED_BLOCKS),
                            left_out);
}

enum adamem_status adm_estimate_warm(struct adm_estimate *estimate, uint64_t blocks,
                                     const struct adm_tally *like, struct adm_left_out *left_out)
{
    struct adm_run *run = estimate->run;
    estimate->sampler.warms = true;
    enum adamem_status status = adm_sampler_skip(&estimate->sampler, blocks, blocks, left_out);
    estimate->sampler.warms = false;
    estimate->l2_intake +=
        adm_weighted(adm_l2_intake(like), left_out->instructions / instructions_of(like));
    /* The write-backs that this caused are part of what is extrapolated. */
    struct adm_tally unwanted = {0};
    adm_meter_read(&run->meter, run->gpu, &unwanted);
    adm_tally_clear(&unwanted);
    return status;
}

/* Times the first wave, to see whether blocks are long. Until then nothing is left out. */
static enum adamem_status run_samples(struct adm_estimate *estimate)
{
    ADM_TRY(adm_estimate_dispatch(estimate));
    while (estimate->running && estimate->sampler.opened < 2 * estimate->wave) {
        if (estimate->effort >= LONG_WAVE_EFFORT) {
            return adm_estimate_long_blocks(estimate);
        }
        ADM_TRY(adm_estimate_slice(estimate));
    }
    estimate->sampler.will_cut = false;
    return adm_estimate_short_blocks(estimate);
}

enum adamem_status adm_estimate_kernel(struct adm_run *run)
{
    const uint32_t *grid = run->work.grid;
    double blocks = (double)grid[0] * fmax(grid[1], 1) * fmax(grid[2], 1);
    struct adm_estimate estimate = {.run = run,
                                    .sampler = {run, adm_block_warps(&run->work), .will_cut = true},
                                    .blocks = (uint64_t)fmin(blocks, (double)ADAMEM_MAX_TIME_PS),
                                    .wave = (uint64_t)run->result.blocks_per_sm *
                                            run->gpu->machine->sm_count};
    enum adamem_status status = run_samples(&estimate);
    adm_dispatcher_abandon(run->gpu->machine->dispatcher);
    free(estimate.sampler.resident.items);
    ADM_TRY(status);
    adm_estimate_read(&estimate, NULL);

    struct adm_tally *sum = &run->tally;
    sum->counters[ADM_COUNTER_dispatcher_blocks] = estimate.sampler.opened;
    sum->counters[ADM_COUNTER_sm_warps] = estimate.sampler.opened * estimate.sampler.block_warps;
    run->result.timed_share = fmax(1 - estimate.left_out_instructions / instructions_of(sum), 0);
    run->result.time_error =
        (ADM_LEAST_ERROR * estimate.left_out_ps + 2 * sqrt(estimate.variance)) /
        (double)adm_max(run->result.overhead_ps + sum->time_ps, 1);
    return ADAMEM_OK;
}
