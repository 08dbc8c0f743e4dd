/* Text that is built piece by piece, as snprintf would: cut to fit, with its whole length known. */
#ifndef ADM_TEXT_H
#define ADM_TEXT_H

#include "support/error.h"

struct adm_text {
    char *data; /* may be NULL where `capacity` is 0, to measure */
    size_t capacity;
    size_t length;
};

struct adm_text adm_text_over(char *data, size_t capacity);
void adm_text_add(struct adm_text *text, const char *format, ...) ADM_PRINTF(2, 3);
/* Up to three decimals, after a point in every locale. */
void adm_text_add_real(struct adm_text *text, double value);
/* A user's words in quotes, for a message: shortened, and without control characters. */
void adm_text_add_quoted(struct adm_text *text, const char *words);
/* NULL when out of memory. */
char *adm_text_copy(const char *string);

#endif
