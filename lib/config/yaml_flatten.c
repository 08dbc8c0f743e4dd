/* From libyaml's tree to assignments: sections become dotted keys, and lists become text. */
#include "config/keys.h"
#include "config/yaml_reader.h"
#include "support/number.h"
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

static enum adamem_status visit(struct walk *walk, const yaml_node_t *node, int depth)
{
    size_t bytes = node->type == YAML_SCALAR_NODE ? node->data.scalar.length : 0;
    if (depth > ADM_YAML_MAX_DEPTH || walk->nodes_left == 0 || walk->bytes_left < bytes) {
        return fail_at(walk, node, "aliases expand beyond %d levels, %d values or %d MiB",
                       ADM_YAML_MAX_DEPTH, ADM_YAML_MAX_NODES, ADM_YAML_MAX_BYTES >> 20);
    }
    walk->nodes_left--;
    walk->bytes_left -= bytes;
    return ADAMEM_OK;
}

/* Writes a node in YAML's flow style, as adamem_config_set() takes it. */
static enum adamem_status write_node(struct walk *walk, int id, int depth, struct adm_text *text)
{
    const yaml_node_t *node = yaml_document_get_node(walk->tree, id);
    enum adamem_status status = visit(walk, node, depth);
    if (status != ADAMEM_OK) {
        return status;
    }
    if (node->type == YAML_SCALAR_NODE) {
        const char *scalar = scalar_of(node);
        adm_text_add(text, "%s", scalar != NULL ? scalar : "\\0");
    } else if (node->type == YAML_SEQUENCE_NODE) {
        adm_text_add(text, "[");
        const yaml_node_item_t *first = node->data.sequence.items.start;
        for (const yaml_node_item_t *item = first;
             item < node->data.sequence.items.top && status == ADAMEM_OK; item++) {
            adm_text_add(text, "%s", item > first ? ", " : "");
            status = write_node(walk, *item, depth + 1, text);
        }
        adm_text_add(text, "]");
    } else {
        adm_text_add(text, "{");
        const yaml_node_pair_t *first = node->data.mapping.pairs.start;
        for (const yaml_node_pair_t *pair = first;
             pair < node->data.mapping.pairs.top && status == ADAMEM_OK; pair++) {
            adm_text_add(text, "%s", pair > first ? ", " : "");
            status = write_node(walk, pair->key, depth + 1, text);
            adm_text_add(text, ": ");
            status = status == ADAMEM_OK ? write_node(walk, pair->value, depth + 1, text) : status;
        }
        adm_text_add(text, "}");
    }
    return status;
}

static enum adamem_status node_text(struct walk *walk, int id, const char **result)
{
    struct walk trial = *walk;
    struct adm_text text = adm_text_over(NULL, 0);
    enum adamem_status status = write_node(&trial, id, 0, &text);
    if (status != ADAMEM_OK) {
        return status;
    }
    char *data = malloc(text.length + 1);
    if (data == NULL) {
        return adm_no_memory(walk->error);
    }
    text = adm_text_over(data, text.length + 1);
    (void)write_node(walk, id, 0, &text);
    *result = data;
    return ADAMEM_OK;
}

/* What a merge (<<) brings in gives way to what is already there; anything else is a duplicate. */
static enum adamem_status assign(struct walk *walk, const struct adm_key *key,
                                 const yaml_node_pair_t *pair, bool merged)
{
    const yaml_node_t *name = yaml_document_get_node(walk->tree, pair->key);
    for (size_t i = 0; i < walk->document->count; i++) {
        if (walk->assignments[i].key == key->info.name) {
            return merged ? ADAMEM_OK
                          : fail_at(walk, name, "%s was already set on line %u", key->info.name,
                                    (unsigned)walk->assignments[i].line);
        }
    }
    struct adm_assignment *assignment = &walk->assignments[walk->document->count];
    *assignment = (struct adm_assignment){.key = key->info.name, .line = line_of(name)};
    enum adamem_status status = node_text(walk, pair->value, &assignment->value);
    walk->document->count += status == ADAMEM_OK;
    return status;
}

