/* Experiments on structure: sectors, sets, aliases, the TLB's size and the cleaning of L2. */
#include "probe.h"
#include "walk.h"

#include <adamem/cache.h>

#include <inttypes.h>
#include <stdlib.h>

/* The search for a set's capacity stops here. */
#define MAX_SET_LINES 40
#define SET_LAPS 4
#define TLB_HOPS 1088
#define REWRITE_WARM_LAPS 2

/* One cold warp-wide load of 4 bytes a lane. */
static void load_once(struct lab *lab, int32_t stride)
{
    const uint64_t address = BUFFER_ADDRESS;
    struct walk walk = {.operation = walk_access(ADAMEM_OP_LOAD),
                        .addresses = &address,
                        .count = 1,
                        .lanes = WALK_DENSE,
                        .stride = stride};
    lab_start(lab);
    walk_run(lab, &walk, NULL);
}

static void run_sectors(struct trial *trial)
{
    static const struct {
        int32_t stride;
        double sectors;
    } measured[] = {{4, 4}, {8, 8}, {16, 16}, {32, 32}, {64, 32}, {128, 32}};
    for (size_t i = 0; i < ADM_COUNT(measured); i++) {
        char label[LABEL_BYTES];
        snprintf(label, sizeof label, "lanes %" PRId32 " B apart", measured[i].stride);
        load_once(&trial->lab, measured[i].stride);
        readings_add(&trial->readings, label, lab_counter(&trial->lab, "l1.load_sectors"),
                     measured[i].sectors, "sectors", EXACT);
    }
}

static void run_cold_load(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    struct readings *out = &trial->readings;
    load_once(lab, 4);
    double slices = 0;
    for (uint32_t slice = 0; slice < lab_number(lab, "l2.slices"); slice++) {
        slices += adamem_gpu_unit_counter(lab->gpu, "l2.read_requests", slice) > 0;
    }
    double translations = lab_counter(lab, "tlb.hits") + lab_counter(lab, "tlb.misses");
    readings_add(out, "sectors", lab_counter(lab, "l2.read_sectors"), 4, "", EXACT);
    readings_add(out, "line requests", lab_counter(lab, "l2.read_requests"), 1, "", EXACT);
    readings_add(out, "translations", translations, 1, "", EXACT);
    readings_add(out, "slices", slices, 1, "", EXACT);
    readings_add(out, "activates", lab_counter(lab, "dram.activates"), 1, "", EXACT);
    readings_add(out, "column reads", lab_counter(lab, "dram.column_reads"), 4, "", EXACT);
}

struct set_experiment {
    lab_match *same_set;
    uint8_t cache;
    const char *hits;
    size_t ways; /* as measured */
};

static bool same_l1_set(const struct adamem_location *first, const struct adamem_location *other,
                        const void *context)
{
    (void)context;
    return first->l1_set == other->l1_set;
}

static bool same_l2_set(const struct adamem_location *first, const struct adamem_location *other,
                        const void *context)
{
    (void)context;
    return first->slice == other->slice && first->l2_set == other->l2_set;
}

/* The hit rate of a chase round `count` lines, after its first lap. */
static double set_hit_percent(struct lab *lab, const struct set_experiment *experiment,
                              const uint64_t *lines, size_t count)
{
    struct walk walk = {.operation = walk_chase(experiment->cache),
                        .addresses = lines,
                        .count = count,
                        .steps = (SET_LAPS + 1) * count - 1};
    lab_start(lab);
    walk_run(lab, &walk, NULL);
    return 100 * lab_counter(lab, experiment->hits) / (double)(SET_LAPS * count);
}

static void run_set(struct trial *trial)
{
    const struct set_experiment *experiment = trial->probe->data;
    struct lab *lab = &trial->lab;
    lab_start(lab);
    uint64_t *lines = lab_find_lines(lab, MAX_SET_LINES, experiment->same_set, NULL);
    size_t most = 0;
    while (most < MAX_SET_LINES && set_hit_percent(lab, experiment, lines, most + 1) == 100) {
        most++;
    }
    readings_add(&trial->readings, "most lines that all hit", (double)most,
                 (double)experiment->ways, "lines", EXACT);
    char label[LABEL_BYTES];
    snprintf(label, sizeof label, "hits with %zu lines", experiment->ways + 1);
    readings_add(&trial->readings, label,
                 set_hit_percent(lab, experiment, lines, experiment->ways + 1), 0, "%", EXACT);
    free(lines);
}

typedef const struct adamem_cache *cache_at(const struct adamem_gpu *gpu, uint32_t unit);

static double used_slots(const struct lab *lab, cache_at *cache_of)
{
    double used = 0;
    const struct adamem_cache *cache = NULL;
    struct adamem_cache_way view = {.size = sizeof view};
    for (uint32_t unit = 0; !lab->failed && (cache = cache_of(lab->gpu, unit)); unit++) {
        for (uint32_t set = 0; adamem_cache_view(cache, set, 0, &view); set++) {
            for (uint32_t way = 0; adamem_cache_view(cache, set, way, &view); way++) {
                used += view.used;
            }
        }
    }
    return used;
}

