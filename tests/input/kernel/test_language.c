/* What descriptions mean: addresses, masks, operations and launches. */
#include "harness.h"
#include "listing.h"

#include <stdio.h>
#include <string.h>

#define BASE UINT64_C(0x200000000)
#define MIB (UINT64_C(1) << 20)

static const struct listing *good(const char *body)
{
    const struct listing *listing = list_body(body);
    ck_assert_msg(listing->status == ADAMEM_END, "%s", listing->error.message);
    return listing;
}

START_TEST(allocations_follow_each_other_at_2_mib)
{
    const struct listing *out = good("char a[1], b[2MiB + 1], c[4] offset(3), d[8] after(c)\n"
                                     "char e[1] at(0x1000), f[1]\n"
                                     "launch k grid(1) block(1) { shared char s[3], t[5] }");
    const uint64_t expected[] = {
        BASE, BASE + 2 * MIB, BASE + 6 * MIB + 3, BASE + 6 * MIB + 7, 0x1000, BASE + 8 * MIB, 0,
        16};
    ck_assert_uint_eq(out->work.range_count, 8);
    for (size_t i = 0; i < 8; i++) {
        ck_assert_uint_eq(out->ranges[i].address, expected[i]);
        ck_assert_int_eq(out->ranges[i].space, i < 6 ? ADAMEM_SPACE_GLOBAL : ADAMEM_SPACE_SHARED);
    }
    ck_assert_uint_eq(out->ranges[1].bytes, 2 * MIB + 1);
    ck_assert_uint_eq(out->work.shared_bytes, 21);
}

START_TEST(pitch_stride_and_members_place_elements)
{
    const struct listing *out =
        good("float a[2][32][10] pitch(512) stride(12); float4 v[32]\n"
             "launch k grid(1) block(32) { a[1][threadIdx.x][2] = v[threadIdx.x].z }");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->addresses[3], BASE + 35 * 512 + 24);
    ck_assert_int_eq(listed_at(out, 'S', 0)->stride, 512);
    ck_assert_uint_eq(listed_at(out, 'L', 0)->addresses[1], BASE + 2 * MIB + 16 + 8);
    ck_assert_uint_eq(listed_at(out, 'L', 0)->operation.bytes, 4);
}

static void expect_own_element(void *context, uint32_t thread,
                               const struct adamem_operation *operation, uint64_t address)
{
    (void)context;
    ck_assert_uint_eq(address, BASE + (uint64_t)thread * operation->bytes);
}

START_TEST(threads_and_blocks_are_numbered_x_first)
{
    static struct listing out = {.on_access = expect_own_element};
    const char text[] = "adamem-kernel 1\nshort a[4][6][3][35]\n"
                        "launch k grid(2, 3, 4) block(5, 7, 3) {\n"
                        "  a[blockIdx.z][blockIdx.y * gridDim.x + blockIdx.x][threadIdx.z]\n"
                        "   [threadIdx.y * blockDim.x + threadIdx.x] = 0\n"
                        "  int t = warpId * warpSize + laneId\n"
                        "  a[blockIdx.z][blockIdx.y * 2 + blockIdx.x][t / 35][t % 35] = 0 }";
    list_description("k", text, strlen(text), &out);
    ck_assert_int_eq(out.status, ADAMEM_END);
    ck_assert_uint_eq(out.lanes[ADAMEM_OP_STORE][ADAMEM_SPACE_GLOBAL], 2 * 24 * 105);
}

START_TEST(conditions_and_returns_become_masks)
{
    const struct listing *out = good("int a[8] = 1\nlaunch k grid(1) block(20) {\n"
                                     "int t = threadIdx.x\n"
                                     "if (t % 2) a[0] = 0 else if (t < 8 && a[t]) a[1] = 0\n"
                                     "if (t > 99) a[99] = 0\n"
                                     "if (t >= 4) return\n"
                                     "a[t] = 0 }");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->mask, 0xaaaaa);
    ck_assert_uint_eq(listed_at(out, 'L', 0)->mask, 0x55);
    ck_assert_uint_eq(listed_at(out, 'S', 1)->mask, 0x55);
    ck_assert_uint_eq(listed_at(out, 'S', 2)->mask, 0);
    ck_assert_uint_eq(listed_at(out, 'S', 3)->mask, 0xf);
    ck_assert_ptr_null(listed_at(out, 'S', 4));
}

