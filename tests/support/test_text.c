/* Building text, and turning bytes into it. */
#include "harness.h"

#include "../../tools/common/tool_lines.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

START_TEST(a_text_grows_or_is_cut_to_fit)
{
    char buffer[6];
    struct adm_text fixed = adm_text_over(buffer, sizeof buffer);
    struct adm_text growing = {0};
    for (int i = 0; i < 1000; i++) {
        adm_text_add(&fixed, "%03d", i);
        adm_text_add_bytes(&fixed, ",;", 1);
        adm_text_add(&growing, "%03d", i);
        adm_text_add_bytes(&growing, ",;", 1);
    }
    ck_assert_str_eq(buffer, "000,0");
    ck_assert_uint_eq(fixed.length, 4000);
    char *whole = adm_text_take(&growing);
    ck_assert_str_eq(whole + 3992, "998,999,");
    free(whole);
}
END_TEST

START_TEST(what_is_not_utf8_is_replaced)
{
    /* Valid; Latin-1; overlong; a surrogate; past U+10FFFF; cut off. */
    static const char bytes[] =
        "\xf0\x9f\x98\x80 \xe9 \xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82";
    struct adm_text text = {0};
    adm_text_add_utf8(&text, bytes, sizeof bytes - 1, "*");
    ck_assert_str_eq(text.data, "\xf0\x9f\x98\x80 * ** *** **** **");
    free(text.data);
}
END_TEST

START_TEST(utf16_may_arrive_in_pieces_of_any_size)
{
    /* "a", a surrogate pair, half a pair, "b". */
    static const char bytes[] = "\xfe\xff\0a\xd8\x3d\xde\x00\xd8\x3d\0b";
    struct adm_encoding encoding = {0};
    struct adm_text text = {0};
    for (size_t at = 0, count; (count = adm_min(_i, sizeof bytes - 1 - at)) > 0;) {
        char piece[ADM_ENCODING_ROOM(sizeof bytes)];
        memcpy(piece, bytes + at, count);
        at += count;
        bool last = at == sizeof bytes - 1;
        ck_assert_int_eq(adm_encoding_to_utf8(&encoding, piece, &count, last, NULL), ADAMEM_OK);
        adm_text_add_bytes(&text, piece, count);
    }
    ck_assert_str_eq(text.data, "a\xf0\x9f\x98\x80\x62");
    adm_encoding_close(&encoding);
    free(text.data);
}
END_TEST

START_TEST(a_tool_gets_each_line_as_soon_as_it_has_arrived)
{
    static struct tool_lines lines;
    int ends[2];
    char *line = NULL;
    ck_assert_int_eq(pipe(ends), 0);
    lines.descriptor = ends[0];
    ck_assert_int_eq(write(ends[1], "1\0\r\0", 4), 4);
    ck_assert_int_eq(tool_lines_next(&lines, &line, NULL), ADAMEM_OK);
    ck_assert_str_eq(line, "1");
    ck_assert_int_eq(write(ends[1], "\n\0x\0\0\0", 6), 6);
    ck_assert_int_eq(close(ends[1]), 0);
    ck_assert_int_eq(tool_lines_next(&lines, &line, NULL), ADAMEM_OK);
    ck_assert_str_eq(line, "x?");
    ck_assert_int_eq(tool_lines_next(&lines, &line, NULL), ADAMEM_END);
    ck_assert_uint_eq(lines.number, 2);
    tool_lines_close(&lines);
    ck_assert_int_eq(close(ends[0]), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_text_grows_or_is_cut_to_fit);
    tcase_add_test(tests, what_is_not_utf8_is_replaced);
    tcase_add_loop_test(tests, utf16_may_arrive_in_pieces_of_any_size, 1, 8);
    tcase_add_test(tests, a_tool_gets_each_line_as_soon_as_it_has_arrived);
}
