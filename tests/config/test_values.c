/* Presets, and setting and reading single keys. */
#include "config/keys.h"
#include "fixture.h"
#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>

static double number(const struct adamem_config *config, const char *key)
{
    double value = -1;
    ck_assert_int_eq(adamem_config_number(config, key, &value), ADAMEM_OK);
    return value;
}

static const struct {
    const char *name;
    double sms, clock_mhz, l2_mib, dram_gb_per_s;
} cards[] = {
    {"rtx4090", 128, 2600, 72, 984}, {"l40", 142, 2490, 96, 864}, {"l40s", 142, 2520, 96, 864}};

START_TEST(presets_describe_their_cards)
{
    struct adamem_config *c = NULL;
    ck_assert_int_eq(adamem_config_create(cards[_i].name, &c, NULL), ADAMEM_OK);
    ck_assert_str_eq(adamem_config_name(c), cards[_i].name);
    ck_assert_str_eq(adamem_preset_name_at((size_t)_i), cards[_i].name);
    ck_assert_double_eq(number(c, "sm.count"), cards[_i].sms);
    ck_assert_double_eq(number(c, "sm.clock_mhz"), cards[_i].clock_mhz);
    double lines = number(c, "l2.slices") * number(c, "l2.sets") * number(c, "l2.ways");
    ck_assert_double_eq(lines * number(c, "memory.line_bytes"), cards[_i].l2_mib * (1 << 20));
    double pins =
        number(c, "dram.controllers") * number(c, "dram.channels") * number(c, "dram.pins");
    ck_assert_double_eq(pins * number(c, "dram.data_rate_gbps") / 8, cards[_i].dram_gb_per_s);
    adamem_config_destroy(c);
}
END_TEST

static bool says_how_well_known(const char *line)
{
    static const char *const marks[] = {"; measured", "; documented", "; inferred", "; fitted",
                                        "; assumed"};
    const char *comment = strchr(line, '#');
    for (size_t i = 0; comment != NULL && i < ADM_COUNT(marks); i++) {
        if (strstr(comment, marks[i]) != NULL) {
            return true;
        }
    }
    return false;
}

START_TEST(every_parameter_of_a_card_is_marked)
{
    char line[256];
    (void)snprintf(line, sizeof line, "configs/%s.yaml", cards[_i].name);
    FILE *file = fopen(source_path(line), "r");
    ck_assert_ptr_nonnull(file);
    bool marked_above = false;
    size_t keys = 0;
    while (fgets(line, sizeof line, file) != NULL) {
        if (strspn(line, " ") == 2 && line[2] != '#') {
            ck_assert_msg(marked_above || says_how_well_known(line), "unmarked: %s", line);
            keys++;
        }
        marked_above = strncmp(line, "  #", 3) == 0 && (marked_above || says_how_well_known(line));
    }
    ck_assert_int_eq(fclose(file), 0);
    ck_assert(_i == 0 ? keys == adm_key_count : keys > 0);
}
END_TEST

START_TEST(an_unknown_preset_lists_the_real_ones)
{
    struct adamem_config *config = NULL;
    struct adamem_error error;
    ck_assert_int_eq(adamem_config_create("rtx3080", &config, &error), ADAMEM_INVALID);
    ck_assert_ptr_null(config);
    assert_contains(error.message, "'rtx3080' is not a preset; the presets are rtx4090, l40, l40s");
}
END_TEST

START_TEST(keys_have_their_own_names_and_fields)
{
    for (size_t i = 0; i < adm_key_count; i++) {
        ck_assert_ptr_eq(adm_key_find(adamem_key_info_at(i)->name), &adm_keys[i]);
        for (size_t j = 0; j < i && adm_keys[i].type != ADM_KEY_NAME; j++) {
            ck_assert_msg(adm_keys[j].type == ADM_KEY_NAME ||
                              adm_keys[i].offset != adm_keys[j].offset,
                          "%s and %s share a field", adm_keys[i].info.name, adm_keys[j].info.name);
        }
    }
    ck_assert_ptr_null(adamem_key_info_at(adm_key_count));
}
END_TEST

