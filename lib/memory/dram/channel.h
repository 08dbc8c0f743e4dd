/* One DRAM channel: its queues, banks and data bus. All times are cycles of the command clock. */
#ifndef ADM_CHANNEL_H
#define ADM_CHANNEL_H

#include "address/map.h"
#include "engine/clock.h"
#include "engine/counters.h"

#include <adamem/dram.h>

enum adm_direction { ADM_READ, ADM_WRITE };
enum { ADM_MAX_BANKS = 64, ADM_COLUMN_CYCLES = 2, ADM_FAW_ACTIVATES = 4, ADM_ROW_COUNTS = 256 };

struct adm_dram_timing {
    uint64_t data[2]; /* from a column command to its data, by direction */
    uint64_t rcd[2];
    uint64_t rp, ras, rc, rrd, faw, wr, rtp, wtr_short, wtr_long, rtw, ccd_long, refi, rfc;
    uint64_t row_idle, write_wait, write_idle;
    uint64_t latency_ps;
};

struct adm_dram_entry {
    struct adamem_dram_entry shown;
    struct adm_dram_entry *previous;
    uint32_t column;
    enum adm_direction direction;
};

_Static_assert(sizeof(struct adm_dram_entry) <= ADM_HOST_LINE_BYTES,
               "it takes one of the clock's cells");

struct adm_bank {
    struct adm_dram_entry *chosen; /* the request that it serves next, or NULL */
    uint64_t ready;                /* when the bank allows the command that `chosen` needs */
    uint64_t arrival;              /* of `chosen` */
    uint64_t open_row;
    uint32_t streak; /* requests served from the open row */
    uint16_t group;
    uint16_t index; /* its bit in the channel's masks */
    uint64_t activated;
    uint64_t used;         /* the last column command */
    uint64_t may_close;    /* the earliest precharge */
    uint64_t may_activate; /* the earliest activate, once it is closed */
    uint64_t conflict;     /* since when `chosen` has needed another row */
    struct adm_dram_entry *oldest[2];
    struct adm_dram_entry *youngest[2];
    uint64_t counters[ADM_DRAM_BANK_REQUESTS - ADM_DRAM_ACTIVATES + 1];
};

struct adm_channel {
    struct adamem_link timer;
    struct adamem_dram *dram;
    struct adm_bank *banks;
    /* Masks of banks. */
    uint64_t hits[2];         /* `chosen` is for the open row, by its direction */
    uint64_t misses;          /* `chosen` needs an activate */
    uint64_t fresh;           /* activated for `chosen`, which therefore stays chosen */
    uint64_t waiting[2];      /* has requests of that direction */
    enum adm_direction phase; /* what the banks choose */
    enum adm_direction bus;   /* what the bus last did */
    uint32_t queued[2];
    uint32_t served; /* in this phase */
    uint32_t last_bank;
    uint32_t index;
    uint32_t activate_turn;
    uint64_t may_issue[2]; /* the earliest column command, by direction */
    uint64_t may_activate;
    uint64_t activates[ADM_FAW_ACTIVATES]; /* the ends of the last activates' windows */
    uint64_t writes_since;
    uint64_t last_read;
    uint64_t first_refresh;
    uint64_t next_refresh;
    uint64_t (*group_may_issue)[2];
    /*
     * Waiting requests by bank, direction and a hash of the row: 0 spares a search of the list. A
     * count that reaches UINT8_MAX stays there.
     */
    uint8_t (*row_counts)[2][ADM_ROW_COUNTS];
    struct adm_queue doors[2];
};

struct adamem_dram {
    struct adm_domain *domain;
    struct adm_channel *channels;
    struct adm_dram_timing timing;
    uint32_t capacity[2];
    struct adamem_dram_scheduler scheduler;
    /* The last line that was sent, as its sectors may come one by one. */
    uint64_t last_address;
    struct adm_dram_place last_place;
    uint64_t counters[ADM_DRAM_REFRESHES - ADM_DRAM_READ_REQUESTS + 1];
    uint64_t refreshes_counted;
    struct adamem_dram_desc desc;
    struct adamem_port port;
};

/* Where a request goes, within this controller's counts. */
void adm_dram_place(const struct adamem_dram *dram, uint64_t address, struct adm_dram_place *place);

/* As a port's `send`. */
bool adm_channel_send(struct adm_channel *channel, struct adamem_request *request,
                      const struct adm_dram_place *place);
/* The `fire` of a channel's timer. */
void adm_channel_run(struct adamem_link *timer);

/* The banks' commands, in bank.c. Each takes the cycle in which it is issued. */
void adm_bank_close_if_idle(struct adm_channel *channel, struct adm_bank *bank, uint64_t now);
/* Precharges first, if another row is open. */
void adm_bank_activate(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle);
/* Reads or writes the columns of `chosen`, and answers it. */
void adm_bank_transfer(struct adm_channel *channel, struct adm_bank *bank, uint64_t cycle);
/* Performs the refreshes that fell due up to `now`, each at its own time. */
void adm_bank_refresh_all(struct adm_channel *channel, uint64_t now);

#endif
