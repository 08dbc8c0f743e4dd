/* Opening an input: choosing its format, and handing it to that format's reader. */
#include "input/reader/reader.h"
#include "input/reader/selection.h"
#include "support/bits.h"
#include "support/scan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The only format that comes as a folder. */
#define FOLDER_FORMAT "accel-sim"
/* The only one that has a program's output, whatever bytes that is, among its lines. */
#define LOG_FORMAT "nvbit"
#define LIST_FORMAT "addresses"
#define NAMES_BYTES 256

struct adamem_input {
    struct adm_input shared;
    const struct adm_format *format;
    struct adamem_source source;
    struct adamem_source own; /* the reader's, to which `source` passes its calls on */
    bool abandoned;
    char name[];
};

const char *adamem_format_name_at(size_t index)
{
    const struct adm_format *format = adm_format_at(index);
    return format ? format->name : NULL;
}

static const char *list_formats(char names[NAMES_BYTES])
{
    struct adm_text text = adm_text_over(names, NAMES_BYTES);
    for (size_t i = 0; adm_format_at(i); i++) {
        adm_text_add(&text, "%s%s", i > 0 ? ", " : "", adm_format_at(i)->name);
    }
    return names;
}

static enum adamem_status find_format(const char *name, const struct adm_format **format,
                                      struct adamem_error *error)
{
    for (size_t i = 0; (*format = adm_format_at(i)); i++) {
        if (strcmp((*format)->name, name) == 0) {
            return ADAMEM_OK;
        }
    }
    char names[NAMES_BYTES];
    return adm_fail(error, ADAMEM_INVALID, "unknown format \"%s\"; the formats are %s", name,
                    list_formats(names));
}

/* The formats that fit best. */
struct verdict {
    enum adm_match match;
    const struct adm_format *format;
    size_t count;
    char names[NAMES_BYTES];
};

static struct verdict recognise(const struct adm_prefix *prefix,
                                const struct adamem_input_options *options)
{
    struct verdict best = {0};
    struct adm_text names = {0};
    const struct adm_format *format = NULL;
    for (size_t i = 0; (format = adm_format_at(i)); i++) {
        enum adm_match match =
            format->recognise ? format->recognise(prefix, options) : ADM_MATCH_NO;
        if (match > best.match) {
            best = (struct verdict){.match = match, .format = format};
            names = adm_text_over(best.names, sizeof best.names);
        }
        if (match == best.match && match != ADM_MATCH_NO) {
            adm_text_add(&names, "%s%s", best.count++ > 0 ? " or --format " : "", format->name);
        }
    }
    return best;
}

static enum adamem_status refuse(struct adm_stream *stream, struct verdict *best,
                                 struct adamem_error *error)
{
    struct adm_text_line line;
    do {
        enum adamem_status status = adm_stream_line(stream, &line, error);
        ADM_TRY(status == ADAMEM_END ? adm_stream_fail(stream, error, "the file is empty")
                                     : status);
    } while (adm_at_line_end(line.text));
    if (best->count > 1) {
        return adm_stream_fail(stream, error,
                               "\"%.60s\" could start more than one format; give --format %s",
                               line.text, best->names);
    }
    return adm_stream_fail(stream, error,
                           "\"%.60s\" starts no known format; with --format and one of %s, its "
                           "reader says what is wrong, and --columns names the columns of any list",
                           line.text, list_formats(best->names));
}

static bool is_log(const struct adm_format *format)
{
    return format && strcmp(format->name, LOG_FORMAT) == 0;
}

/* Whether a log goes on after the NUL that stopped the prefix. */
static bool find_log(const struct adm_input *input, struct verdict *best)
{
    struct adm_prefix prefix;
    adm_stream_tolerate_nuls(input->stream);
    if (adm_stream_peek(input->stream, &prefix, NULL) != ADAMEM_OK) {
        return false;
    }
    *best = recognise(&prefix, &input->options);
    return is_log(best->format);
}

