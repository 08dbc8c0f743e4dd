/*
 * Logs of NVBit's mem_trace tool. Their warps and kernels are interleaved, so the whole log goes
 * through the sorter first. They have no registers, so dependencies are made up as blocks open.
 */
#include "input/nvbit/nvbit.h"

#include "input/reader/lanes.h"
#include "input/reader/operations.h"
#include "input/reader/reader.h"
#include "input/reader/sorter.h"
#include "input/sass/opcodes.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    USUAL_LOADS_IN_FLIGHT = 4,
    MAX_LOADS_IN_FLIGHT = 128,
    MAX_OPCODE_BYTES = 128,
    RECOGNISED_LINE_BYTES = 8192
};

enum warning { WARN_WRAPPED = 1, WARN_GENERIC = 2, WARN_WARPS = 4 };

struct reader {
    struct adm_input *input;
    struct adm_nvbit_launches launches;
    struct adm_sorter *sorter;
    struct adm_operations opcodes; /* of the whole log, without registers */
    struct adm_operations wired;   /* of this kernel, with them */
    size_t next_kernel;
    const struct adm_nvbit_launch *accesses; /* of this kernel, or NULL */
    struct adm_stream place; /* where it starts, for messages: the sorter keeps no line numbers */
    uint32_t warp_count;
    uint32_t loads_in_flight;
    uint32_t warned;
    bool numbered; /* it is of NVBit 1.5 or later */
    uint64_t foreign_lines;
    char name[48];
    char assumptions[400];
};

static bool first_time(struct reader *reader, enum warning warning)
{
    bool first = (reader->warned & warning) == 0;
    reader->warned |= warning;
    return first;
}

/* ---- Reading the log ---- */

/*
 * Inactive lanes print as 0, and so does offset 0 of shared memory. Lane 0 is taken to be there if
 * its neighbours point to it, or if no other lane is active, since a record has at least one.
 */
static uint32_t active_lanes(const uint64_t *lanes, const struct adm_sass *sass)
{
    uint32_t mask = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        mask |= (uint32_t)(lanes[lane] != 0) << lane;
    }
    bool starts_at_0 = sass->operation.space == ADAMEM_SPACE_SHARED && lanes[1] != 0 &&
                       (lanes[1] == sass->operation.bytes || lanes[2] == 2 * lanes[1]);
    mask &= sass->addressed ? sass->lanes : UINT32_MAX;
    return mask | (mask == 0 || starts_at_0);
}

/* Evenly spaced lanes take a tenth of the room in the sorter. */
static void set_addresses(struct adamem_instruction *instruction, const uint64_t *lanes)
{
    uint64_t stride = lanes[1] - lanes[0];
    bool even = instruction->mask == UINT32_MAX && stride <= INT32_MAX;
    for (uint32_t lane = 2; even && lane < ADAMEM_LANES; lane++) {
        even = lanes[lane] - lanes[lane - 1] == stride;
    }
    instruction->stride = even ? (int32_t)stride : ADAMEM_STRIDE_LIST;
    if (even) {
        instruction->at.base = lanes[0];
    } else {
        instruction->at.lanes = lanes;
    }
}

static void warn_of_opcode(struct reader *reader, const struct adm_sass *sass, const char *opcode)
{
    struct adm_input *input = reader->input;
    if (!sass->known || sass->bulk) {
        adm_unmodelled_add(&input->unknown_opcodes, input->stream, opcode, true);
    } else if (sass->cache_control && !sass->addressed) {
        adm_unmodelled_add(&input->cache_controls, input->stream, opcode, true);
    }
    if (sass->generic && first_time(reader, WARN_GENERIC)) {
        adm_warn(input, input->stream, "generic-address",
                 "%s is taken as global, as the log does not say where shared and local memory lie",
                 opcode);
    }
}

