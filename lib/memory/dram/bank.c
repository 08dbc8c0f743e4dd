/* DRAM commands: what each does to its bank and channel, and what it forbids for how long. */
#include "memory/dram/channel.h"

enum { FIRST_COUNTER = ADM_DRAM_READ_REQUESTS };

static void observe(const struct adm_channel *channel, const struct adm_bank *bank,
                    const struct adamem_request *request, enum adamem_station station,
                    uint64_t cycle, uint32_t count)
{
    const struct adamem_dram *dram = channel->dram;
    ADM_OBSERVE(dram->domain->clock, .station = station,
                .time_ps = adm_time_of(dram->domain, cycle),
                .tag = request != NULL ? request->tag : ADAMEM_NO_TAG,
                .address = request != NULL ? request->address : 0,
                .op = request != NULL ? (enum adamem_op)request->op : ADAMEM_OP_LOAD,
                .unit = dram->desc.controller, .channel = channel->index,
                .index = bank != NULL ? bank->index : 0, .row = bank != NULL ? bank->open_row : 0,
                .count = count);
}

static bool observed(const struct adm_channel *channel)
{
    return ADM_UNLIKELY(channel->dram->domain->clock->observer.step != NULL);
}

static void precharge(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle)
{
    cycle = adm_max(cycle, bank->may_close);
    if (observed(channel)) {
        observe(channel, bank, NULL, ADAMEM_STATION_PRECHARGE, cycle, 0);
    }
    bank->open_row = ADAMEM_NO_ROW;
    bank->may_activate = adm_max(bank->may_activate, cycle + channel->dram->timing.rp);
}

void adm_bank_close_if_idle(struct adm_channel *channel, struct adm_bank *bank, uint64_t now)
{
    uint64_t closes = adm_max(bank->used + channel->dram->timing.row_idle, bank->may_close);
    if (bank->open_row != ADAMEM_NO_ROW && closes <= now) {
        precharge(channel, bank, closes);
    }
}

void adm_bank_activate(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle)
{
    const struct adm_dram_timing *timing = &channel->dram->timing;
    if (bank->open_row != ADAMEM_NO_ROW) {
        precharge(channel, bank, bank->conflict);
    }
    bank->open_row = bank->chosen->shown.row;
    bank->streak = 0;
    bank->activated = bank->used = cycle;
    bank->may_close = cycle + timing->ras;
    bank->may_activate = cycle + timing->rc;
    bank->counters[0]++;
    channel->activates[channel->activate_turn++ % ADM_FAW_ACTIVATES] = cycle + timing->faw;
    channel->may_activate = adm_max(cycle + adm_max(timing->rrd, 1),
                                    channel->activates[channel->activate_turn % ADM_FAW_ACTIVATES]);
    if (observed(channel)) {
        observe(channel, bank, bank->chosen->shown.request, ADAMEM_STATION_ACTIVATE, cycle, 0);
    }
}

static void observe_columns(const struct adm_channel *channel, const struct adm_bank *bank,
                            uint64_t cycle)
{
    const struct adm_dram_entry *entry = bank->chosen;
    for (uint32_t left = entry->shown.request->sectors; left != 0; left &= left - 1) {
        observe(channel, bank, entry->shown.request,
                entry->direction == ADM_READ ? ADAMEM_STATION_READ : ADAMEM_STATION_WRITE, cycle,
                entry->column + adm_lowest_bit(left));
        cycle += channel->dram->timing.ccd_long;
    }
}

