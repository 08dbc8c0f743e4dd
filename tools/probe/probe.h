/*
 * A probe is a hardware experiment rebuilt on the model. It has one or more points, which run
 * independently, and each point gives readings: the model's figure beside the measured one.
 */
#ifndef PROBE_H
#define PROBE_H

#include "lab.h"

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
    const char *source; /* a key of `sources`; NULL for the probe's */
    double x;           /* a curve's abscissa */
    unsigned weight;    /* how many measured points it stands for in a mean; 0 if in none */
    bool extrapolated;  /* from the start of a kernel that --full runs to its end */
    bool summary;       /* of the other readings */
};

struct readings {
    struct reading *items;
    size_t count;
};

struct probe;

/* One point of one probe, with its bench and what it found. */
struct trial {
    const struct probe *probe;
    size_t point;
    struct lab lab;
    struct readings readings;
};

struct probe {
    const char *name;
    const char *card;   /* the preset of the card that was measured */
    const char *source; /* a key of `sources` */
    const char *meaning;
    void (*run)(struct trial *trial);

    /* The rest is for probes of several points. */
    size_t points;
    void (*name_point)(const struct probe *probe, size_t point, char name[LABEL_BYTES]);
    /* Adds to the readings of all points those that span them. */
    void (*summarise)(const struct probe *probe, struct readings *readings);
    const char *x_meaning;
    const void *data;
};

struct probe_group {
    const char *name;
    const struct probe *probes;
    size_t count;
};

extern const struct probe_group cache_probes;
extern const struct probe_group timing_probes;
extern const struct probe_group kernel_probes;
extern const struct probe_group curve_probes;

struct source {
    const char *key;
    const char *credit;
};

/* Ends with a NULL key. */
extern const struct source sources[];

/* The result is valid until the next one is added. */
struct reading *readings_add(struct readings *readings, const char *label, double model,
                             double measured, const char *unit, struct tolerance tolerance);
/* Adds the weighted mean of the readings' absolute errors, in percent. */
void readings_add_mean(struct readings *readings, double limit_percent);
/* Not finite where the measurement is 0. */
double reading_error_percent(const struct reading *reading);
bool reading_passes(const struct reading *reading);

/* The readings of one probe, for the report. */
struct outcome {
    const struct probe *probe;
    const char *config;
    struct readings readings;
};

size_t report_failures(const struct outcome *outcomes, size_t count);
void report_text(const struct outcome *outcomes, size_t count);
void report_json(const struct outcome *outcomes, size_t count, const struct tool_config *overrides,
                 bool full);

#endif
