/*
 * Adds nodes to a launch's graph. Integer arithmetic is simplified on the way in: constants fold,
 * an equal node is reused, and a node that a loop does not change is put before that loop.
 */
#include "input/kernel/lower/graph.h"

#include "input/kernel/execute/arithmetic.h"
#include "support/bits.h"

/* Instructions that come before the last one of an integer division, as nvcc expands it. */
#define CONSTANT_DIVISION_STEPS 2
#define DIVISION_STEPS 16

struct adm_graph *adm_graph_create(struct adm_compiler *compiler)
{
    adm_arena_free(&compiler->scratch);
    adm_hash_map_free(&compiler->shared_nodes);
    struct adm_graph *graph = adm_compiler_take(compiler, &compiler->scratch, sizeof *graph);
    graph->compiler = compiler;
    adm_graph_start_run(graph);
    return graph;
}

void adm_graph_start_run(struct adm_graph *graph)
{
    struct adm_basic_block *run =
        adm_compiler_take(graph->compiler, &graph->compiler->scratch, sizeof *run);
    run->loop = graph->loop;
    *(graph->run ? &graph->run->next : &graph->first) = run;
    graph->run = run;
}

static struct adm_node *append_to(struct adm_graph *graph, struct adm_basic_block *run,
                                  const struct adm_node *model)
{
    struct adm_compiler *compiler = graph->compiler;
    if (++graph->node_count > ADM_KERNEL_MAX_LAUNCH_NODES ||
        ++compiler->node_count > ADM_KERNEL_MAX_FILE_NODES) {
        adm_mistake(compiler, graph->place,
                    "too many operations after unrolling (%d in a launch, %d in a file)",
                    ADM_KERNEL_MAX_LAUNCH_NODES, ADM_KERNEL_MAX_FILE_NODES);
    }
    struct adm_node *node = adm_compiler_take(compiler, &compiler->scratch, sizeof *node);
    *node = *model;
    node->number = graph->node_count;
    node->guard = graph->mask;
    node->depth = run->loop ? run->loop->depth : 0;
    node->place = graph->place;
    node->operation.text = graph->text;
    if (node->width != 0) {
        node->carrier = node;
    }
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        const struct adm_node *operand = node->in[i].node;
        node->is_opaque |= operand && operand->is_opaque;
        node->is_data |= operand && operand->is_data;
    }
    node->is_opaque |= node->action == ADM_ACTION_NONE;
    *(run->last ? &run->last->next : &run->first) = node;
    run->last = node;
    return node;
}

struct adm_node *adm_graph_append(struct adm_graph *graph, const struct adm_node *model)
{
    return append_to(graph, graph->run, model);
}

struct adm_node *adm_graph_issue(struct adm_graph *graph, enum adamem_unit unit,
                                 struct adm_node model)
{
    model.issues = !graph->is_free;
    model.is_kept = model.issues;
    model.width = model.issues ? model.width : 0;
    model.operation.unit = (uint8_t)unit;
    return adm_graph_append(graph, &model);
}

void adm_graph_check_type(struct adm_graph *graph, struct adm_term value, int64_t least,
                          int64_t most)
{
    struct adm_basic_block *run = graph->run;
    struct adm_node *check =
        adm_compiler_take(graph->compiler, &graph->compiler->scratch, sizeof *check);
    *check = (struct adm_node){.action = ADM_ACTION_CHECK_TYPE,
                               .in = {value, adm_constant(least), adm_constant(most)},
                               .after = run->last,
                               .guard = graph->mask,
                               .place = graph->place};
    *(run->last_type_check ? &run->last_type_check->next : &run->first_type_check) = check;
    run->last_type_check = check;
}

static uint64_t number_of(const struct adm_node *node)
{
    return node ? node->number : 0;
}

static uint64_t hash_of(const struct adm_node *node)
{
    uint64_t hash =
        adm_mix(node->action + (number_of(node->reads[0]) << 8) + (number_of(node->after) << 32));
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        hash = adm_mix(hash + number_of(node->in[i].node) + ((uint64_t)node->in[i].scale << 16));
        hash = adm_mix(hash + (uint64_t)node->in[i].offset);
    }
    return hash;
}

