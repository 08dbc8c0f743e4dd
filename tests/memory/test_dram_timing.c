/* The controller's command log, under many kinds of traffic and timings, obeys every rule. */
#include "dram_checker.h"
#include "rigs/mock.h"

enum { REQUESTS = 1500, RANDOM_TIMINGS = 150, TIMINGS = 15 };
enum traffic { STREAM, RANDOM, MIXED_STREAM, MIXED_RANDOM, FEW_ROWS, BURSTS, TRAFFIC_KINDS };

static struct adamem_access next_access(enum traffic traffic, uint64_t index, uint64_t *state)
{
    struct adamem_access access = {.size = sizeof access, .tag = index, .sectors = ALL_SECTORS};
    if (traffic == STREAM || traffic == MIXED_STREAM) {
        access.address = index * LINE;
    } else {
        access.address = draw(state, 0, traffic == FEW_ROWS ? 31 : 1 << 20) * LINE;
        access.sectors = (uint32_t)draw(state, 1, ALL_SECTORS);
    }
    access.op = traffic >= MIXED_STREAM && one_in(state, 3) ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
    return access;
}

static double random_ns(uint64_t *state, uint64_t most_ns)
{
    return (double)draw(state, 1, most_ns * 100) / 100;
}

static void randomise(struct adamem_dram_desc *desc, uint64_t *state)
{
    double *const short_timings[] = {&desc->cl_ns,        &desc->cwl_ns,      &desc->rcd_read_ns,
                                     &desc->rcd_write_ns, &desc->rp_ns,       &desc->rrd_ns,
                                     &desc->wr_ns,        &desc->rtp_ns,      &desc->rtw_ns,
                                     &desc->wtr_short_ns, &desc->wtr_long_ns, &desc->ccd_long_ns};
    for (size_t i = 0; i < COUNT_OF(short_timings); i++) {
        *short_timings[i] = random_ns(state, one_in(state, 2) ? 4 : 30);
    }
    desc->ras_ns = random_ns(state, 60);
    desc->rc_ns = random_ns(state, 90);
    desc->faw_ns = random_ns(state, 60);
    desc->rfc_ns = random_ns(state, 300);
    desc->refi_ns = one_in(state, 5) ? 0 : 700 + random_ns(state, 4000);
    desc->refresh_phase = random_ns(state, 1) - 0.01;
    desc->row_idle_ns = random_ns(state, one_in(state, 2) ? 10 : 3000);
    desc->write_wait_ns = random_ns(state, 1000);
    desc->latency_ns = random_ns(state, 100);
    desc->data_rate_gbps = 4 + random_ns(state, 20);
    desc->channels = (uint32_t)draw(state, 1, 2);
    desc->banks = (uint32_t)draw(state, 1, 16);
    desc->bank_groups = (uint32_t)draw(state, 1, desc->banks);
    desc->read_entries = one_in(state, 5) ? 1 : (uint32_t)draw(state, 1, 64);
    desc->write_entries = one_in(state, 5) ? 1 : (uint32_t)draw(state, 1, 64);
    desc->write_batch = (uint32_t)draw(state, 1, desc->write_entries);
    desc->max_row_hits = (uint32_t)draw(state, 1, 20);
}

/* The data of a request's last column must have crossed the bus before it is answered. */
static void check_answers(const struct adamem_dram_desc *desc, const uint64_t *answer_ps,
                          uint64_t sectors)
{
    uint64_t columns = 0;
    for (const struct adamem_step *step = rig.log.steps; step < rig.log.steps + rig.log.count;
         step++) {
        if (step->station == ADAMEM_STATION_READ || step->station == ADAMEM_STATION_WRITE) {
            double after_ns = step->station == ADAMEM_STATION_READ ? desc->cl_ns + desc->latency_ns
                                                                   : desc->cwl_ns;
            double earliest_ps = (double)step->time_ps + 1000 * (after_ns + dram_burst_ns(desc));
            if (step->tag >= REQUESTS || (double)answer_ps[step->tag] + 3 < earliest_ps) {
                ck_abort_msg("request %llu is answered early", (unsigned long long)step->tag);
            }
            columns++;
        }
    }
    ck_assert_uint_eq(columns, sectors);
}

