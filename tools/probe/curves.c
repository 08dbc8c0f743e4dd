/*
 * Latency and bandwidth curves. The measured ones have 31 to 204 points. Here they are thinned,
 * most of all on their plateaus, and each point is weighted by how many measured points lie
 * nearest to it, so that the mean error estimates that of the whole curve.
 */
#include "probe.h"
#include "walk.h"

#include <inttypes.h>

#define HPMLL_MHZ 2235
#define RRZE_MHZ 2490
#define CURVE_MEAN_PERCENT 8
#define L2_KNEE_PERCENT 15

/* What a block of kernels/l2_bw.kernel reads. */
#define PIECES 32
#define PIECE_BYTES (16 * KIB)

struct point {
    double x;
    double measured;
    unsigned weight;
};

/* The step between two plateaus, given by a point on each. */
struct knee {
    const char *label; /* NULL for none */
    double from_x;
    double to_x;
    bool checked;
};

struct curve {
    const struct point *points;
    const char *x_unit;
    const char *unit;
    double sm_mhz;
    double (*measure)(struct lab *lab, double x);
    struct knee knees[2];
};

static const struct point rtx4090_latency_points[] = {
    {5, 36, 6},         {22, 36.1, 7},     {48, 36.2, 7},      {74, 36.3, 5},
    {84, 36.4, 2},      {95, 119.4, 1},    {107, 212, 2},      {120, 257, 2},
    {134, 276.3, 3},    {157, 284.7, 8},   {294, 284.9, 17},   {734, 284.8, 22},
    {1881, 284.8, 24},  {4900, 284.8, 23}, {12150, 284.8, 23}, {28863, 284.8, 17},
    {48092, 288.1, 10}, {65836, 289.9, 5}, {71212, 294.6, 2},  {74063, 348.7, 2},
    {80110, 432.6, 1},  {86651, 498.5, 2}, {93726, 538.2, 3},  {105435, 565.5, 3},
    {118607, 569, 2},   {288650, 570.7, 5}};

static const struct point l40_latency_points[] = {
    {3.1, 34, 7},         {10, 34.1, 9},       {30.2, 34.2, 8},     {68.2, 34.5, 5},
    {85.9, 34.7, 1},      {96.4, 114.1, 1},    {108, 176.5, 1},     {121, 208.9, 1},
    {135.5, 230.6, 1},    {151.8, 273.6, 3},   {238.2, 273.5, 6},   {655.5, 273.6, 9},
    {1796.9, 273.6, 9},   {4922, 273.6, 9},    {13476.2, 273.6, 9}, {32986.6, 273.8, 6},
    {57717.1, 278, 4},    {80739.2, 279.6, 2}, {90297.9, 280.4, 1}, {100988.1, 414.8, 1},
    {112944.1, 589.2, 1}, {138947, 622.7, 1},  {307885.5, 624, 7}};

static const struct point cache_bw_points[] = {
    {3, 22528.1, 5},    {10, 22621.7, 3},   {16, 22478.2, 3},   {22, 20164.9, 4},
    {30, 22512.2, 3},   {38, 22581.2, 4},   {46, 22620, 4},     {54, 22619.9, 4},
    {62, 22471.8, 4},   {86, 22611.1, 2},   {102, 22227.5, 1},  {118, 20069.2, 1},
    {140, 16559.1, 1},  {164, 14842.4, 1},  {192, 9387.3, 1},   {224, 5519.3, 1},
    {306, 5399.5, 3},   {492, 5636.7, 4},   {1080, 5674.6, 4},  {2366, 5713.8, 5},
    {5190, 5714.4, 6},  {13316, 5717.3, 5}, {34160, 5705.1, 6}, {74894, 5709.7, 5},
    {140346, 5625.6, 2}};

static const struct point l2_bw_points[] = {
    {2048, 5292.6, 4},  {4608, 5169.9, 6},   {7680, 5139.6, 6},   {12288, 5188.8, 7},
    {21504, 5180.3, 6}, {36864, 5207.4, 6},  {63488, 5278.2, 5},  {83456, 5251.3, 2},
    {91648, 5242.8, 1}, {100352, 4293.9, 1}, {110080, 1075.4, 1}, {120832, 879.8, 1},
    {132608, 850.5, 2}, {175616, 845.4, 4},  {281600, 842, 6},    {497664, 832.8, 6},
    {880128, 814.4, 5}, {1556992, 796.4, 7}, {3335168, 796.6, 9}};

