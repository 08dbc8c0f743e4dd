/* The generated code: which instructions there are, their order, and what waits for what. */
#include "harness.h"
#include "listing.h"

#include <stdio.h>
#include <string.h>

static const struct listing *kernel(const char *attributes, const char *statements)
{
    char body[1024];
    (void)snprintf(body, sizeof body,
                   "float a[4096], b[4096], c[4096], alias[64] at(0x200000000)\n"
                   "volatile float v[64]; double d[64] = 0; pointer next[i : 64] = cycle(i, 64)\n"
                   "launch k grid(1) block(32) %s { int t = threadIdx.x\n%s }",
                   attributes, statements);
    const struct listing *listing = list_body(body);
    ck_assert_msg(listing->status == ADAMEM_END, "%s", listing->error.message);
    return listing;
}

/* The letters after the set-up and before the exit; listing.c says what they stand for. */
static const struct {
    const char *attributes;
    const char *statements;
    const char *letters;
} orders[] = {
    {"", "c[t] = a[t] + b[t]", "ffLLffS"},
    {"hoist(0)", "c[t] = a[t] + b[t]", "fLfLffS"},
    {"", "int unused = t * t; c[t] += a[t] * 2", "ffLLfS"},
    {"", "for (int i = 0; i < 3; i++) b[t + 32 * i] = a[t + 32 * i]", "fLLLfSSS"},
    {"hoist(2)", "for (int i = 0; i < 3; i++) b[t + 32 * i] = a[t + 32 * i]", "fLLfSSLS"},
    {"", "a[t] = a[t] * 2; a[t + 32] = a[t + 32] * 2", "fLLfSfS"},
    {"", "a[t] = b[t]; c[t] = a[2 * t]", "fLfSfLfS"},
    {"", "a[t] = b[t]; c[t] = alias[2 * t]", "fLfSfLfS"},
    {"", "v[t] = v[t]; v[t + 32] = v[t + 32]", "fLSLS"},
    {"", "use(a[t]); __syncthreads(); use(a[t + 1])", "fLf|Lf"},
    {"", "use(b[after(t, a[t])])", "fLffLf"},
    {"", "pointer p = t; for (int i = 0; i < 4; i++) p = next[p]", "fLLLL"},
    {"", "d[t] = d[t] * 2 + 1; if (d[t] == 1.0) a[0] = 0", "fLdSLdc"},
    {"", "a[t] = cost(tensor, 2, sqrtf(a[t])); cost(alu, 3)", "fLmttSiii"},
    {"", "use(load.float4(a[4 * t]) * 2)", "fLfffff"},
    {"", "float x; for (int i = t; i < 128; i += 32) { x = a[i]; use(x) }", "ficfLLLLfffffic"},
    {"", "use(t / 8); use(t / 7)", "ifffif"},
    {"", "#pragma unroll 1\nfor (int i = 0; i < 2; i++) a[t * t + i] = 0", "fficffSficffSfic"},
};

START_TEST(instructions_come_in_a_compilers_order)
{
    char expected[64];
    (void)snprintf(expected, sizeof expected, "sffc%sc", orders[_i].letters);
    ck_assert_str_eq(kernel(orders[_i].attributes, orders[_i].statements)->letters, expected);
}

static bool writes(const struct adamem_operation *operation, uint8_t number)
{
    return number >= operation->destination &&
           number < operation->destination + operation->destination_count;
}

/* Whether `reader` takes a register whose last writer was `writer`. */
static bool feeds(const struct listed *writer, const struct listed *reader)
{
    for (uint32_t i = 0; i < reader->operation.source_count; i++) {
        const struct listed *last = reader - 1;
        while (last > writer && !writes(&last->operation, reader->operation.sources[i])) {
            last--;
        }
        if (last == writer && writes(&writer->operation, reader->operation.sources[i])) {
            return true;
        }
    }
    return false;
}

START_TEST(thirty_two_loads_fly_into_one_accumulator)
{
    const struct listing *out = kernel("", "float sum = 0\n#pragma unroll 32\n"
                                           "for (int i = t; i < 4096; i += 32) sum += a[i]");
    const struct listed *loads = listed_at(out, 'L', 0);
    for (size_t i = 0; i < 32; i++) {
        const struct listed *add = loads + 32 + i;
        ck_assert_ptr_eq(listed_at(out, 'L', i), loads + i);
        ck_assert(feeds(loads + i, add));
        ck_assert(i == 0 || feeds(add - 1, add));
    }
    ck_assert(feeds(loads + 63, listed_at(out, 'L', 63) + 1));
    ck_assert(out->work.registers > 32 && out->work.registers <= 40);
}

START_TEST(each_load_of_a_long_chase_feeds_the_next)
{
    const struct listing *out =
        kernel("", "pointer p = 0\nfor (int i = 0; i < 99; i++) p = next[p]\nuse(p)");
    for (size_t i = 1; i < 99; i++) {
        ck_assert(feeds(listed_at(out, 'L', i - 1), listed_at(out, 'L', i)));
    }
    ck_assert(feeds(listed_at(out, 'L', 98), &out->first[out->instructions - 2]));
}

START_TEST(a_value_from_either_branch_is_waited_for)
{
    const struct listing *out = kernel("", "float x; if (t < 9) x = a[t] else x = b[t]\nc[t] = x");
    const struct listed *last = listed_at(out, 'L', 1);
    ck_assert_uint_eq(listed_at(out, 'L', 0)->operation.destination, last->operation.destination);
    ck_assert(feeds(last, listed_at(out, 'S', 0)));
}

START_TEST(the_vector_add_has_sixteen_instructions_without_bank_conflicts)
{
    static struct listing out = {.parameters = {"n=512"}};
    list_description(source_path("examples/kernels/vadd.kernel"), NULL, 0, &out);
    ck_assert_uint_eq(out.instructions, 16 * 16);
    ck_assert_uint_eq(out.work.registers, 16);
    for (size_t i = 0; i < 16; i++) {
        const struct adamem_operation *operation = &out.first[i].operation;
        ck_assert_uint_eq(operation->pc, 16 * i);
        ck_assert(operation->source_count != 2 ||
                  operation->sources[0] % 2 != operation->sources[1] % 2);
    }
}

START_TEST(a_variable_from_outside_a_loop_does_not_chain_its_loads)
{
    const struct listing *out =
        kernel("", "float x; for (int i = t; i < 4096; i += 32) { x = a[i]; b[i] = x }");
    ck_assert_uint_ne(listed_at(out, 'L', 0)->operation.destination,
                      listed_at(out, 'L', 1)->operation.destination);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, instructions_come_in_a_compilers_order, 0,
                        sizeof orders / sizeof *orders);
    tcase_add_test(tests, thirty_two_loads_fly_into_one_accumulator);
    tcase_add_test(tests, each_load_of_a_long_chase_feeds_the_next);
    tcase_add_test(tests, a_value_from_either_branch_is_waited_for);
    tcase_add_test(tests, a_variable_from_outside_a_loop_does_not_chain_its_loads);
    tcase_add_test(tests, the_vector_add_has_sixteen_instructions_without_bank_conflicts);
}
