/*
 * A file without NumPy's signature is text if it reads as just the array's numbers. Otherwise it is
 * raw, if it has just the array's size. It may be compressed.
 */
#include "input/kernel/data/data_file.h"

#include "input/io/codec.h"
#include "input/io/stream.h"
#include "support/array.h"
#include "support/bits.h"
#include "support/scan.h"
#include "support/text.h"

#include <inttypes.h>

#define READ_BYTES (1 << 16)
/* No number needs more text than this, which bounds what is read for a small array. */
#define MAX_NUMBER_BYTES 64
#define MAX_EXTRA_BYTES (1 << 20)
#define SEPARATORS " \t,;[]{}"

static const char *scan_value(const char *at, struct adm_number *value)
{
    static const char *const words[] = {"nan", "inf", "-inf"};
    const double meanings[] = {NAN, INFINITY, -INFINITY};
    for (size_t i = 0; i < ADM_COUNT(words); i++) {
        if (adm_scan_text(at, words[i])) {
            *value = adm_real_number(meanings[i]);
            return at + strlen(words[i]);
        }
    }
    uint64_t bits = 0;
    bool is_negative = *at == '-';
    const char *end = adm_scan_integer(at + is_negative, &bits);
    if (end && *end != '.' && (*end | ' ') != 'e') {
        *value = adm_whole_number((int64_t)(is_negative ? 0 - bits : bits));
        return end;
    }
    *value = adm_real_number(0);
    return adm_scan_real(at, &value->real);
}

static enum adamem_status read_numbers(const struct adm_stream *stream, const char *at,
                                       struct adm_contents *contents, uint8_t *table,
                                       struct adamem_error *error)
{
    const uint64_t wanted = adm_scalar_count(contents);
    while (*(at += strspn(at, SEPARATORS)) && *at != '#') {
        struct adm_number value;
        const char *end = scan_value(at, &value);
        bool is_number = end && strchr(SEPARATORS "#", *end);
        if (!is_number || !adm_number_fits(value, contents->type)) {
            char word[MAX_NUMBER_BYTES] = "";
            memcpy(word, at, adm_min(strcspn(at, SEPARATORS), sizeof word - 1));
            struct adm_text text = adm_text_of_error(error, ADAMEM_INVALID);
            adm_text_add(&text, "%s:%" PRIu64 ": ", stream->name, stream->line);
            adm_text_add_quoted(&text, word);
            adm_text_add(&text, is_number ? " does not fit the array's type" : " is not a number");
            return ADAMEM_INVALID;
        }
        if (contents->table_count == wanted) {
            return adm_stream_fail(stream, error, "more numbers than the array's %" PRIu64, wanted);
        }
        adm_table_add(contents, table, value);
        at = end;
    }
    return ADAMEM_OK;
}

static enum adamem_status read_text(struct adm_stream *stream, struct adm_contents *contents,
                                    uint8_t *table, struct adamem_error *error)
{
    struct adm_text_line line;
    enum adamem_status status;
    while ((status = adm_stream_line(stream, &line, error)) == ADAMEM_OK) {
        if (strlen(line.text) != line.length) {
            return adm_stream_fail(stream, error, "the line holds a NUL byte");
        }
        ADM_TRY(read_numbers(stream, line.text, contents, table, error));
    }
    if (status == ADAMEM_END && contents->table_count != adm_scalar_count(contents)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s has %" PRIu64 " numbers, but the array has %" PRIu64, stream->name,
                        contents->table_count, adm_scalar_count(contents));
    }
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