static void run_alias(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    char pairs[LABEL_BYTES];
    snprintf(pairs, sizeof pairs, "pages.map=[%#" PRIx64 ",0,%#" PRIx64 ",0]", BUFFER_ADDRESS,
             BUFFER_ADDRESS + PAGE_BYTES);
    lab_set(lab, pairs);
    lab_start(lab);
    for (uint64_t page = 0; page < 2; page++) {
        struct adamem_access load = {.address = BUFFER_ADDRESS + page * PAGE_BYTES, .bytes = 4};
        lab_send(lab, &load, 1, NULL);
    }
    readings_add(&trial->readings, "L1 slots", used_slots(lab, adamem_gpu_l1_cache), 2, "", EXACT);
    readings_add(&trial->readings, "L2 slots", used_slots(lab, adamem_gpu_l2_cache), 1, "", EXACT);
}

/* A chase past L1 over one line of each page: by one warp, or by a warp for each page. */
static double page_hop_ns(struct lab *lab, size_t pages, bool split)
{
    uint64_t *lines = lab_spaced(pages, PAGE_BYTES + LINE_BYTES, false);
    struct walk walk = {.operation = walk_chase(ADAMEM_CACHE_SKIP_L1),
                        .addresses = lines,
                        .count = pages,
                        .warps = split ? (uint32_t)pages : 1,
                        .stay = split,
                        .warm = 2 * pages,
                        .steps = TLB_HOPS};
    lab_start(lab);
    for (size_t i = 0; i < pages; i++) {
        lab_touch(lab, ADAMEM_OP_LOAD, lines[i], LINE_BYTES);
    }
    double hop_ns = walk_time_ns(lab, &walk, NULL);
    free(lines);
    return hop_ns;
}

static void run_tlb(struct trial *trial)
{
    struct lab *lab = &trial->lab;
    for (int split = 0; split < 2; split++) {
        double within_ns = page_hop_ns(lab, 16, split);
        readings_add(&trial->readings,
                     split ? "misses, 16 warps on 16 pages" : "misses, one warp on 16 pages",
                     lab_counter(lab, "tlb.misses"), 16, "", EXACT);
        readings_add(&trial->readings,
                     split ? "added by a 17th warp and page" : "added by a 17th page",
                     page_hop_ns(lab, 17, split) - within_ns, 4.4, "ns", PERCENT(5));
    }
}

/* The share of a buffer that reaches DRAM each time that it is written again. */
static double rewritten_share(struct lab *lab, double share_of_l2)
{
    lab_start(lab);
    uint64_t lines = (uint64_t)(share_of_l2 * (double)lab_l2_bytes(lab)) / LINE_BYTES;
    for (int lap = 0; lap < REWRITE_WARM_LAPS; lap++) {
        lab_touch(lab, ADAMEM_OP_STORE, BUFFER_ADDRESS, lines * LINE_BYTES);
    }
    uint64_t *addresses = lab_spaced(lines, LINE_BYTES, false);
    struct adamem_access *stores = tool_allocate(lines, sizeof *stores);
    uint64_t sms = (uint64_t)lab_number(lab, "sm.count");
    for (uint64_t i = 0; i < lines && sms > 0; i++) {
        stores[i] = (struct adamem_access){.entry = ADAMEM_ENTRY_CROSSBAR,
                                           .op = ADAMEM_OP_STORE,
                                           .address = addresses[i],
                                           .bytes = LINE_BYTES,
                                           .sm = (uint32_t)(i % sms)};
    }
    lab_send(lab, stores, lines, NULL);
    free(stores);
    free(addresses);
    return lab_counter(lab, "l2.write_back_sectors") / lab_counter(lab, "l2.write_sectors");
}

static void run_cleaning(struct trial *trial)
{
    readings_add(&trial->readings, "buffer of 7/16 of L2", rewritten_share(&trial->lab, 0.4375),
                 0.071, "share", WITHIN(0.1));
    readings_add(&trial->readings, "buffer of 10/16 of L2", rewritten_share(&trial->lab, 0.625),
                 0.933, "share", WITHIN(0.1));
}

static const struct set_experiment l1_set = {same_l1_set, 0, "l1.load_sector_hits", 4};
static const struct set_experiment l2_set = {same_l2_set, ADAMEM_CACHE_SKIP_L1,
                                             "l2.read_sector_hits", 16};

const struct probe cache_probes[] = {
    {"sectors", "rtx4090", "READ", "what a warp's load of 32 floats asks for", .run = run_sectors},
    {"cold-load", "rtx4090", "READ", "one cold load of 32 consecutive floats",
     .run = run_cold_load},
    {"l1-set", "rtx4090", "READ", "a chase round lines of one L1 set", .run = run_set,
     .data = &l1_set},
    {"l2-set", "rtx4090", "READ", "a chase past L1 round lines of one L2 set", .run = run_set,
     .data = &l2_set},
    {"alias", "rtx4090", "READ", "one line read at two virtual addresses", .run = run_alias},
    {"tlb", "rtx4090", "READ", "a chase past L1 over 16 and 17 pages", .run = run_tlb},
    {"cleaning", "rtx4090", "DIRTY", "what reaches DRAM of a buffer rewritten (on an AD103)",
     .run = run_cleaning},
    {0},
};
