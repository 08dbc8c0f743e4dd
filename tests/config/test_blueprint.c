/* Validation, extensions by name, and the descriptors that come out. */
#include "fixture.h"
#include "support/bits.h"

#include <adamem/crossbar.h>
#include <adamem/dram.h>
#include <adamem/l1.h>
#include <adamem/l2.h>
#include <adamem/page_table.h>
#include <adamem/sm.h>
#include <stdio.h>

static void count_warning(void *context, const char *kind, const char *message)
{
    ck_assert_str_eq(kind, "generic-hash");
    ck_assert_uint_gt(strlen(message), 0);
    ++*(int *)context;
}

/* Destroys the configuration first, as a blueprint must keep no pointer to it. */
static struct adamem_blueprint *blueprint_of(struct adamem_config *config)
{
    struct adamem_blueprint *blueprint = NULL;
    struct adamem_error error;
    assert_ok(adamem_blueprint_create(config, &blueprint, &error), error);
    adamem_config_destroy(config);
    return blueprint;
}

START_TEST(presets_are_valid_without_a_warning)
{
    for (size_t i = 0; adamem_preset_name_at(i) != NULL; i++) {
        struct adamem_config *config = NULL;
        struct adamem_error error;
        int warnings = 0;
        assert_ok(adamem_config_create(adamem_preset_name_at(i), &config, &error), error);
        assert_ok(adamem_config_validate(config, count_warning, &warnings, &error), error);
        ck_assert_msg(warnings == 0, "%s warns", adamem_preset_name_at(i));
        adamem_config_destroy(config);
    }
}
END_TEST

static const struct {
    const char *overrides;
    bool warns;
} geometries[] = {
    {"l1.ways=8", false},
    {"sm.count=1", false},
    {"dram.write_entries=1", false},
    {"dram.refi_ns=0", false},
    {"l1.sets=100 l1.hash=mix", false},
    {"l1.sets=100", true},
    {"l2.sets=1000", true},
    {"l2.slices=32", true},
    {"dram.controllers=5", true},
    {"memory.line_bytes=16 memory.sector_bytes=16", true},
};

START_TEST(a_generic_hash_takes_over_with_a_warning)
{
    struct adamem_config *config = configured(geometries[_i].overrides);
    struct adamem_error error;
    int warnings = 0;
    assert_ok(adamem_config_validate(config, count_warning, &warnings, &error), error);
    ck_assert_int_eq(warnings > 0, geometries[_i].warns);
    adamem_blueprint_destroy(blueprint_of(config));
}
END_TEST

static const struct {
    const char *text, *message;
} clashes[] = {
    {"\nmemory.line_bytes: 16\n",
     "c.yaml:2: memory.line_bytes = 16, memory.sector_bytes = 32: a line holds 1 to 8 sectors"},
    {"memory.line_bytes: 128\n\nmemory.sector_bytes: 8\n", "c.yaml:3: memory.line_bytes = 128"},
    {"dram.row_bytes: 1000\n", "c.yaml:1: dram.row_bytes = 1000"},
    {"dram.capacity_mib: 1\n", "c.yaml:1: dram.capacity_mib = 1, pages.size_kib = 2048"},
    {"dram.refi_ns: 100\n", "c.yaml:1: dram.refi_ns = 100"},
    {"pages.map: [[1, 0]]\n", "c.yaml:1: pages.map: [0x1, 0x0]: both must be multiples of"},
    {"pages.map: {0: 0x600000000}\n", "must lie within dram.capacity_mib = 24576"},
    {"l2.sets: 1000000\n", "c.yaml:1: l2.slices = 36, l2.sets = 1000000, l2.ways = 16: the model"},
    {"\nl2.policy: lur\n", "c.yaml:2: l2.policy: 'lur' is not allowed; give one of lru, fifo"},
    {"l1.hash: ada\n", "c.yaml:1: l1.hash: 'ada' is not allowed; give one of bits, xor"},
    {"dram.scheduler: lru\n", "give one of open-row, fcfs"},
    {"\nmap.slice_table: [0, 0, 0, 1]\n", "c.yaml:2: map.slice_table:"},
};

START_TEST(a_clash_is_blamed_on_the_key_set_last)
{
    write_text("c.yaml", clashes[_i].text);
    struct adamem_config *config = NULL;
    struct adamem_error error;
    assert_ok(adamem_config_load("c.yaml", &config, &error), error);
    ck_assert_int_eq(adamem_config_validate(config, NULL, NULL, &error), ADAMEM_INVALID);
    assert_contains(error.message, clashes[_i].message);
    struct adamem_blueprint *blueprint = NULL;
    ck_assert_int_eq(adamem_blueprint_create(config, &blueprint, NULL), ADAMEM_INVALID);
    ck_assert_ptr_null(blueprint);
    adamem_config_destroy(config);
}
END_TEST

