/* A kernel's static instructions: one lasting copy of each. A zeroed struct is an empty set. */
#ifndef ADM_OPERATIONS_H
#define ADM_OPERATIONS_H

#include "support/hash_map.h"

#include <adamem/run.h>

#define ADM_MAX_OPERATIONS (UINT32_C(1) << 19)

struct adm_operations {
    struct adm_hash_map by_content;
    uint32_t count;
};

/*
 * Finds or makes the copy, which has its own copy of `text`. ADAMEM_INVALID past
 * ADM_MAX_OPERATIONS, with a message that names no file.
 */
enum adamem_status adm_operations_intern(struct adm_operations *operations,
                                         const struct adamem_operation *operation,
                                         const struct adamem_operation **copy,
                                         struct adamem_error *error);
/* Frees everything, and leaves an empty set. */
void adm_operations_clear(struct adm_operations *operations);

/* Adds `count` registers from `first` as sources, but for repeats and the zero register. */
void adm_operation_add_sources(struct adamem_operation *operation, uint32_t first, uint32_t count);

#endif
