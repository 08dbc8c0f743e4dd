/* One controller alone: its latency and throughput against theory, and its order of service. */
#include "dram_checker.h"
#include "rigs/mock.h"

static struct adamem_dram_desc desc;
static struct adamem_dram *dram;
static struct mock_sender above;

/* A column takes 2 ns, and so the command clock ticks every nanosecond. */
static void set_up(void)
{
    rig_open();
    desc = (struct adamem_dram_desc){.size = sizeof desc,
                                     .channels = 1,
                                     .banks = 16,
                                     .bank_groups = 4,
                                     .pins = 16,
                                     .column_bytes = SECTOR,
                                     .read_entries = 64,
                                     .write_entries = 32,
                                     .write_batch = 8,
                                     .max_row_hits = 16,
                                     .data_rate_gbps = 8,
                                     .latency_ns = 50,
                                     .write_wait_ns = 5000,
                                     .row_idle_ns = 200,
                                     .cl_ns = 14,
                                     .cwl_ns = 4,
                                     .rcd_read_ns = 15,
                                     .rcd_write_ns = 9,
                                     .rp_ns = 16,
                                     .ras_ns = 30,
                                     .rc_ns = 50,
                                     .rrd_ns = 5,
                                     .faw_ns = 16,
                                     .wr_ns = 17,
                                     .rtp_ns = 3,
                                     .wtr_short_ns = 6,
                                     .wtr_long_ns = 8,
                                     .rtw_ns = 1,
                                     .ccd_long_ns = 2,
                                     .rfc_ns = 100,
                                     .map = rig.parts->map};
}

static void tear_down(void)
{
    log_sort(&rig.log);
    dram_must_obey(&desc, &rig.log);
    adamem_dram_destroy(dram);
    rig_close();
}

static void create(void)
{
    must(adamem_dram_create(&desc, rig.clock, &dram, &rig.error));
    sender_init(&above, adamem_dram_port(dram));
}

static uint64_t counter(const char *name)
{
    return adamem_dram_counter(dram, name);
}

/* A line of controller 0 in that channel and bank, and in the `row`th distinct row found there. */
static uint64_t address_of(uint32_t channel, uint32_t bank, uint64_t row)
{
    uint64_t rows[MOCK_CAPACITY];
    size_t count = 0;
    for (uint64_t address = 0;; address += LINE) {
        struct adamem_location place = {.size = sizeof place};
        adamem_map_decode(desc.map, address, &place);
        bool fresh = place.controller == 0 && place.channel == channel && place.bank == bank;
        for (size_t i = 0; fresh && i < count; i++) {
            fresh = rows[i] != place.row;
        }
        if (fresh && count == row) {
            return address;
        }
        if (fresh) {
            rows[count++] = place.row;
        }
    }
}

static uint64_t at(uint32_t bank, uint64_t row)
{
    return address_of(0, bank, row);
}

static uint64_t read_ns(uint64_t address, unsigned sectors)
{
    return sender_time_ps(&above, line_request(ADAMEM_OP_LOAD, address, sectors)) / NS;
}

/* The tags of the column commands, in order, as letters from 'a'. */
static const char *service_order(void)
{
    static char order[MOCK_CAPACITY];
    size_t length = 0;
    rig_drain();
    for (size_t i = 0; i < rig.log.count; i++) {
        enum adamem_station station = rig.log.steps[i].station;
        if (station == ADAMEM_STATION_READ || station == ADAMEM_STATION_WRITE) {
            order[length++] = (char)('a' + rig.log.steps[i].tag);
        }
    }
    order[length] = '\0';
    return order;
}

/* The mean time between the answers to `count` reads, spread over banks and rows. */
static double read_interval_ns(size_t count, uint32_t banks, bool fresh_rows, unsigned sectors)
{
    create();
    for (size_t i = 0; i < count; i++) {
        sender_load(&above, at((uint32_t)(i % banks), fresh_rows ? i / banks : 0), sectors);
    }
    rig_drain();
    size_t columns = log_count(&rig.log, ADAMEM_STATION_READ);
    uint64_t span_ps = log_nth(&rig.log, ADAMEM_STATION_READ, columns - 1)->time_ps -
                       log_nth(&rig.log, ADAMEM_STATION_READ, columns / 2 - 1)->time_ps;
    return (double)span_ps / 1000 / ((double)count / 2);
}

START_TEST(with_ecc_neighbours_share_one_read_of_their_check_bits)
{
    desc.ecc = 1;
    desc.ecc_bytes = 2 * LINE;
    create();
    ck_assert_uint_eq(read_ns(0, ALL_SECTORS), 15 + 14 + (1 + 4) * 2 + 50);
    ck_assert_uint_eq(read_ns(LINE, ALL_SECTORS), 14 + 4 * 2 + 50);
    ck_assert(counter("dram.ecc_columns") == 1 && counter("dram.read_bytes") == 2 * LINE);
}
END_TEST

