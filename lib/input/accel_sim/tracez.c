/*
 * .tracez: after the header and a NUL, a zstd dictionary, each warp's lines in zstd chunks, an
 * index of blocks and warps, and the index's offset. Messages count the lines as if unpacked.
 */
#include "input/accel_sim/body.h"

#if ADM_HAVE_ZSTD

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define CURSOR_BYTES 16384
#define TEXT_BYTES (ADM_MAX_LINE_BYTES + 65536)
#define STEP_BYTES 65536
#define MAX_DICTIONARY_BYTES (UINT32_C(1) << 20)
#define CLUSTER_FIELDS 7

/* Reads a range of the file in order. */
struct cursor {
    uint64_t offset; /* of buffer[0] */
    uint64_t end;
    size_t at;
    size_t filled;
    unsigned char buffer[CURSOR_BYTES];
};

struct adm_tracez {
    struct adm_stream *file;
    struct cursor index;
    struct cursor data;
    uint64_t block_count;
    uint64_t blocks_taken;
    uint64_t records_start; /* where the dictionary ends */
    ZSTD_DCtx *zstd;
    struct adm_stream window; /* over `text`; it has no decoder */
    char *text;
    size_t text_bytes;
};

static enum adamem_status corrupt(const struct adm_tracez *tracez, const char *cause,
                                  struct adamem_error *error)
{
    return adm_stream_fail(&tracez->window, error, "the .tracez file is cut off or corrupt: %s",
                           cause);
}

static void seek(struct cursor *cursor, uint64_t offset)
{
    if (offset >= cursor->offset && offset - cursor->offset <= cursor->filled) {
        cursor->at = (size_t)(offset - cursor->offset);
    } else {
        cursor->offset = offset;
        cursor->at = cursor->filled = 0;
    }
}

static enum adamem_status refill(struct adm_tracez *tracez, struct cursor *cursor,
                                 struct adamem_error *error)
{
    if (cursor->at < cursor->filled) {
        return ADAMEM_OK;
    }
    cursor->offset += cursor->at;
    cursor->at = cursor->filled = 0;
    if (cursor->offset >= cursor->end) {
        return corrupt(tracez, "a record runs past its part of the file", error);
    }
    cursor->filled = (size_t)adm_min(CURSOR_BYTES, cursor->end - cursor->offset);
    return adm_stream_read_at(tracez->file, cursor->offset, cursor->buffer, cursor->filled, error);
}

static enum adamem_status read_integer(struct adm_tracez *tracez, struct cursor *cursor,
                                       unsigned bytes, uint64_t *value, struct adamem_error *error)
{
    *value = 0;
    for (unsigned i = 0; i < bytes; i++) {
        ADM_TRY(refill(tracez, cursor, error));
        *value |= (uint64_t)cursor->buffer[cursor->at++] << 8 * i;
    }
    return ADAMEM_OK;
}

static enum adamem_status load_dictionary(struct adm_tracez *tracez, struct adamem_error *error)
{
    uint64_t bytes = 0;
    uint64_t lines_per_chunk = 0;
    ADM_TRY(read_integer(tracez, &tracez->data, 4, &bytes, error));
    ADM_TRY(read_integer(tracez, &tracez->data, 4, &lines_per_chunk, error));
    uint64_t offset = tracez->data.offset + tracez->data.at;
    if (bytes > MAX_DICTIONARY_BYTES || bytes > tracez->data.end - offset) {
        return corrupt(tracez, "the dictionary is too large", error);
    }
    tracez->records_start = offset + bytes;
    ADM_TRY(adm_stream_read_at(tracez->file, offset, tracez->text, (size_t)bytes, error));
    if (ZSTD_isError(ZSTD_DCtx_loadDictionary(tracez->zstd, tracez->text, (size_t)bytes))) {
        return corrupt(tracez, "zstd refuses the dictionary", error);
    }
    return ADAMEM_OK;
}

