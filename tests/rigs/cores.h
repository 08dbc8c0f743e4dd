/* A dispatcher, SMs and their load/store units on the rig, each over a mock memory. */
#ifndef ADM_TEST_CORES_H
#define ADM_TEST_CORES_H

#include "rigs/mock.h"
#include "rigs/program.h"

#include <adamem/dispatcher.h>

enum { MAX_CORES = 3, MEMORY_NS = 500 };

struct cores {
    /* The preset's, at TEST_MHZ and with one SM, to adjust before cores_create(). */
    struct adamem_lsu_desc lsu_desc;
    struct adamem_sm_desc sm_desc;
    struct adamem_dispatcher_desc dispatcher_desc;

    struct mock_memory below[MAX_CORES];
    struct adamem_lsu *lsus[MAX_CORES];
    struct adamem_sm *sms[MAX_CORES];
    struct adamem_dispatcher *dispatcher;
    struct adamem_work work;
    struct adamem_source source;
};

extern struct cores cores;

/* These open and close the rig too. */
void cores_open(void);
void cores_close(void);
void cores_create(void);
/* Creates the parts if need be, and starts the program. */
void cores_start(struct program *program);
/* The same, and then runs it to its end. */
void cores_run(struct program *program);
/* The step in which an instruction issued. */
const struct adamem_step *issue_of(uint64_t block, uint32_t warp, uint64_t position);

#endif
