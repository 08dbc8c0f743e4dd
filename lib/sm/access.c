/*
 * A warp's side of its memory instructions.
 *
 *   issue --> the sub-partition's queue --> load/store unit ... --> answer
 *     |                                  |                            |
 *   holds its scoreboards       frees its sources,          frees its destination,
 *                               and an entry of the queue   and may unpark the warp
 *
 * A warp does not wait for a load until it needs the result, nor for a store until a fence. It can
 * exit with stores in flight, so their answers may find another warp in its slot.
 */
#include "sm/sm.h"

/*
 * Moving all lanes by a whole number of words changes no bank conflict, and a loop moves them like
 * that. So an instruction remembers its last pattern of listed lanes, and what that cost.
 */
struct adm_host_pattern {
    uint64_t offsets[ADAMEM_LANES];
    struct adm_bank_cycles banks;
};

static struct adm_bank_cycles adm_host_recall_banks(struct adamem_sm *sm,
                                                    struct adm_decoded *decoded,
                                                    const struct adamem_access *access)
{
    const struct adamem_shared_memory *shared = sm->lsu->desc.shared;
    struct adm_bank_cycles banks;
    bool listed = access->lanes != NULL && access->mask == UINT32_MAX;
    if (listed && decoded->pattern == NULL) {
        decoded->pattern = adm_arena_take(&sm->kernel->memory, 1, sizeof *decoded->pattern);
    }
    struct adm_host_pattern *pattern = decoded->pattern;
    if (!listed || pattern == NULL) {
        banks.wavefronts = adamem_shared_memory_wavefronts(shared, access, &banks.ideal);
        return banks;
    }
    uint64_t base = adm_shared_memory_word_start(shared, access->lanes[0]);
    uint64_t changed = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        changed |= (access->lanes[lane] - base) ^ pattern->offsets[lane];
    }
    if (changed != 0 || pattern->banks.wavefronts == 0) {
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            pattern->offsets[lane] = access->lanes[lane] - base;
        }
        pattern->banks.wavefronts =
            adamem_shared_memory_wavefronts(shared, access, &pattern->banks.ideal);
    }
    return pattern->banks;
}

static struct adamem_site *site_of(const struct adamem_sm *sm, struct adm_decoded *decoded,
                                   uint64_t address)
{
    if (address - decoded->site.first >= decoded->site.bytes && sm->kernel->profile != NULL) {
        decoded->site = adm_profile_site(sm->kernel->profile, decoded->operation, address);
    }
    return decoded->site.site;
}

static enum adm_lsu_path path_of(const struct adamem_operation *operation, uint32_t mask)
{
    if (mask == 0 || operation->unit == ADAMEM_UNIT_SHUFFLE) {
        return ADM_LSU_NO_MEMORY;
    }
    if (operation->unit == ADAMEM_UNIT_INVALIDATE_L1) {
        return ADM_LSU_INVALIDATE;
    }
    if (operation->op == ADAMEM_OP_FENCE) {
        return ADM_LSU_FENCE;
    }
    return operation->space == ADAMEM_SPACE_SHARED ? ADM_LSU_SHARED : ADM_LSU_L1;
}

static ADM_ALWAYS_INLINE void describe(struct adamem_sm *sm, struct adm_warp *warp,
                                       const struct adamem_instruction *instruction,
                                       struct adm_lsu_entry *entry)
{
    struct adm_decoded *decoded = warp->decoded;
    const struct adamem_operation *operation = decoded->operation;
    struct adamem_access *access = &entry->access;
    entry->path = (uint8_t)path_of(operation, instruction->mask);
    entry->register_address = decoded->read_count != 0;
    entry->ticket.owner = warp;
    entry->ticket.decoded = decoded;
    entry->ticket.site = NULL;
    access->scope = (enum adamem_scope)operation->scope;
    access->lanes = NULL;
    if (entry->path != ADM_LSU_SHARED && entry->path != ADM_LSU_L1) {
        return;
    }
    access->size = sizeof *access;
    access->op = (enum adamem_op)operation->op;
    access->bytes = operation->bytes;
    access->tag = sm->tag;
    access->mask = instruction->mask;
    access->space = (enum adamem_space)operation->space;
    if (instruction->stride == ADAMEM_STRIDE_LIST) {
        access->lanes = instruction->at.lanes;
    } else {
        access->address = instruction->at.base;
        access->stride = instruction->stride;
    }
    uint64_t first = adm_first_address(access);
    entry->ticket.site = site_of(sm, decoded, first);
    if (entry->path == ADM_LSU_SHARED) {
        /* With its cost known, the unit needs no more than the first address. */
        entry->banks = adm_host_recall_banks(sm, decoded, access);
        access->lanes = NULL;
        access->address = first;
        access->stride = 0;
    } else {
        access->cache = operation->cache & ~(uint32_t)ADM_COUNTED_TOUCH;
        access->site = operation->pc != 0 ? operation->pc : operation->line;
        entry->local_slot = sm->desc.sm * sm->slot_count + warp->slot;
    }
}

void adm_access_describe(struct adamem_sm *sm, struct adm_warp *warp,
                         const struct adamem_instruction *instruction, struct adm_lsu_entry *entry)
{
    describe(sm, warp, instruction, entry);
}

static bool is_store(const struct adm_decoded *decoded)
{
    return decoded->unit == ADAMEM_UNIT_MEMORY && (decoded->operation->op == ADAMEM_OP_STORE ||
                                                   decoded->operation->op == ADAMEM_OP_REDUCTION);
}

static void set_destination(struct adm_warp *warp, const struct adm_decoded *decoded, uint64_t wait)
{
    for (uint32_t i = 0; i < decoded->written_count; i++) {
        warp->registers[decoded->registers[i]] = wait;
    }
}

