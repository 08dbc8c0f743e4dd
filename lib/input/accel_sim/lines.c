/* Matches each line against the forms that are known, and passes its instruction on. */
#include "input/accel_sim/lines.h"

#include "input/accel_sim/addresses.h"
#include "input/accel_sim/form.h"
#include "input/reader/lanes.h"
#include "input/reader/operations.h"
#include "support/scan.h"

#include <stdlib.h>

#define BUCKETS 4096
/* Forms of one bucket that are kept. With more, the least recently found is decoded again. */
#define BUCKET_DEPTH 16
#define MAX_FORM_BYTES 112
#define MAX_PENDING 64
#define RAW_KEY_COLUMNS 4
#define UNKNOWN_COLUMNS UINT32_MAX

_Static_assert(MAX_FORM_BYTES < ADM_STREAM_SLACK, "a comparison may run past the line's end");

enum warning { WARN_WRAPPED = 1, WARN_NULL = 2, WARN_WINDOWS = 4, WARN_BULK = 8 };

struct entry {
    struct entry *successor; /* the form of the line that last followed this one */
    const struct adamem_operation *operation;
    uint32_t mask; /* the last one seen, which is also the one in `text` */
    uint32_t lanes;
    uint8_t kind;
    bool has_addresses;
    uint8_t second_destination;
    uint8_t length;
    uint8_t mask_offset;
    uint8_t line_length; /* of a plain line that is in `text` whole, with its newline; else 0 */
    char text[MAX_FORM_BYTES];
    struct entry *next_in_bucket;
    /* The operation in each space, as an instruction's first part and as a later one. */
    const struct adamem_operation *parts[3][2];
};

struct adm_lines {
    struct entry *last;
    const struct entry *before_last;
    uint32_t columns;
    uint32_t skipped_columns; /* those before the form */
    uint32_t pending_count;
    struct adamem_instruction pending[MAX_PENDING];
    uint64_t lanes[ADAMEM_LANES];

    /* During a call: where the lines come from, and where they go. */
    struct adm_stream *stream;
    struct adm_blocks *blocks;
    struct adm_sorter *sorter;
    struct adm_warp_key key;

    struct adm_input *input;
    const struct adm_header *header;
    struct adm_operations operations;
    unsigned warned;
    bool saw_exit;
    bool saw_immediate;      /* on a raw line */
    struct entry warp_start; /* stands before the first line of each warp */
    struct entry oversized;  /* holds a form that is too long to keep */
    struct entry *buckets[BUCKETS];
};

enum adamem_status adm_lines_create(struct adm_input *input, const struct adm_header *header,
                                    struct adm_lines **lines, struct adamem_error *error)
{
    struct adm_lines *made = *lines = calloc(1, sizeof *made);
    if (!made) {
        return adm_no_memory(error);
    }
    made->input = input;
    made->header = header;
    made->columns = UNKNOWN_COLUMNS;
    made->last = &made->warp_start;
    return ADAMEM_OK;
}

