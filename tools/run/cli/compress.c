#include "cli/compress.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void write_plain(FILE *stream, const char *text, size_t bytes)
{
    fwrite(text, 1, bytes, stream);
}

/* Each library can fail here only for want of memory. */

#if ADM_HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

static void write_gzip(FILE *stream, const char *text, size_t bytes)
{
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8, LEVEL = 3 };
    z_stream zip = {.next_in = (const Bytef *)text, .avail_in = (uInt)bytes};
    int status = deflateInit2(&zip, LEVEL, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    zip.avail_out = (uInt)deflateBound(&zip, bytes);
    Bytef *packed = zip.next_out = tool_allocate(zip.avail_out, 1);
    tool_need(status == Z_OK && deflate(&zip, Z_FINISH) == Z_STREAM_END ? packed : NULL);
    fwrite(packed, 1, zip.total_out, stream);
    deflateEnd(&zip);
    free(packed);
}
#else
#define write_gzip NULL
#endif

#if ADM_HAVE_LZMA
#include <lzma.h>

static void write_xz(FILE *stream, const char *text, size_t bytes)
{
    size_t room = lzma_stream_buffer_bound(bytes);
    size_t used = 0;
    uint8_t *packed = tool_allocate(room, 1);
    lzma_ret status = lzma_easy_buffer_encode(1, LZMA_CHECK_CRC64, NULL, (const uint8_t *)text,
                                              bytes, packed, &used, room);
    fwrite(tool_need(status == LZMA_OK ? packed : NULL), 1, used, stream);
    free(packed);
}
#else
#define write_xz NULL
#endif

#if ADM_HAVE_ZSTD
#include <zstd.h>

static void write_zstd(FILE *stream, const char *text, size_t bytes)
{
    void *packed = tool_allocate(ZSTD_compressBound(bytes), 1);
    size_t used =
        ZSTD_compress(packed, ZSTD_compressBound(bytes), text, bytes, ZSTD_CLEVEL_DEFAULT);
    fwrite(tool_need(ZSTD_isError(used) ? NULL : packed), 1, used, stream);
    free(packed);
}
#else
#define write_zstd NULL
#endif

block_writer *writer_for(const char *path)
{
    static const struct {
        const char *suffix;
        block_writer *write;
    } writers[] = {{".gz", write_gzip},
                   {".xz", write_xz},
                   {".zst", write_zstd},
                   {".bz2", NULL},
                   {".zip", NULL}};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < ADM_COUNT(writers); i++) {
        if (strcasecmp(suffix, writers[i].suffix) == 0) {
            if (!writers[i].write) {
                tool_fail("cannot write %s: this build has no %s compression", path, suffix);
            }
            return writers[i].write;
        }
    }
    return write_plain;
}