/* Sends as fast as the client takes, with pauses for BURSTS; returns the sectors sent. */
static uint64_t drive(struct adamem_client *client, enum traffic traffic, uint64_t state,
                      uint64_t *answer_ps)
{
    uint64_t sectors = 0;
    struct adamem_access access = next_access(traffic, 0, &state);
    for (size_t answered = 0; answered < REQUESTS;) {
        struct adamem_response response = {.size = sizeof response};
        if (adamem_client_pop(client, &response)) {
            answer_ps[response.tag] = response.time_ps;
            answered++;
        } else if (access.tag < REQUESTS && adamem_client_can_send(client, &access)) {
            must(adamem_client_send(client, &access, &rig.error));
            sectors += (uint64_t)__builtin_popcount(access.sectors);
            access = next_access(traffic, access.tag + 1, &state);
            if (traffic == BURSTS && one_in(&state, 4)) {
                uint64_t pause_ps = draw(&state, 0, NS << draw(&state, 0, 15));
                rig_advance(adamem_clock_now_ps(rig.clock) + pause_ps);
            }
        } else {
            rig_advance(adamem_clock_next_event_ps(rig.clock));
        }
    }
    return sectors;
}

static void run_and_check(const struct adamem_dram_desc *desc, enum traffic traffic, uint64_t seed)
{
    struct adamem_dram *dram = NULL;
    must(adamem_dram_create(desc, rig.clock, &dram, &rig.error));
    struct adamem_client *client = NULL;
    must(mock_client(adamem_dram_port(dram), NULL, TEST_MHZ, 256, &client));
    uint64_t answer_ps[REQUESTS] = {0};
    uint64_t sectors = drive(client, traffic, seed, answer_ps);
    rig_drain();
    dram_must_obey(desc, &rig.log);
    check_answers(desc, answer_ps, sectors);
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_ACTIVATE),
                      adamem_dram_counter(dram, "dram.activates"));
    adamem_client_destroy(client);
    adamem_dram_destroy(dram);
}

START_TEST(the_presets_timings_hold)
{
    run_and_check(rig.parts->dram, (enum traffic)_i, 0);
}
END_TEST

START_TEST(random_timings_hold)
{
    uint64_t state = (uint64_t)_i;
    struct adamem_dram_desc desc = *rig.parts->dram;
    randomise(&desc, &state);
    run_and_check(&desc, (enum traffic)(_i % TRAFFIC_KINDS), state);
}
END_TEST

/* So a controller that ignored any one of them would be caught by this traffic. */
START_TEST(each_timing_is_met_without_a_column_to_spare)
{
    struct adamem_dram_desc desc = *rig.parts->dram;
    const struct {
        const char *rule;
        double *time_ns;
    } timings[TIMINGS] = {{"RTW", &desc.cl_ns},
                          {"RTW", &desc.rtw_ns},
                          {"RCD read", &desc.rcd_read_ns},
                          {"RCD write", &desc.rcd_write_ns},
                          {"RP", &desc.rp_ns},
                          {"RAS", &desc.ras_ns},
                          {"RC", &desc.rc_ns},
                          {"RRD", &desc.rrd_ns},
                          {"FAW", &desc.faw_ns},
                          {"WR", &desc.wr_ns},
                          {"RTP", &desc.rtp_ns},
                          {"WTR short", &desc.wtr_short_ns},
                          {"WTR long", &desc.wtr_long_ns},
                          {"CCD long", &desc.ccd_long_ns},
                          {"RFC", &desc.rfc_ns}};
    /* In the preset other rules hide these, and a short run sees few refreshes and batches. */
    desc.rc_ns = 50;
    desc.faw_ns = 20;
    desc.ccd_long_ns = 1.5;
    desc.refi_ns = 2000;
    desc.write_batch = 4;
    run_and_check(&desc, MIXED_RANDOM, 0);
    *timings[_i].time_ns += dram_burst_ns(&desc);
    ck_assert_str_eq(dram_check(&desc, &rig.log).rule, timings[_i].rule);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, rig_open, rig_close);
    tcase_add_loop_test(tests, the_presets_timings_hold, 0, TRAFFIC_KINDS);
    tcase_add_loop_test(tests, random_timings_hold, 0, RANDOM_TIMINGS);
    tcase_add_loop_test(tests, each_timing_is_met_without_a_column_to_spare, 0, TIMINGS);
}
