/* A host that wires the parts by hand, compiled against the headers of release 0.1.0. */
#include "old_host.h"

#include <adamem/client.h>
#include <adamem/collector.h>
#include <adamem/config.h>
#include <adamem/crossbar.h>
#include <adamem/dispatcher.h>
#include <adamem/dram.h>
#include <adamem/l1.h>
#include <adamem/l2.h>
#include <adamem/tlb.h>

#define MEMORY_LATENCY_PS 100000

/* What `struct adamem_l1_desc desc = *parts->l1` does: the copy has the library's `size`. */
#define COPY(pointer) fenced(pointer, sizeof *(pointer))

static struct adamem_blueprint *parts;
static struct adamem_clock *shared_clock;

static void make_blueprint(void)
{
    struct adamem_config *config = NULL;
    MUST(adamem_config_create("rtx4090", &config, &error));
    MUST(adamem_blueprint_create(config, &parts, &error));
    MUST(adamem_clock_create(&shared_clock, &error));
    adamem_config_destroy(config);
}

static void destroy_blueprint(void)
{
    adamem_clock_destroy(shared_clock);
    adamem_blueprint_destroy(parts);
}

/* One of each part, from the dispatcher down to DRAM. */
struct path {
    struct adamem_dram *dram;
    struct adamem_l2 *l2;
    struct adamem_crossbar *crossbar;
    struct adamem_page_table *pages;
    struct adamem_tlb *tlb;
    struct adamem_l1 *l1;
    struct adamem_lsu *lsu;
    struct adamem_sm *sm;
    struct adamem_dispatcher *dispatcher;
};

static void wire_memory(struct path *path)
{
    MUST(adamem_dram_create(COPY(parts->dram), shared_clock, &path->dram, &error));
    struct adamem_l2_desc *l2 = COPY(parts->l2);
    l2->cache = COPY(l2->cache);
    l2->map = NULL;
    l2->below = adamem_dram_port(path->dram);
    MUST(adamem_l2_create(l2, shared_clock, &path->l2, &error));
    const struct adamem_port *slice = adamem_l2_port(path->l2);
    struct adamem_crossbar_desc *crossbar = COPY(parts->crossbar);
    crossbar->inputs = crossbar->outputs = crossbar->groups = 1;
    crossbar->below = &slice;
    MUST(adamem_crossbar_create(crossbar, shared_clock, &path->crossbar, &error));
}

static void wire_sm(struct path *path)
{
    MUST(adamem_page_table_create(COPY(parts->page_table), &path->pages, &error));
    struct adamem_tlb_desc *tlb = COPY(parts->tlb);
    tlb->pages = path->pages;
    tlb->below = adamem_crossbar_port(path->crossbar, 0);
    MUST(adamem_tlb_create(tlb, shared_clock, &path->tlb, &error));
    struct adamem_l1_desc *l1 = COPY(parts->l1);
    l1->below = adamem_tlb_port(path->tlb);
    MUST(adamem_l1_create(l1, shared_clock, &path->l1, &error));
    struct adamem_lsu_desc *lsu = COPY(parts->lsu);
    lsu->below = adamem_l1_port(path->l1);
    MUST(adamem_lsu_create(lsu, shared_clock, &path->lsu, &error));
    struct adamem_sm_desc *sm = COPY(parts->sm);
    sm->lsu = path->lsu;
    MUST(adamem_sm_create(sm, shared_clock, &path->sm, &error));
    struct adamem_dispatcher_desc *dispatcher = COPY(parts->dispatcher);
    dispatcher->sm_count = 1;
    dispatcher->sms = &path->sm;
    dispatcher->pages = path->pages;
    MUST(adamem_dispatcher_create(dispatcher, shared_clock, &path->dispatcher, &error));
}

static void dismantle(const struct path *path)
{
    adamem_dispatcher_destroy(path->dispatcher);
    adamem_sm_destroy(path->sm);
    adamem_lsu_destroy(path->lsu);
    adamem_l1_destroy(path->l1);
    adamem_tlb_destroy(path->tlb);
    adamem_page_table_destroy(path->pages);
    adamem_crossbar_destroy(path->crossbar);
    adamem_l2_destroy(path->l2);
    adamem_dram_destroy(path->dram);
}

