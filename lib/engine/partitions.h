/*
 * Partitions: groups of parts, each with a clock of its own, that share no state.
 *
 * They meet only through messages, and no message arrives sooner than a window after it was sent.
 * So nothing that one partition does within a window can reach another in the same window. Each
 * runs the window alone, and then they swap their mail:
 *
 *   first partition   |--------|    |--------|
 *   the others        |--------|swap|--------|swap ...     in any order, on any threads
 *   last partition             |----|        |----|
 *
 * Two partitions have a fixed place. The first runs before the others, so that it can end a window
 * early by stopping its clock. The last runs after the swap, so messages to it may take no time;
 * it must send none.
 *
 * While a kernel runs, messages pass only between two sides: the GPCs, and all the rest. The sides
 * can then take turns. Each runs until it is a window ahead of the other, so a turn is two windows
 * long, and a partition's state is brought into the host's caches half as often:
 *
 *   the GPCs          |-----------------|-----------------|
 *   the rest          |--------|-----------------|-----------------|
 */
#ifndef ADM_PARTITIONS_H
#define ADM_PARTITIONS_H

#include "engine/clock.h"
#include "engine/workers.h"

struct adm_partition {
    struct adamem_clock *clock;
    uint64_t next_ps;      /* of its earliest event or message */
    struct adm_mail inbox; /* messages that are not in its wheels yet */
    uint64_t cycles;       /* that it ran in the present window */
    bool is_gpc;
    bool listed; /* in `busy` */
};

struct adm_partitions {
    struct adm_partition *all;
    uint32_t count;
    uint64_t now_ps;
    uint64_t next_ps;   /* of the earliest event anywhere */
    uint64_t window_ps; /* at least 1, and at most what the quickest message takes */
    uint64_t shuffle;   /* if not 0, the seed of a new order in each window */
    bool take_turns;    /* only while no part can stop the first clock within two windows */
    uint32_t *busy;     /* the partitions that have events, but for the first and the last */
    uint32_t busy_count;
    uint32_t *due;   /* those of them that have some in the present window */
    uint64_t end_ps; /* of the present window */
    uint64_t pause_ps;
    uint64_t last_cycles;         /* that the window before ran */
    struct adm_mailbag *mailbags; /* one for each thread */
    uint32_t thread_count;
    struct adm_workers *workers; /* NULL with one thread */
    uint32_t first_shared;       /* partitions before this one stay on the caller's thread */
};

/* Makes at least two. Free them also after a failure; their parts may outlive that. */
enum adamem_status adm_partitions_init(struct adm_partitions *partitions, uint32_t count,
                                       struct adamem_error *error);
void adm_partitions_free(struct adm_partitions *partitions);
/* Starts or stops threads, to have as many as are of use up to `count`, the caller's included. */
void adm_partitions_use_threads(struct adm_partitions *partitions, uint32_t count);

/*
 * Runs the next window that has events, as far as `pause_ps`, or else just goes to that time. In
 * lock step a window is a single instant, so that the caller can react to each event at once.
 * Returns how many cycles ran, summed over the partitions.
 */
uint64_t adm_partitions_step(struct adm_partitions *partitions, uint64_t pause_ps, bool lock_step);

/* Between windows, put these two round any call that may make a part schedule an event. */
static inline void adm_partitions_enter(const struct adm_partitions *partitions,
                                        struct adamem_clock *clock)
{
    clock->now_ps = partitions->now_ps;
}

void adm_partitions_leave(struct adm_partitions *partitions, const struct adamem_clock *clock);

#endif
