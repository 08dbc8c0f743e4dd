/* Numbers in text. The C library's readers follow the locale, and take 010 for eight. */
#ifndef ADM_NUMBER_H
#define ADM_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

/* Each reads one number that is not negative at `*cursor`, and moves past it. */

/* Decimal, or hexadecimal after 0x. 8.0 and 1e3 are whole numbers too. */
bool adm_scan_whole(const char **cursor, uint64_t *value);
/* Decimal, with an optional fraction and exponent. */
bool adm_scan_real(const char **cursor, double *value);
/* A whole number, or the bits to XOR as in b7^b12. */
bool adm_scan_mask(const char **cursor, uint64_t *value);

#endif
