/*
 * Where control can go after an instruction. The analyses take it that an indirect jump can reach
 * every function and jump-table entry, and that a return can reach the instruction after any call.
 */
#ifndef ADM_SASS_FLOW_H
#define ADM_SASS_FLOW_H

#include "input/sass/compute/instruction.h"

static inline bool adm_is_guarded(const struct adm_instruction *instruction)
{
    return instruction->guard.predicate != ADM_TRUE || instruction->guard.is_negated;
}

static inline bool adm_jumps_indirectly(const struct adm_instruction *instruction)
{
    return instruction->behaviour == ADM_DOES_BRANCH_INDIRECT ||
           (instruction->behaviour == ADM_DOES_CALL && !instruction->has_target);
}

/* An indirect call does so where it calls one of the driver's functions. */
static inline bool adm_falls_through(const struct adm_instruction *instruction)
{
    bool leaves =
        instruction->behaviour >= ADM_DOES_BRANCH && instruction->behaviour <= ADM_DOES_TRAP;
    return !leaves || adm_is_guarded(instruction) || instruction->condition_count > 0 ||
           instruction->modifiers.variant != ADM_PLAIN ||
           (instruction->behaviour == ADM_DOES_CALL && !instruction->has_target);
}

static inline bool adm_may_use(const struct adm_instruction *access, enum adamem_space space)
{
    return access->is_generic || access->space == space;
}

#endif
