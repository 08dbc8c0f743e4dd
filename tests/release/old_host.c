/* Fenced structs, and a source of work as a host of release 0.1.0 would write it. */
#include "old_host.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INPUT UINT64_C(0x200000)
#define OUTPUT UINT64_C(0x400000)
#define LINE_BYTES 128

struct adamem_error error;

void *fenced(const void *value, size_t bytes)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    int zeros = open("/dev/zero", O_RDWR);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE, zeros, 0);
    ck_assert(pages != MAP_FAILED && mprotect(pages + page, page, PROT_NONE) == 0);
    close(zeros);
    return memcpy(pages + page - bytes, value, bytes);
}

static const struct adamem_range ranges[] = {
    {.name = "in", .address = INPUT, .bytes = (uint64_t)OLD_LINES * LINE_BYTES},
    {.name = "out", .address = OUTPUT, .bytes = (uint64_t)OLD_LINES * LINE_BYTES},
};

const struct adamem_work old_kernel = {
    .size = sizeof old_kernel,
    .name = "add",
    .grid = {OLD_BLOCKS, 1, 1},
    .block = {OLD_WARPS * ADAMEM_LANES, 1, 1},
    .ranges = ranges,
    .range_count = 2,
};

static struct {
    uint32_t works, blocks, accesses;
    struct adamem_instruction warps[OLD_BLOCKS][OLD_WARPS][3];
} progress;

static enum adamem_status next_work(void *context, struct adamem_work *work,
                                    struct adamem_error *failure)
{
    (void)context;
    (void)failure;
    const struct adamem_work stream = {
        .size = sizeof stream, .kind = ADAMEM_WORK_STREAM, .name = "stream", .max_in_flight = 2};
    *work = progress.works == 0 ? old_kernel : stream;
    return progress.works++ < 2 ? ADAMEM_OK : ADAMEM_END;
}

static enum adamem_status open_block(void *context, struct adamem_block *block,
                                     struct adamem_error *failure)
{
    (void)context;
    (void)failure;
    if (progress.blocks == OLD_BLOCKS) {
        return ADAMEM_END;
    }
    block->index[0] = progress.blocks;
    block->handle = progress.warps[progress.blocks++];
    return ADAMEM_OK;
}

static enum adamem_status next_batch(void *context, void *block, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *failure)
{
    (void)context;
    (void)failure;
    struct adamem_instruction(*warps)[3] = block;
    *batch = (struct adamem_batch){.size = sizeof *batch,
                                   .instruction_size = sizeof(struct adamem_instruction),
                                   .instructions = warps[warp],
                                   .count = 3,
                                   .last = true};
    return ADAMEM_OK;
}

static void close_block(void *context, void *block)
{
    (void)context;
    (void)block;
}

static enum adamem_status next_access(void *context, struct adamem_access *access,
                                      uint64_t *earliest_cycle, struct adamem_error *failure)
{
    (void)context;
    (void)failure;
    *earliest_cycle = 0;
    *access = (struct adamem_access){
        .size = sizeof *access, .address = (uint64_t)progress.accesses * LINE_BYTES, .bytes = 4};
    return progress.accesses++ < OLD_ACCESSES ? ADAMEM_OK : ADAMEM_END;
}

const struct adamem_source *old_source(void)
{
    const struct adamem_operation *load =
        FENCED(struct adamem_operation, .unit = ADAMEM_UNIT_MEMORY, .op = ADAMEM_OP_LOAD,
               .bytes = 4, .destination = 2, .destination_count = 1, .line = 1, .text = "load");
    const struct adamem_operation *add =
        FENCED(struct adamem_operation, .unit = ADAMEM_UNIT_FMA, .destination = 3,
               .destination_count = 1, .source_count = 1, .sources = {2}, .line = 2);
    const struct adamem_operation *store =
        FENCED(struct adamem_operation, .unit = ADAMEM_UNIT_MEMORY, .op = ADAMEM_OP_STORE,
               .bytes = 4, .source_count = 1, .sources = {3}, .line = 3, .text = "store");
    memset(&progress, 0, sizeof progress);
    for (uint64_t line = 0; line < OLD_LINES; line++) {
        struct adamem_instruction *warp = progress.warps[line / OLD_WARPS][line % OLD_WARPS];
        warp[0] = (struct adamem_instruction){load, UINT32_MAX, 4, {INPUT + line * LINE_BYTES}};
        warp[1] = (struct adamem_instruction){add, UINT32_MAX, 0, {0}};
        warp[2] = (struct adamem_instruction){store, UINT32_MAX, 4, {OUTPUT + line * LINE_BYTES}};
    }
    return FENCED(struct adamem_source, .next_work = next_work, .open_block = open_block,
                  .next_batch = next_batch, .close_block = close_block, .next_access = next_access);
}
