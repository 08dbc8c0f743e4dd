/*
 * DRAM commands: what each does to its bank and channel, and what it forbids for how long.
 *
 *   precharge --tRP--> activate --tRCD--> read --CL--> data
 *   (closes the row)   (opens one)        (one column for each sector)
 *
 * Each command pushes back the earliest cycles of others, in the fields named `may_...`, and the
 * scheduler issues nothing before those. Precharges and refreshes need no decision, so they are
 * worked out afterwards, when the bank or the channel is next used.
 */
#include "memory/dram/channel.h"

/* `bank` and `request` may be NULL. */
static void observe(const struct adm_channel *channel, const struct adm_bank *bank,
                    const struct adamem_request *request, enum adamem_station station,
                    uint64_t cycle, uint32_t count)
{
    static const struct adamem_request nobody = {.tag = ADAMEM_NO_TAG};
    const struct adamem_dram *dram = channel->dram;
    request = request != NULL ? request : &nobody;
    ADM_OBSERVE_REQUEST(dram->domain->clock, request, .station = station,
                        .time_ps = adm_time_of(dram->domain, cycle), .unit = dram->desc.controller,
                        .channel = channel->index, .index = bank != NULL ? bank->index : 0,
                        .row = bank != NULL ? bank->open_row : 0, .count = count);
}

static bool observed(const struct adm_channel *channel)
{
    return adm_is_observed(channel->dram->domain->clock);
}

static void precharge(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle)
{
    cycle = adm_max(cycle, bank->may_precharge);
    if (observed(channel)) {
        observe(channel, bank, NULL, ADAMEM_STATION_PRECHARGE, cycle, 0);
    }
    bank->open_row = ADAMEM_NO_ROW;
    bank->may_activate = adm_max(bank->may_activate, cycle + channel->dram->timing.rp);
}

void adm_bank_close_if_idle(struct adm_channel *channel, struct adm_bank *bank, uint64_t now)
{
    uint64_t closes = adm_max(bank->last_use + channel->dram->timing.row_idle, bank->may_precharge);
    if (bank->open_row != ADAMEM_NO_ROW && closes <= now) {
        precharge(channel, bank, closes);
    }
}

void adm_bank_activate(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle)
{
    const struct adm_dram_timing *timing = &channel->dram->timing;
    if (bank->open_row != ADAMEM_NO_ROW) {
        precharge(channel, bank, bank->conflict_since);
    }
    bank->open_row = bank->chosen->shown.row;
    bank->streak = 0;
    bank->check_bits = 0;
    bank->last_activate = bank->last_use = cycle;
    bank->may_precharge = cycle + timing->ras;
    bank->may_activate = cycle + timing->rc;
    bank->counters.activates++;
    channel->faw_ends[channel->activates++ % ADM_FAW_ACTIVATES] = cycle + timing->faw;
    channel->may_activate = adm_max(cycle + adm_max(timing->rrd, 1),
                                    channel->faw_ends[channel->activates % ADM_FAW_ACTIVATES]);
    if (observed(channel)) {
        observe(channel, bank, bank->chosen->shown.request, ADAMEM_STATION_ACTIVATE, cycle, 0);
    }
}

static void observe_columns(const struct adm_channel *channel, const struct adm_bank *bank,
                            uint64_t cycle)
{
    const struct adamem_request *request = bank->chosen->shown.request;
    uint32_t column = adm_dram_place(channel->dram, request->address).column;
    for (uint32_t left = request->sectors; left != 0; left &= left - 1) {
        observe(channel, bank, request,
                bank->direction == ADM_READ ? ADAMEM_STATION_READ : ADAMEM_STATION_WRITE, cycle,
                column + adm_lowest_bit(left));
        cycle += channel->dram->timing.ccd_long;
    }
}

void adm_bank_count(struct adamem_dram *dram, struct adm_bank *bank,
                    const struct adamem_request *request)
{
    uint64_t columns = adm_sector_count(request->sectors);
    bank->counters.requests++;
    if (adm_direction_of(request) == ADM_READ) {
        dram->counters.read_requests++;
        dram->counters.column_reads += columns;
        dram->counters.read_bytes += columns * dram->desc.column_bytes;
    } else {
        dram->counters.write_requests++;
        dram->counters.column_writes += columns;
        dram->counters.write_bytes += columns * dram->desc.column_bytes;
    }
}

