#ifdef __linux__
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#elif defined(__APPLE__)
#define _DARWIN_C_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#endif

#include "cli/cores.h"

#include "support/bits.h"
#include "support/scan.h"

#include <sched.h>
#include <stdio.h>
#include <unistd.h>

static uint32_t cores_online(void)
{
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint32_t)online : 1;
}

uint32_t cores_granted(void)
{
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0) {
        return (uint32_t)CPU_COUNT(&cores);
    }
#endif
    return cores_online();
}

/* The load averages would still count the run before this one. The fourth field is the present. */
uint32_t cores_idle(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/loadavg", "r");
    const char *at = file && fgets(line, sizeof line, file) ? line : "";
    for (int field = 0; field < 3; field++) {
        at = adm_skip_word(adm_skip_blanks(at));
    }
    uint32_t running = 0;
    uint32_t others = adm_scan_count(at, &running) && running ? running - 1 : 0;
    if (file) {
        fclose(file);
    }
    return (uint32_t)adm_min(cores_granted(), cores_online() - adm_min(others, cores_online() - 1));
}
