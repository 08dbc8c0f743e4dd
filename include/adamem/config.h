/*
 * More on configurations: listing keys, printing, validation, named extensions, and descriptors
 * for parts that are used alone. <adamem/adamem.h> creates, loads and sets them.
 */
#ifndef ADAMEM_CONFIG_H
#define ADAMEM_CONFIG_H

#include <adamem/adamem.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_key_info {
    uint32_t size;
    const char *name;    /* "l1.ways" */
    const char *unit;    /* "" for none */
    const char *meaning; /* one line */
};

/* NULL past the last. */
ADAMEM_API const struct adamem_key_info *adamem_key_info_at(size_t index);
ADAMEM_API const char *adamem_preset_name_at(size_t index);

ADAMEM_API enum adamem_status adamem_config_copy(const struct adamem_config *config,
                                                 struct adamem_config **copy,
                                                 struct adamem_error *error);
/* The preset's name or the file's path. */
ADAMEM_API const char *adamem_config_name(const struct adamem_config *config);
/* A key's value as adamem_config_set() takes it, valid until it is set again; NULL if unknown. */
ADAMEM_API const char *adamem_config_get(const struct adamem_config *config, const char *key);
/* Reads up to `capacity` items of a list key, such as masks, and returns the list's length. */
ADAMEM_API size_t adamem_config_list(const struct adamem_config *config, const char *key,
                                     uint64_t *items, size_t capacity);
/* Writes YAML that loads again, as snprintf does: returns the length that it needs. */
ADAMEM_API size_t adamem_config_print(const struct adamem_config *config, char *text,
                                      size_t capacity);
/*
 * Likewise, a few lines for people with what follows from the keys: sizes, peak bandwidths and the
 * hashes in use. Nothing for a configuration that is not valid.
 */
ADAMEM_API size_t adamem_config_describe(const struct adamem_config *config, char *text,
                                         size_t capacity);
/*
 * Checks the keys against each other, as making a GPU does. `on_warning` (or NULL) hears of what is
 * legal but surprising, such as a measured hash that no longer fits.
 */
ADAMEM_API enum adamem_status
adamem_config_validate(const struct adamem_config *config,
                       void (*on_warning)(void *context, const char *kind, const char *message),
                       void *context, struct adamem_error *error);

/*
 * Extensions, which keys then choose by name. Names and tables are copied; functions and contexts
 * must outlive whatever is made from the configuration.
 */
struct adamem_policy;
struct adamem_index_function;
struct adamem_dram_scheduler;
struct adamem_prefetcher;

/* For l1.policy and l2.policy. */
ADAMEM_API enum adamem_status adamem_config_add_policy(struct adamem_config *config,
                                                       const char *name,
                                                       const struct adamem_policy *policy,
                                                       struct adamem_error *error);
/* For l1.hash, l2.slice_hash, l2.set_hash and dram.bank_hash. */
ADAMEM_API enum adamem_status adamem_config_add_hash(struct adamem_config *config, const char *name,
                                                     const struct adamem_index_function *function,
                                                     struct adamem_error *error);
/* For dram.scheduler. */
ADAMEM_API enum adamem_status
adamem_config_add_scheduler(struct adamem_config *config, const char *name,
                            const struct adamem_dram_scheduler *scheduler,
                            struct adamem_error *error);
/* For l1.prefetcher and l2.prefetcher. */
ADAMEM_API enum adamem_status
adamem_config_add_prefetcher(struct adamem_config *config, const char *name,
                             const struct adamem_prefetcher *prefetcher,
                             struct adamem_error *error);

/* What a plugin for `adamem_run --plugin` defines, to add its extensions. */
ADAMEM_API enum adamem_status adamem_plugin_init(struct adamem_config *config,
                                                 struct adamem_error *error);

/*
 * The descriptors that a configuration gives its parts, complete but for their neighbours (`below`,
 * `lsu`, `pages`, `sms`). Copy one, connect the copy, and make the part. The blueprint owns the
 * map, coalescer and shared memory that they point to, so it must outlive those parts.
 */
struct adamem_blueprint {
    uint32_t size;
    const struct adamem_map *map;
    const struct adamem_page_table_desc *page_table;
    const struct adamem_dispatcher_desc *dispatcher;
    const struct adamem_sm_desc *sm;
    const struct adamem_lsu_desc *lsu;
    const struct adamem_l1_desc *l1;
    const struct adamem_tlb_desc *tlb;
    const struct adamem_crossbar_desc *crossbar;
    const struct adamem_l2_desc *l2;
    const struct adamem_dram_desc *dram;
};

/*
 * Validates the configuration, and keeps no pointer to it. Programs copy the descriptors, sizes
 * included, so the function has one symbol for each release in which descriptors grew.
 */
ADAMEM_API enum adamem_status adamem_blueprint_create(const struct adamem_config *config,
                                                      struct adamem_blueprint **blueprint,
                                                      struct adamem_error *error);
ADAMEM_API enum adamem_status adamem_blueprint_create_v2(const struct adamem_config *config,
                                                         struct adamem_blueprint **blueprint,
                                                         struct adamem_error *error);
#define adamem_blueprint_create adamem_blueprint_create_v2
ADAMEM_API void adamem_blueprint_destroy(struct adamem_blueprint *blueprint);

#ifdef __cplusplus
}
#endif

#endif
