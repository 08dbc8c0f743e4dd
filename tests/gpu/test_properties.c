/* What must hold for any workload on any GPU. The loop index seeds both. */
#include "gpu/gpu.h"
#include "random_config.h"
#include "random_workload.h"
#include "rigs/rig.h"

#include <stdlib.h>
#include <string.h>

enum { SEEDS = 150, HOST_ACCESSES = 300, MAX_COUNTERS = 128 };

struct outcome {
    uint64_t time_ps;
    uint64_t latency_digest;
    uint64_t reported[MAX_COUNTERS]; /* summed over the kernels' results */
    uint64_t settled[MAX_COUNTERS];  /* once the last write-back is done */
};

static struct adamem_config *config;
static struct adamem_gpu *gpu;
static struct random_workload workload;
static struct adamem_run_options run_options = {.size = sizeof run_options};

static uint64_t setting(const char *key)
{
    return (uint64_t)get_number(config, key);
}

static uint64_t count(const char *name)
{
    uint64_t value = adamem_gpu_counter(gpu, name);
    ck_assert_msg(value != ADAMEM_NO_COUNTER, "no counter %s", name);
    return value;
}

static void make_gpu(int seed)
{
    config = random_config((uint64_t)seed);
    must(adamem_gpu_create(config, &gpu, &rig.error));
}

static void tear_down(void)
{
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
    log_free(&rig.log);
}

static enum adamem_status add_result(void *context, const struct adamem_result *result)
{
    struct outcome *outcome = context;
    outcome->time_ps += result->time_ps;
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        outcome->reported[i] += result->counters[i];
    }
    for (size_t i = 0; i < result->latency_count; i++) {
        outcome->latency_digest = outcome->latency_digest * 1000003 + result->latencies[i];
    }
    for (size_t i = 0; i < result->site_count; i++) {
        const struct adamem_site *site = result->sites[i];
        outcome->latency_digest =
            outcome->latency_digest * 1000003 + site->latency_ps + site->dram_sectors;
    }
    return ADAMEM_OK;
}

static void settle(struct outcome *outcome)
{
    while (adamem_gpu_next_event_ps(gpu) != ADAMEM_NEVER) {
        must(adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu)));
    }
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        outcome->settled[i] = count(adamem_counter_info_at(i)->name);
    }
}

static struct outcome run_kernels(int seed)
{
    uint64_t slots = setting("sm.sub_partitions") * setting("sm.warp_slots");
    random_workload_init(&workload, (uint64_t)seed, slots < 9 ? (uint32_t)slots : 9,
                         (uint32_t)setting("memory.sector_bytes"));
    struct outcome outcome = {0};
    ck_assert_uint_le(adamem_counter_count(), MAX_COUNTERS);
    struct adamem_source source = program_source(&workload.program);
    struct adamem_run_options options = run_options;
    options.context = &outcome;
    options.on_result = add_result;
    must(adamem_run(gpu, &source, &options, &rig.error));
    ck_assert_uint_eq(workload.program.closed, workload.program.blocks);
    settle(&outcome);
    return outcome;
}

static void check_input_is_counted(void)
{
    const struct program *program = &workload.program;
    ck_assert_uint_eq(count("dispatch.blocks"), program->blocks * program->launches);
    ck_assert_uint_eq(count("sm.warps"), count("dispatch.blocks") * program->warps);
    ck_assert_uint_eq(count("sm.instructions"), program->instructions);
    ck_assert_uint_eq(count("l1.load_requests"), workload.loads.requests);
    ck_assert_uint_eq(count("l1.load_sectors"), workload.loads.sectors);
    ck_assert_uint_eq(count("l1.store_requests"), workload.stores.requests);
    ck_assert_uint_eq(count("l1.store_sectors"), workload.stores.sectors);
    ck_assert_uint_eq(count("l1.atomic_requests"), workload.atomics.requests);
    ck_assert_uint_ge(count("l1.atomic_sectors"), workload.atomics.sectors);
    ck_assert_uint_eq(count("local.load_requests"), workload.local_loads);
    ck_assert_uint_eq(count("local.store_requests"), workload.local_stores);
    ck_assert_uint_eq(count("shared.requests"), workload.shared_requests);
    ck_assert_uint_eq(count("lsu.fences"), workload.fences);
}

