/*
 * A build step, not part of the library: `embed_presets OUTPUT.c PRESET.yaml...` writes the presets
 * as C data. A mistake in one of them stops the build.
 */
#include "config/value.h"
#include "config/yaml_reader.h"

#include <stdlib.h>
#include <string.h>

/* "configs/l40.yaml" gives "l40". */
static const char *stem_of(const char *path, int *length)
{
    const char *slash = strrchr(path, '/');
    const char *stem = slash != NULL ? slash + 1 : path;
    *length = (int)strcspn(stem, ".");
    return stem;
}

static bool is_among(const char *name, char *const *paths, int count)
{
    for (int i = 0; i < count; i++) {
        int length = 0;
        const char *stem = stem_of(paths[i], &length);
        if (strlen(name) == (size_t)length && strncmp(name, stem, (size_t)length) == 0) {
            return true;
        }
    }
    return false;
}

static const char *first_missing_key(const struct adm_document *preset)
{
    for (size_t key = 0; key < adm_key_count; key++) {
        bool found = false;
        for (size_t i = 0; i < preset->count; i++) {
            found |= preset->assignments[i].key == adm_keys[key].info.name;
        }
        if (!found) {
            return adm_keys[key].info.name;
        }
    }
    return NULL;
}

static enum adamem_status write_assignment(FILE *out, const char *path,
                                           const struct adm_assignment *assignment,
                                           struct adamem_error *error)
{
    char *value = NULL;
    enum adamem_status status =
        adm_value_accept(adm_key_find(assignment->key), assignment->value, &value, error);
    if (status != ADAMEM_OK) {
        return adm_fail(error, status, "%s:%u: %s", path, (unsigned)assignment->line,
                        error->message);
    }
    /* Canonical text holds nothing that C would need escaped. */
    (void)fprintf(out, "        {\"%s\", \"%s\", %u},\n", assignment->key, value,
                  (unsigned)assignment->line);
    free(value);
    return ADAMEM_OK;
}

static enum adamem_status write_preset(FILE *out, const struct adm_document *preset,
                                       char *const *earlier, int earlier_count,
                                       struct adamem_error *error)
{
    if (earlier_count == 0 && first_missing_key(preset) != NULL) {
        return adm_fail(error, ADAMEM_INVALID, "%s: the default preset must set %s", preset->name,
                        first_missing_key(preset));
    }
    if (preset->extend != NULL && !is_among(preset->extend, earlier, earlier_count)) {
        return adm_fail(error, ADAMEM_INVALID, "%s:%u: a preset extends only an earlier preset",
                        preset->name, (unsigned)preset->extend_line);
    }
    int length = 0;
    const char *stem = stem_of(preset->name, &length);
    (void)fprintf(out, "    {\"%.*s\", ", length, stem);
    (void)fprintf(out, preset->extend != NULL ? "\"%s\"" : "%s",
                  preset->extend != NULL ? preset->extend : "NULL");
    (void)fprintf(out, ", %u, (const struct adm_assignment[]){\n", (unsigned)preset->extend_line);
    enum adamem_status status = ADAMEM_OK;
    for (size_t i = 0; i < preset->count && status == ADAMEM_OK; i++) {
        status = write_assignment(out, preset->name, &preset->assignments[i], error);
    }
    (void)fprintf(out, "        {NULL, NULL, 0}}, %zu},\n", preset->count);
    return status;
}

static enum adamem_status write_presets(FILE *out, char *const *paths, int count,
                                        struct adamem_error *error)
{
    (void)fputs("/* Made by the build from configs/. */\n#include \"config/document.h\"\n\n"
                "const struct adm_document adm_presets[] = {\n",
                out);
    enum adamem_status status = ADAMEM_OK;
    for (int i = 0; i < count && status == ADAMEM_OK; i++) {
        FILE *file = fopen(paths[i], "rb");
        if (file == NULL) {
            return adm_fail(error, ADAMEM_IO_ERROR, "%s: cannot be read", paths[i]);
        }
        struct adm_document preset;
        status = adm_yaml_read(file, paths[i], &preset, error);
        (void)fclose(file);
        if (status == ADAMEM_OK) {
            status = write_preset(out, &preset, paths, i, error);
        }
        adm_yaml_free(&preset);
    }
    (void)fprintf(out, "};\nconst size_t adm_preset_count = %d;\n", count);
    return status;
}

int main(int argc, char **argv)
{
    FILE *out = argc > 2 ? fopen(argv[1], "w") : NULL;
    if (out == NULL) {
        (void)fputs("usage: embed_presets OUTPUT.c PRESET.yaml...\n", stderr);
        return EXIT_FAILURE;
    }
    struct adamem_error error = {.message = "the output cannot be written"};
    bool written = write_presets(out, argv + 2, argc - 2, &error) == ADAMEM_OK && !ferror(out);
    if (fclose(out) != 0 || !written) {
        (void)fprintf(stderr, "%s\n", error.message);
        (void)remove(argv[1]);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
