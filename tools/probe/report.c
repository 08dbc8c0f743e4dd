/* The readings as a table or as JSON. */
#include "probe.h"

#include "tool_json.h"

#include <stdlib.h>
#include <string.h>

#define JSON_SCHEMA 1

static const struct source {
    const char *key;
    const char *credit;
} sources[] = {
    {"READ", "F. Finn, \"What happens when a GPU reads memory\", Doubleword blog, 2026"},
    {"WRITE", "F. Finn, \"What happens when a GPU writes memory\", 2026, through two summaries"},
    {"RUN", "F. Finn, \"What happens when you run a GPU kernel\", 2026"},
    {"HPMLL", "HPMLL/NVIDIA-Hopper-Benchmark at ded6f57"},
    {"RRZE", "RRZE-HPC/gpu-benches at 1038c5d"},
    {"EPPIE", "Eppie/learn-cuda at 4a9e851"},
    {"PING", "smallscientist1/cuda_microbenchmark at 8d47295"},
    {"DIRTY",
     "R. Thongjampa and C. Wathanathonnan, blacktile-labs/l2-dirty at da763ef (CC BY 4.0)"},
    {"CHASE", "markdewing/AI_kernels at d916a39"},
    {"OPENCL", "ProjectPhysX/OpenCL-Benchmark at 4694a5b"},
    {"WEBGPU", "PWhiddy/webgpu-atomics-benchmark at 7af4d37"},
    {"LUO", "Luo et al., arXiv 2402.13499, at second hand"},
    {"LOG", "public logs of Nsight Compute and nvbench, repositories unknown"},
    {"SAMPLE", "a public run of NVIDIA's transpose sample, repository unknown"},
    {NULL, NULL},
};

static const char *source_of(const struct outcome *outcome, const struct reading *reading)
{
    return reading->row && *reading->row->source ? reading->row->source : outcome->probe->source;
}

static bool is_cited(const struct outcome *outcomes, size_t count, const char *key)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < outcomes[i].readings.count; j++) {
            const char *source = source_of(&outcomes[i], &outcomes[i].readings.items[j]);
            if (source && strcmp(source, key) == 0) {
                return true;
            }
        }
    }
    return false;
}

size_t report_failures(const struct outcome *outcomes, size_t count)
{
    size_t failures = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < outcomes[i].readings.count; j++) {
            failures += !reading_passes(&outcomes[i].readings.items[j]);
        }
    }
    return failures;
}

/* Four significant digits, but never an exponent. */
static void print_figure(double value)
{
    if (!isfinite(value)) {
        printf(" %9s", "-");
    } else {
        printf(fabs(value) >= 1000 || value == floor(value) ? " %9.0f" : " %9.4g", value);
    }
}

static void print_tolerance(struct tolerance tolerance)
{
    char text[32] = "-";
    if (tolerance.kind == TOLERANCE_PERCENT) {
        snprintf(text, sizeof text, "%g %%", tolerance.limit);
    } else if (tolerance.kind == TOLERANCE_ABSOLUTE && tolerance.limit > 0) {
        snprintf(text, sizeof text, "+-%g", tolerance.limit);
    } else if (tolerance.kind == TOLERANCE_ABSOLUTE) {
        snprintf(text, sizeof text, "exact");
    }
    printf(" %9s", text);
}

static void print_reading(const struct outcome *outcome, const struct reading *reading)
{
    char *label = tool_format("%c %-36s", reading->extrapolated ? '~' : ' ', reading->label);
    tool_print_text(stdout, label);
    free(label);
    print_figure(reading->model);
    print_figure(reading->summary && reading->measured == 0 ? NAN : reading->measured);
    printf(" %-10s", reading->unit);
    double error = reading_error_percent(reading);
    if (isfinite(error)) {
        printf(" %+7.1f %%", error);
    } else {
        printf(" %9s", "-");
    }
    print_tolerance(reading->tolerance);
    const char *source = source_of(outcome, reading);
    printf("  ");
    tool_print_text(stdout, source ? source : "-");
    puts(reading_passes(reading) ? "" : "  FAIL");
}

