/*
 * Streams: accesses that have no warps, sent in order as a host would send them. A work may be
 * many streams side by side. Each sends until it has to wait, for one of three things:
 *
 *   its next access's time;  a place in the entry's queue;  an answer, at its limit in flight
 *
 * The model runs in lock step, so that a stream goes on at the instant when its wait ends.
 */
#include "gpu/stream.h"

#include "engine/part.h"
#include "gpu/entry.h"
#include "gpu/touch.h"
#include "sm/lanes.h"

#include <stdlib.h>

static enum adamem_status set_earliest(struct adm_run *run, struct adm_stream *stream, uint64_t due)
{
    const struct adm_machine *machine = run->gpu->machine;
    stream->earliest_ps = 0;
    if (due == 0 || (unsigned)stream->piece.entry >= ADM_ENTRIES ||
        run->options.mode == ADAMEM_RUN_UNTIMED) {
        return ADAMEM_OK;
    }
    const struct adm_domain *domain =
        adm_client_domain(machine->clients[machine->first_client[stream->piece.entry]]);
    bool cycles = run->work.stream_count == 0 || run->work.stream_cycles;
    if ((double)due / (cycles ? domain->cycles_per_ps : 1) >
        (double)(ADAMEM_MAX_TIME_PS - run->result.start_ps)) {
        return adm_fail(&run->error, ADAMEM_INVALID,
                        "%.200s: access %llu is due %s %llu, beyond the limit of 53 days",
                        run->work.name, (unsigned long long)stream->position + 1,
                        cycles ? "in cycle" : "at picosecond", (unsigned long long)due);
    }
    stream->earliest_ps = run->result.start_ps + (cycles ? adm_time_of(domain, due) : due);
    return ADAMEM_OK;
}

static enum adamem_status find_site(struct adm_run *run, struct adm_stream *stream)
{
    const struct adamem_access *access = &stream->piece;
    const struct adamem_site *last = stream->site.site;
    uint64_t address = stream->address;
    if (access->op == ADAMEM_OP_FENCE) {
        stream->site.site = NULL;
    } else if (last == NULL || last->op != access->op || last->space != access->space ||
               last->pc != access->site || address - stream->site.first >= stream->site.bytes) {
        const struct adamem_operation operation = {
            .op = (uint8_t)access->op, .space = (uint8_t)access->space, .pc = access->site};
        stream->site = adm_profile_site(&run->tally.profile, &operation, address);
    }
    return run->tally.profile.failed ? adm_no_memory(&run->error) : ADAMEM_OK;
}

static enum adamem_status read_access(struct adm_run *run, struct adm_stream *stream)
{
    static const struct adamem_access empty = {.size = sizeof empty};
    const struct adamem_source *source = &run->source;
    struct adamem_access *access = &stream->piece;
    uint64_t due = 0;
    *access = empty;
    enum adamem_status status =
        run->work.stream_count != 0
            ? source->next_stream_access(source->context, stream->number, access, &due, &run->error)
            : source->next_access(source->context, access, &due, &run->error);
    if (status != ADAMEM_OK) {
        run->source_failed = status != ADAMEM_END;
        return status;
    }
    if (access->lanes != NULL && access->mask != 0 && run->work.stream_count != 0) {
        access->lanes = memcpy(stream->lanes, access->lanes, sizeof stream->lanes);
    }
    access->tag = run->tag = adm_next_tag(run->gpu->machine->responses.clock, run->tag);
    stream->first_piece = true;
    stream->address = adm_first_address(access);
    ADM_TRY(set_earliest(run, stream, due));
    return find_site(run, stream);
}

/* Gives the piece's pages their frames, translates it unless an SM will, and finds its client. */
static enum adamem_status route(struct adm_streams *streams, struct adm_stream *stream,
                                uint64_t line)
{
    struct adm_run *run = streams->run;
    struct adamem_access *piece = &stream->piece;
    if (piece->entry == ADAMEM_ENTRY_SM || piece->op == ADAMEM_OP_FENCE) {
        stream->client = adm_entry_client(run->gpu, piece);
        return adm_entry_map_pages(run->gpu, piece, &run->error);
    }
    bool known =
        streams->line_client != NULL && streams->line == line && piece->entry == ADAMEM_ENTRY_DRAM;
    if (!known) {
        ADM_TRY(adamem_gpu_translate(run->gpu, line, &streams->physical_line, &run->error));
    }
    piece->address += streams->physical_line - line;
    stream->client = known ? streams->line_client : adm_entry_client(run->gpu, piece);
    streams->line = line;
    streams->line_client = piece->entry == ADAMEM_ENTRY_DRAM ? stream->client : NULL;
    return ADAMEM_OK;
}

