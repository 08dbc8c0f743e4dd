/* Running sources and the compiled-in kernel descriptions, whole or through a window. */
#include "lab.h"

#include "descriptions.h"

#include <adamem/input.h>

#include <string.h>

/* Between two readings of a window's counter. Crossings are interpolated. */
#define SAMPLE_PS 50000
#define MAX_PARAMETERS 8

struct stopwatch {
    struct lab *lab;
    struct window *window;
    uint64_t start_ps;
    double first;   /* the counter at the launch */
    double last;    /* its growth at the previous reading */
    double last_ns; /* when that was */
    double from_ns;
    bool finished;
    double total_ns;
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
    struct stopwatch *watch = context;
    watch->total_ns += (double)result->time_ps / 1000;
    return ADAMEM_OK;
}

double lab_run(struct lab *lab, const struct adamem_source *source, struct window *window)
{
    if (lab->failed) {
        return 0;
    }
    struct stopwatch watch = {
        .lab = lab, .window = window, .start_ps = adamem_gpu_now_ps(lab->gpu)};
    struct adamem_run_options options = {
        .size = sizeof options, .context = &watch, .on_result = add_time};
    if (window) {
        watch.first = lab_counter(lab, window->counter);
        options.on_interval = sample;
        options.interval_ps = SAMPLE_PS;
        options.keep_going = keep_going;
    }
    enum adamem_status status = adamem_run(lab->gpu, source, &options, &lab->error);
    if (window && watch.finished) {
        return window->to_ns;
    }
    if (lab_check(lab, status) && window) {
        lab_check(lab,
                  tool_error(&lab->error, ADAMEM_INVALID, "the kernel ended before %s was %.0f",
                             window->counter, window->to));
    }
    return watch.total_ns;
}

/* An open description, with the parameters that must outlive it. */
struct opened {
    struct launch launch;
    const char *parameters[MAX_PARAMETERS];
    struct adamem_input_options options;
    struct adamem_input *input;
};

static bool open_description(struct lab *lab, const struct launch *launch, struct opened *opened)
{
    *opened = (struct opened){.launch = *launch};
    opened->options = (struct adamem_input_options){
        .size = sizeof opened->options, .format = "kernel", .parameters = opened->parameters};
    char *rest = NULL;
    for (char *word = strtok_r(opened->launch.parameters, " ", &rest);
         word && opened->options.parameter_count < MAX_PARAMETERS;
         word = strtok_r(NULL, " ", &rest)) {
        opened->parameters[opened->options.parameter_count++] = word;
    }
    for (size_t i = 0; i < TOOL_COUNT(descriptions) && !lab->failed; i++) {
        const struct description *found = &descriptions[i];
        if (strcmp(found->name, launch->kernel) == 0) {
            return lab_check(lab, adamem_input_open_memory(found->name, found->text,
                                                           strlen(found->text), &opened->options,
                                                           &opened->input, &lab->error));
        }
    }
    return !lab->failed &&
           lab_check(lab, tool_error(&lab->error, ADAMEM_INVALID, "no kernel %s", launch->kernel));
}

double lab_launch(struct lab *lab, const struct launch *launch, struct window *window)
{
    struct opened opened;
    if (!open_description(lab, launch, &opened)) {
        return 0;
    }
    double time_ns = lab_run(lab, adamem_input_source(opened.input), window);
    adamem_input_close(opened.input);
    return time_ns;
}

uint64_t lab_first_array(struct lab *lab, const struct launch *launch)
{
    struct opened opened;
    if (!open_description(lab, launch, &opened)) {
        return 0;
    }
    const struct adamem_source *source = adamem_input_source(opened.input);
    struct adamem_work work = {.size = sizeof work};
    bool found = lab_check(lab, source->next_work(source->context, &work, &lab->error));
    uint64_t address = found && work.range_count > 0 ? work.ranges[0].address : 0;
    adamem_input_close(opened.input);
    return address;
}
