#include "support/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 80 };

struct adm_text adm_text_over(char *data, size_t capacity)
{
    struct adm_text text = {data, data != NULL ? capacity : 0, 0};
    if (text.capacity > 0) {
        data[0] = '\0';
    }
    return text;
}

void adm_text_add(struct adm_text *text, const char *format, ...)
{
    size_t room = text->length < text->capacity ? text->capacity - text->length : 0;
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm of clang-tidy 14. */
    int length = vsnprintf(room > 0 ? text->data + text->length : NULL, room, format, arguments);
    va_end(arguments);
    text->length += length > 0 ? (size_t)length : 0;
}

void adm_text_add_real(struct adm_text *text, double value)
{
    uint64_t thousandths = (uint64_t)(value * 2000 + 1) / 2;
    adm_text_add(text, "%" PRIu64, thousandths / 1000);
    unsigned fraction = (unsigned)(thousandths % 1000);
    if (fraction != 0) {
        int digits = 3;
        for (; fraction % 10 == 0; fraction /= 10) {
            digits--;
        }
        adm_text_add(text, ".%0*u", digits, fraction);
    }
}

void adm_text_add_quoted(struct adm_text *text, const char *words)
{
    adm_text_add(text, "'");
    size_t i = 0;
    /* A cut never falls inside a UTF-8 character. */
    for (; words[i] != '\0' && (i < QUOTED_BYTES || (words[i] & 0xc0) == 0x80); i++) {
        adm_text_add(text, "%c", (unsigned char)words[i] < ' ' ? ' ' : words[i]);
    }
    adm_text_add(text, "%s'", words[i] != '\0' ? "..." : "");
}

char *adm_text_copy(const char *string)
{
    size_t bytes = strlen(string) + 1;
    char *copy = malloc(bytes);
    return copy != NULL ? memcpy(copy, string, bytes) : NULL;
}
