/* The pictures with axes: the latency histogram, and bandwidth over time. */
#include "report/charts.h"

#include "summary/figure.h"

#include <inttypes.h>
#include <math.h>

#define LEFT 76.0
#define TOP 26.0
#define WIDTH 410.0
#define HEIGHT 180.0
#define TICKS 5

static void open_plot(FILE *stream, const char *id, const char *label)
{
    fprintf(stream, "<svg id=\"%s\" viewBox=\"0 0 %.0f %.0f\" role=\"img\" aria-label=\"%s\">\n",
            id, LEFT + WIDTH + 24, TOP + HEIGHT + 26, label);
}

/* 1, 2 or 5 times a power of ten, of which at most TICKS cover the span. */
static double tick_step(double span)
{
    double power = pow(10, floor(log10(span / TICKS)));
    double wanted = span / TICKS / power;
    return power * (wanted <= 1 ? 1 : wanted <= 2 ? 2 : wanted <= 5 ? 5 : 10);
}

/* Returns the value at the top. */
static double print_y_axis(FILE *stream, double most, const char *unit)
{
    double step = tick_step(most);
    int ticks = (int)ceil(most / step);
    for (int tick = 0; tick <= ticks; tick++) {
        double y = TOP + HEIGHT - HEIGHT * tick / ticks;
        fprintf(stream,
                "<path class=\"rule\" d=\"M%.0f %.1fh%.0f\"/>"
                "<text class=\"end\" x=\"%.0f\" y=\"%.1f\">%g%s</text>\n",
                LEFT, y, WIDTH, LEFT - 6, y + 4, tick * step, unit);
    }
    return ticks * step;
}

static void print_x_tick(FILE *stream, double share, double ps)
{
    const char *unit = ps >= 1e9 ? "ms" : ps >= 1e6 ? "us" : "ns";
    double unit_ps = ps >= 1e9 ? 1e9 : ps >= 1e6 ? 1e6 : 1e3;
    double x = LEFT + WIDTH * share;
    fprintf(stream,
            "<path class=\"arrow\" d=\"M%.1f %.0fv4\"/>"
            "<text class=\"middle\" x=\"%.1f\" y=\"%.0f\">%g %s</text>\n",
            x, TOP + HEIGHT, x, TOP + HEIGHT + 19, ps / unit_ps, unit);
}

/* Where a bucket starts on a logarithmic axis. The first starts at zero, which has no place. */
static double bucket_log(size_t bucket)
{
    return log10(fmax((double)adamem_latency_bucket_ps(bucket), 100));
}

struct bar {
    size_t first, end; /* buckets */
    uint64_t loads;
};

/* Buckets differ in width, which would show as teeth, so a bar joins them until it is 6 % wide. */
static struct bar bar_from(const struct summary *summary, size_t first)
{
    struct bar bar = {.first = first, .end = first};
    while (bar.end < summary->latency_count &&
           bucket_log(bar.end) - bucket_log(first) < log10(1.06)) {
        bar.loads += summary->latencies[bar.end++];
    }
    return bar;
}

static void print_log_ticks(FILE *stream, double low, double high)
{
    static const double steps[] = {1, 2, 5};
    for (int power = (int)low; power <= (int)high; power++) {
        for (size_t i = 0; i < (high - low > 2.5 ? 1 : ADM_COUNT(steps)); i++) {
            double at = power + log10(steps[i]);
            if (at >= low && at <= high) {
                print_x_tick(stream, (at - low) / (high - low), steps[i] * pow(10, power));
            }
        }
    }
}

