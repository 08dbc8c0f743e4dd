/* Real traces of NVBit, Ramulator and DRAMsim3, against counts taken with awk. */
#include "harness.h"
#include "support/bits.h"
#include "transcript.h"

static const struct {
    const char *path, *forced, *format;
    uint64_t works, loads, stores, atomics, shared;
} traces[] = {
    {"traces/nvbit-bfs-stock/bfs_chesapeake.out", NULL, "nvbit", 23, 295, 221, 15, 360},
    {"traces/ramulator1/444.namd.gz", NULL, "ramulator", 1, 21403, 2861, 0, 0},
    {"traces/ramulator1/cpu.trace", NULL, "ramulator", 1, 6, 2, 0, 0},
    /* Its lines, such as "0x12345680 R", are also those of an address list. */
    {"traces/ramulator1/dram.trace", "ramulator", "ramulator", 1, 3, 2, 0, 0},
    {"traces/ramulator2/example_inst.trace", NULL, "ramulator", 1, 8, 2, 0, 0},
    {"traces/ramulator2/example_loadstore.trace", NULL, "ramulator", 1, 147, 53, 0, 0},
    {"traces/dramsim3-example/example.trace", NULL, "dramsim3", 1, 5365, 33009, 0, 0},
};

START_TEST(gives_the_known_counts)
{
    struct transcript out;
    struct adamem_input_options options = {.format = traces[_i].forced};
    transcribe(shared_path(traces[_i].path), NULL, SIZE_MAX, options, &out);
    ck_assert_msg(out.status == ADAMEM_END, "%s", out.error.message);
    ck_assert_str_eq(out.format, traces[_i].format);
    ck_assert_str_eq(out.warnings, "");
    ck_assert_uint_eq(out.works, traces[_i].works);
    ck_assert_uint_eq(out.ops[ADAMEM_OP_LOAD], traces[_i].loads);
    ck_assert_uint_eq(out.ops[ADAMEM_OP_STORE], traces[_i].stores);
    ck_assert_uint_eq(out.ops[ADAMEM_OP_ATOMIC], traces[_i].atomics);
    ck_assert_uint_eq(out.shared, traces[_i].shared);
}
END_TEST

void add_tests(TCase *tests)
{
    skip_without_shared();
    tcase_add_loop_test(tests, gives_the_known_counts, 0, ADM_COUNT(traces));
}
