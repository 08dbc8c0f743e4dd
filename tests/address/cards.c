#include "cards.h"

#include "harness.h"
#include "support/bits.h"

#define LIST(name) ((struct adm_list){name, ADM_COUNT(name)})
/* The masks behind the published parities r, t, w and q. */
#define R UINT64_C(0x710748d00)
#define T UINT64_C(0x2354e4400)
#define W UINT64_C(0xf6a990400)
#define Q UINT64_C(0x2ccf7b000)
#define BIT_35 (UINT64_C(1) << 35)

struct adm_map_desc card_with_36_slices(void)
{
    static const uint64_t l1[] = {0xc3901e00, 0x119a80a00, 0x167041b00, 0xdbc21d80,
                                  0x47810400, 0x1b4e09180, 0xb6405400,  0xdc202c80};
    static const uint64_t sets[] = {0x230401, 0x3d8c02, 0xdd804,  0x12c08,  0x226810,
                                    0xdf820,  0x243840, 0x39dc80, 0x244100, 0x36a200};
    static const uint64_t position[] = {0x2882b0800, 0x3c9041000};
    static const uint64_t controller[] = {Q, W ^ BIT_35};
    static const uint64_t slice[] = {T, R};
    static const uint64_t table[] = {1, 2, 0, 1, 0, 1, 2, 2, 2, 1, 0, 0};
    static const uint64_t rotation[] = {1, 0, 0};
    static const uint64_t line[] = {0x80, 0x200};
    static const uint64_t row[] = {R ^ T};
    static const uint64_t column[] = {0x80, 0x200, T};
    return (struct adm_map_desc){.line_bytes = 128,
                                 .sector_bytes = 32,
                                 .l1_sets = 256,
                                 .slices = 36,
                                 .l2_sets = 1024,
                                 .controllers = 12,
                                 .channels = 2,
                                 .banks = 16,
                                 .row_bytes = 1024,
                                 .l1 = {.kind = ADAMEM_HASH_XOR, .masks = LIST(l1)},
                                 .slice = {.measured = true},
                                 .l2_set = {.kind = ADAMEM_HASH_XOR, .masks = LIST(sets)},
                                 .dram = {.measured = true},
                                 .measured = {32768, 2, LIST(position), LIST(controller),
                                              LIST(slice), LIST(table), LIST(rotation), LIST(line),
                                              LIST(row), LIST(column)}};
}

struct adm_map_desc card_with_48_slices(void)
{
    static const uint64_t position[] = {0x2882b0800 | BIT_35, 0x3c9041000};
    static const uint64_t slice[] = {W ^ Q ^ R ^ T, W ^ R ^ BIT_35};
    static const uint64_t table[] = {0, 1, 2, 3};
    static const uint64_t rotation[] = {0, 0, 0};
    static const uint64_t column[] = {0x80, 0x200, T | BIT_35};
    struct adm_map_desc desc = card_with_36_slices();
    desc.slices = 48;
    desc.measured.position_masks = LIST(position);
    desc.measured.slice_masks = LIST(slice);
    desc.measured.slice_table = LIST(table);
    desc.measured.slice_rotation = LIST(rotation);
    desc.measured.column_masks = LIST(column);
    return desc;
}

struct adamem_map *make_map(const struct adm_map_desc *desc)
{
    struct adamem_map *map;
    struct adamem_error error = {0};
    const enum adamem_status status = adm_map_create(desc, &map, &error);
    ck_assert_msg(status == ADAMEM_OK, "%s", error.message);
    return map;
}

struct adamem_location locate(const struct adamem_map *map, uint64_t address)
{
    struct adamem_location at = {.size = sizeof at};
    adamem_map_decode(map, address, &at);
    return at;
}
