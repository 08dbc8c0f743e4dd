/*
 * libadamem: the memory path of NVIDIA's Ada GPUs. It carries addresses and times, never data.
 *
 *   ADAMEM_ENTRY_SM       -> load/store unit -> coalescer -> L1 -> TLB
 *   ADAMEM_ENTRY_CROSSBAR -> crossbar -> L2 slices
 *   ADAMEM_ENTRY_DRAM     -> memory controllers -> channels and banks
 *
 * This header is all that a host simulator needs. Call order:
 *
 *   adamem_config_create, adamem_config_set..., adamem_gpu_create
 *   repeat: adamem_gpu_send..., adamem_gpu_advance, adamem_gpu_pop...
 *   adamem_gpu_destroy, adamem_config_destroy
 *
 * Whole kernels run through <adamem/run.h>. Each hardware part has a header of its own.
 *
 * Rules for every header:
 * - Times are picoseconds since the instance was made or reset.
 * - A struct that starts with `size` can grow. Zero it, then set `size` to its sizeof.
 * - An `error` argument may be NULL. It is written only on failure.
 * - Instances share nothing, so each may be used by one thread at a time.
 * - The library never prints or exits. Destroying NULL does nothing.
 */
#ifndef ADAMEM_ADAMEM_H
#define ADAMEM_ADAMEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define ADAMEM_API __attribute__((visibility("default")))
#else
#define ADAMEM_API
#endif

/* The time of an event that will not happen. */
#define ADAMEM_NEVER UINT64_MAX
/* The latest time that a model can be advanced to: 53 days. */
#define ADAMEM_MAX_TIME_PS (UINT64_C(1) << 62)
/* The width of a lane mask, and the length of a list of lane addresses. */
#define ADAMEM_LANES 32
/* Asks adamem_gpu_peek() and adamem_gpu_pop() for the oldest response of any SM. */
#define ADAMEM_ANY_SM UINT32_MAX
/* What a counter look-up returns for a name or a unit that does not exist. */
#define ADAMEM_NO_COUNTER UINT64_MAX

enum adamem_status {
    ADAMEM_OK,
    ADAMEM_END,       /* nothing is left; not a failure */
    ADAMEM_BUSY,      /* no room now; try again after advancing or popping */
    ADAMEM_INVALID,   /* a bad argument, configuration or input; trying again will not help */
    ADAMEM_NO_MEMORY, /* an allocation failed */
    ADAMEM_IO_ERROR,  /* a file could not be read or written */
    ADAMEM_CANCELLED, /* the caller asked to stop */
    ADAMEM_STUCK      /* the model stopped moving; the message says what waits for what */
};

struct adamem_error {
    enum adamem_status status;
    char message[2048]; /* "file:line: cause" where there is a file */
    uint32_t reserved[7];
};

enum adamem_op {
    ADAMEM_OP_LOAD,
    ADAMEM_OP_STORE,
    ADAMEM_OP_ATOMIC,    /* acts at L2 and returns a value */
    ADAMEM_OP_REDUCTION, /* acts at L2 and returns nothing */
    ADAMEM_OP_FENCE
};

/* Cache operators, ORed together. Zero caches at every level. */
enum adamem_cache_flag {
    ADAMEM_CACHE_SKIP_L1 = 1,     /* ld.cg, volatile: .STRONG.GPU, .STRONG.SYS, .BYPASS */
    ADAMEM_CACHE_EVICT_FIRST = 2, /* .EF */
    ADAMEM_CACHE_EVICT_LAST = 4,  /* .EL */
    ADAMEM_CACHE_NO_ALLOCATE = 8, /* .NA: a miss takes no L1 line */
    ADAMEM_CACHE_FLOAT = 8,       /* in an atomic, which takes none anyway: it adds floats */
    ADAMEM_CACHE_FETCH_HALF = 16, /* .LTC64B: an L2 miss fetches the aligned half line */
    ADAMEM_CACHE_FETCH_LINE = 32, /* .LTC128B: an L2 miss fetches the whole line */
    ADAMEM_CACHE_FETCH_PAIR = 64  /* .LTC256B: and the other line of the aligned pair too */
};

enum adamem_space { ADAMEM_SPACE_GLOBAL, ADAMEM_SPACE_SHARED, ADAMEM_SPACE_LOCAL };

/* How far a fence orders. */
enum adamem_scope { ADAMEM_SCOPE_DEVICE, ADAMEM_SCOPE_BLOCK, ADAMEM_SCOPE_SYSTEM };

enum adamem_entry {
    ADAMEM_ENTRY_SM,       /* a warp's access, at virtual addresses */
    ADAMEM_ENTRY_CROSSBAR, /* part of one line, at a physical address, on its way to L2 */
    ADAMEM_ENTRY_DRAM      /* a load or store of part of one line, at a physical address */
};

