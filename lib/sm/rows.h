/*
 * Lanes in rows. A warp of a 16 by 16 block reads two rows of a matrix, so its 32 addresses follow
 * from four numbers. Nothing here is hardware: knowing this only spares a look at every lane.
 *
 *   lane      0    1   ...   15  |  16    17   ...   31
 *   address   a   a+4  ...  a+60 |  b    b+4   ...  b+60        b = a + 64 + row_stride
 */
#ifndef ADM_ROWS_H
#define ADM_ROWS_H

#include "support/bits.h"

#include <adamem/run.h>

/* With this `shift` the whole warp is one row. */
enum { ADM_ONE_ROW = 5 };

/* Lane i is at base + i * stride + (i >> shift) * row_stride. */
struct adm_rows {
    uint64_t base;
    int64_t stride;
    int64_t row_stride;
    uint32_t shift;
};

static inline uint64_t adm_row_address(const struct adm_rows *rows, uint32_t lane)
{
    return rows->base + lane * (uint64_t)rows->stride +
           (lane >> rows->shift) * (uint64_t)rows->row_stride;
}

static inline const uint64_t *adm_rows_expand(struct adm_rows rows, uint64_t lanes[ADAMEM_LANES])
{
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        lanes[lane] = adm_row_address(&rows, lane);
    }
    return lanes;
}

/* False if a list of addresses is not in rows. */
static inline bool adm_rows_find(const uint64_t lanes[ADAMEM_LANES], struct adm_rows *rows)
{
    const uint64_t stride = lanes[1] - lanes[0];
    uint32_t length = 2;
    while (length < ADAMEM_LANES && lanes[length] - lanes[length - 1] == stride) {
        length++;
    }
    if (!adm_is_power_of_two(length)) {
        return false;
    }
    uint64_t pitch = length < ADAMEM_LANES ? lanes[length] - lanes[0] : length * stride;
    for (uint32_t lane = length; lane < ADAMEM_LANES; lane++) {
        if (lanes[lane] - lanes[lane - length] != pitch) {
            return false;
        }
    }
    *rows = (struct adm_rows){lanes[0], (int64_t)stride, (int64_t)(pitch - length * stride),
                              adm_lowest_bit(length)};
    return true;
}

/*
 * The library's own sources can hand rows to an SM in place of lists. The SM asks with a longer
 * batch, which names the function that it calls. A user's source that stands between them is not
 * that function, and so sees only what <adamem/run.h> describes.
 */
typedef enum adamem_status adm_next_batch(void *context, void *block, uint32_t warp,
                                          struct adamem_batch *batch, struct adamem_error *error);

struct adm_row_batch {
    struct adamem_batch batch;
    adm_next_batch *callee;
    bool has_rows; /* set by the source: a stride of ADM_STRIDE_ROWS then has its meaning */
};

/* The instruction's `at.lanes` points to the `base` of a struct adm_rows. */
#define ADM_STRIDE_ROWS (ADAMEM_STRIDE_LIST + 1)

/* NULL unless an SM has called `callee` for this batch. */
static inline struct adm_row_batch *adm_row_batch_for(struct adamem_batch *batch,
                                                      adm_next_batch *callee)
{
    struct adm_row_batch *longer = (struct adm_row_batch *)batch;
    return batch->size == sizeof *longer && longer->callee == callee ? longer : NULL;
}

/* For a function of the library that passes a batch on to `source`, and looks at no address. */
static inline void adm_row_batch_forward(struct adamem_batch *batch, adm_next_batch *self,
                                         const struct adamem_source *source)
{
    struct adm_row_batch *longer = adm_row_batch_for(batch, self);
    if (longer != NULL) {
        longer->callee = source->next_batch;
    }
}

#endif
