/*
 * Where one wave of blocks is already too long to time, a few waves are each run by themselves:
 *
 *   warm-up | stretches, until two agree | ..........cut.......... | the warps' last instructions
 *
 * The cut takes the pace of the last stretches. The waves in between are skipped, and take the
 * pace of whole timed waves. The last wave is always timed, as it may leave SMs idle.
 */
#include "gpu/estimate/estimate.h"

#include "engine/part.h"

#include <math.h>

enum {
    STRETCH_EFFORT = 1000000,
    /* Where memory is the limit, its queues make the pace swing within a shorter time. */
    MEMORY_STRETCH_PS = 8000000,
    MOST_STRETCHES = 5,
    WAVES_PER_TIMED_WAVE = 24,
    MOST_WAVES = 4
};

/* Two stretches whose paces differ by less than this share agree. */
static const double agreement = 0.02;
/* The share by which the pace may still fall, once activates have doubled. Fitted to exact runs. */
static const double later_drift = 0.08;

struct long_blocks {
    struct adm_estimate *estimate;
    struct adm_tally stretch;
    struct adm_tally steady;   /* the stretches that stand for the cut */
    struct adm_tally waves[2]; /* the last two that were timed, with their cuts */
    double disagreement;
    uint64_t *issued; /* by each SM, during `steady` */
    double *lengths;  /* room for one of each resident block */
};

static enum adamem_status run_stretch(struct adm_estimate *estimate, uint64_t effort,
                                      uint64_t least_ps, struct adm_tally *stretch)
{
    const struct adamem_gpu *gpu = estimate->run->gpu;
    uint64_t end_effort = estimate->effort + adm_max(effort, STRETCH_EFFORT);
    uint64_t end_ps = adamem_gpu_now_ps(gpu) + least_ps;
    while (estimate->running &&
           (estimate->effort < end_effort || adamem_gpu_now_ps(gpu) < end_ps)) {
        ADM_TRY(adm_estimate_slice(estimate));
    }
    adm_tally_clear(stretch);
    adm_estimate_read(estimate, stretch);
    return ADAMEM_OK;
}

/* Called before a time and after it, this leaves what each SM issued in between. */
static void count_issued(struct long_blocks *state, bool after)
{
    const struct adamem_gpu *gpu = state->estimate->run->gpu;
    for (uint32_t sm = 0; sm < gpu->machine->sm_count; sm++) {
        uint64_t issued = adm_gpu_unit_value(gpu, ADM_COUNTER_sm_instructions, sm);
        state->issued[sm] = issued - (after ? state->issued[sm] : 0);
    }
}

static double activates_per_instruction(const struct adm_tally *stretch)
{
    return (double)adm_max(stretch->counters[ADM_COUNTER_bank_activates], 1) /
           (double)adm_max(stretch->counters[ADM_COUNTER_sm_instructions], 1);
}

/* Long warps drift apart, and share fewer and fewer DRAM rows. That shows before the pace falls. */
static double drift(const struct adm_run *run, const struct adm_tally *earlier,
                    const struct adm_tally *later)
{
    return adm_dram_share(run, later) > 0.6
               ? activates_per_instruction(later) / activates_per_instruction(earlier) - 1
               : 0;
}

