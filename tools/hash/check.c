/* adamem_hash check: what linear algebra says about a list of masks. */
#include "command.h"

#include <adamem/map.h>

#include <inttypes.h>
#include <string.h>

struct analysis {
    struct masks masks;
    struct masks canonical;
    uint32_t sets;
    uint32_t first_stride_bit; /* that of a line */
    uint32_t last_stride_bit;  /* the first beyond all masks, where only one set is left */
    bool compared;
    uint64_t witness; /* collides with 0 under one list alone; 0 if the partitions are the same */
    bool first_joins; /* which list that is */
};

int l1_masks(const struct adamem_config *config, struct masks *masks, bool *is_linear)
{
    struct adamem_map *map;
    struct adamem_error error;
    const int status = report_status(adamem_map_create(config, &map, &error), &error);
    if (status == TOOL_DONE) {
        *is_linear = gf2_masks_of(adamem_map_l1_hash(map), masks);
        adamem_map_destroy(map);
    }
    return status;
}

static int read_masks(const char *text, const struct adamem_config *config, struct masks *masks)
{
    struct adamem_error error;
    bool is_linear;
    if (strcmp(text, "config") == 0) {
        const int status = l1_masks(config, masks, &is_linear);
        return status != TOOL_DONE || is_linear
                   ? status
                   : tool_fail("l1.hash: neither an XOR nor a bit field, so it has no masks");
    }
    const int status = report_status(gf2_parse(text, masks, &error), &error);
    return status != TOOL_DONE || masks->count ? status : tool_fail("the list of masks is empty");
}

static void analyse(struct analysis *analysis, uint32_t line_bytes)
{
    const struct masks *masks = &analysis->masks;
    uint64_t taken = 0;
    for (uint32_t i = 0; i < masks->count; i++) {
        taken |= masks->items[i];
    }
    analysis->canonical = gf2_canonical(masks);
    analysis->sets = UINT32_C(1) << masks->count;
    analysis->first_stride_bit = adm_highest_bit(line_bytes);
    analysis->last_stride_bit = adm_highest_bit(taken | line_bytes);
    analysis->last_stride_bit += analysis->last_stride_bit < 62;
    if (taken % line_bytes != 0) {
        tool_warn("a mask takes a bit within the line of %" PRIu32 " bytes; is the line smaller?",
                  line_bytes);
        analysis->first_stride_bit = adm_lowest_bit(taken);
    }
}

static void print_json(const struct analysis *analysis)
{
    json_t *report = report_start(NULL);
    json_t *strides = tool_need(json_array());
    tool_json_set(report, "masks", json_addresses(analysis->masks.items, analysis->masks.count));
    tool_json_set(report, "rank", tool_json_count(analysis->canonical.count));
    tool_json_set(report, "sets", tool_json_count(analysis->sets));
    tool_json_set(report, "canonical",
                  json_addresses(analysis->canonical.items, analysis->canonical.count));
    for (uint32_t bit = analysis->first_stride_bit; bit <= analysis->last_stride_bit; bit++) {
        const uint32_t used = gf2_stride_sets(&analysis->masks, bit);
        json_t *stride = tool_need(json_object());
        tool_json_set(stride, "stride_bytes", tool_json_count(UINT64_C(1) << bit));
        tool_json_set(stride, "used", tool_json_count(used));
        tool_json_set(stride, "collides", json_boolean(used < analysis->sets));
        tool_json_append(strides, stride);
    }
    tool_json_set(report, "strides", strides);
    if (analysis->compared) {
        tool_json_set(report, "same_partition", json_boolean(!analysis->witness));
        tool_json_set(report, "witness",
                      analysis->witness ? tool_json_address(analysis->witness) : json_null());
    }
    tool_json_print(stdout, report);
}

static void print_text(const struct analysis *analysis)
{
    const uint32_t rank = analysis->canonical.count;
    printf("Masks, by index bit:\n");
    print_masks(&analysis->masks);
    printf("Rank %" PRIu32 " of %" PRIu32 ": %" PRIu32 " of the %" PRIu32 " sets can be reached.\n"
           "\nThe same partition in canonical form:\n",
           rank, analysis->masks.count, UINT32_C(1) << rank, analysis->sets);
    print_masks(&analysis->canonical);
    printf("\nSets reached by %" PRIu32 " loads from address 0:\n   stride     sets\n",
           analysis->sets);
    for (uint32_t bit = analysis->first_stride_bit; bit <= analysis->last_stride_bit; bit++) {
        const uint32_t used = gf2_stride_sets(&analysis->masks, bit);
        char size[32];
        printf("%9s %8" PRIu32, size_text(UINT64_C(1) << bit, size), used);
        if (used < analysis->sets) {
            printf("  collides: %" PRIu32 " loads to a set",
                   analysis->sets >> adm_highest_bit(used));
        }
        printf("\n");
    }
    if (analysis->witness) {
        printf("\nDifferent partitions: 0x0 and 0x%" PRIx64 " collide under the %s list only.\n",
               analysis->witness, analysis->first_joins ? "first" : "second");
    } else if (analysis->compared) {
        printf("\nThe same partition: the two lists differ at most in how they name the sets.\n");
    }
}

int command_check(const struct command_line *line, const struct adamem_config *config)
{
    struct analysis analysis = {.compared = line->argument_count == 2};
    struct masks other = {0};
    if (read_masks(line->argument_count ? line->arguments[0] : "config", config, &analysis.masks) ||
        (analysis.compared && read_masks(line->arguments[1], config, &other))) {
        return TOOL_FAILED;
    }
    analyse(&analysis, config_count(config, "memory.line_bytes"));
    if (analysis.compared) {
        const uint64_t joined = gf2_witness(&analysis.masks, &other);
        analysis.first_joins = joined != 0;
        analysis.witness = joined ? joined : gf2_witness(&other, &analysis.masks);
    }
    (line->json ? print_json : print_text)(&analysis);
    return TOOL_DONE;
}
