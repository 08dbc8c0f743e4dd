/* Declarations and statements. Where each may stand is checked later, with its meaning. */
#include "input/kernel/parse/syntax.h"
#include "support/bits.h"

#include <inttypes.h>

#define FORMAT_VERSION 1
#define MAX_TEXT_LENGTH 160

static struct adm_syntax *parse_statement(struct adm_parser *parser);

static struct adm_syntax *start(struct adm_parser *parser, enum adm_syntax_kind kind)
{
    return adm_syntax_new(parser, kind, parser->lexer.token.place);
}

/* What was taken since `from`, on one line and without comments. */
static const char *text_since(struct adm_parser *parser, const char *from)
{
    const char *end = parser->lexer.taken_end;
    char text[MAX_TEXT_LENGTH];
    size_t length = 0;
    while (from < end && length < sizeof text) {
        const char *next = adm_next_token(from, end);
        bool is_plain = next == from && *from > ' ' && *from <= '~';
        text[length++] = *(is_plain ? from : " ");
        from = next == from ? from + 1 : next;
    }
    return adm_compiler_keep(parser->lexer.compiler, text, length);
}

static struct adm_syntax **end_of(struct adm_syntax **list)
{
    while (*list) {
        list = &(*list)->next;
    }
    return list;
}

static uint16_t parse_qualifiers(struct adm_parser *parser)
{
    static const struct {
        const char *word;
        uint16_t qualifier;
    } words[] = {
        {"param", ADM_QUALIFIER_PARAM},         {"const", ADM_QUALIFIER_CONST},
        {"auto", ADM_QUALIFIER_AUTO},           {"volatile", ADM_QUALIFIER_VOLATILE},
        {"shared", ADM_QUALIFIER_SHARED},       {"__shared__", ADM_QUALIFIER_SHARED},
        {"local", ADM_QUALIFIER_LOCAL},         {"__constant__", ADM_QUALIFIER_VARIABLE},
        {"__device__", ADM_QUALIFIER_VARIABLE},
    };
    uint16_t qualifiers = 0;
    for (size_t i = 0; i < ADM_COUNT(words);) {
        if (adm_lexer_accept(&parser->lexer, words[i].word)) {
            qualifiers |= words[i].qualifier;
            i = 0;
        } else {
            i++;
        }
    }
    return qualifiers;
}

static struct adm_syntax *parse_dimension(struct adm_parser *parser)
{
    struct adm_syntax *dimension = start(parser, ADM_SYNTAX_DIMENSION);
    dimension->a = adm_parse_expression(parser);
    if (dimension->a->kind == ADM_SYNTAX_NAME && adm_lexer_accept(&parser->lexer, ":")) {
        dimension->name = dimension->a->name;
        dimension->a = adm_parse_expression(parser);
    }
    adm_lexer_expect(&parser->lexer, "]");
    return dimension;
}

/* Attributes look like calls. Those of a launch end at its brace, so they may span lines. */
static struct adm_syntax *parse_attributes(struct adm_parser *parser, bool spans_lines)
{
    const struct adm_token *token = &parser->lexer.token;
    struct adm_syntax *first = NULL;
    for (struct adm_syntax **tail = &first;
         token->kind == ADM_TOKEN_WORD &&
         (spans_lines ? !adm_lexer_is(&parser->lexer, "from") : !token->starts_line);
         tail = &(*tail)->next) {
        *tail = adm_parse_postfix(parser);
        if ((*tail)->kind != ADM_SYNTAX_CALL || (*tail)->a->kind != ADM_SYNTAX_NAME) {
            adm_mistake(parser->lexer.compiler, (*tail)->place, "expected %s",
                        spans_lines ? "'{', 'from' or an attribute such as grid(8)"
                                    : "',' or an attribute such as offset(4)");
        }
    }
    return first;
}

