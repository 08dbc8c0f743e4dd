/* Whole kernels as people timed them on an RTX 4090, and the counters that they published. */
#include "probe.h"

#include <inttypes.h>

enum start {
    START_COLD,   /* under Nsight Compute */
    START_REPEAT, /* as the same launch left the caches */
    START_STREAM, /* the same where the arrays dwarf L2, so that it holds nothing of use */
    START_CLEAN,  /* after reading other memory */
    START_DIRTY   /* after writing it */
};

struct row {
    const char *name;
    const char *kernel;
    uint64_t n;
    unsigned block;
    enum start start;
    double sm_mhz; /* 0 where it was not recorded */
    double time_us;
    const char *source;
    /* Without --full only 1 / `part` of the kernel's warp-wide `loads` run. 0 always runs all. */
    unsigned part;
    uint64_t loads;
};

#define M (UINT64_C(1) << 20)

static const struct row rows[] = {
    {"vadd-1m", "vadd", M, 256, START_COLD, 0, 10.78, "RUN", 0, 0},
    {"vadd-64m", "vadd", 64 * M, 256, START_COLD, 2520, 821.2, "LOG", 4, 4 * M},
    {"copy-32m", "copy", 32 * M, 256, START_COLD, 2230, 242.21, "EPPIE", 0, 0},
    {"copy-stride32-32m", "copy_stride32", 32 * M, 256, START_COLD, 2230, 1480, "EPPIE", 12, M},
    {"vadd-16m-block32", "vadd", 16 * M, 32, START_REPEAT, 0, 257, "EPPIE", 4, M},
    {"vadd-16m", "vadd", 16 * M, 256, START_REPEAT, 0, 216, "EPPIE", 0, 0},
    {"copy-16m", "copy", 16 * M, 256, START_REPEAT, 0, 128, "EPPIE", 0, 0},
    {"copy-64m", "copy", 64 * M, 256, START_STREAM, 0, 582, "EPPIE", 8, 2 * M},
    {"scale-in-place-16m", "scale_in_place", 16 * M, 256, START_REPEAT, 0, 69, "EPPIE", 0, 0},
    {"transpose-naive-8192", "transpose_naive", 8192, 0, START_STREAM, 0, 1824, "EPPIE", 32, 2 * M},
    {"transpose-tiled-8192", "transpose_tiled", 8192, 0, START_STREAM, 0, 645, "EPPIE", 3, 2 * M},
    {"transpose-4rows-1024", "transpose_naive_4rows", 1024, 0, START_REPEAT, 0, 31.5, "SAMPLE", 0,
     0},
    {"pingpong-512k", "pingpong", M / 2, 256, START_DIRTY, 0, 82.5, "PING", 0, 0},
    {"pingpong-4m", "pingpong", 4 * M, 256, START_DIRTY, 0, 589.2, "PING", 8, 8 * M},
    {"pingpong-16m", "pingpong", 16 * M, 256, START_DIRTY, 0, 10480.5, "PING", 16, 32 * M},
    {"read-112mib-clean", "stream_read_mib", 112, 256, START_CLEAN, 2775, 126.98, "DIRTY", 0, 0},
    {"read-112mib-dirty", "stream_read_mib", 112, 256, START_DIRTY, 2775, 149.12, "DIRTY", 0, 0},
};

static struct launch launch_of(const struct row *row)
{
    struct launch launch = {.kernel = row->kernel};
    snprintf(launch.parameters, sizeof launch.parameters, "n=%" PRIu64 " block=%u", row->n,
             row->block);
    return launch;
}

static void prepare(struct lab *lab, const struct row *row)
{
    struct launch launch = launch_of(row);
    lab_start(lab, row->sm_mhz);
    if (row->start == START_REPEAT) {
        lab_launch(lab, &launch, NULL);
    } else if (row->start == START_STREAM) {
        lab_pollute(lab, true, true);
    } else if (row->start != START_COLD) {
        lab_pollute(lab, row->start == START_CLEAN, row->start == START_DIRTY);
    }
}

