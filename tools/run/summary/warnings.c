/* Counts warnings by kind, and turns them into lines. */
#include "summary/warnings.h"

static json_int_t count_of(const json_t *warning)
{
    return json_integer_value(json_array_get(warning, 1));
}

static void add(json_t *warnings, const char *kind, const char *message, json_int_t count)
{
    json_t *known = json_object_get(warnings, kind);
    if (known) {
        json_integer_set(json_array_get(known, 1), count_of(known) + count);
    } else {
        tool_json_set(warnings, kind, json_pack("[oI]", tool_json_string(message), count));
    }
}

void warnings_add(void *warnings, const char *kind, const char *message)
{
    add(warnings, kind, message, 1);
}

void warnings_merge(json_t *warnings, json_t *more)
{
    for (void *at = json_object_iter(more); at; at = json_object_iter_next(more, at)) {
        const json_t *warning = json_object_iter_value(at);
        add(warnings, json_object_iter_key(at), json_string_value(json_array_get(warning, 0)),
            count_of(warning));
    }
}

json_t *warnings_lines(json_t *warnings)
{
    json_t *lines = json_array();
    for (void *at = json_object_iter(warnings); at; at = json_object_iter_next(warnings, at)) {
        json_t *message = json_array_get(json_object_iter_value(at), 0);
        json_int_t more = count_of(json_object_iter_value(at)) - 1;
        tool_json_append(lines, more
                                    ? json_sprintf("%s (and %" JSON_INTEGER_FORMAT " more like it)",
                                                   json_string_value(message), more)
                                    : json_incref(message));
    }
    return lines;
}

void warnings_print(json_t *warnings)
{
    json_t *lines = warnings_lines(warnings);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        tool_warn("%s", json_string_value(json_array_get(lines, i)));
    }
    json_decref(lines);
}
