/* Runs a stream of accesses that have no warps, as a host would send them. */
#include "engine/part.h"
#include "gpu/run.h"

struct stream {
    struct adamem_access piece; /* what goes next of the source's latest, if `door` is set */
    struct adamem_access rest;
    uint32_t door;
    /* The last line that was sent to a controller, as its sectors often come one by one. */
    struct {
        uint64_t address;
        uint64_t physical;
        uint32_t door;
    } line;
    uint64_t earliest_ps;
    uint64_t position;
    uint64_t tag;
    struct adamem_site *site;
    bool unsent; /* `rest` is still to come */
    bool first_piece;
    bool ended;
};

#define NO_DOOR UINT32_MAX

static enum adamem_status read_access(struct adm_run *run, struct stream *stream)
{
    struct adm_machine *machine = run->gpu->machine;
    struct adamem_access *access = &stream->piece;
    uint64_t cycle = 0;
    static const struct adamem_access empty = {.size = sizeof empty};
    *access = empty;
    enum adamem_status status =
        run->source.next_access(run->source.context, access, &cycle, &run->error);
    stream->ended = status == ADAMEM_END;
    if (status != ADAMEM_OK) {
        run->source_failed = !stream->ended;
        return stream->ended ? ADAMEM_OK : status;
    }
    stream->earliest_ps = 0;
    if (cycle != 0 && (unsigned)access->entry <= ADAMEM_ENTRY_DRAM) {
        const struct adm_domain *domain = machine->entry_domains[access->entry];
        if ((double)cycle / domain->cycles_per_ps >
            (double)(ADAMEM_MAX_TIME_PS - run->result.start_ps)) {
            return adm_fail(&run->error, ADAMEM_INVALID,
                            "%.200s: access %llu is due in cycle %llu, beyond the limit of 53 days",
                            run->work.name, (unsigned long long)stream->position + 1,
                            (unsigned long long)cycle);
        }
        stream->earliest_ps = run->result.start_ps + adm_time_of(domain, cycle);
    }
    struct adamem_operation operation = {
        .op = (uint8_t)access->op, .space = (uint8_t)access->space, .pc = access->site};
    stream->site = access->op != ADAMEM_OP_FENCE
                       ? adm_profile_site(&run->profile, &operation, adm_first_address(access))
                       : NULL;
    stream->tag = ++adm_dispatcher_launch(machine->dispatcher)->tags;
    stream->first_piece = true;
    return ADAMEM_OK;
}

static enum adamem_status map_lanes(struct adm_run *run, const struct adamem_access *access)
{
    for (uint32_t left = access->mask; left != 0; left &= left - 1) {
        ADM_TRY(adamem_page_table_map(run->gpu->machine->pages,
                                      adm_lane_address(access, adm_lowest_bit(left)), access->bytes,
                                      &run->error));
    }
    return ADAMEM_OK;
}

/* Translates a piece for the controllers, which lies in the line at `address`. */
static enum adamem_status find_channel(struct adm_run *run, struct stream *stream, uint64_t address)
{
    struct adamem_access *piece = &stream->piece;
    bool known = stream->line.door != NO_DOOR && stream->line.address == address;
    if (!known) {
        ADM_TRY(adamem_gpu_translate(run->gpu, address, &stream->line.physical, &run->error));
        stream->line.address = address;
    }
    piece->address += stream->line.physical - address;
    stream->door = stream->line.door = known ? stream->line.door : adm_gpu_door(run->gpu, piece);
    return ADAMEM_OK;
}

/* Cuts off what the entry can take as one access, and gives its pages their frames. */
static enum adamem_status cut_piece(struct adm_run *run, struct stream *stream)
{
    struct adamem_access *piece = &stream->piece;
    bool at_sm = piece->entry == ADAMEM_ENTRY_SM;
    bool has_pages = piece->op != ADAMEM_OP_FENCE && piece->space == ADAMEM_SPACE_GLOBAL;
    uint32_t line_bytes = run->gpu->design.parts->l2->cache->line_bytes;
    uint32_t most =
        line_bytes * (at_sm ? ADAMEM_LANES : 1) - (uint32_t)(piece->address & (line_bytes - 1));
    piece->tag = stream->tag;
    stream->unsent = piece->bytes > most && piece->mask == 0 && piece->sectors == 0;
    if (stream->unsent) {
        stream->rest = *piece;
        stream->rest.address += most;
        stream->rest.bytes -= most;
        piece->bytes = most;
    }
    ADM_TRY(adm_gpu_check(run->gpu, piece, &run->error));
    if (piece->entry == ADAMEM_ENTRY_DRAM) {
        return find_channel(run, stream, piece->address & ~(uint64_t)(line_bytes - 1));
    }
    if (has_pages && !at_sm) {
        ADM_TRY(adamem_gpu_translate(run->gpu, piece->address, &piece->address, &run->error));
    } else if (has_pages && piece->mask == 0) {
        ADM_TRY(adamem_page_table_map(run->gpu->machine->pages, piece->address, piece->bytes,
                                      &run->error));
    } else if (has_pages) {
        ADM_TRY(map_lanes(run, piece));
    }
    stream->door = adm_gpu_door(run->gpu, piece);
    return ADAMEM_OK;
}

static enum adamem_status next_piece(struct adm_run *run, struct stream *stream)
{
    if (stream->unsent) {
        stream->piece = stream->rest;
    } else {
        ADM_TRY(read_access(run, stream));
    }
    return stream->ended ? ADAMEM_OK : cut_piece(run, stream);
}

static enum adamem_status send_what_fits(struct adm_run *run, struct stream *stream)
{
    struct adm_machine *machine = run->gpu->machine;
    uint32_t limit = run->work.max_in_flight;
    for (;;) {
        if (stream->door == NO_DOOR && !stream->ended) {
            ADM_TRY(next_piece(run, stream));
        }
        if (stream->door == NO_DOOR || stream->earliest_ps > machine->clock->now_ps ||
            (limit != 0 && adm_client_held(machine->client) >= limit && stream->first_piece) ||
            !adm_client_has_room(machine->client, stream->door)) {
            return ADAMEM_OK;
        }
        if (stream->first_piece) {
            ADM_OBSERVE(machine->clock, .station = ADAMEM_STATION_ISSUE, .tag = stream->tag,
                        .time_ps = machine->clock->now_ps,
                        .address = adm_first_address(&stream->piece), .op = stream->piece.op,
                        .unit = stream->piece.sm, .position = stream->position);
            stream->position++;
            stream->first_piece = false;
        }
        adm_client_send(machine->client, stream->door, 0, &stream->piece, stream->site);
        stream->door = NO_DOOR;
    }
}

enum adamem_status adm_run_stream(struct adm_run *run)
{
    const struct adm_machine *machine = run->gpu->machine;
    struct stream stream = {.door = NO_DOOR, .line.door = NO_DOOR};
    for (;;) {
        ADM_TRY(send_what_fits(run, &stream));
        if (stream.ended && adm_client_held(machine->client) == 0) {
            return ADAMEM_OK;
        }
        bool early = stream.door != NO_DOOR && stream.earliest_ps > machine->clock->now_ps;
        bool popped = false;
        do {
            ADM_TRY(adm_run_step(run, early ? stream.earliest_ps : ADAMEM_NEVER));
            while (adm_client_pop(machine->client, 0, NULL)) {
                popped = true;
            }
        } while (!popped && !early);
    }
}
