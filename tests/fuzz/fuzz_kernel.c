/* Kernel descriptions: compiles the input after a version line, and runs its first warps. */
#include "../input/kernel/listing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An access that passed its bounds check lies below the highest address of any array. */
static void check_access(void *context, uint32_t thread, const struct adamem_operation *operation,
                         uint64_t address)
{
    (void)context;
    (void)thread;
    if (operation->op != ADAMEM_OP_FENCE && (address >> 48 || address % operation->bytes)) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char version[] = "adamem-kernel 1\n";
    static char text[1 << 16];
    static struct listing out;
    size_t start = size > 0 && data[0] == 'a' ? 0 : sizeof version - 1;
    if (size == 0 || size > sizeof text - start) {
        return 0;
    }
    memcpy(text, version, start);
    memcpy(text + start, data, size);
    out = (struct listing){
        .parameters = {size % 4 ? NULL : "n=64"}, .max_steps = 600, .on_access = check_access};
    list_description("input", text, start + size, &out);
    if (out.status == ADAMEM_INVALID && strncmp(out.error.message, "input:", 6) != 0) {
        abort();
    }
    return 0;
}
