/* The statements of a kernel, other than loops. */
#include "input/kernel/lower/lower.h"

/* The most with which an SM holds all its warps, and the most that ptxas takes for early loads. */
#define FULL_OCCUPANCY_REGISTERS 40

/* nvcc starts a kernel by loading the stack pointer, a constant and the memory descriptor. */
static const enum adamem_unit set_up[] = {ADAMEM_UNIT_FMA, ADAMEM_UNIT_FMA, ADAMEM_UNIT_CONTROL};

static struct adm_node *move(struct adm_lowering *lowering, struct adm_rvalue value)
{
    struct adm_node model = {
        .action = ADM_ACTION_COPY,
        .in = {value.term},
        .width = value.type.kind == ADM_TYPE_INTEGER && value.type.components == 1
                     ? 1
                     : adm_type_width(value.type),
    };
    struct adm_node *node = adm_graph_issue(lowering->graph, ADAMEM_UNIT_FMA, model);
    node->is_kept = false;
    return node;
}

void adm_own_register(struct adm_lowering *lowering, struct adm_symbol *symbol)
{
    if (!symbol->owns_register) {
        struct adm_node *node = move(lowering, symbol->value);
        node->guard = symbol->mask;
        symbol->value.term = adm_term_of(node);
        symbol->owns_register = true;
    }
}

/* Whether a value is all of a register that was first written after node `number`. */
static bool is_fresh(struct adm_term term, uint32_t number)
{
    struct adm_node *carrier = adm_register_of(term.node);
    return carrier && carrier->number > number && term.scale == 1 && term.offset == 0;
}

/* Lanes outside the current mask keep the old value, so both must be in one register. */
static void assign(struct adm_lowering *lowering, struct adm_symbol *symbol,
                   struct adm_rvalue value, uint32_t first_number)
{
    struct adm_node *mask = lowering->graph->mask;
    value = adm_convert(lowering, value, symbol->value.type);
    symbol->recent = value.term;
    symbol->recent_mask = mask == symbol->mask ? NULL : mask;
    if (mask == symbol->mask) {
        symbol->value = value;
        symbol->owns_register = is_fresh(value.term, first_number);
        return;
    }
    struct adm_node *fresh =
        is_fresh(value.term, first_number) ? value.term.node : move(lowering, value);
    struct adm_node *old = symbol->value.term.node;
    struct adm_node model = {
        .action = mask->is_opaque ? ADM_ACTION_NONE : ADM_ACTION_SELECT,
        .in = {adm_term_of(fresh), adm_term_of(old), adm_term_of(mask)},
        .carrier = old,
        .shares_register = old,
    };
    struct adm_node *node = adm_graph_append(lowering->graph, &model);
    node->guard = symbol->mask;
    symbol->value.term = adm_term_of(node);
}

static void lower_declaration(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    if (syntax->a) {
        adm_mistake(lowering->compiler, syntax->place,
                    "arrays are declared outside any if, loop or inner braces");
    }
    if (syntax->qualifiers & ADM_QUALIFIER_PARAM) {
        adm_mistake(lowering->compiler, syntax->place, "parameters are declared outside a launch");
    }
    if (syntax->qualifiers & (ADM_QUALIFIER_SHARED | ADM_QUALIFIER_LOCAL)) {
        adm_mistake(lowering->compiler, syntax->place, "only arrays are in memory: write '%s[1]'",
                    syntax->name->text);
    }
    uint32_t first_number = lowering->graph->node_count;
    struct adm_rvalue value =
        syntax->c ? adm_lower_expression(lowering, syntax->c) : adm_integer(adm_constant(0));
    struct adm_symbol *symbol = adm_declare(lowering, syntax->name, syntax->place);
    symbol->value.type = syntax->type.bytes ? syntax->type : value.type;
    if (!syntax->type.bytes && value.type.scalar == ADM_S32) {
        symbol->value.type.scalar = ADM_S64; /* it may stand for a parameter of any size */
    }
    symbol->is_constant = syntax->qualifiers & ADM_QUALIFIER_CONST;
    assign(lowering, symbol, value, first_number);
}

