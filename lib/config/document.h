/* A configuration file, flattened to dotted keys. The presets are documents made by the build. */
#ifndef ADM_DOCUMENT_H
#define ADM_DOCUMENT_H

#include "support/arena.h"

#include <adamem/adamem.h>

enum { ADM_CONFIG_VERSION = 1 };

struct adm_assignment {
    const char *key;
    const char *value;
    uint32_t line;
};

struct adm_document {
    const char *name;
    const char *extend; /* NULL for none */
    uint32_t extend_line;
    const struct adm_assignment *assignments;
    size_t count;
    struct adm_arena memory; /* holds all of the above but the name, unless it is a preset */
};

/* The first is the default, and sets every key. */
extern const struct adm_document adm_presets[];
extern const size_t adm_preset_count;

#endif
