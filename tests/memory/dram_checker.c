#include "dram_checker.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_BANKS = 64, FAW_ACTIVATES = 4 };

/* The log's times are clock edges rounded to picoseconds. */
static const double rounding_ns = 0.0021;
static const double long_ago_ns = -1e15;
/* JEDEC lets a controller owe this many refreshes. */
static const double postponed_refreshes = 8;

struct bank_history {
    bool open;
    uint64_t row;
    double activate_ns;
    double precharge_ns;
    double read_ns;
    double write_end_ns;
};

struct group_history {
    double column_ns;
    double write_end_ns;
};

struct checker {
    const struct adamem_dram_desc *desc;
    double burst_ns;
    double now_ns;
    const char *broken;
    struct bank_history banks[MAX_BANKS];
    struct group_history groups[MAX_BANKS];
    double activates_ns[FAW_ACTIVATES]; /* the latest first */
    double column_ns;
    double read_end_ns;
    double write_end_ns;
    double refresh_ns;
    double refreshes;
};

double dram_burst_ns(const struct adamem_dram_desc *desc)
{
    return desc->column_bytes * 8.0 / (desc->pins * desc->data_rate_gbps);
}

static void require(struct checker *checker, bool holds, const char *rule)
{
    if (!holds && checker->broken == NULL) {
        checker->broken = rule;
    }
}

/* Timings become whole clocks, and one that a rounding error puts just over need not gain one. */
static void require_gap(struct checker *checker, double earlier_ns, double gap_ns, const char *rule)
{
    require(checker, checker->now_ns + rounding_ns >= earlier_ns + gap_ns, rule);
}

static void close_row(struct checker *checker, struct bank_history *bank)
{
    require_gap(checker, bank->activate_ns, checker->desc->ras_ns, "RAS");
    require_gap(checker, bank->read_ns, checker->desc->rtp_ns, "RTP");
    require_gap(checker, bank->write_end_ns, checker->desc->wr_ns, "WR");
    bank->open = false;
    bank->precharge_ns = checker->now_ns;
}

static void check_activate(struct checker *checker, struct bank_history *bank, uint64_t row)
{
    const struct adamem_dram_desc *desc = checker->desc;
    require(checker, !bank->open, "activate of an open bank");
    require_gap(checker, checker->refresh_ns, desc->rfc_ns, "RFC");
    require_gap(checker, bank->precharge_ns, desc->rp_ns, "RP");
    require_gap(checker, bank->activate_ns, desc->rc_ns, "RC");
    require_gap(checker, checker->activates_ns[0], desc->rrd_ns, "RRD");
    require_gap(checker, checker->activates_ns[FAW_ACTIVATES - 1], desc->faw_ns, "FAW");
    for (int i = FAW_ACTIVATES - 1; i > 0; i--) {
        checker->activates_ns[i] = checker->activates_ns[i - 1];
    }
    checker->activates_ns[0] = checker->now_ns;
    bank->activate_ns = checker->now_ns;
    bank->open = true;
    bank->row = row;
}

static void check_read(struct checker *checker, struct bank_history *bank,
                       const struct group_history *group)
{
    const struct adamem_dram_desc *desc = checker->desc;
    require_gap(checker, bank->activate_ns, desc->rcd_read_ns, "RCD read");
    require_gap(checker, checker->write_end_ns, desc->wtr_short_ns, "WTR short");
    require_gap(checker, group->write_end_ns, desc->wtr_long_ns, "WTR long");
    bank->read_ns = checker->now_ns;
    checker->read_end_ns = checker->now_ns + desc->cl_ns + checker->burst_ns;
}

/* The latency of a write as the controller has it: rounded up, which brings its data later. */
static double rounded_up_ns(const struct checker *checker, double time_ns)
{
    double clock_ns = checker->burst_ns / 2;
    return ceil(time_ns / clock_ns - 1e-6) * clock_ns;
}

static void check_write(struct checker *checker, struct bank_history *bank,
                        struct group_history *group)
{
    const struct adamem_dram_desc *desc = checker->desc;
    double latency_ns = rounded_up_ns(checker, desc->cwl_ns);
    require_gap(checker, bank->activate_ns, desc->rcd_write_ns, "RCD write");
    require_gap(checker, checker->read_end_ns, desc->rtw_ns - latency_ns, "RTW");
    checker->write_end_ns = checker->now_ns + latency_ns + checker->burst_ns;
    group->write_end_ns = checker->write_end_ns;
    bank->write_end_ns = checker->write_end_ns;
}

