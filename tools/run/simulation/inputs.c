/* Opens and checks the inputs, and keeps a copy of a pipe that must be read more than once. */
#include "simulation/inputs.h"

#include "cli/progress.h"
#include "compile/compile.h"
#include "tool_output.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void inputs_init(struct inputs *inputs, const struct options *options)
{
    *inputs = (struct inputs){
        .items = tool_allocate(options->inputs.count, sizeof *inputs->items),
        .count = options->inputs.count,
        .reading = options->reading,
        .files = tool_need(json_object()),
    };
    inputs->reading.get_listing = compile_listing;
    for (size_t i = 0; i < inputs->count; i++) {
        inputs->items[i].path = options->inputs.items[i];
    }
}

static bool is_stdin(const struct input *input)
{
    return strcmp(input->path, "-") == 0;
}

const char *input_name(const struct input *input)
{
    return is_stdin(input) ? "standard input" : input->path;
}

static bool reads_only_once(const struct input *input)
{
    struct stat file;
    return !input->bytes && (is_stdin(input) || (stat(input->path, &file) == 0 &&
                                                 !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode)));
}

/* As read(), but Ctrl-C ends the wait. */
static ssize_t read_block(int descriptor, char *block, size_t capacity)
{
    struct pollfd source = {.fd = descriptor, .events = POLLIN};
    while (!interrupt_signal() && poll(&source, 1, WAKE_MS) <= 0) {
    }
    return interrupt_signal() ? -1 : read(descriptor, block, capacity);
}

static int copy_and_map(struct input *input, FILE *source, FILE *copy)
{
    char block[65536];
    size_t total = 0;
    ssize_t count = 0;
    while ((count = read_block(fileno(source), block, sizeof block)) > 0 &&
           fwrite(block, (size_t)count, 1, copy) == 1) {
        total += (size_t)count;
    }
    if (count < 0) {
        return tool_fail("%s: %s", input_name(input),
                         interrupt_signal() ? "interrupted" : strerror(errno));
    }
    const void *bytes = MAP_FAILED;
    if (fflush(copy) == 0 && !ferror(copy)) {
        bytes = total ? mmap(NULL, total, PROT_READ, MAP_SHARED, fileno(copy), 0) : "";
    }
    if (bytes == MAP_FAILED) {
        return tool_fail("cannot keep a temporary copy of %s: %s", input_name(input),
                         strerror(errno));
    }
    input->bytes = bytes;
    input->byte_count = total;
    return TOOL_DONE;
}

static int keep_pipe(struct input *input)
{
    FILE *source = is_stdin(input) ? stdin : fopen(input->path, "rb");
    if (!source) {
        return tool_fail("%s: %s", input->path, strerror(errno));
    }
    FILE *copy = tool_scratch_file();
    int status = copy ? copy_and_map(input, source, copy) : TOOL_FAILED;
    if (copy) {
        fclose(copy);
    }
    if (source != stdin) {
        fclose(source);
    }
    return status;
}

int inputs_keep_pipes(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        if (reads_only_once(&inputs->items[i]) && keep_pipe(&inputs->items[i]) != TOOL_DONE) {
            return TOOL_FAILED;
        }
    }
    return TOOL_DONE;
}

static enum adamem_status open_with(struct input *input, const struct adamem_input_options *options,
                                    struct adamem_error *error)
{
    if (input->open) {
        return ADAMEM_OK;
    }
    if (input->bytes) {
        return adamem_input_open_memory(input_name(input), input->bytes, input->byte_count, options,
                                        &input->open, error);
    }
    return adamem_input_open(input->path, options, &input->open, error);
}

enum adamem_status inputs_open(struct inputs *inputs, size_t index, struct adamem_error *error)
{
    return open_with(&inputs->items[index], &inputs->reading, error);
}

void inputs_close(struct inputs *inputs, size_t index)
{
    adamem_input_close(inputs->items[index].open);
    inputs->items[index].open = NULL;
}

static bool declares(const struct adamem_input *input, const char *assignment)
{
    char *name = tool_need(strndup(assignment, strcspn(assignment, "=")));
    bool declared = adamem_input_has_parameter(input, name);
    free(name);
    return declared;
}

static enum adamem_status open_each(struct inputs *inputs, const struct words *parameters,
                                    bool keep_first, bool *declared, struct adamem_error *error)
{
    inputs->reading.parameters = parameters->items;
    inputs->reading.parameter_count = parameters->count;
    inputs->checking = inputs->reading;
    inputs->checking.on_warning = NULL;
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->items[i];
        bool keep = (keep_first && i == 0) || reads_only_once(input);
        enum adamem_status status =
            open_with(input, keep ? &inputs->reading : &inputs->checking, error);
        if (status != ADAMEM_OK) {
            return status;
        }
        for (size_t j = 0; j < parameters->count; j++) {
            declared[j] |= declares(input->open, parameters->items[j]);
        }
        for (size_t j = 0; adamem_input_file_at(input->open, j); j++) {
            json_object_set_new_nocheck(inputs->files, adamem_input_file_at(input->open, j),
                                        json_null());
        }
        if (!keep) {
            inputs_close(inputs, i);
        }
    }
    return ADAMEM_OK;
}

enum adamem_status inputs_check(struct inputs *inputs, const struct words *parameters,
                                bool keep_first, struct adamem_error *error)
{
    bool *declared = tool_allocate(parameters->count, sizeof *declared);
    enum adamem_status status = open_each(inputs, parameters, keep_first, declared, error);
    for (size_t i = 0; status == ADAMEM_OK && i < parameters->count; i++) {
        const char *assignment = parameters->items[i];
        int length = (int)strcspn(assignment, "=");
        if (!declared[i]) {
            status = adm_fail(
                error, ADAMEM_INVALID, "no input has a parameter '%.*s'%s", length, assignment,
                memchr(assignment, '.', (size_t)length) ? "; configuration keys are set with --set"
                                                        : "");
        }
    }
    free(declared);
    return status;
}

void inputs_free(struct inputs *inputs)
{
    for (size_t i = 0; i < inputs->count; i++) {
        inputs_close(inputs, i);
        if (inputs->items[i].byte_count) {
            munmap((void *)inputs->items[i].bytes, inputs->items[i].byte_count);
        }
    }
    json_decref(inputs->files);
    free(inputs->items);
}
