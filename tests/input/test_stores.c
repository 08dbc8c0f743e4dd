/* The sorter and the resident blocks, past the point where they spill to a file. */
#include "harness.h"
#include "samples.h"

#include "input/reader/blocks.h"
#include "input/reader/operations.h"
#include "input/reader/sorter.h"
#include "support/bits.h"

#include <adamem/page_table.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAGE_BYTES 4096

static const struct adamem_operation load = {.unit = ADAMEM_UNIT_MEMORY, .bytes = 4};

/* Instruction `number` carries its number as the address of lane 31; every third is a list. */
static struct adamem_instruction numbered(uint64_t number, uint64_t lanes[ADAMEM_LANES])
{
    lanes[ADAMEM_LANES - 1] = number;
    if (number % 3 == 0) {
        return (struct adamem_instruction){&load, 0x80000001, ADAMEM_STRIDE_LIST, {.lanes = lanes}};
    }
    return (struct adamem_instruction){&load, UINT32_MAX, 0, {.base = number}};
}

static uint64_t number_of(const struct adamem_instruction *instruction)
{
    return instruction->stride == ADAMEM_STRIDE_LIST ? instruction->at.lanes[ADAMEM_LANES - 1]
                                                     : instruction->at.base;
}

static uint32_t rank_of(uint64_t number)
{
    return (uint32_t)(adm_mix(number) % 1024);
}

static struct adm_warp_key key_of(uint64_t number)
{
    uint32_t rank = rank_of(number);
    return (struct adm_warp_key){
        rank >> 8, {rank >> 2 & 3, rank >> 4 & 3, rank >> 6 & 3}, rank & 3};
}

static enum adamem_status sort_numbers(struct adm_sorter *sorter, uint64_t count,
                                       struct adamem_error *error)
{
    uint64_t lanes[ADAMEM_LANES] = {0};
    enum adamem_status status = ADAMEM_OK;
    for (uint64_t number = 0; number < count && status == ADAMEM_OK; number++) {
        struct adm_warp_key key = key_of(number);
        struct adamem_instruction instruction = numbered(number, lanes);
        status = adm_sorter_add(sorter, &key, &instruction, error);
    }
    return status == ADAMEM_OK ? adm_sorter_finish(sorter, error) : status;
}

