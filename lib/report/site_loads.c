#include "report/site_loads.h"

#include "support/hash_map.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The resources that work for each stretch. */
static const char *const resources_of[ADM_STRETCHES] = {
    [ADM_STRETCH_ISSUE] = "sm.issue",
    [ADM_STRETCH_SHARED] = "shared.",
    [ADM_STRETCH_L1] = "l1. lsu.",
    [ADM_STRETCH_L2_READS] =
        "crossbar.requests crossbar.from_l2 crossbar.groups l2.lookups l2.inputs l2.read",
    [ADM_STRETCH_L2_WRITES] =
        ("crossbar.requests crossbar.to_l2 crossbar.group_stores l2.lookups l2.inputs l2.write "
         "l2.atomic"),
    [ADM_STRETCH_DRAM] = "dram.",
};

void adm_load_add(struct adm_load *sum, const struct adm_load *load)
{
    for (size_t i = 0; i < ADM_STRETCHES; i++) {
        sum->on[i] += load->on[i];
    }
}

double adm_load_share(const struct adm_site_loads *loads, const struct adm_load *part,
                      const char *resource)
{
    double used = 0;
    double total = 0;
    for (size_t i = 0; i < ADM_STRETCHES; i++) {
        if (adm_resource_is(resource, resources_of[i])) {
            used += part->on[i];
            total += loads->total.on[i];
        }
    }
    return total > 0 ? fmin(used / total, 1) : 0;
}

static enum adm_stretch l2_stretch(const struct adamem_site *site)
{
    return site->op == ADAMEM_OP_LOAD ? ADM_STRETCH_L2_READS : ADM_STRETCH_L2_WRITES;
}

/* No request takes less than a sector, so a broadcast or a single lane wastes nothing. */
static double needed_sectors(const struct adamem_site *site, const struct adm_hardware *hardware)
{
    return fmin((double)site->sectors,
                fmax((double)site->requests, (double)site->bytes / hardware->sector_bytes));
}

static void measure(struct adm_site_load *load, const struct adm_hardware *hardware)
{
    const struct adamem_site *site = load->site;
    double wavefronts = (double)site->wavefronts;
    double least = fmax((double)site->requests * hardware->lsu_interval_cycles,
                        (double)site->bytes / hardware->line_bytes);
    if (site->space == ADAMEM_SPACE_SHARED) {
        least = fmax((double)site->requests * hardware->lsu_interval_cycles,
                     (double)site->ideal_wavefronts);
        load->used.on[ADM_STRETCH_SHARED] = wavefronts;
        load->excess.on[ADM_STRETCH_SHARED] = fmax(wavefronts - (double)site->ideal_wavefronts, 0);
    }
    load->used.on[ADM_STRETCH_ISSUE] = (double)(site->requests + site->register_conflict_cycles);
    load->used.on[ADM_STRETCH_L1] = fmax(wavefronts, least);
    load->excess.on[ADM_STRETCH_L1] = fmax(wavefronts - least, 0);
    load->used.on[l2_stretch(site)] = (double)site->l2_sectors;
    load->used.on[ADM_STRETCH_DRAM] = (double)site->dram_sectors;
}

/* A group's sectors, of the sites that touch more than they need. */
struct group {
    struct adm_load beyond_need; /* what is left once the sites with less have made up for others */
    struct adm_load excess;
};

static bool find_groups(struct adm_site_loads *loads)
{
    struct adm_hash_map firsts = {0};
    bool done = adm_hash_map_reserve(&firsts, loads->count);
    for (size_t i = 0; done && i < loads->count; i++) {
        const struct adamem_site *site = loads->sites[i].site;
        uint64_t key =
            adm_hash_bytes(4 * site->space + 2 * (site->op == ADAMEM_OP_LOAD) + !site->requests,
                           site->array, site->array ? strlen(site->array) : 0);
        if (!adm_hash_map_get(&firsts, key).number) {
            (void)adm_hash_map_set(&firsts, key, i + 1);
        }
        loads->sites[i].group = (size_t)adm_hash_map_get(&firsts, key).number - 1;
    }
    adm_hash_map_free(&firsts);
    return done;
}

