/* The shipped descriptions on the model, against counts worked out on paper. */
#include "harness.h"

#include <adamem/input.h>
#include <stdio.h>

#define MAX_COUNTS 4

static const struct {
    const char *name;
    const char *parameters[2];
    struct {
        const char *counter;
        uint64_t value;
    } counts[MAX_COUNTS];
} examples[] = {
    /* 128 warps, each of which reads 2 lines and writes 1. */
    {"vadd",
     {"n=4096"},
     {{"sm.instructions", 128 * 16},
      {"l1.load_sectors", 1024},
      {"l1.store_sectors", 512},
      {"dram.read_bytes", 32768}}},
    {"vadd", {"n=1001"}, {{"l1.load_requests", 2 * 32}, {"l1.store_sectors", 126}}},
    {"copy", {"n=4096", "shift=4"}, {{"l1.load_sectors", 128 * 5}, {"l1.store_sectors", 128 * 4}}},
    /* Each lane has a line, and 128 lines are read in all. */
    {"strided_copy", {"n=4096"}, {{"l1.load_sectors", 4096}, {"dram.read_bytes", 128 * 32}}},
    {"strided_copy", {"n=4096", "stride=2"}, {{"l1.load_sectors", 128 * 8}}},
    {"transpose_naive", {"n=64"}, {{"l1.load_sectors", 512}, {"l1.store_sectors", 4096}}},
    /* Seven rows in eight start inside a sector. */
    {"transpose_naive", {"n=64", "pad=1"}, {{"l1.load_sectors", 512 + 112}}},
    {"transpose_tiled", {"n=64"}, {{"l1.store_sectors", 512}, {"shared.wavefronts", 128 * 2}}},
    {"transpose_tiled", {"n=64", "pad=0"}, {{"shared.wavefronts", 128 * 33}}},
    /* 62 inner rows of 2 warps. In each warp one of the five loads reaches a fifth sector. */
    {"stencil",
     {"n=64"},
     {{"l1.load_requests", 124 * 5}, {"l1.load_sectors", 124 * 21}, {"l1.store_sectors", 124 * 4}}},
    /* A block: 8 warps store, the tree's 12 warp steps make 3 accesses each, and one lane reads. */
    {"reduction",
     {"n=10240", "blocks=4"},
     {{"l1.load_sectors", 1280}, {"l1.atomic_requests", 4}, {"shared.requests", 4 * 45}}},
    /* A table of one sector. */
    {"gather",
     {"n=4096", "table_size=8"},
     {{"l1.load_sectors", 128 * 5}, {"dram.read_bytes", 16384 + 32}}},
    /* 128 warps, 4 tiles, and for each 2 global loads, 2 shared stores and 20 shared loads.
     * The 4 wide ones, along a row of a_tile, take 2 wavefronts each. */
    {"matmul",
     {"n=64"},
     {{"l1.load_sectors", 128 * 4 * 2 * 4},
      {"shared.wavefronts", 128 * 4 * 26},
      {"l1.store_sectors", 512}}},
};

START_TEST(counts_are_exact)
{
    char path[64];
    (void)snprintf(path, sizeof path, "examples/kernels/%s.kernel", examples[_i].name);
    struct adamem_input_options options = {
        .size = sizeof options,
        .parameters = examples[_i].parameters,
        .parameter_count = examples[_i].parameters[1] ? 2 : 1,
    };
    struct adamem_error error;
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    struct adamem_input *input = NULL;
    bool failed = adamem_config_create(NULL, &config, &error) ||
                  adamem_gpu_create(config, &gpu, &error) ||
                  adamem_input_open(source_path(path), &options, &input, &error) ||
                  adamem_run(gpu, adamem_input_source(input), NULL, &error);
    ck_assert_msg(!failed, "%s", error.message);
    for (size_t i = 0; i < MAX_COUNTS && examples[_i].counts[i].counter; i++) {
        ck_assert_uint_eq(adamem_gpu_counter(gpu, examples[_i].counts[i].counter),
                          examples[_i].counts[i].value);
    }
    adamem_input_close(input);
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, counts_are_exact, 0, sizeof examples / sizeof *examples);
}
