/* Turns an expression into a formula. It goes on after a fault, to find names that do not exist. */
#include "input/kernel/lower/lower.h"
#include "support/bits.h"

#include <stdio.h>

struct maker {
    struct adm_lowering *lowering;
    const struct adm_syntax *dimensions;
    struct adm_formula_fault *fault;
};

typedef const struct adm_formula *formula;

static formula make(const struct maker *maker, const struct adm_syntax *syntax);

static formula keep(const struct maker *maker, struct adm_formula model)
{
    struct adm_compiler *compiler = maker->lowering->compiler;
    return memcpy(adm_compiler_take(compiler, compiler->kept, sizeof model), &model, sizeof model);
}

static formula constant(const struct maker *maker, struct adm_number value)
{
    return keep(maker, (struct adm_formula){.value = value, .is_real = value.is_real});
}

static formula refuse(const struct maker *maker, const struct adm_syntax *syntax,
                      const char *subject, const char *cause, bool is_undeclared)
{
    struct adm_formula_fault *fault = maker->fault;
    if (!fault->cause || (is_undeclared && !fault->is_undeclared)) {
        char text[256];
        (void)snprintf(text, sizeof text, subject ? "'%.100s' %s" : "%s%s", subject ? subject : "",
                       cause);
        *fault = (struct adm_formula_fault){
            adm_compiler_keep(maker->lowering->compiler, text, strlen(text)), syntax->place,
            is_undeclared};
    }
    return constant(maker, adm_whole_number(0));
}

static formula action(const struct maker *maker, enum adm_action action, formula a, formula b)
{
    bool compares = action >= ADM_ACTION_LESS && action <= ADM_ACTION_NOT_EQUAL;
    return keep(maker, (struct adm_formula){.kind = ADM_FORMULA_ACTION,
                                            .action = action,
                                            .in = {a, b},
                                            .is_real = (a->is_real || b->is_real) && !compares});
}

/* An address moves by whole elements, as in C. */
static formula move_address(const struct maker *maker, enum adm_action direction, formula address,
                            formula elements, int64_t pointee_bytes)
{
    formula step = constant(maker, adm_whole_number(address->pointee_bytes));
    formula bytes = action(maker, ADM_ACTION_MULTIPLY, elements, step);
    return keep(maker, (struct adm_formula){.kind = ADM_FORMULA_ACTION,
                                            .action = direction,
                                            .in = {address, bytes},
                                            .pointee_bytes = pointee_bytes});
}

static formula make_operation(const struct maker *maker, const struct adm_syntax *syntax,
                              enum adm_action operation, formula a, formula b)
{
    bool is_sum = operation == ADM_ACTION_ADD || operation == ADM_ACTION_SUBTRACT;
    bool needs_integers = (operation >= ADM_ACTION_SHIFT_LEFT && operation <= ADM_ACTION_XOR) ||
                          operation >= ADM_ACTION_RANDOM;
    if (operation == ADM_ACTION_ADD && b->pointee_bytes) {
        formula address = b;
        b = a;
        a = address;
    }
    if (is_sum && a->pointee_bytes && !b->pointee_bytes && !b->is_real) {
        return move_address(maker, operation, a, b, a->pointee_bytes);
    }
    if (a->pointee_bytes || b->pointee_bytes) {
        return refuse(maker, syntax, NULL, "an address can only be moved by an integer", false);
    }
    if (needs_integers && (a->is_real || b->is_real)) {
        return refuse(maker, syntax, NULL, "this operation takes integers", false);
    }
    return action(maker, operation, a, b);
}

static formula address_of(const struct maker *maker, const struct adm_array *array, uint32_t level)
{
    return keep(maker, (struct adm_formula){.value.integer = array->region.address,
                                            .pointee_bytes = array->strides[level]});
}

