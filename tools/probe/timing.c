/* The primary reference's experiments on time: latencies, slice rates, rows, refresh, stores. */
#include "probe.h"
#include "walk.h"

#include <stdlib.h>

#define REPEATS 256
#define COLD_HOPS 40000
/* Clock edges alone move a hop by up to a nanosecond or two. */
#define STALL_NS 3.0
#define REFRESH_ROUNDS 400
#define ROW_LINES 8
/* The best of so many tries has met no refresh. */
#define ROW_TRIES 3
#define SETTLE_NS 1000.0
#define LINES_PER_SLICE 1024
#define REQUESTS_PER_SLICE 4000

/* A random chase over 16 pages that never comes back to a line. */
static double cold_hop_ns(struct lab *lab, double *hops_ns)
{
    size_t count = 16 * PAGE_BYTES / LINE_BYTES;
    uint64_t *lines = lab_spaced(count, LINE_BYTES, true);
    struct walk walk = {.operation = walk_chase(0),
                        .addresses = lines,
                        .count = count,
                        .warm = REPEATS,
                        .steps = COLD_HOPS};
    lab_start(lab);
    double hop_ns = walk_time_ns(lab, &walk, hops_ns);
    free(lines);
    return hop_ns;
}

static double warm_hop_ns(struct lab *lab, uint64_t bytes)
{
    lab_start(lab);
    return walk_footprint_ns(lab, bytes);
}

static void run_latency(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    readings_add(out, "L1", warm_hop_ns(lab, 16 * KIB), 15.4, "ns", PERCENT(3));
    readings_add(out, "L2", warm_hop_ns(lab, MIB), 127.4, "ns", PERCENT(2));
    readings_add(out, "DRAM, cold, within 16 pages", cold_hop_ns(lab, NULL), 255.4, "ns",
                 PERCENT(2));
    readings_add(out, "DRAM, over 256 MiB", warm_hop_ns(lab, 256 * MIB), 255.4, "ns", PERCENT(2));
}

/* The time from one issue of an instruction to the next, in a warp that does nothing else. */
static double interval_ns(struct lab *lab, struct adamem_operation operation, enum walk_lanes lanes)
{
    const uint64_t offset = 0;
    uint64_t *lines = lab_spaced(REPEATS, LINE_BYTES, false);
    bool shared = operation.space == ADAMEM_SPACE_SHARED;
    struct walk walk = {.operation = operation,
                        .addresses = shared ? &offset : lines,
                        .count = shared ? 1 : REPEATS,
                        .lanes = lanes,
                        .stride = 4,
                        .warm = REPEATS,
                        .steps = REPEATS};
    lab_start(lab);
    double time_ns = walk_time_ns(lab, &walk, NULL);
    free(lines);
    return time_ns;
}

/* To a hundredth, as times are whole picoseconds and cycles are not. */
static double interval_cycles(struct lab *lab, struct adamem_operation operation,
                              enum walk_lanes lanes)
{
    double time_ns = interval_ns(lab, operation, lanes);
    return round(100 * lab_cycles(lab, time_ns)) / 100;
}

static void run_shared(struct trial *trial)
{
    struct adamem_operation load = walk_chase(0);
    load.space = ADAMEM_SPACE_SHARED;
    load.bytes = 4;
    load.destination_count = 1;
    load.source_count = 1;
    readings_add(&trial->readings, "address in a register",
                 interval_cycles(&trial->lab, load, WALK_ONE_LANE), 24, "cycles", EXACT);
    /* Each load still waits for the one before, whose register it writes. */
    load.source_count = 0;
    readings_add(&trial->readings, "immediate address",
                 interval_cycles(&trial->lab, load, WALK_ONE_LANE), 23, "cycles", EXACT);
}

static void run_stores(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    struct adamem_operation store = walk_access(ADAMEM_OP_STORE);
    readings_add(out, "interval, 1 lane", interval_cycles(lab, store, WALK_ONE_LANE), 6.1, "cycles",
                 PERCENT(5));
    readings_add(out, "interval, 32 lanes", interval_cycles(lab, store, WALK_DENSE), 6.1, "cycles",
                 PERCENT(5));
    struct adamem_access access = {.op = ADAMEM_OP_STORE, .address = BUFFER_ADDRESS, .bytes = 4};
    readings_add(out, "acknowledgement", lab_send(lab, &access, 1, NULL), 140, "ns", PERCENT(5));
    readings_add(out, "fetched for store misses", lab_counter(lab, "dram.read_bytes"), 0, "bytes",
                 EXACT);
}