static void judge_waste(struct adm_site_loads *loads, struct group *groups,
                        const struct adm_hardware *hardware)
{
    for (struct adm_site_load *load = loads->sites; load < loads->sites + loads->count; load++) {
        double needed = needed_sectors(load->site, hardware);
        const size_t stretches[] = {l2_stretch(load->site), ADM_STRETCH_DRAM};
        for (size_t i = 0; i < ADM_COUNT(stretches) && needed < (double)load->site->sectors; i++) {
            double beyond = load->used.on[stretches[i]] - needed;
            load->excess.on[stretches[i]] = fmax(beyond, 0);
            groups[load->group].excess.on[stretches[i]] += fmax(beyond, 0);
            groups[load->group].beyond_need.on[stretches[i]] += beyond;
        }
    }
    for (struct adm_site_load *load = loads->sites; load < loads->sites + loads->count; load++) {
        const struct group *group = &groups[load->group];
        for (size_t i = ADM_STRETCH_L2_READS; i < ADM_STRETCHES; i++) {
            load->excess.on[i] *= fmax(group->beyond_need.on[i], 0) / fmax(group->excess.on[i], 1);
        }
    }
}

/* No warp waits for a store, but a trace without warps does. */
static double waited_ps(const struct adamem_site *site, const struct adm_limit *limit)
{
    bool waits = site->op == ADAMEM_OP_LOAD || site->op == ADAMEM_OP_ATOMIC || limit->is_stream;
    return waits ? (double)site->latency_ps : 0;
}

/* The busiest resource's time goes by its use, and the rest by how long each line was awaited. */
static void share_out_time(struct adm_site_loads *loads, const struct adm_limit *limit,
                           double dram_writes)
{
    double all_waits_ps = 0;
    for (size_t i = 0; i < loads->count; i++) {
        all_waits_ps += waited_ps(loads->sites[i].site, limit);
    }
    double busy_ps = adm_resource_is(limit->resource.name, "host.") ? 0 : limit->busiest_ps;
    for (struct adm_site_load *load = loads->sites; load < loads->sites + loads->count; load++) {
        /* Write-backs belong to the lines that write, in proportion. */
        struct adm_load used = load->used;
        used.on[ADM_STRETCH_DRAM] += dram_writes * used.on[ADM_STRETCH_L2_WRITES] /
                                     fmax(loads->total.on[ADM_STRETCH_L2_WRITES], 1);
        load->cost_ps =
            busy_ps * adm_load_share(loads, &used, limit->resource.name) +
            (limit->active_ps - busy_ps) * waited_ps(load->site, limit) / fmax(all_waits_ps, 1);
    }
}

bool adm_site_loads_init(struct adm_site_loads *loads, const struct adamem_result *result,
                         const struct adm_limit *limit, const struct adm_hardware *hardware)
{
    *loads = (struct adm_site_loads){.count = result->site_count};
    loads->sites = calloc(loads->count + 1, sizeof *loads->sites);
    struct group *groups = calloc(loads->count + 1, sizeof *groups);
    for (size_t i = 0; loads->sites && i < loads->count; i++) {
        loads->sites[i].site = result->sites[i];
        measure(&loads->sites[i], hardware);
        adm_load_add(&loads->total, &loads->sites[i].used);
    }
    /* Arithmetic and write-backs belong to no line. */
    loads->total.on[ADM_STRETCH_ISSUE] =
        adm_counter_sum(result->counters, "sm.instructions sm.register_conflict_cycles");
    double dram_writes = adm_counter_sum(result->counters, "dram.column_writes");
    loads->total.on[ADM_STRETCH_DRAM] += dram_writes;
    bool done = loads->sites && groups && find_groups(loads);
    if (done) {
        judge_waste(loads, groups, hardware);
        share_out_time(loads, limit, dram_writes);
    }
    free(groups);
    return done;
}
