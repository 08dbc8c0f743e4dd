/*
 * Fails each allocation in turn, through the linker's --wrap. libyaml's own are out of its reach.
 * AddressSanitizer finds what would leak.
 */
#include "fixture.h"

#include <adamem/hash.h>
#include <adamem/map.h>

static long allocations_left = -1;

static bool allocation_fails(void)
{
    return allocations_left >= 0 && allocations_left-- == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        return allocation_fails() ? NULL : __real_##name arguments;                                \
    }
WRAP(malloc, (size_t bytes), (bytes))
WRAP(calloc, (size_t count, size_t bytes), (count, bytes))
WRAP(realloc, (void *old, size_t bytes), (old, bytes))
/* NOLINTEND(bugprone-reserved-identifier) */

static uint32_t first_set(void *context, uint64_t address, uint32_t count)
{
    (void)context;
    (void)address;
    (void)count;
    return 0;
}

static enum adamem_status use_everything(struct adamem_error *error)
{
    const struct adamem_index_function hash = {sizeof hash, NULL, first_set};
    struct adamem_config *config = NULL;
    struct adamem_config *copy = NULL;
    struct adamem_map *map = NULL;
    struct adamem_blueprint *blueprint = NULL;
    bool done = adamem_config_load("c.yaml", &config, error) == ADAMEM_OK &&
                adamem_config_add_hash(config, "first", &hash, error) == ADAMEM_OK &&
                adamem_config_set(config, "l1.hash", "first", error) == ADAMEM_OK &&
                adamem_config_copy(config, &copy, error) == ADAMEM_OK &&
                adamem_map_create(copy, &map, error) == ADAMEM_OK &&
                adamem_blueprint_create(copy, &blueprint, error) == ADAMEM_OK;
    adamem_blueprint_destroy(blueprint);
    adamem_map_destroy(map);
    adamem_config_destroy(copy);
    adamem_config_destroy(config);
    return done ? ADAMEM_OK : error->status;
}

START_TEST(every_failed_allocation_is_an_error)
{
    write_text("c.yaml", "extend: l40\nl1: {ways: 8}\npages.map: [[0, 0]]\n");
    for (long failing = 0;; failing++) {
        struct adamem_error error;
        allocations_left = failing;
        enum adamem_status status = use_everything(&error);
        bool failed = allocations_left < 0;
        allocations_left = -1;
        ck_assert_int_eq(status, failed ? ADAMEM_NO_MEMORY : ADAMEM_OK);
        if (!failed) {
            ck_assert_int_gt(failing, 100);
            break;
        }
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_test(tests, every_failed_allocation_is_an_error);
}
