/*
 * No key is decoration: doubling it changes how long some workload takes. The test walks the key
 * table, so a new numeric key fails here until a workload depends on it.
 */
#include "rigs/program.h"
#include "rigs/rig.h"

#include <stdio.h>
#include <string.h>

enum { LINE = 128, PAGE = 2 << 20, DATA = 8 };

static const uint64_t heap = UINT64_C(1) << 32;

static struct adamem_operation global(enum adamem_op op, unsigned bytes, unsigned data)
{
    return transfer(op, ADAMEM_SPACE_GLOBAL, bytes, data);
}

static uint64_t warp_number(const struct warp *warp)
{
    return (uint64_t)warp->block * warp->program->warps + warp->index;
}

static void wait_for(struct warp *warp, unsigned data)
{
    emit(warp, compute(ADAMEM_UNIT_FMA, NO_REGISTER, data));
}

/* Everything within the SM, each part waiting for the one before, so that all of it counts. */
static void pipeline(struct warp *warp)
{
    /* A burst longer than the queue holds up the arithmetic behind it. */
    for (int i = 0; i < 20; i++) {
        emit_strided(warp, transfer(ADAMEM_OP_STORE, ADAMEM_SPACE_SHARED, 4, 0), FULL_MASK, 0, 4);
    }
    for (enum adamem_unit unit = 0; unit <= ADAMEM_UNIT_SPECIAL; unit++) {
        for (int i = 0; i < 8; i++) {
            emit(warp, compute(unit, DATA, DATA));
        }
        for (unsigned i = 0; i < 16; i++) {
            emit(warp, reading(compute(unit, 20 + i, 0), 2));
        }
    }
    emit(warp, bare(ADAMEM_UNIT_BARRIER));
    emit_strided(warp, reading(transfer(ADAMEM_OP_LOAD, ADAMEM_SPACE_SHARED, 4, DATA), DATA),
                 FULL_MASK, 0, 128);
    wait_for(warp, DATA);
}

/* Three sources in one register bank, of which the first is read again and again. */
static void conflicts(struct warp *warp)
{
    for (uint8_t i = 0; i < 32; i++) {
        struct adamem_operation fma = compute(ADAMEM_UNIT_FMA, 100 + i, NO_REGISTER);
        const uint8_t sources[] = {(uint8_t)(4 + 6 * (i % 8)), 2, (uint8_t)(52 + 2 * (i % 8))};
        for (size_t place = 0; place < COUNT_OF(sources); place++) {
            fma.operands[place] = (struct adamem_operand){sources[place], 1};
        }
        emit(warp, fma);
    }
}

/* Compiled code: integer multiplies, a taken branch, and a wait until a store has its data. */
static void compiled(struct warp *warp)
{
    const struct adamem_operation code[] = {
        {.unit = ADAMEM_UNIT_IMAD, .pc = 0x100},
        {.unit = ADAMEM_UNIT_IMAD, .pc = 0x110},
        {.unit = ADAMEM_UNIT_CONTROL, .pc = 0x120},
        {.unit = ADAMEM_UNIT_MUFU, .read_scoreboards = 1, .pc = 0x20},
        {.unit = ADAMEM_UNIT_FMA, .pc = 0x30},
        {.unit = ADAMEM_UNIT_FMA, .wait_scoreboards = 1, .pc = 0x40},
    };
    for (size_t i = 0; i < COUNT_OF(code); i++) {
        struct adamem_operation operation = code[i];
        operation.size = sizeof operation;
        operation.flags = ADAMEM_OPERATION_SCHEDULED;
        operation.stall_cycles = 1;
        emit(warp, operation);
    }
}

static void barriers(struct warp *warp)
{
    for (unsigned i = 0; i < 8; i++) {
        emit(warp, bare(ADAMEM_UNIT_BARRIER));
    }
}

static void copy_groups(struct warp *warp)
{
    struct adamem_operation load = global(ADAMEM_OP_LOAD, 4, NO_REGISTER);
    load.flags = ADAMEM_OPERATION_ASYNC;
    for (uint64_t i = 0; i < 30; i++) {
        emit_strided(warp, load, FULL_MASK, heap + i * LINE, 4);
        emit(warp, bare(ADAMEM_UNIT_ASYNC_COMMIT));
    }
}

