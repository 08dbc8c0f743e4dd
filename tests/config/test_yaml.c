/* Configuration files: their forms, their faults and their limits. */
#include "config/yaml_reader.h"
#include "fixture.h"
#include "support/bits.h"

#include <stdlib.h>
#include <unistd.h>

static struct adamem_config *loaded(const char *path)
{
    struct adamem_config *config = NULL;
    struct adamem_error error;
    assert_ok(adamem_config_load(path, &config, &error), error);
    return config;
}

/* Destroys `expected`. */
static void assert_loads_as(const char *path, struct adamem_config *expected)
{
    struct adamem_config *config = loaded(path);
    for (size_t i = 0; adamem_key_info_at(i) != NULL; i++) {
        const char *key = adamem_key_info_at(i)->name;
        ck_assert_msg(strcmp(adamem_config_get(config, key), adamem_config_get(expected, key)) == 0,
                      "%s differs", key);
    }
    ck_assert_str_eq(adamem_config_name(config), path);
    adamem_config_destroy(config);
    adamem_config_destroy(expected);
}

static void assert_refused(const char *message)
{
    struct adamem_config *config = NULL;
    struct adamem_error error;
    ck_assert_int_ne(adamem_config_load("c.yaml", &config, &error), ADAMEM_OK);
    ck_assert_ptr_null(config);
    assert_contains(error.message, message);
}

static const char *const forms[] = {
    "version: 1\nextend: rtx4090\nl1:\n  ways: 8\n  masks: [1, 2]\nl2:\n  ways: 8\n",
    "l1.ways: 8\nl1.masks: 1,2\nl2.ways: '8'",
    "---\nl1:\n  ways: 8\nl2: {ways: 8}\nl1:\n  masks:\n  - 1\n  - 0x2\ntlb:\n...\n",
    "{\"l1\": {\"ways\": 8, \"masks\": [1, 2]}, \"l2.ways\": 8}",
    "l1.ways: &ways 8\nl2.ways: *ways\nl1.masks: [1, 2]\n",
    "l2: &both {ways: 8}\nl1: {<<: *both, masks: [1, 2]}\n",
    "l2.ways: 8\nl1: {<<: [{ways: 2, masks: [1, 2]}], ways: 8}\n",
    "\xef\xbb\xbfl1:\r\n  ways: 8\r\n  masks: [1, 2]\r\nl2.ways: 8\r\n",
    "l1:\n\tways:\t8\n\tmasks: [1, 2]\nl2.ways: 8\n",
    "l1:\n\xc2\xa0 ways:\xc2\xa0\x38\n  masks: [1, 2]\nl2.ways: 8\n",
    "# 10 \xb5s, in Latin-1\nl1.ways: 8 # \xe9\nl1.masks: [1, 2]\nl2.ways: 8\n",
    ("# \"\xc3\xa2\xc2\x80\xc2\x99\" \xe2\x80\xa8 x\nl1.ways: 8\t# it's\nl1.masks: [b0, "
     "b1^1^1]\nl2.ways: 8"),
};
#define FORMS_MEAN "l1.ways=8 l1.masks=1,2 l2.ways=8"

START_TEST(every_form_means_the_same)
{
    write_text("c.yaml", forms[_i]);
    assert_loads_as("c.yaml", configured(FORMS_MEAN));
}
END_TEST

START_TEST(utf16_of_either_order_with_or_without_its_mark)
{
    size_t big = (size_t)_i & 1;
    size_t skipped = (size_t)_i & 2;
    unsigned char bytes[256] = {0};
    bytes[big] = 0xff;
    bytes[1 - big] = 0xfe;
    size_t length = strlen(forms[0]);
    for (size_t i = 0; i < length; i++) {
        bytes[2 + 2 * i + big] = (unsigned char)forms[0][i];
    }
    write_bytes("c.yaml", bytes + skipped, 2 + 2 * length - skipped);
    assert_loads_as("c.yaml", configured(FORMS_MEAN));
}
END_TEST