/* How many of a write's sectors lack some of their bytes. */
static uint32_t partial_sectors(const struct adamem_request *write, uint32_t sector_bytes)
{
    uint32_t partial = 0;
    for (uint32_t left = write->sectors; left != 0; left &= left - 1) {
        struct adamem_request whole;
        adm_request_span(&whole, (uint64_t)adm_lowest_bit(left) * sector_bytes, sector_bytes,
                         ADAMEM_MAX_LINE_BYTES, ADAMEM_MAX_LINE_BYTES);
        partial += ((whole.bytes[0] & ~write->bytes[0]) | (whole.bytes[1] & ~write->bytes[1])) != 0;
    }
    return partial;
}

/* The cycles for which ECC holds the bus before a request's own columns. */
static uint64_t ecc_cycles(struct adamem_dram *dram, struct adm_bank *bank,
                           const struct adamem_request *request)
{
    uint64_t column = adm_dram_place(dram, request->address).column;
    uint64_t check_bits =
        (column * dram->desc.column_bytes / dram->desc.ecc_bytes) * 2 + bank->direction + 1;
    uint64_t columns = check_bits != bank->check_bits;
    bank->check_bits = check_bits;
    if (bank->direction == ADM_WRITE) {
        columns = 2 * columns + partial_sectors(request, dram->desc.column_bytes);
    }
    uint64_t idle = bank->direction == ADM_WRITE && columns != 0 ? dram->timing.ecc_write : 0;
    dram->counters.ecc_columns += columns;
    bank->counters.bus_cycles += columns * dram->timing.burst + idle;
    return columns * dram->timing.ccd_long + idle;
}

void adm_bank_transfer(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle)
{
    struct adamem_dram *dram = channel->dram;
    const struct adm_dram_timing *timing = &dram->timing;
    struct adamem_request *request = (struct adamem_request *)bank->chosen->shown.request;
    enum adm_direction direction = adm_direction_of(request);
    uint32_t columns = adm_sector_count(request->sectors);
    adm_bank_count(dram, bank, request);
    bank->counters.bus_cycles += columns * timing->burst;
    dram->counters.row_hits += bank->streak != 0;
    dram->counters.turnarounds += direction != channel->bus;
    cycle += dram->desc.ecc ? ecc_cycles(dram, bank, request) : 0;
    if (observed(channel)) {
        observe_columns(channel, bank, cycle);
    }

    uint64_t last = cycle + (adm_max(columns, 1) - 1) * timing->ccd_long;
    uint64_t data_end = last + timing->column_to_data[direction] + timing->burst;
    uint64_t *group = channel->group_may_transfer[bank->group];
    channel->may_transfer[ADM_READ] = channel->may_transfer[ADM_WRITE] = last + timing->burst;
    group[ADM_READ] = adm_max(group[ADM_READ], last + timing->ccd_long);
    group[ADM_WRITE] = last + timing->ccd_long;
    uint64_t answer_ps = adm_time_of(dram->domain, data_end);
    if (direction == ADM_READ) {
        uint64_t write_data = data_end + timing->rtw;
        if (write_data > channel->may_transfer[ADM_WRITE] + timing->column_to_data[ADM_WRITE]) {
            channel->may_transfer[ADM_WRITE] = write_data - timing->column_to_data[ADM_WRITE];
        }
        bank->may_precharge = adm_max(bank->may_precharge, last + adm_max(timing->rtp, 1));
        channel->last_read = last;
        answer_ps += timing->latency_ps;
    } else {
        channel->may_transfer[ADM_READ] = data_end + timing->wtr_short;
        group[ADM_READ] = adm_max(group[ADM_READ], data_end + timing->wtr_long);
        bank->may_precharge = adm_max(bank->may_precharge, data_end + timing->wr);
    }
    channel->bus = direction;
    bank->last_use = last;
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
                precharge(channel, bank, adm_min(due, bank->last_use + timing->row_idle));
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
