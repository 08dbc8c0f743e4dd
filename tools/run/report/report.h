/*
 * The report as text and as JSON. Both write each kernel as it finishes, so that memory does not
 * follow their number.
 */
#ifndef RUN_REPORT_H
#define RUN_REPORT_H

#include "cli/members.h"
#include "simulation/simulation.h"

/* For `on_kernel`. */
bool report_text_kernel(const struct simulation *simulation, const char *json);
bool report_json_kernel(const struct simulation *simulation, const char *json);

/* The rest, once a kernel has finished. False if the intervals could not be read back. */
bool report_text_finish(const struct simulation *simulation);
bool report_json_finish(const struct simulation *simulation);

/* `results` is a list of reports. */
void report_text_comparison(FILE *stream, const json_t *results,
                            const struct adamem_config *config);

#endif