START_TEST(compiled_presets_equal_their_files)
{
    for (size_t i = 0; adamem_preset_name_at(i) != NULL; i++) {
        char path[128];
        (void)snprintf(path, sizeof path, "configs/%s.yaml", adamem_preset_name_at(i));
        assert_loads_as(source_path(path), loaded(adamem_preset_name_at(i)));
    }
}
END_TEST

START_TEST(what_is_printed_loads_again)
{
    struct adamem_config *config = loaded("l40s");
    enum { PAIRS = 65536, PAIR_BYTES = sizeof "0x7f0000000000:0x100000000 " - 1 };
    char *pairs = malloc(PAIRS * PAIR_BYTES + 1);
    for (size_t i = 0; i < PAIRS; i++) {
        (void)snprintf(pairs + i * PAIR_BYTES, PAIR_BYTES + 1, "0x7f%04zx000000:0x100000000 ", i);
    }
    ck_assert_int_eq(adamem_config_set(config, "pages.map", pairs, NULL), ADAMEM_OK);
    free(pairs);
    ck_assert_int_eq(adamem_config_set(config, "dram.cl_ns", "1.25e1", NULL), ADAMEM_OK);
    char *text = printed(config);
    write_text("c.yaml", text);
    free(text);
    assert_loads_as("c.yaml", config);
}
END_TEST

START_TEST(a_file_extends_the_file_beside_it)
{
    write_text("base.yaml", "extend: l40\nl1.ways: 2\nl2.ways: 2\n");
    write_text("c.yaml", "l1.ways: 8\nextend: base.yaml\n");
    char folder[4096];
    char path[sizeof folder + sizeof "/c.yaml"];
    ck_assert_ptr_nonnull(getcwd(folder, sizeof folder));
    (void)snprintf(path, sizeof path, "%s/c.yaml", folder);
    ck_assert_int_eq(chdir("/"), 0);
    struct adamem_config *config = loaded(path);
    ck_assert_int_eq(chdir(folder), 0);
    ck_assert_str_eq(adamem_config_get(config, "l1.ways"), "8");
    ck_assert_str_eq(adamem_config_get(config, "l2.ways"), "2");
    ck_assert_str_eq(adamem_config_get(config, "sm.count"), "142");
    adamem_config_destroy(config);
}
END_TEST

START_TEST(a_quoted_name_is_left_as_it_is)
{
    write_text("runs #2\t\xc3\xa9\xc2\xa0.yaml", "l1.ways: 8\nl1.masks: [1, 2]\n");
    write_text("c.yaml", "extend:\t\"runs #2\t\xc3\xa9\xc2\xa0.yaml\"\nl2:\n\tways: 8 # \xe9\n");
    assert_loads_as("c.yaml", configured(FORMS_MEAN));
}
END_TEST

