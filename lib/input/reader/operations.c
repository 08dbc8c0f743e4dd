/* Keeps one copy of each static instruction, found by a hash of its fields and its text. */
#include "input/reader/operations.h"

#include "support/error.h"

#include <stdlib.h>
#include <string.h>

/* The fields on either side of `text` have no padding among them, so they compare as bytes. */
#define OFFSET(field) offsetof(struct adamem_operation, field)
#define BEFORE_TEXT(operation) ((const char *)(operation) + OFFSET(unit))
#define BYTES_BEFORE_TEXT (OFFSET(text) - OFFSET(unit))
#define AFTER_TEXT(operation) ((const char *)(operation) + OFFSET(operands))
#define BYTES_AFTER_TEXT (OFFSET(passes) + sizeof(uint8_t) - OFFSET(operands))

struct kept_operation {
    struct adamem_operation operation;
    char text[];
};

static bool is_same(const struct kept_operation *kept, const struct adamem_operation *operation,
                    const char *text)
{
    return memcmp(BEFORE_TEXT(&kept->operation), BEFORE_TEXT(operation), BYTES_BEFORE_TEXT) == 0 &&
           memcmp(AFTER_TEXT(&kept->operation), AFTER_TEXT(operation), BYTES_AFTER_TEXT) == 0 &&
           strcmp(kept->text, text) == 0;
}

enum adamem_status adm_operations_intern(struct adm_operations *operations,
                                         const struct adamem_operation *operation,
                                         const struct adamem_operation **copy,
                                         struct adamem_error *error)
{
    const char *text = operation->text ? operation->text : "";
    size_t text_bytes = strlen(text) + 1;
    uint64_t key = adm_hash_bytes(0, BEFORE_TEXT(operation), BYTES_BEFORE_TEXT);
    key = adm_hash_bytes(key, AFTER_TEXT(operation), BYTES_AFTER_TEXT);
    key = adm_hash_bytes(key, text, text_bytes);
    struct kept_operation *kept;
    for (; (kept = adm_hash_map_get(&operations->by_content, key).pointer); key++) {
        if (is_same(kept, operation, text)) {
            *copy = &kept->operation;
            return ADAMEM_OK;
        }
    }
    if (operations->count == ADM_MAX_OPERATIONS) {
        return adm_fail(error, ADAMEM_INVALID,
                        "the kernel has more different instructions than the limit of %u",
                        (unsigned)ADM_MAX_OPERATIONS);
    }
    kept = malloc(sizeof *kept + text_bytes);
    if (!kept || !adm_hash_map_set_pointer(&operations->by_content, key, kept)) {
        free(kept);
        return adm_no_memory(error);
    }
    memcpy(kept->text, text, text_bytes);
    kept->operation = *operation;
    kept->operation.size = sizeof *operation;
    kept->operation.text = operation->text ? kept->text : NULL;
    operations->count++;
    *copy = &kept->operation;
    return ADAMEM_OK;
}

void adm_operations_clear(struct adm_operations *operations)
{
    for (size_t i = 0; i < operations->by_content.slot_count; i++) {
        free(operations->by_content.slots[i].value.pointer);
    }
    adm_hash_map_free(&operations->by_content);
    operations->count = 0;
}

void adm_operation_add_sources(struct adamem_operation *operation, uint32_t first, uint32_t count)
{
    for (uint32_t number = first; number < ADAMEM_REGISTERS && number - first < count; number++) {
        if (operation->source_count < ADAMEM_MAX_SOURCES &&
            !memchr(operation->sources, (int)number, operation->source_count)) {
            operation->sources[operation->source_count++] = (uint8_t)number;
        }
    }
}