static enum adamem_status take_version(struct walk *walk, const yaml_node_t *value)
{
    const char *text = scalar_of(value);
    uint64_t version = 0;
    if (text == NULL || !adm_scan_whole(&text, &version) || *text != '\0' ||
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
    walk->document->extend = adm_text_copy(text);
    walk->document->extend_line = line_of(value);
    return walk->document->extend != NULL ? ADAMEM_OK : adm_no_memory(walk->error);
}

static enum adamem_status walk_section(struct walk *walk, const yaml_node_t *node,
                                       const char *section, int depth, bool merged);

static enum adamem_status walk_pair(struct walk *walk, const yaml_node_pair_t *pair,
                                    const char *section, int depth, bool merged)
{
    const yaml_node_t *name = yaml_document_get_node(walk->tree, pair->key);
    const yaml_node_t *value = yaml_document_get_node(walk->tree, pair->value);
    enum adamem_status status = visit(walk, name, depth);
    if (status != ADAMEM_OK) {
        return status;
    }
    if (scalar_of(name) == NULL) {
        return fail_at(walk, name, "%s", "a key must be a name");
    }
    char path[MAX_PATH_BYTES];
    (void)snprintf(path, sizeof path, "%s%s%s", section, *section ? "." : "", scalar_of(name));
    const struct adm_key *key = adm_key_find(path);
    if (key != NULL) {
        return assign(walk, key, pair, merged);
    }
    if (strcmp(path, "version") == 0) {
        return take_version(walk, value);
    }
    if (strcmp(path, "extend") == 0) {
        return take_extend(walk, value);
    }
    /* Going into an unknown section gives a whole key, for which there may be a suggestion. */
    bool has_keys = value->type == YAML_MAPPING_NODE &&
                    value->data.mapping.pairs.top > value->data.mapping.pairs.start;
    if (has_keys || adm_key_is_section(path)) {
        return walk_section(walk, value, path, depth + 1, merged);
    }
    struct adamem_error unknown;
    (void)adm_key_unknown(path, &unknown);
    return fail_at(walk, name, "%s", unknown.message);
}

static enum adamem_status walk_merge(struct walk *walk, int id, const char *section, int depth)
{
    const yaml_node_t *node = yaml_document_get_node(walk->tree, id);
    if (node->type != YAML_SEQUENCE_NODE) {
        return walk_section(walk, node, section, depth, true);
    }
    enum adamem_status status = ADAMEM_OK;
    for (const yaml_node_item_t *item = node->data.sequence.items.start;
         item < node->data.sequence.items.top && status == ADAMEM_OK; item++) {
        status =
            walk_section(walk, yaml_document_get_node(walk->tree, *item), section, depth, true);
    }
    return status;
}

static enum adamem_status walk_section(struct walk *walk, const yaml_node_t *node,
                                       const char *section, int depth, bool merged)
{
    enum adamem_status status = visit(walk, node, depth);
    bool empty = node->type == YAML_SCALAR_NODE && node->data.scalar.length == 0;
    if (status != ADAMEM_OK || empty) {
        return status;
    }
    if (node->type != YAML_MAPPING_NODE) {
        return fail_at(walk, node,
                       "%s%sexpected lines of 'key: value', with a space after the colon", section,
                       *section ? ": " : "");
    }
    const yaml_node_pair_t *merge = NULL;
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top && status == ADAMEM_OK; pair++) {
        const yaml_node_t *name = yaml_document_get_node(walk->tree, pair->key);
        if (merge == NULL && scalar_of(name) != NULL && strcmp(scalar_of(name), "<<") == 0) {
            merge = pair;
        } else {
            status = walk_pair(walk, pair, section, depth, merged);
        }
    }
    if (status == ADAMEM_OK && merge != NULL) {
        status = walk_merge(walk, merge->value, section, depth + 1);
    }
    return status;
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
        .assignments = calloc(adm_key_count, sizeof *walk.assignments),
        .error = error,
        .nodes_left = ADM_YAML_MAX_NODES,
        .bytes_left = ADM_YAML_MAX_BYTES,
    };
    document->assignments = walk.assignments;
    return walk.assignments != NULL ? walk_section(&walk, root, "", 0, false)
                                    : adm_no_memory(error);
}

void adm_yaml_free(struct adm_document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        free((void *)document->assignments[i].value);
    }
    free((void *)document->assignments);
    free((void *)document->extend);
    *document = (struct adm_document){0};
}
