/* The interface for host simulators. */
#include "address/map.h"
#include "address/page_table.h"
#include "engine/part.h"
#include "gpu/gpu.h"

uint32_t adm_gpu_door(const struct adamem_gpu *gpu, const struct adamem_access *access)
{
    const struct adm_machine *machine = gpu->machine;
    if (access->entry != ADAMEM_ENTRY_DRAM) {
        return access->entry * machine->sm_count + access->sm;
    }
    struct adm_dram_place place;
    adm_map_dram(machine->map, access->address, &place);
    return 2 * machine->sm_count + place.controller * gpu->design.parts->dram->channels +
           place.channel;
}

enum adamem_status adm_gpu_check(const struct adamem_gpu *gpu, const struct adamem_access *access,
                                 struct adamem_error *error)
{
    const struct adm_machine *machine = gpu->machine;
    if (machine->broken) {
        return adm_fail(error, ADAMEM_INVALID, "a run failed, so the GPU must be reset");
    }
    if ((unsigned)access->entry > ADAMEM_ENTRY_DRAM || access->sm >= machine->sm_count) {
        return adm_fail(error, ADAMEM_INVALID,
                        "invalid access: there is no entry %u, or no SM %u of %u",
                        (unsigned)access->entry, access->sm, machine->sm_count);
    }
    if (access->entry == ADAMEM_ENTRY_DRAM && access->op != ADAMEM_OP_LOAD &&
        access->op != ADAMEM_OP_STORE) {
        return adm_fail(error, ADAMEM_INVALID,
                        "invalid access: a controller takes only loads and stores");
    }
    return adm_client_check(machine->client, access->entry == ADAMEM_ENTRY_SM, access, error);
}

/* Lines that stand for the pages of an access at an SM; none where it has no pages. */
struct footprint {
    uint64_t addresses[ADAMEM_MAX_LINES];
    uint32_t count;
};

static enum adamem_status check_memory(const struct adamem_gpu *gpu,
                                       const struct adamem_access *access,
                                       struct footprint *footprint, struct adamem_error *error)
{
    const struct adamem_blueprint *parts = gpu->design.parts;
    footprint->count = 0;
    if (access->op == ADAMEM_OP_FENCE || access->space != ADAMEM_SPACE_GLOBAL) {
        return ADAMEM_OK;
    }
    uint64_t page_bytes = parts->page_table->page_bytes;
    bool fits = access->address >> adm_lowest_bit(page_bytes) < parts->page_table->frames;
    if (access->entry == ADAMEM_ENTRY_SM) {
        struct adamem_line lines[ADAMEM_MAX_LINES];
        uint32_t count = adamem_coalescer_split(parts->lsu->coalescer, access, lines);
        for (uint32_t i = 0; i < count; i++) {
            if (i == 0 || (lines[i].address ^ lines[i - 1].address) >= page_bytes) {
                footprint->addresses[footprint->count++] = lines[i].address;
            }
        }
        fits = adm_page_table_can_map(gpu->machine->pages, footprint->addresses, footprint->count);
    }
    if (!fits) {
        return adm_fail(error, ADAMEM_INVALID,
                        "the access at 0x%llx is beyond device memory; raise dram.capacity_mib",
                        (unsigned long long)adm_first_address(access));
    }
    return ADAMEM_OK;
}

static enum adamem_status take_access(const struct adamem_gpu *gpu,
                                      const struct adamem_access *given,
                                      struct adamem_access *access, struct footprint *footprint,
                                      struct adamem_error *error)
{
    (void)adm_struct_in(access, sizeof *access, given);
    ADM_TRY(adm_gpu_check(gpu, access, error));
    return check_memory(gpu, access, footprint, error);
}

static enum adamem_status map_pages(struct adamem_gpu *gpu, const struct footprint *footprint,
                                    struct adamem_error *error)
{
    for (uint32_t i = 0; i < footprint->count; i++) {
        ADM_TRY(adamem_page_table_map(gpu->machine->pages, footprint->addresses[i], 1, error));
    }
    return ADAMEM_OK;
}

enum adamem_status adamem_gpu_send(struct adamem_gpu *gpu, const struct adamem_access *given,
                                   struct adamem_error *error)
{
    struct adamem_access access;
    struct footprint footprint;
    ADM_TRY(take_access(gpu, given, &access, &footprint, error));
    uint32_t door = adm_gpu_door(gpu, &access);
    if (!adm_client_has_room(gpu->machine->client, door)) {
        return adm_fail(error, ADAMEM_BUSY, "the entry's queue is full");
    }
    ADM_TRY(map_pages(gpu, &footprint, error));
    adm_client_send(gpu->machine->client, door, access.sm, &access, NULL);
    return ADAMEM_OK;
}

bool adamem_gpu_can_send(const struct adamem_gpu *gpu, const struct adamem_access *given)
{
    struct adamem_access access;
    struct footprint footprint;
    return take_access(gpu, given, &access, &footprint, NULL) == ADAMEM_OK &&
           adm_client_has_room(gpu->machine->client, adm_gpu_door(gpu, &access));
}

