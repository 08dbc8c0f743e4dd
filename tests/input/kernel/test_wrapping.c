/* Integers have 64 bits, so a kernel that relies on a narrower type's wrapping gets a warning. */
#include "harness.h"
#include "listing.h"

#include <stdio.h>

static const struct {
    const char *statements;
    unsigned warnings;
} cases[] = {
    {"use(a[(uint8_t)(256 * t)])", 1},
    {"short s = 2000 * t; use(a[s])", 1},
    {"unsigned j = t - 1; if (j < 5) use(a[t])", 1},
    {"use(a[(t * 2654435761u >> 22) & 1023])", 1},
    {"unsigned h = t; h *= 0x9e3779b1; use(a[h % 1000])", 1},
    {"for (uint8_t k = 250; k != 260; k++) use(a[k])", 1},
    {"use(a[(uint8_t)(8 * t)])", 0},
    {"if (t > 0) { unsigned j = t - 1; use(a[j]) }", 0},
    {"use(a[(t * 2654435761ull >> 22) & 1023])", 0},
    {"use(a[((t * 2654435761u) & 0xffffffff) >> 22])", 0},
    {"auto wide = t << 40; use(a[wide >> 40])", 0},
    {"int all = 0xffffffff; use(a[t & all])", 0},
};

START_TEST(only_a_value_that_c_would_wrap_is_warned_of)
{
    char body[256];
    (void)snprintf(body, sizeof body,
                   "float a[65536]\nrepeat (2) { launch k grid(2) block(32) {\n"
                   "int t = threadIdx.x; %s\n} }",
                   cases[_i].statements);
    const struct listing *listing = list_body(body);
    ck_assert_msg(listing->status == ADAMEM_END, "%s", listing->error.message);
    ck_assert_uint_eq(listing->warnings, cases[_i].warnings);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_a_value_that_c_would_wrap_is_warned_of, 0,
                        sizeof cases / sizeof *cases);
}
