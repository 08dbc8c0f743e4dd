/* The operand collector: one read a cycle from each register bank. */
#include "rigs/rig.h"

#include <adamem/collector.h>

static struct adamem_collector *collector;

static enum adamem_status create(uint32_t banks)
{
    adamem_collector_destroy(collector);
    collector = NULL;
    struct adamem_collector_desc desc = {sizeof desc, banks};
    return adamem_collector_create(&desc, &collector, &rig.error);
}

static void set_up(void)
{
    must(create(2));
}

static void tear_down(void)
{
    adamem_collector_destroy(collector);
}

START_TEST(an_adjacent_pair_is_read_in_one_cycle)
{
    ck_assert_uint_eq(adamem_collector_read(collector, 10, (uint8_t[]){4, 5}, 2), 10);
}
END_TEST

START_TEST(each_further_source_in_a_bank_costs_a_bubble)
{
    ck_assert_uint_eq(adamem_collector_read(collector, 10, (uint8_t[]){2, 4, 5}, 3), 11);
    ck_assert_uint_eq(adamem_collector_read(collector, 20, (uint8_t[]){1, 3, 253}, 3), 22);
}
END_TEST

START_TEST(reads_queue_behind_earlier_ones_of_their_bank)
{
    ck_assert_uint_eq(adamem_collector_read(collector, 10, (uint8_t[]){0, 2, 4}, 3), 12);
    ck_assert_uint_eq(adamem_collector_read(collector, 11, (uint8_t[]){6}, 1), 13);
}
END_TEST

START_TEST(no_sources_take_no_time)
{
    ck_assert_uint_eq(adamem_collector_read(collector, 10, NULL, 0), 10);
}
END_TEST

START_TEST(the_bank_is_the_number_modulo_any_count)
{
    must(create(3));
    ck_assert_uint_eq(adamem_collector_read(collector, 10, (uint8_t[]){0, 2, 4}, 3), 10);
    ck_assert_uint_eq(adamem_collector_read(collector, 20, (uint8_t[]){0, 3, 4}, 3), 21);
}
END_TEST

START_TEST(an_impossible_bank_count_is_refused)
{
    ck_assert_int_eq(create(0), ADAMEM_INVALID);
    ck_assert_int_eq(create(9), ADAMEM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, an_adjacent_pair_is_read_in_one_cycle);
    tcase_add_test(tests, each_further_source_in_a_bank_costs_a_bubble);
    tcase_add_test(tests, reads_queue_behind_earlier_ones_of_their_bank);
    tcase_add_test(tests, no_sources_take_no_time);
    tcase_add_test(tests, the_bank_is_the_number_modulo_any_count);
    tcase_add_test(tests, an_impossible_bank_count_is_refused);
}
