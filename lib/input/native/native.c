/* The native format as a source: how its statements make up kernels, blocks and warps. */
#include "input/native/statement.h"
#include "input/reader/lanes.h"
#include "input/reader/operations.h"
#include "input/reader/reader.h"
#include "support/array.h"
#include "support/bits.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdio.h>

#define SIGNATURE "adamem-trace"
#define VERSION 1
/* Past this many, a kernel's lines share their operations, so that memory stays bounded. */
#define MAX_DISTINCT_LINES 4096
#define MAX_TEXT_BYTES 80

struct reader {
    struct adm_input *input;
    struct adm_stream *stream;
    adm_arrays arrays;
    struct adm_operations operations;

    /* One line of look-ahead; `text` is NULL once it is taken. */
    bool has_statement; /* `text` has been parsed */
    struct adm_statement statement;
    const char *text;

    struct adamem_work kernel; /* or a copy */
    uint64_t work_line;
    char name[ADM_MAX_NAME_BYTES + 1];
    uint32_t warp_count;
    uint32_t next_index[3];
    uint64_t blocks_read;
    bool warned; /* of an address that wraps */
};

/* The warps of the block that is being read. */
struct warps {
    uint64_t seen;
    uint32_t present;
    uint32_t lanes; /* that have a thread in the present one */
};

static enum adm_match recognise(const struct adm_prefix *prefix,
                                const struct adamem_input_options *options)
{
    (void)options;
    const char *end = prefix->text + prefix->bytes;
    for (const char *at = prefix->text; at < end; at++) {
        at = adm_skip_blanks(at);
        if (*at != '\n' && *at != '#') {
            return adm_scan_text(at, SIGNATURE) ? ADM_MATCH_CERTAIN : ADM_MATCH_NO;
        }
        at = memchr(at, '\n', (size_t)(end - at));
    }
    return ADM_MATCH_NO;
}

/* Sees to it that `text` is the next line that has more than a comment. */
static enum adamem_status peek_text(struct reader *reader, struct adamem_error *error)
{
    while (!reader->text || *reader->text == '\0') {
        struct adm_text_line line;
        reader->text = NULL;
        ADM_TRY(adm_stream_line(reader->stream, &line, error));
        line.text[adm_trimmed_length(line.text, strcspn(line.text, "#"))] = '\0';
        reader->text = adm_skip_blanks(line.text);
    }
    return ADAMEM_OK;
}

/* The same for `statement`. */
static enum adamem_status peek(struct reader *reader, struct adamem_error *error)
{
    if (!reader->has_statement) {
        ADM_TRY(peek_text(reader, error));
        ADM_TRY(adm_statement_parse(reader->stream, reader->text, &reader->arrays,
                                    &reader->statement, error));
        reader->has_statement = true;
    }
    return ADAMEM_OK;
}

/* Moves past the line that was peeked at. Its statement lasts until the next is parsed. */
static void take(struct reader *reader)
{
    reader->text = NULL;
    reader->has_statement = false;
}

/* ---- Kernels ---- */

static enum adamem_status add_array(struct reader *reader, struct adamem_error *error)
{
    adm_arrays *arrays = &reader->arrays;
    if (arrays->count == ADM_MAX_ARRAYS) {
        return adm_stream_fail(reader->stream, error, "more arrays than the limit of %d",
                               ADM_MAX_ARRAYS);
    }
    struct adamem_range array = reader->statement.range;
    array.name = adm_arena_copy(&reader->input->memory, reader->statement.name);
    if (!array.name || !adm_array_add(arrays, array)) {
        return adm_no_memory(error);
    }
    take(reader);
    return ADAMEM_OK;
}

/* Takes declarations of arrays, and peeks at what follows them. */
static enum adamem_status take_arrays(struct reader *reader, struct adamem_error *error)
{
    for (;;) {
        ADM_TRY(peek(reader, error));
        if (reader->statement.kind != ADM_STATEMENT_ARRAY) {
            return ADAMEM_OK;
        }
        ADM_TRY(add_array(reader, error));
    }
}

static uint64_t thread_count(const struct adamem_work *kernel)
{
    return adm_min((uint64_t)kernel->block[0] * kernel->block[1], UINT32_MAX) * kernel->block[2];
}