static const struct {
    const char *key, *given, *expected;
} accepted[] = {
    {"l1.ways", " 8 ", "8"},
    {"l1.ways", "010", "10"},
    {"l1.ways", "0x1F", "31"},
    {"l1.ways", "8.00", "8"},
    {"l1.ways", "1e3", "1000"},
    {"gpu.seed", "18446744073709551615", "18446744073709551615"},
    {"dram.data_rate_gbps", "21.0", "21.0"},
    {"pages.placement", "random", "random"},
    {"l2.policy", "my-policy.2", "my-policy.2"},
    {"l1.masks", "0x80,256", "[0x80, 0x100]"},
    {"l1.masks", "[ 0xFFFFFFFFFFFFFFFF ]", "[0xffffffffffffffff]"},
    {"l1.masks", "", "[]"},
    {"l1.masks", "b7^b12,b0 ^ b63 b1", "[0x1080, 0x8000000000000001, 0x2]"},
    {"sm.carveout_kib", "0 64", "[0, 64]"},
    {"pages.map", "[[0, 0x200000], [4194304, 0]]", "[[0x0, 0x200000], [0x400000, 0x0]]"},
    {"pages.map", "{0x200000: 0}", "[[0x200000, 0x0]]"},
    {"pages.map", "0x200000:0,0:0x400000", "[[0x200000, 0x0], [0x0, 0x400000]]"},
};

START_TEST(values_take_one_spelling)
{
    struct adamem_config *config = configured("");
    struct adamem_error error;
    assert_ok(adamem_config_set(config, accepted[_i].key, accepted[_i].given, &error), error);
    ck_assert_str_eq(adamem_config_get(config, accepted[_i].key), accepted[_i].expected);
    adamem_config_destroy(config);
}
END_TEST

static const struct {
    const char *key, *given, *message;
} refused[] = {
    {"l1.ways", "0", "l1.ways: '0' is not allowed; give a whole number from 1 to 1024"},
    {"l1.ways", "1025", "from 1 to 1024"},
    {"l1.ways", "-4", "'-4' is not allowed"},
    {"l1.ways", "4.5", "a whole number"},
    {"l1.ways", "4 ways", "a whole number"},
    {"l1.ways", "0x", "a whole number"},
    {"l1.ways", "", "l1.ways: the value is missing"},
    {"l1.ways", "4294967300", "a whole number"},
    {"gpu.seed", "18446744073709551616", "up to 64 bits"},
    {"gpu.seed", "0x10000000000000000", "up to 64 bits"},
    {"memory.line_bytes", "96", "a power of two from 16 to 128"},
    {"dram.data_rate_gbps", "20,5", "a number from 0.1 to 200"},
    {"dram.data_rate_gbps", "nan", "a number"},
    {"dram.data_rate_gbps", "1e999", "a number"},
    {"dram.data_rate_gbps", "2e", "a number"},
    {"dram.cl_ns", ".", "a number"},
    {"l1.carveout", "set", "one of sets, ways, none"},
    {"l2.policy", "a: b", "one of lru, fifo, random, three-level"},
    {"l1.masks", "[1, 2", "a list of up to 24 masks"},
    {"l1.masks", "[1, 2x]", "masks"},
    {"l1.masks", "b7^", "masks like 0x1080 or b7^b12"},
    {"l1.masks", "b64", "masks"},
    {"l1.masks", "[[1, 2]]", "masks"},
    {"coalescer.tag_bank_masks", "1,2,4,8,16", "up to 4 masks"},
    {"sm.carveout_kib", "[8, 0]", "an ascending list"},
    {"sm.carveout_kib", "[]", "an ascending list"},
    {"pages.map", "[0]", "pairs"},
    {"pages.map", "[[0, 0, 0], [0]]", "pairs"},
    {"l1.way", "8", "unknown key 'l1.way'; did you mean 'l1.ways'?"},
    {"L2.Slices", "8", "did you mean 'l2.slices'?"},
    {"sm.clock", "8", "did you mean 'sm.clock_mhz'?"},
    {"data_rate_gbps", "8", "did you mean 'dram.data_rate_gbps'?"},
    {"tlb.associativity", "8", "the keys of tlb are entries, miss_cycles"},
    {"frobnicate", "8", "the sections are gpu, memory, "},
};

