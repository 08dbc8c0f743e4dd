/* The pictures with axes: bandwidth over time, the latency histogram and the miss-ratio curves. */
#include "page/parts.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define HEIGHT 180
#define TICKS 4
#define BARS_A_DECADE 24
#define DECADES 14
/* A launch's number fits in its band from this share of the axis. */
#define LABELLED_SHARE 0.04

/* 1, 2 or 5 times a power of ten, of which at most TICKS cover the span. */
static double tick_step(double span)
{
    double power = pow(10, floor(log10(span / TICKS)));
    double wanted = span / TICKS / power;
    return power * (wanted <= 1 ? 1 : wanted <= 2 ? 2 : wanted <= 5 ? 5 : 10);
}

static void open_plot(const struct page *page, const char *id, const char *title)
{
    fprintf(page->stream,
            "<section class=\"whole\"><h2>%s</h2>\n<figure><svg id=\"%s%s\" height=\"%d\" "
            "role=\"img\" aria-label=\"%s\">\n",
            title, id, page->suffix, HEIGHT, title);
}

/* Leaves a note open, which close_plot() ends. */
static void name_x_axis(const struct page *page, const char *name)
{
    fprintf(
        page->stream,
        "<text class=\"middle\" x=\"50%%\" y=\"%d\">%s</text></svg></figure>\n<p class=\"note\">",
        HEIGHT + 36, name);
}

static void close_plot(const struct page *page)
{
    fputs("</p></section>\n", page->stream);
}

/* Returns the value at the top. */
static double print_y_axis(FILE *stream, double most, const char *name)
{
    double step = tick_step(most);
    int ticks = (int)ceil(most / step);
    fprintf(stream, "<text x=\"-44\" y=\"-12\">%s</text>\n", name);
    for (int tick = 0; tick <= ticks; tick++) {
        int y = HEIGHT - HEIGHT * tick / ticks;
        fprintf(stream,
                "<line class=\"rule\" x2=\"100%%\" y1=\"%d\" y2=\"%d\"/><text class=\"end\" "
                "x=\"-6\" y=\"%d\">%g</text>\n",
                y, y, y + 4, tick * step);
    }
    return ticks * step;
}

static void print_x_tick(FILE *stream, double share, double value, const char *unit)
{
    fprintf(stream,
            "<line class=\"tick\" x1=\"%.2f%%\" x2=\"%.2f%%\" y1=\"%d\" y2=\"%d\"/><text "
            "class=\"middle\" x=\"%.2f%%\" y=\"%d\">%g %s</text>\n",
            100 * share, 100 * share, HEIGHT, HEIGHT + 4, 100 * share, HEIGHT + 18, value, unit);
}

static void print_time_tick(FILE *stream, double share, double ns)
{
    print_x_tick(stream, share,
                 ns >= 1e6   ? ns / 1e6
                 : ns >= 1e3 ? ns / 1e3
                             : ns,
                 ns >= 1e6   ? "ms"
                 : ns >= 1e3 ? "us"
                             : "ns");
}

/* A line takes no percentages, so it is drawn in a unit square that is stretched over the plot. */
static void open_line(FILE *stream, const char *style)
{
    fprintf(stream,
            "<svg viewBox=\"0 0 1 1\" preserveAspectRatio=\"none\" overflow=\"visible\"><polyline "
            "class=\"series %s\" points=\"",
            style);
}

/* ---- Bandwidth over time ---- */

static void print_launches(const struct page *page, double span_ns)
{
    const json_t *launches = member(page->view.report, "charts/launches");
    for (size_t i = 0; i < json_array_size(launches) && json_array_size(launches) > 1; i++) {
        const json_t *launch = json_array_get(launches, i);
        double left = number_at(launch, "start_ns") / span_ns;
        double width = number_at(launch, "time_ns") / span_ns;
        fprintf(page->stream,
                "<rect class=\"launch\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"%d\"><title>launch "
                "%" PRIu64 ": %s</title></rect>\n",
                100 * left, 100 * width, HEIGHT, count_at(launch, "number"),
                view_time(&page->view, launch, "time_ns").text);
        if (width >= LABELLED_SHARE) {
            fprintf(page->stream,
                    "<text class=\"middle\" x=\"%.2f%%\" y=\"13\">%" PRIu64 "</text>\n",
                    100 * (left + width / 2), count_at(launch, "number"));
        }
    }
}

