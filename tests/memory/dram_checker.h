/*
 * Replays a controller's command log against every timing rule of its descriptor. It is written
 * from <adamem/dram.h> alone and shares nothing with the controller: it works in picoseconds, and
 * only ever compares a command with earlier ones.
 */
#ifndef ADM_TEST_DRAM_CHECKER_H
#define ADM_TEST_DRAM_CHECKER_H

#include "rigs/rig.h"

#include <adamem/dram.h>

struct dram_verdict {
    const char *rule; /* the first that was broken, or "" */
    struct adamem_step step;
};

/* Checks the commands in a log that is sorted by time. Other stations are ignored. */
struct dram_verdict dram_check(const struct adamem_dram_desc *desc, const struct step_log *log);
/* Fails the test if a rule is broken. */
void dram_must_obey(const struct adamem_dram_desc *desc, const struct step_log *log);

/* How long a column's data holds the bus. */
double dram_burst_ns(const struct adamem_dram_desc *desc);

#endif
