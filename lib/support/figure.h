/* Figures with their units. `adm_figure_time(ps).text` is valid until the end of its statement. */
#ifndef ADM_FIGURE_H
#define ADM_FIGURE_H

#include <stdint.h>

struct adm_figure {
    char text[48];
};

/* part / whole, or NaN where there is no whole. Every figure shows NaN as "-". */
double adm_ratio(double part, double whole);

struct adm_figure adm_figure_time(double ps);
struct adm_figure adm_figure_bytes(double bytes);
struct adm_figure adm_figure_bandwidth(double bytes, double ps);
struct adm_figure adm_figure_percent(double share);
struct adm_figure adm_figure_decimal(double value);
/* "1,234,567" */
struct adm_figure adm_figure_count(uint64_t count);
/* "1 kernel", "1,200 kernels" */
struct adm_figure adm_figure_plural(uint64_t count, const char *noun);

#endif
