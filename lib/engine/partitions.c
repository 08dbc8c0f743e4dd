/* Runs partitions window by window, and carries their mail. */
#include "engine/partitions.h"

#include "engine/host_cache.h"
#include "support/error.h"

enum {
    MOST_THREADS = 32,
    /* A window that runs fewer cycles is over before another thread could help. */
    CYCLES_WORTH_THREADS = 200,
    /* With so many partitions at work, for so many cycles, each pushes the others out of the host's
       caches. */
    CROWD = 8,
    CYCLES_WORTH_WARMING = 24
};

enum adamem_status adm_partitions_init(struct adm_partitions *partitions, uint32_t count,
                                       struct adamem_error *error)
{
    struct adamem_clock *first = NULL;
    ADM_TRY(adamem_clock_create(&first, error));
    struct adm_arena *arena = &first->arena;
    struct adm_partition *all = adm_arena_take(arena, count, sizeof *all);
    *partitions = (struct adm_partitions){.count = count, .next_ps = ADAMEM_NEVER, .window_ps = 1};
    partitions->busy = adm_arena_take(arena, count, sizeof *partitions->busy);
    partitions->due = adm_arena_take(arena, count, sizeof *partitions->due);
    partitions->thread_count = 1;
    partitions->mailbags = adm_arena_take(arena, MOST_THREADS, sizeof *partitions->mailbags);
    for (uint32_t i = 0; !arena->failed && i < adm_min(count, MOST_THREADS); i++) {
        partitions->mailbags[i].mail = adm_arena_take(arena, count, sizeof(struct adm_mail));
        partitions->mailbags[i].receivers = adm_arena_take(arena, count, sizeof(uint32_t));
    }
    for (uint32_t i = 0; i < count; i++) {
        struct adamem_clock *clock = i == 0 ? first : adm_arena_take(arena, 1, sizeof *clock);
        if (arena->failed) {
            adamem_clock_destroy(first);
            return adm_no_memory(error);
        }
        clock->first = first;
        clock->partition = i;
        all[i] = (struct adm_partition){
            .clock = clock, .next_ps = ADAMEM_NEVER, .listed = i == 0 || i == count - 1};
    }
    partitions->all = all;
    return ADAMEM_OK;
}

void adm_partitions_free(struct adm_partitions *partitions)
{
    adamem_clock_destroy(partitions->all != NULL ? partitions->all[0].clock : NULL);
}

static void note_event(struct adm_partitions *partitions, uint32_t index, uint64_t time_ps)
{
    struct adm_partition *partition = &partitions->all[index];
    partition->next_ps = adm_min(partition->next_ps, time_ps);
    if (!partition->listed) {
        partition->listed = true;
        partitions->busy[partitions->busy_count++] = index;
    }
}

void adm_partitions_leave(struct adm_partitions *partitions, const struct adamem_clock *clock)
{
    uint64_t time_ps = adamem_clock_next_event_ps(clock);
    note_event(partitions, clock->partition, time_ps);
    partitions->next_ps = adm_min(partitions->next_ps, time_ps);
}

static void deliver_mail(struct adm_partitions *partitions, struct adm_mailbag *bag)
{
    while (bag->receiver_count != 0) {
        uint32_t receiver = bag->receivers[--bag->receiver_count];
        struct adm_mail *mail = &bag->mail[receiver];
        struct adm_mail *inbox = &partitions->all[receiver].inbox;
        inbox->filled |= mail->filled;
        for (; mail->filled != 0; mail->filled &= mail->filled - 1) {
            uint32_t queue = adm_lowest_bit(mail->filled);
            adm_queue_append(&inbox->queues[queue], mail->queues[queue]);
            mail->queues[queue].head = NULL;
        }
        note_event(partitions, receiver, mail->first_ps);
    }
}

/* Takes a message from each queue in turn, and schedules it. */
static void open_mail(struct adm_mail *inbox)
{
    while (inbox->filled != 0) {
        for (uint32_t left = inbox->filled; left != 0; left &= left - 1) {
            uint32_t queue = adm_lowest_bit(left);
            struct adamem_link *message = adm_queue_pop(&inbox->queues[queue]);
            const struct adm_wire *wire = message->owner;
            inbox->filled ^= (uint32_t)(message->next == NULL) << queue;
            adm_host_prefetch(message->next, sizeof(struct adamem_request));
            if (wire->host_expect != NULL) {
                wire->host_expect(message);
            }
            adm_schedule_ranked(wire->to, message);
        }
    }
}

static void adm_host_warm_up(const struct adm_partition *partition)
{
    const struct adamem_clock *clock = partition->clock;
    for (uint32_t i = 0; i < ADM_MAIL_QUEUES; i++) {
        adm_host_prefetch(partition->inbox.queues[i].head, sizeof(struct adamem_request));
    }
    for (uint32_t i = 0; i < clock->domain_count; i++) {
        const struct adm_domain *domain = clock->domains[i];
        for (uint32_t ahead = 0; ahead < ADM_WHEEL_SLOTS / 2;
             ahead += ADM_HOST_LINE_BYTES / sizeof *domain->slots) {
            adm_host_prefetch(domain->slots[(domain->edge + ahead) % ADM_WHEEL_SLOTS], 1);
        }
    }
    adm_host_prefetch(clock->host_warm.start, clock->host_warm.bytes);
}

