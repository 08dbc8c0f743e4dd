/*
 * The operand collector of one sub-partition gathers an instruction's source registers.
 *
 *   bank 0 (R0, R2, ...) --one read a cycle--+--> operand A, B, C --> pipe
 *   bank 1 (R1, R3, ...) --one read a cycle--+         |
 *                                            +-- reuse cache
 *
 * FFMA R8, R2, R4, R8 needs three reads of bank 0. It has a few cycles in which to make them, but
 * if earlier instructions have booked those, issue stalls. The reuse cache spares reads: each bank
 * keeps one register for each operand's place, if the compiler asks for it, and a later instruction
 * of the same warp finds the register there if it names it in the same place.
 */
#ifndef ADM_COLLECTOR_H
#define ADM_COLLECTOR_H

#include "support/bits.h"

#include <adamem/collector.h>
#include <adamem/run.h>

enum { ADM_MAX_REGISTER_BANKS = 8, ADM_UNCACHED_OPERAND = ADAMEM_MAX_OPERANDS };

struct adamem_collector {
    uint32_t banks;
    uint64_t bank_free[ADM_MAX_REGISTER_BANKS]; /* the first cycle in which each can be read */
    /* A warp's slot and a register; 0 if empty, as that of ADM_UNCACHED_OPERAND always is. */
    uint32_t reuse_cache[ADM_MAX_REGISTER_BANKS][ADAMEM_MAX_OPERANDS + 1];
};

/* What one operand needs from one bank. */
struct adm_bank_read {
    uint8_t bank;
    uint8_t operand; /* its place in the instruction */
    uint8_t first;   /* its first register */
    uint8_t cycles;  /* one for each of its registers in this bank */
    bool keep;       /* it stays in the reuse cache */
};

/* Makes the reads of an instruction that issues in `cycle`. Returns the cycle after the last. */
static inline uint64_t adm_collect(struct adamem_collector *collector, uint32_t warp_slot,
                                   const struct adm_bank_read *reads, uint32_t count,
                                   uint64_t cycle)
{
    uint64_t end = cycle;
    for (const struct adm_bank_read *read = reads; read < reads + count; read++) {
        uint32_t *cached = &collector->reuse_cache[read->bank][read->operand];
        uint32_t wanted = (warp_slot + 1) << 8 | read->first;
        uint32_t cycles = *cached == wanted ? 0 : read->cycles;
        *cached = read->keep ? wanted : 0;
        uint64_t *free = &collector->bank_free[read->bank];
        *free = adm_max(*free, cycle) + cycles;
        end = adm_max(end, *free);
    }
    return end;
}

#endif