void adm_lines_destroy(struct adm_lines *lines)
{
    if (!lines) {
        return;
    }
    for (size_t i = 0; i < BUCKETS; i++) {
        for (struct entry *entry = lines->buckets[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            free(entry);
        }
    }
    adm_operations_clear(&lines->operations);
    free(lines);
}

bool adm_is_exit(const struct adamem_operation *operation)
{
    return strncmp(operation->text, "EXIT", 4) == 0 || strncmp(operation->text, "BPT", 3) == 0;
}

const struct adamem_operation *adm_lines_last(const struct adm_lines *lines)
{
    return lines->last->operation;
}

bool adm_lines_saw_exit(const struct adm_lines *lines)
{
    return lines->saw_exit;
}

/* ---- Messages ---- */

static void warn_once(struct adm_lines *lines, enum warning warning, const char *kind,
                      const char *opcode, const char *text)
{
    if (!(lines->warned & warning)) {
        lines->warned |= warning;
        adm_warn(lines->input, lines->stream, kind, "%s %s", opcode, text);
    }
}

/* `lowest` is 1 for global addresses, and 0 for offsets. */
static inline void check_lanes(struct adm_lines *lines, const struct adamem_instruction *access,
                               uint64_t lowest)
{
    if (adm_lanes_lie_within(access, lowest, ADM_WRAPPED_ADDRESS)) {
        return;
    }
    const char *opcode = access->operation->text;
    if (adm_lanes_lie_within(access, 0, ADM_WRAPPED_ADDRESS)) {
        warn_once(lines, WARN_NULL, "null-address", opcode,
                  "has a lane at address 0, as all loads have for tracers of April to August 2022");
    } else {
        warn_once(lines, WARN_WRAPPED, "wrapped-address", opcode, ADM_WRAPPED_WARNING);
    }
}

static enum adamem_status expected(const struct adm_lines *lines, const char *what,
                                   struct adamem_error *error)
{
    const struct adm_stream *stream = lines->stream;
    const char *text = adm_skip_blanks(stream->at);
    size_t length = strcspn(text, "\n");
    if (stream->unterminated && text + length + 1 == stream->end) {
        return adm_stream_fail(stream, error, "the file is cut off within this line");
    }
    if (!lines->sorter && (*text == '#' || adm_scan_text(text, "warp"))) {
        return adm_stream_fail(stream, error, "the warp has fewer instructions than its \"insts\"");
    }
    return adm_stream_fail(stream, error, "expected %s in \"%.*s\"", what,
                           (int)adm_min(length, 100), text);
}

/* ---- Finding a line's form ---- */

static struct entry **bucket_of(struct adm_lines *lines, uint64_t pc)
{
    /* Instructions are 16 bytes apart, and were 8 before Volta. */
    return &lines->buckets[((pc >> 4) ^ (pc & 8) * (BUCKETS / 16)) % BUCKETS];
}

/* Whether the text is the entry's in all but the mask, which the entry then takes. */
static bool adopt_mask(struct entry *entry, const char *text)
{
    size_t after = entry->mask_offset + (size_t)ADM_MASK_DIGITS;
    if (memcmp(text + after, entry->text + after, entry->length - after) != 0 ||
        memcmp(text, entry->text, entry->mask_offset) != 0 || !adm_ends_word(text[entry->length])) {
        return false;
    }
    uint32_t mask = 0;
    unsigned all_digits = 0;
    for (size_t i = entry->mask_offset; i < after; i++) {
        unsigned digit = adm_hex_digit(text[i]);
        all_digits |= digit;
        mask = mask << 4 | digit;
    }
    if (all_digits >= 16) {
        return false;
    }
    entry->mask = mask;
    memcpy(entry->text + entry->mask_offset, text + entry->mask_offset, ADM_MASK_DIGITS);
    return true;
}

static struct entry *look_up(struct adm_lines *lines, const char *text)
{
    uint64_t pc = 0;
    if (!adm_scan_hex(lines->columns > lines->skipped_columns ? adm_skip_word(text) : text, &pc)) {
        return NULL;
    }
    struct entry **bucket = bucket_of(lines, pc);
    for (struct entry **link = bucket, *entry; (entry = *link); link = &entry->next_in_bucket) {
        if (adopt_mask(entry, text)) {
            *link = entry->next_in_bucket;
            entry->next_in_bucket = *bucket;
            return *bucket = entry;
        }
    }
    return NULL;
}

/* Entries are used again but never freed, so a stale successor is only a wrong guess. */
static struct entry *take_entry(struct adm_lines *lines, uint64_t pc)
{
    struct entry **bucket = bucket_of(lines, pc);
    struct entry **link = bucket;
    for (int depth = 1; *link && depth < BUCKET_DEPTH; depth++) {
        link = &(*link)->next_in_bucket;
    }
    struct entry *entry = *link ? *link : malloc(sizeof *entry);
    if (entry) {
        *link = NULL;
        *entry = (struct entry){.next_in_bucket = *bucket};
        *bucket = entry;
    }
    return entry;
}

static enum adamem_status check_columns(struct adm_lines *lines, const struct adm_form *form,
                                        uint32_t key_columns, struct adamem_error *error)
{
    if (form->columns < key_columns) {
        return expected(lines, "#BEGIN_TB, or a block and a warp before the PC,", error);
    }
    if (lines->columns != UNKNOWN_COLUMNS && form->columns != lines->columns) {
        return expected(lines, "as many columns before the PC as on earlier lines", error);
    }
    lines->columns = form->columns;
    lines->skipped_columns =
        form->columns - (lines->header->has_source_lines && form->columns > key_columns);
    return ADAMEM_OK;
}

/* Decodes the stream's present line in full. */
static enum adamem_status learn(struct adm_lines *lines, struct entry **found, const char **end,
                                struct adamem_error *error)
{
    uint32_t key_columns = lines->sorter ? RAW_KEY_COLUMNS : 0;
    struct adm_form form;
    const char *missing =
        adm_form_decode(lines->stream->at, lines->header->has_source_lines, key_columns, &form);
    if (missing) {
        return expected(lines, missing, error);
    }
    ADM_TRY(check_columns(lines, &form, key_columns, error));
    const struct adamem_operation *operation = NULL;
    ADM_TRY(adm_stream_locate(
        lines->stream,
        adm_operations_intern(&lines->operations, &form.operation, &operation, error), error));
    lines->saw_exit |= adm_is_exit(operation);
    lines->saw_immediate |= form.kind == ADM_FORM_PLAIN && !adm_at_line_end(form.end);

    size_t length = (size_t)(form.end - form.start);
    struct entry *entry = &lines->oversized;
    if (length > MAX_FORM_BYTES) {
        *entry = (struct entry){0};
    } else if ((entry = take_entry(lines, operation->pc))) {
        entry->length = (uint8_t)length;
        entry->mask_offset = (uint8_t)(form.mask_at - form.start);
        size_t line_length = length + strcspn(form.end, "\n") + 1;
        if (form.kind == ADM_FORM_PLAIN && form.start == lines->stream->at &&
            line_length <= MAX_FORM_BYTES) {
            entry->line_length = (uint8_t)line_length;
        }
        memcpy(entry->text, form.start, entry->line_length ? line_length : length);
        lines->last->successor = entry;
    } else {
        return adm_no_memory(error);
    }
    entry->operation = operation;
    entry->mask = form.mask;
    entry->lanes = form.lanes;
    entry->kind = (uint8_t)form.kind;
    entry->has_addresses = form.has_addresses;
    entry->second_destination = form.second_destination;
    *found = entry;
    *end = form.end;
    return ADAMEM_OK;
}

/* ---- Passing instructions on ---- */

static enum adamem_status flush(struct adm_lines *lines, struct adamem_error *error)
{
    uint32_t count = lines->pending_count;
    lines->pending_count = 0;
    enum adamem_status status = ADAMEM_OK;
    if (!lines->sorter) {
        status = adm_blocks_add(lines->blocks, lines->pending, count, error);
    }
    for (uint32_t i = 0; lines->sorter && i < count && status == ADAMEM_OK; i++) {
        status = adm_sorter_add(lines->sorter, &lines->key, &lines->pending[i], error);
    }
    return status == ADAMEM_OK ? status : adm_stream_locate(lines->stream, status, error);
}

/* At once, since its list of lanes does not last, and so that an error names its line. */
static enum adamem_status emit(struct adm_lines *lines,
                               const struct adamem_instruction *instruction,
                               struct adamem_error *error)
{
    lines->pending[lines->pending_count++] = *instruction;
    return flush(lines, error);
}

static enum adamem_status find_part(struct adm_lines *lines, struct entry *entry,
                                    enum adamem_space space, bool later,
                                    const struct adamem_operation **operation,
                                    struct adamem_error *error)
{
    const struct adamem_operation **known = &entry->parts[space][later];
    if (!*known) {
        struct adamem_operation part = *entry->operation;
        part.space = (uint8_t)space;
        part.flags |= later ? ADAMEM_OPERATION_UNCOUNTED : 0;
        if (later && entry->kind == ADM_FORM_WIDE) {
            part.destination = entry->second_destination % ADAMEM_REGISTERS;
            part.destination_count = (uint8_t)adm_min(part.destination_count,
                                                      ADAMEM_REGISTERS - entry->second_destination);
        }
        ADM_TRY(adm_stream_locate(
            lines->stream, adm_operations_intern(&lines->operations, &part, known, error), error));
    }
    *operation = *known;
    return ADAMEM_OK;
}

static enum adamem_status emit_generic(struct adm_lines *lines, struct entry *entry,
                                       const struct adamem_instruction *whole,
                                       struct adamem_error *error)
{
    const struct adm_header *header = lines->header;
    if (header->shared_base == 0 && header->local_base == 0) {
        warn_once(lines, WARN_WINDOWS, "generic-address", whole->operation->text,
                  "is taken as global, as the header gives no shared or local base address");
    }
    uint32_t masks[3];
    adm_addresses_split(whole, header, masks);
    bool later = false;
    for (enum adamem_space space = ADAMEM_SPACE_GLOBAL; space <= ADAMEM_SPACE_LOCAL; space++) {
        struct adamem_instruction part = *whole;
        uint64_t offsets[ADAMEM_LANES] = {0};
        if ((part.mask = masks[space]) == 0) {
            continue;
        }
        ADM_TRY(find_part(lines, entry, space, later, &part.operation, error));
        if (space != ADAMEM_SPACE_GLOBAL) {
            adm_addresses_to_offsets(&part, header, offsets);
        }
        ADM_TRY(emit(lines, &part, error));
        later = true;
    }
    return ADAMEM_OK;
}

static enum adamem_status emit_wide(struct adm_lines *lines, struct entry *entry,
                                    const struct adamem_instruction *whole,
                                    struct adamem_error *error)
{
    for (uint32_t half = 0; half < 2; half++) {
        uint64_t lanes[ADAMEM_LANES];
        struct adamem_instruction part = adm_lanes_half(whole, half, lanes);
        ADM_TRY(find_part(lines, entry, ADAMEM_SPACE_GLOBAL, half, &part.operation, error));
        ADM_TRY(emit(lines, &part, error));
    }
    return ADAMEM_OK;
}

static enum adamem_status emit_bulk(struct adm_lines *lines, struct entry *entry, const char *at,
                                    struct adamem_error *error)
{
    warn_once(lines, WARN_BULK, "tma", entry->operation->text,
              "needs a TMA unit, which Ada lacks; such copies run as accesses that nothing awaits");
    struct adm_bulk bulk;
    bool sound = adm_bulk_start(at, &bulk);
    for (bool later = false; sound && (!later || bulk.left > 0); later = true) {
        struct adamem_instruction part = {0};
        ADM_TRY(find_part(lines, entry, ADAMEM_SPACE_GLOBAL, later, &part.operation, error));
        if ((sound = adm_bulk_take(&bulk, &part, lines->lanes))) {
            check_lanes(lines, &part, 1);
            ADM_TRY(emit(lines, &part, error));
        }
    }
    return sound ? ADAMEM_OK : expected(lines, "the fields of a TMA copy", error);
}

/*
 * Whether this is the line for an LDGSTS's shared destination. Both lines of one that is predicated
 * off look the same, so then the second is dropped: here, or for a raw trace after sorting.
 */
static bool is_other_half(const struct adm_lines *lines, const struct adamem_instruction *half)
{
    if (half->mask == 0) {
        return !lines->sorter && lines->before_last == lines->last;
    }
    return adm_addresses_are_shared(half, lines->header);
}

/* What is left of a cut address is still a number, but the immediates after it are gone. */
static bool is_cut_address(struct adm_lines *lines, const char *end)
{
    lines->saw_immediate |= !adm_at_line_end(end);
    return lines->saw_immediate && lines->stream->unterminated && end + 1 == lines->stream->end;
}

/* Moves `at` past the addresses. */
static enum adamem_status emit_access(struct adm_lines *lines, struct entry *entry, const char **at,
                                      struct adamem_error *error)
{
    if (entry->kind == ADM_FORM_MARKER) {
        return ADAMEM_OK;
    }
    if (entry->kind == ADM_FORM_BULK) {
        return emit_bulk(lines, entry, *at, error);
    }
    struct adamem_instruction access = {.operation = entry->operation, .mask = entry->mask};
    if (entry->kind == ADM_FORM_UNKNOWN || entry->kind == ADM_FORM_IGNORED) {
        struct adm_input *input = lines->input;
        adm_unmodelled_add(entry->kind == ADM_FORM_UNKNOWN ? &input->unknown_opcodes
                                                           : &input->cache_controls,
                           lines->stream, entry->operation->text, entry->has_addresses);
        return emit(lines, &access, error);
    }
    const char *end = adm_addresses_scan(*at, &access, lines->lanes);
    if (!end || (lines->sorter && is_cut_address(lines, end))) {
        return expected(lines, "address mode 0, 1 or 2 and an address for each active lane", error);
    }
    *at = end;
    access.mask &= entry->lanes;
    if (entry->kind == ADM_FORM_ASYNC && is_other_half(lines, &access)) {
        return ADAMEM_OK;
    }
    check_lanes(lines, &access, entry->kind != ADM_FORM_OFFSETS);
    if (entry->kind == ADM_FORM_OFFSETS) {
        adm_addresses_to_offsets(&access, lines->header, lines->lanes);
    } else if (entry->kind == ADM_FORM_WIDE) {
        return emit_wide(lines, entry, &access, error);
    } else if (entry->kind == ADM_FORM_GENERIC && access.mask != 0) {
        return emit_generic(lines, entry, &access, error);
    }
    return emit(lines, &access, error);
}

/* ---- Lines ---- */

/* Most lines end within an immediate or two, which is too soon for memchr() to pay. */
static inline void end_line(struct adm_stream *stream, const char *at)
{
    char *rest = stream->at + (at - stream->at);
    for (int i = 0; i < 6; i++) {
        if (*rest++ == '\n') {
            stream->at = rest;
            return;
        }
    }
    stream->at = (char *)memchr(rest, '\n', (size_t)(stream->end - rest)) + 1;
}

/* Takes the stream's present line, whose first `columns` columns end at `at`. */
static inline enum adamem_status take_line(struct adm_lines *lines, struct adm_stream *stream,
                                           const char *at, uint32_t columns,
                                           struct adamem_error *error)
{
    for (; columns < lines->skipped_columns; columns++) {
        at = adm_skip_blanks(adm_skip_word(at));
    }
    struct entry *entry = lines->last->successor;
    if (entry && memcmp(at, entry->text, entry->length) == 0 && adm_ends_word(at[entry->length])) {
        at += entry->length;
    } else if ((entry = look_up(lines, at))) {
        lines->last->successor = entry;
        at += entry->length;
    } else {
        ADM_TRY(learn(lines, &entry, &at, error));
    }
    lines->before_last = lines->last;
    lines->last = entry;
    if (entry->kind != ADM_FORM_PLAIN) {
        ADM_TRY(emit_access(lines, entry, &at, error));
    } else {
        lines->pending[lines->pending_count++] =
            (struct adamem_instruction){.operation = entry->operation, .mask = entry->mask};
    }
    end_line(stream, at);
    return ADAMEM_OK;
}

/* Takes up to `most` plain lines while each repeats what followed last time. Gives how many. */
static inline uint32_t take_guessed_lines(struct adm_lines *lines, struct adm_stream *stream,
                                          uint64_t most)
{
    struct adamem_instruction *first = lines->pending + lines->pending_count;
    struct adamem_instruction *end = first + adm_min(most, MAX_PENDING - lines->pending_count);
    struct adamem_instruction *next = first;
    struct entry *last = lines->last;
    char *at = stream->at;
    /* A guess ends in a newline, so it cannot match the partial line after the window. */
    for (struct entry *guess; next < end && (guess = last->successor) && guess->line_length > 0 &&
                              memcmp(at, guess->text, guess->line_length) == 0;
         last = guess) {
        *next++ = (struct adamem_instruction){.operation = guess->operation, .mask = guess->mask};
        at += guess->line_length;
    }
    uint32_t count = (uint32_t)(next - first);
    lines->last = last;
    lines->pending_count += count;
    stream->at = at;
    stream->line += count;
    return count;
}

void adm_lines_start_warp(struct adm_lines *lines)
{
    lines->last = &lines->warp_start;
}

enum adamem_status adm_lines_to_blocks(struct adm_lines *lines, struct adm_stream *stream,
                                       uint64_t *left, struct adm_blocks *blocks,
                                       struct adamem_error *error)
{
    lines->stream = stream;
    lines->blocks = blocks;
    for (;;) {
        *left -= take_guessed_lines(lines, stream, *left);
        if (*left == 0 || stream->at == stream->end) {
            break;
        }
        if (lines->pending_count == MAX_PENDING) {
            ADM_TRY(flush(lines, error));
        }
        const char *at = adm_skip_blanks(stream->at);
        stream->line++;
        if (ADM_UNLIKELY(*at == '\n')) {
            end_line(stream, at);
        } else {
            ADM_TRY(take_line(lines, stream, at, 0, error));
            --*left;
        }
    }
    return flush(lines, error);
}

enum adamem_status adm_lines_to_sorter(struct adm_lines *lines, struct adm_stream *stream,
                                       struct adm_sorter *sorter, struct adamem_error *error)
{
    lines->stream = stream;
    lines->sorter = sorter;
    struct adm_warp_key *key = &lines->key;
    while (stream->at < stream->end) {
        const char *at = adm_skip_blanks(stream->at);
        if (*at == '-' && adm_header_starts(at)) {
            return ADAMEM_END;
        }
        stream->line++;
        if (*at == '\n' || *at == '#') {
            end_line(stream, at);
            continue;
        }
        for (int i = 0; i < 3; i++) {
            at = adm_scan_count(at, &key->block[i]);
        }
        if (!(at = adm_whole_word(adm_scan_count(at, &key->warp)))) {
            return expected(lines, "#BEGIN_TB, or a block and a warp before the PC,", error);
        }
        if (key->warp >= lines->header->warps) {
            return expected(lines, "a warp within the header's block", error);
        }
        ADM_TRY(take_line(lines, stream, adm_skip_blanks(at), RAW_KEY_COLUMNS, error));
        ADM_TRY(flush(lines, error));
    }
    return ADAMEM_OK;
}