/* Whether a load hits L1 with a fence between it and the same load before. */
static double hits_across_fence(struct lab *lab, enum adamem_scope scope)
{
    const struct adamem_access load = {.address = BUFFER_ADDRESS, .bytes = 4};
    const struct adamem_access fence = {.op = ADAMEM_OP_FENCE, .scope = scope};
    lab_start(lab);
    lab_send(lab, &load, 1, NULL);
    lab_send(lab, &fence, 1, NULL);
    lab_send(lab, &load, 1, NULL);
    return lab_counter(lab, "l1.load_sector_hits");
}

static void run_fences(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    struct adamem_operation fence = walk_access(ADAMEM_OP_FENCE);
    fence.scope = ADAMEM_SCOPE_BLOCK;
    readings_add(out, "block", interval_cycles(lab, fence, WALK_DENSE), 3, "cycles", PERCENT(5));
    fence.scope = ADAMEM_SCOPE_DEVICE;
    readings_add(out, "device", interval_ns(lab, fence, WALK_DENSE), 140, "ns", PERCENT(5));
    fence.scope = ADAMEM_SCOPE_SYSTEM;
    readings_add(out, "system", interval_ns(lab, fence, WALK_DENSE), 740, "ns", PERCENT(5));
    readings_add(out, "L1 hits across a device fence", hits_across_fence(lab, ADAMEM_SCOPE_DEVICE),
                 0, "", EXACT);
}

struct slice_span {
    uint32_t chosen;
    uint32_t all;
};

static bool in_span(const struct adamem_location *first, const struct adamem_location *other,
                    const void *context)
{
    const struct slice_span *span = context;
    return (other->slice + span->all - first->slice) % span->all < span->chosen;
}

static void run_slices(struct trial *trial)
{
    uint32_t slices = (uint32_t)row_x(trial->row);
    struct lab *lab = &trial->lab;
    lab_start(lab);
    struct slice_span span = {slices, (uint32_t)lab_number(lab, "l2.slices")};
    size_t count = (size_t)slices * LINES_PER_SLICE;
    uint64_t *lines = lab_find_lines(lab, count, in_span, &span);
    for (size_t i = 0; i < count; i++) {
        lab_touch(lab, ADAMEM_OP_LOAD, lines[i], LINE_BYTES);
    }
    struct walk walk = {.operation = walk_chase(ADAMEM_CACHE_SKIP_L1),
                        .addresses = lines,
                        .count = count,
                        .lanes = WALK_SCATTERED,
                        .blocks = (uint32_t)lab_number(lab, "sm.count"),
                        .warps = 8,
                        .steps = REQUESTS_PER_SLICE};
    double requests = (double)slices * REQUESTS_PER_SLICE;
    struct window window = {
        .counter = "l2.read_requests", .from = requests / 2, .to = requests * 2};
    walk_run(lab, &walk, &window);
    readings_add_row(trial, "of the slices", 1000 * window.per_ns, "M loads/s", PERCENT(5));
    free(lines);
}

/* With `context` set the same row, and otherwise the same column of another row. */
static bool same_bank(const struct adamem_location *first, const struct adamem_location *other,
                      const void *context)
{
    return first->controller == other->controller && first->channel == other->channel &&
           first->bank == other->bank &&
           (context ? first->row == other->row : first->column == other->column);
}

/* Reads whole lines from DRAM, each for an SM of its own, all at once or one after another. */
static double read_lines_ns(struct lab *lab, const uint64_t *lines, size_t count, bool together)
{
    uint32_t sms = (uint32_t)fmax(1, lab_number(lab, "sm.count"));
    struct adamem_access reads[ROW_LINES];
    for (size_t i = 0; i < count; i++) {
        reads[i] = (struct adamem_access){.entry = ADAMEM_ENTRY_CROSSBAR,
                                          .address = lines[i],
                                          .bytes = LINE_BYTES,
                                          .sm = (uint32_t)i % sms};
    }
    size_t at_once = together ? count : 1;
    double best_ns = INFINITY;
    for (int try = 0; try < ROW_TRIES && !lab->failed; try++) {
        adamem_gpu_flush(lab->gpu);
        lab_idle(lab, SETTLE_NS);
        double time_ns = 0;
        for (size_t i = 0; i < count; i += at_once) {
            time_ns += lab_send(lab, &reads[i], at_once, NULL);
        }
        best_ns = fmin(best_ns, time_ns);
    }
    return best_ns;
}

