/* Makes and prints JSON values. Each function ends the program if memory runs out. */
#include "tool_json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

json_t *tool_json_string(const char *text)
{
    if (!text) {
        return json_null();
    }
    char *valid = tool_valid_utf8(text, "\xef\xbf\xbd");
    json_t *string = json_string_nocheck(valid);
    free(valid);
    return tool_need(string);
}

json_t *tool_json_address(uint64_t address)
{
    return tool_need(json_sprintf("0x%" PRIx64, address));
}

json_t *tool_json_count(uint64_t count)
{
    return tool_need(count <= INT64_MAX ? json_integer((json_int_t)count)
                                        : json_real((double)count));
}

json_t *tool_json_real(double value)
{
    return isfinite(value) ? tool_need(json_real(value)) : json_null();
}

void tool_json_set(json_t *object, const char *key, json_t *value)
{
    json_t *clean = tool_json_string(key);
    if (json_object_set_new_nocheck(object, json_string_value(clean), value) != 0) {
        tool_need(NULL);
    }
    json_decref(clean);
}

void tool_json_append(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0) {
        tool_need(NULL);
    }
}

void tool_json_write(FILE *stream, json_t *value)
{
    /* Fifteen digits print 15.4 as typed, and keep every picosecond of 1000 seconds. */
    char *text = tool_need(json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)));
    fputs(text, stream);
    free(text);
    json_decref(value);
}

void tool_json_print(FILE *stream, json_t *value)
{
    tool_json_write(stream, value);
    fputc('\n', stream);
}
