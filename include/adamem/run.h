/*
 * Whole kernels. adamem_run() pulls work from a source and reports each piece when it ends:
 *
 *   next_work                     a kernel, a host copy or a stream of accesses; ADAMEM_END at last
 *     kernel:  open_block         in input order, whenever an SM has room; ADAMEM_END at last
 *                next_batch       for each warp, whenever it has issued its previous batch
 *              close_block        when its warps have exited, and also after a failure
 *     stream:  next_access        whenever the entry has room; ADAMEM_END at last
 *
 * Memory follows the resident warps, not the kernel. <adamem/input.h> makes sources from files.
 */
#ifndef ADAMEM_RUN_H
#define ADAMEM_RUN_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What executes an instruction. */
enum adamem_unit {
    ADAMEM_UNIT_FMA,           /* full-width arithmetic, moves, and anything unknown */
    ADAMEM_UNIT_ALU,           /* the half-width integer and logic pipe */
    ADAMEM_UNIT_FP64,          /* one pipe for the whole SM */
    ADAMEM_UNIT_MUFU,          /* transcendentals and conversions */
    ADAMEM_UNIT_TENSOR,        /* HMMA and its kin */
    ADAMEM_UNIT_SPECIAL,       /* S2R, constants, shuffles, textures: a fixed latency */
    ADAMEM_UNIT_CONTROL,       /* branches, EXIT, NOP, the uniform datapath */
    ADAMEM_UNIT_MEMORY,        /* loads, stores, atomics, reductions and fences */
    ADAMEM_UNIT_BARRIER,       /* waits for the block's live warps */
    ADAMEM_UNIT_ASYNC_COMMIT,  /* LDGDEPBAR: closes a group of asynchronous copies */
    ADAMEM_UNIT_ASYNC_WAIT,    /* DEPBAR: waits until at most `open_groups` groups are open */
    ADAMEM_UNIT_INVALIDATE_L1, /* CCTL.IVALL: drops every line of the SM's L1 */
    ADAMEM_UNIT_IMAD,          /* integer multiplies, which only half of the FMA lanes can do */
    ADAMEM_UNIT_SHUFFLE        /* SHFL, which goes through the load/store unit */
};

enum adamem_operation_flag {
    ADAMEM_OPERATION_ASYNC = 1,     /* LDGSTS: a global load whose data goes to shared memory */
    ADAMEM_OPERATION_UNCOUNTED = 2, /* the second part of an instruction that was already counted */
    ADAMEM_OPERATION_SCHEDULED = 4, /* the compiler's control bits are known, and are filled in */
    ADAMEM_OPERATION_YIELD = 8,     /* the next cycle goes to another warp */
    ADAMEM_OPERATION_ARRIVE = 16    /* BAR.ARV: the warp counts at the barrier, but does not wait */
};

#define ADAMEM_MAX_SOURCES 12
#define ADAMEM_MAX_OPERANDS 4
/* Registers are 0 to 254. Leave the zero register out. */
#define ADAMEM_REGISTERS 255

/* A static instruction, decoded once. It must stay valid and unchanged until its kernel ends. */
struct adamem_operation {
    uint32_t size;
    uint8_t unit;              /* enum adamem_unit */
    uint8_t flags;             /* enum adamem_operation_flag */
    uint8_t destination;       /* the first register written */
    uint8_t destination_count; /* how many: 4 for a 16-byte load, 0 for none */
    uint8_t source_count;
    uint8_t sources[ADAMEM_MAX_SOURCES]; /* each once; both halves of a 64-bit address */
    uint8_t op;                          /* enum adamem_op, for ADAMEM_UNIT_MEMORY */
    uint8_t space;                       /* enum adamem_space */
    uint8_t scope;                       /* enum adamem_scope, for a fence */
    uint8_t cache;                       /* enum adamem_cache_flag */
    uint8_t bytes;                       /* a lane's, 1 to 16 */
    uint16_t open_groups;
    uint32_t line; /* in the source, or 0 */
    uint64_t pc;
    const char *text; /* for reports: the opcode or the statement; may be NULL */

