/* Checks a key's value, spells it in one canonical way, and reads it back. */
#include "config/value.h"

#include "support/bits.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Reads the numbers of "[1, 2]", "1,2", "1 2", "[[1, 2], [3, 4]]" or "{1: 2, 3: 4}". */
struct list_reader {
    const char *at;
    bool pairs;
    bool masks;
    bool broken;
    unsigned depth;
    size_t count;
    size_t inner_start; /* `count` where the inner list opened */
};

static bool take_punctuation(struct list_reader *reader, char mark)
{
    if (mark == '[' || mark == '{') {
        reader->inner_start = reader->count;
        reader->depth++;
        return reader->depth <= (reader->pairs ? 2 : 1) && reader->count % 2 == 0;
    }
    if (mark == ']' || mark == '}') {
        bool whole =
            reader->depth == 1 || (reader->depth == 2 && reader->count == reader->inner_start + 2);
        reader->depth--;
        return whole;
    }
    return mark != ':' || (reader->pairs && reader->count % 2 == 1);
}

static bool next_item(struct list_reader *reader, uint64_t *item)
{
    static const char separators[] = BLANKS "[]{},:";
    for (; !reader->broken && *reader->at != '\0'; reader->at++) {
        if (strchr(separators, *reader->at) == NULL) {
            reader->count++;
            const char *end = (reader->masks ? adm_scan_mask : adm_scan_whole)(reader->at, item);
            reader->broken = end == NULL || strchr(separators, *end) == NULL;
            reader->at = reader->broken ? "" : end;
            return !reader->broken;
        }
        reader->broken = !take_punctuation(reader, *reader->at);
    }
    reader->broken |= reader->depth != 0 || (reader->pairs && reader->count % 2 != 0);
    return false;
}

static void spell_item(const struct adm_key *key, uint64_t item, size_t index,
                       struct adm_text *text)
{
    adm_text_add(text, "%s", index > 0 ? ", " : "");
    if (key->type == ADM_KEY_SIZES || key->type == ADM_KEY_TABLE) {
        adm_text_add(text, "%" PRIu64, item);
    } else if (key->type == ADM_KEY_MASKS) {
        adm_text_add(text, "0x%" PRIx64, item);
    } else {
        adm_text_add(text, index % 2 == 0 ? "[0x%" PRIx64 : "0x%" PRIx64 "]", item);
    }
}

static bool spell_list(const struct adm_key *key, const char *given, struct adm_text *text)
{
    struct list_reader reader = {
        .at = given, .pairs = key->type == ADM_KEY_PAIRS, .masks = key->type == ADM_KEY_MASKS};
    uint64_t most = (uint64_t)key->most;
    uint64_t previous = 0;
    uint64_t item = 0;
    adm_text_add(text, "[");
    while (next_item(&reader, &item)) {
        bool fits = key->type == ADM_KEY_SIZES
                        ? item <= most && (reader.count == 1 || item > previous)
                        : reader.count <= (reader.pairs ? 2 * most : most);
        if (!fits) {
            return false;
        }
        spell_item(key, item, reader.count - 1, text);
        previous = item;
    }
    adm_text_add(text, "]");
    return !reader.broken && (reader.count > 0 || key->type != ADM_KEY_SIZES);
}

static bool in_range(const struct adm_key *key, double value)
{
    return value >= key->least && value <= key->most;
}

static bool spell_whole(const struct adm_key *key, const char *word, struct adm_text *text)
{
    uint64_t value = 0;
    if (!adm_at_line_end(adm_scan_whole(word, &value))) {
        return false;
    }
    adm_text_add(text, "%" PRIu64, value);
    return key->type == ADM_KEY_SEED ||
           (in_range(key, (double)value) &&
            (key->type != ADM_KEY_POWER || adm_is_power_of_two(value)));
}

static bool spell(const struct adm_key *key, const char *given, struct adm_text *text)
{
    if (adm_value_is_list(key)) {
        return spell_list(key, given, text);
    }
    char word[ADM_MAX_NAME_BYTES + 1];
    given += strspn(given, BLANKS);
    size_t length = strcspn(given, BLANKS);
    if (length >= sizeof word || given[length + strspn(given + length, BLANKS)] != '\0') {
        return false;
    }
    memcpy(word, given, length);
    word[length] = '\0';

    if (key->type == ADM_KEY_COUNT || key->type == ADM_KEY_POWER || key->type == ADM_KEY_SEED) {
        return spell_whole(key, word, text);
    }
    adm_text_add(text, "%s", word);
    if (key->type == ADM_KEY_REAL) {
        double real = 0;
        return adm_at_line_end(adm_scan_real(word, &real)) && in_range(key, real);
    }
    return key->type == ADM_KEY_NAME ? adm_value_is_name(word)
                                     : adm_word_position(key->words, word) >= 0;
}

