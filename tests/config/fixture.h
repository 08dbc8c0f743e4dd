/* What the configuration tests share. Each helper fails the test if its step fails. */
#ifndef ADM_TEST_CONFIG_FIXTURE_H
#define ADM_TEST_CONFIG_FIXTURE_H

#include "harness.h"

#include <adamem/config.h>
#include <string.h>

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part) != NULL, "'%s' lacks '%s'", text, part)
#define assert_ok(call, error) ck_assert_msg((call) == ADAMEM_OK, "%s", (error).message)

/* The default preset with overrides such as "l1.ways=8 sm.count=1". */
struct adamem_config *configured(const char *overrides);
/* The caller frees it. */
char *printed(const struct adamem_config *config);

/* A fixture: an empty working folder for each test. */
void enter_folder(void);
void leave_folder(void);
void write_bytes(const char *path, const void *bytes, size_t length);
void write_text(const char *path, const char *text);

#endif
