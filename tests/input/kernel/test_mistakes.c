/* Every mistake names its file, line, column and cause. */
#include "harness.h"
#include "listing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_VALUE                                                                                   \
    "an index or a condition depends on this, but in a description the result of a shuffle or "    \
    "an atomic has no value; a compiled kernel has such values"

struct mistake {
    const char *text;
    const char *message; /* how it starts */
};

static void expect(const struct listing *listing, const char *message)
{
    ck_assert_int_eq(listing->status, ADAMEM_INVALID);
    ck_assert_msg(strncmp(listing->error.message, message, strlen(message)) == 0, "got: %s",
                  listing->error.message);
}

/* These are line 2. */
static const struct mistake top_level[] = {
    {"", "k:1:1: the description launches nothing"},
    {"param n = 1 / 0", "k:2:13: division by zero"},
    {"param n = 99999999999999999999", "k:2:11: the number does not fit"},
    {"param n = 4MB", "k:2:11: '4MB' is not a number"},
    {"param int n = 1.5", "k:2:15: n must be a constant integer"},
    {"param n = 1.5; float a[n]", "k:2:24: the array's size must be a constant integer"},
    {"param n = threadIdx.x", "k:2:11: 'threadIdx' exists only inside a launch"},
    {"param n = 1, n = 2", "k:2:14: 'n' was already declared on line 2"},
    {"int n = 1", "k:2:5: outside a launch, write 'param n"},
    {"assert(1 > 2, \"too small\")", "k:2:1: too small"},
    {"assert(1 > 2)", "k:2:1: assert(1 > 2) fails"},
    {"#define N 32", "k:2:1: there is no preprocessor; write 'const N"},
    {"#if 0", "k:2:1: there is no preprocessor"},
    {"real a[4]", "k:2:1: 'real' is not a type"},
    {"/* open", "k:2:1: the comment is never closed"},
    {"/* \xc3\xa9 */ @", "k:2:9: unexpected character '@'"},
    {"float a[0]", "k:2:9: the array's size is 0, but must be at least 1"},
    {"float a[1 << 62][4]", "k:2:7: 'a' ends beyond address 2^48"},
    {"float a[4] offset(2)", "k:2:7: the address of 'a' is 8589934594, which misaligns"},
    {"float a[4][4] pitch(8)", "k:2:21: pitch is 8, but must be at least 16"},
    {"float a[4] pitc(8)", "k:2:12: 'pitc' is not an attribute; these are: pitch,"},
    {"float a[4\nfloat b[4]", "k:2:10: expected ']', but found 'float'"},
    {"launch k grid(1) {}", "k:2:1: the launch needs block(...)"},
    {"launch k grid(1) block(64, 32) {}", "k:2:1: the block has 2048 threads"},
    {"launch k grid(1) block(1) {", "k:2:27: this '{' is never closed"},
};

START_TEST(at_the_top_level)
{
    expect(list_body(top_level[_i].text), top_level[_i].message);
}

/* These are line 5. */
static const struct mistake in_kernel[] = {
    {"a[g] = x", "k:5:8: 'x' is not declared"},
    {"a[g] = a", "k:5:8: the array 'a' needs an index"},
    {"m[g] = 0", "k:5:1: 'm' takes 2 indices, not 1"},
    {"a[1.5] = 0", "k:5:3: an index must be an integer"},
    {"a[0] = 1 a[1] = 2", "k:5:10: expected the end of the statement, but found 'a'"},
    {"g == 1", "k:5:3: this statement has no effect"},
    {"threadIdx.x = 1", "k:5:1: only variables and array elements"},
    {"g = threadIdx.q", "k:5:5: this has no member 'q'"},
    {"g = min(1)", "k:5:5: min() takes 2 arguments, not 1"},
    {"g = __syncthreads()", "k:5:5: __syncthreads() gives no value"},
    {"load.xx(a[0])", "k:5:1: 'xx' is not a cache operator"},
    {"cost(gpu, 1)", "k:5:6: the unit is one of"},
    {"float s[4]", "k:5:7: an array inside a launch is either"},
    {"shared float s[1MiB]", "k:5:14: 's' ends beyond 512 KiB"},
    {"while (g) break", "k:5:11: there is no break"},
    {"a[i[g]] = 0", "k:5:3: an index or a condition depends on this value from 'i'"},
    {"a[__shfl_sync(0xffffffff, g, 0)] = 0", "k:5:3: " NO_VALUE},
    {"a[atomicAdd(&i[0], 1)] = 0", "k:5:14: " NO_VALUE},
    {"a[atomicAdd(&i[g], 1)] = 0", "k:5:14: " NO_VALUE},
    {"uint32_t h = g * 2654435761u; a[h >> 24] = 0",
     "k:5:31: index 158 is outside 'a' (0 to 59), in block (0, 0, 0), thread (1, 0, 0); "
     "C would have wrapped a value at line 5"},
    {"if (a[0] > 0) a[1] = 0", "k:5:15: which lanes run this depends on data"},
    {"a[g] = 0", "k:5:1: index 60 is outside 'a' (0 to 59), in block (1, 0, 0), thread (28, 0, 0)"},
    {"a[g - 1] = 0", "k:5:1: index -1 is outside 'a'"},
    {"m[0][g] = 0", "k:5:1: index 8 is outside 'm' (0 to 7)"},
    {"load.float4(a[58])", "k:5:13: the end of the access at index 58 is outside"},
    {"load.float4(a[g])", "k:5:13: misaligned access of 16 bytes to 'a' at 0x200000004"},
    {"a[9 / (g - 40) & 7] = 0", "k:5:5: division by zero, in block (1, 0, 0), thread (8, 0, 0)"},
    {"a[1 << g - 1 & 7] = 0", "k:5:5: the shift count"},
    {"a[cycle(g, 9)] = 0", "k:5:3: permute(i, n) and cycle(i, n) need 0 <= i < n"},
    {"for (int j = 0; j < 9; j++) cost(fma, 9999)", "k:5:29: too many operations"},
    {"#pragma unroll 9999999999\nwhile (g) {}", "k:6:8: too many operations"},
};

