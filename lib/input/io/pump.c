/* A thread that decompresses ahead of the reader. */
#include "input/io/pump.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define SLOTS 16

struct slot {
    size_t bytes;
    uint64_t offset;
    enum adamem_status status;
    unsigned char data[ADM_CHUNK_BYTES];
};

struct adm_pump {
    struct adm_codec *codec;
    /* The caller's, which only the caller's thread may ask. */
    bool (*keep_going)(void *context);
    void *context;

    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t written; /* these three are under the lock */
    uint64_t taken;
    bool stopping;

    struct adamem_error error; /* of the last slot, if it failed */
    struct slot slots[SLOTS];
};

static bool is_wanted(void *context)
{
    struct adm_pump *pump = context;
    pthread_mutex_lock(&pump->lock);
    bool wanted = !pump->stopping;
    pthread_mutex_unlock(&pump->lock);
    return wanted;
}

static void *work(void *context)
{
    struct adm_pump *pump = context;
    pthread_mutex_lock(&pump->lock);
    for (bool more = true; more && !pump->stopping;) {
        if (pump->written - pump->taken == SLOTS) {
            pthread_cond_wait(&pump->changed, &pump->lock);
            continue;
        }
        struct slot *slot = &pump->slots[pump->written % SLOTS];
        pthread_mutex_unlock(&pump->lock);
        slot->status =
            adm_codec_read(pump->codec, slot->data, ADM_CHUNK_BYTES, &slot->bytes, &pump->error);
        slot->offset = adm_codec_offset(pump->codec);
        more = slot->status == ADAMEM_OK && slot->bytes == ADM_CHUNK_BYTES;
        pthread_mutex_lock(&pump->lock);
        pump->written++;
        pthread_cond_signal(&pump->changed);
    }
    pthread_mutex_unlock(&pump->lock);
    return NULL;
}

/* The host's signal handlers should run on the host's threads. */
static bool spawn(struct adm_pump *pump)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&pump->thread, NULL, work, pump) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

struct adm_pump *adm_pump_start(struct adm_codec *codec, struct adm_file *file)
{
    struct adm_pump *pump = calloc(1, sizeof *pump);
    if (!pump) {
        return NULL;
    }
    pump->codec = codec;
    pump->keep_going = file->keep_going;
    pump->context = file->context;
    file->keep_going = is_wanted;
    file->context = pump;
    if (pthread_mutex_init(&pump->lock, NULL) == 0) {
        if (pthread_cond_init(&pump->changed, NULL) == 0) {
            if (spawn(pump)) {
                return pump;
            }
            pthread_cond_destroy(&pump->changed);
        }
        pthread_mutex_destroy(&pump->lock);
    }
    file->keep_going = pump->keep_going;
    file->context = pump->context;
    free(pump);
    return NULL;
}

void adm_pump_stop(struct adm_pump *pump)
{
    if (!pump) {
        return;
    }
    pthread_mutex_lock(&pump->lock);
    pump->stopping = true;
    pthread_cond_signal(&pump->changed);
    pthread_mutex_unlock(&pump->lock);
    pthread_join(pump->thread, NULL);
    pthread_cond_destroy(&pump->changed);
    pthread_mutex_destroy(&pump->lock);
    free(pump);
}

/* Waits for a chunk, but for a tenth of a second at most. */
static bool await_chunk(struct adm_pump *pump)
{
    pthread_mutex_lock(&pump->lock);
    if (pump->written == pump->taken) {
        const long second_ns = 1000000000;
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += second_ns / 10;
        until.tv_sec += until.tv_nsec / second_ns;
        until.tv_nsec %= second_ns;
        (void)pthread_cond_timedwait(&pump->changed, &pump->lock, &until);
    }
    bool ready = pump->written != pump->taken;
    pthread_mutex_unlock(&pump->lock);
    return ready;
}

enum adamem_status adm_pump_read(struct adm_pump *pump, void *buffer, size_t *got, uint64_t *offset,
                                 struct adamem_error *error)
{
    *got = 0;
    while (!await_chunk(pump)) {
        if (pump->keep_going && !pump->keep_going(pump->context)) {
            return adm_fail(error, ADAMEM_CANCELLED, "cancelled");
        }
    }
    const struct slot *slot = &pump->slots[pump->taken % SLOTS];
    memcpy(buffer, slot->data, slot->bytes);
    *got = slot->bytes;
    *offset = slot->offset;
    enum adamem_status status = slot->status;
    if (status != ADAMEM_OK) {
        *error = pump->error;
    }
    pthread_mutex_lock(&pump->lock);
    pump->taken++;
    /* Waking the thread for each slot would cost a system call a chunk. */
    if (pump->written - pump->taken == SLOTS / 2) {
        pthread_cond_signal(&pump->changed);
    }
    pthread_mutex_unlock(&pump->lock);
    return status;
}
