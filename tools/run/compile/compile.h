/*
 * Makes listings with NVIDIA's programs, for sm_89 unless a flag says otherwise:
 *
 *   .cu --nvcc--> .cubin --nvdisasm--> listing
 *   .ptx --ptxas--^
 *
 * Each file is compiled once for the process, so a sweep's workers inherit the result.
 */
#ifndef RUN_COMPILE_H
#define RUN_COMPILE_H

#include "cli/options.h"

/* The flags must last until compile_end(). */
void compile_start(const struct words *flags);
void compile_end(void);

/* An input's `get_listing`. What a program that fails has printed goes to standard error. */
enum adamem_status compile_listing(void *context, const char *path, const char **listing,
                                   size_t *bytes, struct adamem_error *error);

#endif
