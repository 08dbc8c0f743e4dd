/*
 * Touches, decoding, flushes, resets and counters, at all four levels. `_i` is an entry, or KERNEL
 * for adamem_run().
 */
#include "harness.h"
#include "traffic.h"

#include <adamem/observer.h>
#include <stdio.h>
#include <string.h>

#define KERNEL ENTRIES
#define LEVELS (ENTRIES + 1)
#define LINE (KERNEL_ARRAY + 0x12380)

/* Loads or stores one line at that level, and runs until the model is idle. */
static void access_line(struct adamem_gpu *gpu, int level, enum adamem_op op, uint64_t address)
{
    if (level != KERNEL) {
        ck_assert_uint_ne(round_trip(gpu, line_access(level, op, address)).size, 0);
        return;
    }
    char text[256];
    (void)snprintf(
        text, sizeof text,
        "adamem-kernel 1\nint a[32] at(%llu)\nlaunch k grid(1) block(32) { a[laneId]%s }",
        (unsigned long long)address, op == ADAMEM_OP_STORE ? " = 0" : "");
    ck_assert_int_eq(run_text(gpu, text, NULL).status, ADAMEM_OK);
    settle(gpu);
}

/* A digest of the times and counters of a heavy load at that level. */
static uint64_t work(struct adamem_gpu *gpu, int level)
{
    if (level != KERNEL) {
        return play(gpu, &(struct script){.entry = level, .accesses = 1000});
    }
    struct kernel_outcome outcome = run_text(gpu, mixed_kernel, NULL);
    ck_assert_int_eq(outcome.status, ADAMEM_OK);
    settle(gpu);
    return outcome.time_ps + counters_digest(gpu);
}

START_TEST(a_touch_warms_the_caches_at_once_and_uncounted)
{
    struct adamem_gpu *gpu = small_gpu();
    uint64_t untouched = counters_digest(gpu);
    struct adamem_access load =
        line_access(_i == KERNEL ? ADAMEM_ENTRY_CROSSBAR : _i, ADAMEM_OP_LOAD, LINE);
    struct adamem_response response = {.size = sizeof response};
    ck_assert_int_eq(adamem_gpu_touch(gpu, &load, &response, NULL), ADAMEM_OK);
    ck_assert_int_eq(response.level, ADAMEM_LEVEL_DRAM);
    ck_assert_uint_eq(counters_digest(gpu), untouched);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), 0);
    ck_assert_uint_eq(adamem_gpu_next_event_ps(gpu), ADAMEM_NEVER);
    access_line(gpu, _i, ADAMEM_OP_LOAD, LINE);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.read_bytes"),
                      _i == ADAMEM_ENTRY_DRAM ? 128 : 0);
    adamem_gpu_destroy(gpu);
}

START_TEST(touches_find_the_levels_that_sends_find_one_at_a_time)
{
    struct adamem_gpu *touched = small_gpu();
    struct adamem_gpu *sent = small_gpu();
    for (uint64_t number = 0; number < 2000; number++) {
        struct adamem_access access = mixed_access(_i, number);
        struct adamem_response response = {.size = sizeof response};
        ck_assert_int_eq(adamem_gpu_touch(touched, &access, &response, NULL), ADAMEM_OK);
        enum adamem_level level = round_trip(sent, access).level;
        ck_assert_msg(response.level == level, "access %d", (int)number);
    }
    adamem_gpu_destroy(touched);
    adamem_gpu_destroy(sent);
}

START_TEST(a_touch_estimates_an_idle_latency)
{
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_access load = line_access(_i, ADAMEM_OP_LOAD, LINE);
    struct adamem_response estimate = {.size = sizeof estimate};
    ck_assert_int_eq(adamem_gpu_touch(gpu, &load, &estimate, NULL), ADAMEM_OK);
    adamem_gpu_flush(gpu);
    double latency_ps = (double)round_trip(gpu, load).time_ps;
    ck_assert_double_eq_tol((double)estimate.time_ps, latency_ps, 0.05 * latency_ps);
    adamem_gpu_destroy(gpu);
}

static void note_station(void *context, const struct adamem_step *step)
{
    struct adamem_location *seen = context;
    if (step->station == ADAMEM_STATION_L1) {
        seen->l1_set = step->index;
    } else if (step->station == ADAMEM_STATION_L2) {
        seen->slice = step->unit;
        seen->l2_set = step->index;
    } else if (step->station == ADAMEM_STATION_READ && seen->row == UINT64_MAX) {
        seen->controller = step->unit;
        seen->channel = step->channel;
        seen->bank = step->index;
        seen->column = step->count;
        seen->row = step->row;
    }
}

