/* What every Check program shares. It defines add_tests(), and the harness supplies main(). */
#ifndef ADM_TEST_HARNESS_H
#define ADM_TEST_HARNESS_H

#include <check.h>

void add_tests(TCase *tests);

/* Ends the program as skipped, unless ADAMEM_SHARED names the folder of reference material. */
void skip_without_shared(void);
/* A path under ADAMEM_SHARED, or under the source tree; valid until the next call. */
const char *shared_path(const char *relative);
const char *source_path(const char *relative);

#endif