/* Runs one partition to the end of the window. */
static void run_partition(void *context, uint32_t index, uint32_t thread)
{
    const struct adm_partitions *partitions = context;
    struct adm_partition *partition = &partitions->all[index];
    if (partitions->busy_count >= CROWD && partition->cycles >= CYCLES_WORTH_WARMING) {
        adm_host_warm_up(partition);
    }
    open_mail(&partition->inbox);
    partition->clock->mailbag = &partitions->mailbags[thread];
    partition->clock->pause_ps = partitions->pause_ps;
    partition->cycles = adm_clock_run(partition->clock, partitions->end_ps);
    partition->next_ps = adamem_clock_next_event_ps(partition->clock);
}

static uint64_t run_if_due(struct adm_partitions *partitions, uint32_t index)
{
    if (partitions->all[index].next_ps > partitions->end_ps) {
        return 0;
    }
    run_partition(partitions, index, 0);
    return partitions->all[index].cycles;
}

void adm_partitions_use_threads(struct adm_partitions *partitions, uint32_t count)
{
    if (partitions->workers != NULL) {
        adm_workers_stop(partitions->workers);
    }
    count = (uint32_t)adm_min(adm_min(count, MOST_THREADS), partitions->count - 2);
    partitions->workers =
        count > 1 ? adm_workers_start(count, partitions->count, run_partition, partitions) : NULL;
    partitions->thread_count = partitions->workers != NULL ? count : 1;
}

static void shuffle(struct adm_partitions *partitions)
{
    for (uint32_t i = 1; i < partitions->busy_count; i++) {
        uint32_t *other = &partitions->busy[adm_mix(partitions->shuffle++) % (i + 1)];
        uint32_t moved = *other;
        *other = partitions->busy[i];
        partitions->busy[i] = moved;
    }
}

/* Which partitions a step runs. */
enum sides { THE_REST = 1, GPCS = 2, BOTH_SIDES = 3 };

/* Runs those that are neither first nor last. */
static uint64_t run_others(struct adm_partitions *partitions, enum sides sides)
{
    if (partitions->shuffle != 0) {
        shuffle(partitions);
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < partitions->busy_count; i++) {
        const struct adm_partition *partition = &partitions->all[partitions->busy[i]];
        partitions->due[count] = partitions->busy[i];
        count += partition->next_ps <= partitions->end_ps &&
                 (sides & (partition->is_gpc ? GPCS : THE_REST)) != 0;
    }
    bool threaded =
        partitions->workers != NULL && count > 1 && partitions->last_cycles >= CYCLES_WORTH_THREADS;
    if (threaded) {
        adm_workers_run(partitions->workers, partitions->due, count, partitions->first_shared);
    }
    partitions->last_cycles = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!threaded) {
            run_partition(partitions, partitions->due[i], 0);
        }
        partitions->last_cycles += partitions->all[partitions->due[i]].cycles;
    }
    return partitions->last_cycles;
}

/* Drops the idle partitions from the list, and returns the earliest event of those that stay. */
static uint64_t keep_busy(struct adm_partitions *partitions)
{
    uint64_t next_ps = ADAMEM_NEVER;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < partitions->busy_count; i++) {
        struct adm_partition *partition = &partitions->all[partitions->busy[i]];
        next_ps = adm_min(next_ps, partition->next_ps);
        partition->listed = partition->next_ps != ADAMEM_NEVER;
        partitions->busy[kept] = partitions->busy[i];
        kept += partition->listed;
    }
    partitions->busy_count = kept;
    return next_ps;
}

/* The side that is behind has the turn. Sets when the other can next send it a message. */
static enum sides choose_side(const struct adm_partitions *partitions, uint64_t *other_ps)
{
    uint64_t gpcs_ps = ADAMEM_NEVER;
    uint64_t rest_ps = partitions->all[0].next_ps;
    for (uint32_t i = 0; i < partitions->busy_count; i++) {
        const struct adm_partition *partition = &partitions->all[partitions->busy[i]];
        gpcs_ps = adm_min(gpcs_ps, partition->is_gpc ? partition->next_ps : ADAMEM_NEVER);
        rest_ps = adm_min(rest_ps, partition->is_gpc ? ADAMEM_NEVER : partition->next_ps);
    }
    *other_ps = adm_min(adm_max(gpcs_ps, rest_ps), partitions->next_ps + partitions->window_ps);
    return gpcs_ps < rest_ps ? GPCS : THE_REST;
}

uint64_t adm_partitions_step(struct adm_partitions *partitions, uint64_t pause_ps, bool lock_step)
{
    if (partitions->next_ps > pause_ps) {
        partitions->now_ps = pause_ps;
        return 0;
    }
    const struct adm_partition *first = &partitions->all[0];
    const struct adm_partition *last = &partitions->all[partitions->count - 1];
    partitions->pause_ps = lock_step ? partitions->next_ps : pause_ps;
    uint64_t first_send_ps = partitions->next_ps;
    enum sides sides =
        partitions->take_turns && !lock_step ? choose_side(partitions, &first_send_ps) : BOTH_SIDES;
    partitions->end_ps = adm_min(first_send_ps + partitions->window_ps - 1, partitions->pause_ps);
    uint64_t cycles = sides & THE_REST ? run_if_due(partitions, 0) : 0;
    if (cycles != 0 && first->clock->stopped) {
        partitions->end_ps = first->clock->now_ps;
    }
    cycles += run_others(partitions, sides);
    for (uint32_t i = 0; i < partitions->thread_count; i++) {
        deliver_mail(partitions, &partitions->mailbags[i]);
    }
    cycles += run_if_due(partitions, partitions->count - 1);
    partitions->next_ps = adm_min(keep_busy(partitions), adm_min(first->next_ps, last->next_ps));
    partitions->now_ps =
        sides == BOTH_SIDES ? partitions->end_ps : adm_min(partitions->end_ps, partitions->next_ps);
    return cycles;
}