/* Cuts off as much of the stream as the entry takes in one access. */
static enum adamem_status next_piece(struct adm_streams *streams, struct adm_stream *stream)
{
    struct adm_run *run = streams->run;
    struct adamem_access *piece = &stream->piece;
    if (stream->has_rest) {
        *piece = stream->rest;
    } else {
        ADM_TRY(read_access(run, stream));
    }
    uint32_t line_bytes = run->gpu->design.parts->l2->cache->line_bytes;
    uint32_t offset = (uint32_t)(piece->address & (line_bytes - 1));
    uint32_t most = line_bytes * (piece->entry == ADAMEM_ENTRY_SM ? ADAMEM_LANES : 1) - offset;
    stream->has_rest = piece->bytes > most && piece->mask == 0 && piece->sectors == 0 &&
                       (piece->byte_mask[0] | piece->byte_mask[1]) == 0;
    if (stream->has_rest) {
        stream->rest = *piece;
        stream->rest.address += most;
        stream->rest.bytes -= most;
        piece->bytes = most;
    }
    ADM_TRY(adm_entry_check(run->gpu, piece, &run->error));
    return route(streams, stream, piece->address - offset);
}

/* False if the piece can go now. Otherwise the stream is now waiting. */
static bool start_to_wait(struct adm_streams *streams, struct adm_stream *stream)
{
    uint32_t limit = streams->run->work.max_in_flight;
    if (stream->earliest_ps > adamem_gpu_now_ps(streams->run->gpu)) {
        stream->waits_for_time = true;
        streams->wake_ps = adm_min(streams->wake_ps, stream->earliest_ps);
    } else if (limit != 0 && stream->in_flight >= limit && stream->first_piece) {
        stream->waits_for_answer = true;
    } else if (adm_client_free_places(stream->client) == 0) {
        adm_queue_push(&streams->waiting_for_client[adm_client_number(stream->client)],
                       &stream->link);
        streams->waiting_count++;
        streams->last_full = stream->client;
    } else {
        return false;
    }
    return true;
}

static void observe_issue(struct adm_run *run, const struct adm_stream *stream)
{
    const struct adamem_access *piece = &stream->piece;
    uint64_t rest = stream->has_rest ? stream->rest.bytes : 0;
    bool is_span = (piece->mask | piece->sectors | piece->byte_mask[0] | piece->byte_mask[1]) == 0;
    ADM_OBSERVE(run->gpu->machine->responses.clock, .station = ADAMEM_STATION_ISSUE,
                .tag = piece->tag, .time_ps = adamem_gpu_now_ps(run->gpu),
                .address = stream->address, .op = piece->op, .unit = piece->sm,
                .position = stream->position, .site = piece->site,
                .count = is_span ? (uint32_t)(piece->bytes + rest) : 0,
                .index = (uint32_t)adm_divide_up(
                    rest, (uint64_t)run->gpu->design.parts->l2->cache->line_bytes *
                              (piece->entry == ADAMEM_ENTRY_SM ? ADAMEM_LANES : 1)));
}

/* Makes `piece` the stream's next, unless it is already or the stream has ended. */
static enum adamem_status prepare(struct adm_streams *streams, struct adm_stream *stream)
{
    enum adamem_status status =
        stream->client == NULL && !stream->ended ? next_piece(streams, stream) : ADAMEM_OK;
    if (status == ADAMEM_END) {
        stream->ended = true;
        streams->ended++;
        return ADAMEM_OK;
    }
    return status;
}

static enum adamem_status send_piece(struct adm_streams *streams, struct adm_stream *stream,
                                     bool timed, struct adamem_site *site)
{
    struct adm_run *run = streams->run;
    if (stream->first_piece) {
        observe_issue(run, stream);
        stream->position++;
        streams->sent++;
        streams->due_ps = adm_max(streams->due_ps, stream->earliest_ps);
        stream->first_piece = false;
    }
    if (timed) {
        struct adm_transaction *sent = adm_entry_send(run->gpu, stream->client, &stream->piece);
        sent->site = site;
        sent->stream = stream->number;
        stream->in_flight++;
    } else {
        (void)adm_gpu_touch(run->gpu, &stream->piece, site);
    }
    stream->client = NULL;
    return adm_run_poll(run, 1);
}

/* Streams that are ready take turns, a piece each. */
static enum adamem_status send_what_can_go(struct adm_streams *streams)
{
    bool timed = streams->run->options.mode != ADAMEM_RUN_UNTIMED;
    struct adamem_link *link;
    while (streams->sent < streams->pause && (link = adm_queue_pop(&streams->ready)) != NULL) {
        struct adm_stream *stream = (struct adm_stream *)link;
        ADM_TRY(prepare(streams, stream));
        if (!stream->ended && !start_to_wait(streams, stream)) {
            adm_queue_push(&streams->ready, link);
            ADM_TRY(send_piece(streams, stream, timed, stream->site.site));
        }
    }
    return ADAMEM_OK;
}

