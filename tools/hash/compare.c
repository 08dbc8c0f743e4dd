/* adamem_hash stride: the same walks under several index functions. */
#include "command.h"

#include <adamem/config.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/stride.h"

enum { MAX_STRIDES = 4096, MAX_ACCESSES = 1 << 24, DEFAULT_DOUBLINGS = 13 };
enum function { BITS, XOR, PRIME, MIX, CONFIG, MASKS, FUNCTIONS };

static const char *const function_names[] = {"bits",   "xor",   "prime", "mix",
                                             "config", "masks", NULL};
static const char *const level_names[] = {"l1", "slice", "l2-set", "bank", NULL};

/* The keys that configure each level's index function. */
static const struct level_keys {
    const char *hash, *masks;
    const char *grain;     /* the bytes that stay together; NULL where masks take a line's number */
    const char *counts[4]; /* the function picks among the product of these */
} level_keys[] = {{"l1.hash", "l1.masks", "memory.line_bytes", {"l1.sets"}},
                  {"l2.slice_hash", "l2.slice_masks", "memory.line_bytes", {"l2.slices"}},
                  {"l2.set_hash", "l2.set_masks", NULL, {"l2.sets"}},
                  {"dram.bank_hash",
                   "dram.bank_masks",
                   "dram.row_bytes",
                   {"dram.controllers", "dram.channels", "dram.banks"}}};

static const struct {
    enum level scale; /* by default a walk has `loads` loads for each unit of this level */
    uint32_t loads;
    const char *legend;
} levels[] = {
    {LEVEL_L1, 2, "sets reached; worst: lines in the fullest; miss: misses of a second walk"},
    {LEVEL_L2_SET, 1,
     "slices reached; worst: lines in the fullest; miss: L2 misses of a second walk"},
    {LEVEL_L2_SET, 1, "sets reached; worst: lines in the fullest; miss: misses of a second walk"},
    {LEVEL_BANK, 8,
     "banks reached; worst: rows opened in the busiest; miss: loads that open a row"}};

struct comparison {
    const struct adamem_config *config;
    enum level level;
    struct walk walk;
    uint64_t strides[MAX_STRIDES];
    size_t stride_count;
    struct contender {
        enum function function;
        struct adamem_config *config;
        struct spread spreads[MAX_STRIDES];
    } contenders[FUNCTIONS];
    size_t contender_count;
};

static int set_key(struct adamem_config *config, const char *key, char *owned_value)
{
    struct adamem_error error;
    const enum adamem_status status = adamem_config_set(config, key, owned_value, &error);
    free(owned_value);
    return report_status(status, &error);
}

/*
 * XOR can pick only among a power of two, so each count is rounded down to one. The user's masks
 * (or NULL for the textbook fold) then decide the last count.
 */
static int use_masks(struct adamem_config *config, const struct level_keys *keys,
                     const struct masks *users)
{
    uint32_t bits = 0;
    for (size_t i = 0; keys->counts[i]; i++) {
        uint32_t own = adm_highest_bit(config_count(config, keys->counts[i]));
        own = users && !keys->counts[i + 1] && users->count >= bits ? users->count - bits : own;
        bits += own;
        if (set_key(config, keys->counts[i], tool_format("%" PRIu32, UINT32_C(1) << own))) {
            return TOOL_FAILED;
        }
    }
    if (bits > ADAMEM_MAX_MASKS) {
        return tool_fail("an XOR hash has at most %d masks", ADAMEM_MAX_MASKS);
    }
    const uint32_t shift = keys->grain ? adm_highest_bit(config_count(config, keys->grain)) : 0;
    const struct masks masks = users ? *users : gf2_fold(bits, shift);
    struct adm_text list = {0};
    adm_text_add(&list, "[");
    for (size_t i = 0; i < masks.count; i++) {
        adm_text_add(&list, "%s0x%" PRIx64, i ? ", " : "", masks.items[i]);
    }
    adm_text_add(&list, "]");
    return set_key(config, keys->masks, tool_need(adm_text_take(&list)));
}

struct refusal {
    const char *key;
    int status;
};

/* A column named after an XOR must not show the generic hash that replaced it. */
static void refuse_fallback(void *context, const char *kind, const char *message)
{
    struct refusal *refusal = context;
    const char *reason = strstr(message, refusal->key);
    if (reason && strcmp(kind, "generic-hash") == 0) {
        refusal->status = tool_fail("%.*s", (int)strcspn(reason, ";"), reason);
    }
}