    /*
     * The source operands in the order of the instruction's text, each a run of registers; a count
     * of 0 is a constant, a uniform register or no operand. The reuse cache goes by these places.
     * They are read as well as `sources`, which therefore need not repeat them.
     */
    struct adamem_operand {
        uint8_t first;
        uint8_t count;
    } operands[ADAMEM_MAX_OPERANDS];

    /* With ADAMEM_OPERATION_SCHEDULED. Bit i of a mask of scoreboards is the listing's SBi. */
    uint8_t stall_cycles;      /* until the warp's next instruction */
    uint8_t wait_scoreboards;  /* that must be clear before this issues */
    uint8_t write_scoreboards; /* that it holds until its result is written */
    uint8_t read_scoreboards;  /* that it holds until its sources are read */
    uint8_t reuse;             /* bit i: operand i stays in the reuse cache */

    /* For ADAMEM_UNIT_BARRIER: which of the block's 16, and how many threads; 0 for all. */
    uint8_t barrier;
    uint16_t barrier_threads;

    uint8_t passes; /* through its pipe, an interval each: 2 for IMAD.WIDE. 0 means 1 */
};

/* The `stride` of an instruction whose addresses are listed. */
#define ADAMEM_STRIDE_LIST INT32_MIN

/*
 * One execution of an operation by a warp. Lane i is at `at.base + i * stride`, or at
 * `at.lanes[i]` (of ADAMEM_LANES; inactive ones are ignored). Shared addresses are offsets in the
 * block's memory and local ones in the thread's. The batch carries this struct's size.
 */
struct adamem_instruction {
    const struct adamem_operation *operation;
    uint32_t mask; /* active lanes; none where all are predicated off */
    int32_t stride;
    union {
        uint64_t base;
        const uint64_t *lanes;
    } at;
};

/* A warp's next instructions, valid until that warp's next batch or the block's close. */
struct adamem_batch {
    uint32_t size;
    uint32_t instruction_size; /* sizeof(struct adamem_instruction) */
    const struct adamem_instruction *instructions;
    uint32_t count; /* 0 ends the warp */
    bool last;      /* the warp ends after these, which saves a call */
};

/* A named array, for the report. */
struct adamem_range {
    const char *name;
    uint64_t address;
    uint64_t bytes;
    enum adamem_space space; /* global or shared */
    uint32_t reserved[3];
};

enum adamem_work_kind { ADAMEM_WORK_KERNEL, ADAMEM_WORK_COPY, ADAMEM_WORK_STREAM };

enum adamem_work_flag {
    /*
     * `next_batch` may be called for different blocks on different threads at once, but not during
     * the source's other calls. Every page that the kernel uses is in a range, or is announced.
     */
    ADAMEM_WORK_CONCURRENT = 1,
    /* Later addresses depend on what its warps compute, so an estimate must pull all of them. */
    ADAMEM_WORK_NEEDED_WHOLE = 2
};

struct adamem_page_table;

/* One piece of work. What it points to stays valid until the next call of `next_work`. */
struct adamem_work {
    uint32_t size;
    enum adamem_work_kind kind;
    const char *name;

    /* A kernel. A block with more registers or shared memory than an SM runs alone, with a warning.
     */
    uint32_t grid[3]; /* for reports: the kernel ends when `open_block` says so */
    uint32_t block[3];
    uint32_t registers;         /* a thread's; 0 if unknown */
    uint32_t shared_bytes;      /* a block's */
    uint32_t max_blocks_per_sm; /* a further limit on residency; 0 for none */

    /* A stream. Its addresses are virtual at every entry, and may cross lines. */
    uint32_t max_in_flight; /* 0: as many as the entry takes */

    /* A copy from the host. */
    uint64_t address;
    uint64_t bytes;

