#include "ranges.h"

#include <string.h>

#include "tool.h"

struct range {
    uint64_t first, last;
    uint64_t step; /* 0 doubles */
};

char *split(char *text, const char *separator)
{
    char *found = strstr(text, separator);
    if (found) {
        *found = '\0';
    }
    return found ? found + strlen(separator) : NULL;
}

static bool parse_range(char *text, struct range *range)
{
    char *last = split(text, "..");
    const char *step = last ? split(last, "+") : NULL;
    range->step = 0;
    return tool_parse_bytes(text, &range->first) &&
           tool_parse_bytes(last ? last : text, &range->last) &&
           (!step || (tool_parse_bytes(step, &range->step) && range->step > 0)) &&
           range->first > 0 && range->first <= range->last;
}

size_t parse_strides(char *text, uint64_t *strides, size_t capacity)
{
    size_t count = 0;
    for (char *rest; text; text = rest) {
        struct range range;
        rest = split(text, ",");
        if (!parse_range(text, &range)) {
            return 0;
        }
        for (bool more = true; more; range.first += range.step ? range.step : range.first) {
            if (count == capacity) {
                return 0;
            }
            strides[count++] = range.first;
            more = range.last - range.first >= (range.step ? range.step : range.first);
        }
    }
    return count;
}
