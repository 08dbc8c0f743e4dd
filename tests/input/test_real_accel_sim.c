/* Real Accel-Sim traces through the whole model, against counts that were made without it. */
#include "harness.h"
#include "simulate.h"

#include "support/bits.h"

static const char *const counters[] = {"sm.instructions", "l1.load_requests", "l1.load_sectors",
                                       "l1.store_requests", "l1.store_sectors"};

static const struct {
    const char *folder;
    const char *kernels;
    uint64_t counts[ADM_COUNT(counters)];
} traces[] = {
    {"traces/as-sm80-vecadd-v5", NULL, {26601, 3126, 12500, 1563, 6250}},
    {"traces/as-sm80-bfs-v3", NULL, {159509, 21917, 72615, 9032, 18014}},
    {"traces/as-sm90-btree-local", NULL, {43664, 16960, 206038, 64, 250}},
    {"traces/as-sm90-ffma", NULL, {1328, 0, 0, 0, 0}},
    {"traces/as-sm75-vecadd-v1.2", NULL, {46941, 6250, 50000, 3125, 25000}},
    {"traces/as-sm75-vecaddsub-xz", "1", {491520, 65536, 262144, 32768, 131072}},
    {"traces/as-sm75-vecaddsub-xz", "2", {491520, 65536, 262144, 32768, 131072}},
    {"traces/as-sm61-matmul-shared-v4", NULL, {4416, 64, 256, 32, 128}},
    {"traces/as-sm61-vecadd-100", NULL, {344, 8, 26, 4, 13}},
};

START_TEST(counts_are_exact)
{
    struct adamem_gpu *gpu = simulate_path(shared_path(traces[_i].folder), traces[_i].kernels);
    for (size_t i = 0; i < ADM_COUNT(counters); i++) {
        ck_assert_uint_eq(adamem_gpu_counter(gpu, counters[i]), traces[_i].counts[i]);
    }
    adamem_gpu_destroy(gpu);
}
END_TEST

START_TEST(raw_and_grouped_agree_on_every_counter)
{
    struct adamem_gpu *raw =
        simulate_path(shared_path("traces/as-sm75-vecaddsub-xz/kernelslist_ctx_0x2356c30"), "1");
    struct adamem_gpu *grouped = simulate_path(shared_path("traces/as-sm75-vecaddsub-xz"), "1");
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const char *name = adamem_counter_info_at(i)->name;
        ck_assert_msg(adamem_gpu_counter(raw, name) == adamem_gpu_counter(grouped, name), "%s",
                      name);
    }
    ck_assert_uint_eq(adamem_gpu_now_ps(raw), adamem_gpu_now_ps(grouped));
    adamem_gpu_destroy(raw);
    adamem_gpu_destroy(grouped);
}
END_TEST

void add_tests(TCase *tests)
{
    skip_without_shared();
    tcase_add_loop_test(tests, counts_are_exact, 0, ADM_COUNT(traces));
    tcase_add_test(tests, raw_and_grouped_agree_on_every_counter);
}
