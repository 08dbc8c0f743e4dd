#include "config/yaml_reader.h"

#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

enum { FIRST_READ_BYTES = 1 << 15 };

struct source {
    const char *name;
    unsigned char *bytes;
    size_t length;
    yaml_encoding_t encoding;
    size_t unit_bytes;
    size_t low_byte; /* which byte of a unit holds an ASCII character */
    bool tab_indented;
};

/* A file starts with a byte order mark or an ASCII character, and either gives away UTF-16. */
static void detect_encoding(struct source *source)
{
    const unsigned char *bytes = source->bytes;
    bool long_enough = source->length >= 2;
    bool little = long_enough && (bytes[1] == 0 || (bytes[0] == 0xff && bytes[1] == 0xfe));
    bool big = long_enough && !little && (bytes[0] == 0 || (bytes[0] == 0xfe && bytes[1] == 0xff));
    source->encoding = little ? YAML_UTF16LE_ENCODING
                       : big  ? YAML_UTF16BE_ENCODING
                              : YAML_UTF8_ENCODING;
    source->unit_bytes = little || big ? 2 : 1;
    source->low_byte = big;
    size_t mark = 0;
    if (source->unit_bytes == 2 && bytes[0] >= 0xfe) {
        mark = 2;
    } else if (source->length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0) {
        mark = 3;
    }
    source->bytes += mark;
    source->length -= mark;
}

static bool unit_is(const struct source *source, size_t offset, unsigned char ascii)
{
    return source->bytes[offset + source->low_byte] == ascii &&
           (source->unit_bytes == 1 || source->bytes[offset + 1 - source->low_byte] == 0);
}

/* How many bytes a tab or a no-break space takes here; 0 for any other character. */
static size_t odd_space_bytes(const struct source *source, size_t at)
{
    if (unit_is(source, at, '\t') || (source->unit_bytes == 2 && unit_is(source, at, 0xa0))) {
        return source->unit_bytes;
    }
    bool pair = source->unit_bytes == 1 && at + 2 <= source->length;
    return pair && memcmp(source->bytes + at, "\xc2\xa0", 2) == 0 ? 2 : 0;
}

/*
 * YAML indents only with spaces and takes only Unicode, yet editors write tabs, no-break spaces and
 * Latin-1. The first two become spaces, and comments, where other encodings show, are blanked.
 */
static void forgive_editors(struct source *source)
{
    size_t unit = source->unit_bytes;
    bool in_comment = false;
    bool after_blank = true;
    bool starts_line = true;
    size_t kept = 0;
    size_t at = 0;
    for (; at + unit <= source->length; kept += unit) {
        bool ends_line = unit_is(source, at, '\n') || unit_is(source, at, '\r');
        in_comment = !ends_line && (in_comment || (after_blank && unit_is(source, at, '#')));
        source->tab_indented |= starts_line && unit_is(source, at, '\t');
        size_t odd = odd_space_bytes(source, at);
        memmove(source->bytes + kept, source->bytes + at, unit);
        if (odd > 0 || (in_comment && unit == 1 && source->bytes[kept] >= 0x80)) {
            source->bytes[kept + source->low_byte] = ' ';
        }
        after_blank = ends_line || unit_is(source, kept, ' ');
        starts_line = ends_line;
        at += odd > 0 ? odd : unit;
    }
    source->length -= at - kept;
}

static size_t line_at(const struct source *source, size_t offset)
{
    size_t line = 1;
    for (size_t at = 0; at < offset && at + source->unit_bytes <= source->length;
         at += source->unit_bytes) {
        line += unit_is(source, at, '\n');
    }
    return line;
}

static bool open_parser(const struct source *source, yaml_parser_t *parser)
{
    if (!yaml_parser_initialize(parser)) {
        return false;
    }
    yaml_parser_set_input_string(parser, source->bytes, source->length);
    yaml_parser_set_encoding(parser, source->encoding);
    return true;
}

static enum adamem_status parser_failure(const struct source *source, const yaml_parser_t *parser,
                                         struct adamem_error *error)
{
    if (parser->error == YAML_MEMORY_ERROR || parser->problem == NULL) {
        return adm_no_memory(error);
    }
    if (parser->error == YAML_READER_ERROR) {
        return adm_fail(error, ADAMEM_INVALID, "%s:%zu: not UTF-8 or UTF-16 text: %s", source->name,
                        line_at(source, parser->problem_offset), parser->problem);
    }
    char message[sizeof error->message];
    struct adm_text text = adm_text_over(message, sizeof message);
    adm_text_add(&text, "%s:%zu: not valid YAML: %s", source->name, parser->problem_mark.line + 1,
                 parser->problem);
    if (parser->context != NULL) {
        adm_text_add(&text, " (%s, from line %zu)", parser->context, parser->context_mark.line + 1);
    }
    if (source->tab_indented) {
        adm_text_add(&text, "; a tab counts as one space, so do not indent with both");
    }
    return adm_fail(error, ADAMEM_INVALID, "%s", message);
}

struct tally {
    int nodes;
    int entries; /* each may be an empty node, which has no token */
    int depth;
    int aliases;
};

