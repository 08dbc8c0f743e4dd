/*
 * A trace without warps is timed at its start, and then in periods:
 *
 *   warm-up | sample | drain | . . . . . . untimed, in chunks as long as the sample . . . . . .
 *
 * The untimed accesses go through the caches, so these always hold what they would. A period takes
 * its sample's pace throughout, and ends early at a chunk that hits or writes much more or less.
 * In a chunk each stream moves on as far as it did in the sample, but never ahead of its times.
 */
#include "gpu/estimate/estimate.h"

#include "engine/part.h"
#include "gpu/stream.h"

#include <math.h>
#include <stdlib.h>

enum {
    EXACT_ACCESSES = 400000, /* which take well under a second */
    WARM_UP_ACCESSES = 8192,
    SAMPLE_ACCESSES = 24576,
    FIRST_CHUNKS = 8,
    MOST_CHUNKS = 48,
    TURN_ACCESSES = 32 /* that a stream makes untimed before the next one has its turn */
};

/* A chunk is like the sample while its traffic for each access differs by less than this share. */
static const double likeness = 0.2;

struct periods {
    struct adm_streams *streams;
    struct adm_tally sum;
    struct adm_tally chunk;
    uint64_t *shares; /* what each stream sent in the sample */
    uint64_t *goals;  /* its position at the end of the present chunk */
    uint64_t depth;   /* accesses in flight */
    uint64_t chunks;  /* the most in the next period */
    uint64_t untimed; /* accesses so far */
    double last_ps_per_access;
    double left_out_ps;
    double variance;
};

static bool have_ended(const struct adm_streams *streams)
{
    return streams->ended == streams->count;
}

/* Moves what was timed into the sum, as the figures of `weight` times the work in `time_ps`. */
static enum adamem_status end_period(struct periods *periods, double weight, uint64_t time_ps)
{
    struct adm_run *run = periods->streams->run;
    uint64_t end_ps = periods->sum.time_ps + time_ps;
    adm_tally_add(&periods->sum, &run->tally, weight);
    periods->sum.time_ps = end_ps;
    adm_tally_clear(&run->tally);
    run->tally.profile.arrays = &run->arrays;
    ADM_TRY(adm_run_jump(run, run->result.start_ps + end_ps));
    return adm_streams_resume(periods->streams);
}

/* The largest difference between two stretches in what an access asks of a level, as a share. */
static double difference(const struct adm_tally *one, uint64_t its_accesses,
                         const struct adm_tally *other, uint64_t accesses)
{
    static const enum adm_counter traffic[] = {
        ADM_COUNTER_l2_read_sectors, ADM_COUNTER_l2_write_sectors, ADM_COUNTER_l2_fill_sectors,
        ADM_COUNTER_l2_write_back_sectors};
    const double few = 0.1;
    double largest = 0;
    for (size_t i = 0; i < ADM_COUNT(traffic); i++) {
        double first = (double)one->counters[traffic[i]] / (double)adm_max(its_accesses, 1);
        double second = (double)other->counters[traffic[i]] / (double)adm_max(accesses, 1);
        largest = fmax(largest, fabs(first - second) / fmax(fmax(first, second), few));
    }
    return largest;
}

/* `waited` tells whether a stream stopped because its next access is not yet due. */
static enum adamem_status touch_chunk(struct periods *periods, uint64_t horizon_ps, bool *waited)
{
    struct adm_streams *streams = periods->streams;
    struct adamem_site unreported = {0};
    for (uint32_t i = 0; i < streams->count; i++) {
        periods->goals[i] = streams->all[i].position + periods->shares[i];
    }
    for (uint64_t before = UINT64_MAX; streams->sent != before;) {
        before = streams->sent;
        for (uint32_t i = 0; i < streams->count; i++) {
            struct adm_stream *stream = &streams->all[i];
            uint64_t until = adm_min(stream->position + TURN_ACCESSES, periods->goals[i]);
            ADM_TRY(adm_stream_touch(streams, stream, until, horizon_ps, &unreported));
            *waited = *waited || (!stream->ended && stream->position < until);
        }
    }
    adm_tally_clear(&periods->chunk);
    adm_meter_read(&streams->run->meter, streams->run->gpu, &periods->chunk);
    return ADAMEM_OK;
}

struct sample {
    uint64_t accesses;
    uint64_t end_ps;      /* when the last one was sent */
    bool on_schedule;     /* so the trace's times set its pace, and not the hardware */
    double ps_per_access; /* 0 if the streams ended meanwhile */
};