static bool are_equal(const struct adm_node *a, const struct adm_node *b)
{
    for (size_t i = 0; i < ADM_COUNT(a->in); i++) {
        if (a->in[i].node != b->in[i].node || a->in[i].scale != b->in[i].scale ||
            a->in[i].offset != b->in[i].offset || a->reads[i] != b->reads[i]) {
            return false;
        }
    }
    return a->action == b->action && a->width == b->width && a->after == b->after;
}

/* A node that can fail must run under exactly the mask that it was written under. */
static bool can_fail(const struct adm_node *node)
{
    int64_t worst_b =
        node->action == ADM_ACTION_DIVIDE || node->action == ADM_ACTION_REMAINDER ? 0 : INT64_C(-1);
    int64_t b = node->in[1].node ? worst_b : node->in[1].offset;
    return node->action == ADM_ACTION_CHECK || adm_action_fault(node->action, -1, b);
}

/* The outermost loop in which a node does not change, or NULL. */
static const struct adm_loop *invariant_in(const struct adm_graph *graph,
                                           const struct adm_node *node)
{
    uint64_t depth = 0;
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        depth = adm_max(depth, node->in[i].node ? node->in[i].node->depth : 0);
        depth = adm_max(depth, node->reads[i] ? node->reads[i]->depth : 0);
    }
    const struct adm_loop *found = NULL;
    for (const struct adm_loop *loop = graph->loop; loop && loop->depth > depth;
         loop = loop->outer) {
        found = loop;
    }
    return can_fail(node) ? NULL : found;
}

uint64_t adm_possible_bits(struct adm_term term)
{
    uint64_t bits = (uint64_t)term.offset;
    if (term.node) {
        bits |= ~term.node->zero_bits * (uint64_t)term.scale;
    }
    /* A carry can reach every bit above the lowest. */
    return bits | (0 - bits);
}

/* Notes what is known of a value at compile time. */
static void analyse(struct adm_node *node)
{
    uint64_t a = adm_possible_bits(node->in[0]);
    uint64_t b = adm_possible_bits(node->in[1]);
    if (node->action == ADM_ACTION_ADD || node->action == ADM_ACTION_COPY) {
        node->zero_bits = ~(a | b);
    } else if (node->action == ADM_ACTION_AND) {
        node->zero_bits = ~(a & b);
    }
    node->is_uniform = node->action == ADM_ACTION_BLOCK ||
                       (node->action != ADM_ACTION_NONE && node->action < ADM_ACTION_THREAD);
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        node->is_uniform &= !node->in[i].node || node->in[i].node->is_uniform;
    }
}

struct adm_node *adm_graph_share(struct adm_graph *graph, enum adamem_unit unit,
                                 struct adm_node model)
{
    model.width = graph->is_free ? 0 : model.width;
    model.issues = model.width != 0;
    model.operation.unit = (uint8_t)unit;
    struct adm_hash_map *shared = &graph->compiler->shared_nodes;
    uint64_t key = hash_of(&model);
    struct adm_node *equal;
    while ((equal = adm_hash_map_get(shared, key).pointer) && !are_equal(equal, &model)) {
        key++;
    }
    if (equal && !(equal->guard && equal->guard->is_closed)) {
        return equal;
    }
    const struct adm_loop *loop = invariant_in(graph, &model);
    struct adm_node *node = append_to(graph, loop ? loop->before : graph->run, &model);
    if (loop) {
        node->guard = loop->entry_mask;
    }
    node->is_kept |= node->is_data && node->issues;
    analyse(node);
    adm_compiler_map(graph->compiler, shared, key, node);
    return node;
}

struct adm_term adm_term_scale(struct adm_term term, int64_t factor)
{
    term.scale = adm_wrapping_multiply(term.scale, factor);
    term.offset = adm_wrapping_multiply(term.offset, factor);
    /* A product with zero keeps a loaded node, as that is a common way to make a dependency. */
    if (term.scale == 0 && term.node && !term.node->is_data) {
        term.node = NULL;
    }
    return term;
}

struct adm_term adm_graph_force(struct adm_graph *graph, struct adm_term term)
{
    if (!term.node || (term.scale == 1 && term.offset == 0)) {
        return term;
    }
    struct adm_node model = {.action = ADM_ACTION_COPY, .in = {term}, .width = 1};
    return adm_term_of(adm_graph_share(graph, ADAMEM_UNIT_FMA, model));
}

