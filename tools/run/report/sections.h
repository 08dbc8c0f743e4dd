/* The sentences and tables that the text and the HTML page share, all made from the JSON report. */
#ifndef RUN_SECTIONS_H
#define RUN_SECTIONS_H

#include "cli/grid.h"
#include "cli/members.h"
#include "support/figure.h"
#include "support/text.h"

/* One kernel of a report, or its total. */
struct view {
    const json_t *report; /* NULL for a kernel */
    const json_t *part;
    const struct adamem_config *config;
    double time_ps;   /* NaN in an untimed run */
    const char *mark; /* goes before each figure: "~" in an estimate */
};

struct view view_of_kernel(const json_t *kernel, const struct adamem_config *config);
struct view view_of_total(const json_t *report, const struct adamem_config *config);
double view_setting(const struct view *view, const char *key);
/* The name of the kernel that a row belongs to, or "" where there is only one. */
const char *view_kernel_of(const struct view *view, const json_t *row);
/* With the mark, or empty for a figure that does not apply. */
struct adm_figure view_figure(const struct view *view, struct adm_figure figure);
/* A member in nanoseconds. */
struct adm_figure view_time(const struct view *view, const json_t *object, const char *path);

/* ---- sentences.c. Text is for free(), and grids have rows of a label and a sentence. ---- */

/* The kernel's name, or how many there were. */
char *title_text(const struct view *view);
/* "line 8" or "pc 0040", of a site or a finding; empty if it has no place. */
char *place_text(const struct view *view, const json_t *site);
/* Each of the first `most` findings, with a row for what to try. */
void findings_grid(const struct view *view, size_t most, struct grid *grid);
/* The inputs, the configuration, the caches' starting state and the readers' assumptions. */
void setting_grid(const struct view *view, bool with_inputs, struct grid *grid);
/* Time, limit, latency, stalls and launch. */
void outcome_grid(const struct view *view, struct grid *grid);
char *journey_title(const json_t *journey);

/* ---- tables.c. Past `most` rows they keep the heaviest, and return how many they left out. */

enum row_order { ROWS_AS_GIVEN, ROWS_BY_COST };

void levels_grid(const struct view *view, struct grid *grid);
size_t kernels_grid(const struct view *view, size_t most, struct grid *grid);
void launches_grid(const struct view *view, struct grid *grid);
size_t arrays_grid(const struct view *view, size_t most, struct grid *grid);
/* With `sources`, the lines' texts go there, each once, and not into a column of their own. */
size_t sites_grid(const struct view *view, size_t most, enum row_order order, struct grid *grid,
                  struct grid *sources);
/* The misses of each cache by their cause: in total, then by array and by line. */
size_t misses_grid(const struct view *view, size_t most, struct grid *grid);
size_t conflicts_grid(const struct view *view, size_t most, struct grid *grid);
void resources_grid(const struct view *view, struct grid *grid);
void counters_grid(const struct view *view, struct grid *grid);
void journey_grid(const json_t *journey, struct grid *grid);

/* ---- comparison.c ---- */

/* A column for each report in the list, and for each but the first its change from the first. */
void comparison_grid(const json_t *results, const struct adamem_config *config, struct grid *grid);

#endif
