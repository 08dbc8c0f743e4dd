/* What a SASS mnemonic such as "LDG.E.64.STRONG.GPU" says about an instruction. */
#ifndef ADM_SASS_H
#define ADM_SASS_H

#include <adamem/run.h>

struct adm_sass {
    /* `size`, `unit`, `flags`, `op`, `space`, `scope`, `cache` and `bytes`; the rest is zero. */
    struct adamem_operation operation;
    bool known;           /* otherwise it is taken as arithmetic */
    bool addressed;       /* a load, store, atomic or reduction with an address in each lane */
    bool generic;         /* each lane's address decides its space; `space` says global */
    bool bulk;            /* a TMA copy, whose addresses are not a lane's */
    bool cache_control;   /* CCTL and its kin; those of ADAMEM_UNIT_CONTROL are not modelled */
    bool predicate_first; /* operand 0 is a predicate, so traces list the result as a source */
    uint8_t lane_bytes;   /* 32 for .256, which is two operations of 16 bytes and 4 registers */
    uint32_t lanes;       /* those whose addresses count: LDSM uses 8 for each matrix */

    /* How many consecutive registers each operand takes. */
    uint8_t result_registers;
    uint8_t address_registers; /* 2 for a 64-bit address */
    uint8_t operand_registers; /* each data source of an access */
    /* The sources of arithmetic in the order of the text: 4, 2, 4 for HMMA.16816.F32's A, B, C. */
    uint8_t source_registers[ADAMEM_MAX_OPERANDS];
};

void adm_sass_decode(const char *mnemonic, size_t length, struct adm_sass *sass);

/* The size of the generic windows, and the bound of every shared or local offset. */
#define ADM_WINDOW_BYTES (UINT64_C(1) << 24)

/*
 * Whether an address is one in shared memory and not a global one. In a cluster, bits 24 to 27 name
 * one of 16 blocks, none of which has more than 256 KiB.
 */
static inline bool adm_is_shared_offset(uint64_t address)
{
    return address < ADM_WINDOW_BYTES ||
           (address < 16 * ADM_WINDOW_BYTES && address % ADM_WINDOW_BYTES < (256 << 10));
}

#endif
