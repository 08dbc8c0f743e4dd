/* A model that stops moving ends with a dump. It takes sabotage from inside to make one. */
#include "gpu/gpu.h"
#include "harness.h"

#include <adamem/input.h>

static bool swallow(void *context, struct adamem_request *request)
{
    (void)context;
    (void)request;
    return true;
}

START_TEST(a_memory_that_never_answers_ends_the_run_with_who_waits_for_what)
{
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    struct adamem_input *input = NULL;
    struct adamem_error error;
    const char *const parameters[] = {"n=256"};
    struct adamem_input_options options = {sizeof options, .parameters = parameters,
                                           .parameter_count = 1};
    ck_assert_int_eq(adamem_config_create(NULL, &config, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_gpu_create(config, &gpu, NULL), ADAMEM_OK);
    ck_assert_int_eq(
        adamem_input_open(source_path("examples/kernels/vadd.kernel"), &options, &input, NULL),
        ADAMEM_OK);
    gpu->machine->memory.send = swallow;

    ck_assert_int_eq(adamem_run(gpu, adamem_input_source(input), NULL, &error), ADAMEM_STUCK);
    ck_assert_ptr_nonnull(strstr(error.message, "SM 0: 8 warps wait for loads"));
    ck_assert_ptr_nonnull(strstr(error.message, "16 requests wait for L2"));
    ck_assert_ptr_nonnull(strstr(error.message, "misses wait for DRAM"));
    ck_assert_int_eq(adamem_gpu_advance(gpu, ADAMEM_MAX_TIME_PS), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_gpu_advance(gpu, 1000), ADAMEM_OK);

    adamem_input_close(input);
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_memory_that_never_answers_ends_the_run_with_who_waits_for_what);
}
