/* The way from an address to its place, in steps that a person can redo by hand. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "address/map_state.h"
#include "support/error.h"

struct story {
    const struct adamem_map *map;
    uint64_t address;
    struct adamem_location at;
    enum adamem_map_part part;
    void (*on_step)(void *context, const struct adamem_map_step *step);
    void *context;
};

ADM_PRINTF(4, 5)
static void tell(const struct story *story, const char *name, uint64_t value, const char *format,
                 ...)
{
    char rule[160];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(rule, sizeof rule, format, arguments);
    va_end(arguments);
    const struct adamem_map_step step = {
        .size = sizeof step, .part = story->part, .name = name, .rule = rule, .value = value};
    story->on_step(story->context, &step);
}

static void tell_masks(const struct story *story, const char *name, uint64_t value,
                       const char *rule, uint64_t input, const uint64_t *masks, uint32_t count)
{
    const struct adamem_map_step step = {.size = sizeof step,
                                         .part = story->part,
                                         .name = name,
                                         .rule = rule,
                                         .value = value,
                                         .input = input,
                                         .masks = masks,
                                         .mask_count = count};
    story->on_step(story->context, &step);
}

static uint32_t tell_field(const struct story *story, const char *name,
                           const struct adm_field *field)
{
    const struct adm_measured *measured = &story->map->measured;
    const uint32_t value = adm_field_of(field, adm_parity_of(&measured->parity, story->address));
    tell_masks(story, name, value, "parities of the address", story->address,
               measured->masks + field->first, field->count);
    return value;
}

/* An XOR takes `input`; the arithmetic kinds take the earlier step that `number` names. */
static void tell_hash(const struct story *story, const char *name, uint64_t value,
                      const struct adamem_hash *hash, const char *number, uint64_t input)
{
    const uint32_t modulus = hash->modulus.value;
    switch (hash->desc.kind) {
    case ADAMEM_HASH_XOR:
        tell_masks(story, name, value,
                   story->part == ADAMEM_MAP_L2_SET ? "parities of slice_line"
                                                    : "parities of the address",
                   input, hash->masks, hash->desc.mask_count);
        break;
    case ADAMEM_HASH_BITS:
    case ADAMEM_HASH_PRIME:
        tell(story, name, value, "%s mod %" PRIu32, number, modulus);
        break;
    case ADAMEM_HASH_MIX:
        tell(story, name, value, "(%s + a turn drawn from %s div %" PRIu32 ") mod %" PRIu32, number,
             number, modulus, modulus);
        break;
    case ADAMEM_HASH_CUSTOM:
        tell(story, name, value, "the user's function of the address");
        break;
    }
}

/* The steps that the measured slice and DRAM functions share. Returns the position. */
static uint64_t tell_position(const struct story *story)
{
    const struct adm_measured *measured = &story->map->measured;
    const uint32_t digits = measured->digits.value;
    const uint32_t low = tell_field(story, "position_bits", &measured->position);
    const uint64_t n = adm_measured_n(measured, story->address, low);
    tell(story, "n", n, "%" PRIu32 " * (address >> %" PRIu32 ") + position_bits",
         measured->position.ones + 1, measured->block_shift);
    tell(story, "digit", measured->digit_of[n % digits], "(n + %" PRIu32 ") mod %" PRIu32,
         measured->digit_offset, digits);
    tell(story, "position", n / digits, "n div %" PRIu32, digits);
    tell_field(story, "group", &measured->controller);
    return n / digits;
}

static void tell_measured_slice(const struct story *story)
{
    const struct adm_measured *measured = &story->map->measured;
    const uint32_t period = measured->cycle.value / measured->digits.value;
    const uint32_t slices = measured->group_slices / measured->digits.value;
    const uint64_t position = tell_position(story);
    const uint32_t bits = tell_field(story, "slice_bits", &measured->slice);
    tell(story, "entry", position % period << measured->slice.count | bits,
         "%" PRIu32 " * (position mod %" PRIu32 ") + slice_bits", measured->slice.ones + 1, period);
    tell(story, "which", story->at.slice % slices,
         "(map.slice_table[entry] + map.slice_rotation[digit]) mod %" PRIu32, slices);
    tell(story, "slice", story->at.slice, "%" PRIu32 " * group + %" PRIu32 " * digit + which",
         measured->group_slices, slices);
}

