#include "engine/profile.h"

#include <stdlib.h>
#include <string.h>

struct adm_site_entry {
    struct adamem_site site;
    uint64_t place; /* the line, or else the PC */
    uint64_t kind;  /* the array's number, the space, the operation, and whether there is a line */
    char text[];
};

uint64_t adamem_latency_bucket_ps(size_t bucket)
{
    uint64_t index = adm_min(bucket, ADM_LATENCY_BUCKETS);
    uint64_t shift = adm_max(index >> ADM_OCTAVE_BITS, 1) - 1;
    return (index - (shift << ADM_OCTAVE_BITS)) << shift << ADM_BUCKET_UNIT_BITS;
}

/* Counts arrays from 1, and gives 0 for an address in none. */
static uint64_t find_array(const struct adm_profile *profile, uint8_t space, uint64_t address,
                           const char **name)
{
    uint64_t number = 0;
    for (size_t list = 0; list < ADM_COUNT(profile->arrays); list++) {
        for (size_t i = 0; i < profile->arrays[list].count; i++) {
            const struct adamem_range *range = &profile->arrays[list].ranges[i];
            number++;
            if (address - range->address < range->bytes && range->space == space) {
                *name = range->name;
                return number;
            }
        }
    }
    return 0;
}

static struct adm_site_entry **slot_of(struct adm_site_entry **table, size_t size, uint64_t place,
                                       uint64_t kind)
{
    size_t at = (size_t)((place + (kind << 24)) * UINT64_C(0x9e3779b97f4a7c15) >> 36) & (size - 1);
    while (table[at] != NULL && (table[at]->place != place || table[at]->kind != kind)) {
        at = (at + 1) & (size - 1);
    }
    return &table[at];
}

static bool grow(struct adm_profile *profile)
{
    size_t size = (size_t)adm_max(2 * profile->table_size, 64);
    struct adm_site_entry **table = calloc(size, sizeof(struct adm_site_entry *));
    if (table == NULL) {
        return false;
    }
    for (size_t i = 0; i < profile->table_size; i++) {
        struct adm_site_entry *entry = profile->table[i];
        if (entry != NULL) {
            *slot_of(table, size, entry->place, entry->kind) = entry;
        }
    }
    free(profile->table);
    profile->table = table;
    profile->table_size = size;
    return true;
}

struct adamem_site *adm_profile_site(struct adm_profile *profile,
                                     const struct adamem_operation *operation, uint64_t address)
{
    if (2 * profile->site_count >= profile->table_size && !grow(profile)) {
        profile->failed = true;
        return NULL;
    }
    const char *array = NULL;
    uint64_t place = operation->line != 0 ? operation->line : operation->pc;
    uint64_t kind = find_array(profile, operation->space, address, &array) << 8 |
                    (uint64_t)operation->space << 4 | (uint64_t)operation->op << 1 |
                    (operation->line != 0);
    if (profile->latest != NULL && profile->latest->place == place &&
        profile->latest->kind == kind) {
        return &profile->latest->site;
    }
    struct adm_site_entry **slot = slot_of(profile->table, profile->table_size, place, kind);
    if (*slot != NULL) {
        profile->latest = *slot;
        return &(*slot)->site;
    }
    const char *text = operation->text != NULL ? operation->text : "";
    size_t text_bytes = strlen(text) + 1;
    struct adm_site_entry *entry = malloc(sizeof *entry + text_bytes);
    if (entry == NULL) {
        profile->failed = true;
        return NULL;
    }
    entry->site = (struct adamem_site){.size = sizeof entry->site,
                                       .line = operation->line,
                                       .pc = operation->pc,
                                       .text = memcpy(entry->text, text, text_bytes),
                                       .array = array,
                                       .op = (enum adamem_op)operation->op,
                                       .space = (enum adamem_space)operation->space};
    entry->place = place;
    entry->kind = kind;
    profile->site_count++;
    *slot = entry;
    return &entry->site;
}

static int compare(const void *left, const void *right)
{
    const struct adm_site_entry *a = *(struct adm_site_entry *const *)left;
    const struct adm_site_entry *b = *(struct adm_site_entry *const *)right;
    if (a->site.line != b->site.line) {
        return a->site.line < b->site.line ? -1 : 1;
    }
    if (a->site.pc != b->site.pc) {
        return a->site.pc < b->site.pc ? -1 : 1;
    }
    return (a->kind > b->kind) - (a->kind < b->kind);
}

const struct adamem_site *const *adm_profile_sort(struct adm_profile *profile)
{
    size_t count = 0;
    for (size_t i = 0; i < profile->table_size; i++) {
        struct adm_site_entry *entry = profile->table[i];
        profile->table[i] = NULL;
        if (entry != NULL) {
            profile->table[count++] = entry;
        }
    }
    if (count > 1) {
        qsort(profile->table, count, sizeof(struct adm_site_entry *), compare);
    }
    /* An entry starts with its site. */
    return (const struct adamem_site *const *)profile->table;
}

void adm_profile_clear(struct adm_profile *profile)
{
    for (size_t i = 0; i < profile->table_size; i++) {
        free(profile->table[i]);
    }
    free(profile->table);
    memset(profile, 0, sizeof *profile);
}
