/*
 * A probe is a hardware experiment rebuilt on the model. It runs once, or once for each measured
 * row that names it. Each such trial gives readings: the model's figure beside the measured one.
 */
#ifndef PROBE_H
#define PROBE_H

#include "lab.h"
#include "row.h"

#include <math.h>

#define LABEL_BYTES 64

/* How far a reading may be from its measurement. */
struct tolerance {
    enum { TOLERANCE_NONE, TOLERANCE_PERCENT, TOLERANCE_ABSOLUTE } kind;
    double limit;
};

#define REPORTED ((struct tolerance){TOLERANCE_NONE, 0})
#define PERCENT(limit) ((struct tolerance){TOLERANCE_PERCENT, (limit)})
#define WITHIN(limit) ((struct tolerance){TOLERANCE_ABSOLUTE, (limit)})
#define EXACT WITHIN(0)

struct reading {
    char label[LABEL_BYTES];
    const char *unit;
    double model;
    double measured;
    struct tolerance tolerance;
    const struct row *row; /* or NULL */
    double x;              /* a curve's abscissa */
    bool extrapolated;     /* from a sample of a kernel that --full runs whole */
    bool summary;          /* of the other readings */
};

struct readings {
    struct reading *items;
    size_t count;
};

/* One run of a probe, with its bench and what it found. */
struct trial {
    const char *group;
    const struct probe *probe;
    const struct row *row; /* NULL for a probe without rows */
    struct lab lab;
    struct readings readings;
};

struct probe {
    const char *name;
    const char *card;   /* the preset of the card that was measured; NULL if each row names one */
    const char *source; /* who measured it, as a key of the credits; likewise */
    const char *meaning;
    void (*run)(struct trial *trial);
    /* Adds to the readings of all rows those that span them. */
    void (*summarise)(const struct probe *probe, struct readings *readings);
    const char *x_meaning;
    const void *data;
};

/* Each list ends with a NULL name. */
extern const struct probe timing_probes[], cache_probes[], kernel_probes[], curve_probes[],
    varied_probes[], own_probes[];

/* The result is valid until the next one is added. */
struct reading *readings_add(struct readings *readings, const char *label, double model,
                             double measured, const char *unit, struct tolerance tolerance);
/* The same for a trial's row. With an `x_unit`, the row's name is a curve's abscissa. */
struct reading *readings_add_row(struct trial *trial, const char *x_unit, double model,
                                 const char *unit, struct tolerance tolerance);
/* The abscissa of a curve's row. */
double row_x(const struct row *row);
/* Adds the weighted mean of the rows' absolute errors, in percent. */
void readings_add_mean(struct readings *readings, struct tolerance tolerance);
/* Not finite where the measurement is 0. */
double reading_error_percent(const struct reading *reading);
bool reading_passes(const struct reading *reading);

/* The readings of one probe, for the report. */
struct outcome {
    const struct probe *probe;
    const char *config; /* NULL if each row has its own */
    struct readings readings;
};

size_t report_failures(const struct outcome *outcomes, size_t count);
void report_text(const struct outcome *outcomes, size_t count);
void report_json(const struct outcome *outcomes, size_t count, const struct tool_config *overrides,
                 bool full);

#endif
