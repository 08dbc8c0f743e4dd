/* Hosts built against older headers pass smaller structs, and newer ones larger. */
#include "harness.h"
#include "traffic.h"

#include <stdlib.h>
#include <string.h>

#define POISON 0xa5

/* A struct cut or padded to `size`, and followed by poison. */
static void *resized(const void *whole, size_t kept_bytes, size_t size)
{
    unsigned char *copy = malloc(size + 512);
    ck_assert_ptr_nonnull(copy);
    memset(copy, POISON, size + 512);
    memset(copy, 0, size);
    memcpy(copy, whole, kept_bytes < size ? kept_bytes : size);
    memcpy(copy, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    return copy;
}

static void expect_untouched_after(void *copy, size_t size)
{
    ck_assert_uint_eq(*(uint32_t *)copy, size);
    for (size_t i = size; i < size + 512; i++) {
        ck_assert_uint_eq(((unsigned char *)copy)[i], POISON);
    }
    free(copy);
}

START_TEST(missing_fields_of_an_access_are_zero_and_extra_ones_ignored)
{
    const size_t sizes[] = {offsetof(struct adamem_access, sm), sizeof(struct adamem_access) + 64};
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, 0x4000);
    load.tag = 77;
    uint64_t time_ps = round_trip(gpu, load).time_ps;
    for (size_t i = 0; i < 2; i++) {
        struct adamem_access *other = resized(&load, sizeof load, sizes[i]);
        struct adamem_response response = {.size = sizeof response};
        ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
        ck_assert(adamem_gpu_can_send(gpu, other));
        ck_assert_int_eq(adamem_gpu_send(gpu, other, NULL), ADAMEM_OK);
        settle(gpu);
        ck_assert(adamem_gpu_pop(gpu, 0, &response));
        ck_assert(response.tag == 77 && response.time_ps == time_ps);
        ck_assert_int_eq(adamem_gpu_touch(gpu, other, NULL, NULL), ADAMEM_OK);
        free(other);
    }
    adamem_gpu_destroy(gpu);
}

START_TEST(results_stop_at_the_callers_size)
{
    const size_t size = offsetof(struct adamem_response, time_ps);
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, 0x12345680);
    load.tag = 77;
    struct adamem_response *response = resized("", 0, size);
    ck_assert_int_eq(adamem_gpu_touch(gpu, &load, response, NULL), ADAMEM_OK);
    ck_assert_uint_eq(response->tag, 77);
    load.tag = 78;
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    settle(gpu);
    ck_assert(adamem_gpu_peek(gpu, 0, response) && adamem_gpu_pop(gpu, 0, response));
    ck_assert_uint_eq(response->tag, 78);
    expect_untouched_after(response, size);

    struct adamem_location whole = {.size = sizeof whole};
    struct adamem_location *part = resized("", 0, offsetof(struct adamem_location, l2_set));
    adamem_gpu_decode(gpu, load.address, &whole);
    adamem_gpu_decode(gpu, load.address, part);
    ck_assert_uint_eq(part->slice, whole.slice);
    expect_untouched_after(part, offsetof(struct adamem_location, l2_set));
    adamem_gpu_destroy(gpu);
}

START_TEST(a_run_takes_older_sources_and_options)
{
    struct adamem_gpu *gpu = small_gpu();
    uint64_t time_ps = run_text(gpu, mixed_kernel, NULL).time_ps;
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);

    struct adamem_input *input;
    void *input_options = resized("", 0, offsetof(struct adamem_input_options, kernels));
    ck_assert_int_eq(adamem_input_open_memory("k", mixed_kernel, strlen(mixed_kernel),
                                              input_options, &input, NULL),
                     ADAMEM_OK);
    void *source = resized(adamem_input_source(input), sizeof(struct adamem_source),
                           offsetof(struct adamem_source, next_access));
    void *options = resized("", 0, offsetof(struct adamem_run_options, on_result));
    ck_assert_int_eq(adamem_run(gpu, source, options, NULL), ADAMEM_OK);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), time_ps);
    adamem_input_close(input);
    free(input_options);
    free(source);
    free(options);
    adamem_gpu_destroy(gpu);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, missing_fields_of_an_access_are_zero_and_extra_ones_ignored, 0,
                        ENTRIES);
    tcase_add_loop_test(tests, results_stop_at_the_callers_size, 0, ENTRIES);
    tcase_add_test(tests, a_run_takes_older_sources_and_options);
}
