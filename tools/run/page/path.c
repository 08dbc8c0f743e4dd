/* The path from the SMs to DRAM: a box for each level that the input uses, with its load. */
#include "page/parts.h"

#include <math.h>
#include <string.h>

static const json_t *level_of(const struct view *view, const char *key)
{
    return member(member(view->part, "levels"), key);
}

/* The limit shows the load that makes it the limit, which may be one instance's. */
static void close_box(const struct page *page, const char *key, double load)
{
    const struct view *view = &page->view;
    bool is_limit = strcmp(text_at(view->part, "limit/level"), key) == 0;
    load = is_limit ? number_at(view->part, "limit/busiest_share") : load;
    if (!isnan(load)) {
        fprintf(page->stream, "<span class=\"track\"><i style=\"width: %.1f%%\"></i></span>",
                100 * fmin(load, 1));
        fprintf(page->stream,
                is_limit ? "<em>the limit: %s at its busiest</em>" : "<span>%s of peak</span>",
                view_figure(view, adm_figure_percent(load)).text);
    }
    fputs("</div>\n", page->stream);
}

static void open_box(const struct page *page, const char *key, const char *name)
{
    bool is_limit = strcmp(text_at(page->view.part, "limit/level"), key) == 0;
    fprintf(page->stream, "<div class=\"box%s\"><b>%s</b>", is_limit ? " limit" : "", name);
}

static void print_line(const struct page *page, struct adm_figure figure, const char *noun)
{
    figure = view_figure(&page->view, figure);
    if (*figure.text) {
        fprintf(page->stream, "<span>%s%s</span>", figure.text, noun);
    }
}

static void print_link(const struct page *page, const json_t *level)
{
    fprintf(
        page->stream,
        "<div class=\"link\"><span>write &rarr;<br>%s</span><span>&larr; read<br>%s</span></div>\n",
        view_figure(&page->view, adm_figure_bytes(number_at(level, "written_bytes"))).text,
        view_figure(&page->view, adm_figure_bytes(number_at(level, "read_bytes"))).text);
}

static void print_level(const struct page *page, const char *key, const char *name)
{
    const json_t *level = level_of(&page->view, key);
    if (count_at(level, "requests")) {
        open_box(page, key, name);
        print_line(page, adm_figure_count(count_at(level, "requests")), " requests");
        print_line(page, adm_figure_bandwidth(number_at(level, "bytes"), page->view.time_ps), "");
        print_line(page, adm_figure_percent(number_at(level, "hit_rate")),
                   strcmp(key, "dram") == 0 ? " row hits" : " hits");
        if (strcmp(key, "shared") == 0) {
            print_line(
                page, adm_figure_count(count_at(page->view.part, "counters/shared.bank_conflicts")),
                " conflicts");
        }
        close_box(page, key, number_at(level, "peak_share"));
    }
}

void draw_path(const struct page *page)
{
    static const char *const below_l1[][2] = {
        {"crossbar", "Crossbar"}, {"l2", "L2"}, {"dram", "DRAM"}};
    const struct view *view = &page->view;
    uint64_t instructions = count_at(view->part, "counters/sm.instructions");
    fprintf(page->stream,
            "<section class=\"whole\"><h2>The path</h2>\n<div class=\"path\" id=\"path%s\">\n",
            page->suffix);
    if (instructions) {
        open_box(page, "sm", "SMs");
        print_line(page, adm_figure_count(instructions), " warp instructions");
        close_box(page, "sm",
                  number_at(view->part, "resources/sm.issue/share") *
                      (1 - 1e3 * number_at(view->part, "overhead_ns") / view->time_ps));
    } else {
        open_box(page, "host", "The trace");
        close_box(page, "host", NAN);
    }
    if (count_at(view->part, "levels/l1/requests") ||
        count_at(view->part, "levels/shared/requests")) {
        print_link(page, level_of(view, "l1"));
        fputs("<div class=\"stack\">\n", page->stream);
        print_level(page, "l1", "L1");
        print_level(page, "shared", "Shared");
        fputs("</div>\n", page->stream);
    }
    for (size_t i = 0; i < ADM_COUNT(below_l1); i++) {
        if (count_at(level_of(view, below_l1[i][0]), "requests")) {
            print_link(page, level_of(view, below_l1[i][0]));
            print_level(page, below_l1[i][0], below_l1[i][1]);
        }
    }
    fputs("</div></section>\n", page->stream);
}
