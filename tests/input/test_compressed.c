/* gzip, xz, zstd and .tracez: whole, cut off and corrupt. Large inputs use the second thread. */
#include "harness.h"
#include "samples.h"

#include "support/bits.h"

#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum method { GZIP, XZ, ZSTD, METHODS };

static void put_compressed(struct bytes *out, enum method method, const char *data, size_t bytes)
{
    size_t room = bytes + 1024;
    size_t count = 0;
    unsigned char *packed = malloc(room);
    if (method == GZIP) {
        z_stream gzip = {.next_in = (const unsigned char *)data,
                         .avail_in = (uInt)bytes,
                         .next_out = packed,
                         .avail_out = (uInt)room};
        ck_assert_int_eq(deflateInit2(&gzip, 1, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY), Z_OK);
        ck_assert_int_eq(deflate(&gzip, Z_FINISH), Z_STREAM_END);
        count = gzip.total_out;
        deflateEnd(&gzip);
    } else if (method == XZ) {
        ck_assert_int_eq(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (const uint8_t *)data,
                                                 bytes, packed, &count, room),
                         LZMA_OK);
    } else {
        ZSTD_CCtx *zstd = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
        count = ZSTD_compress2(zstd, packed, room, data, bytes);
        ZSTD_freeCCtx(zstd);
    }
    put_bytes(out, packed, count);
    free(packed);
}

START_TEST(compressed_gives_the_same_as_plain)
{
    struct bytes text = sample_grouped(600, 40);
    struct bytes packed = {0};
    /* Two members, as parallel compressors and `cat` make. */
    put_compressed(&packed, _i, text.data, 1000);
    put_compressed(&packed, _i, text.data + 1000, text.count - 1000);
    uint64_t digest = accepted_text(text.data)->digest;
    const struct listing *listing = accepted(packed.data, packed.count);
    ck_assert_uint_eq(listing->digest, digest);
    ck_assert_double_eq(listing->progress, 1);

    check_refused(packed.data, packed.count - 1, "t:", "cut off");
    check_refused(packed.data, packed.count * 3 / 4, "t:", "cut off");
    packed.data[packed.count - (_i == ZSTD ? 2 : 6)] ^= 1;
    check_refused(packed.data, packed.count, "t:", "corrupt");
    free(packed.data);
    free(text.data);
}
END_TEST

START_TEST(every_cut_is_refused_and_no_flipped_bit_changes_the_result)
{
    struct bytes text = sample_grouped(1, 5);
    struct bytes packed = {0};
    put_compressed(&packed, _i, text.data, text.count);
    uint64_t digest = accepted_text(text.data)->digest;
    for (size_t i = 0; i < packed.count; i++) {
        check_refused(packed.data, i, "t:", "");
        struct listing listing;
        packed.data[i] ^= 4;
        list_memory(packed.data, packed.count, (struct adamem_input_options){0}, &listing);
        ck_assert(listing.status == ADAMEM_INVALID || listing.digest == digest);
        packed.data[i] ^= 4;
    }
    free(packed.data);
    free(text.data);
}
END_TEST

static bool stop_now(void *context)
{
    (void)context;
    return false;
}

