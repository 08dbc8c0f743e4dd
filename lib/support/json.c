#include "support/json.h"

#include "support/encoding.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *adm_json_string(const char *text)
{
    json_t *string = text ? json_string(text) : json_null();
    if (text && !string) {
        struct adm_text valid = {0};
        adm_text_add_utf8(&valid, text, strlen(text), "\xef\xbf\xbd");
        string = valid.failed ? NULL : json_string_nocheck(valid.data);
        free(valid.data);
    }
    return string;
}

json_t *adm_json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}

json_t *adm_json_count(uint64_t count)
{
    return count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count);
}

json_t *adm_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

void adm_json_set(json_t **object, const char *key, json_t *value)
{
    json_t *valid = adm_json_string(key);
    if (json_object_set_new_nocheck(*object, json_string_value(valid), value) != 0) {
        json_decref(*object);
        *object = NULL;
    }
    json_decref(valid);
}

void adm_json_append(json_t **array, json_t *value)
{
    if (json_array_append_new(*array, value) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}
