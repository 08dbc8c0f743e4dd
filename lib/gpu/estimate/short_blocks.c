/*
 * A kernel of many blocks runs without a break, but most of its blocks are taken out:
 *
 *   sample | ..warmed.. | sample | ..skipped.. | warm-up | sample | ..skipped.. | last wave
 *
 * Until L2 has settled, the blocks that are taken out still pass through the caches, untimed.
 * The GPU stays as full as it was, and L2 as dirty. Whole waves are skipped, so the last, partial
 * one keeps its size. A skipped run takes the pace of the samples on both sides of it, and
 * ends early where the blocks begin to touch memory in another way.
 */
#include "gpu/estimate/estimate.h"

#include "engine/part.h"

enum {
    /* A sample is whole waves, and long enough to even out refreshes and batches of writes. */
    SAMPLE_PS = 12000000,
    LEAST_SAMPLE_PS = 4000000,
    SAMPLE_EFFORT = 700000,
    LEAST_SAMPLE_EFFORT = 50000,
    QUICK_EFFORT = 1500000,     /* the rest is timed too if it takes no more */
    MOST_WAVE_EFFORT = 2500000, /* a sample or warm-up may end within a wave that takes more */
    WARMED_RUNS = 10, /* none is more than this part of the grid, as the pace may jump in it */
    BLOCKS_PER_TIMED_BLOCK = 24,
    BLOCKS_PER_NOISY_BLOCK = 4, /* in its place, while samples scatter */
    MOST_SAMPLES = 16,
    MOST_CHANGES = 8,
    WARMED_PER_TIMED = 6,
    SETTLING_DIVISOR = 3 /* samples that stand for so little can be shorter */
};

enum { LATEST, PREVIOUS };

/* Samples whose paces differ by less than this share agree, and fewer more are taken. */
static const double agreement = 0.04;

static bool has_blocks_left(const struct adm_estimate *estimate)
{
    return estimate->running && !estimate->sampler.exhausted &&
           estimate->sampler.opened < estimate->blocks;
}

static enum adamem_status run_until_opened(struct adm_estimate *estimate, uint64_t blocks)
{
    uint64_t end_effort = estimate->effort + MOST_WAVE_EFFORT;
    while (has_blocks_left(estimate) && estimate->sampler.opened < blocks &&
           estimate->effort < end_effort) {
        ADM_TRY(adm_estimate_slice(estimate));
    }
    return ADAMEM_OK;
}

/* With a `divisor` above 1 it is so many times shorter. */
static enum adamem_status take_sample(struct adm_estimate *estimate, uint64_t divisor,
                                      struct adm_tally *sample)
{
    const struct adamem_gpu *gpu = estimate->run->gpu;
    uint64_t end_ps = adamem_gpu_now_ps(gpu) + SAMPLE_PS / divisor;
    uint64_t least_ps = adamem_gpu_now_ps(gpu) + LEAST_SAMPLE_PS;
    uint64_t end_effort = estimate->effort + SAMPLE_EFFORT / divisor;
    uint64_t least_effort = estimate->effort + LEAST_SAMPLE_EFFORT;
    uint64_t blocks = estimate->sampler.opened;
    adm_estimate_read(estimate, NULL);
    do {
        blocks += estimate->wave;
        ADM_TRY(run_until_opened(estimate, blocks));
    } while (has_blocks_left(estimate) &&
             (estimate->effort < least_effort ||
              adamem_gpu_now_ps(gpu) < (estimate->effort < end_effort ? end_ps : least_ps)));
    adm_tally_clear(sample);
    adm_estimate_read(estimate, sample);
    return ADAMEM_OK;
}

static uint64_t blocks_of(const struct adm_tally *sample)
{
    return adm_max(sample->counters[ADM_COUNTER_dispatcher_blocks], 1);
}

static bool is_rest_quick(const struct adm_estimate *estimate, const struct adm_tally *sample)
{
    return adm_effort_of(sample) / blocks_of(sample) <
           QUICK_EFFORT / (estimate->blocks - estimate->sampler.opened);
}

