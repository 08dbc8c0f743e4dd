/* Turns scheduled nodes into steps. Slots and registers are each assigned in one linear scan. */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

#include <string.h>

#define INSTRUCTION_BYTES 16
/* nvcc reports no fewer, so these cost no occupancy. */
#define MIN_REGISTERS 16
#define MAX_VALUES 5
#define MAX_GAP 4

/* Slots or registers. */
struct pool {
    bool taken[ADM_KERNEL_MAX_SLOTS];
    uint32_t used;            /* one more than the highest so far */
    struct adm_node **ending; /* by position */
};

struct assembler {
    struct adm_graph *graph;
    struct adm_program *program;
    uint32_t position; /* counts steps from 1 */
    uint64_t pc;
    struct pool slots;
    struct pool registers;
};

static bool computes(const struct adm_node *node)
{
    return node->is_evaluated || node->action >= ADM_ACTION_CHECK;
}

static struct adm_node *written_by(struct adm_node *node)
{
    return node->issues ? adm_register_of(node) : NULL;
}

typedef void visitor(struct assembler *assembler, const struct adm_basic_block *run,
                     struct adm_node *node);

static void visit_steps(struct assembler *assembler, visitor *visit)
{
    assembler->position = 0;
    for (const struct adm_basic_block *run = assembler->graph->first; run; run = run->next) {
        for (struct adm_node *node = run->scheduled; node; node = node->next_scheduled) {
            if (node->issues || computes(node)) {
                assembler->position++;
                visit(assembler, run, node);
            }
        }
    }
}

static void note_starts(struct assembler *assembler, const struct adm_basic_block *run,
                        struct adm_node *node)
{
    for (struct adm_loop *loop = run->loop; loop; loop = loop->outer) {
        loop->start = loop->start ? loop->start : assembler->position;
        loop->end = assembler->position + 1;
    }
    node->slot.start = assembler->position;
    struct adm_node *written = written_by(node);
    if (written && written->registers.start == 0) {
        written->registers.start = assembler->position;
    }
}

/* What was written before a loop and is used in it lasts until the loop ends. */
static void extend(struct adm_lifetime *lifetime, const struct adm_basic_block *run,
                   uint32_t position)
{
    for (const struct adm_loop *loop = run->loop; loop && loop->start > lifetime->start;
         loop = loop->outer) {
        position = loop->end;
    }
    lifetime->end = (uint32_t)adm_max(lifetime->end, position);
}

static void note_ends(struct assembler *assembler, const struct adm_basic_block *run,
                      struct adm_node *node)
{
    struct adm_node *values[MAX_VALUES] = {node->guard, node->home, node->in[0].node,
                                           node->in[1].node, node->in[2].node};
    for (size_t i = 0; i < (computes(node) ? MAX_VALUES : 1); i++) {
        if (values[i]) {
            extend(&values[i]->slot, run, assembler->position);
        }
    }
    if (node->issue_guard) {
        extend(&node->issue_guard->slot, run, assembler->position);
    }
    struct adm_node *reads[ADM_MAX_READS + 1] = {node->issues ? node->predicate : NULL};
    adm_operands_of(node, reads + 1);
    for (size_t i = 0; i <= ADM_MAX_READS; i++) {
        struct adm_node *read = adm_register_of(reads[i]);
        if (read) {
            extend(&read->registers, run, assembler->position);
            read->is_read = true;
        }
    }
    if (written_by(node)) {
        extend(&written_by(node)->registers, run, assembler->position);
    }
}

static void take(struct pool *pool, struct adm_node *node, struct adm_lifetime *lifetime,
                 uint32_t number, uint32_t width)
{
    memset(pool->taken + number, true, width);
    pool->used = (uint32_t)adm_max(pool->used, number + width);
    lifetime->number = number;
    lifetime->assigned = true;
    lifetime->next_ending = pool->ending[lifetime->end];
    pool->ending[lifetime->end] = node;
}

/* The first free run of `width` among first, first + step, ... below `limit`; else `limit`. */
static uint32_t find_free(const struct pool *pool, uint32_t first, uint32_t step, uint32_t width,
                          uint32_t limit)
{
    for (uint32_t number = first; number + width <= limit; number += step) {
        if (!memchr(pool->taken + number, true, width)) {
            return number;
        }
    }
    return limit;
}

static void assign_registers(struct assembler *assembler, struct adm_node *node)
{
    struct pool *pool = &assembler->registers;
    uint32_t number = find_free(pool, 0, node->width, node->width, ADAMEM_REGISTERS);
    if (node->bank != ADM_BANK_ANY) {
        /* The better bank is worth only a small gap, as each register costs occupancy. */
        uint32_t limit = (uint32_t)adm_min(adm_max(pool->used, number + MAX_GAP), ADAMEM_REGISTERS);
        uint32_t in_bank = find_free(pool, node->bank == ADM_BANK_ODD, 2, 1, limit);
        number = in_bank < limit ? in_bank : number;
    }
    if (number == ADAMEM_REGISTERS) {
        adm_mistake(assembler->graph->compiler, node->place,
                    "the kernel needs more than %d registers here", ADAMEM_REGISTERS);
    }
    take(pool, node, &node->registers, number, node->width);
}

