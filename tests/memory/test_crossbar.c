/* The crossbar, with a mock sender at each input and a mock memory at each output. */
#include "rigs/mock.h"

#include <adamem/crossbar.h>

enum { INPUTS = 4, OUTPUTS = 3, REQUEST_NS = 20, RESPONSE_NS = 30, BELOW_NS = 10, BURST = 33 };

static struct adamem_crossbar_desc desc;
static struct adamem_crossbar *crossbar;
static struct mock_sender above[INPUTS];
static struct mock_memory below[OUTPUTS];
static const struct adamem_port *ports[OUTPUTS];

static void set_up(void)
{
    rig_open();
    for (size_t i = 0; i < OUTPUTS; i++) {
        memory_init(&below[i], BELOW_NS * NS);
        ports[i] = &below[i].port;
    }
    desc = (struct adamem_crossbar_desc){.size = sizeof desc,
                                         .inputs = INPUTS,
                                         .outputs = OUTPUTS,
                                         .groups = 2,
                                         .input_clock_mhz = TEST_MHZ,
                                         .clock_mhz = TEST_MHZ,
                                         .sector_bytes = SECTOR,
                                         .requests_per_cycle = 2,
                                         .bytes_per_cycle = 32,
                                         .group_bytes_per_cycle = 256,
                                         .input_entries = 4,
                                         .output_entries = 64,
                                         .request_cycles = REQUEST_NS,
                                         .response_cycles = RESPONSE_NS,
                                         .map = rig.parts->map,
                                         .below = ports};
}

static void tear_down(void)
{
    adamem_crossbar_destroy(crossbar);
    rig_close();
}

static void create(void)
{
    must(adamem_crossbar_create(&desc, rig.clock, &crossbar, &rig.error));
    for (uint32_t i = 0; i < INPUTS; i++) {
        sender_init(&above[i], adamem_crossbar_port(crossbar, i));
    }
}

static uint32_t output_of(uint64_t address)
{
    struct adamem_location place = {.size = sizeof place};
    adamem_map_decode(desc.map, address, &place);
    return place.slice % OUTPUTS;
}

static void burst(size_t input, enum adamem_op op, unsigned sectors, uint32_t output)
{
    uint64_t address = 0;
    while (output_of(address) != output) {
        address += LINE;
    }
    for (int i = 0; i < BURST; i++) {
        sender_send(&above[input], line_request(op, address, sectors));
    }
}

static uint64_t arrival_span_ns(const struct mock_memory *memory)
{
    return (memory->seen[memory->count - 1].time_ps - memory->seen[0].time_ps) / NS;
}

START_TEST(a_request_reaches_its_slice_and_the_answer_its_sender)
{
    create();
    for (uint64_t i = 0; i < 120; i++) {
        sender_load(&above[i % INPUTS], i * 5 * LINE, 1);
    }
    rig_drain();
    for (uint32_t output = 0; output < OUTPUTS; output++) {
        ck_assert_uint_gt(below[output].count, 0);
        for (size_t i = 0; i < below[output].count; i++) {
            ck_assert_uint_eq(output_of(below[output].seen[i].address), output);
        }
    }
    for (size_t input = 0; input < INPUTS; input++) {
        ck_assert_uint_eq(above[input].answered, 120 / INPUTS);
    }
    ck_assert_ptr_null(adamem_crossbar_port(crossbar, INPUTS));
}
END_TEST

START_TEST(a_round_trip_takes_both_latencies_by_the_crossbars_clock)
{
    desc.clock_mhz = TEST_MHZ / _i;
    create();
    uint64_t time_ns = sender_time_ps(&above[0], line_request(ADAMEM_OP_LOAD, 0, 1)) / NS;
    uint64_t expected_ns = (uint64_t)_i * (REQUEST_NS + RESPONSE_NS) + BELOW_NS;
    ck_assert_uint_ge(time_ns, expected_ns);
    ck_assert_uint_le(time_ns, expected_ns + 2 * (uint64_t)_i);
}
END_TEST

START_TEST(an_input_takes_two_requests_a_cycle)
{
    create();
    burst(0, ADAMEM_OP_LOAD, 1, 0);
    rig_drain();
    uint64_t span_ps = log_nth(&rig.log, ADAMEM_STATION_CROSSBAR, BURST - 1)->time_ps -
                       log_nth(&rig.log, ADAMEM_STATION_CROSSBAR, 0)->time_ps;
    ck_assert_uint_eq(span_ps, (BURST - 1) / 2 * NS);
}
END_TEST

START_TEST(store_data_leaves_at_the_inputs_width)
{
    create();
    burst(0, ADAMEM_OP_STORE, ALL_SECTORS, 0);
    rig_drain();
    ck_assert_uint_eq(arrival_span_ns(&below[0]), (BURST - 1) * 4);
    ck_assert_uint_eq(adamem_crossbar_counter(crossbar, "crossbar.request_bytes"), BURST * LINE);
    ck_assert_uint_eq(adamem_crossbar_counter(crossbar, "crossbar.response_bytes"), 0);
}
END_TEST

START_TEST(load_data_returns_at_the_inputs_width)
{
    create();
    burst(0, ADAMEM_OP_LOAD, 0x7, 0);
    rig_drain();
    ck_assert_uint_eq(sender_span_ps(&above[0], 0), (BURST - 1) * 3 * NS);
    ck_assert_uint_eq(adamem_crossbar_counter(crossbar, "crossbar.response_bytes"),
                      BURST * 3 * SECTOR);
}
END_TEST