static int configure(struct adamem_config *config, const struct level_keys *keys,
                     enum function function, const char *masks_text)
{
    struct adamem_error error;
    struct masks masks;
    if (function == MASKS && !masks_text) {
        return tool_usage("--hash masks needs --masks");
    }
    if (function == MASKS && gf2_parse(masks_text, &masks, &error) != ADAMEM_OK) {
        return tool_fail("--masks: %s", error.message);
    }
    if ((function == XOR || function == MASKS) &&
        use_masks(config, keys, function == MASKS ? &masks : NULL) != TOOL_DONE) {
        return TOOL_FAILED;
    }
    struct refusal refusal = {
        keys->hash, set_key(config, keys->hash,
                            tool_format("%s", function_names[function == MASKS ? XOR : function]))};
    const enum adamem_status status =
        adamem_config_validate(config, refuse_fallback, &refusal, &error);
    return refusal.status != TOOL_DONE ? refusal.status : report_status(status, &error);
}

static bool has_contender(const struct comparison *comparison, enum function function)
{
    for (size_t i = 0; i < comparison->contender_count; i++) {
        if (comparison->contenders[i].function == function) {
            return true;
        }
    }
    return false;
}

static int add_contender(struct comparison *comparison, const char *name, const char *masks)
{
    struct adamem_error error;
    int function;
    if (choose("--hash", name, function_names, &function) != TOOL_DONE) {
        return TOOL_USAGE;
    }
    if (has_contender(comparison, (enum function)function)) {
        return TOOL_DONE;
    }
    struct contender *contender = &comparison->contenders[comparison->contender_count++];
    contender->function = (enum function)function;
    const int status =
        report_status(adamem_config_copy(comparison->config, &contender->config, &error), &error);
    return status != TOOL_DONE || function == CONFIG
               ? status
               : configure(contender->config, &level_keys[comparison->level], contender->function,
                           masks);
}

static int read_lists(struct comparison *comparison, const struct command_line *line)
{
    const uint64_t line_bytes = config_count(comparison->config, "memory.line_bytes");
    char doublings[48];
    (void)snprintf(doublings, sizeof doublings, "%" PRIu64 "..%" PRIu64, line_bytes,
                   line_bytes << DEFAULT_DOUBLINGS);
    const char *strides = line->strides ? line->strides : doublings;
    char *names = tool_format("%s%s", line->hash ? line->hash : "bits,xor,prime,config",
                              line->masks ? ",masks" : "");
    comparison->stride_count = numbers_read_strides(strides, comparison->strides, MAX_STRIDES);
    int status = comparison->stride_count
                     ? TOOL_DONE
                     : tool_usage("--strides takes up to %d sizes above 0, or rising ranges of "
                                  "them, as in 4224,128..1M or 4K..5K+128",
                                  MAX_STRIDES);
    for (char *item = names, *rest; item && status == TOOL_DONE; item = rest) {
        if ((rest = strchr(item, ','))) {
            *rest++ = '\0';
        }
        status = add_contender(comparison, item, line->masks);
    }
    free(names);
    return status;
}

static int read_options(struct comparison *comparison, const struct command_line *line)
{
    int level;
    if (choose("--level", line->level, level_names, &level) != TOOL_DONE) {
        return TOOL_USAGE;
    }
    uint64_t count = levels[level].loads * stride_units(comparison->config, levels[level].scale);
    if (optional_number("--count", line->count, 1, MAX_ACCESSES, &count) != TOOL_DONE ||
        optional_number("--base", line->base, 0, UINT64_MAX, &comparison->walk.base) != TOOL_DONE) {
        return TOOL_USAGE;
    }
    if (line->split && level == LEVEL_BANK) {
        return tool_usage("--split is for caches, not for --level bank");
    }
    comparison->level = (enum level)level;
    comparison->walk.split = line->split;
    comparison->walk.accesses = count < MAX_ACCESSES ? (uint32_t)count : MAX_ACCESSES;
    return read_lists(comparison, line);
}

static int measure(struct comparison *comparison)
{
    struct walk walk = comparison->walk;
    for (size_t row = 0; row < comparison->stride_count; row++) {
        walk.stride_bytes = comparison->strides[row];
        if (walk.accesses - 1 > (UINT64_MAX - walk.base) / walk.stride_bytes) {
            return tool_fail("a walk with a stride of %" PRIu64 " bytes runs past the last address",
                             walk.stride_bytes);
        }
        for (size_t i = 0; i < comparison->contender_count; i++) {
            struct contender *contender = &comparison->contenders[i];
            struct adamem_error error;
            if (stride_in_gpu(contender->config, comparison->level, &walk, &contender->spreads[row],
                              &error) != ADAMEM_OK) {
                return tool_fail("%s", error.message);
            }
        }
    }
    return TOOL_DONE;
}