START_TEST(keys_reach_the_descriptors)
{
    struct adamem_blueprint *parts = blueprint_of(configured(
        "sm.count=3 sm.clock_mhz=1000.5 sm.sub_partitions=2 l2.clock_mhz=700 "
        "l1.carveout=ways l1.policy=fifo l2.ways=5 dram.write_entries=7 gpu.seed=99 "
        "pages.size_kib=64 dram.capacity_mib=2 pages.placement=random pages.map=0:65536"));
    ck_assert(parts->crossbar->inputs == 3 && parts->crossbar->groups == 3);
    ck_assert(parts->crossbar->outputs == 36 && parts->crossbar->clock_mhz == 700);
    ck_assert(parts->lsu->clock_mhz == 1000.5 && parts->lsu->queues == 2);
    ck_assert_int_eq(parts->l1->carveout, ADAMEM_CARVEOUT_WAYS);
    ck_assert_ptr_eq(parts->l1->cache->policy, adamem_policy_find("fifo"));
    ck_assert(!parts->l1->cache->write_back && parts->l2->cache->write_back);
    ck_assert(parts->l2->cache->ways == 5 && parts->l2->cache->seed == 99);
    ck_assert(parts->dram->write_batch == 7 && parts->dram->scheduler == NULL);
    ck_assert(parts->page_table->frames == 32 && parts->page_table->pairs[1] == 65536);
    ck_assert_int_eq(parts->page_table->placement, ADAMEM_PLACEMENT_RANDOM);
    adamem_blueprint_destroy(parts);
}
END_TEST

START_TEST(built_in_names_choose_their_own_kind)
{
    static const char *const overrides[] = {[ADAMEM_HASH_BITS] = "l1.hash=bits",
                                            [ADAMEM_HASH_XOR] = "l1.hash=xor",
                                            [ADAMEM_HASH_PRIME] = "l1.hash=prime",
                                            [ADAMEM_HASH_MIX] = "l1.hash=mix"};
    struct adamem_blueprint *parts = blueprint_of(configured(overrides[_i]));
    ck_assert_int_eq(adamem_hash_describe(parts->l1->cache->index)->kind, _i);
    adamem_blueprint_destroy(parts);
}
END_TEST

START_TEST(fcfs_passes_over_an_open_row)
{
    struct adamem_blueprint *parts = blueprint_of(configured("dram.scheduler=fcfs"));
    const struct adamem_dram_entry younger = {.row = 5};
    const struct adamem_dram_entry oldest = {.next = &younger, .row = 4};
    ck_assert_ptr_eq(parts->dram->scheduler->pick(NULL, &oldest, 5, 0), &oldest);
    adamem_blueprint_destroy(parts);
}
END_TEST

static uint32_t constant_index(void *context, uint64_t address, uint32_t count)
{
    (void)address;
    return *(const uint32_t *)context % count;
}

START_TEST(extensions_are_chosen_by_name_before_or_after_they_are_added)
{
    struct adamem_config *config = configured("l1.hash=mine l2.policy=mine");
    uint32_t set = 77;
    struct adamem_index_function hash = {sizeof hash, &set, constant_index};
    struct adamem_policy policy = *adamem_policy_find("lru");
    policy.context = &set;
    struct adamem_error error;
    assert_ok(adamem_config_add_hash(config, "mine", &hash, &error), error);
    ck_assert_int_eq(adamem_config_validate(config, NULL, NULL, &error), ADAMEM_INVALID);
    assert_ok(adamem_config_add_policy(config, "mine", &policy, &error), error);
    memset(&policy, 0, sizeof policy);

    struct adamem_blueprint *fcfs = blueprint_of(configured("dram.scheduler=fcfs"));
    struct adamem_dram_scheduler scheduler = *fcfs->dram->scheduler;
    adamem_blueprint_destroy(fcfs);
    scheduler.context = &set;
    assert_ok(adamem_config_add_scheduler(config, "also", &scheduler, &error), error);
    assert_ok(adamem_config_set(config, "dram.scheduler", "also", &error), error);

    struct adamem_config *copy = NULL;
    assert_ok(adamem_config_copy(config, &copy, &error), error);
    adamem_config_destroy(config);
    struct adamem_blueprint *parts = blueprint_of(copy);
    ck_assert_uint_eq(adamem_hash_index(parts->l1->cache->index, 0x1234), 77);
    ck_assert_ptr_eq(parts->l2->cache->policy->context, &set);
    ck_assert_ptr_eq(parts->dram->scheduler->context, &set);
    adamem_blueprint_destroy(parts);
}
END_TEST

