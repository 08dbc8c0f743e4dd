#include "faulty_heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BLOCKS 65536

/* The linker chooses these names. */
void *real_malloc(size_t bytes) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t bytes) __asm__("__real_calloc");
void *real_realloc(void *block, size_t bytes) __asm__("__real_realloc");
char *real_strdup(const char *text) __asm__("__real_strdup");
char *real_strndup(const char *text, size_t most) __asm__("__real_strndup");
void real_free(void *block) __asm__("__real_free");
void *faulty_malloc(size_t bytes) __asm__("__wrap_malloc");
void *faulty_calloc(size_t count, size_t bytes) __asm__("__wrap_calloc");
void *faulty_realloc(void *block, size_t bytes) __asm__("__wrap_realloc");
char *faulty_strdup(const char *text) __asm__("__wrap_strdup");
char *faulty_strndup(const char *text, size_t most) __asm__("__wrap_strndup");
void faulty_free(void *block) __asm__("__wrap_free");

/* Readers of compressed input have a thread of their own. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t failing; /* 0 while disarmed */
static size_t calls;
static size_t requested_bytes;
static void *blocks[MAX_BLOCKS];
static size_t block_count;

void heap_arm(size_t nth)
{
    failing = nth;
    calls = requested_bytes = block_count = 0;
}

bool heap_disarm(size_t *leaked)
{
    bool was_reached = calls >= failing;
    failing = 0;
    *leaked = block_count;
    return was_reached;
}

size_t heap_requested_bytes(void)
{
    return requested_bytes;
}

static bool fails(size_t bytes)
{
    pthread_mutex_lock(&lock);
    requested_bytes += bytes;
    bool is_due = failing != 0 && ++calls == failing;
    pthread_mutex_unlock(&lock);
    if (is_due) {
        errno = ENOMEM;
    }
    return is_due;
}

static void *track(void *block)
{
    pthread_mutex_lock(&lock);
    if (failing != 0 && block) {
        if (block_count == MAX_BLOCKS) {
            abort();
        }
        blocks[block_count++] = block;
    }
    pthread_mutex_unlock(&lock);
    return block;
}

static void forget(const void *block)
{
    pthread_mutex_lock(&lock);
    for (size_t i = block_count; i-- > 0;) {
        if (blocks[i] == block) {
            blocks[i] = blocks[--block_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

void *faulty_malloc(size_t bytes)
{
    return fails(bytes) ? NULL : track(real_malloc(bytes));
}

void *faulty_calloc(size_t count, size_t bytes)
{
    return fails(count * bytes) ? NULL : track(real_calloc(count, bytes));
}

void *faulty_realloc(void *block, size_t bytes)
{
    if (fails(bytes)) {
        return NULL;
    }
    forget(block);
    return track(real_realloc(block, bytes));
}

char *faulty_strdup(const char *text)
{
    return fails(strlen(text)) ? NULL : track(real_strdup(text));
}

char *faulty_strndup(const char *text, size_t most)
{
    return fails(most) ? NULL : track(real_strndup(text, most));
}

void faulty_free(void *block)
{
    forget(block);
    real_free(block);
}
