/* Kernels written in C, as a source for adamem_run() or a dispatcher. */
#ifndef ADM_TEST_PROGRAM_H
#define ADM_TEST_PROGRAM_H

#include <adamem/run.h>

#define FULL_MASK UINT32_MAX

enum { MAX_OPERATIONS = 512, NO_REGISTER = ADAMEM_REGISTERS };

struct program;

/* A warp whose instructions are being written. */
struct warp {
    struct program *program;
    uint32_t block;
    uint32_t index; /* within the block */
    struct adamem_instruction *instructions;
    uint32_t count;
    uint32_t fetched;
};

struct program {
    void (*write)(struct warp *warp); /* calls emit() for each instruction */
    void *context;
    uint32_t blocks;
    uint32_t warps;    /* of a block */
    uint32_t launches; /* 0 means 1 */
    uint32_t batch;    /* the most instructions in one; 0 gives them all, marked as the last */
    uint32_t registers;
    uint32_t shared_bytes;
    uint32_t max_blocks_per_sm;

    /* Kept by the source. */
    uint32_t launched;
    uint32_t opened;
    uint32_t closed;
    uint32_t most_open;
    uint64_t instructions;
    size_t operation_count;
    struct adamem_operation operations[MAX_OPERATIONS];
};

struct adamem_source program_source(struct program *program);
struct adamem_work program_work(const struct program *program);

/* Operations. A register may be NO_REGISTER. */
struct adamem_operation compute(enum adamem_unit unit, unsigned destination, unsigned source);
struct adamem_operation bare(enum adamem_unit unit);
/* `data` is the first register that a load or atomic writes, or the one that a store reads. */
struct adamem_operation transfer(enum adamem_op op, enum adamem_space space, unsigned bytes,
                                 unsigned data);
struct adamem_operation fence(enum adamem_scope scope);
struct adamem_operation reading(struct adamem_operation operation, unsigned source);

/* An instruction of all lanes and no addresses. */
void emit(struct warp *warp, struct adamem_operation operation);
void emit_strided(struct warp *warp, struct adamem_operation operation, uint32_t mask,
                  uint64_t base, int32_t stride);
void emit_listed(struct warp *warp, struct adamem_operation operation, uint32_t mask,
                 const uint64_t lanes[ADAMEM_LANES]);

#endif