/* Takes the sample after a run of blocks that was left out, and makes it the latest. */
static enum adamem_status close_gap(struct adm_estimate *estimate, struct adm_tally samples[2],
                                    uint64_t divisor, const struct adm_left_out *left_out)
{
    struct adm_tally spare = samples[PREVIOUS];
    samples[PREVIOUS] = samples[LATEST];
    samples[LATEST] = spare;
    ADM_TRY(take_sample(estimate, divisor, &samples[LATEST]));
    adm_estimate_bridge(estimate, &samples[PREVIOUS], &samples[LATEST], left_out);
    return ADAMEM_OK;
}

static enum adamem_status settle_l2(struct adm_estimate *estimate, struct adm_tally samples[2])
{
    const struct adm_tally *latest = &samples[LATEST];
    estimate->sampler.wave = 0;
    while (has_blocks_left(estimate) &&
           !adm_l2_has_settled(estimate->run, latest, estimate->l2_intake)) {
        uint64_t left = estimate->blocks - estimate->sampler.opened;
        uint64_t blocks =
            adm_min(estimate->blocks / WARMED_RUNS, WARMED_PER_TIMED * blocks_of(latest));
        uint64_t waves = adm_max(blocks / estimate->wave, 1);
        struct adm_left_out warmed = {0};
        if (left > (waves + 2) * estimate->wave && !is_rest_quick(estimate, latest)) {
            ADM_TRY(adm_estimate_warm(estimate, waves * estimate->wave, latest, &warmed));
        }
        ADM_TRY(close_gap(estimate, samples, SETTLING_DIVISOR, &warmed));
    }
    return ADAMEM_OK;
}

static enum adamem_status sample_and_skip(struct adm_estimate *estimate,
                                          struct adm_tally samples[2])
{
    struct adm_tally *latest = &samples[LATEST];
    ADM_TRY(take_sample(estimate, SETTLING_DIVISOR, latest));
    ADM_TRY(settle_l2(estimate, samples));
    /* How the pace changed while L2 filled says nothing of the rest. */
    estimate->scatter = 0;
    ADM_TRY(close_gap(estimate, samples, 1, &(struct adm_left_out){0}));
    uint32_t changes = 0;
    for (uint64_t most = MOST_SAMPLES; has_blocks_left(estimate) && most != 0;) {
        estimate->sampler.wave = changes < MOST_CHANGES ? estimate->wave : 0;
        uint64_t left = estimate->blocks - estimate->sampler.opened;
        uint64_t timed = adm_min(estimate->wave, blocks_of(latest)) + blocks_of(latest);
        uint64_t ratio =
            estimate->scatter > agreement ? BLOCKS_PER_NOISY_BLOCK : BLOCKS_PER_TIMED_BLOCK;
        uint64_t count = adm_min(adm_max(left / timed / ratio, 1), most);
        if (left / count < timed + 2 * estimate->wave) {
            break;
        }
        if (is_rest_quick(estimate, latest)) {
            ADM_TRY(take_sample(estimate, 1, latest));
            continue;
        }
        struct adm_left_out skipped;
        uint64_t waves = ((left - estimate->wave / 2) / count - timed) / estimate->wave;
        ADM_TRY(adm_estimate_skip(estimate, waves * estimate->wave, latest, &skipped));
        ADM_TRY(run_until_opened(estimate, estimate->sampler.opened + estimate->wave));
        ADM_TRY(close_gap(estimate, samples, 1, &skipped));
        if (skipped.ends_at_change) {
            changes++;
            estimate->l2_intake = 0;
            ADM_TRY(settle_l2(estimate, samples));
        } else {
            most -= estimate->scatter < agreement && most > 2 ? 2 : 1;
        }
    }
    return adm_estimate_finish(estimate);
}

enum adamem_status adm_estimate_short_blocks(struct adm_estimate *estimate)
{
    struct adm_tally samples[2] = {{0}};
    enum adamem_status status = sample_and_skip(estimate, samples);
    adm_tally_clear(&samples[0]);
    adm_tally_clear(&samples[1]);
    return status;
}
