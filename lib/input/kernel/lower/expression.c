/* Expressions. Integers have values; floating-point arithmetic is only a cost. */
#include "input/kernel/execute/arithmetic.h"
#include "input/kernel/lower/lower.h"
#include "support/bits.h"

#include <inttypes.h>
#include <string.h>

/* The multiply-adds that refine a reciprocal into a quotient. */
#define DIVISION_REFINEMENTS 5

static bool is_real(struct adm_type type)
{
    return type.kind >= ADM_TYPE_FLOAT;
}

static struct adm_type promote(struct adm_type a, struct adm_type b)
{
    if (a.components != b.components) {
        return a.components > b.components ? a : b;
    }
    return a.kind > b.kind || (a.kind == b.kind && a.bytes >= b.bytes) ? a : b;
}

struct adm_rvalue adm_lower_data(struct adm_lowering *lowering, enum adamem_unit unit,
                                 const struct adm_rvalue *operands, size_t count)
{
    struct adm_node model = {.is_data = true};
    struct adm_type type = operands[0].type;
    for (size_t i = 0; i < count; i++) {
        model.reads[i] = adm_graph_force(lowering->graph, operands[i].term).node;
        type = promote(type, operands[i].type);
    }
    if (type.kind == ADM_TYPE_DOUBLE && unit < ADAMEM_UNIT_FP64) {
        unit = ADAMEM_UNIT_FP64;
    }
    for (uint32_t i = 1; i < adm_min(type.components, adm_type_width(type)); i++) {
        adm_graph_issue(lowering->graph, unit, model);
    }
    model.width = adm_type_width(type);
    return (struct adm_rvalue){adm_term_of(adm_graph_issue(lowering->graph, unit, model)), type};
}

static struct adm_rvalue divide_data(struct adm_lowering *lowering, struct adm_rvalue a,
                                     struct adm_rvalue b)
{
    struct adm_rvalue operands[] = {a, b};
    if (b.term.node && (b.term.node->issues || b.term.node->carrier)) {
        operands[1] = adm_lower_data(lowering, ADAMEM_UNIT_MUFU, &b, 1);
        for (int i = 0; i < DIVISION_REFINEMENTS; i++) {
            operands[1] = adm_lower_data(lowering, ADAMEM_UNIT_FMA, operands, 2);
        }
    }
    return adm_lower_data(lowering, ADAMEM_UNIT_FMA, operands, 2);
}

/* The node of a product that can fuse into a sum under the current mask, or NULL. */
static struct adm_node *product_in(const struct adm_lowering *lowering, struct adm_rvalue value)
{
    struct adm_node *node = value.term.node;
    return node && node->is_product && node->guard == lowering->graph->mask ? node : NULL;
}

static struct adm_rvalue add_data(struct adm_lowering *lowering, struct adm_rvalue a,
                                  struct adm_rvalue b)
{
    struct adm_rvalue operands[] = {a, b, b};
    struct adm_node *product = product_in(lowering, b) ? b.term.node : product_in(lowering, a);
    if (!product) {
        return adm_lower_data(lowering, ADAMEM_UNIT_FMA, operands, 2);
    }
    product->is_kept = false;
    if (product == a.term.node) {
        operands[0] = b;
        operands[1] = a;
    }
    for (size_t i = 0; i < 2; i++) {
        operands[i + 1].term = adm_term_of(product->reads[i]);
    }
    return adm_lower_data(lowering, ADAMEM_UNIT_FMA, operands, 3);
}

static struct adm_rvalue compare_data(struct adm_lowering *lowering, enum adm_action action,
                                      struct adm_rvalue a, struct adm_rvalue b)
{
    bool is_double = promote(a.type, b.type).kind == ADM_TYPE_DOUBLE;
    struct adm_node model = {.action = action, .in = {a.term, b.term}, .width = 1};
    return adm_integer(adm_term_of(
        adm_graph_issue(lowering->graph, is_double ? ADAMEM_UNIT_FP64 : ADAMEM_UNIT_ALU, model)));
}

struct adm_rvalue adm_lower_integer(struct adm_lowering *lowering, enum adm_action action,
                                    struct adm_term a, struct adm_term b, struct adm_term c)
{
    const char *fault = adm_action_fault(action, a.offset, b.offset);
    if (fault && lowering->needs_constant && !a.node && !b.node) {
        adm_mistake(lowering->compiler, lowering->graph->place, "%s", fault);
    }
    return adm_integer(adm_graph_apply(lowering->graph, action, a, b, c));
}

