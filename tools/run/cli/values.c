/* Reads the values of the options that take more than a name or a count. */
#include "cli/values.h"

#include "support/scan.h"
#include "support/text.h"

#include <stdlib.h>
#include <strings.h>

const char *const log_kind_names[LOG_KINDS] = {"requests", "l1-misses", "l2-misses",
                                               "dram-commands"};
const char *const follow_term_names[FOLLOW_TERMS] = {"kernel",      "block", "warp",
                                                     "instruction", "line",  "pc"};

void words_add(struct words *words, const char *word)
{
    words->items = tool_grow(words->items, words->count, sizeof *words->items);
    words->items[words->count++] = word;
}

/* Finds the word at `*at`, which ends before one of `ends`, and moves past it. `count` if none. */
static size_t find_word(const char **at, const char *ends, const char *const *names, size_t count)
{
    size_t length = strcspn(*at, ends);
    size_t i = 0;
    while (i < count && (strlen(names[i]) != length || strncasecmp(*at, names[i], length) != 0)) {
        i++;
    }
    *at += length;
    return i;
}

static int take_assignment(const char *usage, const char *text, struct words *words)
{
    const char *equals = strchr(text, '=');
    if (!equals || equals == text || !equals[1]) {
        return tool_usage("%s, not '%s'", usage, text);
    }
    words_add(words, text);
    return TOOL_DONE;
}

int take_parameter(const char *text, struct options *options)
{
    return take_assignment("-D takes NAME=VALUE", text, &options->parameters);
}

int take_sweep(const char *text, struct options *options)
{
    return take_assignment("--sweep takes NAME=VALUE,VALUE...", text, &options->sweeps);
}

int take_set(const char *text, struct options *options)
{
    return tool_config_add_set(&options->config, text);
}

int take_plugin(const char *text, struct options *options)
{
    tool_config_add_plugin(&options->config, text);
    return TOOL_DONE;
}

int take_format(const char *text, struct options *options)
{
    char list[1024];
    struct adm_text names = adm_text_over(list, sizeof list);
    for (size_t i = 0; (options->reading.format = adamem_format_name_at(i)); i++) {
        if (strcmp(text, options->reading.format) == 0) {
            return TOOL_DONE;
        }
        adm_text_add(&names, "%s%s", i ? ", " : "", options->reading.format);
    }
    return tool_usage("unknown format '%s'; the formats are %s", text, list);
}

int take_entry(const char *text, struct options *options)
{
    static const char *const entries[] = {"l1", "l2", "dram"};
    size_t entry = find_word(&(const char *){text}, "", entries, ADM_COUNT(entries));
    if (entry == ADM_COUNT(entries)) {
        return tool_usage("--entry takes l1, l2 or dram, not '%s'", text);
    }
    options->reading.entry = entries[entry];
    return TOOL_DONE;
}

int take_radix(const char *text, struct options *options)
{
    options->reading.radix = strcmp(text, "10") == 0 ? 10 : strcmp(text, "16") == 0 ? 16 : 0;
    return options->reading.radix ? TOOL_DONE
                                  : tool_usage("--radix takes 10 or 16, not '%s'", text);
}

int take_array(const char *text, struct options *options)
{
    const char *equals = strrchr(text, '=');
    struct adamem_range range = {0};
    const char *at = adm_scan_whole(adm_scan_text(equals, "="), &range.address);
    at = adm_scan_size(adm_scan_text(at, ":"), &range.bytes);
    if (!at || *at || equals == text || !range.bytes ||
        range.bytes - 1 > UINT64_MAX - range.address) {
        return tool_usage("--array takes NAME=ADDRESS:BYTES, as in a=0x7f0000:4MiB, not '%s'",
                          text);
    }
    range.name = tool_format("%.*s", (int)(equals - text), text);
    options->arrays = tool_grow(options->arrays, options->array_count, sizeof range);
    options->arrays[options->array_count++] = range;
    return TOOL_DONE;
}

int take_compile_flag(const char *text, struct options *options)
{
    words_add(&options->compile_flags, text);
    return TOOL_DONE;
}

int take_log(const char *text, struct options *options)
{
    const char *at = text;
    size_t kind = find_word(&at, "=", log_kind_names, LOG_KINDS);
    if (kind == LOG_KINDS || !*at || !at[1]) {
        return tool_usage("--log takes requests=FILE, l1-misses=FILE, l2-misses=FILE or "
                          "dram-commands=FILE, not '%s'",
                          text);
    }
    if (options->logs[kind]) {
        return tool_usage("--log names %s twice", log_kind_names[kind]);
    }
    options->logs[kind] = at + 1;
    return TOOL_DONE;
}

int take_per(const char *text, struct options *options)
{
    static const char *const kinds[] = {"sm", "slice", "controller", "bank"};
    for (const char *at = text; at; at = adm_scan_text(at, ",")) {
        size_t kind = find_word(&at, ",", kinds, ADM_COUNT(kinds));
        if (kind == ADM_COUNT(kinds)) {
            return tool_usage("--per takes a list of sm, slice, controller and bank, not '%s'",
                              text);
        }
        size_t length = strlen(options->per);
        if (!strstr(options->per, kinds[kind])) {
            snprintf(options->per + length, sizeof options->per - length, "%s,", kinds[kind]);
        }
    }
    return TOOL_DONE;
}

int take_interval(const char *text, struct options *options)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    static const double unit_ps[] = {1e3, 1e6, 1e9, 1e12, 0};
    double value = 0;
    const char *unit = adm_scan_real(text, &value);
    double ps = unit ? value * unit_ps[find_word(&unit, "", units, ADM_COUNT(units))] + 0.5 : 0;
    if (!(ps >= 1e3 && ps <= (double)ADAMEM_MAX_TIME_PS)) {
        return tool_usage(
            "--interval takes a time from 1ns, with its unit (ns, us, ms or s), not '%s'", text);
    }
    options->interval_ps = (uint64_t)ps;
    return TOOL_DONE;
}

static const char *scan_follow_term(const char *at, struct follow_choice *choice)
{
    if (adm_is_digit(*at)) {
        return adm_scan_integer(at, &choice->nth);
    }
    size_t term = find_word(&at, "=", follow_term_names, FOLLOW_TERMS);
    if (term == FOLLOW_TERMS) {
        return NULL;
    }
    choice->given[term] = true;
    /* Traces and disassemblers print a PC in hex, mostly without 0x. */
    return adm_scan_radix(adm_scan_text(at, "="), term == FOLLOW_PC ? 16 : 10,
                          &choice->wanted[term]);
}

int take_follow(const char *text, struct options *options)
{
    options->follow = (struct follow_choice){.nth = 1};
    const char *at = scan_follow_term(text, &options->follow);
    while (at && *at == ',') {
        at = at[1] ? scan_follow_term(at + 1, &options->follow) : at + 1;
    }
    return at && !*at && options->follow.nth
               ? TOOL_DONE
               : tool_usage("--follow takes N for the Nth access (from 1), or a list of kernel=, "
                            "block=, warp=, instruction=, line= and pc=, not '%s'",
                            text);
}

int take_shard(const char *text, struct options *options)
{
    const char *at = adm_scan_count(text, &options->shard);
    at = adm_scan_count(adm_scan_text(at, "/"), &options->shards);
    return at && !*at && options->shard >= 1 && options->shard <= options->shards
               ? TOOL_DONE
               : tool_usage("--shard takes I/N with I from 1 to N, not '%s'", text);
}
