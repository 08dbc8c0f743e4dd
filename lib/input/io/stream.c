/* Takes an input chunk by chunk through its codec and its encoding, into a window of lines. */
#include "input/io/stream.h"

#include "input/io/pump.h"
#include "input/io/spill.h"
#include "support/bits.h"
#include "support/encoding.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX_BYTES (4 * (size_t)ADM_CHUNK_BYTES)
/* A prefix, then the longest line, then a chunk while it is converted from UTF-16. */
#define BUFFER_BYTES (PREFIX_BYTES + ADM_MAX_LINE_BYTES + ADM_ENCODING_ROOM(ADM_CHUNK_BYTES))
/* Reading a header or a small file does not pay for a thread. */
#define CHUNKS_BEFORE_THREAD 8
#define CHUNKS_BETWEEN_CALLBACKS 16
#define HOLE_BYTES 32
#define BINARY_MEMORY_BYTES ((size_t)4 << 20)

struct adm_decoder {
    struct adm_file file;
    struct adm_codec *codec;
    struct adm_pump *pump;
    struct adm_encoding encoding;
    bool (*keep_going)(void *context);
    void *context;

    char *buffer;
    char *filled; /* from the window's end to here is the start of the next line */
    uint64_t chunks;
    uint64_t file_offset;
    uint64_t decoded_bytes;
    bool codec_ended;
    bool tolerates_nuls;

    /* What comes after the text in the buffer: ADAMEM_OK for more, ADAMEM_END, or `failure`. */
    enum adamem_status next;
    struct adamem_error failure;

    /* If the text stopped at a NUL: the rest of that chunk, and where pipes put what follows. */
    char *binary;
    size_t binary_bytes;
    struct adm_spill spill;
};

/* ---- Messages ---- */

static enum adamem_status locate(const char *name, uint64_t line, enum adamem_status status,
                                 struct adamem_error *error)
{
    if (error && (status == ADAMEM_INVALID || status == ADAMEM_IO_ERROR)) {
        char cause[sizeof error->message];
        memcpy(cause, error->message, sizeof cause);
        if (line > 0) {
            adm_set_error(error, status, "%s:%" PRIu64 ": %s", name, line, cause);
        } else {
            adm_set_error(error, status, "%s: %s", name, cause);
        }
    }
    return status;
}

enum adamem_status adm_stream_locate(const struct adm_stream *stream, enum adamem_status status,
                                     struct adamem_error *error)
{
    return locate(stream->name, stream->line, status, error);
}

void adm_stream_place(const struct adm_stream *stream, char *text, size_t capacity)
{
    (void)snprintf(text, capacity, "%s:%" PRIu64, stream->name, stream->line);
}

void adm_stream_set_error(const struct adm_stream *stream, struct adamem_error *error,
                          const char *format, ...)
{
    char cause[sizeof error->message];
    ADM_WITH_ARGUMENTS(format, (void)vsnprintf(cause, sizeof cause, format, arguments));
    /* Messages quote the input, which must not be able to drive a terminal. */
    for (char *at = cause; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\x7f') {
            *at = *at == '\t' ? ' ' : '?';
        }
    }
    adm_set_error(error, ADAMEM_INVALID, "%s", cause);
    (void)adm_stream_locate(stream, ADAMEM_INVALID, error);
}

static enum adamem_status report_failure(const struct adm_stream *stream, uint64_t line,
                                         struct adamem_error *error)
{
    if (error) {
        *error = stream->decoder->failure;
    }
    return locate(stream->name, line, stream->decoder->next, error);
}

/* ---- Opening ---- */

static enum adamem_status start(struct adm_stream *stream,
                                const struct adamem_input_options *options,
                                struct adamem_error *error)
{
    struct adm_decoder *decoder = stream->decoder;
    if (options) {
        decoder->keep_going = decoder->file.keep_going = options->keep_going;
        decoder->context = decoder->file.context = options->context;
    }
    decoder->spill.memory_bytes = BINARY_MEMORY_BYTES;
    decoder->buffer = malloc(BUFFER_BYTES + ADM_STREAM_SLACK);
    if (!decoder->buffer) {
        return adm_no_memory(error);
    }
    stream->at = stream->end = decoder->filled = decoder->buffer;
    return adm_codec_open(&decoder->file, &decoder->codec, error);
}

