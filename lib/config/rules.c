/* The rules that keys must keep together. They are checked after the last override. */
#include "config/config.h"
#include "config/settings.h"

#include <inttypes.h>

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    MAX_SECTORS_PER_LINE = 8,
    MAX_MODEL_MIB = 4096,
    /* Round upper estimates of what the model allocates. */
    BYTES_PER_LINE = 64,
    BYTES_PER_QUEUE_ENTRY = 256,
    BYTES_PER_WARP = 8192
};

struct judge {
    const struct adamem_config *config;
    const struct adm_settings *settings;
    struct adamem_error *error;
};

/* The message starts with the keys and their values: "a = 1, b = 2: rule". */
static enum adamem_status refuse(const struct judge *judge, const char *const *keys,
                                 const char *rule)
{
    char message[1024];
    struct adm_text text = adm_text_over(message, sizeof message);
    for (size_t i = 0; keys[i] != NULL; i++) {
        adm_text_add(&text, "%s%s = %.40s", i > 0 ? ", " : "", keys[i],
                     adamem_config_get(judge->config, keys[i]));
    }
    adm_text_add(&text, ": %s", rule);
    return adm_config_blame(judge->config, keys, message, judge->error);
}

static enum adamem_status check_sizes(const struct judge *judge)
{
    const struct adm_settings *s = judge->settings;
    if (s->map.sector_bytes > s->map.line_bytes ||
        s->map.line_bytes > MAX_SECTORS_PER_LINE * s->map.sector_bytes) {
        return refuse(judge, KEYS("memory.line_bytes", "memory.sector_bytes"),
                      "a line holds 1 to 8 sectors");
    }
    if (s->map.row_bytes % s->map.line_bytes != 0) {
        return refuse(judge, KEYS("dram.row_bytes", "memory.line_bytes"),
                      "a row holds a whole number of lines");
    }
    if (s->pages.frames == 0) {
        return refuse(judge, KEYS("dram.capacity_mib", "pages.size_kib"),
                      "the memory must hold at least one page");
    }
    return ADAMEM_OK;
}

static enum adamem_status check_refresh(const struct judge *judge)
{
    const struct adamem_dram_desc *dram = &judge->settings->dram;
    if (dram->refi_ns != 0 && dram->refi_ns < 2 * dram->rfc_ns) {
        return refuse(judge, KEYS("dram.refi_ns", "dram.rfc_ns"),
                      "the interval must be at least twice the refresh, or 0 for no refresh");
    }
    return ADAMEM_OK;
}

static enum adamem_status check_page_map(const struct judge *judge)
{
    const struct adamem_page_table_desc *pages = &judge->settings->pages;
    for (size_t i = 0; i < pages->pair_count; i++) {
        uint64_t page = pages->pairs[2 * i];
        uint64_t frame = pages->pairs[2 * i + 1];
        bool aligned = (page | frame) % pages->page_bytes == 0;
        if (aligned && frame / pages->page_bytes < pages->frames) {
            continue;
        }
        const char *other = aligned ? "dram.capacity_mib" : "pages.size_kib";
        char message[256];
        struct adm_text text = adm_text_over(message, sizeof message);
        adm_text_add(&text, "pages.map: [0x%" PRIx64 ", 0x%" PRIx64 "]: %s %s = %s", page, frame,
                     aligned ? "the frame must lie within" : "both must be multiples of", other,
                     adamem_config_get(judge->config, other));
        return adm_config_blame(judge->config, KEYS("pages.map", other), message, judge->error);
    }
    return ADAMEM_OK;
}

/* Each key has a limit of its own, but their products can still be vast. */
static enum adamem_status check_memory(const struct judge *judge)
{
    const struct adm_settings *s = judge->settings;
    uint64_t sms = s->dispatch.sm_count;
    uint64_t slices = s->map.slices;
    uint64_t channels = (uint64_t)s->map.controllers * s->dram.channels;
    const struct {
        uint64_t bytes;
        const char *const *keys;
    } shares[] = {
        {sms * s->l1_cache.sets * s->l1_cache.ways * BYTES_PER_LINE,
         KEYS("sm.count", "l1.sets", "l1.ways")},
        {slices * s->l2_cache.sets * s->l2_cache.ways * BYTES_PER_LINE,
         KEYS("l2.slices", "l2.sets", "l2.ways")},
        {sms * s->sm.sub_partitions * s->sm.warp_slots * BYTES_PER_WARP,
         KEYS("sm.count", "sm.sub_partitions", "sm.warp_slots")},
        {sms * s->lsu.queues * s->lsu.queue_entries * 4 * BYTES_PER_QUEUE_ENTRY,
         KEYS("sm.count", "sm.sub_partitions", "lsu.queue_entries")},
        {sms * (s->lsu.max_lines + s->l1.max_misses + s->l1.max_stores) * BYTES_PER_QUEUE_ENTRY,
         KEYS("sm.count", "lsu.max_lines", "l1.max_misses", "l1.max_stores")},
        {sms * (s->crossbar.input_entries + 2 * s->host_entries) * BYTES_PER_QUEUE_ENTRY,
         KEYS("sm.count", "crossbar.input_entries", "host.entries")},
        {slices * (s->crossbar.output_entries + s->l2.max_misses + s->l2.max_write_backs) *
             BYTES_PER_QUEUE_ENTRY,
         KEYS("l2.slices", "crossbar.output_entries", "l2.max_misses", "l2.max_write_backs")},
        {channels * (s->dram.read_entries + s->dram.write_entries + s->host_dram_entries) *
             BYTES_PER_QUEUE_ENTRY,
         KEYS("dram.controllers", "dram.channels", "dram.read_entries", "dram.write_entries",
              "host.dram_entries")},
    };
    uint64_t total = 0;
    size_t largest = 0;
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
        total += shares[i].bytes;
        largest = shares[i].bytes > shares[largest].bytes ? i : largest;
    }
    if (total >> 20 <= MAX_MODEL_MIB) {
        return ADAMEM_OK;
    }
    char rule[128];
    struct adm_text text = adm_text_over(rule, sizeof rule);
    adm_text_add(&text, "the model could need %" PRIu64 " MiB of memory, and the limit is %d MiB",
                 total >> 20, MAX_MODEL_MIB);
    return refuse(judge, shares[largest].keys, rule);
}

enum adamem_status adm_settings_check(const struct adamem_config *config,
                                      const struct adm_settings *settings,
                                      struct adamem_error *error)
{
    static enum adamem_status (*const rules[])(const struct judge *) = {
        check_sizes, check_refresh, check_page_map, check_memory};
    const struct judge judge = {config, settings, error};
    enum adamem_status status = ADAMEM_OK;
    for (size_t i = 0; i < sizeof rules / sizeof *rules && status == ADAMEM_OK; i++) {
        status = rules[i](&judge);
    }
    return status;
}
