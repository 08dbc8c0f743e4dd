/* Kernel descriptions as an input format. docs/kernels.md defines the language. */
#include "input/kernel/description.h"
#include "input/kernel/execute/generator.h"
#include "input/kernel/parse/lexer.h"
#include "input/reader/reader.h"
#include "input/sass/execute/executor.h"
#include "support/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct reader {
    struct adm_input *input;
    struct adm_description description;
    struct adm_generator generator;
    struct adm_executor executor; /* has a launch while the work is a compiled kernel */
    struct adm_item *next;
    struct adm_place place; /* of the latest work */
    uint64_t launches;
    double blocks_done;
    bool has_warned_of_wrap;
};

/* A launch that was not selected still runs, untimed, if later ones need its values. */
static enum adamem_status skip(struct reader *reader, const struct adm_item *item,
                               struct adamem_error *error)
{
    const struct adamem_input_options *options = &reader->input->options;
    const uint32_t *grid = item->program.work.grid;
    if (options->keep_going && !options->keep_going(options->context)) {
        return adm_fail(error, ADAMEM_CANCELLED, "cancelled");
    }
    reader->blocks_done += (double)grid[0] * grid[1] * grid[2];
    ADM_TRY(item->compiled ? adm_executor_start(&reader->executor, item->compiled, error)
                           : ADAMEM_OK);
    return adm_executor_finish(&reader->executor, error);
}

static void warn_of_wrap(struct reader *reader)
{
    if (reader->generator.wrap_line != 0 && !reader->has_warned_of_wrap) {
        reader->has_warned_of_wrap = true;
        adm_warn(reader->input, NULL, "integer-wrap",
                 "%s:%u: C would have wrapped a value here to fit its type, but " ADM_WRAP_ADVICE,
                 reader->input->name, reader->generator.wrap_line);
    }
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct reader *reader = context;
    ADM_TRY(adm_executor_finish(&reader->executor, error));
    warn_of_wrap(reader);
    while (reader->next) {
        struct adm_item *item = reader->next;
        const struct adamem_work *found = &item->program.work;
        reader->next = item->next;
        reader->place = item->place;
        if (item->repeat_from) {
            item->repeats_done = (item->repeats_done + 1) % item->repeats;
            reader->next = item->repeats_done ? item->repeat_from : item->next;
        } else if (found->kind == ADAMEM_WORK_COPY) {
            adm_memory_restore(&reader->description.host.memory, found->address, found->bytes);
            adm_struct_out(work, found, sizeof *found);
            return ADAMEM_OK;
        } else if (adm_input_selects(reader->input, ++reader->launches, found->name)) {
            adm_struct_out(work, found, sizeof *found);
            return item->compiled ? adm_executor_start(&reader->executor, item->compiled, error)
                                  : adm_generator_start(&reader->generator, &item->program, error);
        } else {
            ADM_TRY(skip(reader, item, error));
        }
    }
    return adm_input_end(reader->input);
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct reader *reader = context;
    return reader->executor.launch ? adm_executor_open_block(&reader->executor, block, error)
                                   : adm_generator_open_block(&reader->generator, block, error);
}

static enum adamem_status next_batch(void *context, void *block, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    struct reader *reader = context;
    if (reader->executor.launch) {
        return adm_executor_next_batch(&reader->executor, block, warp, batch, error);
    }
    struct adm_row_batch *from_sm = adm_row_batch_for(batch, next_batch);
    if (from_sm) {
        from_sm->has_rows = true;
    }
    return adm_generator_next_batch(&reader->generator, block, warp, batch, from_sm != NULL, error);
}

static void close_block(void *context, void *block)
{
    struct reader *reader = context;
    reader->blocks_done++;
    if (reader->executor.launch) {
        adm_executor_close_block(&reader->executor, block);
    } else {
        adm_generator_close_block(&reader->generator, block);
    }
}

static void locate(void *context, char *text, size_t capacity)
{
    const struct reader *reader = context;
    (void)snprintf(text, capacity, "%s:%u:%u", reader->input->name, reader->place.line,
                   reader->place.column);
}

/* Joins the lines in `text`, which has room for the largest file and a terminator. */
static enum adamem_status read_text(struct adm_stream *stream, struct adm_text text,
                                    struct adamem_error *error)
{
    struct adm_text_line line;
    enum adamem_status status;
    while ((status = adm_stream_line(stream, &line, error)) == ADAMEM_OK) {
        adm_text_add(&text, "%s\n", line.text);
        if (strlen(line.text) != line.length) {
            return adm_stream_fail(stream, error, "the line holds a NUL byte");
        }
        if (text.length > ADM_KERNEL_MAX_FILE_BYTES) {
            return adm_stream_fail(stream, error, "a kernel description is at most %d bytes long",
                                   ADM_KERNEL_MAX_FILE_BYTES);
        }
    }
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

static enum adamem_status open_reader(struct adm_input *input, struct adamem_source *source,
                                      struct adamem_error *error)
{
    if (!input->stream) {
        return adm_fail(error, ADAMEM_INVALID, "%s: a folder is not a kernel description",
                        input->name);
    }
    struct reader *reader = calloc(1, sizeof *reader);
    source->context = reader;
    char *text = reader ? malloc(ADM_KERNEL_MAX_FILE_BYTES + 1) : NULL;
    if (!text) {
        return adm_no_memory(error);
    }
    enum adamem_status status =
        read_text(input->stream, adm_text_over(text, ADM_KERNEL_MAX_FILE_BYTES + 1), error);
    if (status == ADAMEM_OK) {
        status = adm_description_compile(&reader->description, input, text, error);
    }
    free(text);
    reader->input = input;
    reader->generator.file = input->name;
    reader->executor.memory = &reader->description.host.memory;
    reader->executor.options = &input->options;
    reader->next = reader->description.items;
    source->next_work = next_work;
    source->open_block = open_block;
    source->next_batch = next_batch;
    source->close_block = close_block;
    source->locate = locate;
    return status;
}

static void close_reader(void *context)
{
    struct reader *reader = context;
    adm_executor_free(&reader->executor);
    adm_host_free(&reader->description.host);
    adm_arena_free(&reader->generator.memory);
    adm_arena_free(&reader->description.memory);
    free(reader);
}

static bool has_parameter(const void *context, const char *name)
{
    const struct reader *reader = context;
    const struct adm_parameter *parameter = reader->description.parameters;
    while (parameter && strcmp(parameter->name, name) != 0) {
        parameter = parameter->next;
    }
    return parameter != NULL;
}

static double progress(const void *context)
{
    const struct reader *reader = context;
    double total = reader->description.block_count;
    return total > 0 ? reader->blocks_done / total : 1;
}

static enum adm_match recognise(const struct adm_prefix *prefix,
                                const struct adamem_input_options *options)
{
    (void)options;
    const char *end = prefix->text + prefix->bytes;
    const char *at = adm_next_token(prefix->text, end);
    if (adm_starts_with(at, end, "adamem-kernel")) {
        return ADM_MATCH_CERTAIN;
    }
    /* One that only lacks its first line should be told so. */
    for (; at && at < end; at = memchr(at, '\n', (size_t)(end - at))) {
        at += *at == '\n';
        if (adm_starts_with(at, end, "launch ")) {
            return ADM_MATCH_FALLBACK;
        }
    }
    return ADM_MATCH_NO;
}

const struct adm_format adm_kernel_format = {
    .name = "kernel",
    .recognise = recognise,
    .open = open_reader,
    .close = close_reader,
    .has_parameter = has_parameter,
    .progress = progress,
};