static enum adamem_status start_kernel(struct reader *reader, struct adamem_error *error)
{
    reader->kernel = reader->statement.kernel;
    memcpy(reader->name, reader->statement.name, sizeof reader->name);
    take(reader);
    uint64_t warp_count = adm_divide_up(thread_count(&reader->kernel), ADAMEM_LANES);
    if (warp_count > ADM_MAX_BLOCK_WARPS) {
        return adm_stream_fail(reader->stream, error, "more threads than the limit of %d a block",
                               ADM_MAX_BLOCK_WARPS * ADAMEM_LANES);
    }
    reader->warp_count = (uint32_t)warp_count;
    reader->blocks_read = 0;
    memset(reader->next_index, 0, sizeof reader->next_index);
    adm_operations_clear(&reader->operations);
    enum adamem_status status = take_arrays(reader, error);
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

/* ADAMEM_END where the kernel's blocks end. */
static enum adamem_status peek_in_kernel(struct reader *reader, struct adamem_error *error)
{
    ADM_TRY(peek(reader, error));
    return reader->statement.kind >= ADM_STATEMENT_BLOCK ? ADAMEM_OK : ADAMEM_END;
}

/* Counts instructions without parsing them. ADAMEM_END at a statement of `kind` or an earlier one.
 */
static enum adamem_status skip_until(struct reader *reader, enum adm_statement_kind kind,
                                     uint64_t *instructions, struct adamem_error *error)
{
    for (;; take(reader)) {
        ADM_TRY(peek_text(reader, error));
        enum adm_statement_kind found = adm_statement_kind_of(reader->text);
        if (found <= kind) {
            return ADAMEM_END;
        }
        *instructions += found == ADM_STATEMENT_INSTRUCTION;
    }
}

static enum adamem_status find_work(struct reader *reader, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct adm_input *input = reader->input;
    const struct adm_statement *statement = &reader->statement;
    for (;;) {
        if (reader->kernel.grid[0] > 0) { /* what is left of the last kernel */
            enum adamem_status status =
                skip_until(reader, ADM_STATEMENT_KERNEL, &(uint64_t){0}, error);
            ADM_TRY(status == ADAMEM_END ? ADAMEM_OK : status);
        }
        ADM_TRY(take_arrays(reader, error));
        reader->work_line = reader->stream->line;
        if (statement->kind == ADM_STATEMENT_COPY) {
            take(reader);
            memcpy(reader->name, "copy", sizeof "copy");
            reader->kernel = (struct adamem_work){.kind = ADAMEM_WORK_COPY,
                                                  .address = statement->range.address,
                                                  .bytes = statement->range.bytes};
            break;
        }
        if (statement->kind != ADM_STATEMENT_KERNEL) {
            return adm_stream_fail(reader->stream, error,
                                   "this needs a \"kernel NAME\" before it; an array or a copy "
                                   "after a kernel's first instruction ends that kernel");
        }
        ADM_TRY(start_kernel(reader, error));
        if (adm_input_selects(input, input->kernels_seen + 1, reader->name)) {
            reader->kernel.flags = ADAMEM_WORK_CONCURRENT;
            reader->kernel.ranges = reader->arrays.items;
            reader->kernel.range_count = reader->arrays.count;
            break;
        }
    }
    reader->kernel.name = reader->name;
    reader->kernel.size = work->size;
    *work = reader->kernel;
    return ADAMEM_OK;
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct reader *reader = context;
    enum adamem_status status = find_work(reader, work, error);
    if (status == ADAMEM_END && reader->input->kernels_seen == 0) {
        return adm_stream_fail(reader->stream, error, "the file ends without a kernel");
    }
    return status == ADAMEM_END ? adm_input_end(reader->input) : status;
}

/* ---- Blocks and warps ---- */

static enum adamem_status start_block(struct reader *reader, uint32_t index[3],
                                      struct adamem_error *error)
{
    const struct adm_statement *statement = &reader->statement;
    const uint32_t *grid = reader->kernel.grid;
    uint32_t *next = reader->next_index;
    bool stated = statement->kind == ADM_STATEMENT_BLOCK;
    memcpy(index, stated && statement->has_index ? statement->index : next, 3 * sizeof *index);
    if (stated) {
        take(reader);
    }
    if (index[0] >= grid[0] || index[1] >= grid[1] || index[2] >= grid[2]) {
        return adm_stream_fail(reader->stream, error,
                               "the block is outside the kernel's grid=%" PRIu32 ",%" PRIu32
                               ",%" PRIu32,
                               grid[0], grid[1], grid[2]);
    }
    next[0] = (index[0] + 1) % grid[0];
    next[1] = (index[1] + (next[0] == 0)) % grid[1];
    next[2] = index[2] + (next[0] == 0 && next[1] == 0);
    reader->blocks_read++;
    return ADAMEM_OK;
}

static enum adamem_status start_warp(struct reader *reader, struct warps *warps,
                                     struct adamem_error *error)
{
    const struct adm_statement *statement = &reader->statement;
    uint32_t warp = warps->seen ? warps->present + 1 : 0;
    if (statement->kind == ADM_STATEMENT_WARP) {
        warp = statement->has_index ? statement->index[0] : warp;
        take(reader);
    }
    uint64_t threads = thread_count(&reader->kernel);
    if (warp >= reader->warp_count) {
        return adm_stream_fail(reader->stream, error,
                               "warp %" PRIu32 " is beyond the kernel's threads=%" PRIu64, warp,
                               threads);
    }
    if (warps->seen >> warp & 1) {
        return adm_stream_fail(reader->stream, error,
                               "warp %" PRIu32 " appears twice in this block", warp);
    }
    warps->seen |= UINT64_C(1) << warp;
    warps->present = warp;
    warps->lanes = (uint32_t)adm_low_bits((uint32_t)threads - warp * ADAMEM_LANES);
    return adm_blocks_warp(reader->input->blocks, warp, error);
}

static enum adamem_status add_instruction(struct reader *reader, uint32_t lanes,
                                          struct adamem_error *error)
{
    struct adm_statement *statement = &reader->statement;
    char text[MAX_TEXT_BYTES + 1];
    statement->operation.text = statement->name;
    if (!statement->has_pc && reader->operations.count < MAX_DISTINCT_LINES &&
        reader->stream->line <= UINT32_MAX) {
        (void)snprintf(text, sizeof text, "%s", reader->text);
        statement->operation.text = text;
        statement->operation.line = (uint32_t)reader->stream->line;
    }
    take(reader);
    statement->instruction.mask &= lanes;
    if (!reader->warned && !adm_lanes_lie_within(&statement->instruction, 0, ADM_WRAPPED_ADDRESS)) {
        reader->warned = true;
        adm_warn(reader->input, reader->stream, "wrapped-address", "%s " ADM_WRAPPED_WARNING,
                 statement->name);
    }
    enum adamem_status status = adm_operations_intern(&reader->operations, &statement->operation,
                                                      &statement->instruction.operation, error);
    statement->operation.text = NULL;
    return status == ADAMEM_OK
               ? adm_blocks_add(reader->input->blocks, &statement->instruction, 1, error)
               : status;
}

static enum adamem_status read_warps(struct reader *reader, struct adamem_error *error)
{
    for (struct warps warps = {0};;) {
        ADM_TRY(peek_in_kernel(reader, error));
        if (reader->statement.kind == ADM_STATEMENT_BLOCK) {
            return ADAMEM_END;
        }
        if (reader->statement.kind == ADM_STATEMENT_WARP || warps.seen == 0) {
            ADM_TRY(start_warp(reader, &warps, error));
        } else {
            ADM_TRY(adm_stream_locate(reader->stream, add_instruction(reader, warps.lanes, error),
                                      error));
        }
    }
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct reader *reader = context;
    const uint32_t *grid = reader->kernel.grid;
    enum adamem_status status = peek_in_kernel(reader, error);
    if (status == ADAMEM_END && reader->blocks_read > 0 &&
        reader->blocks_read / grid[0] / grid[1] < grid[2]) {
        adm_warn(reader->input, reader->stream, "missing-blocks",
                 "kernel %s has fewer blocks than its grid; only those that are written run",
                 reader->name);
    }
    ADM_TRY(status);
    ADM_TRY(start_block(reader, block->index, error));
    ADM_TRY(adm_blocks_begin(reader->input->blocks, reader->warp_count, block, error));
    status = block->skip ? skip_until(reader, ADM_STATEMENT_BLOCK, &block->instructions, error)
                         : read_warps(reader, error);
    return status == ADAMEM_END ? adm_blocks_end(reader->input->blocks, error) : status;
}

/* ---- The format ---- */

static void locate(void *context, char *text, size_t capacity)
{
    const struct reader *reader = context;
    struct adm_stream start = {.name = reader->stream->name, .line = reader->work_line};
    adm_stream_place(&start, text, capacity);
}

static enum adamem_status read_signature(struct reader *reader, struct adamem_error *error)
{
    uint64_t version = 0;
    enum adamem_status status = peek_text(reader, error);
    if (status != ADAMEM_OK && status != ADAMEM_END) {
        return status;
    }
    if (status == ADAMEM_END ||
        !adm_at_line_end(adm_scan_decimal(adm_scan_text(reader->text, SIGNATURE), &version))) {
        return adm_stream_fail(reader->stream, error, "expected \"" SIGNATURE " %d\" first",
                               VERSION);
    }
    if (version != VERSION) {
        return adm_stream_fail(reader->stream, error,
                               "this is version %" PRIu64 " of the format, and only %d is known",
                               version, VERSION);
    }
    take(reader);
    return ADAMEM_OK;
}

static enum adamem_status open_reader(struct adm_input *input, struct adamem_source *source,
                                      struct adamem_error *error)
{
    struct reader *reader = calloc(1, sizeof *reader);
    *source = (struct adamem_source){
        .size = sizeof *source,
        .context = reader,
        .next_work = next_work,
        .open_block = open_block,
        .locate = locate,
    };
    if (!reader) {
        return adm_no_memory(error);
    }
    reader->input = input;
    reader->stream = input->stream;
    ADM_TRY(adm_input_use_blocks(input, source, error));
    return read_signature(reader, error);
}

static void close_reader(void *context)
{
    struct reader *reader = context;
    free(reader->arrays.items);
    adm_operations_clear(&reader->operations);
    free(reader);
}

const struct adm_format adm_native_format = {
    .name = "native",
    .recognise = recognise,
    .open = open_reader,
    .close = close_reader,
};
