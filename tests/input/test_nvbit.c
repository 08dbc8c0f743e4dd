/* Logs of NVBit's mem_trace. */
#include "harness.h"
#include "support/bits.h"
#include "transcript.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CTX "MEMTRACE: CTX 0x00005652657a2f00 - "
#define LAUNCH(id, name, blocks)                                                                   \
    CTX "LAUNCH - Kernel pc 0x00007f0000000000 - Kernel name " name " - grid launch id " #id       \
        " - grid size " #blocks                                                                    \
        ",1,1 - block size 32,2,1 - nregs 16 - shmem 0 - cuda stream id 0\n"
#define ACCESS(id, cta, slot, opcode, lanes)                                                       \
    CTX "grid_launch_id " #id " - CTA " #cta ",0,0 - warp " #slot " - " opcode " - " lanes "\n"
#define LOAD(id) ACCESS(id, 0, 0, "LDG.E", "{100 4 2}")
#define LOADED "[0] w0: LDG.E:3:104>0 "
#define BANNER(version) "--- NVBit (NVidia Binary Instrumentation Tool v" version ") Loaded ---\n"

/* "{base stride active}", in hex, stands for 32 addresses; "{... T}" for the edited tool's lanes.
 */
static struct transcript read_log(const char *sketch, struct adamem_input_options options)
{
    static char log[1 << 16];
    char *at = log;
    for (; *sketch != '\0'; sketch++) {
        if (*sketch != '{') {
            *at++ = *sketch;
            continue;
        }
        char *rest;
        unsigned long long base = strtoull(sketch + 1, &rest, 16);
        unsigned long long stride = strtoull(rest, &rest, 16);
        unsigned long long active = strtoull(rest, &rest, 16);
        for (unsigned lane = 0; lane < ADAMEM_LANES; lane++) {
            at += *rest == ' ' ? sprintf(at, "Thread%u,0x00000000deadbeef,", lane) : 0;
            at += sprintf(at, "0x%016llx ", lane < active ? base + lane * stride : 0);
        }
        sketch = strchr(rest, '}');
    }
    struct transcript out;
    transcribe("t", log, (size_t)(at - log), options, &out);
    return out;
}

