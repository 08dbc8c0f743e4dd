/* Conversion to UTF-8, and the check of what claims to be UTF-8, both through iconv(). */
#include "support/encoding.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

static bool open_converter(const char *to, const char *from, iconv_t *converter)
{
    *converter = iconv_open(to, from);
    return (intptr_t)*converter != -1;
}

/* UTF-16 starts with its byte order mark or with an ASCII character, one of whose bytes is zero. */
static enum adamem_status start(struct adm_encoding *encoding, char *text, size_t *bytes,
                                struct adamem_error *error)
{
    size_t mark_bytes = *bytes >= 3 && memcmp(text, UTF8_MARK, 3) == 0 ? 3 : 0;
    if (*bytes >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        mark_bytes = 2;
    }
    encoding->started = true;
    if (mark_bytes == 2 || (*bytes >= 2 && !text[0] != !text[1])) {
        const char *name = text[0] == '\xfe' || text[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
        if (!(encoding->is_utf16 = open_converter("UTF-8", name, &encoding->converter))) {
            *bytes = 0;
            return adm_fail(error, ADAMEM_IO_ERROR, "this system cannot convert from %s", name);
        }
    }
    *bytes -= mark_bytes;
    memmove(text, text + mark_bytes, *bytes);
    return ADAMEM_OK;
}

static void hold(struct adm_encoding *encoding, const char *text, size_t bytes)
{
    memcpy(encoding->held, text, bytes);
    encoding->held_bytes = bytes;
}

static size_t convert(struct adm_encoding *encoding, char *text, size_t bytes)
{
    /* Two bytes become three at most, so the input moves back by that much. */
    size_t room = bytes / 2 * 3;
    char *in = memmove(text + room, text, bytes);
    char *out = text;
    while (iconv(encoding->converter, &in, &bytes, &out, &room) == (size_t)-1 &&
           (errno == EILSEQ || bytes >= sizeof encoding->held)) {
        in += 2; /* half a surrogate pair, which stands for no character */
        bytes -= 2;
    }
    hold(encoding, in, bytes);
    return (size_t)(out - text);
}

enum adamem_status adm_encoding_to_utf8(struct adm_encoding *encoding, char *text, size_t *bytes,
                                        bool last, struct adamem_error *error)
{
    if (encoding->held_bytes > 0) {
        memmove(text + encoding->held_bytes, text, *bytes);
        memcpy(text, encoding->held, encoding->held_bytes);
        *bytes += encoding->held_bytes;
        encoding->held_bytes = 0;
    }
    if (!encoding->started) {
        /* A pipe may give only part of a byte order mark, but a whole line must not wait. */
        if (*bytes < strlen(UTF8_MARK) && !last && !memchr(text, '\n', *bytes)) {
            hold(encoding, text, *bytes);
            *bytes = 0;
            return ADAMEM_OK;
        }
        ADM_TRY(start(encoding, text, bytes, error));
    }
    *bytes = encoding->is_utf16 ? convert(encoding, text, *bytes) : *bytes;
    if (last && encoding->held_bytes % 2 != 0) {
        return adm_fail(error, ADAMEM_INVALID, "the file is cut off within a UTF-16 character");
    }
    return ADAMEM_OK;
}

size_t adm_encoding_unify_newlines(struct adm_encoding *encoding, char *text, size_t bytes)
{
    if (!encoding->after_return && !memchr(text, '\r', bytes)) {
        return bytes;
    }
    size_t length = 0;
    for (size_t i = 0; i < bytes; i++) {
        char character = text[i];
        if (character == '\r') {
            text[length++] = '\n';
        } else if (character != '\n' || !encoding->after_return) {
            text[length++] = character;
        }
        encoding->after_return = character == '\r';
    }
    return length;
}

void adm_encoding_close(struct adm_encoding *encoding)
{
    if (encoding->is_utf16) {
        (void)iconv_close(encoding->converter);
    }
    *encoding = (struct adm_encoding){0};
}

void adm_text_add_utf8(struct adm_text *text, const char *bytes, size_t count,
                       const char *replacement)
{
    size_t ascii = 0;
    while (ascii < count && (unsigned char)bytes[ascii] < 0x80) {
        ascii++;
    }
    iconv_t checker;
    if (ascii == count || !open_converter("UTF-16LE", "UTF-8", &checker)) {
        adm_text_add_bytes(text, bytes, count);
        return;
    }
    /* Only where iconv() stops matters. It takes no const input, and its output is thrown away. */
    char *copy = malloc(count);
    text->failed |= copy == NULL;
    for (char *in = copy ? memcpy(copy, bytes, count) : NULL; copy != NULL && count > 0;) {
        const char *valid = in;
        char unused[1024];
        char *out = unused;
        size_t room = sizeof unused;
        bool invalid = iconv(checker, &in, &count, &out, &room) == (size_t)-1 && errno != E2BIG;
        adm_text_add_bytes(text, valid, (size_t)(in - valid));
        if (invalid) {
            adm_text_add_bytes(text, replacement, strlen(replacement));
            in++;
            count--;
        }
    }
    free(copy);
    (void)iconv_close(checker);
}
