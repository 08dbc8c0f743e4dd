/* What a SASS mnemonic such as "LDG.E.64.STRONG.GPU" says about an instruction. */
#ifndef ADM_SASS_H
#define ADM_SASS_H

#include <adamem/run.h>

struct adm_sass {
    /* `size`, `unit`, `flags`, `op`, `space`, `scope`, `cache` and `bytes`; the rest is zero. */
    struct adamem_operation operation;
    bool known;                /* otherwise it is taken as arithmetic */
    bool addressed;            /* a load, store, atomic or reduction with an address in each lane */
    bool generic;              /* each lane's address decides its space; `space` says global */
    bool bulk;                 /* a TMA copy, whose addresses are not a lane's */
    bool predicate_first;      /* operand 0 is a predicate, so traces list the result as a source */
    uint8_t result_registers;  /* how many a result takes */
    uint8_t operand_registers; /* how many each source takes; for an access, each data source */
    uint8_t address_registers; /* 2 for a 64-bit address */
    uint32_t lanes;            /* those whose addresses count: LDSM uses 8 for each matrix */
};

void adm_sass_decode(const char *mnemonic, size_t length, struct adm_sass *sass);

/* The size of the generic windows, and the bound of every shared or local offset. */
#define ADM_WINDOW_BYTES (UINT64_C(1) << 24)

#endif