static const struct {
    const char *log, *expected, *warnings;
} readable[] = {
    /* Launch ids: equal, one apart, one apart with a launch that has no accesses, and late. */
    {LAUNCH(0, "a(int, float*)", 1) LOAD(0) LAUNCH(1, "b", 1) LOAD(1),
     "a(int, float*)<1,64> " LOADED "b<1,64> " LOADED, ""},
    {LAUNCH(1, "a", 1) LOAD(0) LAUNCH(2, "b", 1) LOAD(1), "a<1,64> " LOADED "b<1,64> " LOADED, ""},
    {LAUNCH(1, "a", 1) LAUNCH(2, "b", 1) LOAD(1) LAUNCH(3, "c", 1),
     "a<1,64> b<1,64> " LOADED "c<1,64> ", ""},
    {BANNER("1.7.6") LAUNCH(1, "a", 1) LAUNCH(2, "b", 1) LOAD(1), "a<1,64> " LOADED "b<1,64> ", ""},
    {LAUNCH(0, "a", 1) LAUNCH(1, "b", 1) "done\n" LOAD(0) LOAD(1),
     "a<1,64> " LOADED "b<1,64> " LOADED, ""},
    {LAUNCH(0, "idle", 4), "idle<4,64> ", "no-accesses "},
    {LAUNCH(0, "a", 1) ACCESS(0, 3, 0, "STG.E", "{10 4 2}"), "a<1,64> [3] w0: STG.E:3:14 ",
     "beyond-grid "},
    {"Kernel b - grid size 128 - done\n" LAUNCH(0, "a", 1) "CTA 1,0,0 - ready\n" LOAD(0),
     "a<1,64> " LOADED, ""},
    {ACCESS(0, 0, 0, "STG.E.256", "{100 20 2}"),
     "launch 0<1,32> [0] w0: STG.E.256:f:110 STG.E.256:0:0 ", ""},
    {ACCESS(0, 0, 0, "STG.E", "{2 fffffffffffffffc 2}"),
     "launch 0<1,32> [0] w0: STG.E:3:fffffffffffffffe ", "wrapped-address "},
    /* Slots become warps, and blocks are regrouped, without a LAUNCH line. */
    {ACCESS(7, 2, 47, "STG.E", "{200 4 20}") ACCESS(7, 0, 9, "STG.E", "{300 4 20}")
         ACCESS(7, 2, 12, "STG.E", "{400 4 20}"),
     "launch 7<3,64> [0] w0: STG.E:ffffffff:304 [2] w0: STG.E:ffffffff:404 w1: STG.E:ffffffff:204 ",
     ""},
    {LAUNCH(0, "a", 1) ACCESS(0, 0, 1, "STG.E", "{10 4 2}") ACCESS(0, 0, 2, "STG.E", "{20 4 2}")
         ACCESS(0, 0, 3, "STG.E", "{30 4 2}"),
     "a<1,64> [0] w0: STG.E:3:14 w1: STG.E:3:24 STG.E:3:34 ", "extra-warps "},
    /* Two contexts with the same id. */
    {LOAD(0) "MEMTRACE: CTX 0x1 - grid_launch_id 0 - CTA 0,0,0 - warp 0 - LDG.E - {100 4 2}\n",
     "launch 0<1,32> " LOADED "launch 0<1,32> " LOADED, ""},
    /* NVBit 1.4, verbose lines, and output that lacks its newline. */
    {"Kernel a - grid size 1,1,1 - block size 32,1,1 - nregs 8 - shmem 0 - cuda stream id 0\n"
     "CTA 0,0,0 - warp 3 - LDG.E - {100 4 2}\n",
     "a<1,32> " LOADED, ""},
    {"MEMTRACE: STARTING CONTEXT 0x1\nMEMTRACE: CTX 0x1, Inspecting function f\nsum = " LOAD(0),
     "launch 0<1,32> " LOADED, ""},
    {CTX "grid_launch_id 0 - CTA 0,0,0 - SM_id 5 - warp 0 - LDG.E - pc 16 - Size 4 - "
         "MREF per threads(threadidx,data,address) : {100 4 2 T}\n",
     "launch 0<1,32> " LOADED, ""},
    /* Zeros: inactive lanes, but for shared offset 0 and a record that has nothing else. */
    {ACCESS(0, 0, 0, "STS", "{0 4 20}") ACCESS(0, 0, 0, "STS", "{0 0 0}")
         ACCESS(0, 0, 0, "STG.E", "{0 4 4}"),
     "launch 0<1,32> [0] w0: STS:ffffffff:4 STS:1:0 STG.E:e:4 ", ""},
    {ACCESS(0, 0, 0, "LDGSTS.E.128", "{0 10 2}")
         ACCESS(0, 0, 0, "LDGSTS.E.128", "{7f0000000 10 2}"),
     "launch 0<1,32> [0] w0: LDGSTS.E.128:3:7f0000010>0 ", ""},
    {ACCESS(0, 0, 0, "NEW", "{8 4 2}") ACCESS(0, 0, 0, "NEW", "{8 4 2}")
         ACCESS(0, 0, 0, "ST.E", "{8 4 2}"),
     "launch 0<1,32> [0] w0: NEW:3:0 NEW:3:0 ST.E:3:c ", "generic-address unknown-opcode "},
};

START_TEST(reads_every_shape_of_log)
{
    struct transcript out = read_log(readable[_i].log, (struct adamem_input_options){0});
    ck_assert_msg(out.status == ADAMEM_END, "%s", out.error.message);
    ck_assert_str_eq(out.format, "nvbit");
    ck_assert_str_eq(out.text, readable[_i].expected);
    ck_assert_str_eq(out.warnings, readable[_i].warnings);
}
END_TEST

