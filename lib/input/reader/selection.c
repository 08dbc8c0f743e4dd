/* Matches kernels against a selection such as "2,5-7,*gemm*". */
#include "input/reader/selection.h"

#include "support/error.h"
#include "support/scan.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#define MAX_ITEM_BYTES 4096

struct item {
    bool numeric;
    uint64_t first;
    uint64_t last;
    const char *text;
    size_t length;
};

/* Takes the item at `*rest`, which becomes NULL after the last. */
static struct item take_item(const char **rest)
{
    struct item item = {.text = adm_skip_blanks(*rest)};
    item.length = strcspn(item.text, ",");
    *rest = item.text[item.length] ? item.text + item.length + 1 : NULL;
    item.length = adm_trimmed_length(item.text, item.length);
    const char *at = adm_scan_digits(item.text, &item.first);
    item.last = item.first;
    if (at && *at == '-') {
        const char *after = adm_scan_digits(at + 1, &item.last);
        item.last = after ? item.last : UINT64_MAX;
        at = after ? after : at + 1;
    }
    item.numeric = at == item.text + item.length;
    return item;
}

enum adamem_status adm_selection_check(const char *selection, struct adamem_error *error)
{
    for (const char *rest = selection; rest;) {
        struct item item = take_item(&rest);
        if (item.length == 0 || item.length > MAX_ITEM_BYTES ||
            (item.numeric && item.first > item.last)) {
            return adm_fail(error, ADAMEM_INVALID,
                            "cannot select kernels by \"%.200s\": give numbers, rising ranges or "
                            "names, as in 2,5-7,10-,*gemm*",
                            selection);
        }
    }
    return ADAMEM_OK;
}

/* A plain word matches any part of a name, since C++ mangles the names in traces. */
static bool matches(const struct item *item, const char *name)
{
    char pattern[MAX_ITEM_BYTES + 1];
    (void)snprintf(pattern, sizeof pattern, "%.*s", (int)item->length, item->text);
    return strstr(name, pattern) || fnmatch(pattern, name, 0) == 0;
}

bool adm_selection_picks(const char *selection, uint64_t number, const char *name)
{
    for (const char *rest = selection; rest;) {
        struct item item = take_item(&rest);
        if (item.numeric ? item.first <= number && number <= item.last
                         : !name || matches(&item, name)) {
            return true;
        }
    }
    return !selection;
}
