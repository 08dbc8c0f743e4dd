/* The formats, in the order in which they are listed to users. */
#include "trace/reader.h"

static const struct adm_format *const formats[] = {
    NULL,
};

const struct adm_format *adm_format_at(size_t index)
{
    return index < sizeof formats / sizeof(const struct adm_format *) ? formats[index] : NULL;
}
