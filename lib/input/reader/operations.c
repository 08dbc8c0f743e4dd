#include "input/reader/operations.h"

#include "support/bits.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

/* The fields from `unit` to `bytes` are single bytes, with no padding among them. */
#define BYTE_FIELDS                                                                                \
    (offsetof(struct adamem_operation, bytes) + 1 - offsetof(struct adamem_operation, unit))

struct adm_operation_node {
    struct adm_operation_node *next;
    uint64_t hash;
    struct adamem_operation operation;
    char text[];
};

static const unsigned char *byte_fields(const struct adamem_operation *operation)
{
    return (const unsigned char *)operation + offsetof(struct adamem_operation, unit);
}

static uint64_t hash_bytes(uint64_t hash, const unsigned char *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++) {
        hash = hash * 1000003 + data[i];
    }
    return hash;
}

static uint64_t hash_operation(const struct adamem_operation *operation, const char *text)
{
    uint64_t hash = adm_mix(operation->pc) + ((uint64_t)operation->line << 16);
    hash = hash_bytes(hash + operation->open_groups, byte_fields(operation), BYTE_FIELDS);
    return adm_mix(hash_bytes(hash, (const unsigned char *)text, strlen(text)));
}

static bool is_same(const struct adm_operation_node *node, const struct adamem_operation *operation,
                    const char *text)
{
    const struct adamem_operation *known = &node->operation;
    return known->pc == operation->pc && known->line == operation->line &&
           known->open_groups == operation->open_groups &&
           memcmp(byte_fields(known), byte_fields(operation), BYTE_FIELDS) == 0 &&
           strcmp(node->text, text) == 0;
}

static void link_node(struct adm_operations *operations, struct adm_operation_node *node)
{
    struct adm_operation_node **bucket =
        &operations->buckets[node->hash & (operations->bucket_count - 1)];
    node->next = *bucket;
    *bucket = node;
}

static bool grow(struct adm_operations *operations)
{
    struct adm_operations old = *operations;
    uint32_t bucket_count = old.bucket_count ? 2 * old.bucket_count : 64;
    struct adm_operation_node **buckets = calloc(bucket_count, sizeof(struct adm_operation_node *));
    if (!buckets) {
        return false;
    }
    operations->buckets = buckets;
    operations->bucket_count = bucket_count;
    for (uint32_t i = 0; i < old.bucket_count; i++) {
        for (struct adm_operation_node *node = old.buckets[i], *next; node; node = next) {
            next = node->next;
            link_node(operations, node);
        }
    }
    free(old.buckets);
    return true;
}

enum adamem_status adm_operations_intern(struct adm_operations *operations,
                                         const struct adamem_operation *operation,
                                         const struct adamem_operation **copy,
                                         struct adamem_error *error)
{
    if (operations->count == operations->bucket_count && !grow(operations)) {
        return adm_no_memory(error);
    }
    const char *text = operation->text ? operation->text : "";
    uint64_t hash = hash_operation(operation, text);
    struct adm_operation_node *node = operations->buckets[hash & (operations->bucket_count - 1)];
    while (node && !(node->hash == hash && is_same(node, operation, text))) {
        node = node->next;
    }
    if (!node) {
        if (operations->count == ADM_MAX_OPERATIONS) {
            return adm_fail(error, ADAMEM_INVALID,
                            "the kernel has more different instructions than the limit of %u",
                            (unsigned)ADM_MAX_OPERATIONS);
        }
        size_t text_bytes = strlen(text) + 1;
        node = malloc(sizeof *node + text_bytes);
        if (!node) {
            return adm_no_memory(error);
        }
        node->hash = hash;
        node->operation = *operation;
        node->operation.size = sizeof *operation;
        memcpy(node->text, text, text_bytes);
        node->operation.text = operation->text ? node->text : NULL;
        link_node(operations, node);
        operations->count++;
    }
    *copy = &node->operation;
    return ADAMEM_OK;
}

void adm_operations_clear(struct adm_operations *operations)
{
    for (uint32_t i = 0; i < operations->bucket_count; i++) {
        for (struct adm_operation_node *node = operations->buckets[i], *next; node; node = next) {
            next = node->next;
            free(node);
        }
    }
    free(operations->buckets);
    *operations = (struct adm_operations){0};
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
