/* The formats without warps, each read as one stream of accesses. */
#include "input/records/record.h"

#include "support/bits.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { WORD_BYTES = 4, TRANSACTION_BYTES = 64 };

struct reader {
    struct adm_input *input;
    adm_record_parse *parse;
    struct adm_record_parser parser;
    enum adm_record_format format;
    enum adamem_entry entry;
    uint32_t default_bytes;
    uint64_t address_mask; /* a DRAM trace asks for the transaction that holds an address */
    uint64_t next_cycle;
    struct adm_record store; /* the second access of the last line, unless its kind is none */
    bool started;
    bool has_accesses;
    uint32_t warned; /* a bit for each kind of record */
    char assumptions[1024];
};

static const char *const entry_names[] = {"l1", "l2", "dram"};

static void warn_once(struct reader *reader, const struct adm_record *record)
{
    if ((reader->warned >> record->kind & 1) != 0) {
        return;
    }
    reader->warned |= 1U << record->kind;
    const struct adm_input *input = reader->input;
    if (record->kind == ADM_RECORD_MAINTENANCE) {
        adm_warn(input, input->stream, "cache-control",
                 "Dinero's copy-back and invalidate records are skipped");
    } else if (record->kind == ADM_RECORD_FOREIGN) {
        adm_warn(input, input->stream, "program-output",
                 "lines that are not trace records, such as this one, are skipped");
    } else if (record->kind == ADM_RECORD_ACCESS) {
        adm_warn(input, input->stream, "unknown-operation",
                 "this operation is taken as a read, as DRAMsim3 takes every word but WRITE, "
                 "write, P_MEM_WR and BOFF");
    }
}

/* Reads on to the next line that holds an access. */
static enum adamem_status next_record(struct reader *reader, struct adm_record *record,
                                      struct adamem_error *error)
{
    struct adm_stream *stream = reader->input->stream;
    for (;;) {
        if (ADM_UNLIKELY(stream->at == stream->end)) {
            ADM_TRY(adm_stream_fill(stream, error));
        }
        *record = (struct adm_record){0};
        stream->line++;
        const char *rest = reader->parse(&reader->parser, stream->at, record);
        if (rest == NULL) {
            adm_record_set_error(&reader->parser, stream->name, stream->line, error);
            return ADAMEM_INVALID;
        }
        stream->at += adm_skip_line(rest) - stream->at;
        if (record->kind == ADM_RECORD_ACCESS || record->kind == ADM_RECORD_AND_STORE) {
            return ADAMEM_OK;
        }
        warn_once(reader, record);
    }
}

static enum adamem_status next_access(void *context, struct adamem_access *access,
                                      uint64_t *earliest_cycle, struct adamem_error *error)
{
    struct reader *reader = context;
    const struct adm_stream *stream = reader->input->stream;
    struct adm_record record;
    if (reader->store.kind != ADM_RECORD_NONE) {
        record = reader->store;
        reader->store.kind = ADM_RECORD_NONE;
    } else {
        enum adamem_status status = next_record(reader, &record, error);
        if (status == ADAMEM_END && !reader->has_accesses) {
            return adm_stream_fail(stream, error, "the input ends without a load or store");
        }
        if (status != ADAMEM_OK) {
            return status;
        }
    }
    reader->has_accesses = true;
    if (record.kind == ADM_RECORD_AND_STORE) {
        reader->store = (struct adm_record){.kind = ADM_RECORD_ACCESS,
                                            .op = ADAMEM_OP_STORE,
                                            .bytes = record.bytes,
                                            .address = record.store_address};
    }
    *earliest_cycle = 0;
    if (reader->format == ADM_FORMAT_DRAMSIM3) {
        *earliest_cycle = adm_max(record.cycle, reader->next_cycle); /* at most one a clock */
        reader->next_cycle = *earliest_cycle + 1;
        if (record.unknown_op) {
            warn_once(reader, &record);
        }
    }
    access->entry = reader->entry;
    access->op = record.op;
    access->address = record.address & reader->address_mask;
    access->bytes = record.bytes != 0 ? record.bytes : reader->default_bytes;
    if (access->address > UINT64_MAX - (access->bytes - 1)) {
        return adm_stream_fail(stream, error, "the access runs past the last 64-bit address");
    }
    if (record.op > ADAMEM_OP_STORE && reader->entry == ADAMEM_ENTRY_DRAM) {
        return adm_stream_fail(stream, error, "atomics act at L2, so give --entry l1 or l2");
    }
    return ADAMEM_OK;
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct reader *reader = context;
    const char *slash = strrchr(reader->input->name, '/');
    const char *name = slash != NULL ? slash + 1 : reader->input->name;
    bool started = reader->started;
    (void)error;
    reader->started = true;
    if (started || !adm_input_selects(reader->input, 1, name)) {
        return adm_input_end(reader->input);
    }
    work->kind = ADAMEM_WORK_STREAM;
    work->name = name;
    work->max_in_flight = reader->input->options.max_in_flight;
    return ADAMEM_OK;
}

