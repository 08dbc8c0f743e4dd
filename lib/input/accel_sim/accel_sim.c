/* Accel-Sim's traces as a source: a list's copies and kernel files, or one file's kernels. */
#include "input/accel_sim/body.h"
#include "input/accel_sim/list.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct reader {
    struct adm_input *input;
    struct adm_body body; /* of the present kernel */
    bool body_ended;

    bool has_list;
    struct adm_kernel_list list;
    size_t next_command;
    struct adm_stream *file; /* the present kernel file of the list */
    uint64_t file_bytes;
    uint64_t finished_bytes;
};

static bool starts_with_header(const struct adm_prefix *prefix)
{
    const char *at = prefix->text;
    const char *end = at + prefix->bytes;
    while (at < end && adm_ends_word(*at)) {
        at++;
    }
    return at < end && (adm_scan_text(at, "-kernel ") || adm_scan_text(at, "-grid dim"));
}

static enum adm_match recognise(const struct adm_prefix *prefix,
                                const struct adamem_input_options *options)
{
    (void)options;
    bool ours = starts_with_header(prefix) || adm_kernel_list_recognise(prefix);
    return ours ? ADM_MATCH_CERTAIN : ADM_MATCH_NO;
}

static void end_kernel(struct reader *reader)
{
    struct adm_body *body = &reader->body;
    adm_tracez_destroy(body->tracez);
    adm_sorter_destroy(body->sorter);
    adm_lines_destroy(body->lines);
    free(body->header.name);
    *body = (struct adm_body){.input = reader->input, .blocks = reader->input->blocks};
    reader->body_ended = false;
}

static void close_reader(void *context)
{
    struct reader *reader = context;
    end_kernel(reader);
    adm_stream_close(reader->file);
    adm_kernel_list_free(&reader->list);
    free(reader);
}

static void describe(const struct adm_body *body, struct adamem_work *work)
{
    const struct adm_header *header = &body->header;
    work->kind = ADAMEM_WORK_KERNEL;
    work->flags = ADAMEM_WORK_CONCURRENT;
    work->name = header->name;
    memcpy(work->grid, header->grid, sizeof work->grid);
    memcpy(work->block, header->block, sizeof work->block);
    work->shared_bytes = header->shared_bytes;
    if (header->registers <= ADAMEM_REGISTERS) {
        work->registers = (uint32_t)header->registers;
    } else {
        adm_warn(body->input, NULL, "registers",
                 "%s: no thread has the header's nregs = %" PRId64
                 ", so registers do not limit occupancy",
                 body->stream->name, (int64_t)header->registers);
    }
}

/* `number` is for a header that has no id. */
static enum adamem_status read_header(struct reader *reader, struct adm_stream *stream,
                                      uint64_t number, struct adamem_error *error)
{
    end_kernel(reader);
    reader->body.stream = stream;
    reader->body.header.id = number;
    return adm_header_read(stream, &reader->body.header, error);
}

/* ADAMEM_END if the selection leaves out the kernel whose header was read. */
static enum adamem_status start_kernel(struct reader *reader, uint64_t number,
                                       struct adamem_work *work, struct adamem_error *error)
{
    struct adm_body *body = &reader->body;
    if (!adm_input_selects(reader->input, number, body->header.name)) {
        return ADAMEM_END;
    }
    ADM_TRY(adm_lines_create(reader->input, &body->header, &body->lines, error));
    describe(body, work);
    return ADAMEM_OK;
}

static enum adamem_status skip_to_header(struct adm_stream *stream, struct adamem_error *error)
{
    struct adm_text_line line;
    do {
        ADM_TRY(adm_stream_line(stream, &line, error));
    } while (!adm_header_starts(line.text));
    adm_stream_unread(stream, &line);
    return ADAMEM_OK;
}

static enum adamem_status next_in_stream(struct reader *reader, struct adamem_work *work,
                                         struct adamem_error *error)
{
    struct adm_input *input = reader->input;
    enum adamem_status status = ADAMEM_END;
    while (status == ADAMEM_END) {
        ADM_TRY(input->kernels_seen > 0 ? skip_to_header(input->stream, error) : ADAMEM_OK);
        ADM_TRY(read_header(reader, input->stream, input->kernels_seen + 1, error));
        status = start_kernel(reader, reader->body.header.id, work, error);
    }
    return status;
}

/* The next of the kernels that were joined to the first in a list's file. */
static enum adamem_status next_joined(struct reader *reader, struct adamem_work *work,
                                      struct adamem_error *error)
{
    const struct adm_command *command = &reader->list.commands.items[reader->next_command - 1];
    const struct adm_header *header = &reader->body.header;
    enum adamem_status status = ADAMEM_END;
    /* A skipped kernel is not read just to see whether the next, which has a file, is there too. */
    if (!reader->body_ended && adm_kernel_list_has(&reader->list, command, header->id + 1)) {
        return ADAMEM_END;
    }
    while (status == ADAMEM_END && header->layout != ADM_LAYOUT_TRACEZ) {
        ADM_TRY(skip_to_header(reader->file, error));
        ADM_TRY(read_header(reader, reader->file, command->number, error));
        if (header->id != command->number &&
            adm_kernel_list_has(&reader->list, command, header->id)) {
            adm_warn(reader->input, reader->file, "repeated-kernel",
                     "kernel %" PRIu64 " runs from the file of its own, and not from this one too",
                     header->id);
        } else {
            status = start_kernel(reader, header->id, work, error);
        }
    }
    return status;
}

