/* Every option, once. The parser and --help both read this table. */
#include "cli/options.h"

#include "cli/values.h"

#include <adamem/config.h>

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SCREEN_COLUMNS 80
#define HELP_COLUMN 27
/* What getopt_long() returns for the table's first option, clear of all letters. */
#define FIRST_CODE 256

#define FIELD(member) .field = offsetof(struct options, member)

/*
 * An option without `take` sets a field: a bool if it has no value, a count if it has `most`, and
 * otherwise a string.
 */
static const struct option_row {
    const char *name;
    const char *value;
    const char *help;
    int (*take)(const char *text, struct options *options);
    size_t field;
    uint32_t most;
    char letter;
    const char *heading; /* of the group that it starts */
} rows[] = {
    {"config", "NAME|FILE", "a preset (default rtx4090) or a YAML file", FIELD(config.name),
     .heading = "\nThe GPU:"},
    {"set", "KEY=VALUE", "override a key, as in l1.ways=8", .take = take_set},
    {"plugin", "FILE", "load replacement policies, hashes or DRAM schedulers", .take = take_plugin},
    {"print-config", NULL, "print the resolved configuration as YAML", FIELD(print_config)},
    {"list-keys", NULL, "list the keys with their values and meanings", FIELD(list_keys)},
    {"list-presets", NULL, "list the presets with their sizes and peaks", FIELD(list_presets)},

    {"format", "NAME", "skip detection", .take = take_format, .heading = "\nThe input:"},
    {"kernels", "LIST", "run only these, as in 2,5-7,'*gemm*'", FIELD(reading.kernels)},
    {"param", "NAME=VALUE", "set a parameter of a kernel description", .take = take_parameter,
     .letter = 'D'},
    {"compile-flag", "FLAG", "pass FLAG to the compiler of .cu and .ptx files",
     .take = take_compile_flag},
    {"copies-fill-l2", NULL, "let copies from the host fill L2", FIELD(copies_fill_l2)},
    {"array", "NAME=ADDR:BYTES", "name an address range for the report", .take = take_array},
    {"loads-in-flight", "N", "loads that a warp overlaps, if there are no registers",
     FIELD(reading.loads_in_flight), .most = UINT32_MAX},
    {"columns", "LIST", "the columns of an address list, as in pc,op,address,-",
     FIELD(reading.columns)},
    {"entry", "l1|l2|dram", "where a trace without warps enters,", .take = take_entry},
    {"access-bytes", "N", "its access size where a line gives none,", FIELD(reading.access_bytes),
     .most = 1 << 24},
    {"in-flight", "N", "how many of its accesses may be open at once,",
     FIELD(reading.max_in_flight), .most = UINT32_MAX},
    {"radix", "10|16", "and the base of its addresses without 0x", .take = take_radix},

    {"compare", NULL, "run each input alone, and show them side by side", FIELD(compare),
     .heading = "\nThe run:"},
    {"estimate", NULL, "time only a sample of the work, and state the error", FIELD(estimate)},
    {"untimed", NULL, "run the caches and TLBs alone, and only count", FIELD(untimed)},
    {"threads", "N", "threads for one simulation (default: the idle cores)", FIELD(threads),
     .most = 1024},

    {"json", NULL, "one JSON object instead of text", FIELD(json), .heading = "\nThe report:"},
    {"output", "FILE", "write it to FILE; .json and .jsonl imply --json", FIELD(output),
     .letter = 'o'},
    {"html", "FILE", "also write a self-contained page with charts", FIELD(html)},
    {"each", NULL, "report every launch as well as the total", FIELD(each)},
    {"full", NULL, "all rows, and all counters with their Nsight names", FIELD(full)},
    {"reuse", NULL, "split misses into compulsory, capacity and conflict", FIELD(reuse)},
    {"log", "KIND=FILE", "CSV of requests, l1-misses, l2-misses or dram-commands",
     .take = take_log},
    {"per", "LIST", "counters for each sm, slice, controller or bank", .take = take_per},
    {"interval", "TIME", "counters for each interval, as in 500ns or 2us", .take = take_interval},
    {"follow", "WHICH",
     "the journey of one instruction: N for the Nth access,\n"
     "                           or kernel=,block=,warp=,line=,pc=,instruction=",
     .take = take_follow},
    {"list-counters", NULL, "list the counters with their units and meanings",
     FIELD(list_counters)},
    {"quiet", NULL, "show no progress", FIELD(quiet), .letter = 'q'},

    {"sweep", "NAME=VALUES",
     "a key, a parameter or config, over values such as\n"
     "                           2,4,8 or 0..32 or 0..1:0.25 or 1K..1M:x2",
     .take = take_sweep,
     .heading = "\nSweeps, with one CSV row (or with --json one line) for each point:"},
    {"fields", "LIST", "only these columns, as in time_ns,l2.hit_rate", FIELD(fields)},
    {"jobs", "N", "points to run at once (default: all cores)", FIELD(jobs), .most = 1024,
     .letter = 'j'},
    {"shard", "I/N", "run only part I of N, counting from 1", .take = take_shard},

    {"help", NULL, "print this help", FIELD(help), .letter = 'h',
     .heading = "  With --output, the same command resumes an interrupted sweep.\n"},
    {"version", NULL, "print the version", FIELD(version)},
};

static void print_names(const char *title, const char *(*name_at)(size_t index))
{
    int column = printf("%s", title);
    for (size_t i = 0; name_at(i); i++) {
        if (column + 1 + (int)strlen(name_at(i)) > SCREEN_COLUMNS) {
            column = printf("\n%*s", (int)strlen(title), "") - 1;
        }
        column += printf(" %s", name_at(i));
    }
    putchar('\n');
}