static void print_json(const struct comparison *comparison)
{
    json_t *report = report_start(comparison->config);
    json_t *results = tool_need(json_array());
    tool_json_set(report, "level", tool_json_string(level_names[comparison->level]));
    tool_json_set(report, "base", tool_json_address(comparison->walk.base));
    tool_json_set(report, "accesses", tool_json_count(comparison->walk.accesses));
    for (size_t row = 0; row < comparison->stride_count; row++) {
        for (size_t i = 0; i < comparison->contender_count; i++) {
            const struct contender *contender = &comparison->contenders[i];
            const struct spread *spread = &contender->spreads[row];
            json_t *result = tool_need(json_object());
            tool_json_set(result, "stride_bytes", tool_json_count(comparison->strides[row]));
            tool_json_set(result, "hash", tool_json_string(function_names[contender->function]));
            tool_json_set(result, "units", tool_json_count(spread->units));
            tool_json_set(result, "used", tool_json_count(spread->used));
            tool_json_set(result, "worst", tool_json_count(spread->worst));
            tool_json_set(result, "misses", tool_json_count(spread->misses));
            tool_json_set(result, "miss_rate",
                          tool_json_real((double)spread->misses / comparison->walk.accesses));
            if (comparison->walk.split) {
                tool_json_set(result, "compulsory", tool_json_count(spread->compulsory));
                tool_json_set(result, "capacity", tool_json_count(spread->capacity));
                tool_json_set(result, "conflict", tool_json_count(spread->conflict));
            }
            tool_json_append(results, result);
        }
    }
    tool_json_set(report, "results", results);
    tool_json_print(stdout, report);
}

static void print_legend(const struct comparison *comparison)
{
    tool_print_text(stdout, adamem_config_name(comparison->config));
    printf(", level %s: %" PRIu32 " loads from 0x%" PRIx64 ".%s\n"
           "used: %s.\n",
           level_names[comparison->level], comparison->walk.accesses, comparison->walk.base,
           has_contender(comparison, CONFIG) ? " 'config' is its own function." : "",
           levels[comparison->level].legend);
}

/* A row for each stride and function, with counts. */
static void print_split(const struct comparison *comparison)
{
    print_legend(comparison);
    printf("The last three columns split the misses of both walks.\n\n"
           "  stride  hash      used  worst     miss | compulsory  capacity  conflict\n");
    for (size_t row = 0; row < comparison->stride_count; row++) {
        for (size_t i = 0; i < comparison->contender_count; i++) {
            const struct contender *contender = &comparison->contenders[i];
            const struct spread *spread = &contender->spreads[row];
            char size[32];
            printf("%8s  %-6s %7" PRIu32 " %6" PRIu32 " %8" PRIu32 " | %10" PRIu32 " %9" PRIu32
                   " %9" PRIu32 "\n",
                   size_text(comparison->strides[row], size), function_names[contender->function],
                   spread->used, spread->worst, spread->misses, spread->compulsory,
                   spread->capacity, spread->conflict);
        }
    }
}

static void print_heading(const struct comparison *comparison)
{
    print_legend(comparison);
    printf("\n%8s", "");
    for (size_t i = 0; i < comparison->contender_count; i++) {
        const struct contender *contender = &comparison->contenders[i];
        char *title = tool_format("%s of %" PRIu32, function_names[contender->function],
                                  contender->spreads[0].units);
        printf(" |%16s", title);
        free(title);
    }
    printf("\n%8s", "stride");
    for (size_t i = 0; i < comparison->contender_count; i++) {
        printf(" | used worst miss");
    }
    printf("\n");
}

/* A row for each stride, with the functions side by side. */
static void print_table(const struct comparison *comparison)
{
    print_heading(comparison);
    for (size_t row = 0; row < comparison->stride_count; row++) {
        char size[32];
        printf("%8s", size_text(comparison->strides[row], size));
        for (size_t i = 0; i < comparison->contender_count; i++) {
            const struct spread *spread = &comparison->contenders[i].spreads[row];
            /* Rounded up, so that 0% means no miss at all. */
            const uint64_t percent =
                (UINT64_C(100) * spread->misses + comparison->walk.accesses - 1) /
                comparison->walk.accesses;
            printf(" |%5" PRIu32 " %5" PRIu32 " %3" PRIu64 "%%", spread->used, spread->worst,
                   percent);
        }
        printf("\n");
    }
}

int command_stride(const struct command_line *line, const struct adamem_config *config)
{
    struct comparison *comparison = tool_allocate(1, sizeof *comparison);
    comparison->config = config;
    int status = read_options(comparison, line);
    if (status == TOOL_DONE) {
        status = measure(comparison);
    }
    if (status == TOOL_DONE) {
        (line->json ? print_json : (line->split ? print_split : print_table))(comparison);
    }
    for (size_t i = 0; i < comparison->contender_count; i++) {
        adamem_config_destroy(comparison->contenders[i].config);
    }
    free(comparison);
    return status;
}
