#include "gpu/access.h"

#include "engine/part.h"
#include "sm/lsu.h"

static bool has_byte_mask(const struct adamem_access *access)
{
    return (access->byte_mask[0] | access->byte_mask[1]) != 0;
}

static const char *fault_at_sm(uint32_t line_bytes, const struct adamem_access *access)
{
    if (access->space != ADAMEM_SPACE_GLOBAL && access->space != ADAMEM_SPACE_SHARED) {
        return "its `space` must be global or shared";
    }
    if (access->sectors != 0 || has_byte_mask(access)) {
        return "`sectors` and `byte_mask` are for the crossbar and the controllers";
    }
    if (access->mask != 0) {
        return adm_within(access->bytes, 1, ADM_MAX_LANE_BYTES)
                   ? NULL
                   : "with a `mask`, `bytes` is a lane's, and a lane takes 1 to 16 bytes";
    }
    uint64_t end = (access->address & (line_bytes - 1)) + access->bytes;
    bool fits =
        adm_within(access->bytes, 1, ADM_MAX_SPAN_BYTES) && end <= ADAMEM_MAX_LINES * line_bytes;
    return fits ? NULL : "without a `mask` it takes 1 to 4096 `bytes`, in at most 64 lines";
}

static const char *fault_at_port(const struct adamem_client_desc *client,
                                 const struct adamem_access *access)
{
    uint32_t line_bytes = client->line_bytes;
    if (access->space != ADAMEM_SPACE_GLOBAL || access->mask != 0) {
        return "a `mask` of lanes, and a `space` other than global, are for an SM";
    }
    if (has_byte_mask(access)) {
        bool fits = (access->byte_mask[0] & ~adm_low_bits(line_bytes)) == 0 &&
                    (access->byte_mask[1] == 0 || line_bytes > 64);
        return fits ? NULL : "its `byte_mask` names a byte beyond the line";
    }
    if (access->sectors != 0) {
        return access->sectors >> line_bytes / client->sector_bytes
                   ? "its `sectors` name a sector beyond the line"
                   : NULL;
    }
    return adm_within(access->bytes, 1, line_bytes - (access->address & (line_bytes - 1)))
               ? NULL
               : "its `bytes` must be at least one, and stay within one line";
}

enum adamem_status adm_access_check(const struct adamem_client_desc *client,
                                    const struct adamem_access *access, struct adamem_error *error)
{
    const char *fault = NULL;
    if (access->size == 0) {
        fault = "its `size` is not set";
    } else if ((unsigned)access->op > ADAMEM_OP_FENCE) {
        fault = "its `op` is unknown";
    } else if ((unsigned)access->scope > ADAMEM_SCOPE_SYSTEM) {
        fault = "its `scope` is unknown";
    } else if (access->cache >= 2 * ADAMEM_CACHE_FETCH_PAIR) {
        fault = "its `cache` has an unknown operator";
    } else if (access->op != ADAMEM_OP_FENCE) {
        fault = client->lsu != NULL ? fault_at_sm(client->line_bytes, access)
                                    : fault_at_port(client, access);
    }
    return fault == NULL ? ADAMEM_OK : adm_fail(error, ADAMEM_INVALID, "invalid access: %s", fault);
}

void adm_access_request(const struct adamem_client_desc *client, const struct adamem_access *access,
                        struct adamem_request *request)
{
    static const struct adamem_request empty;
    *request = empty;
    request->op = (uint8_t)access->op;
    request->cache = (uint8_t)access->cache;
    request->tag = access->tag;
    request->site = access->site;
    request->sm = access->sm;
    if (access->sectors == 0 && !has_byte_mask(access)) {
        adm_request_span(request, access->address, access->bytes, client->line_bytes,
                         client->sector_bytes);
        return;
    }
    request->address = access->address & ~(uint64_t)(client->line_bytes - 1);
    for (uint32_t i = 0; i * client->sector_bytes < client->line_bytes; i++) {
        struct adamem_request sector;
        adm_request_span(&sector, i * client->sector_bytes, client->sector_bytes,
                         client->line_bytes, client->sector_bytes);
        uint64_t whole = access->sectors >> i & 1 ? UINT64_MAX : 0;
        for (int half = 0; half < 2; half++) {
            uint64_t bytes =
                sector.bytes[half] & (has_byte_mask(access) ? access->byte_mask[half] : whole);
            request->bytes[half] |= bytes;
            request->sectors |= bytes != 0 ? sector.sectors : 0;
        }
    }
}

uint32_t adm_access_bytes(const struct adamem_access *access, const struct adamem_request *request)
{
    return access->sectors == 0 && !has_byte_mask(access)
               ? access->bytes
               : adm_popcount(request->bytes[0]) + adm_popcount(request->bytes[1]);
}

void adm_access_record(enum adamem_entry entry, uint32_t bytes,
                       const struct adamem_request *request, struct adamem_site *site)
{
    uint32_t sectors = adm_sector_count(request->sectors);
    site->requests++;
    site->bytes += bytes;
    site->sectors += sectors;
    site->l2_sectors += entry == ADAMEM_ENTRY_CROSSBAR ? sectors : 0;
    site->dram_sectors += adm_sector_count(request->dram_sectors);
}
