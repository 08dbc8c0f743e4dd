/* The options that print something about the library or a configuration, and run nothing. */
#ifndef RUN_LISTINGS_H
#define RUN_LISTINGS_H

#include "tool.h"

void list_counters(FILE *stream, bool json);
void list_keys(FILE *stream, const struct adamem_config *config, bool json);
void list_presets(FILE *stream, bool json);
/* The configuration as YAML, for free(). */
char *config_yaml(const struct adamem_config *config);

#endif