    /* Arrays. The pages of the global ones get their frames, in this order, before it starts. */
    const struct adamem_range *ranges;
    size_t range_count;

    /* If not 0, a stream is so many side by side, whose accesses `next_stream_access` gives. */
    uint32_t stream_count;
    uint32_t flags;     /* enum adamem_work_flag */
    bool stream_cycles; /* `next_stream_access` gives cycles of the entry's clock, not ps */
    /* Set by the caller, as a block's is. Streams side by side announce their pages here. */
    struct adamem_page_table *pages;
};

struct adamem_block {
    uint32_t size;
    uint32_t
        index[3]; /* in the grid; set by the source for its callers. The model does not need it */
    void *handle; /* set by the source; comes back in `next_batch` and `close_block` */
    /*
     * Set by the caller; may be NULL. So that frames follow the input's order and not simulated
     * time, `open_block` passes the block's global addresses that no range covers to
     * adamem_page_table_map(). Pages that nobody announced get their frames when first used.
     */
    struct adamem_page_table *pages;
    uint64_t instructions; /* set by a source that knows about how many its warps have in all */
    /* Set by a caller that will close it without taking a batch. The source need not read it. */
    bool skip;
};

/*
 * Each function gets a zeroed struct to fill, and an `error` that is never NULL. Any status but
 * ADAMEM_OK and ADAMEM_END ends the run. Functions for work that a source never gives may be NULL.
 */
struct adamem_source {
    uint32_t size;
    void *context;
    enum adamem_status (*next_work)(void *context, struct adamem_work *work,
                                    struct adamem_error *error);
    enum adamem_status (*open_block)(void *context, struct adamem_block *block,
                                     struct adamem_error *error);
    enum adamem_status (*next_batch)(void *context, void *block, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *error);
    void (*close_block)(void *context, void *block);
    /*
     * `earliest_cycle` counts the entry's clock from the stream's start; 0 sends at once. An
     * access's `lanes` must stay valid until the next call.
     */
    enum adamem_status (*next_access)(void *context, struct adamem_access *access,
                                      uint64_t *earliest_cycle, struct adamem_error *error);
    /*
     * May be NULL. Writes "file:line" of what was handed over last, which adamem_run() puts before
     * the errors that it finds in it.
     */
    void (*locate)(void *context, char *text, size_t capacity);
    /*
     * As `next_access`, for one of a work's `stream_count` streams, each of which ends by itself.
     * One that waits does not hold up the others. `earliest_ps` counts from the work's start.
     */
    enum adamem_status (*next_stream_access)(void *context, uint32_t stream,
                                             struct adamem_access *access, uint64_t *earliest_ps,
                                             struct adamem_error *error);
    /* May be NULL. The run has failed or was cancelled, and has lost work that it was given. */
    void (*abandon)(void *context);
};

/* The accesses of one source line (or PC, where there is no line) of one kind to one array. */
struct adamem_site {
    uint32_t size;
    uint32_t line;
    uint64_t pc;
    const char *text;  /* never NULL */
    const char *array; /* the range that holds the first active lane's address, or NULL */
    enum adamem_op op;
    enum adamem_space space;
    uint64_t requests;   /* warp instructions with an active lane */
    uint64_t bytes;      /* the distinct bytes of each, summed; in shared memory, every lane's */
    uint64_t sectors;    /* not for shared memory */
    uint64_t wavefronts; /* of the tag stage, or of shared memory */
    uint64_t ideal_wavefronts; /* without shared memory's bank conflicts */
    uint64_t l2_sectors;       /* that went on to L2 */
    uint64_t dram_sectors;     /* that L2 then had to read */
    uint64_t latency_ps;       /* from issue to answer, summed */
    /* Issue cycles that a line's arithmetic lost. It is a site of its own, with no `requests`. */
    uint64_t register_conflict_cycles;
};

