/* A program gets a process group of its own, so that one signal reaches all its children. */
#include "compile/process.h"

#include "cli/progress.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOK_MS 5

extern char **environ;

char *scratch_folder_make(struct adamem_error *error)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *folder = tool_format("%s/adamem-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        adm_set_error(error, ADAMEM_IO_ERROR, "cannot make a folder in %s: %s", parent,
                      strerror(errno));
        free(folder);
        return NULL;
    }
    return folder;
}

void scratch_folder_remove(char *folder)
{
    DIR *entries = opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));) {
        unlinkat(dirfd(entries), entry->d_name, 0);
    }
    if (entries) {
        closedir(entries);
    }
    rmdir(folder);
    free(folder);
}

/* This process's own, with one more setting that replaces any of its name. */
static char **environment_with(char *setting)
{
    size_t count = 0, kept = 0;
    while (environ[count]) {
        count++;
    }
    char **environment = tool_allocate(count + 2, sizeof *environment);
    for (size_t i = 0; i < count; i++) {
        if (strncmp(environ[i], setting, strcspn(setting, "=") + 1) != 0) {
            environment[kept++] = environ[i];
        }
    }
    environment[kept] = setting;
    return environment;
}

static int start(const struct process *process, pid_t *child)
{
    const int flags = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, process->output, flags, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, process->messages, flags, 0600);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    char *setting = tool_format("TMPDIR=%s", process->folder);
    char **environment = environment_with(setting);
    int cause = posix_spawnp(child, process->arguments[0], &files, &attributes,
                             (char *const *)process->arguments, environment);
    free(environment);
    free(setting);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

int process_run(const struct process *process, int *ending)
{
    pid_t child = 0, ended = 0;
    int cause = start(process, &child);
    while (cause == 0 && (ended = waitpid(child, ending, WNOHANG)) == 0) {
        if (interrupt_signal()) {
            kill(-child, SIGKILL);
        }
        poll(NULL, 0, LOOK_MS);
    }
    return ended < 0 ? errno : cause;
}
