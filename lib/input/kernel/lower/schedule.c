/*
 * Orders the instructions of each run, for three ends:
 *
 * Loads go early. At the first load, later ones that do not depend on it join it, up to a budget of
 * registers. As the program reaches each of them, its share of the budget goes to the next.
 *
 * Multiply-adds go where they share an operand with the one before, which then comes from the reuse
 * cache. So an outer product is walked in a zigzag, as ptxas walks it.
 *
 * An instruction whose operand has only just been started lets later arithmetic go first, so that
 * independent chains are interleaved.
 */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

/* How far the search for more loads goes. These keep scheduling linear in time. */
#define WINDOW_NODES 512
#define WINDOW_STORES 32
#define WINDOW_DEPENDENT_LOADS 32
/* Addresses are computed for this many loads at a time, which hides their latency. */
#define ADDRESSES_AHEAD 4
/* Shared memory answers soon, so its loads count this many times against `hoist`. */
#define SHARED_WEIGHT 2
/* How far arithmetic moves, and how many instructions later its result is ready. */
#define ARITHMETIC_WINDOW 48
#define RESULT_LATENCY 4

struct scheduler {
    struct adm_node **tail;
    const struct adm_node *last; /* the latest instruction */
    uint32_t position;           /* counts instructions */
    uint32_t hoist_registers;
    uint32_t ahead; /* the part of that budget which is in use */
    uint32_t most_ahead;
    uint32_t group;          /* the number of the node that started it */
    struct adm_node *resume; /* the group's next load, if only the budget held it back */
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
    struct adm_node *found[ADM_MAX_DEPENDENCIES];
    adm_dependencies_of(node, found);
    for (size_t i = 0; i < ADM_MAX_DEPENDENCIES; i++) {
        place(scheduler, found[i]);
    }
}

