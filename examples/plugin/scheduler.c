/*
 * A plugin with a DRAM scheduler, for dram.scheduler. docs/configuration.md shows how to use it.
 *
 * "busiest-row" serves a bank's open row first, as FR-FCFS does. When it must open another, it does
 * not take the oldest request's, but the row for which most of the oldest few are waiting.
 */
#include <adamem/config.h>
#include <adamem/dram.h>

#define WINDOW 16
/* A request that is this many DRAM clocks older than a rival is no longer passed over for it. */
#define MAX_OVERTAKE_CYCLES 2000

static const struct adamem_dram_entry *pick(void *context, const struct adamem_dram_entry *oldest,
                                            uint64_t open_row, uint32_t streak)
{
    (void)context;
    (void)streak;
    const struct adamem_dram_entry *window[WINDOW];
    size_t count = 0;
    for (const struct adamem_dram_entry *entry = oldest;
         entry != NULL && count < WINDOW &&
         entry->arrival_cycle <= oldest->arrival_cycle + MAX_OVERTAKE_CYCLES;
         entry = entry->next) {
        if (entry->row == open_row) {
            return entry;
        }
        window[count++] = entry;
    }
    const struct adamem_dram_entry *best = oldest;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        size_t alike = 0;
        for (size_t j = i; j < count; j++) {
            alike += window[j]->row == window[i]->row;
        }
        if (alike > most) {
            best = window[i];
            most = alike;
        }
    }
    return best;
}

enum adamem_status adamem_plugin_init(struct adamem_config *config, struct adamem_error *error)
{
    const struct adamem_dram_scheduler scheduler = {.size = sizeof scheduler, .pick = pick};
    return adamem_config_add_scheduler(config, "busiest-row", &scheduler, error);
}