static const struct {
    const char *text, *message;
} faults[] = {
    {"l1:\n  sets: 4\n  wayz: 8\n", "c.yaml:3: unknown key 'l1.wayz'; did you mean 'l1.ways'?"},
    {"\ndarm:\n  banks: 8\n", "c.yaml:3: unknown key 'darm.banks'; did you mean 'dram.banks'?"},
    {"l1:\n\n  ways: 0\n", "c.yaml:3: l1.ways: '0' is not allowed; give a whole number from 1 to"},
    {"l1:\n  ways:\n", "c.yaml:2: l1.ways: the value is missing"},
    {"l1.ways: [8]\n", "c.yaml:1: l1.ways: '[8]' is not allowed"},
    {"l1.ways: \"8\\0x\"\n", "c.yaml:1: l1.ways:"},
    {"l1.ways: 8\nl1:\n  ways: 4\n", "c.yaml:3: l1.ways was already set on line 1"},
    {"l1:\n  ways:8\n", "c.yaml:2: l1: expected lines of 'key: value'"},
    {"l1.ways=8\n", "c.yaml:1: expected lines of 'key: value'"},
    {"[a]: 1\n", "c.yaml:1: a key must be a name"},
    {"l1:\n    ways: 8\n  sets: 4\n", "c.yaml:3: not valid YAML"},
    {"l1:\n  ways: 8\n\tsets: 4\n", "a tab counts as one space"},
    {"l1.ways: *none\n", "c.yaml:1: not valid YAML: found undefined alias"},
    {"l1.ways: 8\n---\nl1.ways: 4\n", "c.yaml:2: a second YAML document"},
    {"l1.ways: 8\n\x01\x02", "c.yaml:2: not UTF-8 or UTF-16 text"},
    {"", "c.yaml:1: the file holds no keys"},
    {"\nversion: 2\nnew: 1\n", "c.yaml:2: version: this library reads only version 1"},
    {"extends: l40\n", "did you mean 'extend'?"},
    {"extend: [l40]\n", "c.yaml:1: extend: give one preset or file"},
    {"\nextend: l41\n",
     "c.yaml:2: extend: l41: No such file or directory; give a YAML file or one"},
    {"extend: c.yaml\n", "c.yaml:1: extend: more than 8 files"},
    {"extend: .\n", ".: Is a directory"},
    {"l1.masks: &a [*a]\n", "c.yaml:1: aliases expand beyond"},
    {"l1: &a {<<: *a}\n", "c.yaml:1: aliases expand beyond"},
    {"l1.masks: [&a [1,1,1,1,1,1,1,1], &b [*a,*a,*a,*a,*a,*a,*a,*a], &c [*b,*b,*b,*b,*b,*b,*b,*b],"
     " &d [*c,*c,*c,*c,*c,*c,*c,*c], &e [*d,*d,*d,*d,*d,*d,*d,*d], &f [*e,*e,*e,*e,*e,*e,*e,*e]]",
     "c.yaml:1: aliases expand beyond"},
};

START_TEST(a_fault_names_file_line_and_cause)
{
    write_text("c.yaml", faults[_i].text);
    assert_refused(faults[_i].message);
}
END_TEST

static const struct {
    const char *repeated;
    size_t times;
    const char *message;
} excesses[] = {
    {"[", 100000, "c.yaml:1: more than 16 levels of nesting"},
    {"- ", 100000, "c.yaml:1: more than 16 levels of nesting"},
    {"- &a 1\n", 100000, "c.yaml:257: more than 256 anchors"},
    {"%TAG !a! b\n", 100000, "c.yaml:257: more than 256 anchors"},
    {"- 1\n", ADM_YAML_MAX_NODES, "more than 250000 values"},
    {"-\n", ADM_YAML_MAX_NODES + 1, "more than 250000 values"},
    {"\n", ADM_YAML_MAX_BYTES + 1, "c.yaml: a configuration file holds at most 4 MiB"},
};

START_TEST(limits_are_kept)
{
    size_t length = strlen(excesses[_i].repeated);
    char *text = malloc(length * excesses[_i].times);
    for (size_t i = 0; i < excesses[_i].times; i++) {
        memcpy(text + i * length, excesses[_i].repeated, length);
    }
    write_bytes("c.yaml", text, length * excesses[_i].times);
    free(text);
    assert_refused(excesses[_i].message);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, every_form_means_the_same, 0, ADM_COUNT(forms));
    tcase_add_loop_test(tests, utf16_of_either_order_with_or_without_its_mark, 0, 4);
    tcase_add_test(tests, compiled_presets_equal_their_files);
    tcase_add_test(tests, what_is_printed_loads_again);
    tcase_add_test(tests, a_file_extends_the_file_beside_it);
    tcase_add_test(tests, a_quoted_name_is_left_as_it_is);
    tcase_add_loop_test(tests, a_fault_names_file_line_and_cause, 0, ADM_COUNT(faults));
    tcase_add_loop_test(tests, limits_are_kept, 0, ADM_COUNT(excesses));
}
