/*
 * Warnings, counted: the first message of each kind stands for all. They are kept as a JSON object
 * from kind to [message, count], which can pass from one process to another.
 */
#ifndef RUN_WARNINGS_H
#define RUN_WARNINGS_H

#include "tool_json.h"

/* The library's `on_warning`, with such an object for its context. */
void warnings_add(void *warnings, const char *kind, const char *message);
void warnings_merge(json_t *warnings, json_t *more);
/* An array with a line for each kind. */
json_t *warnings_lines(json_t *warnings);
void warnings_print(json_t *warnings);

#endif
