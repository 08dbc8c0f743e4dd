/* The person at the terminal: Ctrl-C, and a line that shows progress and the time left. */
#ifndef RUN_PROGRESS_H
#define RUN_PROGRESS_H

#include <stdbool.h>
#include <sys/types.h>

/* The longest that a wait may go without looking for a signal or refreshing the line. */
#define WAKE_MS 200

/* From now on SIGINT, SIGTERM and SIGHUP only ask the run to stop. */
void interrupt_catch(void);
/* From now on, the end of this process's parent counts as SIGHUP. */
void interrupt_follow(pid_t parent);
/* The signal that asked, or 0. */
int interrupt_signal(void);
/* 128 plus that signal, as shells report it, or else `status`. */
int interrupt_exit_status(int status);

struct progress {
    bool enabled;
    bool shown;
    const char *hint; /* shown while minutes are left; or NULL */
    double start_s;
    double next_s;
};

/* It stays off unless standard error is a terminal. */
void progress_start(struct progress *progress, bool wanted);
/* Whether it is time to call progress_show(). */
bool progress_due(const struct progress *progress);
/* `share` is negative where it is not known. */
void progress_show(struct progress *progress, double share, const char *detail);
/* Call it before anything else is printed. */
void progress_clear(struct progress *progress);

#endif