/* Runs the kernel's first part, and takes the rate of that part's second half for the rest. */
static double extrapolate_ns(struct lab *lab, const struct row *row)
{
    struct launch launch = launch_of(row);
    double loads = (double)row->loads / row->part;
    struct window window = {.counter = "l1.load_requests", .from = loads / 2, .to = loads};
    double part_ns = lab_launch(lab, &launch, &window);
    return part_ns + ((double)row->loads - loads) / window.per_ns;
}

/* Rows timed with events get no launch cost beyond the model's own, as in adamem_run. */
static void run_row(struct trial *trial)
{
    const struct row *row = &rows[trial->point];
    struct lab *lab = &trial->lab;
    struct launch launch = launch_of(row);
    bool extrapolated = row->part > 0 && !lab->full;
    prepare(lab, row);
    double time_ns = extrapolated ? extrapolate_ns(lab, row) : lab_launch(lab, &launch, NULL);
    /* The small vector add is the project's own example, and is held closer. */
    struct reading *reading = readings_add(&trial->readings, row->name, time_ns / 1000,
                                           row->time_us, "us", PERCENT(row == rows ? 10 : 20));
    reading->source = row->source;
    reading->weight = 1;
    reading->extrapolated = extrapolated;
}

static void name_row(const struct probe *probe, size_t point, char name[LABEL_BYTES])
{
    (void)probe;
    snprintf(name, LABEL_BYTES, "%s", rows[point].name);
}

static void summarise_rows(const struct probe *probe, struct readings *readings)
{
    (void)probe;
    readings_add_mean(readings, 7);
}

static void run_small_counters(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    struct launch launch = launch_of(&rows[0]);
    prepare(lab, &rows[0]);
    double time_ns = lab_launch(lab, &launch, NULL);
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
    const struct row *row = &rows[1];
    struct launch launch = launch_of(row);
    /* Once L2 is full, each further element adds its three floats to the traffic. */
    uint64_t n = lab->full ? row->n : row->n / row->part;
    snprintf(launch.parameters, sizeof launch.parameters, "n=%" PRIu64, n);
    prepare(lab, row);
    lab_launch(lab, &launch, NULL);
    double bytes = lab_counter(lab, "dram.read_bytes") + lab_counter(lab, "dram.write_bytes") +
                   (double)(3 * sizeof(float) * (row->n - n));
    readings_add(&trial->readings, "read and written", bytes / 1e6, 768.6, "MB", PERCENT(5))
        ->extrapolated = !lab->full;
}

/* Bytes an SM cycle, over a window of so many sectors. */
static double load_rate(struct lab *lab, const struct launch *launch, double sectors)
{
    struct window window = {.counter = "l1.load_sectors", .from = sectors / 2, .to = 1.5 * sectors};
    lab_launch(lab, launch, &window);
    return window.per_ns * SECTOR_BYTES / lab_cycles(lab, 1);
}

static void run_wide_loads(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    const struct launch l1 = {"wide_l1", ""};
    const struct launch l2 = {"wide_l2", "bytes=16MiB"};
    lab_start(lab, 0);
    readings_add(&trial->readings, "L1, one SM", load_rate(lab, &l1, 2e5), 121.2, "B/cycle",
                 PERCENT(8));
    lab_start(lab, 0);
    lab_touch(lab, ADAMEM_OP_LOAD, lab_first_array(lab, &l2), 16 * MIB);
    readings_add(&trial->readings, "L2, all SMs", load_rate(lab, &l2, 1e6), 1708, "B/cycle",
                 PERCENT(8));
}

static const struct probe probes[] = {
    {"kernel-times", "rtx4090", NULL, "whole kernels", .run = run_row, .points = TOOL_COUNT(rows),
     .name_point = name_row, .summarise = summarise_rows},
    {"vadd-counters", "rtx4090", "RUN", "the vector add of 2^20 floats", .run = run_small_counters},
    {"vadd-traffic", "rtx4090", "LOG", "DRAM traffic of the vector add of 2^26 floats",
     .run = run_large_counters},
    {"wide-loads", "rtx4090", "LUO", "bandwidth with 16 bytes a lane", .run = run_wide_loads},
};

const struct probe_group kernel_probes = {"kernels", probes, TOOL_COUNT(probes)};