START_TEST(a_kernel_runs_through_one_of_each_part)
{
    struct path path = {0};
    wire_memory(&path);
    wire_sm(&path);
    ck_assert_uint_eq(adamem_sm_occupancy(path.sm, COPY(&old_kernel), NULL), 24);
    MUST(adamem_dispatcher_start(path.dispatcher, COPY(&old_kernel), old_source(), &error));
    adamem_clock_drain(shared_clock);
    MUST(adamem_dispatcher_status(path.dispatcher, &error));
    ck_assert_uint_eq(adamem_dispatcher_counter(path.dispatcher, "dispatch.blocks"), OLD_BLOCKS);
    ck_assert_uint_eq(adamem_sm_counter(path.sm, "sm.instructions"), 3 * OLD_LINES);
    ck_assert_uint_eq(adamem_lsu_counter(path.lsu, "l1.load_sectors"), 4 * OLD_LINES);
    ck_assert_uint_eq(adamem_l1_counter(path.l1, "l1.load_sector_misses"), 4 * OLD_LINES);
    ck_assert_uint_eq(adamem_tlb_counter(path.tlb, "tlb.misses"), 2);
    ck_assert_uint_eq(adamem_crossbar_counter(path.crossbar, "crossbar.requests"), 2 * OLD_LINES);
    ck_assert_uint_eq(adamem_l2_counter(path.l2, "l2.write_sectors"), 4 * OLD_LINES);
    ck_assert_uint_eq(adamem_dram_counter(path.dram, "dram.read_bytes"), 128 * OLD_LINES);
    ck_assert_uint_eq(adamem_l2_flush(path.l2), 4 * OLD_LINES);
    dismantle(&path);
}
END_TEST

START_TEST(a_client_drives_a_port)
{
    struct path path = {0};
    struct adamem_client *client = NULL;
    wire_memory(&path);
    MUST(adamem_client_create(FENCED(struct adamem_client_desc, .entries = 1, .clock_mhz = 1000,
                                     .line_bytes = 128, .sector_bytes = 32,
                                     .port = adamem_crossbar_port(path.crossbar, 0)),
                              shared_clock, &client, &error));
    const struct adamem_access *load = FENCED(struct adamem_access, .bytes = 128, .tag = 9);
    struct adamem_response *response = FENCED_EMPTY(struct adamem_response);
    for (int pass = 0; pass < 2; pass++) {
        MUST(adamem_client_send(client, load, &error));
        ck_assert(!adamem_client_can_send(client, load));
        while (!adamem_client_pop(client, response)) {
            MUST(adamem_clock_advance(shared_clock, adamem_clock_next_event_ps(shared_clock)));
        }
        ck_assert_uint_eq(response->tag, 9);
        ck_assert_int_eq(response->level, pass ? ADAMEM_LEVEL_L2 : ADAMEM_LEVEL_DRAM);
    }
    adamem_client_destroy(client);
    dismantle(&path);
}
END_TEST

/* The host's own memory answers from inside the send, with a time in the future. */
static bool answer_at_once(void *context, struct adamem_request *request)
{
    uint64_t now_ps = adamem_clock_now_ps(shared_clock);
    *(uint8_t *)context |= request->sectors;
    request->time_ps = (request->time_ps > now_ps ? request->time_ps : now_ps) + MEMORY_LATENCY_PS;
    request->level = ADAMEM_LEVEL_DRAM;
    request->reply->respond(request->reply->context, request);
    return true;
}

static void count_response(void *context, struct adamem_request *request)
{
    (void)request;
    ++*(int *)context;
}

static void ignore_wake(void *context)
{
    (void)context;
}

