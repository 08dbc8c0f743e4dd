/*
 * Chooses a register bank, odd or even, for each value. A bank gives one operand a cycle, so an
 * instruction's operands should lie in different banks. One that its neighbour names in the same
 * place comes from the reuse cache, and needs no bank:
 *
 *   c0 += m * n0     m is reused, so c0 goes in the other bank than n0,
 *   c1 += m * n1     and c1 in the other than n1
 */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

void adm_operands_of(const struct adm_node *node, struct adm_node *operands[ADM_MAX_READS])
{
    size_t count = 0;
    for (size_t i = 0; i < ADM_MAX_READS; i++) {
        struct adm_node *read = i % 2 ? node->reads[i / 2] : node->in[i / 2].node;
        /* An access's address is in `reads`. */
        bool is_read = node->issues && (i % 2 || node->action != ADM_ACTION_ACCESS);
        operands[i] = NULL;
        if (is_read && adm_register_of(read)) {
            operands[count++] = read;
        }
    }
}

uint32_t adm_reused_operands(const struct adm_node *a, const struct adm_node *b)
{
    struct adm_node *first[ADM_MAX_READS];
    struct adm_node *second[ADM_MAX_READS];
    uint32_t reused = 0;
    if (!a || !b) {
        return 0;
    }
    adm_operands_of(a, first);
    adm_operands_of(b, second);
    for (size_t i = 0; i < ADM_MAX_READS && first[i] && second[i]; i++) {
        struct adm_node *whole = adm_register_of(first[i]);
        if (whole == adm_register_of(second[i]) && first[i]->part == second[i]->part &&
            whole != a->carrier) {
            reused |= 1U << i;
        }
    }
    return reused;
}

/* A vector starts at an even register, so its components have their banks already. */
static int bank_of(struct adm_node *operand)
{
    const struct adm_node *whole = adm_register_of(operand);
    if (whole->width == 1) {
        return whole->bank;
    }
    if (whole->width == 2 && operand->part_width != 1) {
        return ADM_BANK_ANY;
    }
    return operand->part % 2 ? ADM_BANK_ODD : ADM_BANK_EVEN;
}

static void choose(const struct adm_node *node, uint32_t reused, int *last_choice)
{
    struct adm_node *operands[ADM_MAX_READS];
    int balance = 0;
    uint32_t count = 0;
    adm_operands_of(node, operands);
    for (size_t i = 0; i < ADM_MAX_READS && operands[i]; i++) {
        if (!(reused >> i & 1)) {
            balance += bank_of(operands[i]);
            operands[count++] = operands[i];
        }
    }
    for (size_t i = 0; i < count && count > 1; i++) {
        struct adm_node *whole = adm_register_of(operands[i]);
        if (whole->width == 1 && whole->bank == ADM_BANK_ANY) {
            /* A free choice alternates, so that both banks fill. */
            *last_choice = balance == 0 ? -*last_choice : *last_choice;
            whole->bank = balance == 0 ? *last_choice : (balance > 0 ? -1 : 1);
            balance += whole->bank;
        }
    }
}

static const struct adm_node *next_instruction(const struct adm_node *node)
{
    while (node && !(node->is_live && node->issues)) {
        node = node->next;
    }
    return node;
}

static void choose_in_run(const struct adm_basic_block *run)
{
    const struct adm_node *previous = NULL;
    int last_choice = ADM_BANK_ODD;
    for (const struct adm_node *node = next_instruction(run->first); node;) {
        const struct adm_node *next = next_instruction(node->next);
        if (node->operation.unit != ADAMEM_UNIT_MEMORY) {
            choose(node, adm_reused_operands(previous, node) | adm_reused_operands(node, next),
                   &last_choice);
            previous = node;
        }
        node = next;
    }
}

void adm_choose_banks(struct adm_graph *graph)
{
    /* The first choice for a value stands, so loops go first. */
    for (int in_loops = 1; in_loops >= 0; in_loops--) {
        for (const struct adm_basic_block *run = graph->first; run; run = run->next) {
            if ((run->loop != NULL) == in_loops) {
                choose_in_run(run);
            }
        }
    }
}
