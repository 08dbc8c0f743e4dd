/*
 * One warp's state, and the interpreter that runs it for a turn: until it has filled a batch of
 * instructions for the timing model, waits at a barrier, or has exited.
 *
 *   warp.c      the loop, registers, and what computes
 *   paths.c     branches, divergence, reconvergence, and loops that never end
 *   access.c    addresses, their checks, and what the timing model gets of them
 *   values.c    the data of loads, stores and atomics
 */
#ifndef ADM_SASS_WARP_H
#define ADM_SASS_WARP_H

#include "input/reader/operations.h"
#include "input/sass/compute/compute.h"
#include "input/sass/execute/launch.h"

#define ADM_BATCH_INSTRUCTIONS 128
#define ADM_BATCH_LISTS 24

enum adm_path_state {
    ADM_PATH_READY,
    ADM_PATH_RECONVERGES, /* at BSYNC */
    ADM_PATH_SYNCS,       /* at WARPSYNC */
    ADM_PATH_AT_BARRIER
};

/* Lanes that are at one instruction together. */
struct adm_path {
    uint32_t index; /* of the next instruction, or of the one at which they wait */
    uint32_t lanes;
    uint32_t awaited; /* at WARPSYNC */
    enum adm_path_state state;
};

/* What notices a loop whose state repeats. */
struct adm_loop_watch {
    uint64_t changes; /* to memory, when it last looked */
    uint64_t laps;    /* since then */
    uint64_t fingerprint;
    uint32_t misses; /* laps since the fingerprint was taken or last matched */
    uint32_t index;  /* of the branch that closes the loop */
    bool has_yielded;
    bool has_slept;
    bool is_spinning;
};

struct adm_sass_warp {
    struct adm_path path; /* that runs; it has no lanes while all wait */
    uint32_t alive;
    uint32_t path_count; /* of the others */
    uint32_t predicates[ADM_PREDICATES];
    uint64_t issued; /* instructions before this turn, which are its clock */
    struct adm_loop_watch watch;
    uint32_t vote; /* what BAR.RED found */
    uint8_t *stack;
    size_t stack_bytes;
    /* A register whose lanes all agree is only a scalar, which spares the host's caches. */
    bool varies[ADM_REGISTER_SLOTS];
    uint32_t scalars[ADM_REGISTER_SLOTS];
    struct adm_path paths[ADAMEM_LANES];
    uint32_t vectors[][ADAMEM_LANES]; /* from ADM_FIRST_CONVERGENCE on */
};

/* A warp's arrival at one of its block's barriers. */
struct adm_arrival {
    const struct adm_instruction *instruction; /* NULL if it has not arrived */
    uint32_t barrier;
    uint32_t threads; /* 0 for all */
    uint32_t votes;   /* the lanes whose predicate holds */
    bool waits;
};

struct adm_turn {
    /* Set by the caller. */
    const struct adm_launch *launch;
    struct adm_memory *memory;
    struct adm_operations *barriers; /* the operations of those with computed operands */
    struct adm_sass_warp *warp;
    const uint32_t *block_index;
    uint32_t warp_index;
    uint8_t *shared;   /* NULL unless its values are needed */
    uint64_t *changes; /* counts writes that changed what other warps can read */
    struct adamem_error *error;

    /* What came of it. */
    enum adamem_status status;
    bool is_over;
    struct adm_arrival arrival;
    uint32_t count;
    uint32_t list_count;
    struct adamem_instruction instructions[ADM_BATCH_INSTRUCTIONS];
    uint64_t lists[ADM_BATCH_LISTS][ADAMEM_LANES];
};

/* NULL without memory. */
struct adm_sass_warp *adm_sass_warp_create(const struct adm_kernel *kernel, uint32_t lanes);
void adm_sass_warp_destroy(struct adm_sass_warp *warp);
void adm_sass_warp_run(struct adm_turn *turn);

/* The rest is shared by the interpreter's files. */

/* Ends the turn with "place: cause, in block ..., thread ..., at line". */
void adm_turn_fail(struct adm_turn *turn, uint32_t index, uint32_t lane, const char *format, ...)
    ADM_PRINTF(4, 5);
void adm_turn_lacks_memory(struct adm_turn *turn);

static inline void adm_turn_issue(struct adm_turn *turn, const struct adamem_operation *operation,
                                  uint32_t lanes)
{
    turn->instructions[turn->count++] = (struct adamem_instruction){operation, lanes, 0, {0}};
}

static inline uint32_t adm_condition_lanes(const struct adm_sass_warp *warp,
                                           struct adm_condition condition)
{
    return warp->predicates[condition.predicate] ^ (0U - condition.is_negated);
}

static inline uint32_t adm_register_in(const struct adm_sass_warp *warp, uint32_t number,
                                       uint32_t lane)
{
    return warp->varies[number] ? warp->vectors[number - ADM_FIRST_CONVERGENCE][lane]
                                : warp->scalars[number];
}

static inline uint32_t adm_word_in(const struct adm_turn *turn, const struct adm_word *word,
                                   uint32_t lane)
{
    uint32_t value =
        word->bank ? (uint32_t)adm_launch_constant(turn->launch, word->bank - 1U, word->number, 4)
                   : adm_register_in(turn->warp, word->number, lane);
    return ((value & word->keep) ^ word->flip) + word->is_negated;
}

/* `values` has one for each lane, or if `is_scalar` one for all. */
void adm_write_register(struct adm_sass_warp *warp, uint32_t number, const uint32_t *values,
                        bool is_scalar, uint32_t lanes);
void adm_write_predicate(struct adm_sass_warp *warp, uint32_t number, uint32_t holds,
                         uint32_t lanes);
/* A register in each lane. Where it is a scalar, that is spread over `room`. */
const uint32_t *adm_register_lanes(const struct adm_sass_warp *warp, uint32_t number,
                                   uint32_t room[ADAMEM_LANES]);

/* Issues and executes a control instruction, of whose path `lanes` pass its guard. */
void adm_run_control(struct adm_turn *turn, const struct adm_instruction *instruction,
                     uint32_t lanes);
/* Likewise an access. */
void adm_run_access(struct adm_turn *turn, const struct adm_instruction *instruction,
                    enum adm_role role, uint32_t lanes);
void adm_addresses_of(const struct adm_sass_warp *warp, const struct adm_address *address,
                      uint64_t addresses[ADAMEM_LANES]);

/* The space of a generic address. */
static inline enum adamem_space adm_space_of(uint64_t address)
{
    return address >> 32 == ADM_SHARED_WINDOW >> 32  ? ADAMEM_SPACE_SHARED
           : address >> 32 == ADM_LOCAL_WINDOW >> 32 ? ADAMEM_SPACE_LOCAL
                                                     : ADAMEM_SPACE_GLOBAL;
}

/* An access whose addresses have been checked. */
struct adm_transfer {
    const struct adm_instruction *instruction;
    enum adamem_space space;
    uint32_t lanes;
    const uint64_t *addresses;
    /* For a copy. */
    uint32_t copying_lanes; /* those that are not in `lanes` write zeros */
    const uint64_t *destinations;
    const uint8_t *zero_bytes;
};

void adm_transfer_values(struct adm_turn *turn, const struct adm_transfer *transfer);

#endif
