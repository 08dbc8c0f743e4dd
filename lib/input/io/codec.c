/* Recognises gzip, xz and zstd by their first bytes, and decompresses through their libraries. */
#include "input/io/codec.h"

#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

#if ADM_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>
#endif
#if ADM_HAVE_LZMA
#include <lzma.h>
#endif
#if ADM_HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>
#endif

#define INPUT_BYTES 65536
#define MAGIC_BYTES 6
/* Room for the largest presets of xz and zstd, whose windows are 64 and 128 MiB. */
#define MAX_WINDOW_BYTES (UINT64_C(129) << 20)

enum step {
    STEP_MORE,
    STEP_WHOLE, /* the input may end here */
    STEP_CORRUPT,
    STEP_TOO_LARGE,
    STEP_NO_MEMORY
};

struct span {
    unsigned char *at;
    size_t bytes;
};

struct method {
    const char *name;
    const char *magic;
    size_t magic_bytes;
    const char *library; /* NULL for a kind of file that is only recognised, for the message */
    bool (*start)(struct adm_codec *codec); /* NULL without the library */
    enum step (*step)(struct adm_codec *codec, struct span *out);
    void (*stop)(struct adm_codec *codec);
};

struct adm_codec {
    struct adm_file *file;
    const struct method *method; /* NULL for plain bytes */
    struct span in;
    bool file_ended;
    bool whole;
#if ADM_HAVE_ZLIB
    z_stream gzip;
#endif
#if ADM_HAVE_LZMA
    lzma_stream xz;
#endif
#if ADM_HAVE_ZSTD
    ZSTD_DCtx *zstd;
#endif
    unsigned char input[];
};

static void leave(struct span *span, size_t bytes_left)
{
    span->at += span->bytes - bytes_left;
    span->bytes = bytes_left;
}

#if ADM_HAVE_ZLIB
static bool gzip_start(struct adm_codec *codec)
{
    const int gzip_wrapper = 16;
    return inflateInit2(&codec->gzip, MAX_WBITS + gzip_wrapper) == Z_OK;
}

static enum step gzip_step(struct adm_codec *codec, struct span *out)
{
    z_stream *gzip = &codec->gzip;
    if (codec->whole) {
        /* Another member may follow, or the zeros with which archivers pad. */
        while (codec->in.bytes > 0 && *codec->in.at == 0) {
            leave(&codec->in, codec->in.bytes - 1);
        }
        if (codec->in.bytes == 0) {
            return STEP_WHOLE;
        }
        (void)inflateReset(gzip);
    }
    gzip->next_in = codec->in.at;
    gzip->avail_in = (uInt)codec->in.bytes;
    gzip->next_out = out->at;
    gzip->avail_out = (uInt)out->bytes;
    int result = inflate(gzip, Z_NO_FLUSH);
    leave(&codec->in, gzip->avail_in);
    leave(out, gzip->avail_out);
    if (result == Z_OK || result == Z_BUF_ERROR) {
        return STEP_MORE;
    }
    if (result == Z_MEM_ERROR) {
        return STEP_NO_MEMORY;
    }
    return result == Z_STREAM_END ? STEP_WHOLE : STEP_CORRUPT;
}

static void gzip_stop(struct adm_codec *codec)
{
    (void)inflateEnd(&codec->gzip);
}
#define GZIP_FUNCTIONS gzip_start, gzip_step, gzip_stop
#else
#define GZIP_FUNCTIONS NULL, NULL, NULL
#endif

#if ADM_HAVE_LZMA
static bool xz_start(struct adm_codec *codec)
{
    return lzma_stream_decoder(&codec->xz, MAX_WINDOW_BYTES, LZMA_CONCATENATED) == LZMA_OK;
}

