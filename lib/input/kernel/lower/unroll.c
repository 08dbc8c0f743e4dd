/*
 * Decides how far a loop is unrolled. The limits follow the output of nvcc 13.0 for sm_89:
 *
 *   a short constant count, also of nested loops    fully
 *   a small body and a constant step                by 16
 *   a step of blockDim or gridDim                   not at all
 *   any other innermost `for` without a barrier     by 4
 */
#include "input/kernel/lower/lower.h"
#include "support/bits.h"

#include <string.h>

#define ALWAYS_FULL_TRIPS 32
#define MOST_FULL_TRIPS 64
/* Sizes count operators, indices and calls. */
#define MOST_FULL_SIZE 512
#define SMALL_BODY_SIZE 24
#define SMALL_BODY_COPIES 16
#define COPIES 4
#define MOST_COUNTED_TRIPS 4096
#define LARGE (MOST_FULL_SIZE + 1)

struct contents {
    int64_t size; /* with inner loops unrolled; at most LARGE */
    bool has_loop;
    bool has_barrier;
    bool reads_launch_size;
    bool reads_variable; /* anything but constants and `counter` */
    const struct adm_name *counter;
};

static void measure(struct adm_lowering *lowering, const struct adm_syntax *list,
                    struct contents *found);

static struct contents contents_of(struct adm_lowering *lowering, const struct adm_syntax *list,
                                   const struct adm_name *counter)
{
    struct contents found = {.counter = counter};
    measure(lowering, list, &found);
    return found;
}

/*
 * Runs the condition and the step on constants. Negative if that fails or passes `most`. It also
 * collects the counter's bits at every `copies`th trip.
 */
static int64_t count_trips(struct adm_lowering *lowering, const struct adm_syntax *loop,
                           struct adm_symbol *counter, int64_t most, struct adm_unrolling *plan)
{
    struct adm_symbol before = *counter;
    int64_t found = -1;
    lowering->graph->is_free = true;
    for (int64_t trips = 0; trips <= most && !counter->value.term.node; trips++) {
        struct adm_term condition = adm_lower_expression(lowering, loop->b).term;
        if (condition.node || condition.offset == 0) {
            found = condition.node ? -1 : trips;
            break;
        }
        plan->counter_bits |= trips % plan->copies ? 0 : (uint64_t)counter->value.term.offset;
        adm_lower_statements(lowering, loop->c);
    }
    lowering->graph->is_free = false;
    *counter = before;
    return found;
}

/* The count of an inner loop that has not been reached yet, if its header is all constants. */
static int64_t count_ahead(struct adm_lowering *lowering, const struct adm_syntax *loop)
{
    const struct adm_syntax *start = loop->a;
    const struct adm_syntax *step = loop->c;
    if (!start || start->next || start->kind != ADM_SYNTAX_DECLARE || !step || step->next ||
        step->kind != ADM_SYNTAX_ASSIGN || !step->a || step->a->name != start->name ||
        loop->number > 0 || contents_of(lowering, start, NULL).reads_variable ||
        contents_of(lowering, loop->b, start->name).reads_variable ||
        contents_of(lowering, step, start->name).reads_variable) {
        return LARGE;
    }
    uint32_t outer = adm_scope_open(lowering);
    adm_lower_statements(lowering, start);
    int64_t trips = count_trips(lowering, loop, start->name->symbol, MOST_FULL_TRIPS,
                                &(struct adm_unrolling){.copies = 1});
    adm_scope_close(lowering, outer);
    return trips < 0 ? LARGE : trips;
}

static void measure_name(const struct adm_name *name, struct contents *found)
{
    const struct adm_symbol *symbol = name->symbol;
    found->has_barrier |= strcmp(name->text, "__syncthreads") == 0;
    found->reads_launch_size |=
        strcmp(name->text, "blockDim") == 0 || strcmp(name->text, "gridDim") == 0;
    found->reads_variable |=
        name != found->counter && !(symbol && symbol->is_constant && !symbol->value.term.node);
}

