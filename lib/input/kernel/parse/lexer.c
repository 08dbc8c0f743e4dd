/* Splits a description into words, numbers, strings and signs, and keeps count of the place. */
#include "input/kernel/parse/lexer.h"

#include "support/scan.h"

#include <stdio.h>
#include <string.h>

#define MAX_QUOTED 40

static const char pragma[] = "#pragma";

/* The classes of <ctype.h> follow the host's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_part(char c)
{
    return is_digit(c) || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

bool adm_starts_with(const char *at, const char *end, const char *text)
{
    size_t length = strlen(text);
    return (!end || (size_t)(end - at) >= length) && strncmp(at, text, length) == 0;
}

static const char *find(const char *at, const char *end, const char *text)
{
    while (at != end && *at && !adm_starts_with(at, end, text)) {
        at++;
    }
    return at;
}

/* A '#' starts a comment, except where dropping the line would change what pasted CUDA means. */
static bool is_directive(const char *at, const char *end)
{
    static const char *const directives[] = {pragma,   "#define", "#undef", "#include", "#if",
                                             "#ifdef", "#ifndef", "#elif",  "#else",    "#endif"};
    for (size_t i = 0; i < ADM_COUNT(directives); i++) {
        if (adm_starts_with(at, end, directives[i])) {
            const char *after = at + strlen(directives[i]);
            if (after == end || !is_word_part(*after)) {
                return true;
            }
        }
    }
    return false;
}

const char *adm_next_token(const char *at, const char *end)
{
    while (at != end && *at) {
        if (strchr(" \t\r\n\f\v", *at)) {
            at++;
        } else if (adm_starts_with(at, end, "\xc2\xa0")) {
            at += 2; /* the no-break space, which comes with code pasted from a web page */
        } else if (adm_starts_with(at, end, "//") || (*at == '#' && !is_directive(at, end))) {
            at = find(at, end, "\n");
        } else if (adm_starts_with(at, end, "/*")) {
            const char *close = find(at + 2, end, "*/");
            if (close == end || !*close) {
                break;
            }
            at = close + 2;
        } else {
            break;
        }
    }
    return at;
}

/* Columns count characters, so UTF-8's continuation bytes are left out. */
static void move_to(struct adm_lexer *lexer, const char *target)
{
    for (; lexer->at < target; lexer->at++) {
        if (*lexer->at == '\n') {
            lexer->place = (struct adm_place){lexer->place.line + 1, 1};
        } else if ((*lexer->at & 0xc0) != 0x80) {
            lexer->place.column++;
        }
    }
}

static const char *word_end(const char *at)
{
    while (is_word_part(*at)) {
        at++;
    }
    return at;
}

static const char *scan_fraction(struct adm_token *token, const char *at)
{
    if (*at == '.') {
        size_t length = strspn(++at, "0123456789");
        token->kind = strspn(at, "0") == length ? ADM_TOKEN_REAL : ADM_TOKEN_FRACTION;
        at += length;
    }
    if (*at == 'e' || *at == 'E') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        if (is_digit(*exponent)) {
            token->kind = ADM_TOKEN_FRACTION;
            at = exponent + strspn(exponent, "0123456789");
        }
    }
    return at;
}

static const char *scan_number(struct adm_lexer *lexer)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    struct adm_token *token = &lexer->token;
    const char *at = lexer->at;
    token->kind = ADM_TOKEN_INTEGER;
    bool is_hex = at[0] == '0' && (at[1] | ' ') == 'x' && adm_hex_digit(at[2]) < 16;
    uint64_t value = 0;
    if (*at != '.') {
        at = is_hex ? adm_scan_hex(at, &value) : adm_scan_digits(at, &value);
    }
    if (!at || (!is_hex && value > INT64_MAX)) {
        adm_mistake(lexer->compiler, lexer->place, "the number does not fit in 64 bits");
    }
    token->number = (int64_t)value;
    at = is_hex ? at : scan_fraction(token, at);
    const char *end = word_end(at);
    if (at + strspn(at, token->kind == ADM_TOKEN_INTEGER ? "uUlL" : "fF") == end) {
        return end;
    }
    for (size_t i = 0; token->kind == ADM_TOKEN_INTEGER && i < ADM_COUNT(units); i++) {
        int64_t unit = INT64_C(1) << (10 * (i + 1));
        if (at + strlen(units[i]) == end && adm_starts_with(at, NULL, units[i]) &&
            token->number >= 0 && token->number <= INT64_MAX / unit) {
            token->number *= unit;
            return end;
        }
    }
    adm_mistake(lexer->compiler, lexer->place,
                "'%.*s' is not a number (the units are KiB, MiB and GiB)",
                (int)adm_min((size_t)(end - lexer->at), MAX_QUOTED), lexer->at);
}

