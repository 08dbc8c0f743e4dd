/* However text was saved, it gives the same lines. */
#include "harness.h"
#include "samples.h"

#include "input/io/stream.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

static const struct saving {
    const char *mark;
    const char *newline;
    int unit_bytes;
    bool big_endian;
    bool last_newline;
} savings[] = {
    {"", "\n", 1, false, false},          {"", "\r\n", 1, false, true},
    {"", "\r", 1, false, true},           {"\xef\xbb\xbf", "\r\n", 1, false, false},
    {"\xff\xfe", "\r\n", 2, false, true}, {"\xfe\xff", "\n", 2, true, false},
    {"", "\n", 2, false, true},           {"", "\r\n", 2, true, true},
};

static struct bytes save(const struct bytes *text, const struct saving *how)
{
    struct bytes out = {0};
    put_text(&out, "%s", how->mark);
    for (size_t i = 0; i + !how->last_newline < text->count; i++) {
        const char alone[] = {text->data[i], '\0'};
        for (const char *at = *alone == '\n' ? how->newline : alone; *at; at++) {
            const char padded[] = {'\0', *at, '\0'};
            put_bytes(&out, padded + !how->big_endian, (size_t)how->unit_bytes);
        }
    }
    return out;
}

START_TEST(saved_text_gives_the_same_lines)
{
    /* With CRLF a line has three characters, so chunks end at each place in one. */
    struct bytes text = {0};
    for (int i = 0; i < 100000; i++) {
        put_text(&text, "%d\n", i % 10);
    }
    struct bytes saved = save(&text, &savings[_i]);
    struct adm_stream *stream = NULL;
    ck_assert_int_eq(adm_stream_open_memory("t", saved.data, saved.count, NULL, &stream, NULL), 0);
    struct adm_text_line line;
    unsigned wrong = 0;
    while (adm_stream_line(stream, &line, NULL) == ADAMEM_OK) {
        wrong += line.length != 1 || line.text[0] != (char)('0' + (stream->line - 1) % 10);
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(stream->line, 100000);
    ck_assert_int_eq(adm_stream_line(stream, &line, NULL), ADAMEM_END);
    adm_stream_close(stream);
    free(saved.data);
    free(text.data);
}
END_TEST

START_TEST(saved_trace_gives_the_same_result)
{
    for (int raw = 0; raw < 2; raw++) {
        struct bytes text = raw ? sample_raw(3, 9) : sample_grouped(3, 9);
        struct bytes saved = save(&text, &savings[_i]);
        uint64_t digest = accepted_text(text.data)->digest;
        ck_assert_uint_eq(accepted(saved.data, saved.count)->digest, digest);
        free(saved.data);
        free(text.data);
    }
}
END_TEST

START_TEST(utf16_becomes_utf8)
{
    static const char wide[] = "\xff\xfe\xe9\x00\xac\x20\x3d\xd8\x00\xde\n\x00x";
    struct adm_stream *stream = NULL;
    struct adm_text_line line;
    struct adamem_error error;
    ck_assert_int_eq(adm_stream_open_memory("t", wide, sizeof wide - 1, NULL, &stream, NULL), 0);
    ck_assert_int_eq(adm_stream_line(stream, &line, NULL), ADAMEM_OK);
    ck_assert_str_eq(line.text, "\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80");
    ck_assert_int_eq(adm_stream_line(stream, &line, &error), ADAMEM_INVALID);
    ck_assert_str_eq(error.message, "t:2: the file is cut off within a UTF-16 character");
    adm_stream_close(stream);
}
END_TEST

START_TEST(line_limit_is_exact)
{
    struct bytes text = {0};
    put_text(&text, "adamem-trace 1\nkernel k\n");
    for (uint32_t i = 0; i < ADM_MAX_LINE_BYTES; i++) {
        put_bytes(&text, "#", 1);
    }
    ck_assert_str_eq(accepted_text(text.data)->outline, "k ");
    put_text(&text, "#\n");
    check_refused(text.data, text.count, "t:3: ", "longer than the limit of 1048576 bytes");
    free(text.data);
}
END_TEST

START_TEST(what_is_no_trace_is_refused)
{
    check_refused("", 0, "t:1: ", "empty");
    check_refused("\xef\xbb\xbf \r\n\t\n", 8, "t:1: ", "empty");
    check_refused("\x7f"
                  "ELF\2\1\1\0\0\0\0",
                  11, "t:1: ", "binary");
    check_refused("\1\2\3\4\5\6\7", 7, "t:1: ", "binary");
    check_refused("PK\3\4", 4, "t:1: ", "spreadsheet");
    check_refused("\nDear \x1b[2J reader\n", 18, "t:2: ", "\"Dear ?[2J reader\" starts no known");
    static const char holed[] = SAMPLE_HEADER("k", "1", "1", "32") "#BEGIN_TB\n\0\0\0\n";
    check_refused(holed, sizeof holed - 1, "t:12: ", "binary data");

    struct listing listing;
    list_memory("x", 1, (struct adamem_input_options){.format = "novel"}, &listing);
    check_failure(&listing, ADAMEM_INVALID, "the formats are accel-sim, ");
    list_path("/no/such/file", (struct adamem_input_options){0}, &listing);
    check_failure(&listing, ADAMEM_IO_ERROR, "/no/such/file: cannot open: No such file");
}
END_TEST

START_TEST(log_may_have_stray_nuls_but_no_hole)
{
    struct bytes log = {0};
    for (int i = 0; i < 1000; i++) {
        put_bytes(&log, "output\0\0\n", 9);
        put_text(&log, "MEMTRACE: CTX 0x55 - grid_launch_id 0 - CTA 0,0,0 - warp 0 - LDG.E - ");
        for (int lane = 0; lane < ADAMEM_LANES; lane++) {
            put_text(&log, "0x%016x ", 0x10000000 + 4 * lane);
        }
        put_text(&log, "\n");
    }
    ck_assert_uint_ge(accepted(log.data, log.count)->instructions, 1000);
    memset(log.data + log.count / 1000 * 900, 0, 512);
    check_refused(log.data, log.count, "t:1801: ", "binary data");
    free(log.data);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, saved_text_gives_the_same_lines, 0, ADM_COUNT(savings));
    tcase_add_loop_test(tests, saved_trace_gives_the_same_result, 0, ADM_COUNT(savings));
    tcase_add_test(tests, utf16_becomes_utf8);
    tcase_add_test(tests, log_may_have_stray_nuls_but_no_hole);
    tcase_add_test(tests, line_limit_is_exact);
    tcase_add_test(tests, what_is_no_trace_is_refused);
}
