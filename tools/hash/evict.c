/* adamem_hash evict: a minimal eviction set, found one way and confirmed the other. */
#include "command.h"

#include <adamem/map.h>

#include <inttypes.h>

enum { MIB_BITS = 20, MAX_SEARCH_LINES = 1 << 28 };

static const char *const level_names[] = {"l1", "l2", NULL};

struct hunt {
    struct rig rig;
    bool in_l2;
    uint64_t target;
    uint32_t line_bytes;
    uint32_t ways;
    struct eviction_set set;
};

/* The set's number, after that of its slice. */
static uint64_t set_of(const struct hunt *hunt, uint64_t address)
{
    struct adamem_location at = {.size = sizeof at};
    adamem_gpu_decode(hunt->rig.gpu, address, &at);
    return hunt->in_l2 ? (uint64_t)at.slice << 32 | at.l2_set : at.l1_set;
}

static enum adamem_status search_by_function(struct hunt *hunt, struct adamem_error *error)
{
    const uint64_t wanted = set_of(hunt, hunt->target);
    const uint64_t line = hunt->target - hunt->target % hunt->line_bytes;
    for (uint64_t i = 1; hunt->set.count < hunt->ways; i++) {
        if (i == MAX_SEARCH_LINES || hunt->set.count == TIMING_MAX_WAYS) {
            return adm_fail(error, ADAMEM_INVALID, "too few of the nearest %d lines share the set",
                            MAX_SEARCH_LINES);
        }
        const uint64_t address = line ^ i * hunt->line_bytes;
        if (set_of(hunt, address) == wanted) {
            hunt->set.items[hunt->set.count++] = address;
        }
    }
    return ADAMEM_OK;
}

/* By the function: all share the set. By timing: they overflow it, and would not with one less. */
static bool confirm(struct hunt *hunt)
{
    struct stopwatch *watch = &hunt->rig.watch;
    const struct eviction_set *set = &hunt->set;
    for (uint32_t i = 0; i < set->count; i++) {
        if (set_of(hunt, set->items[i]) != set_of(hunt, hunt->target)) {
            return false;
        }
    }
    return timing_overflows(watch, hunt->target, set->items, set->count) &&
           !timing_overflows(watch, hunt->target, set->items, set->count - 1);
}

static void print_json(const struct hunt *hunt, const struct adamem_config *config, bool timing,
                       bool confirmed)
{
    json_t *report = report_start(config);
    const uint64_t set = set_of(hunt, hunt->target);
    tool_json_set(report, "level", tool_json_string(level_names[hunt->in_l2]));
    tool_json_set(report, "method", tool_json_string(timing ? "timing" : "function"));
    tool_json_set(report, "address", tool_json_address(hunt->target));
    if (hunt->in_l2) {
        tool_json_set(report, "slice", tool_json_count(set >> 32));
    }
    tool_json_set(report, "set", tool_json_count(set & UINT32_MAX));
    tool_json_set(report, "eviction_set", json_addresses(hunt->set.items, hunt->set.count));
    tool_json_set(report, "confirmed", json_boolean(confirmed));
    tool_json_set(report, "loads", tool_json_count(hunt->rig.watch.loads));
    tool_json_set(report, "steps", json_incref(hunt->rig.steps));
    tool_json_print(stdout, report);
}

static void print_text(const struct hunt *hunt, bool confirmed)
{
    const uint64_t set = set_of(hunt, hunt->target);
    printf("These %s addresses evict 0x%" PRIx64 " from set %" PRIu64 " of ",
           hunt->in_l2 ? "physical" : "virtual", hunt->target, set & UINT32_MAX);
    if (hunt->in_l2) {
        printf("L2 slice %" PRIu64 ":\n", set >> 32);
    } else {
        printf("L1:\n");
    }
    for (uint32_t i = 0; i < hunt->set.count; i++) {
        printf("  0x%" PRIx64 "\n", hunt->set.items[i]);
    }
    printf("%s: with these %" PRIu32
           " the set keeps missing, and with one less it settles. %" PRIu64 " loads were timed.\n",
           confirmed ? "Confirmed" : "NOT confirmed", hunt->set.count, hunt->rig.watch.loads);
}

static int hunt_and_print(struct hunt *hunt, const struct command_line *line,
                          const struct adamem_config *config)
{
    struct stopwatch *watch = &hunt->rig.watch;
    struct adamem_error error;
    if (!line->timing) {
        watch->narrate = NULL;
    }
    enum adamem_status status = timing_calibrate(watch, &error);
    if (status == ADAMEM_OK) {
        status = line->timing
                     ? timing_evict(watch, hunt->target, hunt->line_bytes, &hunt->set, &error)
                     : search_by_function(hunt, &error);
    }
    const bool confirmed = status == ADAMEM_OK && confirm(hunt);
    if (rig_status(&hunt->rig, status, &error) != TOOL_DONE) {
        return TOOL_FAILED;
    }
    if (line->json) {
        print_json(hunt, config, line->timing, confirmed);
    } else {
        print_text(hunt, confirmed);
    }
    return TOOL_DONE;
}

int command_evict(const struct command_line *line, const struct adamem_config *config)
{
    struct hunt hunt = {.line_bytes = config_count(config, "memory.line_bytes")};
    int level;
    if (choose("--level", line->level, level_names, &level) != TOOL_DONE) {
        return TOOL_USAGE;
    }
    if (parse_address(line->arguments[0], &hunt.target) != TOOL_DONE) {
        return TOOL_FAILED;
    }
    hunt.in_l2 = level == 1;
    hunt.ways = config_count(config, hunt.in_l2 ? "l2.ways" : "l1.ways");
    rig_start(&hunt.rig, line->json,
              MIB_BITS + adm_highest_bit(config_count(config, "dram.capacity_mib")));
    int status =
        rig_attach_gpu(&hunt.rig, config, hunt.in_l2 ? ADAMEM_ENTRY_CROSSBAR : ADAMEM_ENTRY_SM);
    if (status == TOOL_DONE) {
        status = hunt_and_print(&hunt, line, config);
    }
    rig_stop(&hunt.rig);
    return status;
}
