/*
 * A compiled kernel with its arguments: all that stays the same while it runs.
 *
 *   adm_launch_prepare, adm_launch_parameter ..., adm_launch_plan (the last launch first)
 */
#ifndef ADM_SASS_LAUNCH_H
#define ADM_SASS_LAUNCH_H

#include "input/sass/decode/slice.h"
#include "input/sass/execute/memory.h"

/* Generic addresses of shared and local memory, above those of any array. */
#define ADM_SHARED_WINDOW (UINT64_C(0x10001) << 32)
#define ADM_LOCAL_WINDOW (UINT64_C(0x10002) << 32)

/* How far values that are needed travel between warps. */
enum adm_sharing { ADM_SHARING_NONE, ADM_SHARING_BLOCK, ADM_SHARING_GRID };

struct adm_constant_bank {
    const uint8_t *data;
    size_t bytes; /* zeros follow */
    uint8_t *own; /* `data`, once it is the launch's own copy */
};

/* Bytes for a __device__ variable, which it gets when the launch starts. */
struct adm_variable_write {
    uint64_t address;
    const uint8_t *data;
    size_t bytes;
    const struct adm_variable_write *next;
};

struct adm_launch {
    const struct adm_kernel *kernel;
    struct adamem_work *work;
    const char *place; /* "file:line:column", for messages */
    struct adm_constant_bank banks[ADM_CONSTANT_BANKS];
    const struct adm_variable_write *writes;
    uint32_t shared_end; /* of the offsets that the kernel may use */
    uint32_t stack_top;
    struct adm_slice slice;
    enum adm_sharing sharing;
};

/*
 * For a launch with its `kernel`, `work` and `place`, and the work's grid and block. Completes the
 * work but for its ranges. Messages from here name no file.
 */
enum adamem_status adm_launch_prepare(struct adm_launch *launch, uint32_t dynamic_shared_bytes,
                                      struct adm_arena *memory, struct adamem_error *error);
/* These give room for the caller to fill. */
uint8_t *adm_launch_parameter(struct adm_launch *launch, size_t index);
/* For a __constant__ or __device__ variable. NULL without memory, or for any other label. */
uint8_t *adm_launch_variable(struct adm_launch *launch, const struct adm_label *variable,
                             size_t bytes, struct adm_arena *memory);

/*
 * Decides what the launch must execute, given the buffers that later launches want, and marks those
 * that it wants itself. Sets `has_grown` if it marked any. False without memory.
 */
bool adm_launch_plan(struct adm_launch *launch, struct adm_memory *memory, bool *has_grown);

/* Adds a listing's __device__ variables. False without memory. */
bool adm_memory_add_listing(struct adm_memory *memory, const struct adm_listing *listing);

static inline uint64_t adm_launch_constant(const struct adm_launch *launch, uint32_t bank,
                                           uint32_t offset, uint32_t bytes)
{
    const struct adm_constant_bank *from = &launch->banks[bank];
    uint64_t there = offset < from->bytes ? adm_min(from->bytes - offset, bytes) : 0;
    return there ? adm_little_endian(from->data + offset, (size_t)there) : 0;
}

#endif
