/* The bench on which parts are tested: the default preset's descriptors, a clock and a step log. */
#ifndef ADM_TEST_RIG_H
#define ADM_TEST_RIG_H

#include "harness.h"

#include <adamem/clock.h>
#include <adamem/config.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Parts under test run at this frequency, so that a cycle is a nanosecond. */
#define TEST_MHZ 1000.0
#define NS UINT64_C(1000)

/* Every step that an observer saw. */
struct step_log {
    struct adamem_step *steps;
    size_t count;
    size_t capacity;
};

struct adamem_observer log_observer(struct step_log *log);
void log_append(struct step_log *log, const struct adamem_step *step);
/* By time, keeping the order of equals. */
void log_sort(struct step_log *log);
size_t log_count(const struct step_log *log, enum adamem_station station);
/* The nth step at a station, in the log's order; fails the test if there is none. */
const struct adamem_step *log_nth(const struct step_log *log, enum adamem_station station,
                                  size_t nth);
void log_free(struct step_log *log);

struct rig {
    struct adamem_blueprint *parts;
    struct adamem_clock *clock;
    struct step_log log;
    struct adamem_error error;
};

/* Each test has a process of its own, and so a rig of its own. */
extern struct rig rig;

void rig_open(void);
void rig_close(void);
/* Runs until nothing is left to do, and sorts the log. */
void rig_drain(void);
void rig_advance(uint64_t time_ps);

/* Fails the test, with the message in `rig.error`, unless the status is ADAMEM_OK. */
void must(enum adamem_status status);
/* The default preset with "key=value key=value ..." applied. */
struct adamem_config *make_config(const char *settings);
double get_number(const struct adamem_config *config, const char *key);
void set_number(struct adamem_config *config, const char *key, double value);

/* A seeded generator: the next number from `least` to `most`, and true once in `times`. */
uint64_t draw(uint64_t *state, uint64_t least, uint64_t most);
bool one_in(uint64_t *state, uint64_t times);

#endif
