#include "tool.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns what follows the number, or NULL. */
static const char *read_number(const char *text, uint64_t *value)
{
    /* strtoull() alone would take spaces and a minus sign. */
    if (!isdigit((unsigned char)text[0])) {
        return NULL;
    }
    char *end = NULL;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno ? NULL : end;
}

bool tool_parse_u64(const char *text, uint64_t *value)
{
    const char *rest = read_number(text, value);
    return rest && !*rest;
}

bool tool_parse_bytes(const char *text, uint64_t *value)
{
    static const char prefixes[] = "KMGT";
    const char *rest = read_number(text, value);
    if (!rest) {
        return false;
    }
    const char *prefix = *rest ? strchr(prefixes, toupper((unsigned char)*rest)) : NULL;
    if (prefix) {
        unsigned shift = 10 * (unsigned)(prefix - prefixes + 1);
        if (*value > UINT64_MAX >> shift) {
            return false;
        }
        *value <<= shift;
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    return !*rest || strcasecmp(rest, "B") == 0;
}

int tool_option_u64(const char *option, const char *text, uint64_t least, uint64_t most,
                    uint64_t *value)
{
    if (tool_parse_u64(text, value) && *value >= least && *value <= most) {
        return TOOL_DONE;
    }
    return tool_usage("%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                      least, most, text);
}

size_t tool_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        return 1;
    }
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8) {
        return 0;
    }
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

void tool_print_text(FILE *stream, const char *text)
{
    while (*text) {
        size_t length = tool_utf8_length(text);
        unsigned char first = (unsigned char)text[0];
        bool control = (first < ' ' && first != '\n') || first == 0x7f ||
                       (first == 0xc2 && (unsigned char)text[1] < 0xa0);
        if (!length || control) {
            fputc(first == '\t' ? ' ' : '?', stream);
        } else {
            fwrite(text, 1, length, stream);
        }
        text += length ? length : 1;
    }
}
