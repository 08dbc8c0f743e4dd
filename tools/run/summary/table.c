/* A hash map finds the records, and an array keeps their order. */
#include "summary/table.h"

#include <stdlib.h>
#include <string.h>

static const char *name_of(const void *record)
{
    return *(const char *const *)record;
}

/* The key that the name has in the index, or would get. */
static uint64_t key_of(const struct table *table, const char *name)
{
    uint64_t key = adm_hash_bytes(0, name, strlen(name));
    for (void *record = NULL; (record = adm_hash_map_get(&table->index, key).pointer) &&
                              strcmp(name_of(record), name) != 0;) {
        key++;
    }
    return key;
}

void *table_find(const struct table *table, const char *name)
{
    return adm_hash_map_get(&table->index, key_of(table, name)).pointer;
}

void *table_record(struct table *table, const char *name)
{
    name = table->count < table->limit || table_find(table, name) ? name : TABLE_OTHERS;
    char *record = table_find(table, name);
    if (!record) {
        size_t name_bytes = strlen(name) + 1;
        record = tool_allocate(1, table->record_bytes + name_bytes);
        *(const char **)(void *)record = memcpy(record + table->record_bytes, name, name_bytes);
        tool_need(adm_hash_map_set_pointer(&table->index, key_of(table, name), record) ? record
                                                                                       : NULL);
        table->records = tool_grow(table->records, table->count, sizeof *table->records);
        table->records[table->count++] = record;
    }
    return record;
}

struct rank {
    double weight;
    size_t position;
};

static int compare_ranks(const void *left, const void *right)
{
    const struct rank *one = left;
    const struct rank *other = right;
    if (one->weight != other->weight) {
        return one->weight > other->weight ? -1 : 1;
    }
    return one->position < other->position ? -1 : 1;
}

void **table_sorted(const struct table *table, double (*weight)(const void *record))
{
    struct rank *ranks = tool_allocate(table->count, sizeof *ranks);
    void **sorted = tool_allocate(table->count, sizeof *sorted);
    for (size_t i = 0; i < table->count; i++) {
        ranks[i] = (struct rank){weight(table->records[i]), i};
    }
    qsort(ranks, table->count, sizeof *ranks, compare_ranks);
    for (size_t i = 0; i < table->count; i++) {
        sorted[i] = table->records[ranks[i].position];
    }
    free(ranks);
    return sorted;
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->count; i++) {
        free(table->records[i]);
    }
    free(table->records);
    adm_hash_map_free(&table->index);
    *table = (struct table){.record_bytes = table->record_bytes, .limit = table->limit};
}