/* The same for the path to memory, over more pages than the TLB holds. */
static void chain(struct warp *warp)
{
    for (uint64_t i = 0; i < 80; i++) {
        emit_strided(warp, reading(global(ADAMEM_OP_LOAD, 4, DATA), DATA), FULL_MASK,
                     heap + i / 2 % 20 * PAGE + i / 2 * LINE, 4);
    }
    struct adamem_operation atomic = reading(global(ADAMEM_OP_ATOMIC, 4, DATA), DATA);
    emit_strided(warp, atomic, FULL_MASK, heap, 0);
    atomic.cache = ADAMEM_CACHE_FLOAT;
    emit_strided(warp, atomic, FULL_MASK, heap, 0);
    wait_for(warp, DATA);
    for (int i = 0; i < 20; i++) {
        emit_strided(warp, global(ADAMEM_OP_STORE, 4, DATA), 1, heap, 0);
    }
    for (enum adamem_scope scope = 0; scope <= ADAMEM_SCOPE_SYSTEM; scope++) {
        emit(warp, fence(scope));
    }
    emit_strided(warp, global(ADAMEM_OP_STORE, 4, DATA), FULL_MASK, heap, 4);
}

/* Narrow accesses that stay in the SM, as fast as it takes them. */
static void shared_traffic(struct warp *warp)
{
    for (unsigned i = 0; i < 48; i++) {
        emit_strided(warp, transfer(ADAMEM_OP_LOAD, ADAMEM_SPACE_SHARED, 4, DATA + i), FULL_MASK, 0,
                     4);
    }
}

/* Wide loads of a few lines, which hit in L1. */
static void reread(struct warp *warp)
{
    for (unsigned i = 0; i < 32; i++) {
        emit_strided(warp, global(ADAMEM_OP_LOAD, 16, DATA + i % 8 * 4), FULL_MASK, heap, 16);
    }
}

/* All SMs read the same lines from L2, whole or a sector of each. */
static void broadcast(struct warp *warp)
{
    for (unsigned i = 0; i < 8; i++) {
        struct adamem_operation load = global(ADAMEM_OP_LOAD, 16, DATA + 4 * i);
        load.cache = ADAMEM_CACHE_SKIP_L1;
        emit_strided(warp, load, FULL_MASK, heap + (uint64_t)i * 4096, i < 4 ? 16 : LINE);
    }
}

/* Loads and stores of whole lines or single sectors, at random in a few MiB. */
static void scatter(struct warp *warp)
{
    uint64_t state = warp_number(warp);
    for (unsigned i = 0; i < 8; i++) {
        uint64_t lanes[ADAMEM_LANES];
        unsigned together = i % 4 < 2 ? 1 : 8;
        for (unsigned lane = 0; lane < ADAMEM_LANES; lane++) {
            lanes[lane] = lane % together == 0 ? heap + draw(&state, 0, 1 << 15) * LINE
                                               : lanes[lane - 1] + 16;
        }
        enum adamem_op op = (warp->block + i / 6) % 2 == 0 ? ADAMEM_OP_LOAD : ADAMEM_OP_STORE;
        emit_listed(warp, global(op, 16, DATA + 4 * i), FULL_MASK, lanes);
    }
}

static void copy(struct warp *warp)
{
    for (uint64_t i = 0; i < 4; i++) {
        uint64_t offset = (4 * warp_number(warp) + i) * ADAMEM_LANES * 16;
        emit_strided(warp, global(ADAMEM_OP_LOAD, 16, DATA), FULL_MASK, heap + offset, 16);
        emit_strided(warp, global(ADAMEM_OP_STORE, 16, DATA), FULL_MASK, 2 * heap + offset, 16);
    }
}

static void one_load(struct warp *warp)
{
    emit_strided(warp, global(ADAMEM_OP_LOAD, 4, DATA), 1, heap + warp_number(warp) * LINE, 0);
    wait_for(warp, DATA);
}

static void one_store(struct warp *warp)
{
    emit_strided(warp, global(ADAMEM_OP_STORE, 4, DATA), 1, heap + warp_number(warp) * LINE, 0);
}