static enum step xz_step(struct adm_codec *codec, struct span *out)
{
    lzma_stream *xz = &codec->xz;
    xz->next_in = codec->in.at;
    xz->avail_in = codec->in.bytes;
    xz->next_out = out->at;
    xz->avail_out = out->bytes;
    lzma_ret result = lzma_code(xz, codec->file_ended ? LZMA_FINISH : LZMA_RUN);
    leave(&codec->in, xz->avail_in);
    leave(out, xz->avail_out);
    switch (result) {
    case LZMA_OK:
    case LZMA_BUF_ERROR:
        return STEP_MORE;
    case LZMA_STREAM_END:
        return STEP_WHOLE;
    case LZMA_MEMLIMIT_ERROR:
        return STEP_TOO_LARGE;
    case LZMA_MEM_ERROR:
        return STEP_NO_MEMORY;
    default:
        return STEP_CORRUPT;
    }
}

static void xz_stop(struct adm_codec *codec)
{
    lzma_end(&codec->xz);
}
#define XZ_FUNCTIONS xz_start, xz_step, xz_stop
#else
#define XZ_FUNCTIONS NULL, NULL, NULL
#endif

#if ADM_HAVE_ZSTD
static bool zstd_start(struct adm_codec *codec)
{
    codec->zstd = ZSTD_createDCtx();
    return codec->zstd != NULL;
}

static enum step zstd_step(struct adm_codec *codec, struct span *out)
{
    ZSTD_inBuffer from = {codec->in.at, codec->in.bytes, 0};
    ZSTD_outBuffer to = {out->at, out->bytes, 0};
    size_t result = ZSTD_decompressStream(codec->zstd, &to, &from);
    leave(&codec->in, from.size - from.pos);
    leave(out, to.size - to.pos);
    switch (ZSTD_getErrorCode(result)) {
    case ZSTD_error_no_error:
        return result == 0 ? STEP_WHOLE : STEP_MORE;
    case ZSTD_error_frameParameter_windowTooLarge:
        return STEP_TOO_LARGE;
    case ZSTD_error_memory_allocation:
        return STEP_NO_MEMORY;
    default:
        return STEP_CORRUPT;
    }
}

static void zstd_stop(struct adm_codec *codec)
{
    (void)ZSTD_freeDCtx(codec->zstd);
}
#define ZSTD_FUNCTIONS zstd_start, zstd_step, zstd_stop
#else
#define ZSTD_FUNCTIONS NULL, NULL, NULL
#endif

static const struct method methods[] = {
    {"gzip", "\x1f\x8b", 2, "zlib", GZIP_FUNCTIONS},
    {"xz", "\xfd\x37\x7a\x58\x5a\x00", 6, "liblzma", XZ_FUNCTIONS},
    {"zstd", "\x28\xb5\x2f\xfd", 4, "libzstd", ZSTD_FUNCTIONS},
    /* A skippable frame, as pzstd writes first. */
    {"zstd", "\x50\x2a\x4d\x18", 4, "libzstd", ZSTD_FUNCTIONS},
    {"bzip2", "BZh", 3, NULL, NULL, NULL, NULL},
    {"zip or spreadsheet", "PK\x03\x04", 4, NULL, NULL, NULL, NULL},
};

static enum adamem_status refill(struct adm_codec *codec, size_t wanted, struct adamem_error *error)
{
    codec->in.at = codec->input;
    ADM_TRY(adm_file_read(codec->file, codec->input, wanted, &codec->in.bytes, error));
    codec->file_ended = codec->in.bytes < wanted;
    return ADAMEM_OK;
}

