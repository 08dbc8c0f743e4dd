/*
 * One GDDR6 or GDDR6X controller with its channels and banks.
 *
 *   a read and a write queue for each channel -> precharge, activate -> one column for each sector
 *
 * FR-FCFS: each bank serves its open row first, and the bus the oldest ready request. Writes
 * drain in batches, as turning the bus round costs time. An idle row closes. Channels refresh in
 * turn, all banks at once. Timings are rounded up to the command clock.
 *
 * With ECC, a request first reads its check bits, unless the bank's last request used the same. A
 * write must also write them back, and must read any sector that it covers only in part.
 *
 * Measured: the organisation, the data rate, the whole latency and the refresh stall.
 * Assumed: the timings, which are GDDR6 stand-ins, the queues, and the channel and bank bits.
 * Fitted: what ECC costs.
 * Left out: the command bus, power states, and forwarding from queued writes.
 */
#ifndef ADAMEM_DRAM_H
#define ADAMEM_DRAM_H

#include <adamem/clock.h>
#include <adamem/map.h>
#include <adamem/port.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A request that waits for its bank. */
struct adamem_dram_entry {
    const struct adamem_dram_entry *next; /* the next younger of this bank and direction */
    const struct adamem_request *request;
    uint64_t row;
    uint64_t arrival_cycle;
    uint64_t reserved;
};

/* The `open_row` of a precharged bank. */
#define ADAMEM_NO_ROW UINT64_MAX

struct adamem_dram_scheduler {
    uint32_t size;
    void *context;
    /*
     * Returns the entry, from the list at `oldest`, that the bank serves next. `streak` counts the
     * requests that it has served from its open row.
     */
    const struct adamem_dram_entry *(*pick)(void *context, const struct adamem_dram_entry *oldest,
                                            uint64_t open_row, uint32_t streak);
};

struct adamem_dram_desc {
    uint32_t size;
    uint32_t controller; /* its number, for observers */
    uint32_t channels;
    uint32_t banks;        /* of a channel, 1 to 64 */
    uint32_t bank_groups;  /* bank b is in group b modulo this */
    uint32_t pins;         /* of a channel */
    uint32_t column_bytes; /* one sector */
    uint32_t read_entries; /* of a channel */
    uint32_t write_entries;
    uint32_t write_batch;  /* so many waiting writes start a drain, which serves so many */
    uint32_t max_row_hits; /* in a row, before an older request for another row goes first */
    double data_rate_gbps; /* of a pin */
    double latency_ns;     /* from a read's last data to its answer */
    double write_wait_ns;  /* the longest that writes wait for a full batch */
    double write_idle_ns;  /* or, with no reads waiting, after the last read */
    double row_idle_ns;    /* after which an unused row closes */
    double cl_ns;          /* read to data */
    double cwl_ns;         /* write to data */
    double rcd_read_ns;    /* activate to read */
    double rcd_write_ns;   /* activate to write */
    double rp_ns;          /* precharge to activate */
    double ras_ns;         /* activate to precharge */
    double rc_ns;          /* activate to activate, one bank */
    double rrd_ns;         /* activate to activate, one channel */
    double faw_ns;         /* the window that holds four activates */
    double wr_ns;          /* write data to precharge */
    double rtp_ns;         /* read to precharge */
    double wtr_short_ns;   /* write data to read, another bank group */
    double wtr_long_ns;    /* write data to read, the same bank group */
    double rtw_ns;         /* read data to write data */
    double ccd_long_ns;    /* column to column in one bank group; at least a column's time */
    double refi_ns;        /* refresh to refresh; 0 for no refresh */
    double rfc_ns;         /* refresh to activate */
    double refresh_phase;  /* 0 to 1: how far into the interval this controller's turn starts */
    const struct adamem_map *map; /* borrowed; its channel and bank, modulo the counts here */
    const struct adamem_dram_scheduler *scheduler; /* copied; NULL for FR-FCFS */
    uint32_t burst_cycles; /* of the command clock, that a column holds the data bus; 0 for 2 */
    uint32_t ecc;          /* nonzero: check bits lie in the data's row, and cost columns */
    uint32_t ecc_bytes;    /* the data of a row that one column of check bits serves */
    double ecc_write_ns;   /* that the bus idles in a read-modify-write */
};

struct adamem_dram;

ADAMEM_API enum adamem_status adamem_dram_create(const struct adamem_dram_desc *desc,
                                                 struct adamem_clock *clock,
                                                 struct adamem_dram **dram,
                                                 struct adamem_error *error);
ADAMEM_API void adamem_dram_destroy(struct adamem_dram *dram);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_dram_counter(const struct adamem_dram *dram, const char *name);
ADAMEM_API const struct adamem_port *adamem_dram_port(const struct adamem_dram *dram);

#ifdef __cplusplus
}
#endif

#endif
