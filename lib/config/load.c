/* Configurations from YAML files, each on top of the preset or file that it extends. */
#include "config/config.h"
#include "config/yaml_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHAINED_FILES = 8 };

/* A name, and the file whose `extend` gave it: NULL for the user's own. */
struct reference {
    const char *name;
    const struct adm_document *from;
    int files_before;
};

static enum adamem_status load(const struct reference *reference, struct adamem_config **config,
                               struct adamem_error *error);

/* A relative path starts at the folder of the file that names it. */
static char *path_of(const struct reference *reference)
{
    const char *origin = reference->from != NULL ? reference->from->name : "";
    const char *slash = strrchr(origin, '/');
    size_t folder = slash != NULL && reference->name[0] != '/' ? (size_t)(slash + 1 - origin) : 0;
    size_t bytes = folder + strlen(reference->name) + 1;
    char *path = malloc(bytes);
    if (path != NULL) {
        (void)snprintf(path, bytes, "%.*s%s", (int)folder, origin, reference->name);
    }
    return path;
}

static enum adamem_status cannot_open(const struct reference *reference, const char *path,
                                      int cause, struct adamem_error *error)
{
    char message[sizeof error->message];
    struct adm_text text = adm_text_over(message, sizeof message);
    if (reference->from != NULL) {
        adm_text_add(&text, "%s:%u: extend: ", reference->from->name,
                     (unsigned)reference->from->extend_line);
    }
    adm_text_add(&text, "%s: %s", path, strerror(cause));
    if (cause == ENOENT) {
        adm_text_add(&text, "; give a YAML file or one of the presets ");
        adm_preset_list(&text);
    }
    return adm_fail(error, cause == ENOMEM ? ADAMEM_NO_MEMORY : ADAMEM_IO_ERROR, "%s", message);
}

static enum adamem_status build(const struct adm_document *document, int files_before,
                                struct adamem_config **config, struct adamem_error *error)
{
    struct reference base = {document->extend, document, files_before + 1};
    enum adamem_status status = load(&base, config, error);
    return status == ADAMEM_OK ? adm_config_apply(*config, document, error) : status;
}

static enum adamem_status load_file(const struct reference *reference, const char *path,
                                    struct adamem_config **config, struct adamem_error *error)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return cannot_open(reference, path, errno, error);
    }
    struct adm_document document;
    enum adamem_status status = adm_yaml_read(file, path, &document, error);
    (void)fclose(file);
    if (status == ADAMEM_OK) {
        status = build(&document, reference->files_before, config, error);
    }
    adm_yaml_free(&document);
    return status;
}

static enum adamem_status load(const struct reference *reference, struct adamem_config **config,
                               struct adamem_error *error)
{
    if (reference->name == NULL || adm_preset_find(reference->name) != NULL) {
        return adamem_config_create(reference->name, config, error);
    }
    if (reference->from != NULL && reference->files_before == MAX_CHAINED_FILES) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s:%u: extend: more than %d files in a chain, or one that extends itself",
                        reference->from->name, (unsigned)reference->from->extend_line,
                        MAX_CHAINED_FILES);
    }
    char *path = path_of(reference);
    if (path == NULL) {
        return adm_no_memory(error);
    }
    enum adamem_status status = load_file(reference, path, config, error);
    free(path);
    return status;
}

enum adamem_status adamem_config_load(const char *name_or_path, struct adamem_config **config,
                                      struct adamem_error *error)
{
    if (config == NULL) {
        return adm_fail(error, ADAMEM_INVALID, "no place for the configuration");
    }
    *config = NULL;
    enum adamem_status status = load(&(struct reference){.name = name_or_path}, config, error);
    if (status != ADAMEM_OK) {
        adamem_config_destroy(*config);
        *config = NULL;
    }
    return status;
}