static formula make_name(const struct maker *maker, const struct adm_syntax *syntax)
{
    int64_t level = 0;
    for (const struct adm_syntax *at = maker->dimensions; at; at = at->next, level++) {
        if (at->name == syntax->name) {
            return keep(maker,
                        (struct adm_formula){.kind = ADM_FORMULA_INDEX, .value.integer = level});
        }
    }
    const char *name = syntax->name->text;
    const struct adm_symbol *symbol = adm_find_symbol(maker->lowering, syntax);
    if (symbol && symbol->array) {
        return address_of(maker, symbol->array, symbol->array->dimensions - 1);
    }
    if (symbol && symbol->is_real) {
        return constant(maker, adm_real_number(symbol->real));
    }
    if (symbol && symbol->is_constant && !symbol->value.term.node) {
        return constant(maker, adm_whole_number(symbol->value.term.offset));
    }
    if (symbol || adm_is_builtin(name)) {
        return refuse(maker, syntax, name, "has a value only inside a launch", false);
    }
    static const struct {
        const char *name;
        int64_t value;
    } words[] = {
        {"true", 1}, {"false", 0}, {"nullptr", 0}, {"NULL", 0}, {"warpSize", ADAMEM_LANES}};
    for (size_t i = 0; i < ADM_COUNT(words); i++) {
        if (strcmp(name, words[i].name) == 0) {
            return constant(maker, adm_whole_number(words[i].value));
        }
    }
    return strcmp(name, "INFINITY") == 0 ? constant(maker, adm_real_number(INFINITY))
                                         : refuse(maker, syntax, name, "is not declared", true);
}

/* The address of a[i][j], whose indices may stop early. `level` gets their number. */
static formula make_element(const struct maker *maker, const struct adm_syntax *syntax,
                            const struct adm_array **array, uint32_t *level)
{
    if (syntax->kind != ADM_SYNTAX_INDEX) {
        const struct adm_symbol *symbol = adm_find_symbol(maker->lowering, syntax);
        *array = symbol ? symbol->array : NULL;
        return *array ? address_of(maker, *array, 0) : make(maker, syntax);
    }
    formula row = make_element(maker, syntax->a, array, level), index = make(maker, syntax->b);
    if (!*array || ++*level > (*array)->dimensions || index->is_real || index->pointee_bytes) {
        return refuse(maker, syntax, NULL, "this is not an element of an array", false);
    }
    int64_t step = (*array)->strides[adm_min(*level, (*array)->dimensions - 1)];
    return move_address(maker, ADM_ACTION_ADD, row, index, step);
}

static formula make_address(const struct maker *maker, const struct adm_syntax *syntax)
{
    const struct adm_array *array = NULL;
    uint32_t level = 0;
    formula address = make_element(maker, syntax, &array, &level);
    if (!(syntax->qualifiers & ADM_QUALIFIER_ADDRESS)) {
        return refuse(maker, syntax, NULL,
                      "only kernels read arrays; an element's address is written &a[i]", false);
    }
    return address;
}

static const struct function {
    const char *name;
    enum adm_action action;
    size_t least;
    size_t most;
    double (*real)(double);
} functions[] = {
    {"min", ADM_ACTION_MIN, 2, 2, NULL},         {"fminf", ADM_ACTION_MIN, 2, 2, NULL},
    {"max", ADM_ACTION_MAX, 2, 2, NULL},         {"fmaxf", ADM_ACTION_MAX, 2, 2, NULL},
    {"abs", ADM_ACTION_MAX, 1, 1, NULL},         {"fabsf", ADM_ACTION_MAX, 1, 1, NULL},
    {"ceil_div", ADM_ACTION_DIVIDE, 2, 2, NULL}, {"random", ADM_ACTION_RANDOM, 2, 3, NULL},
    {"permute", ADM_ACTION_PERMUTE, 2, 3, NULL}, {"cycle", ADM_ACTION_CYCLE, 2, 3, NULL},
    {"sqrtf", ADM_ACTION_NONE, 1, 1, sqrt},      {"expf", ADM_ACTION_NONE, 1, 1, exp},
    {"logf", ADM_ACTION_NONE, 1, 1, log},        {"sinf", ADM_ACTION_NONE, 1, 1, sin},
    {"cosf", ADM_ACTION_NONE, 1, 1, cos},        {"tanhf", ADM_ACTION_NONE, 1, 1, tanh},
};

static formula apply_function(const struct maker *maker, const struct adm_syntax *call,
                              const struct function *function, formula in[3])
{
    if (function->real) {
        return keep(maker, (struct adm_formula){.kind = ADM_FORMULA_FUNCTION,
                                                .function = function->real,
                                                .in = {in[0]},
                                                .is_real = true});
    }
    formula minus_one = constant(maker, adm_whole_number(-1));
    if (function->most == 1) {
        in[1] = action(maker, ADM_ACTION_MULTIPLY, in[0], minus_one);
    } else if (function->action == ADM_ACTION_DIVIDE) {
        in[0] =
            action(maker, ADM_ACTION_ADD, action(maker, ADM_ACTION_ADD, in[0], in[1]), minus_one);
    }
    struct adm_formula result = *make_operation(maker, call, function->action, in[0], in[1]);
    result.in[2] = function->most == 3 ? in[2] : NULL;
    return keep(maker, result);
}

