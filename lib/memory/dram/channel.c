/*
 * Scheduling on one DRAM channel. Each bank chooses its next request; activates and transfers are
 * then booked at the earliest time that the timing rules allow, without ticking.
 */
#include "memory/dram/channel.h"

/* Commands are booked this far ahead, so that one event serves a few requests. */
enum { BOOKING_CYCLES = 4 * ADM_COLUMN_CYCLES };

static enum adm_direction opposite(enum adm_direction direction)
{
    return direction == ADM_READ ? ADM_WRITE : ADM_READ;
}

static struct adm_dram_entry *younger(const struct adm_dram_entry *entry)
{
    return (struct adm_dram_entry *)entry->shown.next;
}

static uint64_t bit_of(const struct adm_bank *bank)
{
    return UINT64_C(1) << bank->index;
}

static uint8_t *row_count(const struct adm_channel *channel, const struct adm_bank *bank,
                          enum adm_direction direction, uint64_t row)
{
    uint64_t hash = row * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    return &channel->row_counts[bank->index][direction][hash % ADM_ROW_COUNTS];
}

static struct adm_dram_entry *pick(const struct adm_channel *channel, const struct adm_bank *bank,
                                   enum adm_direction direction)
{
    const struct adamem_dram *dram = channel->dram;
    struct adm_dram_entry *oldest = bank->oldest[direction];
    struct adm_dram_entry *entry = oldest;
    if (oldest == NULL) {
        return NULL;
    }
    if (dram->scheduler.pick != NULL) {
        entry = (struct adm_dram_entry *)dram->scheduler.pick(
            dram->scheduler.context, &oldest->shown, bank->open_row, bank->streak);
    } else if (bank->open_row != ADAMEM_NO_ROW && bank->streak < dram->desc.max_row_hits &&
               *row_count(channel, bank, direction, bank->open_row) != 0) {
        while (entry != NULL && entry->shown.row != bank->open_row) {
            entry = younger(entry);
        }
    }
    return entry != NULL ? entry : oldest;
}

/* Has a bank choose its next request, and works out when it could start on it. */
static void choose(struct adm_channel *channel, struct adm_bank *bank, uint64_t now)
{
    const struct adamem_dram *dram = channel->dram;
    uint64_t bit = bit_of(bank);
    if (bank->chosen == NULL) {
        adm_bank_close_if_idle(channel, bank, now);
    }
    struct adm_dram_entry *entry = NULL;
    /* When the phase changes, open rows are finished while other banks open the new phase's. */
    enum adm_direction ending = opposite(channel->phase);
    if ((channel->hits[ending] & bit) && bank->streak < dram->desc.max_row_hits) {
        entry = pick(channel, bank, ending);
    }
    if (entry == NULL || entry->shown.row != bank->open_row) {
        entry = pick(channel, bank, channel->phase);
    }
    if (!(channel->misses & bit)) {
        bank->conflict = now;
    }
    channel->hits[ADM_READ] &= ~bit;
    channel->hits[ADM_WRITE] &= ~bit;
    channel->misses &= ~bit;
    bank->chosen = entry;
    if (entry == NULL) {
        return;
    }
    adm_prefetch_link(&entry->shown.request->link);
    ADM_PREFETCH(entry->shown.next);
    bank->arrival = entry->shown.arrival_cycle;
    if (entry->shown.row == bank->open_row) {
        channel->hits[entry->direction] |= bit;
        bank->ready = bank->activated + dram->timing.rcd[entry->direction];
    } else {
        channel->misses |= bit;
        bank->ready = bank->may_activate;
        if (bank->open_row != ADAMEM_NO_ROW) {
            uint64_t closes = adm_max(bank->may_close, bank->conflict);
            bank->ready = adm_max(bank->ready, closes + dram->timing.rp);
        }
    }
    bank->ready = adm_max(bank->ready, bank->arrival);
}

static void choose_again(struct adm_channel *channel, uint64_t banks, uint64_t now)
{
    for (banks &= ~channel->fresh; banks != 0; banks &= banks - 1) {
        choose(channel, &channel->banks[adm_lowest_bit(banks)], now);
    }
}

/* When the phase should change, as things stand; ADAMEM_NEVER if it should not. */
static uint64_t phase_ends(const struct adm_channel *channel)
{
    const struct adamem_dram *dram = channel->dram;
    enum adm_direction other = opposite(channel->phase);
    if (channel->queued[other] == 0 || channel->hits[other] != 0) {
        return ADAMEM_NEVER;
    }
    bool empty = channel->queued[channel->phase] == 0;
    if (!empty && channel->served < dram->desc.write_batch) {
        return ADAMEM_NEVER;
    }
    if (channel->phase == ADM_WRITE || channel->queued[ADM_WRITE] >= dram->desc.write_batch) {
        return 0;
    }
    uint64_t overdue = channel->writes_since + dram->timing.write_wait;
    return empty ? adm_min(overdue, channel->last_read + dram->timing.write_idle) : overdue;
}

