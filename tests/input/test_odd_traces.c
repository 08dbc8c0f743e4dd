/* Traces on which simulators tend to abort or hang, through the whole model. */
#include "harness.h"
#include "samples.h"
#include "simulate.h"

#include "support/bits.h"

#define KEYS SAMPLE_KEYS("k", "1", "1", "96")
#define ALL "0 0 0 0 0010 ffffffff "
#define GLOBAL_HALF ALL "0 LDGSTS.E.128 2 R1 R2 16 1 0x7f1000000000 16\n"
#define WAIT ALL "0 LDGDEPBAR 0 0 0\n" ALL "0 DEPBAR.LE 0 0 0\n"

static const struct {
    const char *text;
    const char *counter;
    uint64_t count;
} cases[] = {
    {KEYS "#\n", "sm.instructions", 0},
    {KEYS "#\n#BEGIN_TB\nthread block = 0,0,0\n#END_TB\n", "sm.instructions", 0},
    {KEYS "-shmem = 232448\n-nregs = 21955\n#\n" SAMPLE_BODY, "sm.instructions", 1},
    {KEYS "-block dim = (1024,1,1)\n-nregs = 255\n#\n" SAMPLE_BODY, "sm.instructions", 1},
    {KEYS "#\n0 0 0 0 0010 00000001 0 STG.E 0 4 2 0x0\n", "l2.write_sectors", 1},
    {KEYS "#\n0 0 0 0 0010 00000000 1 R2 LD.E 0 4 1 0x0 0\n", "sm.instructions", 1},
    {KEYS "#\n0 0 0 0 0010 00000001 1 R2 LDG.E.64 0 8 2 0x1ffffc\n", "l2.read_requests", 2},
    {KEYS "#\n" ALL "0 BAR.SYNC 0 0\n0 0 0 1 " SAMPLE_EXIT "0 0 0 0 " SAMPLE_EXIT,
     "sm.instructions", 3},
    {KEYS "#\n" ALL "0 STL.64 2 R1 R4 8 1 0xfffbd0 0\n", "local.store_sectors", 8},
    {KEYS "#\n" GLOBAL_HALF WAIT, "l1.load_sectors", 16},
    {KEYS "#\n" ALL "0 LDGSTS.E.128 2 R1 R2 16 1 0x0 16\n" GLOBAL_HALF WAIT, "l1.load_sectors", 16},
    {KEYS "#\n0 0 0 0 0010 00000003 1 R2 LD.E 0 4 0 0x10 0x7f0003000000\n", "sm.instructions", 1},
    {KEYS "#\n" ALL "0 UTMALDG 0 16 0x0 0 32 0 4 0x1000 2 32 0 0\n", "l2.read_sectors", 2},
};

START_TEST(trace_gives_a_result)
{
    struct adamem_gpu *gpu = simulate_text(cases[_i].text);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, cases[_i].counter), cases[_i].count);
    adamem_gpu_destroy(gpu);
}
END_TEST

START_TEST(native_example_runs)
{
    struct adamem_gpu *gpu = simulate_path(source_path("examples/traces/saxpy.trace"), NULL);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l1.load_sectors"), 2 * 14 + 32 + 2);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l1.store_sectors"), 14);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "shared.wavefronts"), 32 + 1);
    adamem_gpu_destroy(gpu);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, trace_gives_a_result, 0, ADM_COUNT(cases));
    tcase_add_test(tests, native_example_runs);
}
