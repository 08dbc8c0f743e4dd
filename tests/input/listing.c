#include "listing.h"

#include "support/bits.h"
#include "support/error.h"

#include <adamem/page_table.h>

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APPEND(field, ...) append(field, sizeof(field), __VA_ARGS__)

static void append(char *text, size_t capacity, const char *format, ...) ADM_PRINTF(3, 4);

static void append(char *text, size_t capacity, const char *format, ...)
{
    if (text[capacity - 2] == '\0') {
        size_t length = strlen(text);
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(text + length, capacity - length, format, arguments);
        va_end(arguments);
    }
}

static void note_warning(void *context, const char *kind, const char *message)
{
    struct listing *out = context;
    APPEND(out->warnings, "%s%s ", kind, *message ? "" : "?");
    (void)snprintf(out->last_warning, sizeof out->last_warning, "%s", message);
}

static void mix(struct listing *out, uint64_t value)
{
    out->digest = adm_mix(out->digest ^ value);
}

static void list_operation(struct listing *out, const struct adamem_operation *operation)
{
    static const char *const units[] = {"fma",     "alu",        "fp64", "mufu",    "tensor",
                                        "special", "control",    "",     "barrier", "commit",
                                        "wait",    "invalidate", "imad", "shuffle"};
    static const char *const ops[] = {"load", "store", "atomic", "reduce", "fence"};
    static const char *const spaces[] = {"global", "shared", "local"};
    static const char *const scopes[] = {"device", "block", "system"};
    if (operation->destination + operation->destination_count > ADAMEM_REGISTERS ||
        operation->source_count > ADAMEM_MAX_SOURCES || operation->bytes > 16) {
        abort();
    }
    if (operation->unit != ADAMEM_UNIT_MEMORY) {
        APPEND(out->code, "%s", units[operation->unit]);
    } else if (operation->op == ADAMEM_OP_FENCE) {
        APPEND(out->code, "fence.%s", scopes[operation->scope]);
    } else {
        APPEND(out->code, "%s.%s.%u", ops[operation->op], spaces[operation->space],
               operation->bytes);
    }
    APPEND(out->code, "%s%s", operation->flags & ADAMEM_OPERATION_ASYNC ? " async" : "",
           operation->flags & ADAMEM_OPERATION_UNCOUNTED ? " uncounted" : "");
    APPEND(out->code, "%s", operation->flags & ADAMEM_OPERATION_ARRIVE ? " arrive" : "");
    if (operation->barrier || operation->barrier_threads) {
        APPEND(out->code, " #%u/%u", operation->barrier, operation->barrier_threads);
    }
    if (operation->cache || operation->open_groups) {
        APPEND(out->code, " =%u", operation->cache + operation->open_groups);
    }
    if (operation->destination_count > 0) {
        APPEND(out->code, " r%ux%u", operation->destination, operation->destination_count);
    }
    for (uint32_t i = 0; i < operation->source_count; i++) {
        APPEND(out->code, "%s%u", i == 0 ? " <" : ",", operation->sources[i]);
    }
    mix(out, operation->pc << 8 | operation->unit);
    out->operation = *operation;
}

static void list_instruction(struct listing *out, const struct adamem_instruction *instruction)
{
    const struct adamem_operation *operation = instruction->operation;
    list_operation(out, operation);
    if (instruction->mask != UINT32_MAX) {
        APPEND(out->code, " /%" PRIx32, instruction->mask);
    }
    mix(out, instruction->mask);
    bool addressed = operation->unit == ADAMEM_UNIT_MEMORY && operation->op != ADAMEM_OP_FENCE;
    if (addressed && instruction->stride == ADAMEM_STRIDE_LIST) {
        for (uint32_t rest = instruction->mask; rest; rest &= rest - 1) {
            uint64_t address = instruction->at.lanes[adm_lowest_bit(rest)];
            APPEND(out->code, "%s%" PRIx64, rest == instruction->mask ? " @" : ",", address);
            mix(out, address);
        }
    } else if (addressed && instruction->mask != 0) {
        APPEND(out->code, " @%" PRIx64 "%+" PRId32, instruction->at.base, instruction->stride);
        mix(out, instruction->at.base + ((uint64_t)instruction->stride << 48));
    }
    APPEND(out->code, "\n");
    out->instructions++;
}

