/* The checker itself: it must pass a command that is on time, and catch one that is early. */
#include "dram_checker.h"

#include <stdlib.h>
#include <string.h>

/* A column takes 2 ns. Banks 0 and 4 share a group. */
static const struct adamem_dram_desc timings = {.channels = 2,
                                                .banks = 8,
                                                .bank_groups = 4,
                                                .pins = 16,
                                                .column_bytes = 32,
                                                .data_rate_gbps = 8,
                                                .cl_ns = 14,
                                                .cwl_ns = 4,
                                                .rcd_read_ns = 15,
                                                .rcd_write_ns = 9,
                                                .rp_ns = 16,
                                                .ras_ns = 30,
                                                .rc_ns = 50,
                                                .rrd_ns = 5,
                                                .faw_ns = 28,
                                                .wr_ns = 17,
                                                .rtp_ns = 3,
                                                .wtr_short_ns = 6,
                                                .wtr_long_ns = 8,
                                                .rtw_ns = 1,
                                                .ccd_long_ns = 4,
                                                .refi_ns = 1000,
                                                .rfc_ns = 100};

/*
 * Commands are Activate, Precharge, Read, Write or reFresh, then the bank (of a refresh, the
 * count), "@" and nanoseconds. "r" reads another row. The last command comes just in time.
 */
static const struct {
    const char *rule;
    const char *commands;
} tight[] =
    {
        {"RCD read", "A0@0 R0@15"},
        {"RCD write", "A0@0 W0@9"},
        {"RAS", "A0@0 P0@30"},
        {"RAS", "A0@990 F1@1036"},
        {"RTP", "A0@0 R0@40 P0@43"},
        {"RTP", "A0@0 R0@1000 F1@1019"},
        {"WR", "A0@0 W0@20 P0@43"},
        {"WR", "A0@0 W0@1000 F1@1039"},
        {"RP", "A0@0 P0@60 A0@76"},
        {"RP", "A0@0 P0@1000 F1@1016"},
        {"RC", "A0@0 P0@30 A0@50"},
        {"RRD", "A0@0 A1@5"},
        {"FAW", "A0@0 A1@5 A2@10 A3@15 A4@28"},
        {"CCD short", "A0@0 A1@5 R0@20 R1@22"},
        {"CCD short", "A0@0 A1@5 W0@20 W1@22"},
        {"CCD long", "A0@0 A4@5 R0@20 R4@24"},
        {"CCD long", "A0@0 W0@20 W0@24"},
        {"WTR short", "A0@0 A1@5 W0@20 R1@32"},
        {"WTR long", "A0@0 A4@5 W0@20 R4@34"},
        {"RTW", "A0@0 A1@5 R0@20 W1@33"},
        {"RFC", "F1@1000 A0@1100"},
        {"RFC", "F3@1000 A0@3100"},
        {"RFC", "F1@1000 F1@1100"},
        {"refresh that is not due", "F1@0 F1@500 F1@1000"},
},
  wrong[] = {
      {"activate of an open bank", "A0@0 A0@100"},
      {"precharge of a closed bank", "P0@0"},
      {"column of a closed bank", "R0@100"},
      {"column of a closed bank", "A0@0 P0@30 W0@100"},
      {"column of a closed bank", "A0@0 F1@1000 R0@1200"},
      {"column of another row", "A0@0 r0@100"},
      {"no such bank", "A8@0"},
      {"REFI", "F1@1000 A0@10001"},
};

static struct step_log parse(const char *commands)
{
    static const char letters[] = "PARWF";
    struct step_log log = {0};
    for (char *next = (char *)commands; *next != '\0'; next += *next == ' ') {
        char letter = *next;
        struct adamem_step step = {.row = letter == 'r'};
        step.station = ADAMEM_STATION_PRECHARGE +
                       (unsigned)(strchr(letters, letter == 'r' ? 'R' : letter) - letters);
        *(letter == 'F' ? &step.count : &step.index) = (uint32_t)strtoul(next + 1, &next, 10);
        step.time_ps = strtoul(next + 1, &next, 10) * NS;
        log_append(&log, &step);
    }
    return log;
}

START_TEST(a_command_passes_on_time_and_fails_10_ps_early)
{
    struct step_log log = parse(tight[_i].commands);
    ck_assert_str_eq(dram_check(&timings, &log).rule, "");
    log.steps[log.count - 1].time_ps -= 10;
    ck_assert_str_eq(dram_check(&timings, &log).rule, tight[_i].rule);
    log_free(&log);
}
END_TEST

START_TEST(a_command_in_the_wrong_state_fails)
{
    struct step_log log = parse(wrong[_i].commands);
    ck_assert_str_eq(dram_check(&timings, &log).rule, wrong[_i].rule);
    log_free(&log);
}
END_TEST

START_TEST(each_channel_is_checked_on_its_own)
{
    struct step_log log = parse("A0@0 A1@1");
    log.steps[1].channel = 1;
    ck_assert_str_eq(dram_check(&timings, &log).rule, "");
    log.steps[0].channel = 1;
    ck_assert_str_eq(dram_check(&timings, &log).rule, "RRD");
    log.steps[0].channel = 2;
    ck_assert_str_eq(dram_check(&timings, &log).rule, "no such channel");
    log_free(&log);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_command_passes_on_time_and_fails_10_ps_early, 0, COUNT_OF(tight));
    tcase_add_loop_test(tests, a_command_in_the_wrong_state_fails, 0, COUNT_OF(wrong));
    tcase_add_test(tests, each_channel_is_checked_on_its_own);
}
