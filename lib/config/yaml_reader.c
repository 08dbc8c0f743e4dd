/*
 * Takes a configuration file from bytes to libyaml's tree: it converts them to UTF-8, mends the
 * white space that editors write and YAML forbids, and checks the limits on size and nesting.
 */
#include "config/yaml_reader.h"

#include "support/encoding.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

struct source {
    const char *name;
    struct adm_text text;
    bool tab_indented;
};

/* The length of a control character or Unicode line separator at `at`, as mojibake has; or 0. */
static size_t control_bytes(const unsigned char *at)
{
    if (at[0] == 0xc2 && at[1] < 0xa0) {
        return 2;
    }
    return at[0] == 0xe2 && at[1] == 0x80 && (at[2] == 0xa8 || at[2] == 0xa9) ? 3 : 0;
}

/* Turns those into spaces, and also tabs and no-break spaces that are not between quotes. */
static void mend_spaces(struct source *source)
{
    char *const text = source->text.data;
    const char *quoted_until = text;
    char *out = text;
    for (const char *at = text; at < text + source->text.length;) {
        if (at >= quoted_until && (*at == '"' || *at == '\'')) {
            const char *closing = at + 1 + strcspn(at + 1, *at == '"' ? "\"\n" : "'\n");
            quoted_until = *closing == *at ? closing + 1 : at;
        }
        size_t bytes = control_bytes((const unsigned char *)at);
        if (bytes == 0 && at >= quoted_until) {
            bytes = *at == '\t' ? 1 : at[0] == '\xc2' && at[1] == '\xa0' ? 2 : 0;
        }
        source->tab_indented |= *at == '\t' && (out == text || out[-1] == '\n');
        *out++ = (char)(bytes > 0 ? ' ' : *at);
        at += bytes > 0 ? bytes : 1;
    }
    source->text.length = (size_t)(out - text);
}

/* Bytes that are not UTF-8, such as Latin-1 in a comment, become U+FFFD. */
static enum adamem_status decode(struct source *source, const char *bytes, size_t length,
                                 struct adamem_error *error)
{
    char *buffer = malloc(ADM_ENCODING_ROOM(length));
    if (buffer == NULL) {
        return adm_no_memory(error);
    }
    memcpy(buffer, bytes, length);
    struct adm_encoding encoding = {0};
    struct adamem_error cause;
    enum adamem_status status = adm_encoding_to_utf8(&encoding, buffer, &length, true, &cause);
    length = adm_encoding_unify_newlines(&encoding, buffer, length);
    adm_text_add_utf8(&source->text, buffer, length, "\xef\xbf\xbd");
    adm_encoding_close(&encoding);
    free(buffer);
    if (status != ADAMEM_OK) {
        return adm_fail(error, status, "%s: %s", source->name, cause.message);
    }
    return source->text.failed ? adm_no_memory(error) : ADAMEM_OK;
}

static enum adamem_status parser_failure(const struct source *source, const yaml_parser_t *parser,
                                         struct adamem_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || parser->problem == NULL) {
        return adm_no_memory(error);
    }
    if (parser->error == YAML_READER_ERROR) {
        size_t line = 1;
        for (size_t at = 0; at < parser->problem_offset && at < source->text.length; at++) {
            line += source->text.data[at] == '\n';
        }
        return adm_fail(error, ADAMEM_INVALID, "%s:%zu: not UTF-8 or UTF-16 text: %s", source->name,
                        line, parser->problem);
    }
    struct adm_text text = adm_text_of_error(error, ADAMEM_INVALID);
    adm_text_add(&text, "%s:%zu: not valid YAML: %s", source->name, parser->problem_mark.line + 1,
                 parser->problem);
    if (parser->context != NULL) {
        adm_text_add(&text, " (%s, from line %zu)", parser->context, parser->context_mark.line + 1);
    }
    if (source->tab_indented) {
        adm_text_add(&text, "; a tab counts as one space, so do not indent with both");
    }
    return ADAMEM_INVALID;
}

/* What the limits count. An entry of a collection may be an empty node, which has no token. */
enum counted { DEPTH, ALIASES, NODES, ENTRIES, COUNTED_KINDS };