void adm_access_issue(struct adamem_sm *sm, struct adm_warp *warp,
                      const struct adamem_instruction *instruction, uint64_t cycle)
{
    const struct adm_decoded *decoded = warp->decoded;
    struct adm_sub_partition *sub = warp->sub;
    struct adm_lsu_entry *entry = adm_lsu_tail(sm->lsu, sub->number);
    describe(sm, warp, instruction, entry);
    entry->ticket.issued = cycle;
    adm_scoreboards_hold(warp->scoreboards, decoded->read_scoreboards);
    adm_scoreboards_hold(warp->scoreboards, decoded->write_scoreboards);
    if (is_store(decoded)) {
        entry->ticket.number = warp->block->number;
        adm_scoreboard_hold(&warp->stores);
        sm->open_stores++;
        if (instruction->mask != 0) {
            warp->block->ended = adm_max(warp->block->ended, cycle + sm->desc.store_exit_cycles);
        }
    } else {
        adm_scoreboard_hold(&warp->loads);
        set_destination(warp, decoded, ADM_WAIT_UNKNOWN);
        if (decoded->flags & ADAMEM_OPERATION_ASYNC) {
            struct adm_scoreboard *group = adm_async_group(sm, warp, 0);
            entry->ticket.number = (uint64_t)(group - sm->async_groups);
            adm_scoreboard_hold(group);
        }
        if (entry->path == ADM_LSU_FENCE) {
            /* Its cost runs alongside its wait for the warp's earlier accesses. */
            entry->ticket.issued = warp->fence_start;
            warp->state = ADM_WARP_AT_FENCE;
        }
    }
    (void)adm_lsu_enqueue(sm->lsu, sub->number, cycle);
    if (!adm_lsu_has_room(sm->lsu, sub->number)) {
        sub->pipe_free[ADM_PIPE_LSU] = ADAMEM_NEVER;
    }
}

/* The warp that sent an access, unless that was a store and the warp has since exited. */
static struct adm_warp *sender_of(const struct adm_lsu_ticket *ticket)
{
    struct adm_warp *warp = ticket->owner;
    return !is_store(ticket->decoded) || warp->block->number == ticket->number ? warp : NULL;
}

static void on_dequeued(struct adm_lsu_sender *sender, const struct adm_lsu_ticket *ticket,
                        uint32_t queue, uint64_t cycle)
{
    struct adamem_sm *sm = ADM_CONTAINER(sender, struct adamem_sm, sender);
    struct adm_sub_partition *sub = &sm->subs[queue];
    if (sub->pipe_free[ADM_PIPE_LSU] == ADAMEM_NEVER) {
        sub->pipe_free[ADM_PIPE_LSU] = cycle + 1;
        if ((sub->ready & sub->needs[ADM_PIPE_LSU]) != 0) {
            sub->next_issue = adm_min(sub->next_issue, adm_max(cycle + 1, sub->free));
        }
    }
    uint32_t held = ticket->decoded->read_scoreboards;
    struct adm_warp *warp = held != 0 ? sender_of(ticket) : NULL;
    if (warp != NULL) {
        uint64_t read = cycle + adm_max(sm->desc.source_hold_cycles, 1);
        adm_scoreboards_release(warp->scoreboards, held,
                                adm_wait(read, ADM_STALL_SHORT_SCOREBOARD));
        if (warp->state == ADM_WARP_PARKED) {
            adm_scheduler_unpark(sm, warp);
        }
    }
}

static void on_answered(struct adm_lsu_sender *sender, const struct adm_lsu_ticket *ticket,
                        uint64_t cycle, enum adamem_level level)
{
    struct adamem_sm *sm = ADM_CONTAINER(sender, struct adamem_sm, sender);
    const struct adm_decoded *decoded = ticket->decoded;
    struct adm_warp *warp = sender_of(ticket);
    uint64_t wait = adm_wait(cycle, ADM_STALL_SHORT_SCOREBOARD);
    if (level != ADAMEM_LEVEL_SHARED) {
        /* The SM may have run the present cycle already, so no answer acts before the next. */
        wait = adm_wait(adm_max(cycle, adm_now(sm->domain) + 1), ADM_STALL_LONG_SCOREBOARD);
    }
    if (is_store(decoded)) {
        sm->open_stores--;
        sm->acknowledged = adm_max(sm->acknowledged, cycle);
        adm_sm_check_drained(sm);
        if (warp == NULL) {
            return;
        }
        adm_scoreboard_release(&warp->stores, wait);
    } else {
        adm_scoreboard_release(&warp->loads, wait);
        set_destination(warp, decoded, wait);
        if (decoded->flags & ADAMEM_OPERATION_ASYNC) {
            adm_scoreboard_release(&sm->async_groups[ticket->number], wait);
        }
    }
    adm_scoreboards_release(warp->scoreboards, decoded->write_scoreboards, wait);

    if (warp->state == ADM_WARP_PARKED) {
        adm_scheduler_unpark(sm, warp);
    } else if (warp->state == ADM_WARP_DRAINING && warp->loads.unknown == 0) {
        adm_warp_exit(sm, warp);
    } else if (warp->state == ADM_WARP_AT_FENCE) {
        sm->stalls[ADM_STALL_MEMBAR] += cycle - adm_min(cycle, warp->since);
        adm_scheduler_resume(sm, warp, cycle);
    }
}

static void on_resumed(struct adm_lsu_sender *sender)
{
    struct adamem_sm *sm = ADM_CONTAINER(sender, struct adamem_sm, sender);
    adm_sm_wake(sm, sm->lsu->next_start);
}

void adm_access_init(struct adamem_sm *sm)
{
    sm->sender = (struct adm_lsu_sender){on_answered, on_dequeued, on_resumed, NULL};
}
