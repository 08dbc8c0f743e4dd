/*
 * Lines from a file or a pipe, in UTF-8 however they were saved. A line is returned as soon as it
 * has arrived, so that a tool can converse with another program.
 */
#ifndef TOOL_LINES_H
#define TOOL_LINES_H

#include "support/encoding.h"

enum { TOOL_MAX_LINE_BYTES = 1 << 17, TOOL_LINES_READ_BYTES = 1 << 14 };

/* Zero it and set `descriptor`. It is large, so keep it off the stack. */
struct tool_lines {
    int descriptor;
    uint64_t number; /* of the line that was returned last, or at which it failed */

    struct adm_encoding encoding;
    size_t start; /* of what has not been returned */
    size_t end;
    bool ended;
    char buffer[TOOL_MAX_LINE_BYTES + ADM_ENCODING_ROOM(TOOL_LINES_READ_BYTES)];
};

/*
 * Gives the next line without its line end, and with '?' for any NUL in it. It is valid until the
 * next call. ADAMEM_END after the last. A failure's message gives only the cause.
 */
enum adamem_status tool_lines_next(struct tool_lines *lines, char **line,
                                   struct adamem_error *error);
/* Leaves the descriptor open. */
void tool_lines_close(struct tool_lines *lines);

#endif
