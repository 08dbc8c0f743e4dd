/* The words, numbers and "key=value" options of the native format. */
#ifndef ADM_NATIVE_WORDS_H
#define ADM_NATIVE_WORDS_H

#include "input/native/statement.h"

/* A line that is being parsed. */
struct adm_words {
    const struct adm_stream *stream;
    const adm_arrays *arrays;
    const char *at; /* at a word or at the end, never at a blank */
    struct adamem_error *error;
};

/* Fails with "expected `what`, not ...". */
enum adamem_status adm_words_expected(const struct adm_words *words, const char *what);
/* Moves on to `after` if a word ends there; otherwise (also for NULL) `what` was expected. */
enum adamem_status adm_words_accept(struct adm_words *words, const char *after, const char *what);
/* Each of these takes the text only if it is there: a whole word, or "key=". */
bool adm_words_take(struct adm_words *words, const char *word);
bool adm_words_take_key(struct adm_words *words, const char *key);

/* A number up to `most`, in decimal or with 0x in hex. */
enum adamem_status adm_words_number(struct adm_words *words, uint64_t least, uint64_t most,
                                    uint64_t *value);
/* One of the words of a list that ends in NULL. */
enum adamem_status adm_words_choice(struct adm_words *words, const char *const *choices,
                                    const char *what, unsigned *chosen);
enum adamem_status adm_words_space(struct adm_words *words, enum adamem_space *space);

/* These follow the rules of "support/scan.h". */
const char *adm_native_name(const char *at);
const char *adm_native_register(const char *at, uint64_t *number);

/* Parses an instruction, which any line is that starts with no other keyword. */
enum adamem_status adm_native_instruction(struct adm_words *words, struct adm_statement *statement);

#endif