START_TEST(bad_extensions_are_refused)
{
    struct adamem_config *config = configured("l2.set_hash=mien");
    struct adamem_index_function hash = {sizeof hash, NULL, constant_index};
    struct adamem_error error;
    assert_ok(adamem_config_add_hash(config, "mine", &hash, &error), error);
    static const char *const names[] = {"mine", "xor", "ada", "", "two words", "-", NULL};
    for (size_t i = 0; i < ADM_COUNT(names); i++) {
        ck_assert_int_eq(adamem_config_add_hash(config, names[i], &hash, NULL), ADAMEM_INVALID);
    }
    hash.size = 0;
    ck_assert_int_eq(adamem_config_add_hash(config, "new", &hash, NULL), ADAMEM_INVALID);
    struct adamem_policy policy = {.size = sizeof policy};
    ck_assert_int_eq(adamem_config_add_policy(config, "new", &policy, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_config_add_scheduler(config, "new", NULL, NULL), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_config_validate(config, NULL, NULL, &error), ADAMEM_INVALID);
    assert_contains(error.message, "l2.set_hash: 'mien' is not allowed");
    assert_contains(error.message, "mix, mine, or load the plugin");
    adamem_config_destroy(config);
}
END_TEST

static const struct {
    const char *preset, *sms, *l2, *dram;
} data_sheets[] = {
    {"rtx4090", "SMs: 128 in 11", "L2: 72 MiB", "24 GiB on 384 bits at 20.5 Gb/s, peak 984 GB/s"},
    {"l40s", "SMs: 142 in 12", "L2: 96 MiB", "48 GiB on 384 bits at 18 Gb/s, peak 864 GB/s"},
    {"rtx6000-ada", "SMs: 142 in 12", "L2: 96 MiB", "48 GiB on 384 bits at 20 Gb/s, peak 960 GB/s"},
    {"rtx4080-super", "SMs: 80 in 7", "L2: 64 MiB", "16 GiB on 256 bits"},
    {"rtx4080", "SMs: 76 in 7", "L2: 64 MiB", "16 GiB on 256 bits"},
    {"rtx4070ti-super", "SMs: 66 in 6", "L2: 48 MiB", "16 GiB on 256 bits"},
    {"rtx4070ti", "SMs: 60 in 5", "L2: 48 MiB", "12 GiB on 192 bits"},
    {"rtx4070-super", "SMs: 56 in 5", "L2: 48 MiB", "12 GiB on 192 bits"},
    {"rtx4070", "SMs: 46 in 4", "L2: 36 MiB", "12 GiB on 192 bits"},
    {"rtx4060ti", "SMs: 34 in 3", "L2: 32 MiB", "8 GiB on 128 bits at 18 Gb/s, peak 288 GB/s"},
    {"rtx4060", "SMs: 24 in 3", "L2: 24 MiB", "8 GiB on 128 bits at 17 Gb/s, peak 272 GB/s"},
    {"l4", "SMs: 58 in 5", "L2: 48 MiB", "24 GiB on 192 bits at 12.5 Gb/s, peak 300 GB/s"},
};

START_TEST(derived_figures_are_those_of_the_data_sheet)
{
    char text[1024];
    struct adamem_config *config = NULL;
    struct adamem_error error;
    assert_ok(adamem_config_create(data_sheets[_i].preset, &config, &error), error);
    ck_assert_uint_lt(adamem_config_describe(config, text, sizeof text), sizeof text);
    assert_contains(text, data_sheets[_i].sms);
    assert_contains(text, data_sheets[_i].l2);
    assert_contains(text, data_sheets[_i].dram);
    assert_contains(text, "slice by ada,");
    assert_ok(adamem_config_set(config, "l2.slices", "7", &error), error);
    (void)adamem_config_print(config, text, sizeof text);
    assert_contains(text, "slice by mix (ada does not fit)");
    adamem_config_destroy(config);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, presets_are_valid_without_a_warning);
    tcase_add_loop_test(tests, a_generic_hash_takes_over_with_a_warning, 0, ADM_COUNT(geometries));
    tcase_add_loop_test(tests, a_clash_is_blamed_on_the_key_set_last, 0, ADM_COUNT(clashes));
    tcase_add_test(tests, keys_reach_the_descriptors);
    tcase_add_loop_test(tests, built_in_names_choose_their_own_kind, 0, ADAMEM_HASH_CUSTOM);
    tcase_add_test(tests, fcfs_passes_over_an_open_row);
    tcase_add_test(tests, extensions_are_chosen_by_name_before_or_after_they_are_added);
    tcase_add_test(tests, bad_extensions_are_refused);
    tcase_add_loop_test(tests, derived_figures_are_those_of_the_data_sheet, 0,
                        ADM_COUNT(data_sheets));
}
