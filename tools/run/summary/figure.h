/* Figures with their units. `figure_time(ps).text` is valid until the end of its statement. */
#ifndef RUN_FIGURE_H
#define RUN_FIGURE_H

#include <stdint.h>

struct figure {
    char text[48];
};

/* part / whole, or NaN where there is no whole. Every figure shows NaN as "-". */
double ratio(double part, double whole);

struct figure figure_time(double ps);
struct figure figure_bytes(double bytes);
struct figure figure_bandwidth(double bytes, double ps);
struct figure figure_percent(double share);
struct figure figure_decimal(double value);
/* "1,234,567" */
struct figure figure_count(uint64_t count);
/* "1 kernel", "1,200 kernels" */
struct figure figure_plural(uint64_t count, const char *noun);

#endif
