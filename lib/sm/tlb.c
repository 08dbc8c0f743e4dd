/*
 * The TLB sits below L1, which is virtually addressed, so only what leaves L1 is translated.
 *
 *   L1 -> [page, frame] x 16, most recently used first -> crossbar
 *              | miss
 *          page table
 *
 * A request gets its physical address and goes straight on. After a miss it is stamped with the
 * time at which the walk of the page table ends, and the crossbar holds it until then.
 */
#include "sm/tlb.h"

#include "engine/part.h"
#include "sm/parts.h"

struct entry {
    uint64_t page;
    uint64_t frame_address;
};

struct adamem_tlb {
    struct adamem_clock *clock;
    struct entry *entries; /* the most recently used first */
    uint32_t used;
    uint32_t page_shift;
    uint64_t miss_ps;
    struct adm_tlb_counters counters;
    struct adamem_port port;
    struct adamem_tlb_desc desc;
    bool pages_fixed;
    enum adamem_status status;
    uint64_t failed_address;
};

static uint64_t walk(struct adamem_tlb *tlb, uint64_t address, uint8_t space)
{
    /* Local memory lies beyond the card's frames, so that it never displaces a global page. */
    uint64_t physical = address;
    if (space == ADAMEM_SPACE_LOCAL ||
        adamem_page_table_translate(tlb->desc.pages, address, &physical)) {
        return physical;
    }
    enum adamem_status status = tlb->pages_fixed
                                    ? ADAMEM_INVALID
                                    : adamem_page_table_map(tlb->desc.pages, address, 1, NULL);
    if (status == ADAMEM_OK) {
        (void)adamem_page_table_translate(tlb->desc.pages, address, &physical);
    } else if (tlb->status == ADAMEM_OK) {
        tlb->status = status;
        tlb->failed_address = address;
    }
    return physical;
}

/* Replaces the request's address, and returns whether its page was there. */
static bool translate(struct adamem_tlb *tlb, struct adamem_request *request)
{
    uint64_t page = request->address >> tlb->page_shift;
    struct entry moving = {page, 0};
    uint32_t i = 0;
    /* Each entry moves down one place until the page's own is found. */
    for (; i < tlb->used; i++) {
        struct entry here = tlb->entries[i];
        tlb->entries[i] = moving;
        moving = here;
        if (here.page == page) {
            break;
        }
    }
    bool hit = i < tlb->used;
    if (!hit) {
        if (tlb->used < tlb->desc.entries) {
            tlb->entries[tlb->used++] = moving;
        }
        moving = (struct entry){page, walk(tlb, page << tlb->page_shift, request->space)};
    }
    tlb->entries[0] = moving;
    request->address = moving.frame_address + (request->address & adm_low_bits(tlb->page_shift));
    return hit;
}

static void count(struct adamem_tlb *tlb, const struct adamem_request *request, bool hit)
{
    tlb->counters.hits += hit;
    tlb->counters.misses += !hit;
    ADM_OBSERVE_REQUEST(tlb->clock, request, .station = ADAMEM_STATION_TLB,
                        .time_ps = adm_max(request->time_ps, tlb->clock->now_ps),
                        .unit = tlb->desc.sm, .hit = hit);
}

static bool on_send(void *context, struct adamem_request *request)
{
    struct adamem_tlb *tlb = context;
    bool hit = translate(tlb, request);
    request->time_ps = adm_max(request->time_ps, tlb->clock->now_ps) + (hit ? 0 : tlb->miss_ps);
    count(tlb, request, hit);
    return tlb->desc.below->send(tlb->desc.below->context, request);
}

static void on_touch(void *context, struct adamem_request *request)
{
    struct adamem_tlb *tlb = context;
    bool hit = translate(tlb, request);
    if (request->cache & ADM_COUNTED_TOUCH) {
        count(tlb, request, hit);
    }
    adm_touch(tlb->desc.below, request);
}

static void adm_host_on_expect(void *context, const struct adamem_request *request)
{
    const struct adamem_tlb *tlb = context;
    struct adamem_request translated = *request;
    if (adamem_page_table_translate(tlb->desc.pages, request->address, &translated.address)) {
        adm_host_expect(tlb->desc.below, &translated);
    }
}

enum adamem_status adamem_tlb_create(const struct adamem_tlb_desc *given,
                                     struct adamem_clock *clock, struct adamem_tlb **made,
                                     struct adamem_error *error)
{
    struct adamem_tlb_desc desc;
    (void)adm_struct_in(&desc, sizeof desc, given);
    *made = NULL;
    ADM_REQUIRE("tlb", adm_is_receiver(desc.below) && desc.pages != NULL);
    ADM_REQUIRE("tlb", adm_is_entry_count(desc.entries));
    struct adm_domain *domain = NULL;
    enum adamem_status status = ADAMEM_OK;
    struct adamem_tlb *tlb =
        adm_part_start(clock, desc.clock_mhz, sizeof *tlb, &domain, &status, error);
    if (tlb == NULL) {
        return status;
    }
    tlb->desc = desc;
    tlb->clock = clock;
    tlb->entries = adm_host_take_warm(clock, desc.entries, sizeof *tlb->entries);
    tlb->page_shift = adm_lowest_bit(adamem_page_table_page_bytes(desc.pages));
    tlb->miss_ps = desc.miss_cycles > 0 ? (uint64_t)(desc.miss_cycles * 1e6 / desc.clock_mhz) : 0;
    tlb->port = (struct adamem_port){sizeof tlb->port, tlb, .send = on_send, .touch = on_touch,
                                     .expect = adm_host_on_expect};
    ADM_TRY(adm_clock_hold(clock, error));
    *made = tlb;
    return ADAMEM_OK;
}

void adamem_tlb_destroy(struct adamem_tlb *tlb)
{
    if (tlb != NULL) {
        adm_clock_release(tlb->clock);
    }
}

struct adm_tlb_counters adm_tlb_counters(const struct adamem_tlb *tlb)
{
    return tlb->counters;
}

uint64_t adamem_tlb_counter(const struct adamem_tlb *tlb, const char *name)
{
    return adm_counter_named(name, ADM_PART_tlb, &tlb->counters);
}

const struct adamem_port *adamem_tlb_port(const struct adamem_tlb *tlb)
{
    return &tlb->port;
}

void adamem_tlb_flush(struct adamem_tlb *tlb)
{
    tlb->used = 0;
}

void adm_tlb_fix_pages(struct adamem_tlb *tlb, bool fixed)
{
    tlb->pages_fixed = fixed;
}

enum adamem_status adamem_tlb_status(const struct adamem_tlb *tlb, struct adamem_error *error)
{
    if (tlb->status == ADAMEM_INVALID && tlb->pages_fixed) {
        return adm_fail(error, ADAMEM_INVALID,
                        "a concurrent kernel used the page at 0x%llx, which it had not announced",
                        (unsigned long long)tlb->failed_address);
    }
    if (tlb->status == ADAMEM_INVALID) {
        return adm_fail(
            error, ADAMEM_INVALID,
            "no frame of device memory is left for the page at 0x%llx; raise dram.capacity_mib",
            (unsigned long long)tlb->failed_address);
    }
    return tlb->status == ADAMEM_OK ? ADAMEM_OK : adm_no_memory(error);
}
