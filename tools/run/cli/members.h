/* Reads the members of a JSON report by path, as in "levels/l2/hit_rate". */
#ifndef RUN_MEMBERS_H
#define RUN_MEMBERS_H

#include "tool_json.h"

/* Where the member is null or missing, these give NULL, NaN, 0, "" and 0. */
json_t *member(const json_t *object, const char *path);
double number_at(const json_t *object, const char *path);
uint64_t count_at(const json_t *object, const char *path);
const char *text_at(const json_t *object, const char *path);
size_t length_at(const json_t *object, const char *path);

/* Of a list in a list. */
double item_number(const json_t *list, size_t row, size_t column);

#endif