static void locate(void *context, char *text, size_t capacity)
{
    adm_stream_place(((const struct reader *)context)->input->stream, text, capacity);
}

static enum adamem_status take_options(struct reader *reader, struct adamem_error *error)
{
    const struct adamem_input_options *options = &reader->input->options;
    bool dram = reader->format == ADM_FORMAT_RAMULATOR || reader->format == ADM_FORMAT_DRAMSIM3;
    size_t entry = dram && options->entry == NULL ? ADAMEM_ENTRY_DRAM : ADAMEM_ENTRY_SM;
    while (options->entry != NULL && strcasecmp(options->entry, entry_names[entry]) != 0) {
        if (++entry == ADM_COUNT(entry_names)) {
            return adm_fail(error, ADAMEM_INVALID, "the entry '%s' is not l1, l2 or dram",
                            options->entry);
        }
    }
    if (options->radix != 0 && options->radix != 10 && options->radix != 16) {
        return adm_fail(error, ADAMEM_INVALID, "the radix %u is not 10 or 16", options->radix);
    }
    if (options->access_bytes > ADM_MAX_RECORD_BYTES) {
        return adm_fail(error, ADAMEM_INVALID, "the access size %u is not 1 to %d bytes",
                        options->access_bytes, ADM_MAX_RECORD_BYTES);
    }
    uint32_t usual_bytes = dram ? TRANSACTION_BYTES : WORD_BYTES;
    uint64_t bytes = options->access_bytes != 0 ? options->access_bytes : usual_bytes;
    reader->entry = (enum adamem_entry)entry;
    reader->parser.radix = options->radix;
    reader->default_bytes = (uint32_t)bytes;
    reader->address_mask = dram && adm_is_power_of_two(bytes) ? 0 - bytes : UINT64_MAX;
    return ADAMEM_OK;
}

static void describe(struct reader *reader, const char *notes)
{
    static const char *const places[] = {"one SM's L1", "the crossbar", "the memory controllers"};
    char in_flight[40] = "as many in flight as fit";
    if (reader->input->options.max_in_flight != 0) {
        (void)snprintf(in_flight, sizeof in_flight, "at most %u in flight",
                       reader->input->options.max_in_flight);
    }
    (void)snprintf(reader->assumptions, sizeof reader->assumptions,
                   "Accesses are independent and enter at %s (--entry), %s (--in-flight), with %u "
                   "bytes where the trace gives no size (--access-bytes).%s",
                   places[reader->entry], in_flight, reader->default_bytes, notes);
}

static enum adamem_status open_records(enum adm_record_format format, adm_record_parse *parse,
                                       const char *notes, struct adm_input *input,
                                       struct adamem_source *source, struct adamem_error *error)
{
    struct reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        return adm_no_memory(error);
    }
    reader->input = input;
    reader->format = format;
    reader->parse = parse;
    source->context = reader;
    source->next_work = next_work;
    source->next_access = next_access;
    source->locate = locate;
    enum adamem_status status = take_options(reader, error);
    describe(reader, notes);
    return status;
}

/* ---- Address lists ---- */

static bool is_named_as_a_list(const char *name)
{
    static const char *const endings[] = {".txt", ".csv", ".tsv"};
    const char *slash = strrchr(name, '/');
    for (const char *at = slash != NULL ? slash : name; (at = strchr(at, '.')) != NULL; at++) {
        for (size_t i = 0; i < ADM_COUNT(endings); i++) {
            if (strncasecmp(at, endings[i], 4) == 0 && (at[4] == '\0' || at[4] == '.')) {
                return true;
            }
        }
    }
    return false;
}

