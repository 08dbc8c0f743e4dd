/*
 * Puts a log's rows in time order, in bounded memory: a merge sort through a temporary file. The
 * model works some times out ahead and others long after, so no window of rows would do.
 */
#ifndef RUN_SORTER_H
#define RUN_SORTER_H

#include "support/array.h"
#include "tool.h"

/* An access or a DRAM command. */
struct log_row {
    uint64_t time_ps;
    uint64_t order; /* among rows of the same time */
    union {
        struct {
            uint64_t pc;
            uint64_t address;
            uint64_t latency_ps;
            uint32_t sm;
            uint32_t bytes;
            uint8_t op;    /* enum adamem_op, or LOG_WRITE_BACK */
            uint8_t level; /* enum adamem_level */
        } access;
        struct {
            uint64_t row;
            uint32_t station; /* enum adamem_station */
            uint32_t controller;
            uint32_t channel;
            uint32_t bank;
            uint32_t column;
        } command;
    };
};

struct sorter {
    FILE *file; /* sorted runs of equal length, but for the last */
    uint64_t rows_in_file;
    ADM_ARRAY(struct log_row) rows; /* the next run */
};

/* False after a message. */
bool sorter_init(struct sorter *sorter);
void sorter_add(struct sorter *sorter, const struct log_row *row);
/* Hands over every row, until `take` returns false. False, with errno set, if the file failed. */
bool sorter_drain(struct sorter *sorter, bool (*take)(void *context, const struct log_row *row),
                  void *context);
void sorter_free(struct sorter *sorter);

#endif
