/*
 * A kernel of many blocks runs without a break, but most of its blocks are taken out:
 *
 *   start, until L2 settles | sample | ..skipped.. | warm-up | sample | ..skipped.. | last wave
 *
 * The GPU stays as full as it was, and L2 as dirty. Whole waves are skipped, so the last, partial
 * one keeps its size. A skipped run takes the pace of the samples on both sides of it, and
 * ends early where the blocks begin to touch memory in another way.
 */
#include "gpu/estimate/estimate.h"

#include "engine/part.h"

#include <math.h>

enum {
    /* A sample is whole waves, and long enough to even out refreshes and batches of writes. */
    SAMPLE_PS = 12000000,
    SAMPLE_EFFORT = 700000,
    LEAST_SAMPLE_EFFORT = 50000,
    QUICK_EFFORT = 1500000, /* the rest is timed too if it takes no more */
    BLOCKS_PER_TIMED_BLOCK = 24,
    MOST_SAMPLES = 16,
    MOST_CHANGES = 8
};

/* Samples whose paces differ by less than this share agree, and fewer more are taken. */
static const double agreement = 0.04;

static bool has_blocks_left(const struct adm_estimate *estimate)
{
    return estimate->running && !estimate->sampler.exhausted &&
           estimate->sampler.opened < estimate->blocks;
}

static enum adamem_status run_until_opened(struct adm_estimate *estimate, uint64_t blocks)
{
    while (has_blocks_left(estimate) && estimate->sampler.opened < blocks) {
        ADM_TRY(adm_estimate_slice(estimate));
    }
    return ADAMEM_OK;
}

static enum adamem_status take_sample(struct adm_estimate *estimate, struct adm_tally *sample)
{
    const struct adamem_gpu *gpu = estimate->run->gpu;
    uint64_t end_ps = adamem_gpu_now_ps(gpu) + SAMPLE_PS;
    uint64_t end_effort = estimate->effort + SAMPLE_EFFORT;
    uint64_t least_effort = estimate->effort + LEAST_SAMPLE_EFFORT;
    uint64_t blocks = estimate->sampler.opened;
    adm_estimate_read(estimate, NULL);
    do {
        blocks += estimate->wave;
        ADM_TRY(run_until_opened(estimate, blocks));
    } while (has_blocks_left(estimate) && estimate->effort < end_effort &&
             (adamem_gpu_now_ps(gpu) < end_ps || estimate->effort < least_effort));
    adm_tally_clear(sample);
    adm_estimate_read(estimate, sample);
    return ADAMEM_OK;
}

static enum adamem_status sample_and_skip(struct adm_estimate *estimate, struct adm_tally *before,
                                          struct adm_tally *after)
{
    do {
        ADM_TRY(take_sample(estimate, before));
    } while (has_blocks_left(estimate) &&
             !adm_l2_has_settled(estimate->run, before, estimate->l2_intake));
    uint32_t changes = 0;
    for (uint64_t most = MOST_SAMPLES; has_blocks_left(estimate) && most != 0;) {
        estimate->sampler.wave = changes < MOST_CHANGES ? estimate->wave : 0;
        uint64_t left = estimate->blocks - estimate->sampler.opened;
        uint64_t timed = estimate->wave + before->counters[ADM_COUNTER_dispatcher_blocks];
        uint64_t samples = adm_min(adm_max(left / timed / BLOCKS_PER_TIMED_BLOCK, 1), most);
        if (left / samples < 2 * timed + estimate->wave) {
            break;
        }
        if (adm_effort_of(before) / adm_max(before->counters[ADM_COUNTER_dispatcher_blocks], 1) <
            QUICK_EFFORT / left) {
            ADM_TRY(take_sample(estimate, before));
            continue;
        }
        struct adm_left_out skipped;
        uint64_t waves = ((left - estimate->wave / 2) / samples - timed) / estimate->wave;
        ADM_TRY(adm_estimate_skip(estimate, waves * estimate->wave, before, &skipped));
        ADM_TRY(run_until_opened(estimate, estimate->sampler.opened + estimate->wave));
        ADM_TRY(take_sample(estimate, after));
        adm_estimate_bridge(estimate, before, after, &skipped);
        if (skipped.ends_at_change) {
            changes++;
        } else {
            double ratio = adm_ps_per_instruction(after) / adm_ps_per_instruction(before);
            most -= fabs(ratio - 1) < agreement && most > 2 ? 2 : 1;
        }
        struct adm_tally *spare = before;
        before = after;
        after = spare;
    }
    return adm_estimate_finish(estimate);
}

enum adamem_status adm_estimate_short_blocks(struct adm_estimate *estimate)
{
    struct adm_tally samples[2] = {{0}};
    enum adamem_status status = sample_and_skip(estimate, &samples[0], &samples[1]);
    adm_tally_clear(&samples[0]);
    adm_tally_clear(&samples[1]);
    return status;
}
