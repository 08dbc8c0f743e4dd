/* What adamem_run() needs of the dispatcher beyond its public header. */
#ifndef ADM_DISPATCHER_H
#define ADM_DISPATCHER_H

#include "sm/sm.h"

#include <adamem/dispatcher.h>

struct adm_launch *adm_dispatcher_launch(struct adamem_dispatcher *dispatcher);
/* Points to a flag that is set while a kernel runs. */
const bool *adm_dispatcher_running(const struct adamem_dispatcher *dispatcher);
struct adm_counters adm_dispatcher_counters(const struct adamem_dispatcher *dispatcher);

#endif