static enum adamem_status choose_method(struct adm_codec *codec, struct adamem_error *error)
{
    ADM_TRY(refill(codec, MAGIC_BYTES, error));
    char magic[MAGIC_BYTES] = {0};
    memcpy(magic, codec->input, codec->in.bytes);
    if (memcmp(magic + 1, "\x2a\x4d\x18", 3) == 0) {
        magic[0] &= 0x70; /* skippable frames have 16 magic numbers */
    }
    for (const struct method *method = methods; method < methods + ADM_COUNT(methods); method++) {
        if (codec->in.bytes < method->magic_bytes ||
            memcmp(magic, method->magic, method->magic_bytes) != 0) {
            continue;
        }
        if (!method->library) {
            return adm_fail(error, ADAMEM_INVALID,
                            "this is a binary %s file; give text, plain or in gzip, xz or zstd",
                            method->name);
        }
        if (!method->start) {
            return adm_fail(error, ADAMEM_INVALID,
                            "this is %s data, and libadamem was built without %s; rebuild it, or "
                            "decompress into a pipe",
                            method->name, method->library);
        }
        codec->method = method;
        return method->start(codec) ? ADAMEM_OK : adm_no_memory(error);
    }
    return ADAMEM_OK;
}

enum adamem_status adm_codec_open(struct adm_file *file, struct adm_codec **codec,
                                  struct adamem_error *error)
{
    struct adm_codec *made = malloc(sizeof *made + INPUT_BYTES);
    if (!made) {
        return adm_no_memory(error);
    }
    *made = (struct adm_codec){.file = file};
    enum adamem_status status = choose_method(made, error);
    if (status != ADAMEM_OK) {
        adm_codec_close(made);
        return status;
    }
    *codec = made;
    return ADAMEM_OK;
}

void adm_codec_close(struct adm_codec *codec)
{
    if (codec && codec->method) {
        codec->method->stop(codec);
    }
    free(codec);
}

bool adm_codec_is_compressed(const struct adm_codec *codec)
{
    return codec->method != NULL;
}

uint64_t adm_codec_offset(const struct adm_codec *codec)
{
    return codec->file->offset - codec->in.bytes;
}

static enum adamem_status read_plain(struct adm_codec *codec, unsigned char *buffer, size_t wanted,
                                     size_t *got, struct adamem_error *error)
{
    *got = (size_t)adm_min(wanted, codec->in.bytes);
    memcpy(buffer, codec->in.at, *got);
    leave(&codec->in, codec->in.bytes - *got);
    if (!codec->file_ended) {
        size_t more = 0;
        ADM_TRY(adm_file_read(codec->file, buffer + *got, wanted - *got, &more, error));
        *got += more;
    }
    return ADAMEM_OK;
}

static enum adamem_status explain(const struct adm_codec *codec, enum step step,
                                  struct adamem_error *error)
{
    if (step == STEP_NO_MEMORY) {
        return adm_no_memory(error);
    }
    if (step == STEP_TOO_LARGE) {
        return adm_fail(error, ADAMEM_INVALID,
                        "the %s data is corrupt, or needs a window beyond the limit of 128 MiB",
                        codec->method->name);
    }
    return adm_fail(error, ADAMEM_INVALID, "the %s data is corrupt", codec->method->name);
}

enum adamem_status adm_codec_read(struct adm_codec *codec, void *buffer, size_t wanted, size_t *got,
                                  struct adamem_error *error)
{
    if (!codec->method) {
        return read_plain(codec, buffer, wanted, got, error);
    }
    *got = 0;
    struct span out = {buffer, wanted};
    while (out.bytes > 0) {
        if (codec->in.bytes == 0 && !codec->file_ended) {
            ADM_TRY(refill(codec, INPUT_BYTES, error));
        }
        bool starved = codec->in.bytes == 0;
        if (starved && codec->whole) {
            break;
        }
        enum step step = codec->method->step(codec, &out);
        if (step != STEP_MORE && step != STEP_WHOLE) {
            *got = 0;
            return explain(codec, step, error);
        }
        codec->whole = step == STEP_WHOLE;
        if (starved && !codec->whole && *got == wanted - out.bytes) {
            return adm_fail(error, ADAMEM_INVALID, "the file is cut off: its %s data ends early",
                            codec->method->name);
        }
        *got = wanted - out.bytes;
    }
    return ADAMEM_OK;
}