/* All before the window is placed already, which bounds the recursion. */
static void place(struct scheduler *scheduler, struct adm_node *node)
{
    if (node && !node->is_placed) {
        place_dependencies(scheduler, node);
        node->is_placed = true;
        node->position = scheduler->position += node->issues;
        scheduler->last = node->issues ? node : scheduler->last;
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
    if (!adm_regions_overlap(a->region, b->region)) {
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
    struct adm_node *found[ADM_MAX_DEPENDENCIES];
    adm_dependencies_of(node, found);
    for (size_t i = 0; i < ADM_MAX_DEPENDENCIES; i++) {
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

static uint32_t weighted(const struct adm_node *load, uint32_t registers)
{
    return load->region->space == ADAMEM_SPACE_SHARED ? SHARED_WEIGHT * registers : registers;
}

/* Collects the loads from `node` on that need not wait for any of the group. */
static void gather_loads(struct scheduler *scheduler, struct adm_node *node, bool must_take_one)
{
    scheduler->load_count = 0;
    scheduler->resume = NULL;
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
            uint32_t ahead = scheduler->ahead + weighted(node, node->width);
            if (ahead > scheduler->hoist_registers && !(must_take_one && seen == 0)) {
                scheduler->resume = node;
                return;
            }
            scheduler->ahead = ahead;
            scheduler->most_ahead = (uint32_t)adm_max(scheduler->most_ahead, ahead);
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

static void start_group(struct scheduler *scheduler, struct adm_node *load)
{
    scheduler->group = load->number;
    scheduler->store_count = scheduler->dependent_loads = 0;
    scheduler->passed_volatile = false;
    if (load != scheduler->resume) {
        scheduler->ahead = 0;
    }
    gather_loads(scheduler, load, true);
    place_loads(scheduler);
}

/* The program has reached a load that was issued before, or one that was merged into such. */
static void reach_load(struct scheduler *scheduler, const struct adm_node *load)
{
    uint32_t freed = weighted(load, load->part_width ? load->part_width : load->width);
    scheduler->ahead -= (uint32_t)adm_min(scheduler->ahead, freed);
}

static bool is_multiply_add(const struct adm_node *node)
{
    return node && node->is_live && node->issues && node->action == ADM_ACTION_NONE &&
           node->operation.unit == ADAMEM_UNIT_FMA && node->reads[2];
}

/* Whether an operand was computed long enough ago, or names a component of one that was. */
static bool is_ready(const struct scheduler *scheduler, const struct adm_node *operand)
{
    if (operand && !operand->issues && operand->action == ADM_ACTION_COPY && operand->part_width) {
        operand = operand->in[0].node;
    }
    return !operand ||
           (operand->is_placed &&
            (!operand->issues || operand->position + RESULT_LATENCY <= scheduler->position + 1));
}

static bool has_ready_operands(const struct scheduler *scheduler, const struct adm_node *node)
{
    struct adm_node *found[ADM_MAX_DEPENDENCIES];
    adm_dependencies_of(node, found);
    for (size_t i = 0; i < ADM_MAX_DEPENDENCIES; i++) {
        if (!is_ready(scheduler, found[i])) {
            return false;
        }
    }
    return true;
}

/* A later multiply-add that reuses an operand of the last one, where `node` does not; or NULL. */
static struct adm_node *find_reuse(const struct scheduler *scheduler, struct adm_node *node)
{
    const struct adm_node *last = scheduler->last;
    if (!is_multiply_add(last) || !is_multiply_add(node) || adm_reused_operands(last, node)) {
        return NULL;
    }
    struct adm_node *other = node->next;
    for (size_t seen = 0; other && seen < ARITHMETIC_WINDOW; other = other->next, seen++) {
        if (other->stops_loads || other->action == ADM_ACTION_ACCESS) {
            break;
        }
        if (is_multiply_add(other) && !other->is_placed && other->guard == node->guard &&
            adm_reused_operands(last, other) && has_ready_operands(scheduler, other)) {
            return other;
        }
    }
    return NULL;
}

/* Arithmetic on data, whose order decides no address. */
static bool is_movable(const struct adm_node *node)
{
    return node->is_live && node->issues && node->is_data && !node->is_evaluated &&
           !node->is_placed && node->operation.unit != ADAMEM_UNIT_MEMORY;
}

/* Later arithmetic that can issue while `node` waits for an operand; or NULL. */
static struct adm_node *find_filler(const struct scheduler *scheduler, struct adm_node *node)
{
    if (!is_movable(node) || has_ready_operands(scheduler, node)) {
        return NULL;
    }
    struct adm_node *other = node->next;
    for (size_t seen = 0; other && seen < ARITHMETIC_WINDOW && !other->stops_loads;
         other = other->next, seen++) {
        if (is_movable(other) && has_ready_operands(scheduler, other)) {
            return other;
        }
    }
    return NULL;
}

static void schedule_node(struct scheduler *scheduler, struct adm_node *node)
{
    if (is_load(node) || (node->region && node->part_width)) {
        if (!node->is_placed && is_load(node)) {
            start_group(scheduler, node);
        } else if (scheduler->resume) {
            gather_loads(scheduler, scheduler->resume, false);
            place_loads(scheduler);
        }
        reach_load(scheduler, node);
    }
    for (struct adm_node *other; !node->is_placed && (other = find_reuse(scheduler, node));) {
        place(scheduler, other);
    }
    for (struct adm_node *other; (other = find_filler(scheduler, node));) {
        place(scheduler, other);
    }
    place(scheduler, node);
}

/* Places those that follow `node` and whose values are worked out anyway. Returns the next. */
static struct adm_node *place_type_checks(struct scheduler *scheduler, struct adm_node *check,
                                          const struct adm_node *node)
{
    for (; check && check->after == node; check = check->next) {
        const struct adm_node *value = check->in[0].node;
        if ((!value || value->is_evaluated) && (!check->guard || check->guard->is_evaluated)) {
            check->after = NULL;
            place(scheduler, check);
        }
    }
    return check;
}

uint32_t adm_schedule(struct adm_graph *graph, uint32_t hoist_registers)
{
    struct scheduler scheduler = {.hoist_registers = hoist_registers};
    for (struct adm_basic_block *run = graph->first; run; run = run->next) {
        scheduler.tail = &run->scheduled;
        scheduler.resume = NULL;
        struct adm_node *check = place_type_checks(&scheduler, run->first_type_check, NULL);
        for (struct adm_node *node = run->first; node; node = node->next) {
            if (node->is_live) {
                schedule_node(&scheduler, node);
            }
            check = place_type_checks(&scheduler, check, node);
        }
    }
    return scheduler.most_ahead;
}
