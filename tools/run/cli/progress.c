/* Catches the signals that ask a run to stop, and draws the progress line. */
#include "cli/progress.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define QUIET_START_S 0.5
#define REFRESH_S 0.2
#define LONG_RUN_S 120
#define SIGNAL_EXIT_BASE 128
#define ERASE_LINE "\r\033[K"

static volatile sig_atomic_t caught_signal;
static pid_t followed_parent;

static void on_signal(int number)
{
    /*
     * Pressing Ctrl-C again ends a run that is too slow to stop. Wrappers such as timeout(1) send
     * a signal twice in a row, so the second one only starts a short fuse.
     */
    if (caught_signal) {
        alarm(2);
    }
    caught_signal = number;
}

void interrupt_catch(void)
{
    /* A write that waits for a slow reader must go on, or the partial report would be torn. */
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    struct sigaction hangup;
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) { /* nohup */
        sigaction(SIGHUP, &action, NULL);
    }
}

void interrupt_follow(pid_t parent)
{
    followed_parent = parent;
}

int interrupt_signal(void)
{
    return followed_parent && getppid() != followed_parent ? SIGHUP : caught_signal;
}

int interrupt_exit_status(int status)
{
    return caught_signal ? SIGNAL_EXIT_BASE + caught_signal : status;
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_start(struct progress *progress, bool wanted)
{
    *progress = (struct progress){.enabled = wanted && isatty(STDERR_FILENO), .start_s = now_s()};
    progress->next_s = progress->start_s + QUIET_START_S;
}

bool progress_due(const struct progress *progress)
{
    return progress->enabled && now_s() >= progress->next_s;
}

static void print_duration(double seconds, const char *what)
{
    unsigned long whole = (unsigned long)(seconds + 0.5);
    if (whole >= 3600) {
        fprintf(stderr, ", %lu h %lu min %s", whole / 3600, whole / 60 % 60, what);
    } else if (whole >= 60) {
        fprintf(stderr, ", %lu min %lu s %s", whole / 60, whole % 60, what);
    } else {
        fprintf(stderr, ", %lu s %s", whole, what);
    }
}

void progress_show(struct progress *progress, double share, const char *detail)
{
    double spent_s = now_s() - progress->start_s;
    progress->next_s = progress->start_s + spent_s + REFRESH_S;
    progress->shown = true;
    fprintf(stderr, ERASE_LINE "%s", detail);
    double shown_s = share > 1e-6 ? spent_s * fmax(1 - share, 0) / share : spent_s;
    if (share > 1e-6) {
        fprintf(stderr, ", %.0f %% done", 100 * share);
    }
    print_duration(shown_s, share > 1e-6 ? "left" : "so far");
    fputs(progress->hint && shown_s >= LONG_RUN_S ? progress->hint : "", stderr);
    fflush(stderr);
}

void progress_clear(struct progress *progress)
{
    if (progress->shown) {
        fputs(ERASE_LINE, stderr);
        fflush(stderr);
        progress->shown = false;
    }
}
