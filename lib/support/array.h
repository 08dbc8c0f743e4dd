/* Arrays that grow. */
#ifndef ADM_ARRAY_H
#define ADM_ARRAY_H

#include <stdint.h>
#include <stdlib.h>

/* Gives `array` with room for `count` items; or NULL, with `array` and `capacity` as they were. */
static inline void *adm_grow(void *array, size_t *capacity, size_t count, size_t item_bytes)
{
    if (count <= *capacity) {
        return array;
    }
    size_t wanted = count > 2 * *capacity ? count : 2 * *capacity;
    void *grown = wanted <= SIZE_MAX / 2 / item_bytes ? realloc(array, wanted * item_bytes) : NULL;
    if (grown) {
        *capacity = wanted;
    }
    return grown;
}

#endif
