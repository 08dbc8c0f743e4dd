/*
 * Output files that appear whole or not at all: the text goes to a temporary file beside the
 * target, which a rename then replaces. Devices and pipes are written directly.
 */
#ifndef TOOL_OUTPUT_H
#define TOOL_OUTPUT_H

#include "tool.h"

struct tool_output {
    FILE *stream;
    const char *name; /* as the user gave it */
    char *target;     /* with symbolic links resolved */
    char *temporary;
};

/* NULL and "-" mean standard output. Returns TOOL_DONE, or TOOL_FAILED after a message. */
int tool_output_open(struct tool_output *output, const char *path);
/* Closes it and puts it in place. After TOOL_FAILED and a message, an older file is untouched. */
int tool_output_commit(struct tool_output *output);
/* Closes it and leaves nothing. Harmless on a zeroed or committed output. */
void tool_output_discard(struct tool_output *output);

/* A nameless file in TMPDIR, to write and read back. NULL after a message. */
FILE *tool_scratch_file(void);

#endif
