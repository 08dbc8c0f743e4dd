/* The binary part of a .tracez file, after a fixed header. */
#include "../input/samples.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char header[] = SAMPLE_HEADER("k", "1", "2", "64");
    char *file = malloc(sizeof header + size);
    if (!file) {
        return 0;
    }
    memcpy(file, header, sizeof header);
    memcpy(file + sizeof header, data, size);
    struct listing out;
    list_memory(file, sizeof header + size, (struct adamem_input_options){0}, &out);
    free(file);
    if (out.status != ADAMEM_END && strncmp(out.error.message, "t:", 2) != 0) {
        abort();
    }
    return 0;
}
