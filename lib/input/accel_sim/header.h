/* The "-key = value" lines at the start of each kernel of an Accel-Sim trace. */
#ifndef ADM_ACCEL_SIM_HEADER_H
#define ADM_ACCEL_SIM_HEADER_H

#include "input/reader/reader.h"

enum adm_layout {
    ADM_LAYOUT_GROUPED, /* also a kernel with no body */
    ADM_LAYOUT_RAW,
    ADM_LAYOUT_TRACEZ
};

struct adm_header {
    char *name; /* the owner frees it */
    uint64_t id;
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t warps;      /* of a block */
    uint64_t block_line; /* where the file gives `block` */
    uint32_t shared_bytes;
    uint64_t registers;
    uint64_t shared_base; /* of the generic windows; 0 if unknown */
    uint64_t local_base;
    bool has_source_lines;

    enum adm_layout layout;
    uint64_t binary_start; /* of a .tracez file */
    uint64_t binary_end;
};

/* Reads up to the body's first line. `header` is zero, but for the `id` of a kernel with none. */
enum adamem_status adm_header_read(struct adm_stream *stream, struct adm_header *header,
                                   struct adamem_error *error);

/* Whether this line starts a header, which it does where kernel files were joined. */
bool adm_header_starts(const char *line);

#endif
