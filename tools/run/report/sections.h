/* The sentences and tables of a report, which its text and its HTML share. */
#ifndef RUN_SECTIONS_H
#define RUN_SECTIONS_H

#include "simulation/simulation.h"
#include "support/text.h"

#define PERCENTILES 4

extern const struct percentile {
    const char *name;
    double share;
} percentiles[PERCENTILES];

/* ---- sentences.c. Text is for free(). ---- */

/* The kernel's name, or how many there were. */
char *title_text(const struct summary *summary);
struct adm_text limit_text(const struct summary *summary);
/* The assumed mechanism on which the limit rests, or NULL. */
const char *limit_assumption(const struct summary *summary);

/* Rows of a label and a sentence: time, limit, latency, stalls and launch. */
void findings_grid(const struct summary *summary, const struct geometry *geometry,
                   struct grid *grid);
/* The same for the configuration, the caches' starting state and the readers' assumptions. */
void setting_grid(const struct simulation *simulation, struct grid *grid);

/* ---- tables.c. Past `most` rows they keep the heaviest, and return how many they left out. ----
 */

void levels_grid(const struct summary *summary, const struct geometry *geometry, struct grid *grid);
size_t kernels_grid(const struct summary *summary, size_t most, struct grid *grid);
size_t arrays_grid(const struct summary *summary, const struct geometry *geometry, size_t most,
                   struct grid *grid);
size_t sites_grid(const struct summary *summary, const struct geometry *geometry, size_t most,
                  bool with_source, struct grid *grid);
void resources_grid(const struct summary *summary, struct grid *grid);
void counters_grid(const struct summary *summary, struct grid *grid);

#endif
