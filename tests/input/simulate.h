/* Runs an input on the default GPU, and fails the test if it cannot. */
#ifndef ADM_TEST_SIMULATE_H
#define ADM_TEST_SIMULATE_H

#include <adamem/input.h>

/* The caller reads the GPU's counters and destroys it. */
struct adamem_gpu *simulate_path(const char *path, const char *kernels);
struct adamem_gpu *simulate_text(const char *text);

#endif
