/* A host of the whole GPU, compiled against the headers of release 0.1.0. */
#include "old_host.h"

#include <adamem/cache.h>
#include <adamem/config.h>
#include <adamem/input.h>
#include <adamem/observer.h>

#include <string.h>

static struct adamem_gpu *gpu;

static void make_gpu(void)
{
    struct adamem_config *config = NULL;
    MUST(adamem_config_create("rtx4090", &config, &error));
    MUST(adamem_config_set(config, "sm.count", "4", &error));
    MUST(adamem_config_set(config, "host.entries", "2", &error));
    MUST(adamem_gpu_create(config, &gpu, &error));
    adamem_config_destroy(config);
}

static void destroy_gpu(void)
{
    adamem_gpu_destroy(gpu);
}

static struct adamem_response *wait_for_response(void)
{
    struct adamem_response *response = FENCED_EMPTY(struct adamem_response);
    while (!adamem_gpu_peek(gpu, ADAMEM_ANY_SM, response)) {
        MUST(adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu)));
    }
    ck_assert(adamem_gpu_pop(gpu, response->sm, response));
    ck_assert_uint_eq(response->size, sizeof *response);
    return response;
}

START_TEST(each_entry_answers_from_dram_and_then_from_its_nearest_level)
{
    static const enum adamem_level nearest[] = {ADAMEM_LEVEL_L1, ADAMEM_LEVEL_L2,
                                                ADAMEM_LEVEL_DRAM};
    const struct adamem_access *load = FENCED(struct adamem_access, .entry = _i, .bytes = 64,
                                              .address = 0x1000, .tag = 7, .sm = 3);
    for (int pass = 0; pass < 2; pass++) {
        uint64_t sent_ps = adamem_gpu_now_ps(gpu);
        ck_assert(adamem_gpu_can_send(gpu, load));
        MUST(adamem_gpu_send(gpu, load, &error));
        const struct adamem_response *response = wait_for_response();
        ck_assert(response->tag == 7 && response->sm == 3 && response->address == 0x1000);
        ck_assert(response->sent_ps == sent_ps && response->time_ps > sent_ps);
        ck_assert_int_eq(response->level, pass ? nearest[_i] : ADAMEM_LEVEL_DRAM);
    }
    ck_assert_uint_eq(adamem_gpu_counter(gpu, "dram.read_bytes"),
                      _i == ADAMEM_ENTRY_DRAM ? 128 : 64);
}
END_TEST

START_TEST(a_full_entry_is_busy_and_a_bad_access_is_invalid)
{
    struct adamem_access *store = FENCED(struct adamem_access, .op = ADAMEM_OP_STORE, .bytes = 4,
                                         .mask = 0xff, .stride = 32, .sm = 1);
    MUST(adamem_gpu_send(gpu, store, &error));
    MUST(adamem_gpu_send(gpu, store, &error));
    ck_assert_int_eq(adamem_gpu_send(gpu, store, &error), ADAMEM_BUSY);
    ck_assert_int_eq(wait_for_response()->op, ADAMEM_OP_STORE);
    ck_assert_int_eq(wait_for_response()->op, ADAMEM_OP_STORE);
    ck_assert_uint_eq(adamem_gpu_unit_counter(gpu, "l1.store_sectors", 1), 16);
    store->sm = 4;
    ck_assert_int_eq(adamem_gpu_send(gpu, store, &error), ADAMEM_INVALID);
    ck_assert(error.status == ADAMEM_INVALID && error.message[0] != '\0');
}
END_TEST

START_TEST(a_touched_line_is_where_decoding_says)
{
    struct adamem_response *response = FENCED_EMPTY(struct adamem_response);
    struct adamem_location *place = FENCED_EMPTY(struct adamem_location);
    struct adamem_cache_way *way = FENCED_EMPTY(struct adamem_cache_way);
    const struct adamem_access *load =
        FENCED(struct adamem_access, .address = 0x12345680, .bytes = 32);
    uint64_t physical = 0;
    MUST(adamem_gpu_touch(gpu, load, response, &error));
    MUST(adamem_gpu_translate(gpu, load->address, &physical, &error));
    adamem_gpu_decode(gpu, physical, place);
    ck_assert(adamem_cache_view(adamem_gpu_l2_cache(gpu, place->slice), place->l2_set, 0, way));
    ck_assert(way->used && way->address == physical && way->valid == 1);
    MUST(adamem_gpu_touch(gpu, load, response, &error));
    ck_assert_int_eq(response->level, ADAMEM_LEVEL_L1);
    adamem_gpu_flush(gpu);
    MUST(adamem_gpu_touch(gpu, load, response, &error));
    ck_assert_int_eq(response->level, ADAMEM_LEVEL_DRAM);
}
END_TEST

struct findings {
    uint64_t results, load_sectors, stores_to_out, issued_loads;
};

static enum adamem_status note_result(void *context, const struct adamem_result *result)
{
    struct findings *findings = context;
    findings->results++;
    findings->load_sectors += result->counters[adamem_counter_find("l1.load_sectors")];
    for (size_t i = 0; i < result->site_count; i++) {
        const struct adamem_site *site = result->sites[i];
        if (site->op == ADAMEM_OP_STORE && site->array && strcmp(site->array, "out") == 0) {
            findings->stores_to_out += site->requests;
        }
    }
    ck_assert(result->time_ps > result->overhead_ps && result->work->name != NULL);
    ck_assert(result->resource_count > 0 && result->resources[0]->busiest_share <= 1);
    return ADAMEM_OK;
}