static enum adamem_status list_block(const struct adamem_source *source,
                                     const struct adamem_block *block, struct listing *out)
{
    const uint32_t *threads = out->kernel.block;
    APPEND(out->outline, "[%u.%u.%u", block->index[0], block->index[1], block->index[2]);
    for (uint32_t warp = 0; warp * ADAMEM_LANES < threads[0] * threads[1] * threads[2]; warp++) {
        uint64_t before = out->instructions;
        for (struct adamem_batch batch = {.count = 1}; batch.count > 0 && !batch.last;) {
            batch = (struct adamem_batch){.size = sizeof batch};
            enum adamem_status status =
                source->next_batch(source->context, block->handle, warp, &batch, &out->error);
            if (status != ADAMEM_OK) {
                return status;
            }
            for (uint32_t i = 0; i < batch.count; i++) {
                list_instruction(out, &batch.instructions[i]);
            }
        }
        APPEND(out->outline, " w%u:%" PRIu64, warp, out->instructions - before);
        mix(out, (uint64_t)block->index[0] << 32 | warp);
    }
    APPEND(out->outline, "]");
    return ADAMEM_OK;
}

static enum adamem_status list_kernel(const struct adamem_source *source,
                                      struct adamem_page_table *pages, struct listing *out)
{
    struct adamem_block blocks[LISTING_RESIDENT_BLOCKS];
    enum adamem_status status = ADAMEM_OK;
    for (size_t opened = 0, closed = 0; status == ADAMEM_OK || closed < opened;) {
        if (status == ADAMEM_OK && opened - closed < LISTING_RESIDENT_BLOCKS) {
            struct adamem_block *block = &blocks[opened % LISTING_RESIDENT_BLOCKS];
            *block = (struct adamem_block){.size = sizeof *block, .pages = pages};
            status = source->open_block(source->context, block, &out->error);
            opened += status == ADAMEM_OK;
            continue;
        }
        const struct adamem_block *oldest = &blocks[closed++ % LISTING_RESIDENT_BLOCKS];
        if (status == ADAMEM_OK || status == ADAMEM_END) {
            enum adamem_status listed = list_block(source, oldest, out);
            status = listed == ADAMEM_OK ? status : listed;
        }
        source->close_block(source->context, oldest->handle);
    }
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

static void list_input(struct adamem_input *input, struct listing *out)
{
    const struct adamem_page_table_desc card = {
        .size = sizeof card, .page_bytes = UINT64_C(2) << 20, .frames = 512};
    struct adamem_page_table *pages = NULL;
    out->status = adamem_page_table_create(&card, &pages, &out->error);
    const struct adamem_source *source = adamem_input_source(input);
    while (out->status == ADAMEM_OK) {
        struct adamem_work work = {.size = sizeof work};
        out->status = source->next_work(source->context, &work, &out->error);
        if (out->status == ADAMEM_OK && work.kind == ADAMEM_WORK_COPY) {
            APPEND(out->outline, "copy:%" PRIx64 "+%" PRIu64 " ", work.address, work.bytes);
        } else if (out->status == ADAMEM_OK && work.kind == ADAMEM_WORK_KERNEL) {
            out->kernel = work;
            APPEND(out->outline, "%s", work.name);
            out->status = list_kernel(source, pages, out);
            APPEND(out->outline, " ");
        }
    }
    out->progress = adamem_input_progress(input);
    adamem_page_table_destroy(pages);
    adamem_input_close(input);
}

static void list_either(const char *path, const void *data, size_t bytes,
                        struct adamem_input_options options, struct listing *out)
{
    *out = (struct listing){0};
    options.size = sizeof options;
    options.on_warning = note_warning;
    options.context = out;
    struct adamem_input *input = NULL;
    out->status = path ? adamem_input_open(path, &options, &input, &out->error)
                       : adamem_input_open_memory("t", data, bytes, &options, &input, &out->error);
    if (out->status == ADAMEM_OK) {
        list_input(input, out);
    }
}

void list_memory(const void *data, size_t bytes, struct adamem_input_options options,
                 struct listing *out)
{
    list_either(NULL, data, bytes, options, out);
}

void list_path(const char *path, struct adamem_input_options options, struct listing *out)
{
    list_either(path, NULL, 0, options, out);
}