START_TEST(a_refusal_explains_and_changes_nothing)
{
    struct adamem_config *config = configured("");
    char *before = printed(config);
    struct adamem_error error;
    ck_assert_int_eq(adamem_config_set(config, refused[_i].key, refused[_i].given, &error),
                     ADAMEM_INVALID);
    assert_contains(error.message, refused[_i].message);
    char *after = printed(config);
    ck_assert(strcmp(before, after) == 0);
    free(before);
    free(after);
    adamem_config_destroy(config);
}
END_TEST

START_TEST(decimals_are_rounded_as_the_compiler_does)
{
    struct adamem_config *config =
        configured("dram.cl_ns=13.7 dram.rp_ns=.1 dram.wr_ns=2045e-3 dram.rc_ns=0.30000000000000");
    ck_assert_double_eq(number(config, "dram.cl_ns"), 13.7);
    ck_assert_double_eq(number(config, "dram.rp_ns"), 0.1);
    ck_assert_double_eq(number(config, "dram.wr_ns"), 2.045);
    ck_assert_double_eq(number(config, "dram.rc_ns"), 0.3);
    adamem_config_destroy(config);
}
END_TEST

START_TEST(readers_keep_to_their_types_and_their_room)
{
    struct adamem_config *config = configured("l1.masks=1,2,3");
    uint64_t items[3] = {0};
    ck_assert_uint_eq(adamem_config_list(config, "l1.masks", items, 2), 3);
    ck_assert(items[0] == 1 && items[1] == 2 && items[2] == 0);
    ck_assert_uint_eq(adamem_config_list(config, "l1.ways", items, 3), 0);
    double value = 0;
    ck_assert_int_eq(adamem_config_number(config, "l1.masks", &value), ADAMEM_INVALID);
    ck_assert_int_eq(adamem_config_number(config, "nothing", &value), ADAMEM_INVALID);
    ck_assert_ptr_null(adamem_config_get(config, "nothing"));
    char start[8];
    ck_assert_uint_gt(adamem_config_print(config, start, sizeof start), 1000);
    ck_assert_str_eq(start, "version");
    adamem_config_destroy(config);
}
END_TEST

START_TEST(a_copy_is_independent)
{
    struct adamem_config *config = configured("l1.ways=8");
    struct adamem_config *copy = NULL;
    ck_assert_int_eq(adamem_config_copy(config, &copy, NULL), ADAMEM_OK);
    ck_assert_int_eq(adamem_config_set(config, "l1.ways", "2", NULL), ADAMEM_OK);
    adamem_config_destroy(config);
    ck_assert_double_eq(number(copy, "l1.ways"), 8);
    ck_assert_str_eq(adamem_config_name(copy), "rtx4090");
    adamem_config_destroy(copy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, presets_describe_their_cards, 0, ADM_COUNT(cards));
    tcase_add_loop_test(tests, every_parameter_of_a_card_is_marked, 0, ADM_COUNT(cards));
    tcase_add_test(tests, an_unknown_preset_lists_the_real_ones);
    tcase_add_test(tests, keys_have_their_own_names_and_fields);
    tcase_add_loop_test(tests, values_take_one_spelling, 0, ADM_COUNT(accepted));
    tcase_add_loop_test(tests, a_refusal_explains_and_changes_nothing, 0, ADM_COUNT(refused));
    tcase_add_test(tests, decimals_are_rounded_as_the_compiler_does);
    tcase_add_test(tests, readers_keep_to_their_types_and_their_room);
    tcase_add_test(tests, a_copy_is_independent);
}
