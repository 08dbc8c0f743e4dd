/*
 * NumPy's .npy format, versions 1 to 3: a signature, a header that is a Python dictionary, and the
 * values. They are converted to the array's type, and must fit it.
 */
#include "input/kernel/data/data_file.h"

#include "support/bits.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdlib.h>

#define SIGNATURE "\x93NUMPY"
#define SIGNATURE_BYTES (sizeof SIGNATURE - 1)
#define MAX_AXES 32

struct header {
    enum adm_number_type type;
    bool is_big_endian;
    bool is_column_major;
    uint32_t axes;
    uint64_t shape[MAX_AXES];
    uint64_t count;
    size_t bytes; /* up to the values */
};

bool adm_is_npy(const uint8_t *data, size_t bytes)
{
    return bytes >= SIGNATURE_BYTES && memcmp(data, SIGNATURE, SIGNATURE_BYTES) == 0;
}

/* The place after "'key':", or NULL. */
static const char *value_of(const char *text, const char *key)
{
    const char *at = strstr(text, key);
    return at && at[strlen(key)] ? adm_skip_blanks(adm_scan_text(at + strlen(key) + 1, ":")) : NULL;
}

static bool scan_type(const char *at, struct header *header)
{
    static const char *const codes[] = {
        [ADM_U8] = "u1",  [ADM_S8] = "i1",  [ADM_U16] = "u2", [ADM_S16] = "i2",
        [ADM_U32] = "u4", [ADM_S32] = "i4", [ADM_U64] = "u8", [ADM_S64] = "i8",
        [ADM_F16] = "f2", [ADM_F32] = "f4", [ADM_F64] = "f8",
    };
    if (!at || (*at != '\'' && *at != '"') || !at[1] || !strchr("<>|=", at[1])) {
        return false;
    }
    header->is_big_endian = at[1] == '>';
    const char *code = adm_scan_text(at + 2, "b1") ? codes[ADM_U8] : at + 2;
    for (size_t type = 0; type < ADM_COUNT(codes); type++) {
        if (codes[type] && strncmp(code, codes[type], 2) == 0 && at[4] == *at) {
            header->type = (enum adm_number_type)type;
        }
    }
    return header->type != ADM_NO_TYPE;
}

static bool scan_shape(const char *at, struct header *header)
{
    header->count = 1;
    at = adm_scan_text(at, "(");
    while (at && !adm_scan_text(at, ")") && header->axes < MAX_AXES) {
        uint64_t size = 0;
        at = adm_scan_decimal(at, &size);
        at = at ? at + strspn(at, "L, ") : NULL;
        header->shape[header->axes++] = size;
        header->count =
            size && header->count > UINT64_MAX / size ? UINT64_MAX : header->count * size;
    }
    return adm_scan_text(at, ")") != NULL;
}

/* Gives why the header cannot be read, or NULL. `text` has room for the longest. */
static const char *read_header(const uint8_t *data, size_t bytes, char *text, struct header *header)
{
    const size_t length_at = SIGNATURE_BYTES + 2;
    if (bytes < length_at + 4) {
        return "the file is cut off in its header";
    }
    uint8_t version = data[SIGNATURE_BYTES];
    size_t length_bytes = version == 1 ? 2 : 4;
    uint64_t length = adm_little_endian(data + length_at, length_bytes);
    if (version < 1 || version > 3 || length > ADM_NPY_MAX_HEADER_BYTES) {
        return "only versions 1 to 3 of the format can be read, with a header of up to 64 KiB";
    }
    header->bytes = length_at + length_bytes + (size_t)length;
    if (header->bytes > bytes) {
        return "the file is cut off in its header";
    }
    memcpy(text, data + length_at + length_bytes, (size_t)length);
    header->is_column_major = adm_scan_text(value_of(text, "fortran_order"), "True") != NULL;
    if (!scan_type(value_of(text, "descr"), header)) {
        return "its dtype is not a boolean, an integer, or a float of 2, 4 or 8 bytes";
    }
    return scan_shape(value_of(text, "shape"), header) ? NULL : "its header has no shape";
}

/* Where the file has the value that is at this place in row-major order. */
static uint64_t stored_place(const struct header *header, uint64_t place)
{
    uint64_t stored = 0;
    for (uint32_t axis = header->axes; header->is_column_major && axis-- > 0;) {
        stored = stored * header->shape[axis] + place % header->shape[axis];
        place /= header->shape[axis];
    }
    return header->is_column_major ? stored : place;
}

static enum adamem_status read_values(const char *path, const struct header *header,
                                      const uint8_t *values, struct adm_contents *contents,
                                      uint8_t *table, struct adamem_error *error)
{
    const uint32_t bytes = adm_type_bits(header->type) / 8;
    for (uint64_t i = 0; i < header->count; i++) {
        const uint8_t *at = values + stored_place(header, i) * bytes;
        uint64_t bits = 0;
        for (uint32_t byte = 0; byte < bytes; byte++) {
            bits = bits << 8 | at[header->is_big_endian ? byte : bytes - 1 - byte];
        }
        struct adm_number value = adm_number_of_bits(bits, header->type);
        if (!adm_number_fits(value, contents->type)) {
            return adm_fail(error, ADAMEM_INVALID,
                            "%s: value number %" PRIu64 " does not fit the array's type", path, i);
        }
        adm_table_add(contents, table, value);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_npy_read(const char *path, const uint8_t *data, size_t bytes,
                                struct adm_contents *contents, uint8_t *table,
                                struct adamem_error *error)
{
    struct header header = {0};
    char *text = calloc(ADM_NPY_MAX_HEADER_BYTES + 1, 1);
    if (!text) {
        return adm_no_memory(error);
    }
    const char *fault = read_header(data, bytes, text, &header);
    free(text);
    if (fault) {
        return adm_fail(error, ADAMEM_INVALID, "%s: %s", path, fault);
    }
    if (header.count != adm_scalar_count(contents)) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s has %" PRIu64 " values, but the array has %" PRIu64, path, header.count,
                        adm_scalar_count(contents));
    }
    uint64_t needed = header.count * (adm_type_bits(header.type) / 8);
    if (bytes - header.bytes != needed) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s: the file %s: its values take %" PRIu64 " bytes, and it has %zu", path,
                        bytes - header.bytes < needed ? "is cut off" : "goes on after its array",
                        needed, bytes - header.bytes);
    }
    return read_values(path, &header, data + header.bytes, contents, table, error);
}
