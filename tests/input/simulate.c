#include "simulate.h"

#include <check.h>
#include <string.h>

static struct adamem_gpu *simulate(enum adamem_status status, struct adamem_input *input,
                                   struct adamem_error *error)
{
    ck_assert_msg(status == ADAMEM_OK, "%s", error->message);
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    ck_assert_int_eq(adamem_config_create(NULL, &config, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_gpu_create(config, &gpu, NULL), ADAMEM_OK);
    status = adamem_run(gpu, adamem_input_source(input), NULL, error);
    ck_assert_msg(status == ADAMEM_OK, "%s", error->message);
    adamem_input_close(input);
    adamem_config_destroy(config);
    return gpu;
}

struct adamem_gpu *simulate_path(const char *path, const char *kernels)
{
    const struct adamem_input_options options = {.size = sizeof options, .kernels = kernels};
    struct adamem_input *input = NULL;
    struct adamem_error error;
    enum adamem_status status = adamem_input_open(path, &options, &input, &error);
    return simulate(status, input, &error);
}

struct adamem_gpu *simulate_text(const char *text)
{
    struct adamem_input *input = NULL;
    struct adamem_error error;
    enum adamem_status status =
        adamem_input_open_memory("t", text, strlen(text), NULL, &input, &error);
    return simulate(status, input, &error);
}
