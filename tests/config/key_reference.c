/*
 * The list of keys that ends docs/configuration.md. `key_reference PAGE` fails if it is out of
 * date, and `key_reference PAGE --write` brings it up to date.
 */
#include "config/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 1 << 17 };

static const char marker[] =
    "<!-- From here on, `ninja -C build key-reference` writes this page. -->\n";

static void add_reference(struct adm_text *text)
{
    for (size_t i = 0; i < adm_key_count; i++) {
        const struct adamem_key_info *key = &adm_keys[i].info;
        size_t dot = strcspn(key->name, ".");
        if (i == 0 || strncmp(key->name, adm_keys[i - 1].info.name, dot + 1) != 0) {
            adm_text_add(text,
                         "\n### %.*s\n\n| Key | Meaning | Unit | Allowed |\n|---|---|---|---|\n",
                         (int)dot, key->name);
        }
        adm_text_add(text, "| `%s` | %s | %s | ", key->name, key->meaning, key->unit);
        adm_value_describe(&adm_keys[i], text);
        adm_text_add(text, " |\n");
    }
}

static int fail(const char *path, const char *cause)
{
    (void)fprintf(stderr, "%s: %s\n", path, cause);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static char page[PAGE_BYTES];
    static char fresh[PAGE_BYTES];
    FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
    if (file == NULL) {
        return fail("usage", "key_reference PAGE [--write]");
    }
    page[fread(page, 1, sizeof page - 1, file)] = '\0';
    (void)fclose(file);
    const char *start = strstr(page, marker);
    if (start == NULL) {
        return fail(argv[1], "the marker before the list of keys is missing");
    }
    struct adm_text text = adm_text_over(fresh, sizeof fresh);
    adm_text_add(&text, "%.*s%s", (int)(start - page), page, marker);
    add_reference(&text);
    if (text.length >= sizeof fresh) {
        return fail(argv[1], "too long");
    }
    if (strcmp(page, fresh) == 0) {
        return EXIT_SUCCESS;
    }
    if (argc == 2) {
        return fail(argv[1], "out of date; run `ninja -C build key-reference`");
    }
    file = fopen(argv[1], "wb");
    bool written = file != NULL && fputs(fresh, file) >= 0;
    return file != NULL && fclose(file) == 0 && written ? EXIT_SUCCESS
                                                        : fail(argv[1], "cannot be written");
}
