/* Running sources and kernel descriptions, whole or through a window. */
#include "lab.h"
#include "row.h"

#include <adamem/input.h>

#include <string.h>

/* Between two readings of a window's counter. Crossings are interpolated. */
#define SAMPLE_PS 50000

struct stopwatch {
    struct lab *lab;
    struct window *window;
    uint64_t start_ps;
    double first;   /* the counter at the launch */
    double last;    /* its growth at the previous reading */
    double last_ns; /* when that was */
    double from_ns;
    bool finished;
    struct times times;
};

static void sample(void *context, uint64_t time_ps)
{
    struct stopwatch *watch = context;
    struct window *window = watch->window;
    double value = lab_counter(watch->lab, window->counter) - watch->first;
    double now_ns = (double)(time_ps - watch->start_ps) / 1000;
    if (value > watch->last) {
        double slope = (now_ns - watch->last_ns) / (value - watch->last);
        if (watch->last < window->from && value >= window->from) {
            watch->from_ns = watch->last_ns + (window->from - watch->last) * slope;
        }
        if (watch->last < window->to && value >= window->to) {
            window->to_ns = watch->last_ns + (window->to - watch->last) * slope;
            window->per_ns = (window->to - window->from) / (window->to_ns - watch->from_ns);
            watch->finished = true;
        }
    }
    watch->last = value;
    watch->last_ns = now_ns;
}

static bool keep_going(void *context)
{
    const struct stopwatch *watch = context;
    return !watch->finished;
}

static enum adamem_status add_time(void *context, const struct adamem_result *result)
{
    struct times *times = &((struct stopwatch *)context)->times;
    times->previous_ns = times->last_ns;
    times->last_ns = (double)result->time_ps / 1000;
    times->dram_bytes = (double)(result->counters[adamem_counter_find("dram.read_bytes")] +
                                 result->counters[adamem_counter_find("dram.write_bytes")]);
    times->second_ns = ++times->count == 2 ? times->last_ns : times->second_ns;
    return ADAMEM_OK;
}

struct times lab_run(struct lab *lab, const struct adamem_source *source, struct window *window)
{
    if (lab->failed) {
        return (struct times){0};
    }
    struct stopwatch watch = {
        .lab = lab, .window = window, .start_ps = adamem_gpu_now_ps(lab->gpu)};
    struct adamem_run_options options = {.size = sizeof options,
                                         .context = &watch,
                                         .on_result = add_time,
                                         .mode = lab->estimates ? ADAMEM_RUN_ESTIMATE
                                                                : ADAMEM_RUN_EXACT};
    if (window) {
        watch.first = lab_counter(lab, window->counter);
        options.on_interval = sample;
        options.interval_ps = SAMPLE_PS;
        options.keep_going = keep_going;
    }
    enum adamem_status status = adamem_run(lab->gpu, source, &options, &lab->error);
    if (!watch.finished && lab_check(lab, status) && window) {
        lab_fail(lab, "the kernel ended before %s was %.0f", window->counter, window->to);
    }
    return watch.times;
}

/* An open description, with the parameters that must outlive it. */
struct opened {
    char *words;
    ADM_ARRAY(const char *) parameters;
    struct adamem_input *input;
};

/* NULL after a failure. Close it either way. */
static const struct adamem_source *open_description(struct lab *lab, const struct launch *launch,
                                                    struct opened *opened)
{
    *opened = (struct opened){.words = tool_format("%s", launch->parameters)};
    char *rest = NULL;
    for (char *word = strtok_r(opened->words, " ", &rest); word;
         word = strtok_r(NULL, " ", &rest)) {
        tool_need(adm_array_add(&opened->parameters, word) ? word : NULL);
    }
    const struct adamem_input_options options = {.size = sizeof options,
                                                 .parameters = opened->parameters.items,
                                                 .parameter_count = opened->parameters.count};
    const char *text = data_file_text(launch->kernel);
    if (!lab->failed && (launch->folder || !text)) {
        bool is_relative = launch->folder && *launch->kernel != '/';
        char *path = tool_format("%s%s", is_relative ? launch->folder : "", launch->kernel);
        lab_check(lab, adamem_input_open(path, &options, &opened->input, &lab->error));
        free(path);
    } else if (!lab->failed) {
        lab_check(lab, adamem_input_open_memory(launch->kernel, text, strlen(text), &options,
                                                &opened->input, &lab->error));
    }
    for (size_t i = 0; i < options.parameter_count && !lab->failed; i++) {
        const char *setting = options.parameters[i];
        char *name = tool_format("%.*s", (int)strcspn(setting, "="), setting);
        if (!adamem_input_has_parameter(opened->input, name)) {
            lab_fail(lab, "%s has no parameter '%s'", launch->kernel, name);
        }
        free(name);
    }
    return lab->failed ? NULL : adamem_input_source(opened->input);
}

static void close_description(struct opened *opened)
{
    adamem_input_close(opened->input);
    free((void *)opened->parameters.items);
    free(opened->words);
}

struct times lab_launch(struct lab *lab, const struct launch *launch, struct window *window)
{
    struct opened opened;
    struct times times = lab_run(lab, open_description(lab, launch, &opened), window);
    close_description(&opened);
    return times;
}

void lab_touch_arrays(struct lab *lab, const struct launch *launch)
{
    struct opened opened;
    const struct adamem_source *source = open_description(lab, launch, &opened);
    struct adamem_work work = {.size = sizeof work};
    if (source) {
        lab_check(lab, source->next_work(source->context, &work, &lab->error));
    }
    for (size_t i = 0; i < work.range_count; i++) {
        if (work.ranges[i].space == ADAMEM_SPACE_GLOBAL) {
            lab_touch(lab, ADAMEM_OP_LOAD, work.ranges[i].address, work.ranges[i].bytes);
        }
    }
    close_description(&opened);
}
