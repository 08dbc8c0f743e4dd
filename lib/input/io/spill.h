/*
 * Scratch space of any size. Its first `memory_bytes` are memory; the rest is a file in TMPDIR that
 * has no name, so that nothing is left behind. Neither exists until it is written.
 */
#ifndef ADM_SPILL_H
#define ADM_SPILL_H

#include "input/io/file.h"

/* Zero it and set `memory_bytes`. */
struct adm_spill {
    size_t memory_bytes;
    unsigned char *memory;
    struct adm_file file;
};

enum adamem_status adm_spill_write(struct adm_spill *spill, uint64_t offset, const void *data,
                                   size_t bytes, struct adamem_error *error);
/* Only what was written. */
enum adamem_status adm_spill_read(const struct adm_spill *spill, uint64_t offset, void *data,
                                  size_t bytes, struct adamem_error *error);
void adm_spill_free(struct adm_spill *spill);

#endif
