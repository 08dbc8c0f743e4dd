/* The formats without warps as a source: one stream of accesses, or one for each SM. */
#include "input/records/list.h"
#include "input/records/sm_streams.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

/* A list that starts this late has readings of a clock that began long before it. */
#define LATEST_START UINT64_C(1000000000)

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
    uint64_t time_origin;
    struct adm_sm_streams by_sm;
    uint32_t lone_stream;    /* the one that `next_access` has got to */
    struct adm_stream place; /* the line of the access that was last taken from `by_sm` */
    char (*headings)[ADM_WORDS_BYTES];
    char assumptions[2048];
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
    } else if (record->kind == ADM_RECORD_NOT_GLOBAL) {
        adm_warn(input, input->stream, "not-global",
                 "accesses to shared and local memory, such as this one, are skipped");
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

static bool has_column(const struct reader *reader, enum adm_role role)
{
    return reader->parser.columns.places[role] != 0;
}

/* Gives the file's next access, complete and checked. */
static inline enum adamem_status read_access(struct reader *reader, struct adm_record *record,
                                             struct adamem_error *error)
{
    const struct adm_stream *stream = reader->input->stream;
    if (reader->store.kind != ADM_RECORD_NONE) {
        *record = reader->store;
        reader->store.kind = ADM_RECORD_NONE;
    } else {
        enum adamem_status status = next_record(reader, record, error);
        if (status == ADAMEM_END && !reader->has_accesses) {
            return adm_stream_fail(stream, error, "the input ends without a load or store");
        }
        ADM_TRY(status);
    }
    if (!reader->has_accesses) {
        reader->has_accesses = true;
        reader->time_origin = record->time;
    }
    if (record->kind == ADM_RECORD_AND_STORE) {
        reader->store = *record;
        reader->store.kind = ADM_RECORD_ACCESS;
        reader->store.op = ADAMEM_OP_STORE;
        reader->store.address = record->store_address;
    }
    if (record->unknown_op) {
        warn_once(reader, record);
    }
    record->address &= reader->address_mask;
    record->bytes = record->bytes != 0 ? record->bytes : reader->default_bytes;
    if (record->address > UINT64_MAX - (record->bytes - 1)) {
        return adm_stream_fail(stream, error, "the access runs past the last 64-bit address");
    }
    if (record->op > ADAMEM_OP_STORE && reader->entry == ADAMEM_ENTRY_DRAM) {
        return adm_stream_fail(stream, error, "atomics act at L2, so give --entry l1 or l2");
    }
    return ADAMEM_OK;
}

/* In picoseconds if the list has time_ns, and otherwise in cycles. */
static inline uint64_t earliest_time(struct reader *reader, const struct adm_record *record)
{
    if (reader->format == ADM_FORMAT_DRAMSIM3) {
        reader->next_cycle =
            adm_max(record->time, reader->next_cycle) + 1; /* one a clock at most */
        return reader->next_cycle - 1;
    }
    uint64_t origin = reader->time_origin >= LATEST_START ? reader->time_origin : 0;
    uint64_t time = record->time - adm_min(origin, record->time);
    /* What would overflow is still too late for the model, which says so. */
    return has_column(reader, ADM_ROLE_TIME_NS)
               ? adm_min(time, UINT64_MAX / 2000) * 1000 + record->time_ps
               : time;
}

static enum adamem_status next_stream_access(void *context, uint32_t stream,
                                             struct adamem_access *access, uint64_t *earliest,
                                             struct adamem_error *error)
{
    struct reader *reader = context;
    struct adm_record record;
    ADM_TRY(reader->by_sm.count > 0
                ? adm_sm_streams_take(&reader->by_sm, stream, &record, &reader->place.line, error)
                : read_access(reader, &record, error));
    access->entry = reader->entry;
    access->op = record.op;
    access->address = record.address;
    access->bytes = record.bytes;
    access->sm = record.sm;
    access->cache = record.cache;
    access->site = record.pc;
    *earliest = earliest_time(reader, &record);
    return ADAMEM_OK;
}

/* A caller that knows only one stream gets all accesses in it, and no times but cycles. */
static enum adamem_status next_access(void *context, struct adamem_access *access,
                                      uint64_t *earliest_cycle, struct adamem_error *error)
{
    struct reader *reader = context;
    enum adamem_status status;
    do {
        status = next_stream_access(reader, reader->lone_stream, access, earliest_cycle, error);
    } while (status == ADAMEM_END && reader->lone_stream + 1 < reader->by_sm.count &&
             ++reader->lone_stream);
    *earliest_cycle = has_column(reader, ADM_ROLE_TIME_NS) ? 0 : *earliest_cycle;
    return status;
}

/* An SM's first access may be the file's last, so all are read before any runs. */
static enum adamem_status sort_by_sm(struct reader *reader, struct adamem_page_table *pages,
                                     struct adamem_error *error)
{
    const struct adm_stream *stream = reader->input->stream;
    struct adm_record record;
    enum adamem_status status;
    while ((status = read_access(reader, &record, error)) == ADAMEM_OK) {
        reader->time_origin = adm_min(reader->time_origin, record.time);
        status = adm_sm_streams_add(&reader->by_sm, &record, stream->line, error);
        ADM_TRY(status == ADAMEM_OK ? status : adm_stream_locate(stream, status, error));
    }
    if (status != ADAMEM_END) {
        return status;
    }
    status = adm_sm_streams_finish(&reader->by_sm, pages, &reader->place.line, error);
    return adm_stream_locate(&reader->place, status, error);
}

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *error)
{
    struct reader *reader = context;
    const char *name = reader->input->name + adm_folder_length(reader->input->name);
    bool started = reader->started;
    reader->started = true;
    if (started || !adm_input_selects(reader->input, 1, name)) {
        return adm_input_end(reader->input);
    }
    ADM_TRY(has_column(reader, ADM_ROLE_SM) ? sort_by_sm(reader, work->pages, error) : ADAMEM_OK);
    work->kind = ADAMEM_WORK_STREAM;
    work->name = name;
    work->max_in_flight = reader->input->options.max_in_flight;
    work->stream_count =
        (uint32_t)adm_max(reader->by_sm.count, has_column(reader, ADM_ROLE_TIME_NS));
    work->stream_cycles = has_column(reader, ADM_ROLE_CYCLE);
    return ADAMEM_OK;
}