static void check_column(struct checker *checker, const struct adamem_step *step)
{
    struct bank_history *bank = &checker->banks[step->index];
    struct group_history *group = &checker->groups[step->index % checker->desc->bank_groups];
    require(checker, bank->open, "column of a closed bank");
    require(checker, bank->row == step->row, "column of another row");
    require_gap(checker, checker->column_ns, checker->burst_ns, "CCD short");
    require_gap(checker, group->column_ns, checker->desc->ccd_long_ns, "CCD long");
    if (step->station == ADAMEM_STATION_READ) {
        check_read(checker, bank, group);
    } else {
        check_write(checker, bank, group);
    }
    checker->column_ns = checker->now_ns;
    group->column_ns = checker->now_ns;
}

/* The step stands for a precharge of all banks RP earlier, then `count` refreshes. */
static void check_refresh(struct checker *checker, uint32_t count)
{
    const struct adamem_dram_desc *desc = checker->desc;
    double refresh_ns = checker->now_ns;
    require(checker, desc->refi_ns > 0 && count > 0, "refresh that is not due");
    require_gap(checker, checker->refresh_ns, desc->rfc_ns, "RFC");
    for (struct bank_history *bank = checker->banks; bank < checker->banks + desc->banks; bank++) {
        checker->now_ns = refresh_ns;
        require_gap(checker, bank->precharge_ns, desc->rp_ns, "RP");
        checker->now_ns = refresh_ns - desc->rp_ns;
        if (bank->open) {
            close_row(checker, bank);
        }
    }
    checker->now_ns = refresh_ns;
    require_gap(checker, 0, (checker->refreshes - 1) * desc->refi_ns, "refresh that is not due");
    checker->refreshes += count;
    checker->refresh_ns = refresh_ns + (count - 1) * desc->refi_ns;
}

static void check_command(struct checker *checker, const struct adamem_step *step)
{
    checker->now_ns = (double)step->time_ps / 1000;
    if (step->station == ADAMEM_STATION_REFRESH) {
        check_refresh(checker, step->count);
        return;
    }
    if (step->index >= checker->desc->banks) {
        require(checker, false, "no such bank");
        return;
    }
    if (checker->desc->refi_ns > 0) {
        double due = checker->now_ns / rounded_up_ns(checker, checker->desc->refi_ns);
        require(checker, due - checker->refreshes <= postponed_refreshes + 1, "REFI");
    }
    struct bank_history *bank = &checker->banks[step->index];
    if (step->station == ADAMEM_STATION_ACTIVATE) {
        check_activate(checker, bank, step->row);
    } else if (step->station == ADAMEM_STATION_PRECHARGE) {
        require(checker, bank->open, "precharge of a closed bank");
        close_row(checker, bank);
    } else {
        check_column(checker, step);
    }
}

static void start(struct checker *checker, const struct adamem_dram_desc *desc)
{
    const double never = long_ago_ns;
    *checker = (struct checker){.desc = desc,
                                .burst_ns = dram_burst_ns(desc),
                                .activates_ns = {never, never, never, never},
                                .column_ns = never,
                                .read_end_ns = never,
                                .write_end_ns = never,
                                .refresh_ns = never};
    for (int i = 0; i < MAX_BANKS; i++) {
        checker->banks[i] = (struct bank_history){false, 0, never, never, never, never};
        checker->groups[i] = (struct group_history){never, never};
    }
}

struct dram_verdict dram_check(const struct adamem_dram_desc *desc, const struct step_log *log)
{
    for (uint32_t channel = 0; channel < desc->channels; channel++) {
        struct checker checker;
        start(&checker, desc);
        for (size_t i = 0; i < log->count; i++) {
            const struct adamem_step *step = &log->steps[i];
            if (step->station < ADAMEM_STATION_PRECHARGE ||
                step->station > ADAMEM_STATION_REFRESH || step->unit != desc->controller) {
                continue;
            }
            require(&checker, step->channel < desc->channels, "no such channel");
            if (step->channel == channel) {
                check_command(&checker, step);
            }
            if (checker.broken != NULL) {
                return (struct dram_verdict){checker.broken, *step};
            }
        }
    }
    return (struct dram_verdict){.rule = ""};
}

void dram_must_obey(const struct adamem_dram_desc *desc, const struct step_log *log)
{
    struct dram_verdict verdict = dram_check(desc, log);
    ck_assert_msg(*verdict.rule == '\0', "%s is broken by the %s at %.3f ns, channel %u, bank %u",
                  verdict.rule, adamem_station_name(verdict.step.station),
                  (double)verdict.step.time_ps / 1000, verdict.step.channel, verdict.step.index);
}
