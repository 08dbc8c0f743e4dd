/* Configurations from YAML files, each on top of the preset or file that it extends. */
#include "config/config.h"
#include "config/yaml_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CHAINED_FILES = 8 };

static enum adamem_status cannot_open(const char *path, const struct adm_document *from, int cause,
                                      struct adamem_error *error)
{
    enum adamem_status status = cause == ENOMEM ? ADAMEM_NO_MEMORY : ADAMEM_IO_ERROR;
    struct adm_text text = adm_text_of_error(error, status);
    if (from != NULL) {
        adm_text_add(&text, "%s:%u: extend: ", from->name, (unsigned)from->extend_line);
    }
    adm_text_add(&text, "%s: %s", path, strerror(cause));
    if (cause == ENOENT) {
        adm_text_add(&text, "; give a YAML file or one of the presets ");
        adm_preset_list(&text);
    }
    return status;
}

/* `from` is the file whose `extend` gave this name, or NULL where the user gave it. */
static enum adamem_status load(const char *name, const struct adm_document *from, int files_before,
                               struct adamem_config **config, struct adamem_error *error)
{
    if (name == NULL || adm_preset_find(name) != NULL) {
        return adamem_config_create(name, config, error);
    }
    if (from != NULL && files_before == MAX_CHAINED_FILES) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s:%u: extend: more than %d files in a chain, or one that extends itself",
                        from->name, (unsigned)from->extend_line, MAX_CHAINED_FILES);
    }
    /* A relative path starts at the folder of the file that names it. */
    const char *origin = from != NULL && name[0] != '/' ? from->name : "";
    char *path = adm_text_format("%.*s%s", adm_folder_length(origin), origin, name);
    if (path == NULL) {
        return adm_no_memory(error);
    }
    struct adm_document document = {0};
    FILE *file = fopen(path, "rb");
    enum adamem_status status = file != NULL ? adm_yaml_read(file, path, &document, error)
                                             : cannot_open(path, from, errno, error);
    if (file != NULL) {
        (void)fclose(file);
    }
    if (status == ADAMEM_OK) {
        status = load(document.extend, &document, files_before + 1, config, error);
    }
    if (status == ADAMEM_OK) {
        status = adm_config_apply(*config, &document, error);
    }
    adm_yaml_free(&document);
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
    enum adamem_status status = load(name_or_path, NULL, 0, config, error);
    if (status != ADAMEM_OK) {
        adamem_config_destroy(*config);
        *config = NULL;
    }
    return status;
}
