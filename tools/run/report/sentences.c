/* The sentences at the top of a report: findings, the setup, the time, the limit and stalls. */
#include "report/sections.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define STALL_PREFIX "stall."
#define STALLS_SHOWN 3
#define SMALLEST_STALL 0.01

/* Ends `text`. An empty one adds no row. */
static void add_row(struct grid *grid, const char *label, struct adm_text text)
{
    if (text.length) {
        grid_text(grid, label);
        grid_take(grid, tool_need(adm_text_take(&text)));
    }
}

char *title_text(const struct view *view)
{
    uint64_t launches = count_at(view->part, "launches");
    const json_t *kernels = member(view->part, "by_kernel");
    if (json_array_size(kernels) > 1) {
        return tool_format("%s", adm_figure_plural(launches, "kernel").text);
    }
    const char *name = text_at(kernels ? json_array_get(kernels, 0) : view->part, "name");
    return launches > 1 ? tool_format("%s launches of %s", adm_figure_count(launches).text, name)
                        : tool_format("%s", name);
}

/* A format without PCs gives 0 for all. */
static bool has_pcs(const struct view *view)
{
    const json_t *sites = member(view->part, "sites");
    for (size_t i = 0; i < json_array_size(sites); i++) {
        if (strcmp(text_at(json_array_get(sites, i), "pc"), "0x0") != 0) {
            return true;
        }
    }
    return false;
}

char *place_text(const struct view *view, const json_t *site)
{
    const char *pc = text_at(site, "pc");
    if (member(site, "line")) {
        return tool_format("line %" PRIu64, count_at(site, "line"));
    }
    if (!*pc || (strcmp(pc, "0x0") == 0 && !has_pcs(view))) {
        return tool_format("%s", "");
    }
    pc += strlen("0x");
    return tool_format("pc %.*s%s", strlen(pc) < 4 ? 4 - (int)strlen(pc) : 0, "000", pc);
}

static struct adm_text finding_text(const struct view *view, const json_t *finding)
{
    char *place = place_text(view, finding);
    const char *kernel = view_kernel_of(view, finding);
    const char *array = text_at(finding, "array");
    struct adm_text text = {0};
    adm_text_add(&text, "Up to %s (%s%.0f %%)", view_time(view, finding, "cost_ns").text,
                 view->mark, 1e5 * number_at(finding, "cost_ns") / view->time_ps);
    adm_text_add(&text, "%s%.60s%s", *kernel ? " in " : "", kernel,
                 strlen(kernel) > 60 ? "..." : "");
    if (*place || *array) {
        adm_text_add(&text, "%s%s%s%s%s%s", *place ? " at " : "", place,
                     member(finding, "op") ? ", " : "", text_at(finding, "op"), *array ? " " : "",
                     array);
    }
    adm_text_add(&text, ". %s.", text_at(finding, "cause"));
    free(place);
    return text;
}

void findings_grid(const struct view *view, size_t most, struct grid *grid)
{
    size_t count = length_at(view->part, "findings");
    grid_init(grid, "ll", "|");
    for (size_t i = 0; i < count && i < most; i++) {
        const json_t *finding = json_array_get(member(view->part, "findings"), i);
        add_row(grid, "Finding", finding_text(view, finding));
        grid_text(grid, "  Try");
        grid_take(grid, tool_format("%s.", text_at(finding, "advice")));
    }
    if (count > most) {
        grid_text(grid, "");
        grid_take(grid, tool_format("... and %zu smaller; --full shows all", count - most));
    } else if (!count && !isnan(view->time_ps)) {
        grid_text(grid, "Findings");
        grid_text(grid, "none that would save a tenth of a kernel's time");
    }
}

static struct adm_text time_text(const struct view *view)
{
    struct adm_text text = {0};
    if (isnan(view->time_ps)) {
        adm_text_add(&text, "not simulated: --untimed only counts");
        return text;
    }
    adm_text_add(&text, "%s, or %s%s SM cycles at %g MHz",
                 view_time(view, view->part, "time_ns").text, view->mark,
                 adm_figure_count(count_at(view->part, "cycles")).text,
                 view_setting(view, "sm.clock_mhz"));
    if (number_at(view->part, "overhead_ns") > 0) {
        adm_text_add(&text, ", of which %s is launch overhead",
                     adm_figure_time(1e3 * number_at(view->part, "overhead_ns")).text);
    }
    return text;
}

