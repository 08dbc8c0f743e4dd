/* Stack distances in logarithmic time, by counting the live stamps after a line's own. */
#include "reuse/lru_stack.h"

#include "support/array.h"
#include "support/bits.h"

enum { WORD_BITS = 64, STAMPS_PER_LINE = 4, MAX_LINES = 1 << 29 };

static void flip(struct adm_lru_stack *stack, uint32_t stamp, int change)
{
    stack->live[stamp / WORD_BITS] ^= UINT64_C(1) << stamp % WORD_BITS;
    for (uint32_t at = stamp / WORD_BITS; at < stack->word_count; at |= at + 1) {
        stack->sums[at] += (uint32_t)change;
    }
}

static uint32_t live_before(const struct adm_lru_stack *stack, uint32_t stamp)
{
    uint32_t count = adm_popcount(stack->live[stamp / WORD_BITS] & adm_low_bits(stamp % WORD_BITS));
    for (uint32_t end = stamp / WORD_BITS; end != 0; end &= end - 1) {
        count += stack->sums[end - 1];
    }
    return count;
}

/* When the stamps run out, the live ones close ranks, so memory follows lines and not uses. */
static bool renumber(struct adm_lru_stack *stack)
{
    uint32_t word_count = STAMPS_PER_LINE * stack->line_count / WORD_BITS + 1;
    uint64_t *live = calloc(word_count, sizeof *live);
    uint32_t *sums = calloc(word_count, sizeof *sums);
    if (live == NULL || sums == NULL) {
        free(live);
        free(sums);
        return false;
    }
    for (uint32_t line = 0; line < stack->line_count; line++) {
        stack->stamps.items[line] = live_before(stack, stack->stamps.items[line]);
        live[line / WORD_BITS] |= UINT64_C(1) << line % WORD_BITS;
    }
    for (uint32_t at = 0; at < word_count; at++) {
        sums[at] += adm_popcount(live[at]);
        if ((at | (at + 1)) < word_count) {
            sums[at | (at + 1)] += sums[at];
        }
    }
    free(stack->live);
    free(stack->sums);
    stack->live = live;
    stack->sums = sums;
    stack->word_count = word_count;
    stack->next_stamp = stack->line_count;
    return true;
}

bool adm_lru_stack_reserve(struct adm_lru_stack *stack)
{
    if (stack->line_count >= MAX_LINES ||
        !adm_array_reserve(&stack->stamps, stack->line_count + 1)) {
        return false;
    }
    return stack->next_stamp < stack->word_count * WORD_BITS || renumber(stack);
}

uint32_t adm_lru_stack_use(struct adm_lru_stack *stack, uint32_t line)
{
    uint32_t depth = 0;
    if (line == stack->line_count) {
        stack->line_count++;
    } else {
        depth = stack->line_count - 1 - live_before(stack, stack->stamps.items[line]);
        flip(stack, stack->stamps.items[line], -1);
    }
    stack->stamps.items[line] = stack->next_stamp;
    flip(stack, stack->next_stamp++, 1);
    return depth;
}

void adm_lru_stack_free(struct adm_lru_stack *stack)
{
    free(stack->stamps.items);
    free(stack->live);
    free(stack->sums);
    *stack = (struct adm_lru_stack){0};
}
