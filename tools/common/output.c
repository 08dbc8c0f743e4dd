/* Output files that appear whole or not at all, and scratch files. */

/* For realpath(). */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */

#include "tool_output.h"

#include "support/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int give_up(struct tool_output *output, int cause)
{
    tool_fail("cannot write %s: %s", output->name, strerror(cause));
    tool_output_discard(output);
    return TOOL_FAILED;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static int open_temporary(struct tool_output *output, mode_t mode)
{
    /* A short name of its own, as the target's may already be as long as a name can be. */
    char *temporary =
        tool_format("%.*s.adamem-XXXXXX", adm_folder_length(output->target), output->target);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0) {
        int cause = errno;
        free(temporary);
        return give_up(output, cause);
    }
    output->temporary = temporary;
    fchmod(descriptor, mode);
    output->stream = tool_need(fdopen(descriptor, "w"));
    return TOOL_DONE;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

int tool_output_open(struct tool_output *output, const char *path)
{
    *output = (struct tool_output){.name = path};
    struct stat file;
    bool exists = path && stat(path, &file) == 0;
    if (!path || strcmp(path, "-") == 0 || (exists && is_standard_output(&file))) {
        output->stream = stdout;
        return TOOL_DONE;
    }
    if (!exists) {
        if (errno != ENOENT || !*path) {
            return give_up(output, errno);
        }
        output->target = tool_need(strdup(path));
        return open_temporary(output, new_file_mode());
    }
    if (!S_ISREG(file.st_mode)) {
        output->stream = fopen(path, "w");
        return output->stream ? TOOL_DONE : give_up(output, errno);
    }
    output->target = realpath(path, NULL);
    if (!output->target || access(path, W_OK) != 0) {
        return give_up(output, errno);
    }
    return open_temporary(output, file.st_mode & 0777);
}

int tool_output_commit(struct tool_output *output)
{
    FILE *stream = output->stream;
    output->stream = NULL;
    if (stream == stdout) {
        return TOOL_DONE; /* tool_finish() checks it */
    }
    int cause = tool_flush(stream);
    if (fclose(stream) != 0 || cause) {
        return give_up(output, cause ? cause : errno);
    }
    if (output->temporary && rename(output->temporary, output->target) != 0) {
        return give_up(output, errno);
    }
    free(output->temporary);
    output->temporary = NULL;
    tool_output_discard(output);
    return TOOL_DONE;
}

void tool_output_discard(struct tool_output *output)
{
    if (output->stream && output->stream != stdout) {
        fclose(output->stream);
    }
    if (output->temporary) {
        unlink(output->temporary);
    }
    free(output->temporary);
    free(output->target);
    *output = (struct tool_output){0};
}

FILE *tool_scratch_file(void)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char *path = tool_format("%s/adamem-XXXXXX", folder);
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        tool_fail("cannot make a temporary file in %s: %s", folder, strerror(errno));
    } else {
        unlink(path);
    }
    free(path);
    return descriptor < 0 ? NULL : tool_need(fdopen(descriptor, "w+"));
}
