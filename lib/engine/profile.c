/* Finds the site of an access: one for each source line (or else PC), kind of access and array. */
#include "engine/profile.h"

#include "support/scan.h"

#include <stdlib.h>
#include <string.h>

struct site_entry {
    struct adamem_site site;
    uint64_t kind; /* the array's number, the space and the operation; or ARITHMETIC */
    uint64_t file; /* a hash of the source file's name, or 0 */
};

#define ARITHMETIC UINT64_MAX

uint64_t adamem_latency_bucket_ps(size_t bucket)
{
    uint64_t index = adm_min(bucket, ADM_LATENCY_BUCKETS);
    uint64_t shift = adm_max(index >> ADM_OCTAVE_BITS, 1) - 1;
    return (index - (shift << ADM_OCTAVE_BITS)) << shift << ADM_BUCKET_UNIT_BITS;
}

/*
 * The number, from 1, of the first array that holds an address; 0 if none does. `span` gets the
 * addresses round it that give the same answer.
 */
static uint64_t find_array(const struct adm_arrays *arrays, uint64_t address,
                           struct adamem_site *site, struct adm_site_span *span)
{
    uint64_t number = 0;
    uint64_t first = 0;
    uint64_t end = UINT64_MAX;
    for (size_t list = 0; arrays != NULL && list < ADM_COUNT(arrays->ranges); list++) {
        for (size_t i = 0; site->array == NULL && i < arrays->counts[list]; i++) {
            const struct adamem_range *range = &arrays->ranges[list][i];
            uint64_t range_end = range->address + adm_min(range->bytes, ~range->address);
            number++;
            if (range->space != site->space || range->name == NULL) {
                continue;
            }
            if (address < range->address) {
                end = adm_min(end, range->address);
            } else if (address - range->address >= range->bytes) {
                first = adm_max(first, range_end);
            } else {
                first = adm_max(first, range->address);
                end = adm_min(end, range_end);
                site->array = range->name;
            }
        }
    }
    *span = (struct adm_site_span){NULL, first, end - first};
    return site->array != NULL ? number : 0;
}

static bool is_same(const struct site_entry *a, const struct site_entry *b)
{
    return a->kind == b->kind && a->file == b->file && a->site.line == b->site.line &&
           (a->site.line != 0 || a->site.pc == b->site.pc);
}

/* A profile may outlive the kernel that its texts came from. */
static const char *copy_text(struct adm_profile *profile, const char *text)
{
    size_t bytes = strlen(text) + 1;
    char *copy = adm_arena_take(&profile->memory, bytes, 1);
    profile->failed |= copy == NULL;
    return copy != NULL ? memcpy(copy, text, bytes) : "";
}

/* Finds the site that is the same as `wanted`, or adds it with no counts. */
static struct adamem_site *find_site(struct adm_profile *profile, const struct site_entry *wanted)
{
    const struct adamem_site *like = &wanted->site;
    uint64_t key = adm_mix(wanted->kind) + (like->line != 0 ? like->line : like->pc);
    struct site_entry *entry;
    while ((entry = adm_hash_map_get(&profile->sites, key).pointer) != NULL &&
           !is_same(entry, wanted)) {
        key++;
    }
    if (entry == NULL) {
        entry = adm_arena_take(&profile->memory, 1, sizeof *entry);
        if (entry == NULL || !adm_hash_map_set_pointer(&profile->sites, key, entry)) {
            profile->failed = true;
            return NULL;
        }
        const char *array = like->array != NULL ? copy_text(profile, like->array) : NULL;
        *entry = (struct site_entry){{.size = sizeof *like,
                                      .line = like->line,
                                      .array = array,
                                      .op = like->op,
                                      .space = like->space},
                                     wanted->kind,
                                     wanted->file};
    }
    /* A line shows the first of its instructions in the code, whichever of them ran first. */
    struct adamem_site *site = &entry->site;
    if (site->text == NULL || like->pc < site->pc ||
        (like->pc == site->pc && strcmp(like->text, site->text) < 0)) {
        site->pc = like->pc;
        site->text = copy_text(profile, like->text);
    }
    return site;
}

/* A text of the form "file.cu:12: ..." tells apart the lines of two files that have one number. */
static uint64_t file_of(const char *text, uint32_t line)
{
    const char *colon = strchr(text, ':');
    uint64_t number = 0;
    const char *end = colon != NULL ? adm_scan_decimal(colon + 1, &number) : NULL;
    bool named = end != NULL && *end == ':' && number == line;
    return named ? adm_hash_bytes(0, text, (size_t)(colon - text)) : 0;
}

