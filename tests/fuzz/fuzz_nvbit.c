/* The mem_trace reader. '$' stands for 31 addresses, so that short inputs reach whole records. */
#include "../input/transcript.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char log[1 << 16];
    const size_t address_chars = sizeof "0x0000000000000000";
    size_t length = 0;
    for (size_t i = 0; i < size && length + ADAMEM_LANES * address_chars < sizeof log; i++) {
        if (data[i] != '$' || length < address_chars) {
            log[length++] = (char)data[i];
            continue;
        }
        for (int lane = 1; lane < ADAMEM_LANES; lane++, length += address_chars) {
            memcpy(log + length, log + length - address_chars, address_chars);
        }
    }
    struct transcript out;
    struct adamem_input_options options = {.format = "nvbit",
                                           .kernels = size % 8 == 0 ? "2" : NULL,
                                           .loads_in_flight = (uint32_t)(size % 16)};
    transcribe("input", log, length, options, &out);
    if (out.status != ADAMEM_END && strncmp(out.error.message, "input:", 6) != 0) {
        abort();
    }
    return 0;
}