static enum adamem_status next_in_list(struct reader *reader, struct adamem_work *work,
                                       struct adamem_error *error)
{
    enum adamem_status status = reader->file ? next_joined(reader, work, error) : ADAMEM_END;
    while (status == ADAMEM_END) {
        end_kernel(reader);
        adm_stream_close(reader->file);
        reader->file = NULL;
        reader->finished_bytes += reader->file_bytes;
        reader->file_bytes = 0;
        if (reader->next_command == reader->list.commands.count) {
            reader->input->kernels_seen = reader->list.kernels;
            return ADAMEM_END;
        }
        const struct adm_command *command = &reader->list.commands.items[reader->next_command++];
        if (command->is_copy) {
            work->kind = ADAMEM_WORK_COPY;
            work->name = "copy";
            work->address = command->address;
            work->bytes = command->bytes;
            return ADAMEM_OK;
        }
        reader->file_bytes = command->bytes;
        ADM_TRY(adm_stream_open(command->name, &reader->input->options, &reader->file, error));
        ADM_TRY(read_header(reader, reader->file, command->number, error));
        /* A list goes by its file names, so that a file which is left out need not exist. */
        status = start_kernel(reader, command->number, work, error);
    }
    return status;
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct reader *reader = context;
    enum adamem_status status =
        reader->has_list ? next_in_list(reader, work, error) : next_in_stream(reader, work, error);
    return status == ADAMEM_END ? adm_input_end(reader->input) : status;
}

static enum adamem_status read_block(struct adm_body *body, struct adamem_block *block,
                                     struct adamem_error *error)
{
    switch (body->header.layout) {
    case ADM_LAYOUT_RAW:
        return adm_raw_block(body, block, error);
    case ADM_LAYOUT_TRACEZ:
        return adm_tracez_block(body, block, error);
    default:
        return adm_grouped_block(body, block, error);
    }
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct reader *reader = context;
    struct adm_body *body = &reader->body;
    if (reader->body_ended) {
        return ADAMEM_END;
    }
    enum adamem_status status = read_block(body, block, error);
    body->blocks_read += status == ADAMEM_OK;
    reader->body_ended = status == ADAMEM_END;
    if (reader->body_ended && adm_body_lacks_blocks(body)) {
        const uint32_t *grid = body->header.grid;
        adm_warn(reader->input, body->stream, "missing-blocks",
                 "the trace has only %" PRIu64 " of the blocks of its grid of %" PRIu32
                 " x %" PRIu32 " x %" PRIu32 "; it may be cut off",
                 body->blocks_read, grid[0], grid[1], grid[2]);
    }
    return status;
}

static void locate(void *context, char *text, size_t capacity)
{
    const struct reader *reader = context;
    if (reader->body.stream) {
        /* Before its first block, all that the model can object to is a block's size. */
        struct adm_stream place = *reader->body.stream;
        place.line = reader->body.blocks_read > 0 ? place.line : reader->body.header.block_line;
        adm_stream_place(&place, text, capacity);
    } else if (reader->next_command > 0) {
        (void)snprintf(text, capacity, "%s",
                       reader->list.commands.items[reader->next_command - 1].name);
    }
}

static double kernel_progress(const struct adm_body *body, const struct adm_stream *stream)
{
    if (body->header.layout == ADM_LAYOUT_TRACEZ) {
        return adm_tracez_progress(body->tracez);
    }
    double share = adm_stream_progress(stream);
    if (body->header.layout != ADM_LAYOUT_RAW) {
        return share;
    }
    /* Sorting takes about as long as simulating. */
    if (body->sorted) {
        return (1 + adm_sorter_progress(body->sorter)) / 2;
    }
    return share < 0 ? share : share / 2;
}

static double progress(const void *context)
{
    const struct reader *reader = context;
    if (!reader->has_list) {
        return kernel_progress(&reader->body, reader->input->stream);
    }
    if (reader->list.file_bytes == 0) {
        return -1;
    }
    double share = reader->file ? kernel_progress(&reader->body, reader->file) : 0;
    return ((double)reader->finished_bytes + share * (double)reader->file_bytes) /
           (double)reader->list.file_bytes;
}

static enum adamem_status open_reader(struct adm_input *input, struct adamem_source *source,
                                      struct adamem_error *error)
{
    struct reader *reader = source->context = calloc(1, sizeof *reader);
    if (!reader) {
        return adm_no_memory(error);
    }
    reader->input = input;
    source->next_work = next_work;
    source->open_block = open_block;
    source->locate = locate;
    ADM_TRY(adm_input_use_blocks(input, source, error));
    struct adm_prefix prefix = {.text = ""};
    if (input->stream) {
        ADM_TRY(adm_stream_peek(input->stream, &prefix, error));
    }
    reader->has_list = !starts_with_header(&prefix);
    return reader->has_list ? adm_kernel_list_read(&reader->list, input, error) : ADAMEM_OK;
}

const struct adm_format adm_accel_sim_format = {
    .name = "accel-sim",
    .recognise = recognise,
    .open = open_reader,
    .close = close_reader,
    .progress = progress,
};