static void change_phase(struct adm_channel *channel, uint64_t now)
{
    channel->phase = opposite(channel->phase);
    channel->served = 0;
    channel->writes_since = now;
    choose_again(channel, channel->waiting[ADM_READ] | channel->waiting[ADM_WRITE], now);
}

static void enqueue(struct adm_channel *channel, struct adamem_request *request,
                    enum adm_direction direction, const struct adm_dram_place *place)
{
    struct adamem_dram *dram = channel->dram;
    struct adm_bank *bank = &channel->banks[place->bank];
    struct adm_dram_entry *entry = adm_stock_take(&dram->domain->clock->cells);
    uint64_t arrival = adm_arrival(dram->domain, request->time_ps);
    *entry = (struct adm_dram_entry){
        .shown = {.request = request, .row = place->row, .arrival_cycle = arrival},
        .previous = bank->youngest[direction],
        .column = place->column,
        .direction = direction};
    if (entry->previous != NULL) {
        entry->previous->shown.next = &entry->shown;
    } else {
        bank->oldest[direction] = entry;
    }
    bank->youngest[direction] = entry;
    uint8_t *alike = row_count(channel, bank, direction, place->row);
    *alike += *alike != UINT8_MAX;
    uint64_t bit = bit_of(bank);
    channel->waiting[direction] |= bit;
    if (channel->queued[direction]++ == 0 && direction == ADM_WRITE) {
        channel->writes_since = arrival;
    }
    ADM_OBSERVE_REQUEST(dram->domain->clock, request, .station = ADAMEM_STATION_CONTROLLER,
                        .time_ps = adm_time_of(dram->domain, arrival),
                        .unit = dram->desc.controller, .channel = channel->index,
                        .index = place->bank, .row = place->row);

    uint64_t now = adm_now(dram->domain);
    uint64_t next = phase_ends(channel);
    bool may_matter = bank->chosen == NULL || dram->scheduler.pick != NULL ||
                      (place->row == bank->open_row && (channel->misses & bit));
    if (direction == channel->phase && may_matter && !(channel->fresh & bit)) {
        choose(channel, bank, now);
        uint64_t free =
            channel->misses & bit ? channel->may_activate : channel->may_issue[direction];
        next = adm_min(next, adm_max(bank->ready, free));
    }
    adm_arm(dram->domain, &channel->timer, adm_max(next, now));
}

bool adm_channel_send(struct adm_channel *channel, struct adamem_request *request,
                      const struct adm_dram_place *place)
{
    enum adm_direction direction = request->op == ADAMEM_OP_LOAD ? ADM_READ : ADM_WRITE;
    if (channel->queued[direction] >= channel->dram->capacity[direction] ||
        channel->doors[direction].head != NULL) {
        adm_queue_push(&channel->doors[direction], &request->link);
        return false;
    }
    enqueue(channel, request, direction, place);
    return true;
}

static void dequeue(struct adm_channel *channel, struct adm_bank *bank)
{
    struct adm_dram_entry *entry = bank->chosen;
    struct adm_dram_entry *next = younger(entry);
    enum adm_direction direction = entry->direction;
    if (entry->previous != NULL) {
        entry->previous->shown.next = entry->shown.next;
    } else {
        bank->oldest[direction] = next;
    }
    if (next != NULL) {
        next->previous = entry->previous;
    } else {
        bank->youngest[direction] = entry->previous;
    }
    if (bank->oldest[direction] == NULL) {
        channel->waiting[direction] &= ~bit_of(bank);
    }
    channel->queued[direction]--;
    uint8_t *alike = row_count(channel, bank, direction, entry->shown.row);
    *alike -= *alike != UINT8_MAX;
    channel->served += direction == channel->phase && channel->served != UINT32_MAX;
    adm_stock_give(&channel->dram->domain->clock->cells, entry);
}

struct candidate {
    struct adm_bank *bank;
    uint64_t cycle;
};

/*
 * How good a bank is, as one number, so that the best is found without branches: first by how long
 * it has to wait, then by the age of its request. The lowest bits are the bank's number.
 */
static inline uint64_t rank_of(const struct adm_channel *channel, uint32_t index, uint64_t ready,
                               uint64_t earliest)
{
    uint64_t wait = adm_min(adm_max(ready, earliest) - earliest, (1U << 26) - 1);
    uint32_t age = (uint32_t)(channel->banks[index].arrival - earliest) ^ 1U << 31;
    return (wait << 32 | age) * ADM_MAX_BANKS + index;
}

