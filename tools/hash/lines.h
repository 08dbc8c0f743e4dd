/* Lines of ASCII text from a stream, however it was saved: UTF-8 or UTF-16, with any line ends. */
#ifndef HASH_LINES_H
#define HASH_LINES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Zero it, and set the stream. */
struct lines {
    FILE *stream;
    uint64_t number; /* of the line in `text` */
    int mark;        /* the first byte of a UTF-16 byte order mark, or 0 */
    bool after_return;
    bool too_long;
    char text[1 << 17]; /* '?' stands for NUL and for what is not ASCII */
};

/* False at the end, after a read error, and for a line that is too long. Never reads ahead. */
bool lines_next(struct lines *lines);

#endif
