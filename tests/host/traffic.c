#include "traffic.h"

#include "support/bits.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LINE_BYTES 128
#define BURST 24
#define BURST_PERIOD_PS 150001
#define SHORT_STEP_PS 173

const char mixed_kernel[] = "adamem-kernel 1\nfloat a[16384], b[16384], sums[8]\n"
                            "launch k grid(64) block(256) { int i = globalIdx.x\n"
                            "b[i] = a[i]; if (laneId == 0) atomicAdd(&sums[warpId], 1) }";

enum adamem_status small_config(struct adamem_config **config, struct adamem_error *error)
{
    static const char *const settings[][2] = {
        {"sm.count", "4"},     {"crossbar.groups", "2"},   {"l2.sets", "2"},
        {"host.entries", "8"}, {"host.dram_entries", "8"}, {"l2.set_hash", "mix"},
    };
    enum adamem_status status = adamem_config_create(NULL, config, error);
    for (size_t i = 0; status == ADAMEM_OK && i < ADM_COUNT(settings); i++) {
        status = adamem_config_set(*config, settings[i][0], settings[i][1], error);
    }
    return status;
}

struct adamem_gpu *small_gpu(void)
{
    struct adamem_error error;
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    if (small_config(&config, &error) || adamem_gpu_create(config, &gpu, &error)) {
        (void)fprintf(stderr, "%s\n", error.message);
        abort();
    }
    adamem_config_destroy(config);
    return gpu;
}

struct adamem_access line_access(enum adamem_entry entry, enum adamem_op op, uint64_t address)
{
    return (struct adamem_access){.size = sizeof(struct adamem_access),
                                  .entry = entry,
                                  .op = op,
                                  .address = address,
                                  .bytes = LINE_BYTES};
}

struct adamem_access mixed_access(enum adamem_entry entry, uint64_t number)
{
    static const enum adamem_op ops[] = {
        ADAMEM_OP_LOAD, ADAMEM_OP_STORE,  ADAMEM_OP_LOAD,      ADAMEM_OP_STORE,
        ADAMEM_OP_LOAD, ADAMEM_OP_ATOMIC, ADAMEM_OP_REDUCTION, ADAMEM_OP_FENCE,
    };
    uint64_t bits = adm_mix(number);
    uint64_t line = (bits >> 32) % (bits >> 3 & 1 ? 8 : 20000);
    struct adamem_access access = line_access(
        entry, ops[bits % (entry == ADAMEM_ENTRY_DRAM ? 4 : ADM_COUNT(ops))], line * LINE_BYTES);
    access.tag = number;
    access.sm = (uint32_t)(bits >> 4) % SMALL_SMS;
    access.cache = bits >> 8 & 3 ? 0 : (uint32_t)(bits >> 10 & 63);
    if (bits >> 16 & 1) {
        access.address += bits >> 17 & 63;
        access.bytes = 1 + (uint32_t)(bits >> 23 & 63);
    } else if (entry == ADAMEM_ENTRY_SM) {
        access.mask = (uint32_t)adm_mix(bits) | 1;
        access.bytes = 4;
        access.stride = 4 << (bits >> 17 & 7);
        access.space = bits >> 20 & 7 ? ADAMEM_SPACE_GLOBAL : ADAMEM_SPACE_SHARED;
    } else {
        access.sectors = (uint32_t)(bits >> 17 & 15);
    }
    return access;
}

static void step_through_events(struct adamem_gpu *gpu, uint64_t before_ps)
{
    while (adamem_gpu_next_event_ps(gpu) < before_ps) {
        if (adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu)) != ADAMEM_OK) {
            abort();
        }
    }
}

void settle(struct adamem_gpu *gpu)
{
    step_through_events(gpu, ADAMEM_NEVER);
}

