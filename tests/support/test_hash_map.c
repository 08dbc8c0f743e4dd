#include "harness.h"
#include "support/hash_map.h"

START_TEST(it_agrees_with_an_array_through_adds_and_removals)
{
    enum { KEYS = 300 };
    uint64_t expected[KEYS] = {0};
    struct adm_hash_map map = {0};
    for (uint64_t step = 1; step <= 20000; step++) {
        uint64_t index = adm_mix(step) % KEYS;
        /* The keys include 0, and differ only in their high bits. */
        if (adm_mix(~step) % 3 == 0) {
            adm_hash_map_remove(&map, index << 50);
            expected[index] = 0;
        } else {
            ck_assert(adm_hash_map_set(&map, index << 50, step));
            expected[index] = step;
        }
        size_t count = 0;
        size_t wrong = 0;
        for (uint64_t i = 0; i < KEYS; i++) {
            wrong += adm_hash_map_get(&map, i << 50).number != expected[i];
            count += expected[i] != 0;
        }
        ck_assert(wrong == 0 && map.count == count);
    }
    adm_hash_map_free(&map);
}
END_TEST

START_TEST(a_reservation_beyond_all_memory_changes_nothing)
{
    struct adm_hash_map map = {0};
    ck_assert(adm_hash_map_set_pointer(&map, UINT64_MAX, &map));
    ck_assert(!adm_hash_map_reserve(&map, UINT64_MAX / 2));
    ck_assert_ptr_eq(adm_hash_map_get(&map, UINT64_MAX).pointer, &map);
    adm_hash_map_free(&map);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, it_agrees_with_an_array_through_adds_and_removals);
    tcase_add_test(tests, a_reservation_beyond_all_memory_changes_nothing);
}
