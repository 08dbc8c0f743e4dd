/* A controller: it makes its channels and hands each request to one. */
#include "engine/part.h"
#include "memory/dram/channel.h"
#include "memory/parts.h"

enum { FIRST_COUNTER = ADM_DRAM_READ_REQUESTS, LAST_COUNTER = ADM_DRAM_REFRESHES };

void adm_dram_place(const struct adamem_dram *dram, uint64_t address, struct adm_dram_place *place)
{
    adm_map_dram(dram->desc.map, address, place);
    if (place->channel >= dram->desc.channels || place->bank >= dram->desc.banks) {
        place->channel %= dram->desc.channels;
        place->bank %= dram->desc.banks;
    }
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_dram *dram = context;
    if (request->address != dram->last_address) {
        dram->last_address = request->address;
        adm_dram_place(dram, request->address, &dram->last_place);
    }
    return adm_channel_send(&dram->channels[dram->last_place.channel], request, &dram->last_place);
}

static struct adm_dram_timing timing_of(const struct adamem_dram_desc *desc,
                                        const struct adm_domain *domain)
{
#define CYCLES(field) adm_cycles_of_ns(domain, desc->field##_ns)
    return (struct adm_dram_timing){
        .data = {CYCLES(cl), CYCLES(cwl)},
        .rcd = {adm_max(CYCLES(rcd_read), 1), adm_max(CYCLES(rcd_write), 1)},
        .rp = adm_max(CYCLES(rp), 1),
        .ras = CYCLES(ras),
        .rc = CYCLES(rc),
        .rrd = CYCLES(rrd),
        .faw = CYCLES(faw),
        .wr = CYCLES(wr),
        .rtp = CYCLES(rtp),
        .wtr_short = CYCLES(wtr_short),
        .wtr_long = CYCLES(wtr_long),
        .rtw = CYCLES(rtw),
        .ccd_long = adm_max(CYCLES(ccd_long), ADM_COLUMN_CYCLES),
        .refi = CYCLES(refi),
        .rfc = CYCLES(rfc),
        .row_idle = CYCLES(row_idle),
        .write_wait = CYCLES(write_wait),
        .write_idle = CYCLES(write_idle),
        .latency_ps = desc->latency_ns > 0 ? (uint64_t)(desc->latency_ns * 1e3) : 0,
    };
#undef CYCLES
}

static void make_channel(struct adamem_dram *dram, uint32_t index, struct adm_arena *arena)
{
    const struct adamem_dram_desc *desc = &dram->desc;
    struct adm_channel *channel = &dram->channels[index];
    channel->timer = adm_timer(adm_channel_run, channel);
    channel->dram = dram;
    channel->index = index;
    channel->banks = adm_arena_take(arena, desc->banks, sizeof *channel->banks);
    channel->group_may_issue =
        adm_arena_take(arena, desc->bank_groups, sizeof *channel->group_may_issue);
    channel->row_counts = adm_arena_take(arena, desc->banks, sizeof *channel->row_counts);
    adm_stock_add(&dram->domain->clock->cells, arena, desc->read_entries + desc->write_entries,
                  ADM_HOST_LINE_BYTES);
    for (uint32_t i = 0; channel->banks != NULL && i < desc->banks; i++) {
        channel->banks[i].index = (uint16_t)i;
        channel->banks[i].open_row = ADAMEM_NO_ROW;
        channel->banks[i].group = (uint16_t)(i % desc->bank_groups);
    }
    uint64_t refi = dram->timing.refi;
    channel->first_refresh = ADAMEM_NEVER;
    if (refi != 0) {
        uint64_t turn =
            (uint64_t)(desc->refresh_phase * (double)refi) + index * refi / desc->channels;
        channel->first_refresh = adm_now(dram->domain) + refi - turn % refi;
    }
    channel->next_refresh = channel->first_refresh;
}

