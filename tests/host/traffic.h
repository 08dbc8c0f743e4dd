/* What the tests of the host interface share: a small GPU, accesses for each entry, and kernels. */
#ifndef ADM_TEST_TRAFFIC_H
#define ADM_TEST_TRAFFIC_H

#include <adamem/input.h>

#define ENTRIES (ADAMEM_ENTRY_DRAM + 1)
#define SMALL_SMS 4
#define SMALL_QUEUE 8

/* The default card with SMALL_SMS SMs, host queues of SMALL_QUEUE and an L2 that soon evicts. */
enum adamem_status small_config(struct adamem_config **config, struct adamem_error *error);
/* Ends the program if it fails, so that threads may call it. */
struct adamem_gpu *small_gpu(void);

/* One whole line from SM 0. */
struct adamem_access line_access(enum adamem_entry entry, enum adamem_op op, uint64_t address);
/* Access `number` of an endless mixture of all that the entry takes; its tag is `number`. */
struct adamem_access mixed_access(enum adamem_entry entry, uint64_t number);

/* Runs until the model is idle, and pops nothing. */
void settle(struct adamem_gpu *gpu);
/* Sends an access to an idle GPU and gives its response; `size` is 0 if there was none. */
struct adamem_response round_trip(struct adamem_gpu *gpu, struct adamem_access access);

uint64_t counters_digest(const struct adamem_gpu *gpu);

enum stepping { BY_EVENTS, IN_ONE_LEAP, IN_SHORT_STEPS };

/* A host that offers a burst of accesses at fixed times, and pops only at those times. */
struct script {
    enum adamem_entry entry;
    enum stepping stepping;
    uint32_t accesses;
    bool meddles; /* it also makes every call that should change nothing */
    void (*on_response)(void *context, const struct adamem_response *response);
    void *context;
};

/* A digest of every response, in order, and of the counters. */
uint64_t play(struct adamem_gpu *gpu, const struct script *script);

struct kernel_outcome {
    enum adamem_status status;
    struct adamem_error error;
    uint32_t results;
    uint64_t time_ps; /* summed */
};

/* Reads 64 KiB, writes 64 KiB and makes some atomics. */
extern const char mixed_kernel[];
#define KERNEL_ARRAY UINT64_C(0x200000000)

/* Runs any input that is given as text. `options` may be NULL; its `on_result` is replaced. */
struct kernel_outcome run_text(struct adamem_gpu *gpu, const char *text,
                               const struct adamem_run_options *options);

#endif
