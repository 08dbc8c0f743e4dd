/* Error messages, the copying of public structs, and the names of the version and statuses. */
#include "support/error.h"

#include "support/text.h"

#include <string.h>

void adm_set_error(struct adamem_error *error, enum adamem_status status, const char *format, ...)
{
    if (error == NULL) {
        return;
    }
    char message[sizeof error->message];
    struct adm_text text = adm_text_over(message, sizeof message);
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
    memcpy(error->message, message, strlen(message) + 1);
    error->status = status;
}

static size_t declared_size(const void *theirs)
{
    uint32_t size = 0;
    if (theirs != NULL) {
        memcpy(&size, theirs, sizeof size);
    }
    return size;
}

bool adm_struct_in(void *ours, size_t our_size, const void *theirs)
{
    size_t size = declared_size(theirs);
    memset(ours, 0, our_size);
    if (size <= sizeof(uint32_t)) {
        return false;
    }
    memcpy(ours, theirs, size < our_size ? size : our_size);
    uint32_t full = (uint32_t)our_size;
    memcpy(ours, &full, sizeof full);
    return true;
}

void adm_struct_out(void *theirs, const void *ours, size_t our_size)
{
    size_t size = declared_size(theirs);
    size_t skip = sizeof(uint32_t);
    if (size > skip) {
        memset((char *)theirs + skip, 0, size - skip);
        size = size < our_size ? size : our_size;
        memcpy((char *)theirs + skip, (const char *)ours + skip, size - skip);
    }
}

const char *adamem_version(void)
{
    return ADM_VERSION;
}

const char *adamem_status_name(enum adamem_status status)
{
    static const char *const names[] = {"ok",        "end",       "busy",      "invalid",
                                        "no memory", "I/O error", "cancelled", "stuck"};
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "unknown";
}
