/*
 * A backward data-flow analysis, like that for live registers, except that an instruction's sources
 * are only live if its results are. It sweeps the code until the sets stop growing.
 */
#include "input/sass/decode/slice.h"

#include "input/sass/decode/flow.h"
#include "input/sass/decode/origins.h"

struct live_set {
    uint64_t registers[(ADM_REGISTER_SLOTS + 63) / 64];
    uint32_t predicates;
};

struct slicer {
    struct adm_slice *slice;
    struct live_set *at_label; /* by instruction */
    struct live_set at_indirect;
    struct live_set at_return;
    struct live_set live;
    bool has_grown;
};

static bool merge(struct live_set *into, const struct live_set *from)
{
    uint64_t added = from->predicates & ~into->predicates;
    into->predicates |= from->predicates;
    for (size_t i = 0; i < ADM_COUNT(into->registers); i++) {
        added |= from->registers[i] & ~into->registers[i];
        into->registers[i] |= from->registers[i];
    }
    return added != 0;
}

/* Whether any result is live. A guarded instruction may leave the old values, which stay live. */
static bool take_results(struct live_set *live, const struct adm_instruction *instruction)
{
    struct live_set after = *live;
    uint32_t predicates = instruction->scatters | 1U << instruction->result_predicates[0] |
                          1U << instruction->result_predicates[1];
    after.predicates &= ~(predicates & ~(1U << ADM_TRUE));
    for (uint32_t i = instruction->result; i < instruction->result + instruction->result_count;
         i++) {
        after.registers[i / 64] &= ~(UINT64_C(1) << i % 64);
    }
    struct live_set before = *live;
    *live = adm_is_guarded(instruction) ? before : after;
    return merge(&after, &before);
}

static void need_register(struct live_set *live, uint32_t number)
{
    live->registers[number / 64] |= UINT64_C(1) << number % 64;
}

static void need_address(struct live_set *live, const struct adm_address *address)
{
    for (uint32_t half = 0; half < 2; half++) {
        need_register(live, address->base[half]);
        need_register(live, address->uniform[half]);
    }
}

static void need_sources(struct live_set *live, const struct adm_instruction *instruction,
                         enum adm_role role)
{
    live->predicates |= instruction->gathers | 1U << instruction->guard.predicate;
    if (instruction->behaviour == ADM_DOES_UNKNOWN || instruction->behaviour == ADM_DOES_TENSOR) {
        return;
    }
    for (uint32_t i = 0; i < instruction->condition_count; i++) {
        live->predicates |= 1U << instruction->conditions[i].predicate;
    }
    need_address(live, &instruction->address);
    need_address(live, &instruction->copy_to);
    if (role == ADM_ROLE_EXECUTE) {
        for (uint32_t i = 0; i < ADM_WORDS; i++) {
            need_register(live,
                          instruction->words[i].bank ? ADM_ZERO : instruction->words[i].number);
        }
    }
}

static uint64_t origins_of(const struct adm_slice *slice, const struct adm_instruction *access)
{
    uint64_t known = access->origins & slice->pointers;
    return known ? known | (access->origins & ADM_ANY_ORIGIN) : ADM_ANY_ORIGIN;
}

static bool writes_what_is_wanted(const struct adm_slice *slice,
                                  const struct adm_instruction *access)
{
    if (access->behaviour == ADM_DOES_COPY) {
        return slice->reads[ADAMEM_SPACE_SHARED];
    }
    return (adm_may_use(access, ADAMEM_SPACE_GLOBAL) &&
            (origins_of(slice, access) & slice->wanted)) ||
           (adm_may_use(access, ADAMEM_SPACE_SHARED) && slice->reads[ADAMEM_SPACE_SHARED]) ||
           (adm_may_use(access, ADAMEM_SPACE_LOCAL) && slice->reads[ADAMEM_SPACE_LOCAL]);
}

static enum adm_role role_of_access(struct slicer *slicer, const struct adm_instruction *access,
                                    bool is_live)
{
    struct adm_slice *slice = slicer->slice;
    bool writes = access->behaviour >= ADM_DOES_STORE && writes_what_is_wanted(slice, access);
    bool is_copy = access->behaviour == ADM_DOES_COPY;
    for (enum adamem_space space = ADAMEM_SPACE_GLOBAL; space <= ADAMEM_SPACE_LOCAL; space++) {
        if ((is_live || (writes && is_copy)) && adm_may_use(access, space)) {
            slicer->has_grown |= !slice->reads[space];
            slice->reads[space] = true;
            slice->read |= space == ADAMEM_SPACE_GLOBAL ? origins_of(slice, access) : 0;
        }
    }
    slice->writes_global |= writes && !is_copy && adm_may_use(access, ADAMEM_SPACE_GLOBAL);
    return is_live || writes ? ADM_ROLE_EXECUTE : ADM_ROLE_ADDRESS;
}

static enum adm_role role_of(struct slicer *slicer, const struct adm_instruction *instruction)
{
    bool is_live = take_results(&slicer->live, instruction);
    if (adm_is_access(instruction)) {
        return role_of_access(slicer, instruction, is_live);
    }
    slicer->slice->uses_stand_in |= is_live && instruction->behaviour == ADM_DOES_TENSOR;
    slicer->slice->has_block_vote |= is_live && instruction->behaviour == ADM_DOES_READ_VOTE;
    return is_live || adm_is_control(instruction) ? ADM_ROLE_EXECUTE : ADM_ROLE_ISSUE;
}

static void sweep(struct slicer *slicer, const struct adm_kernel *kernel)
{
    struct live_set *live = &slicer->live;
    for (uint32_t i = kernel->count + 1; i-- > 0;) {
        const struct adm_instruction *instruction = &kernel->instructions[i];
        if (!adm_falls_through(instruction)) {
            *live = (struct live_set){0};
        }
        if (instruction->has_target) {
            merge(live, &slicer->at_label[instruction->target]);
        } else if (adm_jumps_indirectly(instruction)) {
            merge(live, &slicer->at_indirect);
        } else if (instruction->behaviour == ADM_DOES_RETURN) {
            merge(live, &slicer->at_return);
        }
        enum adm_role role = role_of(slicer, instruction);
        slicer->slice->roles[i] = (uint8_t)role;
        if (role != ADM_ROLE_ISSUE) {
            need_sources(live, instruction, role);
        }
        slicer->has_grown |= instruction->is_label && merge(&slicer->at_label[i], live);
        slicer->has_grown |= instruction->is_indirect_target && merge(&slicer->at_indirect, live);
        bool follows_call = i > 0 && instruction[-1].behaviour == ADM_DOES_CALL;
        slicer->has_grown |= follows_call && merge(&slicer->at_return, live);
    }
}

bool adm_slice_kernel(struct adm_slice *slice, const struct adm_kernel *kernel)
{
    struct live_set *at_label = calloc(kernel->count + 1, sizeof *at_label);
    if (!at_label) {
        return false;
    }
    struct slicer slicer = {.slice = slice, .at_label = at_label};
    do {
        slicer.has_grown = false;
        sweep(&slicer, kernel);
    } while (slicer.has_grown);
    free(at_label);
    return true;
}
