/* From libyaml's tree to assignments: sections become dotted keys, and lists become text. */
#include "config/keys.h"
#include "config/yaml_reader.h"
#include "support/scan.h"
#include "support/text.h"

#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { MAX_PATH_BYTES = 128 };

struct walk {
    yaml_document_t *tree;
    struct adm_document *document;
    struct adm_assignment *assignments; /* the document's; room for each key once */
    struct adamem_error *error;
    size_t nodes_left; /* aliases can make a small file stand for a vast one */
    size_t bytes_left;
};

static uint32_t line_of(const yaml_node_t *node)
{
    return (uint32_t)node->start_mark.line + 1;
}

#define fail_at(walk, node, format, ...)                                                           \
    adm_fail((walk)->error, ADAMEM_INVALID, "%s:%u: " format, (walk)->document->name,              \
             (unsigned)line_of(node), __VA_ARGS__)

/* NULL for a collection, or for text that a zero byte would cut short. */
static const char *scalar_of(const yaml_node_t *node)
{
    if (node->type != YAML_SCALAR_NODE) {
        return NULL;
    }
    const char *text = (const char *)node->data.scalar.value;
    return strlen(text) == node->data.scalar.length ? text : NULL;
}

static const yaml_node_t *node_at(const struct walk *walk, int id)
{
    return yaml_document_get_node(walk->tree, id);
}

/* A sequence's items, or a mapping's keys and values in turn. NULL past the last. */
static const yaml_node_t *child_at(const struct walk *walk, const yaml_node_t *node, size_t index)
{
    if (node->type == YAML_SEQUENCE_NODE) {
        const yaml_node_item_t *item = node->data.sequence.items.start + index;
        return item < node->data.sequence.items.top ? node_at(walk, *item) : NULL;
    }
    if (node->type == YAML_MAPPING_NODE) {
        const yaml_node_pair_t *pair = node->data.mapping.pairs.start + index / 2;
        return pair < node->data.mapping.pairs.top
                   ? node_at(walk, index % 2 ? pair->value : pair->key)
                   : NULL;
    }
    return NULL;
}

/* Checks the tree's size with its aliases written out, so that the walks below are sure to end. */
static enum adamem_status check_size(struct walk *walk, const yaml_node_t *node, int depth)
{
    size_t bytes = node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0;
    if (depth > ADM_YAML_MAX_DEPTH || walk->nodes_left == 0 || walk->bytes_left < bytes) {
        return fail_at(walk, node, "aliases expand beyond %d levels, %d values or %d MiB",
                       ADM_YAML_MAX_DEPTH, ADM_YAML_MAX_NODES, ADM_YAML_MAX_BYTES >> 20);
    }
    walk->nodes_left--;
    walk->bytes_left -= bytes;
    for (size_t i = 0; child_at(walk, node, i); i++) {
        ADM_TRY(check_size(walk, child_at(walk, node, i), depth + 1));
    }
    return ADAMEM_OK;
}

/* Writes a node in YAML's flow style, as adamem_config_set() takes it. */
static void write_node(const struct walk *walk, const yaml_node_t *node, struct adm_text *text)
{
    if (node->type == YAML_SCALAR_NODE) {
        adm_text_add(text, "%s", scalar_of(node) != NULL ? scalar_of(node) : "\\0");
        return;
    }
    bool mapping = node->type == YAML_MAPPING_NODE;
    adm_text_add(text, mapping ? "{" : "[");
    for (size_t i = 0; child_at(walk, node, i); i++) {
        adm_text_add(text, "%s", i == 0 ? "" : mapping && i % 2 ? ": " : ", ");
        write_node(walk, child_at(walk, node, i), text);
    }
    adm_text_add(text, mapping ? "}" : "]");
}

/* What a merge (<<) brings in gives way to what is already there; anything else is a duplicate. */
static enum adamem_status assign(struct walk *walk, const struct adm_key *key,
                                 const yaml_node_t *name, const yaml_node_t *value, bool merged)
{
    for (size_t i = 0; i < walk->document->count; i++) {
        if (walk->assignments[i].key == key->info.name) {
            return merged ? ADAMEM_OK
                          : fail_at(walk, name, "%s was already set on line %u", key->info.name,
                                    (unsigned)walk->assignments[i].line);
        }
    }
    struct adm_text text = {0};
    write_node(walk, value, &text);
    struct adm_assignment *assignment = &walk->assignments[walk->document->count++];
    char *written = adm_text_take(&text);
    *assignment = (struct adm_assignment){
        key->info.name, adm_arena_copy(&walk->document->memory, written), line_of(name)};
    free(written);
    return assignment->value != NULL ? ADAMEM_OK : adm_no_memory(walk->error);
}

