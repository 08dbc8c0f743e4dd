/* JSON through jansson, without the cases in which it would drop a value silently. */
#ifndef TOOL_JSON_H
#define TOOL_JSON_H

#include "tool.h"

#include <jansson.h>

/* Bad UTF-8 becomes U+FFFD, and NULL becomes null. Use this, not "s" in json_pack(). */
json_t *tool_json_string(const char *text);
/* "0x...": jansson's integers are signed, and many readers keep only 53 bits. */
json_t *tool_json_address(uint64_t address);
/* An integer, or a real where it is too large for one. */
json_t *tool_json_count(uint64_t count);
/* Null where the value is not finite. */
json_t *tool_json_real(double value);

/* These take over `value`, and exit if it is NULL or memory runs out. `key` may be any bytes. */
void tool_json_set(json_t *object, const char *key, json_t *value);
void tool_json_append(json_t *array, json_t *value);
/* Writes one line. Write errors stay in the stream, for tool_finish() or tool_output_commit(). */
void tool_json_print(FILE *stream, json_t *value);
/* The same without the newline. */
void tool_json_write(FILE *stream, json_t *value);

#endif
