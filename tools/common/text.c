/* The numbers that users give to the tools, and users' text on a terminal. */
#include "tool.h"

#include "support/encoding.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdlib.h>

bool tool_parse_u64(const char *text, uint64_t *value)
{
    const char *rest = adm_scan_radix(text, 10, value);
    return rest && !*rest;
}

bool tool_parse_bytes(const char *text, uint64_t *value)
{
    const char *rest = adm_scan_size(text, value);
    return rest && !*rest;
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

char *tool_valid_utf8(const char *text, const char *replacement)
{
    struct adm_text valid = {0};
    adm_text_add_utf8(&valid, text, strlen(text), replacement);
    return tool_need(adm_text_take(&valid));
}

size_t tool_utf8_length(const char *text)
{
    char start[8];
    struct adm_text valid = adm_text_over(start, sizeof start);
    adm_text_add_utf8(&valid, text, strnlen(text, 4), "?");
    size_t length = start[0] == text[0];
    while (length > 0 && *text && (start[length] & 0xc0) == 0x80) {
        length++;
    }
    return length;
}

void tool_print_text(FILE *stream, const char *text)
{
    char *valid = tool_valid_utf8(text, "?");
    for (const unsigned char *at = (const unsigned char *)valid; *at; at++) {
        bool two_byte_control = at[0] == 0xc2 && at[1] < 0xa0;
        bool control = two_byte_control || (*at < ' ' && *at != '\n') || *at == 0x7f;
        fputc(*at == '\t' ? ' ' : control ? '?' : *at, stream);
        at += two_byte_control;
    }
    free(valid);
}
