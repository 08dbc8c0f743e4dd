#include "options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define MAX_JOBS 1024
#define MAX_ACCESS_BYTES 4096

const char *const unit_kind_names[UNIT_KINDS] = {"sm", "slice", "controller", "bank"};

enum long_option {
    OPT_CONFIG = 256,
    OPT_SET,
    OPT_PLUGIN,
    OPT_PRINT_CONFIG,
    OPT_LIST_KEYS,
    OPT_LIST_COUNTERS,
    OPT_VERSION,
    OPT_FORMAT,
    OPT_KERNELS,
    OPT_ENTRY,
    OPT_ACCESS_BYTES,
    OPT_IN_FLIGHT,
    OPT_LOADS_IN_FLIGHT,
    OPT_RADIX,
    OPT_ARRAY,
    OPT_COPIES_FILL_L2,
    OPT_JSON,
    OPT_EACH,
    OPT_FULL,
    OPT_PER,
    OPT_INTERVAL,
    OPT_FOLLOW,
    OPT_HTML,
    OPT_SWEEP,
    OPT_SHARD
};

static const struct option long_options[] = {
    {"config", required_argument, NULL, OPT_CONFIG},
    {"set", required_argument, NULL, OPT_SET},
    {"plugin", required_argument, NULL, OPT_PLUGIN},
    {"print-config", no_argument, NULL, OPT_PRINT_CONFIG},
    {"list-keys", no_argument, NULL, OPT_LIST_KEYS},
    {"list-counters", no_argument, NULL, OPT_LIST_COUNTERS},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPT_VERSION},
    {"format", required_argument, NULL, OPT_FORMAT},
    {"kernels", required_argument, NULL, OPT_KERNELS},
    {"param", required_argument, NULL, 'D'},
    {"entry", required_argument, NULL, OPT_ENTRY},
    {"access-bytes", required_argument, NULL, OPT_ACCESS_BYTES},
    {"in-flight", required_argument, NULL, OPT_IN_FLIGHT},
    {"loads-in-flight", required_argument, NULL, OPT_LOADS_IN_FLIGHT},
    {"radix", required_argument, NULL, OPT_RADIX},
    {"array", required_argument, NULL, OPT_ARRAY},
    {"copies-fill-l2", no_argument, NULL, OPT_COPIES_FILL_L2},
    {"json", no_argument, NULL, OPT_JSON},
    {"each", no_argument, NULL, OPT_EACH},
    {"full", no_argument, NULL, OPT_FULL},
    {"per", required_argument, NULL, OPT_PER},
    {"interval", required_argument, NULL, OPT_INTERVAL},
    {"follow", required_argument, NULL, OPT_FOLLOW},
    {"html", required_argument, NULL, OPT_HTML},
    {"output", required_argument, NULL, 'o'},
    {"quiet", no_argument, NULL, 'q'},
    {"sweep", required_argument, NULL, OPT_SWEEP},
    {"jobs", required_argument, NULL, 'j'},
    {"shard", required_argument, NULL, OPT_SHARD},
    {0},
};

void words_add(struct words *words, const char *word)
{
    words->items = tool_grow(words->items, words->count, sizeof *words->items);
    words->items[words->count++] = word;
}

static int take_count(const char *option, const char *text, uint32_t most, uint32_t *count)
{
    uint64_t value = 0;
    int status = tool_option_u64(option, text, 1, most, &value);
    *count = (uint32_t)value;
    return status;
}

static int take_assignment(const char *option, const char *form, const char *text,
                           struct words *words)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1]) {
        return tool_usage("%s takes %s, not '%s'", option, form, text);
    }
    words_add(words, text);
    return TOOL_DONE;
}

static int take_format(const char *text, struct options *options)
{
    char names[1024] = "";
    for (size_t i = 0; adamem_format_name_at(i); i++) {
        const char *name = adamem_format_name_at(i);
        if (strcmp(text, name) == 0) {
            options->reading.format = name;
            return TOOL_DONE;
        }
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", i ? ", " : "", name);
    }
    return tool_usage("unknown format '%s'; the formats are %s", text, names);
}

static int take_entry(const char *text, struct options *options)
{
    static const char *const entries[] = {"l1", "l2", "dram"};
    for (size_t i = 0; i < TOOL_COUNT(entries); i++) {
        if (strcasecmp(text, entries[i]) == 0) {
            options->reading.entry = entries[i];
            return TOOL_DONE;
        }
    }
    return tool_usage("--entry takes l1, l2 or dram, not '%s'", text);
}

