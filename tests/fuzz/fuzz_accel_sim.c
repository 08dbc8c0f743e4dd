/* Accel-Sim's text, lists and compression, and the choice of kernels. */
#include "../input/listing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Now and then the last bytes are also the selection. */
    char kernels[9] = "";
    bool selects = size % 16 == 15;
    if (selects) {
        memcpy(kernels, data + size - 8, 8);
    }
    struct adamem_input_options options = {.format = "accel-sim",
                                           .kernels = selects ? kernels : NULL};
    struct listing out;
    list_memory(data, size, options, &out);
    if (out.status != ADAMEM_END && !selects && !strchr(out.error.message, ':')) {
        abort();
    }
    return 0;
}
