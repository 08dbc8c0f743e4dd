/* What changes the caches in no time: touches, copies from the host, and flushes. */
#include "gpu/touch.h"

#include "engine/part.h"
#include "gpu/access.h"
#include "gpu/entry.h"
#include "sm/lsu.h"

/* The sum of the fixed latencies between an entry and a level, without any waiting or rounding. */
static double nominal_ns(const struct adamem_blueprint *parts, const struct adamem_access *access,
                         enum adamem_level level)
{
    const struct adamem_dram_desc *dram = parts->dram;
    double sm_cycles = 0;
    double l2_cycles = 0;
    double ns = 0;
    if (level == ADAMEM_LEVEL_SHARED) {
        sm_cycles = (double)parts->lsu->shared_latency_cycles + parts->lsu->address_cycles;
    } else if (level >= ADAMEM_LEVEL_L1 && access->entry == ADAMEM_ENTRY_SM) {
        sm_cycles = parts->l1->latency_cycles;
    }
    if (level >= ADAMEM_LEVEL_L2 && access->entry != ADAMEM_ENTRY_DRAM) {
        const struct adamem_crossbar_desc *crossbar = parts->crossbar;
        ns = 1e3 * ((double)crossbar->request_cycles + crossbar->response_cycles) /
             crossbar->clock_mhz;
        l2_cycles = adm_returns_data(access->op) ? parts->l2->latency_cycles
                                                 : parts->l2->store_latency_cycles;
    }
    if (level == ADAMEM_LEVEL_DRAM) {
        ns += access->op != ADAMEM_OP_STORE ? dram->rcd_read_ns + dram->cl_ns + dram->latency_ns
                                            : dram->rcd_write_ns + dram->cwl_ns;
    }
    return ns + 1e3 * (sm_cycles / parts->sm->clock_mhz + l2_cycles / parts->l2->clock_mhz);
}

enum adamem_level adm_gpu_touch(struct adamem_gpu *gpu, const struct adamem_access *access,
                                struct adamem_site *site)
{
    const struct adm_machine *machine = gpu->machine;
    if (access->entry == ADAMEM_ENTRY_SM) {
        return adm_lsu_touch(machine->cores[access->sm].lsu, access, site != NULL, site);
    }
    if (access->op == ADAMEM_OP_FENCE) {
        return ADAMEM_LEVEL_NONE;
    }
    if (access->entry == ADAMEM_ENTRY_DRAM && site == NULL) {
        return ADAMEM_LEVEL_DRAM;
    }
    const struct adamem_client_desc *client = adm_client_desc(adm_entry_client(gpu, access));
    struct adamem_request request;
    adm_access_request(client, access, &request);
    request.cache |= site != NULL ? ADM_COUNTED_TOUCH : 0;
    adm_touch(client->port, &request);
    if (site != NULL) {
        adm_access_record(access->entry, adm_access_bytes(access, &request), &request, site);
    }
    return (enum adamem_level)request.level;
}

enum adamem_status adamem_gpu_touch(struct adamem_gpu *gpu, const struct adamem_access *given,
                                    struct adamem_response *response, struct adamem_error *error)
{
    struct adamem_access access;
    (void)adm_struct_in(&access, sizeof access, given);
    ADM_TRY(adm_entry_check(gpu, &access, error));
    ADM_TRY(adm_entry_map_pages(gpu, &access, error));
    if (gpu->observer.step != NULL) {
        adm_gpu_catch_up(gpu);
    }
    enum adamem_level level = adm_gpu_touch(gpu, &access, NULL);
    if (response != NULL) {
        uint64_t now_ps = adamem_gpu_now_ps(gpu);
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

enum adamem_status adamem_gpu_copy(struct adamem_gpu *gpu, uint64_t address, uint64_t bytes,
                                   struct adamem_error *error)
{
    uint32_t line_bytes = gpu->design.parts->l2->cache->line_bytes;
    struct adamem_access read = {sizeof read, ADAMEM_ENTRY_CROSSBAR, ADAMEM_OP_LOAD, .bytes = 1};
    ADM_TRY(adm_entry_check(gpu, &read, error));
    ADM_TRY(adamem_page_table_map(gpu->machine->pages, address, bytes, error));
    adm_gpu_catch_up(gpu);
    for (uint64_t done = 0; done < bytes; done += read.bytes) {
        read.bytes = (uint32_t)adm_min(bytes - done, line_bytes - (address + done) % line_bytes);
        (void)adamem_page_table_translate(gpu->machine->pages, address + done, &read.address);
        (void)adm_gpu_touch(gpu, &read, NULL);
    }
    return ADAMEM_OK;
}

void adamem_gpu_flush_l1(struct adamem_gpu *gpu)
{
    for (uint32_t i = 0; i < gpu->machine->sm_count; i++) {
        adamem_l1_flush(gpu->machine->cores[i].l1);
    }
}

void adamem_gpu_flush(struct adamem_gpu *gpu)
{
    const struct adm_machine *machine = gpu->machine;
    adm_gpu_catch_up(gpu);
    adamem_gpu_flush_l1(gpu);
    for (uint32_t i = 0; i < machine->sm_count; i++) {
        adamem_tlb_flush(machine->cores[i].tlb);
    }
    for (uint32_t i = 0; i < machine->slice_count; i++) {
        (void)adamem_l2_flush(machine->slices[i]);
    }
}
