/*
 * What the command-line tools share: messages and exit statuses, numbers, and --config and --set.
 *
 *   tool_start("adamem_x"); ...; return tool_finish(status);
 */
#ifndef TOOL_H
#define TOOL_H

#include "support/bits.h"
#include "support/error.h"

#include <stdio.h>

#define TOOL_PRINTF ADM_PRINTF
#define TOOL_COUNT ADM_COUNT

enum tool_exit {
    TOOL_DONE = 0,
    TOOL_FAILED = 1, /* bad input or configuration, or output that could not be written */
    TOOL_USAGE = 2
};

/* ---- Messages, all on standard error and led by the program's name ---- */

/* Names the program, and turns closed pipes and file size limits into write errors. */
void tool_start(const char *name);
/* Returns 0, or the errno for which something written to the stream was lost. */
int tool_flush(FILE *stream);
/* Flushes standard output. Returns `status`, or TOOL_FAILED after saying why the output is lost. */
int tool_finish(int status);
/* Prints "NAME VERSION" on standard output and returns TOOL_DONE. */
int tool_version(void);

/* Returns TOOL_FAILED. */
int tool_fail(const char *format, ...) TOOL_PRINTF(1, 2);
/* Also points to --help. Returns TOOL_USAGE. */
int tool_usage(const char *format, ...) TOOL_PRINTF(1, 2);
/*
 * Explains the '?' or ':' that getopt_long() just returned, and returns TOOL_USAGE. The string of
 * short options must start with ':' (after any '+'), which silences getopt's own message.
 */
int tool_bad_option(int result, char *const argv[]);
void tool_warn(const char *format, ...) TOOL_PRINTF(1, 2);

#define tool_error adm_fail

/* ---- Memory. A tool has nothing better to do without it than to say so and exit. ---- */

/* Returns `pointer` if it is not NULL. */
void *tool_need(void *pointer);
/* Zeroed, and never NULL. */
void *tool_allocate(size_t count, size_t size);
/* Makes room for item number `count` of an array that only this function has grown. */
void *tool_grow(void *items, size_t count, size_t size);
char *tool_format(const char *format, ...) TOOL_PRINTF(1, 2);

/* ---- Numbers and text. A parser accepts the whole text or returns false. ---- */

/* Decimal, or hex after 0x. No sign, and a leading zero is not octal. */
bool tool_parse_u64(const char *text, uint64_t *value);
/* The same with an optional binary suffix: 4K, 2MiB, 1G. */
bool tool_parse_bytes(const char *text, uint64_t *value);
/* Parses an option's value. Returns TOOL_DONE, or TOOL_USAGE after naming the option and range. */
int tool_option_u64(const char *option, const char *text, uint64_t least, uint64_t most,
                    uint64_t *value);

/* A copy to free, with `replacement` in place of each byte that is not UTF-8. */
char *tool_valid_utf8(const char *text, const char *replacement);
/* The length of the well-formed UTF-8 character that starts `text`, or 0. */
size_t tool_utf8_length(const char *text);
/* Writes a user's text, with '?' for bad UTF-8 and for control characters other than newline. */
void tool_print_text(FILE *stream, const char *text);

/* ---- --config, --plugin and --set ---- */

/* Zero it first. It points into argv; free it with tool_config_free(). */
struct tool_config {
    const char *name; /* --config; NULL for the default preset */
    const char **sets;
    size_t set_count;
    const char **plugins;
    size_t plugin_count;
};

/* Takes the value of one --set. Returns TOOL_DONE, or TOOL_USAGE if it is not KEY=VALUE. */
int tool_config_add_set(struct tool_config *options, const char *assignment);
/* Plugins call the library through the tool, which must link all of it and export it. */
void tool_config_add_plugin(struct tool_config *options, const char *path);
/*
 * Loads, overrides and validates, printing warnings. Returns TOOL_DONE, or TOOL_FAILED after a
 * message, with `*config` NULL.
 */
int tool_config_load(const struct tool_config *options, struct adamem_config **config);
/* The same without validation, for a tool that has more to add first. */
int tool_config_read(const struct tool_config *options, struct adamem_config **config);
/* Applies one KEY=VALUE. */
enum adamem_status tool_config_assign(struct adamem_config *config, const char *assignment,
                                      struct adamem_error *error);
void tool_config_free(struct tool_config *options);

#endif