static void check_hits_and_misses_add_up(void)
{
    ck_assert_uint_eq(count("l1.load_sector_hits") + count("l1.load_sector_misses"),
                      count("l1.load_sectors"));
    ck_assert_uint_eq(count("local.load_sector_hits") + count("local.load_sector_misses"),
                      count("local.load_sectors"));
    ck_assert_uint_le(count("l1.store_sector_hits"), count("l1.store_sectors"));
    ck_assert_uint_eq(count("tlb.hits") + count("tlb.misses"), count("l1.line_requests"));
    ck_assert_uint_eq(count("l2.read_sector_hits") + count("l2.read_sector_misses"),
                      count("l2.read_sectors"));
}

static void check_what_leaves_the_sms_enters_l2(void)
{
    uint64_t sector_bytes = setting("memory.sector_bytes");
    ck_assert_uint_eq(count("crossbar.requests"), count("l1.line_requests"));
    ck_assert_uint_eq(count("l2.read_requests") + count("l2.write_requests") +
                          count("l2.atomic_requests"),
                      count("crossbar.requests"));
    ck_assert_uint_eq(count("l2.read_sectors"),
                      count("l1.load_sector_misses") + count("local.load_sector_misses"));
    ck_assert_uint_eq(count("l2.write_sectors"),
                      count("l1.store_sectors") + count("local.store_sectors"));
    ck_assert_uint_eq(count("l2.atomic_sectors"), workload.atomics.sectors);
    ck_assert_uint_eq(count("crossbar.request_bytes"),
                      (count("l2.write_sectors") + count("l2.atomic_sectors")) * sector_bytes);
    ck_assert_uint_ge(count("crossbar.response_bytes"), count("l2.read_sectors") * sector_bytes);
    ck_assert_uint_le(count("crossbar.response_bytes"),
                      (count("l2.read_sectors") + count("l2.atomic_sectors")) * sector_bytes);
}

static void check_what_leaves_l2_enters_dram(void)
{
    uint64_t sector_bytes = setting("memory.sector_bytes");
    ck_assert_uint_ge(count("l2.fill_sectors"), count("l2.read_sector_misses"));
    ck_assert_uint_eq(count("dram.column_reads"), count("l2.fill_sectors"));
    ck_assert_uint_eq(count("dram.column_writes"), count("l2.write_back_sectors"));
    ck_assert_uint_le(count("l2.write_back_sectors"),
                      count("l2.write_sectors") + count("l2.atomic_sectors"));
    ck_assert_uint_eq(count("dram.read_bytes"), count("dram.column_reads") * sector_bytes);
    ck_assert_uint_eq(count("dram.write_bytes"), count("dram.column_writes") * sector_bytes);
    ck_assert_uint_le(count("dram.bank_requests"),
                      count("dram.row_hits") + count("dram.activates"));
    ck_assert_uint_eq(count("dram.bank_requests"),
                      count("dram.read_requests") + count("dram.write_requests"));
}

static void check_units_add_up(const struct outcome *outcome)
{
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const struct adamem_counter_info *info = adamem_counter_info_at(i);
        uint64_t sum = 0;
        uint64_t part = 0;
        for (uint32_t unit = 0;
             (part = adamem_gpu_unit_counter(gpu, info->name, unit)) != ADAMEM_NO_COUNTER; unit++) {
            sum += part;
        }
        ck_assert_msg(sum == outcome->settled[i], "the units of %s do not add up", info->name);
        /* Only write-backs outlast a kernel. */
        bool may_grow = strncmp(info->name, "dram.", 5) == 0 || strncmp(info->name, "l2.", 3) == 0;
        ck_assert_msg(may_grow ? outcome->reported[i] <= sum : outcome->reported[i] == sum,
                      "the kernels' shares of %s do not add up", info->name);
    }
}