START_TEST(an_l1_works_between_ports_of_the_host)
{
    uint8_t fetched = 0;
    int responses = 0;
    struct adamem_l1 *l1 = NULL;
    struct adamem_l1_desc *desc = COPY(parts->l1);
    desc->below = FENCED(struct adamem_port, .context = &fetched, .send = answer_at_once);
    MUST(adamem_l1_create(desc, shared_clock, &l1, &error));
    const struct adamem_port *port = adamem_l1_port(l1);
    const struct adamem_request first = {
        .reply = FENCED(struct adamem_port, .context = &responses, .respond = count_response,
                        .wake = ignore_wake),
        .address = 0x1000,
        .sectors = 5,
        .tag = 3,
        .note = &fetched,
        .origin = &responses,
    };
    struct adamem_request *request = COPY(&first);
    ck_assert(port->send(port->context, request));
    adamem_clock_drain(shared_clock);
    ck_assert(responses == 1 && fetched == 5 && request->time_ps >= MEMORY_LATENCY_PS);
    ck_assert(request->level == ADAMEM_LEVEL_DRAM && request->l2_sectors == 5);
    ck_assert(request->tag == 3 && request->note == &fetched && request->origin == &responses);
    adamem_l1_destroy(l1);
}
END_TEST

START_TEST(a_cache_works_with_a_copy_of_a_policy)
{
    static const uint64_t masks[] = {0x1080};
    struct adamem_hash *hash = NULL;
    struct adamem_cache *cache = NULL;
    struct adamem_cache_outcome *outcome = FENCED_EMPTY(struct adamem_cache_outcome);
    MUST(adamem_hash_create(FENCED(struct adamem_hash_desc, .kind = ADAMEM_HASH_XOR, .count = 2,
                                   .masks = masks, .mask_count = 1),
                            &hash, &error));
    MUST(adamem_cache_create(FENCED(struct adamem_cache_desc, .sets = 2, .ways = 1,
                                    .line_bytes = 128, .index = hash,
                                    .policy = COPY(adamem_policy_find("lru"))),
                             &cache, &error));
    ck_assert(!adamem_cache_access(cache, ADAMEM_OP_LOAD, 0x80, 4, outcome));
    ck_assert(adamem_cache_access(cache, ADAMEM_OP_LOAD, 0x84, 4, outcome));
    ck_assert(!adamem_cache_access(cache, ADAMEM_OP_LOAD, 0x1000, 4, outcome));
    ck_assert(outcome->set == 1 && outcome->evicted && outcome->evicted_address == 0x80);
    adamem_cache_destroy(cache);
    adamem_hash_destroy(hash);
}
END_TEST

START_TEST(the_parts_without_a_clock_work_alone)
{
    const struct adamem_access *column =
        FENCED(struct adamem_access, .bytes = 4, .mask = UINT32_MAX, .stride = 128);
    struct adamem_line lines[ADAMEM_MAX_LINES];
    struct adamem_coalescer *coalescer = NULL;
    MUST(adamem_coalescer_create(
        FENCED(struct adamem_coalescer_desc, .line_bytes = 128, .sector_bytes = 32), &coalescer,
        &error));
    ck_assert_uint_eq(adamem_coalescer_split(coalescer, column, lines), 32);
    ck_assert(lines[31].address == 3968 && lines[31].sectors == 1);
    adamem_coalescer_destroy(coalescer);

    struct adamem_shared_memory *shared = NULL;
    MUST(adamem_shared_memory_create(
        FENCED(struct adamem_shared_memory_desc, .banks = 32, .bank_bytes = 4), &shared, &error));
    ck_assert_uint_eq(adamem_shared_memory_wavefronts(shared, column, NULL), 32);
    adamem_shared_memory_destroy(shared);

    struct adamem_collector *collector = NULL;
    MUST(adamem_collector_create(FENCED(struct adamem_collector_desc, .banks = 2), &collector,
                                 &error));
    ck_assert_uint_eq(adamem_collector_read(collector, 10, (const uint8_t[]){0, 2, 4}, 3), 12);
    adamem_collector_destroy(collector);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_blueprint, destroy_blueprint);
    tcase_add_test(tests, a_kernel_runs_through_one_of_each_part);
    tcase_add_test(tests, a_client_drives_a_port);
    tcase_add_test(tests, an_l1_works_between_ports_of_the_host);
    tcase_add_test(tests, a_cache_works_with_a_copy_of_a_policy);
    tcase_add_test(tests, the_parts_without_a_clock_work_alone);
}
