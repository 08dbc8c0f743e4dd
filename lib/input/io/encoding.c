#include "input/io/encoding.h"

#include <string.h>

/* Gives the length of the byte order mark. Without one, ASCII in UTF-16 shows by its zeros. */
static size_t detect(struct adm_encoding *encoding, const unsigned char *text, size_t bytes)
{
    if (bytes >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) {
        return 3;
    }
    if (bytes >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        encoding->wide = true;
        encoding->big_endian = text[0] == 0xfe;
        return 2;
    }
    if (bytes >= 4 && !text[0] != !text[1] && !text[0] == !text[2] && !text[1] == !text[3]) {
        encoding->wide = true;
        encoding->big_endian = !text[0];
    }
    return 0;
}

static unsigned char *put_utf8(unsigned char *out, uint32_t code)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (unsigned char)(leads[trailing] | code >> 6 * trailing);
    while (trailing-- > 0) {
        *out++ = (unsigned char)(0x80 | (code >> 6 * trailing & 0x3f));
    }
    return out;
}

static size_t narrow(struct adm_encoding *encoding, unsigned char *text, size_t bytes)
{
    /* Two bytes become three at most, so from here the output never overtakes the input. */
    unsigned char *in = memmove(text + bytes + 8, text, bytes);
    unsigned char *out = text;
    for (size_t i = 0; i + 1 < bytes; i += 2) {
        uint32_t code = (uint32_t)in[i + !encoding->big_endian] << 8 | in[i + encoding->big_endian];
        uint32_t high = encoding->high_surrogate;
        encoding->high_surrogate = 0;
        if ((code & 0xfc00) == 0xd800) {
            encoding->high_surrogate = (uint16_t)code;
        } else if ((code & 0xfc00) != 0xdc00) {
            out = put_utf8(out, code);
        } else if (high) {
            out = put_utf8(out, 0x10000 + ((high & 0x3ff) << 10) + (code & 0x3ff));
        }
    }
    return (size_t)(out - text);
}

size_t adm_encoding_to_utf8(struct adm_encoding *encoding, char *text, size_t bytes)
{
    if (!encoding->started) {
        encoding->started = true;
        size_t mark_bytes = detect(encoding, (unsigned char *)text, bytes);
        bytes -= mark_bytes;
        memmove(text, text + mark_bytes, bytes);
    }
    return encoding->wide ? narrow(encoding, (unsigned char *)text, bytes) : bytes;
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