static int64_t own_size(const struct adm_syntax *syntax)
{
    if (syntax->kind == ADM_SYNTAX_CALL && syntax->a && syntax->a->name &&
        strcmp(syntax->a->name->text, "cost") == 0) {
        const struct adm_syntax *count = syntax->b ? syntax->b->next : NULL;
        bool is_written_out = count && count->kind == ADM_SYNTAX_NUMBER;
        return is_written_out ? (int64_t)adm_min((uint64_t)count->number, LARGE) : LARGE;
    }
    return syntax->kind == ADM_SYNTAX_BINARY || syntax->kind == ADM_SYNTAX_INDEX ||
           syntax->kind == ADM_SYNTAX_CALL || syntax->kind == ADM_SYNTAX_ASSIGN;
}

static void measure(struct adm_lowering *lowering, const struct adm_syntax *list,
                    struct contents *found)
{
    for (; list; list = list->next) {
        adm_compiler_spend(lowering->compiler, list->place);
        if (list->kind == ADM_SYNTAX_LOOP) {
            struct contents body = contents_of(lowering, list->d, NULL);
            found->has_loop = true;
            found->has_barrier |= body.has_barrier;
            found->size +=
                body.size < LARGE ? (body.size + 1) * count_ahead(lowering, list) : LARGE;
        } else if (list->kind == ADM_SYNTAX_NAME) {
            measure_name(list->name, found);
        } else {
            found->size += own_size(list);
            measure(lowering, list->a, found);
            measure(lowering, list->b, found);
            measure(lowering, list->c, found);
        }
        found->size = (int64_t)adm_min((uint64_t)found->size, LARGE);
    }
}

/* Unrolling further than usual must not be what takes a description past its limits. */
static bool has_room(const struct adm_lowering *lowering)
{
    return lowering->graph->node_count < ADM_KERNEL_MAX_LAUNCH_NODES / 4 &&
           lowering->compiler->node_count < ADM_KERNEL_MAX_FILE_NODES / 4 &&
           lowering->compiler->effort < ADM_KERNEL_MAX_EFFORT / 4;
}

static int64_t copies_of(struct adm_lowering *lowering, const struct adm_syntax *loop,
                         const struct contents *body)
{
    if (loop->number > 0) {
        return loop->number;
    }
    if (!loop->c || body->has_loop || body->has_barrier) {
        return 1;
    }
    struct contents step = contents_of(lowering, loop->c, loop->c->a ? loop->c->a->name : NULL);
    if (step.reads_launch_size) {
        return 1;
    }
    bool is_small = body->size <= SMALL_BODY_SIZE && !step.reads_variable && has_room(lowering);
    return is_small ? SMALL_BODY_COPIES : COPIES;
}

/* The most trips that are unrolled fully. */
static int64_t full_limit(const struct adm_lowering *lowering, const struct adm_syntax *loop,
                          const struct contents *body)
{
    if (loop->number != 0) {
        return loop->number == ADM_UNROLL_FULLY ? ADM_KERNEL_MAX_LAUNCH_NODES : loop->number;
    }
    uint64_t by_size = has_room(lowering) && !body->has_barrier
                           ? adm_min(MOST_FULL_SIZE / (uint64_t)(body->size + 1), MOST_FULL_TRIPS)
                           : 0;
    return (int64_t)adm_max(by_size, body->has_loop ? 1 : ALWAYS_FULL_TRIPS);
}

struct adm_unrolling adm_plan_unrolling(struct adm_lowering *lowering,
                                        const struct adm_syntax *loop, struct adm_symbol *counter)
{
    struct contents body = contents_of(lowering, loop->d, NULL);
    struct adm_unrolling plan = {.copies = copies_of(lowering, loop, &body)};
    int64_t limit = full_limit(lowering, loop, &body);
    int64_t most = has_room(lowering) && limit < MOST_COUNTED_TRIPS ? MOST_COUNTED_TRIPS : limit;
    int64_t trips = counter ? count_trips(lowering, loop, counter, most, &plan) : -1;
    plan.trips = trips <= limit ? trips : -1;
    plan.is_exact = trips > 0 && trips % plan.copies == 0;
    return plan;
}