bool adamem_gpu_peek(const struct adamem_gpu *gpu, uint32_t sm, struct adamem_response *response)
{
    return adm_client_peek(gpu->machine->client, sm, response);
}

bool adamem_gpu_pop(struct adamem_gpu *gpu, uint32_t sm, struct adamem_response *response)
{
    return adm_client_pop(gpu->machine->client, sm, response);
}

enum adamem_status adamem_gpu_advance(struct adamem_gpu *gpu, uint64_t time_ps)
{
    return gpu->machine->broken ? ADAMEM_INVALID
                                : adamem_clock_advance(gpu->machine->clock, time_ps);
}

uint64_t adamem_gpu_now_ps(const struct adamem_gpu *gpu)
{
    return gpu->machine->clock->now_ps;
}

uint64_t adamem_gpu_next_event_ps(const struct adamem_gpu *gpu)
{
    return gpu->machine->broken ? ADAMEM_NEVER : adamem_clock_next_event_ps(gpu->machine->clock);
}

/* The sum of the fixed latencies between an entry and a level, without any waiting or rounding. */
static double nominal_ns(const struct adamem_blueprint *parts, const struct adamem_access *access,
                         enum adamem_level level)
{
    const struct adamem_dram_desc *dram = parts->dram;
    bool reads = access->op == ADAMEM_OP_LOAD || access->op == ADAMEM_OP_ATOMIC;
    double sm_cycles = 0;
    double l2_cycles = 0;
    double ns = 0;
    if (level == ADAMEM_LEVEL_SHARED) {
        sm_cycles = (double)parts->lsu->shared_latency_cycles + parts->lsu->address_cycles;
    } else if (level >= ADAMEM_LEVEL_L1 && access->entry == ADAMEM_ENTRY_SM) {
        sm_cycles = parts->l1->latency_cycles;
    }
    if (level >= ADAMEM_LEVEL_L2 && access->entry != ADAMEM_ENTRY_DRAM) {
        l2_cycles = (double)parts->crossbar->request_cycles + parts->crossbar->response_cycles +
                    (reads ? parts->l2->latency_cycles : parts->l2->store_latency_cycles);
    }
    if (level == ADAMEM_LEVEL_DRAM) {
        ns = access->op != ADAMEM_OP_STORE ? dram->rcd_read_ns + dram->cl_ns + dram->latency_ns
                                           : dram->rcd_write_ns + dram->cwl_ns;
    }
    return ns + 1e3 * (sm_cycles / parts->sm->clock_mhz + l2_cycles / parts->l2->clock_mhz);
}

static enum adamem_level touch(struct adm_machine *machine, const struct adamem_access *access)
{
    if (access->entry == ADAMEM_ENTRY_SM) {
        return adm_lsu_touch(machine->cores[access->sm].lsu, access);
    }
    if (access->entry == ADAMEM_ENTRY_DRAM || access->op == ADAMEM_OP_FENCE) {
        return access->op == ADAMEM_OP_FENCE ? ADAMEM_LEVEL_NONE : ADAMEM_LEVEL_DRAM;
    }
    struct adamem_request request;
    adm_client_request(machine->client, access, &request);
    adm_touch(adamem_crossbar_port(machine->crossbar, access->sm), &request);
    return (enum adamem_level)request.level;
}

enum adamem_status adamem_gpu_touch(struct adamem_gpu *gpu, const struct adamem_access *given,
                                    struct adamem_response *response, struct adamem_error *error)
{
    struct adamem_access access;
    struct footprint footprint;
    ADM_TRY(take_access(gpu, given, &access, &footprint, error));
    ADM_TRY(map_pages(gpu, &footprint, error));
    enum adamem_level level = touch(gpu->machine, &access);
    if (response != NULL) {
        uint64_t now_ps = gpu->machine->clock->now_ps;
        struct adamem_response shown = {
            .level = level,
            .tag = access.tag,
            .time_ps = now_ps + (uint64_t)(1e3 * nominal_ns(gpu->design.parts, &access, level)),
            .sent_ps = now_ps,
            .address = adm_first_address(&access),
            .op = access.op,
            .sm = access.sm};
        adm_struct_out(response, &shown, sizeof shown);
    }
    return ADAMEM_OK;
}

void adamem_gpu_decode(const struct adamem_gpu *gpu, uint64_t address,
                       struct adamem_location *location)
{
    adamem_map_decode(gpu->machine->map, address, location);
}

enum adamem_status adamem_gpu_translate(struct adamem_gpu *gpu, uint64_t address,
                                        uint64_t *physical, struct adamem_error *error)
{
    if (!adamem_page_table_translate(gpu->machine->pages, address, physical)) {
        ADM_TRY(adamem_page_table_map(gpu->machine->pages, address, 1, error));
        (void)adamem_page_table_translate(gpu->machine->pages, address, physical);
    }
    return ADAMEM_OK;
}
