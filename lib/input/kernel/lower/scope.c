/* What is in force at a point of the program: the declared names and the lane mask. */
#include "input/kernel/lower/lower.h"

uint32_t adm_scope_open(struct adm_lowering *lowering)
{
    uint32_t outer = lowering->scope_start;
    lowering->scope_start = lowering->symbol_count;
    return outer;
}

void adm_scope_close(struct adm_lowering *lowering, uint32_t outer)
{
    while (lowering->symbol_count > lowering->scope_start) {
        const struct adm_symbol *symbol = &lowering->symbols[--lowering->symbol_count];
        symbol->name->symbol = symbol->shadowed;
    }
    lowering->scope_start = outer;
}

struct adm_symbol *adm_declare(struct adm_lowering *lowering, struct adm_name *name,
                               struct adm_place place)
{
    if (name->symbol && name->symbol >= lowering->symbols + lowering->scope_start) {
        adm_mistake(lowering->compiler, place, "'%s' was already declared on line %u", name->text,
                    name->symbol->place.line);
    }
    if (lowering->symbol_count == ADM_KERNEL_MAX_NAMES) {
        adm_mistake(lowering->compiler, place, "more than %d names are in scope",
                    ADM_KERNEL_MAX_NAMES);
    }
    struct adm_symbol *symbol = &lowering->symbols[lowering->symbol_count++];
    *symbol = (struct adm_symbol){
        .name = name,
        .shadowed = name->symbol,
        .place = place,
        .mask = lowering->graph->mask,
    };
    name->symbol = symbol;
    return symbol;
}

struct adm_symbol *adm_find_symbol(const struct adm_lowering *lowering,
                                   const struct adm_syntax *syntax)
{
    struct adm_symbol *symbol = syntax->kind == ADM_SYNTAX_NAME ? syntax->name->symbol : NULL;
    while (lowering->in_contents && symbol &&
           symbol >= lowering->symbols + lowering->hidden_start &&
           symbol < lowering->symbols + lowering->hidden_end) {
        symbol = symbol->shadowed;
    }
    return symbol;
}

struct adm_array *adm_find_array(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    const struct adm_symbol *symbol = adm_find_symbol(lowering, syntax);
    if (syntax->kind != ADM_SYNTAX_NAME) {
        adm_mistake(lowering->compiler, syntax->place, "expected the name of an array");
    }
    if (!symbol || !symbol->array) {
        adm_mistake(lowering->compiler, syntax->place, "'%s' is not %s", syntax->name->text,
                    symbol ? "an array" : "declared");
    }
    return symbol->array;
}

struct adm_node *adm_append_unguarded(struct adm_lowering *lowering, struct adm_node model)
{
    struct adm_node *node = adm_graph_append(lowering->graph, &model);
    node->guard = NULL;
    return node;
}

struct adm_term adm_mask_term(struct adm_node *mask)
{
    return mask ? adm_term_of(mask) : adm_constant(UINT32_MAX);
}

static struct adm_node *enter(struct adm_lowering *lowering, struct adm_node model)
{
    /* Where the condition is data, every lane pays for both sides, as under predication. */
    if (model.in[0].node && model.in[0].node->is_opaque) {
        model.action = ADM_ACTION_COPY;
        model.in[0] = model.in[1];
        model.is_opaque = true;
    }
    lowering->graph->mask = adm_append_unguarded(lowering, model);
    return lowering->graph->mask;
}

struct adm_node *adm_mask_narrow(struct adm_lowering *lowering, struct adm_term condition,
                                 bool branches)
{
    struct adm_graph *graph = lowering->graph;
    struct adm_node model = {
        .action = ADM_ACTION_NARROW,
        .in = {condition, adm_mask_term(graph->mask)},
        .outer = graph->mask,
    };
    if (branches) {
        model.after = adm_graph_issue(graph, ADAMEM_UNIT_CONTROL,
                                      (struct adm_node){.reads = {condition.node}});
    }
    return enter(lowering, model);
}

struct adm_node *adm_mask_invert(struct adm_lowering *lowering, struct adm_node *outer)
{
    struct adm_node model = {
        .action = ADM_ACTION_COMPLEMENT,
        .in = {adm_term_of(lowering->graph->mask), adm_mask_term(outer)},
        .outer = outer,
    };
    adm_mask_restore(lowering, outer);
    return enter(lowering, model);
}

void adm_mask_restore(struct adm_lowering *lowering, struct adm_node *outer)
{
    struct adm_graph *graph = lowering->graph;
    for (; graph->mask != outer; graph->mask = graph->mask->outer) {
        graph->mask->is_closed = true;
    }
}

void adm_require_known_lanes(struct adm_lowering *lowering, struct adm_place place)
{
    const struct adm_node *mask = lowering->graph->mask;
    if (mask && mask->is_opaque) {
        adm_mistake(lowering->compiler, place,
                    "which lanes run this depends on data; give the array in the condition "
                    "contents, as in 'float a[n] = 0'");
    }
}
