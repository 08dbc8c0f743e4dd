/*
 * usage REPORT COMMAND...: runs the command, and writes its CPU seconds and peak KiB to REPORT.
 *
 * A child's peak memory starts from that of the process that forked it, so a script cannot
 * measure a small program itself; and time(1) rounds to 10 ms, more than a start-up takes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_USAGE = 2, EXIT_NOT_RUN = 127 };

#ifdef __APPLE__
enum { MAXRSS_PER_KIB = 1024 };
#else
enum { MAXRSS_PER_KIB = 1 };
#endif

static double seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static int write_report(const char *path, const struct rusage *usage)
{
    FILE *report = fopen(path, "w");
    if (report == NULL) {
        return -1;
    }
    int written = fprintf(report, "%.6f %ld\n", seconds(usage->ru_utime) + seconds(usage->ru_stime),
                          usage->ru_maxrss / MAXRSS_PER_KIB);
    return fclose(report) == 0 && written > 0 ? 0 : -1;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        (void)fputs("usage: usage REPORT COMMAND...\n", stderr);
        return EXIT_USAGE;
    }
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(EXIT_NOT_RUN);
    }
    int status = 0;
    struct rusage usage;
    if (child < 0 || waitpid(child, &status, 0) < 0 || getrusage(RUSAGE_CHILDREN, &usage) != 0 ||
        write_report(argv[1], &usage) != 0) {
        perror("usage");
        return EXIT_FAILURE;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}