static formula make_call(const struct maker *maker, const struct adm_syntax *call)
{
    const char *name = call->a->kind == ADM_SYNTAX_NAME ? call->a->name->text : NULL;
    const struct function *function = NULL;
    for (size_t i = 0; name && i < ADM_COUNT(functions); i++) {
        function = strcmp(name, functions[i].name) == 0 ? &functions[i] : function;
    }
    formula zero = constant(maker, adm_whole_number(0));
    if (!function) {
        bool is_undeclared = name && !adm_is_function(name);
        return refuse(maker, call, name,
                      is_undeclared ? "is not a function" : "is only a cost, inside a launch",
                      is_undeclared);
    }
    formula in[3] = {zero, zero, zero};
    size_t count = 0;
    for (const struct adm_syntax *argument = call->b; argument; argument = argument->next) {
        in[count++ % ADM_COUNT(in)] = make(maker, argument);
    }
    if (count < function->least || count > function->most) {
        return refuse(maker, call, name, "has the wrong number of arguments", true);
    }
    return apply_function(maker, call, function, in);
}

static formula make_choice(const struct maker *maker, const struct adm_syntax *syntax)
{
    formula condition = make(maker, syntax->a);
    formula a = make(maker, syntax->b), b = make(maker, syntax->c);
    return keep(maker, (struct adm_formula){
                           .kind = ADM_FORMULA_CHOICE,
                           .in = {condition, a, b},
                           .is_real = a->is_real || b->is_real,
                           .pointee_bytes = a->pointee_bytes ? a->pointee_bytes : b->pointee_bytes,
                       });
}

static formula make_cast(const struct maker *maker, const struct adm_syntax *syntax)
{
    formula value = make(maker, syntax->a);
    if (syntax->type.components > 1) {
        return refuse(maker, syntax, NULL, "a vector is written as a list: {1, 2}", false);
    }
    if (syntax->type.kind == ADM_TYPE_BOOL) {
        value = action(maker, ADM_ACTION_NOT_EQUAL, value, constant(maker, adm_whole_number(0)));
    }
    return keep(maker, (struct adm_formula){.kind = ADM_FORMULA_CAST,
                                            .in = {value},
                                            .is_real = adm_is_real(syntax->type.scalar),
                                            .cast = syntax->type.scalar});
}

static formula make(const struct maker *maker, const struct adm_syntax *syntax)
{
    adm_compiler_spend(maker->lowering->compiler, syntax->place);
    switch (syntax->kind) {
    case ADM_SYNTAX_NUMBER:
        return constant(maker, syntax->type.kind == ADM_TYPE_INTEGER
                                   ? adm_whole_number(syntax->number)
                                   : adm_real_number((double)syntax->number));
    case ADM_SYNTAX_FRACTION:
        return constant(maker, adm_real_number(syntax->real));
    case ADM_SYNTAX_NAME:
        return make_name(maker, syntax);
    case ADM_SYNTAX_BINARY: {
        formula a = make(maker, syntax->a);
        return make_operation(maker, syntax, syntax->action, a, make(maker, syntax->b));
    }
    case ADM_SYNTAX_CHOICE:
        return make_choice(maker, syntax);
    case ADM_SYNTAX_CAST:
        return make_cast(maker, syntax);
    case ADM_SYNTAX_INDEX:
        return make_address(maker, syntax);
    case ADM_SYNTAX_CALL:
        return make_call(maker, syntax);
    case ADM_SYNTAX_MEMBER:
        make(maker, syntax->a);
        return refuse(maker, syntax, NULL, "members have a value only inside a launch", false);
    default:
        return refuse(maker, syntax, NULL, "expected a number", true);
    }
}

formula adm_formula_compile(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                            const struct adm_syntax *dimensions, struct adm_formula_fault *fault)
{
    return make(&(struct maker){lowering, dimensions, fault}, syntax);
}

formula adm_formula_constant(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                             struct adm_number *value)
{
    static const int64_t no_indices[ADM_MAX_DIMENSIONS];
    struct adm_formula_fault fault = {.place = syntax->place};
    formula made = adm_formula_compile(lowering, syntax, NULL, &fault);
    const char *cause = fault.cause ? fault.cause : adm_formula_check(made, no_indices);
    if (cause) {
        adm_mistake(lowering->compiler, fault.place, "%s", cause);
    }
    *value = adm_formula_value(made, no_indices);
    return made;
}