static enum adamem_status add_access(struct reader *reader, struct adm_nvbit_line *line,
                                     uint32_t kernel, struct adamem_error *error)
{
    char opcode[MAX_OPCODE_BYTES];
    struct adm_sass sass;
    size_t length = (size_t)adm_min(line->text_length, sizeof opcode - 1);
    memcpy(opcode, line->text, length);
    opcode[length] = '\0';
    adm_sass_decode(opcode, length, &sass);
    warn_of_opcode(reader, &sass, opcode);

    struct adamem_operation *operation = &sass.operation;
    struct adamem_instruction instruction = {.mask = active_lanes(line->lanes, &sass)};
    uint64_t bits = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        bits |= line->lanes[lane];
        line->lanes[lane] &=
            operation->space == ADAMEM_SPACE_GLOBAL ? UINT64_MAX : ADM_WINDOW_BYTES - 1;
    }
    if ((operation->flags & ADAMEM_OPERATION_ASYNC) != 0 && adm_is_shared_offset(bits)) {
        return ADAMEM_OK; /* the shared half of an LDGSTS, whose global half is the instruction */
    }
    if (sass.addressed) {
        set_addresses(&instruction, line->lanes);
    } else {
        *operation = (struct adamem_operation){.size = sizeof *operation};
    }
    operation->flags = 0; /* the log does not show where a warp waits for its copies */
    operation->pc = line->pc;
    operation->text = opcode;
    if (bits >= ADM_WRAPPED_ADDRESS && first_time(reader, WARN_WRAPPED)) {
        adm_warn(reader->input, reader->input->stream, "wrapped-address", "%s " ADM_WRAPPED_WARNING,
                 opcode);
    }
    struct adm_warp_key key = {kernel, {line->cta[0], line->cta[1], line->cta[2]}, line->slot};
    bool wide = sass.lane_bytes > operation->bytes;
    for (uint32_t half = 0; half <= wide; half++) {
        uint64_t lanes[ADAMEM_LANES];
        struct adamem_instruction part =
            wide ? adm_lanes_half(&instruction, half, lanes) : instruction;
        ADM_TRY(adm_operations_intern(&reader->opcodes, operation, &part.operation, error));
        ADM_TRY(adm_sorter_add(reader->sorter, &key, &part, error));
        operation->flags = ADAMEM_OPERATION_UNCOUNTED;
    }
    return ADAMEM_OK;
}

static enum adamem_status read_line(struct reader *reader, const struct adm_text_line *text,
                                    struct adamem_error *error)
{
    struct adm_nvbit_line line;
    const char *problem = adm_nvbit_parse(text->text, reader->numbered, &line);
    if (problem != NULL) {
        return adm_fail(error, ADAMEM_INVALID, "%s", problem);
    }
    if (line.kind == ADM_NVBIT_FOREIGN) {
        reader->foreign_lines += text->length > 0;
        return ADAMEM_OK;
    }
    reader->numbered |= line.numbered;
    uint32_t kernel = 0;
    ADM_TRY(adm_nvbit_launches_add(&reader->launches, &line, reader->input->stream->line, &kernel,
                                   error));
    return line.kind == ADM_NVBIT_ACCESS ? add_access(reader, &line, kernel, error) : ADAMEM_OK;
}

static enum adamem_status read_log(struct reader *reader, struct adamem_error *error)
{
    struct adm_stream *stream = reader->input->stream;
    struct adm_text_line text;
    enum adamem_status status;
    while ((status = adm_stream_line(stream, &text, error)) == ADAMEM_OK) {
        ADM_TRY(adm_stream_locate(stream, read_line(reader, &text, error), error));
    }
    if (status != ADAMEM_END) {
        return status;
    }
    size_t used = strlen(reader->assumptions);
    if (reader->foreign_lines > 0) {
        (void)snprintf(reader->assumptions + used, sizeof reader->assumptions - used,
                       " Lines of other output that were skipped: %" PRIu64 ".",
                       reader->foreign_lines);
    }
    ADM_TRY(adm_nvbit_launches_pair(&reader->launches, error));
    if (reader->launches.kernel_count == 0) {
        return adm_stream_fail(stream, error, "the log ends without a record of NVBit's mem_trace");
    }
    if (reader->launches.with_accesses == 0) {
        adm_warn(reader->input, stream, "no-accesses",
                 "the log has launches, but no access was read from it");
    }
    return adm_sorter_finish(reader->sorter, error);
}

/* ---- Kernels and blocks ---- */

/* Drops what the sorter holds of kernels that were not selected or not run to their end. */
static enum adamem_status skip_to(struct reader *reader, uint32_t kernel,
                                  struct adamem_error *error)
{
    const struct adm_warp_key *key;
    while ((key = adm_sorter_peek(reader->sorter)) != NULL && key->kernel < kernel) {
        struct adamem_instruction dropped;
        ADM_TRY(adm_sorter_take(reader->sorter, &dropped, error));
    }
    return ADAMEM_OK;
}