static struct adm_syntax *parse_declarator(struct adm_parser *parser)
{
    const struct adm_token *token = &parser->lexer.token;
    struct adm_syntax *syntax = start(parser, ADM_SYNTAX_DECLARE);
    if (adm_type_named(token->start, token->length).bytes != 0) {
        adm_lexer_expected(&parser->lexer, "a name that is not a type's");
    }
    syntax->name = adm_parse_name(parser, "a name");
    for (struct adm_syntax **tail = &syntax->a; adm_lexer_accept(&parser->lexer, "[");
         tail = &(*tail)->next) {
        *tail = parse_dimension(parser);
    }
    if (syntax->a) {
        syntax->b = parse_attributes(parser, false);
    }
    if (adm_lexer_accept(&parser->lexer, "=")) {
        syntax->c = adm_parse_expression(parser);
    }
    return syntax;
}

static struct adm_syntax *parse_assignment(struct adm_parser *parser)
{
    struct adm_lexer *lexer = &parser->lexer;
    struct adm_syntax *syntax = start(parser, ADM_SYNTAX_ASSIGN);
    int step = adm_lexer_accept(lexer, "++") ? 1 : -adm_lexer_accept(lexer, "--");
    syntax->a = adm_parse_expression(parser);
    if (step == 0 && !lexer->token.starts_line) {
        if (syntax->a->kind == ADM_SYNTAX_NAME && lexer->token.kind == ADM_TOKEN_WORD) {
            adm_mistake(lexer->compiler, syntax->place, "'%s' is not a type or a keyword",
                        syntax->a->name->text);
        }
        step = adm_lexer_accept(lexer, "++") ? 1 : -adm_lexer_accept(lexer, "--");
    }
    if (step != 0) {
        syntax->action = ADM_ACTION_ADD;
        syntax->b = adm_syntax_number(parser, step);
        return syntax;
    }
    syntax->action = adm_lexer_is(lexer, "=") ? ADM_ACTION_COPY : adm_parse_compound(parser);
    if (syntax->action == ADM_ACTION_NONE) {
        syntax->kind = ADM_SYNTAX_EVALUATE;
    } else {
        adm_lexer_next(lexer);
        syntax->b = adm_parse_expression(parser);
    }
    return syntax;
}

/* Declarations or assignments, separated by commas. */
static struct adm_syntax *parse_simple(struct adm_parser *parser)
{
    const char *from = parser->lexer.token.start;
    uint16_t qualifiers = parse_qualifiers(parser);
    struct adm_type type = adm_parse_type(parser);
    struct adm_syntax *first = NULL;
    struct adm_syntax **tail = &first;
    do {
        *tail = qualifiers || type.bytes ? parse_declarator(parser) : parse_assignment(parser);
        (*tail)->qualifiers = qualifiers;
        (*tail)->type = type;
        tail = &(*tail)->next;
    } while (adm_lexer_accept(&parser->lexer, ","));
    const char *text = text_since(parser, from);
    for (struct adm_syntax *syntax = first; syntax; syntax = syntax->next) {
        syntax->text = text;
    }
    return first;
}

static void end_statement(struct adm_lexer *lexer)
{
    if (!adm_lexer_accept(lexer, ";") && !lexer->token.starts_line &&
        lexer->token.kind != ADM_TOKEN_END && !adm_lexer_is(lexer, "}") &&
        !adm_lexer_is(lexer, "else")) {
        adm_lexer_expected(lexer, "the end of the statement");
    }
}

static struct adm_syntax *parse_list(struct adm_parser *parser)
{
    struct adm_syntax *first = NULL;
    struct adm_syntax **tail = &first;
    while (parser->lexer.token.kind != ADM_TOKEN_END && !adm_lexer_is(&parser->lexer, "}")) {
        *tail = parse_statement(parser);
        tail = end_of(tail);
    }
    return first;
}

static struct adm_syntax *parse_braces(struct adm_parser *parser)
{
    struct adm_place opening = parser->lexer.token.place;
    adm_lexer_expect(&parser->lexer, "{");
    struct adm_syntax *list = parse_list(parser);
    if (!adm_lexer_accept(&parser->lexer, "}")) {
        adm_mistake(parser->lexer.compiler, opening, "this '{' is never closed");
    }
    return list;
}

static struct adm_syntax *parse_body(struct adm_parser *parser)
{
    return adm_lexer_is(&parser->lexer, "{") ? parse_braces(parser) : parse_statement(parser);
}

