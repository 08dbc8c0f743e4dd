/* Each of these reads the value of one option, and returns TOOL_DONE or TOOL_USAGE. */
#ifndef RUN_VALUES_H
#define RUN_VALUES_H

#include "cli/options.h"

int take_set(const char *text, struct options *options);
int take_plugin(const char *text, struct options *options);
int take_format(const char *text, struct options *options);
int take_parameter(const char *text, struct options *options);
int take_array(const char *text, struct options *options);
int take_entry(const char *text, struct options *options);
int take_radix(const char *text, struct options *options);
int take_compile_flag(const char *text, struct options *options);
int take_log(const char *text, struct options *options);
int take_per(const char *text, struct options *options);
int take_interval(const char *text, struct options *options);
int take_follow(const char *text, struct options *options);
int take_sweep(const char *text, struct options *options);
int take_shard(const char *text, struct options *options);

#endif
