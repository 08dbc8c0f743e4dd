/* Puts the log of DRAM commands that ADAMEM_DRAM_LOG names through the timing checker. */
#include "memory/dram_checker.h"

#include "support/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An empty cell is 0. */
static uint64_t next_number(const char **at)
{
    *at = strchr(*at, ',');
    ck_assert_ptr_nonnull(*at);
    return strtoull(++*at, NULL, 10);
}

static struct adamem_step step_of(const char *line)
{
    char *end = NULL;
    struct adamem_step step = {.time_ps = (uint64_t)llround(1e3 * strtod(line, &end)),
                               .station = ADAMEM_STATION_PRECHARGE};
    const char *at = end + 1;
    while (adm_scan_text(at, adamem_station_name(step.station)) == NULL) {
        ck_assert_int_lt(step.station++, ADAMEM_STATION_REFRESH);
    }
    step.unit = (uint32_t)next_number(&at);
    step.channel = (uint32_t)next_number(&at);
    step.index = (uint32_t)next_number(&at);
    step.row = next_number(&at);
    step.count = step.station == ADAMEM_STATION_REFRESH ? 1 : (uint32_t)next_number(&at);
    return step;
}

START_TEST(every_controller_obeys_its_timings)
{
    const char *path = getenv("ADAMEM_DRAM_LOG");
    FILE *file = fopen(path != NULL ? path : "", "r");
    char line[256];
    ck_assert(file != NULL && fgets(line, sizeof line, file) != NULL);
    while (fgets(line, sizeof line, file) != NULL) {
        struct adamem_step step = step_of(line);
        log_append(&rig.log, &step);
    }
    (void)fclose(file);
    ck_assert_uint_gt(rig.log.count, 0);
    struct adamem_config *config = make_config("");
    struct adamem_dram_desc desc = *rig.parts->dram;
    for (desc.controller = 0; desc.controller < get_number(config, "dram.controllers");
         desc.controller++) {
        dram_must_obey(&desc, &rig.log);
    }
    adamem_config_destroy(config);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, rig_open, rig_close);
    tcase_add_test(tests, every_controller_obeys_its_timings);
}
