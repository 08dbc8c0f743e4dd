#include "report/findings.h"

#include "support/figure.h"
#include "support/text.h"

#include <math.h>
#include <stdlib.h>

/* A finding is worth a reader's time from this share of the kernel's. */
#define WORTHWHILE 0.1
/* No real kernel keeps a resource busier than this. */
#define ATTAINABLE 0.9
/* Filling and draining the path takes about so many load latencies, however many warps there are.
 */
#define RAMP_LATENCIES 3
/* An instance is hot if it has so many times the mean load. */
#define HOT 2.0
/* With fewer requests than this, they cannot spread over all instances anyway. */
#define MANY_REQUESTS 256
/* What all SMs share. */
#define MEMORY_RESOURCES "l2. dram."

static const struct adm_load no_load;

struct search {
    const struct adamem_result *result;
    const struct adm_limit *limit;
    const struct adm_site_loads *loads;
    const struct adm_hardware *hardware;
    void (*found)(void *context, const struct adm_finding *finding);
    void *context;
};

static void offer(const struct search *search, struct adm_finding finding, const char *cause, ...)
    ADM_PRINTF(3, 4);

static void offer(const struct search *search, struct adm_finding finding, const char *cause, ...)
{
    if (finding.cost_ps > WORTHWHILE * search->limit->time_ps) {
        struct adm_text text = adm_text_over(finding.cause, sizeof finding.cause);
        ADM_WITH_ARGUMENTS(cause, adm_text_add_list(&text, cause, arguments));
        search->found(search->context, &finding);
    }
}

static double counter(const struct search *search, const char *names)
{
    return adm_counter_sum(search->result->counters, names);
}

/* ---- What a change saves ---- */

/* If the load `removed` were gone, and the resources in `levelled` were evenly loaded. */
static double saving_ps(const struct search *search, const struct adm_load *removed,
                        const char *levelled)
{
    double most_saved = 0;
    double most_left = 0;
    for (size_t i = 0; i < search->result->resource_count; i++) {
        const struct adamem_resource *resource = search->result->resources[i];
        if (adm_resource_is(resource->name, "host.")) {
            continue; /* a queue empties as soon as what is behind it goes faster */
        }
        double left =
            adm_resource_is(resource->name, levelled) ? resource->share : resource->busiest_share;
        left *= 1 - adm_load_share(search->loads, removed, resource->name);
        most_saved = fmax(most_saved, resource->busiest_share - left);
        most_left = fmax(most_left, left);
    }
    return search->limit->active_ps * fmin(most_saved, 1 - most_left / ATTAINABLE);
}

/* If more were in flight at once, so that a share of the waiting went, until `bounds` saturate. */
static double overlap_saving_ps(const struct search *search, double share, const char *bounds)
{
    double busiest = 0;
    for (size_t i = 0; i < search->result->resource_count; i++) {
        const struct adamem_resource *resource = search->result->resources[i];
        busiest = fmax(busiest, adm_resource_is(resource->name, bounds) ? resource->share : 0);
    }
    double latency_ps = 0;
    for (size_t i = 0; i < search->result->site_count; i++) {
        const struct adamem_site *site = search->result->sites[i];
        latency_ps = fmax(latency_ps, adm_ratio((double)site->latency_ps, (double)site->requests));
    }
    double active_ps = search->limit->active_ps;
    return fmin(share * active_ps,
                active_ps * (1 - busiest / ATTAINABLE) - RAMP_LATENCIES * latency_ps);
}

/* ---- Access patterns. The lines that read, or write, one array are judged together. ---- */

struct pattern {
    const struct adm_site_load *worst;
    struct adm_load used;
    struct adm_load excess;
    size_t sites; /* with some excess */
};

static double weight_of(const struct adm_load *load)
{
    return load->on[ADM_STRETCH_SHARED] + load->on[ADM_STRETCH_L1] +
           load->on[ADM_STRETCH_L2_READS] + load->on[ADM_STRETCH_L2_WRITES];
}

static void add_to_pattern(struct pattern *pattern, const struct adm_site_load *load)
{
    if (!pattern->worst || weight_of(&load->excess) > weight_of(&pattern->worst->excess)) {
        pattern->worst = load;
    }
    adm_load_add(&pattern->used, &load->used);
    adm_load_add(&pattern->excess, &load->excess);
    pattern->sites += weight_of(&load->excess) > 0;
}