START_TEST(decode_says_where_an_access_goes)
{
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_location seen;
    const struct adamem_observer observer = {sizeof observer, &seen, note_station};
    adamem_gpu_observe(gpu, &observer);
    for (uint64_t address = LINE; address < LINE + (UINT64_C(1) << 32); address += 0x7654380) {
        struct adamem_location said = {.size = sizeof said};
        adamem_gpu_decode(gpu, address, &said);
        /* The stations above the entry are not passed, so they start out right. */
        memset(&seen, 0xff, sizeof seen);
        seen.size = said.size;
        if (_i == ADAMEM_ENTRY_CROSSBAR || _i == ADAMEM_ENTRY_DRAM) {
            seen.l1_set = said.l1_set;
        }
        if (_i == ADAMEM_ENTRY_DRAM) {
            seen.slice = said.slice;
            seen.l2_set = said.l2_set;
        }
        access_line(gpu, _i, ADAMEM_OP_LOAD, address);
        ck_assert_mem_eq(&seen, &said, sizeof seen);
    }
    adamem_gpu_destroy(gpu);
}

START_TEST(a_flush_writes_back_and_empties_the_caches)
{
    struct adamem_gpu *gpu = small_gpu();
    access_line(gpu, _i, ADAMEM_OP_STORE, LINE);
    uint64_t now_ps = adamem_gpu_now_ps(gpu);
    adamem_gpu_flush(gpu);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), now_ps);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.write_bytes"), 128);
    access_line(gpu, _i, ADAMEM_OP_LOAD, LINE);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.read_bytes"), 128);
    adamem_gpu_destroy(gpu);
}

static enum adamem_level level_of_load(struct adamem_gpu *gpu, uint64_t address)
{
    return round_trip(gpu, line_access(ADAMEM_ENTRY_SM, ADAMEM_OP_LOAD, address)).level;
}

START_TEST(a_copy_warms_l2_and_the_end_of_a_kernel_keeps_it)
{
    struct adamem_gpu *gpu = small_gpu();
    ck_assert_int_eq(adamem_gpu_copy(gpu, LINE - 40, 168, NULL), ADAMEM_OK);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), 0);
    ck_assert_int_eq(level_of_load(gpu, LINE), ADAMEM_LEVEL_L2);
    ck_assert_int_eq(level_of_load(gpu, LINE), ADAMEM_LEVEL_L1);
    adamem_gpu_flush_l1(gpu);
    ck_assert_int_eq(level_of_load(gpu, LINE), ADAMEM_LEVEL_L2);
    ck_assert_int_eq(level_of_load(gpu, LINE - 128), ADAMEM_LEVEL_DRAM);
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.read_bytes"), 64);
    ck_assert_int_eq(adamem_gpu_copy(gpu, 0, UINT64_C(1) << 40, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_gpu_copy(gpu, UINT64_MAX, 2, NULL), ADAMEM_INVALID);
    adamem_gpu_destroy(gpu);
}

/* Stores to alternate bytes of the last sector: once leaves gaps for DRAM to fill, twice none. */
START_TEST(a_store_writes_only_the_bytes_of_its_mask)
{
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_access access = line_access(ADAMEM_ENTRY_CROSSBAR, ADAMEM_OP_STORE, 0x1000);
    for (int store = 0; store < _i; store++) {
        access.byte_mask[1] = UINT64_C(0x5555555500000000) << store;
        ck_assert_uint_ne(round_trip(gpu, access).size, 0);
    }
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "l2.write_sectors"), _i);
    access.op = ADAMEM_OP_LOAD;
    ck_assert_int_eq(round_trip(gpu, access).level, _i == 1 ? ADAMEM_LEVEL_DRAM : ADAMEM_LEVEL_L2);
    adamem_gpu_destroy(gpu);
}

struct interference {
    struct adamem_gpu *gpu;
    enum adamem_entry entry;
    uint32_t answers;
};

static void flush_and_touch(void *context, const struct adamem_response *response)
{
    struct interference *state = context;
    struct adamem_access access = mixed_access(state->entry, response->tag + 3);
    ck_assert_int_eq(adamem_gpu_touch(state->gpu, &access, NULL, NULL), ADAMEM_OK);
    if (state->answers++ % 50 == 0) {
        adamem_gpu_flush(state->gpu);
    }
}

START_TEST(what_is_in_flight_outlives_flushes_and_touches)
{
    struct interference state = {small_gpu(), _i, 0};
    play(state.gpu, &(struct script){_i, BY_EVENTS, 3000, false, flush_and_touch, &state});
    ck_assert_uint_eq(state.answers, 3000);
    adamem_gpu_destroy(state.gpu);
}

