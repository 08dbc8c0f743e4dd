/* Decides which nodes stay, and in what order. */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

/* How far the search for more loads goes. These keep scheduling linear in time. */
#define WINDOW_NODES 512
#define WINDOW_STORES 32
#define WINDOW_DEPENDENT_LOADS 32
/* Addresses are computed for this many loads at a time, which hides their latency. */
#define ADDRESSES_AHEAD 4
#define MAX_DEPENDENCIES 8

static void dependencies_of(const struct adm_node *node, struct adm_node *found[MAX_DEPENDENCIES])
{
    for (size_t i = 0; i < ADM_COUNT(node->in); i++) {
        found[2 * i] = node->in[i].node;
        found[2 * i + 1] = node->reads[i];
    }
    found[MAX_DEPENDENCIES - 2] = node->after;
    found[MAX_DEPENDENCIES - 1] = node->guard;
}

struct marking {
    struct adm_compiler *compiler;
    /* A node enters at most twice: when it becomes live, and when its value becomes needed. */
    struct adm_node **stack;
    size_t count;
};

static _Noreturn void refuse_data(struct adm_compiler *compiler, const struct adm_node *node)
{
    if (node->region) {
        adm_mistake(compiler, node->place,
                    "an index or a condition depends on this value from '%s', which is not known; "
                    "give the array contents, as in 'int %s[i : n] = random(i, n)', and load it "
                    "plainly",
                    node->region->name, node->region->name);
    }
    adm_mistake(compiler, node->place,
                "an index or a condition depends on this, but only integer arithmetic has a value");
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
    struct adm_node *found[MAX_DEPENDENCIES];
    dependencies_of(node, found);
    for (size_t i = 0; i < MAX_DEPENDENCIES; i++) {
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

static void mark_live(struct adm_graph *graph)
{
    struct marking marking = {.compiler = graph->compiler};
    marking.stack = adm_compiler_take(graph->compiler, &graph->compiler->scratch,
                                      2 * sizeof(struct adm_node *) * graph->node_count);
    for (const struct adm_run *run = graph->first; run; run = run->next) {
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

struct scheduler {
    struct adm_node **tail;
    uint32_t hoist_registers;
    uint32_t group; /* the number of the node that started it */
    struct adm_node *loads[WINDOW_NODES];
    size_t load_count;
    /* What the search has passed, and later loads may have to stay behind. */
    const struct adm_node *stores[WINDOW_STORES];
    size_t store_count;
    size_t dependent_loads;
    bool passed_volatile;
};

static void place(struct scheduler *scheduler, struct adm_node *node);

static void place_dependencies(struct scheduler *scheduler, const struct adm_node *node)
{
    struct adm_node *found[MAX_DEPENDENCIES];
    dependencies_of(node, found);
    for (size_t i = 0; i < MAX_DEPENDENCIES; i++) {
        place(scheduler, found[i]);
    }
}

/* All before the window is placed already, which bounds the recursion. */
static void place(struct scheduler *scheduler, struct adm_node *node)
{
    if (node && !node->is_placed) {
        place_dependencies(scheduler, node);
        node->is_placed = true;
        *scheduler->tail = node;
        scheduler->tail = &node->next_scheduled;
    }
}

static bool is_load(const struct adm_node *node)
{
    return node->action == ADM_ACTION_ACCESS && node->operation.op == ADAMEM_OP_LOAD &&
           node->width != 0;
}

static bool may_overlap(const struct adm_node *a, const struct adm_node *b)
{
    const struct adm_region *first = a->region;
    const struct adm_region *second = b->region;
    if (first->space != second->space || first->address >= second->address + second->bytes ||
        second->address >= first->address + first->bytes) {
        return false;
    }
    if (a->in[0].node != b->in[0].node || a->in[0].scale != b->in[0].scale) {
        return true;
    }
    uint64_t distance = (uint64_t)b->in[0].offset - (uint64_t)a->in[0].offset;
    return distance < a->operation.bytes || 0 - distance < b->operation.bytes;
}

static bool is_blocked(const struct scheduler *scheduler, const struct adm_node *node)
{
    struct adm_node *found[MAX_DEPENDENCIES];
    dependencies_of(node, found);
    for (size_t i = 0; i < MAX_DEPENDENCIES; i++) {
        if (found[i] && found[i]->blocked_in == scheduler->group) {
            return true;
        }
    }
    if (!is_load(node)) {
        return node->action == ADM_ACTION_ACCESS;
    }
    for (size_t i = 0; i < scheduler->store_count; i++) {
        if (may_overlap(scheduler->stores[i], node)) {
            return true;
        }
    }
    return node->is_volatile && scheduler->passed_volatile;
}

static void pass_blocked(struct scheduler *scheduler, struct adm_node *node)
{
    node->blocked_in = scheduler->group;
    scheduler->passed_volatile |= node->is_volatile;
    if (is_load(node)) {
        scheduler->dependent_loads++;
    } else if (node->action == ADM_ACTION_ACCESS) {
        scheduler->stores[scheduler->store_count++] = node;
    }
}

/* Collects the load `node` and those after it that need not wait for any of the group. */
static void gather_loads(struct scheduler *scheduler, struct adm_node *node)
{
    uint32_t registers = 0;
    scheduler->group = node->number;
    scheduler->load_count = scheduler->store_count = scheduler->dependent_loads = 0;
    scheduler->passed_volatile = false;
    for (size_t seen = 0; node && seen < WINDOW_NODES; node = node->next, seen++) {
        if (!node->is_live || node->is_placed) {
            continue;
        }
        if (node->stops_loads || scheduler->store_count == WINDOW_STORES ||
            scheduler->dependent_loads == WINDOW_DEPENDENT_LOADS) {
            return;
        }
        if (is_blocked(scheduler, node)) {
            pass_blocked(scheduler, node);
        } else if (is_load(node)) {
            registers += node->width;
            if (registers > scheduler->hoist_registers && scheduler->load_count > 0) {
                return;
            }
            node->blocked_in = scheduler->group;
            scheduler->loads[scheduler->load_count++] = node;
        }
    }
}

static void place_loads(struct scheduler *scheduler)
{
    for (size_t first = 0; first < scheduler->load_count; first += ADDRESSES_AHEAD) {
        size_t end = adm_min(first + ADDRESSES_AHEAD, scheduler->load_count);
        for (size_t i = first; i < end; i++) {
            place_dependencies(scheduler, scheduler->loads[i]);
        }
        for (size_t i = first; i < end; i++) {
            place(scheduler, scheduler->loads[i]);
        }
    }
}

void adm_graph_schedule(struct adm_graph *graph, uint32_t hoist_registers)
{
    struct scheduler scheduler = {.hoist_registers = hoist_registers};
    mark_live(graph);
    for (struct adm_run *run = graph->first; run; run = run->next) {
        scheduler.tail = &run->scheduled;
        for (struct adm_node *node = run->first; node; node = node->next) {
            if (node->is_live && !node->is_placed && is_load(node)) {
                gather_loads(&scheduler, node);
                place_loads(&scheduler);
            } else if (node->is_live) {
                place(&scheduler, node);
            }
        }
    }
}
