/* Whole kernels as people timed them, and the counters that they published. */
#include "probe.h"

/* What docs/accuracy.md promises of the mean error, in percent. */
#define KERNEL_MEAN_PERCENT 5
#define VARIED_MEAN_PERCENT 7

static void prepare_l2(struct lab *lab, const struct launch *launch, enum before before)
{
    if (before == BEFORE_REPEAT) {
        lab_launch(lab, launch, NULL);
    } else if (before == BEFORE_ARRAYS) {
        lab_touch_arrays(lab, launch);
    } else if (before != BEFORE_COLD) {
        lab_pollute(lab, before == BEFORE_TRIAD ? 3 : before != BEFORE_WRITE,
                    before != BEFORE_READ);
    }
}

/* The time of the launches that were timed, scaled up to the size that was measured. */
static double timed_ns(struct lab *lab, const struct launch *launch, const struct row *row)
{
    struct times times = lab_launch(lab, launch, NULL);
    if (times.count < (row->timed == TIMED_LAST ? 1U : 2U)) {
        lab_fail(lab, "%s has too few launches for this row", row->kernel);
    }
    if (row->timed == TIMED_DIFFERENCE) {
        return (times.last_ns - times.previous_ns) * row->scale;
    }
    bool both = row->timed == TIMED_LAST_TWO;
    double time_ns = row->timed == TIMED_SECOND ? times.second_ns
                                                : times.last_ns + (both ? times.previous_ns : 0);
    double overhead_ns = (1 + both) * lab_number(lab, "gpu.launch_overhead_ns");
    return overhead_ns + (time_ns - overhead_ns) * row->scale;
}

/* Rows timed with events get no launch cost beyond the model's own, as in adamem_run. */
static void run_row(struct trial *trial)
{
    const struct row *row = trial->row;
    struct lab *lab = &trial->lab;
    struct launch launch = {row->kernel, row->params, row->folder};
    lab_set(lab, row->set);
    lab_start(lab);
    prepare_l2(lab, &launch, row->before);
    lab->estimates = row->may_estimate && !lab->full;
    double time_ns = 0;
    if (*row->less) {
        char *parameters = tool_format("%s %s", row->params, row->less);
        time_ns -= timed_ns(lab, &(struct launch){row->kernel, parameters, row->folder}, row);
        free(parameters);
    }
    time_ns += timed_ns(lab, &launch, row);
    readings_add_row(trial, NULL, row->factor * pow(time_ns, row->power), row->unit,
                     row->tolerance > 0 ? PERCENT(row->tolerance) : REPORTED)
        ->extrapolated = lab->estimates;
}

static void summarise_rows(const struct probe *probe, struct readings *readings)
{
    const double *limit = probe->data;
    readings_add_mean(readings, limit ? WITHIN(*limit) : REPORTED);
}

static void run_small_counters(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    lab_start(lab);
    double time_ns =
        lab_launch(lab, &(struct launch){"vadd.kernel", "n=1<<20", NULL}, NULL).last_ns;
    double active_cycles = lab_cycles(lab, time_ns - lab_number(lab, "gpu.launch_overhead_ns"));
    double slots = lab_number(lab, "sm.count") * lab_number(lab, "sm.sub_partitions") *
                   lab_number(lab, "sm.warp_slots");
    readings_add(out, "read from DRAM", lab_counter(lab, "dram.read_bytes") / 1e6, 8.4, "MB",
                 PERCENT(1));
    readings_add(out, "written to DRAM", lab_counter(lab, "dram.write_bytes") / 1e6, 0, "MB",
                 EXACT);
    readings_add(out, "achieved occupancy",
                 100 * lab_counter(lab, "sm.warp_cycles") / (slots * active_cycles), 82.77, "%",
                 PERCENT(5));
}

static void run_large_counters(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    lab_set(lab, "sm.clock_mhz=2520");
    lab_start(lab);
    lab->estimates = !lab->full;
    double bytes =
        lab_launch(lab, &(struct launch){"vadd.kernel", "n=1<<26", NULL}, NULL).dram_bytes;
    readings_add(&trial->readings, "read and written", bytes / 1e6, 768.6, "MB", PERCENT(5))
        ->extrapolated = !lab->full;
}

/* Bytes an SM cycle, over a window of so many sectors, with the array in L2. */
static double load_rate(struct lab *lab, const char *kernel, double sectors)
{
    const struct launch launch = {kernel, "", NULL};
    struct window window = {.counter = "l1.load_sectors", .from = sectors / 2, .to = 1.5 * sectors};
    lab_start(lab);
    lab_touch_arrays(lab, &launch);
    lab_launch(lab, &launch, &window);
    return window.per_ns * SECTOR_BYTES / lab_cycles(lab, 1);
}

static void run_wide_loads(struct trial *trial)
{
    readings_add(&trial->readings, "L1, one SM", load_rate(&trial->lab, "wide_l1.kernel", 2e5),
                 121.2, "B/cycle", PERCENT(8));
    readings_add(&trial->readings, "L2, all SMs", load_rate(&trial->lab, "wide_l2.kernel", 1e6),
                 1708, "B/cycle", PERCENT(8));
}

const struct probe kernel_probes[] = {
    {"kernel-times", "rtx4090", NULL, "streams, copies and transposes", run_row, summarise_rows,
     .data = &(const double){KERNEL_MEAN_PERCENT}},
    {"vadd-counters", "rtx4090", "RUN", "the vector add of 2^20 floats", .run = run_small_counters},
    {"vadd-traffic", "rtx4090", "LOG", "DRAM traffic of the vector add of 2^26 floats",
     .run = run_large_counters},
    {"wide-loads", "rtx4090", "LUO", "bandwidth with 16 bytes a lane", .run = run_wide_loads},
    {0},
};

const struct probe varied_probes[] = {
    {"varied", NULL, NULL, "kernels of many kinds", run_row, summarise_rows,
     .data = &(const double){VARIED_MEAN_PERCENT}},
    {0},
};

const struct probe own_probes[] = {
    {"own", NULL, NULL, "the rows of --rows", run_row, .summarise = summarise_rows},
    {0},
};
