/* An array's contents from a file: NumPy's .npy, numbers as text, or the array's own bytes. */
#ifndef ADM_KERNEL_DATA_FILE_H
#define ADM_KERNEL_DATA_FILE_H

#include "input/kernel/execute/contents.h"
#include "support/arena.h"
#include "support/error.h"

/* Of the file, unpacked, and of the table that is made from it. */
#define ADM_DATA_FILE_MAX_BYTES (UINT64_C(1) << 31)
#define ADM_NPY_MAX_HEADER_BYTES (1 << 16)

/* Gives `contents`, whose type and shape are set, its table. Messages start with the path. */
enum adamem_status adm_data_file_read(const char *path, struct adm_contents *contents,
                                      struct adm_arena *memory, struct adamem_error *error);
/* The same for a file's bytes. */
enum adamem_status adm_data_read(const char *path, const uint8_t *data, size_t bytes,
                                 struct adm_contents *contents, struct adm_arena *memory,
                                 struct adamem_error *error);

/* npy.c. `table` has room for all of the array's scalars. */
bool adm_is_npy(const uint8_t *data, size_t bytes);
enum adamem_status adm_npy_read(const char *path, const uint8_t *data, size_t bytes,
                                struct adm_contents *contents, uint8_t *table,
                                struct adamem_error *error);

static inline void adm_table_add(struct adm_contents *contents, uint8_t *table,
                                 struct adm_number value)
{
    uint32_t bytes = adm_scalar_bytes(contents);
    adm_put_little_endian(table + contents->table_count++ * bytes, bytes,
                          adm_number_bits(value, contents->type));
    contents->has_fractions |= !adm_is_whole(value);
}

#endif
