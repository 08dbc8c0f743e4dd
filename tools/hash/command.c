/* Helpers of adamem_hash's commands: options, pieces of reports, and a stopwatch on a GPU. */
#include "command.h"

#include <adamem/config.h>

#include <inttypes.h>
#include <string.h>

#include "support/scan.h"

/* Enough for any real cache, and at most about a minute. */
#define MAX_LOADS UINT64_C(400000000)

int report_status(enum adamem_status status, const struct adamem_error *error)
{
    return status == ADAMEM_OK ? TOOL_DONE : tool_fail("%s", error->message);
}

int choose(const char *option, const char *value, const char *const *names, int *choice)
{
    char allowed[128];
    struct adm_text list = adm_text_over(allowed, sizeof allowed);
    for (*choice = 0; names[*choice]; ++*choice) {
        if (!value || strcmp(value, names[*choice]) == 0) {
            return TOOL_DONE;
        }
        adm_text_add(&list, "%s%s", *choice == 0 ? "" : (names[*choice + 1] ? ", " : " or "),
                     names[*choice]);
    }
    *choice = 0;
    return tool_usage("%s takes %s, not '%s'", option, allowed, value);
}

int parse_address(const char *text, uint64_t *address)
{
    struct adamem_error error;
    size_t count;
    if (numbers_read(text, address, 1, &count, &error) != ADAMEM_OK || count != 1) {
        return tool_fail("'%s' is not a 64-bit address: write it as 4096, 0x1000 or 4K", text);
    }
    return TOOL_DONE;
}

int optional_number(const char *option, const char *text, uint64_t least, uint64_t most,
                    uint64_t *value)
{
    const bool fits =
        !text || (adm_at_line_end(adm_scan_mask(text, value)) && *value >= least && *value <= most);
    return fits ? TOOL_DONE : tool_option_u64(option, text, least, most, value);
}

json_t *report_start(const struct adamem_config *config)
{
    json_t *report = tool_need(json_object());
    tool_json_set(report, "schema", json_integer(JSON_SCHEMA));
    if (config) {
        tool_json_set(report, "config", tool_json_string(adamem_config_name(config)));
    }
    return report;
}

json_t *json_addresses(const uint64_t *addresses, size_t count)
{
    json_t *list = tool_need(json_array());
    for (size_t i = 0; i < count; i++) {
        tool_json_append(list, tool_json_address(addresses[i]));
    }
    return list;
}

const char *size_text(uint64_t bytes, char text[32])
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes != 0 && bytes % 1024 == 0; bytes /= 1024) {
        unit++;
    }
    (void)snprintf(text, 32, "%" PRIu64 " %s", bytes, units[unit]);
    return text;
}

void print_mask_bits(uint64_t mask)
{
    printf("%s", mask ? "" : "0");
    for (; mask; mask &= mask - 1) {
        printf("b%" PRIu32 "%s", adm_lowest_bit(mask), mask & (mask - 1) ? "^" : "");
    }
}

void print_masks(const struct masks *masks)
{
    for (uint32_t i = 0; i < masks->count; i++) {
        printf("  %2" PRIu32 "  0x%-10" PRIx64 "  ", i, masks->items[i]);
        print_mask_bits(masks->items[i]);
        printf("\n");
    }
}

static void narrate(void *listener, const char *step)
{
    if (listener) {
        tool_json_append(listener, tool_json_string(step));
    } else {
        printf("%s\n", step);
    }
}

static uint64_t time_gpu_load(void *context, uint64_t address)
{
    struct rig *rig = context;
    const struct adamem_access access = {
        .size = sizeof access, .entry = rig->entry, .bytes = 1, .address = address};
    struct adamem_response response = {.size = sizeof response};
    if (adamem_gpu_touch(rig->gpu, &access, &response, &rig->error) != ADAMEM_OK) {
        rig->watch.max_loads = 0;
        return 0;
    }
    return response.time_ps - adamem_gpu_now_ps(rig->gpu);
}

void rig_start(struct rig *rig, bool json, uint32_t address_bits)
{
    *rig = (struct rig){.steps = json ? tool_need(json_array()) : NULL};
    rig->watch = (struct stopwatch){.narrate = narrate,
                                    .listener = rig->steps,
                                    .address_bits = address_bits,
                                    .max_loads = MAX_LOADS};
}

int rig_attach_gpu(struct rig *rig, const struct adamem_config *config, enum adamem_entry entry)
{
    rig->entry = entry;
    rig->watch.load = time_gpu_load;
    rig->watch.cache = rig;
    rig->watch.unit = "ps";
    return report_status(adamem_gpu_create(config, &rig->gpu, &rig->error), &rig->error);
}

int rig_status(const struct rig *rig, enum adamem_status status, const struct adamem_error *error)
{
    return rig->error.status != ADAMEM_OK ? report_status(rig->error.status, &rig->error)
                                          : report_status(status, error);
}

void rig_stop(struct rig *rig)
{
    adamem_gpu_destroy(rig->gpu);
    json_decref(rig->steps);
}