static double further_line_ns(struct lab *lab, const uint64_t *lines, bool together)
{
    double first_ns = read_lines_ns(lab, lines, 1, together);
    return (read_lines_ns(lab, lines, ROW_LINES, together) - first_ns) / (ROW_LINES - 1);
}

static void run_rows(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    lab_start(lab);
    uint64_t *open = lab_find_lines(lab, ROW_LINES, same_bank, "same row");
    uint64_t *fresh = lab_find_lines(lab, ROW_LINES, same_bank, NULL);
    readings_add(out, "same row, many in flight", further_line_ns(lab, open, true), 3.4, "ns",
                 PERCENT(15));
    readings_add(out, "fresh row, many in flight", further_line_ns(lab, fresh, true), 15 * 3.4,
                 "ns", PERCENT(15));
    double fresh_ns = further_line_ns(lab, fresh, false);
    readings_add(out, "fresh less same, one in flight",
                 fresh_ns - further_line_ns(lab, open, false), 0, "ns", WITHIN(1));
    free(open);
    free(fresh);
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Of the rounds of one read at each controller in which any stalls, the share in which all do. */
static double chip_wide_percent(struct lab *lab)
{
    lab_start(lab);
    size_t controllers = (size_t)lab_number(lab, "dram.controllers");
    struct adamem_access *reads = tool_allocate(controllers + 1, sizeof *reads);
    double *times_ns = tool_allocate(controllers + 1, sizeof *times_ns);
    for (uint64_t address = BUFFER_ADDRESS; address < BUFFER_ADDRESS + PAGE_BYTES;
         address += LINE_BYTES) {
        reads[lab_locate(lab, address).controller] = (struct adamem_access){
            .entry = ADAMEM_ENTRY_DRAM, .address = address, .bytes = SECTOR_BYTES};
    }
    double usual_ns = INFINITY;
    double any = 0;
    double all = 0;
    for (int round = 0; round < REFRESH_ROUNDS && !lab->failed; round++) {
        lab_idle(lab, SETTLE_NS / 3);
        double longest_ns = lab_send(lab, reads, controllers, times_ns);
        qsort(times_ns, controllers, sizeof *times_ns, compare_doubles);
        usual_ns = fmin(usual_ns, times_ns[0]);
        any += longest_ns > usual_ns + STALL_NS;
        all += times_ns[0] > usual_ns + STALL_NS;
    }
    free(reads);
    free(times_ns);
    return 100 * all / any;
}

static void run_refresh(struct trial *trial)
{
    struct readings *out = &trial->readings;
    double *hops_ns = tool_allocate(COLD_HOPS, sizeof *hops_ns);
    cold_hop_ns(&trial->lab, hops_ns);
    qsort(hops_ns, COLD_HOPS, sizeof *hops_ns, compare_doubles);
    double usual_ns = hops_ns[COLD_HOPS / 2];
    size_t first = COLD_HOPS - 1;
    while (hops_ns[first - 1] > usual_ns + STALL_NS) {
        first--;
    }
    size_t stalled = COLD_HOPS - first;
    readings_add(out, "loads that stall", 100.0 * (double)stalled / COLD_HOPS, 2, "%", PERCENT(15));
    readings_add(out, "median stall", hops_ns[first + stalled / 2] - usual_ns, 105, "ns",
                 PERCENT(15));
    readings_add(out, "longest stall", hops_ns[COLD_HOPS - 1] - usual_ns, 210, "ns", PERCENT(15));
    readings_add(out, "stalls that are chip-wide", chip_wide_percent(&trial->lab), 0, "%", EXACT);
    free(hops_ns);
}

const struct probe timing_probes[] = {
    {"latency", "rtx4090", "READ", "a hop of a dependent chase", .run = run_latency},
    {"shared", "rtx4090", "READ", "a shared load, from issue to use", .run = run_shared},
    {"slices", "rtx4090", "READ", "loads of one sector, spread over some of L2's slices",
     .run = run_slices, .x_meaning = "slices"},
    {"rows", "rtx4090", "READ", "what one more line from the same DRAM bank adds", .run = run_rows},
    {"refresh", "rtx4090", "READ", "the tail of a chase through DRAM", .run = run_refresh},
    {"stores", "rtx4090", "WRITE", "one warp's stores", .run = run_stores},
    {"fences", "rtx4090", "WRITE", "a fence with nothing to wait for", .run = run_fences},
    {0},
};