static void count(struct adm_channel *channel, struct adm_bank *bank, uint32_t columns)
{
    struct adamem_dram *dram = channel->dram;
    bool writes = bank->chosen->direction == ADM_WRITE;
    ADM_COUNTER(dram, writes ? ADM_DRAM_WRITE_REQUESTS : ADM_DRAM_READ_REQUESTS)++;
    ADM_COUNTER(dram, writes ? ADM_DRAM_COLUMN_WRITES : ADM_DRAM_COLUMN_READS) += columns;
    ADM_COUNTER(dram, writes ? ADM_DRAM_WRITE_BYTES : ADM_DRAM_READ_BYTES) +=
        columns * dram->desc.column_bytes;
    ADM_COUNTER(dram, ADM_DRAM_ROW_HITS) += bank->streak != 0;
    ADM_COUNTER(dram, ADM_DRAM_TURNAROUNDS) += bank->chosen->direction != channel->bus;
    bank->counters[ADM_DRAM_BANK_REQUESTS - ADM_DRAM_ACTIVATES]++;
}

void adm_bank_transfer(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle)
{
    const struct adamem_dram *dram = channel->dram;
    const struct adm_dram_timing *timing = &dram->timing;
    struct adamem_request *request = (struct adamem_request *)bank->chosen->shown.request;
    enum adm_direction direction = bank->chosen->direction;
    uint32_t columns = adm_sector_count(request->sectors);
    count(channel, bank, columns);
    if (observed(channel)) {
        observe_columns(channel, bank, cycle);
    }

    uint64_t last = cycle + (adm_max(columns, 1) - 1) * timing->ccd_long;
    uint64_t data_end = last + timing->data[direction] + ADM_COLUMN_CYCLES;
    uint64_t *group = channel->group_may_issue[bank->group];
    channel->may_issue[ADM_READ] = channel->may_issue[ADM_WRITE] = last + ADM_COLUMN_CYCLES;
    group[ADM_READ] = adm_max(group[ADM_READ], last + timing->ccd_long);
    group[ADM_WRITE] = last + timing->ccd_long;
    uint64_t answer_ps = adm_time_of(dram->domain, data_end);
    if (direction == ADM_READ) {
        uint64_t write_data = data_end + timing->rtw;
        if (write_data > channel->may_issue[ADM_WRITE] + timing->data[ADM_WRITE]) {
            channel->may_issue[ADM_WRITE] = write_data - timing->data[ADM_WRITE];
        }
        bank->may_close = adm_max(bank->may_close, last + adm_max(timing->rtp, 1));
        channel->last_read = last;
        answer_ps += timing->latency_ps;
    } else {
        channel->may_issue[ADM_READ] = data_end + timing->wtr_short;
        group[ADM_READ] = adm_max(group[ADM_READ], data_end + timing->wtr_long);
        bank->may_close = adm_max(bank->may_close, data_end + timing->wr);
    }
    channel->bus = direction;
    bank->used = last;
    bank->streak += bank->streak != UINT32_MAX;
    request->level = ADAMEM_LEVEL_DRAM;
    request->dram_sectors = direction == ADM_READ ? request->sectors : 0;
    adm_respond(request, answer_ps);
}

void adm_bank_refresh_all(struct adm_channel *channel, uint64_t now)
{
    const struct adm_dram_timing *timing = &channel->dram->timing;
    uint32_t bank_count = channel->dram->desc.banks;
    while (channel->next_refresh <= now) {
        uint64_t due = channel->next_refresh;
        uint64_t start = due;
        for (struct adm_bank *bank = channel->banks; bank < channel->banks + bank_count; bank++) {
            if (bank->open_row != ADAMEM_NO_ROW) {
                precharge(channel, bank, adm_min(due, bank->used + timing->row_idle));
            }
            start = adm_max(start, bank->may_activate);
        }
        /* Once one is on time, so are all that an idle channel has slept through. */
        uint64_t count = start == due ? adm_min((now - due) / timing->refi + 1, UINT32_MAX) : 1;
        if (observed(channel)) {
            observe(channel, NULL, NULL, ADAMEM_STATION_REFRESH, start, (uint32_t)count);
        }
        for (uint32_t i = 0; i < bank_count; i++) {
            channel->banks[i].may_activate = start + (count - 1) * timing->refi + timing->rfc;
        }
        channel->next_refresh += count * timing->refi;
    }
}
