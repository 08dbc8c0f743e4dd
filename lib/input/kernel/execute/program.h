/*
 * A compiled launch: a list of steps that each warp walks. A step computes an index value, issues
 * an instruction, or both. Values live in slots, which have nothing to do with the registers that
 * the instructions name. Branches are lane masks, held in slots too; only loops jump.
 */
#ifndef ADM_KERNEL_PROGRAM_H
#define ADM_KERNEL_PROGRAM_H

#include <adamem/run.h>

struct adm_contents;

struct adm_place {
    uint32_t line;
    uint32_t column;
};

/* The operands are called a, b and c. */
enum adm_action {
    ADM_ACTION_NONE, /* only issues; its result is data, which has no value */
    ADM_ACTION_COPY,

    /* Functions of the operands alone: see arithmetic.h. */
    ADM_ACTION_ADD,
    ADM_ACTION_SUBTRACT,
    ADM_ACTION_MULTIPLY,
    ADM_ACTION_DIVIDE,
    ADM_ACTION_REMAINDER,
    ADM_ACTION_SHIFT_LEFT,
    ADM_ACTION_SHIFT_RIGHT,
    ADM_ACTION_AND,
    ADM_ACTION_OR,
    ADM_ACTION_XOR,
    ADM_ACTION_MIN,
    ADM_ACTION_MAX,
    ADM_ACTION_LESS,
    ADM_ACTION_LESS_EQUAL,
    ADM_ACTION_EQUAL,
    ADM_ACTION_NOT_EQUAL,
    ADM_ACTION_RANDOM, /* position a, bound b, seed c; likewise the next two */
    ADM_ACTION_PERMUTE,
    ADM_ACTION_CYCLE,

    ADM_ACTION_THREAD, /* threadIdx along axis a */
    ADM_ACTION_BLOCK,  /* blockIdx along axis a */
    ADM_ACTION_LANE,
    ADM_ACTION_WARP,

    ADM_ACTION_NARROW,     /* the lanes of mask b in which a is not zero */
    ADM_ACTION_COMPLEMENT, /* the lanes of mask b that are not in mask a */
    ADM_ACTION_SELECT,     /* a in the lanes of mask c, and b in the others */
    ADM_ACTION_LOOK_UP,    /* what the table of an array's contents has at address a */

    /* These have an effect, so they run although nothing needs a value from them. */
    ADM_ACTION_CHECK,      /* fails unless 0 <= a < b; c is the extent, for the message */
    ADM_ACTION_CHECK_TYPE, /* notes that C would wrap, unless b <= a <= c */
    ADM_ACTION_ACCESS,     /* issues at address a */
    ADM_ACTION_RETURN,     /* ends the active lanes */
    ADM_ACTION_LEAVE,      /* jumps if mask a has no live lane */
    ADM_ACTION_JUMP
};

/* Slots that every program starts with. */
enum { ADM_SLOT_ZERO, ADM_SLOT_ALL_LANES, ADM_SLOT_FIRST_FREE };

/* slot * scale + offset. */
struct adm_operand {
    int64_t scale;
    int64_t offset;
    uint32_t slot;
};

struct adm_step {
    uint8_t action; /* enum adm_action */
    uint16_t guard; /* a mask; the step is skipped if it is empty */
    /* A mask. Unless it is empty too, a skipped step still issues, as under a false predicate. */
    uint16_t issue_guard;
    bool is_elected;                          /* the first active lane makes the access for all */
    uint16_t result;                          /* a slot */
    const struct adamem_operation *operation; /* NULL if it issues nothing */
    struct adm_operand in[3];
    uint32_t target; /* of a jump */
    struct adm_place place;
    const char *array; /* for messages */
    const struct adm_contents *contents;
};

struct adm_program {
    struct adamem_work work;
    struct adm_step *steps;
    uint32_t step_count;
    uint32_t slot_count;
};

#endif
