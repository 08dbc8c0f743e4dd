/* The number scanners that are not on a trace reader's hot path. */
#include "support/scan.h"

enum { MAX_EXPONENT = 400 };

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    long exponent;
    bool rounded; /* some digits did not fit */
};

const char *adm_scan_long(const char *at, unsigned radix, uint64_t *value)
{
    const char *start = at;
    *value = 0;
    for (unsigned digit; (digit = adm_hex_digit(*at)) < radix; at++) {
        if (*value > (UINT64_MAX - digit) / radix) {
            return NULL;
        }
        *value = *value * radix + digit;
    }
    return at > start ? at : NULL;
}

static void add_digit(struct decimal *number, char digit, bool in_fraction)
{
    uint64_t value = (uint64_t)(digit - '0');
    if (!number->rounded && number->digits <= (UINT64_MAX - value) / 10) {
        number->digits = number->digits * 10 + value;
        number->exponent -= in_fraction;
    } else {
        number->rounded |= value != 0;
        number->exponent += !in_fraction;
    }
}

static const char *scan_decimal(const char *at, struct decimal *number)
{
    *number = (struct decimal){0};
    if (!at || !adm_is_digit(at[*at == '.'])) {
        return NULL;
    }
    for (; adm_is_digit(*at); at++) {
        add_digit(number, *at, false);
    }
    if (at[0] == '.' && at[1] != '.') {
        for (at++; adm_is_digit(*at); at++) {
            add_digit(number, *at, true);
        }
    }
    if (*at == 'e' || *at == 'E') {
        uint64_t power = 0;
        bool negative = at[1] == '-';
        at = adm_scan_digits(at + 1 + (negative || at[1] == '+'), &power);
        if (power > MAX_EXPONENT) {
            return NULL;
        }
        number->exponent += negative ? -(long)power : (long)power;
    }
    return number->exponent >= -MAX_EXPONENT && number->exponent <= MAX_EXPONENT ? at : NULL;
}

const char *adm_scan_whole(const char *at, uint64_t *value)
{
    if (!at || adm_has_0x(at)) {
        return adm_scan_hex(at, value);
    }
    struct decimal number;
    at = scan_decimal(at + (*at == '+'), &number);
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++) {
        number.digits /= 10;
    }
    for (; number.exponent > 0 && number.digits <= UINT64_MAX / 10; number.exponent--) {
        number.digits *= 10;
    }
    *value = number.digits;
    return number.exponent == 0 && !number.rounded ? at : NULL;
}

const char *adm_scan_int64(const char *at, int64_t *value)
{
    bool negative = at && at[0] == '-' && at[1] != '+';
    uint64_t magnitude = 0;
    at = adm_scan_whole(negative ? at + 1 : at, &magnitude);
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return magnitude <= (uint64_t)INT64_MAX + negative ? at : NULL;
}

const char *adm_scan_size(const char *at, uint64_t *value)
{
    static const char prefixes[] = "kmgt";
    if (!(at = adm_scan_whole(at, value))) {
        return NULL;
    }
    const char *unit = adm_skip_blanks(at);
    const char *prefix = adm_is_letter(*unit) ? strchr(prefixes, *unit | 0x20) : NULL;
    const char *end = prefix ? unit + 1 : unit;
    end += prefix && (end[0] | 0x20) == 'i' && (end[1] | 0x20) == 'b';
    end += (*end | 0x20) == 'b';
    if (end == unit || adm_is_letter(*end) || adm_is_digit(*end)) {
        return at; /* what follows is another word, such as the b7 of "4 b7" */
    }
    unsigned shift = prefix ? 10 * (unsigned)(prefix - prefixes + 1) : 0;
    bool fits = *value <= UINT64_MAX >> shift;
    *value <<= shift;
    return fits ? end : NULL;
}

static const char *scan_term(const char *at, uint64_t *value)
{
    if (!at || *at != 'b') {
        return at && adm_has_0x(at) ? adm_scan_hex(at, value) : adm_scan_size(at, value);
    }
    uint64_t bit = 0;
    at = adm_scan_digits(at + 1, &bit);
    *value = UINT64_C(1) << bit % 64;
    return bit < 64 ? at : NULL;
}

const char *adm_scan_mask(const char *at, uint64_t *value)
{
    at = scan_term(at, value);
    for (const char *next; (next = adm_scan_text(at, "^"));) {
        uint64_t term = 0;
        at = scan_term(adm_skip_blanks(next), &term);
        *value ^= term;
    }
    return at;
}

const char *adm_scan_real(const char *at, double *value)
{
    bool negative = at && *at == '-';
    struct decimal number;
    if (!at || !(at = scan_decimal(at + (negative || *at == '+'), &number))) {
        return NULL;
    }
    /* One operation on two exact doubles, so correctly rounded up to 15 digits and 10^22. */
    double scale = 1;
    for (long i = 0; i < number.exponent || i < -number.exponent; i++) {
        scale *= 10;
    }
    *value = (double)number.digits;
    if (number.digits != 0) {
        *value = number.exponent < 0 ? *value / scale : *value * scale;
        *value = negative ? -*value : *value;
    }
    return at;
}
