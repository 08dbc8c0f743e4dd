/* What the hosts of release 0.1.0 share: fenced structs, and a source of work. */
#ifndef ADM_TEST_OLD_HOST_H
#define ADM_TEST_OLD_HOST_H

#include <adamem/run.h>

#include "harness.h"

extern struct adamem_error error;

#define MUST(call) ck_assert_msg((call) == ADAMEM_OK, "%s: %s", #call, error.message)

/*
 * Copies a struct to the end of a page whose successor cannot be touched. A library that reads or
 * writes a field which was added after the release then dies of a segmentation fault.
 */
void *fenced(const void *value, size_t bytes);
#define FENCED(type, ...) ((type *)fenced(&(type){.size = sizeof(type), __VA_ARGS__}, sizeof(type)))
#define FENCED_EMPTY(type) ((type *)fenced(&(type){.size = sizeof(type)}, sizeof(type)))

/* A kernel in which each warp loads one line of its own, adds, and stores one line. */
enum { OLD_BLOCKS = 6, OLD_WARPS = 2, OLD_LINES = OLD_BLOCKS * OLD_WARPS, OLD_ACCESSES = 5 };
extern const struct adamem_work old_kernel;

/* Gives that kernel, and then a stream of OLD_ACCESSES loads of one sector each. */
const struct adamem_source *old_source(void);

#endif
