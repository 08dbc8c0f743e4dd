/* A configuration: the text of each key's value, where it came from, and the named extensions. */
#ifndef ADM_CONFIG_H
#define ADM_CONFIG_H

#include "config/document.h"
#include "config/value.h"
#include "support/array.h"

#include <adamem/dram.h>
#include <adamem/hash.h>
#include <adamem/policy.h>
#include <adamem/prefetcher.h>

struct adm_entry {
    char *text;     /* canonical */
    char *file;     /* NULL for an override */
    uint32_t line;  /* in `file` */
    uint64_t order; /* of the keys that clash, the one set last is blamed */
};

enum adm_extension_kind {
    ADM_EXTENSION_POLICY,
    ADM_EXTENSION_HASH,
    ADM_EXTENSION_SCHEDULER,
    ADM_EXTENSION_PREFETCHER
};

struct adm_extension {
    enum adm_extension_kind kind;
    char name[ADM_MAX_NAME_BYTES + 1];
    union {
        struct adamem_policy policy;
        struct adamem_index_function hash;
        struct adamem_dram_scheduler scheduler;
        struct adamem_prefetcher prefetcher;
    } table;
};

struct adamem_config {
    char *name;
    uint64_t assignments;
    uint64_t default_assignments; /* those of them that the default preset made */
    ADM_ARRAY(struct adm_extension) extensions;
    struct adm_entry entries[]; /* in the order of `adm_keys` */
};

/* NULL if there is none of that name. */
const struct adm_document *adm_preset_find(const char *name);
void adm_preset_list(struct adm_text *text);

/* The lines of adamem_config_describe(), each after `prefix`. */
void adm_config_describe(const struct adamem_config *config, const char *prefix,
                         struct adm_text *text);

/* Sets a document's keys and takes its name. What it extends is the caller's business. */
enum adamem_status adm_config_apply(struct adamem_config *config,
                                    const struct adm_document *document,
                                    struct adamem_error *error);
/* Fails with "file:line: cause", for whichever of the NULL-terminated `keys` was set last. */
enum adamem_status adm_config_blame(const struct adamem_config *config, const char *const *keys,
                                    const char *cause, struct adamem_error *error);

#endif
