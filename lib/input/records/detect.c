/*
 * Tells the formats without warps apart. Their lines overlap, so each is tried on the file's start,
 * and those with the fewest unreadable lines remain. Evidence then rules out what it can; where two
 * still remain, both answer alike, and opening fails with their names.
 */
#include "input/records/list.h"

enum { MAX_BAD_LINES = 16, WIDEST_USUAL_BYTES = 128, DRAM_TRANSACTION_BYTES = 64 };

/* How a format fared. */
struct trial {
    uint32_t dialect;
    uint32_t records;
    uint32_t bad_lines;
    uint32_t odd_records;
    uint32_t unknown_ops;
    bool starts_as_list; /* though no row may be readable, as with "1.4E+14" */
    bool refused;
    bool fetches;
    bool unaligned;    /* to a DRAM transaction */
    bool uneven_sizes; /* not a power of two */
    bool sizes_differ; /* in hexadecimal and in decimal */
    bool time_stalls;  /* a cycle is not later than the one before */
    bool time_reverses;
    uint32_t largest_size;
    uint64_t last_cycle;
    uint64_t highest_address;
};

static void tally(struct trial *trial, const struct adm_record *record)
{
    trial->time_stalls |= trial->records > 0 && record->time <= trial->last_cycle;
    trial->time_reverses |= record->time < trial->last_cycle;
    trial->last_cycle = record->time;
    trial->records++;
    trial->odd_records += record->odd;
    trial->unknown_ops += record->unknown_op;
    trial->fetches |= record->kind == ADM_RECORD_FETCH;
    trial->unaligned |= record->address % DRAM_TRANSACTION_BYTES != 0;
    trial->uneven_sizes |= record->bytes != 0 && !adm_is_power_of_two(record->bytes);
    trial->largest_size = (uint32_t)adm_max(trial->largest_size, record->bytes);
    trial->sizes_differ |= record->bytes >= 10;
    trial->highest_address = adm_max(trial->highest_address, record->address);
}

static bool has_unusual_sizes(const struct trial *trial)
{
    return trial->uneven_sizes || trial->largest_size > WIDEST_USUAL_BYTES;
}

static struct trial try_lines(adm_record_parse *parse, struct adm_record_parser parser,
                              const char *line, const char *end)
{
    struct trial trial = {0};
    while (line < end && trial.bad_lines <= MAX_BAD_LINES) {
        struct adm_record record = {0};
        const char *rest = parse(&parser, line, &record);
        if (rest == NULL) {
            trial.bad_lines++;
        } else if (record.kind != ADM_RECORD_NONE && record.kind != ADM_RECORD_FOREIGN) {
            tally(&trial, &record);
        }
        trial.refused |= parser.refused && trial.records == 0 && trial.bad_lines == 1;
        line = adm_skip_line(rest != NULL ? rest : line);
    }
    trial.dialect = parser.dialect;
    return trial;
}

static struct trial try_format(enum adm_record_format format, const struct adm_prefix *prefix)
{
    static adm_record_parse *const parsers[] = {adm_parse_ramulator, adm_parse_dramsim3,
                                                adm_parse_din, adm_parse_lackey,
                                                adm_parse_pinatrace};
    const char *end = prefix->text + prefix->bytes;
    if (format != ADM_FORMAT_ADDRESSES) {
        return try_lines(parsers[format], (struct adm_record_parser){0}, prefix->text, end);
    }
    /* Hexadecimal reads decimal digits too, and the true radix matters only to the reader. */
    struct adm_list_layout layout;
    adm_survey_list(prefix, &(struct adm_record_parser){.radix = 16}, &layout);
    struct trial trial = try_lines(adm_parse_address_row, layout.parser, layout.rows.at, end);
    bool named_columns = layout.parser.columns.count > 0;
    trial.starts_as_list = named_columns || layout.has_heading || layout.starts_with_number;
    /* A title may well be a damaged record of another format. */
    trial.bad_lines += layout.rows.line > 1 && !named_columns;
    return trial;
}

bool adm_is_ramulator_dram(const struct adm_prefix *prefix)
{
    struct trial trial = try_format(ADM_FORMAT_RAMULATOR, prefix);
    uint32_t lines = 0;
    for (const char *at = prefix->text; at < prefix->text + prefix->bytes; at = adm_skip_line(at)) {
        lines += *adm_skip_blanks(at) != '\n';
    }
    return trial.dialect == ADM_RAMULATOR_DRAM && trial.records == lines &&
           trial.odd_records == 0 && !trial.unaligned;
}