static void check_same(const struct outcome *first, const struct outcome *second)
{
    ck_assert_uint_eq(first->time_ps, second->time_ps);
    ck_assert_uint_eq(first->latency_digest, second->latency_digest);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        ck_assert_msg(first->reported[i] == second->reported[i] &&
                          first->settled[i] == second->settled[i],
                      "%s differs", adamem_counter_info_at(i)->name);
    }
}

START_TEST(every_run_ends_and_its_counts_balance)
{
    make_gpu(_i);
    struct outcome outcome = run_kernels(_i);
    check_input_is_counted();
    check_hits_and_misses_add_up();
    check_what_leaves_the_sms_enters_l2();
    check_what_leaves_l2_enters_dram();
    check_units_add_up(&outcome);
}
END_TEST

START_TEST(a_second_gpu_and_a_reset_one_give_the_same_run)
{
    make_gpu(_i);
    struct outcome first = run_kernels(_i);
    must(adamem_gpu_reset(gpu, &rig.error));
    struct outcome after_reset = run_kernels(_i);
    check_same(&first, &after_reset);
    tear_down();
    make_gpu(_i);
    struct outcome second = run_kernels(_i);
    check_same(&first, &second);
}
END_TEST

static void ignore_interval(void *context, uint64_t time_ps)
{
    (void)context;
    (void)time_ps;
}

START_TEST(order_window_run_ahead_and_pauses_change_nothing)
{
    make_gpu(_i);
    struct outcome usual = run_kernels(_i);
    uint64_t state = (uint64_t)_i;
    uint32_t most_run_ahead = gpu->max_run_ahead;
    for (int round = 0; round < 3; round++) {
        must(adamem_gpu_reset(gpu, &rig.error));
        struct adm_partitions *partitions = &gpu->machine->partitions;
        partitions->shuffle = draw(&state, 1, UINT32_MAX);
        partitions->window_ps = draw(&state, 1, partitions->window_ps);
        gpu->max_run_ahead = round == 0 ? 0 : (uint32_t)draw(&state, 0, most_run_ahead);
        run_options.on_interval = round == 2 ? ignore_interval : NULL;
        run_options.interval_ps = draw(&state, 5 * NS, 100 * NS);
        struct outcome varied = run_kernels(_i);
        check_same(&usual, &varied);
    }
}
END_TEST

START_TEST(threads_change_nothing)
{
    make_gpu(_i);
    struct outcome alone = run_kernels(_i);
    must(adamem_gpu_reset(gpu, &rig.error));
    run_options.threads = 2 + (uint32_t)_i % 3;
    struct outcome threaded = run_kernels(_i);
    check_same(&alone, &threaded);
}
END_TEST

START_TEST(an_estimate_of_short_work_is_exact)
{
    make_gpu(_i);
    struct outcome exact = run_kernels(_i);
    must(adamem_gpu_reset(gpu, &rig.error));
    run_options.mode = ADAMEM_RUN_ESTIMATE;
    struct outcome estimated = run_kernels(_i);
    check_same(&exact, &estimated);
}
END_TEST

/* Timing changes the order of accesses, and so what hits, but not what is asked for. */
START_TEST(an_untimed_run_takes_no_time_and_its_counts_balance)
{
    make_gpu(_i);
    run_options.mode = ADAMEM_RUN_UNTIMED;
    struct outcome outcome = run_kernels(_i);
    ck_assert_uint_eq(outcome.time_ps, 0);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), 0);
    check_input_is_counted();
    check_hits_and_misses_add_up();
    check_what_leaves_the_sms_enters_l2();
    ck_assert_uint_eq(count("dram.column_reads"), count("l2.fill_sectors"));
    ck_assert_uint_eq(count("dram.column_writes"), count("l2.write_back_sectors"));
}
END_TEST

