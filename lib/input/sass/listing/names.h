/* Finds kernels and variables by the names that their authors gave them. */
#ifndef ADM_SASS_NAMES_H
#define ADM_SASS_NAMES_H

#include "input/sass/listing/listing.h"

/* "ns::scan<float, 4>", without result and parameters. The caller frees it; NULL without memory. */
char *adm_plain_name(const char *mangled);

/*
 * The one kernel, or else variable, of that name. The name may be mangled, and may leave out the
 * namespaces, the template's arguments or the last of them, and the parameters. "f#2" is the second
 * that fits "f". The message of a failure lists the candidates. ADAMEM_END where no variable fits.
 */
enum adamem_status adm_listing_find(const struct adm_listing *listing, const char *name,
                                    bool is_kernel, const struct adm_label **found,
                                    struct adamem_error *error);

#endif