/* A bank must need one. */
static struct candidate next_activate(const struct adm_channel *channel, uint64_t now)
{
    uint64_t earliest = adm_max(now, channel->may_activate);
    uint64_t best = UINT64_MAX;
    for (uint64_t banks = channel->misses; banks != 0; banks &= banks - 1) {
        uint32_t index = adm_lowest_bit(banks);
        best = adm_min(best, rank_of(channel, index, channel->banks[index].ready, earliest));
    }
    struct adm_bank *bank = &channel->banks[best % ADM_MAX_BANKS];
    return (struct candidate){bank, adm_max(earliest, bank->ready)};
}

static inline uint64_t transfer_ready(const struct adm_channel *channel, uint32_t index,
                                      enum adm_direction direction)
{
    const struct adm_bank *bank = &channel->banks[index];
    return adm_max(bank->ready, channel->group_may_issue[bank->group][direction]);
}

static struct candidate next_transfer(const struct adm_channel *channel, uint64_t allowed,
                                      uint64_t now)
{
    enum adm_direction direction = opposite(channel->phase);
    if ((channel->hits[direction] & allowed) == 0) {
        direction = channel->phase;
    }
    uint64_t earliest = adm_max(now, channel->may_issue[direction]);
    uint64_t banks = channel->hits[direction] & allowed;
    if (banks == 0) {
        return (struct candidate){channel->banks, ADAMEM_NEVER};
    }
    /* Finishing one row frees its bank to open the next while the others use the bus. */
    uint32_t index = channel->last_bank;
    if (!(banks >> index & 1) || channel->banks[index].streak >= channel->dram->desc.max_row_hits ||
        transfer_ready(channel, index, direction) > earliest) {
        uint64_t best = UINT64_MAX;
        for (; banks != 0; banks &= banks - 1) {
            index = adm_lowest_bit(banks);
            best = adm_min(
                best, rank_of(channel, index, transfer_ready(channel, index, direction), earliest));
        }
        index = best % ADM_MAX_BANKS;
    }
    return (struct candidate){&channel->banks[index],
                              adm_max(earliest, transfer_ready(channel, index, direction))};
}

static void activate(struct adm_channel *channel, struct candidate next)
{
    struct adm_bank *bank = next.bank;
    uint64_t bit = bit_of(bank);
    adm_bank_activate(channel, bank, next.cycle);
    channel->misses &= ~bit;
    channel->hits[bank->chosen->direction] |= bit;
    channel->fresh |= bit;
    bank->ready = next.cycle + channel->dram->timing.rcd[bank->chosen->direction];
}

static void transfer(struct adm_channel *channel, struct candidate next, uint64_t now)
{
    adm_bank_transfer(channel, next.bank, next.cycle);
    dequeue(channel, next.bank);
    channel->fresh &= ~bit_of(next.bank);
    channel->last_bank = next.bank->index;
    choose(channel, next.bank, now);
}

/* Books all that can start soon, and returns when to look again. */
static uint64_t book_commands(struct adm_channel *channel, uint64_t now)
{
    const uint64_t horizon = now + BOOKING_CYCLES;
    for (;;) {
        /* A refresh lets rows that were just opened serve their request, and stops all else. */
        if (channel->next_refresh <= now && channel->fresh == 0) {
            adm_bank_refresh_all(channel, now);
            choose_again(channel, channel->waiting[ADM_READ] | channel->waiting[ADM_WRITE], now);
        }
        bool refreshing = channel->next_refresh <= now;
        uint64_t phase_end = phase_ends(channel);
        if (phase_end <= now) {
            change_phase(channel, now);
            phase_end = ADAMEM_NEVER;
        }
        struct candidate column =
            next_transfer(channel, refreshing ? channel->fresh : UINT64_MAX, now);
        if (column.cycle <= horizon) {
            transfer(channel, column, now);
            continue;
        }
        if (refreshing || channel->misses == 0) {
            return adm_min(column.cycle, phase_end);
        }
        if (channel->may_activate > horizon) {
            return adm_min(adm_min(column.cycle, phase_end), channel->may_activate);
        }
        struct candidate row = next_activate(channel, now);
        if (row.cycle > horizon) {
            return adm_min(adm_min(column.cycle, phase_end), row.cycle);
        }
        activate(channel, row);
    }
}

static void admit(struct adm_channel *channel, enum adm_direction direction)
{
    struct adm_queue *door = &channel->doors[direction];
    while (door->head != NULL && channel->queued[direction] < channel->dram->capacity[direction]) {
        struct adamem_request *request = adm_request_of(adm_queue_pop(door));
        struct adm_dram_place place;
        adm_dram_place(channel->dram, request->address, &place);
        enqueue(channel, request, direction, &place);
        adm_wake(request->reply);
    }
}

void adm_channel_run(struct adamem_link *timer)
{
    struct adm_channel *channel = timer->owner;
    uint64_t now = timer->cycle;
    timer->cycle = ADAMEM_NEVER;
    adm_arm(channel->dram->domain, timer, book_commands(channel, now));
    admit(channel, ADM_READ);
    admit(channel, ADM_WRITE);
}