START_TEST(a_condition_on_data_may_guard_arithmetic)
{
    const struct listing *out =
        good("float a[64]\nlaunch k grid(1) block(32) { float m = 0\n"
             "for (int i = 0; i < 64; i++) { float v = a[i]; if (v > m) m = v }\n"
             "a[0] = m > 0 ? m : 0.1f * m }");
    ck_assert_uint_eq(out->requests[ADAMEM_OP_LOAD][ADAMEM_SPACE_GLOBAL], 64);
}

static const struct {
    const char *statement;
    char letter;
    uint8_t bytes;
    uint8_t cache;
    enum adamem_space space;
} accesses[] = {
    {"a[0]", 'L', 4, 0, ADAMEM_SPACE_GLOBAL},
    {"load.char(a[0])", 'L', 1, 0, ADAMEM_SPACE_GLOBAL},
    {"load.half.cg(a[0])", 'L', 2, ADAMEM_CACHE_SKIP_L1, ADAMEM_SPACE_GLOBAL},
    {"load.evict_last.double(&a[2])", 'L', 8, ADAMEM_CACHE_EVICT_LAST, ADAMEM_SPACE_GLOBAL},
    {"load.no_allocate.fetch64(a[0])", 'L', 4, ADAMEM_CACHE_NO_ALLOCATE | ADAMEM_CACHE_FETCH_HALF,
     ADAMEM_SPACE_GLOBAL},
    {"load.fetch128(a[0])", 'L', 4, ADAMEM_CACHE_FETCH_LINE, ADAMEM_SPACE_GLOBAL},
    {"__ldcs(&a[0])", 'L', 4, ADAMEM_CACHE_EVICT_FIRST, ADAMEM_SPACE_GLOBAL},
    {"v[0] = 1", 'S', 8, ADAMEM_CACHE_SKIP_L1, ADAMEM_SPACE_GLOBAL},
    {"store.float4.cs(a[4], 0)", 'S', 16, ADAMEM_CACHE_EVICT_FIRST, ADAMEM_SPACE_GLOBAL},
    {"atomicAdd(&a[0], 1)", 'R', 4, ADAMEM_CACHE_FLOAT, ADAMEM_SPACE_GLOBAL},
    {"use(atomicAdd(&a[0], 1))", 'A', 4, ADAMEM_CACHE_FLOAT, ADAMEM_SPACE_GLOBAL},
    {"atomicCAS(&a[0], 1, 2)", 'A', 4, 0, ADAMEM_SPACE_GLOBAL},
    {"atomicMax(&s[0], 1)", 'A', 4, 0, ADAMEM_SPACE_SHARED},
    {"l[1] = 0", 'S', 8, 0, ADAMEM_SPACE_LOCAL},
};

START_TEST(accesses_have_their_width_operator_and_space)
{
    char body[256];
    (void)snprintf(body, sizeof body,
                   "float a[8]; volatile unsigned long long v[1]\nlaunch k grid(1) block(32) {\n"
                   "__shared__ int s[1]; local double l[2]\n%s }",
                   accesses[_i].statement);
    const struct listed *access = listed_at(good(body), accesses[_i].letter, 0);
    ck_assert_ptr_nonnull(access);
    ck_assert_uint_eq(access->operation.bytes, accesses[_i].bytes);
    ck_assert_uint_eq(access->operation.cache, accesses[_i].cache);
    ck_assert_uint_eq(access->operation.space, accesses[_i].space);
    ck_assert_uint_eq(access->operation.line, 5);
    ck_assert_str_eq(access->text, accesses[_i].statement);
}

