/* The default preset against the primary reference, through adamem_run() with a plain source. */
#include "harness.h"

#include <adamem/run.h>

#include <stdlib.h>

#define BASE UINT64_C(0x7f0000000000)
enum { LINE = 128, PAGE = 2 << 20, MIB = 1 << 20, BATCH = 16 };

/* A kernel whose warps each run `length` instructions, which `write` makes one by one. */
struct kernel {
    uint32_t blocks, threads, length;
    struct adamem_instruction (*write)(const struct kernel *, uint64_t warp, uint32_t position);
    uint64_t lines, stride; /* of a chase */
    struct adamem_operation load;
    uint32_t launched, opened;
    double time_ns;
};

struct block {
    uint32_t index;
    uint32_t written[8];
    struct adamem_instruction batch[8][BATCH];
};

static enum adamem_status next_work(void *context, struct adamem_work *work, struct adamem_error *e)
{
    (void)e;
    struct kernel *kernel = context;
    work->block[0] = kernel->threads;
    work->registers = 16;
    return kernel->launched++ == 0 ? ADAMEM_OK : ADAMEM_END;
}

static enum adamem_status open_block(void *context, struct adamem_block *out,
                                     struct adamem_error *e)
{
    (void)e;
    struct kernel *kernel = context;
    if (kernel->opened == kernel->blocks) {
        return ADAMEM_END;
    }
    struct block *block = calloc(1, sizeof *block);
    ck_assert_ptr_nonnull(block);
    block->index = kernel->opened++;
    out->handle = block;
    return ADAMEM_OK;
}

static enum adamem_status next_batch(void *context, void *handle, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *e)
{
    (void)e;
    struct kernel *kernel = context;
    struct block *block = handle;
    uint64_t number = (uint64_t)block->index * (kernel->threads / 32) + warp;
    while (batch->count < BATCH && block->written[warp] < kernel->length) {
        block->batch[warp][batch->count++] = kernel->write(kernel, number, block->written[warp]++);
    }
    batch->instructions = block->batch[warp];
    return ADAMEM_OK;
}

static void close_block(void *context, void *handle)
{
    (void)context;
    free(handle);
}

static enum adamem_status on_result(void *context, const struct adamem_result *result)
{
    ((struct kernel *)context)->time_ns = (double)result->time_ps / 1e3;
    return ADAMEM_OK;
}

