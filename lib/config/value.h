/* One key's value: from text to a number or a list and back, the same in every locale. */
#ifndef ADM_VALUE_H
#define ADM_VALUE_H

#include "address/map_desc.h"
#include "config/keys.h"
#include "support/text.h"

enum { ADM_MAX_NAME_BYTES = 63 };

/*
 * Checks `given` against the key, and allocates its canonical spelling, which is also valid YAML.
 * The functions below take only such text.
 */
enum adamem_status adm_value_accept(const struct adm_key *key, const char *given, char **canonical,
                                    struct adamem_error *error);
/* False for a key that holds no single number. */
bool adm_value_number(const struct adm_key *key, const char *text, double *number);
/* Reads up to `capacity` items, and returns how many there are: 0 for a key that is no list. */
size_t adm_value_list(const struct adm_key *key, const char *text, uint64_t *items,
                      size_t capacity);
/* Fills a field of the key's type. The caller frees a list's items. */
enum adamem_status adm_value_store(const struct adm_key *key, const char *text, void *field,
                                   struct adamem_error *error);

bool adm_value_is_list(const struct adm_key *key);
/* Whether an extension may have this name. */
bool adm_value_is_name(const char *name);
/* Says what the key allows: "a whole number from 1 to 1024". */
void adm_value_describe(const struct adm_key *key, struct adm_text *text);

#endif
