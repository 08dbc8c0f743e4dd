/*
 * The scheduler of one DRAM channel: first ready, first come, first served (FR-FCFS).
 *
 *   1. Each bank chooses a request: the oldest for its open row, or else its oldest of all.
 *   2. Among the banks, the command that is ready first goes first, and of those that are ready
 *      together, the one for the oldest request. Reads and writes come before activates.
 *   3. Turning the data bus round costs time, so the channel serves reads in one phase and drains a
 *      batch of writes in the next.
 *
 * A request is queued in enqueue(), chosen in choose(), has its row opened in activate() unless it
 * is open, and is served in transfer(). Nothing ticks: issue_commands() books each command at the
 * earliest cycle that the timing rules allow, and sleeps until the next one is near.
 */
#include "memory/dram/channel.h"

/* Commands are booked this many bursts ahead, so that one event serves a few requests. */
enum { BOOKING_BURSTS = 4 };

static enum adm_direction opposite(enum adm_direction direction)
{
    return direction == ADM_READ ? ADM_WRITE : ADM_READ;
}

/* Step 1: within a bank. */

/* After `max_row_hits` requests a row loses its priority, so that older requests do not starve. */
static bool may_stay_in_row(const struct adm_channel *channel, const struct adm_bank *bank)
{
    return bank->streak < channel->dram->desc.max_row_hits;
}

static struct adm_dram_entry *pick(const struct adm_channel *channel, const struct adm_bank *bank,
                                   enum adm_direction direction)
{
    const struct adamem_dram_scheduler *users = &channel->dram->scheduler;
    struct adm_dram_entry *oldest = bank->oldest[direction];
    struct adm_dram_entry *entry = NULL;
    if (oldest != NULL && users->pick != NULL) {
        entry = (struct adm_dram_entry *)users->pick(users->context, &oldest->shown, bank->open_row,
                                                     bank->streak);
    } else if (oldest != NULL && may_stay_in_row(channel, bank)) {
        entry = adm_dram_queue_row_hit(channel, bank, direction);
    }
    return entry != NULL ? entry : oldest;
}

/* When a bank allows the command that its chosen request needs next. */
static uint64_t bank_ready(const struct adm_dram_timing *timing, const struct adm_bank *bank)
{
    if (bank->chosen->shown.row == bank->open_row) {
        return bank->last_activate + timing->rcd[bank->direction];
    }
    if (bank->open_row == ADAMEM_NO_ROW) {
        return bank->may_activate;
    }
    uint64_t precharge = adm_max(bank->may_precharge, bank->conflict_since);
    return adm_max(bank->may_activate, precharge + timing->rp);
}

static void choose(struct adm_channel *channel, struct adm_bank *bank, uint64_t now)
{
    uint64_t bit = adm_bank_bit(bank);
    if (bank->chosen == NULL) {
        adm_bank_close_if_idle(channel, bank, now);
    }
    /* When the phase changes, open rows are finished while other banks open the new phase's. */
    enum adm_direction direction = opposite(channel->phase);
    struct adm_dram_entry *entry = NULL;
    if ((channel->row_hits[direction] & bit) && may_stay_in_row(channel, bank)) {
        entry = pick(channel, bank, direction);
    }
    if (entry == NULL || entry->shown.row != bank->open_row) {
        direction = channel->phase;
        entry = pick(channel, bank, direction);
    }
    if (!(channel->row_misses & bit)) {
        bank->conflict_since = now;
    }
    channel->row_hits[ADM_READ] &= ~bit;
    channel->row_hits[ADM_WRITE] &= ~bit;
    channel->row_misses &= ~bit;
    bank->chosen = entry;
    if (entry == NULL) {
        return;
    }
    adm_host_prefetch(entry->shown.request, sizeof *entry->shown.request + 1);
    adm_host_prefetch(entry->shown.next, sizeof *entry);
    bank->direction = (uint8_t)direction;
    bank->arrival = entry->shown.arrival_cycle;
    bank->ready = adm_max(bank_ready(&channel->dram->timing, bank), bank->arrival);
    if (entry->shown.row == bank->open_row) {
        channel->row_hits[direction] |= bit;
    } else {
        channel->row_misses |= bit;
    }
}

static void choose_again(struct adm_channel *channel, uint64_t now)
{
    uint64_t banks = channel->waiting[ADM_READ] | channel->waiting[ADM_WRITE];
    for (banks &= ~channel->just_activated; banks != 0; banks &= banks - 1) {
        choose(channel, &channel->banks[adm_lowest_bit(banks)], now);
    }
}

/* Step 2: among the banks. */

struct command {
    struct adm_bank *bank;
    uint64_t cycle; /* ADAMEM_NEVER if no bank needs one */
};