static const struct point init_points[] = {
    {16, 81, 1},   {32, 161, 2},  {64, 322, 2},   {96, 483, 2},  {128, 644, 1},
    {160, 805, 1}, {192, 847, 1}, {256, 847, 1},  {320, 847, 1}, {384, 847, 2},
    {512, 847, 3}, {768, 847, 5}, {1088, 847, 5}, {1408, 847, 4}};

static const struct point read_points[] = {
    {16, 41, 1},   {32, 83, 2},   {64, 163, 2},   {96, 240, 2},  {128, 321, 1},
    {160, 386, 1}, {192, 470, 1}, {256, 617, 1},  {320, 740, 1}, {384, 824, 2},
    {512, 845, 3}, {768, 845, 5}, {1088, 845, 5}, {1408, 845, 4}};

static const struct point scale_points[] = {
    {16, 78, 1},   {32, 155, 2},  {64, 297, 2},   {96, 424, 2},  {128, 551, 1},
    {160, 634, 1}, {192, 719, 1}, {256, 774, 1},  {320, 800, 1}, {384, 773, 2},
    {512, 795, 3}, {768, 797, 5}, {1088, 795, 5}, {1408, 779, 4}};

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
    struct launch launch = {.kernel = "cache_bw"};
    snprintf(launch.parameters, sizeof launch.parameters, "kib=%.0f sms=%.0f", kib, sms);
    lab_touch(lab, ADAMEM_OP_LOAD, lab_first_array(lab, &launch), (uint64_t)kib * KIB);
    /* A buffer that L1 might hold gets a lap to warm it, and is timed over two more. */
    bool small = kib <= 256;
    double from = sms * KIB * (small ? fmax(1.25 * kib, 64) : 64);
    double length = sms * KIB * (small ? fmax(2 * kib, 64) : 192);
    return bandwidth(lab, &launch, "l1.load_sectors", from, from + length);
}

/* Touches the two laps that would have come before the kernel's staggered start, in their order. */
static void warm_l2_bw(struct lab *lab, uint64_t array, uint64_t chunks, uint64_t sms)
{
    /* Counting from this many blocks earlier on each SM, which is a whole number of laps. */
    uint64_t origin = 2 * chunks * PIECES;
    for (uint64_t step = origin - origin / sms; step < origin; step++) {
        for (uint64_t sm = 0; sm < sms; sm++) {
            uint64_t position = step + PIECES - 1 - PIECES * sm / sms;
            uint64_t chunk = (position / PIECES * sms + sm) % chunks;
            lab_touch(lab, ADAMEM_OP_LOAD,
                      array + (position % PIECES * chunks + chunk) * PIECE_BYTES, PIECE_BYTES);
        }
    }
}

static double measure_l2_bw(struct lab *lab, double kib)
{
    uint64_t bytes = (uint64_t)kib * KIB;
    uint64_t chunks = bytes / (PIECES * PIECE_BYTES);
    uint64_t sms = (uint64_t)lab_number(lab, "sm.count");
    struct launch launch = {.kernel = "l2_bw"};
    snprintf(launch.parameters, sizeof launch.parameters, "chunks=%" PRIu64 " sms=%" PRIu64, chunks,
             sms);
    /* Beyond twice L2's size nothing would hit, so a cold start is the same. */
    if (bytes <= lab_l2_bytes(lab)) {
        lab_touch(lab, ADAMEM_OP_LOAD, lab_first_array(lab, &launch), bytes);
    } else if (bytes <= 2 * lab_l2_bytes(lab)) {
        warm_l2_bw(lab, lab_first_array(lab, &launch), chunks, sms);
    }
    double wave = (double)(sms * PIECES * PIECE_BYTES);
    return bandwidth(lab, &launch, "l1.load_sectors", wave / 8, wave * 5 / 8);
}

/* The benchmark ran one block on each SM below 128 threads and at 160, and otherwise two. */
static double measure_stream(struct lab *lab, double threads, const char *kernel, bool reads,
                             bool writes)
{
    double resident = threads < 128 || threads == 160 ? 1 : 2;
    struct launch launch = {.kernel = kernel};
    snprintf(launch.parameters, sizeof launch.parameters, "block=%.0f resident=%.0f",
             threads / resident, resident);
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
    return measure_stream(lab, threads, "stream_init", false, true);
}