/* Times a warm-up and a sample, and drains. */
static enum adamem_status take_sample(struct periods *periods, struct sample *sample)
{
    struct adm_streams *streams = periods->streams;
    struct adm_run *run = streams->run;
    ADM_TRY(adm_streams_send(streams, adm_max(WARM_UP_ACCESSES, 2 * periods->depth)));
    uint64_t start_ps = adamem_gpu_now_ps(run->gpu);
    for (uint32_t i = 0; i < streams->count; i++) {
        periods->shares[i] = streams->all[i].position;
    }
    sample->accesses = adm_max(SAMPLE_ACCESSES, 3 * periods->depth);
    ADM_TRY(adm_streams_send(streams, sample->accesses));
    for (uint32_t i = 0; i < streams->count; i++) {
        periods->shares[i] = streams->all[i].position - periods->shares[i];
    }
    sample->end_ps = adamem_gpu_now_ps(run->gpu);
    sample->on_schedule = sample->end_ps - streams->due_ps < (sample->end_ps - start_ps) / 10;
    sample->ps_per_access =
        have_ended(streams) ? 0 : (double)(sample->end_ps - start_ps) / (double)sample->accesses;
    periods->depth = run->gpu->machine->responses.outstanding;
    ADM_TRY(adm_streams_drain(streams));
    adm_meter_read(&run->meter, run->gpu, &run->tally);
    return ADAMEM_OK;
}

static enum adamem_status run_period(struct periods *periods)
{
    struct adm_streams *streams = periods->streams;
    struct adm_run *run = streams->run;
    uint64_t first = streams->sent;
    uint64_t start_ps = adamem_gpu_now_ps(run->gpu);
    struct sample sample;
    ADM_TRY(take_sample(periods, &sample));
    double pace = sample.ps_per_access;
    uint64_t timed = streams->sent - first;
    if (pace == 0) {
        return end_period(periods, 1, run->tally.time_ps);
    }
    /* Without the pause, those that were in flight would have gone on at the same pace. */
    double ps = (double)(sample.end_ps - start_ps) + pace * (double)periods->depth;
    double unlike = 0;
    /* An uneven number of chunks keeps the samples from falling in step with the trace. */
    uint64_t chunks = periods->chunks - adm_mix(first) % (periods->chunks / 4);
    for (; chunks != 0 && unlike < likeness && !have_ended(streams); chunks--) {
        uint64_t before = streams->sent;
        double chunk_ps = pace * (double)sample.accesses;
        bool waited = false;
        ADM_TRY(touch_chunk(periods, start_ps + (uint64_t)(ps + chunk_ps), &waited));
        uint64_t accesses = streams->sent - before;
        unlike = difference(&run->tally, timed, &periods->chunk, accesses);
        if (sample.on_schedule && !waited) {
            double due_ps = fmax((double)streams->due_ps - (double)start_ps - ps, 0);
            unlike = fmax(unlike, 1 - due_ps / chunk_ps);
            chunk_ps = due_ps;
        } else if (!waited) {
            chunk_ps = pace * (double)accesses;
        }
        ps += chunk_ps;
        periods->left_out_ps += chunk_ps;
        periods->variance += pow(chunk_ps * unlike, 2);
    }
    uint64_t untimed = streams->sent - first - timed;
    double step = periods->last_ps_per_access != 0 ? pace - periods->last_ps_per_access : 0;
    step = sample.on_schedule ? 0 : fmin(fabs(step), pace);
    periods->variance += pow(step * (double)untimed / 2, 2);
    bool agrees = unlike < likeness && step < likeness / 2 * pace;
    periods->chunks = agrees ? adm_min(2 * periods->chunks, MOST_CHUNKS) : FIRST_CHUNKS;
    periods->last_ps_per_access = pace;
    periods->untimed += untimed;
    return end_period(periods, 1 + (double)untimed / (double)timed, (uint64_t)ps);
}

static enum adamem_status run_periods(struct periods *periods)
{
    struct adm_streams *streams = periods->streams;
    struct adm_run *run = streams->run;
    ADM_TRY(adm_streams_send(streams, EXACT_ACCESSES));
    periods->depth = run->gpu->machine->responses.outstanding;
    ADM_TRY(adm_streams_drain(streams));
    adm_meter_read(&run->meter, run->gpu, &run->tally);
    ADM_TRY(end_period(periods, 1, run->tally.time_ps));
    while (!have_ended(streams)) {
        ADM_TRY(run_period(periods));
    }
    adm_tally_add(&run->tally, &periods->sum, 1);
    run->result.timed_share = 1 - (double)periods->untimed / (double)adm_max(streams->sent, 1);
    run->result.time_error =
        (ADM_LEAST_ERROR * periods->left_out_ps + 2 * sqrt(periods->variance)) /
        (double)adm_max(run->tally.time_ps, 1);
    return ADAMEM_OK;
}

enum adamem_status adm_estimate_streams(struct adm_streams *streams)
{
    struct periods periods = {.streams = streams,
                              .shares = calloc(streams->count, sizeof *periods.shares),
                              .goals = calloc(streams->count, sizeof *periods.goals),
                              .chunks = FIRST_CHUNKS};
    enum adamem_status status = periods.shares != NULL && periods.goals != NULL
                                    ? run_periods(&periods)
                                    : adm_no_memory(&streams->run->error);
    adm_tally_clear(&periods.sum);
    adm_tally_clear(&periods.chunk);
    free(periods.shares);
    free(periods.goals);
    return status;
}
