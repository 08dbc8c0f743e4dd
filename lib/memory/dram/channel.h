/*
 * The state of a memory controller. All times are cycles of the DRAM's command clock.
 *
 *   controller.c   decodes a request's address and hands it to a channel
 *   queue.c        holds a channel's requests, by bank and by row
 *   scheduler.c    decides which request is served next, and when
 *   bank.c         carries out the commands, and keeps the timing rules
 */
#ifndef ADM_CHANNEL_H
#define ADM_CHANNEL_H

#include "address/map.h"
#include "engine/cam.h"
#include "engine/part.h"

#include <adamem/dram.h>

enum adm_direction { ADM_READ, ADM_WRITE };
/* A mask has a bit for each bank; tFAW is by definition a window of four activates. */
enum { ADM_MAX_BANKS = 64, ADM_FAW_ACTIVATES = 4 };

/* <adamem/dram.h> explains the names. Pairs are by direction. */
struct adm_dram_timing {
    uint64_t burst;
    uint64_t column_to_data[2]; /* CL and CWL */
    uint64_t rcd[2];
    uint64_t rp, ras, rc, rrd, faw, wr, rtp, wtr_short, wtr_long, rtw, ccd_long, refi, rfc;
    uint64_t row_idle, write_wait, write_idle, ecc_write;
    uint64_t latency_ps;
};

/* A request in a channel's queue. */
struct adm_dram_entry {
    struct adamem_dram_entry shown; /* what a user's scheduler sees */
    struct adm_dram_entry *older;
    struct adm_cam_entry by_row;
};

struct adm_bank {
    struct adm_dram_entry *chosen; /* the request that it serves next, or NULL */
    uint64_t ready;                /* when the bank allows the command that `chosen` needs */
    uint64_t arrival;              /* of `chosen` */
    uint64_t open_row;
    uint32_t streak; /* requests served from the open row */
    uint16_t group;
    uint8_t index;
    uint8_t direction; /* of `chosen` */
    uint64_t last_activate;
    uint64_t last_use;
    uint64_t may_precharge;
    uint64_t may_activate;   /* once it is precharged */
    uint64_t conflict_since; /* `chosen` has needed another row since then */
    uint64_t check_bits;     /* which column of them it used last, from 1; 0 for none */
    struct adm_dram_entry *oldest[2];
    struct adm_dram_entry *youngest[2];
    struct adm_bank_counters counters;
};

struct adm_channel {
    struct adamem_link timer; /* runs the scheduler */
    struct adamem_dram *dram;
    struct adm_bank *banks;
    uint32_t index;

    /* The queues, by direction. */
    uint32_t queued[2];
    uint64_t waiting[2]; /* a mask of the banks that have requests */
    ADM_POOL(struct adm_dram_entry) entries;
    struct adm_cam by_row;
    struct adm_queue stalled[2]; /* requests that found their queue full */

    /* The scheduler. Its masks sort the banks by what their `chosen` needs. */
    uint64_t row_hits[2];     /* only a read or a write */
    uint64_t row_misses;      /* an activate first */
    uint64_t just_activated;  /* the row was opened for it, so it stays chosen */
    enum adm_direction phase; /* which requests the banks choose from */
    uint32_t served;          /* in this phase */
    uint32_t last_bank;
    uint64_t writes_since;
    uint64_t last_read;

    /* The timing rules that the banks share. */
    enum adm_direction bus; /* what it last did */
    uint32_t activates;
    uint64_t may_transfer[2];
    uint64_t (*group_may_transfer)[2];
    uint64_t may_activate;
    uint64_t faw_ends[ADM_FAW_ACTIVATES];
    uint64_t first_refresh;
    uint64_t next_refresh;
};

struct adamem_dram {
    struct adm_domain *domain;
    struct adm_channel *channels;
    struct adm_dram_timing timing;
    uint32_t capacity[2];
    struct adamem_dram_scheduler scheduler;
    struct adm_dram_counters counters;
    struct adamem_dram_desc desc;
    struct adamem_port port;
};

static inline enum adm_direction adm_direction_of(const struct adamem_request *request)
{
    return request->op == ADAMEM_OP_LOAD ? ADM_READ : ADM_WRITE;
}

static inline uint64_t adm_bank_bit(const struct adm_bank *bank)
{
    return UINT64_C(1) << bank->index;
}

/* Where an address is, within this controller's counts. */
static inline struct adm_dram_place adm_dram_place(const struct adamem_dram *dram, uint64_t address)
{
    struct adm_dram_place place;
    adm_map_dram(dram->desc.map, address, &place);
    if (place.channel >= dram->desc.channels || place.bank >= dram->desc.banks) {
        place.channel %= dram->desc.channels;
        place.bank %= dram->desc.banks;
    }
    return place;
}

/* queue.c. There must be room for what is added. */
void adm_dram_queue_add(struct adm_channel *channel, struct adm_bank *bank,
                        struct adamem_request *request, uint64_t row, uint64_t arrival);
void adm_dram_queue_remove_chosen(struct adm_channel *channel, struct adm_bank *bank);
/* The oldest request for the bank's open row, or NULL. */
struct adm_dram_entry *adm_dram_queue_row_hit(const struct adm_channel *channel,
                                              const struct adm_bank *bank,
                                              enum adm_direction direction);

/* scheduler.c: a port's `send`, and the `fire` of the channel's timer. */
bool adm_scheduler_send(struct adm_channel *channel, struct adamem_request *request,
                        const struct adm_dram_place *place);
void adm_scheduler_run(struct adamem_link *timer);

/* bank.c. A command takes the cycle in which it is issued. */
void adm_bank_close_if_idle(struct adm_channel *channel, struct adm_bank *bank, uint64_t now);
/* Opens the row of `chosen`, and precharges first if another is open. */
void adm_bank_activate(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle);
/* Reads or writes the columns of `chosen`, and answers it. */
void adm_bank_transfer(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle);
/* Performs the refreshes that fell due up to `now`, each at its own time. */
void adm_bank_refresh_all(struct adm_channel *channel, uint64_t now);
/* Counts a request as served, whether timed or not. */
void adm_bank_count(struct adamem_dram *dram, struct adm_bank *bank,
                    const struct adamem_request *request);

#endif
