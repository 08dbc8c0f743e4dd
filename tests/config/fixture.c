#include "fixture.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[4096];

struct adamem_config *configured(const char *overrides)
{
    struct adamem_config *config = NULL;
    struct adamem_error error;
    assert_ok(adamem_config_create(NULL, &config, &error), error);
    char key[64];
    char value[256];
    int used = 0;
    for (; sscanf(overrides, " %63[^=]=%255s%n", key, value, &used) == 2; overrides += used) {
        assert_ok(adamem_config_set(config, key, value, &error), error);
    }
    ck_assert_str_eq(overrides, "");
    return config;
}

char *printed(const struct adamem_config *config)
{
    size_t length = adamem_config_print(config, NULL, 0);
    char *text = malloc(length + 1);
    ck_assert_uint_eq(adamem_config_print(config, text, length + 1), length);
    return text;
}

void enter_folder(void)
{
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/adamem-XXXXXX", parent != NULL ? parent : "/tmp");
    ck_assert_ptr_nonnull(mkdtemp(folder));
    ck_assert_int_eq(chdir(folder), 0);
}

void leave_folder(void)
{
    DIR *listing = opendir(".");
    for (struct dirent *entry; listing != NULL && (entry = readdir(listing)) != NULL;) {
        (void)unlink(entry->d_name);
    }
    ck_assert(listing != NULL && closedir(listing) == 0);
    ck_assert(chdir("..") == 0 && rmdir(strrchr(folder, '/') + 1) == 0);
}

void write_bytes(const char *path, const void *bytes, size_t length)
{
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
    ck_assert_int_eq(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}