static void describe_waste(struct adm_text *text, const struct pattern *pattern,
                           double sector_bytes)
{
    const double *excess = pattern->excess.on;
    double l2_bytes = sector_bytes * (excess[ADM_STRETCH_L2_READS] + excess[ADM_STRETCH_L2_WRITES]);
    double dram_bytes = sector_bytes * excess[ADM_STRETCH_DRAM];
    if (l2_bytes < sector_bytes) {
        adm_text_add(text, "L1 absorbs the extra bytes, but needs a pass for every few lanes");
        return;
    }
    adm_text_add(text, "%s that no lane asked for move between L1 and L2, and %s",
                 adm_figure_bytes(l2_bytes).text,
                 dram_bytes < sector_bytes ? "none" : adm_figure_bytes(dram_bytes).text);
    adm_text_add(text, " of them come from DRAM");
}

static void judge_pattern(const struct search *search, const struct pattern *pattern)
{
    const struct adamem_site *site = pattern->worst->site;
    double requests = (double)site->requests;
    double sector_bytes = search->hardware->sector_bytes;
    struct adm_finding finding = {.site = site, .cost_ps = saving_ps(search, &pattern->excess, "")};
    char rest[256] = "";
    struct adm_text text = adm_text_over(rest, sizeof rest);
    if (pattern->sites > 1) {
        adm_text_add(&text, ", with %s like it",
                     adm_figure_plural(pattern->sites - 1, "other").text);
    }
    if (site->space == ADAMEM_SPACE_SHARED) {
        finding.kind = "bank_conflicts";
        finding.advice = "Pad the array's rows by one element, or swizzle its index, so that a "
                         "warp's lanes fall in different banks";
        offer(search, finding, "%.3g-way bank conflicts in shared memory%s",
              adm_ratio((double)site->wavefronts, (double)site->ideal_wavefronts), rest);
    } else if (site->space == ADAMEM_SPACE_LOCAL) {
        finding.kind = "local_memory";
        finding.cost_ps = saving_ps(search, &pattern->used, "");
        finding.advice = "Index the array with constants so that it stays in registers, allow more "
                         "registers, or move it to shared memory";
        offer(search, finding, "Local memory takes %s, and sends %s on to L2",
              adm_figure_plural((uint64_t)pattern->used.on[ADM_STRETCH_ISSUE], "request").text,
              adm_figure_bytes(sector_bytes * (pattern->used.on[ADM_STRETCH_L2_READS] +
                                               pattern->used.on[ADM_STRETCH_L2_WRITES]))
                  .text);
    } else {
        finding.kind = "uncoalesced";
        finding.advice = "Give neighbouring lanes neighbouring addresses: swap the indices, split "
                         "structs into arrays, or go through a tile in shared memory";
        adm_text_add(&text, ". ");
        describe_waste(&text, pattern, sector_bytes);
        offer(search, finding, "A warp touches %.1f sectors where %.1f would do%s",
              (double)site->sectors / requests,
              fmax((double)site->bytes / sector_bytes / requests, 1), rest);
    }
}

static bool find_bad_patterns(const struct search *search)
{
    const struct adm_site_loads *loads = search->loads;
    struct pattern *patterns = calloc(loads->count + 1, sizeof *patterns);
    if (!patterns) {
        return false;
    }
    for (size_t i = 0; i < loads->count; i++) {
        add_to_pattern(&patterns[loads->sites[i].group], &loads->sites[i]);
    }
    for (size_t i = 0; i < loads->count; i++) {
        if (patterns[i].worst && patterns[i].worst->site->requests) {
            judge_pattern(search, &patterns[i]);
        }
    }
    free(patterns);
    return true;
}

