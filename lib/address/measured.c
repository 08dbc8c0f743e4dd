#include "address/measured.h"

#include "support/error.h"

static uint64_t controller_slices(const struct adm_measured_desc *desc)
{
    uint64_t last = 0;
    for (size_t i = 0; i < desc->slice_table.count; i++) {
        last = adm_max(last, desc->slice_table.items[i]);
    }
    return last + 1;
}

/* How many of the table's first `count` entries name a slice. */
static size_t entries_for(const struct adm_list *table, size_t count, uint64_t slice)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += table->items[i] == slice;
    }
    return found;
}

static enum adamem_status check_table(const struct adm_measured_desc *desc,
                                      struct adamem_error *error)
{
    const struct adm_list *table = &desc->slice_table;
    if (table->count == 0 || table->count > ADM_MAX_SLICE_TABLE ||
        table->count % (UINT64_C(1) << desc->slice_masks.count) != 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "map.slice_table: needs up to %d entries, in whole rows of one entry for "
                        "each value of map.slice_masks",
                        ADM_MAX_SLICE_TABLE);
    }
    const size_t share = entries_for(table, table->count, 0);
    for (size_t i = 0; i < table->count; i++) {
        if (share == 0 || table->items[i] >= table->count / share ||
            entries_for(table, table->count, table->items[i]) != share) {
            return adm_fail(error, ADAMEM_INVALID,
                            "map.slice_table: must name each slice of a controller equally often, "
                            "counting from 0");
        }
    }
    return ADAMEM_OK;
}

enum adamem_status adm_measured_check(const struct adm_measured_desc *desc,
                                      struct adamem_error *error)
{
    if (!adm_is_power_of_two(desc->block_bytes)) {
        return adm_fail(error, ADAMEM_INVALID, "map.block_bytes: must be a power of two");
    }
    /* Fewer than the look-up holds, so that a field's first bit is always a valid shift. */
    if (desc->position_masks.count + desc->controller_masks.count + desc->slice_masks.count +
            desc->line_masks.count + desc->row_masks.count + desc->column_masks.count >=
        ADM_MAX_PARITIES) {
        return adm_fail(error, ADAMEM_INVALID,
                        "map.position_masks: the map's lists may hold at most %d masks in all",
                        ADM_MAX_PARITIES - 1);
    }
    if (desc->slice_rotation.count == 0 || desc->slice_rotation.count > ADM_MAX_DIGITS) {
        return adm_fail(
            error, ADAMEM_INVALID,
            "map.slice_rotation: needs one entry for each controller of a group, 1 to %d",
            ADM_MAX_DIGITS);
    }
    return check_table(desc, error);
}

uint64_t adm_measured_controllers(const struct adm_measured_desc *desc)
{
    return (uint64_t)desc->slice_rotation.count << desc->controller_masks.count;
}

uint64_t adm_measured_slices(const struct adm_measured_desc *desc)
{
    return adm_measured_controllers(desc) * controller_slices(desc);
}

static struct adm_field append(uint64_t *masks, uint32_t *count, struct adm_list list)
{
    const struct adm_field field = {.first = *count,
                                    .count = (uint32_t)list.count,
                                    .ones = (uint32_t)adm_low_bits((uint32_t)list.count)};
    for (size_t i = 0; i < list.count; i++) {
        masks[(*count)++] = list.items[i];
    }
    return field;
}

bool adm_measured_is_one_to_one(const struct adm_measured_desc *desc, uint32_t line_bytes,
                                struct adm_list high, struct adm_list low)
{
    uint64_t masks[ADM_MAX_PARITIES];
    uint32_t count = 0;
    append(masks, &count, desc->position_masks);
    append(masks, &count, desc->controller_masks);
    append(masks, &count, high);
    append(masks, &count, low);
    /* Each bit between the line and the block must be a pivot, and no mask may be left over. */
    return desc->block_bytes == (uint64_t)line_bytes << count &&
           adm_parity_pivots(masks, count) == desc->block_bytes - line_bytes;
}

static void fill_entries(struct adm_measured *measured, const struct adm_measured_desc *desc)
{
    const struct adm_list *table = &desc->slice_table;
    const uint32_t digits = measured->digits.value;
    const uint64_t slices = controller_slices(desc);
    for (uint32_t phase = 0; phase < measured->cycle.value; phase++) {
        const uint32_t digit = measured->digit_of[phase % digits];
        const uint64_t turn = desc->slice_rotation.items[digit] % slices;
        for (uint32_t bits = 0; bits <= measured->slice.ones; bits++) {
            const uint32_t k = phase / digits << measured->slice.count | bits;
            measured->entries[phase << measured->slice.count | bits] = (struct adm_slice_entry){
                .slice = (uint16_t)(digit * slices + (table->items[k] + turn) % slices),
                .rank = (uint16_t)entries_for(table, k, table->items[k])};
        }
    }
}

void adm_measured_init(struct adm_measured *measured, const struct adm_measured_desc *desc)
{
    uint32_t count = 0;
    measured->position = append(measured->masks, &count, desc->position_masks);
    measured->controller = append(measured->masks, &count, desc->controller_masks);
    measured->slice = append(measured->masks, &count, desc->slice_masks);
    measured->line = append(measured->masks, &count, desc->line_masks);
    measured->row = append(measured->masks, &count, desc->row_masks);
    measured->column = append(measured->masks, &count, desc->column_masks);
    adm_parity_init(&measured->parity, measured->masks, count);

    const uint32_t digits = (uint32_t)desc->slice_rotation.count;
    const uint32_t period = (uint32_t)(desc->slice_table.count >> desc->slice_masks.count);
    measured->block_shift = adm_lowest_bit(desc->block_bytes);
    measured->digit_offset = desc->digit_offset;
    measured->digits = adm_divisor_make(digits);
    measured->cycle = adm_divisor_make(digits * period);
    measured->group_slices = digits * (uint32_t)controller_slices(desc);
    measured->entries_per_slice = (uint32_t)(desc->slice_table.count / controller_slices(desc));
    for (uint32_t rest = 0; rest < digits; rest++) {
        measured->digit_of[rest] = (uint8_t)(((uint64_t)rest + desc->digit_offset) % digits);
    }
    fill_entries(measured, desc);
}
