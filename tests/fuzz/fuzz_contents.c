/* An array's contents from a file: .npy, text or raw bytes. The first byte chooses the type. */
#include "input/kernel/data/data_file.h"
#include "support/bits.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const enum adm_number_type types[] = {ADM_S8, ADM_S32, ADM_U64, ADM_F16, ADM_F64};
    static const char *const names[] = {"input.npy", "input.txt", "input.bin"};
    if (size == 0) {
        return 0;
    }
    struct adm_contents contents = {.type = types[data[0] % ADM_COUNT(types)],
                                    .components = 1,
                                    .dimensions = 2,
                                    .extents = {3, 4}};
    contents.strides[1] = adm_scalar_bytes(&contents);
    contents.strides[0] = contents.extents[1] * contents.strides[1];
    contents.bytes = (uint64_t)(contents.extents[0] * contents.strides[0]);
    struct adm_arena memory = {0};
    struct adamem_error error = {0};
    enum adamem_status status = adm_data_read(names[data[0] % ADM_COUNT(names)], data + 1, size - 1,
                                              &contents, &memory, &error);
    if (status == ADAMEM_OK) {
        uint8_t whole[12 * sizeof(uint64_t)] = {0};
        adm_contents_fill(&contents, 0, (size_t)contents.bytes, whole);
    } else if (strncmp(error.message, "input.", 6) != 0) {
        abort();
    }
    adm_arena_free(&memory);
    return 0;
}
