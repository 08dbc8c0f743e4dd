#include "simulation/guard.h"

#include "simulation/logs.h"
#include "support/text.h"

#include <adamem/config.h>

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUTS (2 + LOG_KINDS)

static bool same_file(const struct stat *one, const struct stat *other)
{
    return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_file(const struct stat *file, const char *path)
{
    struct stat other;
    return path &&
           (strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &other) : stat(path, &other)) == 0 &&
           same_file(file, &other);
}

/* A file that does not exist yet goes by its folder and its name. */
static bool same_output(const char *one, const char *other)
{
    struct stat files[2];
    const char *paths[] = {one, other};
    const char *names[] = {"", ""};
    for (size_t i = 0; i < 2; i++) {
        if ((strcmp(paths[i], "-") == 0 ? fstat(STDOUT_FILENO, &files[i])
                                        : stat(paths[i], &files[i])) == 0) {
            continue;
        }
        char *folder = tool_format("%.*s.", adm_folder_length(paths[i]), paths[i]);
        names[i] = paths[i] + adm_folder_length(paths[i]);
        int failed = stat(folder, &files[i]);
        free(folder);
        if (failed) {
            return false;
        }
    }
    bool takes_both =
        S_ISCHR(files[0].st_mode) && (strcmp(one, "-") != 0 || strcmp(other, "-") != 0);
    return same_file(&files[0], &files[1]) && strcmp(names[0], names[1]) == 0 && !takes_both;
}

static bool is_read(const struct stat *file, const struct options *options, json_t *files)
{
    bool read = is_file(file, options->config.name);
    for (size_t i = 0; i < options->inputs.count; i++) {
        read |= is_file(file, options->inputs.items[i]);
    }
    for (size_t i = 0; i < options->config.plugin_count; i++) {
        read |= is_file(file, options->config.plugins[i]);
    }
    for (void *at = json_object_iter(files); at; at = json_object_iter_next(files, at)) {
        read |= is_file(file, json_object_iter_key(at));
    }
    return read;
}

static bool opens_with(const char *path, const char *words, size_t within)
{
    char start[4096] = "";
    FILE *file = fopen(path, "r");
    if (file) {
        start[fread(start, 1, adm_min(within, sizeof start - 1), file)] = '\0';
        fclose(file);
    }
    return strstr(start, words) != NULL;
}

/* By its name, so that a file with a mistake in it is safe too. */
static const char *kind_by_name(const char *path)
{
    static const char *const kinds[][2] = {
        {"*.kernel", "a kernel description"},
        {"*.yaml", "a configuration"},
        {"*.yml", "a configuration"},
        {"*.trace", "a trace"},
        {"*.trace.?z", "a trace"},
        {"*.traceg*", "a trace"},
        {"*kernelslist*", "a kernel list"},
        {"*.cu", "a kernel's code"},
        {"*.cuh", "a kernel's code"},
        {"*.ptx", "a kernel's code"},
        {"*.cubin", "a kernel's code"},
        {"*.sass", "a kernel's code"},
        {"*.npy", "an array's contents"},
    };
    for (size_t i = 0; i < ADM_COUNT(kinds); i++) {
        if (fnmatch(kinds[i][0], path + adm_folder_length(path), 0) == 0) {
            return kinds[i][1];
        }
    }
    return opens_with(path, "adamem-kernel", sizeof "adamem-kernel") ? "a kernel description"
                                                                     : NULL;
}

/* What a file plainly is, or NULL. What this tool wrote for the same purpose may be replaced. */
static const char *kind_of(const char *path, bool for_config)
{
    /* A printed configuration explains each key in a comment. */
    if (for_config && opens_with(path, adamem_key_info_at(0)->meaning, SIZE_MAX)) {
        return NULL;
    }
    struct adamem_config *config = NULL;
    struct adamem_input *input = NULL;
    const char *kind = NULL;
    if (adamem_input_open(path, NULL, &input, NULL) == ADAMEM_OK) {
        kind =
            strcmp(adamem_input_format(input), "kernel") == 0 ? "a kernel description" : "a trace";
    } else if (!(kind = kind_by_name(path)) &&
               adamem_config_load(path, &config, NULL) == ADAMEM_OK) {
        kind = "a configuration";
    }
    adamem_input_close(input);
    adamem_config_destroy(config);
    return kind;
}

int guard_outputs(const struct options *options, json_t *files)
{
    const char *outputs[OUTPUTS] = {options->output ? options->output : "-", options->html};
    memcpy(outputs + 2, options->logs, sizeof options->logs);
    for (size_t i = 0; i < OUTPUTS; i++) {
        const char *path = outputs[i];
        for (size_t j = 0; path && j < i; j++) {
            if (outputs[j] && same_output(outputs[j], path)) {
                return tool_usage("two outputs cannot both go to '%s'", path);
            }
        }
        struct stat file;
        if (!path || strcmp(path, "-") == 0 || stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
            continue;
        }
        if (is_read(&file, options, files)) {
            return tool_usage("the output would overwrite '%s', which this run reads", path);
        }
        bool is_old_log = i >= 2 && log_was_written_here(path, (enum log_kind)(i - 2));
        const char *kind =
            file.st_size && !is_old_log ? kind_of(path, options->print_config) : NULL;
        if (kind) {
            return tool_usage("the output would overwrite '%s', which is %s; name another file, or "
                              "delete it first",
                              path, kind);
        }
    }
    return TOOL_DONE;
}
