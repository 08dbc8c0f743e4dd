/* Reads whatever has arrived on a descriptor, converts it, and cuts it into lines. */
#include "tool_lines.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static enum adamem_status read_more(struct tool_lines *lines, struct adamem_error *error)
{
    lines->end -= lines->start;
    memmove(lines->buffer, lines->buffer + lines->start, lines->end);
    lines->start = 0;
    char *text = lines->buffer + lines->end;
    ssize_t count = read(lines->descriptor, text, TOOL_LINES_READ_BYTES);
    if (count < 0) {
        return errno == EINTR ? ADAMEM_OK : adm_fail(error, ADAMEM_IO_ERROR, "%s", strerror(errno));
    }
    size_t bytes = (size_t)count;
    lines->ended = count == 0;
    ADM_TRY(adm_encoding_to_utf8(&lines->encoding, text, &bytes, lines->ended, error));
    bytes = adm_encoding_unify_newlines(&lines->encoding, text, bytes);
    for (size_t i = 0; i < bytes; i++) {
        text[i] = (char)(text[i] ? text[i] : '?');
    }
    lines->end += bytes;
    if (lines->ended && lines->end > 0 && lines->buffer[lines->end - 1] != '\n') {
        lines->buffer[lines->end++] = '\n';
    }
    return ADAMEM_OK;
}

enum adamem_status tool_lines_next(struct tool_lines *lines, char **line,
                                   struct adamem_error *error)
{
    for (lines->number++;;) {
        *line = lines->buffer + lines->start;
        char *newline = memchr(*line, '\n', lines->end - lines->start);
        if ((newline ? newline : lines->buffer + lines->end) - *line >= TOOL_MAX_LINE_BYTES) {
            return adm_fail(error, ADAMEM_INVALID, "the line is longer than the limit of %d bytes",
                            TOOL_MAX_LINE_BYTES - 1);
        }
        if (newline) {
            *newline = '\0';
            lines->start = (size_t)(newline + 1 - lines->buffer);
            return ADAMEM_OK;
        }
        if (lines->ended) {
            lines->number--;
            return ADAMEM_END;
        }
        ADM_TRY(read_more(lines, error));
    }
}

void tool_lines_close(struct tool_lines *lines)
{
    adm_encoding_close(&lines->encoding);
}
