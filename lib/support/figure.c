/* Rounds figures, and gives them the unit that keeps them short. */
#include "support/figure.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

double adm_ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static struct adm_figure with_unit(double value, int decimals, const char *unit)
{
    struct adm_figure figure = {"-"};
    if (!isnan(value)) {
        snprintf(figure.text, sizeof figure.text, "%.*f%s", decimals, value, unit);
    }
    return figure;
}

/* `units` ends with NULL, and each is `step` times the one before. */
static struct adm_figure scaled(double value, double step, const char *const *units)
{
    while (value >= step && units[1]) {
        value /= step;
        units++;
    }
    return with_unit(value, value < 100 ? 2 : 1, *units);
}

struct adm_figure adm_figure_time(double ps)
{
    static const char *const units[] = {" ns", " us", " ms", " s", NULL};
    return scaled(ps / 1e3, 1e3, units);
}

struct adm_figure adm_figure_bytes(double bytes)
{
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB", NULL};
    return bytes < 1024 ? with_unit(bytes, 0, " B") : scaled(bytes / 1024, 1024, units);
}

struct adm_figure adm_figure_bandwidth(double bytes, double ps)
{
    double gb_per_s = 1e3 * adm_ratio(bytes, ps);
    return with_unit(gb_per_s, gb_per_s > 0 && gb_per_s < 100 ? 1 + (gb_per_s < 1) : 0, " GB/s");
}

struct adm_figure adm_figure_percent(double share)
{
    return with_unit(100 * share, 1, " %");
}

struct adm_figure adm_figure_decimal(double value)
{
    return with_unit(value, 1, "");
}

struct adm_figure adm_figure_count(uint64_t count)
{
    struct adm_figure figure = {""};
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *next = figure.text;
    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0) {
            *next++ = ',';
        }
        *next++ = digits[i];
    }
    return figure;
}

struct adm_figure adm_figure_plural(uint64_t count, const char *noun)
{
    struct adm_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.26s %.16s%s", adm_figure_count(count).text, noun,
             count == 1 ? "" : "s");
    return figure;
}
