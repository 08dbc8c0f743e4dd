#include "transcript.h"

#include "support/bits.h"
#include "support/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void put(struct transcript *out, const char *format, ...) ADM_PRINTF(2, 3);
static void put(struct transcript *out, const char *format, ...)
{
    if (out->length < sizeof out->text) {
        va_list arguments;
        va_start(arguments, format);
        out->length += (size_t)vsnprintf(out->text + out->length, sizeof out->text - out->length,
                                         format, arguments);
        va_end(arguments);
    }
}

static void on_warning(void *context, const char *kind, const char *message)
{
    struct transcript *out = context;
    size_t used = strlen(out->warnings);
    (void)message;
    (void)snprintf(out->warnings + used, sizeof out->warnings - used, "%s ", kind);
}

static enum adamem_status read_stream(const struct adamem_source *source,
                                      const struct adamem_work *work, uint32_t stream,
                                      struct transcript *out)
{
    for (;;) {
        struct adamem_access access = {.size = sizeof access};
        uint64_t time = 0;
        ADM_TRY(
            work->stream_count > 0
                ? source->next_stream_access(source->context, stream, &access, &time, &out->error)
                : source->next_access(source->context, &access, &time, &out->error));
        out->ops[access.op]++;
        out->entry = access.entry;
        out->digest = adm_mix(out->digest + access.address + access.sm + time);
        put(out, "%c%" PRIx64 "/%u", "RWAD"[access.op], access.address, access.bytes);
        if (access.sm != 0) {
            put(out, "#%u", access.sm);
        }
        if (access.site != 0) {
            put(out, "!%" PRIx64, access.site);
        }
        bool cycles = work->stream_count == 0 || work->stream_cycles;
        put(out, time == 0 ? " " : cycles ? "@%" PRIu64 " " : "@%" PRIu64 "ps ", time);
    }
}

static enum adamem_status read_streams(const struct adamem_source *source,
                                       const struct adamem_work *work, struct transcript *out)
{
    enum adamem_status status = read_stream(source, work, 0, out);
    for (uint32_t stream = 1; stream < work->stream_count && status == ADAMEM_END; stream++) {
        put(out, "| ");
        status = read_stream(source, work, stream, out);
    }
    return status;
}

static void put_instruction(const struct adamem_instruction *instruction, struct transcript *out)
{
    const struct adamem_operation *operation = instruction->operation;
    bool listed = instruction->stride == ADAMEM_STRIDE_LIST;
    out->ops[operation->op]++;
    out->shared += operation->space == ADAMEM_SPACE_SHARED;
    put(out, "%s:%x:%" PRIx64, operation->text, instruction->mask,
        listed ? instruction->at.lanes[1] : instruction->at.base + (uint64_t)instruction->stride);
    if (operation->destination_count > 0) {
        put(out, ">%u", operation->destination);
    }
    for (uint32_t i = 0; i < operation->source_count; i++) {
        put(out, "<%u", operation->sources[i]);
    }
    put(out, " ");
}

static enum adamem_status read_warp(const struct adamem_source *source, void *block, uint32_t warp,
                                    struct transcript *out)
{
    for (bool first = true;; first = false) {
        struct adamem_batch batch = {.size = sizeof batch};
        enum adamem_status status =
            source->next_batch(source->context, block, warp, &batch, &out->error);
        if (first && batch.count > 0) {
            put(out, "w%u: ", warp);
        }
        for (uint32_t i = 0; i < batch.count; i++) {
            put_instruction(&batch.instructions[i], out);
        }
        if (status != ADAMEM_OK || batch.count == 0 || batch.last) {
            return status;
        }
    }
}

static enum adamem_status read_kernel(const struct adamem_source *source,
                                      const struct adamem_work *work, struct transcript *out)
{
    uint32_t threads = work->block[0] * work->block[1] * work->block[2];
    put(out, "%s<%u,%u> ", work->name, work->grid[0], threads);
    enum adamem_status status;
    struct adamem_block block = {.size = sizeof block};
    while ((status = source->open_block(source->context, &block, &out->error)) == ADAMEM_OK) {
        put(out, "[%u] ", block.index[0]);
        for (uint32_t warp = 0; status == ADAMEM_OK && warp * ADAMEM_LANES < threads; warp++) {
            status = read_warp(source, block.handle, warp, out);
        }
        source->close_block(source->context, block.handle);
        if (status != ADAMEM_OK) {
            break;
        }
    }
    return status;
}

void transcribe(const char *name, const void *data, size_t bytes,
                struct adamem_input_options options, struct transcript *out)
{
    struct adamem_input *input;
    *out = (struct transcript){0};
    options.size = sizeof options;
    options.on_warning = on_warning;
    options.context = out;
    out->status = bytes == SIZE_MAX
                      ? adamem_input_open(name, &options, &input, &out->error)
                      : adamem_input_open_memory(name, data, bytes, &options, &input, &out->error);
    if (out->status != ADAMEM_OK) {
        return;
    }
    (void)snprintf(out->format, sizeof out->format, "%s", adamem_input_format(input));
    const struct adamem_source *source = adamem_input_source(input);
    do {
        struct adamem_work work = {.size = sizeof work};
        out->status = source->next_work(source->context, &work, &out->error);
        if (out->status != ADAMEM_OK) {
            break;
        }
        out->works++;
        out->max_in_flight = work.max_in_flight;
        out->status = work.kind == ADAMEM_WORK_STREAM ? read_streams(source, &work, out)
                                                      : read_kernel(source, &work, out);
    } while (out->status == ADAMEM_END);
    const char *assumptions = adamem_input_assumptions(input);
    (void)snprintf(out->assumptions, sizeof out->assumptions, "%s", assumptions ? assumptions : "");
    const char *heading;
    for (size_t i = 0; adamem_input_column_at(input, i, &heading); i++) {
        size_t used = strlen(out->columns);
        (void)snprintf(out->columns + used, sizeof out->columns - used, "%s=%s ", heading,
                       adamem_input_column_at(input, i, NULL));
    }
    adamem_input_close(input);
}