static void tell_l2_set(const struct story *story)
{
    const struct adamem_map *map = story->map;
    const struct adm_measured *measured = &map->measured;
    const uint64_t line = adm_map_slice_line(map, story->address);
    if (map->measured_slice) {
        const uint64_t lines = measured->line.ones + UINT64_C(1);
        tell(story, "rank", line / lines % measured->entries_per_slice,
             "how many earlier entries of map.slice_table equal this one");
        tell_field(story, "line_bits", &measured->line);
        tell(story, "slice_line", line,
             "%" PRIu64 " * (position div %" PRIu32 ") + %" PRIu64 " * rank + line_bits",
             lines * measured->entries_per_slice, measured->cycle.value / measured->digits.value,
             lines);
    } else if (map->scattered) {
        tell(story, "slice_line", line, "line, scrambled");
    } else if (map->slice.desc.kind == ADAMEM_HASH_XOR) {
        tell(story, "slice_line", line, "line, less the bits 0x%" PRIx64 " that the slice implies",
             map->slice.pivots >> map->line_shift);
    } else {
        tell(story, "slice_line", line, "line div %" PRIu32, map->slice.modulus.value);
    }
    tell_hash(story, "l2_set", story->at.l2_set, &map->l2_set, "slice_line", line);
}

static void tell_measured_rows(const struct story *story, uint32_t bank)
{
    const struct adamem_map *map = story->map;
    const struct adm_measured *measured = &map->measured;
    uint64_t row_id;
    uint32_t line;
    if (!map->measured_slice) {
        tell_position(story);
    }
    tell(story, "controller", adm_measured_controller(measured, story->address, &row_id, &line),
         "%" PRIu32 " * group + digit", measured->digits.value);
    tell_field(story, "row_bits", &measured->row);
    tell(story, "row_id", row_id, "%" PRIu32 " * position + row_bits", measured->row.ones + 1);
    tell(story, "row", story->at.row, "row_id div %" PRIu32, map->bank.desc.count);
    tell_field(story, "row_line", &measured->column);
    if (map->fold_bits) {
        tell(story, "controller_bank", bank,
             "the XOR of all %" PRIu32 "-bit groups of row_id (assumed)", map->fold_bits);
    } else {
        tell_hash(story, "controller_bank", bank, &map->bank, "row_id", row_id);
    }
}

static void tell_generic_rows(const struct story *story, uint32_t bank)
{
    const struct adamem_map *map = story->map;
    const uint64_t line = story->address >> map->line_shift;
    const uint32_t lines = map->row_lines.value;
    const uint32_t controllers = map->controllers.value;
    tell(story, "row_id", line / lines, "line div %" PRIu32, lines);
    tell(story, "row_line", line % lines, "line mod %" PRIu32, lines);
    tell_hash(story, "gpu_bank", (uint64_t)bank * controllers + story->at.controller, &map->bank,
              "row_id", story->address);
    if (map->bank.desc.kind == ADAMEM_HASH_XOR) {
        tell(story, "row", story->at.row,
             "row_id, less the bits 0x%" PRIx64 " that gpu_bank implies",
             map->bank.pivots >> map->bank.desc.shift);
    } else if (map->bank.desc.kind == ADAMEM_HASH_CUSTOM) {
        tell(story, "row", story->at.row, "row_id");
    } else {
        tell(story, "row", story->at.row, "row_id div %" PRIu32, map->bank.modulus.value);
    }
    tell(story, "controller", story->at.controller, "gpu_bank mod %" PRIu32, controllers);
    tell(story, "controller_bank", bank, "gpu_bank div %" PRIu32, controllers);
}

static void tell_dram(const struct story *story)
{
    const struct adamem_map *map = story->map;
    const uint32_t channels = map->channels.value;
    const uint32_t bank = story->at.bank * channels + story->at.channel;
    const uint32_t sectors = UINT32_C(1) << (map->line_shift - map->sector_shift);
    if (map->measured_dram) {
        tell_measured_rows(story, bank);
    } else {
        tell_generic_rows(story, bank);
    }
    tell(story, "channel", story->at.channel, "controller_bank mod %" PRIu32, channels);
    tell(story, "bank", story->at.bank, "controller_bank div %" PRIu32, channels);
    tell(story, "column", story->at.column,
         "%" PRIu32 " * row_line + (address >> %" PRIu32 ") mod %" PRIu32, sectors,
         map->sector_shift, sectors);
}

void adamem_map_explain(const struct adamem_map *map, uint64_t address,
                        void (*on_step)(void *context, const struct adamem_map_step *step),
                        void *context)
{
    struct story story = {.map = map,
                          .address = address,
                          .at = {.size = sizeof story.at},
                          .part = ADAMEM_MAP_L1_SET,
                          .on_step = on_step,
                          .context = context};
    adamem_map_decode(map, address, &story.at);
    tell(&story, "line", address >> map->line_shift, "address >> %" PRIu32, map->line_shift);
    tell_hash(&story, "l1_set", story.at.l1_set, &map->l1, "line", address);
    story.part = ADAMEM_MAP_SLICE;
    if (map->measured_slice) {
        tell_measured_slice(&story);
    } else {
        tell_hash(&story, "slice", story.at.slice, &map->slice, "line", address);
    }
    story.part = ADAMEM_MAP_L2_SET;
    tell_l2_set(&story);
    story.part = ADAMEM_MAP_DRAM;
    tell_dram(&story);
}
