/*
 * --sweep: the product of some keys' and parameters' values, a row for each point.
 *
 *   axis.c     the values of one --sweep
 *   plan.c     the axes and columns, and which values a point's number stands for
 *   point.c    runs one point and makes its record
 *   journal.c  holds the records until their turn, and across an interruption
 *   sweep.c    hands points to processes and writes the rows in order
 *
 * A record is a JSON object: "point", "row" (the finished line), "error" and "warnings" (by
 * kind).
 */
#ifndef RUN_SWEEP_H
#define RUN_SWEEP_H

#include "cli/members.h"
#include "simulation/inputs.h"

#include <sys/types.h>

#define MAX_POINTS 1000000

enum axis_kind { AXIS_PARAMETER, AXIS_KEY, AXIS_CONFIG };

struct axis {
    char *name;
    enum axis_kind kind;
    char **assignments; /* "NAME=VALUE" */
    size_t count;
};

/* Reads NAME=VALUES. Returns TOOL_DONE, or TOOL_USAGE after a message. Free it either way. */
int axis_read(struct axis *axis, const char *text, const struct adamem_config *config);
void axis_free(struct axis *axis);

struct sweep_plan {
    const struct options *options;
    struct adamem_config *config;
    struct inputs inputs;
    struct axis *axes; /* the last changes fastest */
    size_t axis_count;
    uint64_t points;
    uint64_t first; /* this shard's points */
    uint64_t end;
    json_t *columns; /* from each one's name to its path in a report's total */
    uint64_t files;  /* stands for the state of the files when the sweep began */
};

/* Returns an exit status. */
int sweep_run(const struct options *options, struct adamem_config *config);

/* Also checks the inputs. Returns an exit status; free the plan either way. */
int plan_make(struct sweep_plan *plan, const struct options *options, struct adamem_config *config);
const char *plan_assignment(const struct sweep_plan *plan, uint64_t point, size_t axis);
/* The -D options with the point's own. Free only `items`. */
struct words plan_parameters(const struct sweep_plan *plan, uint64_t point);
/* The same as `files` for as long as no file that the points read has changed. */
uint64_t plan_files_now(const struct sweep_plan *plan);
/* Differs between sweeps whose rows could differ. */
uint64_t plan_fingerprint(const struct sweep_plan *plan);
void plan_free(struct sweep_plan *plan);

/* The columns that --fields may choose, and those of a row without it. */
json_t *point_columns(const struct options *options, bool all);
void point_print_header(const struct sweep_plan *plan, FILE *stream);
/* Changes the plan's configuration and inputs, so it needs a process of its own. */
json_t *point_run(struct sweep_plan *plan, uint64_t point, uint32_t threads);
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