static struct site_entry entry_of(const struct adamem_operation *operation)
{
    const char *text = operation->text != NULL ? operation->text : "";
    return (struct site_entry){{.line = operation->line, .pc = operation->pc, .text = text},
                               ARITHMETIC,
                               file_of(text, operation->line)};
}

struct adm_site_span adm_profile_site(struct adm_profile *profile,
                                      const struct adamem_operation *operation, uint64_t address)
{
    struct adm_site_span span;
    struct site_entry wanted = entry_of(operation);
    wanted.site.op = (enum adamem_op)operation->op;
    wanted.site.space = (enum adamem_space)operation->space;
    wanted.kind = find_array(profile->arrays, address, &wanted.site, &span) << 8 |
                  (uint64_t)operation->space << 4 | operation->op;
    span.site = find_site(profile, &wanted);
    return span;
}

struct adamem_site *adm_profile_arithmetic(struct adm_profile *profile,
                                           const struct adamem_operation *operation)
{
    struct site_entry wanted = entry_of(operation);
    return find_site(profile, &wanted);
}

static void add_counts(struct adamem_site *sum, const struct adamem_site *part, double weight)
{
    sum->requests += adm_weighted(part->requests, weight);
    sum->bytes += adm_weighted(part->bytes, weight);
    sum->sectors += adm_weighted(part->sectors, weight);
    sum->wavefronts += adm_weighted(part->wavefronts, weight);
    sum->ideal_wavefronts += adm_weighted(part->ideal_wavefronts, weight);
    sum->l2_sectors += adm_weighted(part->l2_sectors, weight);
    sum->dram_sectors += adm_weighted(part->dram_sectors, weight);
    sum->latency_ps += adm_weighted(part->latency_ps, weight);
    sum->register_conflict_cycles += adm_weighted(part->register_conflict_cycles, weight);
}

void adm_profile_add(struct adm_profile *sum, const struct adm_profile *part, double weight)
{
    sum->failed |= part->failed;
    for (size_t i = 0; i < part->sites.slot_count; i++) {
        const struct site_entry *entry = part->sites.slots[i].value.pointer;
        struct adamem_site *site = entry != NULL ? find_site(sum, entry) : NULL;
        if (site != NULL) {
            add_counts(site, &entry->site, weight);
        }
    }
    for (size_t i = 0; part->sites.count != 0 && i < ADM_LATENCY_BUCKETS; i++) {
        sum->latencies[i] += adm_weighted(part->latencies[i], weight);
    }
}

void adm_profile_zero(struct adm_profile *profile)
{
    const size_t first_count = offsetof(struct adamem_site, requests);
    for (size_t i = 0; i < profile->sites.slot_count; i++) {
        char *site = profile->sites.slots[i].value.pointer;
        if (site != NULL) {
            memset(site + first_count, 0, sizeof(struct adamem_site) - first_count);
        }
    }
    memset(profile->latencies, 0, sizeof profile->latencies);
}

static int compare(const void *left, const void *right)
{
    /* An entry starts with its site. */
    const struct site_entry *a = *(const void *const *)left;
    const struct site_entry *b = *(const void *const *)right;
    if (a->site.line != b->site.line) {
        return a->site.line < b->site.line ? -1 : 1;
    }
    if (a->site.pc != b->site.pc) {
        return a->site.pc < b->site.pc ? -1 : 1;
    }
    if (a->file != b->file) {
        return a->file < b->file ? -1 : 1;
    }
    return (a->kind > b->kind) - (a->kind < b->kind);
}

const struct adamem_site *const *adm_profile_list(struct adm_profile *profile)
{
    const size_t pointer_bytes = sizeof(const struct adamem_site *);
    const struct adamem_site **list =
        adm_arena_take(&profile->memory, profile->sites.count, pointer_bytes);
    if (list == NULL || profile->failed) {
        return NULL;
    }
    for (size_t i = 0, count = 0; i < profile->sites.slot_count; i++) {
        if (profile->sites.slots[i].value.pointer != NULL) {
            list[count++] = profile->sites.slots[i].value.pointer;
        }
    }
    qsort(list, profile->sites.count, pointer_bytes, compare);
    return list;
}

void adm_profile_clear(struct adm_profile *profile)
{
    if (profile->sites.count != 0) {
        memset(profile->latencies, 0, sizeof profile->latencies);
    }
    adm_hash_map_free(&profile->sites);
    adm_arena_free(&profile->memory);
    profile->failed = false;
}