static void lower_store(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    struct adm_rvalue value = adm_lower_expression(lowering, syntax->b);
    struct adm_element element = adm_locate(lowering, syntax->a, (struct adm_modifiers){0});
    if (syntax->action != ADM_ACTION_COPY) {
        value = adm_lower_binary(lowering, syntax->action, adm_load(lowering, &element), value);
    }
    adm_access(lowering, &element, ADAMEM_OP_STORE, &value, 1);
}

static void lower_assignment(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    bool is_member = syntax->a->kind == ADM_SYNTAX_MEMBER;
    struct adm_symbol *symbol = adm_find_symbol(lowering, is_member ? syntax->a->a : syntax->a);
    struct adm_rvalue old = adm_lower_expression(lowering, syntax->a);
    if (!symbol || symbol->is_constant) {
        adm_mistake(lowering->compiler, syntax->place,
                    "only variables and array elements can be assigned to");
    }
    if (lowering->graph->mask != symbol->mask) {
        adm_own_register(lowering, symbol);
    }
    uint32_t first_number = lowering->graph->node_count;
    struct adm_rvalue value = adm_lower_expression(lowering, syntax->b);
    lowering->graph->place = syntax->place;
    if (syntax->action != ADM_ACTION_COPY) {
        value = adm_lower_binary(lowering, syntax->action, old, value);
    }
    if (is_member) {
        /* A vector is ready when all its components are. */
        struct adm_node model = {
            .reads = {old.term.node, adm_graph_force(lowering->graph, value.term).node},
            .width = adm_type_width(symbol->value.type),
            .is_data = true,
        };
        value.term = adm_term_of(adm_graph_issue(lowering->graph, ADAMEM_UNIT_FMA, model));
        value.type = symbol->value.type;
    }
    assign(lowering, symbol, value, first_number);
}

static void lower_if(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    struct adm_term condition = adm_lower_expression(lowering, syntax->a).term;
    if (!condition.node) {
        adm_lower_block(lowering, condition.offset ? syntax->b : syntax->c);
        return;
    }
    struct adm_node *outer = lowering->graph->mask;
    const struct adm_basic_block *run = lowering->graph->run;
    struct adm_node *branch = adm_mask_narrow(lowering, condition, true)->after;
    adm_lower_block(lowering, syntax->b);
    if (syntax->c) {
        adm_mask_invert(lowering, outer);
        adm_lower_block(lowering, syntax->c);
    }
    adm_mask_restore(lowering, outer);
    /* One with a loop stays a branch. So does the last, round which idle warps simply exit. */
    if (lowering->graph->run == run && syntax != lowering->last_statement) {
        branch->last_in_branch = lowering->graph->node_count;
    }
}

static void lower_return(struct adm_lowering *lowering)
{
    adm_require_known_lanes(lowering, lowering->graph->place);
    adm_graph_issue(lowering->graph, ADAMEM_UNIT_CONTROL,
                    (struct adm_node){.action = ADM_ACTION_RETURN, .stops_loads = true});
}

static void lower_evaluation(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    if (syntax->kind == ADM_SYNTAX_CALL) {
        adm_lower_call(lowering, syntax, false);
        return;
    }
    adm_lower_expression(lowering, syntax);
    if (!adm_is_element(syntax)) {
        adm_mistake(lowering->compiler, syntax->place, "this statement has no effect");
    }
}

static void lower_statement(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    adm_compiler_spend(lowering->compiler, syntax->place);
    lowering->graph->place = syntax->place;
    lowering->graph->text = syntax->text;
    switch (syntax->kind) {
    case ADM_SYNTAX_DECLARE:
        lower_declaration(lowering, syntax);
        break;
    case ADM_SYNTAX_ASSIGN:
        (adm_is_element(syntax->a) ? lower_store : lower_assignment)(lowering, syntax);
        break;
    case ADM_SYNTAX_EVALUATE:
        lower_evaluation(lowering, syntax->a);
        break;
    case ADM_SYNTAX_BLOCK:
        adm_lower_block(lowering, syntax->a);
        break;
    case ADM_SYNTAX_IF:
        lower_if(lowering, syntax);
        break;
    case ADM_SYNTAX_LOOP:
        adm_lower_loop(lowering, syntax);
        break;
    case ADM_SYNTAX_RETURN:
        lower_return(lowering);
        break;
    default:
        adm_mistake(lowering->compiler, syntax->place,
                    "launch and repeat cannot be inside a launch");
    }
}

