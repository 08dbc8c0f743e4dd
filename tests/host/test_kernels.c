/* The promises about responses, refusals and time, for a host that enters with whole kernels. */
#include "harness.h"
#include "traffic.h"

#include <adamem/observer.h>
#include <string.h>

#define BLOCKS 300
#define MAX_TAGS 4096

/* A host's own source: each block is one warp that loads and stores one and the same line. */
struct own_source {
    uint32_t kernels_left;
    uint32_t opened;
    uint32_t closed;
    uint32_t failing_block; /* 0 for none */
    uint8_t issues[MAX_TAGS];
    uint8_t returns[MAX_TAGS];
};

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    (void)error;
    work->block[0] = ADAMEM_LANES;
    work->block[1] = work->block[2] = 1;
    return ((struct own_source *)context)->kernels_left-- ? ADAMEM_OK : ADAMEM_END;
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct own_source *own = context;
    (void)block;
    (void)error;
    if (own->opened == BLOCKS || own->opened + 1 == own->failing_block) {
        return own->opened == BLOCKS ? ADAMEM_END : ADAMEM_IO_ERROR;
    }
    own->opened++;
    return ADAMEM_OK;
}

static enum adamem_status next_batch(void *context, void *block, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    static const struct adamem_operation operations[] = {
        {.size = sizeof *operations,
         .unit = ADAMEM_UNIT_MEMORY,
         .bytes = 4,
         .destination_count = 1},
        {.size = sizeof *operations, .unit = ADAMEM_UNIT_MEMORY, .bytes = 4, .op = ADAMEM_OP_STORE},
    };
    static const struct adamem_instruction instructions[] = {
        {&operations[0], UINT32_MAX, 4, {0x1000}},
        {&operations[1], UINT32_MAX, 4, {0x1000}},
    };
    (void)context, (void)block, (void)warp, (void)error;
    *batch = (struct adamem_batch){batch->size, sizeof *instructions, instructions, 2, true};
    return ADAMEM_OK;
}

static void close_block(void *context, void *block)
{
    (void)block;
    ((struct own_source *)context)->closed++;
}

static void count_ends(void *context, const struct adamem_step *step)
{
    struct own_source *own = context;
    own->issues[step->tag % MAX_TAGS] += step->station == ADAMEM_STATION_ISSUE;
    own->returns[step->tag % MAX_TAGS] += step->station == ADAMEM_STATION_RETURN;
}

static enum adamem_status run_own(struct adamem_gpu *gpu, struct own_source *own)
{
    const struct adamem_source source = {
        .size = sizeof source,
        .context = own,
        .next_work = next_work,
        .open_block = open_block,
        .next_batch = next_batch,
        .close_block = close_block,
    };
    const struct adamem_observer observer = {sizeof observer, own, count_ends};
    adamem_gpu_observe(gpu, &observer);
    enum adamem_status status = adamem_run(gpu, &source, NULL, NULL);
    adamem_gpu_observe(gpu, NULL);
    return status;
}

START_TEST(each_access_returns_once_duplicates_and_writes_too)
{
    static struct own_source own = {.kernels_left = 1};
    struct adamem_gpu *gpu = small_gpu();
    ck_assert_int_eq(run_own(gpu, &own), ADAMEM_OK);
    ck_assert_uint_eq(own.closed, BLOCKS);
    for (size_t tag = 0; tag < MAX_TAGS; tag++) {
        ck_assert_uint_eq(own.issues[tag], tag >= 1 && tag <= 2 * BLOCKS);
        ck_assert_uint_eq(own.returns[tag], own.issues[tag]);
    }
    ck_assert(!adamem_gpu_pop(gpu, ADAMEM_ANY_SM, NULL));
    adamem_gpu_destroy(gpu);
}

START_TEST(a_failing_source_has_its_blocks_closed_and_a_reset_recovers)
{
    static struct own_source own = {.kernels_left = 1, .failing_block = 200};
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_access load = line_access(ADAMEM_ENTRY_SM, ADAMEM_OP_LOAD, 0);
    ck_assert_int_eq(run_own(gpu, &own), ADAMEM_IO_ERROR);
    ck_assert(own.opened == 199 && own.closed == 199);
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    ck_assert_int_eq(round_trip(gpu, load).level, ADAMEM_LEVEL_DRAM);
    adamem_gpu_destroy(gpu);
}

static bool until_a_microsecond(void *gpu)
{
    return adamem_gpu_now_ps(gpu) < 1000000;
}

