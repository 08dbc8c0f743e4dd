/* A decoded instruction: which values it reads and writes, and what it does with them. */
#ifndef ADM_SASS_INSTRUCTION_H
#define ADM_SASS_INSTRUCTION_H

#include "input/sass/compute/numbers.h"

#include <adamem/run.h>

/* One numbering for all of a warp's 32-bit registers. RZ, URZ and immediates read ADM_ZERO. */
enum {
    ADM_FIRST_UNIFORM = 0, /* UR0 */
    ADM_ZERO = 63,
    ADM_FIRST_CONVERGENCE = 64, /* B0. From here on, each lane has a value of its own */
    ADM_FIRST_GENERAL = 80,     /* R0 */
    ADM_REGISTER_SLOTS = ADM_FIRST_GENERAL + ADAMEM_REGISTERS
};

/* P0 to P6 come first, then PT, then UP0 to UP6. */
enum { ADM_TRUE = 7, ADM_FIRST_UNIFORM_PREDICATE, ADM_PREDICATES = 16 };

enum {
    ADM_HIGH = 4, /* operand i is word i and, if it has 64 bits, word ADM_HIGH + i */
    ADM_WORDS = 8,
    ADM_CONDITIONS = 3,
    ADM_CONSTANT_BANKS = 8
};

enum adm_behaviour {
    ADM_DOES_UNKNOWN,
    ADM_DOES_COMPUTE,      /* each lane by itself */
    ADM_DOES_ACROSS_LANES, /* computes with the whole warp in view */
    ADM_DOES_TENSOR,       /* is only a cost; its results are a stand-in */
    ADM_DOES_READ_SPECIAL,
    ADM_DOES_READ_CONSTANT,
    ADM_DOES_READ_VOTE, /* what the last BAR.RED found */
    ADM_DOES_QUERY_SPACE,

    /* These have an address in each lane. */
    ADM_DOES_LOAD,
    ADM_DOES_PREFETCH,
    ADM_DOES_LOAD_MATRIX,
    ADM_DOES_STORE,
    ADM_DOES_STORE_MATRIX,
    ADM_DOES_ATOMIC,
    ADM_DOES_COPY,     /* from global to shared memory */
    ADM_DOES_MBARRIER, /* a barrier that is a word of shared memory */

    /* These decide which lanes go where. */
    ADM_DOES_BRANCH,
    ADM_DOES_BRANCH_INDIRECT,
    ADM_DOES_CALL,
    ADM_DOES_RETURN,
    ADM_DOES_EXIT,
    ADM_DOES_TRAP,
    ADM_DOES_RECONVERGE,
    ADM_DOES_BREAK,
    ADM_DOES_WARP_SYNC,
    ADM_DOES_BARRIER,
    ADM_DOES_YIELD
};

enum adm_modifier_flag {
    ADM_MOD_HIGH = 1 << 0,
    ADM_MOD_WIDE = 1 << 1,
    ADM_MOD_EXTENDED = 1 << 2, /* .X, .EX: the upper half of a 64-bit operation */
    ADM_MOD_SIGN_EXTEND = 1 << 3,
    ADM_MOD_LEFT = 1 << 4,
    ADM_MOD_WRAP = 1 << 5,
    ADM_MOD_SHIFT = 1 << 6, /* FLO.SH counts from the top */
    ADM_MOD_FLUSH = 1 << 7, /* denormals are zero */
    ADM_MOD_SATURATE = 1 << 8,
    ADM_MOD_FINITE = 1 << 9,
    ADM_MOD_RELU = 1 << 10,
    ADM_MOD_AS_REAL = 1 << 11, /* true is 1.0, not all ones */
    ADM_MOD_ACCUMULATE = 1 << 12,
    ADM_MOD_TWO_WAY = 1 << 13,
    ADM_MOD_SPIN = 1 << 14,
    ADM_MOD_ZERO_FILL = 1 << 15,
    ADM_MOD_ABSOLUTE = 1 << 16,
    ADM_MOD_REDUCE = 1 << 17,
    ADM_MOD_COUNT = 1 << 18,
    ADM_MOD_TRANSPOSE = 1 << 19,
    ADM_MOD_NO_ARRIVAL = 1 << 20,
    ADM_MOD_COUNTED_ARRIVAL = 1 << 21,
    ADM_MOD_SUSPENDS = 1 << 22 /* a check of a barrier that waits for it */
};

/* A comparison is the set of outcomes for which it holds. */
enum adm_outcome { ADM_LESS = 1, ADM_EQUAL = 2, ADM_GREATER = 4, ADM_UNORDERED = 8 };

enum adm_rounding { ADM_ROUND_NEAREST, ADM_ROUND_DOWN, ADM_ROUND_UP, ADM_ROUND_TO_ZERO };