static void count_token(struct tally *tally, yaml_token_type_t type)
{
    switch (type) {
    case YAML_BLOCK_SEQUENCE_START_TOKEN:
    case YAML_BLOCK_MAPPING_START_TOKEN:
    case YAML_FLOW_SEQUENCE_START_TOKEN:
    case YAML_FLOW_MAPPING_START_TOKEN:
        tally->depth++;
        tally->nodes++;
        break;
    case YAML_BLOCK_END_TOKEN:
    case YAML_FLOW_SEQUENCE_END_TOKEN:
    case YAML_FLOW_MAPPING_END_TOKEN:
        tally->depth -= tally->depth > 0;
        break;
    case YAML_ANCHOR_TOKEN:
    case YAML_ALIAS_TOKEN:
    case YAML_TAG_TOKEN:
    case YAML_TAG_DIRECTIVE_TOKEN:
        tally->aliases++;
        break;
    case YAML_SCALAR_TOKEN:
        tally->nodes++;
        break;
    default:
        tally->entries++;
    }
}

static enum adamem_status check_tally(const struct source *source, const struct tally *tally,
                                      size_t line, struct adamem_error *error)
{
    const char *excess = NULL;
    int limit = 0;
    if (tally->depth > ADM_YAML_MAX_DEPTH) {
        excess = "levels of nesting";
        limit = ADM_YAML_MAX_DEPTH;
    } else if (tally->aliases > ADM_YAML_MAX_ALIASES) {
        excess = "anchors, aliases and tags";
        limit = ADM_YAML_MAX_ALIASES;
    } else if (tally->nodes > ADM_YAML_MAX_NODES || tally->entries > ADM_YAML_MAX_NODES) {
        excess = "values";
        limit = ADM_YAML_MAX_NODES;
    }
    return excess == NULL ? ADAMEM_OK
                          : adm_fail(error, ADAMEM_INVALID, "%s:%zu: more than %d %s", source->name,
                                     line, limit, excess);
}

/* libyaml's time is quadratic in nesting and in anchors, so count them before it builds a tree. */
static enum adamem_status check_limits(const struct source *source, struct adamem_error *error)
{
    yaml_parser_t parser;
    if (!open_parser(source, &parser)) {
        return adm_no_memory(error);
    }
    struct tally tally = {0};
    enum adamem_status status = ADAMEM_OK;
    for (bool more = true; more && status == ADAMEM_OK;) {
        yaml_token_t token;
        if (!yaml_parser_scan(&parser, &token)) {
            status = parser_failure(source, &parser, error);
            break;
        }
        more = token.type != YAML_STREAM_END_TOKEN;
        count_token(&tally, token.type);
        status = check_tally(source, &tally, token.start_mark.line + 1, error);
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return status;
}

static enum adamem_status expect_end(const struct source *source, yaml_parser_t *parser,
                                     struct adamem_error *error)
{
    yaml_document_t tree;
    if (!yaml_parser_load(parser, &tree)) {
        return parser_failure(source, parser, error);
    }
    const yaml_node_t *root = yaml_document_get_root_node(&tree);
    enum adamem_status status = ADAMEM_OK;
    if (root != NULL) {
        status = adm_fail(error, ADAMEM_INVALID, "%s:%zu: a second YAML document; give only one",
                          source->name, tree.start_mark.line + 1);
    }
    yaml_document_delete(&tree);
    return status;
}

enum adamem_status adm_yaml_parse(unsigned char *bytes, size_t length, const char *name,
                                  struct adm_document *document, struct adamem_error *error)
{
    *document = (struct adm_document){.name = name};
    struct source source = {.name = name, .bytes = bytes, .length = length};
    detect_encoding(&source);
    forgive_editors(&source);
    enum adamem_status status = check_limits(&source, error);
    if (status != ADAMEM_OK) {
        return status;
    }
    yaml_parser_t parser;
    if (!open_parser(&source, &parser)) {
        return adm_no_memory(error);
    }
    yaml_document_t tree;
    if (yaml_parser_load(&parser, &tree)) {
        status = adm_yaml_flatten(&tree, document, error);
        yaml_document_delete(&tree);
    } else {
        status = parser_failure(&source, &parser, error);
    }
    if (status == ADAMEM_OK) {
        status = expect_end(&source, &parser, error);
    }
    yaml_parser_delete(&parser);
    return status;
}

/* Reads until the end or just past the limit. The file may be a pipe, whose size is unknown. */
static bool read_bytes(FILE *file, unsigned char **bytes, size_t *length)
{
    size_t capacity = FIRST_READ_BYTES;
    for (;; capacity *= 2) {
        unsigned char *larger = realloc(*bytes, capacity + 1);
        if (larger == NULL) {
            return false;
        }
        *bytes = larger;
        *length += fread(larger + *length, 1, capacity + 1 - *length, file);
        if (*length <= capacity || *length > ADM_YAML_MAX_BYTES) {
            return true;
        }
    }
}

enum adamem_status adm_yaml_read(FILE *file, const char *name, struct adm_document *document,
                                 struct adamem_error *error)
{
    *document = (struct adm_document){.name = name};
    unsigned char *bytes = NULL;
    size_t length = 0;
    enum adamem_status status = ADAMEM_OK;
    if (!read_bytes(file, &bytes, &length)) {
        status = adm_no_memory(error);
    } else if (ferror(file)) {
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