/* Dense accesses of which a whole warp fills no more than half a line. */
static void find_narrow_accesses(const struct search *search)
{
    const struct adm_hardware *hardware = search->hardware;
    const struct adamem_site *worst = NULL;
    double all = 0;
    double spared = 0;
    for (size_t i = 0; i < search->result->site_count; i++) {
        const struct adamem_site *site = search->result->sites[i];
        double bytes = adm_ratio((double)site->bytes, (double)site->requests);
        all += (double)site->requests;
        if (site->requests && site->space == ADAMEM_SPACE_GLOBAL && site->op <= ADAMEM_OP_STORE &&
            site->bytes == site->sectors * hardware->sector_bytes &&
            2 * bytes <= hardware->line_bytes) {
            spared += (double)site->requests * (1 - bytes / hardware->line_bytes);
            worst = !worst || site->requests > worst->requests ? site : worst;
        }
    }
    if (worst && spared >= all / 3) {
        offer(search,
              (struct adm_finding){"narrow_access", worst,
                                   overlap_saving_ps(search, spared / all, MEMORY_RESOURCES),
                                   .advice = "Widen the access: let each thread move 4 to 16 "
                                             "bytes at once, as with uchar4, half2 or float4"},
              "A warp moves only %.0f bytes with each request",
              (double)worst->bytes / (double)worst->requests);
    }
}

static void find_register_conflicts(const struct search *search)
{
    struct adm_load lost = no_load;
    lost.on[ADM_STRETCH_ISSUE] = counter(search, "sm.register_conflict_cycles");
    const struct adamem_site *worst = NULL;
    for (size_t i = 0; i < search->result->site_count; i++) {
        const struct adamem_site *site = search->result->sites[i];
        worst = site->register_conflict_cycles > (worst ? worst->register_conflict_cycles : 0)
                    ? site
                    : worst;
    }
    offer(search,
          (struct adm_finding){"register_conflicts", worst, saving_ps(search, &lost, ""),
                               .advice = "Reorder the arithmetic so that successive instructions "
                                         "share an operand, or take operands from both banks"},
          "Register bank conflicts take %s of the issue cycles",
          adm_figure_percent(adm_load_share(search->loads, &lost, "sm.issue")).text);
}

/* ---- The shape of the launch ---- */

static void find_unused_sms(const struct search *search)
{
    const struct adamem_result *result = search->result;
    const char *all = ADM_SM_RESOURCES " crossbar. " MEMORY_RESOURCES;
    double blocks = counter(search, "dispatch.blocks");
    double sms = search->hardware->sms;
    double wave = sms * result->blocks_per_sm;
    double uneven_ps = saving_ps(search, &no_load, ADM_SM_RESOURCES " crossbar.");
    if (search->limit->idle_sms) {
        offer(search,
              (struct adm_finding){
                  "idle_sms", NULL,
                  fmax(uneven_ps, overlap_saving_ps(search, 1 - blocks / sms, all)),
                  .advice = "Launch more blocks: make them smaller, or give each thread less work"},
              "%u of %.0f SMs are idle, as the grid has only %s", search->limit->idle_sms, sms,
              adm_figure_plural((uint64_t)blocks, "block").text);
        return;
    }
    /* Blocks that keep an SM busy take turns on it, so for them a wave is one block for each SM. */
    bool take_turns = adm_resource_is(search->limit->name, ADM_SM_RESOURCES);
    wave = take_turns ? sms : wave;
    double unused = 1 - blocks / wave / ceil(blocks / wave);
    if (blocks > wave && !adm_resource_is(search->limit->name, MEMORY_RESOURCES)) {
        offer(search,
              (struct adm_finding){"partial_wave", NULL,
                                   take_turns ? fmin(uneven_ps, unused * search->limit->active_ps)
                                              : overlap_saving_ps(search, unused, all),
                                   .advice = "Split the work into a whole number of waves, or into "
                                             "many more and smaller blocks"},
              "The last of %.0f waves has only %.0f of %.0f blocks", ceil(blocks / wave),
              fmod(blocks, wave), wave);
    }
}

static void find_few_warps(const struct search *search)
{
    const struct adamem_result *result = search->result;
    double blocks = counter(search, "dispatch.blocks");
    double resident = fmin(result->blocks_per_sm, ceil(blocks / search->hardware->sms));
    double warps = resident * counter(search, "sm.warps") / blocks;
    double occupancy = warps / search->hardware->warps_per_sm;
    bool by_grid = resident < result->blocks_per_sm;
    if (occupancy <= 0.5 && !search->limit->idle_sms && !adm_limit_is_resource(search->limit)) {
        offer(search,
              (struct adm_finding){
                  "low_occupancy", NULL,
                  overlap_saving_ps(search, 1 - occupancy,
                                    ADM_SM_RESOURCES " crossbar. " MEMORY_RESOURCES),
                  .advice = by_grid ? "Launch more threads, or give each several loads in flight"
                                    : "Change the block so that more warps fit, or give each "
                                      "thread several loads in flight"},
              "Each SM has only %.0f of %u warps to hide latency with (limit: %s)", warps,
              search->hardware->warps_per_sm, by_grid ? "the grid" : result->occupancy_limit);
    }
}