/* How busy one kind of hardware was. */
struct adamem_resource {
    uint32_t size;
    const char *name;       /* "dram.bus" */
    const char *meaning;    /* "DRAM data buses" */
    const char *assumption; /* the unmeasured mechanism that this figure rests on, or NULL */
    double share;           /* of the time after the launch overhead, mean over its instances */
    double busiest_share;   /* of the busiest instance */
};

/* What one kernel or stream did. Valid only during the call of `on_result`. */
struct adamem_result {
    uint32_t size;
    uint32_t blocks_per_sm; /* the most that fit */
    const struct adamem_work *work;
    uint64_t start_ps;
    uint64_t time_ps; /* from launch until every warp has exited and every store is acknowledged */
    uint64_t cycles;  /* the same in SM cycles */
    uint64_t overhead_ps;        /* the launch overhead, which is part of `time_ps` */
    const char *occupancy_limit; /* "threads", "blocks", "registers", "shared memory", "launch" */
    uint64_t carveout_bytes;     /* that shared memory took from L1 */
    const uint64_t *counters;    /* adamem_counter_count() of them, for this work alone */
    const uint64_t *latencies;   /* loads and atomics past shared memory, by latency bucket */
    size_t latency_count;
    const struct adamem_site *const *sites; /* by line, then PC */
    size_t site_count;
    const struct adamem_resource *const *resources;
    size_t resource_count;
    /*
     * The share of its instructions, or a stream's accesses, that was timed: 1 in an exact run, and
     * 0 in an untimed one, whose times are 0. An estimate scales every figure from its sample.
     */
    double timed_share;
    double time_error; /* of an estimate, as a share of `time_ps` */
};

/* Bucket i of `latencies` starts here and ends where bucket i + 1 starts, about 3 % later. */
ADAMEM_API uint64_t adamem_latency_bucket_ps(size_t bucket);

enum adamem_run_mode {
    ADAMEM_RUN_EXACT,
    ADAMEM_RUN_ESTIMATE, /* times a sample of the work, and skips the rest or only warms with it */
    ADAMEM_RUN_UNTIMED   /* runs the caches and TLBs alone, and counts */
};

/* Every field may be zero. Callbacks may read the GPU's time and counters, and nothing else. */
struct adamem_run_options {
    uint32_t size;
    bool copies_fill_l2; /* otherwise a host copy only gives its pages their frames */
    void *context;
    /* Anything but ADAMEM_OK ends the run with that status. */
    enum adamem_status (*on_result)(void *context, const struct adamem_result *result);
    /* Called every few milliseconds of real time; false cancels the run. */
    bool (*keep_going)(void *context);
    /* `kind` is a short fixed word, by which to count repeats. */
    void (*on_warning)(void *context, const char *kind, const char *message);
    /* Called whenever simulated time reaches a multiple of `interval_ps`. */
    void (*on_interval)(void *context, uint64_t time_ps);
    uint64_t interval_ps;
    /* More arrays for the report, after each work's own. They map no pages. */
    const struct adamem_range *ranges;
    size_t range_count;
    enum adamem_run_mode mode;
    /*
     * The most threads that may simulate a kernel, the caller's included; 0 starts none. The result
     * does not depend on it. A GPU with an observer, or with a plugin, uses one.
     */
    uint32_t threads;
    /*
     * Called before each piece of work, copies too, once its pages have their frames. Of `result`,
     * only `work`, `start_ps` and `carveout_bytes` are set.
     */
    void (*on_start)(void *context, const struct adamem_result *result);
};

/*
 * Runs a source to its end. L1 is dropped between kernels, and L2 stays warm, also from one call
 * to the next. `options` may be NULL. ADAMEM_BUSY while host accesses are in flight or unpopped.
 * After a failure its counters can be read, and it must be reset before further use.
 */
ADAMEM_API enum adamem_status adamem_run(struct adamem_gpu *gpu, const struct adamem_source *source,
                                         const struct adamem_run_options *options,
                                         struct adamem_error *error);

#ifdef __cplusplus
}
#endif

#endif