/* Which of an opcode's several functions is meant. */
/* clang-format off */
enum adm_variant {
    ADM_PLAIN,
    ADM_AND, ADM_OR, ADM_XOR, ADM_ADD, ADM_INCREMENT, ADM_DECREMENT, ADM_EXCHANGE,
    ADM_COMPARE_AND_SWAP, ADM_COMPARE_AND_STORE, ADM_ARRIVE, ADM_CHECK_PHASE,
    ADM_INDEX, ADM_UP, ADM_DOWN, ADM_BUTTERFLY, ADM_ALL, ADM_ANY,
    ADM_FORWARD_4, ADM_BACKWARD_4, ADM_REPLICATE_8, ADM_CLAMP_LEFT, ADM_CLAMP_RIGHT,
    ADM_REPLICATE_16,
    ADM_RECIPROCAL, ADM_RECIPROCAL_ROOT, ADM_ROOT, ADM_EXP2, ADM_LOG2, ADM_SINE, ADM_COSINE,
    ADM_TANH, ADM_RECIPROCAL_64, ADM_RECIPROCAL_ROOT_64,
    ADM_PACK_AND_MERGE, ADM_UNPACK,
    ADM_DIVERGED, ADM_CONVERGED, ADM_IN_GLOBAL, ADM_IN_SHARED
};
/* clang-format on */

enum adm_extreme { ADM_NO_EXTREME, ADM_MINIMUM, ADM_MAXIMUM };

enum adm_special_register {
    ADM_SPECIAL_ZERO,
    ADM_SPECIAL_THREAD, /* x; y and z follow */
    ADM_SPECIAL_BLOCK = ADM_SPECIAL_THREAD + 3,
    ADM_SPECIAL_LANE = ADM_SPECIAL_BLOCK + 3,
    ADM_SPECIAL_LANE_MASK, /* the lanes that the modifiers' `comparison` picks */
    ADM_SPECIAL_WARP,
    ADM_SPECIAL_CLOCK,
    ADM_SPECIAL_SHARED_WINDOW,
    ADM_SPECIAL_LOCAL_WINDOW
};

/* What follows the dots of a mnemonic. */
struct adm_suffixes {
    uint32_t flags;     /* enum adm_modifier_flag */
    uint8_t comparison; /* enum adm_outcome */
    uint8_t rounding;   /* enum adm_rounding */
    uint8_t variant;    /* enum adm_variant */
    uint8_t extreme;    /* enum adm_extreme */
    /* enum adm_number_type: the first integer and floating-point types, and a second of either. */
    uint8_t integer;
    uint8_t real;
    uint8_t second;
    uint8_t byte_shift; /* P2R.B1 */
    int8_t exponent;    /* FMUL.M4 scales its result by 2^2 */
};

/* A 32-bit source: ((register or constant) & keep ^ flip) + is_negated. */
struct adm_word {
    uint32_t keep;
    uint32_t flip;
    uint16_t number; /* a register, or a constant's offset */
    uint8_t bank;    /* 1 + the constant's bank; 0 for a register */
    bool is_negated; /* as an integer */
    /* Where the byte or half that is read starts, and the other half of a pair. */
    uint8_t shifts[2];
};

struct adm_condition {
    uint8_t predicate;
    bool is_negated;
};

/* (base << shift) + uniform + offset. Each part is a low and a high register. */
struct adm_address {
    uint16_t base[2];
    uint16_t uniform[2];
    uint8_t shift;
    uint8_t bank; /* of a constant */
    int32_t offset;
};

struct adm_computation;

struct adm_instruction {
    void (*compute)(struct adm_computation *computation);
    uint8_t behaviour; /* enum adm_behaviour */
    struct adm_condition guard;
    uint8_t word_mask; /* the words that it has */
    uint8_t result_count;
    uint16_t result; /* the first register */
    uint8_t result_predicates[2];
    uint8_t condition_count;
    struct adm_condition conditions[ADM_CONDITIONS]; /* those that it lacks are false */
    struct adm_suffixes modifiers;
    struct adm_word words[ADM_WORDS];

    /* P2R and R2P: the predicates that they read and write, as a set. */
    uint16_t gathers;
    uint16_t scatters;
    uint8_t special; /* enum adm_special_register */
    bool is_generic; /* each lane's address decides its space */
    uint8_t space;   /* enum adamem_space */
    uint8_t bytes;   /* of each lane's access */
    uint32_t lanes;  /* whose addresses count */
    struct adm_address address;
    struct adm_address copy_to; /* the shared side of LDGSTS */
    uint32_t target;            /* the index of a branch's destination */
    bool has_target;
    bool is_label;      /* some instruction names it */
    bool is_unmodelled; /* the model does not know what it costs */
    /* Of a generic access or a copy: by space, the first part of the instruction and a later one.
     */
    struct adamem_operation (*parts)[2];
    uint64_t origins;        /* of a global address: see origins.h */
    bool is_indirect_target; /* it starts a function, or a jump table holds it */
};

static inline bool adm_is_access(const struct adm_instruction *instruction)
{
    return instruction->behaviour >= ADM_DOES_LOAD && instruction->behaviour < ADM_DOES_BRANCH;
}

static inline bool adm_is_control(const struct adm_instruction *instruction)
{
    return instruction->behaviour >= ADM_DOES_BRANCH;
}

#endif
