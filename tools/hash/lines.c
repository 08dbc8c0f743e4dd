#include "lines.h"

#include <stddef.h>

static int next_unit(struct lines *lines)
{
    const int first = getc(lines->stream);
    if (!lines->mark || first == EOF) {
        return first;
    }
    const int second = getc(lines->stream);
    if (second == EOF) {
        return '?';
    }
    return lines->mark == 0xff ? second << 8 | first : first << 8 | second;
}

/* The first unit after any byte order mark. */
static int first_unit(struct lines *lines)
{
    const int first = getc(lines->stream);
    if (first == 0xef) {
        const int second = getc(lines->stream);
        return second == 0xbb && getc(lines->stream) == 0xbf ? next_unit(lines) : '?';
    }
    if (first != 0xff && first != 0xfe) {
        return first;
    }
    if (getc(lines->stream) != (first ^ 1)) {
        return '?';
    }
    lines->mark = first;
    return next_unit(lines);
}

bool lines_next(struct lines *lines)
{
    size_t length = 0;
    int unit = lines->number++ == 0 ? first_unit(lines) : next_unit(lines);
    if (unit == '\n' && lines->after_return) {
        unit = next_unit(lines);
    }
    for (; unit != EOF && unit != '\n' && unit != '\r'; unit = next_unit(lines)) {
        if (length + 1 == sizeof lines->text) {
            lines->too_long = true;
            return false;
        }
        lines->text[length++] = (char)(unit > 0 && unit < 0x80 ? unit : '?');
    }
    lines->text[length] = '\0';
    lines->after_return = unit == '\r';
    return (unit != EOF || length > 0) && !ferror(lines->stream);
}