static const struct {
    const char *log, *message;
} refused[] = {
    {LOAD(0) CTX "grid_launch_id 0 - CTA 0,0,0 - warp 0 - LDG.E - 0x00007f", "t:2: the access"},
    {LOAD(0) CTX "grid_laun", "t:2: the access"},
    {LOAD(0) "MEMTRACE: CT", "t:2: the access"},
    {ACCESS(0, 0, 0, "LDG.E", "{8 4 2}{8 4 2}"), "t:1: the access record has more than 32"},
    {CTX "LAUNCH - Kernel pc 0x1 - Kernel name a - grid launch id 0 - grid si", "t:1: the launch"},
    {LAUNCH(0, "a", 1) LAUNCH(0, "a", 1), "t:2: a second launch"},
    {BANNER("1.5.5") "hello\n", "t:2: the log ends without a record"},
};

START_TEST(refuses_damaged_logs)
{
    struct transcript out = read_log(refused[_i].log, (struct adamem_input_options){0});
    ck_assert_int_eq(out.status, ADAMEM_INVALID);
    ck_assert_msg(strstr(out.error.message, refused[_i].message), "%s", out.error.message);
}
END_TEST

START_TEST(dependencies_follow_loads_in_flight)
{
    const char *log = LOAD(0) LOAD(0) LOAD(0) ACCESS(0, 0, 0, "STG.E", "{8 4 2}") LOAD(0);
    struct transcript out = read_log(log, (struct adamem_input_options){.loads_in_flight = 2});
    ck_assert_str_eq(out.text, "launch 0<1,32> [0] w0: LDG.E:3:104>0 LDG.E:3:104>1 "
                               "LDG.E:3:104>0<0 STG.E:3:c<1<0 LDG.E:3:104>0 ");
    ck_assert_ptr_nonnull(strstr(out.assumptions, "at most 2 of its loads in flight"));
    out = read_log(log, (struct adamem_input_options){0});
    ck_assert_ptr_nonnull(strstr(out.text, ">1 LDG.E:3:104>2 STG.E:3:c<0<1<2 "));
    out = read_log(log, (struct adamem_input_options){.loads_in_flight = 129});
    ck_assert_int_eq(out.status, ADAMEM_INVALID);
}
END_TEST

START_TEST(locates_the_kernel_in_hand)
{
    static const char log[] = "hello\n" LAUNCH(0, "a", 1) LAUNCH(1, "b", 1);
    struct adamem_input *input;
    struct adamem_work work = {.size = sizeof work};
    struct adamem_error error;
    char place[16];
    ck_assert_int_eq(adamem_input_open_memory("t", log, strlen(log), NULL, &input, NULL),
                     ADAMEM_OK);
    const struct adamem_source *source = adamem_input_source(input);
    ck_assert_int_eq(source->next_work(source->context, &work, &error), ADAMEM_OK);
    source->locate(source->context, place, sizeof place);
    ck_assert_str_eq(place, "t:2");
    adamem_input_close(input);
}
END_TEST

START_TEST(selects_kernels)
{
    const char *log =
        LAUNCH(0, "a", 1) ACCESS(0, 0, 0, "STG.E", "{8 4 2}") LAUNCH(1, "b", 1) LOAD(1);
    ck_assert_str_eq(read_log(log, (struct adamem_input_options){.kernels = "2"}).text,
                     "b<1,64> " LOADED);
    ck_assert_str_eq(read_log(log, (struct adamem_input_options){.kernels = "b*"}).text,
                     "b<1,64> " LOADED);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, reads_every_shape_of_log, 0, ADM_COUNT(readable));
    tcase_add_loop_test(tests, refuses_damaged_logs, 0, ADM_COUNT(refused));
    tcase_add_test(tests, dependencies_follow_loads_in_flight);
    tcase_add_test(tests, locates_the_kernel_in_hand);
    tcase_add_test(tests, selects_kernels);
}
