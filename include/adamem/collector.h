/*
 * The operand collector of one sub-partition: it stages an instruction's source registers out of
 * the register banks, each of which gives one read a cycle. A register's bank is its number modulo
 * the bank count.
 *
 * Measured: two sources in one bank cost one bubble and three cost two.
 * Inside an SM (<adamem/sm.h>) it also has a reuse cache, which hides most conflicts.
 */
#ifndef ADAMEM_COLLECTOR_H
#define ADAMEM_COLLECTOR_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_collector_desc {
    uint32_t size;
    uint32_t banks; /* 1 to 8 */
};

struct adamem_collector;

ADAMEM_API enum adamem_status adamem_collector_create(const struct adamem_collector_desc *desc,
                                                      struct adamem_collector **collector,
                                                      struct adamem_error *error);
ADAMEM_API void adamem_collector_destroy(struct adamem_collector *collector);
/* Reads registers from `cycle` on, after earlier reads, and returns the cycle of the last read. */
ADAMEM_API uint64_t adamem_collector_read(struct adamem_collector *collector, uint64_t cycle,
                                          const uint8_t *registers, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
