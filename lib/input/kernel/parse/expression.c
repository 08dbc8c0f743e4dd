/* Types and expressions, with C's precedence. */
#include "input/kernel/parse/syntax.h"
#include "support/bits.h"
#include "support/scan.h"

#include <math.h>
#include <string.h>

enum { OR_PRECEDENCE = 1, AND_PRECEDENCE };

static const struct binary_operator {
    const char *sign;
    int precedence;
    enum adm_action action;
    bool swapped;
} operators[] = {
    {"||", OR_PRECEDENCE, ADM_ACTION_NONE, false},
    {"&&", AND_PRECEDENCE, ADM_ACTION_NONE, false},
    {"|", 3, ADM_ACTION_OR, false},
    {"^", 4, ADM_ACTION_XOR, false},
    {"&", 5, ADM_ACTION_AND, false},
    {"==", 6, ADM_ACTION_EQUAL, false},
    {"!=", 6, ADM_ACTION_NOT_EQUAL, false},
    {"<", 7, ADM_ACTION_LESS, false},
    {"<=", 7, ADM_ACTION_LESS_EQUAL, false},
    {">", 7, ADM_ACTION_LESS, true},
    {">=", 7, ADM_ACTION_LESS_EQUAL, true},
    {"<<", 8, ADM_ACTION_SHIFT_LEFT, false},
    {">>", 8, ADM_ACTION_SHIFT_RIGHT, false},
    {"+", 9, ADM_ACTION_ADD, false},
    {"-", 9, ADM_ACTION_SUBTRACT, false},
    {"*", 10, ADM_ACTION_MULTIPLY, false},
    {"/", 10, ADM_ACTION_DIVIDE, false},
    {"%", 10, ADM_ACTION_REMAINDER, false},
};

static bool spells(const char *word, const char *text, size_t length)
{
    return strlen(word) == length && memcmp(word, text, length) == 0;
}

struct adm_type adm_type_named(const char *text, size_t length)
{
    static const struct {
        const char *name;
        struct adm_type type;
    } types[] = {
        {"char", {ADM_TYPE_INTEGER, 1, 1, ADM_S8}},
        {"short", {ADM_TYPE_INTEGER, 2, 1, ADM_S16}},
        {"int", {ADM_TYPE_INTEGER, 4, 1, ADM_S32}},
        {"unsigned", {ADM_TYPE_INTEGER, 4, 1, ADM_U32}},
        {"long", {ADM_TYPE_INTEGER, 8, 1, ADM_S64}},
        {"size_t", {ADM_TYPE_INTEGER, 8, 1, ADM_U64}},
        {"int2", {ADM_TYPE_INTEGER, 8, 2, ADM_S32}},
        {"int4", {ADM_TYPE_INTEGER, 16, 4, ADM_S32}},
        {"half", {ADM_TYPE_FLOAT, 2, 1, ADM_F16}},
        {"half2", {ADM_TYPE_FLOAT, 4, 2, ADM_F16}},
        {"float", {ADM_TYPE_FLOAT, 4, 1, ADM_F32}},
        {"float2", {ADM_TYPE_FLOAT, 8, 2, ADM_F32}},
        {"float4", {ADM_TYPE_FLOAT, 16, 4, ADM_F32}},
        {"double", {ADM_TYPE_DOUBLE, 8, 1, ADM_F64}},
        {"double2", {ADM_TYPE_DOUBLE, 16, 2, ADM_F64}},
        {"pointer", {ADM_TYPE_POINTER, 8, 1, ADM_U64}},
        {"int8_t", {ADM_TYPE_INTEGER, 1, 1, ADM_S8}},
        {"uint8_t", {ADM_TYPE_INTEGER, 1, 1, ADM_U8}},
        {"int16_t", {ADM_TYPE_INTEGER, 2, 1, ADM_S16}},
        {"uint16_t", {ADM_TYPE_INTEGER, 2, 1, ADM_U16}},
        {"int32_t", {ADM_TYPE_INTEGER, 4, 1, ADM_S32}},
        {"uint32_t", {ADM_TYPE_INTEGER, 4, 1, ADM_U32}},
        {"int64_t", {ADM_TYPE_INTEGER, 8, 1, ADM_S64}},
        {"uint64_t", {ADM_TYPE_INTEGER, 8, 1, ADM_U64}},
        {"__nv_bfloat16", {ADM_TYPE_FLOAT, 2, 1, ADM_BF16}},
        {"bool", {ADM_TYPE_BOOL, 1, 1, ADM_U8}},
    };
    for (size_t i = 0; i < ADM_COUNT(types); i++) {
        if (spells(types[i].name, text, length)) {
            return types[i].type;
        }
    }
    return (struct adm_type){0};
}

