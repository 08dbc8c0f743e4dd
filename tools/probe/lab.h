/*
 * The bench that one experiment runs on: a GPU of its own, and the ways to drive it.
 *
 * The first failure sticks. Later calls do nothing and return zeros, so an experiment reads as a
 * straight sequence of steps and its caller checks `failed` once.
 */
#ifndef PROBE_LAB_H
#define PROBE_LAB_H

#include "tool.h"

#include <adamem/run.h>

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

/* The units that the experiments were written in, whatever geometry the model is given. */
#define LINE_BYTES UINT64_C(128)
#define SECTOR_BYTES UINT64_C(32)
#define PAGE_BYTES (2 * MIB)

/* Where the primary reference's allocation lay, and where a description's first array lies. */
#define BUFFER_ADDRESS UINT64_C(0x200000000)

struct lab {
    const char *card;                    /* the preset to run on, unless there is a `base` */
    const struct adamem_config *base;    /* the user's --config, or NULL */
    const struct tool_config *overrides; /* the user's, which have the last word */
    bool full;                           /* run the large experiments at their whole size */
    bool estimates; /* the launches from here on, as adamem_run --estimate does */
    bool failed;
    struct adamem_error error;
    struct adamem_config *config;
    struct adamem_gpu *gpu;
};

/* ---- The GPU ---- */

/* Applies "KEY=VALUE KEY=VALUE" to the GPUs that lab_start() makes from here on. */
void lab_set(struct lab *lab, const char *assignments);
/* Makes a cold GPU in place of any other. */
void lab_start(struct lab *lab);
void lab_close(struct lab *lab);
/* Records a failure unless `status` is ADAMEM_OK, and returns whether all is still well. */
bool lab_check(struct lab *lab, enum adamem_status status);
#define lab_fail(lab, ...)                                                                         \
    (void)((lab)->failed || lab_check(lab, adm_fail(&(lab)->error, ADAMEM_INVALID, __VA_ARGS__)))

double lab_number(struct lab *lab, const char *key);
double lab_cycles(struct lab *lab, double time_ns);
double lab_counter(struct lab *lab, const char *name);
uint64_t lab_l2_bytes(struct lab *lab);

/* ---- Addresses ---- */

/* Where a virtual address lives, through the page table. */
struct adamem_location lab_locate(struct lab *lab, uint64_t address);

typedef bool lab_match(const struct adamem_location *first, const struct adamem_location *other,
                       const void *context);
/* Lists the first `count` lines from BUFFER_ADDRESS on that match the one there. Free the list. */
uint64_t *lab_find_lines(struct lab *lab, size_t count, lab_match *match, const void *context);
/* Lists `count` addresses a stride apart from BUFFER_ADDRESS, in order or shuffled. */
uint64_t *lab_spaced(size_t count, uint64_t stride, bool shuffled);

/* ---- Single accesses ---- */

/* Loads or stores a range in L2, line by line and without timing. */
void lab_touch(struct lab *lab, enum adamem_op op, uint64_t address, uint64_t bytes);
/* Fills L2 with other memory, as a stream would that reads and writes so many arrays. */
void lab_pollute(struct lab *lab, unsigned reads, unsigned writes);
/* Sends accesses together and waits. Returns the longest time, and each in `times_ns` if given. */
double lab_send(struct lab *lab, const struct adamem_access *accesses, size_t count,
                double *times_ns);
void lab_idle(struct lab *lab, double time_ns);

/* ---- Kernels ---- */

/* The part of a run in which a counter climbs from one value to another. */
struct window {
    const char *counter;
    double from;
    double to;
    double to_ns;  /* result: the time from the launch to `to` */
    double per_ns; /* result: the counter's rate in the window */
};

/* How long a source's kernels took. */
struct times {
    double dram_bytes; /* of the last */
    size_t count;
    double second_ns, previous_ns, last_ns;
};

/* With a `window`, the run stops at the end of it. */
struct times lab_run(struct lab *lab, const struct adamem_source *source, struct window *window);

/* A kernel description, with its parameters as "n=1024 block=256". */
struct launch {
    const char *kernel;
    const char *parameters;
    const char *folder; /* NULL for a file of data/ */
};

struct times lab_launch(struct lab *lab, const struct launch *launch, struct window *window);
/* Loads a description's global arrays into L2, without timing. */
void lab_touch_arrays(struct lab *lab, const struct launch *launch);

#endif
