/* Writes each SM's accesses to a chain of chunks, and reads them back. */
#include "input/records/sm_streams.h"

#include <adamem/page_table.h>

#include <stdlib.h>

enum { CHUNK_ACCESSES = 255, SPILL_MEMORY_BYTES = 8 << 20 };

struct kept_access {
    uint64_t address;
    uint64_t pc;
    uint64_t time;
    uint64_t line;
    uint32_t bytes;
    uint16_t time_ps;
    uint8_t op;
    uint8_t cache;
};

struct chunk {
    uint64_t next; /* the number of the stream's next chunk, or 0 */
    uint64_t count;
    struct kept_access accesses[CHUNK_ACCESSES];
};

struct adm_sm_stream {
    uint16_t sm;
    uint64_t first;   /* chunks are numbered from 1 */
    uint64_t present; /* the one that is being written */
    uint64_t taken;   /* of the accesses in `chunk` */
    struct chunk chunk;
};

static enum adamem_status write_chunk(struct adm_sm_streams *streams, struct adm_sm_stream *stream,
                                      uint64_t next, struct adamem_error *error)
{
    streams->spill.memory_bytes = SPILL_MEMORY_BYTES;
    stream->chunk.next = next;
    ADM_TRY(adm_spill_write(&streams->spill, (stream->present - 1) * sizeof stream->chunk,
                            &stream->chunk, sizeof stream->chunk, error));
    stream->present = next;
    stream->chunk.count = 0;
    return ADAMEM_OK;
}

enum adamem_status adm_sm_streams_add(struct adm_sm_streams *streams,
                                      const struct adm_record *record, uint64_t line,
                                      struct adamem_error *error)
{
    struct adm_sm_stream *stream = streams->streams[record->sm];
    if (stream == NULL) {
        if (!(stream = streams->streams[record->sm] = calloc(1, sizeof *stream))) {
            return adm_no_memory(error);
        }
        stream->sm = record->sm;
        stream->first = stream->present = ++streams->chunk_count;
    }
    if (stream->chunk.count == CHUNK_ACCESSES) {
        ADM_TRY(write_chunk(streams, stream, ++streams->chunk_count, error));
    }
    stream->chunk.accesses[stream->chunk.count++] =
        (struct kept_access){record->address, record->pc,      record->time,        line,
                             record->bytes,   record->time_ps, (uint8_t)record->op, record->cache};
    streams->added++;
    return ADAMEM_OK;
}

enum adamem_status adm_sm_streams_take(struct adm_sm_streams *streams, uint32_t index,
                                       struct adm_record *record, uint64_t *line,
                                       struct adamem_error *error)
{
    struct adm_sm_stream *stream = streams->streams[index];
    struct chunk *chunk = &stream->chunk;
    if (stream->taken == chunk->count) {
        if (chunk->next == 0) {
            return ADAMEM_END;
        }
        ADM_TRY(adm_spill_read(&streams->spill, (chunk->next - 1) * sizeof *chunk, chunk,
                               sizeof *chunk, error));
        stream->taken = 0;
    }
    const struct kept_access *access = &chunk->accesses[stream->taken++];
    *record = (struct adm_record){.op = (enum adamem_op)access->op,
                                  .bytes = access->bytes,
                                  .cache = access->cache,
                                  .sm = stream->sm,
                                  .time_ps = access->time_ps,
                                  .time = access->time,
                                  .address = access->address,
                                  .pc = access->pc};
    *line = access->line;
    streams->taken++;
    return ADAMEM_OK;
}

static void rewind_stream(struct adm_sm_stream *stream)
{
    stream->chunk.next = stream->first;
    stream->chunk.count = stream->taken = 0;
}

static enum adamem_status announce(struct adm_sm_streams *streams, uint32_t index,
                                   struct adamem_page_table *pages, uint64_t *line,
                                   struct adamem_error *error)
{
    struct adm_record record;
    enum adamem_status status;
    while ((status = adm_sm_streams_take(streams, index, &record, line, error)) == ADAMEM_OK) {
        ADM_TRY(adamem_page_table_map(pages, record.address, record.bytes, error));
    }
    rewind_stream(streams->streams[index]);
    streams->taken = 0;
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

enum adamem_status adm_sm_streams_finish(struct adm_sm_streams *streams,
                                         struct adamem_page_table *pages, uint64_t *line,
                                         struct adamem_error *error)
{
    for (size_t sm = 0; sm < ADM_MAX_SMS; sm++) {
        struct adm_sm_stream *stream = streams->streams[sm];
        if (stream != NULL) {
            streams->streams[sm] = NULL;
            streams->streams[streams->count++] = stream;
            ADM_TRY(write_chunk(streams, stream, 0, error));
            rewind_stream(stream);
            ADM_TRY(pages ? announce(streams, streams->count - 1, pages, line, error) : ADAMEM_OK);
        }
    }
    return ADAMEM_OK;
}

void adm_sm_streams_free(struct adm_sm_streams *streams)
{
    for (size_t i = 0; i < ADM_MAX_SMS; i++) {
        free(streams->streams[i]);
    }
    adm_spill_free(&streams->spill);
}
