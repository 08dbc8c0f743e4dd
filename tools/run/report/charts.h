/* The pictures of the HTML page, as inline SVG. None holds a user's text. */
#ifndef RUN_CHARTS_H
#define RUN_CHARTS_H

#include "summary/heat.h"

void chart_path(FILE *stream, const struct summary *summary, const struct geometry *geometry);
void chart_heat_map(FILE *stream, const struct heat *heat, enum heat_map_id id);
void chart_latency(FILE *stream, const struct summary *summary);
void chart_bandwidth(FILE *stream, const struct heat *heat, uint64_t end_ps);

#endif
