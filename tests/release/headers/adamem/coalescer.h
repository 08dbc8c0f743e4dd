/*
 * The coalescer: from a warp's lane addresses to one request for each line, with the distinct
 * sectors and bytes that the active lanes touch. It is pure.
 *
 * Measured: that it works over the whole warp at every width, and (on Hopper) that the tag stage
 * takes one line from each tag bank a cycle.
 * Assumed: the tag bank masks above bit 12.
 */
#ifndef ADAMEM_COALESCER_H
#define ADAMEM_COALESCER_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_coalescer_desc {
    uint32_t size;
    uint32_t line_bytes;            /* a power of two, 16 to 128 */
    uint32_t sector_bytes;          /* a power of two, at least an eighth of the line */
    uint32_t tag_bank_mask_count;   /* 0 to 4 */
    const uint64_t *tag_bank_masks; /* copied; bit i of a line's tag bank is a parity */
};

struct adamem_line {
    uint64_t address;
    uint64_t bytes[2]; /* bit i: byte i of the line */
    uint8_t sectors;   /* bit i: sector i */
    uint8_t conflicts; /* of an atomic or reduction: the most lanes on one address, less one */
    uint8_t reserved[6];
};

/* Each lane can straddle two lines. */
#define ADAMEM_MAX_LINES (2 * ADAMEM_LANES)

struct adamem_coalescer;

ADAMEM_API enum adamem_status adamem_coalescer_create(const struct adamem_coalescer_desc *desc,
                                                      struct adamem_coalescer **coalescer,
                                                      struct adamem_error *error);
ADAMEM_API void adamem_coalescer_destroy(struct adamem_coalescer *coalescer);
/*
 * Writes an access's lines, in the order of the first lane to touch each, and returns how many
 * there are: 0 if its size is out of range or it spans more than ADAMEM_MAX_LINES.
 */
ADAMEM_API uint32_t adamem_coalescer_split(const struct adamem_coalescer *coalescer,
                                           const struct adamem_access *access,
                                           struct adamem_line lines[ADAMEM_MAX_LINES]);
/* The cycles that these lines take in the tag stage. */
ADAMEM_API uint32_t adamem_coalescer_wavefronts(const struct adamem_coalescer *coalescer,
                                                const struct adamem_line *lines, uint32_t count);

#ifdef __cplusplus
}
#endif

#endif
