/* Parses the statements that give a native trace its structure. */
#include "input/native/statement.h"

#include "input/native/words.h"
#include "support/scan.h"

const struct adamem_range *adm_arrays_find(const adm_arrays *arrays, const char *name,
                                           size_t length)
{
    for (size_t i = 0; i < arrays->count; i++) {
        const char *known = arrays->items[i].name;
        if (strncmp(known, name, length) == 0 && known[length] == '\0') {
            return &arrays->items[i];
        }
    }
    return NULL;
}

static enum adamem_status take_name(struct adm_words *words, const char *after, const char *what,
                                    struct adm_statement *statement)
{
    size_t length = after ? (size_t)(after - words->at) : 0;
    if (length == 0 || length > ADM_MAX_NAME_BYTES || memchr(words->at, '=', length)) {
        return adm_words_expected(words, what);
    }
    memcpy(statement->name, words->at, length);
    return adm_words_accept(words, after, what);
}

/* "x", "x,y" or "x,y,z"; what is left out stays as it was. */
static enum adamem_status parse_triple(struct adm_words *words, uint32_t least, uint32_t triple[3])
{
    const char *at = words->at;
    for (int i = 0; at && i < 3 && (i == 0 || *at == ','); i++) {
        at = adm_scan_count(at + (i > 0), &triple[i]);
        at = triple[i] >= least ? at : NULL;
    }
    return adm_words_accept(words, at, least ? "sizes x, x,y or x,y,z from 1" : "x, x,y or x,y,z");
}

static enum adamem_status parse_range(struct adm_words *words, bool has_spaces,
                                      struct adamem_range *range)
{
    bool placed = false;
    while (*words->at != '\0') {
        if (adm_words_take_key(words, "at")) {
            ADM_TRY(adm_words_number(words, 0, UINT64_MAX, &range->address));
            placed = true;
        } else if (adm_words_take_key(words, "bytes")) {
            ADM_TRY(adm_words_number(words, 1, UINT64_MAX, &range->bytes));
        } else if (has_spaces && adm_words_take_key(words, "space")) {
            ADM_TRY(adm_words_space(words, &range->space));
        } else {
            return adm_words_expected(words,
                                      has_spaces ? "at=, bytes= or space=" : "at= or bytes=");
        }
    }
    if (!placed || range->bytes == 0) {
        return adm_words_expected(words, placed ? "bytes=" : "at=");
    }
    if (range->space == ADAMEM_SPACE_LOCAL) {
        return adm_stream_fail(words->stream, words->error, "an array is global or shared");
    }
    if (range->bytes - 1 > UINT64_MAX - range->address) {
        return adm_stream_fail(words->stream, words->error, "the range runs past the last address");
    }
    return ADAMEM_OK;
}

static enum adamem_status parse_array(struct adm_words *words, struct adm_statement *statement)
{
    uint64_t number = 0;
    const char *after = adm_native_register(words->at, &number) ? NULL : adm_native_name(words->at);
    if (after && adm_arrays_find(words->arrays, words->at, (size_t)(after - words->at))) {
        return adm_words_expected(words, "a name that no other array has");
    }
    ADM_TRY(
        take_name(words, after, "a name of letters, digits and _ that is no register", statement));
    return parse_range(words, true, &statement->range);
}

static enum adamem_status parse_copy(struct adm_words *words, struct adm_statement *statement)
{
    const char *after = adm_native_name(words->at);
    if (!adm_at_line_end(after)) {
        return parse_range(words, false, &statement->range);
    }
    const struct adamem_range *array =
        adm_arrays_find(words->arrays, words->at, (size_t)(after - words->at));
    if (!array || array->space != ADAMEM_SPACE_GLOBAL) {
        return adm_words_expected(words, "a global array that was declared");
    }
    statement->range = *array;
    return ADAMEM_OK;
}

static enum adamem_status parse_kernel(struct adm_words *words, struct adm_statement *statement)
{
    struct adamem_work *kernel = &statement->kernel;
    *kernel = (struct adamem_work){.grid = {1, 1, 1}, .block = {ADAMEM_LANES, 1, 1}};
    ADM_TRY(take_name(words, adm_skip_word(words->at), "a name of 255 bytes at most", statement));
    while (*words->at != '\0') {
        uint64_t value = 0;
        if (adm_words_take_key(words, "grid")) {
            ADM_TRY(parse_triple(words, 1, kernel->grid));
        } else if (adm_words_take_key(words, "threads")) {
            ADM_TRY(parse_triple(words, 1, kernel->block));
        } else if (adm_words_take_key(words, "registers")) {
            ADM_TRY(adm_words_number(words, 0, ADAMEM_REGISTERS, &value));
            kernel->registers = (uint32_t)value;
        } else if (adm_words_take_key(words, "shared")) {
            ADM_TRY(adm_words_number(words, 0, INT32_MAX, &value));
            kernel->shared_bytes = (uint32_t)value;
        } else {
            return adm_words_expected(words, "grid=, threads=, registers= or shared=");
        }
    }
    return ADAMEM_OK;
}

static enum adamem_status parse_index(struct adm_words *words, struct adm_statement *statement)
{
    statement->has_index = *words->at != '\0';
    if (statement->has_index && statement->kind == ADM_STATEMENT_BLOCK) {
        ADM_TRY(parse_triple(words, 0, statement->index));
    } else if (statement->has_index) {
        ADM_TRY(adm_words_accept(words, adm_scan_count(words->at, statement->index), "a number"));
    }
    return *words->at == '\0' ? ADAMEM_OK : adm_words_expected(words, "the end of the line");
}

enum adm_statement_kind adm_statement_kind_of(const char *text)
{
    static const char *const keywords[] = {"array", "copy", "kernel", "block", "warp"};
    enum adm_statement_kind kind = ADM_STATEMENT_ARRAY;
    while (kind < ADM_STATEMENT_INSTRUCTION &&
           !adm_whole_word(adm_scan_text(text, keywords[kind]))) {
        kind++;
    }
    return kind;
}

enum adamem_status adm_statement_parse(const struct adm_stream *stream, const char *text,
                                       const adm_arrays *arrays, struct adm_statement *statement,
                                       struct adamem_error *error)
{
    static enum adamem_status (*const parsers[])(struct adm_words *, struct adm_statement *) = {
        parse_array, parse_copy, parse_kernel, parse_index, parse_index, adm_native_instruction};
    *statement = (struct adm_statement){.kind = adm_statement_kind_of(text)};
    bool has_keyword = statement->kind != ADM_STATEMENT_INSTRUCTION;
    struct adm_words words = {stream, arrays,
                              has_keyword ? adm_skip_blanks(adm_skip_word(text)) : text, error};
    return parsers[statement->kind](&words, statement);
}
