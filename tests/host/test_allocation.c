/*
 * Each allocation of a scenario fails in turn. That must give ADAMEM_NO_MEMORY and leak nothing.
 * What libyaml and the decompressors allocate inside themselves is out of the linker's reach.
 */
#include "faulty_heap.h"
#include "harness.h"
#include "traffic.h"

#include <adamem/client.h>
#include <adamem/config.h>
#include <adamem/dram.h>
#include <adamem/policy.h>
#include <stdio.h>

/* Made before the heap is armed. */
static struct adamem_config *tiny;

static void make_tiny(void)
{
    static const char *const settings[][2] = {
        {"sm.count", "1"},         {"crossbar.groups", "1"}, {"l2.slices", "2"},
        {"dram.controllers", "1"}, {"sm.max_blocks", "2"},
    };
    ck_assert_int_eq(small_config(&tiny, NULL), ADAMEM_OK);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        ck_assert_int_eq(adamem_config_set(tiny, settings[i][0], settings[i][1], NULL), ADAMEM_OK);
    }
}

static void free_tiny(void)
{
    adamem_config_destroy(tiny);
}

static enum adamem_status configure(const char *file, struct adamem_error *error)
{
    struct adamem_config *config = NULL;
    struct adamem_config *copy = NULL;
    bool failed = adamem_config_load(file, &config, error) ||
                  adamem_config_add_policy(config, "mine", adamem_policy_find("fifo"), error) ||
                  adamem_config_set(config, "l2.policy", "mine", error) ||
                  adamem_config_copy(config, &copy, error) ||
                  adamem_config_validate(copy, NULL, NULL, error);
    adamem_config_destroy(copy);
    adamem_config_destroy(config);
    return failed ? error->status : ADAMEM_OK;
}

static enum adamem_status configure_from_file(const char *file, struct adamem_error *error)
{
    return configure(source_path(file), error);
}

/* New pages make the page table grow. */
static enum adamem_status send_everywhere(const char *unused, struct adamem_error *error)
{
    struct adamem_gpu *gpu = NULL;
    (void)unused;
    bool failed = adamem_gpu_create(tiny, &gpu, error) || adamem_gpu_reset(gpu, error);
    for (uint64_t page = 0; !failed && page < 300; page++) {
        struct adamem_access load = line_access(page % ENTRIES, ADAMEM_OP_LOAD, page << 21);
        failed = adamem_gpu_send(gpu, &load, error);
        load.address += 1 << 30;
        failed = failed || adamem_gpu_touch(gpu, &load, NULL, error);
        settle(gpu);
        adamem_gpu_pop(gpu, 0, NULL);
    }
    adamem_gpu_destroy(gpu);
    return failed ? error->status : ADAMEM_OK;
}

static enum adamem_status connect_parts(const char *unused, struct adamem_error *error)
{
    struct adamem_blueprint *parts = NULL;
    struct adamem_clock *clock = NULL;
    struct adamem_dram *dram = NULL;
    struct adamem_client *client = NULL;
    (void)unused;
    bool failed = adamem_blueprint_create(tiny, &parts, error) ||
                  adamem_clock_create(&clock, error) ||
                  adamem_dram_create(parts->dram, clock, &dram, error);
    if (!failed) {
        const struct adamem_client_desc desc = {.size = sizeof desc,
                                                .entries = 4096,
                                                .clock_mhz = 1000,
                                                .line_bytes = 128,
                                                .sector_bytes = 32,
                                                .port = adamem_dram_port(dram)};
        failed = adamem_client_create(&desc, clock, &client, error);
    }
    adamem_clock_destroy(clock);
    adamem_dram_destroy(dram);
    adamem_client_destroy(client);
    adamem_blueprint_destroy(parts);
    return failed ? error->status : ADAMEM_OK;
}

static enum adamem_status run_input(const char *text, struct adamem_error *error)
{
    struct adamem_gpu *gpu = NULL;
    enum adamem_status status = adamem_gpu_create(tiny, &gpu, error);
    if (status == ADAMEM_OK) {
        struct kernel_outcome outcome = run_text(gpu, text, NULL);
        *error = outcome.error;
        status = outcome.status;
    }
    adamem_gpu_destroy(gpu);
    return status;
}

static const struct {
    enum adamem_status (*run)(const char *argument, struct adamem_error *error);
    const char *argument;
} scenarios[] = {
    {configure, "l40s"},
    {configure_from_file, "configs/l40.yaml"},
    {send_everywhere, NULL},
    {connect_parts, NULL},
    {run_input, "adamem-kernel 1\nparam n = 64\nfloat a[n]\nupload(a)\n"
                "launch k grid(3) block(5, 7) { shared int s[1]; local int l[1]\n"
                "for (int i = laneId; i < n; i += 32) a[i] += s[0] + l[0] }"},
    {run_input, "address,op\n0x1000,R\n0x40002000,W\n"},
    {run_input, "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n#\n"
                "#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 2\n"
                "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x7f0000001000 4\n"
                "0010 ffffffff 0 EXIT 0 0\n#END_TB\n"},
};

START_TEST(a_failed_allocation_is_an_error_and_leaks_nothing)
{
    size_t nth = 1;
    for (bool was_reached = true; was_reached; nth++) {
        struct adamem_error error = {0};
        size_t leaked;
        heap_arm(nth);
        enum adamem_status status = scenarios[_i].run(scenarios[_i].argument, &error);
        was_reached = heap_disarm(&leaked);
        ck_assert_msg(status == (was_reached ? ADAMEM_NO_MEMORY : ADAMEM_OK) && leaked == 0,
                      "allocation %zu: status %d, %zu leaked: %s", nth, status, leaked,
                      error.message);
    }
    ck_assert_uint_gt(nth, 4);
}

START_TEST(a_descriptions_memory_does_not_follow_its_grid_or_its_loops)
{
    size_t bytes[2];
    for (int i = 0; i < 2; i++) {
        char text[256];
        struct adamem_error error;
        size_t leaked;
        (void)snprintf(text, sizeof text,
                       "adamem-kernel 1\nconst n = %d\nint a[99]\nlaunch k grid(n) block(64) {\n"
                       "for (int i = 0; i < n - 20 * blockIdx.x; i++) a[random(i + laneId, 99)] }",
                       i ? 500 : 100);
        heap_arm(SIZE_MAX);
        enum adamem_status status = run_input(text, &error);
        heap_disarm(&leaked);
        bytes[i] = heap_requested_bytes();
        ck_assert_int_eq(status, ADAMEM_OK);
    }
    ck_assert_uint_eq(bytes[1], bytes[0]);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_tiny, free_tiny);
    tcase_add_test(tests, a_descriptions_memory_does_not_follow_its_grid_or_its_loops);
    tcase_add_loop_test(tests, a_failed_allocation_is_an_error_and_leaks_nothing, 0,
                        sizeof scenarios / sizeof *scenarios);
}