/* Takes over `file`, also when it fails. */
static enum adamem_status create(const char *name, struct adm_file *file,
                                 const struct adamem_input_options *options,
                                 struct adm_stream **stream, struct adamem_error *error)
{
    size_t name_bytes = strlen(name) + 1;
    struct whole {
        struct adm_stream stream;
        struct adm_decoder decoder;
        char name[];
    } *made = calloc(1, sizeof *made + name_bytes);
    if (!made) {
        adm_file_close(file);
        return adm_no_memory(error);
    }
    made->stream.name = memcpy(made->name, name, name_bytes);
    made->stream.decoder = &made->decoder;
    made->decoder.file = *file;
    enum adamem_status status = start(&made->stream, options, error);
    if (status != ADAMEM_OK) {
        adm_stream_close(&made->stream);
        return locate(name, 1, status, error);
    }
    *stream = &made->stream;
    return ADAMEM_OK;
}

enum adamem_status adm_stream_open(const char *path, const struct adamem_input_options *options,
                                   struct adm_stream **stream, struct adamem_error *error)
{
    struct adm_file file;
    ADM_TRY(locate(path, 0, adm_file_open(&file, path, error), error));
    return create(file.owned ? path : "standard input", &file, options, stream, error);
}

enum adamem_status adm_stream_open_memory(const char *name, const void *data, size_t bytes,
                                          const struct adamem_input_options *options,
                                          struct adm_stream **stream, struct adamem_error *error)
{
    struct adm_file file;
    adm_file_open_memory(&file, data, bytes);
    return create(name, &file, options, stream, error);
}

void adm_stream_close(struct adm_stream *stream)
{
    if (!stream) {
        return;
    }
    struct adm_decoder *decoder = stream->decoder;
    adm_pump_stop(decoder->pump);
    adm_codec_close(decoder->codec);
    adm_file_close(&decoder->file);
    adm_encoding_close(&decoder->encoding);
    adm_spill_free(&decoder->spill);
    free(decoder->binary);
    free(decoder->buffer);
    free(stream);
}

/* ---- Filling the window ---- */

static enum adamem_status read_chunk(struct adm_decoder *decoder, char *chunk, size_t *bytes)
{
    struct adamem_error *error = &decoder->failure;
    *bytes = 0;
    decoder->chunks++;
    if (decoder->chunks % CHUNKS_BETWEEN_CALLBACKS == 0 && decoder->keep_going &&
        !decoder->keep_going(decoder->context)) {
        return adm_fail(error, ADAMEM_CANCELLED, "cancelled");
    }
    if (decoder->chunks == CHUNKS_BEFORE_THREAD && adm_codec_is_compressed(decoder->codec)) {
        decoder->pump = adm_pump_start(decoder->codec, &decoder->file);
    }
    enum adamem_status status;
    if (decoder->pump) {
        status = adm_pump_read(decoder->pump, chunk, bytes, &decoder->file_offset, error);
    } else {
        status = adm_codec_read(decoder->codec, chunk, ADM_CHUNK_BYTES, bytes, error);
        decoder->file_offset = adm_codec_offset(decoder->codec);
    }
    decoder->decoded_bytes += *bytes;
    decoder->codec_ended = status == ADAMEM_OK && *bytes < ADM_CHUNK_BYTES;
    return status;
}

/* Keeps what follows a NUL, in case the reader expects it. */
static enum adamem_status stop_at_nul(struct adm_decoder *decoder, const char *nul, size_t bytes)
{
    decoder->binary = malloc(bytes);
    if (!decoder->binary) {
        return adm_no_memory(&decoder->failure);
    }
    memcpy(decoder->binary, nul, bytes);
    decoder->binary_bytes = bytes;
    return adm_fail(&decoder->failure, ADAMEM_INVALID,
                    "binary data where text should be: the file is corrupt, or not a trace");
}

/* The first NUL that ends the text. A run of them is a hole in the file, and never tolerated. */
static const char *find_nul(const struct adm_decoder *decoder, char *text, size_t bytes)
{
    static const char hole[HOLE_BYTES] = {0};
    char *end = text + bytes;
    char *nul = memchr(text, '\0', bytes);
    while (nul && decoder->tolerates_nuls &&
           (end - nul < HOLE_BYTES || memcmp(nul, hole, HOLE_BYTES) != 0)) {
        *nul = '?';
        nul = memchr(nul, '\0', (size_t)(end - nul));
    }
    return nul;
}