enum adamem_level {
    ADAMEM_LEVEL_NONE, /* a fence */
    ADAMEM_LEVEL_SHARED,
    ADAMEM_LEVEL_L1,
    ADAMEM_LEVEL_L2,
    ADAMEM_LEVEL_DRAM
};

/*
 * What a host sends. With `mask` zero it touches `bytes` bytes from `address`: up to 4096 at an
 * SM, and within one line at the other entries, where `sectors` may stand in for `bytes`.
 * With a `mask` (SM entry only) each active lane i touches `bytes` bytes, 1 to 16, at `lanes[i]`,
 * or at `address + i * stride` where `lanes` is NULL.
 */
struct adamem_access {
    uint32_t size;
    enum adamem_entry entry;
    enum adamem_op op;
    uint32_t bytes;
    uint64_t address;
    uint64_t tag; /* the host's own; comes back in the response */
    uint32_t sm;  /* who sends it, and where the response waits */
    uint32_t mask;
    int64_t stride;
    const uint64_t *lanes;   /* ADAMEM_LANES addresses, read only during the call */
    uint32_t sectors;        /* bit i: sector i of the line that holds `address` */
    uint32_t cache;          /* enum adamem_cache_flag */
    enum adamem_space space; /* global, or at an SM shared */
    enum adamem_scope scope; /* of a fence at an SM */
    uint64_t site;           /* the PC or source line, for policies and observers */
    /* Bit i: byte i of the line. If not 0 it stands in for `bytes` and `sectors`, as they can. */
    uint64_t byte_mask[2];
};

struct adamem_response {
    uint32_t size;
    enum adamem_level level; /* the deepest level that served any of it */
    uint64_t tag;
    uint64_t time_ps; /* when it was answered */
    uint64_t sent_ps; /* when it was sent */
    uint64_t address;
    enum adamem_op op;
    uint32_t sm;
};

/* Where an address lives. */
struct adamem_location {
    uint32_t size;
    uint32_t l1_set;
    uint32_t slice;
    uint32_t l2_set;
    uint32_t controller;
    uint32_t channel; /* within the controller */
    uint32_t bank;    /* within the channel */
    uint32_t column;  /* in sectors */
    uint64_t row;
};

struct adamem_counter_info {
    uint32_t size;
    const char *name;    /* "l1.load_sectors" */
    const char *unit;    /* "sectors" */
    const char *meaning; /* one line */
    const char *per;     /* what keeps it: "gpu", "sm", "slice", "controller" or "bank" */
    const char *nsight;  /* Nsight Compute's metric, or NULL where it has none */
};

/* The library's version, "major.minor.patch". */
ADAMEM_API const char *adamem_version(void);
/* A word or two for a status. */
ADAMEM_API const char *adamem_status_name(enum adamem_status status);

/* ---- Configuration: keys and values. <adamem/config.h> has the rest. ---- */

struct adamem_config;

/* Starts from a compiled-in preset: "rtx4090" (also for NULL), "l40", "l40s", ... */
ADAMEM_API enum adamem_status
adamem_config_create(const char *preset, struct adamem_config **config, struct adamem_error *error);
/* Starts from a preset's name or, failing that, the YAML file of that path. */
ADAMEM_API enum adamem_status adamem_config_load(const char *name_or_path,
                                                 struct adamem_config **config,
                                                 struct adamem_error *error);
/* Overrides one key, as in ("l1.ways", "8"). A failure changes nothing. */
ADAMEM_API enum adamem_status adamem_config_set(struct adamem_config *config, const char *key,
                                                const char *value, struct adamem_error *error);
/* Reads a numeric key; ADAMEM_INVALID if there is none of that name. */
ADAMEM_API enum adamem_status adamem_config_number(const struct adamem_config *config,
                                                   const char *key, double *value);
ADAMEM_API void adamem_config_destroy(struct adamem_config *config);

/* ---- The whole GPU ---- */

struct adamem_gpu;

/* Validates the configuration and builds a GPU with cold caches. It keeps no pointer to it. */
ADAMEM_API enum adamem_status adamem_gpu_create(const struct adamem_config *config,
                                                struct adamem_gpu **gpu,
                                                struct adamem_error *error);
ADAMEM_API void adamem_gpu_destroy(struct adamem_gpu *gpu);

/*
 * Sends an access, which takes effect at the entry's next clock edge. Each accepted access gets
 * exactly one response: a store when L2 has accepted it (at the controllers, when it is written),
 * a fence when all that its SM sent before at that entry has been answered. What must follow a
 * fence has to wait for its response. ADAMEM_BUSY and ADAMEM_INVALID change nothing. Nothing calls
 * back from inside a send.
 */
ADAMEM_API enum adamem_status adamem_gpu_send(struct adamem_gpu *gpu,
                                              const struct adamem_access *access,
                                              struct adamem_error *error);
/* Whether the next adamem_gpu_send() of this access will be accepted. */
ADAMEM_API bool adamem_gpu_can_send(const struct adamem_gpu *gpu,
                                    const struct adamem_access *access);