/* The shared loads start once the crossbar has taken the store's last line. */
static void store_then_shared(struct warp *warp)
{
    emit_strided(warp, global(ADAMEM_OP_STORE, 4, DATA), FULL_MASK, heap, LINE);
    for (int i = 0; i < 48; i++) {
        emit_strided(warp, transfer(ADAMEM_OP_LOAD, ADAMEM_SPACE_SHARED, 4, DATA), 1, 0, 0);
    }
}

/* A small card with a small L2, which a short workload can saturate and overflow. */
#define SMALL "sm.count=16 crossbar.groups=1 l2.slices=4 l2.sets=32 dram.controllers=2 "
/* The preset's deep queues are never the limit while shallower ones stand before them. */
#define SHALLOW                                                                                    \
    SMALL "l1.max_misses=16 l1.max_stores=16 l2.max_misses=32 "                                    \
          "l2.max_write_backs=8 dram.read_entries=8 dram.write_entries=16 dram.write_batch=4 "     \
          "dram.write_wait_ns=50 dram.ccd_long_ns=1 l1.sets=8 l2.store_overhead_cycles=1 "

static const struct workload {
    const char *sections; /* of the keys that it is tried on */
    void (*write)(struct warp *warp);
    uint32_t blocks;
    uint32_t warps;
    uint32_t registers;
    uint32_t shared_bytes;
    const char *settings;
} workloads[] = {
    {"gpu sm lsu shared_memory", pipeline, 1, 1, 0, 4096, SMALL},
    {"sm", barriers, 1, 8, 0, 0, SMALL},
    {"sm", conflicts, 1, 1, 0, 0, SMALL "sm.reuse_operands=0 sm.register_read_cycles=1"},
    {"sm", conflicts, 1, 1, 0, 0, SMALL "sm.reuse_operands=1 sm.register_read_cycles=1"},
    {"sm", compiled, 1, 1, 0, 0, SMALL},
    {"sm", copy_groups, 1, 1, 0, 0, SMALL},
    /* Waiting for a refresh to end would hide a small change. */
    {"memory lsu l1 tlb pages crossbar l2 dram", chain, 1, 1, 0, 0, SMALL "dram.refi_ns=0"},
    {"lsu", shared_traffic, 1, 8, 0, 128, SMALL},
    {"lsu", reread, 1, 8, 0, 0, SMALL},
    {"lsu", reread, 1, 8, 0, 0, SMALL "lsu.bytes_per_cycle=32"},
    {"sm", one_load, 600, 1, 0, 0, SMALL},
    {"sm dispatch", one_load, 200, 8, 0, 0, SMALL},
    {"sm", one_load, 200, 4, 66, 0, SMALL},
    {"sm", one_load, 400, 1, 0, 4928, SMALL},
    {"sm", one_store, 64, 1, 0, 65536, SMALL},
    {"crossbar", store_then_shared, 1, 1, 0, 128, SMALL "crossbar.store_flits_per_cycle=0.1"},
    {"crossbar l2", broadcast, 16, 2, 0, 0, SMALL},
    {"crossbar", broadcast, 16, 2, 0, 0, SMALL "crossbar.group_bytes_per_cycle=32"},
    {"l2", scatter, 2, 4, 0, 0, SMALL "l2.max_misses=4"},
    {"gpu", scatter, 2, 4, 0, 0, SMALL "pages.placement=random"},
    {"lsu", scatter, 2, 4, 0, 0, SMALL "lsu.max_lines=32"},
    {"lsu l1 crossbar l2 dram", scatter, 8, 4, 0, 0, SHALLOW},
    {"l1 crossbar l2 dram", scatter, 16, 8, 0, 0, SMALL},
    {"l1 crossbar l2 dram", copy, 64, 4, 0, 0, SMALL},
    {"dram", copy, 64, 4, 0, 0, SMALL "dram.max_row_hits=2"},
    {"dram", copy, 64, 4, 0, 0, SMALL "dram.ecc=true"},
};

/* Keys that are no rate, size or delay of the simulated hardware. */
static const char *const exempt[] = {
    "map.",              /* parts of the address map, which only hold together */
    "host.",             /* hosts' queues, which kernels do not pass; tested below */
    "dram.capacity_mib", /* it bounds the frames */
    "memory.line_bytes", /* already the most that a request can describe */
};

