/* Splits the rows of an address list, typed by hand or exported as CSV, into fields. */
#include "input/records/list.h"

bool adm_field_fail(struct adm_record_parser *parser, struct adm_list_field field,
                    const char *problem)
{
    parser->problem = problem;
    parser->culprit = field.text;
    parser->culprit_length = field.length;
    return false;
}

struct adm_list_field adm_field_at(const struct adm_row *row, uint32_t place)
{
    static const char nothing[ADM_STREAM_SLACK] = "\n";
    return place >= 1 && place <= row->count ? row->fields[place - 1]
                                             : (struct adm_list_field){nothing, 0};
}

static const char *fail(struct adm_record_parser *parser, struct adm_list_field field,
                        const char *problem)
{
    (void)adm_field_fail(parser, field, problem);
    return NULL;
}

/* Not "#N/A" or "#VALUE!" from a spreadsheet, nor "#" as the name of a column. */
static bool is_comment_mark(const char *at)
{
    if (*at == '/' || *at == '`') {
        return at[1] == at[0];
    }
    const char *end = ++at;
    while ((*end >= 'A' && *end <= 'Z') || *end == '/' || *end == '0') {
        end++;
    }
    if (end == at) {
        return *at != ',' && *at != ';';
    }
    return *end != '!' && *end != '?' && strncmp(at, "N/A", 3) != 0;
}

/* "; add" is no address. A spreadsheet's empty first column puts no blank after the semicolon. */
static bool is_semicolon_comment(const char *line)
{
    const char *at = adm_skip_blanks(line);
    return *at == ';' && adm_is_blank(at[strspn(at, ";")]);
}

static inline bool ends_row(const char *at)
{
    return *at == '\n' || ((*at == '#' || *at == '/' || *at == '`') && is_comment_mark(at));
}

/* Separators all lie below 64, so that one word holds a set of them. */
#define BIT(c) (UINT64_C(1) << (c))
#define BLANKS (BIT(' ') | BIT('\t'))

static inline bool is_in(char c, uint64_t set)
{
    return (uint8_t)c < 64 && (set >> (uint8_t)c & 1) != 0;
}

static inline const char *past(const char *at, uint64_t set)
{
    while (is_in(*at, set)) {
        at++;
    }
    return at;
}

static struct adm_list_field trimmed(const char *start, const char *end)
{
    start = adm_skip_blanks(start);
    return (struct adm_list_field){
        start, end > start ? adm_trimmed_length(start, (size_t)(end - start)) : 0};
}

/* Gives the place after the closing quote, or NULL if the line has none. */
static const char *quoted_field(const char *at, struct adm_list_field *field)
{
    for (const char *end = at + 1; *end != '\n'; end++) {
        if (*end == *at && end[1] == *at) {
            end++;
        } else if (*end == *at) {
            *field = trimmed(at + 1, end);
            return end + 1;
        }
    }
    return NULL;
}

static inline const char *plain_field(const char *at, uint64_t separators,
                                      struct adm_list_field *field)
{
    const char *start = at;
    const char *end;
    do {
        while (!is_in(*at, separators | BLANKS | BIT('\n'))) {
            at++;
        }
        end = at;
        at = past(at, BLANKS & ~separators);
    } while (at > end && !is_in(*at, separators) && !ends_row(at));
    *field = (struct adm_list_field){start, (size_t)(end - start)};
    return at;
}

const char *adm_split_row(struct adm_record_parser *parser, const char *line, char separator,
                          struct adm_row *row)
{
    uint64_t separators = separator == 0     ? BLANKS | BIT(',') | BIT(';')
                          : separator == ' ' ? BLANKS
                                             : BIT(separator);
    bool runs = is_in(' ', separators);
    uint64_t padding = runs ? separators : BLANKS & ~separators;
    const char *at = past(line, padding);
    row->count = 0;
    if (separator == 0 && is_semicolon_comment(line)) {
        return line;
    }
    /* Between named columns, only a row's first field or a blank can come before a comment. */
    for (uint32_t count = 0; count == 0 || runs ? !ends_row(at) : *at != '\n';) {
        struct adm_list_field field;
        at += at[0] == '=' && at[1] == '"'; /* how an export keeps a spreadsheet off the digits */
        const char *end = *at == '"' || *at == '\'' ? quoted_field(at, &field) : NULL;
        if (end == NULL && *at == '"') {
            return fail(parser, trimmed(at, adm_skip_word(at)), "has no closing quote on its line");
        }
        at = end != NULL ? past(end, BLANKS & ~separators) : plain_field(at, separators, &field);
        if (count == ADM_MAX_COLUMNS) {
            return fail(parser, field, "lies beyond the limit of 256 columns");
        }
        if (field.length > 0 || separator != 0) {
            row->fields[count++] = field;
            row->count = field.length > 0 ? count : row->count;
        }
        if (!is_in(*at, separators)) {
            return ends_row(at) ? at
                                : fail(parser, trimmed(at, adm_skip_word(at)),
                                       "follows a closing quote without a separator");
        }
        at = past(at + 1, padding);
    }
    return at;
}

char adm_separator_of(const char *line)
{
    char found = ' ';
    bool quoted = false;
    for (const char *at = line; *at != '\n'; at++) {
        if (!quoted && found == ' ' && at > line && adm_is_blank(at[-1]) && ends_row(at)) {
            break;
        }
        quoted ^= *at == '"';
        if (!quoted &&
            (*at == ';' || (*at == ',' && found != ';') || (*at == '\t' && found == ' '))) {
            found = *at;
        }
    }
    return found;
}

void adm_cursor_advance(struct adm_cursor *cursor)
{
    cursor->at = adm_skip_line(cursor->at);
    cursor->line++;
}

bool adm_cursor_find_row(struct adm_cursor *cursor, char separator, struct adm_row *row)
{
    struct adm_record_parser unwanted;
    for (row->count = 0; cursor->at < cursor->end; adm_cursor_advance(cursor)) {
        if (adm_split_row(&unwanted, cursor->at, separator, row) == NULL) {
            row->count = 1;
            row->fields[0] = (struct adm_list_field){cursor->at, 0};
        }
        if (row->count > 0) {
            return true;
        }
    }
    return false;
}

void adm_field_words(struct adm_list_field field, char words[ADM_WORDS_BYTES])
{
    size_t length = 0;
    words[length++] = ' ';
    for (size_t i = 0; i < field.length && length < ADM_WORDS_BYTES - 3; i++) {
        char character = field.text[i];
        bool in_word = adm_is_letter(character) || adm_is_digit(character);
        bool capital_after_small =
            i > 0 && field.text[i - 1] >= 'a' && character < 'a' && adm_is_letter(character);
        if ((!in_word || capital_after_small) && words[length - 1] != ' ') {
            words[length++] = ' ';
        }
        if (in_word) {
            words[length++] = (char)(character | 0x20);
        }
    }
    length -= words[length - 1] == ' ';
    memcpy(words + length, " ", 2);
}