START_TEST(a_reset_gives_a_new_gpu)
{
    struct adamem_gpu *gpu = small_gpu();
    uint64_t first = work(gpu, _i);
    ck_assert_uint_ne(work(gpu, _i), first);
    struct adamem_access load = line_access(_i % ENTRIES, ADAMEM_OP_LOAD, LINE);
    ck_assert_int_eq(adamem_gpu_send(gpu, &load, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    ck_assert_uint_eq(adamem_gpu_now_ps(gpu), 0);
    ck_assert_uint_eq(work(gpu, _i), first);
    adamem_gpu_destroy(gpu);
}

START_TEST(resetting_the_counters_changes_nothing_else)
{
    struct adamem_gpu *kept = small_gpu();
    struct adamem_gpu *reset = small_gpu();
    uint64_t zeroes = counters_digest(reset);
    uint64_t before[256] = {0};
    ck_assert_uint_le(adamem_counter_count(), 256);
    work(kept, _i);
    work(reset, _i);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        before[i] = adamem_gpu_counter(kept, adamem_counter_info_at(i)->name);
    }
    adamem_gpu_reset_counters(reset);
    ck_assert_uint_eq(counters_digest(reset), zeroes);
    work(kept, _i);
    work(reset, _i);
    ck_assert_uint_eq(adamem_gpu_now_ps(reset), adamem_gpu_now_ps(kept));
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const char *name = adamem_counter_info_at(i)->name;
        ck_assert_msg(adamem_gpu_counter(kept, name) == before[i] + adamem_gpu_counter(reset, name),
                      "%s", name);
    }
    adamem_gpu_destroy(kept);
    adamem_gpu_destroy(reset);
}

START_TEST(counters_are_listed_and_their_units_add_up)
{
    struct adamem_gpu *gpu = small_gpu();
    work(gpu, _i);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const struct adamem_counter_info *info = adamem_counter_info_at(i);
        ck_assert(*info->unit && *info->meaning && adamem_counter_find(info->name) == i);
        uint64_t sum = 0;
        for (uint32_t unit = 0; adamem_gpu_unit_counter(gpu, info->name, unit) != ADAMEM_NO_COUNTER;
             unit++) {
            sum += adamem_gpu_unit_counter(gpu, info->name, unit);
        }
        ck_assert_msg(sum == adamem_gpu_counter(gpu, info->name), "%s", info->name);
    }
    ck_assert_ptr_null(adamem_counter_info_at(adamem_counter_count()));
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "no.such"), ADAMEM_NO_COUNTER);
    adamem_gpu_destroy(gpu);
}

START_TEST(an_observer_changes_no_result)
{
    struct adamem_gpu *gpu = small_gpu();
    struct adamem_location seen = {0};
    const struct adamem_observer observer = {sizeof observer, &seen, note_station};
    uint64_t unobserved = work(gpu, _i);
    adamem_gpu_observe(gpu, &observer);
    ck_assert_int_eq(adamem_gpu_reset(gpu, NULL), ADAMEM_OK);
    seen.row = UINT64_MAX;
    ck_assert_uint_eq(work(gpu, _i), unobserved);
    ck_assert_uint_ne(seen.row, UINT64_MAX);
    adamem_gpu_destroy(gpu);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_touch_warms_the_caches_at_once_and_uncounted, 0, LEVELS);
    tcase_add_loop_test(tests, touches_find_the_levels_that_sends_find_one_at_a_time, 0, ENTRIES);
    tcase_add_loop_test(tests, a_touch_estimates_an_idle_latency, 0, ENTRIES);
    tcase_add_loop_test(tests, decode_says_where_an_access_goes, 0, LEVELS);
    tcase_add_loop_test(tests, a_flush_writes_back_and_empties_the_caches, 0, LEVELS);
    tcase_add_test(tests, a_copy_warms_l2_and_the_end_of_a_kernel_keeps_it);
    tcase_add_loop_test(tests, a_store_writes_only_the_bytes_of_its_mask, 1, 3);
    tcase_add_loop_test(tests, what_is_in_flight_outlives_flushes_and_touches, 0, ENTRIES);
    tcase_add_loop_test(tests, a_reset_gives_a_new_gpu, 0, LEVELS);
    tcase_add_loop_test(tests, resetting_the_counters_changes_nothing_else, 0, LEVELS);
    tcase_add_loop_test(tests, counters_are_listed_and_their_units_add_up, 0, LEVELS);
    tcase_add_loop_test(tests, an_observer_changes_no_result, 0, LEVELS);
}
