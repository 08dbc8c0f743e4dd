/* Instances share nothing: on threads they give what they give alone. CI runs this under TSan. */
#include "harness.h"
#include "traffic.h"

#include <pthread.h>

#define LEVELS (ENTRIES + 1)
#define THREADS (2 * LEVELS)

struct job {
    const struct adamem_config *config; /* one for all threads; NULL to make its own */
    int level;
    uint64_t digest;
};

static void *work(void *context)
{
    struct job *job = context;
    struct adamem_gpu *gpu = job->config ? NULL : small_gpu();
    if (job->config && adamem_gpu_create(job->config, &gpu, NULL) != ADAMEM_OK) {
        return NULL;
    }
    if (job->level < ENTRIES) {
        job->digest = play(gpu, &(struct script){.entry = job->level, .accesses = 5000});
    } else {
        job->digest = run_text(gpu, mixed_kernel, NULL).time_ps;
        job->digest *= counters_digest(gpu);
    }
    adamem_gpu_destroy(gpu);
    return NULL;
}

START_TEST(instances_on_threads_are_independent)
{
    struct adamem_config *config;
    struct job jobs[THREADS];
    pthread_t threads[THREADS];
    ck_assert_int_eq(small_config(&config, NULL), ADAMEM_OK);
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){.config = i < LEVELS ? config : NULL, .level = i % LEVELS};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &jobs[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);
    }
    for (int level = 0; level < LEVELS; level++) {
        struct job alone = {.level = level};
        work(&alone);
        ck_assert_uint_ne(alone.digest, 0);
        ck_assert_uint_eq(jobs[level].digest, alone.digest);
        ck_assert_uint_eq(jobs[LEVELS + level].digest, alone.digest);
    }
    adamem_config_destroy(config);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, instances_on_threads_are_independent);
}