START_TEST(with_ecc_a_write_reads_its_check_bits_and_any_partial_sector)
{
    desc.ecc = 1;
    desc.ecc_bytes = LINE;
    create();
    struct adamem_request write = line_request(ADAMEM_OP_STORE, 0, ALL_SECTORS);
    write.bytes[1] >>= _i;
    sender_time_ps(&above, write);
    ck_assert_uint_eq(counter("dram.ecc_columns"), 2 + _i);
}
END_TEST

START_TEST(a_line_takes_one_activate_and_four_columns)
{
    create();
    ck_assert_uint_eq(read_ns(at(3, 5), ALL_SECTORS), 15 + 14 + 4 * 2 + 50);
    ck_assert_uint_eq(above.requests[0].level, ADAMEM_LEVEL_DRAM);
    ck_assert_uint_eq(counter("dram.activates"), 1);
    ck_assert_uint_eq(counter("dram.column_reads"), 4);
    ck_assert_uint_eq(counter("dram.read_bytes"), LINE);
    ck_assert_uint_eq(log_nth(&rig.log, ADAMEM_STATION_ACTIVATE, 0)->index, 3);
}
END_TEST

START_TEST(an_open_row_saves_the_activate_and_a_conflict_adds_the_precharge)
{
    create();
    uint64_t closed_ns = read_ns(at(0, 0), 1);
    ck_assert_uint_le(read_ns(at(0, 0), 2), closed_ns - 15 + 1);
    uint64_t conflict_ns = read_ns(at(0, 1), 1);
    ck_assert(conflict_ns >= closed_ns + 16 && conflict_ns <= closed_ns + 16 + 1);
    ck_assert_uint_eq(counter("dram.row_hits"), 1);
}
END_TEST

START_TEST(an_idle_row_closes)
{
    create();
    uint64_t closed_ns = read_ns(at(0, 0), 1);
    for (uint64_t row = 0; row < 2; row++) {
        rig_advance(adamem_clock_now_ps(rig.clock) + 1000 * NS);
        uint64_t again_ns = read_ns(at(0, row), 1);
        ck_assert(again_ns >= closed_ns && again_ns <= closed_ns + 1);
    }
    ck_assert_uint_eq(counter("dram.activates"), 3);
}
END_TEST

START_TEST(an_open_row_streams_at_the_data_rate)
{
    ck_assert_double_eq_tol(read_interval_ns(64, 1, false, ALL_SECTORS), 4 * 2, 0.01);
}
END_TEST

START_TEST(one_bank_group_streams_at_ccd_long)
{
    desc.ccd_long_ns = 4;
    ck_assert_double_eq_tol(read_interval_ns(64, 1, false, 1), 4, 0.01);
}
END_TEST

START_TEST(alternate_bank_groups_hide_ccd_long)
{
    desc.ccd_long_ns = 4;
    ck_assert_double_eq_tol(read_interval_ns(128, 2, false, 1), 2, 0.1);
}
END_TEST

START_TEST(fresh_rows_of_one_bank_come_one_rc_apart)
{
    ck_assert_double_eq_tol(read_interval_ns(32, 1, true, 1), 50, 0.01);
}
END_TEST

START_TEST(fresh_rows_of_all_banks_come_one_rrd_apart)
{
    ck_assert_double_eq_tol(read_interval_ns(192, 16, true, 1), 5, 0.15);
}
END_TEST

START_TEST(four_activates_fit_a_window)
{
    desc.faw_ns = 40;
    ck_assert_double_eq_tol(read_interval_ns(192, 16, true, 1), 40.0 / 4, 0.3);
}
END_TEST

START_TEST(channels_work_in_parallel)
{
    desc.channels = 2;
    create();
    sender_load(&above, address_of(0, 0, 0), ALL_SECTORS);
    sender_load(&above, address_of(1, 0, 1), ALL_SECTORS);
    rig_drain();
    ck_assert_uint_eq(sender_span_ps(&above, 0), 0);
}
END_TEST

static void read_rows(const char *rows)
{
    create();
    for (; *rows != '\0'; rows++) {
        sender_load(&above, at(0, (uint64_t)(*rows - '0')), 1);
    }
}

START_TEST(the_open_row_goes_first_and_then_the_oldest)
{
    read_rows("012010");
    ck_assert_str_eq(service_order(), "adfbec");
    ck_assert_uint_eq(counter("dram.activates"), 3);
}
END_TEST

START_TEST(row_hits_cannot_starve_another_row)
{
    desc.max_row_hits = 3;
    read_rows("0100000");
    ck_assert_str_eq(service_order(), "acdbefg");
}
END_TEST

static const struct adamem_dram_entry *
pick_oldest(void *context, const struct adamem_dram_entry *oldest, uint64_t row, uint32_t streak)
{
    (void)row;
    (void)streak;
    ++*(int *)context;
    return oldest;
}

START_TEST(a_scheduler_of_ones_own_sets_the_order)
{
    int picks = 0;
    struct adamem_dram_scheduler in_order = {sizeof in_order, &picks, pick_oldest};
    desc.scheduler = &in_order;
    read_rows("012010");
    ck_assert_str_eq(service_order(), "abcdef");
    ck_assert_uint_eq(counter("dram.activates"), 6);
    ck_assert_int_gt(picks, 0);
}
END_TEST

