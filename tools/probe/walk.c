#include "walk.h"

#include <adamem/observer.h>

#include <stdlib.h>

#define ADDRESS_REGISTER 2
#define DATA_REGISTER 4

/* Cycles of up to so many lines are timed whole. */
#define SHORT_CYCLE_LINES 8192
/* Longer ones are timed in so many stretches spread over a lap, with the rest only touched. */
#define STRETCHES 16
#define STRETCH_HOPS 480
/* Beyond so many times L2's size nothing of the lap before is left, and a cold lap is the same. */
#define COLD_L2S 3
/* Hops that refill the TLB before a stretch. */
#define STRETCH_WARM_HOPS 32

struct walking_block {
    size_t *taken; /* for each warp, the steps that it has been given */
    size_t first_warp;
};

struct walker {
    const struct walk *walk;
    uint32_t blocks;
    uint32_t warps;
    struct adamem_instruction *lap;
    size_t lap_steps;
    struct walking_block *open;
    size_t *taken;
    uint32_t opened;
    bool launched;
};

struct adamem_operation walk_access(enum adamem_op op)
{
    struct adamem_operation operation = {.size = sizeof operation,
                                         .unit = ADAMEM_UNIT_MEMORY,
                                         .op = (uint8_t)op,
                                         .bytes = 4,
                                         .sources = {ADDRESS_REGISTER, ADDRESS_REGISTER + 1}};
    operation.source_count = op == ADAMEM_OP_FENCE ? 0 : 2;
    if (op == ADAMEM_OP_LOAD) {
        operation.destination = DATA_REGISTER;
        operation.destination_count = 1;
    }
    return operation;
}

struct adamem_operation walk_chase(uint8_t cache)
{
    struct adamem_operation operation = walk_access(ADAMEM_OP_LOAD);
    operation.cache = cache;
    operation.bytes = 8;
    operation.destination = ADDRESS_REGISTER;
    operation.destination_count = 2;
    return operation;
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct walker *walker = context;
    (void)error;
    if (walker->launched) {
        return ADAMEM_END;
    }
    walker->launched = true;
    *work = (struct adamem_work){.size = work->size,
                                 .name = "walk",
                                 .grid = {walker->blocks, 1, 1},
                                 .block = {walker->warps * ADAMEM_LANES, 1, 1}};
    return ADAMEM_OK;
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct walker *walker = context;
    (void)error;
    if (walker->opened == walker->blocks) {
        return ADAMEM_END;
    }
    struct walking_block *opened = &walker->open[walker->opened];
    opened->first_warp = (size_t)walker->opened * walker->warps;
    opened->taken = &walker->taken[opened->first_warp];
    block->index[0] = walker->opened++;
    block->handle = opened;
    return ADAMEM_OK;
}

static enum adamem_status next_batch(void *context, void *handle, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    const struct walker *walker = context;
    const struct walk *walk = walker->walk;
    struct walking_block *block = handle;
    (void)error;
    size_t start = (block->first_warp + warp) * walker->lap_steps / walker->blocks / walker->warps;
    size_t step = block->taken[warp]++;
    batch->instruction_size = sizeof *batch->instructions;
    batch->instructions = &walker->lap[(start + (walk->stay ? 0 : step)) % walker->lap_steps];
    batch->count = 1;
    /* One step more than is timed, whose issue ends the last timed one. */
    batch->last = step == walk->warm + walk->steps;
    return ADAMEM_OK;
}

static void close_block(void *context, void *handle)
{
    (void)context;
    (void)handle;
}

static struct adamem_instruction make_step(const struct walk *walk, size_t step)
{
    struct adamem_instruction instruction = {.operation = &walk->operation,
                                             .mask = walk->lanes == WALK_ONE_LANE ? 1 : UINT32_MAX,
                                             .stride = walk->stride};
    if (walk->lanes == WALK_SCATTERED) {
        instruction.stride = ADAMEM_STRIDE_LIST;
        instruction.at.lanes = &walk->addresses[step * ADAMEM_LANES];
    } else {
        instruction.at.base = walk->addresses[step];
    }
    return instruction;
}