static double largest_of(const json_t *numbers)
{
    double most = 0;
    for (size_t i = 0; i < json_array_size(numbers); i++) {
        most = fmax(most, json_number_value(json_array_get(numbers, i)));
    }
    return most;
}

static void print_series(FILE *stream, const char *key, const json_t *bins, double top_bytes)
{
    double total = 0;
    open_line(stream, key);
    for (size_t i = 0; i < json_array_size(bins); i++) {
        double bytes = json_number_value(json_array_get(bins, i));
        total += bytes;
        fprintf(stream, "%.4f,%.4f ", ((double)i + 0.5) / (double)json_array_size(bins),
                1 - bytes / top_bytes);
    }
    fprintf(stream, "\" data-bytes=\"%.0f\"/></svg>\n", total);
}

void draw_bandwidth(const struct page *page)
{
    static const char *const series[][2] = {{"l1", "L1"}, {"l2", "L2"}, {"dram", "DRAM"}};
    FILE *stream = page->stream;
    const json_t *bytes = member(page->view.report, "charts/bytes");
    double bin_ns = number_at(page->view.report, "charts/bin_ns");
    double span_ns = bin_ns * (double)length_at(bytes, "dram");
    double most = 0;
    for (size_t i = 0; i < ADM_COUNT(series); i++) {
        most = fmax(most, largest_of(member(bytes, series[i][0])));
    }
    /* An estimate's clock runs only through its sample. */
    if (most == 0 || isnan(page->view.time_ps) || *page->view.mark) {
        return;
    }
    open_plot(page, "bandwidth", "Bandwidth over time");
    print_launches(page, span_ns);
    double top = print_y_axis(stream, most / bin_ns, "GB/s");
    for (int tick = 0; tick * tick_step(span_ns) <= span_ns; tick++) {
        print_time_tick(stream, tick * tick_step(span_ns) / span_ns, tick * tick_step(span_ns));
    }
    for (size_t i = 0; i < ADM_COUNT(series); i++) {
        if (largest_of(member(bytes, series[i][0])) > 0) {
            print_series(stream, series[i][0], member(bytes, series[i][0]), top * bin_ns);
        }
    }
    name_x_axis(page, "Time");
    for (size_t i = 0; i < ADM_COUNT(series); i++) {
        if (largest_of(member(bytes, series[i][0])) > 0) {
            fprintf(stream,
                    "<span class=\"key\"><svg width=\"30\" height=\"4\"><path class=\"series %s\" "
                    "d=\"M0 2h30\"/></svg>%s</span>",
                    series[i][0], series[i][1]);
        }
    }
    fprintf(stream, "Each point is the mean of a bin of %s.%s", adm_figure_time(1e3 * bin_ns).text,
            count_at(page->view.part, "launches") > 1 ? " Each grey band is a launch." : "");
    close_plot(page);
}

/* ---- The latency histogram ---- */

/* Bar 0 starts at 0.1 ns. */
static double bar_start_ns(double bar)
{
    return pow(10, bar / BARS_A_DECADE - 1);
}

static void print_log_ticks(FILE *stream, int first, int end)
{
    static const double steps[] = {1, 2, 5};
    for (int decade = first / BARS_A_DECADE; decade <= end / BARS_A_DECADE; decade++) {
        for (size_t i = 0; i < (end - first > 2 * BARS_A_DECADE ? 1 : ADM_COUNT(steps)); i++) {
            double at = (decade + log10(steps[i])) * BARS_A_DECADE;
            if (at >= first && at <= end) {
                print_time_tick(stream, (at - first) / (end - first),
                                steps[i] * pow(10, decade - 1));
            }
        }
    }
}