START_TEST(sorter_groups_by_warp_and_keeps_each_order)
{
    static const uint32_t budgets[] = {2000, 200000, ADM_SORTER_BYTES};
    const uint64_t count = 30000;
    struct adm_sorter *sorter = NULL;
    ck_assert_int_eq(adm_sorter_create(budgets[_i], &sorter, NULL), ADAMEM_OK);
    ck_assert_int_eq(sort_numbers(sorter, count, NULL), ADAMEM_OK);
    uint64_t taken = 0;
    uint64_t wrong = 0;
    for (uint64_t least = 0; adm_sorter_peek(sorter); taken++) {
        struct adm_warp_key key = *adm_sorter_peek(sorter);
        struct adamem_instruction instruction;
        wrong += adm_sorter_take(sorter, &instruction, NULL) != ADAMEM_OK;
        uint64_t number = number_of(&instruction);
        struct adm_warp_key wanted = key_of(number);
        uint64_t place = rank_of(number) * count + number;
        wrong += place < least || memcmp(&key, &wanted, sizeof key) != 0;
        least = place + 1;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(taken, count);
    ck_assert_double_eq(adm_sorter_progress(sorter), 1);
    adm_sorter_destroy(sorter);
}
END_TEST

START_TEST(spill_names_its_folder_and_leaves_nothing_there)
{
    struct adm_sorter *sorter = NULL;
    struct adamem_error error;
    const char *folder = make_folder();
    ck_assert_int_eq(setenv("TMPDIR", folder, 1), 0);
    ck_assert_int_eq(adm_sorter_create(2000, &sorter, NULL), ADAMEM_OK);
    ck_assert_int_eq(sort_numbers(sorter, 1000, &error), ADAMEM_OK);
    ck_assert_int_eq(rmdir(folder), 0);
    adm_sorter_destroy(sorter);

    ck_assert_int_eq(adm_sorter_create(2000, &sorter, NULL), ADAMEM_OK);
    ck_assert_int_eq(sort_numbers(sorter, 1000, &error), ADAMEM_IO_ERROR);
    ck_assert(strstr(error.message, folder) && strstr(error.message, "TMPDIR"));
    adm_sorter_destroy(sorter);
    ck_assert_int_eq(unsetenv("TMPDIR"), 0);
}
END_TEST

static void *write_block(struct adm_blocks *blocks, uint64_t length)
{
    uint64_t lanes[ADAMEM_LANES] = {0};
    struct adamem_block block = {0};
    unsigned failures = adm_blocks_begin(blocks, 3, &block, NULL);
    for (uint32_t warp = 2; warp > 0; warp--) {
        failures += adm_blocks_warp(blocks, warp, NULL);
        for (uint64_t i = 0; i < length; i++) {
            struct adamem_instruction instruction = numbered(warp * length + i, lanes);
            failures += adm_blocks_add(blocks, &instruction, 1, NULL);
        }
    }
    ck_assert_uint_eq(failures + adm_blocks_end(blocks, NULL), 0);
    return block.handle;
}

static void read_block(struct adm_blocks *blocks, void *handle, uint64_t length)
{
    uint64_t wrong = 0;
    for (uint32_t warp = 0; warp < 3; warp++) {
        uint64_t count = 0;
        for (struct adamem_batch batch = {0}; !batch.last;) {
            wrong += adm_blocks_next_batch(blocks, handle, warp, &batch, NULL);
            for (uint32_t i = 0; i < batch.count; i++) {
                wrong += number_of(&batch.instructions[i]) != warp * length + count++;
            }
        }
        ck_assert_uint_eq(count, warp == 0 ? 0 : length);
    }
    ck_assert_uint_eq(wrong, 0);
    adm_blocks_close(blocks, handle);
}

START_TEST(warps_of_any_length_come_back_whole)
{
    struct adm_blocks *blocks = NULL;
    ck_assert_int_eq(adm_blocks_create(&blocks, NULL), ADAMEM_OK);
    /* This one is beyond the spill's memory, and stays open while the others come and go. */
    const uint64_t longest = 100000;
    void *lasting = write_block(blocks, longest);
    for (uint64_t length = 0; length < 240; length++) {
        read_block(blocks, write_block(blocks, length), length);
    }
    read_block(blocks, lasting, longest);
    adm_blocks_destroy(blocks);
}
END_TEST

START_TEST(pages_get_frames_in_the_order_of_the_input)
{
    const struct adamem_page_table_desc desc = {
        .size = sizeof desc, .page_bytes = PAGE_BYTES, .frames = 8};
    struct adamem_page_table *pages = NULL;
    struct adm_blocks *blocks = NULL;
    ck_assert_int_eq(adamem_page_table_create(&desc, &pages, NULL), ADAMEM_OK);
    ck_assert_int_eq(adm_blocks_create(&blocks, NULL), ADAMEM_OK);
    /* Pages 16, 8 and 0 all want frame 0. The last lane crosses into page 1. */
    const struct adamem_instruction accesses[] = {
        {&load, 0x5, -4 * PAGE_BYTES, {.base = 16 * PAGE_BYTES}},
        {&load, 0x80000000, 4, {.base = PAGE_BYTES - 126}},
        {&load, 0, 0, {.base = 5 * PAGE_BYTES}},
    };
    struct adamem_block block = {.pages = pages};
    ck_assert_int_eq(adm_blocks_begin(blocks, 1, &block, NULL), ADAMEM_OK);
    ck_assert_int_eq(adm_blocks_warp(blocks, 0, NULL), ADAMEM_OK);
    ck_assert_int_eq(adm_blocks_add(blocks, accesses, ADM_COUNT(accesses), NULL), ADAMEM_OK);
    static const uint64_t order[] = {16, 8, 0, 1};
    uint64_t physical = 0;
    for (size_t i = 0; i < ADM_COUNT(order); i++) {
        ck_assert(adamem_page_table_translate(pages, order[i] * PAGE_BYTES, &physical));
        ck_assert_uint_eq(physical, i * PAGE_BYTES);
    }
    ck_assert(!adamem_page_table_translate(pages, 12 * PAGE_BYTES, &physical));
    ck_assert(!adamem_page_table_translate(pages, 5 * PAGE_BYTES, &physical));
    adm_blocks_destroy(blocks);
    adamem_page_table_destroy(pages);
}
END_TEST

START_TEST(operations_are_kept_once_up_to_the_limit)
{
    struct adm_operations operations = {0};
    struct adamem_operation operation = {.text = "MOV"};
    const struct adamem_operation *first = NULL;
    const struct adamem_operation *copy = NULL;
    ck_assert_int_eq(adm_operations_intern(&operations, &operation, &first, NULL), ADAMEM_OK);
    while (adm_operations_intern(&operations, &operation, &copy, NULL) == ADAMEM_OK) {
        operation.pc++;
    }
    ck_assert_uint_eq(operation.pc, ADM_MAX_OPERATIONS);
    operation.pc = 0;
    ck_assert_int_eq(adm_operations_intern(&operations, &operation, &copy, NULL), ADAMEM_OK);
    ck_assert_ptr_eq(copy, first);
    adm_operations_clear(&operations);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sorter_groups_by_warp_and_keeps_each_order, 0, 3);
    tcase_add_test(tests, spill_names_its_folder_and_leaves_nothing_there);
    tcase_add_test(tests, warps_of_any_length_come_back_whole);
    tcase_add_test(tests, pages_get_frames_in_the_order_of_the_input);
    tcase_add_test(tests, operations_are_kept_once_up_to_the_limit);
}