struct adm_type adm_parse_type(struct adm_parser *parser)
{
    const struct adm_token *token = &parser->lexer.token;
    struct adm_type type = {0};
    for (;;) {
        struct adm_type word = adm_type_named(token->start, token->length);
        /* Only integer types have several words: "unsigned char", "long long int". */
        bool continues = type.kind == ADM_TYPE_INTEGER && word.kind == ADM_TYPE_INTEGER;
        if (word.bytes == 0 || (type.bytes != 0 && !continues)) {
            return type;
        }
        bool is_unsigned = continues && !(adm_is_signed(type.scalar) && adm_is_signed(word.scalar));
        if (type.bytes == 0 || word.bytes != ADM_INTEGER_TYPE.bytes) {
            type = word;
        }
        /* Each unsigned type comes just before its signed one. */
        type.scalar -= is_unsigned && adm_is_signed(type.scalar);
        adm_lexer_next(&parser->lexer);
    }
}

struct adm_name *adm_parse_name(struct adm_parser *parser, const char *what)
{
    struct adm_token token = parser->lexer.token;
    if (token.kind != ADM_TOKEN_WORD) {
        adm_lexer_expected(&parser->lexer, what);
    }
    adm_lexer_next(&parser->lexer);
    return adm_compiler_name(parser->lexer.compiler, token.start, token.length);
}

enum adm_action adm_parse_compound(const struct adm_parser *parser)
{
    const struct adm_token *token = &parser->lexer.token;
    if (token->kind == ADM_TOKEN_SIGN && token->start[token->length - 1] == '=') {
        for (size_t i = 0; i < ADM_COUNT(operators); i++) {
            if (spells(operators[i].sign, token->start, token->length - 1)) {
                return operators[i].action;
            }
        }
    }
    return ADM_ACTION_NONE;
}

static _Noreturn void too_deep(struct adm_parser *parser, struct adm_place place)
{
    adm_mistake(parser->lexer.compiler, place, "nested more than %d levels deep",
                ADM_KERNEL_MAX_NESTING);
}

void adm_parser_descend(struct adm_parser *parser)
{
    if (++parser->depth > ADM_KERNEL_MAX_NESTING) {
        too_deep(parser, parser->lexer.token.place);
    }
}

struct adm_syntax *adm_syntax_new(struct adm_parser *parser, enum adm_syntax_kind kind,
                                  struct adm_place place)
{
    struct adm_compiler *compiler = parser->lexer.compiler;
    struct adm_syntax *syntax = adm_compiler_take(compiler, &compiler->syntax, sizeof *syntax);
    syntax->kind = kind;
    syntax->place = place;
    return syntax;
}

struct adm_syntax *adm_syntax_number(struct adm_parser *parser, int64_t number)
{
    struct adm_syntax *syntax =
        adm_syntax_new(parser, ADM_SYNTAX_NUMBER, parser->lexer.token.place);
    syntax->number = number;
    syntax->type = ADM_INTEGER_TYPE;
    return syntax;
}

/* A chain such as a + b + c grows a tall tree without recursion, so heights are limited too. */
static struct adm_syntax *join(struct adm_parser *parser, enum adm_syntax_kind kind,
                               struct adm_place place, struct adm_syntax *a, struct adm_syntax *b,
                               struct adm_syntax *c)
{
    struct adm_syntax *syntax = adm_syntax_new(parser, kind, place);
    syntax->a = a;
    syntax->b = b;
    syntax->c = c;
    uint64_t height = adm_max(a->height, c ? c->height : 0);
    for (; b; b = b->next) {
        height = adm_max(height, b->height);
    }
    if (height >= ADM_KERNEL_MAX_NESTING) {
        too_deep(parser, place);
    }
    syntax->height = (uint16_t)(height + 1);
    return syntax;
}