/* Makes text of the `bytes` at the end of the buffer. */
static void append_text(struct adm_decoder *decoder, size_t bytes)
{
    char *chunk = decoder->filled;
    const char *nul = find_nul(decoder, chunk, bytes);
    if (nul && decoder->next == ADAMEM_OK) {
        decoder->next = stop_at_nul(decoder, nul, bytes - (size_t)(nul - chunk));
    } else if (decoder->codec_ended && decoder->next == ADAMEM_OK) {
        decoder->next = ADAMEM_END;
    }
    bytes = nul ? (size_t)(nul - chunk) : bytes;
    decoder->filled += adm_encoding_unify_newlines(&decoder->encoding, chunk, bytes);
}

/* Takes new bytes at the buffer's end, and moves the window past the lines that they complete. */
static void take_text(struct adm_stream *stream, size_t bytes)
{
    struct adm_decoder *decoder = stream->decoder;
    char *chunk = decoder->filled;
    append_text(decoder, bytes);
    char *newline = memchr(chunk, '\n', (size_t)(decoder->filled - chunk));
    if ((size_t)((newline ? newline : decoder->filled) - stream->end) > ADM_MAX_LINE_BYTES) {
        decoder->next =
            adm_fail(&decoder->failure, ADAMEM_INVALID,
                     "the line is longer than the limit of %" PRIu32 " bytes", ADM_MAX_LINE_BYTES);
    } else if (newline) {
        for (stream->end = decoder->filled; stream->end[-1] != '\n';) {
            stream->end--;
        }
    }
    if (decoder->next == ADAMEM_END && decoder->filled > stream->end) {
        *decoder->filled++ = '\n';
        stream->end = decoder->filled;
        stream->unterminated = true;
    }
    memset(decoder->filled, 0, ADM_STREAM_SLACK);
}

static bool is_tar(const char *start, size_t bytes)
{
    const size_t header_bytes = 512;
    const size_t magic_offset = 257;
    return bytes >= header_bytes && (memcmp(start + magic_offset, "ustar", 6) == 0 ||
                                     memcmp(start + magic_offset, "ustar  ", 8) == 0);
}

static void extend(struct adm_stream *stream)
{
    struct adm_decoder *decoder = stream->decoder;
    size_t bytes = 0;
    decoder->next = read_chunk(decoder, decoder->filled, &bytes);
    if (decoder->chunks == 1 && is_tar(decoder->filled, bytes)) {
        decoder->next = adm_fail(&decoder->failure, ADAMEM_INVALID,
                                 "this is a tar archive; unpack it with \"tar xf\", and give the "
                                 "folder or file that comes out");
        return;
    }
    enum adamem_status status = adm_encoding_to_utf8(&decoder->encoding, decoder->filled, &bytes,
                                                     decoder->codec_ended, &decoder->failure);
    decoder->next = status == ADAMEM_OK ? decoder->next : status;
    take_text(stream, bytes);
}

void adm_stream_tolerate_nuls(struct adm_stream *stream)
{
    struct adm_decoder *decoder = stream->decoder;
    decoder->tolerates_nuls = true;
    if (decoder->binary) {
        memcpy(decoder->filled, decoder->binary, decoder->binary_bytes);
        free(decoder->binary);
        decoder->binary = NULL;
        decoder->next = ADAMEM_OK;
        take_text(stream, decoder->binary_bytes);
    }
}

static void replenish(struct adm_stream *stream)
{
    struct adm_decoder *decoder = stream->decoder;
    if (stream->at < stream->end || decoder->next != ADAMEM_OK) {
        return;
    }
    size_t partial_bytes = (size_t)(decoder->filled - stream->end);
    stream->at = stream->end = memmove(decoder->buffer, stream->end, partial_bytes);
    decoder->filled = decoder->buffer + partial_bytes;
    while (stream->at == stream->end && decoder->next == ADAMEM_OK) {
        extend(stream);
    }
}

enum adamem_status adm_stream_fill(struct adm_stream *stream, struct adamem_error *error)
{
    replenish(stream);
    if (stream->at < stream->end) {
        return ADAMEM_OK;
    }
    if (stream->decoder->next == ADAMEM_END) {
        return ADAMEM_END;
    }
    return report_failure(stream, stream->line + 1, error);
}

enum adamem_status adm_stream_line(struct adm_stream *stream, struct adm_text_line *line,
                                   struct adamem_error *error)
{
    if (stream->at == stream->end) {
        ADM_TRY(adm_stream_fill(stream, error));
    }
    line->text = stream->at;
    char *newline = memchr(stream->at, '\n', (size_t)(stream->end - stream->at));
    line->length = (size_t)(newline - line->text);
    line->text[line->length] = '\0';
    stream->at = newline + 1;
    stream->line++;
    return ADAMEM_OK;
}

