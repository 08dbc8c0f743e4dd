/* The inputs of a run. All are checked first, but files stay open only one at a time. */
#ifndef RUN_INPUTS_H
#define RUN_INPUTS_H

#include "cli/options.h"
#include "tool_json.h"

struct input {
    const char *path;
    struct adamem_input *open; /* or NULL */
    const void *bytes;         /* all that a pipe held, after inputs_keep_pipes(); or NULL */
    size_t byte_count;
};

struct inputs {
    struct input *items;
    size_t count;
    struct adamem_input_options reading;
    struct adamem_input_options checking; /* the same, but deaf to warnings */
    json_t *files; /* its keys are the paths of all that the checked inputs read */
};

/* For messages. */
const char *input_name(const struct input *input);

/* The caller may add callbacks to `reading`. */
void inputs_init(struct inputs *inputs, const struct options *options);
/* Copies what can be read only once to temporary files. TOOL_FAILED comes after a message. */
int inputs_keep_pipes(struct inputs *inputs);
/*
 * Opens each input with these "NAME=VALUE" parameters, to see that it can run and that some input
 * declares each of them. Pipes stay open, and so does the first input if `keep_first`.
 */
enum adamem_status inputs_check(struct inputs *inputs, const struct words *parameters,
                                bool keep_first, struct adamem_error *error);
enum adamem_status inputs_open(struct inputs *inputs, size_t index, struct adamem_error *error);
void inputs_close(struct inputs *inputs, size_t index);
void inputs_free(struct inputs *inputs);

#endif
