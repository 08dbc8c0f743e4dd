/* The native format. Every failure must name the file. */
#include "../input/listing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct listing out;
    const char *kernels = size % 8 == 0 ? "2-" : NULL;
    list_memory(data, size, (struct adamem_input_options){.format = "native", .kernels = kernels},
                &out);
    if (out.status != ADAMEM_END && strncmp(out.error.message, "t:", 2) != 0) {
        abort();
    }
    return 0;
}