START_TEST(an_input_that_was_cancelled_is_not_run_in_part)
{
    static const char text[] = "adamem-kernel 1\nint a[1 << 22]\nlaunch k grid(1 << 14) block(256) "
                               "{ a[blockIdx.x * 256 + threadIdx.x] }";
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_input *input = NULL;
    struct adamem_error error = {0};
    ck_assert_int_eq(adamem_input_open_memory("text", text, strlen(text), NULL, &input, NULL),
                     ADAMEM_OK);
    const struct adamem_run_options options = {
        .size = sizeof options, .context = gpu, .keep_going = until_a_microsecond};
    ck_assert_int_eq(adamem_run(gpu, adamem_input_source(input), &options, NULL), ADAMEM_CANCELLED);
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_run(gpu, adamem_input_source(input), NULL, &error), ADAMEM_INVALID);
    ck_assert_msg(strstr(error.message, "open it again"), "%s", error.message);
    adamem_input_close(input);
    adamem_gpu_destroy(gpu);
}

START_TEST(each_kernel_gives_one_result_and_time_goes_on_from_the_hosts)
{
    struct adamem_gpu *gpu = small_gpu();
    ck_assert_int_eq(adamem_gpu_advance(gpu, 5000000), ADAMEM_OK);
    struct kernel_outcome outcome = run_text(
        gpu, "adamem-kernel 1\nint a[1]\nrepeat (7) launch k grid(9) block(1) { a[0] = 0 }", NULL);
    ck_assert_uint_eq(outcome.results, 7);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), 5000000 + outcome.time_ps);
    adamem_gpu_destroy(gpu);
}

START_TEST(a_run_is_refused_while_a_response_waits_and_that_changes_nothing)
{
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, 0);
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    settle(gpu);
    uint64_t before = counters_digest(gpu) + adamem_gpu_now_ps(gpu);
    ck_assert_int_eq(run_text(gpu, mixed_kernel, NULL).status, ADAMEM_BUSY);
    ck_assert_int_eq(adamem_run(gpu, &(struct adamem_source){0}, NULL, NULL), ADAMEM_INVALID);
    ck_assert_uint_eq(counters_digest(gpu) + adamem_gpu_now_ps(gpu), before);
    ck_assert(adamem_gpu_pop(gpu, 0, NULL));
    ck_assert_int_eq(run_text(gpu, mixed_kernel, NULL).status, ADAMEM_OK);
    adamem_gpu_destroy(gpu);
}

static uint64_t stops;

static void count_stop(void *context, uint64_t time_ps)
{
    (void)context;
    stops += time_ps % 777 == 0;
}

START_TEST(a_run_with_many_stops_equals_one_without)
{
    struct adamem_gpu *gpu = small_gpu();
    uint64_t time_ps = run_text(gpu, mixed_kernel, NULL).time_ps;
    uint64_t counters = counters_digest(gpu);
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    const struct adamem_run_options options = {.on_interval = count_stop, .interval_ps = 777};
    ck_assert_uint_eq(run_text(gpu, mixed_kernel, &options).time_ps, time_ps);
    ck_assert_uint_eq(counters_digest(gpu), counters);
    ck_assert_uint_eq(stops, time_ps / 777);
    adamem_gpu_destroy(gpu);
}

START_TEST(a_footprint_beyond_the_card_names_the_launch_and_the_key)
{
    struct adamem_gpu *gpu = small_gpu();
    struct kernel_outcome outcome =
        run_text(gpu, "adamem-kernel 1\nchar a[25GiB]\nlaunch k grid(1) block(1) {}", NULL);
    ck_assert_int_eq(outcome.status, ADAMEM_INVALID);
    ck_assert_msg(strstr(outcome.error.message, "text:3:1: ") &&
                      strstr(outcome.error.message, "dram.capacity_mib"),
                  "%s", outcome.error.message);
    adamem_gpu_destroy(gpu);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_access_returns_once_duplicates_and_writes_too);
    tcase_add_test(tests, a_failing_source_has_its_blocks_closed_and_a_reset_recovers);
    tcase_add_test(tests, an_input_that_was_cancelled_is_not_run_in_part);
    tcase_add_test(tests, each_kernel_gives_one_result_and_time_goes_on_from_the_hosts);
    tcase_add_loop_test(tests, a_run_is_refused_while_a_response_waits_and_that_changes_nothing, 0,
                        ENTRIES);
    tcase_add_test(tests, a_run_with_many_stops_equals_one_without);
    tcase_add_test(tests, a_footprint_beyond_the_card_names_the_launch_and_the_key);
}
