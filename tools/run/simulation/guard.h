/* Keeps an output from replacing a file that somebody would miss. */
#ifndef RUN_GUARD_H
#define RUN_GUARD_H

#include "cli/options.h"
#include "tool_json.h"

/*
 * TOOL_USAGE, after a message, if two outputs are one file, or if one is a file that the run reads
 * or that is plainly a trace, a description or a configuration. The keys of `files`, which may be
 * NULL, are the paths that the inputs read.
 */
int guard_outputs(const struct options *options, json_t *files);

#endif