static struct adm_text estimate_text(const struct view *view)
{
    struct adm_text text = {0};
    if (*view->mark) {
        adm_text_add(&text,
                     "%s of the work was timed, and ~ marks what is scaled from it. The time is "
                     "good to about %s",
                     adm_figure_percent(number_at(view->part, "estimate/timed_share")).text,
                     adm_figure_percent(number_at(view->part, "estimate/error")).text);
    } else if (member(view->part, "estimate")) {
        adm_text_add(&text, "the work was too small to sample, so all of it was timed");
    }
    return text;
}

static struct adm_text limit_text(const struct view *view)
{
    struct adm_text text = {0};
    if (member(view->part, "limit")) {
        adm_text_add(&text, "%s%s", *view->mark ? "~ " : "", text_at(view->part, "limit/text"));
    }
    if (member(view->part, "limit/assumption")) {
        adm_text_add(&text, ". This rests on an assumed mechanism: %s",
                     text_at(view->part, "limit/assumption"));
    }
    return text;
}

static struct adm_text latency_text(const struct view *view)
{
    json_t *latencies =
        member(view->part, "latency_ns/p50") ? member(view->part, "latency_ns") : NULL;
    struct adm_text text = {0};
    for (void *at = json_object_iter(latencies); at; at = json_object_iter_next(latencies, at)) {
        const char *name = json_object_iter_key(at);
        adm_text_add(&text, "%s %s, ", name, view_time(view, latencies, name).text);
    }
    if (latencies) {
        adm_text_add(&text, "over %s%s", view->mark,
                     adm_figure_plural(count_at(view->part, "latency_samples"), "load").text);
    }
    return text;
}

/* Takes the largest stall out of `counters`, and returns its full name. NULL if none is left. */
static const char *take_stall(json_t *counters, double *cycles)
{
    const char *largest = NULL;
    *cycles = 0;
    for (void *at = json_object_iter(counters); at; at = json_object_iter_next(counters, at)) {
        const char *name = json_object_iter_key(at);
        if (strncmp(name, STALL_PREFIX, strlen(STALL_PREFIX)) == 0 &&
            number_at(counters, name) > *cycles) {
            largest = name;
            *cycles = number_at(counters, name);
        }
    }
    json_integer_set(largest ? member(counters, largest) : NULL, 0);
    return largest;
}

/* Nsight Compute's names mean little to those who have not used it. */
static const char *stall_gloss(const char *name)
{
    static const char *const glosses[][2] = {
        {"long_scoreboard", " (memory)"},   {"short_scoreboard", " (mostly shared memory)"},
        {"wait", " (arithmetic)"},          {"membar", " (fence)"},
        {"lg_throttle", " (memory queue)"}, {"mio_throttle", " (shared queue)"},
    };
    for (size_t i = 0; i < ADM_COUNT(glosses); i++) {
        if (strcmp(name, glosses[i][0]) == 0) {
            return glosses[i][1];
        }
    }
    return "";
}

static struct adm_text stalls_text(const struct view *view)
{
    json_t *counters = tool_need(json_deep_copy(member(view->part, "counters")));
    double warp_cycles = number_at(counters, "sm.warp_cycles");
    struct adm_text text = {0};
    for (size_t count = 0; count < STALLS_SHOWN && !isnan(view->time_ps); count++) {
        double cycles = 0;
        const char *name = take_stall(counters, &cycles);
        if (name && cycles >= SMALLEST_STALL * warp_cycles) {
            name += strlen(STALL_PREFIX);
            adm_text_add(&text, "%s%s%s %s%s%s", count ? ", " : "", view->mark,
                         adm_figure_percent(cycles / warp_cycles).text,
                         count ? "" : "of warp time ", name, stall_gloss(name));
        }
    }
    json_decref(counters);
    return text;
}

