/* What each number scanner takes, where it stops, and what it refuses. */
#include "harness.h"

#include "support/bits.h"
#include "support/scan.h"

static const struct {
    const char *(*scan)(const char *at, uint64_t *value);
    const char *text;
    const char *rest; /* NULL if it is refused */
    uint64_t value;
} cases[] = {
    {adm_scan_digits, "010x", "x", 10},
    {adm_scan_digits, "18446744073709551615", "", UINT64_MAX},
    {adm_scan_digits, "18446744073709551616", NULL, 0},
    {adm_scan_hex, " 000000000000000000fF,", ",", 255},
    {adm_scan_hex, "0x10000000000000000", NULL, 0},
    {adm_scan_integer, "0x", NULL, 0},
    {adm_scan_signed, "-4", "", UINT64_MAX - 3},
    {adm_scan_whole, "+1.5e3", "", 1500},
    {adm_scan_whole, "1..4", "..4", 1},
    {adm_scan_whole, "1.5", NULL, 0},
    {adm_scan_whole, "-1", NULL, 0},
    {adm_scan_whole, "1e20", NULL, 0},
    {adm_scan_size, "4k", "", 4096},
    {adm_scan_size, "2 MiB,", ",", 2 << 20},
    {adm_scan_size, "64B", "", 64},
    {adm_scan_size, "0x1B", "", 27},
    {adm_scan_size, "4 b7", " b7", 4},
    {adm_scan_size, "4 times", " times", 4},
    {adm_scan_size, "16777216T", NULL, 0},
    {adm_scan_mask, "0x80^b9", "", 0x280},
    {adm_scan_mask, "b6 ^ 4K b7", " b7", 0x1040},
    {adm_scan_mask, "b64", NULL, 0},
    {adm_scan_mask, "b7^", NULL, 0},
};

START_TEST(whole_numbers)
{
    uint64_t value = 0;
    ck_assert_ptr_null(cases[_i].scan(NULL, &value));
    const char *rest = cases[_i].scan(cases[_i].text, &value);
    ck_assert_pstr_eq(rest, cases[_i].rest);
    ck_assert_uint_eq(rest ? value : 0, cases[_i].value);
}
END_TEST

START_TEST(signed_numbers_and_reals)
{
    int64_t whole = 0;
    double real = 0;
    ck_assert_pstr_eq(adm_scan_int64("-0x8000000000000000", &whole), "");
    ck_assert_int_eq(whole, INT64_MIN);
    ck_assert_ptr_null(adm_scan_int64("0x8000000000000000", &whole));
    ck_assert_pstr_eq(adm_scan_real("-.125e2ns", &real), "ns");
    ck_assert_double_eq(real, -12.5);
    ck_assert_ptr_null(adm_scan_real(".", &real));
    ck_assert_ptr_null(adm_scan_real("1e999", &real));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, whole_numbers, 0, ADM_COUNT(cases));
    tcase_add_test(tests, signed_numbers_and_reals);
}