/* The thread is then waiting for input, and must not keep the reader from closing. */
START_TEST(idle_pipe_can_be_cancelled)
{
    struct bytes text = {0};
    put_text(&text, SAMPLE_HEADER("k", "1", "1", "32"));
    for (int i = 0; i < 700000; i++) {
        put_bytes(&text, "\n", 1);
    }
    struct bytes packed = {0};
    put_compressed(&packed, GZIP, text.data, text.count);
    /* Padding fills exactly one read after the signature, and the pipe never ends. */
    while (packed.count < 6 + 65536) {
        put_bytes(&packed, "", 1);
    }
    int ends[2];
    int saved = dup(STDIN_FILENO);
    ck_assert_int_eq(pipe(ends), 0);
    pid_t writer = fork();
    if (writer == 0) {
        _exit(write(ends[1], packed.data, packed.count) < 0);
    }
    ck_assert_int_eq(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    struct listing listing;
    list_path("-", (struct adamem_input_options){.keep_going = stop_now}, &listing);
    ck_assert_int_eq(listing.status, ADAMEM_CANCELLED);
    ck_assert_int_eq(waitpid(writer, NULL, 0), writer);
    dup2(saved, STDIN_FILENO);
    close(saved);
    close(ends[0]);
    close(ends[1]);
    free(packed.data);
    free(text.data);
}
END_TEST

/* ---- .tracez ---- */

static void put_integer(struct bytes *out, uint64_t value, int bytes)
{
    for (int i = 0; i < bytes; i++) {
        put_bytes(out, &(unsigned char){(unsigned char)(value >> 8 * i)}, 1);
    }
}

struct shape {
    unsigned blocks;
    unsigned length;
    unsigned chunk_lines;
    const char *dictionary;
};

static void put_warp(struct bytes *out, struct bytes *index, const struct shape *shape,
                     unsigned block, unsigned warp)
{
    uint64_t counts = adm_divide_up(shape->length, shape->chunk_lines) << 32 | shape->length;
    put_integer(index, counts, 8);
    put_integer(index, out->count, 8);
    put_integer(out, counts, 8);
    ZSTD_CCtx *zstd = ZSTD_createCCtx();
    for (unsigned first = 0; first < shape->length; first += shape->chunk_lines) {
        unsigned lines = (unsigned)adm_min(shape->chunk_lines, shape->length - first);
        struct bytes text = {0};
        for (unsigned i = first; i < first + lines; i++) {
            put_text(&text, "%s", i > first ? "\n" : "");
            put_sample_line(&text, block, warp, i, shape->length);
        }
        char *packed = malloc(text.count + 64);
        size_t count = ZSTD_compress_usingDict(zstd, packed, text.count + 64, text.data, text.count,
                                               shape->dictionary, strlen(shape->dictionary), 1);
        put_integer(out, count, 4);
        put_bytes(out, packed, count);
        put_integer(index, lines, 4);
        free(packed);
        free(text.data);
    }
    ZSTD_freeCCtx(zstd);
}

static struct bytes sample_tracez(const struct shape *shape)
{
    struct bytes out = {0};
    struct bytes index = {0};
    put_text(&out, SAMPLE_HEADER("k", "1", "%u", "64"), shape->blocks);
    put_integer(&out, 0, 1);
    put_integer(&out, strlen(shape->dictionary), 4);
    put_integer(&out, shape->chunk_lines, 4);
    put_text(&out, "%s", shape->dictionary);
    put_integer(&index, shape->blocks, 4);
    for (unsigned block = 0; block < shape->blocks; block++) {
        for (int field = 0; field < 11; field++) {
            put_integer(&index, field == 0 ? block : field == 10 ? 2 : 0, 4);
        }
        put_warp(&out, &index, shape, block, 0);
        put_warp(&out, &index, shape, block, 1);
    }
    put_integer(&index, out.count, 8);
    put_bytes(&out, index.data, index.count);
    free(index.data);
    return out;
}

static const struct shape shapes[] = {
    {2, 5, 3, "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x1000 4 0 \r\n00f0 ffffffff 0 EXIT 0 0 0 "},
    {400, 9, 2048, ""},
    {2, 9000, 9000, ""},
};

START_TEST(tracez_gives_the_same_as_text)
{
    struct bytes text = sample_grouped(shapes[_i].blocks, shapes[_i].length);
    struct bytes tracez = sample_tracez(&shapes[_i]);
    uint64_t digest = accepted_text(text.data)->digest;
    ck_assert_uint_eq(accepted(tracez.data, tracez.count)->digest, digest);
    char counts[32];
    (void)snprintf(counts, sizeof counts, "k %u %u ", 2 * shapes[_i].length, 2 * shapes[_i].length);
    ck_assert_str_eq(count_with_skips(tracez.data, tracez.count, 2), counts);

    struct listing listing;
    const char *folder = make_folder();
    write_file("kernel-1.tracez", tracez.data, tracez.count);
    write_file("kernelslist.g", "kernel-1.tracez", 15);
    list_path(folder, (struct adamem_input_options){0}, &listing);
    ck_assert_uint_eq(listing.digest, digest);
    remove_folder();

    /* Like a pipe, this cannot seek. */
    struct bytes packed = {0};
    put_compressed(&packed, GZIP, tracez.data, tracez.count);
    ck_assert_uint_eq(accepted(packed.data, packed.count)->digest, digest);
    free(packed.data);
    free(tracez.data);
    free(text.data);
}
END_TEST

START_TEST(damaged_tracez_is_refused)
{
    struct bytes tracez = sample_tracez(&shapes[0]);
    size_t nul = strlen(tracez.data);
    for (size_t bytes = nul + 1; bytes < tracez.count; bytes++) {
        check_refused(tracez.data, bytes, "t:", "cut off or corrupt");
    }
    size_t record = nul + 9 + strlen(shapes[0].dictionary);
    tracez.data[record]++;
    check_refused(tracez.data, tracez.count, "t:10: ", "disagree");
    tracez.data[record]--;
    tracez.data[record + 12]++;
    check_refused(tracez.data, tracez.count, "t:10: ", "cannot unpack");
    free(tracez.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, compressed_gives_the_same_as_plain, 0, METHODS);
    tcase_add_loop_test(tests, every_cut_is_refused_and_no_flipped_bit_changes_the_result, 0,
                        METHODS);
    tcase_add_test(tests, idle_pipe_can_be_cancelled);
    tcase_add_loop_test(tests, tracez_gives_the_same_as_text, 0, ADM_COUNT(shapes));
    tcase_add_test(tests, damaged_tracez_is_refused);
}