static int take_radix(const char *text, struct options *options)
{
    if (strcmp(text, "10") != 0 && strcmp(text, "16") != 0) {
        return tool_usage("--radix takes 10 or 16, not '%s'", text);
    }
    return take_count("--radix", text, 16, &options->reading.radix);
}

static int take_array(const char *text, struct options *options)
{
    char *name = tool_format("%s", text);
    char *address = strrchr(name, '=');
    char *bytes = address ? strchr(address, ':') : NULL;
    struct adamem_range range = {.name = name};
    if (bytes) {
        *address++ = '\0';
        *bytes++ = '\0';
    }
    if (!bytes || !*name || !tool_parse_u64(address, &range.address) ||
        !tool_parse_bytes(bytes, &range.bytes) || !range.bytes ||
        range.bytes - 1 > UINT64_MAX - range.address) {
        free(name);
        return tool_usage("--array takes NAME=ADDRESS:BYTES, as in a=0x7f0000:4MiB, not '%s'",
                          text);
    }
    options->arrays = tool_grow(options->arrays, options->array_count, sizeof range);
    options->arrays[options->array_count++] = range;
    return TOOL_DONE;
}

static int take_per(const char *text, struct options *options)
{
    for (const char *word = text;; word++) {
        size_t length = strcspn(word, ",");
        size_t kind = 0;
        while (kind < UNIT_KINDS && (strlen(unit_kind_names[kind]) != length ||
                                     strncasecmp(word, unit_kind_names[kind], length) != 0)) {
            kind++;
        }
        if (kind == UNIT_KINDS) {
            return tool_usage("--per takes a list of sm, slice, controller and bank, not '%s'",
                              text);
        }
        options->per[kind] = true;
        word += length;
        if (!*word) {
            return TOOL_DONE;
        }
    }
}

static int take_interval(const char *text, struct options *options)
{
    static const struct {
        const char *name;
        double ps;
    } units[] = {{"ns", 1e3}, {"us", 1e6}, {"ms", 1e9}, {"s", 1e12}};
    char *unit = NULL;
    double value = strtod(text, &unit);
    for (size_t i = 0; i < TOOL_COUNT(units); i++) {
        double ps = value * units[i].ps + 0.5;
        if (strcmp(unit, units[i].name) == 0 && ps >= 1e3 && ps <= (double)ADAMEM_MAX_TIME_PS) {
            options->interval_ps = (uint64_t)ps;
            return TOOL_DONE;
        }
    }
    return tool_usage("--interval takes a time from 1ns, with its unit (ns, us, ms or s), not '%s'",
                      text);
}

static int take_shard(const char *text, struct options *options)
{
    char *first = tool_format("%s", text);
    char *second = strchr(first, '/');
    uint64_t shard = 0;
    uint64_t shards = 0;
    if (second) {
        *second++ = '\0';
    }
    bool valid = second && tool_parse_u64(first, &shard) && tool_parse_u64(second, &shards) &&
                 shard >= 1 && shard <= shards && shards <= UINT32_MAX;
    free(first);
    options->shard = (uint32_t)shard;
    options->shards = (uint32_t)shards;
    return valid ? TOOL_DONE : tool_usage("--shard takes I/N with I from 1 to N, not '%s'", text);
}

/* Options whose value can be wrong. */
static int take_checked(int option, const char *text, struct options *options)
{
    struct adamem_input_options *reading = &options->reading;
    switch (option) {
    case OPT_SET:
        return tool_config_add_set(&options->config, text);
    case OPT_FORMAT:
        return take_format(text, options);
    case 'D':
        return take_assignment("-D", "NAME=VALUE", text, &options->parameters);
    case OPT_ENTRY:
        return take_entry(text, options);
    case OPT_ACCESS_BYTES:
        return take_count("--access-bytes", text, MAX_ACCESS_BYTES, &reading->access_bytes);
    case OPT_IN_FLIGHT:
        return take_count("--in-flight", text, UINT32_MAX, &reading->max_in_flight);
    case OPT_LOADS_IN_FLIGHT:
        return take_count("--loads-in-flight", text, UINT32_MAX, &reading->loads_in_flight);
    case OPT_RADIX:
        return take_radix(text, options);
    case OPT_ARRAY:
        return take_array(text, options);
    case OPT_PER:
        return take_per(text, options);
    case OPT_INTERVAL:
        return take_interval(text, options);
    case OPT_FOLLOW:
        return follow_parse(text, &options->follow);
    case OPT_SWEEP:
        return take_assignment("--sweep", "NAME=VALUE,VALUE...", text, &options->sweeps);
    case 'j':
        return take_count("--jobs", text, MAX_JOBS, &options->jobs);
    default:
        return take_shard(text, options);
    }
}