static void note_step(void *context, const struct adamem_step *step)
{
    struct findings *findings = context;
    findings->issued_loads += step->station == ADAMEM_STATION_ISSUE && step->operation &&
                              step->operation->unit == ADAMEM_UNIT_MEMORY &&
                              step->operation->op == ADAMEM_OP_LOAD;
}

static struct findings run(const struct adamem_source *source)
{
    struct findings findings = {0};
    adamem_gpu_observe(gpu,
                       FENCED(struct adamem_observer, .context = &findings, .step = note_step));
    MUST(adamem_run(
        gpu, source,
        FENCED(struct adamem_run_options, .context = &findings, .on_result = note_result), &error));
    adamem_gpu_observe(gpu, NULL);
    return findings;
}

START_TEST(its_own_source_runs)
{
    struct findings findings = run(old_source());
    ck_assert_uint_eq(findings.results, 2);
    ck_assert_uint_eq(findings.load_sectors, 4 * OLD_LINES + OLD_ACCESSES);
    ck_assert_uint_eq(findings.stores_to_out, OLD_LINES);
    ck_assert_uint_eq(findings.issued_loads, OLD_LINES);
}
END_TEST

static const char description[] = "adamem-kernel 1\n"
                                  "param n = 1\n"
                                  "float in[32 * n], out[32 * n]\n"
                                  "launch copy grid(n) block(32) {\n"
                                  "    out[globalIdx.x] = in[globalIdx.x]\n"
                                  "}\n";

static struct adamem_input *open_description(void)
{
    static const char *const parameters[] = {"n=3"};
    struct adamem_input *input = NULL;
    MUST(adamem_input_open_memory(
        "copy", description, sizeof description - 1,
        FENCED(struct adamem_input_options, .parameters = parameters, .parameter_count = 1), &input,
        &error));
    return input;
}

START_TEST(an_input_runs)
{
    struct adamem_input *input = open_description();
    struct findings findings = run(adamem_input_source(input));
    ck_assert(findings.results == 1 && findings.load_sectors == 12 && findings.stores_to_out == 3);
    adamem_input_close(input);
}
END_TEST

/* Here the library fills the host's structs, and so must stop at their size. */
START_TEST(an_input_can_be_read_without_the_model)
{
    struct adamem_input *input = open_description();
    const struct adamem_source *source = adamem_input_source(input);
    struct adamem_work *work = FENCED_EMPTY(struct adamem_work);
    struct adamem_block *block = FENCED_EMPTY(struct adamem_block);
    struct adamem_batch *batch = FENCED_EMPTY(struct adamem_batch);
    MUST(source->next_work(source->context, work, &error));
    ck_assert(work->kind == ADAMEM_WORK_KERNEL && work->grid[0] == 3);
    MUST(source->open_block(source->context, block, &error));
    int accesses = 0;
    do {
        MUST(source->next_batch(source->context, block->handle, 0, batch, &error));
        for (size_t i = 0; i < batch->count; i++) {
            const struct adamem_instruction *instruction =
                (const void *)((const char *)batch->instructions + i * batch->instruction_size);
            accesses += instruction->operation->unit == ADAMEM_UNIT_MEMORY;
        }
    } while (batch->count > 0 && !batch->last);
    ck_assert_int_eq(accesses, 2);
    source->close_block(source->context, block->handle);
    adamem_input_close(input);
}
END_TEST

START_TEST(a_trace_without_warps_can_be_read_without_the_model)
{
    static const char list[] = "address,op,size\n0x1000,W,8\n";
    struct adamem_input *input = NULL;
    MUST(adamem_input_open_memory("list", list, sizeof list - 1, NULL, &input, &error));
    const struct adamem_source *source = adamem_input_source(input);
    struct adamem_work *work = FENCED_EMPTY(struct adamem_work);
    struct adamem_access *access = FENCED_EMPTY(struct adamem_access);
    uint64_t cycle = 0;
    MUST(source->next_work(source->context, work, &error));
    MUST(source->next_access(source->context, access, &cycle, &error));
    ck_assert(work->kind == ADAMEM_WORK_STREAM && access->op == ADAMEM_OP_STORE);
    ck_assert(access->address == 0x1000 && access->bytes == 8);
    adamem_input_close(input);
}
END_TEST

/* A host that wraps an input's source copies it. */
START_TEST(a_copy_of_the_source_of_an_input_runs)
{
    struct adamem_input *input = open_description();
    struct adamem_source *copy = fenced(adamem_input_source(input), sizeof *copy);
    copy->size = sizeof *copy;
    ck_assert_uint_eq(run(copy).results, 1);
    adamem_input_close(input);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_gpu, destroy_gpu);
    tcase_add_loop_test(tests, each_entry_answers_from_dram_and_then_from_its_nearest_level,
                        ADAMEM_ENTRY_SM, ADAMEM_ENTRY_DRAM + 1);
    tcase_add_test(tests, a_full_entry_is_busy_and_a_bad_access_is_invalid);
    tcase_add_test(tests, a_touched_line_is_where_decoding_says);
    tcase_add_test(tests, its_own_source_runs);
    tcase_add_test(tests, an_input_runs);
    tcase_add_test(tests, an_input_can_be_read_without_the_model);
    tcase_add_test(tests, a_trace_without_warps_can_be_read_without_the_model);
    tcase_add_test(tests, a_copy_of_the_source_of_an_input_runs);
}