static void describe_kernel(const struct adm_nvbit_kernel *kernel, struct adamem_work *work)
{
    struct adm_nvbit_shape shape = {.block = {ADAMEM_LANES, 1, 1}};
    if (kernel->launch != NULL) {
        shape = kernel->launch->shape;
    } else {
        memcpy(shape.grid, kernel->accesses->extent, sizeof shape.grid);
        shape.block[0] *= kernel->accesses->warps;
    }
    work->kind = ADAMEM_WORK_KERNEL;
    work->flags = ADAMEM_WORK_CONCURRENT;
    memcpy(work->grid, shape.grid, sizeof work->grid);
    memcpy(work->block, shape.block, sizeof work->block);
    work->registers = shape.registers;
    work->shared_bytes = shape.shared_bytes;
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct reader *reader = context;
    ADM_TRY(reader->launches.kernels == NULL ? read_log(reader, error) : ADAMEM_OK);
    adm_operations_clear(&reader->wired);
    while (reader->next_kernel < reader->launches.kernel_count) {
        const struct adm_nvbit_kernel *kernel = &reader->launches.kernels[reader->next_kernel++];
        const char *name = kernel->launch != NULL ? kernel->launch->name : reader->name;
        if (kernel->launch == NULL) {
            (void)snprintf(reader->name, sizeof reader->name, "launch %" PRIu64,
                           kernel->accesses->id);
        }
        if (adm_input_selects(reader->input, reader->next_kernel, name)) {
            describe_kernel(kernel, work);
            work->name = name;
            reader->accesses = kernel->accesses;
            reader->place.line = kernel->position;
            if (kernel->launch && kernel->accesses &&
                !adm_nvbit_fits_grid(kernel->launch, kernel->accesses)) {
                adm_warn(reader->input, &reader->place, "beyond-grid",
                         "%s has accesses from blocks outside its grid, which run too", name);
            }
            reader->warp_count = (uint32_t)adm_divide_up(
                (uint64_t)work->block[0] * work->block[1] * work->block[2], ADAMEM_LANES);
            return kernel->accesses != NULL ? skip_to(reader, kernel->accesses->kernel, error)
                                            : ADAMEM_OK;
        }
    }
    return adm_input_end(reader->input);
}

/*
 * Loads take `loads_in_flight` registers in turn, and each waits for the last to use its register.
 * Whatever writes memory waits for the loads before it. `loads` counts those since the last write.
 */
static void wire(struct adamem_operation *operation, uint32_t loads_in_flight, uint64_t *loads)
{
    if (operation->unit != ADAMEM_UNIT_MEMORY) {
        return;
    }
    if (operation->op != ADAMEM_OP_LOAD) {
        uint64_t awaited = adm_min(*loads, adm_min(loads_in_flight, ADAMEM_MAX_SOURCES));
        for (uint64_t load = *loads - awaited; load < *loads; load++) {
            adm_operation_add_sources(operation, (uint32_t)(load % loads_in_flight), 1);
        }
        *loads = 0;
    }
    if (operation->op == ADAMEM_OP_LOAD || operation->op == ADAMEM_OP_ATOMIC) {
        operation->destination = (uint8_t)(*loads % loads_in_flight);
        operation->destination_count = 1;
        adm_operation_add_sources(operation, operation->destination, *loads >= loads_in_flight);
        ++*loads;
    }
}

static bool is_next(const struct reader *reader, const struct adm_warp_key *block, bool same_warp)
{
    const struct adm_warp_key *key = adm_sorter_peek(reader->sorter);
    return key != NULL && key->kernel == block->kernel &&
           memcmp(key->block, block->block, sizeof key->block) == 0 &&
           (!same_warp || key->warp == block->warp);
}