static int take(int option, const char *text, struct options *options)
{
    switch (option) {
    case 1:
        words_add(&options->inputs, text);
        break;
    case 'h':
        options->action = ACTION_HELP;
        break;
    case OPT_VERSION:
        options->action = ACTION_VERSION;
        break;
    case OPT_PRINT_CONFIG:
        options->action = ACTION_PRINT_CONFIG;
        break;
    case OPT_LIST_KEYS:
        options->action = ACTION_LIST_KEYS;
        break;
    case OPT_LIST_COUNTERS:
        options->action = ACTION_LIST_COUNTERS;
        break;
    case OPT_CONFIG:
        options->config.name = text;
        break;
    case OPT_PLUGIN:
        tool_config_add_plugin(&options->config, text);
        break;
    case OPT_KERNELS:
        options->reading.kernels = text;
        break;
    case OPT_COPIES_FILL_L2:
        options->copies_fill_l2 = true;
        break;
    case OPT_JSON:
        options->json = true;
        break;
    case OPT_EACH:
        options->each = true;
        break;
    case OPT_FULL:
        options->full = true;
        break;
    case OPT_HTML:
        options->html = text;
        break;
    case 'o':
        options->output = text;
        break;
    case 'q':
        options->quiet = true;
        break;
    default:
        return take_checked(option, text, options);
    }
    return TOOL_DONE;
}

static bool is_standard_stream(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

static bool same_file(const char *one, const char *other)
{
    struct stat first;
    struct stat second;
    return !is_standard_stream(one) && !is_standard_stream(other) && stat(one, &first) == 0 &&
           stat(other, &second) == 0 && S_ISREG(first.st_mode) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static int check_files(const struct options *options)
{
    const char *html = options->html;
    const char *output = options->output ? options->output : "-";
    if (html && (strcmp(html, output) == 0 || same_file(html, output))) {
        return tool_usage("--html and the report cannot both go to '%s'", html);
    }
    size_t from_stdin = 0;
    for (size_t i = 0; i <= options->inputs.count; i++) {
        bool is_input = i < options->inputs.count;
        const char *path = is_input ? options->inputs.items[i] : options->config.name;
        if (same_file(path, output) || same_file(path, html)) {
            return tool_usage("the output would overwrite '%s', which this run reads", path);
        }
        from_stdin += is_input && is_standard_stream(path);
    }
    return from_stdin > 1 ? tool_usage("standard input can be read only once") : TOOL_DONE;
}

static int check_sweep(const struct options *options)
{
    if (!options->sweeps.count) {
        return options->shards ? tool_usage("--shard needs --sweep") : TOOL_DONE;
    }
    bool per = false;
    for (size_t kind = 0; kind < UNIT_KINDS; kind++) {
        per |= options->per[kind];
    }
    if (per || options->html || options->follow.chosen || options->interval_ps || options->each ||
        options->full) {
        return tool_usage("a sweep writes one row a point, so it cannot be combined with --html, "
                          "--follow, --per, --interval, --each or --full");
    }
    return TOOL_DONE;
}

static bool names_json(const char *path)
{
    const char *suffix = path ? strrchr(path, '.') : NULL;
    return suffix && (strcasecmp(suffix, ".json") == 0 || strcasecmp(suffix, ".jsonl") == 0);
}

int options_parse(int argc, char **argv, struct options *options)
{
    *options = (struct options){.reading = {.size = sizeof options->reading}};
    int option = 0;
    /* The '-' hands over inputs in place, so that options may follow them on any system. */
    while ((option = getopt_long(argc, argv, "-:D:hj:o:q", long_options, NULL)) != -1) {
        int status = option == '?' || option == ':' ? tool_bad_option(option, argv)
                                                    : take(option, optarg, options);
        if (status != TOOL_DONE || options->action == ACTION_HELP) {
            return status;
        }
    }
    while (optind < argc) {
        words_add(&options->inputs, argv[optind++]);
    }
    options->json |= names_json(options->output);
    if (options->action == ACTION_RUN && !options->inputs.count) {
        return tool_usage("no input: give a trace, a kernel description, or - for standard input");
    }
    int status = check_sweep(options);
    return status == TOOL_DONE ? check_files(options) : status;
}

void options_free(struct options *options)
{
    for (size_t i = 0; i < options->array_count; i++) {
        free((char *)options->arrays[i].name);
    }
    free(options->arrays);
    free(options->inputs.items);
    free(options->parameters.items);
    free(options->sweeps.items);
    tool_config_free(&options->config);
}
