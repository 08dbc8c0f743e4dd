/* Takes the words of a native line one by one, and says what was expected in their place. */
#include "input/native/words.h"

#include "support/bits.h"
#include "support/scan.h"

#include <inttypes.h>
#include <stdio.h>

enum adamem_status adm_words_expected(const struct adm_words *words, const char *what)
{
    if (*words->at == '\0') {
        return adm_stream_fail(words->stream, words->error, "expected %s at the end of the line",
                               what);
    }
    int length = (int)adm_min((uint64_t)(adm_skip_word(words->at) - words->at), 60);
    return adm_stream_fail(words->stream, words->error, "expected %s, not \"%.*s\"", what, length,
                           words->at);
}

enum adamem_status adm_words_accept(struct adm_words *words, const char *after, const char *what)
{
    if (!adm_whole_word(after)) {
        return adm_words_expected(words, what);
    }
    words->at = adm_skip_blanks(after);
    return ADAMEM_OK;
}

static bool move_to(struct adm_words *words, const char *after)
{
    if (after) {
        words->at = adm_skip_blanks(after);
    }
    return after != NULL;
}

bool adm_words_take(struct adm_words *words, const char *word)
{
    return move_to(words, adm_whole_word(adm_scan_text(words->at, word)));
}

bool adm_words_take_key(struct adm_words *words, const char *key)
{
    return move_to(words, adm_scan_text(adm_scan_text(words->at, key), "="));
}

enum adamem_status adm_words_number(struct adm_words *words, uint64_t least, uint64_t most,
                                    uint64_t *value)
{
    const char *after = adm_whole_word(adm_scan_integer(words->at, value));
    if (move_to(words, *value >= least && *value <= most ? after : NULL)) {
        return ADAMEM_OK;
    }
    char what[80];
    (void)snprintf(what, sizeof what, "a number from %" PRIu64 " to %" PRIu64, least, most);
    return adm_words_expected(words, what);
}

enum adamem_status adm_words_choice(struct adm_words *words, const char *const *choices,
                                    const char *what, unsigned *chosen)
{
    for (*chosen = 0; choices[*chosen]; ++*chosen) {
        if (adm_words_take(words, choices[*chosen])) {
            return ADAMEM_OK;
        }
    }
    return adm_words_expected(words, what);
}

enum adamem_status adm_words_space(struct adm_words *words, enum adamem_space *space)
{
    static const char *const names[] = {[ADAMEM_SPACE_GLOBAL] = "global",
                                        [ADAMEM_SPACE_SHARED] = "shared",
                                        [ADAMEM_SPACE_LOCAL] = "local",
                                        NULL};
    unsigned chosen = 0;
    ADM_TRY(adm_words_choice(words, names, "global, shared or local", &chosen));
    *space = (enum adamem_space)chosen;
    return ADAMEM_OK;
}

static bool starts_name(char character)
{
    return character == '_' || adm_is_letter(character);
}

const char *adm_native_name(const char *at)
{
    if (!starts_name(*at)) {
        return NULL;
    }
    while (starts_name(*at) || adm_hex_digit(*at) < 10) {
        at++;
    }
    return at;
}

const char *adm_native_register(const char *at, uint64_t *number)
{
    const char *after = *at == 'r' || *at == 'R' ? adm_scan_digits(at + 1, number) : NULL;
    return after == adm_native_name(at) ? after : NULL;
}
