/* JSON through jansson, without the cases in which it would drop a value silently. */
#ifndef ADM_JSON_H
#define ADM_JSON_H

#include <jansson.h>
#include <stdint.h>

/* Fifteen digits print 15.4 as typed, and keep every picosecond of 1000 seconds. */
#define ADM_JSON_STYLE (JSON_ENCODE_ANY | JSON_REAL_PRECISION(15))

/* These give NULL without memory. */

/* Bad UTF-8 becomes U+FFFD, and NULL becomes null. Use this, not "s" in json_pack(). */
json_t *adm_json_string(const char *text);
/* "0x...": jansson's integers are signed, and many readers keep only 53 bits. */
json_t *adm_json_address(uint64_t address);
/* An integer, or a real where it is too large for one. */
json_t *adm_json_count(uint64_t count);
/* Null where the value is not finite. */
json_t *adm_json_real(double value);

/*
 * These take over `value`. If it is NULL or memory runs out, they free the container and set it to
 * NULL, so that a whole document needs only one check. `key` may be any bytes.
 */
void adm_json_set(json_t **object, const char *key, json_t *value);
void adm_json_append(json_t **array, json_t *value);

#endif
