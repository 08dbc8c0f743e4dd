/* What adamem_hash's commands share: their parsed command line, and a few helpers. */
#ifndef HASH_COMMAND_H
#define HASH_COMMAND_H

#include "core/gf2.h"
#include "core/timing.h"
#include "support/text.h"
#include "tool_json.h"

#define JSON_SCHEMA 1

/* An option's text is NULL where it was not given. */
struct command_line {
    struct tool_config config;
    bool json, explain, brief, timing, split;
    const char *level, *hash, *masks, *strides, *count, *base, *bits, *seed, *seed_file, *wild;
    const char *student;
    char **arguments;
    int argument_count;
};

/* Each returns an exit status. `config` is NULL for the commands that take none. */
int command_where(const struct command_line *line, const struct adamem_config *config);
int command_stride(const struct command_line *line, const struct adamem_config *config);
int command_evict(const struct command_line *line, const struct adamem_config *config);
int command_check(const struct command_line *line, const struct adamem_config *config);
int command_recover(const struct command_line *line, const struct adamem_config *config);
int command_lab(const struct command_line *line, const struct adamem_config *config);
int command_serve(const struct command_line *line, const struct adamem_config *config);

/* TOOL_DONE for ADAMEM_OK, and otherwise TOOL_FAILED after the message. */
int report_status(enum adamem_status status, const struct adamem_error *error);
/* Finds an option's value among names that end with NULL. A value of NULL chooses the first. */
int choose(const char *option, const char *value, const char *const *names, int *choice);
int parse_address(const char *text, uint64_t *address);
/* Leaves `value` alone if `text` is NULL. */
int optional_number(const char *option, const char *text, uint64_t least, uint64_t most,
                    uint64_t *value);

/* The masks of the L1, if it is linear. */
int l1_masks(const struct adamem_config *config, struct masks *masks, bool *is_linear);

/* A report that starts with its schema and, unless that is NULL, the configuration's name. */
json_t *report_start(const struct adamem_config *config);
json_t *json_addresses(const uint64_t *addresses, size_t count);

/* "4 KiB", or "4224 B". */
const char *size_text(uint64_t bytes, char text[32]);
/* "b7^b12", or "0". */
void print_mask_bits(uint64_t mask);
void print_masks(const struct masks *masks);

/* A stopwatch on one cache level of a whole GPU. It narrates to a terminal, or into `steps`. */
struct rig {
    struct stopwatch watch;
    struct adamem_gpu *gpu;
    enum adamem_entry entry;
    struct adamem_error error; /* of the first load that failed */
    json_t *steps;
};

/* Sets up the narration, with no cache yet. */
void rig_start(struct rig *rig, bool json, uint32_t address_bits);
int rig_attach_gpu(struct rig *rig, const struct adamem_config *config, enum adamem_entry entry);
/* As report_status(), but a failed load comes first, since it explains the rest. */
int rig_status(const struct rig *rig, enum adamem_status status, const struct adamem_error *error);
void rig_stop(struct rig *rig);

#endif
