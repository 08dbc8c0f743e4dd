#include <adamem/hash.h>

#include <string.h>

#include "address/divisor.h"
#include "harness.h"

static struct adamem_hash *make(struct adamem_hash_desc desc)
{
    struct adamem_hash *hash;
    desc.size = sizeof desc;
    ck_assert_int_eq(adamem_hash_create(&desc, &hash, NULL), ADAMEM_OK);
    return hash;
}

START_TEST(division_by_multiplication_is_exact)
{
    size_t wrong = 0;
    for (uint64_t i = 0; i < 3000; i++) {
        const uint32_t value = i < 100   ? (uint32_t)i + 1
                               : i < 200 ? UINT32_MAX >> i % 32
                                         : (uint32_t)adm_max((uint32_t)adm_mix(i) >> i % 32, 1);
        const struct adm_divisor divisor = adm_divisor_make(value);
        const uint64_t top = UINT64_MAX / value * value;
        const uint64_t cases[] = {0, value - 1, value, top - 1, top, UINT64_MAX, adm_mix(~i)};
        for (size_t j = 0; j < ADM_COUNT(cases); j++) {
            uint32_t rest;
            wrong += adm_divide(cases[j], &divisor, &rest) != cases[j] / value ||
                     rest != cases[j] % value;
        }
    }
    ck_assert_uint_eq(wrong, 0);
}
END_TEST

START_TEST(xor_gives_the_parities_of_masks_of_any_width)
{
    uint64_t masks[ADAMEM_MAX_MASKS];
    const uint32_t count = (uint32_t)_i % (ADAMEM_MAX_MASKS + 1);
    for (uint32_t i = 0; i < count; i++) {
        masks[i] = adm_mix(100 * (uint64_t)_i + i) >> _i % 40 << _i;
    }
    struct adamem_hash *hash = make((struct adamem_hash_desc){
        .kind = ADAMEM_HASH_XOR, .count = 1U << count, .masks = masks, .mask_count = count});
    size_t wrong = 0;
    for (uint64_t i = 0; i < 500; i++) {
        uint32_t expected = 0;
        for (uint32_t bit = 0; bit < count; bit++) {
            expected |= (adm_popcount(adm_mix(i) & masks[bit]) & 1) << bit;
        }
        wrong += adamem_hash_index(hash, adm_mix(i)) != expected;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_ptr_ne(adamem_hash_describe(hash)->masks, masks);
    ck_assert_mem_eq(adamem_hash_describe(hash)->masks, masks, count * sizeof *masks);
    adamem_hash_destroy(hash);
}
END_TEST

START_TEST(bits_and_prime_take_the_line_modulo)
{
    const uint32_t counts[] = {1, 2, 36, 256, 1024}, primes[] = {1, 2, 31, 251, 1021};
    struct adamem_hash_desc desc = {.kind = ADAMEM_HASH_BITS, .count = counts[_i], .shift = 7};
    struct adamem_hash *bits = make(desc);
    desc.kind = ADAMEM_HASH_PRIME;
    struct adamem_hash *prime = make(desc);
    for (uint64_t i = 0; i < 100; i++) {
        ck_assert_uint_eq(adamem_hash_index(bits, adm_mix(i)), (adm_mix(i) >> 7) % counts[_i]);
        ck_assert_uint_eq(adamem_hash_index(prime, adm_mix(i)), (adm_mix(i) >> 7) % primes[_i]);
    }
    adamem_hash_destroy(bits);
    adamem_hash_destroy(prime);
}
END_TEST

START_TEST(mix_deals_out_each_run_and_turns_it)
{
    struct adamem_hash *hash =
        make((struct adamem_hash_desc){.kind = ADAMEM_HASH_MIX, .count = 36, .shift = 7});
    uint64_t starts = 0;
    for (uint64_t run = 0; run < 400; run++) {
        uint64_t seen = 0;
        for (uint64_t i = 0; i < 36; i++) {
            seen |= UINT64_C(1) << adamem_hash_index(hash, (36 * run + i) << 7 | i);
        }
        ck_assert_uint_eq(seen, adm_low_bits(36));
        starts |= UINT64_C(1) << adamem_hash_index(hash, 36 * run << 7);
    }
    ck_assert_uint_eq(starts, adm_low_bits(36));
    adamem_hash_destroy(hash);
}
END_TEST

static uint32_t add_context(void *context, uint64_t address, uint32_t count)
{
    return (uint32_t)address + *(uint32_t *)context + count;
}

START_TEST(a_users_function_gets_the_line_and_is_kept_in_range)
{
    uint32_t addend = 5;
    struct adamem_index_function function = {sizeof function, &addend, add_context};
    struct adamem_hash *hash = make((struct adamem_hash_desc){
        .kind = ADAMEM_HASH_CUSTOM, .count = 100, .shift = 4, .function = &function});
    memset(&function, 0, sizeof function);
    ck_assert_uint_eq(adamem_hash_index(hash, 175), 65);
    adamem_hash_destroy(hash);
}
END_TEST

START_TEST(a_bad_descriptor_is_refused)
{
    const uint64_t masks[] = {0x80, 0x140};
    const uint32_t size = sizeof(struct adamem_hash_desc);
    const struct adamem_hash_desc descs[] = {
        {.count = 4},
        {.size = size},
        {.size = size, .count = 4, .shift = 64},
        {.size = size, .kind = ADAMEM_HASH_CUSTOM, .count = 4},
        {.size = size, .kind = (enum adamem_hash_kind)7, .count = 4},
        {.size = size, .kind = ADAMEM_HASH_XOR, .count = 4, .mask_count = 2},
        {.size = size, .kind = ADAMEM_HASH_XOR, .count = 8, .masks = masks, .mask_count = 2},
        {.size = size, .kind = ADAMEM_HASH_XOR, .count = 4, .masks = masks, .mask_count = 34},
        {size, ADAMEM_HASH_XOR, 4, 7, masks, 2, NULL}};
    for (size_t i = 0; i < ADM_COUNT(descs); i++) {
        struct adamem_hash *hash;
        struct adamem_error error = {0};
        ck_assert_int_eq(adamem_hash_create(&descs[i], &hash, &error), ADAMEM_INVALID);
        ck_assert(!hash && error.message[0]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, division_by_multiplication_is_exact);
    tcase_add_loop_test(tests, xor_gives_the_parities_of_masks_of_any_width, 0, 64);
    tcase_add_loop_test(tests, bits_and_prime_take_the_line_modulo, 0, 5);
    tcase_add_test(tests, mix_deals_out_each_run_and_turns_it);
    tcase_add_test(tests, a_users_function_gets_the_line_and_is_kept_in_range);
    tcase_add_test(tests, a_bad_descriptor_is_refused);
}
