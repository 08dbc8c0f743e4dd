/* How many threads or processes the machine has room for. */
#ifndef RUN_CORES_H
#define RUN_CORES_H

#include <stdint.h>

/* Those that a batch system has granted, which may not be all that the machine has. */
uint32_t cores_granted(void);
/* Of those, the ones that nothing else runs on now; at least 1. */
uint32_t cores_idle(void);

#endif