struct adamem_response round_trip(struct adamem_gpu *gpu, struct adamem_access access)
{
    struct adamem_response response = {.size = sizeof response};
    (void)adamem_gpu_send(gpu, &access, NULL);
    settle(gpu);
    return adamem_gpu_pop(gpu, access.sm, &response) ? response : (struct adamem_response){0};
}

uint64_t counters_digest(const struct adamem_gpu *gpu)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        digest = adm_mix(digest + adamem_gpu_counter(gpu, adamem_counter_info_at(i)->name));
    }
    return digest;
}

static void meddle(struct adamem_gpu *gpu, struct adamem_access access)
{
    struct adamem_location location = {.size = sizeof location};
    struct adamem_response response = {.size = sizeof response};
    adamem_gpu_decode(gpu, access.address, &location);
    (void)adamem_gpu_peek(gpu, access.sm, &response);
    /* This page has the same first choice of frame as page 0, which it must not take. */
    access.address += access.entry == ADAMEM_ENTRY_SM ? UINT64_C(24) << 30 : 0;
    if (!adamem_gpu_can_send(gpu, &access)) {
        (void)adamem_gpu_send(gpu, &access, NULL);
    }
    access.op = ADAMEM_OP_STORE;
    access.bytes = access.sectors = 0;
    (void)adamem_gpu_send(gpu, &access, NULL);
    (void)adamem_gpu_touch(gpu, &access, NULL, NULL);
    (void)adamem_gpu_advance(gpu, adamem_gpu_now_ps(gpu) - 1);
}

static void move_on(struct adamem_gpu *gpu, enum stepping stepping, uint64_t time_ps)
{
    if (stepping == BY_EVENTS) {
        step_through_events(gpu, time_ps);
    }
    while (stepping == IN_SHORT_STEPS && adamem_gpu_now_ps(gpu) + SHORT_STEP_PS < time_ps) {
        (void)adamem_gpu_advance(gpu, adamem_gpu_now_ps(gpu) + SHORT_STEP_PS);
    }
    (void)adamem_gpu_advance(gpu, time_ps);
}

uint64_t play(struct adamem_gpu *gpu, const struct script *script)
{
    uint64_t digest = 0;
    uint32_t sent = 0;
    do {
        for (int i = 0; i < BURST && sent < script->accesses; i++) {
            struct adamem_access access = mixed_access(script->entry, sent);
            if (script->meddles) {
                meddle(gpu, access);
            }
            sent += adamem_gpu_send(gpu, &access, NULL) == ADAMEM_OK;
        }
        move_on(gpu, script->stepping, adamem_gpu_now_ps(gpu) + BURST_PERIOD_PS);
        struct adamem_response response = {.size = sizeof response};
        while (adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response)) {
            digest = adm_mix(adm_mix(digest + response.tag) + response.time_ps) + response.level;
            if (script->on_response) {
                script->on_response(script->context, &response);
            }
        }
    } while (sent < script->accesses || adamem_gpu_next_event_ps(gpu) != ADAMEM_NEVER);
    return digest + counters_digest(gpu);
}

static enum adamem_status add_result(void *context, const struct adamem_result *result)
{
    struct kernel_outcome *outcome = context;
    outcome->results++;
    outcome->time_ps += result->time_ps;
    return ADAMEM_OK;
}

struct kernel_outcome run_text(struct adamem_gpu *gpu, const char *text,
                               const struct adamem_run_options *options)
{
    struct kernel_outcome outcome = {0};
    struct adamem_run_options all = options ? *options : (struct adamem_run_options){0};
    all.size = sizeof all;
    all.context = &outcome;
    all.on_result = add_result;
    struct adamem_input *input = NULL;
    outcome.status =
        adamem_input_open_memory("text", text, strlen(text), NULL, &input, &outcome.error);
    if (outcome.status == ADAMEM_OK) {
        outcome.status = adamem_run(gpu, adamem_input_source(input), &all, &outcome.error);
    }
    adamem_input_close(input);
    return outcome;
}
