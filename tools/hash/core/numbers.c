/* Reads lists and ranges. The numbers in them are read by support/scan.h, as in every tool. */
#include "numbers.h"

#include "support/scan.h"

#define SEPARATORS " \t\r\n,[]"

static enum adamem_status refuse(const char *word, struct adamem_error *error)
{
    char shown[41] = "";
    for (size_t i = 0; i + 1 < sizeof shown && word[i] && !strchr(SEPARATORS, word[i]); i++) {
        shown[i] = (char)(word[i] > ' ' && word[i] <= '~' ? word[i] : '?');
    }
    return adm_fail(error, ADAMEM_INVALID,
                    "'%s' is not a 64-bit number such as 4224, 0x1080 or b7^b12", shown);
}

enum adamem_status numbers_read(const char *text, uint64_t *numbers, size_t capacity, size_t *count,
                                struct adamem_error *error)
{
    for (*count = 0; *(text += strspn(text, SEPARATORS)); ++*count) {
        if (*count == capacity) {
            return adm_fail(error, ADAMEM_INVALID, "more than %zu numbers", capacity);
        }
        const char *end = adm_scan_mask(text, &numbers[*count]);
        if (!end || !strchr(SEPARATORS, *end)) {
            return refuse(text, error);
        }
        text = end;
    }
    return ADAMEM_OK;
}

struct range {
    uint64_t first, last;
    uint64_t step; /* 0 doubles */
};

static const char *scan_range(const char *at, struct range *range)
{
    *range = (struct range){0};
    at = adm_scan_size(adm_skip_blanks(at), &range->first);
    range->last = range->first;
    if (adm_scan_text(at, "..")) {
        at = adm_scan_size(adm_scan_text(at, ".."), &range->last);
        if (adm_scan_text(at, "+")) {
            at = adm_scan_size(adm_scan_text(at, "+"), &range->step);
            at = range->step > 0 ? at : NULL;
        }
    }
    return range->first > 0 && range->first <= range->last ? at : NULL;
}

size_t numbers_read_strides(const char *text, uint64_t *strides, size_t capacity)
{
    size_t count = 0;
    for (struct range range; (text = scan_range(text, &range)); text = adm_scan_text(text, ",")) {
        for (bool more = true; more; range.first += range.step ? range.step : range.first) {
            if (count == capacity) {
                return 0;
            }
            strides[count++] = range.first;
            more = range.last - range.first >= (range.step ? range.step : range.first);
        }
        if (adm_at_line_end(text)) {
            return count;
        }
    }
    return 0;
}

/* O'Neill's PCG with the XSH-RR output. */
uint32_t random_draw(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint32_t bits = (uint32_t)((*state >> 18 ^ *state) >> 27);
    const uint32_t turn = (uint32_t)(*state >> 59);
    return bits >> turn | bits << ((32 - turn) & 31);
}

uint32_t config_count(const struct adamem_config *config, const char *key)
{
    double value;
    return adamem_config_number(config, key, &value) == ADAMEM_OK ? (uint32_t)value : 0;
}