static const char *scan_sign(struct adm_lexer *lexer)
{
    static const char *const long_signs[] = {
        pragma, "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
        "++",   "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^="};
    const char *at = lexer->at;
    if (adm_starts_with(at, NULL, "/*")) {
        adm_mistake(lexer->compiler, lexer->place, "the comment is never closed");
    }
    for (size_t i = 0; i < ADM_COUNT(long_signs); i++) {
        if (*at == *long_signs[i] && adm_starts_with(at, NULL, long_signs[i])) {
            return at + strlen(long_signs[i]);
        }
    }
    if (*at == '#') {
        adm_mistake(lexer->compiler, lexer->place,
                    "there is no preprocessor; write 'const N = 32' or 'param N = 32', and a plain "
                    "if");
    }
    if (strchr("+-*/%&|^~!<>=?:;,.()[]{}", *at)) {
        return at + 1;
    }
    if (*at > ' ' && *at <= '~') {
        adm_mistake(lexer->compiler, lexer->place, "unexpected character '%c'", *at);
    }
    adm_mistake(lexer->compiler, lexer->place,
                "unexpected byte 0x%02x; only comments and strings may go beyond ASCII",
                (unsigned char)*at);
}

static const char *scan_token(struct adm_lexer *lexer)
{
    const char *at = lexer->at;
    if (!*at) {
        return at;
    }
    if (is_digit(*at) || (*at == '.' && is_digit(at[1]))) {
        return scan_number(lexer);
    }
    if (is_word_part(*at)) {
        lexer->token.kind = ADM_TOKEN_WORD;
        return word_end(at);
    }
    if (*at == '"') {
        lexer->token.kind = ADM_TOKEN_STRING;
        at += 1 + strcspn(at + 1, "\"\n");
        if (*at != '"') {
            adm_mistake(lexer->compiler, lexer->place, "the string is never closed");
        }
        return at + 1;
    }
    lexer->token.kind = ADM_TOKEN_SIGN;
    return scan_sign(lexer);
}

void adm_lexer_next(struct adm_lexer *lexer)
{
    lexer->taken_end = lexer->at;
    lexer->taken_place = lexer->place;
    move_to(lexer, adm_next_token(lexer->at, NULL));
    lexer->token = (struct adm_token){
        .start = lexer->at,
        .place = lexer->place,
        .starts_line = lexer->place.line != lexer->taken_place.line,
    };
    move_to(lexer, scan_token(lexer));
    lexer->token.length = (size_t)(lexer->at - lexer->token.start);
}

void adm_lexer_start(struct adm_lexer *lexer, struct adm_compiler *compiler, const char *text)
{
    *lexer = (struct adm_lexer){.compiler = compiler, .at = text, .place = {1, 1}};
    adm_lexer_next(lexer);
}

bool adm_lexer_is(const struct adm_lexer *lexer, const char *text)
{
    const struct adm_token *token = &lexer->token;
    return *token->start == *text && strlen(text) == token->length &&
           memcmp(token->start, text, token->length) == 0;
}

bool adm_lexer_accept(struct adm_lexer *lexer, const char *text)
{
    if (!adm_lexer_is(lexer, text)) {
        return false;
    }
    adm_lexer_next(lexer);
    return true;
}

void adm_lexer_expect(struct adm_lexer *lexer, const char *text)
{
    if (!adm_lexer_accept(lexer, text)) {
        char quoted[MAX_QUOTED];
        (void)snprintf(quoted, sizeof quoted, "'%s'", text);
        adm_lexer_expected(lexer, quoted);
    }
}

void adm_lexer_expected(const struct adm_lexer *lexer, const char *what)
{
    const struct adm_token *token = &lexer->token;
    /* What is missing at the end of a line belongs to that line, not to the next. */
    struct adm_place place = token->starts_line ? lexer->taken_place : token->place;
    if (token->kind == ADM_TOKEN_END) {
        adm_mistake(lexer->compiler, place, "expected %s, but the text ends", what);
    }
    adm_mistake(lexer->compiler, place, "expected %s, but found '%.*s'%s", what,
                (int)adm_min(token->length, MAX_QUOTED), token->start,
                token->starts_line ? " on a later line" : "");
}