static void locate(void *context, char *text, size_t capacity)
{
    const struct reader *reader = context;
    adm_stream_place(reader->by_sm.count > 0 ? &reader->place : reader->input->stream, text,
                     capacity);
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
        return adm_fail(error, ADAMEM_INVALID, "the access size %u is not " ADM_SIZE_RANGE,
                        options->access_bytes);
    }
    uint32_t usual_bytes = dram ? TRANSACTION_BYTES : WORD_BYTES;
    uint64_t bytes = options->access_bytes != 0 ? options->access_bytes : usual_bytes;
    reader->entry = (enum adamem_entry)entry;
    reader->parser.radix = options->radix;
    reader->default_bytes = (uint32_t)bytes;
    reader->address_mask = dram && adm_is_power_of_two(bytes) ? 0 - bytes : UINT64_MAX;
    return ADAMEM_OK;
}

/* Starts the assumptions, to which the caller may add. */
static struct adm_text describe(struct reader *reader)
{
    static const char *const places[] = {"one SM's L1", "the crossbar", "the memory controllers"};
    bool by_sm = has_column(reader, ADM_ROLE_SM);
    struct adm_text text = adm_text_over(reader->assumptions, sizeof reader->assumptions);
    adm_text_add(&text, "Accesses are independent and enter at %s (--entry), ",
                 by_sm && reader->entry == ADAMEM_ENTRY_SM ? "their SM's L1"
                                                           : places[reader->entry]);
    if (reader->input->options.max_in_flight != 0) {
        adm_text_add(&text, "at most %u in flight", reader->input->options.max_in_flight);
    } else {
        adm_text_add(&text, "as many in flight as fit");
    }
    adm_text_add(&text,
                 " (--in-flight), with %u bytes where the trace gives no size (--access-bytes).%s",
                 reader->default_bytes, by_sm ? " Each SM is a stream of its own." : "");
    return text;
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
    source->next_stream_access = next_stream_access;
    reader->place.name = input->name;
    ADM_TRY(take_options(reader, error));
    struct adm_text text = describe(reader);
    adm_text_add(&text, "%s", notes);
    return ADAMEM_OK;
}

/* ---- Address lists ---- */

static bool is_named_as_a_list(const char *name)
{
    static const char *const endings[] = {".txt", ".csv", ".tsv"};
    for (const char *at = name + adm_folder_length(name); (at = strchr(at, '.')) != NULL; at++) {
        for (size_t i = 0; i < ADM_COUNT(endings); i++) {
            if (strncasecmp(at, endings[i], 4) == 0 && (at[4] == '\0' || at[4] == '.')) {
                return true;
            }
        }
    }
    return false;
}

