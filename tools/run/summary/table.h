/* Records by name, in the order of their first use, in bounded memory. */
#ifndef RUN_TABLE_H
#define RUN_TABLE_H

#include "support/hash_map.h"
#include "tool_json.h"

struct table {
    size_t record_bytes;
    size_t limit; /* past it, every new name shares the one record named TABLE_OTHERS */
    size_t count;
    void **records;
    struct adm_hash_map index;
};

#define TABLE_OF(type, most) ((struct table){.record_bytes = sizeof(type), .limit = (most)})
#define TABLE_OTHERS "(others)"

/* A record starts with a `const char *name`, which the table owns. A new one is otherwise zero. */
void *table_record(struct table *table, const char *name);
/* NULL if there is none of that name. */
void *table_find(const struct table *table, const char *name);
/* The records, heaviest first, with equals in their own order. Free only the array. */
void **table_sorted(const struct table *table, double (*weight)(const void *record));
void table_free(struct table *table);

#endif
