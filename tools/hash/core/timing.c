/* Telling hits from misses, and finding eviction sets. */
#include "timing.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "support/text.h"

enum {
    SAMPLE_BITS = 3, /* 2 to this many lines are timed for the calibration */
    SAMPLE_REPEATS = 4,
    WALKS_PER_LINE = 16, /* random replacement takes this long to drop all stale lines */
    MAX_WALKS = 256,
    MAX_POOL_BITS = 24,
    MAX_SUSPECTS = 8 * TIMING_MAX_WAYS /* every sector of every way */
};

void timing_say(const struct stopwatch *watch, const char *format, ...)
{
    if (watch->narrate) {
        char step[256];
        struct adm_text text = adm_text_over(step, sizeof step);
        ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
        watch->narrate(watch->listener, step);
    }
}

static uint64_t time_load(struct stopwatch *watch, uint64_t address)
{
    watch->loads++;
    return watch->load(watch->cache, address);
}

/* Once the loads are spent everything hits, so that all searches end. */
bool timing_misses(struct stopwatch *watch, uint64_t address)
{
    return watch->loads < watch->max_loads && time_load(watch, address) > watch->threshold;
}

void timing_attach_mystery(struct stopwatch *watch, struct mystery *mystery,
                           enum mystery_family family)
{
    watch->load = mystery_load;
    watch->cache = mystery;
    watch->unit = "cycles";
    watch->address_bits = mystery->hidden.address_bits;
    if (family == MYSTERY_COURSE) {
        watch->max_loads = MYSTERY_MAX_LOADS;
        watch->is_lru = true;
        timing_say(watch,
                   "Like a student, the search has %d loads, and knows that replacement is LRU.",
                   MYSTERY_MAX_LOADS);
    }
}

enum adamem_status timing_calibrate(struct stopwatch *watch, struct adamem_error *error)
{
    uint64_t cold = UINT64_MAX, warm = 0;
    for (uint64_t i = 0; i < 1 << SAMPLE_BITS; i++) {
        const uint64_t address = i << (watch->address_bits - SAMPLE_BITS);
        uint64_t latency = time_load(watch, address);
        cold = latency < cold ? latency : cold;
        for (int repeat = 0; repeat < SAMPLE_REPEATS; repeat++) {
            latency = time_load(watch, address);
            warm = latency > warm ? latency : warm;
        }
    }
    if (cold <= warm) {
        return adm_fail(error, ADAMEM_INVALID, "a repeated load is no faster than a first one");
    }
    /* Near the hits, as a level further down may answer a miss much faster than a cold load. */
    watch->threshold = warm + (cold - warm) / 8;
    timing_say(watch,
               "A first load takes at least %" PRIu64 " %s, a repeated one at most %" PRIu64
               ". Above %" PRIu64 " counts as a miss.",
               cold, watch->unit, warm, watch->threshold);
    return ADAMEM_OK;
}

static bool walk_misses(struct stopwatch *watch, const uint64_t *addresses, size_t count)
{
    bool missed = false;
    for (size_t i = 0; i < count; i++) {
        missed |= timing_misses(watch, addresses[i]);
    }
    return missed;
}

bool timing_overflows(struct stopwatch *watch, uint64_t extra, const uint64_t *addresses,
                      size_t count)
{
    const size_t walks = watch->is_lru ? 2 : WALKS_PER_LINE * (count + 1);
    for (size_t walk = 0; walk < walks && walk < MAX_WALKS; walk++) {
        const bool missed = timing_misses(watch, extra);
        if (!walk_misses(watch, addresses, count) && !missed) {
            return false;
        }
    }
    return true;
}

/*
 * Loads the target's neighbours, then loads them backwards and keeps those that hit. All of those
 * were in the cache together, so they fit; and going backwards finds them before they are evicted.
 */
