#include "table.h"

#include <stdlib.h>
#include <string.h>

void *table_record(struct table *table, const char *name)
{
    if (!table->index) {
        table->index = tool_need(json_object());
    }
    json_t *position = json_object_get(table->index, name);
    if (!position && table->count >= table->limit) {
        name = TABLE_OTHERS;
        position = json_object_get(table->index, name);
    }
    if (position) {
        return table->records[json_integer_value(position)];
    }
    size_t name_bytes = strlen(name) + 1;
    char *record = tool_allocate(1, table->record_bytes + name_bytes);
    const char *own_name = memcpy(record + table->record_bytes, name, name_bytes);
    memcpy(record, &own_name, sizeof own_name);
    /* Unchecked, so that names which are not UTF-8 stay distinct. */
    if (json_object_set_new_nocheck(table->index, name, tool_json_count(table->count)) != 0) {
        tool_need(NULL);
    }
    table->records = tool_grow(table->records, table->count, sizeof *table->records);
    table->records[table->count++] = record;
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
    json_decref(table->index);
    *table = (struct table){.record_bytes = table->record_bytes, .limit = table->limit};
}
