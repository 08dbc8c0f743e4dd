/* Picks out the steps of one instruction, and describes each station that it passes. */
#include "simulation/journey.h"

#include <stdlib.h>
#include <string.h>

const char *const op_names[] = {"load", "store", "atomic", "reduction", "fence"};
const char *const level_names[] = {"none", "shared", "L1", "L2", "DRAM"};

static bool is_chosen(struct journey *journey, uint64_t kernel, const struct adamem_step *step)
{
    const struct follow_choice *choice = journey->choice;
    const struct adamem_operation *operation = step->operation;
    /* Only an exact place picks an instruction that goes nowhere. */
    bool accesses_memory = !operation || (operation->unit == ADAMEM_UNIT_MEMORY && step->count);
    if (!accesses_memory && !choice->given[FOLLOW_INSTRUCTION] &&
        (!choice->given[FOLLOW_PC] || !step->count)) {
        return false;
    }
    const uint64_t found[FOLLOW_TERMS] = {
        [FOLLOW_KERNEL] = kernel,
        [FOLLOW_BLOCK] = step->block,
        [FOLLOW_WARP] = step->warp,
        [FOLLOW_INSTRUCTION] = step->position,
        [FOLLOW_LINE] = operation ? operation->line : 0,
        [FOLLOW_PC] = operation ? operation->pc : 0,
    };
    for (size_t field = 0; field < FOLLOW_TERMS; field++) {
        if (choice->given[field] && choice->wanted[field] != found[field]) {
            return false;
        }
    }
    memcpy(journey->found, found, sizeof found);
    return ++journey->matches == choice->nth;
}

void journey_step(struct journey *journey, uint64_t kernel, const struct adamem_step *step)
{
    if (journey->count) {
        if (step->tag != journey->steps[0].tag || kernel != journey->found[FOLLOW_KERNEL]) {
            return;
        }
    } else if (step->station != ADAMEM_STATION_ISSUE || !is_chosen(journey, kernel, step)) {
        return;
    } else if (step->operation) {
        journey->text = tool_format("%s", step->operation->text ? step->operation->text : "");
    }
    journey->steps = tool_grow(journey->steps, journey->count, sizeof *step);
    size_t place = journey->count++;
    for (; place > 1 && journey->steps[place - 1].time_ps > step->time_ps; place--) {
        journey->steps[place] = journey->steps[place - 1];
    }
    journey->steps[place] = *step;
}

/* What each station's fields mean. NULL where it does not use one. */
static const struct station_fields {
    const char *unit;
    const char *index;
    const char *count;
    bool address;
    bool sectors;
    bool hit;
    bool dram;
} stations[] = {
    [ADAMEM_STATION_ISSUE] = {"sm", "partition", "lanes", .address = false},
    [ADAMEM_STATION_REGISTERS] = {"sm", .count = "conflict_cycles"},
    [ADAMEM_STATION_COALESCE] = {"sm", .address = true, .sectors = true},
    [ADAMEM_STATION_SHARED] = {"sm", .count = "wavefronts"},
    [ADAMEM_STATION_L1] = {"sm", "set", .address = true, .sectors = true, .hit = true},
    [ADAMEM_STATION_TLB] = {"sm", .address = true, .hit = true},
    [ADAMEM_STATION_CROSSBAR] = {"sm", "slice", .address = true},
    [ADAMEM_STATION_L2] = {"slice", "set", .address = true, .sectors = true, .hit = true},
    [ADAMEM_STATION_CONTROLLER] = {"controller", "bank", .address = true, .dram = true},
    [ADAMEM_STATION_PRECHARGE] = {"controller", "bank", .dram = true},
    [ADAMEM_STATION_ACTIVATE] = {"controller", "bank", .dram = true},
    [ADAMEM_STATION_READ] = {"controller", "bank", "column", .dram = true},
    [ADAMEM_STATION_WRITE] = {"controller", "bank", "column", .dram = true},
    [ADAMEM_STATION_REFRESH] = {.unit = "controller"},
    [ADAMEM_STATION_L2_FILL] = {"slice", .address = true, .sectors = true},
    [ADAMEM_STATION_L1_FILL] = {"sm", .address = true, .sectors = true},
    [ADAMEM_STATION_RETURN] = {.unit = "sm"},
};

static json_t *sector_list(uint32_t mask)
{
    json_t *sectors = json_array();
    for (uint32_t sector = 0; mask; sector++, mask >>= 1) {
        if (mask & 1) {
            tool_json_append(sectors, json_integer(sector));
        }
    }
    return sectors;
}

static void set_number(json_t *object, const char *name, uint64_t value)
{
    if (name) {
        tool_json_set(object, name, tool_json_count(value));
    }
}

static void add_details(json_t *object, const struct adamem_step *step)
{
    if ((size_t)step->station >= ADM_COUNT(stations)) {
        return;
    }
    const struct station_fields *fields = &stations[step->station];
    set_number(object, fields->unit, step->unit);
    if (step->station == ADAMEM_STATION_ISSUE && !step->operation) {
        return; /* a stream has no warps */
    }
    set_number(object, fields->dram ? "channel" : NULL, step->channel);
    set_number(object, fields->index, step->index);
    set_number(object, fields->dram ? "row" : NULL, step->row);
    set_number(object, fields->count, step->count);
    if (fields->address) {
        tool_json_set(object, step->station < ADAMEM_STATION_TLB ? "address" : "physical",
                      tool_json_address(step->address));
    }
    if (fields->sectors) {
        tool_json_set(object, "sectors", sector_list(step->sectors));
    }
    if (fields->hit) {
        tool_json_set(object, "hit", json_boolean(step->hit));
    }
    if (step->station == ADAMEM_STATION_RETURN) {
        tool_json_set(object, "served_by", json_string(level_names[step->level]));
    }
}

json_t *journey_json(const struct journey *journey)
{
    json_t *object = json_object();
    for (size_t field = 0; field < FOLLOW_PC; field++) {
        set_number(object, follow_term_names[field], journey->found[field]);
    }
    tool_json_set(object, "pc", tool_json_address(journey->found[FOLLOW_PC]));
    tool_json_set(object, "text", tool_json_string(journey->text));
    tool_json_set(object, "op", json_string(op_names[journey->steps[0].op]));
    json_t *steps = json_array();
    for (size_t i = 0; i < journey->count; i++) {
        const struct adamem_step *step = &journey->steps[i];
        json_t *entry = json_object();
        tool_json_set(entry, "station", tool_json_string(adamem_station_name(step->station)));
        tool_json_set(entry, "time_ns", tool_json_real((double)step->time_ps / 1e3));
        add_details(entry, step);
        tool_json_append(steps, entry);
    }
    tool_json_set(object, "steps", steps);
    return object;
}

void journey_free(struct journey *journey)
{
    free(journey->text);
    free(journey->steps);
}