/*
 * The order of FR-FCFS as one number, lowest first: how long after `earliest` the command is ready,
 * and then when its request arrived. The lowest bits are the bank's index.
 */
static inline uint64_t first_ready_then_oldest(const struct adm_bank *bank, uint64_t ready,
                                               uint64_t earliest)
{
    uint64_t wait = adm_min(adm_max(ready, earliest) - earliest, (1U << 26) - 1);
    uint32_t arrival = (uint32_t)(bank->arrival - earliest) ^ 1U << 31;
    return (wait << 32 | arrival) * ADM_MAX_BANKS + bank->index;
}

/* A bank must need one. */
static struct command next_activate(const struct adm_channel *channel, uint64_t now)
{
    uint64_t earliest = adm_max(now, channel->may_activate);
    uint64_t best = UINT64_MAX;
    for (uint64_t banks = channel->row_misses; banks != 0; banks &= banks - 1) {
        const struct adm_bank *bank = &channel->banks[adm_lowest_bit(banks)];
        best = adm_min(best, first_ready_then_oldest(bank, bank->ready, earliest));
    }
    struct adm_bank *bank = &channel->banks[best % ADM_MAX_BANKS];
    return (struct command){bank, adm_max(earliest, bank->ready)};
}

static inline uint64_t transfer_ready(const struct adm_channel *channel,
                                      const struct adm_bank *bank)
{
    return adm_max(bank->ready, channel->group_may_transfer[bank->group][bank->direction]);
}

static struct command next_transfer(const struct adm_channel *channel, uint64_t allowed_banks,
                                    uint64_t now)
{
    enum adm_direction direction = opposite(channel->phase);
    if ((channel->row_hits[direction] & allowed_banks) == 0) {
        direction = channel->phase;
    }
    uint64_t banks = channel->row_hits[direction] & allowed_banks;
    uint64_t earliest = adm_max(now, channel->may_transfer[direction]);
    /* The last bank goes on if it can: once its row is done, it can open the next in the shadow. */
    struct adm_bank *bank = &channel->banks[channel->last_bank];
    if (banks == 0) {
        return (struct command){bank, ADAMEM_NEVER};
    }
    if (!(banks & adm_bank_bit(bank)) || !may_stay_in_row(channel, bank) ||
        transfer_ready(channel, bank) > earliest) {
        uint64_t best = UINT64_MAX;
        for (; banks != 0; banks &= banks - 1) {
            bank = &channel->banks[adm_lowest_bit(banks)];
            best = adm_min(best,
                           first_ready_then_oldest(bank, transfer_ready(channel, bank), earliest));
        }
        bank = &channel->banks[best % ADM_MAX_BANKS];
    }
    return (struct command){bank, adm_max(earliest, transfer_ready(channel, bank))};
}

static void activate(struct adm_channel *channel, struct command command)
{
    struct adm_bank *bank = command.bank;
    adm_bank_activate(channel, bank, command.cycle);
    channel->row_misses &= ~adm_bank_bit(bank);
    channel->row_hits[bank->direction] |= adm_bank_bit(bank);
    channel->just_activated |= adm_bank_bit(bank);
    bank->ready = bank_ready(&channel->dram->timing, bank);
}

static void transfer(struct adm_channel *channel, struct command command, uint64_t now)
{
    struct adm_bank *bank = command.bank;
    adm_bank_transfer(channel, bank, command.cycle);
    adm_dram_queue_remove_chosen(channel, bank);
    channel->served += bank->direction == channel->phase && channel->served != UINT32_MAX;
    channel->just_activated &= ~adm_bank_bit(bank);
    channel->last_bank = bank->index;
    choose(channel, bank, now);
}

/* Step 3: reads or writes. */

/* When the phase should change, as things stand; ADAMEM_NEVER if it should not. */
static uint64_t phase_ends(const struct adm_channel *channel)
{
    const struct adamem_dram *dram = channel->dram;
    enum adm_direction other = opposite(channel->phase);
    bool empty = channel->queued[channel->phase] == 0;
    if (channel->queued[other] == 0 || channel->row_hits[other] != 0 ||
        (!empty && channel->served < dram->desc.write_batch)) {
        return ADAMEM_NEVER;
    }
    if (channel->phase == ADM_WRITE || channel->queued[ADM_WRITE] >= dram->desc.write_batch) {
        return 0;
    }
    /* Less than a batch of writes goes when it has waited long, or when the reads pause. */
    uint64_t overdue = channel->writes_since + dram->timing.write_wait;
    return empty ? adm_min(overdue, channel->last_read + dram->timing.write_idle) : overdue;
}

