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
 * that. So an instruction remembers the last pattern of its lanes, and what that cost.
 */
struct adm_host_pattern {
    uint64_t offsets[ADAMEM_LANES];
    struct adm_bank_cycles banks;
};

static struct adm_bank_cycles count_banks(const struct adamem_sm *sm,
                                          const struct adamem_operation *operation, uint32_t mask,
                                          const uint64_t *lanes)
{
    const struct adamem_access access = {.size = sizeof access,
                                         .op = (enum adamem_op)operation->op,
                                         .bytes = operation->bytes,
                                         .mask = mask,
                                         .lanes = lanes};
    struct adm_bank_cycles banks;
    banks.wavefronts = adamem_shared_memory_wavefronts(sm->lsu->desc.shared, &access, &banks.ideal);
    return banks;
}

static ADM_NEVER_INLINE struct adm_bank_cycles adm_host_recall_list(struct adamem_sm *sm,
                                                                    struct adm_decoded *decoded,
                                                                    uint32_t mask,
                                                                    const uint64_t *lanes)
{
    if (decoded->pattern == NULL) {
        decoded->pattern = adm_arena_take(&sm->kernel->memory, 1, sizeof *decoded->pattern);
    }
    struct adm_host_pattern *pattern = decoded->pattern;
    if (mask != UINT32_MAX || pattern == NULL) {
        return count_banks(sm, decoded->operation, mask, lanes);
    }
    uint64_t base = lanes[0] & ~sm->word_mask;
    uint64_t changed = 0;
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        changed |= (lanes[lane] - base) ^ pattern->offsets[lane];
    }
    if (changed != 0 || pattern->banks.wavefronts == 0) {
        for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
            pattern->offsets[lane] = lanes[lane] - base;
        }
        pattern->banks = count_banks(sm, decoded->operation, mask, lanes);
    }
    return pattern->banks;
}

static ADM_NEVER_INLINE void adm_host_learn_rows(const struct adamem_sm *sm,
                                                 struct adm_decoded *decoded, uint32_t mask,
                                                 const struct adm_rows *rows)
{
    uint64_t lanes[ADAMEM_LANES];
    decoded->host_rows = *rows;
    decoded->host_mask = mask;
    decoded->host_banks = count_banks(sm, decoded->operation, mask, adm_rows_expand(*rows, lanes));
}

static inline struct adm_bank_cycles adm_host_recall_rows(const struct adamem_sm *sm,
                                                          struct adm_decoded *decoded,
                                                          uint32_t mask,
                                                          const struct adm_rows *rows)
{
    const struct adm_rows *last = &decoded->host_rows;
    if (ADM_UNLIKELY(mask != decoded->host_mask || rows->stride != last->stride ||
                     rows->row_stride != last->row_stride || rows->shift != last->shift ||
                     ((rows->base ^ last->base) & sm->word_mask) != 0)) {
        adm_host_learn_rows(sm, decoded, mask, rows);
    }
    return decoded->host_banks;
}

static inline struct adamem_site *site_of(const struct adamem_sm *sm, struct adm_decoded *decoded,
                                          uint64_t address)
{
    if (ADM_UNLIKELY(address - decoded->site.first >= decoded->site.bytes) &&
        sm->kernel->profile != NULL) {
        decoded->site = adm_profile_site(sm->kernel->profile, decoded->operation, address);
    }
    return decoded->site.site;
}

/* The rows of an instruction whose addresses are not listed. They may be put into `room`. */
static inline const struct adm_rows *rows_of(const struct adm_warp *warp,
                                             const struct adamem_instruction *instruction,
                                             struct adm_rows *room)
{
    if (instruction->stride == ADM_STRIDE_ROWS && warp->has_rows) {
        return (const struct adm_rows *)instruction->at.lanes;
    }
    *room = (struct adm_rows){instruction->at.base, instruction->stride, 0, ADM_ONE_ROW};
    return room;
}

/* With its cost known, the unit needs no more of a shared access than its first address. */
static inline void describe_shared(struct adamem_sm *sm, const struct adm_warp *warp,
                                   const struct adamem_instruction *instruction,
                                   struct adm_lsu_entry *entry)
{
    const uint32_t mask = instruction->mask;
    if (instruction->stride == ADAMEM_STRIDE_LIST) {
        entry->access.address = instruction->at.lanes[adm_lowest_bit(mask)];
        entry->banks = adm_host_recall_list(sm, warp->decoded, mask, instruction->at.lanes);
    } else {
        struct adm_rows room;
        const struct adm_rows *rows = rows_of(warp, instruction, &room);
        entry->access.address = mask & 1 ? rows->base : adm_row_address(rows, adm_lowest_bit(mask));
        entry->banks = adm_host_recall_rows(sm, warp->decoded, mask, rows);
    }
    entry->access.stride = 0;
    entry->ticket.site = site_of(sm, warp->decoded, entry->access.address);
}

