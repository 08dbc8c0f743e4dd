/*
 * A plugin with two prefetchers, for l1.prefetcher or l2.prefetcher. docs/configuration.md shows
 * how to use them.
 *
 * "next-line" is Smith's tagged prefetching (1982): a miss, or the first use of a prefetched line,
 * asks for the next line. "stride" is Chen and Baer's reference prediction table (1995): where one
 * instruction moves by the same distance twice running, it asks for lines further along.
 */
#include <adamem/config.h>
#include <adamem/prefetcher.h>

#include <stdlib.h>

/* The next line is seldom in the same L2 slice, so look this far for one that is. */
#define MAX_LINES_AHEAD 256
#define TABLE_ENTRIES 61
#define DEGREE 4

static void next_line(void *context, const struct adamem_prefetch_event *event)
{
    (void)context;
    if (event->op != ADAMEM_OP_LOAD || (event->missed | event->prefetched) == 0) {
        return;
    }
    for (uint64_t ahead = 1; ahead <= MAX_LINES_AHEAD; ahead++) {
        uint64_t address = event->address + ahead * event->line_bytes;
        if (event->prefetch(event, address, UINT32_MAX) != ADAMEM_PREFETCH_ELSEWHERE) {
            return;
        }
    }
}

struct stream {
    uint64_t site;
    uint64_t address;
    uint64_t stride; /* wraps round, so it may stand for a negative one */
};

static void *create_table(void *context)
{
    (void)context;
    return calloc(TABLE_ENTRIES, sizeof(struct stream));
}

static void stride(void *table, const struct adamem_prefetch_event *event)
{
    struct stream *stream = (struct stream *)table + event->site % TABLE_ENTRIES;
    uint64_t distance = event->address - stream->address;
    if (event->op != ADAMEM_OP_LOAD || distance == 0) {
        return;
    }
    bool steady = stream->site == event->site && stream->stride == distance;
    *stream = (struct stream){event->site, event->address, distance};
    for (uint64_t ahead = 1; steady && ahead <= DEGREE; ahead++) {
        (void)event->prefetch(event, event->address + ahead * distance, event->sectors);
    }
}

enum adamem_status adamem_plugin_init(struct adamem_config *config, struct adamem_error *error)
{
    const struct adamem_prefetcher first = {.size = sizeof first, .access = next_line};
    const struct adamem_prefetcher second = {
        .size = sizeof second, .access = stride, .create = create_table, .destroy = free};
    enum adamem_status status = adamem_config_add_prefetcher(config, "next-line", &first, error);
    return status ? status : adamem_config_add_prefetcher(config, "stride", &second, error);
}
