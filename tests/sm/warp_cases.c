#include "warp_cases.h"

#include "harness.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

enum {
    SPACE,
    OP,
    WIDTH,
    PATTERN,
    MASK,
    REQUESTS,
    SECTORS,
    TAG_WAVEFRONTS,
    SET_ACCESSES,
    L2_REQUESTS,
    L2_SECTORS,
    SHARED_WAVEFRONTS,
    SHARED_CONFLICTS,
    OFFSETS,
    COLUMNS
};

FILE *open_measured_cases(void)
{
    char header[512];
    FILE *file = fopen(source_path("tests/vectors/warp_access.csv"), "r");
    ck_assert_ptr_nonnull(file);
    ck_assert_ptr_nonnull(fgets(header, sizeof header, file));
    return file;
}

bool next_measured_case(FILE *file, enum adamem_space space, struct warp_case *row)
{
    char line[1024];
    const char *wanted = space == ADAMEM_SPACE_SHARED ? "shared," : "global,";
    do {
        if (fgets(line, sizeof line, file) == NULL) {
            return false;
        }
    } while (strncmp(line, wanted, strlen(wanted)) != 0);

    char *field[COLUMNS];
    uint64_t number[COLUMNS];
    char *rest = NULL;
    for (int i = 0; i < COLUMNS; i++) {
        field[i] = strtok_r(i == 0 ? line : NULL, ",", &rest);
        ck_assert_ptr_nonnull(field[i]);
        number[i] = strtoull(field[i], NULL, 0);
    }
    *row = (struct warp_case){
        .access = {.size = sizeof row->access,
                   .op = strcmp(field[OP], "load") == 0 ? ADAMEM_OP_LOAD : ADAMEM_OP_STORE,
                   .space = space,
                   .bytes = (uint32_t)number[WIDTH],
                   .mask = (uint32_t)number[MASK],
                   .lanes = row->lanes},
        .sectors = number[SECTORS],
        .tag_wavefronts = number[TAG_WAVEFRONTS],
        .l2_requests = number[L2_REQUESTS],
        .l2_sectors = number[L2_SECTORS],
        .shared_wavefronts = number[SHARED_WAVEFRONTS],
        .shared_conflicts = number[SHARED_CONFLICTS],
    };
    (void)snprintf(row->pattern, sizeof row->pattern, "%s", field[PATTERN]);
    for (int lane = 0; lane < ADAMEM_LANES; lane++) {
        row->lanes[lane] = strtoull(field[OFFSETS], &field[OFFSETS], 10);
    }
    return true;
}

uint64_t draw(uint64_t *seed, uint64_t bound)
{
    return adm_mix((*seed)++) % bound;
}

static uint64_t draw_stride(uint64_t *seed, uint32_t bytes)
{
    switch (draw(seed, 7)) {
    case 0:
        return 0;
    case 1:
        return bytes;
    case 2:
        return bytes * draw(seed, 70);
    case 3:
        return 128 * draw(seed, 9);
    case 4:
        return UINT64_C(1) << draw(seed, 64);
    case 5:
        return 0 - bytes * draw(seed, 70);
    default:
        return draw(seed, 600) - 300;
    }
}

void draw_case(uint64_t *seed, struct warp_case *drawn)
{
    uint32_t bytes = draw(seed, 4) != 0 ? 1U << draw(seed, 5) : 1 + (uint32_t)draw(seed, 16);
    /* Half of the bases are just below 2^64, so that many accesses wrap around. */
    uint64_t base = 16 * (draw(seed, 64) - 32) + (draw(seed, 3) == 0 ? draw(seed, 16) : 0);
    uint64_t stride = draw_stride(seed, bytes);
    uint32_t mask = draw(seed, 3) != 0 ? UINT32_MAX : 1 + (uint32_t)draw(seed, UINT32_MAX);
    uint64_t shape = draw(seed, 6);
    uint64_t spread = UINT64_C(2) << draw(seed, 12);
    uint32_t shared_bit = 1 + (uint32_t)draw(seed, 2);
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        uint64_t position = shape == 0 ? draw(seed, spread) : lane;
        drawn->lanes[lane] = base + (shape == 1 ? lane & ~shared_bit : position) * stride;
    }
    if (shape == 2) {
        drawn->lanes[draw(seed, ADAMEM_LANES)] += draw(seed, 300);
    }
    drawn->access = (struct adamem_access){
        .size = sizeof drawn->access,
        .op = (enum adamem_op)draw(seed, ADAMEM_OP_FENCE),
        .bytes = bytes,
        .mask = draw(seed, 10) == 0 ? 1U << draw(seed, 32) : mask,
        .address = base,
        .stride = (int64_t)stride,
        .lanes = shape <= 3 ? drawn->lanes : NULL,
    };
}