/* "0x1000 R" is a line of both formats, and they enter the model at different levels. */
static enum adamem_status rule_out_ramulator(const struct adm_input *input,
                                             const struct adm_prefix *prefix,
                                             struct adamem_error *error)
{
    if (input->options.format != NULL || input->options.entry != NULL ||
        !adm_is_ramulator_dram(prefix)) {
        return ADAMEM_OK;
    }
    if (is_named_as_a_list(input->name)) {
        adm_warn(input, NULL, "format",
                 "%s: read as an address list because of its name; if it is a Ramulator DRAM "
                 "trace, give --format ramulator",
                 input->name);
        return ADAMEM_OK;
    }
    size_t line = 1;
    const char *at = prefix->text;
    for (; *adm_skip_blanks(at) == '\n'; at = adm_skip_line(at)) {
        line++;
    }
    return adm_fail(error, ADAMEM_INVALID,
                    "%s:%zu: '%.*s' is ambiguous, as it could be an address list, which enters at "
                    "L1, or a Ramulator DRAM trace, which enters at the controllers; give "
                    "--format addresses or --format ramulator",
                    input->name, line, (int)adm_min((size_t)(adm_skip_line(at) - at - 1), 40), at);
}

static enum adamem_status open_addresses(struct adm_input *input, struct adamem_source *source,
                                         struct adamem_error *error)
{
    struct adm_prefix prefix;
    ADM_TRY(open_records(ADM_FORMAT_ADDRESSES, adm_parse_address_row, "", input, source, error));
    ADM_TRY(adm_stream_peek(input->stream, &prefix, error));
    ADM_TRY(rule_out_ramulator(input, &prefix, error));
    struct reader *reader = source->context;
    struct adm_list_layout layout;
    adm_survey_list(&prefix, input->options.radix, &layout);
    if (layout.parser.problem != NULL) {
        adm_record_set_error(&layout.parser, input->name, layout.problem_line, error);
        return ADAMEM_INVALID;
    }
    reader->parser = layout.parser;
    describe(reader, layout.notes);
    for (uint64_t i = 0; i < layout.lines_above_rows; i++) {
        struct adm_line skipped;
        ADM_TRY(adm_stream_line(input->stream, &skipped, error));
    }
    return ADAMEM_OK;
}

/* ---- The table's entries ---- */

static const char *assumptions(const void *reader)
{
    return ((const struct reader *)reader)->assumptions;
}

#define OPENER(name, format, notes)                                                                \
    static enum adamem_status open_##name(struct adm_input *input, struct adamem_source *source,   \
                                          struct adamem_error *error)                              \
    {                                                                                              \
        return open_records(format, adm_parse_##name, notes, input, source, error);                \
    }

#define FORMAT(word, format)                                                                       \
    static enum adm_match recognise_##word(const struct adm_prefix *prefix,                        \
                                           const struct adamem_input_options *options)             \
    {                                                                                              \
        (void)options;                                                                             \
        return adm_record_match(format, prefix);                                                   \
    }                                                                                              \
    const struct adm_format adm_##word##_format = {.name = #word,                                  \
                                                   .recognise = recognise_##word,                  \
                                                   .open = open_##word,                            \
                                                   .close = free,                                  \
                                                   .assumptions = assumptions}

OPENER(ramulator, ADM_FORMAT_RAMULATOR, " Instructions between accesses take no time.")
OPENER(dramsim3, ADM_FORMAT_DRAMSIM3, " The trace's cycles are those of that level's clock.")
OPENER(din, ADM_FORMAT_DIN, " Instruction fetches are skipped.")
OPENER(lackey, ADM_FORMAT_LACKEY, " Instruction fetches are skipped.")

FORMAT(addresses, ADM_FORMAT_ADDRESSES);
FORMAT(ramulator, ADM_FORMAT_RAMULATOR);
FORMAT(dramsim3, ADM_FORMAT_DRAMSIM3);
FORMAT(din, ADM_FORMAT_DIN);
FORMAT(lackey, ADM_FORMAT_LACKEY);
