/*
 * Words and numbers in a line that ends in '\n' or NUL. Every number that libadamem or a tool reads
 * is read here, because the C library's functions follow the locale and take 010 for eight.
 *
 * A function that returns a pointer returns the place after what it read, or NULL if that was not
 * there or does not fit. It returns NULL for NULL too, so calls can be chained and checked once.
 */
#ifndef ADM_SCAN_H
#define ADM_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* ---- Characters and words ---- */

static inline bool adm_is_blank(char character)
{
    return character == ' ' || character == '\t';
}

static inline bool adm_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static inline bool adm_is_letter(char character)
{
    return (unsigned char)((character | 0x20) - 'a') < 26;
}

static inline bool adm_ends_line(char character)
{
    return character == '\n' || character == '\0';
}

static inline bool adm_ends_word(char character)
{
    return adm_is_blank(character) || adm_ends_line(character);
}

static inline const char *adm_skip_blanks(const char *at)
{
    while (at && adm_is_blank(*at)) {
        at++;
    }
    return at;
}

static inline const char *adm_skip_word(const char *at)
{
    while (!adm_ends_word(*at)) {
        at++;
    }
    return at;
}

/* The start of the next line. This one must end in '\n'. */
static inline const char *adm_skip_line(const char *at)
{
    while (*at != '\n') {
        at++;
    }
    return at + 1;
}

/* The length of a text without the blanks at its end. */
static inline size_t adm_trimmed_length(const char *text, size_t length)
{
    while (length > 0 && adm_is_blank(text[length - 1])) {
        length--;
    }
    return length;
}

/* Whether only blanks are left. */
static inline bool adm_at_line_end(const char *at)
{
    return at && adm_ends_line(*adm_skip_blanks(at));
}

/* Fixed text, after any blanks. */
static inline const char *adm_scan_text(const char *at, const char *text)
{
    at = adm_skip_blanks(at);
    for (; at && *text != '\0'; text++) {
        at = *at == *text ? at + 1 : NULL;
    }
    return at;
}

/* Passes `at` on only if a word ends there. */
static inline const char *adm_whole_word(const char *at)
{
    return at && adm_ends_word(*at) ? at : NULL;
}

/* ---- Numbers as programs write them. These are inline for the trace readers' sake. ---- */

/* 16 or more for a character that is no hex digit. A table, as a branch would be unpredictable. */
static inline unsigned adm_hex_digit(char character)
{
    static const unsigned char plus_one[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
    };
    return plus_one[(unsigned char)character] - 1U;
}

static inline bool adm_has_0x(const char *at)
{
    return at[0] == '0' && (at[1] | 0x20) == 'x';
}

/* The digits of any radix up to 16, checked for overflow. The others call it for long numbers. */
const char *adm_scan_long(const char *at, unsigned radix, uint64_t *value);

/* Decimal digits, with nothing before them. */
static inline const char *adm_scan_digits(const char *at, uint64_t *value)
{
    if (!at) {
        return NULL;
    }
    const char *start = at;
    uint64_t sum = 0;
    for (unsigned digit; (digit = (unsigned)(unsigned char)*at - '0') < 10; at++) {
        sum = sum * 10 + digit;
    }
    *value = sum;
    return at == start ? NULL : at - start <= 19 ? at : adm_scan_long(start, 10, value);
}

/* Hex digits after 0x, and otherwise digits of `radix`, with nothing before them. */
static inline const char *adm_scan_radix(const char *at, unsigned radix, uint64_t *value)
{
    if (!at) {
        return NULL;
    }
    if (adm_has_0x(at)) {
        at += 2;
    } else if (radix != 16) {
        return radix == 10 ? adm_scan_digits(at, value) : adm_scan_long(at, radix, value);
    }
    const char *start = at;
    uint64_t sum = 0;
    for (unsigned digit; (digit = adm_hex_digit(*at)) < 16; at++) {
        sum = sum << 4 | digit;
    }
    *value = sum;
    return at == start ? NULL : at - start <= 16 ? at : adm_scan_long(start, 16, value);
}

/* After any blanks: hex digits, with or without 0x. */
static inline const char *adm_scan_hex(const char *at, uint64_t *value)
{
    return adm_scan_radix(adm_skip_blanks(at), 16, value);
}

/* After any blanks: decimal digits, or hex digits after 0x. */
static inline const char *adm_scan_integer(const char *at, uint64_t *value)
{
    return adm_scan_radix(adm_skip_blanks(at), 10, value);
}

/* After any blanks: decimal digits. */
static inline const char *adm_scan_decimal(const char *at, uint64_t *value)
{
    return adm_scan_digits(adm_skip_blanks(at), value);
}

/* The same with an optional minus sign, in two's complement. */
static inline const char *adm_scan_signed(const char *at, uint64_t *value)
{
    at = adm_skip_blanks(at);
    bool negative = at && *at == '-';
    at = adm_scan_digits(negative ? at + 1 : at, value);
    if (at && negative) {
        *value = 0 - *value;
    }
    return at;
}

/* After any blanks: a decimal number of 32 bits. */
static inline const char *adm_scan_count(const char *at, uint32_t *count)
{
    uint64_t value = 0;
    at = adm_scan_decimal(at, &value);
    *count = (uint32_t)value;
    return value <= UINT32_MAX ? at : NULL;
}

/* ---- Numbers as people type them, with nothing before them. None takes the dots of 1..4. ---- */

/* 4096 or 0x1000; also +8, 8.0 and 1e3, which are whole numbers too. */
const char *adm_scan_whole(const char *at, uint64_t *value);
/* The same with an optional minus sign. */
const char *adm_scan_int64(const char *at, int64_t *value);
/* A whole number with an optional binary unit, in either case: 64B, 4K, 4 KiB, 2MB, 1G, 1T. */
const char *adm_scan_size(const char *at, uint64_t *value);
/* Hex numbers, decimal sizes and bits from b0 to b63, joined by exclusive or: 0x80 ^ b9 ^ 4K. */
const char *adm_scan_mask(const char *at, uint64_t *value);
/* Decimal, with an optional sign, fraction and exponent: -1.5e3. */
const char *adm_scan_real(const char *at, double *value);

#endif
