/* The syntax tree of a kernel description, and its parser. */
#ifndef ADM_KERNEL_SYNTAX_H
#define ADM_KERNEL_SYNTAX_H

#include "input/kernel/parse/lexer.h"
#include "input/sass/compute/numbers.h"

/* In the order in which mixed arithmetic promotes. */
enum adm_type_kind {
    ADM_TYPE_POINTER,
    ADM_TYPE_BOOL,
    ADM_TYPE_INTEGER,
    ADM_TYPE_FLOAT,
    ADM_TYPE_DOUBLE
};

struct adm_type {
    enum adm_type_kind kind;
    uint8_t bytes; /* 0: none was written */
    uint8_t components;
    uint8_t scalar; /* enum adm_number_type, of each component in memory */
};

#define ADM_INTEGER_TYPE ((struct adm_type){ADM_TYPE_INTEGER, 4, 1, ADM_S32})
#define ADM_FLOAT_TYPE ((struct adm_type){ADM_TYPE_FLOAT, 4, 1, ADM_F32})

/* a, b, c and d are the children. A child may be a list, linked by `next`. */
enum adm_syntax_kind {
    ADM_SYNTAX_NUMBER,   /* `number` of `type` */
    ADM_SYNTAX_FRACTION, /* `real`, a literal that is no integer */
    ADM_SYNTAX_STRING,   /* `name` */
    ADM_SYNTAX_NAME,     /* `name` */
    ADM_SYNTAX_BINARY,   /* a `action` b; unary operators are written this way too */
    ADM_SYNTAX_CHOICE,   /* a ? b : c; so are && and || */
    ADM_SYNTAX_CAST,     /* (`type`) a */
    ADM_SYNTAX_INDEX,    /* a[b] */
    ADM_SYNTAX_MEMBER,   /* a.`name` */
    ADM_SYNTAX_CALL,     /* a(b...) */
    ADM_SYNTAX_LIST,     /* {b...} */

    ADM_SYNTAX_DECLARE,   /* `qualifiers` `type` `name`, dimensions a, attributes b, value c */
    ADM_SYNTAX_DIMENSION, /* [`name` : a] */
    ADM_SYNTAX_ASSIGN,    /* a `action`= b, where a plain assignment is ADM_ACTION_COPY */
    ADM_SYNTAX_EVALUATE,  /* a */
    ADM_SYNTAX_BLOCK,     /* { a... } */
    ADM_SYNTAX_IF,        /* if (a) b else c */
    ADM_SYNTAX_LOOP,      /* for (a; b; c) d, unrolled by `number`; 0 leaves that open */
    ADM_SYNTAX_RETURN,
    ADM_SYNTAX_LAUNCH, /* launch `name`, attributes a, { b... }; or arguments c, from string d */
    ADM_SYNTAX_REPEAT  /* repeat (a) b */
};

enum adm_qualifier {
    ADM_QUALIFIER_PARAM = 1,
    ADM_QUALIFIER_CONST = 2,
    ADM_QUALIFIER_AUTO = 4,
    ADM_QUALIFIER_VOLATILE = 8,
    ADM_QUALIFIER_SHARED = 16,
    ADM_QUALIFIER_LOCAL = 32,
    ADM_QUALIFIER_VARIABLE = 64, /* __constant__ or __device__: it is a compiled kernel's */
    ADM_QUALIFIER_ADDRESS = 128  /* of an expression after an & */
};

/* The `number` of a loop under a bare "#pragma unroll". */
#define ADM_UNROLL_FULLY (-1)

struct adm_syntax {
    enum adm_syntax_kind kind;
    enum adm_action action;
    struct adm_place place;
    struct adm_type type;
    uint16_t qualifiers;
    uint16_t height;
    int64_t number;
    double real;
    struct adm_name *name;
    const char *text; /* a statement's, for reports */
    struct adm_syntax *a, *b, *c, *d;
    struct adm_syntax *next;
};

struct adm_parser {
    struct adm_lexer lexer;
    uint32_t depth;
};

static inline bool adm_is_call_of(const struct adm_syntax *syntax, const char *name)
{
    return syntax->kind == ADM_SYNTAX_CALL && syntax->a->kind == ADM_SYNTAX_NAME &&
           strcmp(syntax->a->name->text, name) == 0;
}

/* The statements of a whole file. */
struct adm_syntax *adm_parse_file(struct adm_compiler *compiler, const char *text);
/* An expression that is all of `text`. */
struct adm_syntax *adm_parse_value(struct adm_compiler *compiler, const char *text);
/* The type of that name; its `bytes` are 0 if there is none. */
struct adm_type adm_type_named(const char *text, size_t length);

/* Shared by the parser's two files. */
struct adm_syntax *adm_parse_expression(struct adm_parser *parser);
struct adm_syntax *adm_parse_postfix(struct adm_parser *parser);
/* A list with commas, up to and with the sign that ends it. */
struct adm_syntax *adm_parse_arguments(struct adm_parser *parser, const char *end);
/* Takes a type's words, if the next token starts one. */
struct adm_type adm_parse_type(struct adm_parser *parser);
struct adm_name *adm_parse_name(struct adm_parser *parser, const char *what);
/* The action of an operator such as "+=" that is next; ADM_ACTION_NONE for any other token. */
enum adm_action adm_parse_compound(const struct adm_parser *parser);
/* Goes one level deeper. The caller decrements `depth` afterwards. */
void adm_parser_descend(struct adm_parser *parser);
struct adm_syntax *adm_syntax_new(struct adm_parser *parser, enum adm_syntax_kind kind,
                                  struct adm_place place);
struct adm_syntax *adm_syntax_number(struct adm_parser *parser, int64_t number);

#endif
