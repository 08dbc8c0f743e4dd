/*
 * Latency and bandwidth curves. The measured ones have 31 to 204 points. In data/curves.csv they
 * are thinned, most of all on their plateaus, and each point is weighted by how many measured
 * points lie nearest to it, so that the mean error estimates that of the whole curve.
 */
#include "probe.h"
#include "walk.h"

#define HPMLL_CLOCK "sm.clock_mhz=2235"
#define RRZE_CLOCK "sm.clock_mhz=2490"
#define CURVE_MEAN_PERCENT 8
#define L1_KNEE_PERCENT 10
#define L2_KNEE_PERCENT 15
#define PARAMETER_BYTES 96

/* What a block of data/l2_bw.kernel reads. */
#define PIECES 32
#define PIECE_BYTES (16 * KIB)

/* The step between two plateaus, given by a point on each. */
struct knee {
    const char *label; /* NULL for none */
    double from_x;
    double to_x;
    double percent; /* its tolerance; 0 for none */
};

struct curve {
    const char *x_unit;
    const char *unit;
    const char *clock;
    double (*measure)(struct lab *lab, double x);
    struct knee knees[2];
};

static double measure_latency(struct lab *lab, double kib)
{
    double hop_ns = walk_footprint_ns(lab, (uint64_t)(kib * KIB));
    return lab_cycles(lab, hop_ns);
}

/* In GB/s, while the SMs ask for the bytes between `from` and `to`. */
static double bandwidth(struct lab *lab, const struct launch *launch, const char *sectors,
                        double from_bytes, double to_bytes)
{
    struct window window = {
        .counter = sectors, .from = from_bytes / SECTOR_BYTES, .to = to_bytes / SECTOR_BYTES};
    lab_launch(lab, launch, &window);
    return window.per_ns * SECTOR_BYTES;
}

static double measure_cache_bw(struct lab *lab, double kib)
{
    double sms = lab_number(lab, "sm.count");
    char parameters[PARAMETER_BYTES];
    snprintf(parameters, sizeof parameters, "kib=%.0f sms=%.0f", kib, sms);
    const struct launch launch = {"cache_bw.kernel", parameters, NULL};
    lab_touch(lab, ADAMEM_OP_LOAD, BUFFER_ADDRESS, (uint64_t)kib * KIB);
    /* A buffer that L1 might hold gets a lap to warm it, and is timed over two more. */
    bool small = kib <= 256;
    double from = sms * KIB * (small ? fmax(1.25 * kib, 64) : 64);
    double length = sms * KIB * (small ? fmax(2 * kib, 64) : 192);
    return bandwidth(lab, &launch, "l1.load_sectors", from, from + length);
}

/* Touches the two laps that would have come before the kernel's staggered start, in their order. */
static void warm_l2_bw(struct lab *lab, uint64_t chunks, uint64_t sms)
{
    /* Counting from this many blocks earlier on each SM, which is a whole number of laps. */
    uint64_t origin = 2 * chunks * PIECES;
    for (uint64_t step = origin - origin / sms; step < origin; step++) {
        for (uint64_t sm = 0; sm < sms; sm++) {
            uint64_t position = step + PIECES - 1 - PIECES * sm / sms;
            uint64_t chunk = (position / PIECES * sms + sm) % chunks;
            lab_touch(lab, ADAMEM_OP_LOAD,
                      BUFFER_ADDRESS + (position % PIECES * chunks + chunk) * PIECE_BYTES,
                      PIECE_BYTES);
        }
    }
}

static double measure_l2_bw(struct lab *lab, double kib)
{
    uint64_t bytes = (uint64_t)kib * KIB;
    uint64_t chunks = bytes / (PIECES * PIECE_BYTES);
    uint64_t sms = (uint64_t)lab_number(lab, "sm.count");
    char parameters[PARAMETER_BYTES];
    snprintf(parameters, sizeof parameters, "chunks=%u sms=%u", (unsigned)chunks, (unsigned)sms);
    const struct launch launch = {"l2_bw.kernel", parameters, NULL};
    /* Beyond twice L2's size nothing would hit, so a cold start is the same. */
    if (bytes <= lab_l2_bytes(lab)) {
        lab_touch(lab, ADAMEM_OP_LOAD, BUFFER_ADDRESS, bytes);
    } else if (bytes <= 2 * lab_l2_bytes(lab)) {
        warm_l2_bw(lab, chunks, sms);
    }
    double wave = (double)(sms * PIECES * PIECE_BYTES);
    return bandwidth(lab, &launch, "l1.load_sectors", wave / 8, wave * 5 / 8);
}

