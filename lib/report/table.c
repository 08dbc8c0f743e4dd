/* A hash map finds the records, and an array keeps their order. */
#include "report/table.h"

#include <string.h>

/* The key that the name has in the index, or would get. */
static uint64_t key_of(const struct adm_table *table, const char *name)
{
    uint64_t key = adm_hash_bytes(0, name, strlen(name));
    for (const char **record = NULL;
         (record = adm_hash_map_get(&table->index, key).pointer) && strcmp(*record, name) != 0;) {
        key++;
    }
    return key;
}

void *adm_table_find(const struct adm_table *table, const char *name)
{
    return adm_hash_map_get(&table->index, key_of(table, name)).pointer;
}

void *adm_table_record(struct adm_table *table, const char *name)
{
    if (name && table->records.count >= table->limit && !adm_table_find(table, name)) {
        name = ADM_TABLE_OTHERS;
    }
    char *record = name ? adm_table_find(table, name) : NULL;
    if (record || !name || !adm_hash_map_reserve(&table->index, 1)) {
        return record;
    }
    size_t name_bytes = strlen(name) + 1;
    record = calloc(1, table->record_bytes + name_bytes);
    if (!record || !adm_array_add(&table->records, record)) {
        free(record);
        return NULL;
    }
    *(const char **)(void *)record = memcpy(record + table->record_bytes, name, name_bytes);
    (void)adm_hash_map_set_pointer(&table->index, key_of(table, name), record);
    return record;
}

void adm_table_free(struct adm_table *table)
{
    for (size_t i = 0; i < table->records.count; i++) {
        free(table->records.items[i]);
    }
    free(table->records.items);
    adm_hash_map_free(&table->index);
    *table = (struct adm_table){.record_bytes = table->record_bytes, .limit = table->limit};
}
