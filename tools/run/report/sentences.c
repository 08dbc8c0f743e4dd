/* The sentences at the top of a report: the setup, the time, the limit, latency and stalls. */
#include "report/sections.h"

#include "summary/figure.h"

#include <adamem/config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define STALL_PREFIX "stall."
#define STALLS_SHOWN 3
#define SMALLEST_STALL 0.01
/* Load counts as uneven where the mean instance has less than this share of the busiest one's. */
#define UNEVEN 0.75

const struct percentile percentiles[PERCENTILES] = {
    {"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"max", 1}};

/* Ends `text`. An empty one adds no row. */
static void add_row(struct grid *grid, const char *label, struct adm_text text)
{
    if (text.length) {
        grid_text(grid, label);
        grid_take(grid, tool_need(adm_text_take(&text)));
    }
}

char *title_text(const struct summary *summary)
{
    if (summary->kernels.count != 1) {
        return tool_format("%s", figure_plural(summary->launches, "kernel").text);
    }
    const struct kernel_sum *kernel = summary->kernels.records[0];
    return summary->launches == 1 ? tool_format("%s", kernel->name)
                                  : tool_format("%s launches of %s",
                                                figure_count(summary->launches).text, kernel->name);
}

static struct adm_text time_text(const struct summary *summary, const struct geometry *geometry)
{
    struct adm_text text = {0};
    adm_text_add(&text, "%s, or %s SM cycles at %g MHz", figure_time((double)summary->time_ps).text,
                 figure_count(summary->cycles).text, geometry->sm_clock_mhz);
    if (summary->overhead_ps) {
        adm_text_add(&text, ", of which %s is launch overhead",
                     figure_time((double)summary->overhead_ps).text);
    }
    return text;
}

static struct adm_text resource_limit_text(const struct summary *summary,
                                           const struct limit_sum *limit)
{
    const struct resource_sum *resource = summary_resource(summary, limit->name);
    double active_ps = (double)limit->active_ps;
    bool uneven = limit->busy_ps < UNEVEN * limit->busiest_ps;
    struct adm_text text = {0};
    adm_text_add(&text, "%s (%s), %sbusy %s of the time%s", resource->meaning, resource->name,
                 uneven ? "the busiest one " : "",
                 figure_percent((uneven ? limit->busiest_ps : limit->busy_ps) / active_ps).text,
                 limit->time_ps > limit->active_ps ? " after launch" : "");
    if (uneven) {
        adm_text_add(&text, "; the load is uneven, and the mean is %s",
                     figure_percent(limit->busy_ps / active_ps).text);
    }
    return text;
}

static struct adm_text latency_limit_text(const struct summary *summary)
{
    struct adm_text text = {0};
    adm_text_add(&text, "latency%s: no resource is near its peak",
                 summary->launch.is_stream ? ", or the trace's own pace" : "");
    const struct resource_sum *busiest = NULL;
    for (size_t i = 0; i < summary->resources.count; i++) {
        const struct resource_sum *resource = summary->resources.records[i];
        busiest = resource->busiest_ps > (busiest ? busiest->busiest_ps : 0) ? resource : busiest;
    }
    if (busiest && summary->launches == 1) {
        double active_ps = (double)(summary->time_ps - summary->overhead_ps);
        adm_text_add(&text, " (the nearest is %s, at %s)", busiest->name,
                     figure_percent(busiest->busiest_ps / active_ps).text);
    }
    return text;
}

struct adm_text limit_text(const struct summary *summary)
{
    const struct limit_sum *limit = summary_limit(summary);
    struct adm_text text = {0};
    if (limit->kind == LIMIT_RESOURCE) {
        text = resource_limit_text(summary, limit);
    } else if (limit->kind == LIMIT_LATENCY) {
        text = latency_limit_text(summary);
    } else {
        double share = 1 - (double)limit->active_ps / (double)limit->time_ps;
        adm_text_add(&text, "launch overhead, at %s of the time", figure_percent(share).text);
    }
    if (limit->time_ps < summary->time_ps) {
        adm_text_add(&text, ", in kernels that take %s of the run",
                     figure_percent((double)limit->time_ps / (double)summary->time_ps).text);
    }
    return text;
}

const char *limit_assumption(const struct summary *summary)
{
    const struct limit_sum *limit = summary_limit(summary);
    return limit->kind == LIMIT_RESOURCE ? summary_resource(summary, limit->name)->assumption
                                         : NULL;
}

static struct adm_text latency_text(const struct summary *summary)
{
    uint64_t samples = summary_latency_samples(summary);
    struct adm_text text = {0};
    for (size_t i = 0; samples && i < PERCENTILES; i++) {
        adm_text_add(&text, "%s%s %s", i ? ", " : "", percentiles[i].name,
                     figure_time(summary_latency_ps(summary, percentiles[i].share)).text);
    }
    if (samples) {
        adm_text_add(&text, ", over %s", figure_plural(samples, "load").text);
    }
    return text;
}

/* The largest stall counter that is not in `shown`, or SIZE_MAX. */
static size_t next_stall(const struct summary *summary, const size_t *shown, size_t shown_count)
{
    size_t largest = SIZE_MAX;
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        bool eligible =
            strncmp(adamem_counter_info_at(i)->name, STALL_PREFIX, strlen(STALL_PREFIX)) == 0;
        for (size_t j = 0; j < shown_count; j++) {
            eligible &= shown[j] != i;
        }
        if (eligible &&
            summary->counters[i] > (largest == SIZE_MAX ? 0 : summary->counters[largest])) {
            largest = i;
        }
    }
    return largest;
}

/* Nsight Compute's names mean little to those who have not used it. */
static const char *stall_gloss(const char *name)
{
    static const char *const glosses[][2] = {
        {"long_scoreboard", "memory"},   {"short_scoreboard", "mostly shared memory"},
        {"wait", "arithmetic"},          {"membar", "fence"},
        {"lg_throttle", "memory queue"}, {"mio_throttle", "shared queue"},
    };
    for (size_t i = 0; i < ADM_COUNT(glosses); i++) {
        if (strcmp(name, glosses[i][0]) == 0) {
            return glosses[i][1];
        }
    }
    return NULL;
}

static struct adm_text stalls_text(const struct summary *summary)
{
    double warp_cycles = (double)counter_sum(summary->counters, "sm.warp_cycles");
    size_t shown[STALLS_SHOWN];
    struct adm_text text = {0};
    for (size_t count = 0; count < STALLS_SHOWN && warp_cycles > 0; count++) {
        size_t index = next_stall(summary, shown, count);
        double share = index == SIZE_MAX ? 0 : (double)summary->counters[index] / warp_cycles;
        if (share < SMALLEST_STALL) {
            break;
        }
        shown[count] = index;
        const char *name = adamem_counter_info_at(index)->name + strlen(STALL_PREFIX);
        adm_text_add(&text, "%s%s %s%s", count ? ", " : "", figure_percent(share).text,
                     count ? "" : "of warp time ", name);
        if (stall_gloss(name)) {
            adm_text_add(&text, " (%s)", stall_gloss(name));
        }
    }
    return text;
}

static struct adm_text launch_text(const struct summary *summary)
{
    const struct launch *launch = &summary->launch;
    uint64_t instructions = counter_sum(summary->counters, "sm.instructions");
    uint64_t blocks = counter_sum(summary->counters, "dispatch.blocks");
    if (!blocks) {
        return (struct adm_text){0};
    }
    struct adm_text text = {0};
    adm_text_add(&text, "%s in %s", figure_plural(instructions, "warp instruction").text,
                 figure_plural(blocks, "block").text);
    if (summary->launches == 1) {
        uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
        adm_text_add(&text, " of %s; %" PRIu32 " per SM (limit: %s)",
                     figure_plural(threads, "thread").text, launch->blocks_per_sm,
                     launch->occupancy_limit);
    }
    return text;
}

void findings_grid(const struct summary *summary, const struct geometry *geometry,
                   struct grid *grid)
{
    grid_init(grid, "ll", "|");
    add_row(grid, "Time", time_text(summary, geometry));
    struct adm_text limit = limit_text(summary);
    if (limit_assumption(summary)) {
        adm_text_add(&limit, ". This rests on an assumed mechanism: %s", limit_assumption(summary));
    }
    add_row(grid, "Limit", limit);
    add_row(grid, "Latency", latency_text(summary));
    add_row(grid, "Stalls", stalls_text(summary));
    add_row(grid, "Work", launch_text(summary));
}

static struct adm_text setup_text(const struct simulation *simulation)
{
    const struct options *options = simulation->options;
    struct adm_text text = {0};
    adm_text_add(&text, "%s", adamem_config_name(simulation->config));
    for (size_t i = 0; i < options->config.set_count; i++) {
        adm_text_add(&text, ", %s", options->config.sets[i]);
    }
    for (size_t i = 0; i < options->parameters.count; i++) {
        adm_text_add(&text, ", %s", options->parameters.items[i]);
    }
    adm_text_add(&text, "; caches start cold, and host copies %s L2",
                 options->copies_fill_l2 ? "fill" : "do not fill");
    return text;
}

static bool assumed_before(const struct simulation *simulation, size_t index)
{
    for (size_t i = 0; i < index; i++) {
        const char *earlier = simulation->notes[i].assumptions;
        if (earlier && strcmp(earlier, simulation->notes[index].assumptions) == 0) {
            return true;
        }
    }
    return false;
}

void setting_grid(const struct simulation *simulation, struct grid *grid)
{
    grid_init(grid, "ll", "|");
    if (simulation->stopped) {
        grid_text(grid, "Partial");
        grid_take(grid, tool_format("this partial report has only the %s that finished: %.*s",
                                    figure_plural(simulation->total.launches, "kernel").text,
                                    (int)strcspn(simulation->error.message, "\n"),
                                    simulation->error.message));
    }
    add_row(grid, "Setup", setup_text(simulation));
    for (size_t i = 0; i < simulation->note_count; i++) {
        const struct input_note *note = &simulation->notes[i];
        if (note->assumptions && !assumed_before(simulation, i)) {
            grid_text(grid, "Assumed");
            grid_take(grid, tool_format("%s: %s", note->format, note->assumptions));
        }
    }
}
