/* Entries, and the calls with which a host simulator sends to them, waits and pops. */
#include "gpu/entry.h"

#include "address/map.h"
#include "address/page_table.h"
#include "engine/part.h"
#include "gpu/access.h"
#include "sm/lsu.h"

enum adamem_status adm_entry_check(const struct adamem_gpu *gpu, const struct adamem_access *access,
                                   struct adamem_error *error)
{
    const struct adm_machine *machine = gpu->machine;
    if (machine->broken) {
        return adm_fail(error, ADAMEM_INVALID, "a run failed, so the GPU must be reset");
    }
    if ((unsigned)access->entry >= ADM_ENTRIES) {
        return adm_fail(error, ADAMEM_INVALID, "invalid access: there is no `entry` %u",
                        (unsigned)access->entry);
    }
    if (access->sm >= machine->sm_count) {
        return adm_fail(error, ADAMEM_INVALID,
                        "invalid access: there is no SM %u; its `sm` must be 0 to %u", access->sm,
                        machine->sm_count - 1);
    }
    if (access->entry == ADAMEM_ENTRY_DRAM && access->op != ADAMEM_OP_LOAD &&
        access->op != ADAMEM_OP_STORE) {
        return adm_fail(error, ADAMEM_INVALID,
                        "invalid access: a controller takes only loads and stores as its `op`");
    }
    return adm_access_check(adm_client_desc(machine->clients[machine->first_client[access->entry]]),
                            access, error);
}

/* An address in each page that a warp's access touches. A page may be there more than once. */
struct pages {
    uint64_t addresses[ADAMEM_MAX_LINES];
    uint32_t count;
};

static void add_span(struct pages *pages, uint64_t page_bytes, uint64_t address, uint32_t bytes)
{
    uint64_t last = (address + bytes - 1) & ~(page_bytes - 1);
    for (uint64_t page = address & ~(page_bytes - 1);; page += page_bytes) {
        if (pages->count == 0 || (pages->addresses[pages->count - 1] != page &&
                                  pages->count < ADM_COUNT(pages->addresses))) {
            pages->addresses[pages->count++] = page;
        }
        if (page == last) {
            return;
        }
    }
}

static enum adamem_status find_pages(const struct adamem_gpu *gpu,
                                     const struct adamem_access *access, struct pages *pages,
                                     struct adamem_error *error)
{
    const struct adamem_page_table_desc *table = gpu->design.parts->page_table;
    pages->count = 0;
    if (access->op == ADAMEM_OP_FENCE || access->space != ADAMEM_SPACE_GLOBAL) {
        return ADAMEM_OK;
    }
    if (access->entry != ADAMEM_ENTRY_SM) {
        if (access->address >> adm_lowest_bit(table->page_bytes) < table->frames) {
            return ADAMEM_OK;
        }
        return adm_fail(error, ADAMEM_INVALID,
                        "the `address` 0x%llx is beyond device memory (dram.capacity_mib). This "
                        "entry takes physical addresses, which adamem_gpu_translate() gives",
                        (unsigned long long)access->address);
    }
    if (access->mask == 0) {
        add_span(pages, table->page_bytes, access->address, access->bytes);
    }
    for (uint32_t left = access->mask; left != 0; left &= left - 1) {
        add_span(pages, table->page_bytes, adm_lane_address(access, adm_lowest_bit(left)),
                 access->bytes);
    }
    if (adm_page_table_can_map(gpu->machine->pages, pages->addresses, pages->count)) {
        return ADAMEM_OK;
    }
    return adm_fail(error, ADAMEM_INVALID,
                    "the access at 0x%llx is beyond device memory; raise dram.capacity_mib",
                    (unsigned long long)adm_first_address(access));
}

enum adamem_status adm_entry_check_pages(const struct adamem_gpu *gpu,
                                         const struct adamem_access *access,
                                         struct adamem_error *error)
{
    struct pages pages;
    return find_pages(gpu, access, &pages, error);
}

enum adamem_status adm_entry_map_pages(struct adamem_gpu *gpu, const struct adamem_access *access,
                                       struct adamem_error *error)
{
    struct pages pages;
    ADM_TRY(find_pages(gpu, access, &pages, error));
    for (uint32_t i = 0; i < pages.count; i++) {
        ADM_TRY(adamem_page_table_map(gpu->machine->pages, pages.addresses[i], 1, error));
    }
    return ADAMEM_OK;
}

struct adamem_client *adm_entry_client(const struct adamem_gpu *gpu,
                                       const struct adamem_access *access)
{
    const struct adm_machine *machine = gpu->machine;
    uint32_t queue = access->sm;
    if (access->entry == ADAMEM_ENTRY_DRAM) {
        struct adm_dram_place place;
        adm_map_dram(machine->map, access->address, &place);
        queue = place.controller * gpu->design.parts->dram->channels + place.channel;
    }
    return machine->clients[machine->first_client[access->entry] + queue];
}

