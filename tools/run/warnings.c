#include "warnings.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_KINDS 256

struct warning {
    const char *kind;
    char *message;
    uint64_t count;
};

void warnings_init(struct warnings *warnings)
{
    warnings->kinds = TABLE_OF(struct warning, MAX_KINDS);
}

static void add(struct warnings *warnings, const char *kind, const char *message, uint64_t count)
{
    struct warning *warning = table_record(&warnings->kinds, kind);
    if (!warning->message) {
        warning->message = tool_format("%s", message);
    }
    warning->count += count;
}

void warnings_add(void *warnings, const char *kind, const char *message)
{
    add(warnings, kind, message, 1);
}

json_t *warnings_json(const struct warnings *warnings)
{
    json_t *lines = json_array();
    for (size_t i = 0; i < warnings->kinds.count; i++) {
        const struct warning *warning = warnings->kinds.records[i];
        char *line = warning->count > 1 ? tool_format("%s (and %" PRIu64 " more like it)",
                                                      warning->message, warning->count - 1)
                                        : tool_format("%s", warning->message);
        tool_json_append(lines, tool_json_string(line));
        free(line);
    }
    return lines;
}

void warnings_print(const struct warnings *warnings)
{
    json_t *lines = warnings_json(warnings);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        tool_warn("%s", json_string_value(json_array_get(lines, i)));
    }
    json_decref(lines);
}

json_t *warnings_export(const struct warnings *warnings)
{
    json_t *exported = json_array();
    for (size_t i = 0; i < warnings->kinds.count; i++) {
        const struct warning *warning = warnings->kinds.records[i];
        tool_json_append(exported, json_pack("[ooo]", tool_json_string(warning->kind),
                                             tool_json_string(warning->message),
                                             tool_json_count(warning->count)));
    }
    return exported;
}

void warnings_import(struct warnings *warnings, const json_t *exported)
{
    for (size_t i = 0; i < json_array_size(exported); i++) {
        const char *kind = NULL;
        const char *message = NULL;
        json_int_t count = 0;
        if (json_unpack(json_array_get(exported, i), "[ssI]", &kind, &message, &count) == 0) {
            add(warnings, kind, message, (uint64_t)count);
        }
    }
}

void warnings_free(struct warnings *warnings)
{
    for (size_t i = 0; i < warnings->kinds.count; i++) {
        free(((struct warning *)warnings->kinds.records[i])->message);
    }
    table_free(&warnings->kinds);
}