static size_t find_residents(struct stopwatch *watch, uint64_t target, uint64_t step_bytes,
                             size_t pool, uint64_t *residents)
{
    size_t count = 0;
    for (size_t i = 1; i < pool; i++) {
        timing_misses(watch, target ^ i * step_bytes);
    }
    for (size_t i = pool - 1; i > 0; i--) {
        if (!timing_misses(watch, target ^ i * step_bytes)) {
            residents[count++] = target ^ i * step_bytes;
        }
    }
    for (int walk = 0; walk < MAX_WALKS && walk_misses(watch, residents, count); walk++) {
    }
    return count;
}

/*
 * Adds the target to lines that fit, so that only its set can miss, and moves what misses to the
 * front. Returns how many of those it takes to overflow that set, or 0 if the set had room.
 */
static size_t find_suspects(struct stopwatch *watch, uint64_t target, uint64_t *lines, size_t count)
{
    size_t suspects = 0;
    for (int walk = 0; walk < MAX_WALKS && suspects <= MAX_SUSPECTS; walk++) {
        bool missed = timing_misses(watch, target);
        missed |= walk_misses(watch, lines, suspects);
        for (size_t i = suspects; i < count; i++) {
            const uint64_t line = lines[i];
            if (timing_misses(watch, line)) {
                lines[i] = lines[suspects];
                lines[suspects++] = line;
                missed = true;
            }
        }
        if (!missed) {
            return 0;
        }
        if (suspects <= MAX_SUSPECTS && timing_overflows(watch, target, lines, suspects)) {
            return suspects;
        }
    }
    return 0;
}

/* Drops each line that the overflow can do without. */
static size_t reduce(struct stopwatch *watch, uint64_t target, uint64_t *lines, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        const uint64_t line = lines[i];
        lines[i] = lines[count - 1];
        lines[count - 1] = line;
        count -= timing_overflows(watch, target, lines, count - 1);
    }
    return count;
}

static int ascending(const void *first, const void *second)
{
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void search_pool(struct stopwatch *watch, uint64_t target, uint32_t step_bytes, size_t pool,
                        uint64_t *lines, struct eviction_set *set)
{
    const size_t residents = find_residents(watch, target, step_bytes, pool, lines);
    const size_t suspects = find_suspects(watch, target, lines, residents);
    const size_t count = reduce(watch, target, lines, suspects);
    if (count == 0 || count > TIMING_MAX_WAYS || watch->loads >= watch->max_loads) {
        return;
    }
    timing_say(watch,
               "Of the %zu addresses around 0x%" PRIx64 ", %" PRIu32
               " bytes apart, %zu stay in the cache together.",
               pool - 1, target, step_bytes, residents);
    timing_say(watch,
               "With 0x%" PRIx64 " added, %zu of them keep missing: they share its set. It takes "
               "%zu to keep the misses going.",
               target, suspects, count);
    qsort(lines, count, sizeof *lines, ascending);
    memcpy(set->items, lines, count * sizeof *lines);
    set->count = (uint32_t)count;
}

enum adamem_status timing_evict(struct stopwatch *watch, uint64_t target, uint32_t step_bytes,
                                struct eviction_set *set, struct adamem_error *error)
{
    target &= ~(uint64_t)(step_bytes - 1);
    set->count = 0;
    for (uint32_t bits = 1; set->count == 0; bits++) {
        if (bits > MAX_POOL_BITS || bits + adm_highest_bit(step_bytes) > watch->address_bits ||
            watch->loads >= watch->max_loads) {
            return adm_fail(error, ADAMEM_INVALID,
                            "found no eviction set for 0x%" PRIx64 " in %" PRIu64 " loads", target,
                            watch->loads);
        }
        uint64_t *lines = calloc((size_t)1 << bits, sizeof *lines);
        if (!lines) {
            return adm_no_memory(error);
        }
        search_pool(watch, target, step_bytes, (size_t)1 << bits, lines, set);
        free(lines);
    }
    return ADAMEM_OK;
}
