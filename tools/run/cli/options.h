/* What the command line asks for. */
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include "tool.h"

#include <adamem/input.h>

/* Of the JSON report and of a sweep's rows. */
#define REPORT_SCHEMA 1

#define MAX_COMPARED 16

enum log_kind { LOG_REQUESTS, LOG_L1_MISSES, LOG_L2_MISSES, LOG_DRAM_COMMANDS, LOG_KINDS };
extern const char *const log_kind_names[LOG_KINDS];

/* The terms by which --follow picks an instruction. */
enum follow_term {
    FOLLOW_KERNEL,
    FOLLOW_BLOCK,
    FOLLOW_WARP,
    FOLLOW_INSTRUCTION,
    FOLLOW_LINE,
    FOLLOW_PC,
    FOLLOW_TERMS
};
extern const char *const follow_term_names[FOLLOW_TERMS];

struct follow_choice {
    uint64_t nth; /* of those that match, from 1; 0 without --follow */
    bool given[FOLLOW_TERMS];
    uint64_t wanted[FOLLOW_TERMS];
};

/* Strings that live in argv. */
struct words {
    const char **items;
    size_t count;
};

void words_add(struct words *words, const char *word);

struct options {
    bool help;
    bool version;
    bool print_config;
    bool list_keys;
    bool list_counters;
    bool list_presets;

    struct words inputs;
    struct words parameters;
    struct tool_config config;
    struct adamem_input_options reading; /* without parameters and callbacks */
    struct adamem_range *arrays;
    size_t array_count;
    bool copies_fill_l2;
    struct words compile_flags;

    bool estimate;
    bool untimed;
    bool compare;
    uint32_t threads; /* 0: the idle cores */

    bool json;
    bool each;
    bool full;
    bool quiet;
    bool reuse;
    char per[32]; /* each kind of unit once, with commas */
    uint64_t interval_ps;
    const char *output;
    const char *html;
    const char *logs[LOG_KINDS];
    struct follow_choice follow;

    struct words sweeps;
    const char *fields;
    uint32_t jobs;   /* 0: one for each core */
    uint32_t shard;  /* from 1 */
    uint32_t shards; /* 0 without --shard */
};

/* Returns TOOL_DONE, or TOOL_USAGE after a message. Free the options either way. */
int options_parse(int argc, char **argv, struct options *options);
/* Whether they ask for a listing in place of a run. */
bool options_list(const struct options *options);
/* Whether they ask for any --log. */
bool options_log(const struct options *options);
/* Whether they ask for more than the report's usual screen. */
bool options_detail(const struct options *options);
void options_print_help(void);
void options_free(struct options *options);

#endif
