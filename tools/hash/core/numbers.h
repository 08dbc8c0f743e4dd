/* Where the commands' numbers come from: typed lists, seeds, and a configuration's keys. */
#ifndef HASH_NUMBERS_H
#define HASH_NUMBERS_H

#include "support/bits.h"
#include "support/error.h"

/* Numbers such as 4224, 0x1080, 4K or b7^b12, between blanks, commas or square brackets. */
enum adamem_status numbers_read(const char *text, uint64_t *numbers, size_t capacity, size_t *count,
                                struct adamem_error *error);
/*
 * Sizes and ranges between commas: FIRST..LAST doubles, and FIRST..LAST+STEP adds. Returns how many
 * strides that makes, or 0 if the text is bad or they are too many.
 */
size_t numbers_read_strides(const char *text, uint64_t *strides, size_t capacity);

/* The next number from a seed: the same in every release. It keeps no secret of the seed. */
uint32_t random_draw(uint64_t *state);

/* A whole-numbered key of a configuration, or 0 if there is no such key. */
uint32_t config_count(const struct adamem_config *config, const char *key);

#endif