static enum adamem_status read_text_or_raw(const char *path, const uint8_t *data, size_t bytes,
                                           struct adm_contents *contents, uint8_t *table,
                                           struct adamem_error *error)
{
    const uint32_t scalar_bytes = adm_scalar_bytes(contents);
    const uint64_t count = adm_scalar_count(contents);
    struct adm_stream *stream = NULL;
    struct adm_prefix prefix = {.binary = true};
    enum adamem_status status = adm_stream_open_memory(path, data, bytes, NULL, &stream, error);
    status = status == ADAMEM_OK ? adm_stream_peek(stream, &prefix, error) : status;
    bool is_text = status == ADAMEM_OK && !prefix.binary;
    status = is_text ? read_text(stream, contents, table, error) : ADAMEM_INVALID;
    adm_stream_close(stream);
    /* A text of the right size with a mistake in it must not pass for wider numbers' bytes. */
    bool began_as_numbers = contents->table_count > 1 && scalar_bytes > 1;
    if (status == ADAMEM_OK || (is_text && (bytes != count * scalar_bytes || began_as_numbers))) {
        return status;
    }
    if (bytes != count * scalar_bytes) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s has %zu bytes, but the array's %" PRIu64 " values take %" PRIu64, path,
                        bytes, count, count * scalar_bytes);
    }
    contents->has_fractions = false;
    for (contents->table_count = 0; contents->table_count < count; data += scalar_bytes) {
        uint64_t bits = adm_little_endian(data, scalar_bytes);
        contents->has_fractions |= !adm_is_whole(adm_number_of_bits(bits, contents->type));
        adm_put_little_endian(table + contents->table_count++ * scalar_bytes, scalar_bytes, bits);
    }
    return ADAMEM_OK;
}

static enum adamem_status check_size(const char *path, uint64_t bytes, struct adamem_error *error)
{
    return bytes <= ADM_DATA_FILE_MAX_BYTES
               ? ADAMEM_OK
               : adm_fail(error, ADAMEM_INVALID, "%s: contents from a file are at most %u GiB",
                          path, (unsigned)(ADM_DATA_FILE_MAX_BYTES >> 30));
}

enum adamem_status adm_data_read(const char *path, const uint8_t *data, size_t bytes,
                                 struct adm_contents *contents, struct adm_arena *memory,
                                 struct adamem_error *error)
{
    /* Every number takes a byte of the file, so a short file needs no large table. */
    uint64_t count = adm_min(adm_scalar_count(contents), bytes + 1);
    uint8_t *table = adm_arena_take(memory, count, adm_scalar_bytes(contents));
    contents->table = table;
    if (!table) {
        return adm_no_memory(error);
    }
    return (adm_is_npy(data, bytes) ? adm_npy_read : read_text_or_raw)(path, data, bytes, contents,
                                                                       table, error);
}

struct bytes {
    ADM_ARRAY(uint8_t) all;
};

/* Raw data of the right size is never taken for compressed, whatever it starts with. */
static enum adamem_status load(struct adm_file *file, const struct adm_contents *contents,
                               struct bytes *bytes, struct adamem_error *error)
{
    const uint64_t count = adm_scalar_count(contents);
    const uint64_t most =
        adm_min(count * MAX_NUMBER_BYTES + MAX_EXTRA_BYTES, ADM_DATA_FILE_MAX_BYTES);
    struct adm_codec *codec = NULL;
    if (!file->seekable) {
        return adm_fail(error, ADAMEM_INVALID, "contents must come from a plain file");
    }
    if (file->bytes != count * adm_scalar_bytes(contents)) {
        ADM_TRY(adm_codec_open(file, &codec, error));
    }
    enum adamem_status status = ADAMEM_OK;
    for (size_t got = READ_BYTES; status == ADAMEM_OK && got == READ_BYTES;) {
        if (bytes->all.count > most || file->bytes > most) {
            status = adm_fail(error, ADAMEM_INVALID,
                              "the file is too large for an array of %" PRIu64 " values", count);
        } else if (!adm_array_reserve(&bytes->all, bytes->all.count + READ_BYTES)) {
            status = adm_no_memory(error);
        } else {
            uint8_t *end = bytes->all.items + bytes->all.count;
            status = codec ? adm_codec_read(codec, end, READ_BYTES, &got, error)
                           : adm_file_read(file, end, READ_BYTES, &got, error);
            bytes->all.count += got;
        }
    }
    adm_codec_close(codec);
    return status;
}

enum adamem_status adm_data_file_read(const char *path, struct adm_contents *contents,
                                      struct adm_arena *memory, struct adamem_error *error)
{
    ADM_TRY(check_size(path, adm_scalar_count(contents) * adm_scalar_bytes(contents), error));
    struct adm_file file = {0};
    struct bytes bytes = {0};
    enum adamem_status status = adm_file_open(&file, path, error);
    if (status == ADAMEM_OK) {
        status = load(&file, contents, &bytes, error);
        adm_file_close(&file);
    }
    if (status == ADAMEM_OK) {
        status = adm_data_read(path, bytes.all.items, bytes.all.count, contents, memory, error);
    } else {
        adm_set_error(error, status, "%s: %s", path, error->message);
    }
    free(bytes.all.items);
    return status;
}
