/* Records by name, in the order of their first use, in bounded memory. */
#ifndef ADM_REPORT_TABLE_H
#define ADM_REPORT_TABLE_H

#include "support/array.h"
#include "support/hash_map.h"

struct adm_table {
    size_t record_bytes;
    size_t limit; /* past it, every new name shares the one record named ADM_TABLE_OTHERS */
    ADM_ARRAY(void *) records;
    struct adm_hash_map index;
};

#define ADM_TABLE_OF(type, most) ((struct adm_table){.record_bytes = sizeof(type), .limit = (most)})
#define ADM_TABLE_OTHERS "(others)"

/*
 * A record starts with a `const char *name`, which the table owns. A new one is otherwise zero.
 * NULL without memory, or if `name` is NULL.
 */
void *adm_table_record(struct adm_table *table, const char *name);
/* NULL if there is none of that name. */
void *adm_table_find(const struct adm_table *table, const char *name);
/* Leaves it empty. */
void adm_table_free(struct adm_table *table);

#endif