static enum adamem_status start(struct adm_body *body, struct adamem_error *error)
{
    struct adm_tracez *tracez = body->tracez = calloc(1, sizeof *tracez);
    if (!tracez || !(tracez->text = calloc(1, TEXT_BYTES + 1 + ADM_STREAM_SLACK)) ||
        !(tracez->zstd = ZSTD_createDCtx())) {
        return adm_no_memory(error);
    }
    tracez->file = body->stream;
    tracez->window = (struct adm_stream){.name = body->stream->name, .line = body->stream->line};
    uint64_t first = body->header.binary_start;
    uint64_t end = body->header.binary_end;
    if (end < first + sizeof(uint64_t)) {
        return corrupt(tracez, "it ends after its header", error);
    }
    uint64_t index_end = end - sizeof(uint64_t);
    uint64_t index_start = 0;
    tracez->index.end = end;
    seek(&tracez->index, index_end);
    ADM_TRY(read_integer(tracez, &tracez->index, 8, &index_start, error));
    if (index_start < first || index_start > index_end) {
        return corrupt(tracez, "its last bytes do not point to an index", error);
    }
    tracez->index = (struct cursor){.offset = index_start, .end = index_end};
    tracez->data = (struct cursor){.offset = first, .end = index_start};
    ADM_TRY(load_dictionary(tracez, error));
    return read_integer(tracez, &tracez->index, 4, &tracez->block_count, error);
}

/* Parses the whole lines of the text, and keeps the start of the next. */
static enum adamem_status take_lines(struct adm_body *body, uint64_t *left,
                                     struct adamem_error *error)
{
    struct adm_tracez *tracez = body->tracez;
    struct adm_stream *window = &tracez->window;
    char *filled = tracez->text + tracez->text_bytes;
    window->at = tracez->text;
    for (window->end = filled; window->end > window->at && window->end[-1] != '\n';) {
        window->end--;
    }
    if (memchr(window->at, '\0', (size_t)(window->end - window->at))) {
        return corrupt(tracez, "a chunk is not text", error);
    }
    ADM_TRY(adm_lines_to_blocks(body->lines, window, left, body->blocks, error));
    if (window->at < window->end) {
        return corrupt(tracez, "a warp has more lines than the index says", error);
    }
    tracez->text_bytes = (size_t)(filled - window->end);
    if (tracez->text_bytes > ADM_MAX_LINE_BYTES) {
        return corrupt(tracez, "a line is longer than the limit of 1 MiB", error);
    }
    memmove(tracez->text, window->end, tracez->text_bytes);
    return ADAMEM_OK;
}

/* A chunk may be a whole warp of any length, so it is unpacked in steps. */
static enum adamem_status read_chunk(struct adm_body *body, uint64_t *lines_left,
                                     struct adamem_error *error)
{
    struct adm_tracez *tracez = body->tracez;
    struct cursor *data = &tracez->data;
    uint64_t bytes_left = 0;
    ADM_TRY(read_integer(tracez, data, 4, &bytes_left, error));
    for (size_t wanted = 1; wanted > 0;) {
        if (bytes_left > 0) {
            ADM_TRY(refill(tracez, data, error));
        }
        ZSTD_inBuffer in = {data->buffer + data->at,
                            (size_t)adm_min(data->filled - data->at, bytes_left), 0};
        ZSTD_outBuffer out = {tracez->text + tracez->text_bytes, STEP_BYTES, 0};
        wanted = ZSTD_decompressStream(tracez->zstd, &out, &in);
        data->at += in.pos;
        bytes_left -= in.pos;
        tracez->text_bytes += out.pos;
        if (ZSTD_isError(wanted) || (wanted == 0 ? bytes_left > 0 : in.pos + out.pos == 0)) {
            return corrupt(tracez, "zstd cannot unpack a chunk", error);
        }
        if (wanted == 0 && tracez->text_bytes > 0 && tracez->text[tracez->text_bytes - 1] != '\n') {
            tracez->text[tracez->text_bytes++] = '\n';
        }
        ADM_TRY(take_lines(body, lines_left, error));
    }
    return ADAMEM_OK;
}

