/* adamem_hash recover: runs the recovery, and only then compares its result with the truth. */
#include "command.h"

#include <inttypes.h>

enum { LEAST_BITS = 16, DEFAULT_BITS = 48, MOST_BITS = 63 };

static bool matches(const struct anatomy *found, const struct anatomy *hidden)
{
    return found->line_bytes == hidden->line_bytes && found->sector_bytes == hidden->sector_bytes &&
           found->ways == hidden->ways && gf2_same_partition(&found->masks, &hidden->masks);
}

static void print_json(const struct rig *rig, const struct adamem_config *config,
                       const struct anatomy *found, bool is_right)
{
    json_t *report = report_start(config);
    tool_json_set(report, "address_bits", tool_json_count(found->address_bits));
    tool_json_set(report, "line_bytes", tool_json_count(found->line_bytes));
    tool_json_set(report, "sector_bytes", tool_json_count(found->sector_bytes));
    tool_json_set(report, "ways", tool_json_count(found->ways));
    tool_json_set(report, "sets", tool_json_count(UINT64_C(1) << found->masks.count));
    tool_json_set(report, "masks", json_addresses(found->masks.items, found->masks.count));
    tool_json_set(report, "loads", tool_json_count(rig->watch.loads));
    tool_json_set(report, "matches", json_boolean(is_right));
    tool_json_set(report, "steps", json_incref(rig->steps));
    tool_json_print(stdout, report);
}

static void print_text(const struct rig *rig, const struct anatomy *found, bool is_right)
{
    printf("\nFrom %" PRIu64 " timed loads: sets %" PRIu32 ", ways %" PRIu32 ", line %" PRIu32
           " bytes, sector %" PRIu32 " bytes. Masks:\n",
           rig->watch.loads, UINT32_C(1) << found->masks.count, found->ways, found->line_bytes,
           found->sector_bytes);
    print_masks(&found->masks);
    printf("Compared with the hidden cache afterwards: %s.\n",
           is_right ? "the same geometry and the same partition" : "DIFFERENT");
}

/* `config` is NULL for a mystery cache. */
static int recover(struct rig *rig, const struct adamem_config *config,
                   const struct anatomy *hidden)
{
    struct anatomy found;
    struct adamem_error error;
    const int status = rig_status(rig, timing_recover(&rig->watch, &found, &error), &error);
    if (status == TOOL_DONE && rig->steps) {
        print_json(rig, config, &found, matches(&found, hidden));
    } else if (status == TOOL_DONE) {
        print_text(rig, &found, matches(&found, hidden));
    }
    return status;
}

static int recover_l1(struct rig *rig, const struct adamem_config *config)
{
    struct anatomy hidden = {.line_bytes = config_count(config, "memory.line_bytes"),
                             .sector_bytes = config_count(config, "memory.sector_bytes"),
                             .ways = config_count(config, "l1.ways")};
    bool is_linear; /* if not, the recovery finds that out by itself */
    if (l1_masks(config, &hidden.masks, &is_linear) ||
        rig_attach_gpu(rig, config, ADAMEM_ENTRY_SM)) {
        return TOOL_FAILED;
    }
    return recover(rig, config, &hidden);
}

static int recover_mystery(struct rig *rig, const struct command_line *line)
{
    struct mystery mystery;
    struct adamem_error error;
    uint64_t seed = 0;
    if ((line->seed && line->wild) || line->bits || line->config.name || line->config.set_count) {
        return tool_usage("--seed and --wild each describe the whole cache, and take only --json");
    }
    if (optional_number("--seed", line->seed, 0, UINT64_MAX, &seed) ||
        optional_number("--wild", line->wild, 0, UINT64_MAX, &seed)) {
        return TOOL_USAGE;
    }
    const enum mystery_family family = line->wild ? MYSTERY_WILD : MYSTERY_COURSE;
    if (mystery_open(&mystery, family, seed, &error) != ADAMEM_OK) {
        return tool_fail("%s", error.message);
    }
    timing_attach_mystery(&rig->watch, &mystery, family);
    const int status = recover(rig, NULL, &mystery.hidden);
    mystery_close(&mystery);
    return status;
}

int command_recover(const struct command_line *line, const struct adamem_config *config)
{
    struct rig rig;
    uint64_t bits = DEFAULT_BITS;
    if (optional_number("--bits", line->bits, LEAST_BITS, MOST_BITS, &bits) != TOOL_DONE) {
        return TOOL_USAGE;
    }
    rig_start(&rig, line->json, (uint32_t)bits);
    const int status =
        line->seed || line->wild ? recover_mystery(&rig, line) : recover_l1(&rig, config);
    rig_stop(&rig);
    return status;
}