static enum adamem_status take_version(struct walk *walk, const yaml_node_t *value)
{
    uint64_t version = 0;
    if (!adm_at_line_end(adm_scan_whole(scalar_of(value), &version)) ||
        version != ADM_CONFIG_VERSION) {
        return fail_at(walk, value, "version: this library reads only version %d",
                       ADM_CONFIG_VERSION);
    }
    return ADAMEM_OK;
}

static enum adamem_status take_extend(struct walk *walk, const yaml_node_t *value)
{
    const char *text = scalar_of(value);
    if (text == NULL || *text == '\0' || walk->document->extend != NULL) {
        return fail_at(walk, value, "%s", "extend: give one preset or file, once");
    }
    walk->document->extend = adm_arena_copy(&walk->document->memory, text);
    walk->document->extend_line = line_of(value);
    return walk->document->extend != NULL ? ADAMEM_OK : adm_no_memory(walk->error);
}

static enum adamem_status walk_section(struct walk *walk, const yaml_node_t *node,
                                       const char *section, bool merged);

static enum adamem_status walk_pair(struct walk *walk, const yaml_node_t *name,
                                    const yaml_node_t *value, const char *section, bool merged)
{
    if (scalar_of(name) == NULL) {
        return fail_at(walk, name, "%s", "a key must be a name");
    }
    char path[MAX_PATH_BYTES];
    (void)snprintf(path, sizeof path, "%s%s%s", section, *section ? "." : "", scalar_of(name));
    const struct adm_key *key = adm_key_find(path);
    if (key != NULL) {
        return assign(walk, key, name, value, merged);
    }
    if (strcmp(path, "version") == 0) {
        return take_version(walk, value);
    }
    if (strcmp(path, "extend") == 0) {
        return take_extend(walk, value);
    }
    /* Going into an unknown section gives a whole key, for which there may be a suggestion. */
    if ((value->type == YAML_MAPPING_NODE && child_at(walk, value, 0)) ||
        adm_key_is_section(path)) {
        return walk_section(walk, value, path, merged);
    }
    struct adamem_error unknown;
    (void)adm_key_unknown(path, &unknown);
    return fail_at(walk, name, "%s", unknown.message);
}

static enum adamem_status walk_section(struct walk *walk, const yaml_node_t *node,
                                       const char *section, bool merged)
{
    if (node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0) {
        return ADAMEM_OK;
    }
    if (node->type != YAML_MAPPING_NODE) {
        return fail_at(walk, node,
                       "%s%sexpected lines of 'key: value', with a space after the colon", section,
                       *section ? ": " : "");
    }
    const yaml_node_t *merge = NULL;
    for (size_t i = 0; child_at(walk, node, i); i += 2) {
        const yaml_node_t *name = child_at(walk, node, i);
        if (merge == NULL && scalar_of(name) != NULL && strcmp(scalar_of(name), "<<") == 0) {
            merge = child_at(walk, node, i + 1);
        } else {
            ADM_TRY(walk_pair(walk, name, child_at(walk, node, i + 1), section, merged));
        }
    }
    if (merge != NULL && merge->type != YAML_SEQUENCE_NODE) {
        return walk_section(walk, merge, section, true);
    }
    for (size_t i = 0; merge != NULL && child_at(walk, merge, i); i++) {
        ADM_TRY(walk_section(walk, child_at(walk, merge, i), section, true));
    }
    return ADAMEM_OK;
}

enum adamem_status adm_yaml_flatten(yaml_document_t *tree, struct adm_document *document,
                                    struct adamem_error *error)
{
    const yaml_node_t *root = yaml_document_get_root_node(tree);
    if (root == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "%s:1: the file holds no keys", document->name);
    }
    struct walk walk = {
        .tree = tree,
        .document = document,
        .assignments = adm_arena_take(&document->memory, adm_key_count, sizeof *walk.assignments),
        .error = error,
        .nodes_left = ADM_YAML_MAX_NODES,
        .bytes_left = ADM_YAML_MAX_BYTES,
    };
    document->assignments = walk.assignments;
    ADM_TRY(check_size(&walk, root, 0));
    return walk.assignments != NULL ? walk_section(&walk, root, "", false) : adm_no_memory(error);
}

void adm_yaml_free(struct adm_document *document)
{
    adm_arena_free(&document->memory);
    *document = (struct adm_document){0};
}
