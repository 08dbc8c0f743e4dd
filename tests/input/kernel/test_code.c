/* The generated code: which instructions there are, their order, and what waits for what. */
#include "harness.h"
#include "listing.h"
#include "support/text.h"

#include <stdio.h>
#include <string.h>

static const struct listing *kernel(const char *attributes, const char *statements)
{
    char body[1024];
    (void)snprintf(body, sizeof body,
                   "float a[4096], b[4096], c[4096], alias[64] at(0x200000000)\n"
                   "volatile float v[64]; double d[64] = 0; pointer next[i : 64] = cycle(i, 64)\n"
                   "int n[64] = 0\n"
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
    {"hoist(2)", "for (int i = 0; i < 3; i++) b[t + 32 * i] = a[t + 32 * i]", "fLLfSLSS"},
    {"", "a[t] = a[t] * 2; a[t + 32] = a[t + 32] * 2", "fLLfSfS"},
    {"", "a[t] = b[t]; c[t] = a[2 * t]", "fLfSfLfS"},
    {"", "a[t] = b[t]; c[t] = alias[2 * t]", "fLfSfLfS"},
    {"", "v[t] = v[t]; v[t + 32] = v[t + 32]", "fLSLS"},
    {"", "use(a[t]); __syncthreads(); use(a[t + 1])", "fLf|Lf"},
    {"", "use(b[after(t, a[t])])", "fLffLf"},
    {"", "pointer p = t; for (int i = 0; i < 4; i++) p = next[p]", "fLLLL"},
    {"", "d[t] = d[t] * 2 + 1; if (d[t] == 1.0) a[0] = 0", "fLdSLdc"},
    {"", "a[t] = cost(tensor, 2, __expf(a[t])); cost(alu, 3)", "fLiiimfttS"},
    {"", "a[t] = rsqrtf(a[t])", "fLmfffS"},
    {"", "use(load.float4(a[4 * t]) * 2)", "fLfffff"},
    {"", "float x; for (int i = t; i < 128; i += 32) { x = a[i]; use(x) }", "ficfLLLLffff"},
    {"", "for (int i = t; i < 64; i += blockDim.x) use(a[i])", "ficfLfficfLffic"},
    {"", "for (int y = 0; y < 2; y++) for (int x = 0; x < 2; x++) use(a[t + 64 * y + x])",
     "fLLLLffff"},
    /* A short branch is a predicate, even with no lane; a long one, or the last, is a branch. */
    {"", "if (t > 99) a[t] = 0; b[0] = 0", "ifSfS"},
    {"", "if (t > 99) cost(alu, 9); b[0] = 0", "icfS"},
    {"", "if (t > 99) { cost(alu, 9); if (t) a[0] = 0 }; b[0] = 0", "icfS"},
    {"", "if (t > 99) a[t] = 0", "ic"},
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

/* The widths of the shared loads, in bytes. */
static const struct {
    const char *statements;
    const char *widths;
} merges[] = {
    {"for (int k = 0; k < 8; k++) use(s[8 * t + k])", "16 16 "},
    {"for (int k = 3; k > 0; k--) use(s[4 * t + k])", "16 "},
    {"use(s[2 * t] + s[2 * t + 1] + s[2 * t + 2])", "8 4 "},
    {"use(s[2 * t + 1] + s[2 * t + 2])", "4 4 "},
    {"use(s[t] + s[t + 1])", "4 4 "},
    {"use(s[(t & ~1) + 1] + s[t & ~1])", "8 "},
    {"use(s[0] + s[0])", "4 4 "},
    {"use(s[0]); s[t] = 0; use(s[1])", "4 4 "},
    {"use(s[0]); __syncthreads(); use(s[1])", "4 4 "},
    {"use(s[0]); if (t < 5) use(s[1])", "4 4 "},
    {"use(load.volatile(s[0]) + load.volatile(s[1]))", "4 4 "},
    {"#pragma unroll 4\nfor (int k = 0; k < 12; k++) use(s[k])", "16 16 16 "},
    {"#pragma unroll 2\nfor (int k = 1; k < 5; k++) use(s[k])", "4 4 4 4 "},
};

START_TEST(neighbouring_shared_loads_merge_where_they_are_aligned)
{
    char statements[256];
    char widths[64] = "";
    (void)snprintf(statements, sizeof statements, "shared float s[256]\n%s", merges[_i].statements);
    const struct listing *out = kernel("", statements);
    struct adm_text text = adm_text_over(widths, sizeof widths);
    for (size_t i = 0; listed_at(out, 'L', i); i++) {
        adm_text_add(&text, "%u ", listed_at(out, 'L', i)->operation.bytes);
    }
    ck_assert_str_eq(widths, merges[_i].widths);
}

START_TEST(shared_stores_merge_only_without_a_gap)
{
    const struct listing *out =
        kernel("", "shared float s[128]; for (int k = 0; k < 4; k++) s[4 * t + k] = 1");
    ck_assert(listed_at(out, 'S', 0)->operation.bytes == 16 && !listed_at(out, 'S', 1));
    out = kernel("", "shared float s[128]; for (int k = 0; k < 3; k++) s[4 * t + k] = 1");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->operation.bytes, 8);
    ck_assert_uint_eq(listed_at(out, 'S', 1)->operation.bytes, 4);
}
END_TEST

START_TEST(a_merged_load_feeds_each_reader_its_own_word_and_is_still_checked)
{
    const struct listed *load = listed_at(
        kernel("", "shared float s[8]; use(s[6]); use(s[4]); use(s[7]); use(s[5])"), 'L', 0);
    ck_assert_uint_eq(load->addresses[0], 16);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_int_eq(load[i + 1].operation.sources[0] - load->operation.destination,
                         "2031"[i] - '0');
    }
    const struct listing *out =
        list_body("launch k grid(1) block(1) { shared float s[3]; use(s[2] + s[3]) }");
    ck_assert_ptr_nonnull(strstr(out->error.message, "index 3 is outside 's'"));
}