static double measure_read(struct lab *lab, double threads)
{
    return measure_stream(lab, threads, "stream_read", true, false);
}

static double measure_scale(struct lab *lab, double threads)
{
    return measure_stream(lab, threads, "stream_scale", true, true);
}

static void name_point(const struct probe *probe, size_t point, char name[LABEL_BYTES])
{
    const struct curve *curve = probe->data;
    snprintf(name, LABEL_BYTES, "%.8g", curve->points[point].x);
}

static void run_point(struct trial *trial)
{
    const struct curve *curve = trial->probe->data;
    const struct point *point = &curve->points[trial->point];
    char label[LABEL_BYTES];
    snprintf(label, sizeof label, "%.8g %s", point->x, curve->x_unit);
    lab_start(&trial->lab, curve->sm_mhz);
    struct reading *reading =
        readings_add(&trial->readings, label, curve->measure(&trial->lab, point->x),
                     point->measured, curve->unit, REPORTED);
    reading->x = point->x;
    reading->weight = point->weight;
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
    readings_add_mean(readings, CURVE_MEAN_PERCENT);
    for (size_t i = 0; i < TOOL_COUNT(curve->knees) && curve->knees[i].label; i++) {
        const struct knee *knee = &curve->knees[i];
        double model = half_way(readings->items, knee, true);
        double measured = half_way(readings->items, knee, false);
        readings_add(readings, knee->label, model, measured, curve->x_unit,
                     knee->checked ? PERCENT(L2_KNEE_PERCENT) : REPORTED)
            ->summary = true;
    }
}

static const struct curve rtx4090_latency = {
    rtx4090_latency_points,
    "KiB",
    "cycles",
    HPMLL_MHZ,
    measure_latency,
    .knees = {{"L1 knee", 48, 294, false}, {"L2 knee", 48092, 288650, true}}};
static const struct curve l40_latency = {
    l40_latency_points, "KiB",
    "cycles",           RRZE_MHZ,
    measure_latency,    .knees = {{"L1 knee", 30, 238, false}, {"L2 knee", 57717, 307885, true}}};
static const struct curve cache_bw = {cache_bw_points,  "KiB",
                                      "GB/s",           RRZE_MHZ,
                                      measure_cache_bw, .knees = {{"L1 knee", 46, 492, false}}};
static const struct curve l2_bw = {l2_bw_points,  "KiB",
                                   "GB/s",        RRZE_MHZ,
                                   measure_l2_bw, .knees = {{"L2 knee", 63488, 281600, true}}};
static const struct curve stream_init = {init_points, "threads", "GB/s", RRZE_MHZ,
                                         .measure = measure_init};
static const struct curve stream_read = {read_points, "threads", "GB/s", RRZE_MHZ,
                                         .measure = measure_read};
static const struct curve stream_scale = {scale_points, "threads", "GB/s", RRZE_MHZ,
                                          .measure = measure_scale};

#define CURVE(curve, list, x)                                                                      \
    .run = run_point, .points = TOOL_COUNT(list), .name_point = name_point,                        \
    .summarise = summarise_curve, .x_meaning = (x), .data = &(curve)

static const struct probe probes[] = {
    {"rtx4090-latency", "rtx4090", "HPMLL", "a hop of a random chase",
     CURVE(rtx4090_latency, rtx4090_latency_points, "footprint, KiB")},
    {"l40-latency", "l40", "RRZE", "a hop of a random chase",
     CURVE(l40_latency, l40_latency_points, "footprint, KiB")},
    {"l40-cache-bw", "l40", "RRZE", "every SM reads the same buffer",
     CURVE(cache_bw, cache_bw_points, "buffer, KiB")},
    {"l40-l2-bw", "l40", "RRZE", "each block reads its own part of a buffer",
     CURVE(l2_bw, l2_bw_points, "footprint, KiB")},
    {"l40-stream-init", "l40", "RRZE", "a stream of stores",
     CURVE(stream_init, init_points, "threads on each SM")},
    {"l40-stream-read", "l40", "RRZE", "a stream of loads",
     CURVE(stream_read, read_points, "threads on each SM")},
    {"l40-stream-scale", "l40", "RRZE", "a stream of loads and stores",
     CURVE(stream_scale, scale_points, "threads on each SM")},
};

const struct probe_group curve_probes = {"curves", probes, TOOL_COUNT(probes)};
