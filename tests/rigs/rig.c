#include "rigs/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct rig rig;

void log_append(struct step_log *log, const struct adamem_step *step)
{
    if (log->count == log->capacity) {
        log->capacity = 2 * log->capacity + 64;
        struct adamem_step *steps = realloc(log->steps, log->capacity * sizeof *steps);
        if (steps == NULL) {
            abort();
        }
        log->steps = steps;
    }
    log->steps[log->count++] = *step;
}

static void on_step(void *context, const struct adamem_step *step)
{
    log_append(context, step);
}

struct adamem_observer log_observer(struct step_log *log)
{
    return (struct adamem_observer){
        .size = sizeof(struct adamem_observer), .context = log, .step = on_step};
}

/* Steps come nearly in order, which suits an insertion sort, and that is stable. */
void log_sort(struct step_log *log)
{
    for (size_t i = 1; i < log->count; i++) {
        struct adamem_step step = log->steps[i];
        size_t place = i;
        for (; place > 0 && log->steps[place - 1].time_ps > step.time_ps; place--) {
            log->steps[place] = log->steps[place - 1];
        }
        log->steps[place] = step;
    }
}

size_t log_count(const struct step_log *log, enum adamem_station station)
{
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++) {
        count += log->steps[i].station == station;
    }
    return count;
}

const struct adamem_step *log_nth(const struct step_log *log, enum adamem_station station,
                                  size_t nth)
{
    size_t seen = 0;
    for (size_t i = 0; i < log->count; i++) {
        if (log->steps[i].station == station && seen++ == nth) {
            return &log->steps[i];
        }
    }
    ck_abort_msg("wanted step %zu at \"%s\", of %zu", nth, adamem_station_name(station), seen);
    abort();
}

void log_free(struct step_log *log)
{
    free(log->steps);
    *log = (struct step_log){0};
}

void must(enum adamem_status status)
{
    if (status != ADAMEM_OK) {
        ck_abort_msg("%s: %s", adamem_status_name(status), rig.error.message);
    }
}

struct adamem_config *make_config(const char *settings)
{
    struct adamem_config *config = NULL;
    must(adamem_config_create(NULL, &config, &rig.error));
    char key[64];
    char value[128];
    int length = 0;
    while (sscanf(settings, " %63[^=]=%127s%n", key, value, &length) == 2) {
        must(adamem_config_set(config, key, value, &rig.error));
        settings += length;
    }
    ck_assert_uint_eq(strspn(settings, " "), strlen(settings));
    return config;
}

double get_number(const struct adamem_config *config, const char *key)
{
    double value = 0;
    must(adamem_config_number(config, key, &value));
    return value;
}

void set_number(struct adamem_config *config, const char *key, double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.15g", value);
    must(adamem_config_set(config, key, text, &rig.error));
}

void rig_open(void)
{
    struct adamem_config *config = make_config("");
    must(adamem_blueprint_create(config, &rig.parts, &rig.error));
    adamem_config_destroy(config);
    must(adamem_clock_create(&rig.clock, &rig.error));
    struct adamem_observer observer = log_observer(&rig.log);
    adamem_clock_observe(rig.clock, &observer);
}

void rig_close(void)
{
    adamem_clock_destroy(rig.clock);
    adamem_blueprint_destroy(rig.parts);
    log_free(&rig.log);
    rig = (struct rig){0};
}

void rig_drain(void)
{
    adamem_clock_drain(rig.clock);
    log_sort(&rig.log);
}

void rig_advance(uint64_t time_ps)
{
    must(adamem_clock_advance(rig.clock, time_ps));
}

uint64_t draw(uint64_t *state, uint64_t least, uint64_t most)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint64_t bits = (*state ^ *state >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return least + (bits ^ bits >> 32) % (most - least + 1);
}

bool one_in(uint64_t *state, uint64_t times)
{
    return draw(state, 1, times) == 1;
}