/* Values are never wrapped, but a kernel that relies on it is told. */
static void check_type(struct adm_lowering *lowering, struct adm_term value,
                       enum adm_number_type type)
{
    if (!lowering->work || lowering->in_contents || type == ADM_NO_TYPE || type >= ADM_U64 ||
        (!value.node && adm_number_fits(adm_whole_number(value.offset), type))) {
        return;
    }
    int64_t count = INT64_C(1) << adm_type_bits(type);
    int64_t least = adm_is_signed(type) ? -count / 2 : 0;
    adm_graph_check_type(lowering->graph, value, least, least + count - 1);
}

/* C's usual conversions, as far as they decide whether a result wraps at 32 bits. */
static enum adm_number_type result_scalar(enum adm_action action, struct adm_type a,
                                          struct adm_type b)
{
    if (action >= ADM_ACTION_LESS) {
        return ADM_S32;
    }
    b = action == ADM_ACTION_SHIFT_LEFT || action == ADM_ACTION_SHIFT_RIGHT ? a : b;
    if (adm_max(a.scalar, b.scalar) >= ADM_U64) {
        return ADM_S64;
    }
    return a.scalar == ADM_U32 || b.scalar == ADM_U32 ? ADM_U32 : ADM_S32;
}

struct adm_rvalue adm_lower_binary(struct adm_lowering *lowering, enum adm_action action,
                                   struct adm_rvalue a, struct adm_rvalue b)
{
    struct adm_rvalue operands[] = {a, b};
    struct adm_type type = promote(a.type, b.type);
    bool is_sum = action == ADM_ACTION_ADD || action == ADM_ACTION_SUBTRACT;
    bool is_comparison = action >= ADM_ACTION_LESS && action <= ADM_ACTION_NOT_EQUAL;
    bool folds = !a.term.node && !b.term.node && action != ADM_ACTION_DIVIDE;
    if ((!is_real(type) && type.components == 1) || folds) {
        /* Only these bring a value's high bits down to its low ones. */
        if (a.type.scalar == ADM_U32 &&
            (action == ADM_ACTION_SHIFT_RIGHT || action == ADM_ACTION_DIVIDE ||
             action == ADM_ACTION_REMAINDER)) {
            check_type(lowering, a.term, ADM_U32);
        }
        struct adm_rvalue result =
            adm_lower_integer(lowering, action, a.term, b.term, adm_constant(0));
        result.type.scalar = (uint8_t)result_scalar(action, a.type, b.type);
        if (is_sum && a.type.kind == ADM_TYPE_POINTER && !b.term.node) {
            result.type = a.type;
        } else if (is_real(type) && !is_comparison) {
            result.type = type;
        }
        return result;
    }
    if (is_comparison) {
        return compare_data(lowering, action, a, b);
    }
    if (is_sum) {
        return add_data(lowering, a, b);
    }
    if (action == ADM_ACTION_DIVIDE || action == ADM_ACTION_REMAINDER) {
        return divide_data(lowering, a, b);
    }
    bool is_product = action == ADM_ACTION_MULTIPLY;
    struct adm_rvalue result =
        adm_lower_data(lowering, is_product ? ADAMEM_UNIT_FMA : ADAMEM_UNIT_ALU, operands, 2);
    result.term.node->is_product = is_product && type.components == 1;
    return result;
}

struct adm_rvalue adm_convert(struct adm_lowering *lowering, struct adm_rvalue value,
                              struct adm_type type)
{
    enum adm_type_kind from = value.type.kind;
    if (type.kind == ADM_TYPE_BOOL && from != ADM_TYPE_BOOL) {
        struct adm_rvalue zero = adm_integer(adm_constant(0));
        return (struct adm_rvalue){
            adm_lower_binary(lowering, ADM_ACTION_NOT_EQUAL, value, zero).term, type};
    }
    if (type.kind == ADM_TYPE_INTEGER && type.components == 1) {
        check_type(lowering, value.term, type.scalar);
    }
    bool is_plain = from == type.kind || (type.kind == ADM_TYPE_INTEGER && !is_real(value.type));
    if (!is_plain && value.term.node && value.term.node->carrier) {
        enum adamem_unit unit = type.kind == ADM_TYPE_POINTER ? ADAMEM_UNIT_FMA : ADAMEM_UNIT_MUFU;
        if (from == ADM_TYPE_DOUBLE || type.kind == ADM_TYPE_DOUBLE) {
            unit = ADAMEM_UNIT_FP64;
        }
        struct adm_node model = {
            .action = ADM_ACTION_COPY, .in = {value.term}, .width = adm_type_width(type)};
        value.term = adm_term_of(adm_graph_issue(lowering->graph, unit, model));
    }
    value.type = type;
    return value;
}

