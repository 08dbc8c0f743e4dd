/*
 * Decides which nodes stay: those that must issue, and what they depend on. Of these, only the ones
 * that an address or a mask needs are also computed when the kernel runs.
 */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

void adm_dependencies_of(const struct adm_node *node, struct adm_node *found[ADM_MAX_DEPENDENCIES])
{
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        found[2 * i] = node->in[i].node;
        found[2 * i + 1] = node->reads[i];
    }
    found[ADM_MAX_DEPENDENCIES - 2] = node->after;
    found[ADM_MAX_DEPENDENCIES - 1] = node->guard;
}

struct marking {
    struct adm_compiler *compiler;
    /* A node enters at most twice: when it becomes live, and when its value becomes needed. */
    struct adm_node **stack;
    size_t count;
};

#define DEPENDS "an index or a condition depends on this"
#define OR_COMPILED "; a compiled kernel has such values: launch NAME(...) ... from \"FILE.cu\""

static _Noreturn void refuse_data(struct adm_compiler *compiler, const struct adm_node *node)
{
    bool is_load = node->action == ADM_ACTION_ACCESS && node->operation.op == ADAMEM_OP_LOAD;
    if (node->operation.unit == ADAMEM_UNIT_SHUFFLE || (node->region && !is_load)) {
        adm_mistake(compiler, node->place,
                    DEPENDS ", but in a description the result of a shuffle or an atomic has no "
                            "value" OR_COMPILED);
    }
    if (node->region) {
        adm_mistake(compiler, node->place,
                    DEPENDS " value from '%s', which is not known; give the array contents that "
                            "are whole numbers, as in 'int %s[i : n] = random(i, n)', and load "
                            "one element at a time" OR_COMPILED,
                    node->region->name, node->region->name);
    }
    adm_mistake(compiler, node->place,
                DEPENDS ", but only integer arithmetic has a value" OR_COMPILED);
}

static void mark(struct marking *marking, struct adm_node *node, bool needs_value)
{
    if (!node || (node->is_live && (node->is_evaluated || !needs_value))) {
        return;
    }
    if (needs_value && (node->action == ADM_ACTION_NONE || node->action == ADM_ACTION_ACCESS)) {
        refuse_data(marking->compiler, node);
    }
    node->is_live = true;
    node->is_evaluated |= needs_value;
    marking->stack[marking->count++] = node;
}

static void mark_dependencies(struct marking *marking, struct adm_node *node)
{
    bool has_effect = node->action >= ADM_ACTION_CHECK;
    struct adm_node *found[ADM_MAX_DEPENDENCIES];
    adm_dependencies_of(node, found);
    for (size_t i = 0; i < ADM_MAX_DEPENDENCIES; i++) {
        mark(marking, found[i], false);
    }
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        mark(marking, node->in[i].node, node->is_evaluated || has_effect);
    }
    mark(marking, node->guard, node->is_evaluated || has_effect || node->issues);
    adm_merge_registers(node->shares_register, node->in[0].node);
    /* A loop's variable is also written by the copy at the loop's end. */
    mark(marking, node->rewrite, node->is_evaluated);
}

void adm_mark_live(struct adm_graph *graph)
{
    struct marking marking = {.compiler = graph->compiler};
    marking.stack = adm_compiler_take(graph->compiler, &graph->compiler->scratch,
                                      2 * sizeof(struct adm_node *) * graph->node_count);
    for (const struct adm_basic_block *run = graph->first; run; run = run->next) {
        for (struct adm_node *node = run->first; node; node = node->next) {
            if (node->is_kept) {
                mark(&marking, node, false);
            }
            while (marking.count > 0) {
                mark_dependencies(&marking, marking.stack[--marking.count]);
            }
        }
    }
}