/* The benchmark ran one block on each SM below 128 threads and at 160, and otherwise two. */
static double measure_stream(struct lab *lab, double threads, bool reads, bool writes)
{
    double resident = threads < 128 || threads == 160 ? 1 : 2;
    char parameters[PARAMETER_BYTES];
    snprintf(parameters, sizeof parameters, "reads=%d writes=%d block=%.0f resident=%.0f", reads,
             writes, threads / resident, resident);
    const struct launch launch = {"stream.kernel", parameters, NULL};
    if (writes) {
        lab_pollute(lab, reads, writes);
    }
    /* Stores run ahead of DRAM until every queue on the way is full. */
    const char *sectors = reads ? "l1.load_sectors" : "l1.store_sectors";
    return (reads + writes) * bandwidth(lab, &launch, sectors, writes ? 12 * MIB : 2 * MIB,
                                        writes ? 32 * MIB : 10 * MIB);
}

static double measure_init(struct lab *lab, double threads)
{
    return measure_stream(lab, threads, false, true);
}

static double measure_read(struct lab *lab, double threads)
{
    return measure_stream(lab, threads, true, false);
}

static double measure_scale(struct lab *lab, double threads)
{
    return measure_stream(lab, threads, true, true);
}

static void run_point(struct trial *trial)
{
    const struct curve *curve = trial->probe->data;
    lab_set(&trial->lab, curve->clock);
    lab_start(&trial->lab);
    readings_add_row(trial, curve->x_unit, curve->measure(&trial->lab, row_x(trial->row)),
                     curve->unit, REPORTED);
}

static double value_of(const struct reading *reading, bool model)
{
    return model ? reading->model : reading->measured;
}

/* Where the model's or the measured curve first passes half way between its own two plateaus. */
static double half_way(const struct reading *points, const struct knee *knee, bool model)
{
    const struct reading *from = points;
    const struct reading *to = points;
    while (from->x < knee->from_x) {
        from++;
    }
    while (to->x < knee->to_x) {
        to++;
    }
    double low = value_of(from, model);
    double step = value_of(to, model) - low;
    for (const struct reading *at = from; at < to; at++) {
        double here = (value_of(at, model) - low) / step;
        double next = (value_of(at + 1, model) - low) / step;
        if (next >= 0.5) {
            return at->x + (at[1].x - at->x) * (0.5 - here) / (next - here);
        }
    }
    return NAN;
}

static void summarise_curve(const struct probe *probe, struct readings *readings)
{
    const struct curve *curve = probe->data;
    readings_add_mean(readings, WITHIN(CURVE_MEAN_PERCENT));
    for (size_t i = 0; i < ADM_COUNT(curve->knees) && curve->knees[i].label; i++) {
        const struct knee *knee = &curve->knees[i];
        double model = half_way(readings->items, knee, true);
        double measured = half_way(readings->items, knee, false);
        readings_add(readings, knee->label, model, measured, curve->x_unit,
                     knee->percent > 0 ? PERCENT(knee->percent) : REPORTED)
            ->summary = true;
    }
}

#define CURVE(x, ...)                                                                              \
    run_point, summarise_curve, (x), &(const struct curve)                                         \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

const struct probe curve_probes[] = {
    {"rtx4090-latency", "rtx4090", "HPMLL", "a hop of a random chase",
     CURVE("footprint, KiB", "KiB", "cycles", HPMLL_CLOCK, measure_latency,
           {{"L1 knee", 48, 294, L1_KNEE_PERCENT}, {"L2 knee", 48092, 288650, L2_KNEE_PERCENT}})},
    {"l40-latency", "l40", "RRZE", "a hop of a random chase",
     CURVE("footprint, KiB", "KiB", "cycles", RRZE_CLOCK, measure_latency,
           {{"L1 knee", 30, 238, L1_KNEE_PERCENT}, {"L2 knee", 57717, 307885, L2_KNEE_PERCENT}})},
    {"l40-cache-bw", "l40", "RRZE", "every SM reads the same buffer",
     CURVE("buffer, KiB", "KiB", "GB/s", RRZE_CLOCK, measure_cache_bw, {{"L1 knee", 46, 492, 0}})},
    {"l40-l2-bw", "l40", "RRZE", "each block reads its own part of a buffer",
     CURVE("footprint, KiB", "KiB", "GB/s", RRZE_CLOCK, measure_l2_bw,
           {{"L2 knee", 63488, 281600, L2_KNEE_PERCENT}})},
    {"l40-stream-init", "l40", "RRZE", "a stream of stores",
     CURVE("threads on each SM", "threads", "GB/s", RRZE_CLOCK, .measure = measure_init)},
    {"l40-stream-read", "l40", "RRZE", "a stream of loads",
     CURVE("threads on each SM", "threads", "GB/s", RRZE_CLOCK, .measure = measure_read)},
    {"l40-stream-scale", "l40", "RRZE", "a stream of loads and stores",
     CURVE("threads on each SM", "threads", "GB/s", RRZE_CLOCK, .measure = measure_scale)},
    {0},
};