enum adamem_status adamem_dram_create(const struct adamem_dram_desc *given,
                                      struct adamem_clock *clock, struct adamem_dram **made,
                                      struct adamem_error *error)
{
    struct adamem_dram_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("dram", desc.map != NULL && desc.channels >= 1 && desc.bank_groups >= 1);
    ADM_REQUIRE("dram", desc.banks >= 1 && desc.banks <= ADM_MAX_BANKS);
    ADM_REQUIRE("dram", desc.pins >= 1 && desc.column_bytes >= 1 && desc.write_batch >= 1);
    ADM_REQUIRE("dram", adm_is_entry_count(desc.read_entries));
    ADM_REQUIRE("dram", adm_is_entry_count(desc.write_entries));
    ADM_REQUIRE("dram", desc.refresh_phase >= 0 && desc.refresh_phase <= 1);
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_dram *dram =
        adm_part_start(clock, adm_dram_clock_mhz(&desc), sizeof *dram, &domain, &status, error);
    if (dram == NULL) {
        return status;
    }
    dram->timing = timing_of(&desc, domain);
    if (dram->timing.refi != 0 && dram->timing.refi <= dram->timing.rfc) {
        return adm_fail(error, ADAMEM_INVALID,
                        "dram.refi_ns must be 0, or at least one DRAM clock more than dram.rfc_ns");
    }
    desc.write_batch = (uint32_t)adm_min(desc.write_batch, desc.write_entries);
    dram->desc = desc;
    dram->domain = domain;
    adm_dram_place(dram, dram->last_address, &dram->last_place);
    dram->capacity[ADM_READ] = desc.read_entries;
    dram->capacity[ADM_WRITE] = desc.write_entries;
    (void)adm_struct_in(&dram->scheduler, sizeof dram->scheduler, desc.scheduler);
    dram->port = (struct adamem_port){sizeof dram->port, dram, .send = on_send};
    dram->channels = adm_arena_take(&clock->arena, desc.channels, sizeof *dram->channels);
    for (uint32_t i = 0; dram->channels != NULL && i < desc.channels; i++) {
        make_channel(dram, i, &clock->arena);
    }
    ADM_TRY(adm_clock_hold(clock, error));
    *made = dram;
    return ADAMEM_OK;
}

void adamem_dram_destroy(struct adamem_dram *dram)
{
    if (dram != NULL) {
        adm_clock_release(dram->domain->clock);
    }
}

struct adm_counters adm_dram_counters(const struct adamem_dram *dram)
{
    /* An idle channel sleeps through its refreshes, so they are counted by the time. */
    uint64_t cycles = adm_cycle_at(dram->domain, dram->domain->clock->now_ps + 1);
    uint64_t due = 0;
    for (uint32_t i = 0; i < dram->desc.channels; i++) {
        if (dram->channels[i].first_refresh < cycles) {
            due += adm_divide_up(cycles - dram->channels[i].first_refresh, dram->timing.refi);
        }
    }
    struct adamem_dram *counted = dram->channels[0].dram;
    ADM_COUNTER(counted, ADM_DRAM_REFRESHES) += due - dram->refreshes_counted;
    counted->refreshes_counted = due;
    return ADM_COUNTERS_OF(dram);
}

struct adm_counters adm_dram_bank_counters(const struct adamem_dram *dram, uint32_t bank)
{
    struct adm_bank *banks = dram->channels[bank / dram->desc.banks].banks;
    return (struct adm_counters){banks[bank % dram->desc.banks].counters, ADM_DRAM_ACTIVATES,
                                 ADM_DRAM_BANK_REQUESTS};
}

uint64_t adamem_dram_counter(const struct adamem_dram *dram, const char *name)
{
    size_t index = adamem_counter_find(name);
    if (index != ADM_DRAM_ACTIVATES && index != ADM_DRAM_BANK_REQUESTS) {
        return adm_counters_at(adm_dram_counters(dram), index);
    }
    uint64_t sum = 0;
    for (uint32_t bank = 0; bank < dram->desc.channels * dram->desc.banks; bank++) {
        sum += adm_counters_at(adm_dram_bank_counters(dram, bank), index);
    }
    return sum;
}

uint32_t adm_dram_held(const struct adamem_dram *dram)
{
    uint32_t held = 0;
    for (uint32_t i = 0; i < dram->desc.channels; i++) {
        held += dram->channels[i].queued[ADM_READ] + dram->channels[i].queued[ADM_WRITE];
    }
    return held;
}

const struct adamem_port *adamem_dram_port(const struct adamem_dram *dram)
{
    return &dram->port;
}
