/* --log: CSV files of the requests, the misses or the DRAM commands, from an observer's steps. */
#ifndef RUN_LOGS_H
#define RUN_LOGS_H

#include "cli/compress.h"
#include "cli/options.h"
#include "simulation/sorter.h"
#include "support/hash_map.h"
#include "tool_output.h"

#include <adamem/observer.h>

struct logs {
    struct log_file {
        struct tool_output output; /* without a stream if it was not asked for */
        block_writer *write;
        struct sorter sorter;
    } files[LOG_KINDS];
    uint32_t line_bytes;
    uint32_t sector_bytes;
    double refresh_interval_ps;
    uint64_t rows;
    struct adm_hash_map requests; /* those that are not yet answered, by tag */
};

/* These two return TOOL_DONE, or TOOL_FAILED after a message. Free the logs either way. */
int logs_open(struct logs *logs, const struct options *options, const struct adamem_config *config);
int logs_commit(struct logs *logs);
void logs_step(struct logs *logs, const struct adamem_step *step);
/* Leaves no file that was not committed. */
void logs_free(struct logs *logs);

/* Whether a file has the very columns of this kind of log. */
bool log_was_written_here(const char *path, enum log_kind kind);

#endif
