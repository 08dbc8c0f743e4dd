/* The outermost objects are punctuated here, as they are never whole in memory. */
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

bool report_json_kernel(const struct simulation *simulation, const char *json)
{
    FILE *stream = simulation->stream;
    if (simulation->options->compare && !simulation->launches && !simulation->first_input) {
        fprintf(stream, "{\"schema\": %d, \"version\": \"%s\", \"runs\": [", REPORT_SCHEMA,
                adamem_version());
    } else if (simulation->launches || simulation->first_input) {
        fputs(", ", stream);
    }
    if (!simulation->launches) {
        fprintf(stream, "{\"schema\": %d, \"kernels\": [", REPORT_SCHEMA);
    }
    fputs(json, stream);
    return !ferror(stream);
}

static bool copy_intervals(FILE *lines, FILE *stream)
{
    bool whole = tool_flush(lines) == 0;
    char *line = NULL;
    size_t capacity = 0;
    rewind(lines);
    fputc('[', stream);
    for (bool first = true; getline(&line, &capacity, lines) > 0; first = false) {
        fprintf(stream, "%s%.*s", first ? "" : ", ", (int)strcspn(line, "\n"), line);
    }
    fputc(']', stream);
    free(line);
    return whole && !ferror(lines);
}

bool report_json_finish(const struct simulation *simulation)
{
    FILE *stream = simulation->stream;
    json_t *result = simulation->result;
    bool whole = true;
    fputc(']', stream);
    for (void *at = json_object_iter(result); at; at = json_object_iter_next(result, at)) {
        const char *name = json_object_iter_key(at);
        if (strcmp(name, "schema") == 0 || strcmp(name, "kernels") == 0) {
            continue;
        }
        fprintf(stream, ", \"%s\": ", name);
        if (strcmp(name, "intervals") == 0) {
            whole = copy_intervals(simulation->intervals, stream);
        } else {
            tool_json_write(stream, json_incref(json_object_iter_value(at)));
        }
    }
    fputc('}', stream);
    return whole;
}
