/* Appending to a text, in a fixed buffer or on the heap. */
#include "support/text.h"

#include "support/array.h"
#include "support/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { QUOTED_BYTES = 80 };

struct adm_text adm_text_over(char *data, size_t capacity)
{
    struct adm_text text = {.data = data, .capacity = data ? capacity : 0, .fixed = true};
    if (text.capacity > 0) {
        data[0] = '\0';
    }
    return text;
}

struct adm_text adm_text_of_error(struct adamem_error *error, enum adamem_status status)
{
    if (error) {
        error->status = status;
    }
    return adm_text_over(error ? error->message : NULL, sizeof error->message);
}

/* Grows, if it may, to take `more` bytes and a NUL. Returns the room that there then is. */
static size_t make_room(struct adm_text *text, size_t more)
{
    size_t total = text->length + more + 1;
    if (total > text->capacity && !text->fixed && !text->failed) {
        text->data = adm_array_grow(text->data, &text->capacity, total, 1);
        text->failed = total > text->capacity;
    }
    return text->length < text->capacity ? text->capacity - text->length : 0;
}

void adm_text_add_list(struct adm_text *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): a false alarm of clang-tidy 14. */
    int length = text->fixed ? 0 : vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    size_t room = make_room(text, length > 0 ? (size_t)length : 0);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized) */
    length = vsnprintf(room > 0 ? text->data + text->length : NULL, room, format, arguments);
    text->length += length > 0 ? (size_t)length : 0;
}

void adm_text_add(struct adm_text *text, const char *format, ...)
{
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(text, format, arguments));
}

void adm_text_add_bytes(struct adm_text *text, const char *bytes, size_t count)
{
    size_t room = make_room(text, count);
    if (room > 0) {
        size_t fitting = (size_t)adm_min(count, room - 1);
        memcpy(text->data + text->length, bytes, fitting);
        text->data[text->length + fitting] = '\0';
    }
    text->length += count;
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

int adm_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

char *adm_text_take(struct adm_text *text)
{
    adm_text_add_bytes(text, "", 0);
    char *data = text->failed ? NULL : text->data;
    if (!data) {
        free(text->data);
    }
    *text = (struct adm_text){0};
    return data;
}

char *adm_text_format(const char *format, ...)
{
    struct adm_text text = {0};
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
    return adm_text_take(&text);
}

char *adm_text_copy(const char *string)
{
    size_t bytes = strlen(string) + 1;
    char *copy = malloc(bytes);
    return copy != NULL ? memcpy(copy, string, bytes) : NULL;
}