START_TEST(an_observer_changes_nothing_and_sees_what_is_counted)
{
    make_gpu(_i);
    struct outcome unobserved = run_kernels(_i);
    must(adamem_gpu_reset(gpu, &rig.error));
    struct adamem_observer observer = log_observer(&rig.log);
    adamem_gpu_observe(gpu, &observer);
    struct outcome observed = run_kernels(_i);
    check_same(&unobserved, &observed);
    ck_assert_uint_ge(log_count(&rig.log, ADAMEM_STATION_ISSUE), count("sm.instructions"));
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_TLB), count("l1.line_requests"));
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_CROSSBAR), count("crossbar.requests"));
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_L2), count("crossbar.requests"));
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_ACTIVATE), count("dram.activates"));
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_READ), count("dram.column_reads"));
    ck_assert_uint_eq(log_count(&rig.log, ADAMEM_STATION_WRITE), count("dram.column_writes"));
}
END_TEST

static struct adamem_access random_access(uint64_t tag, uint64_t *state)
{
    struct adamem_access access = {.size = sizeof access, .tag = tag, .bytes = 4};
    access.entry = (enum adamem_entry)draw(state, 0, ADAMEM_ENTRY_DRAM);
    access.op = (enum adamem_op)draw(
        state, 0, access.entry == ADAMEM_ENTRY_DRAM ? ADAMEM_OP_STORE : ADAMEM_OP_FENCE);
    access.sm = (uint32_t)draw(state, 0, setting("sm.count") - 1);
    access.address = 4 * draw(state, 0, 1 << 12);
    if (access.entry == ADAMEM_ENTRY_SM && access.op != ADAMEM_OP_FENCE) {
        access.mask = (uint32_t)draw(state, 1, UINT32_MAX);
        access.stride = INT64_C(4) << draw(state, 0, 6);
    }
    return access;
}

/* Sends bursts at fixed times, and advances between them in steps of at most `step_ps`. */
static void host(uint64_t state, uint64_t step_ps, uint64_t *answer_ps)
{
    struct adamem_access access = random_access(0, &state);
    for (size_t answered = 0; answered < HOST_ACCESSES;) {
        while (access.tag < HOST_ACCESSES && adamem_gpu_can_send(gpu, &access)) {
            must(adamem_gpu_send(gpu, &access, &rig.error));
            access = random_access(access.tag + 1, &state);
        }
        ck_assert_msg(adamem_gpu_next_event_ps(gpu) != ADAMEM_NEVER, "stuck after %zu", answered);
        for (uint64_t end_ps = adamem_gpu_now_ps(gpu) + 500 * NS;
             adamem_gpu_now_ps(gpu) < end_ps;) {
            uint64_t next_ps = adamem_gpu_now_ps(gpu) + step_ps;
            if (adamem_gpu_advance(gpu, next_ps < end_ps ? next_ps : end_ps) != ADAMEM_OK) {
                ck_abort_msg("an advance failed");
            }
        }
        struct adamem_response response = {.size = sizeof response};
        for (; adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response); answered++) {
            ck_assert_uint_eq(answer_ps[response.tag], 0);
            ck_assert_uint_ge(response.time_ps, response.sent_ps);
            answer_ps[response.tag] = response.time_ps + 1;
        }
    }
}

static void check_host_is_answered_alike(int seed)
{
    uint64_t long_steps_ps[HOST_ACCESSES] = {0};
    uint64_t short_steps_ps[HOST_ACCESSES] = {0};
    host((uint64_t)seed, 500 * NS, long_steps_ps);
    must(adamem_gpu_reset(gpu, &rig.error));
    gpu->machine->partitions.shuffle = 1;
    host((uint64_t)seed, 777, short_steps_ps);
    ck_assert_mem_eq(long_steps_ps, short_steps_ps, sizeof long_steps_ps);
}

START_TEST(a_host_gets_each_response_once_however_it_advances)
{
    make_gpu(_i);
    check_host_is_answered_alike(_i);
}
END_TEST

START_TEST(a_host_gets_each_response_once_through_queues_of_one)
{
    config = random_config((uint64_t)_i);
    const char *const keys[] = {"host.entries",
                                "host.dram_entries",
                                "crossbar.input_entries",
                                "crossbar.output_entries",
                                "crossbar.request_cycles",
                                "crossbar.response_cycles"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        set_number(config, keys[i], 1);
    }
    must(adamem_gpu_create(config, &gpu, &rig.error));
    check_host_is_answered_alike(_i);
}
END_TEST

