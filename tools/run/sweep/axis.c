/* Reads the values of one --sweep: lists, ranges and doublings. */
#include "sweep/sweep.h"

#include "support/scan.h"

#include <adamem/config.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_value(struct axis *axis, char *assignment)
{
    axis->assignments = tool_grow(axis->assignments, axis->count, sizeof *axis->assignments);
    axis->assignments[axis->count++] = assignment;
}

/* A whole number, which may be negative or have a binary unit. */
static const char *scan_bound(const char *at, int64_t *value)
{
    uint64_t size = 0;
    const char *rest = adm_scan_size(at, &size);
    *value = (int64_t)adm_min(size, INT64_MAX);
    return rest && size <= INT64_MAX ? rest : adm_scan_int64(at, value);
}

/* Both kinds of range stop one past MAX_POINTS, which is enough for that limit to refuse them. */

/* FIRST..LAST, FIRST..LAST:STEP or FIRST..LAST:xFACTOR */
static bool add_whole_range(struct axis *axis, const char *text)
{
    int64_t first = 0;
    int64_t last = 0;
    int64_t step = 1;
    const char *at = scan_bound(adm_scan_text(scan_bound(text, &first), ".."), &last);
    bool multiplies = at && *at == ':' && (at[1] == 'x' || at[1] == '*');
    at = at && *at == ':' ? scan_bound(at + 1 + multiplies, &step) : at;
    if (!at || *at || step < 1 + multiplies || last < first || (multiplies && first < 1) ||
        last > (multiplies ? INT64_MAX / step : INT64_MAX - step)) {
        return false;
    }
    for (int64_t value = first; value <= last && axis->count <= MAX_POINTS;
         value = multiplies ? value * step : value + step) {
        add_value(axis, tool_format("%s=%" PRId64, axis->name, value));
    }
    return true;
}

/* The same with fractions, where the step must be given. */
static bool add_real_range(struct axis *axis, const char *text)
{
    double first = 0;
    double last = 0;
    double step = 0;
    const char *at =
        adm_scan_text(adm_scan_real(adm_scan_text(adm_scan_real(text, &first), ".."), &last), ":");
    bool multiplies = at && (*at == 'x' || *at == '*');
    at = adm_scan_real(multiplies ? at + 1 : at, &step);
    if (!at || *at || step <= multiplies || last < first || (multiplies && first <= 0)) {
        return false;
    }
    /* Rounding must neither lose the last value nor show in any. */
    double steps = (multiplies ? log(last / first) / log(step) : (last - first) / step) + 1e-9;
    for (int i = 0; i <= steps && axis->count <= MAX_POINTS; i++) {
        double value = multiplies ? first * pow(step, i) : first + i * step;
        add_value(axis, tool_format("%s=%.12g", axis->name,
                                    !multiplies && fabs(value) < 1e-9 * step ? 0 : value));
    }
    return true;
}

static int add_range(struct axis *axis, const char *text)
{
    return add_whole_range(axis, text) || add_real_range(axis, text)
               ? TOOL_DONE
               : tool_usage("--sweep %s: '%s' is not a rising range such as 0..32, 0..32:4, "
                            "0.5..2:0.25 or 1K..1M:x2",
                            axis->name, text);
}

/* Up to the next comma outside brackets, since lists and expressions hold commas too. */
static size_t item_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (text[length] != ',' || depth > 0); length++) {
        depth += (strchr("[(", text[length]) != NULL) - (strchr("])", text[length]) != NULL);
    }
    return length;
}

static int add_item(struct axis *axis, const char *start, size_t length)
{
    const char *first = adm_skip_blanks(start);
    length = adm_trimmed_length(first, length - (size_t)(first - start));
    char *item = tool_need(strndup(first, length));
    int status = TOOL_DONE;
    if (!length) {
        status = tool_usage("--sweep %s: one of the values is empty", axis->name);
    } else if (axis->kind != AXIS_CONFIG && strstr(item, "..")) {
        status = add_range(axis, item);
    } else {
        add_value(axis, tool_format("%s=%s", axis->name, item));
    }
    free(item);
    return status;
}

/* A description may have a parameter of the same name, whose values are no configurations. */
static bool lists_configs(const char *name, const char *values)
{
    struct adamem_config *config = NULL;
    char *first = tool_need(strndup(values, item_length(values)));
    bool does = (strcmp(name, "config") == 0 || strcmp(name, "preset") == 0) &&
                (adm_is_letter(*first) || adamem_config_load(first, &config, NULL) == ADAMEM_OK);
    adamem_config_destroy(config);
    free(first);
    return does;
}

int axis_read(struct axis *axis, const char *text, const struct adamem_config *config)
{
    size_t length = strcspn(text, "=");
    axis->name = tool_need(strndup(text, length));
    axis->kind = adamem_config_get(config, axis->name)          ? AXIS_KEY
                 : lists_configs(axis->name, text + length + 1) ? AXIS_CONFIG
                                                                : AXIS_PARAMETER;
    for (text += length; *text; text += length) {
        length = item_length(++text);
        if (add_item(axis, text, length) != TOOL_DONE) {
            return TOOL_USAGE;
        }
    }
    return TOOL_DONE;
}

void axis_free(struct axis *axis)
{
    for (size_t i = 0; i < axis->count; i++) {
        free(axis->assignments[i]);
    }
    free(axis->assignments);
    free(axis->name);
}