/* "WORD (expression)", which it returns. */
static struct adm_syntax *parse_head(struct adm_parser *parser, struct adm_syntax *syntax)
{
    const char *from = parser->lexer.token.start;
    adm_lexer_next(&parser->lexer);
    adm_lexer_expect(&parser->lexer, "(");
    struct adm_syntax *expression = adm_parse_expression(parser);
    adm_lexer_expect(&parser->lexer, ")");
    syntax->text = text_since(parser, from);
    return expression;
}

static struct adm_syntax *parse_headed(struct adm_parser *parser, enum adm_syntax_kind kind)
{
    struct adm_syntax *syntax = start(parser, kind);
    syntax->a = parse_head(parser, syntax);
    syntax->b = parse_body(parser);
    if (kind == ADM_SYNTAX_IF && adm_lexer_accept(&parser->lexer, "else")) {
        syntax->c = parse_body(parser);
    }
    return syntax;
}

static void parse_for_head(struct adm_parser *parser, struct adm_syntax *loop)
{
    struct adm_lexer *lexer = &parser->lexer;
    const char *from = lexer->token.start;
    adm_lexer_expect(lexer, "for");
    adm_lexer_expect(lexer, "(");
    loop->a = adm_lexer_is(lexer, ";") ? NULL : parse_simple(parser);
    adm_lexer_expect(lexer, ";");
    loop->b =
        adm_lexer_is(lexer, ";") ? adm_syntax_number(parser, 1) : adm_parse_expression(parser);
    adm_lexer_expect(lexer, ";");
    loop->c = adm_lexer_is(lexer, ")") ? NULL : parse_simple(parser);
    adm_lexer_expect(lexer, ")");
    loop->text = text_since(parser, from);
}

static int64_t parse_pragma(struct adm_lexer *lexer)
{
    adm_lexer_expect(lexer, "unroll");
    struct adm_token factor = lexer->token;
    if (factor.starts_line) {
        return ADM_UNROLL_FULLY;
    }
    if (factor.kind != ADM_TOKEN_INTEGER || factor.number < 1) {
        adm_lexer_expected(lexer, "a positive number or the end of the line");
    }
    adm_lexer_next(lexer);
    return factor.number;
}

static struct adm_syntax *parse_loop(struct adm_parser *parser)
{
    int64_t unroll = adm_lexer_accept(&parser->lexer, "#pragma") ? parse_pragma(&parser->lexer) : 0;
    struct adm_syntax *loop = start(parser, ADM_SYNTAX_LOOP);
    loop->number = unroll;
    if (adm_lexer_is(&parser->lexer, "while")) {
        loop->b = parse_head(parser, loop);
    } else {
        parse_for_head(parser, loop);
    }
    loop->d = parse_body(parser);
    return loop;
}

/* A word, a name in quotes, or a C++ name such as "ns::scan<float, 4>". */
static struct adm_name *parse_kernel_name(struct adm_parser *parser)
{
    struct adm_lexer *lexer = &parser->lexer;
    struct adm_token first = lexer->token;
    if (first.kind == ADM_TOKEN_STRING && first.length > 2) {
        adm_lexer_next(lexer);
        return adm_compiler_name(lexer->compiler, first.start + 1, first.length - 2);
    }
    adm_parse_name(parser, "the kernel's name");
    while (adm_lexer_accept(lexer, ":")) {
        adm_lexer_expect(lexer, ":");
        adm_parse_name(parser, "the kernel's name");
    }
    for (int depth = 0; depth > 0 || adm_lexer_is(lexer, "<"); adm_lexer_next(lexer)) {
        if (lexer->token.starts_line || lexer->token.kind == ADM_TOKEN_END) {
            adm_lexer_expected(lexer, "'>'");
        }
        depth +=
            adm_lexer_is(lexer, "<") - adm_lexer_is(lexer, ">") - 2 * adm_lexer_is(lexer, ">>");
    }
    return adm_compiler_name(lexer->compiler, first.start,
                             (size_t)(lexer->taken_end - first.start));
}