/* Each stretch is a third as long as all before it, so that a slow trend shows too. */
static enum adamem_status find_steady_pace(struct long_blocks *state)
{
    struct adm_estimate *estimate = state->estimate;
    const uint64_t start = estimate->effort;
    struct adm_tally *stretch = &state->stretch;
    struct adm_tally *steady = &state->steady;
    do {
        ADM_TRY(run_stretch(estimate, 0, 0, steady));
    } while (estimate->running && !adm_l2_has_settled(estimate->run, steady, estimate->l2_intake));
    const struct adm_run *run = estimate->run;
    const struct adm_tally first = *steady;
    bool is_memory_bound =
        adm_busiest_share(run, steady, false) > adm_busiest_share(run, steady, true);
    uint64_t least_ps = is_memory_bound ? MEMORY_STRETCH_PS : 0;
    state->disagreement = 1;
    bool drifts = true;
    for (int i = 0; estimate->running && state->disagreement > agreement && i < MOST_STRETCHES;
         i++) {
        const struct adm_tally earlier = *steady; /* for its counters and time only */
        if (drifts) {
            adm_tally_clear(steady);
            count_issued(state, false);
        }
        ADM_TRY(run_stretch(estimate, (estimate->effort - start) / 3, least_ps, stretch));
        adm_tally_add(steady, stretch, 1);
        double change = adm_ps_per_instruction(steady) / adm_ps_per_instruction(&earlier) - 1;
        double rows = drift(estimate->run, &earlier, stretch);
        double step = fabs(adm_ps_per_instruction(stretch) / adm_ps_per_instruction(&earlier) - 1);
        /*
         * After either, the stretches so far no longer stand for the rest. Where an SM is the
         * limit, a step is only a phase of the warps' loop, and is averaged.
         */
        double lasting = fmax(rows > 2 * agreement ? rows : 0,
                              is_memory_bound && step > 6 * agreement ? step : 0);
        drifts = lasting > 0;
        state->disagreement = fmax(fabs(change), lasting);
    }
    /* Warps that have drifted may go on to, in steps that no stretch shows. */
    double growth = activates_per_instruction(steady) / activates_per_instruction(&first) - 1;
    state->disagreement += is_memory_bound ? later_drift * fmin(fmax(growth, 0), 1) : 0;
    count_issued(state, true);
    return ADAMEM_OK;
}

