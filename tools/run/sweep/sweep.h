/*
 * --sweep: the product of some keys' and parameters' values, a row for each point.
 *
 *   plan.c     the axes, and which values a point's number stands for
 *   point.c    runs one point and makes its record
 *   journal.c  holds the records until their turn, and across an interruption
 *   sweep.c    hands points to processes and writes the rows in order
 *
 * A record is a JSON object: "point", "row" (the finished line), "error" and "warnings".
 */
#ifndef RUN_SWEEP_H
#define RUN_SWEEP_H

#include "simulation/inputs.h"

#include <sys/types.h>

struct axis {
    char *name;
    bool is_key;        /* otherwise a kernel description's parameter */
    char **assignments; /* "NAME=VALUE" */
    size_t count;
};

struct sweep_plan {
    const struct options *options;
    struct adamem_config *config;
    struct inputs inputs;
    struct axis *axes; /* the last changes fastest */
    size_t axis_count;
    uint64_t points;
    uint64_t first; /* this shard's points */
    uint64_t end;
};

/* Returns an exit status. */
int sweep_run(const struct options *options, struct adamem_config *config);

/* Also checks the inputs. Returns an exit status; free the plan either way. */
int plan_make(struct sweep_plan *plan, const struct options *options, struct adamem_config *config);
const char *plan_assignment(const struct sweep_plan *plan, uint64_t point, size_t axis);
/* The -D options with the point's own. Free only `items`. */
struct words plan_parameters(const struct sweep_plan *plan, uint64_t point);
/* Differs between sweeps whose rows could differ. */
uint64_t plan_fingerprint(const struct sweep_plan *plan);
void plan_free(struct sweep_plan *plan);

void point_print_header(const struct sweep_plan *plan, FILE *stream);
/* Changes the plan's configuration and inputs, so it needs a process of its own. */
json_t *point_run(struct sweep_plan *plan, uint64_t point);
json_t *point_failure(const struct sweep_plan *plan, uint64_t point, const char *message);

struct journal {
    FILE *file;
    char *path; /* NULL for a temporary one */
    uint64_t first;
    uint64_t end;
    off_t *offsets; /* of each point's record, or 0 */
    uint64_t count; /* of the points that have one */
};

/*
 * With `output`, keeps the records beside that file and takes up those of an earlier run, but for
 * failed points. Returns an exit status, as does journal_add(); close the journal either way.
 */
int journal_open(struct journal *journal, const struct sweep_plan *plan, const char *output);
bool journal_has(const struct journal *journal, uint64_t point);
/* Takes over the record. */
int journal_add(struct journal *journal, uint64_t point, json_t *record);
/* NULL after a message. */
json_t *journal_read(const struct journal *journal, uint64_t point);
void journal_close(struct journal *journal, bool keep);

/* The next line as a record; NULL at the end and for one that is cut off or damaged. */
json_t *record_read(FILE *stream);

#endif