void options_print_help(void)
{
    puts("Usage: adamem_run [options] INPUT...\n"
         "Simulate traces and kernel descriptions on the memory path of an Ada GPU.\n"
         "INPUT is a file, an Accel-Sim folder or kernel list, or - for standard input.\n"
         "Inputs run in order, and L2 stays warm from one to the next.");
    for (const struct option_row *row = rows; row < rows + ADM_COUNT(rows); row++) {
        if (row->heading) {
            puts(row->heading);
        }
        int column = row->letter ? printf("  -%c, ", row->letter) : printf("  ");
        column += printf("--%s %s", row->name, row->value ? row->value : "");
        printf("%*s%s\n", HELP_COLUMN - column, "", row->help);
    }
    puts("\nExit status: 0 done, 1 bad input or configuration, 2 bad usage, 130 Ctrl-C.");
    print_names("Presets:", adamem_preset_name_at);
    print_names("Formats:", adamem_format_name_at);
}

static int take(const struct option_row *row, const char *text, struct options *options)
{
    void *field = (char *)options + row->field;
    int status = TOOL_DONE;
    if (row->take) {
        status = row->take(text, options);
    } else if (!row->value) {
        *(bool *)field = true;
    } else if (!row->most) {
        *(const char **)field = text;
    } else {
        char *name = tool_format("--%s", row->name);
        uint64_t count = 0;
        status = tool_option_u64(name, text, 1, row->most, &count);
        *(uint32_t *)field = (uint32_t)count;
        free(name);
    }
    return status;
}

static int take_all(int argc, char **argv, struct options *options)
{
    struct option known[ADM_COUNT(rows) + 1] = {{0}};
    for (size_t i = 0; i < ADM_COUNT(rows); i++) {
        known[i] = (struct option){rows[i].name, rows[i].value ? required_argument : no_argument,
                                   NULL, rows[i].letter ? rows[i].letter : FIRST_CODE + (int)i};
    }
    int status = TOOL_DONE;
    int code = 0;
    /* The '-' hands over inputs in place, so that options may follow them on any system. */
    while (status == TOOL_DONE && !options->help &&
           (code = getopt_long(argc, argv, "-:D:hj:o:q", known, NULL)) != -1) {
        size_t i = 0;
        while (i < ADM_COUNT(rows) && known[i].val != code) {
            i++;
        }
        if (code == 1) {
            words_add(&options->inputs, optarg);
        } else {
            status =
                i < ADM_COUNT(rows) ? take(&rows[i], optarg, options) : tool_bad_option(code, argv);
        }
    }
    while (optind < argc) {
        words_add(&options->inputs, argv[optind++]);
    }
    return status;
}

bool options_list(const struct options *options)
{
    return options->print_config || options->list_keys || options->list_counters ||
           options->list_presets;
}

bool options_log(const struct options *options)
{
    bool any = false;
    for (size_t kind = 0; kind < LOG_KINDS; kind++) {
        any |= options->logs[kind] != NULL;
    }
    return any;
}

bool options_detail(const struct options *options)
{
    return *options->per || options->follow.nth || options->interval_ps || options->each ||
           options->full;
}

static int check_combination(const struct options *options)
{
    size_t from_stdin = 0;
    for (size_t i = 0; i < options->inputs.count; i++) {
        from_stdin += strcmp(options->inputs.items[i], "-") == 0;
    }
    bool sweeps = options->sweeps.count;
    bool watches_time = options->interval_ps || options->follow.nth ||
                        options->logs[LOG_REQUESTS] || options->logs[LOG_DRAM_COMMANDS];
    const struct {
        bool holds;
        const char *message;
    } mistakes[] = {
        {!options->inputs.count && !options_list(options),
         "no input: give a trace, a kernel description, or - for standard input"},
        {from_stdin > 1, "standard input can be read only once"},
        {!sweeps && (options->shards || options->fields), "--shard and --fields need --sweep"},
        {sweeps &&
             (options_detail(options) || options_log(options) || options->html || options->compare),
         "a sweep writes one row a point, so it cannot be combined with --html, --log, --compare, "
         "--follow, --per, --interval, --each or --full"},
        {options->compare && (options->inputs.count < 2 || options->inputs.count > MAX_COMPARED),
         "--compare takes from 2 to 16 inputs"},
        {options->compare && options_log(options), "--log cannot be combined with --compare"},
        {options->estimate && options->untimed, "choose one of --estimate and --untimed"},
        {options->estimate && (watches_time || options_log(options) || options->reuse),
         "--estimate skips most of the work, so it cannot be combined with --log, --reuse, "
         "--follow or --interval"},
        {options->untimed && watches_time, "--untimed has no times for --follow, --interval, or a "
                                           "--log of requests or dram-commands"},
    };
    for (size_t i = 0; i < ADM_COUNT(mistakes); i++) {
        if (mistakes[i].holds) {
            return tool_usage("%s", mistakes[i].message);
        }
    }
    return TOOL_DONE;
}

int options_parse(int argc, char **argv, struct options *options)
{
    *options = (struct options){.reading = {.size = sizeof options->reading}};
    int status = take_all(argc, argv, options);
    if (status != TOOL_DONE || options->help || options->version) {
        return status;
    }
    const char *suffix = options->output ? strrchr(options->output, '.') : NULL;
    options->json |= suffix && (!strcasecmp(suffix, ".json") || !strcasecmp(suffix, ".jsonl"));
    return check_combination(options);
}

void options_free(struct options *options)
{
    for (size_t i = 0; i < options->array_count; i++) {
        free((char *)options->arrays[i].name);
    }
    free(options->arrays);
    free(options->inputs.items);
    free(options->parameters.items);
    free(options->compile_flags.items);
    free(options->sweeps.items);
    tool_config_free(&options->config);
}
