/* The command line. */
#ifndef RUN_OPTIONS_H
#define RUN_OPTIONS_H

#include "follow.h"
#include "tool.h"

#include <adamem/input.h>

/* Of the JSON report and of a sweep's rows. */
#define REPORT_SCHEMA 1

enum action {
    ACTION_RUN,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_PRINT_CONFIG,
    ACTION_LIST_COUNTERS,
    ACTION_LIST_KEYS
};

/* What keeps counters of its own. */
enum unit_kind { UNIT_SM, UNIT_SLICE, UNIT_CONTROLLER, UNIT_BANK, UNIT_KINDS };
extern const char *const unit_kind_names[UNIT_KINDS];

/* Strings that live in argv. */
struct words {
    const char **items;
    size_t count;
};

struct options {
    enum action action;
    struct words inputs;
    struct words parameters;
    struct tool_config config;
    struct adamem_input_options reading; /* without parameters and callbacks */
    struct adamem_range *arrays;
    size_t array_count;
    bool copies_fill_l2;

    bool json;
    bool each;
    bool full;
    bool quiet;
    bool per[UNIT_KINDS];
    uint64_t interval_ps;
    const char *output;
    const char *html;
    struct follow_choice follow;

    struct words sweeps;
    uint32_t jobs;  /* 0: one for each core */
    uint32_t shard; /* from 1 */
    uint32_t shards;
};

void words_add(struct words *words, const char *word);

/* Returns TOOL_DONE, or TOOL_USAGE after a message. Free the options either way. */
int options_parse(int argc, char **argv, struct options *options);
void options_free(struct options *options);
void options_print_help(void);

#endif