static enum adamem_status refuse(const struct adm_key *key, const char *given,
                                 struct adamem_error *error)
{
    struct adm_text text = adm_text_of_error(error, ADAMEM_INVALID);
    adm_text_add(&text, "%s: ", key->info.name);
    if (given[strspn(given, BLANKS)] == '\0') {
        adm_text_add(&text, "the value is missing");
    } else {
        adm_text_add_quoted(&text, given);
        adm_text_add(&text, " is not allowed");
    }
    adm_text_add(&text, "; give ");
    adm_value_describe(key, &text);
    return ADAMEM_INVALID;
}

enum adamem_status adm_value_accept(const struct adm_key *key, const char *given, char **canonical,
                                    struct adamem_error *error)
{
    struct adm_text text = {0};
    if (!spell(key, given, &text)) {
        free(text.data);
        return refuse(key, given, error);
    }
    *canonical = adm_text_take(&text);
    return *canonical != NULL ? ADAMEM_OK : adm_no_memory(error);
}

bool adm_value_number(const struct adm_key *key, const char *text, double *number)
{
    bool numeric = key->type == ADM_KEY_COUNT || key->type == ADM_KEY_POWER ||
                   key->type == ADM_KEY_SEED || key->type == ADM_KEY_REAL;
    return numeric && adm_scan_real(text, number);
}

size_t adm_value_list(const struct adm_key *key, const char *text, uint64_t *items, size_t capacity)
{
    struct list_reader reader = {.at = text, .pairs = key->type == ADM_KEY_PAIRS};
    uint64_t item = 0;
    while (adm_value_is_list(key) && next_item(&reader, &item)) {
        if (items != NULL && reader.count <= capacity) {
            items[reader.count - 1] = item;
        }
    }
    return reader.count;
}

static enum adamem_status store_list(const struct adm_key *key, const char *text,
                                     struct adm_list *list, struct adamem_error *error)
{
    size_t count = adm_value_list(key, text, NULL, 0);
    uint64_t *items = calloc(count + 1, sizeof *items);
    if (items == NULL) {
        return adm_no_memory(error);
    }
    *list = (struct adm_list){items, adm_value_list(key, text, items, count)};
    return ADAMEM_OK;
}

enum adamem_status adm_value_store(const struct adm_key *key, const char *text, void *field,
                                   struct adamem_error *error)
{
    uint64_t whole = 0;
    switch (key->type) {
    case ADM_KEY_COUNT:
    case ADM_KEY_POWER:
        (void)adm_scan_whole(text, &whole);
        *(uint32_t *)field = (uint32_t)whole;
        return ADAMEM_OK;
    case ADM_KEY_SEED:
        (void)adm_scan_whole(text, field);
        return ADAMEM_OK;
    case ADM_KEY_REAL:
        (void)adm_scan_real(text, field);
        return ADAMEM_OK;
    case ADM_KEY_CHOICE:
        *(uint32_t *)field = (uint32_t)adm_word_position(key->words, text);
        return ADAMEM_OK;
    case ADM_KEY_NAME:
        return ADAMEM_OK;
    default:
        return store_list(key, text, field, error);
    }
}

bool adm_value_is_list(const struct adm_key *key)
{
    return key->type == ADM_KEY_SIZES || key->type == ADM_KEY_TABLE || key->type == ADM_KEY_MASKS ||
           key->type == ADM_KEY_PAIRS;
}

bool adm_value_is_name(const char *name)
{
    size_t length = strspn(name, LETTERS "0123456789_-.");
    return strspn(name, LETTERS "0123456789") > 0 && name[length] == '\0' &&
           length <= ADM_MAX_NAME_BYTES;
}

static void describe_range(const struct adm_key *key, const char *noun, struct adm_text *text)
{
    adm_text_add(text, "%s from ", noun);
    adm_text_add_real(text, key->least);
    adm_text_add(text, " to ");
    adm_text_add_real(text, key->most);
}

void adm_value_describe(const struct adm_key *key, struct adm_text *text)
{
    switch (key->type) {
    case ADM_KEY_COUNT:
        describe_range(key, "a whole number", text);
        break;
    case ADM_KEY_POWER:
        describe_range(key, "a power of two", text);
        break;
    case ADM_KEY_SEED:
        adm_text_add(text, "a whole number of up to 64 bits");
        break;
    case ADM_KEY_REAL:
        describe_range(key, "a number", text);
        break;
    case ADM_KEY_CHOICE:
        adm_text_add(text, "one of %s", key->words);
        break;
    case ADM_KEY_NAME:
        adm_text_add(text, "one of %s, or an extension's name", key->words);
        break;
    case ADM_KEY_SIZES:
        describe_range(key, "an ascending list of whole numbers", text);
        break;
    case ADM_KEY_TABLE:
    case ADM_KEY_MASKS:
        adm_text_add(text, "a list of up to %" PRIu64 " %s", (uint64_t)key->most,
                     key->type == ADM_KEY_MASKS ? "masks like 0x1080 or b7^b12" : "whole numbers");
        break;
    case ADM_KEY_PAIRS:
        adm_text_add(text, "a list of up to %" PRIu64 " pairs [virtual, physical]",
                     (uint64_t)key->most);
        break;
    }
}
