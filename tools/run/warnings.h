/* Warnings, counted: the first message of each kind stands for all. */
#ifndef RUN_WARNINGS_H
#define RUN_WARNINGS_H

#include "table.h"

struct warnings {
    struct table kinds;
};

void warnings_init(struct warnings *warnings);
/* The library's `on_warning`, with a struct warnings for its context. */
void warnings_add(void *warnings, const char *kind, const char *message);
void warnings_print(const struct warnings *warnings);
/* An array of the lines that warnings_print() shows. */
json_t *warnings_json(const struct warnings *warnings);
/* To pass them from one process to another. */
json_t *warnings_export(const struct warnings *warnings);
void warnings_import(struct warnings *warnings, const json_t *exported);
void warnings_free(struct warnings *warnings);

#endif
