/*
 * The parts of the page. Each draws from the JSON report, and nothing where it has nothing to show.
 * Charts place things by percentages and are never scaled, so their text is as large on a phone.
 */
#ifndef RUN_PARTS_H
#define RUN_PARTS_H

#include "report/sections.h"

struct page {
    FILE *stream;
    struct view view;
    char suffix[4]; /* of each id, where several reports share the page */
};

/* The style sheet, in pieces up to a NULL. */
extern const char *const page_style[];

/* None of these holds a user's text. */
void draw_path(const struct page *page);
void draw_heat_maps(const struct page *page);
void draw_bandwidth(const struct page *page);
void draw_latency(const struct page *page);
void draw_miss_curves(const struct page *page);

#endif