static void describe_global(struct adamem_sm *sm, struct adm_warp *warp,
                            const struct adamem_instruction *instruction,
                            struct adm_lsu_entry *entry)
{
    const struct adamem_operation *operation = warp->decoded->operation;
    struct adamem_access *access = &entry->access;
    access->size = sizeof *access;
    access->space = (enum adamem_space)operation->space;
    access->cache = operation->cache & ~(uint32_t)ADM_COUNTED_TOUCH;
    access->site = operation->pc != 0 ? operation->pc : operation->line;
    entry->local_slot = sm->desc.sm * sm->slot_count + warp->slot;
    entry->host_hint = adm_host_warp_used(warp, warp->decoded);
    entry->in_rows = false;
    struct adm_rows *rows = &entry->rows;
    if (instruction->stride != ADAMEM_STRIDE_LIST) {
        const struct adm_rows *given = rows_of(warp, instruction, rows);
        if (given != rows) {
            *rows = *given;
        }
    } else if (access->mask != UINT32_MAX || !adm_rows_find(instruction->at.lanes, rows)) {
        access->lanes = instruction->at.lanes;
    }
    if (access->lanes == NULL) {
        access->address = rows->base;
        access->stride = rows->stride;
    }
    if (access->lanes == NULL && rows->row_stride != 0) {
        entry->in_rows = access->space == ADAMEM_SPACE_GLOBAL && adm_rows_are_spans(rows, access);
        if (entry->in_rows) {
            entry->banks = adm_host_recall_rows(sm, warp->decoded, access->mask, rows);
        } else {
            access->lanes = adm_rows_expand(*rows, entry->lanes);
        }
    }
    entry->ticket.site = site_of(sm, warp->decoded, adm_first_address(access));
}

static ADM_ALWAYS_INLINE void describe(struct adamem_sm *sm, struct adm_warp *warp,
                                       const struct adamem_instruction *instruction,
                                       struct adm_lsu_entry *entry)
{
    const struct adm_decoded *decoded = warp->decoded;
    const struct adamem_operation *operation = decoded->operation;
    struct adamem_access *access = &entry->access;
    entry->path = instruction->mask != 0 ? decoded->path : ADM_LSU_NO_MEMORY;
    entry->register_address = decoded->read_count != 0;
    entry->ticket.owner = warp;
    entry->ticket.decoded = decoded;
    access->op = (enum adamem_op)operation->op;
    access->bytes = operation->bytes;
    access->tag = sm->tag;
    access->mask = instruction->mask;
    access->lanes = NULL;
    if (entry->path == ADM_LSU_SHARED) {
        describe_shared(sm, warp, instruction, entry);
    } else if (entry->path == ADM_LSU_L1) {
        describe_global(sm, warp, instruction, entry);
    } else {
        entry->ticket.site = NULL;
        access->scope = (enum adamem_scope)operation->scope;
    }
}

void adm_access_describe(struct adamem_sm *sm, struct adm_warp *warp,
                         const struct adamem_instruction *instruction, struct adm_lsu_entry *entry)
{
    describe(sm, warp, instruction, entry);
}

static void set_destination(struct adm_warp *warp, const struct adm_decoded *decoded, uint64_t wait)
{
    for (uint32_t i = 0; i < decoded->written_count; i++) {
        *adm_register(warp, decoded->registers[i]) = wait;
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
    if ((decoded->read_scoreboards | decoded->write_scoreboards) != 0) {
        adm_scoreboards_hold(warp->scoreboards, decoded->read_scoreboards);
        adm_scoreboards_hold(warp->scoreboards, decoded->write_scoreboards);
        sm->holds_scoreboards = true;
    }
    if (decoded->is_store) {
        entry->ticket.number = warp->block_number;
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
    return !ticket->decoded->is_store || warp->block_number == ticket->number ? warp : NULL;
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
    if (decoded->is_store) {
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
    sm->word_mask = adm_shared_memory_word_mask(adm_lsu_desc(sm->lsu)->shared);
}