/* Runs until the GPU is idle, and returns how long this access took. */
static uint64_t latency_of(const struct adamem_access *access)
{
    must(adamem_gpu_send(gpu, access, &rig.error));
    settle(&(struct outcome){0});
    struct adamem_response response = {.size = sizeof response};
    ck_assert(adamem_gpu_pop(gpu, access->sm, &response));
    return response.time_ps - response.sent_ps;
}

/* SM 0 loads a line that L2 holds. Just before, the others may ask for it, and miss in their TLBs.
 */
static uint64_t latency_beside_tlb_misses(uint64_t state, bool with_others)
{
    struct adamem_access load = {sizeof load, .address = 128 * draw(&state, 0, 1 << 12), .bytes = 4,
                                 .cache = ADAMEM_CACHE_SKIP_L1};
    must(adamem_gpu_reset(gpu, &rig.error));
    (void)latency_of(&load);
    struct adamem_access other = load;
    for (other.sm = 1; with_others && other.sm < setting("sm.count"); other.sm++) {
        must(adamem_gpu_send(gpu, &other, &rig.error));
    }
    must(adamem_gpu_advance(gpu, adamem_gpu_now_ps(gpu) + draw(&state, 0, 200 * NS)));
    return latency_of(&load);
}

START_TEST(a_tlb_miss_delays_no_other_sm)
{
    config = random_config((uint64_t)_i);
    set_number(config, "sm.count", 2 + _i % 4);
    set_number(config, "crossbar.groups", 1 + _i % 2);
    set_number(config, "tlb.miss_cycles", 20000);
    must(adamem_gpu_create(config, &gpu, &rig.error));
    ck_assert_uint_eq(latency_beside_tlb_misses((uint64_t)_i, true),
                      latency_beside_tlb_misses((uint64_t)_i, false));
}
END_TEST

START_TEST(a_flushed_store_counts_at_the_controller_that_decoding_gives)
{
    make_gpu(_i);
    uint64_t state = (uint64_t)_i;
    const struct adamem_access store = {sizeof store, ADAMEM_ENTRY_CROSSBAR, ADAMEM_OP_STORE,
                                        .address = 128 * draw(&state, 0, 1 << 16), .bytes = 4};
    struct adamem_location location = {.size = sizeof location};
    adamem_gpu_decode(gpu, store.address, &location);
    (void)latency_of(&store);
    adamem_gpu_flush(gpu);
    ck_assert_uint_eq(adamem_gpu_unit_counter(gpu, "dram.write_requests", location.controller), 1);
    ck_assert_uint_eq(count("dram.write_requests"), 1);
}
END_TEST

/* ADAMEM_SEEDS asks for a longer search. */
void add_tests(TCase *tests)
{
    const char *wanted = getenv("ADAMEM_SEEDS");
    int seeds = wanted != NULL ? (int)strtol(wanted, NULL, 10) : SEEDS;
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, every_run_ends_and_its_counts_balance, 0, seeds);
    tcase_add_loop_test(tests, a_second_gpu_and_a_reset_one_give_the_same_run, 0, seeds / 3);
    tcase_add_loop_test(tests, order_window_run_ahead_and_pauses_change_nothing, 0, seeds / 3);
    tcase_add_loop_test(tests, threads_change_nothing, 0, seeds / 5);
    tcase_add_loop_test(tests, an_estimate_of_short_work_is_exact, 0, seeds / 5);
    tcase_add_loop_test(tests, a_tlb_miss_delays_no_other_sm, 0, seeds / 5);
    tcase_add_loop_test(tests, a_flushed_store_counts_at_the_controller_that_decoding_gives, 0,
                        seeds / 5);
    tcase_add_loop_test(tests, an_untimed_run_takes_no_time_and_its_counts_balance, 0, seeds / 3);
    tcase_add_loop_test(tests, a_host_gets_each_response_once_through_queues_of_one, 0, seeds / 10);
    tcase_add_loop_test(tests, an_observer_changes_nothing_and_sees_what_is_counted, 0, seeds / 3);
    tcase_add_loop_test(tests, a_host_gets_each_response_once_however_it_advances, 0, seeds / 3);
}