static enum adamem_status add_warp(struct reader *reader, bool skip, struct adamem_error *error)
{
    struct adm_warp_key key = *adm_sorter_peek(reader->sorter);
    for (uint64_t loads = 0; is_next(reader, &key, true);) {
        struct adamem_instruction instruction;
        ADM_TRY(adm_sorter_take(reader->sorter, &instruction, error));
        if (!skip) {
            struct adamem_operation wired = *instruction.operation;
            wire(&wired, reader->loads_in_flight, &loads);
            ADM_TRY(adm_operations_intern(&reader->wired, &wired, &instruction.operation, error));
        }
        ADM_TRY(adm_blocks_add(reader->input->blocks, &instruction, 1, error));
    }
    return ADAMEM_OK;
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct reader *reader = context;
    const struct adm_warp_key *next = adm_sorter_peek(reader->sorter);
    if (reader->accesses == NULL || next == NULL || next->kernel != reader->accesses->kernel) {
        return ADAMEM_END;
    }
    struct adm_warp_key key = *next;
    memcpy(block->index, key.block, sizeof block->index);
    enum adamem_status status =
        adm_blocks_begin(reader->input->blocks, reader->warp_count, block, error);
    /* Slots become warps in rising order. */
    for (uint32_t warp = 0; status == ADAMEM_OK && is_next(reader, &key, false); warp++) {
        if (warp < reader->warp_count) {
            status = adm_blocks_warp(reader->input->blocks, warp, error);
        } else if (first_time(reader, WARN_WARPS)) {
            adm_warn(reader->input, NULL, "extra-warps",
                     "%s: a block has used more warp slots than it has warps; its last warp "
                     "runs the accesses of the rest",
                     reader->input->name);
        }
        status = status == ADAMEM_OK ? add_warp(reader, block->skip, error) : status;
    }
    status = status == ADAMEM_OK ? adm_blocks_end(reader->input->blocks, error) : status;
    return adm_stream_locate(&reader->place, status, error);
}

static void locate(void *context, char *text, size_t capacity)
{
    adm_stream_place(&((const struct reader *)context)->place, text, capacity);
}

/* ---- The table's entry ---- */

static enum adm_match recognise(const struct adm_prefix *prefix,
                                const struct adamem_input_options *options)
{
    enum adm_match match = ADM_MATCH_NO;
    const char *end = prefix->text + prefix->bytes;
    (void)options;
    for (const char *at = prefix->text; at < end && match != ADM_MATCH_CERTAIN;) {
        char text[RECOGNISED_LINE_BYTES];
        struct adm_nvbit_line line;
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)adm_min((size_t)(newline - at), sizeof text - 1);
        memcpy(text, at, length);
        text[length] = '\0';
        (void)adm_nvbit_parse(text, false, &line);
        if (line.kind != ADM_NVBIT_FOREIGN) {
            match = line.kind == ADM_NVBIT_BANNER ? ADM_MATCH_LIKELY : ADM_MATCH_CERTAIN;
        }
        at = newline + 1;
    }
    return match;
}

static enum adamem_status open_log(struct adm_input *input, struct adamem_source *source,
                                   struct adamem_error *error)
{
    uint32_t loads = input->options.loads_in_flight;
    if (loads > MAX_LOADS_IN_FLIGHT) {
        return adm_fail(error, ADAMEM_INVALID, "%u loads in flight is more than the limit of %d",
                        loads, MAX_LOADS_IN_FLIGHT);
    }
    struct reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        return adm_no_memory(error);
    }
    source->context = reader;
    source->next_work = next_work;
    source->open_block = open_block;
    source->locate = locate;
    reader->input = input;
    reader->place.name = input->name;
    reader->loads_in_flight = loads != 0 ? loads : USUAL_LOADS_IN_FLIGHT;
    (void)snprintf(
        reader->assumptions, sizeof reader->assumptions,
        "The log has no registers, so dependencies are assumed: a warp keeps at most %u "
        "of its loads in flight (--loads-in-flight), and a store or atomic waits for the loads "
        "before it. Arithmetic and barriers take no time.",
        reader->loads_in_flight);
    enum adamem_status status = adm_sorter_create(ADM_SORTER_BYTES, &reader->sorter, error);
    return status == ADAMEM_OK ? adm_input_use_blocks(input, source, error) : status;
}

static void close_log(void *context)
{
    struct reader *reader = context;
    adm_sorter_destroy(reader->sorter);
    adm_operations_clear(&reader->wired);
    adm_operations_clear(&reader->opcodes);
    adm_nvbit_launches_free(&reader->launches);
    free(reader);
}

static const char *assumptions(const void *reader)
{
    return ((const struct reader *)reader)->assumptions;
}

/* Reading takes about as long as simulating. */
static double progress(const void *context)
{
    const struct reader *reader = context;
    return reader->launches.kernels != NULL ? (1 + adm_sorter_progress(reader->sorter)) / 2
                                            : adm_stream_progress(reader->input->stream) / 2;
}

const struct adm_format adm_nvbit_format = {
    .name = "nvbit",
    .recognise = recognise,
    .open = open_log,
    .close = close_log,
    .assumptions = assumptions,
    .progress = progress,
};
