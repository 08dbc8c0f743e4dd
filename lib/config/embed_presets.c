/*
 * A build step, not part of the library: `embed_presets OUTPUT.c PRESET.yaml...` writes the presets
 * as C data. A mistake in one of them stops the build.
 */
#include "config/value.h"
#include "config/yaml_reader.h"

#include <stdlib.h>
#include <string.h>

/* The length of "l40" in "l40.yaml", and in `name` its start in "configs/l40.yaml". */
static int name_of(const char *path, const char **name)
{
    *name = path + adm_folder_length(path);
    return (int)strcspn(*name, ".");
}

/* The default preset, which is the first, sets every key. The others extend an earlier one. */
static enum adamem_status check(const struct adm_document *preset, char *const *earlier,
                                int earlier_count, struct adamem_error *error)
{
    for (size_t key = 0; earlier_count == 0 && key < adm_key_count; key++) {
        bool found = false;
        for (size_t i = 0; i < preset->count; i++) {
            found |= preset->assignments[i].key == adm_keys[key].info.name;
        }
        if (!found) {
            return adm_fail(error, ADAMEM_INVALID, "%s: the default preset must set %s",
                            preset->name, adm_keys[key].info.name);
        }
    }
    bool has_base = preset->extend == NULL;
    for (int i = 0; i < earlier_count && !has_base; i++) {
        const char *name = NULL;
        size_t length = (size_t)name_of(earlier[i], &name);
        has_base = strlen(preset->extend) == length && strncmp(preset->extend, name, length) == 0;
    }
    return has_base ? ADAMEM_OK
                    : adm_fail(error, ADAMEM_INVALID, "%s:%u: a preset extends only an earlier one",
                               preset->name, (unsigned)preset->extend_line);
}

static enum adamem_status write_preset(FILE *out, const struct adm_document *preset,
                                       struct adamem_error *error)
{
    const char *name = NULL;
    int length = name_of(preset->name, &name);
    (void)fprintf(out, "    {\"%.*s\", ", length, name);
    (void)fprintf(out, preset->extend != NULL ? "\"%s\"" : "%s",
                  preset->extend != NULL ? preset->extend : "NULL");
    (void)fprintf(out, ", %u, (const struct adm_assignment[]){\n", (unsigned)preset->extend_line);
    for (size_t i = 0; i < preset->count; i++) {
        const struct adm_assignment *assignment = &preset->assignments[i];
        unsigned line = assignment->line;
        char *value = NULL;
        if (adm_value_accept(adm_key_find(assignment->key), assignment->value, &value, error)) {
            return adm_fail(error, ADAMEM_INVALID, "%s:%u: %s", preset->name, line, error->message);
        }
        /* Canonical text holds nothing that C would need escaped. */
        (void)fprintf(out, "        {\"%s\", \"%s\", %u},\n", assignment->key, value, line);
        free(value);
    }
    (void)fprintf(out, "        {NULL, NULL, 0}}, .count = %zu},\n", preset->count);
    return ADAMEM_OK;
}

static enum adamem_status write_presets(FILE *out, char *const *paths, int count,
                                        struct adamem_error *error)
{
    (void)fputs("/* Made by the build from configs/. */\n#include \"config/document.h\"\n\n"
                "const struct adm_document adm_presets[] = {\n",
                out);
    for (int i = 0; i < count; i++) {
        FILE *file = fopen(paths[i], "rb");
        if (file == NULL) {
            return adm_fail(error, ADAMEM_IO_ERROR, "%s: cannot be read", paths[i]);
        }
        struct adm_document preset;
        bool failed = adm_yaml_read(file, paths[i], &preset, error) ||
                      check(&preset, paths, i, error) || write_preset(out, &preset, error);
        (void)fclose(file);
        adm_yaml_free(&preset);
        if (failed) {
            return error->status;
        }
    }
    (void)fprintf(out, "};\nconst size_t adm_preset_count = %d;\n", count);
    return ADAMEM_OK;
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
