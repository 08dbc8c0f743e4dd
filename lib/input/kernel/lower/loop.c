/*
 * Loops. One with a known count may be unrolled fully. Any other becomes:
 *
 *   copy the mask, and each variable that the loop assigns, to a home
 *   head:  narrow the mask by the condition, and leave if no lane is left
 *          body, step
 *          for each further unrolled copy: narrow the mask at no cost, body, step
 *          copy the mask and the variables to their homes, and jump to the head
 */
#include "input/kernel/lower/lower.h"

/* What a piece of a loop contains. */
struct survey {
    bool has_access;
    bool has_call;
    bool reads_assigned;
};

struct carried {
    struct adm_symbol *symbol;
    struct adm_node *home;
    struct adm_node *mask; /* the symbol's own */
    struct carried *next;
};

/* Also marks the variables that are assigned. An inner one of the same name only costs a copy. */
static void survey(struct adm_lowering *lowering, const struct adm_syntax *list,
                   struct survey *found)
{
    for (; list; list = list->next) {
        adm_compiler_spend(lowering->compiler, list->place);
        found->has_access |= list->kind == ADM_SYNTAX_INDEX;
        found->has_call |= list->kind == ADM_SYNTAX_CALL;
        if (list->kind == ADM_SYNTAX_NAME) {
            found->reads_assigned |= list->name->symbol && list->name->symbol->is_assigned;
        }
        const struct adm_syntax *children[] = {list->a, list->b, list->c, list->d};
        for (size_t i = 0; i < sizeof children / sizeof(const struct adm_syntax *); i++) {
            survey(lowering, children[i], found);
        }
        if (list->kind == ADM_SYNTAX_ASSIGN && list->a) {
            struct adm_symbol *symbol = adm_find_symbol(
                lowering, list->a->kind == ADM_SYNTAX_MEMBER ? list->a->a : list->a);
            if (symbol && !symbol->array && !symbol->is_constant) {
                symbol->is_assigned = true;
            }
        }
    }
}

/* Lists the marked variables, and clears the marks. */
static struct carried *take_assigned(struct adm_lowering *lowering, struct adm_place place)
{
    struct adm_compiler *compiler = lowering->compiler;
    struct carried *list = NULL;
    for (uint32_t i = 0; i < lowering->symbol_count; i++) {
        struct adm_symbol *symbol = &lowering->symbols[i];
        adm_compiler_spend(compiler, place);
        if (symbol->is_assigned) {
            struct carried *entry = adm_compiler_take(compiler, &compiler->scratch, sizeof *entry);
            *entry = (struct carried){.symbol = symbol, .mask = symbol->mask, .next = list};
            list = entry;
            symbol->is_assigned = false;
        }
    }
    return list;
}

/* The variable that the loop declares and that its step alone assigns, or NULL. */
static struct adm_symbol *counter_of(struct adm_lowering *lowering, const struct adm_syntax *loop)
{
    const struct adm_syntax *step = loop->c;
    if (!step || step->next || step->kind != ADM_SYNTAX_ASSIGN) {
        return NULL;
    }
    struct adm_symbol *symbol = adm_find_symbol(lowering, step->a);
    return symbol && symbol >= lowering->symbols + lowering->scope_start && !symbol->is_assigned
               ? symbol
               : NULL;
}

static void lower_trip(struct adm_lowering *lowering, const struct adm_syntax *loop,
                       struct adm_symbol *counter)
{
    adm_compiler_spend(lowering->compiler, loop->place);
    adm_lower_block(lowering, loop->d);
    if (counter) {
        /* Lanes that have left never read the counter again, so they need not keep its value. */
        counter->mask = lowering->graph->mask;
    }
    adm_lower_block(lowering, loop->c);
    lowering->graph->place = loop->place;
    lowering->graph->text = loop->text;
}

static void make_homes(struct adm_lowering *lowering, struct carried *list)
{
    for (; list; list = list->next) {
        struct adm_rvalue *value = &list->symbol->value;
        adm_own_register(lowering, list->symbol);
        struct adm_node model = {
            .action = ADM_ACTION_COPY, .in = {value->term}, .carrier = value->term.node};
        list->home = adm_graph_append(lowering->graph, &model);
        list->home->guard = list->mask;
        list->home->depth++;
        list->symbol->recent_mask = NULL;
        value->term = adm_term_of(list->home);
    }
}

static void rewrite(struct adm_lowering *lowering, struct adm_node *home, struct adm_term term)
{
    home->depth--;
    if (term.node != home) {
        struct adm_node model = {
            .action = ADM_ACTION_COPY, .in = {term}, .home = home, .shares_register = home};
        home->rewrite = adm_append_unguarded(lowering, model);
        home->is_opaque |= home->rewrite->is_opaque;
        home->is_data |= home->rewrite->is_data;
    }
}