static enum adamem_status detect_format(struct adamem_input *input, struct adamem_error *error)
{
    const char *name = input->shared.name;
    struct adm_prefix prefix;
    ADM_TRY(adm_stream_peek(input->shared.stream, &prefix, error));
    if (input->format && !prefix.binary) {
        return ADAMEM_OK;
    }
    struct verdict best = recognise(&prefix, &input->shared.options);
    if (prefix.binary && best.match != ADM_MATCH_CERTAIN && !find_log(&input->shared, &best)) {
        return adm_fail(error, ADAMEM_INVALID, "%s:1: this is a binary file, not a trace", name);
    }
    if (input->format) {
        return ADAMEM_OK;
    }
    /* A trace with a signature has no columns, and may be one input among several. */
    if (input->shared.options.columns && best.match != ADM_MATCH_CERTAIN) {
        return find_format(LIST_FORMAT, &input->format, error);
    }
    if (best.count != 1) {
        return refuse(input->shared.stream, &best, error);
    }
    input->format = best.format;
    return ADAMEM_OK;
}

static enum adamem_status create(const char *name, const struct adamem_input_options *options,
                                 struct adamem_input **input, struct adamem_error *error)
{
    size_t name_bytes = strlen(name) + 1;
    struct adamem_input *made = *input = calloc(1, sizeof *made + name_bytes);
    if (!made) {
        return adm_no_memory(error);
    }
    made->shared.name = memcpy(made->name, name, name_bytes);
    made->source.size = sizeof made->source;
    struct adamem_input_options *ours = &made->shared.options;
    if (options && !adm_struct_in(ours, sizeof *ours, options)) {
        return adm_fail(error, ADAMEM_INVALID, "the input options' size is not set");
    }
    ADM_TRY(adm_selection_check(ours->kernels, error));
    if (ours->columns && ours->format && strcmp(ours->format, LIST_FORMAT) != 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "--columns is for the format " LIST_FORMAT ", not for %s", ours->format);
    }
    return ours->format ? find_format(ours->format, &made->format, error) : ADAMEM_OK;
}

static enum adamem_status open_path(struct adamem_input *input, const char *path,
                                    struct adamem_error *error)
{
    struct adm_input *shared = &input->shared;
    shared->path = strcmp(path, "-") == 0 ? NULL : input->name;
    struct stat about;
    if (!shared->path || stat(path, &about) != 0 || !S_ISDIR(about.st_mode)) {
        ADM_TRY(shared->path ? adm_input_add_file(shared, path, error) : ADAMEM_OK);
        return adm_stream_open(path, &shared->options, &shared->stream, error);
    }
    if (input->format && strcmp(input->format->name, FOLDER_FORMAT) != 0) {
        return adm_fail(error, ADAMEM_INVALID, "%s: this is a folder, and the %s format is a file",
                        path, input->format->name);
    }
    return find_format(FOLDER_FORMAT, &input->format, error);
}

static struct adamem_input *input_of(void *reader)
{
    return ADM_CONTAINER(*(struct adm_input **)reader, struct adamem_input, shared);
}

static void abandon(void *reader)
{
    input_of(reader)->abandoned = true;
}

/* Readers get whole structs, though a caller's may be the first release's, without `added`. */
#define CALLERS_BYTES(pointer, type, added)                                                        \
    (size_t) adm_min(adm_max((pointer)->size, offsetof(type, added)), sizeof(type))

static enum adamem_status next_work(void *reader, struct adamem_work *work,
                                    struct adamem_error *error)
{
    const struct adamem_input *input = input_of(reader);
    if (input->abandoned) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s: a run that failed or was cancelled has used up part of this input; "
                        "open it again",
                        input->name);
    }
    size_t bytes = CALLERS_BYTES(work, struct adamem_work, stream_count);
    struct adamem_work whole = {0};
    memcpy(&whole, work, bytes);
    whole.size = sizeof whole;
    enum adamem_status status = input->own.next_work(reader, &whole, error);
    whole.size = work->size;
    memcpy(work, &whole, bytes);
    return status;
}