/* Offsets stay outside the node, so the unrolled copies of a[i + 256 * k] share one address. */
static struct adm_term add(struct adm_graph *graph, struct adm_term a, struct adm_term b)
{
    struct adm_term sum = a.node ? a : b;
    if (a.node && a.node == b.node) {
        sum.scale = adm_wrapping_add(a.scale, b.scale);
    } else if (a.node && b.node) {
        struct adm_node model = {
            .action = ADM_ACTION_ADD,
            .in = {{a.node, a.scale, 0}, {b.node, b.scale, 0}},
            .width = 1,
        };
        sum = adm_term_of(adm_graph_share(graph, ADAMEM_UNIT_FMA, model));
    }
    sum.offset = adm_wrapping_add(a.offset, b.offset);
    return adm_term_scale(sum, 1);
}

/* The instructions of a division that lead up to its last. They have no value. */
static struct adm_node *division_steps(struct adm_graph *graph, struct adm_term a,
                                       struct adm_term b)
{
    if (graph->is_free || (!b.node && adm_is_power_of_two((uint64_t)b.offset))) {
        return NULL;
    }
    struct adm_node model = {.in = {a, b}, .width = 1};
    for (int i = 0; i < (b.node ? DIVISION_STEPS : CONSTANT_DIVISION_STEPS); i++) {
        enum adamem_unit unit = b.node && i == 0 ? ADAMEM_UNIT_MUFU : ADAMEM_UNIT_FMA;
        model = (struct adm_node){.reads = {adm_graph_share(graph, unit, model)}, .width = 1};
    }
    return model.reads[0];
}

static struct adm_term compute(struct adm_graph *graph, enum adm_action action, struct adm_term a,
                               struct adm_term b, struct adm_term c)
{
    struct adm_node model = {.action = action, .in = {a, b, c}, .width = 1};
    for (size_t i = 0; i < ADM_COUNT(model.in); i++) {
        model.in[i] = graph->is_free ? model.in[i] : adm_graph_force(graph, model.in[i]);
    }
    if (action == ADM_ACTION_DIVIDE || action == ADM_ACTION_REMAINDER) {
        model.reads[0] = division_steps(graph, model.in[0], model.in[1]);
    }
    enum adamem_unit unit = action == ADM_ACTION_MULTIPLY ? ADAMEM_UNIT_IMAD : ADAMEM_UNIT_ALU;
    return adm_term_of(adm_graph_share(graph, unit, model));
}

struct adm_term adm_graph_apply(struct adm_graph *graph, enum adm_action action, struct adm_term a,
                                struct adm_term b, struct adm_term c)
{
    if (action == ADM_ACTION_ADD || action == ADM_ACTION_SUBTRACT) {
        return add(graph, a, adm_term_scale(b, action == ADM_ACTION_ADD ? 1 : -1));
    }
    if (action == ADM_ACTION_MULTIPLY && (!a.node || !b.node)) {
        return a.node ? adm_term_scale(a, b.offset) : adm_term_scale(b, a.offset);
    }
    /* A constant fault is left for the run, as no lane may ever reach it. */
    if (b.node || c.node || adm_action_fault(action, a.offset, b.offset)) {
        return compute(graph, action, a, b, c);
    }
    if (!a.node) {
        return adm_constant(adm_action_apply(action, a.offset, b.offset, c.offset));
    }
    if (action == ADM_ACTION_SHIFT_LEFT) {
        return adm_term_scale(a, adm_action_apply(action, 1, b.offset, 0));
    }
    return action == ADM_ACTION_DIVIDE && b.offset == 1 ? a : compute(graph, action, a, b, c);
}

struct adm_node *adm_register_of(struct adm_node *node)
{
    if (!node || !node->carrier) {
        return NULL;
    }
    while (node->carrier != node) {
        node->carrier = node->carrier->carrier;
        node = node->carrier;
    }
    return node;
}

void adm_merge_registers(struct adm_node *a, struct adm_node *b)
{
    a = adm_register_of(a);
    b = adm_register_of(b);
    if (a && b && a != b) {
        b->carrier = a;
        a->has_other_writers = true;
        a->width = (uint8_t)adm_max(a->width, b->width);
    }
}
