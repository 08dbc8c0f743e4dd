/* One page of HTML and SVG. It has no script, and its policy forbids fetching anything. */
#ifndef RUN_PAGE_H
#define RUN_PAGE_H

#include "tool_json.h"

/* `results` is a list of reports with their charts. Several are compared. */
void page_write(FILE *stream, const json_t *results, const struct adamem_config *config);

#endif
