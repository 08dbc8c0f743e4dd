/* Passing a status on. */
#ifndef ADM_TRY_H
#define ADM_TRY_H

#include "base/error.h"

/* Returns any status but ADAMEM_OK. Only for functions that hold nothing of their own to free. */
#define ADM_TRY(call)                                                                              \
    do {                                                                                           \
        enum adamem_status tried_status = (call);                                                  \
        if (tried_status != ADAMEM_OK) {                                                           \
            return tried_status;                                                                   \
        }                                                                                          \
    } while (0)

#endif