void adm_stream_unread(struct adm_stream *stream, const struct adm_text_line *line)
{
    line->text[line->length] = '\n';
    stream->at = line->text;
    stream->line--;
}

/* Text has a few control characters at most, such as the colours of a log. */
static bool looks_binary(const char *text, size_t bytes)
{
    size_t sample = (size_t)adm_min(bytes, 4096);
    size_t controls = 0;
    for (size_t i = 0; i < sample; i++) {
        unsigned char character = (unsigned char)text[i];
        controls += character < ' ' && !strchr("\t\n\f\x1b", character);
    }
    return controls > sample / 32;
}

enum adamem_status adm_stream_peek(struct adm_stream *stream, struct adm_prefix *prefix,
                                   struct adamem_error *error)
{
    struct adm_decoder *decoder = stream->decoder;
    while (decoder->next == ADAMEM_OK &&
           (size_t)(stream->end - decoder->buffer) < PREFIX_BYTES - ADM_CHUNK_BYTES / 2) {
        extend(stream);
    }
    *prefix = (struct adm_prefix){
        .text = stream->at,
        .bytes = (size_t)(stream->end - stream->at),
        .whole = decoder->next == ADAMEM_END,
        .binary =
            decoder->binary || looks_binary(stream->at, (size_t)(decoder->filled - stream->at)),
    };
    if (prefix->whole && strspn(prefix->text, " \t\n") == prefix->bytes) {
        adm_set_error(error, ADAMEM_INVALID, "the file is empty");
        return locate(stream->name, 1, ADAMEM_INVALID, error);
    }
    /* The cause that is known already beats a guess at the format of what came before it. */
    if (decoder->next != ADAMEM_OK && decoder->next != ADAMEM_END && !decoder->binary) {
        uint64_t line = 1;
        for (const char *at = stream->at; at < stream->end; at++) {
            line += *at == '\n';
        }
        return report_failure(stream, line, error);
    }
    return ADAMEM_OK;
}

double adm_stream_progress(const struct adm_stream *stream)
{
    const struct adm_decoder *decoder = stream->decoder;
    if (!decoder->file.seekable || decoder->file.bytes == 0) {
        return -1;
    }
    double share =
        (double)adm_min(decoder->file_offset, decoder->file.bytes) / (double)decoder->file.bytes;
    double unread = (double)(decoder->filled - stream->at);
    double decoded = (double)decoder->decoded_bytes;
    return unread < decoded ? share * (1 - unread / decoded) : 0;
}

/* ---- The binary part of a file ---- */

static bool is_seekable(const struct adm_decoder *decoder)
{
    return decoder->file.seekable && !adm_codec_is_compressed(decoder->codec);
}

static enum adamem_status spill_rest(struct adm_decoder *decoder)
{
    const char *data = decoder->binary;
    size_t bytes = decoder->binary_bytes;
    for (;;) {
        ADM_TRY(adm_spill_write(&decoder->spill, decoder->decoded_bytes - bytes, data, bytes,
                                &decoder->failure));
        if (decoder->codec_ended) {
            return ADAMEM_OK;
        }
        ADM_TRY(read_chunk(decoder, decoder->buffer, &bytes));
        data = decoder->buffer;
    }
}

enum adamem_status adm_stream_enter_binary(struct adm_stream *stream, uint64_t *start,
                                           uint64_t *end, struct adamem_error *error)
{
    struct adm_decoder *decoder = stream->decoder;
    replenish(stream);
    if (stream->at < stream->end || !decoder->binary || decoder->encoding.is_utf16 ||
        decoder->next != ADAMEM_INVALID) {
        return ADAMEM_END;
    }
    *start = decoder->decoded_bytes - decoder->binary_bytes + 1;
    decoder->next = is_seekable(decoder) ? ADAMEM_OK : spill_rest(decoder);
    if (decoder->next != ADAMEM_OK) {
        return report_failure(stream, stream->line + 1, error);
    }
    *end = is_seekable(decoder) ? decoder->file.bytes : decoder->decoded_bytes;
    decoder->next = ADAMEM_END;
    return ADAMEM_OK;
}

enum adamem_status adm_stream_read_at(struct adm_stream *stream, uint64_t offset, void *buffer,
                                      size_t bytes, struct adamem_error *error)
{
    const struct adm_decoder *decoder = stream->decoder;
    enum adamem_status status = is_seekable(decoder)
                                    ? adm_file_read_at(&decoder->file, offset, buffer, bytes, error)
                                    : adm_spill_read(&decoder->spill, offset, buffer, bytes, error);
    return locate(stream->name, 0, status, error);
}