void walk_run(struct lab *lab, const struct walk *walk, struct window *window)
{
    struct walker walker = {.walk = walk,
                            .blocks = walk->blocks ? walk->blocks : 1,
                            .warps = walk->warps ? walk->warps : 1};
    walker.lap_steps = walk->count / (walk->lanes == WALK_SCATTERED ? ADAMEM_LANES : 1);
    walker.lap = tool_allocate(walker.lap_steps, sizeof *walker.lap);
    walker.open = tool_allocate(walker.blocks, sizeof *walker.open);
    walker.taken = tool_allocate((size_t)walker.blocks * walker.warps, sizeof *walker.taken);
    for (size_t step = 0; step < walker.lap_steps; step++) {
        walker.lap[step] = make_step(walk, step);
    }
    struct adamem_source source = {.size = sizeof source,
                                   .context = &walker,
                                   .next_work = next_work,
                                   .open_block = open_block,
                                   .next_batch = next_batch,
                                   .close_block = close_block};
    lab_run(lab, &source, window);
    free(walker.lap);
    free(walker.open);
    free(walker.taken);
}

struct issue_log {
    size_t warm;
    uint64_t *times_ps;
};

static void log_issue(void *context, const struct adamem_step *step)
{
    struct issue_log *log = context;
    if (step->station == ADAMEM_STATION_ISSUE && step->block == 0 && step->warp == 0 &&
        step->position >= log->warm) {
        log->times_ps[step->position - log->warm] = step->time_ps;
    }
}

double walk_time_ns(struct lab *lab, const struct walk *walk, double *steps_ns)
{
    if (lab->failed) {
        return 0;
    }
    uint64_t *times_ps = tool_allocate(walk->steps + 1, sizeof *times_ps);
    struct issue_log log = {.warm = walk->warm, .times_ps = times_ps};
    struct adamem_observer observer = {.size = sizeof observer, .context = &log, .step = log_issue};
    adamem_gpu_observe(lab->gpu, &observer);
    walk_run(lab, walk, NULL);
    adamem_gpu_observe(lab->gpu, NULL);
    for (size_t i = 0; steps_ns && i < walk->steps; i++) {
        steps_ns[i] = (double)(times_ps[i + 1] - times_ps[i]) / 1000;
    }
    double mean_ns = (double)(times_ps[walk->steps] - times_ps[0]) / 1000 / (double)walk->steps;
    free(times_ps);
    return mean_ns;
}

static void touch_lines(struct lab *lab, const uint64_t *lines, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        lab_touch(lab, ADAMEM_OP_LOAD, lines[i], sizeof(uint64_t));
    }
}

/* Hits need not be spread evenly over a lap, so the timed stretches are. */
static double sample_lap_ns(struct lab *lab, const uint64_t *lines, size_t count)
{
    struct walk walk = {.operation = walk_chase(0),
                        .count = STRETCH_WARM_HOPS + STRETCH_HOPS,
                        .warm = STRETCH_WARM_HOPS,
                        .steps = STRETCH_HOPS - 1};
    double sum_ns = 0;
    size_t done = 0;
    for (size_t i = 0; i < STRETCHES; i++) {
        size_t start = (2 * i + 1) * count / STRETCHES / 2 - walk.count / 2;
        touch_lines(lab, lines, done, start);
        walk.addresses = &lines[start];
        sum_ns += walk_time_ns(lab, &walk, NULL);
        done = start + walk.count;
    }
    return sum_ns / STRETCHES;
}

double walk_footprint_ns(struct lab *lab, uint64_t bytes)
{
    size_t count = bytes / LINE_BYTES;
    uint64_t *lines = lab_spaced(count, LINE_BYTES, true);
    double hop_ns = 0;
    if (count <= SHORT_CYCLE_LINES) {
        struct walk walk = {.operation = walk_chase(0),
                            .addresses = lines,
                            .count = count,
                            .warm = count,
                            .steps = count};
        hop_ns = walk_time_ns(lab, &walk, NULL);
    } else if (bytes > COLD_L2S * lab_l2_bytes(lab)) {
        struct walk walk = {.operation = walk_chase(0),
                            .addresses = lines,
                            .count = (size_t)STRETCHES * STRETCH_HOPS + 1,
                            .steps = (size_t)STRETCHES * STRETCH_HOPS};
        hop_ns = walk_time_ns(lab, &walk, NULL);
    } else {
        lab_touch(lab, ADAMEM_OP_LOAD, BUFFER_ADDRESS, bytes);
        touch_lines(lab, lines, 0, count);
        hop_ns = sample_lap_ns(lab, lines, count);
    }
    free(lines);
    return hop_ns;
}
