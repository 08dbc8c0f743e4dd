/* Accesses that take no time. */
#ifndef ADM_TOUCH_H
#define ADM_TOUCH_H

#include "gpu/gpu.h"

/*
 * Performs a valid access that has its pages, and returns the deepest level that it reached. With
 * a `site` it is counted, there and by the parts, as if it had been sent.
 */
enum adamem_level adm_gpu_touch(struct adamem_gpu *gpu, const struct adamem_access *access,
                                struct adamem_site *site);

#endif