static struct adm_syntax *parse_launch(struct adm_parser *parser)
{
    struct adm_syntax *launch = start(parser, ADM_SYNTAX_LAUNCH);
    const char *from = parser->lexer.token.start;
    adm_lexer_next(&parser->lexer);
    launch->name = parse_kernel_name(parser);
    launch->text = text_since(parser, from);
    bool has_arguments = adm_lexer_accept(&parser->lexer, "(");
    launch->c = has_arguments ? adm_parse_arguments(parser, ")") : NULL;
    launch->a = parse_attributes(parser, true);
    if (adm_lexer_accept(&parser->lexer, "from")) {
        if (parser->lexer.token.kind != ADM_TOKEN_STRING) {
            adm_lexer_expected(&parser->lexer, "a path in quotes");
        }
        launch->d = start(parser, ADM_SYNTAX_STRING);
        launch->d->name = adm_compiler_name(parser->lexer.compiler, parser->lexer.token.start + 1,
                                            parser->lexer.token.length - 2);
        adm_lexer_next(&parser->lexer);
        end_statement(&parser->lexer);
    } else if (has_arguments) {
        adm_mistake(parser->lexer.compiler, launch->place,
                    "a launch reads 'launch NAME grid(...) block(...) { ... }', or "
                    "'launch NAME(...) grid(...) block(...) from \"FILE\"'");
    } else {
        launch->b = parse_braces(parser);
    }
    return launch;
}

/* NULL for an empty statement, and a list for one with commas. */
static struct adm_syntax *parse_statement(struct adm_parser *parser)
{
    struct adm_lexer *lexer = &parser->lexer;
    struct adm_syntax *syntax = NULL;
    adm_parser_descend(parser);
    if (adm_lexer_is(lexer, "{")) {
        syntax = start(parser, ADM_SYNTAX_BLOCK);
        syntax->a = parse_braces(parser);
    } else if (adm_lexer_is(lexer, "if")) {
        syntax = parse_headed(parser, ADM_SYNTAX_IF);
    } else if (adm_lexer_is(lexer, "repeat")) {
        syntax = parse_headed(parser, ADM_SYNTAX_REPEAT);
    } else if (adm_lexer_is(lexer, "for") || adm_lexer_is(lexer, "while") ||
               adm_lexer_is(lexer, "#pragma")) {
        syntax = parse_loop(parser);
    } else if (adm_lexer_is(lexer, "launch")) {
        syntax = parse_launch(parser);
    } else if (adm_lexer_is(lexer, "break") || adm_lexer_is(lexer, "continue")) {
        adm_mistake(lexer->compiler, lexer->token.place,
                    "there is no break or continue; use the loop's condition, or an if");
    } else if (adm_lexer_is(lexer, "return")) {
        syntax = start(parser, ADM_SYNTAX_RETURN);
        syntax->text = "return";
        adm_lexer_next(lexer);
        end_statement(lexer);
    } else if (!adm_lexer_accept(lexer, ";")) {
        syntax = parse_simple(parser);
        end_statement(lexer);
    }
    parser->depth--;
    return syntax;
}

static void parse_version(struct adm_lexer *lexer)
{
    struct adm_place place = lexer->token.place;
    if (!adm_lexer_accept(lexer, "adamem") || !adm_lexer_accept(lexer, "-") ||
        !adm_lexer_accept(lexer, "kernel") || lexer->token.kind != ADM_TOKEN_INTEGER) {
        adm_mistake(lexer->compiler, place, "the first line must be 'adamem-kernel %d'",
                    FORMAT_VERSION);
    }
    if (lexer->token.number != FORMAT_VERSION) {
        adm_mistake(lexer->compiler, lexer->token.place,
                    "this is version %" PRId64 " of the format, and only version %d can be read",
                    lexer->token.number, FORMAT_VERSION);
    }
    adm_lexer_next(lexer);
    end_statement(lexer);
}

struct adm_syntax *adm_parse_file(struct adm_compiler *compiler, const char *text)
{
    struct adm_parser parser = {0};
    adm_lexer_start(&parser.lexer, compiler, text);
    parse_version(&parser.lexer);
    struct adm_syntax *list = parse_list(&parser);
    if (parser.lexer.token.kind != ADM_TOKEN_END) {
        adm_mistake(compiler, parser.lexer.token.place, "this '}' closes nothing");
    }
    return list;
}