static void rewrite_homes(struct adm_lowering *lowering, const struct carried *list)
{
    for (const struct carried *entry = list; entry; entry = entry->next) {
        /* The counter's new value may be another variable's home, which is about to change. */
        adm_own_register(lowering, entry->symbol);
    }
    for (; list; list = list->next) {
        struct adm_symbol *symbol = list->symbol;
        rewrite(lowering, list->home, symbol->value.term);
        symbol->value.term = adm_term_of(list->home);
        symbol->mask = list->mask;
    }
}

static struct adm_node *narrow(struct adm_lowering *lowering, const struct adm_syntax *loop,
                               bool is_free)
{
    lowering->graph->is_free = is_free;
    struct adm_term condition = adm_lower_expression(lowering, loop->b).term;
    lowering->graph->is_free = false;
    struct adm_node *mask = adm_mask_narrow(lowering, condition, !is_free);
    adm_require_known_lanes(lowering, loop->place);
    return mask;
}

static void append_jump(struct adm_lowering *lowering, enum adm_action action,
                        struct adm_node *mask)
{
    struct adm_node model = {
        .action = action, .in = {adm_mask_term(mask)}, .is_kept = true, .stops_loads = true};
    adm_append_unguarded(lowering, model);
}

struct plan {
    struct adm_symbol *counter;
    struct carried *carried;
    struct adm_unrolling unrolling;
    bool has_plain_condition; /* it can be tested between the copies without instructions */
};

static void lower_rolled(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                         const struct plan *plan)
{
    struct adm_graph *graph = lowering->graph;
    struct adm_node *outer = graph->mask;
    struct adm_loop *loop =
        adm_compiler_take(lowering->compiler, &lowering->compiler->scratch, sizeof *loop);
    *loop = (struct adm_loop){
        .outer = graph->loop,
        .depth = graph->loop ? graph->loop->depth + 1 : 1,
        .before = graph->run,
        .entry_mask = outer,
    };
    make_homes(lowering, plan->carried);
    if (plan->counter && plan->unrolling.is_exact) {
        struct adm_node *home = plan->counter->value.term.node;
        home->zero_bits = ~adm_possible_bits(adm_constant((int64_t)plan->unrolling.counter_bits));
        home->is_uniform = true;
    }
    struct adm_node *running = adm_append_unguarded(
        lowering,
        (struct adm_node){.action = ADM_ACTION_COPY, .in = {adm_mask_term(outer)}, .outer = outer});
    running->depth++;
    graph->mask = running;
    graph->loop = loop;
    adm_graph_start_run(graph);

    append_jump(lowering, ADM_ACTION_LEAVE, narrow(lowering, syntax, false));
    for (int64_t copy = 0; copy < plan->unrolling.copies; copy++) {
        if (copy > 0 && !plan->unrolling.is_exact) {
            narrow(lowering, syntax, plan->has_plain_condition);
        }
        lower_trip(lowering, syntax, plan->counter);
    }
    rewrite_homes(lowering, plan->carried);
    rewrite(lowering, running, adm_term_of(graph->mask));
    append_jump(lowering, ADM_ACTION_JUMP, NULL);

    adm_mask_restore(lowering, outer);
    graph->loop = loop->outer;
    adm_graph_start_run(graph);
}

void adm_lower_loop(struct adm_lowering *lowering, const struct adm_syntax *loop)
{
    uint32_t outer = adm_scope_open(lowering);
    adm_lower_statements(lowering, loop->a);

    struct survey body = {0};
    struct survey control = {0};
    survey(lowering, loop->d, &body);
    struct plan plan = {.counter = counter_of(lowering, loop)};
    survey(lowering, loop->b, &control);
    plan.has_plain_condition = !control.has_access && !control.has_call;
    survey(lowering, loop->c, &control);
    plan.carried = take_assigned(lowering, loop->place);

    bool is_counted = !control.has_access && !control.reads_assigned;
    plan.unrolling = adm_plan_unrolling(lowering, loop, is_counted ? plan.counter : NULL);
    for (int64_t trip = 0; trip < plan.unrolling.trips; trip++) {
        lower_trip(lowering, loop, plan.counter);
    }
    if (plan.unrolling.trips < 0) {
        lowering->graph->place = loop->place;
        lowering->graph->text = loop->text;
        lower_rolled(lowering, loop, &plan);
    }
    adm_scope_close(lowering, outer);
}