static enum adamem_status add_time(void *context, const struct adamem_result *result)
{
    *(uint64_t *)context += result->time_ps;
    return ADAMEM_OK;
}

/* Zero if the key cannot be doubled in the workload's configuration. */
static uint64_t time_ps(const struct workload *workload, const char *doubled)
{
    struct adamem_config *config = make_config(workload->settings);
    char value[32] = "";
    if (doubled != NULL) {
        (void)snprintf(value, sizeof value, "%.17g", 2 * get_number(config, doubled));
    }
    uint64_t total_ps = 0;
    struct adamem_gpu *gpu = NULL;
    if ((doubled == NULL || adamem_config_set(config, doubled, value, NULL) == ADAMEM_OK) &&
        adamem_gpu_create(config, &gpu, &rig.error) == ADAMEM_OK) {
        struct program program = {.write = workload->write,
                                  .blocks = workload->blocks,
                                  .warps = workload->warps,
                                  .registers = workload->registers,
                                  .shared_bytes = workload->shared_bytes};
        struct adamem_source source = program_source(&program);
        struct adamem_run_options options = {
            .size = sizeof options, .context = &total_ps, .on_result = add_time};
        must(adamem_run(gpu, &source, &options, &rig.error));
    }
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
    return total_ps;
}

static uint64_t baseline_ps[COUNT_OF(workloads)];

static void time_baselines(void)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        baseline_ps[i] = time_ps(&workloads[i], NULL);
        ck_assert_msg(baseline_ps[i] > 0, "workload %zu: %s", i, rig.error.message);
    }
}

START_TEST(doubling_a_key_moves_some_workload)
{
    const char *key = adamem_key_info_at((size_t)_i)->name;
    char section[32] = "";
    (void)sscanf(key, "%31[^.]", section);
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        bool tried = strstr(workloads[i].sections, section) != NULL;
        uint64_t doubled_ps = tried ? time_ps(&workloads[i], key) : 0;
        if (doubled_ps != 0 && doubled_ps != baseline_ps[i]) {
            return;
        }
    }
    ck_abort_msg("doubling %s changes no workload's time", key);
}
END_TEST

static uint64_t accepted(const struct adamem_config *config, enum adamem_entry entry)
{
    struct adamem_gpu *gpu = NULL;
    must(adamem_gpu_create(config, &gpu, &rig.error));
    struct adamem_access access = {.size = sizeof access, .entry = entry, .bytes = 4};
    uint64_t count = 0;
    while (adamem_gpu_send(gpu, &access, NULL) == ADAMEM_OK) {
        count++;
    }
    adamem_gpu_destroy(gpu);
    return count;
}

START_TEST(doubling_a_hosts_queue_takes_twice_the_accesses)
{
    const char *key = _i == ADAMEM_ENTRY_DRAM ? "host.dram_entries" : "host.entries";
    struct adamem_config *config = make_config("");
    uint64_t before = accepted(config, (enum adamem_entry)_i);
    set_number(config, key, 2 * get_number(config, key));
    ck_assert_uint_gt(before, 0);
    ck_assert_uint_eq(accepted(config, (enum adamem_entry)_i), 2 * before);
    adamem_config_destroy(config);
}
END_TEST

static bool is_exempt(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(exempt); i++) {
        if (strncmp(key, exempt[i], strlen(exempt[i])) == 0) {
            return true;
        }
    }
    return false;
}

void add_tests(TCase *tests)
{
    struct adamem_config *config = NULL;
    if (adamem_config_create(NULL, &config, NULL) != ADAMEM_OK) {
        return;
    }
    const struct adamem_key_info *key = NULL;
    double value = 0;
    for (int i = 0; (key = adamem_key_info_at((size_t)i)) != NULL; i++) {
        if (adamem_config_number(config, key->name, &value) == ADAMEM_OK && !is_exempt(key->name)) {
            tcase_add_loop_test(tests, doubling_a_key_moves_some_workload, i, i + 1);
        }
    }
    adamem_config_destroy(config);
    tcase_add_unchecked_fixture(tests, time_baselines, NULL);
    tcase_add_loop_test(tests, doubling_a_hosts_queue_takes_twice_the_accesses, 0,
                        ADAMEM_ENTRY_DRAM + 1);
}