static struct adm_text launch_text(const struct view *view)
{
    const json_t *launch = member(view->part, "launch");
    uint64_t blocks = count_at(view->part, "counters/dispatch.blocks");
    struct adm_text text = {0};
    if (blocks) {
        adm_text_add(
            &text, "%s%s in %s", view->mark,
            adm_figure_plural(count_at(view->part, "counters/sm.instructions"), "warp instruction")
                .text,
            adm_figure_plural(blocks, "block").text);
    }
    if (blocks && launch) {
        uint64_t threads = 1;
        for (size_t i = 0; i < length_at(launch, "block"); i++) {
            threads *= (uint64_t)json_integer_value(json_array_get(member(launch, "block"), i));
        }
        adm_text_add(&text, " of %s; %" PRIu64 " per SM (limit: %s)",
                     adm_figure_plural(threads, "thread").text, count_at(launch, "blocks_per_sm"),
                     text_at(launch, "occupancy_limit"));
    }
    return text;
}

void outcome_grid(const struct view *view, struct grid *grid)
{
    grid_init(grid, "ll", "|");
    add_row(grid, "Time", time_text(view));
    add_row(grid, "Estimate", estimate_text(view));
    add_row(grid, "Limit", limit_text(view));
    add_row(grid, "Latency", latency_text(view));
    add_row(grid, "Stalls", stalls_text(view));
    add_row(grid, "Work", launch_text(view));
}

static void add_assignments(struct adm_text *text, json_t *values)
{
    for (void *at = json_object_iter(values); at; at = json_object_iter_next(values, at)) {
        adm_text_add(text, ", %s=%s", json_object_iter_key(at),
                     json_string_value(json_object_iter_value(at)));
    }
}

static struct adm_text setup_text(const json_t *report)
{
    struct adm_text text = {0};
    adm_text_add(&text, "%s", text_at(report, "config"));
    add_assignments(&text, member(report, "overrides"));
    add_assignments(&text, member(report, "parameters"));
    if (member(report, "selection")) {
        adm_text_add(&text, "; only kernels %s", text_at(report, "selection"));
    }
    adm_text_add(&text, "; caches start cold, and host copies %s L2",
                 json_is_true(member(report, "copies_fill_l2")) ? "fill" : "do not fill");
    return text;
}

void setting_grid(const struct view *view, bool with_inputs, struct grid *grid)
{
    const char *error = text_at(view->report, "error");
    grid_init(grid, "ll", "|");
    if (*error) {
        grid_text(grid, "Partial");
        grid_take(grid,
                  tool_format("this partial report has only the %s that finished: %.*s",
                              adm_figure_plural(count_at(view->part, "launches"), "kernel").text,
                              (int)strcspn(error, "\n"), error));
    }
    const json_t *inputs = member(view->report, "inputs");
    struct adm_text paths = {0};
    for (size_t i = 0; with_inputs && i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        adm_text_add(&paths, "%s%s (%s)", i ? ", " : "", text_at(input, "path"),
                     text_at(input, "format"));
    }
    add_row(grid, "Input", paths);
    add_row(grid, "Setup", setup_text(view->report));
    json_t *said = tool_need(json_object());
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const char *assumed = text_at(json_array_get(inputs, i), "assumptions");
        if (*assumed && !json_object_get(said, assumed)) {
            tool_json_set(said, assumed, json_true());
            grid_text(grid, "Assumed");
            grid_take(grid,
                      tool_format("%s: %s", text_at(json_array_get(inputs, i), "format"), assumed));
        }
    }
    json_decref(said);
}

char *journey_title(const json_t *journey)
{
    double issued_ns = number_at(json_array_get(member(journey, "steps"), 0), "time_ns");
    if (!member(journey, "text")) {
        return tool_format("access %" PRIu64 " of stream %" PRIu64 ", a %s sent at %.1f ns",
                           count_at(journey, "instruction") + 1, count_at(journey, "kernel"),
                           text_at(journey, "op"), issued_ns);
    }
    char *place = count_at(journey, "line")
                      ? tool_format("line %" PRIu64, count_at(journey, "line"))
                      : tool_format("pc %s", text_at(journey, "pc"));
    char *title = tool_format("%s (%s): kernel %" PRIu64 ", block %" PRIu64 ", warp %" PRIu64
                              ", instruction %" PRIu64 ", issued at %.1f ns",
                              text_at(journey, "text"), place, count_at(journey, "kernel"),
                              count_at(journey, "block"), count_at(journey, "warp"),
                              count_at(journey, "instruction"), issued_ns);
    free(place);
    return title;
}
