/*
 * The one place where bytes become text. Input is UTF-8 or UTF-16, with or without a byte order
 * mark; iconv() converts it to UTF-8. It is not part of the WebAssembly build.
 */
#ifndef ADM_ENCODING_H
#define ADM_ENCODING_H

#include "support/text.h"

#include <iconv.h>

/* The size of a buffer in which so many bytes can be converted. */
#define ADM_ENCODING_ROOM(bytes) (3 * (size_t)(bytes) + 16)

/* What carries over from one piece of an input to the next. Starts as zero. */
struct adm_encoding {
    bool started;
    bool is_utf16;
    bool after_return; /* the last character was '\r' */
    iconv_t converter;
    char held[4]; /* the start of a character, or of the input, that waits for the rest */
    size_t held_bytes;
};

/*
 * Turns the next `*bytes` of an input into UTF-8 in place, and updates `*bytes`, also after a
 * failure. Its message names no file. What is not UTF-16 loses its byte order mark and is otherwise
 * left as it is, valid or not.
 */
enum adamem_status adm_encoding_to_utf8(struct adm_encoding *encoding, char *text, size_t *bytes,
                                        bool last, struct adamem_error *error);
/* Turns CRLF and CR into '\n' in place, and returns the new length. */
size_t adm_encoding_unify_newlines(struct adm_encoding *encoding, char *text, size_t bytes);
void adm_encoding_close(struct adm_encoding *encoding);

/* Adds bytes that should be UTF-8, with `replacement` in place of each that is not. */
void adm_text_add_utf8(struct adm_text *text, const char *bytes, size_t count,
                       const char *replacement);

#endif
