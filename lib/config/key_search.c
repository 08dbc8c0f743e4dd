/* Finding keys by name, and by a name that is nearly right. */
#include "config/keys.h"
#include "support/bits.h"
#include "support/text.h"

#include <string.h>

enum { MAX_COMPARED_BYTES = 64 };

const struct adamem_key_info *adamem_key_info_at(size_t index)
{
    return index < adm_key_count ? &adm_keys[index].info : NULL;
}

const struct adm_key *adm_key_find(const char *name)
{
    for (size_t i = 0; name != NULL && i < adm_key_count; i++) {
        const char *known = adm_keys[i].info.name;
        if (known[0] == name[0] && known[1] == name[1] && strcmp(known, name) == 0) {
            return &adm_keys[i];
        }
    }
    return NULL;
}

static bool is_in_section(const struct adm_key *key, const char *section, size_t length)
{
    return strncmp(key->info.name, section, length) == 0 && key->info.name[length] == '.';
}

bool adm_key_is_section(const char *name)
{
    for (size_t i = 0; i < adm_key_count; i++) {
        if (is_in_section(&adm_keys[i], name, strlen(name))) {
            return true;
        }
    }
    return false;
}

int adm_word_position(const char *words, const char *word)
{
    for (int position = 0; *words != '\0'; position++) {
        size_t length = strcspn(words, ",");
        if (strlen(word) == length && strncmp(words, word, length) == 0) {
            return position;
        }
        words += length + strspn(words + length, ", ");
    }
    return -1;
}

static int folded(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c == '-' ? '_' : c;
}

/* Levenshtein's distance from `typed` to the whole of `name`, ignoring case. */
static size_t edit_distance(const char *typed, const char *name)
{
    size_t length = (size_t)adm_min(strlen(typed), MAX_COMPARED_BYTES);
    size_t row[MAX_COMPARED_BYTES + 1];
    for (size_t i = 0; i <= length; i++) {
        row[i] = i;
    }
    for (; *name != '\0'; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t replaced = diagonal + (folded(typed[i - 1]) != *name);
            diagonal = row[i];
            row[i] = (size_t)adm_min(replaced, adm_min(row[i - 1], row[i]) + 1);
        }
    }
    return row[length];
}

/* A name that lacks only its unit or its section is as good as one slip. */
static size_t distance_to(const char *typed, const struct adm_key *key)
{
    const char *name = key->info.name;
    size_t length = strlen(typed);
    bool shortened = (strncmp(name, typed, length) == 0 && name[length] == '_') ||
                     strcmp(strchr(name, '.') + 1, typed) == 0;
    return shortened ? 1 : edit_distance(typed, name);
}

static const char *nearest_key(const char *typed)
{
    static const char *const file_keys[] = {"extend", "version"};
    for (size_t i = 0; i < ADM_COUNT(file_keys); i++) {
        size_t distance = edit_distance(typed, file_keys[i]);
        if (distance <= 2 && strcmp(typed, file_keys[i]) != 0) {
            return file_keys[i];
        }
    }
    const char *nearest = NULL;
    size_t least = strlen(typed) < 12 ? 3 : 4;
    for (size_t i = 0; i < adm_key_count; i++) {
        size_t distance = distance_to(typed, &adm_keys[i]);
        if (distance < least) {
            nearest = adm_keys[i].info.name;
            least = distance;
        }
    }
    return nearest;
}

/* Lists the keys of the section that `typed` names or, failing that, the sections. */
static void add_alternatives(const char *typed, struct adm_text *text)
{
    size_t length = strcspn(typed, ".");
    size_t listed = 0;
    for (size_t i = 0; i < adm_key_count; i++) {
        if (is_in_section(&adm_keys[i], typed, length)) {
            if (listed++ == 0) {
                adm_text_add(text, "the keys of %.*s are", (int)length, typed);
            }
            adm_text_add(text, "%s %s", listed > 1 ? "," : "", adm_keys[i].info.name + length + 1);
        }
    }
    for (size_t i = 0; listed == 0 && i < adm_key_count; i++) {
        const char *name = adm_keys[i].info.name;
        length = strcspn(name, ".");
        if (i == 0 || !is_in_section(&adm_keys[i - 1], name, length)) {
            adm_text_add(text, "%s %.*s", i == 0 ? "the sections are" : ",", (int)length, name);
        }
    }
}

enum adamem_status adm_key_unknown(const char *name, struct adamem_error *error)
{
    struct adm_text text = adm_text_of_error(error, ADAMEM_INVALID);
    adm_text_add(&text, "unknown key ");
    adm_text_add_quoted(&text, name);
    const char *nearest = nearest_key(name);
    if (nearest != NULL) {
        adm_text_add(&text, "; did you mean '%s'?", nearest);
    } else {
        adm_text_add(&text, "; ");
        add_alternatives(name, &text);
    }
    return ADAMEM_INVALID;
}
