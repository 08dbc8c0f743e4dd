/* Splits a kernel description into tokens, one ahead of the parser. */
#ifndef ADM_KERNEL_LEXER_H
#define ADM_KERNEL_LEXER_H

#include "input/kernel/parse/compiler.h"

enum adm_token_kind {
    ADM_TOKEN_END,
    ADM_TOKEN_WORD,
    ADM_TOKEN_INTEGER,
    ADM_TOKEN_REAL,     /* a whole number written as floating point: 2.0f */
    ADM_TOKEN_FRACTION, /* any other floating-point literal */
    ADM_TOKEN_STRING,
    ADM_TOKEN_SIGN /* punctuation, and "#pragma" */
};

struct adm_token {
    enum adm_token_kind kind;
    const char *start;
    size_t length;
    int64_t number;
    struct adm_place place;
    bool starts_line;
};

struct adm_lexer {
    struct adm_compiler *compiler;
    const char *at;
    struct adm_place place; /* of `at` */
    struct adm_token token;
    const char *taken_end;        /* where the token before this one ended */
    struct adm_place taken_place; /* the same as a place */
};

/* `text` is terminated, and outlives the tokens. */
void adm_lexer_start(struct adm_lexer *lexer, struct adm_compiler *compiler, const char *text);
void adm_lexer_next(struct adm_lexer *lexer);
bool adm_lexer_is(const struct adm_lexer *lexer, const char *text);
/* Takes the token if it is this one. */
bool adm_lexer_accept(struct adm_lexer *lexer, const char *text);
void adm_lexer_expect(struct adm_lexer *lexer, const char *text);
/* Ends the compilation with "expected WHAT, but found ...". */
_Noreturn void adm_lexer_expected(const struct adm_lexer *lexer, const char *what);

/* For a text that ends at `end` or, where that is NULL, at its terminator. */
bool adm_starts_with(const char *at, const char *end, const char *text);
const char *adm_next_token(const char *at, const char *end);

#endif
