/* Turns chunks of saved text into UTF-8 with '\n' for every kind of line end, in place. */
#ifndef ADM_ENCODING_H
#define ADM_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What carries over from one chunk to the next. Starts as zero. */
struct adm_encoding {
    bool started;
    bool wide; /* UTF-16 */
    bool big_endian;
    bool after_return;       /* the last character was '\r' */
    uint16_t high_surrogate; /* that waits for its other half, or 0 */
};

/*
 * Drops the byte order mark and converts UTF-16; gives the new length. `text` has room for
 * 2 * bytes + 8. Only the last chunk may have an odd length.
 */
size_t adm_encoding_to_utf8(struct adm_encoding *encoding, char *text, size_t bytes);
size_t adm_encoding_unify_newlines(struct adm_encoding *encoding, char *text, size_t bytes);

#endif