static uint32_t axis_of(struct adm_lowering *lowering, const struct adm_syntax *member,
                        uint32_t count)
{
    static const char axes[] = "xyzw";
    const char *name = member->name->text;
    const char *found = name[1] == '\0' ? memchr(axes, name[0], count) : NULL;
    if (!found) {
        adm_mistake(lowering->compiler, member->place, "this has no member '%s'", name);
    }
    return (uint32_t)(found - axes);
}

struct adm_type adm_component(struct adm_lowering *lowering, const struct adm_syntax *member,
                              struct adm_type type, uint32_t *index)
{
    *index = axis_of(lowering, member, type.components > 1 ? type.components : 0);
    return (struct adm_type){type.kind, (uint8_t)(type.bytes / type.components), 1, type.scalar};
}

enum builtin { THREAD_IDX, BLOCK_IDX, BLOCK_DIM, GRID_DIM, GLOBAL_IDX, LANE_ID, WARP_ID, BUILTINS };

static enum builtin builtin_named(const char *name)
{
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim",
                                        "globalIdx", "laneId",   "warpId"};
    enum builtin builtin = THREAD_IDX;
    while (builtin < BUILTINS && strcmp(name, names[builtin]) != 0) {
        builtin++;
    }
    return builtin;
}

bool adm_is_builtin(const char *name)
{
    return builtin_named(name) != BUILTINS;
}

/* BUILTINS if the syntax names none. */
static enum builtin builtin_of(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    if (syntax->kind != ADM_SYNTAX_NAME || adm_find_symbol(lowering, syntax)) {
        return BUILTINS;
    }
    if (!lowering->work && adm_is_builtin(syntax->name->text)) {
        adm_mistake(lowering->compiler, syntax->place, "'%s' exists only inside a launch",
                    syntax->name->text);
    }
    return builtin_named(syntax->name->text);
}

static struct adm_term coordinate(struct adm_lowering *lowering, enum builtin builtin,
                                  uint32_t axis)
{
    switch (builtin) {
    case THREAD_IDX:
        return lowering->thread[axis];
    case BLOCK_IDX:
        return lowering->block[axis];
    case BLOCK_DIM:
        return adm_constant(lowering->work->block[axis]);
    case GRID_DIM:
        return adm_constant(lowering->work->grid[axis]);
    default:
        return adm_graph_apply(lowering->graph, ADM_ACTION_ADD,
                               adm_term_scale(lowering->block[axis], lowering->work->block[axis]),
                               lowering->thread[axis], adm_constant(0));
    }
}

static struct adm_rvalue lower_member(struct adm_lowering *lowering,
                                      const struct adm_syntax *syntax)
{
    enum builtin builtin = builtin_of(lowering, syntax->a);
    if (builtin <= GLOBAL_IDX) {
        return adm_integer(coordinate(lowering, builtin, axis_of(lowering, syntax, ADM_AXES)));
    }
    uint32_t index;
    struct adm_rvalue value = adm_lower_expression(lowering, syntax->a);
    value.type = adm_component(lowering, syntax, value.type, &index);
    const struct adm_node *vector = adm_register_of(value.term.node);
    uint8_t width = value.type.bytes / 4;
    if (vector && width != 0 && (index + 1) * width <= vector->width) {
        /* No instruction, but a name for some of the vector's registers. */
        struct adm_node model = {
            .action = ADM_ACTION_COPY,
            .in = {adm_term_of(value.term.node), adm_constant(index)},
            .carrier = value.term.node,
            .part = (uint8_t)(index * width),
            .part_width = width,
        };
        value.term.node = adm_graph_share(lowering->graph, ADAMEM_UNIT_FMA, model);
    }
    return value;
}

/* A constant that is no integer has no value here, and takes no register. */
static struct adm_rvalue fraction(struct adm_lowering *lowering)
{
    return (struct adm_rvalue){
        adm_term_of(adm_graph_append(lowering->graph, &(struct adm_node){0})), ADM_FLOAT_TYPE};
}

static struct adm_rvalue lower_name(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    const char *name = syntax->name->text;
    const struct adm_symbol *symbol = adm_find_symbol(lowering, syntax);
    if (symbol && symbol->array) {
        adm_mistake(lowering->compiler, syntax->place, "the array '%s' needs an index", name);
    }
    if (symbol && symbol->recent_mask && !symbol->recent_mask->is_closed) {
        return (struct adm_rvalue){symbol->recent, symbol->value.type};
    }
    if (symbol) {
        return symbol->value.type.bytes ? symbol->value : fraction(lowering);
    }
    enum builtin builtin = builtin_of(lowering, syntax);
    if (builtin == LANE_ID || builtin == WARP_ID) {
        return adm_integer(adm_term_of(builtin == LANE_ID ? lowering->lane : lowering->warp));
    }
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0) {
        return adm_integer(adm_constant(*name == 't'));
    }
    if (strcmp(name, "warpSize") == 0) {
        return adm_integer(adm_constant(ADAMEM_LANES));
    }
    adm_mistake(lowering->compiler, syntax->place, "'%s' %s", name,
                builtin == BUILTINS ? "is not declared" : "needs .x, .y or .z");
}