static void take_answers(struct adm_streams *streams)
{
    struct adm_responses *responses = &streams->run->gpu->machine->responses;
    while (responses->oldest != NULL) {
        const struct adm_transaction *answered = adm_responses_take(responses);
        struct adm_stream *stream = &streams->all[answered->stream];
        stream->in_flight--;
        if (stream->waits_for_answer) {
            stream->waits_for_answer = false;
            adm_queue_push(&streams->ready, &stream->link);
        }
        struct adamem_link *waiting =
            adm_queue_pop(&streams->waiting_for_client[adm_client_number(answered->client)]);
        if (waiting != NULL) {
            streams->waiting_count--;
            adm_queue_push(&streams->ready, waiting);
        }
    }
}

static void wake_those_due(struct adm_streams *streams, uint64_t now_ps)
{
    streams->wake_ps = ADAMEM_NEVER;
    for (struct adm_stream *stream = streams->all; stream < streams->all + streams->count;
         stream++) {
        if (stream->waits_for_time && stream->earliest_ps <= now_ps) {
            stream->waits_for_time = false;
            adm_queue_push(&streams->ready, &stream->link);
        } else if (stream->waits_for_time) {
            streams->wake_ps = adm_min(streams->wake_ps, stream->earliest_ps);
        }
    }
}

/* Runs the model to its next event, or until a stream's time has come. */
static enum adamem_status step(struct adm_streams *streams)
{
    struct adm_run *run = streams->run;
    /* A full queue is itself the limit while the hardware behind it would take more. */
    bool queue_bound = streams->waiting_count != 0 && !adm_client_is_stalled(streams->last_full);
    uint64_t before_ps = adamem_gpu_now_ps(run->gpu);
    ADM_TRY(adm_run_step(run, streams->wake_ps, true));
    uint64_t now_ps = adamem_gpu_now_ps(run->gpu);
    run->tally.queue_bound_ps += queue_bound ? now_ps - before_ps : 0;
    take_answers(streams);
    if (now_ps >= streams->wake_ps) {
        wake_those_due(streams, now_ps);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_streams_send(struct adm_streams *streams, uint64_t count)
{
    streams->pause = streams->sent + adm_min(count, UINT64_MAX - streams->sent);
    for (;;) {
        ADM_TRY(send_what_can_go(streams));
        if (streams->sent == streams->pause) {
            return ADAMEM_OK;
        }
        if (streams->ended == streams->count) {
            return adm_streams_drain(streams);
        }
        ADM_TRY(step(streams));
    }
}

enum adamem_status adm_streams_drain(struct adm_streams *streams)
{
    while (streams->run->gpu->machine->responses.outstanding != 0) {
        ADM_TRY(step(streams));
    }
    return ADAMEM_OK;
}

enum adamem_status adm_stream_touch(struct adm_streams *streams, struct adm_stream *stream,
                                    uint64_t until, uint64_t horizon_ps, struct adamem_site *site)
{
    for (;;) {
        ADM_TRY(prepare(streams, stream));
        if (stream->ended || stream->earliest_ps > horizon_ps ||
            (stream->first_piece && stream->position >= until)) {
            return ADAMEM_OK;
        }
        ADM_TRY(send_piece(streams, stream, false, site));
    }
}

enum adamem_status adm_streams_resume(struct adm_streams *streams)
{
    memset(streams->waiting_for_client, 0,
           streams->run->gpu->machine->first_client[ADM_ENTRIES] * sizeof(struct adm_queue));
    streams->waiting_count = 0;
    streams->ready = (struct adm_queue){0};
    streams->wake_ps = ADAMEM_NEVER;
    for (struct adm_stream *stream = streams->all; stream < streams->all + streams->count;
         stream++) {
        stream->waits_for_time = stream->waits_for_answer = false;
        stream->site.site = NULL;
        adm_queue_push(&streams->ready, &stream->link);
        ADM_TRY(stream->client != NULL ? find_site(streams->run, stream) : ADAMEM_OK);
    }
    return ADAMEM_OK;
}

static enum adamem_status run_to_the_end(struct adm_streams *streams)
{
    struct adm_run *run = streams->run;
    for (uint32_t i = 0; i < streams->count; i++) {
        streams->all[i].number = i;
    }
    ADM_TRY(adm_streams_resume(streams));
    if (run->options.mode == ADAMEM_RUN_ESTIMATE) {
        return adm_estimate_streams(streams);
    }
    ADM_TRY(adm_streams_send(streams, UINT64_MAX));
    adm_meter_read(&run->meter, run->gpu, &run->tally);
    return ADAMEM_OK;
}

enum adamem_status adm_run_streams(struct adm_run *run)
{
    struct adm_streams streams = {.run = run,
                                  .count = (uint32_t)adm_max(run->work.stream_count, 1)};
    streams.all = calloc(streams.count, sizeof *streams.all);
    streams.waiting_for_client =
        calloc(run->gpu->machine->first_client[ADM_ENTRIES], sizeof(struct adm_queue));
    bool made = streams.all != NULL && streams.waiting_for_client != NULL;
    enum adamem_status status = made ? run_to_the_end(&streams) : adm_no_memory(&run->error);
    free(streams.all);
    free(streams.waiting_for_client);
    return status;
}