bool adm_is_dramsim3(const struct adm_prefix *prefix)
{
    struct trial trial = try_format(ADM_FORMAT_DRAMSIM3, prefix);
    return trial.bad_lines + trial.odd_records + trial.unknown_ops == 0 && !trial.time_reverses;
}

static bool is_plausible(enum adm_record_format format, const struct trial *trial)
{
    if (format == ADM_FORMAT_ADDRESSES && trial->starts_as_list) {
        return true;
    }
    if (trial->records < trial->bad_lines || trial->records == 0) {
        return false;
    }
    if (format == ADM_FORMAT_RAMULATOR) {
        return trial->dialect != ADM_RAMULATOR_DRAM; /* the address list's reader decides that */
    }
    return format != ADM_FORMAT_DRAMSIM3 || 2 * trial->unknown_ops <= trial->records;
}

/* Which of a format and the address list is the better reading: 1, -1, or 0 for neither. */
static int against_list(enum adm_record_format format, const struct trial *trial,
                        const struct trial *list)
{
    if (format == ADM_FORMAT_DRAMSIM3) {
        /* The last column holds either cycles or sizes. */
        if (has_unusual_sizes(list)) {
            return !trial->time_reverses || list->largest_size > ADM_MAX_UNNAMED_BYTES;
        }
        return trial->time_stalls || trial->odd_records > 0 ? -1 : 0;
    }
    if (format == ADM_FORMAT_DIN && trial->dialect == ADM_DIN_EXTENDED && !trial->fetches) {
        /* Dinero's sizes are hexadecimal. */
        return trial->sizes_differ ? has_unusual_sizes(list) - has_unusual_sizes(trial) : -1;
    }
    if (format == ADM_FORMAT_DIN && trial->odd_records > 0) {
        /* "0x1 2000" starts with a label, or with an address of 5 at most. */
        return list->uneven_sizes && list->records > 1 ? 1 : -1;
    }
    if (format == ADM_FORMAT_RAMULATOR && trial->dialect == ADM_RAMULATOR_CPU) {
        /* The second column holds either addresses or sizes. */
        return trial->highest_address > ADM_MAX_UNNAMED_BYTES ? 1
               : has_unusual_sizes(list)                      ? 0
                                                              : -1;
    }
    return 1;
}

static void rule_out(const struct trial *trials, bool *remains)
{
    bool list_remained = remains[ADM_FORMAT_ADDRESSES];
    if (remains[ADM_FORMAT_DIN] && trials[ADM_FORMAT_RAMULATOR].odd_records > 0) {
        remains[ADM_FORMAT_RAMULATOR] = false; /* zeros that pad hex, and do not mean octal */
    }
    for (int format = 0; list_remained && format < ADM_FORMAT_ADDRESSES; format++) {
        if (remains[format]) {
            int verdict = against_list(format, &trials[format], &trials[ADM_FORMAT_ADDRESSES]);
            remains[format] = verdict >= 0;
            remains[ADM_FORMAT_ADDRESSES] &= verdict <= 0;
        }
    }
}

enum adm_match adm_record_match(enum adm_record_format format, const struct adm_prefix *prefix)
{
    struct trial trials[ADM_RECORD_FORMATS];
    bool remains[ADM_RECORD_FORMATS];
    trials[format] = try_format(format, prefix);
    if (trials[format].refused) {
        return ADM_MATCH_LIKELY;
    }
    if (!is_plausible(format, &trials[format])) {
        return ADM_MATCH_NO;
    }
    uint32_t fewest = UINT32_MAX;
    for (int other = 0; other < ADM_RECORD_FORMATS; other++) {
        trials[other] = other == (int)format ? trials[other] : try_format(other, prefix);
        remains[other] = is_plausible(other, &trials[other]);
        fewest = remains[other] ? (uint32_t)adm_min(fewest, trials[other].bad_lines) : fewest;
    }
    /* Only lackey writes "L 10,4", so a list that would also take a cut-off line is no rival. */
    if (remains[ADM_FORMAT_LACKEY]) {
        return format == ADM_FORMAT_LACKEY ? ADM_MATCH_LIKELY : ADM_MATCH_NO;
    }
    for (int other = 0; other < ADM_RECORD_FORMATS; other++) {
        remains[other] &= trials[other].bad_lines == fewest;
    }
    rule_out(trials, remains);
    if (!remains[format]) {
        return ADM_MATCH_NO;
    }
    return fewest == 0 ? ADM_MATCH_LIKELY : ADM_MATCH_FALLBACK;
}