static int compare_lengths(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/*
 * How long blocks that share a resource take to run so many instructions each. While all of them
 * run, the resource is busy for the share `load` of the time. That part of an instruction's time is
 * queueing, and shrinks as blocks end. The rest is latency, and stays.
 */
static double time_to_drain(double *lengths, size_t count, double ps_per_instruction, double load)
{
    qsort(lengths, count, sizeof *lengths, compare_lengths);
    double ps = 0;
    for (size_t ended = 0; ended < count; ended++) {
        double instructions = lengths[ended] - (ended != 0 ? lengths[ended - 1] : 0);
        ps += instructions * ps_per_instruction * ((double)count - load * (double)ended);
    }
    return ps;
}

/* Adds the cuts of an SM's blocks to the `count` that are in `lengths`, and returns their number.
 */
static size_t add_lengths(const struct long_blocks *state, uint32_t sm, size_t count)
{
    const struct adm_run *run = state->estimate->run;
    for (uint32_t slot = 0; slot < run->result.blocks_per_sm; slot++) {
        const struct adm_sampled_block *block =
            adm_dispatcher_block_at(run->gpu->machine->dispatcher, sm, slot);
        if (block != NULL) {
            state->lengths[count++] = block->cut.instructions;
        }
    }
    return count;
}

/* No block follows the last wave, so its cut lasts until the slowest block's would have ended. */
static double time_of_last_cut(const struct long_blocks *state)
{
    const struct adm_run *run = state->estimate->run;
    const struct adm_tally *steady = &state->steady;
    uint32_t sms = run->gpu->machine->sm_count;
    double own_load = adm_busiest_share(run, steady, true);
    double shared_load = adm_busiest_share(run, steady, false);
    size_t count = 0;
    uint64_t most_issued = 1;
    for (uint32_t sm = 0; sm < sms; sm++) {
        count = add_lengths(state, sm, count);
        most_issued = adm_max(most_issued, state->issued[sm]);
    }
    if (shared_load >= own_load) {
        return time_to_drain(state->lengths, count, adm_ps_per_instruction(steady), shared_load);
    }
    double longest_ps = 0;
    for (uint32_t sm = 0; sm < sms; sm++) {
        double issued = (double)adm_max(state->issued[sm], 1);
        longest_ps = fmax(longest_ps, time_to_drain(state->lengths, add_lengths(state, sm, 0),
                                                    (double)steady->time_ps / issued,
                                                    own_load * issued / (double)most_issued));
    }
    return longest_ps;
}

static enum adamem_status cut(struct long_blocks *state)
{
    struct adm_estimate *estimate = state->estimate;
    struct adm_left_out left_out;
    estimate->sampler.closed = true;
    ADM_TRY(adm_sampler_cut(&estimate->sampler, &left_out));
    double ps = adm_estimate_extend(estimate, &state->steady, &left_out, 1);
    adm_estimate_doubt(estimate, ps * state->disagreement / 2);
    if (estimate->sampler.exhausted || estimate->sampler.opened >= estimate->blocks) {
        double more_ps = fmax(time_of_last_cut(state) - ps, 0);
        estimate->run->tally.time_ps += (uint64_t)more_ps;
        estimate->left_out_ps += more_ps;
        adm_estimate_doubt(estimate, more_ps / 10);
    }
    return ADAMEM_OK;
}

/* Runs the wave that the dispatcher has, and leaves it in `wave` as well as in the sum. */
static enum adamem_status time_wave(struct long_blocks *state, struct adm_tally *wave)
{
    struct adm_estimate *estimate = state->estimate;
    struct adm_tally *sum = &estimate->run->tally;
    struct adm_tally earlier = *sum;
    *sum = (struct adm_tally){0};
    adm_estimate_read(estimate, NULL);
    enum adamem_status status = find_steady_pace(state);
    if (status == ADAMEM_OK && estimate->running) {
        status = cut(state);
    }
    if (status == ADAMEM_OK) {
        status = adm_estimate_finish(estimate);
    }
    adm_estimate_read(estimate, NULL);
    adm_tally_clear(wave);
    *wave = *sum;
    *sum = earlier;
    adm_tally_add(sum, wave, 1);
    return status;
}

static enum adamem_status time_and_skip(struct long_blocks *state)
{
    struct adm_estimate *estimate = state->estimate;
    struct adm_sampler *sampler = &estimate->sampler;
    struct adm_tally *before = &state->waves[0];
    struct adm_tally *after = &state->waves[1];
    ADM_TRY(time_wave(state, before));
    for (uint64_t most = MOST_WAVES; !sampler->exhausted; most -= most > 1) {
        uint64_t left = estimate->blocks - adm_min(sampler->opened, estimate->blocks);
        uint64_t waves = adm_divide_up(left, estimate->wave);
        uint64_t timed = adm_min(waves / WAVES_PER_TIMED_WAVE + 1, most);
        struct adm_left_out skipped;
        ADM_TRY(adm_estimate_skip(estimate, (adm_max(waves / timed, 1) - 1) * estimate->wave,
                                  before, &skipped));
        ADM_TRY(adm_estimate_dispatch(estimate));
        ADM_TRY(time_wave(state, after));
        /* The last wave has a pace of its own. */
        bool last = sampler->exhausted || sampler->opened >= estimate->blocks;
        adm_estimate_bridge(estimate, before, last ? before : after, &skipped);
        struct adm_tally *spare = before;
        before = after;
        after = spare;
    }
    return ADAMEM_OK;
}

enum adamem_status adm_estimate_long_blocks(struct adm_estimate *estimate)
{
    struct long_blocks state = {
        .estimate = estimate,
        .issued = calloc(estimate->run->gpu->machine->sm_count, sizeof *state.issued),
        .lengths = calloc(estimate->wave, sizeof *state.lengths)};
    enum adamem_status status = state.issued != NULL && state.lengths != NULL
                                    ? time_and_skip(&state)
                                    : adm_no_memory(&estimate->run->error);
    adm_tally_clear(&state.stretch);
    adm_tally_clear(&state.steady);
    adm_tally_clear(&state.waves[0]);
    adm_tally_clear(&state.waves[1]);
    free(state.issued);
    free(state.lengths);
    return status;
}