/* Input 2 is in input 0's group, and input 1 is not. */
START_TEST(only_inputs_of_one_group_share_its_port)
{
    desc.group_bytes_per_cycle = 32;
    create();
    burst(0, ADAMEM_OP_LOAD, ALL_SECTORS, 0);
    burst((size_t)_i, ADAMEM_OP_LOAD, ALL_SECTORS, 1);
    rig_drain();
    ck_assert_double_eq_tol((double)sender_span_ps(&above[_i], 0) / NS, (BURST - 1) * 4 * _i, 9);
}
END_TEST

START_TEST(a_groups_stores_take_a_flit_more_than_their_sectors)
{
    desc.store_flits_per_cycle = 1;
    create();
    burst(0, ADAMEM_OP_STORE, ALL_SECTORS, 0);
    burst((size_t)_i, ADAMEM_OP_STORE, ALL_SECTORS, 1);
    rig_drain();
    ck_assert_double_eq_tol((double)arrival_span_ns(&below[1]), (BURST - 1) * 5 * _i, 11);
    ck_assert_uint_eq(adamem_crossbar_counter(crossbar, "crossbar.store_flits"), 2 * BURST * 5);
}
END_TEST

START_TEST(a_blocked_slice_fills_its_queue_and_then_stalls_the_sender)
{
    desc.output_entries = 8;
    create();
    below[0].refuses = true;
    burst(0, ADAMEM_OP_LOAD, 1, 0);
    rig_drain();
    ck_assert(above[0].blocked);
    ck_assert_uint_ge(above[0].sent, desc.output_entries);
    ck_assert_uint_le(above[0].sent, 1 + desc.output_entries + desc.input_entries + 1);
    memory_open(&below[0]);
    rig_drain();
    ck_assert_uint_eq(above[0].answered, BURST);
    for (size_t i = 0; i < BURST; i++) {
        ck_assert_uint_eq(below[0].seen[i].tag, i);
    }
}
END_TEST

START_TEST(a_blocked_slice_holds_up_only_the_inputs_that_want_it)
{
    desc.output_entries = 1;
    create();
    below[0].refuses = true;
    burst(0, ADAMEM_OP_LOAD, 1, 0);
    burst(0, ADAMEM_OP_LOAD, 1, 1);
    burst(1, ADAMEM_OP_LOAD, 1, 1);
    rig_drain();
    ck_assert_uint_eq(above[0].answered, 0);
    ck_assert_uint_eq(above[1].answered, BURST);
}
END_TEST

START_TEST(inputs_that_wait_for_one_slice_take_turns)
{
    desc.output_entries = 1;
    create();
    for (size_t input = 0; input < INPUTS; input++) {
        burst(input, ADAMEM_OP_LOAD, 1, 0);
    }
    rig_drain();
    uint64_t first_done_ps = above[0].answer_ps[BURST - 1];
    for (size_t input = 1; input < INPUTS; input++) {
        ck_assert_uint_lt(above[input].answer_ps[BURST / 2], first_done_ps);
    }
}
END_TEST

START_TEST(a_request_stamped_with_a_later_time_holds_up_no_other_input)
{
    desc.output_entries = 1;
    create();
    struct adamem_request late = line_request(ADAMEM_OP_LOAD, 0, 1);
    late.time_ps = 1000 * NS;
    sender_send(&above[0], late);
    sender_load(&above[2], 0, 1);
    rig_drain();
    ck_assert_uint_eq(above[2].answer_ps[0], (REQUEST_NS + BELOW_NS + RESPONSE_NS) * NS);
    ck_assert_uint_eq(above[0].answer_ps[0], above[2].answer_ps[0] + 1000 * NS);
}
END_TEST

START_TEST(a_credit_takes_the_round_trip_to_come_back)
{
    desc.output_entries = 1;
    create();
    burst(0, ADAMEM_OP_LOAD, 1, 0);
    rig_drain();
    ck_assert_uint_eq(arrival_span_ns(&below[0]), (BURST - 1) * (REQUEST_NS + RESPONSE_NS));
}
END_TEST

START_TEST(a_store_takes_more_credits_than_a_load)
{
    desc.output_entries = desc.store_credits = 4;
    create();
    burst(0, ADAMEM_OP_STORE, 1, 0);
    rig_drain();
    ck_assert_uint_eq(arrival_span_ns(&below[0]), (BURST - 1) * (REQUEST_NS + RESPONSE_NS));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, a_request_reaches_its_slice_and_the_answer_its_sender);
    tcase_add_loop_test(tests, a_round_trip_takes_both_latencies_by_the_crossbars_clock, 1, 3);
    tcase_add_test(tests, an_input_takes_two_requests_a_cycle);
    tcase_add_test(tests, store_data_leaves_at_the_inputs_width);
    tcase_add_test(tests, load_data_returns_at_the_inputs_width);
    tcase_add_loop_test(tests, only_inputs_of_one_group_share_its_port, 1, 3);
    tcase_add_loop_test(tests, a_groups_stores_take_a_flit_more_than_their_sectors, 1, 3);
    tcase_add_test(tests, a_store_takes_more_credits_than_a_load);
    tcase_add_test(tests, a_blocked_slice_fills_its_queue_and_then_stalls_the_sender);
    tcase_add_test(tests, a_blocked_slice_holds_up_only_the_inputs_that_want_it);
    tcase_add_test(tests, inputs_that_wait_for_one_slice_take_turns);
    tcase_add_test(tests, a_request_stamped_with_a_later_time_holds_up_no_other_input);
    tcase_add_test(tests, a_credit_takes_the_round_trip_to_come_back);
}
