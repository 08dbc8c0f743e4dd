/* The lists that adamem_hash stride takes. */
#ifndef HASH_RANGES_H
#define HASH_RANGES_H

#include <stddef.h>
#include <stdint.h>

/* Cuts the text at a separator, and returns what follows, or NULL if there is none. */
char *split(char *text, const char *separator);
/*
 * Reads sizes and ranges between commas, cutting up the text: FIRST..LAST doubles, and
 * FIRST..LAST+STEP adds. Returns how many strides that makes, or 0 if it is bad or too many.
 */
size_t parse_strides(char *text, uint64_t *strides, size_t capacity);

#endif