START_TEST(reads_pass_writes_that_wait_for_their_batch)
{
    create();
    sender_store(&above, at(0, 0), 1);
    sender_load(&above, at(1, 0), 1);
    sender_store(&above, at(0, 0), 2);
    sender_load(&above, at(1, 0), 2);
    ck_assert_str_eq(service_order(), "bdac");
    ck_assert_uint_eq(counter("dram.write_bytes"), 2 * SECTOR);
}
END_TEST

START_TEST(a_lone_write_waits_no_longer_than_its_limit_while_reads_go_on)
{
    desc.write_wait_ns = 300;
    create();
    sender_load(&above, at(1, 0), ALL_SECTORS);
    size_t write = sender_store(&above, at(0, 0), 1);
    for (int i = 0; i < 200; i++) {
        sender_load(&above, at(1, 0), ALL_SECTORS);
    }
    rig_drain();
    ck_assert_uint_ge(above.answer_ps[write], 300 * NS);
    ck_assert_uint_le(above.answer_ps[write], 400 * NS);
}
END_TEST

START_TEST(writes_drain_in_batches)
{
    create();
    for (int i = 0; i < 64; i++) {
        sender_load(&above, at(1, 0), ALL_SECTORS);
        sender_store(&above, at(0, 0), ALL_SECTORS);
    }
    rig_drain();
    ck_assert_uint_eq(above.answered, 128);
    ck_assert_uint_gt(counter("dram.turnarounds"), 0);
    ck_assert_uint_le(counter("dram.turnarounds"), 2 * 64 / desc.write_batch);
}
END_TEST

START_TEST(a_full_queue_makes_the_sender_wait)
{
    desc.read_entries = 2;
    read_rows("012345");
    rig_advance(5 * NS);
    ck_assert(above.blocked);
    ck_assert_uint_lt(above.sent, 6);
    ck_assert_str_eq(service_order(), "abcdef");
}
END_TEST

START_TEST(a_refresh_stalls_a_read_for_the_rest_of_rfc)
{
    desc.refi_ns = 2000;
    create();
    uint64_t idle_ns = 15 + 14 + 2 + 50;
    uint64_t longest_ns = 0;
    size_t stalled = 0;
    /* Each read comes an interval and 10 ns after the last, and so they scan the interval. */
    for (uint64_t i = 1; i <= 200; i++) {
        rig_advance(i * 2010 * NS);
        uint64_t time_ns = read_ns(at(0, 0), 1);
        stalled += time_ns > idle_ns + 1;
        longest_ns = time_ns > longest_ns ? time_ns : longest_ns;
    }
    ck_assert(stalled >= 100 / 10 - 1 && stalled <= (100 + 16 + 15) / 10 + 1);
    ck_assert(longest_ns >= idle_ns + 100 - 10 && longest_ns <= idle_ns + 100 + 16 + 30);
}
END_TEST

START_TEST(an_idle_controller_counts_its_refreshes_without_events)
{
    desc.refi_ns = 2000;
    desc.channels = 2;
    create();
    read_ns(at(0, 0), 1);
    ck_assert_uint_eq(adamem_clock_next_event_ps(rig.clock), ADAMEM_NEVER);
    rig_advance(2000 * NS * 1000);
    ck_assert_double_eq_tol((double)counter("dram.refreshes"), 2 * 1000, 2.5);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, with_ecc_neighbours_share_one_read_of_their_check_bits);
    tcase_add_loop_test(tests, with_ecc_a_write_reads_its_check_bits_and_any_partial_sector, 0, 2);
    tcase_add_test(tests, a_line_takes_one_activate_and_four_columns);
    tcase_add_test(tests, an_open_row_saves_the_activate_and_a_conflict_adds_the_precharge);
    tcase_add_test(tests, an_idle_row_closes);
    tcase_add_test(tests, an_open_row_streams_at_the_data_rate);
    tcase_add_test(tests, one_bank_group_streams_at_ccd_long);
    tcase_add_test(tests, alternate_bank_groups_hide_ccd_long);
    tcase_add_test(tests, fresh_rows_of_one_bank_come_one_rc_apart);
    tcase_add_test(tests, fresh_rows_of_all_banks_come_one_rrd_apart);
    tcase_add_test(tests, four_activates_fit_a_window);
    tcase_add_test(tests, channels_work_in_parallel);
    tcase_add_test(tests, the_open_row_goes_first_and_then_the_oldest);
    tcase_add_test(tests, row_hits_cannot_starve_another_row);
    tcase_add_test(tests, a_scheduler_of_ones_own_sets_the_order);
    tcase_add_test(tests, reads_pass_writes_that_wait_for_their_batch);
    tcase_add_test(tests, a_lone_write_waits_no_longer_than_its_limit_while_reads_go_on);
    tcase_add_test(tests, writes_drain_in_batches);
    tcase_add_test(tests, a_full_queue_makes_the_sender_wait);
    tcase_add_test(tests, a_refresh_stalls_a_read_for_the_rest_of_rfc);
    tcase_add_test(tests, an_idle_controller_counts_its_refreshes_without_events);
}