/* Moves to a warp's record, and checks it against the index. */
static enum adamem_status find_warp(struct adm_tracez *tracez, uint64_t *lines, uint64_t *chunks,
                                    struct adamem_error *error)
{
    uint64_t offset = 0;
    ADM_TRY(read_integer(tracez, &tracez->index, 4, lines, error));
    ADM_TRY(read_integer(tracez, &tracez->index, 4, chunks, error));
    ADM_TRY(read_integer(tracez, &tracez->index, 8, &offset, error));
    seek(&tracez->index, tracez->index.offset + tracez->index.at + 4 * *chunks);
    if (*lines == 0 && *chunks == 0) {
        return ADAMEM_OK;
    }
    uint64_t counts = 0;
    seek(&tracez->data, offset);
    ADM_TRY(read_integer(tracez, &tracez->data, 8, &counts, error));
    if (offset < tracez->records_start || counts != (*chunks << 32 | *lines)) {
        return corrupt(tracez, "the index and a warp's record disagree", error);
    }
    return ADAMEM_OK;
}

static enum adamem_status read_warp(struct adm_body *body, struct adamem_block *block,
                                    uint32_t warp, struct adamem_error *error)
{
    uint64_t lines = 0;
    uint64_t chunks = 0;
    ADM_TRY(find_warp(body->tracez, &lines, &chunks, error));
    if (lines == 0 || block->skip) {
        block->instructions += lines;
        return ADAMEM_OK;
    }
    if (warp >= body->header.warps) {
        return corrupt(body->tracez, "a block has more warps than the header says", error);
    }
    ADM_TRY(adm_blocks_warp(body->blocks, warp, error));
    adm_lines_start_warp(body->lines);
    for (; chunks > 0; chunks--) {
        ADM_TRY(read_chunk(body, &lines, error));
    }
    if (lines > 0) {
        return corrupt(body->tracez, "a warp has fewer lines than the index says", error);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_tracez_block(struct adm_body *body, struct adamem_block *block,
                                    struct adamem_error *error)
{
    if (!body->tracez) {
        ADM_TRY(start(body, error));
    }
    struct adm_tracez *tracez = body->tracez;
    struct cursor *index = &tracez->index;
    if (tracez->blocks_taken == tracez->block_count) {
        return index->offset + index->at == index->end
                   ? ADAMEM_END
                   : corrupt(tracez, "the index has the wrong length", error);
    }
    tracez->blocks_taken++;
    uint64_t value = 0;
    for (int i = 0; i < 3 + CLUSTER_FIELDS; i++) {
        ADM_TRY(read_integer(tracez, index, 4, &value, error));
        if (i < 3) {
            block->index[i] = (uint32_t)value;
        }
    }
    uint64_t warp_count = 0;
    ADM_TRY(read_integer(tracez, index, 4, &warp_count, error));
    ADM_TRY(adm_blocks_begin(body->blocks, body->header.warps, block, error));
    for (uint32_t warp = 0; warp < warp_count; warp++) {
        ADM_TRY(read_warp(body, block, warp, error));
    }
    return adm_blocks_end(body->blocks, error);
}

double adm_tracez_progress(const struct adm_tracez *tracez)
{
    return tracez && tracez->block_count > 0
               ? (double)tracez->blocks_taken / (double)tracez->block_count
               : 0;
}

void adm_tracez_destroy(struct adm_tracez *tracez)
{
    if (tracez) {
        (void)ZSTD_freeDCtx(tracez->zstd);
        free(tracez->text);
        free(tracez);
    }
}

#else

enum adamem_status adm_tracez_block(struct adm_body *body, struct adamem_block *block,
                                    struct adamem_error *error)
{
    (void)block;
    return adm_stream_fail(body->stream, error,
                           "this is a .tracez file, and libadamem was built without libzstd; "
                           "rebuild it, or post-process the trace with --text");
}

double adm_tracez_progress(const struct adm_tracez *tracez)
{
    (void)tracez;
    return 0;
}

void adm_tracez_destroy(struct adm_tracez *tracez)
{
    (void)tracez;
}

#endif
