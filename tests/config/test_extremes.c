/* The key table and the parts must agree: what validation accepts makes a GPU that works. */
#include "config/keys.h"
#include "fixture.h"
#include "support/text.h"

/* Stores a few lines and loads others, and runs until all are answered. */
static void assert_answers(const struct adamem_config *config, const char *what)
{
    struct adamem_gpu *gpu = NULL;
    struct adamem_error error;
    ck_assert_msg(adamem_gpu_create(config, &gpu, &error) == ADAMEM_OK, "%s: %s", what,
                  error.message);
    for (uint64_t tag = 0; tag < 2; tag++) {
        struct adamem_access access = {.size = sizeof access, .bytes = 512, .tag = tag};
        access.op = tag == 0 ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
        access.address = tag << 12;
        assert_ok(adamem_gpu_send(gpu, &access, &error), error);
        struct adamem_response response = {.size = sizeof response};
        while (!adamem_gpu_pop(gpu, 0, &response)) {
            uint64_t next_ps = adamem_gpu_next_event_ps(gpu);
            ck_assert_msg(adamem_gpu_advance(gpu, next_ps) == ADAMEM_OK, "%s: no answer", what);
        }
        ck_assert_uint_eq(response.tag, tag);
    }
    adamem_gpu_destroy(gpu);
}

static const char *const overrides[] = {"l1.ways=8",  "l1.sets=100",        "l2.slices=32",
                                        "sm.count=1", "dram.controllers=5", "l2.ways=1"};

START_TEST(one_override_is_enough)
{
    struct adamem_config *config = configured(overrides[_i]);
    assert_answers(config, overrides[_i]);
    adamem_config_destroy(config);
}
END_TEST

/* Whether validation accepts the value. */
static bool try_value(const struct adm_key *key, double value)
{
    struct adamem_config *config = configured("sm.count=2 l1.sets=2 l2.sets=2");
    char what[128];
    struct adm_text text = adm_text_over(what, sizeof what);
    adm_text_add(&text, "%s=", key->info.name);
    const char *number = what + text.length;
    adm_text_add_real(&text, value);
    struct adamem_error error;
    assert_ok(adamem_config_set(config, key->info.name, number, &error), error);
    bool valid = adamem_config_validate(config, NULL, NULL, &error) == ADAMEM_OK;
    if (valid) {
        assert_answers(config, what);
    } else {
        assert_contains(error.message, key->info.name);
    }
    adamem_config_destroy(config);
    return valid;
}

START_TEST(the_ends_of_every_range_work_or_break_a_named_rule)
{
    size_t refused = 0;
    for (size_t i = 0; i < adm_key_count; i++) {
        const struct adm_key *key = &adm_keys[i];
        if (key->type == ADM_KEY_COUNT || key->type == ADM_KEY_POWER || key->type == ADM_KEY_REAL) {
            refused += !try_value(key, _i == 0 ? key->least : key->most);
        }
    }
    ck_assert_uint_lt(refused, adm_key_count / 10);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_override_is_enough, 0, sizeof overrides / sizeof *overrides);
    tcase_add_loop_test(tests, the_ends_of_every_range_work_or_break_a_named_rule, 0, 2);
}