static void count_token(int counts[COUNTED_KINDS], yaml_token_type_t type)
{
    switch (type) {
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
        counts[DEPTH]++;
        counts[NODES]++;
        break;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
        counts[DEPTH] -= counts[DEPTH] > 0;
        break;
    case YAML_ANCHOR_TOKEN:
    case YAML_ALIAS_TOKEN:
    case YAML_TAG_TOKEN:
    case YAML_TAG_DIRECTIVE_TOKEN:
        counts[ALIASES]++;
        break;
    default:
        counts[type == YAML_SCALAR_TOKEN ? NODES : ENTRIES]++;
    }
}

/* libyaml's time is quadratic in nesting and in anchors, so count them before it builds a tree. */
static enum adamem_status check_limits(const struct source *source, yaml_parser_t *parser,
                                       struct adamem_error *error)
{
    static const int limits[] = {ADM_YAML_MAX_DEPTH, ADM_YAML_MAX_ALIASES, ADM_YAML_MAX_NODES,
                                 ADM_YAML_MAX_NODES};
    static const char *const nouns[] = {"levels of nesting", "anchors, aliases and tags", "values",
                                        "values"};
    int counts[COUNTED_KINDS] = {0};
    for (yaml_token_t token; yaml_parser_scan(parser, &token);) {
        yaml_token_type_t type = token.type;
        size_t line = token.start_mark.line + 1;
        yaml_token_delete(&token);
        count_token(counts, type);
        for (int kind = 0; kind < COUNTED_KINDS; kind++) {
            if (counts[kind] > limits[kind]) {
                return adm_fail(error, ADAMEM_INVALID, "%s:%zu: more than %d %s", source->name,
                                line, limits[kind], nouns[kind]);
            }
        }
        if (type == YAML_STREAM_END_TOKEN) {
            return ADAMEM_OK;
        }
    }
    return parser_failure(source, parser, error);
}

/* Flattens the first YAML document, and makes sure that no second one follows. */
static enum adamem_status load(const struct source *source, yaml_parser_t *parser,
                               struct adm_document *document, struct adamem_error *error)
{
    enum adamem_status status = ADAMEM_OK;
    for (int number = 1; number <= 2 && status == ADAMEM_OK; number++) {
        yaml_document_t tree;
        if (!yaml_parser_load(parser, &tree)) {
            return parser_failure(source, parser, error);
        }
        if (number == 1) {
            status = adm_yaml_flatten(&tree, document, error);
        } else if (yaml_document_get_root_node(&tree) != NULL) {
            status =
                adm_fail(error, ADAMEM_INVALID, "%s:%zu: a second YAML document; give only one",
                         source->name, tree.start_mark.line + 1);
        }
        yaml_document_delete(&tree);
    }
    return status;
}

enum adamem_status adm_yaml_parse(const char *bytes, size_t length, const char *name,
                                  struct adm_document *document, struct adamem_error *error)
{
    *document = (struct adm_document){.name = name};
    struct source source = {.name = name};
    enum adamem_status status = decode(&source, bytes, length, error);
    if (status == ADAMEM_OK) {
        mend_spaces(&source);
    }
    for (int pass = 1; pass <= 2 && status == ADAMEM_OK; pass++) {
        yaml_parser_t parser;
        if (!yaml_parser_initialize(&parser)) {
            status = adm_no_memory(error);
            break;
        }
        yaml_parser_set_input_string(&parser, (unsigned char *)source.text.data,
                                     source.text.length);
        yaml_parser_set_encoding(&parser, YAML_UTF8_ENCODING);
        status = pass == 1 ? check_limits(&source, &parser, error)
                           : load(&source, &parser, document, error);
        yaml_parser_delete(&parser);
    }
    free(source.text.data);
    return status;
}

enum adamem_status adm_yaml_read(FILE *file, const char *name, struct adm_document *document,
                                 struct adamem_error *error)
{
    *document = (struct adm_document){.name = name};
    char *bytes = malloc(ADM_YAML_MAX_BYTES + 1);
    if (bytes == NULL) {
        return adm_no_memory(error);
    }
    size_t length = fread(bytes, 1, ADM_YAML_MAX_BYTES + 1, file);
    enum adamem_status status;
    if (ferror(file)) {
        status = adm_fail(error, ADAMEM_IO_ERROR, "%s: %s", name, strerror(errno));
    } else if (length > ADM_YAML_MAX_BYTES) {
        status = adm_fail(error, ADAMEM_INVALID, "%s: a configuration file holds at most %d MiB",
                          name, ADM_YAML_MAX_BYTES >> 20);
    } else {
        status = adm_yaml_parse(bytes, length, name, document, error);
    }
    free(bytes);
    return status;
}
