/* The TLB between a mock sender and a mock memory. */
#include "rigs/mock.h"

#include <adamem/tlb.h>

enum { ENTRIES = 16, MISS_CYCLES = 11, FRAMES = 32, PAGE = 2 << 20 };

static struct adamem_page_table *pages;
static struct adamem_tlb *tlb;
static struct mock_sender above;
static struct mock_memory below;

static void set_up(void)
{
    rig_open();
    struct adamem_page_table_desc table = {
        .size = sizeof table, .page_bytes = PAGE, .frames = FRAMES};
    must(adamem_page_table_create(&table, &pages, &rig.error));
    memory_init(&below, 100 * NS);
    struct adamem_tlb_desc desc = {sizeof desc, 0,     TEST_MHZ,   ENTRIES,
                                   MISS_CYCLES, pages, &below.port};
    must(adamem_tlb_create(&desc, rig.clock, &tlb, &rig.error));
    sender_init(&above, adamem_tlb_port(tlb));
}

static void tear_down(void)
{
    adamem_tlb_destroy(tlb);
    adamem_page_table_destroy(pages);
    rig_close();
}

static uint64_t visit_ps(uint64_t page)
{
    return sender_time_ps(&above, line_request(ADAMEM_OP_LOAD, page * PAGE, 1));
}

static void visit_pages(uint64_t count, int laps)
{
    for (uint64_t i = 0; i < count * (uint64_t)laps; i++) {
        visit_ps(i % count);
    }
}

START_TEST(a_request_goes_on_with_its_physical_address)
{
    sender_store(&above, (uint64_t)(FRAMES + 3) * PAGE + 5 * LINE, 0x6);
    rig_drain();
    ck_assert_uint_eq(below.seen[0].address, 3 * PAGE + 5 * LINE);
    ck_assert_uint_eq(below.seen[0].sectors, 0x6);
    ck_assert_uint_eq(above.answered, 1);
}
END_TEST

START_TEST(a_hit_is_free_and_a_miss_has_a_fixed_cost)
{
    ck_assert_uint_eq(visit_ps(7), (100 + MISS_CYCLES) * NS);
    ck_assert_uint_eq(visit_ps(7), 100 * NS);
}
END_TEST

START_TEST(sixteen_pages_fit)
{
    visit_pages(ENTRIES, 3);
    ck_assert_uint_eq(adamem_tlb_counter(tlb, "tlb.misses"), ENTRIES);
    ck_assert_uint_eq(adamem_tlb_counter(tlb, "tlb.hits"), 2 * ENTRIES);
}
END_TEST

START_TEST(seventeen_pages_in_a_cycle_always_miss)
{
    visit_pages(ENTRIES + 1, 3);
    ck_assert_uint_eq(adamem_tlb_counter(tlb, "tlb.hits"), 0);
}
END_TEST

START_TEST(the_least_recently_used_page_goes)
{
    visit_pages(ENTRIES, 1);
    visit_ps(0);
    visit_ps(ENTRIES);
    ck_assert_uint_eq(visit_ps(0), 100 * NS);
    ck_assert_uint_gt(visit_ps(1), 100 * NS);
}
END_TEST

START_TEST(a_flush_forgets_every_page)
{
    visit_ps(0);
    adamem_tlb_flush(tlb);
    ck_assert_uint_gt(visit_ps(0), 100 * NS);
}
END_TEST

START_TEST(back_pressure_passes_through)
{
    below.refuses = true;
    for (int i = 0; i < 4; i++) {
        sender_load(&above, 0, 1);
    }
    rig_drain();
    ck_assert_uint_eq(below.count, 1);
    memory_open(&below);
    rig_drain();
    ck_assert_uint_eq(above.answered, 4);
}
END_TEST

START_TEST(running_out_of_frames_is_reported_and_still_answered)
{
    visit_pages(FRAMES, 1);
    must(adamem_tlb_status(tlb, &rig.error));
    visit_ps(FRAMES);
    ck_assert_int_eq(adamem_tlb_status(tlb, NULL), ADAMEM_INVALID);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_request_goes_on_with_its_physical_address);
    tcase_add_test(tests, a_hit_is_free_and_a_miss_has_a_fixed_cost);
    tcase_add_test(tests, sixteen_pages_fit);
    tcase_add_test(tests, seventeen_pages_in_a_cycle_always_miss);
    tcase_add_test(tests, the_least_recently_used_page_goes);
    tcase_add_test(tests, a_flush_forgets_every_page);
    tcase_add_test(tests, back_pressure_passes_through);
    tcase_add_test(tests, running_out_of_frames_is_reported_and_still_answered);
}
