/* Names are compared as C++ writes them, but for blanks and the suffixes of numbers. */
#include "input/sass/listing/names.h"

#include "support/scan.h"

/* The demangler needs time and stack in proportion to a name's length, or worse. */
#define MAX_MANGLED_LENGTH 4096
#define MAX_SHOWN_LENGTH 120

#if ADM_HAVE_DEMANGLER
/* From the C++ runtime library, which has no header for C. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);
#define demangle_by_library(mangled) __cxa_demangle(mangled, NULL, NULL, NULL)
#else
#define demangle_by_library(mangled) NULL
#endif

/* How well a name fits; the best fit wins. */
enum fit { FIT_NONE, FIT_PART, FIT_WHOLE, FIT_MANGLED };

/* With its parameters, but not the "void" that a template's result is. */
static char *demangle(const char *mangled)
{
    bool is_mangled = strncmp(mangled, "_Z", 2) == 0 && strlen(mangled) <= MAX_MANGLED_LENGTH;
    char *name = is_mangled ? demangle_by_library(mangled) : NULL;
    const char *rest = name ? adm_scan_text(name, "void ") : NULL;
    if (rest) {
        memmove(name, rest, strlen(rest) + 1);
    }
    return name ? name : adm_text_copy(mangled);
}

/* The length of a name without the parameters at its end. */
static size_t plain_length(const char *name)
{
    size_t length = strlen(name);
    if (length == 0 || name[length - 1] != ')') {
        return length;
    }
    int depth = 0;
    do {
        length--;
        depth += (name[length] == ')') - (name[length] == '(');
    } while (length > 0 && depth > 0);
    return length;
}

char *adm_plain_name(const char *mangled)
{
    char *name = demangle(mangled);
    if (name) {
        name[plain_length(name)] = '\0';
    }
    return name;
}

/* Passes over what is only spelling: blanks, the "ul" of "128ul", and the type of "(order)1". */
static const char *skip_spelling(const char *start, const char *at)
{
    const char *number = at;
    while (number > start && adm_is_digit(number[-1])) {
        number--;
    }
    if (number < at && number > start && strchr("<, -)", number[-1])) {
        at += strspn(at, "ul");
    }
    at = adm_skip_blanks(at);
    const char *close = *at == '(' ? strchr(at, ')') : NULL;
    return close && (adm_is_digit(close[1]) || close[1] == '-') ? close + 1 : at;
}

/* The place in `name` after `wanted`, if it starts with that. */
static const char *after_prefix(const char *name, const char *wanted)
{
    const char *at = name;
    for (const char *next = wanted; *(next = skip_spelling(wanted, next)); next++, at++) {
        at = skip_spelling(name, at);
        if (*next == '>' && *at == ',' && adm_at_line_end(next + 1)) {
            return "<"; /* the rest of the template's arguments are left open */
        }
        if (*at != *next) {
            return NULL;
        }
    }
    return at;
}

static enum fit fit_of(const char *name, const char *wanted)
{
    int depth = 0;
    for (const char *at = name; *at; at++) {
        bool starts_part = at == name || (depth == 0 && at[-1] == ':');
        const char *rest = starts_part ? after_prefix(at, wanted) : NULL;
        if (rest && (*rest == '\0' || *rest == '(' || *rest == '<')) {
            return at == name && *rest != '<' ? FIT_WHOLE : FIT_PART;
        }
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return FIT_NONE;
}

struct search {
    uint32_t ordinal; /* of the one that is wanted among several, or 0 */
    enum fit best;
    size_t count;
    struct adm_text candidates; /* those that fit best */
    const struct adm_label *found;
};

static bool consider(struct search *search, const struct adm_label *label, const char *wanted)
{
    char *name = demangle(label->name);
    if (!name) {
        return false;
    }
    bool is_literal = strcmp(label->name, wanted) == 0;
    enum fit fit = is_literal ? FIT_MANGLED : fit_of(name, wanted);
    if (fit > search->best) {
        search->best = fit;
        search->count = search->candidates.length = 0;
        search->found = NULL;
    }
    if (fit == search->best) {
        /* Only overloads differ in nothing but their parameters. */
        size_t length = fit == FIT_WHOLE ? strlen(name) : plain_length(name);
        adm_text_add(&search->candidates, "%s%.*s%s", search->count++ ? "; " : "",
                     (int)adm_min(length, MAX_SHOWN_LENGTH), name,
                     length > MAX_SHOWN_LENGTH ? "..." : "");
        search->found =
            search->ordinal == 0 || search->count == search->ordinal ? label : search->found;
    }
    free(name);
    return true;
}

static enum adamem_status find(const struct adm_listing *listing, const char *name,
                               uint32_t ordinal, bool is_kernel, const struct adm_label **found,
                               struct adamem_error *error)
{
    char candidates[sizeof error->message] = "none";
    struct search search = {.ordinal = ordinal,
                            .candidates = {candidates, sizeof candidates, .fixed = true}};
    for (const struct adm_label *label = listing->labels; label; label = label->next) {
        bool is_candidate = is_kernel ? label->is_kernel : label->is_variable && label->section;
        if (is_candidate && !consider(&search, label, name)) {
            return adm_no_memory(error);
        }
    }
    const char *what = is_kernel ? "kernel" : "variable";
    if (search.best == FIT_NONE) {
        return is_kernel ? adm_fail(error, ADAMEM_INVALID, "%s has no kernel '%.100s'; it has: %s",
                                    listing->name, name, candidates)
                         : ADAMEM_END;
    }
    if (!search.found || (search.count > 1 && ordinal == 0)) {
        return adm_fail(
            error, ADAMEM_INVALID,
            "'%.100s' fits %zu %ss; name one of them, or number it as in \"%.100s#1\": %s", name,
            search.count, what, name, candidates);
    }
    *found = search.found;
    return ADAMEM_OK;
}

enum adamem_status adm_listing_find(const struct adm_listing *listing, const char *name,
                                    bool is_kernel, const struct adm_label **found,
                                    struct adamem_error *error)
{
    uint32_t ordinal = 0;
    const char *mark = strrchr(name, '#');
    bool is_numbered = mark && adm_at_line_end(adm_scan_count(mark + 1, &ordinal));
    char *bare =
        adm_text_format("%.*s", (int)(is_numbered ? (size_t)(mark - name) : strlen(name)), name);
    enum adamem_status status =
        bare ? find(listing, bare, is_numbered ? ordinal : 0, is_kernel, found, error)
             : adm_no_memory(error);
    free(bare);
    return status;
}
