/*
 * Each point runs in a process of its own. A plugin that crashes or keeps state, or a point that
 * runs out of memory, then affects no other point.
 */
#include "sweep/sweep.h"

#include "cli/cores.h"
#include "cli/progress.h"
#include "support/text.h"
#include "tool_output.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FAILURES_SHOWN 5

struct worker {
    pid_t process;
    uint64_t point;
};

struct sweep {
    struct sweep_plan plan;
    struct journal journal;
    struct tool_output output; /* for a file, open only once every point has run */
    struct progress progress;
    json_t *warnings; /* the first of each kind */
    pid_t process;
    uint32_t threads; /* for each point */
    struct worker *workers;
    struct pollfd *pipes; /* one for each worker */
    size_t running;
    size_t jobs;
    uint64_t resumed;
    uint64_t next_to_start;
    uint64_t next_to_write;
    uint64_t failures;
};

static void run_worker(struct sweep *sweep, uint64_t point, int descriptor)
{
    interrupt_follow(sweep->process);
    /* What a plugin prints must not land among the rows. */
    dup2(STDERR_FILENO, STDOUT_FILENO);
    FILE *stream = tool_need(fdopen(descriptor, "w"));
    tool_json_print(stream, point_run(&sweep->plan, point, sweep->threads));
    fflush(stdout);
    _exit(fclose(stream) == 0 ? TOOL_DONE : TOOL_FAILED);
}

/* False, with errno set, if the system has no room for another. */
static bool start_worker(struct sweep *sweep, uint64_t point)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return false;
    }
    if (sweep->output.stream) {
        tool_flush(sweep->output.stream); /* or the child would inherit unwritten rows */
    }
    tool_flush(stdout);
    pid_t process = fork();
    if (process == 0) {
        for (size_t i = 0; i < sweep->running; i++) {
            close(sweep->pipes[i].fd);
        }
        close(ends[0]);
        run_worker(sweep, point, ends[1]);
    }
    int cause = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        errno = cause;
        return false;
    }
    sweep->workers[sweep->running] = (struct worker){process, point};
    sweep->pipes[sweep->running++] = (struct pollfd){.fd = ends[0], .events = POLLIN};
    return true;
}

static int start_workers(struct sweep *sweep)
{
    while (sweep->running < sweep->jobs && sweep->next_to_start < sweep->plan.end) {
        if (!journal_has(&sweep->journal, sweep->next_to_start) &&
            !start_worker(sweep, sweep->next_to_start)) {
            return sweep->running ? TOOL_DONE
                                  : tool_fail("cannot start a process: %s", strerror(errno));
        }
        sweep->next_to_start++;
    }
    return TOOL_DONE;
}

/* Returns how it ended, as waitpid() tells it. The last worker takes its place. */
static int remove_worker(struct sweep *sweep, size_t index)
{
    int ending = 0;
    while (waitpid(sweep->workers[index].process, &ending, 0) < 0 && errno == EINTR) {
    }
    sweep->running--;
    sweep->workers[index] = sweep->workers[sweep->running];
    sweep->pipes[index] = sweep->pipes[sweep->running];
    return ending;
}

static int collect(struct sweep *sweep, size_t index)
{
    uint64_t point = sweep->workers[index].point;
    FILE *stream = tool_need(fdopen(sweep->pipes[index].fd, "r"));
    json_t *record = record_read(stream);
    fclose(stream);
    int ending = remove_worker(sweep, index);
    if (interrupt_signal()) {
        json_decref(record);
        return TOOL_DONE;
    }
    if (plan_files_now(&sweep->plan) != sweep->plan.files) {
        json_decref(record);
        return tool_fail("an input changed during the sweep, which stops rather than mix the rows "
                         "of two versions");
    }
    if (!record) {
        char *message = WIFSIGNALED(ending)
                            ? tool_format("the run was ended by signal %d (%s)", WTERMSIG(ending),
                                          strsignal(WTERMSIG(ending)))
                            : tool_format("the run exited with status %d", WEXITSTATUS(ending));
        record = point_failure(&sweep->plan, point, message);
        free(message);
    }
    return journal_add(&sweep->journal, point, record);
}

static int collect_finished(struct sweep *sweep)
{
    if (!sweep->running || poll(sweep->pipes, sweep->running, WAKE_MS) <= 0) {
        return TOOL_DONE;
    }
    for (size_t index = sweep->running; index-- > 0;) {
        if (sweep->pipes[index].revents && collect(sweep, index) != TOOL_DONE) {
            return TOOL_FAILED;
        }
    }
    return TOOL_DONE;
}

static void stop_workers(struct sweep *sweep)
{
    while (sweep->running) {
        kill(sweep->workers[0].process, SIGKILL);
        close(sweep->pipes[0].fd);
        remove_worker(sweep, 0);
    }
}

static void report_failure(struct sweep *sweep, uint64_t point, const char *message)
{
    if (++sweep->failures > FAILURES_SHOWN) {
        return;
    }
    char values[1024];
    struct adm_text text = adm_text_over(values, sizeof values);
    for (size_t i = 0; i < sweep->plan.axis_count; i++) {
        adm_text_add(&text, "%s%s", i ? " " : "", plan_assignment(&sweep->plan, point, i));
    }
    tool_fail("point %" PRIu64 " (%s): %s", point, values, message);
}