/* "0x1000 R" and "0x1000 READ 4" are also lines of DRAM traces, which enter at another level. */
static enum adamem_status rule_out_dram_traces(const struct adm_input *input,
                                               const struct adm_prefix *prefix,
                                               struct adamem_error *error)
{
    if (input->options.format != NULL || input->options.columns != NULL) {
        return ADAMEM_OK;
    }
    if (adm_is_dramsim3(prefix)) {
        adm_warn(input, NULL, "format",
                 "%s: read as an address list with sizes in its last column; if those are the "
                 "cycles of a DRAMsim3 trace, give --format dramsim3",
                 input->name);
    }
    if (input->options.entry != NULL || !adm_is_ramulator_dram(prefix)) {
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

/* Lists the columns that were taken, or those that were left, each by its heading or its place. */
static void list_columns(const struct reader *reader, bool taken, struct adm_text *text)
{
    const struct adm_columns *columns = &reader->parser.columns;
    bool first = true;
    for (uint32_t i = 0; i < columns->count; i++) {
        if ((columns->roles[i] != ADM_ROLE_NONE) != taken) {
            continue;
        }
        adm_text_add(text, "%s", !first ? ", " : taken ? " Columns (--columns): " : " Not used: ");
        if (taken) {
            adm_text_add(text, "%s from ", adm_role_name(columns->roles[i]));
        }
        if (reader->headings[i][0] != '\0') {
            adm_text_add_quoted(text, reader->headings[i]);
        } else {
            adm_text_add(text, "column %u", i + 1);
        }
        first = false;
    }
    adm_text_add(text, "%s", first ? "" : ".");
}

static void describe_list(struct reader *reader, const struct adm_list_layout *layout)
{
    struct adm_text text = describe(reader);
    if (layout->title_lines > 0) {
        adm_text_add(&text, " The text up to line %" PRIu64 " is a title.", layout->title_lines);
    }
    if (layout->radix_note != NULL) {
        adm_text_add(&text, " %s", layout->radix_note);
    }
    if (has_column(reader, ADM_ROLE_CYCLE)) {
        adm_text_add(&text, " Cycles are those of that level's clock.");
    }
    list_columns(reader, true, &text);
    list_columns(reader, false, &text);
}

static enum adamem_status open_addresses(struct adm_input *input, struct adamem_source *source,
                                         struct adamem_error *error)
{
    struct adm_prefix prefix;
    ADM_TRY(open_records(ADM_FORMAT_ADDRESSES, adm_parse_address_row, "", input, source, error));
    struct reader *reader = source->context;
    if (input->options.columns != NULL) {
        ADM_TRY(adm_columns_parse(input->options.columns, &reader->parser.columns, error));
    }
    ADM_TRY(adm_stream_peek(input->stream, &prefix, error));
    ADM_TRY(rule_out_dram_traces(input, &prefix, error));
    struct adm_list_layout layout;
    adm_survey_list(&prefix, &reader->parser, &layout);
    if (layout.parser.problem != NULL) {
        adm_record_set_error(&layout.parser, input->name, layout.problem_line, error);
        return ADAMEM_INVALID;
    }
    adm_find_radix(&layout);
    reader->parser = layout.parser;
    if (!(reader->headings = calloc(ADM_MAX_COLUMNS, sizeof *reader->headings))) {
        return adm_no_memory(error);
    }
    for (uint32_t i = 0; i < layout.header.count; i++) {
        struct adm_list_field heading = layout.header.fields[i];
        memcpy(reader->headings[i], heading.text, adm_min(heading.length, ADM_WORDS_BYTES - 1));
    }
    describe_list(reader, &layout);
    while (input->stream->line + 1 < layout.rows.line) {
        struct adm_text_line skipped;
        ADM_TRY(adm_stream_line(input->stream, &skipped, error));
    }
    return ADAMEM_OK;
}

/* ---- The table's entries ---- */

static void close_reader(void *context)
{
    struct reader *reader = context;
    adm_sm_streams_free(&reader->by_sm);
    free(reader->headings);
    free(reader);
}

static const char *assumptions(const void *reader)
{
    return ((const struct reader *)reader)->assumptions;
}

static const char *column_at(const void *context, size_t index, const char **heading)
{
    const struct reader *reader = context;
    if (index >= reader->parser.columns.count) {
        return NULL;
    }
    *heading = reader->headings[index];
    return adm_role_name(reader->parser.columns.roles[index]);
}

/* Sorting by SM is about a fifth of the work. */
static double progress(const void *context)
{
    const struct reader *reader = context;
    if (reader->by_sm.count > 0) {
        return (1 + 4 * (double)reader->by_sm.taken / (double)reader->by_sm.added) / 5;
    }
    return adm_stream_progress(reader->input->stream) / (has_column(reader, ADM_ROLE_SM) ? 5 : 1);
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
                                                   .close = close_reader,                          \
                                                   .progress = progress,                           \
                                                   .column_at = column_at,                         \
                                                   .assumptions = assumptions}

OPENER(ramulator, ADM_FORMAT_RAMULATOR, " Instructions between accesses take no time.")
OPENER(dramsim3, ADM_FORMAT_DRAMSIM3, " The trace's cycles are those of that level's clock.")
OPENER(din, ADM_FORMAT_DIN, " Instruction fetches are skipped.")
OPENER(lackey, ADM_FORMAT_LACKEY, " Instruction fetches are skipped.")
OPENER(pinatrace, ADM_FORMAT_PINATRACE, "")

FORMAT(addresses, ADM_FORMAT_ADDRESSES);
FORMAT(ramulator, ADM_FORMAT_RAMULATOR);
FORMAT(dramsim3, ADM_FORMAT_DRAMSIM3);
FORMAT(din, ADM_FORMAT_DIN);
FORMAT(lackey, ADM_FORMAT_LACKEY);
FORMAT(pinatrace, ADM_FORMAT_PINATRACE);
