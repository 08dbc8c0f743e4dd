/*
 * Launches are alike if they have the same name, grid, block and resources. Once some of a kind
 * have been timed and agree, later ones are skipped and report the last timed one's figures:
 *
 *   timed timed timed . . . . . . . . . . . . . . warm-up timed . . . . . . . . . . warm-up timed
 *
 * A skipped launch leaves nothing in L2, so the launch after it only warms up. A few blocks of each
 * skipped launch are counted, and if their length has changed, the next ones are timed again.
 */
#include "gpu/estimate/launches.h"

#include "engine/part.h"
#include "gpu/estimate/estimate.h"

#include <math.h>

enum {
    COLD_LAUNCHES = 1,  /* the first of a kind, which finds nothing of its own in L2 */
    AGREEING_TIMES = 2, /* that are needed after it */
    LAUNCHES_PER_CHECK = 32,
    COUNTED_BLOCKS = 8,
    /* Until a run has issued so many instructions it is quick anyway. */
    EXACT_INSTRUCTIONS = 2000000
};

static const double agreement = 0.04;     /* between times */
static const double length_margin = 0.05; /* edge blocks make a few blocks' length this unsure */

struct kind {
    uint64_t launches;
    uint32_t agreeing; /* of the latest times */
    double change;     /* between the last two, as a share */
    double error;      /* of the last one */
    uint64_t l2_intake_before;
    struct adm_tally last;
};

/* NULL without memory. */
static struct kind *kind_of(struct adm_run *run)
{
    const struct adamem_work *work = &run->work;
    const uint32_t resources[] = {work->registers, work->shared_bytes, work->max_blocks_per_sm};
    uint64_t key = adm_hash_bytes(0, work->name, strlen(work->name));
    key = adm_hash_bytes(key, work->grid, sizeof work->grid);
    key = adm_hash_bytes(key, work->block, sizeof work->block);
    key = adm_hash_bytes(key, resources, sizeof resources);
    struct kind *kind = adm_hash_map_get(&run->launches.kinds, key).pointer;
    if (kind == NULL) {
        kind = calloc(1, sizeof *kind);
        if (kind == NULL || !adm_hash_map_set_pointer(&run->launches.kinds, key, kind)) {
            free(kind);
            return NULL;
        }
        kind->l2_intake_before = run->launches.l2_intake;
    }
    return kind;
}

static bool is_known(const struct adm_run *run, const struct kind *kind)
{
    return kind->launches > COLD_LAUNCHES + AGREEING_TIMES && kind->agreeing >= AGREEING_TIMES &&
           run->launches.instructions >= EXACT_INSTRUCTIONS &&
           adm_l2_has_settled(run, &kind->last, run->launches.l2_intake - kind->l2_intake_before);
}

static void repeat_last(struct adm_run *run, const struct kind *kind, double weight)
{
    adm_tally_clear(&run->tally);
    adm_tally_add(&run->tally, &kind->last, weight);
    for (size_t i = 0; i < ADM_COUNTER_COUNT; i++) {
        if (i == ADM_COUNTER_dispatcher_blocks || i == ADM_COUNTER_sm_warps) {
            run->tally.counters[i] = kind->last.counters[i];
        }
    }
    run->result.time_error =
        fmax(ADM_LEAST_ERROR, kind->error) + kind->change + fabs(1 - 1 / weight) / 2;
}

static enum adamem_status skip(struct adm_run *run, struct kind *kind)
{
    struct adm_sampler sampler = {run, .block_warps = adm_block_warps(&run->work)};
    struct adm_left_out skipped;
    struct adm_left_out beyond;
    ADM_TRY(adm_sampler_skip(&sampler, kind->last.counters[ADM_COUNTER_dispatcher_blocks],
                             COUNTED_BLOCKS, &skipped));
    ADM_TRY(adm_sampler_skip(&sampler, UINT64_MAX, UINT64_MAX, &beyond));
    double known = (double)adm_max(kind->last.counters[ADM_COUNTER_sm_instructions], 1);
    double length = fmax(skipped.instructions + beyond.instructions, 1) / known;
    bool same = fabs(length - 1) <= length_margin + 3 * skipped.uncertainty / known;
    repeat_last(run, kind, same ? 1 : length);
    kind->agreeing = same ? kind->agreeing : 0;
    run->result.timed_share = 0;
    run->launches.skipped_last = true;
    return ADAMEM_OK;
}

static void remember(struct adm_run *run, struct kind *kind)
{
    double overhead_ps = (double)run->result.overhead_ps + 1;
    kind->change = fabs(((double)kind->last.time_ps + overhead_ps) /
                            ((double)run->tally.time_ps + overhead_ps) -
                        1);
    kind->agreeing = kind->change <= agreement ? kind->agreeing + 1 : 1;
    kind->error = run->result.time_error;
    adm_tally_clear(&kind->last);
    adm_tally_add(&kind->last, &run->tally, 1);
}

enum adamem_status adm_estimate_launch(struct adm_run *run)
{
    struct adm_launches *launches = &run->launches;
    struct kind *kind = kind_of(run);
    if (kind == NULL) {
        return adm_no_memory(&run->error);
    }
    kind->launches++;
    bool known = is_known(run, kind);
    if (known && kind->launches % LAUNCHES_PER_CHECK > 1) {
        return skip(run, kind);
    }
    ADM_TRY(adm_estimate_kernel(run));
    const uint64_t instructions = run->tally.counters[ADM_COUNTER_sm_instructions];
    launches->instructions += instructions;
    launches->l2_intake += adm_l2_intake(&run->tally);
    double length =
        (double)instructions / (double)adm_max(kind->last.counters[ADM_COUNTER_sm_instructions], 1);
    if (known && launches->skipped_last && fabs(length - 1) <= length_margin) {
        repeat_last(run, kind, 1);
    } else {
        remember(run, kind);
        run->result.time_error += launches->skipped_last ? ADM_LEAST_ERROR : 0;
    }
    launches->skipped_last = false;
    return ADAMEM_OK;
}

void adm_forget_launches(struct adm_run *run)
{
    const struct adm_hash_map *kinds = &run->launches.kinds;
    for (size_t i = 0; i < kinds->slot_count; i++) {
        struct kind *kind = kinds->slots[i].value.pointer;
        if (kind != NULL) {
            adm_tally_clear(&kind->last);
            free(kind);
        }
    }
    adm_hash_map_free(&run->launches.kinds);
}
