/* Reads a YAML configuration file into a document. Keys are checked here, and values later. */
#ifndef ADM_YAML_READER_H
#define ADM_YAML_READER_H

#include "config/document.h"

#include <stdio.h>

/* `name` is for messages, and must outlive the document. Free the document also after a failure. */
enum adamem_status adm_yaml_read(FILE *file, const char *name, struct adm_document *document,
                                 struct adamem_error *error);
enum adamem_status adm_yaml_parse(const char *bytes, size_t length, const char *name,
                                  struct adm_document *document, struct adamem_error *error);
void adm_yaml_free(struct adm_document *document);

/* The last step of parsing: from libyaml's tree to the document's assignments. */
struct yaml_document_s;
enum adamem_status adm_yaml_flatten(struct yaml_document_s *tree, struct adm_document *document,
                                    struct adamem_error *error);

enum {
    ADM_YAML_MAX_BYTES = 4 << 20,
    ADM_YAML_MAX_NODES = 250000, /* in the file, and again with aliases written out */
    ADM_YAML_MAX_DEPTH = 16,
    ADM_YAML_MAX_ALIASES = 256 /* anchors, aliases and directives together */
};

#endif