START_TEST(fences_and_asynchronous_copies)
{
    const struct listing *out =
        good("float a[128]\nlaunch k grid(1) block(32) { shared float s[128]\n"
             "copy_async.float4.cg(s[4 * laneId], a[4 * laneId]); commit_async(); wait_async(2)\n"
             "__threadfence_block(); __threadfence(); __threadfence_system(); __syncthreads() }");
    ck_assert_ptr_nonnull(strstr(out->letters, "LS{}FFF|"));
    ck_assert_uint_eq(listed_at(out, 'L', 0)->operation.flags, ADAMEM_OPERATION_ASYNC);
    ck_assert_uint_eq(listed_at(out, 'L', 0)->operation.bytes, 16);
    ck_assert_uint_eq(listed_at(out, 'S', 0)->operation.flags, ADAMEM_OPERATION_UNCOUNTED);
    ck_assert_uint_eq(listed_at(out, '}', 0)->operation.open_groups, 2);
    ck_assert_uint_eq(listed_at(out, 'F', 0)->operation.scope, ADAMEM_SCOPE_BLOCK);
    ck_assert_uint_eq(listed_at(out, 'F', 1)->operation.scope, ADAMEM_SCOPE_DEVICE);
    ck_assert_uint_eq(listed_at(out, 'F', 2)->operation.scope, ADAMEM_SCOPE_SYSTEM);
}

START_TEST(contents_use_the_names_around_their_array)
{
    const struct listing *out =
        good("const n = 7\nint a[i : 4][j : 4] = n * i + j; char b[64]\n"
             "launch k grid(1) block(4) { int n = 0, i = 9; b[a[threadIdx.x][1]] = 0 }");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->addresses[3], BASE + 2 * MIB + 22);
}

START_TEST(bool_and_sized_integers)
{
    const struct listing *out =
        good("#iffy, but a comment\nuint16_t a[9]\nlaunch k grid(1) block(8) {\n"
             "bool b = laneId & 4; uint32_t i = b + true + false; a[i] = 0 }");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->addresses[3], BASE + 2);
    ck_assert_uint_eq(listed_at(out, 'S', 0)->addresses[4], BASE + 4);
}

static void count_visit(void *context, uint32_t thread, const struct adamem_operation *operation,
                        uint64_t address)
{
    (void)thread;
    ((uint8_t *)context)[(address - BASE) / operation->bytes]++;
}

static const char *const sizes[] = {"n=1", "n=2", "n=3", "n=64", "n=65", "n=1000"};

START_TEST(a_chase_visits_each_word_once_in_sixteen_laps)
{
    static uint8_t visits[16000];
    static struct listing out;
    const char text[] =
        "adamem-kernel 1\nparam n = 1\n"
        "pointer next[i : n * 16] = 16 * cycle(i / 16, n) + (i + (cycle(i / 16, n) == 0)) % 16\n"
        "launch k grid(1) block(1) { pointer p = 0; for (int i = 0; i < 16 * n; i++) p = next[p] }";
    memset(visits, 0, sizeof visits);
    out = (struct listing){.parameters = {sizes[_i]}, .on_access = count_visit, .context = visits};
    list_description("k", text, strlen(text), &out);
    ck_assert_int_eq(out.status, ADAMEM_END);
    for (uint64_t word = 0; word < out.ranges[0].bytes / 8; word++) {
        ck_assert_uint_eq(visits[word], 1);
    }
}

START_TEST(permutations_are_one_to_one_and_random_indices_spread)
{
    static uint8_t visits[2][1000];
    static struct listing out;
    const char text[] = "adamem-kernel 1\nparam once = 0\nint a[1000]\n"
                        "launch k grid(10) block(100) {\n"
                        "a[once ? permute(globalIdx.x, 1000, 5) : random(globalIdx.x, 1000)] }";
    uint32_t untouched[2] = {0};
    for (int once = 0; once < 2; once++) {
        out = (struct listing){.parameters = {once ? "once=1" : "once=0"},
                               .on_access = count_visit,
                               .context = visits[once]};
        list_description("k", text, strlen(text), &out);
        for (size_t i = 0; i < 1000; i++) {
            untouched[once] += visits[once][i] == 0;
        }
    }
    ck_assert_uint_eq(untouched[1], 0);
    /* 1000 / e, within four standard deviations. */
    ck_assert(untouched[0] > 328 && untouched[0] < 408);
}

