/*
 * Arrays that grow. A zeroed one is empty, and free() of its `items` ends it:
 *
 *   ADM_ARRAY(struct page) pages = {0};
 *   if (!adm_array_add(&pages, page)) { return adm_no_memory(error); }
 *
 * The macros evaluate `array` more than once. They give false, and change nothing, without memory.
 */
#ifndef ADM_ARRAY_H
#define ADM_ARRAY_H

#include <stdint.h>
#include <stdlib.h>

#define ADM_ARRAY(type)                                                                            \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `total` items in all. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers. */
#define adm_array_reserve(array, total)                                                            \
    ((total) <= (array)->capacity ||                                                               \
     ((array)->items =                                                                             \
          adm_array_grow((array)->items, &(array)->capacity, total, sizeof *(array)->items),       \
      (total) <= (array)->capacity))
/* NOLINTEND(bugprone-sizeof-expression) */

/* Appends an item, which may be a compound literal. */
#define adm_array_add(array, ...)                                                                  \
    (adm_array_reserve(array, (array)->count + 1) &&                                               \
     ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

/* What the macros call. Without memory it returns `items`, and leaves `capacity` as it was. */
static inline void *adm_array_grow(void *items, size_t *capacity, size_t total, size_t item_bytes)
{
    size_t wanted = total > 2 * *capacity ? total : 2 * *capacity;
    void *grown = wanted <= SIZE_MAX / 2 / item_bytes ? realloc(items, wanted * item_bytes) : NULL;
    *capacity = grown ? wanted : *capacity;
    return grown ? grown : items;
}

#endif
