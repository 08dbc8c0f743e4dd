/*
 * Text that is built piece by piece. A zeroed `struct adm_text` grows on the heap, and its owner
 * frees `data`. One from adm_text_over() fills a given buffer as snprintf() would: it is cut to
 * fit, and `length` is that of the whole. Once anything is added, `data` ends in a NUL.
 */
#ifndef ADM_TEXT_H
#define ADM_TEXT_H

#include "support/error.h"

struct adm_text {
    char *data;
    size_t capacity;
    size_t length;
    bool fixed;
    bool failed; /* it could not grow, so that a run of additions needs only one check */
};

/* `data` may be NULL, to measure. */
struct adm_text adm_text_over(char *data, size_t capacity);
/* Sets the status of `error`, which may be NULL, and starts its message. */
struct adm_text adm_text_of_error(struct adamem_error *error, enum adamem_status status);

void adm_text_add(struct adm_text *text, const char *format, ...) ADM_PRINTF(2, 3);
void adm_text_add_list(struct adm_text *text, const char *format, va_list arguments)
    ADM_PRINTF(2, 0);
void adm_text_add_bytes(struct adm_text *text, const char *bytes, size_t count);
/* Up to three decimals, after a point in every locale. */
void adm_text_add_real(struct adm_text *text, double value);
/* A user's words in quotes, for a message: shortened, and without control characters. */
void adm_text_add_quoted(struct adm_text *text, const char *words);

/* The length of the folder in a path, with its last slash; the file's name follows. */
int adm_folder_length(const char *path);

/* These give a string for the caller to free, or NULL when out of memory. */

/* Ends a growing text, and leaves it empty. */
char *adm_text_take(struct adm_text *text);
char *adm_text_format(const char *format, ...) ADM_PRINTF(1, 2);
char *adm_text_copy(const char *string);

#endif