static enum adamem_status open_block(void *reader, struct adamem_block *block,
                                     struct adamem_error *error)
{
    size_t bytes = CALLERS_BYTES(block, struct adamem_block, instructions);
    struct adamem_block whole = {0};
    memcpy(&whole, block, bytes);
    whole.handle = NULL;
    whole.instructions = 0;
    enum adamem_status status = input_of(reader)->own.open_block(reader, &whole, error);
    memcpy(block, &whole, bytes);
    return status;
}

/* Starts the reader if all has gone well so far, and leaves nothing behind if not. */
static enum adamem_status finish(enum adamem_status status, struct adamem_input **input,
                                 struct adamem_error *error)
{
    struct adamem_input *made = *input;
    if (status == ADAMEM_OK && made->shared.stream) {
        status = detect_format(made, error);
        if (status == ADAMEM_OK && is_log(made->format)) {
            adm_stream_tolerate_nuls(made->shared.stream);
        }
    }
    if (status == ADAMEM_OK) {
        /* Readers may count on an `error`, as they can when adamem_run() calls them. */
        struct adamem_error unwanted;
        status = made->format->open(&made->shared, &made->source, error ? error : &unwanted);
        made->own = made->source;
        made->source.open_block = made->own.open_block ? open_block : NULL;
        made->source.next_work = next_work;
        made->source.abandon = abandon;
    }
    if (status != ADAMEM_OK) {
        adamem_input_close(made);
        *input = NULL;
    }
    return status;
}

enum adamem_status adamem_input_open(const char *path, const struct adamem_input_options *options,
                                     struct adamem_input **input, struct adamem_error *error)
{
    if (!path || !input) {
        return adm_fail(error, ADAMEM_INVALID, "the path or the input is NULL");
    }
    const char *name = strcmp(path, "-") == 0 ? "standard input" : path;
    enum adamem_status status = create(name, options, input, error);
    if (status == ADAMEM_OK) {
        status = open_path(*input, path, error);
    }
    return finish(status, input, error);
}

enum adamem_status adamem_input_open_memory(const char *name, const void *data, size_t bytes,
                                            const struct adamem_input_options *options,
                                            struct adamem_input **input, struct adamem_error *error)
{
    if ((!data && bytes > 0) || !input) {
        return adm_fail(error, ADAMEM_INVALID, "the data or the input is NULL");
    }
    enum adamem_status status = create(name ? name : "memory", options, input, error);
    if (status == ADAMEM_OK) {
        struct adm_input *shared = &(*input)->shared;
        status = adm_stream_open_memory(shared->name, data, bytes, &shared->options,
                                        &shared->stream, error);
    }
    return finish(status, input, error);
}

void adamem_input_close(struct adamem_input *input)
{
    if (!input) {
        return;
    }
    if (input->source.context) {
        input->format->close(input->source.context);
    }
    adm_blocks_destroy(input->shared.blocks);
    adm_stream_close(input->shared.stream);
    adm_arena_free(&input->shared.memory);
    free(input->shared.files.items);
    free(input);
}

const struct adamem_source *adamem_input_source(struct adamem_input *input)
{
    return &input->source;
}

const char *adamem_input_format(const struct adamem_input *input)
{
    return input->format->name;
}

const char *adamem_input_assumptions(const struct adamem_input *input)
{
    return input->format->assumptions ? input->format->assumptions(input->source.context) : NULL;
}

double adamem_input_progress(const struct adamem_input *input)
{
    if (input->format->progress) {
        return input->format->progress(input->source.context);
    }
    return input->shared.stream ? adm_stream_progress(input->shared.stream) : -1;
}

bool adamem_input_has_parameter(const struct adamem_input *input, const char *name)
{
    return input->format->has_parameter &&
           input->format->has_parameter(input->source.context, name);
}

const char *adamem_input_column_at(const struct adamem_input *input, size_t index,
                                   const char **heading)
{
    const char *unwanted;
    return input->format->column_at ? input->format->column_at(input->source.context, index,
                                                               heading ? heading : &unwanted)
                                    : NULL;
}

const char *adamem_input_file_at(const struct adamem_input *input, size_t index)
{
    return index < input->shared.files.count ? input->shared.files.items[index] : NULL;
}
