#include "cli/members.h"

#include <math.h>
#include <string.h>

json_t *member(const json_t *object, const char *path)
{
    size_t length = strcspn(path, "/");
    json_t *value = json_object_getn(object, path, length);
    for (path += length; *path; path += length) {
        length = strcspn(++path, "/");
        value = json_object_getn(value, path, length);
    }
    return json_is_null(value) ? NULL : value;
}

double number_at(const json_t *object, const char *path)
{
    const json_t *value = member(object, path);
    return value ? json_number_value(value) : NAN;
}

uint64_t count_at(const json_t *object, const char *path)
{
    return (uint64_t)json_integer_value(member(object, path));
}

const char *text_at(const json_t *object, const char *path)
{
    const char *text = json_string_value(member(object, path));
    return text ? text : "";
}

size_t length_at(const json_t *object, const char *path)
{
    return json_array_size(member(object, path));
}

double item_number(const json_t *list, size_t row, size_t column)
{
    return json_number_value(json_array_get(json_array_get(list, row), column));
}
