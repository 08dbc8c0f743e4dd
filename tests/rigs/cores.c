#include "rigs/cores.h"

#include <stdlib.h>

struct cores cores;

void cores_open(void)
{
    rig_open();
    cores.lsu_desc = *rig.parts->lsu;
    cores.lsu_desc.clock_mhz = TEST_MHZ;
    cores.sm_desc = *rig.parts->sm;
    cores.sm_desc.clock_mhz = TEST_MHZ;
    cores.dispatcher_desc = *rig.parts->dispatcher;
    cores.dispatcher_desc.clock_mhz = TEST_MHZ;
    cores.dispatcher_desc.sm_count = 1;
    cores.dispatcher_desc.sms = cores.sms;
    for (size_t i = 0; i < MAX_CORES; i++) {
        memory_init(&cores.below[i], MEMORY_NS * NS);
    }
}

void cores_close(void)
{
    adamem_dispatcher_destroy(cores.dispatcher);
    for (size_t i = 0; i < MAX_CORES; i++) {
        adamem_sm_destroy(cores.sms[i]);
        adamem_lsu_destroy(cores.lsus[i]);
    }
    rig_close();
}

void cores_create(void)
{
    for (uint32_t i = 0; i < cores.dispatcher_desc.sm_count; i++) {
        cores.lsu_desc.sm = i;
        cores.lsu_desc.below = &cores.below[i].port;
        must(adamem_lsu_create(&cores.lsu_desc, rig.clock, &cores.lsus[i], &rig.error));
        cores.sm_desc.sm = i;
        cores.sm_desc.lsu = cores.lsus[i];
        must(adamem_sm_create(&cores.sm_desc, rig.clock, &cores.sms[i], &rig.error));
    }
    must(
        adamem_dispatcher_create(&cores.dispatcher_desc, rig.clock, &cores.dispatcher, &rig.error));
}

void cores_start(struct program *program)
{
    if (cores.dispatcher == NULL) {
        cores_create();
    }
    cores.work = program_work(program);
    cores.source = program_source(program);
    must(adamem_dispatcher_start(cores.dispatcher, &cores.work, &cores.source, &rig.error));
}

void cores_run(struct program *program)
{
    cores_start(program);
    rig_drain();
    must(adamem_dispatcher_status(cores.dispatcher, &rig.error));
    ck_assert_uint_eq(program->closed, program->blocks);
}

const struct adamem_step *issue_of(uint64_t block, uint32_t warp, uint64_t position)
{
    for (const struct adamem_step *step = rig.log.steps; step < rig.log.steps + rig.log.count;
         step++) {
        if (step->station == ADAMEM_STATION_ISSUE && step->block == block && step->warp == warp &&
            step->position == position) {
            return step;
        }
    }
    ck_abort_msg("instruction %d of warp %u never issued", (int)position, warp);
    abort();
}
