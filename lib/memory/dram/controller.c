/* A memory controller: it makes its channels, and hands each request to the one that it is for. */
#include "memory/dram/channel.h"
#include "memory/parts.h"

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_dram *dram = context;
    struct adm_dram_place place = adm_dram_place(dram, request->address);
    return adm_scheduler_send(&dram->channels[place.channel], request, &place);
}

/* An untimed access needs no command, so all that is left to do is to count it. */
static void on_touch(void *context, struct adamem_request *request)
{
    struct adamem_dram *dram = context;
    request->level = ADAMEM_LEVEL_DRAM;
    if (request->cache & ADM_COUNTED_TOUCH) {
        struct adm_dram_place place = adm_dram_place(dram, request->address);
        adm_bank_count(dram, &dram->channels[place.channel].banks[place.bank], request);
        request->dram_sectors = request->op == ADAMEM_OP_LOAD ? request->sectors : 0;
        ADM_OBSERVE_REQUEST(dram->domain->clock, request, .station = ADAMEM_STATION_CONTROLLER,
                            .time_ps = dram->domain->clock->now_ps, .unit = dram->desc.controller,
                            .channel = place.channel, .index = place.bank, .row = place.row);
    }
}

static uint32_t burst_cycles(const struct adamem_dram_desc *desc)
{
    return desc->burst_cycles != 0 ? desc->burst_cycles : 2;
}

double adm_dram_clock_mhz(const struct adamem_dram_desc *desc)
{
    return burst_cycles(desc) * desc->data_rate_gbps * 1e3 * desc->pins /
           (8.0 * desc->column_bytes);
}

static struct adm_dram_timing timing_of(const struct adamem_dram_desc *desc,
                                        const struct adm_domain *domain)
{
#define CYCLES(field) adm_cycles_of_ns(domain, desc->field##_ns)
    return (struct adm_dram_timing){
        .burst = burst_cycles(desc),
        .column_to_data = {CYCLES(cl), CYCLES(cwl)},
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
        .ccd_long = adm_max(CYCLES(ccd_long), burst_cycles(desc)),
        .refi = CYCLES(refi),
        .rfc = CYCLES(rfc),
        .row_idle = CYCLES(row_idle),
        .write_wait = CYCLES(write_wait),
        .write_idle = CYCLES(write_idle),
        .ecc_write = CYCLES(ecc_write),
        .latency_ps = desc->latency_ns > 0 ? (uint64_t)(desc->latency_ns * 1e3) : 0,
    };
#undef CYCLES
}

static void make_channel(struct adamem_dram *dram, uint32_t index, struct adm_arena *arena)
{
    const struct adamem_dram_desc *desc = &dram->desc;
    struct adm_channel *channel = &dram->channels[index];
    channel->timer = adm_timer(adm_scheduler_run, channel);
    channel->dram = dram;
    channel->index = index;
    channel->banks = adm_arena_take(arena, desc->banks, sizeof *channel->banks);
    channel->group_may_transfer =
        adm_arena_take(arena, desc->bank_groups, sizeof *channel->group_may_transfer);
    adm_pool_init(&channel->entries, arena, desc->read_entries + desc->write_entries);
    channel->by_row = adm_cam_make(arena, desc->read_entries + desc->write_entries);
    for (uint32_t i = 0; channel->banks != NULL && i < desc->banks; i++) {
        channel->banks[i].index = (uint8_t)i;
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
    ADM_REQUIRE("dram", !desc.ecc || desc.ecc_bytes >= 1);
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
    dram->capacity[ADM_READ] = desc.read_entries;
    dram->capacity[ADM_WRITE] = desc.write_entries;
    (void)adm_struct_in(&dram->scheduler, sizeof dram->scheduler, desc.scheduler);
    dram->port = (struct adamem_port){sizeof dram->port, dram, .send = on_send, .touch = on_touch};
    dram->channels = adm_arena_take(adm_clock_arena(clock), desc.channels, sizeof *dram->channels);
    for (uint32_t i = 0; dram->channels != NULL && i < desc.channels; i++) {
        make_channel(dram, i, adm_clock_arena(clock));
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

struct adm_dram_counters adm_dram_counters(const struct adamem_dram *dram, uint64_t now_ps)
{
    /* An idle channel sleeps through its refreshes, so they are counted by the time. */
    struct adm_dram_counters counters = dram->counters;
    uint64_t cycles = adm_cycle_at(dram->domain, now_ps + 1);
    for (uint32_t i = 0; i < dram->desc.channels; i++) {
        uint64_t first = dram->channels[i].first_refresh;
        counters.refreshes += first < cycles ? adm_divide_up(cycles - first, dram->timing.refi) : 0;
    }
    return counters;
}

struct adm_bank_counters adm_bank_counters(const struct adamem_dram *dram, uint32_t bank)
{
    return dram->channels[bank / dram->desc.banks].banks[bank % dram->desc.banks].counters;
}

uint64_t adamem_dram_counter(const struct adamem_dram *dram, const char *name)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; sum != ADAMEM_NO_COUNTER && i < dram->desc.channels * dram->desc.banks;
         i++) {
        struct adm_bank_counters bank = adm_bank_counters(dram, i);
        sum += adm_counter_named(name, ADM_PART_bank, &bank);
    }
    struct adm_dram_counters own = adm_dram_counters(dram, dram->domain->clock->now_ps);
    return sum != ADAMEM_NO_COUNTER ? sum : adm_counter_named(name, ADM_PART_dram, &own);
}

void adm_dram_describe(const struct adamem_dram *dram, struct adm_text *text)
{
    uint32_t held = 0;
    for (uint32_t i = 0; i < dram->desc.channels; i++) {
        held += adm_pool_in_use(&dram->channels[i].entries);
    }
    if (held != 0) {
        adm_text_add(text, "; %u requests wait for their banks", held);
    }
}

const struct adamem_port *adamem_dram_port(const struct adamem_dram *dram)
{
    return &dram->port;
}