void chart_latency(FILE *stream, const struct summary *summary)
{
    double samples = (double)summary_latency_samples(summary);
    if (samples == 0) {
        fputs("<p class=\"note\">No loads.</p>\n", stream);
        return;
    }
    double low = INFINITY;
    double high = 0;
    double most = 0;
    for (struct bar bar = bar_from(summary, 0); bar.end > bar.first;
         bar = bar_from(summary, bar.end)) {
        if (bar.loads) {
            low = fmin(low, bucket_log(bar.first) - 0.35);
            high = bucket_log(bar.end) + 0.35;
            most = fmax(most, 100 * (double)bar.loads / samples);
        }
    }
    open_plot(stream, "latency", "The share of the loads at each latency");
    double top = print_y_axis(stream, most, " %");
    fprintf(stream, "<text x=\"%.0f\" y=\"13\">Share of the loads</text>\n", LEFT);
    print_log_ticks(stream, low, high);
    for (struct bar bar = bar_from(summary, 0); bar.end > bar.first;
         bar = bar_from(summary, bar.end)) {
        if (!bar.loads) {
            continue;
        }
        double height = fmax(HEIGHT * 100 * (double)bar.loads / samples / top, 1);
        fprintf(stream,
                "<rect class=\"bar\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" "
                "data-count=\"%" PRIu64 "\"><title>%s to %s: %s</title></rect>\n",
                LEFT + WIDTH * (bucket_log(bar.first) - low) / (high - low), TOP + HEIGHT - height,
                fmax(WIDTH * (bucket_log(bar.end) - bucket_log(bar.first)) / (high - low), 1),
                height, bar.loads, figure_time((double)adamem_latency_bucket_ps(bar.first)).text,
                figure_time((double)adamem_latency_bucket_ps(bar.end)).text,
                figure_plural(bar.loads, "load").text);
    }
    fputs("</svg>\n", stream);
}

static double bin_gb_per_s(const struct heat *heat, size_t series, size_t bin)
{
    return 1e3 * (double)heat->sectors[series][bin] * heat->geometry.sector_bytes /
           ldexp(1, (int)heat->bin_shift);
}

/* The lines differ in their dashes as well as in their colours. */
static void print_series(FILE *stream, const struct heat *heat, size_t series, size_t bins,
                         double top)
{
    static const char *const names[HEAT_SERIES] = {"L1", "L2", "DRAM"};
    uint64_t sectors = 0;
    fprintf(stream, "<polyline class=\"series s%zu\" points=\"", series);
    for (size_t bin = 0; bin < bins; bin++) {
        sectors += heat->sectors[series][bin];
        fprintf(stream, "%.1f,%.1f ", LEFT + WIDTH * ((double)bin + 0.5) / (double)bins,
                TOP + HEIGHT * (1 - bin_gb_per_s(heat, series, bin) / top));
    }
    double x = LEFT + 90 * (double)series;
    fprintf(stream,
            "\" data-bytes=\"%" PRIu64 "\"/>\n<path class=\"series s%zu\" d=\"M%.0f 9h30\"/>"
            "<text x=\"%.0f\" y=\"13\">%s</text>\n",
            sectors * heat->geometry.sector_bytes, series, x, x + 36, names[series]);
}

void chart_bandwidth(FILE *stream, const struct heat *heat, uint64_t end_ps)
{
    uint64_t bins_to_end = (end_ps >> heat->bin_shift) + 1;
    size_t bins = bins_to_end < HEAT_BINS ? (size_t)bins_to_end : HEAT_BINS;
    double most = 0;
    for (size_t series = 0; series < HEAT_SERIES; series++) {
        for (size_t bin = 0; bin < HEAT_BINS; bin++) {
            most = fmax(most, bin_gb_per_s(heat, series, bin));
            bins = heat->sectors[series][bin] && bin >= bins ? bin + 1 : bins;
        }
    }
    if (most == 0) {
        fputs("<p class=\"note\">No traffic.</p>\n", stream);
        return;
    }
    open_plot(stream, "bandwidth", "The bandwidth of L1, L2 and DRAM over time");
    double top = print_y_axis(stream, most, " GB/s");
    double span_ps = ldexp((double)bins, (int)heat->bin_shift);
    double step_ps = tick_step(span_ps);
    for (int tick = 0; tick * step_ps <= span_ps; tick++) {
        print_x_tick(stream, tick * step_ps / span_ps, tick * step_ps);
    }
    for (size_t series = 0; series < HEAT_SERIES; series++) {
        print_series(stream, heat, series, bins, top);
    }
    fputs("</svg>\n", stream);
}