START_TEST(in_a_kernel)
{
    char body[512];
    (void)snprintf(body, sizeof body,
                   "float a[60], m[8][8]; int i[64]\nlaunch k grid(2) block(32) {\n"
                   "int g = globalIdx.x\n%s\n}",
                   in_kernel[_i].text);
    expect(list_body(body), in_kernel[_i].message);
}

static const struct mistake whole_files[] = {
    {"float a[1]", "k:1:1: the first line must be 'adamem-kernel 1'"},
    {"adamem-kernel 2", "k:1:15: this is version 2 of the format"},
    {"adamem-kernel 1\nparam n = 1", "k:2:7: in the setting n=12x: '12x' is not a number"},
};

START_TEST(in_the_header_or_a_setting)
{
    static struct listing out;
    out = (struct listing){.parameters = {"n=12x"}};
    list_description("k", whole_files[_i].text, strlen(whole_files[_i].text), &out);
    expect(&out, whole_files[_i].message);
}

/* `piece` is repeated, with its number in place of any %d. */
static const struct {
    const char *piece;
    int count;
    const char *end;
    const char *cause;
} excesses[] = {
    {"(", 100000, "", "nested more than 200"},
    {"!", 100000, "", "nested more than 200"},
    {"{", 100000, "", "nested more than 200"},
    {"1+", 100000, "", "nested more than 200"},
    {"1?1:", 100000, "", "nested more than 200"},
    {"if (1) ", 100000, "", "nested more than 200"},
    {"// comment\n", 100000, "", "at most 1048576 bytes"},
    {"int x%d\n", 2000, "}", "more than 1024 names"},
    {"} launch k grid(1) block(1) {", 2000, "}", "more than 1024 launches"},
    {"#pragma unroll\nfor (int i = 0; i < 9999; i++)\n", 1,
     "#pragma unroll\nfor (int j = 0; j < 9999; j++) {} }", "too large after unrolling"},
};

START_TEST(past_a_limit)
{
    static struct listing out;
    size_t room = 2 << 20;
    char *text = malloc(room);
    ck_assert_ptr_nonnull(text);
    size_t length = (size_t)snprintf(text, room, "adamem-kernel 1\nlaunch k grid(1) block(1) {\n");
    for (int i = 0; i < excesses[_i].count; i++) {
        length += (size_t)snprintf(text + length, room - length, excesses[_i].piece, i);
    }
    length += (size_t)snprintf(text + length, room - length, "%s", excesses[_i].end);
    out = (struct listing){0};
    list_description("k", text, length, &out);
    free(text);
    ck_assert_int_eq(out.status, ADAMEM_INVALID);
    ck_assert_msg(strstr(out.error.message, excesses[_i].cause), "got: %s", out.error.message);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, at_the_top_level, 0, sizeof top_level / sizeof *top_level);
    tcase_add_loop_test(tests, in_a_kernel, 0, sizeof in_kernel / sizeof *in_kernel);
    tcase_add_loop_test(tests, in_the_header_or_a_setting, 0,
                        sizeof whole_files / sizeof *whole_files);
    tcase_add_loop_test(tests, past_a_limit, 0, sizeof excesses / sizeof *excesses);
}