static uint16_t assign_slot(struct assembler *assembler, struct adm_node *node)
{
    if (node->home) {
        return (uint16_t)node->home->slot.number;
    }
    uint32_t number = find_free(&assembler->slots, ADM_SLOT_FIRST_FREE, 1, 1, ADM_KERNEL_MAX_SLOTS);
    if (number == ADM_KERNEL_MAX_SLOTS) {
        adm_mistake(assembler->graph->compiler, node->place,
                    "more than %d index values are alive here", ADM_KERNEL_MAX_SLOTS);
    }
    take(&assembler->slots, node, &node->slot, number, 1);
    return (uint16_t)number;
}

/* Adds a value's registers to the sources, and returns them. */
static struct adamem_operand add_sources(struct adamem_operation *operation, struct adm_node *read)
{
    const struct adm_node *whole = adm_register_of(read);
    if (!whole || !whole->registers.assigned) {
        return (struct adamem_operand){0};
    }
    /* Arithmetic on a whole vector is an instruction for each component. */
    bool names_one = whole->width > 2 && operation->unit != ADAMEM_UNIT_MEMORY;
    struct adamem_operand operand = {
        .first = (uint8_t)(whole->registers.number + read->part),
        .count = read->part_width ? read->part_width : (names_one ? 1 : whole->width),
    };
    for (int i = 0; i < operand.count && operation->source_count < ADAMEM_MAX_SOURCES; i++) {
        if (!memchr(operation->sources, operand.first + i, operation->source_count)) {
            operation->sources[operation->source_count++] = (uint8_t)(operand.first + i);
        }
    }
    return operand;
}

static const struct adamem_operation *make_operation(struct assembler *assembler,
                                                     struct adm_node *node)
{
    struct adm_compiler *compiler = assembler->graph->compiler;
    struct adamem_operation *operation =
        adm_compiler_take(compiler, compiler->kept, sizeof *operation);
    *operation = node->operation;
    operation->size = sizeof *operation;
    operation->line = node->place.line;
    operation->pc = assembler->pc;
    assembler->pc += INSTRUCTION_BYTES;

    struct adm_node *reads[ADM_MAX_READS];
    adm_operands_of(node, reads);
    for (size_t i = 0; i < ADM_MAX_READS; i++) {
        struct adamem_operand operand = add_sources(operation, reads[i]);
        if (i < ADAMEM_MAX_OPERANDS) {
            operation->operands[i] = operand;
        }
    }
    add_sources(operation, node->predicate);
    /* A result that nobody reads gets no register, whose next user would have to wait for it. */
    struct adm_node *written = written_by(node);
    if (written && written->is_read) {
        if (!written->registers.assigned) {
            assign_registers(assembler, written);
        }
        operation->destination = (uint8_t)written->registers.number;
        operation->destination_count = written->width;
    }
    return operation;
}

static uint16_t slot_of(const struct adm_node *mask)
{
    return (uint16_t)(mask ? mask->slot.number : ADM_SLOT_ALL_LANES);
}

static void emit(struct assembler *assembler, const struct adm_basic_block *run,
                 struct adm_node *node)
{
    uint32_t position = assembler->position;
    struct adm_step *step = &assembler->program->steps[position - 1];
    *step = (struct adm_step){
        .action = (uint8_t)(computes(node) ? node->action : ADM_ACTION_NONE),
        .guard = slot_of(node->guard),
        .issue_guard = node->predicate && node->issues ? slot_of(node->issue_guard) : ADM_SLOT_ZERO,
        .is_elected = node->is_elected,
        .place = node->place,
        .array = node->region ? node->region->name : NULL,
        .contents = node->region ? node->region->contents : NULL,
    };
    for (size_t i = 0; i < ADM_COUNT(step->in); i++) {
        const struct adm_term *term = &node->in[i];
        step->in[i] = (struct adm_operand){term->scale, term->offset,
                                           term->node ? term->node->slot.number : ADM_SLOT_ZERO};
    }
    if (node->action == ADM_ACTION_LEAVE || node->action == ADM_ACTION_JUMP) {
        step->target = (node->action == ADM_ACTION_JUMP ? run->loop->start : run->loop->end) - 1;
    }
    if (node->is_evaluated) {
        step->result = assign_slot(assembler, node);
    }
    /* A result may take the register of an operand, but never the slot of one. */
    for (const struct adm_node *ended = assembler->slots.ending[position]; ended;
         ended = ended->slot.next_ending) {
        assembler->slots.taken[ended->slot.number] = false;
    }
    for (const struct adm_node *ended = assembler->registers.ending[position]; ended;
         ended = ended->registers.next_ending) {
        memset(assembler->registers.taken + ended->registers.number, false, ended->width);
    }
    if (node->issues) {
        step->operation = make_operation(assembler, node);
    }
}

uint32_t adm_assemble(struct adm_graph *graph, struct adm_program *program)
{
    struct adm_compiler *compiler = graph->compiler;
    struct assembler assembler = {
        .graph = graph,
        .program = program,
        .slots.used = ADM_SLOT_FIRST_FREE,
        .registers.used = MIN_REGISTERS,
    };
    visit_steps(&assembler, note_starts);
    visit_steps(&assembler, note_ends);
    program->step_count = assembler.position;
    program->steps =
        adm_compiler_take(compiler, compiler->kept, program->step_count * sizeof *program->steps);
    size_t table_bytes = (program->step_count + 2) * sizeof(struct adm_node *);
    assembler.slots.ending = adm_compiler_take(compiler, &compiler->scratch, table_bytes);
    assembler.registers.ending = adm_compiler_take(compiler, &compiler->scratch, table_bytes);
    visit_steps(&assembler, emit);
    program->slot_count = assembler.slots.used;
    return assembler.registers.used;
}