static void find_tiny_blocks(const struct search *search)
{
    if (adm_resource_is(search->limit->name, "sm.dispatch")) {
        offer(search,
              (struct adm_finding){
                  "tiny_blocks", NULL,
                  overlap_saving_ps(search, 1, ADM_SM_RESOURCES " " MEMORY_RESOURCES),
                  .advice = "Use larger blocks, or give each thread more work"},
              "Blocks end faster than the GPU can start them");
    }
}

/* ---- Hot spots ---- */

static const struct adamem_site *heaviest_on(const struct search *search, const char *resource)
{
    const struct adamem_site *heaviest = NULL;
    double most = 0;
    for (size_t i = 0; i < search->loads->count; i++) {
        double share = adm_load_share(search->loads, &search->loads->sites[i].used, resource);
        heaviest = share > most ? search->loads->sites[i].site : heaviest;
        most = fmax(most, share);
    }
    return heaviest;
}

/* Sectors that are fetched once and then used over and over are the same few. */
static bool repeats_an_address(const struct adamem_site *site)
{
    enum { USES_OF_A_FETCH = 64 };
    return site && (site->dram_sectors ? site->l2_sectors / site->dram_sectors >= USES_OF_A_FETCH
                                       : site->op >= ADAMEM_OP_ATOMIC);
}

static void find_hot_spot(const struct search *search)
{
    const struct adamem_resource *resource = &search->limit->resource;
    if (!adm_resource_is(search->limit->name, MEMORY_RESOURCES) ||
        resource->busiest_share < HOT * resource->share ||
        counter(search, "crossbar.requests dram.bank_requests") < MANY_REQUESTS) {
        return;
    }
    struct adm_finding finding = {
        .kind = "hot_slice",
        .site = heaviest_on(search, resource->name),
        .cost_ps = saving_ps(search, &no_load, "crossbar. " MEMORY_RESOURCES),
        .advice = "Change the stride or pad the array, so that the addresses spread out. "
                  "adamem_hash stride shows which strides do",
    };
    const char *place = "L2 slice";
    if (adm_resource_is(resource->name, "dram.")) {
        bool is_bank = adm_resource_is(resource->name, "dram.banks");
        finding.kind = is_bank ? "hot_bank" : "hot_channel";
        place = is_bank ? "DRAM bank" : "DRAM channel";
    } else if (repeats_an_address(finding.site)) {
        finding.kind = "hot_address";
        finding.advice = finding.site->op == ADAMEM_OP_LOAD
                             ? "Load the value once for each block, or let L1 cache it"
                             : "Combine the values within each warp or block first, or spread them "
                               "over copies in different lines";
        place = "L2 slice, which holds an address that many warps use,";
    }
    offer(search, finding, "One %s has %.0f times the mean load", place,
          resource->busiest_share / resource->share);
}

static void find_short_queue(const struct search *search)
{
    if (adm_resource_is(search->limit->name, "host.")) {
        offer(search,
              (struct adm_finding){"entry_queue", NULL,
                                   overlap_saving_ps(search, 1, "l1. crossbar. " MEMORY_RESOURCES),
                                   .advice = "Raise host.entries, or host.dram_entries at the "
                                             "controllers, and --in-flight if it is given"},
              "The entry's own queue is full, while nothing behind it is near its peak");
    }
}

bool adm_findings_search(const struct adamem_result *result, const struct adm_limit *limit,
                         const struct adm_site_loads *loads, const struct adm_hardware *hardware,
                         void (*found)(void *context, const struct adm_finding *finding),
                         void *context)
{
    const struct search search = {result, limit, loads, hardware, found, context};
    find_hot_spot(&search);
    find_short_queue(&search);
    if (limit->is_stream || counter(&search, "dispatch.blocks") == 0) {
        return true;
    }
    find_unused_sms(&search);
    find_few_warps(&search);
    find_tiny_blocks(&search);
    find_narrow_accesses(&search);
    find_register_conflicts(&search);
    return find_bad_patterns(&search);
}
