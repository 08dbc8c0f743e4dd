#include "text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define SEPARATORS BLANKS ",[]"

void text_set_error(struct adamem_error *error, enum adamem_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

static unsigned digit_value(char digit)
{
    const char lower = (char)(digit | 0x20);
    if (digit >= '0' && digit <= '9') {
        return (unsigned)(digit - '0');
    }
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

/* These return where they stopped, or NULL. */
static const char *read_term(const char *text, uint64_t *value)
{
    const bool is_bit = text[0] == 'b';
    const unsigned base = text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? 16 : 10;
    const char *digits = text + (base == 16 ? 2 : is_bit);
    *value = 0;
    for (text = digits; digit_value(*text) < base; text++) {
        if (*value > (UINT64_MAX - digit_value(*text)) / base) {
            return NULL;
        }
        *value = *value * base + digit_value(*text);
    }
    if (text == digits || (is_bit && *value > 63)) {
        return NULL;
    }
    *value = is_bit ? UINT64_C(1) << *value : *value;
    return text;
}

static const char *read_number(const char *text, uint64_t *value)
{
    text = read_term(text, value);
    while (text && text[strspn(text, BLANKS)] == '^') {
        uint64_t term;
        text += strspn(text, BLANKS) + 1;
        text = read_term(text + strspn(text, BLANKS), &term);
        *value ^= term;
    }
    return text && (!*text || strchr(SEPARATORS, *text)) ? text : NULL;
}

static enum adamem_status refuse(const char *word, struct adamem_error *error)
{
    char shown[41] = "";
    for (size_t i = 0; i + 1 < sizeof shown && word[i] && !strchr(SEPARATORS, word[i]); i++) {
        shown[i] = (char)(word[i] > ' ' && word[i] <= '~' ? word[i] : '?');
    }
    return text_fail(error, ADAMEM_INVALID,
                     "'%s' is not a 64-bit number such as 4224, 0x1080 or b7^b12", shown);
}

enum adamem_status text_to_numbers(const char *text, uint64_t *numbers, size_t capacity,
                                   size_t *count, struct adamem_error *error)
{
    for (*count = 0; *(text += strspn(text, SEPARATORS)); ++*count) {
        if (*count == capacity) {
            return text_fail(error, ADAMEM_INVALID, "more than %zu numbers", capacity);
        }
        const char *end = read_number(text, &numbers[*count]);
        if (!end) {
            return refuse(text, error);
        }
        text = end;
    }
    return ADAMEM_OK;
}

uint32_t config_count(const struct adamem_config *config, const char *key)
{
    double value;
    return adamem_config_number(config, key, &value) == ADAMEM_OK ? (uint32_t)value : 0;
}