static struct adamem_gpu *run(struct kernel *kernel)
{
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    ck_assert_int_eq(adamem_config_create(NULL, &config, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_gpu_create(config, &gpu, NULL), ADAMEM_OK);
    adamem_config_destroy(config);
    struct adamem_source source = {sizeof source,
                                   kernel,
                                   .next_work = next_work,
                                   .open_block = open_block,
                                   .next_batch = next_batch,
                                   .close_block = close_block};
    struct adamem_run_options options = {sizeof options, .context = kernel, .on_result = on_result};
    ck_assert_int_eq(adamem_run(gpu, &source, &options, NULL), ADAMEM_OK);
    return gpu;
}

#define OPERATION(kind, to, count, ...)                                                            \
    {                                                                                              \
        .size = sizeof(struct adamem_operation), .unit = ADAMEM_UNIT_##kind, .destination = (to),  \
        .destination_count = (count), __VA_ARGS__                                                  \
    }

static struct adamem_instruction hop(const struct kernel *kernel, uint64_t warp, uint32_t position)
{
    (void)warp;
    /* A step that shares no factor with the count visits every line, in scattered order. */
    uint64_t line = position * UINT64_C(7919) % kernel->lines;
    return (struct adamem_instruction){&kernel->load, 1, 0, {BASE + line * kernel->stride}};
}

/* The time of one hop, from the difference between two chases. */
static double hop_ns(uint64_t lines, uint64_t stride, uint8_t cache)
{
    enum { HOPS = 20000 };
    double times[2];
    for (uint32_t i = 0; i < 2; i++) {
        struct kernel kernel = {1,
                                32,
                                (i + 1) * HOPS,
                                hop,
                                lines,
                                stride,
                                .load = OPERATION(MEMORY, 2, 2, .source_count = 2,
                                                  .sources = {2, 3}, .bytes = 8, .cache = cache)};
        adamem_gpu_destroy(run(&kernel));
        times[i] = kernel.time_ns;
    }
    return (times[1] - times[0]) / HOPS;
}

START_TEST(an_l1_hit_takes_15_4_ns)
{
    ck_assert_double_eq_tol(hop_ns(64, LINE, 0), 15.4, 15.4 * 0.03);
}
END_TEST

START_TEST(an_l2_hit_takes_127_4_ns)
{
    ck_assert_double_eq_tol(hop_ns(8192, LINE, 0), 127.4, 127.4 * 0.02);
}
END_TEST

START_TEST(a_dram_load_takes_255_4_ns)
{
    ck_assert_double_eq_tol(hop_ns(32 * MIB / LINE, LINE, 0), 255.4, 255.4 * 0.02);
}
END_TEST

START_TEST(a_17th_page_costs_4_4_ns_a_hop)
{
    double extra = hop_ns(17, PAGE, ADAMEM_CACHE_SKIP_L1) - hop_ns(16, PAGE, ADAMEM_CACHE_SKIP_L1);
    ck_assert_double_eq_tol(extra, 4.4, 4.4 * 0.05);
}
END_TEST

static struct adamem_instruction add(const struct kernel *kernel, uint64_t warp, uint32_t position)
{
    (void)kernel;
    static const struct adamem_operation code[] = {
        OPERATION(FMA, 1, 1, .source_count = 0),
        OPERATION(SPECIAL, 6, 1, .source_count = 0),
        OPERATION(SPECIAL, 3, 1, .source_count = 0),
        OPERATION(FMA, 6, 1, .source_count = 2, .sources = {6, 3}),
        OPERATION(ALU, 0, 0, .source_count = 1, .sources = {6}),
        OPERATION(CONTROL, 0, 0, .source_count = 0),
        OPERATION(FMA, 7, 1, .source_count = 0),
        OPERATION(CONTROL, 0, 0, .source_count = 0),
        OPERATION(FMA, 4, 2, .source_count = 2, .sources = {6, 7}),
        OPERATION(FMA, 2, 2, .source_count = 2, .sources = {6, 7}),
        OPERATION(MEMORY, 4, 1, .source_count = 2, .sources = {4, 5}, .bytes = 4, .pc = 1),
        OPERATION(MEMORY, 3, 1, .source_count = 2, .sources = {2, 3}, .bytes = 4, .pc = 2),
        OPERATION(FMA, 6, 2, .source_count = 2, .sources = {6, 7}),
        OPERATION(FMA, 9, 1, .source_count = 2, .sources = {4, 3}),
        OPERATION(MEMORY, 0, 0, .source_count = 3, .sources = {6, 7, 9}, .bytes = 4, .pc = 3,
                  .op = ADAMEM_OP_STORE),
        OPERATION(CONTROL, 0, 0, .source_count = 0),
    };
    uint64_t array = code[position].pc;
    return (struct adamem_instruction){
        &code[position], UINT32_MAX, 4, {BASE + array * 4 * MIB + warp * LINE}};
}

START_TEST(the_vector_add_takes_10_78_us)
{
    struct kernel kernel = {.blocks = 4096, .threads = 256, .length = 16, .write = add};
    struct adamem_gpu *gpu = run(&kernel);
    ck_assert_double_eq_tol(kernel.time_ns, 10780, 1078);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.read_bytes"), 8 * MIB);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.write_bytes"), 0);
    adamem_gpu_destroy(gpu);
}
END_TEST

START_TEST(one_cold_load_is_one_line_one_activate_and_four_columns)
{
    /* The vector add, up to its first load. */
    struct kernel kernel = {.blocks = 1, .threads = 32, .length = 11, .write = add};
    struct adamem_gpu *gpu = run(&kernel);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l1.load_sectors"), 4);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l1.line_requests"), 1);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "tlb.hits") + adamem_gpu_counter(gpu, "tlb.misses"),
                      1);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l2.read_requests"), 1);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.activates"), 1);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.column_reads"), 4);
    adamem_gpu_destroy(gpu);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_l1_hit_takes_15_4_ns);
    tcase_add_test(tests, an_l2_hit_takes_127_4_ns);
    tcase_add_test(tests, a_dram_load_takes_255_4_ns);
    tcase_add_test(tests, a_17th_page_costs_4_4_ns_a_hop);
    tcase_add_test(tests, the_vector_add_takes_10_78_us);
    tcase_add_test(tests, one_cold_load_is_one_line_one_activate_and_four_columns);
}