static void change_phase(struct adm_channel *channel, uint64_t now)
{
    channel->phase = opposite(channel->phase);
    channel->served = 0;
    channel->writes_since = now;
    choose_again(channel, now);
}

/* The three steps together. Books all that can start soon, and returns when to look again. */
static uint64_t issue_commands(struct adm_channel *channel, uint64_t now)
{
    const uint64_t horizon = now + BOOKING_BURSTS * channel->dram->timing.burst;
    for (;;) {
        /* A refresh lets rows that were just opened serve their request, and stops all else. */
        if (channel->next_refresh <= now && channel->just_activated == 0) {
            adm_bank_refresh_all(channel, now);
            choose_again(channel, now);
        }
        bool refresh_waits = channel->next_refresh <= now;
        uint64_t phase_end = phase_ends(channel);
        if (phase_end <= now) {
            change_phase(channel, now);
            phase_end = ADAMEM_NEVER;
        }
        struct command column =
            next_transfer(channel, refresh_waits ? channel->just_activated : UINT64_MAX, now);
        if (column.cycle <= horizon) {
            transfer(channel, column, now);
            continue;
        }
        uint64_t next = adm_min(column.cycle, phase_end);
        if (refresh_waits || channel->row_misses == 0) {
            return next;
        }
        if (channel->may_activate > horizon) {
            return adm_min(next, channel->may_activate);
        }
        struct command row = next_activate(channel, now);
        if (row.cycle > horizon) {
            return adm_min(next, row.cycle);
        }
        activate(channel, row);
    }
}

/* Requests come in. */

static void enqueue(struct adm_channel *channel, struct adamem_request *request,
                    const struct adm_dram_place *place)
{
    struct adamem_dram *dram = channel->dram;
    struct adm_bank *bank = &channel->banks[place->bank];
    enum adm_direction direction = adm_direction_of(request);
    uint64_t arrival = adm_arrival(dram->domain, request->time_ps);
    if (direction == ADM_WRITE && channel->queued[ADM_WRITE] == 0) {
        channel->writes_since = arrival;
    }
    adm_dram_queue_add(channel, bank, request, place->row, arrival);
    ADM_OBSERVE_REQUEST(dram->domain->clock, request, .station = ADAMEM_STATION_CONTROLLER,
                        .time_ps = adm_time_of(dram->domain, arrival),
                        .unit = dram->desc.controller, .channel = channel->index,
                        .index = place->bank, .row = place->row);

    uint64_t now = adm_now(dram->domain);
    uint64_t next = phase_ends(channel);
    uint64_t bit = adm_bank_bit(bank);
    bool may_be_chosen = bank->chosen == NULL || dram->scheduler.pick != NULL ||
                         (place->row == bank->open_row && (channel->row_misses & bit));
    if (direction == channel->phase && may_be_chosen && !(channel->just_activated & bit)) {
        choose(channel, bank, now);
        uint64_t channel_ready =
            channel->row_misses & bit ? channel->may_activate : channel->may_transfer[direction];
        next = adm_min(next, adm_max(bank->ready, channel_ready));
    }
    adm_arm(dram->domain, &channel->timer, adm_max(next, now));
}

static bool has_room(const struct adm_channel *channel, enum adm_direction direction)
{
    return channel->queued[direction] < channel->dram->capacity[direction];
}

/* While a request is stalled, its link's `cycle` holds its row and bank. */
bool adm_scheduler_send(struct adm_channel *channel, struct adamem_request *request,
                        const struct adm_dram_place *place)
{
    enum adm_direction direction = adm_direction_of(request);
    if (!has_room(channel, direction) || channel->stalled[direction].head != NULL) {
        request->link.cycle = place->row * ADM_MAX_BANKS + place->bank;
        adm_queue_push(&channel->stalled[direction], &request->link);
        return false;
    }
    enqueue(channel, request, place);
    return true;
}

static void admit_stalled(struct adm_channel *channel, enum adm_direction direction)
{
    while (channel->stalled[direction].head != NULL && has_room(channel, direction)) {
        struct adamem_request *request =
            adm_request_of(adm_queue_pop(&channel->stalled[direction]));
        const struct adm_dram_place place = {.bank = request->link.cycle % ADM_MAX_BANKS,
                                             .row = request->link.cycle / ADM_MAX_BANKS};
        enqueue(channel, request, &place);
        adm_wake(request->reply);
    }
}

void adm_scheduler_run(struct adamem_link *timer)
{
    struct adm_channel *channel = timer->owner;
    uint64_t now = timer->cycle;
    timer->cycle = ADAMEM_NEVER;
    adm_arm(channel->dram->domain, timer, issue_commands(channel, now));
    admit_stalled(channel, ADM_READ);
    admit_stalled(channel, ADM_WRITE);
}
