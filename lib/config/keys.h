/* The table of configuration keys. Presets, YAML, overrides, printing and the manual follow it. */
#ifndef ADM_KEYS_H
#define ADM_KEYS_H

#include <adamem/config.h>

/* Each type with the field that it fills in `struct adm_settings`. */
enum adm_key_type {
    ADM_KEY_COUNT,  /* uint32_t */
    ADM_KEY_POWER,  /* uint32_t, a power of two */
    ADM_KEY_SEED,   /* uint64_t */
    ADM_KEY_REAL,   /* double */
    ADM_KEY_CHOICE, /* uint32_t: the position of the word in `words` */
    ADM_KEY_NAME,   /* no field: one of `words` or an extension, looked up at validation */
    ADM_KEY_SIZES,  /* struct adm_list: ascending, each at most `most` */
    ADM_KEY_TABLE,  /* struct adm_list: at most `most` numbers */
    ADM_KEY_MASKS,  /* struct adm_list: at most `most` masks */
    ADM_KEY_PAIRS   /* struct adm_list: at most `most` pairs of addresses */
};

struct adm_key {
    struct adamem_key_info info;
    enum adm_key_type type;
    double least;
    double most;
    const char *words; /* "one, two, three" */
    size_t offset;     /* in `struct adm_settings` */
};

extern const struct adm_key adm_keys[];
extern const size_t adm_key_count;

/* NULL if there is none of that name. */
const struct adm_key *adm_key_find(const char *name);
/* Fails with the key that was probably meant. */
enum adamem_status adm_key_unknown(const char *name, struct adamem_error *error);
/* Whether some key starts with `name` and a dot. */
bool adm_key_is_section(const char *name);
/* The position of a word in a list like `words`, or -1. */
int adm_word_position(const char *words, const char *word);

#endif