/* What that send would return: ADAMEM_BUSY is "not now", and ADAMEM_INVALID "never", with why. */
ADAMEM_API enum adamem_status adamem_gpu_check(const struct adamem_gpu *gpu,
                                               const struct adamem_access *access,
                                               struct adamem_error *error);
/*
 * The free places of one queue of an entry, and the accesses that were sent to it and are not yet
 * popped. `queue` is an SM or, at the controllers, a channel, numbered by controller and then
 * channel. ADAMEM_ANY_SM sums over the entry. Both are 0 for a queue that does not exist.
 */
ADAMEM_API uint64_t adamem_gpu_free_places(const struct adamem_gpu *gpu, enum adamem_entry entry,
                                           uint32_t queue);
ADAMEM_API uint64_t adamem_gpu_outstanding(const struct adamem_gpu *gpu, enum adamem_entry entry,
                                           uint32_t queue);

/*
 * Reads the oldest response that waits for one SM, or for ADAMEM_ANY_SM; false if none does, or if
 * the `size` of `response` is not set. It holds its place in the entry's queue until it is popped.
 * One call with ADAMEM_ANY_SM saves polling each SM.
 */
ADAMEM_API bool adamem_gpu_peek(const struct adamem_gpu *gpu, uint32_t sm,
                                struct adamem_response *response);
ADAMEM_API bool adamem_gpu_pop(struct adamem_gpu *gpu, uint32_t sm,
                               struct adamem_response *response);

/*
 * Runs everything up to and including `time_ps`. One long advance equals many short ones.
 * ADAMEM_INVALID for a time in the past or beyond ADAMEM_MAX_TIME_PS.
 */
ADAMEM_API enum adamem_status adamem_gpu_advance(struct adamem_gpu *gpu, uint64_t time_ps);
ADAMEM_API uint64_t adamem_gpu_now_ps(const struct adamem_gpu *gpu);
/* The time before which nothing will change; ADAMEM_NEVER when the model is idle. */
ADAMEM_API uint64_t adamem_gpu_next_event_ps(const struct adamem_gpu *gpu);

/*
 * Performs an access at once and without timing: the caches and the TLB change as they would for
 * a send, and no counter does. `response` (or NULL) gets the level that served it and, in
 * `time_ps`, the present time plus that level's nominal latency on an idle GPU.
 */
ADAMEM_API enum adamem_status adamem_gpu_touch(struct adamem_gpu *gpu,
                                               const struct adamem_access *access,
                                               struct adamem_response *response,
                                               struct adamem_error *error);

/* Decodes an address, taken as virtual for `l1_set` and as physical for the rest. */
ADAMEM_API void adamem_gpu_decode(const struct adamem_gpu *gpu, uint64_t address,
                                  struct adamem_location *location);
/* The physical address of a virtual one. A new page gets its frame here. */
ADAMEM_API enum adamem_status adamem_gpu_translate(struct adamem_gpu *gpu, uint64_t address,
                                                   uint64_t *physical, struct adamem_error *error);

/*
 * Empties the caches and TLBs, in no time. Dirty sectors count as written to DRAM, and what is in
 * flight is still answered.
 */
ADAMEM_API void adamem_gpu_flush(struct adamem_gpu *gpu);
/* Empties only the L1 caches, as the end of a kernel does. */
ADAMEM_API void adamem_gpu_flush_l1(struct adamem_gpu *gpu);
/* A copy from the host to a virtual range, in no time. It leaves its lines in L2, clean. */
ADAMEM_API enum adamem_status adamem_gpu_copy(struct adamem_gpu *gpu, uint64_t address,
                                              uint64_t bytes, struct adamem_error *error);
/* Returns to the state after adamem_gpu_create(), dropping what is in flight. Observers stay. */
ADAMEM_API enum adamem_status adamem_gpu_reset(struct adamem_gpu *gpu, struct adamem_error *error);
/* Zeroes the counters and changes nothing else. */
ADAMEM_API void adamem_gpu_reset_counters(struct adamem_gpu *gpu);

/* ---- Counters. Names are stable; indices hold for one version of the library. ---- */

ADAMEM_API size_t adamem_counter_count(void);
/* NULL past the last. */
ADAMEM_API const struct adamem_counter_info *adamem_counter_info_at(size_t index);
/* The index of a name, or SIZE_MAX. */
ADAMEM_API size_t adamem_counter_find(const char *name);

/* A counter summed over the GPU, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_gpu_counter(const struct adamem_gpu *gpu, const char *name);
/*
 * A counter of one SM, slice, controller or bank, or ADAMEM_NO_COUNTER past the last. Banks are
 * numbered across the GPU by controller, then channel, then bank.
 */
ADAMEM_API uint64_t adamem_gpu_unit_counter(const struct adamem_gpu *gpu, const char *name,
                                            uint32_t unit);

#ifdef __cplusplus
}
#endif

#endif