void adm_lower_statements(struct adm_lowering *lowering, const struct adm_syntax *list)
{
    for (; list; list = list->next) {
        lower_statement(lowering, list);
    }
}

void adm_lower_block(struct adm_lowering *lowering, const struct adm_syntax *list)
{
    uint32_t outer = adm_scope_open(lowering);
    adm_lower_statements(lowering, list);
    adm_scope_close(lowering, outer);
}

static struct adm_node *read_special(struct adm_graph *graph, enum adm_action action, uint32_t axis)
{
    struct adm_node model = {.action = action, .in = {adm_constant(axis)}, .width = 1};
    return adm_graph_share(graph, ADAMEM_UNIT_SPECIAL, model);
}

/* The coordinates that stay unused are dropped later. */
static void lower_set_up(struct adm_lowering *lowering)
{
    struct adm_graph *graph = lowering->graph;
    for (uint32_t axis = 0; axis < ADM_AXES; axis++) {
        lowering->block[axis] = lowering->work->grid[axis] > 1
                                    ? adm_term_of(read_special(graph, ADM_ACTION_BLOCK, axis))
                                    : adm_constant(0);
        lowering->thread[axis] = lowering->work->block[axis] > 1
                                     ? adm_term_of(read_special(graph, ADM_ACTION_THREAD, axis))
                                     : adm_constant(0);
    }
    lowering->lane = read_special(graph, ADM_ACTION_LANE, 0);
    lowering->warp = read_special(graph, ADM_ACTION_WARP, 0);
    for (size_t i = 0; i < sizeof set_up / sizeof *set_up; i++) {
        adm_graph_issue(graph, set_up[i], (struct adm_node){0});
    }
}

/* Runs the passes, and returns the registers that count for occupancy. */
static uint32_t finish(struct adm_graph *graph, uint32_t hoist_registers,
                       struct adm_program *program)
{
    adm_mark_live(graph);
    if (hoist_registers > 0) {
        adm_merge_shared_accesses(graph);
    }
    adm_predicate_branches(graph);
    adm_choose_banks(graph);
    uint32_t ahead = adm_schedule(graph, hoist_registers);
    uint32_t used = adm_assemble(graph, program);
    /* ptxas would issue up to half of those loads later, rather than lose occupancy. */
    bool could_fit =
        hoist_registers < FULL_OCCUPANCY_REGISTERS && used <= FULL_OCCUPANCY_REGISTERS + ahead / 2;
    return could_fit && used > FULL_OCCUPANCY_REGISTERS ? FULL_OCCUPANCY_REGISTERS : used;
}

uint32_t adm_lower_launch(struct adm_lowering *lowering, const struct adm_syntax *launch,
                          uint32_t hoist_registers, struct adm_program *program)
{
    struct adm_graph *graph = lowering->graph;
    uint32_t outer = adm_scope_open(lowering);
    lowering->work = &program->work;
    graph->place = launch->place;
    graph->text = launch->text;
    lower_set_up(lowering);
    for (const struct adm_syntax *syntax = launch->b; syntax; syntax = syntax->next) {
        bool is_array = syntax->kind == ADM_SYNTAX_DECLARE && syntax->a;
        lowering->last_statement = syntax->next ? NULL : syntax;
        (is_array ? adm_declare_array : lower_statement)(lowering, syntax);
    }
    graph->place = launch->place;
    graph->text = launch->text;
    lower_return(lowering);
    lowering->work = NULL;
    adm_scope_close(lowering, outer);
    return finish(graph, hoist_registers, program);
}