/* Each side runs under its own mask, so "i < n && a[i]" stays in bounds. */
static struct adm_rvalue lower_choice(struct adm_lowering *lowering,
                                      const struct adm_syntax *syntax)
{
    struct adm_graph *graph = lowering->graph;
    struct adm_term condition = adm_lower_expression(lowering, syntax->a).term;
    if (!condition.node) {
        return adm_lower_expression(lowering, condition.offset ? syntax->b : syntax->c);
    }
    struct adm_node *outer = graph->mask;
    struct adm_node *taken = adm_mask_narrow(lowering, condition, false);
    struct adm_rvalue a = adm_lower_expression(lowering, syntax->b);
    adm_mask_invert(lowering, outer);
    struct adm_rvalue b = adm_lower_expression(lowering, syntax->c);
    adm_mask_restore(lowering, outer);

    struct adm_type type = promote(a.type, b.type);
    struct adm_node model = {
        .action = ADM_ACTION_SELECT,
        .in = {a.term, b.term, taken->is_opaque ? condition : adm_term_of(taken)},
        .reads = {condition.node},
        .width = is_real(type) || type.kind == ADM_TYPE_POINTER ? adm_type_width(type) : 1,
    };
    struct adm_node *node = adm_graph_issue(graph, ADAMEM_UNIT_ALU, model);
    node->is_kept &= node->is_data;
    return (struct adm_rvalue){adm_term_of(node), type};
}

static struct adm_rvalue lower_operator(struct adm_lowering *lowering,
                                        const struct adm_syntax *syntax)
{
    struct adm_rvalue a = adm_lower_expression(lowering, syntax->a);
    struct adm_rvalue b = adm_lower_expression(lowering, syntax->b);
    lowering->graph->place = syntax->place;
    return adm_lower_binary(lowering, syntax->action, a, b);
}

struct adm_rvalue adm_lower_expression(struct adm_lowering *lowering,
                                       const struct adm_syntax *syntax)
{
    adm_compiler_spend(lowering->compiler, syntax->place);
    lowering->graph->place = syntax->place;
    if (adm_is_element(syntax)) {
        struct adm_element element = adm_locate(lowering, syntax, (struct adm_modifiers){0});
        return adm_load(lowering, &element);
    }
    switch (syntax->kind) {
    case ADM_SYNTAX_NUMBER:
        return (struct adm_rvalue){adm_constant(syntax->number), syntax->type};
    case ADM_SYNTAX_FRACTION:
        return fraction(lowering);
    case ADM_SYNTAX_NAME:
        return lower_name(lowering, syntax);
    case ADM_SYNTAX_MEMBER:
        return lower_member(lowering, syntax);
    case ADM_SYNTAX_BINARY:
        return lower_operator(lowering, syntax);
    case ADM_SYNTAX_CHOICE:
        return lower_choice(lowering, syntax);
    case ADM_SYNTAX_CAST:
        return adm_convert(lowering, adm_lower_expression(lowering, syntax->a), syntax->type);
    case ADM_SYNTAX_CALL:
        return adm_lower_call(lowering, syntax, true);
    case ADM_SYNTAX_LIST:
        adm_mistake(lowering->compiler, syntax->place,
                    "a list in braces is an array's contents, or a compiled kernel's struct");
    default:
        adm_mistake(lowering->compiler, syntax->place, "only assert() and file() take a string");
    }
}

int64_t adm_lower_constant(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                           const char *what, int64_t lowest, int64_t highest)
{
    bool needed_constant = lowering->needs_constant;
    lowering->needs_constant = true;
    struct adm_term term = adm_lower_expression(lowering, syntax).term;
    lowering->needs_constant = needed_constant;
    if (term.node) {
        adm_mistake(lowering->compiler, syntax->place, "%s must be a constant integer", what);
    }
    if (term.offset < lowest || term.offset > highest) {
        adm_mistake(lowering->compiler, syntax->place,
                    "%s is %" PRId64 ", but must be at %s %" PRId64, what, term.offset,
                    term.offset < lowest ? "least" : "most",
                    term.offset < lowest ? lowest : highest);
    }
    return term.offset;
}
