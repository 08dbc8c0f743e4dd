#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

enum { EXIT_SKIPPED = 77, TIMEOUT_SECONDS = 240 };

void skip_without_shared(void)
{
    const char *folder = getenv("ADAMEM_SHARED");
    if (folder == NULL || *folder == '\0') {
        puts("skipped: ADAMEM_SHARED is not set");
        exit(EXIT_SKIPPED);
    }
}

static const char *path_under(const char *variable, const char *relative)
{
    static char path[4096];
    const char *folder = getenv(variable);
    (void)snprintf(path, sizeof path, "%s/%s", folder != NULL ? folder : ".", relative);
    return path;
}

const char *shared_path(const char *relative)
{
    return path_under("ADAMEM_SHARED", relative);
}

const char *source_path(const char *relative)
{
    return path_under("ADAMEM_SOURCE", relative);
}

int main(int argc, char **argv)
{
    Suite *suite = suite_create(argc > 0 ? argv[0] : "tests");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner);
    int run = srunner_ntests_run(runner);
    srunner_free(runner);
    return failed == 0 && run > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