void report_text(const struct outcome *outcomes, size_t count)
{
    size_t checked = 0;
    bool extrapolated = false;
    printf("  %-36s %9s %9s %-10s %9s %9s  %s\n", "", "model", "measured", "unit", "error",
           "tolerance", "source");
    for (size_t i = 0; i < count; i++) {
        printf("%s (", outcomes[i].probe->name);
        tool_print_text(stdout, outcomes[i].config ? outcomes[i].config : "each row's card");
        printf("): %s\n", outcomes[i].probe->meaning);
        for (size_t j = 0; j < outcomes[i].readings.count; j++) {
            const struct reading *reading = &outcomes[i].readings.items[j];
            print_reading(&outcomes[i], reading);
            checked += reading->tolerance.kind != TOLERANCE_NONE;
            extrapolated |= reading->extrapolated;
        }
    }
    putchar('\n');
    if (extrapolated) {
        printf("%-7s estimated from a sample; --full simulates all of it\n", "~");
    }
    for (const struct source *source = sources; source->key; source++) {
        if (is_cited(outcomes, count, source->key)) {
            printf("%-7s %s\n", source->key, source->credit);
        }
    }
    printf("\n%zu of %zu checked readings are within tolerance\n",
           checked - report_failures(outcomes, count), checked);
}

static json_t *reading_json(const struct outcome *outcome, const struct reading *reading)
{
    json_t *object = tool_need(json_object());
    struct tolerance tolerance = reading->tolerance;
    const struct row *row = reading->row;
    tool_json_set(object, "name", tool_json_string(reading->label));
    tool_json_set(object, "model", tool_json_real(reading->model));
    tool_json_set(object, "measured", tool_json_real(reading->measured));
    tool_json_set(object, "unit", tool_json_string(reading->unit));
    tool_json_set(object, "error_percent", tool_json_real(reading_error_percent(reading)));
    tool_json_set(object, "tolerance_percent",
                  tool_json_real(tolerance.kind == TOLERANCE_PERCENT ? tolerance.limit : NAN));
    tool_json_set(object, "tolerance_absolute",
                  tool_json_real(tolerance.kind == TOLERANCE_ABSOLUTE ? tolerance.limit : NAN));
    tool_json_set(object, "pass", json_boolean(reading_passes(reading)));
    tool_json_set(object, "source", tool_json_string(source_of(outcome, reading)));
    tool_json_set(object, "x", tool_json_real(reading->x > 0 ? reading->x : NAN));
    tool_json_set(object, "weight", tool_json_count(row ? (uint64_t)row->weight : 0));
    tool_json_set(object, "kind", tool_json_string(row && *row->kind ? row->kind : NULL));
    tool_json_set(object, "card",
                  tool_json_string(row && *row->config ? row->config : outcome->probe->card));
    tool_json_set(object, "extrapolated", json_boolean(reading->extrapolated));
    tool_json_set(object, "summary", json_boolean(reading->summary));
    return object;
}

static json_t *outcome_json(const struct outcome *outcome)
{
    json_t *object = tool_need(json_object());
    json_t *readings = tool_need(json_array());
    for (size_t i = 0; i < outcome->readings.count; i++) {
        tool_json_append(readings, reading_json(outcome, &outcome->readings.items[i]));
    }
    tool_json_set(object, "name", tool_json_string(outcome->probe->name));
    tool_json_set(object, "meaning", tool_json_string(outcome->probe->meaning));
    tool_json_set(object, "card", tool_json_string(outcome->probe->card));
    tool_json_set(object, "config", tool_json_string(outcome->config));
    tool_json_set(object, "x_meaning", tool_json_string(outcome->probe->x_meaning));
    tool_json_set(object, "readings", readings);
    return object;
}

static json_t *overrides_json(const struct tool_config *overrides)
{
    json_t *object = tool_need(json_object());
    for (size_t i = 0; i < overrides->set_count; i++) {
        const char *assignment = overrides->sets[i];
        size_t length = strcspn(assignment, "=");
        char *key = tool_format("%.*s", (int)length, assignment);
        tool_json_set(object, key, tool_json_string(assignment + length + 1));
        free(key);
    }
    return object;
}

void report_json(const struct outcome *outcomes, size_t count, const struct tool_config *overrides,
                 bool full)
{
    json_t *root = tool_need(json_object());
    json_t *probes = tool_need(json_array());
    json_t *credits = tool_need(json_object());
    for (size_t i = 0; i < count; i++) {
        tool_json_append(probes, outcome_json(&outcomes[i]));
    }
    for (const struct source *source = sources; source->key; source++) {
        if (is_cited(outcomes, count, source->key)) {
            tool_json_set(credits, source->key, tool_json_string(source->credit));
        }
    }
    tool_json_set(root, "schema", tool_json_count(JSON_SCHEMA));
    tool_json_set(root, "version", tool_json_string(adamem_version()));
    tool_json_set(root, "overrides", overrides_json(overrides));
    tool_json_set(root, "full", json_boolean(full));
    tool_json_set(root, "pass", json_boolean(report_failures(outcomes, count) == 0));
    tool_json_set(root, "probes", probes);
    tool_json_set(root, "sources", credits);
    tool_json_print(stdout, root);
}
