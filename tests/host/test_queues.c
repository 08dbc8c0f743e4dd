/* What a host can ask about an entry's queues, and what it is told about a refusal. */
#include "harness.h"
#include "traffic.h"

#include <string.h>

#define LINE UINT64_C(0x123400)
#define VIRTUAL UINT64_C(0x7f5c10000000)

static struct adamem_gpu *gpu;

static void create(void)
{
    gpu = small_gpu();
}

static void destroy(void)
{
    adamem_gpu_destroy(gpu);
}

static uint32_t queue_of(const struct adamem_access *access)
{
    struct adamem_location location = {.size = sizeof location};
    adamem_gpu_decode(gpu, access->address, &location);
    return access->entry == ADAMEM_ENTRY_DRAM ? location.controller * 2 + location.channel
                                              : access->sm;
}

START_TEST(a_place_is_taken_from_the_send_to_the_pop)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    load.sm = 2;
    uint32_t queue = queue_of(&load);
    uint32_t queues = _i == ADAMEM_ENTRY_DRAM ? 24 : SMALL_SMS;
    for (uint64_t sent = 0; sent < SMALL_QUEUE; sent++) {
        ck_assert_uint_eq(adamem_gpu_free_places(gpu, _i, queue), SMALL_QUEUE - sent);
        ck_assert_uint_eq(adamem_gpu_outstanding(gpu, _i, queue), sent);
        ck_assert_int_eq(adamem_gpu_check(gpu, &load, NULL), ADAMEM_OK);
        ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    }
    settle(gpu);
    ck_assert_int_eq(adamem_gpu_check(gpu, &load, NULL), ADAMEM_BUSY);
    ck_assert_uint_eq(adamem_gpu_free_places(gpu, _i, ADAMEM_ANY_SM), (queues - 1) * SMALL_QUEUE);
    ck_assert(adamem_gpu_pop(gpu, 2, NULL));
    ck_assert_uint_eq(adamem_gpu_free_places(gpu, _i, queue), 1);
    ck_assert_uint_eq(adamem_gpu_outstanding(gpu, _i, ADAMEM_ANY_SM), SMALL_QUEUE - 1);
    ck_assert_uint_eq(adamem_gpu_outstanding(gpu, (_i + 1) % ENTRIES, ADAMEM_ANY_SM), 0);
    ck_assert_uint_eq(adamem_gpu_free_places(gpu, _i, queues), 0);
    ck_assert_uint_eq(adamem_gpu_free_places(gpu, (enum adamem_entry)ENTRIES, 0), 0);
}

START_TEST(a_struct_without_its_size_consumes_nothing)
{
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    load.tag = 7;
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    settle(gpu);
    struct adamem_response response = {0};
    ck_assert(!adamem_gpu_peek(gpu, 0, &response) && !adamem_gpu_pop(gpu, 0, &response));
    struct adamem_location location = {.slice = 99};
    adamem_gpu_decode(gpu, LINE, &location);
    ck_assert_uint_eq(location.slice, 99);
    response.size = sizeof response;
    ck_assert(adamem_gpu_pop(gpu, 0, &response) && response.tag == 7);
}

static const struct {
    struct adamem_access access;
    const char *cause;
} refusals[] = {
    {{.entry = ADAMEM_ENTRY_CROSSBAR, .bytes = 4, .address = VIRTUAL}, "adamem_gpu_translate()"},
    {{.entry = ADAMEM_ENTRY_DRAM, .bytes = 4, .address = VIRTUAL}, "beyond device memory"},
    {{.bytes = 4, .sm = SMALL_SMS}, "`sm` must be 0 to 3"},
    {{.bytes = 32, .mask = 1}, "a lane takes 1 to 16 bytes"},
    {{.byte_mask = {1}}, "`byte_mask` are for the crossbar"},
    {{.entry = ADAMEM_ENTRY_CROSSBAR, .bytes = 8, .address = 124}, "within one line"},
    {{.entry = ADAMEM_ENTRY_CROSSBAR, .sectors = 16}, "`sectors`"},
    {{.entry = ADAMEM_ENTRY_DRAM, .op = ADAMEM_OP_ATOMIC, .bytes = 4}, "`op`"},
};

START_TEST(a_check_says_why_an_access_can_never_be_sent)
{
    struct adamem_access access = refusals[_i].access;
    access.size = sizeof access;
    struct adamem_error checked = {0};
    struct adamem_error sent = {0};
    ck_assert_int_eq(adamem_gpu_check(gpu, &access, &checked), ADAMEM_INVALID);
    ck_assert_msg(strstr(checked.message, refusals[_i].cause), "%s", checked.message);
    ck_assert_int_eq(adamem_gpu_send(gpu, &access, &sent), ADAMEM_INVALID);
    ck_assert_str_eq(sent.message, checked.message);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create, destroy);
    tcase_add_loop_test(tests, a_place_is_taken_from_the_send_to_the_pop, 0, ENTRIES);
    tcase_add_loop_test(tests, a_struct_without_its_size_consumes_nothing, 0, ENTRIES);
    tcase_add_loop_test(tests, a_check_says_why_an_access_can_never_be_sent, 0,
                        sizeof refusals / sizeof *refusals);
}
