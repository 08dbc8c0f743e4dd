/*
 * What each host prints for each access, in the order of its sends, for replay.c to check:
 *
 *   timed sent_ps answered_ps entry op sm address bytes mask stride
 */
#ifndef HOSTS_LOG_H
#define HOSTS_LOG_H

#include <adamem/adamem.h>
#include <inttypes.h>
#include <stdio.h>

struct record {
    struct adamem_access access;
    bool timed; /* otherwise it was a touch */
    uint64_t sent_ps;
    uint64_t answered_ps;
};

static inline void print_records(const struct record *records, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct adamem_access *access = &records[i].access;
        printf("%d %" PRIu64 " %" PRIu64 " %d %d %u %" PRIu64 " %u %u %" PRId64 "\n",
               records[i].timed, records[i].sent_ps, records[i].answered_ps, (int)access->entry,
               (int)access->op, access->sm, access->address, access->bytes, access->mask,
               access->stride);
    }
}

/* The default GPU, or NULL after printing why not. */
static inline struct adamem_gpu *create_gpu(void)
{
    struct adamem_error error;
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    if (adamem_config_create(NULL, &config, &error) || adamem_gpu_create(config, &gpu, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    adamem_config_destroy(config);
    return gpu;
}

#endif
