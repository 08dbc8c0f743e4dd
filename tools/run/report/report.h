/*
 * The three forms of the report. Text and JSON write each kernel as it finishes, so that memory
 * does not follow their number.
 */
#ifndef RUN_REPORT_H
#define RUN_REPORT_H

#include "simulation/simulation.h"

/* For `on_kernel`. */
bool report_text_kernel(const struct simulation *simulation, const struct adamem_result *result);
bool report_json_kernel(const struct simulation *simulation, const struct adamem_result *result);

/* The rest, after a run in which a kernel finished. False if the intervals could not be read back.
 */
bool report_text_finish(struct simulation *simulation);
bool report_json_finish(struct simulation *simulation);

void report_html(const struct simulation *simulation, FILE *stream);

#endif