START_TEST(randomness_follows_position_and_seed_alone)
{
    const struct listing *out = good("char a[1GiB]\nlaunch k grid(1) block(32) {\n"
                                     "a[random(laneId, 1GiB, 1)] = 0; a[random(7, 1GiB, 2)] = 0\n"
                                     "a[random(7, 1GiB, 1)] = 0 }");
    ck_assert_uint_eq(listed_at(out, 'S', 0)->addresses[7], listed_at(out, 'S', 2)->addresses[0]);
    ck_assert_uint_ne(listed_at(out, 'S', 1)->addresses[0], listed_at(out, 'S', 2)->addresses[0]);
}

static const char sequence[] =
    "# Comments may come first.\nadamem-kernel 1\nparam m = 1, times = 2 * m\nfloat x[8]\n"
    "upload(x)\nrepeat (times) { launch a grid(2) block(1) {}\n"
    "  repeat (2) launch b grid(1) block(1) {}\n  repeat (0) { launch never grid(0) block(1) {} } "
    "}\n"
    "launch c grid(3) block(64, 2)\n registers(40) blocks_per_sm(m) shared_bytes(1KiB) {}";

START_TEST(launches_repeat_in_order)
{
    static struct listing out;
    list_description("k", sequence, strlen(sequence), &out);
    ck_assert_str_eq(out.names, "x a b b a b b c ");
    ck_assert_uint_eq(out.blocks, 11);
    ck_assert_double_eq(out.progress, 1);
    ck_assert_uint_eq(out.work.registers, 40);
    ck_assert_uint_eq(out.work.max_blocks_per_sm, 1);
    ck_assert_uint_eq(out.work.shared_bytes, 1024);
}

START_TEST(parameters_and_selection_come_from_the_caller)
{
    static struct listing out = {.parameters = {"m=9", "other=1", "m=1<<1"}, .kernels = "a,13"};
    list_description("k", sequence, strlen(sequence), &out);
    ck_assert_str_eq(out.names, "x a a a a c ");
    ck_assert_uint_eq(out.work.max_blocks_per_sm, 2);

    struct adamem_input *input;
    ck_assert_int_eq(adamem_input_open_memory("k", sequence, strlen(sequence), NULL, &input, NULL),
                     ADAMEM_OK);
    ck_assert_str_eq(adamem_input_format(input), "kernel");
    ck_assert(adamem_input_has_parameter(input, "times"));
    ck_assert(!adamem_input_has_parameter(input, "x"));
    adamem_input_close(input);
}

START_TEST(the_way_a_file_was_saved_does_not_matter)
{
    static struct listing out;
    const char text[] = "\xef\xbb\xbf/* \xc3\xa9 */ adamem-kernel 1\r\nfloat\xc2\xa0z[1]\r\n"
                        "launch k grid(1) block(1) {\r\n\tz[0] = /* one */\r\n\t\t1.5e3f\r\n}";
    list_description("k", text, strlen(text), &out);
    ck_assert_int_eq(out.status, ADAMEM_END);
    ck_assert_str_eq(listed_at(&out, 'S', 0)->text, "z[0] = 1.5e3f");
    ck_assert_uint_eq(listed_at(&out, 'S', 0)->operation.line, 4);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, allocations_follow_each_other_at_2_mib);
    tcase_add_test(tests, pitch_stride_and_members_place_elements);
    tcase_add_test(tests, threads_and_blocks_are_numbered_x_first);
    tcase_add_test(tests, conditions_and_returns_become_masks);
    tcase_add_test(tests, a_condition_on_data_may_guard_arithmetic);
    tcase_add_loop_test(tests, accesses_have_their_width_operator_and_space, 0,
                        sizeof accesses / sizeof *accesses);
    tcase_add_test(tests, fences_and_asynchronous_copies);
    tcase_add_test(tests, bool_and_sized_integers);
    tcase_add_test(tests, contents_use_the_names_around_their_array);
    tcase_add_loop_test(tests, a_chase_visits_each_word_once_in_sixteen_laps, 0,
                        sizeof sizes / sizeof *sizes);
    tcase_add_test(tests, permutations_are_one_to_one_and_random_indices_spread);
    tcase_add_test(tests, randomness_follows_position_and_seed_alone);
    tcase_add_test(tests, launches_repeat_in_order);
    tcase_add_test(tests, parameters_and_selection_come_from_the_caller);
    tcase_add_test(tests, the_way_a_file_was_saved_does_not_matter);
}
