/* Runs another program, without a shell, in a scratch folder that is removed afterwards. */
#ifndef RUN_PROCESS_H
#define RUN_PROCESS_H

#include "tool.h"

/* A new folder in TMPDIR, for scratch_folder_remove(). NULL after filling `error`. */
char *scratch_folder_make(struct adamem_error *error);
void scratch_folder_remove(char *folder);

struct process {
    const char *const *arguments; /* the first is looked for on the PATH; NULL ends them */
    const char *folder;           /* its TMPDIR */
    const char *output;           /* the file that gets its standard output */
    const char *messages;         /* and its standard error */
};

/*
 * Waits for the program, and gives what waitpid() says of its end. Ctrl-C ends it with all that it
 * has started. Returns 0, or the errno for which it could not be started.
 */
int process_run(const struct process *process, int *ending);

#endif
