/*
 * A thread first takes the jobs whose number is its own modulo the count of threads, so that a
 * job's memory stays in one core's cache, and then whatever is left. The caller works too, and
 * never waits for a thread that has not begun a job: on a busy machine it just does more itself.
 */
#include "engine/workers.h"

#include <stddef.h>

#ifdef __wasm__

struct adm_workers *adm_workers_start(uint32_t threads, uint32_t job_count, adm_job *run,
                                      void *context)
{
    (void)threads, (void)job_count, (void)run, (void)context;
    return NULL;
}

void adm_workers_stop(struct adm_workers *workers)
{
    (void)workers;
}

void adm_workers_run(struct adm_workers *workers, const uint32_t *jobs, uint32_t count,
                     uint32_t first_shared)
{
    (void)workers, (void)jobs, (void)count, (void)first_shared;
}

#else

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

/* Waking a thread takes longer than most waits last, so it first looks this many times. */
enum { SPINS = 100000 };

/* A number that threads wait on. */
struct signal {
    atomic_uint value;
    atomic_uint sleepers;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
};

struct worker {
    struct adm_workers *workers;
    pthread_t thread;
};

struct adm_workers {
    adm_job *run;
    void *context;
    uint32_t job_count;
    uint32_t thread_count;
    uint32_t started; /* the caller included */
    atomic_bool *untaken;
    atomic_uint unfinished;
    atomic_bool stopping;
    struct signal begun; /* these two count the lists of jobs */
    struct signal finished;
    struct worker all[];
};

static void raise_signal(struct signal *signal)
{
    signal->value++;
    if (signal->sleepers != 0) {
        (void)pthread_mutex_lock(&signal->mutex);
        (void)pthread_cond_broadcast(&signal->changed);
        (void)pthread_mutex_unlock(&signal->mutex);
    }
}

/* Returns the value, once it is no longer `seen`. */
static unsigned await_signal(struct signal *signal, unsigned seen)
{
    for (int spin = 0; spin < SPINS && signal->value == seen; spin++) {
    }
    if (signal->value == seen) {
        (void)pthread_mutex_lock(&signal->mutex);
        signal->sleepers++;
        while (signal->value == seen) {
            (void)pthread_cond_wait(&signal->changed, &signal->mutex);
        }
        signal->sleepers--;
        (void)pthread_mutex_unlock(&signal->mutex);
    }
    return signal->value;
}

static void try_job(struct adm_workers *workers, uint32_t job, uint32_t thread)
{
    if (workers->untaken[job] && atomic_exchange(&workers->untaken[job], false)) {
        workers->run(workers->context, job, thread);
        if (--workers->unfinished == 0) {
            raise_signal(&workers->finished);
        }
    }
}

static void take_jobs(struct adm_workers *workers, uint32_t thread)
{
    for (uint32_t job = thread; job < workers->job_count; job += workers->thread_count) {
        try_job(workers, job, thread);
    }
    for (uint32_t job = workers->job_count; job-- > 0;) {
        try_job(workers, job, thread);
    }
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct adm_workers *workers = worker->workers;
    for (unsigned seen = 0; !workers->stopping; seen = await_signal(&workers->begun, seen)) {
        take_jobs(workers, (uint32_t)(worker - workers->all));
    }
    return NULL;
}

void adm_workers_run(struct adm_workers *workers, const uint32_t *jobs, uint32_t count,
                     uint32_t first_shared)
{
    unsigned seen = workers->finished.value;
    unsigned shared = 0;
    for (uint32_t i = 0; i < count; i++) {
        shared += jobs[i] >= first_shared;
    }
    workers->unfinished = shared;
    for (uint32_t i = 0; i < count; i++) {
        workers->untaken[jobs[i]] = jobs[i] >= first_shared;
    }
    raise_signal(&workers->begun);
    for (uint32_t i = 0; i < count; i++) {
        if (jobs[i] < first_shared) {
            workers->run(workers->context, jobs[i], 0);
        }
    }
    take_jobs(workers, 0);
    if (shared != 0) {
        (void)await_signal(&workers->finished, seen);
    }
}

struct adm_workers *adm_workers_start(uint32_t threads, uint32_t job_count, adm_job *run,
                                      void *context)
{
    struct adm_workers *workers = malloc(sizeof *workers + threads * sizeof *workers->all);
    if (workers == NULL) {
        return NULL;
    }
    *workers = (struct adm_workers){
        .run = run,
        .context = context,
        .job_count = job_count,
        .thread_count = threads,
        .started = 1,
        .untaken = calloc(job_count, sizeof *workers->untaken),
        .begun = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
        .finished = {.mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER}};
    for (; workers->untaken != NULL && workers->started < threads; workers->started++) {
        struct worker *worker = &workers->all[workers->started];
        worker->workers = workers;
        if (pthread_create(&worker->thread, NULL, work, worker) != 0) {
            break;
        }
    }
    if (workers->started < threads) {
        adm_workers_stop(workers);
        return NULL;
    }
    return workers;
}

void adm_workers_stop(struct adm_workers *workers)
{
    workers->stopping = true;
    raise_signal(&workers->begun);
    for (uint32_t i = 1; i < workers->started; i++) {
        (void)pthread_join(workers->all[i].thread, NULL);
    }
    free((void *)workers->untaken);
    free(workers);
}

#endif
