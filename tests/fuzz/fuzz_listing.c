/* nvdisasm's listings: reads the input, and decodes each of its kernels. */
#include "input/sass/decode/kernel.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct adamem_error error = {0};
    struct adm_stream *stream = NULL;
    if (adm_stream_open_memory("input", data, size, NULL, &stream, &error) != ADAMEM_OK) {
        return 0;
    }
    struct adm_listing listing = {.name = "input", .address = ADM_LISTING_SPAN_BYTES};
    struct adm_arena memory = {0};
    enum adamem_status status = adm_listing_read(&listing, stream, &error);
    for (const struct adm_label *label = listing.labels; label && status == ADAMEM_OK;
         label = label->next) {
        struct adm_kernel kernel = {0};
        if (label->is_kernel) {
            status = adm_kernel_decode(&kernel, &listing, label, &memory, &error);
        }
    }
    if (status == ADAMEM_INVALID && strncmp(error.message, "input:", 6) != 0) {
        abort();
    }
    adm_arena_free(&memory);
    adm_listing_free(&listing);
    adm_stream_close(stream);
    return 0;
}