static struct adm_syntax *binary(struct adm_parser *parser, enum adm_action action,
                                 struct adm_place place, struct adm_syntax *a, struct adm_syntax *b)
{
    struct adm_syntax *syntax = join(parser, ADM_SYNTAX_BINARY, place, a, b, NULL);
    syntax->action = action;
    return syntax;
}

/* The type that C gives an integer literal. */
static enum adm_number_type literal_scalar(const struct adm_token *token)
{
    bool is_long =
        memchr(token->start, 'l', token->length) || memchr(token->start, 'L', token->length);
    bool is_unsigned = (token->start[token->length - 1] | ' ') == 'u';
    bool is_hex = token->length > 1 && (token->start[1] | ' ') == 'x';
    uint64_t value = (uint64_t)token->number;
    if (is_long || value > (is_unsigned || is_hex ? UINT32_MAX : INT32_MAX)) {
        return ADM_S64;
    }
    return is_unsigned || value > INT32_MAX ? ADM_U32 : ADM_S32;
}

static struct adm_syntax *parse_atom(struct adm_parser *parser)
{
    struct adm_token token = parser->lexer.token;
    if (adm_lexer_accept(&parser->lexer, "{")) {
        struct adm_syntax *nothing = adm_syntax_number(parser, 0);
        return join(parser, ADM_SYNTAX_LIST, token.place, nothing, adm_parse_arguments(parser, "}"),
                    NULL);
    }
    struct adm_syntax *syntax = adm_syntax_number(parser, token.number);
    switch (token.kind) {
    case ADM_TOKEN_INTEGER:
        syntax->type.scalar = (uint8_t)literal_scalar(&token);
        break;
    case ADM_TOKEN_REAL:
        syntax->type = ADM_FLOAT_TYPE;
        break;
    case ADM_TOKEN_FRACTION:
        syntax->kind = ADM_SYNTAX_FRACTION;
        syntax->real = adm_scan_real(token.start, &syntax->real) ? syntax->real : INFINITY;
        break;
    case ADM_TOKEN_STRING:
        syntax->kind = ADM_SYNTAX_STRING;
        syntax->name = adm_compiler_name(parser->lexer.compiler, token.start + 1, token.length - 2);
        break;
    default:
        syntax->kind = ADM_SYNTAX_NAME;
        syntax->name = adm_parse_name(parser, "an expression");
        return syntax;
    }
    adm_lexer_next(&parser->lexer);
    return syntax;
}

struct adm_syntax *adm_parse_arguments(struct adm_parser *parser, const char *end)
{
    struct adm_syntax *first = NULL;
    if (adm_lexer_accept(&parser->lexer, end)) {
        return NULL;
    }
    struct adm_syntax **tail = &first;
    do {
        /* An argument that names an element may be written as its address, as in CUDA. */
        bool is_address = adm_lexer_accept(&parser->lexer, "&");
        *tail = adm_parse_expression(parser);
        (*tail)->qualifiers = is_address ? ADM_QUALIFIER_ADDRESS : 0;
        tail = &(*tail)->next;
    } while (adm_lexer_accept(&parser->lexer, ",") &&
             !(*end == '}' && adm_lexer_is(&parser->lexer, end)));
    adm_lexer_expect(&parser->lexer, end);
    return first;
}

struct adm_syntax *adm_parse_postfix(struct adm_parser *parser)
{
    struct adm_lexer *lexer = &parser->lexer;
    struct adm_syntax *syntax = parse_atom(parser);
    struct adm_place place = syntax->place;
    for (;;) {
        if (adm_lexer_accept(lexer, "[")) {
            struct adm_syntax *index = adm_parse_expression(parser);
            adm_lexer_expect(lexer, "]");
            syntax = join(parser, ADM_SYNTAX_INDEX, place, syntax, index, NULL);
        } else if (adm_lexer_accept(lexer, ".")) {
            syntax = join(parser, ADM_SYNTAX_MEMBER, place, syntax, NULL, NULL);
            syntax->name = adm_parse_name(parser, "a name after '.'");
        } else if (adm_lexer_accept(lexer, "(")) {
            syntax = join(parser, ADM_SYNTAX_CALL, place, syntax, adm_parse_arguments(parser, ")"),
                          NULL);
        } else {
            return syntax;
        }
    }
}

static struct adm_syntax *parse_unary(struct adm_parser *parser);

