/*
 * Scanning a line that ends in '\n' or NUL. A function that gives a pointer gives the place after
 * what it read, or NULL if that was not there or does not fit; and NULL for NULL, so calls chain.
 */
#ifndef ADM_SCAN_H
#define ADM_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline bool adm_is_blank(char character)
{
    return character == ' ' || character == '\t';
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

/* Whether only blanks are left. */
static inline bool adm_at_line_end(const char *at)
{
    return at && adm_ends_line(*adm_skip_blanks(at));
}

/* Fixed text, after any blanks. */
static inline const char *adm_scan_text(const char *at, const char *text)
{
    at = adm_skip_blanks(at);
    size_t length = strlen(text);
    return at && strncmp(at, text, length) == 0 ? at + length : NULL;
}

/* Decimal digits, with nothing before them. */
static inline const char *adm_scan_digits(const char *at, uint64_t *value)
{
    if (!at) {
        return NULL;
    }
    const char *start = at;
    uint64_t sum = 0;
    for (unsigned digit; (digit = (unsigned)(unsigned char)*at - '0') < 10; at++) {
        if (sum >= UINT64_MAX / 10 && (sum > UINT64_MAX / 10 || digit > UINT64_MAX % 10)) {
            return NULL;
        }
        sum = sum * 10 + digit;
    }
    *value = sum;
    return at > start ? at : NULL;
}

/* 16 or more for a character that is no hex digit. A table, as a branch would be a coin toss. */
static inline unsigned adm_hex_digit(char character)
{
    static const unsigned char plus_one[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['A'] = 11,
        12,        13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
    };
    return plus_one[(unsigned char)character] - 1U;
}

/* Hex digits after any blanks, with or without "0x". */
static inline const char *adm_scan_hex(const char *at, uint64_t *value)
{
    at = adm_skip_blanks(at);
    if (!at) {
        return NULL;
    }
    at += at[0] == '0' && (at[1] == 'x' || at[1] == 'X') ? 2 : 0;
    const char *start = at;
    uint64_t sum = 0;
    for (unsigned digit; (digit = adm_hex_digit(*at)) < 16; at++) {
        sum = sum << 4 | digit;
    }
    *value = sum;
    while (at - start > 16 && *start == '0') {
        start++;
    }
    return at > start && at - start <= 16 ? at : NULL;
}

/* A decimal number after any blanks. */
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

/* A decimal number of 32 bits after any blanks. */
static inline const char *adm_scan_count(const char *at, uint32_t *count)
{
    uint64_t value = 0;
    at = adm_scan_decimal(at, &value);
    *count = (uint32_t)value;
    return value <= UINT32_MAX ? at : NULL;
}

/* Passes `at` on only if a word ends there. */
static inline const char *adm_whole_word(const char *at)
{
    return at && adm_ends_word(*at) ? at : NULL;
}

#endif