void draw_latency(const struct page *page)
{
    enum { BARS = BARS_A_DECADE * DECADES, MARGIN = BARS_A_DECADE / 3 };
    const json_t *buckets = member(page->view.part, "latency_histogram");
    double samples = number_at(page->view.part, "latency_samples");
    double loads[BARS] = {0};
    double most = 0;
    int first = BARS;
    int end = 0;
    for (size_t i = 0; i < json_array_size(buckets); i++) {
        double middle_ns = (item_number(buckets, i, 0) + item_number(buckets, i, 1)) / 2;
        int bar = (int)fmin(fmax((log10(middle_ns) + 1) * BARS_A_DECADE, 0), BARS - 1);
        loads[bar] += item_number(buckets, i, 2);
        most = fmax(most, loads[bar]);
        first = i ? first : (int)fmax(bar - MARGIN, 0);
        end = (int)fmin(bar + 1 + MARGIN, BARS);
    }
    if (most == 0) {
        return;
    }
    open_plot(page, "latency", "Load latency");
    double top = print_y_axis(page->stream, 100 * most / samples, "% of the loads");
    print_log_ticks(page->stream, first, end);
    for (int bar = first; bar < end; bar++) {
        double height = fmax(HEIGHT * 100 * loads[bar] / samples / top, 1);
        if (loads[bar] > 0) {
            fprintf(page->stream,
                    "<rect class=\"bar\" x=\"%.2f%%\" y=\"%.1f\" width=\"%.2f%%\" height=\"%.1f\" "
                    "data-count=\"%.0f\"><title>%s to %s: %s</title></rect>\n",
                    100.0 * (bar - first) / (end - first), HEIGHT - height, 90.0 / (end - first),
                    height, loads[bar], adm_figure_time(1e3 * bar_start_ns(bar)).text,
                    adm_figure_time(1e3 * bar_start_ns(bar + 1)).text,
                    adm_figure_plural((uint64_t)loads[bar], "load").text);
        }
    }
    name_x_axis(page, "Latency, on a logarithmic axis");
    fprintf(page->stream, "Each bar is %.0f %% wide. Shared memory is left out.",
            100 * (bar_start_ns(1) / bar_start_ns(0) - 1));
    close_plot(page);
}

/* ---- Miss-ratio curves ---- */

static void draw_curve(const struct page *page, const json_t *cache, const char *id,
                       const char *title)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    FILE *stream = page->stream;
    const json_t *curve = member(cache, "curve");
    if (!json_array_size(curve)) {
        return;
    }
    double low = log2(item_number(curve, 0, 0));
    double span = log2(item_number(curve, json_array_size(curve) - 1, 0)) - low;
    open_plot(page, id, title);
    print_y_axis(stream, 100, "% of the loaded sectors missed");
    for (int power = (int)low, step = (int)ceil(span / TICKS); power <= low + span; power += step) {
        print_x_tick(stream, (power - low) / span, 1 << power % 10, units[power / 10]);
    }
    open_line(stream, "");
    for (size_t i = 0; i < json_array_size(curve); i++) {
        fprintf(stream, "%.4f,%.4f ", (log2(item_number(curve, i, 0)) - low) / span,
                1 - item_number(curve, i, 1));
    }
    fprintf(stream, "\"/></svg>\n<circle class=\"point\" r=\"5\" cx=\"%.2f%%\" cy=\"%.2f%%\"/>\n",
            100 * (log2(number_at(cache, "bytes")) - low) / span,
            100 * (1 - number_at(cache, "miss_rate")));
    name_x_axis(page, "Capacity, on a logarithmic axis");
    fprintf(stream,
            "The line is a fully associative LRU cache. The point is the real one, of %s, which "
            "misses %s. Its height above the line is conflict.",
            adm_figure_bytes(number_at(cache, "bytes")).text,
            adm_figure_percent(number_at(cache, "miss_rate")).text);
    close_plot(page);
}

void draw_miss_curves(const struct page *page)
{
    fputs("<div class=\"pair\">\n", page->stream);
    draw_curve(page, member(page->view.part, "reuse/l1"), "l1-curve", "L1 misses by capacity");
    draw_curve(page, member(page->view.part, "reuse/l2"), "l2-curve", "L2 misses by capacity");
    fputs("</div>\n", page->stream);
}