START_TEST(a_predicated_store_waits_for_its_condition)
{
    const struct listing *out = kernel("", "if (n[t]) a[t] = 0\n__syncthreads()");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->mask, 0);
    ck_assert(feeds(listed_at(out, 'L', 0), listed_at(out, 'S', 0)));
}

static const struct {
    const char *statement;
    uint32_t mask;
} atomics[] = {
    {"atomicAdd(&n[blockIdx.x + 1], t)", 1},
    {"use(atomicAdd(&n[0], 1))", 1},
    {"atomicMax(&n[0], t)", 1},
    {"if (t > 3) atomicAdd(&n[0], 1)", 1 << 4},
    {"use(atomicMax(&n[0], t))", UINT32_MAX},
    {"atomicAdd(&a[0], 1)", UINT32_MAX},
    {"atomicAdd(&n[t / 32], 1)", UINT32_MAX},
    {"atomicAdd(&n[n[t]], 1)", UINT32_MAX},
    {"atomicExch(&n[0], t)", UINT32_MAX},
};

START_TEST(one_lane_sends_a_warps_integers_to_an_address_that_they_plainly_share)
{
    const struct listing *out = kernel("", atomics[_i].statement);
    const struct listed *atomic = listed_at(out, strchr(out->letters, 'A') ? 'A' : 'R', 0);
    ck_assert_uint_eq(atomic->mask, atomics[_i].mask);
}

/* Two banks can feed a multiply-add each cycle only if one of its three operands is reused. */
START_TEST(an_outer_product_reuses_an_operand_and_spreads_the_others_over_the_banks)
{
    const struct listing *out =
        kernel("", "float4 p = load.float4(a[0]), q = load.float4(a[4])\n"
                   "float c0, c1, c2, c3, c4, c5, c6, c7\n"
                   "for (int k = 0; k < 64 + t; k++) {\n"
                   "c0 += p.x * q.x; c1 += p.x * q.y; c2 += p.x * q.z; c3 += p.x * q.w\n"
                   "c4 += p.y * q.x; c5 += p.y * q.y; c6 += p.y * q.z; c7 += p.y * q.w }");
    const struct listed *first = listed_at(out, 'c', 1) + 1;
    uint32_t reads[2] = {0};
    for (const struct listed *at = first + 1; at < first + 8; at++) {
        for (size_t i = 0; i < 3; i++) {
            uint8_t number = at->operation.operands[i].first;
            ck_assert_uint_eq(at->operation.operands[i].count, 1);
            reads[number % 2] += number != at[-1].operation.operands[i].first;
        }
    }
    ck_assert_uint_eq(reads[0] + reads[1], 2 * 7);
    ck_assert(reads[0] <= 8 && reads[1] <= 8);
}

START_TEST(early_loads_cost_no_occupancy)
{
    const char *loop = "float x; for (int i = t; i < 999; i++) x += a[i] * b[n[i % 64] + t]";
    ck_assert_uint_le(kernel("", loop)->work.registers, 40);
    ck_assert_uint_gt(kernel("hoist(64)", loop)->work.registers, 40);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, instructions_come_in_a_compilers_order, 0,
                        sizeof orders / sizeof *orders);
    tcase_add_loop_test(tests, neighbouring_shared_loads_merge_where_they_are_aligned, 0,
                        sizeof merges / sizeof *merges);
    tcase_add_loop_test(tests,
                        one_lane_sends_a_warps_integers_to_an_address_that_they_plainly_share, 0,
                        sizeof atomics / sizeof *atomics);
    tcase_add_test(tests, shared_stores_merge_only_without_a_gap);
    tcase_add_test(tests, a_merged_load_feeds_each_reader_its_own_word_and_is_still_checked);
    tcase_add_test(tests, a_predicated_store_waits_for_its_condition);
    tcase_add_test(tests, an_outer_product_reuses_an_operand_and_spreads_the_others_over_the_banks);
    tcase_add_test(tests, early_loads_cost_no_occupancy);
    tcase_add_test(tests, thirty_two_loads_fly_into_one_accumulator);
    tcase_add_test(tests, each_load_of_a_long_chase_feeds_the_next);
    tcase_add_test(tests, a_value_from_either_branch_is_waited_for);
    tcase_add_test(tests, a_variable_from_outside_a_loop_does_not_chain_its_loads);
    tcase_add_test(tests, the_vector_add_has_sixteen_instructions_without_bank_conflicts);
}