struct adm_transaction *adm_entry_send(struct adamem_gpu *gpu, struct adamem_client *client,
                                       const struct adamem_access *access)
{
    struct adamem_clock *clock = adm_client_domain(client)->clock;
    adm_partitions_enter(&gpu->machine->partitions, clock);
    struct adm_transaction *transaction = adm_client_send(client, access);
    adm_partitions_leave(&gpu->machine->partitions, clock);
    return transaction;
}

/* Copies a host's access, and finds the client that has room for it. */
static enum adamem_status admit(const struct adamem_gpu *gpu, const struct adamem_access *given,
                                struct adamem_access *access, struct adamem_client **client,
                                struct adamem_error *error)
{
    (void)adm_struct_in(access, sizeof *access, given);
    ADM_TRY(adm_entry_check(gpu, access, error));
    *client = adm_entry_client(gpu, access);
    if (adm_client_free_places(*client) != 0) {
        return ADAMEM_OK;
    }
    ADM_TRY(adm_entry_check_pages(gpu, access, error));
    return adm_fail(error, ADAMEM_BUSY, "the entry's queue is full");
}

enum adamem_status adamem_gpu_send(struct adamem_gpu *gpu, const struct adamem_access *given,
                                   struct adamem_error *error)
{
    struct adamem_access access;
    struct adamem_client *client = NULL;
    ADM_TRY(admit(gpu, given, &access, &client, error));
    ADM_TRY(adm_entry_map_pages(gpu, &access, error));
    (void)adm_entry_send(gpu, client, &access);
    return ADAMEM_OK;
}

enum adamem_status adamem_gpu_check(const struct adamem_gpu *gpu, const struct adamem_access *given,
                                    struct adamem_error *error)
{
    struct adamem_access access;
    struct adamem_client *client = NULL;
    ADM_TRY(admit(gpu, given, &access, &client, error));
    return adm_entry_check_pages(gpu, &access, error);
}

bool adamem_gpu_can_send(const struct adamem_gpu *gpu, const struct adamem_access *access)
{
    return adamem_gpu_check(gpu, access, NULL) == ADAMEM_OK;
}

/* Sums the free places, or else the taken ones, of one queue of an entry or of all. */
static uint64_t count_places(const struct adm_machine *machine, enum adamem_entry entry,
                             uint32_t queue, bool count_free)
{
    if ((unsigned)entry >= ADM_ENTRIES) {
        return 0;
    }
    uint64_t first = machine->first_client[entry];
    uint64_t end = machine->first_client[entry + 1];
    if (queue != ADAMEM_ANY_SM) {
        first += queue;
        end = adm_min(end, first + 1);
    }
    uint64_t sum = 0;
    for (uint64_t i = first; i < end; i++) {
        uint32_t places = adm_client_free_places(machine->clients[i]);
        sum += count_free ? places : adm_client_desc(machine->clients[i])->entries - places;
    }
    return sum;
}

uint64_t adamem_gpu_free_places(const struct adamem_gpu *gpu, enum adamem_entry entry,
                                uint32_t queue)
{
    return count_places(gpu->machine, entry, queue, true);
}

uint64_t adamem_gpu_outstanding(const struct adamem_gpu *gpu, enum adamem_entry entry,
                                uint32_t queue)
{
    return count_places(gpu->machine, entry, queue, false);
}

bool adamem_gpu_peek(const struct adamem_gpu *gpu, uint32_t sm, struct adamem_response *response)
{
    return adm_responses_peek(&gpu->machine->responses, sm, response);
}

bool adamem_gpu_pop(struct adamem_gpu *gpu, uint32_t sm, struct adamem_response *response)
{
    return adm_responses_pop(&gpu->machine->responses, sm, response);
}

enum adamem_status adamem_gpu_advance(struct adamem_gpu *gpu, uint64_t time_ps)
{
    const struct adm_partitions *partitions = &gpu->machine->partitions;
    if (gpu->machine->broken || time_ps < partitions->now_ps || time_ps > ADAMEM_MAX_TIME_PS) {
        return ADAMEM_INVALID;
    }
    while (partitions->now_ps < time_ps || partitions->next_ps <= time_ps) {
        (void)adm_gpu_step(gpu, time_ps, false);
    }
    return ADAMEM_OK;
}

uint64_t adamem_gpu_now_ps(const struct adamem_gpu *gpu)
{
    return gpu->machine->partitions.now_ps;
}

uint64_t adamem_gpu_next_event_ps(const struct adamem_gpu *gpu)
{
    return gpu->machine->broken ? ADAMEM_NEVER : gpu->machine->partitions.next_ps;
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
