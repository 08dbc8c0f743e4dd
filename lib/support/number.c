#include "support/number.h"

#include <string.h>

enum { MAX_EXPONENT = 400 };

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    long exponent;
    bool rounded; /* some digits did not fit */
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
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

static bool scan_exponent(const char **cursor, long *exponent)
{
    const char *at = *cursor;
    bool negative = *at == '-';
    at += *at == '-' || *at == '+';
    const char *start = at;
    long value = 0;
    for (; is_digit(*at) && value <= MAX_EXPONENT; at++) {
        value = value * 10 + (*at - '0');
    }
    *exponent += negative ? -value : value;
    *cursor = at;
    return at != start;
}

static bool scan_decimal(const char **cursor, struct decimal *number)
{
    const char *at = *cursor + (**cursor == '+');
    *number = (struct decimal){0};
    bool any = false;
    bool in_fraction = false;
    for (; is_digit(*at) || (*at == '.' && !in_fraction); at++) {
        if (*at == '.') {
            in_fraction = true;
        } else {
            add_digit(number, *at, in_fraction);
            any = true;
        }
    }
    if (any && (*at == 'e' || *at == 'E')) {
        at++;
        any = scan_exponent(&at, &number->exponent);
    }
    *cursor = at;
    return any && number->exponent >= -MAX_EXPONENT && number->exponent <= MAX_EXPONENT;
}

static bool scan_hexadecimal(const char **cursor, uint64_t *value)
{
    static const char digits[] = "0123456789abcdefABCDEF";
    const char *at = *cursor + strlen("0x");
    size_t count = strspn(at, digits);
    *value = 0;
    for (size_t i = 0; i < count; i++) {
        if (*value >> 60 != 0) {
            return false;
        }
        *value = *value << 4 | (uint64_t)(is_digit(at[i]) ? at[i] - '0' : (at[i] & 7) + 9);
    }
    *cursor = at + count;
    return count > 0;
}

bool adm_scan_whole(const char **cursor, uint64_t *value)
{
    if ((*cursor)[0] == '0' && ((*cursor)[1] == 'x' || (*cursor)[1] == 'X')) {
        return scan_hexadecimal(cursor, value);
    }
    struct decimal number;
    if (!scan_decimal(cursor, &number) || number.rounded) {
        return false;
    }
    for (; number.exponent < 0 && number.digits % 10 == 0; number.exponent++) {
        number.digits /= 10;
    }
    for (; number.exponent > 0 && number.digits <= UINT64_MAX / 10; number.exponent--) {
        number.digits *= 10;
    }
    *value = number.digits;
    return number.exponent == 0;
}

bool adm_scan_real(const char **cursor, double *value)
{
    struct decimal number;
    if (!scan_decimal(cursor, &number)) {
        return false;
    }
    /* One operation on two exact doubles, so correctly rounded up to 15 digits and 10^22. */
    double scale = 1;
    for (long i = 0; i < number.exponent || i < -number.exponent; i++) {
        scale *= 10;
    }
    *value = (double)number.digits;
    if (number.digits != 0) {
        *value = number.exponent < 0 ? *value / scale : *value * scale;
    }
    return true;
}

bool adm_scan_mask(const char **cursor, uint64_t *value)
{
    if (**cursor != 'b') {
        return adm_scan_whole(cursor, value);
    }
    *value = 0;
    for (const char *at = *cursor; *at == 'b'; at += 1 + strspn(at + 1, " ")) {
        uint64_t bit = 0;
        at++;
        if (!adm_scan_whole(&at, &bit) || bit >= 64) {
            return false;
        }
        *value ^= UINT64_C(1) << bit;
        *cursor = at;
        at += strspn(at, " ");
        if (*at != '^') {
            return true;
        }
    }
    return false;
}