/* Writes the rows whose turn has come. */
static int write_rows(struct sweep *sweep)
{
    FILE *stream = sweep->output.stream;
    for (; sweep->next_to_write < sweep->plan.end &&
           journal_has(&sweep->journal, sweep->next_to_write);
         sweep->next_to_write++) {
        json_t *record = journal_read(&sweep->journal, sweep->next_to_write);
        if (!record) {
            return TOOL_FAILED;
        }
        progress_clear(&sweep->progress);
        fprintf(stream, "%s\n", json_string_value(json_object_get(record, "row")));
        json_object_update_missing(sweep->warnings, json_object_get(record, "warnings"));
        const char *error = json_string_value(json_object_get(record, "error"));
        if (error) {
            report_failure(sweep, sweep->next_to_write, error);
        }
        json_decref(record);
    }
    if (tool_flush(stream) != 0) {
        tool_output_commit(&sweep->output); /* fails, and says why */
        return TOOL_FAILED;
    }
    return TOOL_DONE;
}

static void show_progress(struct sweep *sweep)
{
    uint64_t points = sweep->plan.end - sweep->plan.first;
    char *detail = tool_format("%" PRIu64 " of %" PRIu64 " points", sweep->journal.count, points);
    progress_show(&sweep->progress,
                  (double)(sweep->journal.count - sweep->resumed) /
                      (double)(points - sweep->resumed),
                  detail);
    free(detail);
}

static int run_points(struct sweep *sweep)
{
    int status = TOOL_DONE;
    progress_start(&sweep->progress, !sweep->plan.options->quiet);
    while (status == TOOL_DONE && !interrupt_signal() &&
           (sweep->running || sweep->next_to_start < sweep->plan.end)) {
        status = start_workers(sweep);
        if (status == TOOL_DONE) {
            status = collect_finished(sweep);
        }
        if (status == TOOL_DONE && sweep->output.stream) {
            status = write_rows(sweep);
        }
        if (sweep->running && progress_due(&sweep->progress)) {
            show_progress(sweep);
        }
    }
    stop_workers(sweep);
    progress_clear(&sweep->progress);
    if (interrupt_signal()) {
        bool resumable = sweep->journal.path && sweep->journal.count;
        return tool_fail("interrupted after %" PRIu64 " of %" PRIu64 " points%s%s",
                         sweep->journal.count, sweep->plan.end - sweep->plan.first,
                         resumable ? "; the same command resumes from " : "",
                         resumable ? sweep->journal.path : "");
    }
    return status;
}

static int write_file(struct sweep *sweep)
{
    if (tool_output_open(&sweep->output, sweep->plan.options->output) != TOOL_DONE) {
        return TOOL_FAILED;
    }
    point_print_header(&sweep->plan, sweep->output.stream);
    return write_rows(sweep);
}

static int run_with_journal(struct sweep *sweep)
{
    const char *output = sweep->plan.options->output;
    bool to_file = sweep->output.temporary != NULL;
    if (to_file) {
        tool_output_discard(&sweep->output);
    }
    if (journal_open(&sweep->journal, &sweep->plan, to_file ? output : NULL) != TOOL_DONE) {
        journal_close(&sweep->journal, true);
        return TOOL_FAILED;
    }
    sweep->resumed = sweep->journal.count;
    if (sweep->resumed) {
        tool_warn("resuming: %" PRIu64 " of %" PRIu64 " points are already in %s", sweep->resumed,
                  sweep->plan.end - sweep->plan.first, sweep->journal.path);
    }
    if (!to_file) {
        point_print_header(&sweep->plan, sweep->output.stream);
    }
    int status = run_points(sweep);
    if (status == TOOL_DONE && to_file) {
        status = write_file(sweep);
    }
    if (status == TOOL_DONE) {
        status = tool_output_commit(&sweep->output);
    }
    journal_close(&sweep->journal, status != TOOL_DONE && sweep->journal.count);
    return status;
}

int sweep_run(const struct options *options, struct adamem_config *config)
{
    uint32_t cores = cores_granted();
    struct sweep sweep = {
        .jobs = options->jobs ? options->jobs
                              : (size_t)adm_max(cores / adm_max(options->threads, 1), 1),
        .process = getpid(),
    };
    sweep.workers = tool_allocate(sweep.jobs, sizeof *sweep.workers);
    sweep.pipes = tool_allocate(sweep.jobs, sizeof *sweep.pipes);
    sweep.warnings = tool_need(json_object());
    int status = plan_make(&sweep.plan, options, config);
    /* Cores that the points leave over go to their threads. */
    uint64_t at_once = adm_max(adm_min(sweep.jobs, sweep.plan.end - sweep.plan.first), 1);
    sweep.threads =
        options->threads ? options->threads : (uint32_t)adm_max(cores_idle() / at_once, 1);
    sweep.next_to_start = sweep.plan.first;
    sweep.next_to_write = sweep.plan.first;
    if (status == TOOL_DONE) {
        status = tool_output_open(&sweep.output, options->output);
    }
    if (status == TOOL_DONE) {
        status = run_with_journal(&sweep);
    }
    for (void *at = json_object_iter(sweep.warnings); at;
         at = json_object_iter_next(sweep.warnings, at)) {
        tool_warn("%s", json_string_value(json_object_iter_value(at)));
    }
    if (sweep.failures) {
        status = tool_fail("%" PRIu64 " of %" PRIu64 " points failed; their rows say why",
                           sweep.failures, sweep.plan.end - sweep.plan.first);
    }
    tool_output_discard(&sweep.output);
    json_decref(sweep.warnings);
    plan_free(&sweep.plan);
    free(sweep.pipes);
    free(sweep.workers);
    return status == TOOL_DONE ? status : interrupt_exit_status(status);
}