static struct adm_syntax *parse_parenthesis(struct adm_parser *parser, struct adm_place place)
{
    struct adm_type type = adm_parse_type(parser);
    struct adm_syntax *syntax = type.bytes ? NULL : adm_parse_expression(parser);
    adm_lexer_expect(&parser->lexer, ")");
    if (!syntax) {
        syntax = join(parser, ADM_SYNTAX_CAST, place, parse_unary(parser), NULL, NULL);
        syntax->type = type;
    }
    return syntax;
}

static struct adm_syntax *parse_unary(struct adm_parser *parser)
{
    static const struct {
        const char *sign;
        enum adm_action action;
        int64_t operand;
    } prefixes[] = {
        {"-", ADM_ACTION_SUBTRACT, 0},
        {"+", ADM_ACTION_ADD, 0},
        {"!", ADM_ACTION_EQUAL, 0},
        {"~", ADM_ACTION_XOR, -1},
    };
    struct adm_place place = parser->lexer.token.place;
    struct adm_syntax *syntax = NULL;
    adm_parser_descend(parser);
    for (size_t i = 0; !syntax && i < ADM_COUNT(prefixes); i++) {
        if (adm_lexer_accept(&parser->lexer, prefixes[i].sign)) {
            struct adm_syntax *constant = adm_syntax_number(parser, prefixes[i].operand);
            syntax = binary(parser, prefixes[i].action, place, constant, parse_unary(parser));
        }
    }
    if (!syntax) {
        syntax = adm_lexer_accept(&parser->lexer, "(") ? parse_parenthesis(parser, place)
                                                       : adm_parse_postfix(parser);
    }
    parser->depth--;
    return syntax;
}

static struct adm_syntax *truth_of(struct adm_parser *parser, struct adm_syntax *syntax)
{
    bool is_truth = syntax->action >= ADM_ACTION_LESS && syntax->action <= ADM_ACTION_NOT_EQUAL;
    return is_truth ? syntax
                    : binary(parser, ADM_ACTION_NOT_EQUAL, syntax->place, syntax,
                             adm_syntax_number(parser, 0));
}

static struct adm_syntax *apply(struct adm_parser *parser, const struct binary_operator *found,
                                struct adm_place place, struct adm_syntax *a, struct adm_syntax *b)
{
    if (found->action != ADM_ACTION_NONE) {
        return binary(parser, found->action, place, found->swapped ? b : a, found->swapped ? a : b);
    }
    bool is_or = found->precedence == OR_PRECEDENCE;
    struct adm_syntax *decided = adm_syntax_number(parser, is_or);
    b = truth_of(parser, b);
    return join(parser, ADM_SYNTAX_CHOICE, place, a, is_or ? decided : b, is_or ? b : decided);
}

static struct adm_syntax *parse_binary(struct adm_parser *parser, int precedence)
{
    struct adm_syntax *syntax = parse_unary(parser);
    for (;;) {
        const struct binary_operator *found = operators;
        const struct binary_operator *end = operators + ADM_COUNT(operators);
        while (found < end && !adm_lexer_is(&parser->lexer, found->sign)) {
            found++;
        }
        if (found == end || found->precedence < precedence) {
            return syntax;
        }
        struct adm_place place = parser->lexer.token.place;
        adm_lexer_next(&parser->lexer);
        syntax = apply(parser, found, place, syntax, parse_binary(parser, found->precedence + 1));
    }
}

struct adm_syntax *adm_parse_expression(struct adm_parser *parser)
{
    struct adm_syntax *syntax = parse_binary(parser, OR_PRECEDENCE);
    struct adm_place place = parser->lexer.token.place;
    if (adm_lexer_accept(&parser->lexer, "?")) {
        adm_parser_descend(parser);
        struct adm_syntax *chosen = adm_parse_expression(parser);
        adm_lexer_expect(&parser->lexer, ":");
        syntax =
            join(parser, ADM_SYNTAX_CHOICE, place, syntax, chosen, adm_parse_expression(parser));
        parser->depth--;
    }
    return syntax;
}

struct adm_syntax *adm_parse_value(struct adm_compiler *compiler, const char *text)
{
    struct adm_parser parser = {0};
    adm_lexer_start(&parser.lexer, compiler, text);
    struct adm_syntax *syntax = adm_parse_expression(&parser);
    if (parser.lexer.token.kind != ADM_TOKEN_END) {
        adm_lexer_expected(&parser.lexer, "the end of the value");
    }
    return syntax;
}
