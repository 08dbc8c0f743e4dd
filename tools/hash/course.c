/* adamem_hash lab and serve: the checks behind the course in examples/course. */
#include "command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/session.h"
#include "tool_lines.h"

/* Sets answers[i] for each argument that is KEY=ANSWER for question i. */
static int read_answers(const struct command_line *line, const struct questions *questions,
                        uint64_t lab, const char **answers)
{
    for (int i = 1; i < line->argument_count; i++) {
        const char *argument = line->arguments[i];
        const size_t length = strcspn(argument, "=");
        const struct question *question = questions_find(questions, lab, argument, length);
        if (!question || !argument[length]) {
            return tool_usage("'%s' is not KEY=ANSWER for a question of lab %d", argument,
                              (int)lab);
        }
        answers[question - questions->items] = argument + length + 1;
    }
    return TOOL_DONE;
}

/* Shows a question, with its verdict if it has an answer. `list` is NULL for a terminal. */
static int show_question(const struct command_line *line, const struct question *question,
                         const char *answer, json_t *list)
{
    struct verdict verdict;
    struct adamem_error error;
    if (answer && lab_check(question, answer, &verdict, &error) != ADAMEM_OK) {
        return tool_fail("%s", error.message);
    }
    if (list) {
        json_t *item = tool_need(json_object());
        tool_json_set(item, "key", tool_json_string(question->key));
        tool_json_set(item, "prompt", tool_json_string(question->prompt));
        if (answer) {
            tool_json_set(item, "passed", json_boolean(verdict.passed));
            tool_json_set(item, "feedback", tool_json_string(verdict.feedback));
        }
        tool_json_append(list, item);
    } else if (answer) {
        printf("%s %s: %s\n", verdict.passed ? "pass" : "fail", question->key, verdict.feedback);
    } else if (line->argument_count == 1) {
        printf("%s: %s\n", question->key, question->prompt);
    }
    return TOOL_DONE;
}

int command_lab(const struct command_line *line, const struct adamem_config *config)
{
    const char *answers[MAX_QUESTIONS] = {0};
    struct questions questions;
    struct adamem_error error;
    uint64_t lab;
    if (questions_make(line->student, &questions, &error) != ADAMEM_OK) {
        return tool_usage("--student: %s", error.message);
    }
    if (tool_option_u64("lab", line->arguments[0], 1, LAB_COUNT, &lab) ||
        read_answers(line, &questions, lab, answers)) {
        return TOOL_USAGE;
    }
    json_t *list = line->json ? tool_need(json_array()) : NULL;
    int status = TOOL_DONE;
    size_t shown = 0;
    for (size_t i = 0; i < questions.count && status == TOOL_DONE; i++) {
        if (questions.items[i].lab == lab) {
            status = show_question(line, &questions.items[i], answers[i], list);
            shown++;
        }
    }
    if (list && status == TOOL_DONE) {
        json_t *report = report_start(config);
        tool_json_set(report, "lab", tool_json_count(lab));
        tool_json_set(report, "questions", json_incref(list));
        tool_json_print(stdout, report);
    } else if (shown == 0) {
        printf("This lab asks only for a program.\n");
    }
    json_decref(list);
    return status;
}

/* From a file or a pipe, as other users of the machine can read a command line. */
static int read_seed(const char *path, struct tool_lines *lines, uint64_t *seed)
{
    char *line;
    lines->descriptor = open(path, O_RDONLY);
    if (lines->descriptor < 0) {
        return tool_fail("%s: %s", path, strerror(errno));
    }
    const bool is_read =
        tool_lines_next(lines, &line, NULL) == ADAMEM_OK && tool_parse_u64(line, seed);
    (void)close(lines->descriptor);
    tool_lines_close(lines);
    memset(lines, 0, sizeof *lines);
    return is_read ? TOOL_DONE : tool_fail("%s:1: expected a 64-bit seed", path);
}

static void converse(struct session *session, struct tool_lines *lines)
{
    lines->descriptor = STDIN_FILENO;
    while (!session->over) {
        struct adamem_error error;
        char *line;
        printf("%s\n", session->reply);
        (void)fflush(stdout);
        const enum adamem_status status = tool_lines_next(lines, &line, &error);
        if (status == ADAMEM_OK) {
            session_hear(session, line);
        } else {
            session_abort(session, status == ADAMEM_END ? "the program ended without an answer"
                                                        : error.message);
        }
    }
    tool_lines_close(lines);
    /* A program need not wait for its verdict, so the copy on standard error is what counts. */
    (void)fprintf(stderr, "%s\n", session->reply);
    if (!isatty(STDOUT_FILENO)) {
        printf("%s\n", session->reply);
    }
    (void)fflush(stdout);
    clearerr(stdout);
}

int command_serve(const struct command_line *line, const struct adamem_config *config)
{
    static const char *const tasks[] = {"evict", "recover", NULL};
    struct adamem_error error;
    uint64_t seed = 0;
    int task;
    (void)config;
    if (!line->seed == !line->seed_file) {
        return tool_usage("serve needs either --seed or --seed-file");
    }
    if (choose("serve", line->arguments[0], tasks, &task) ||
        optional_number("--seed", line->seed, 0, UINT64_MAX, &seed)) {
        return TOOL_USAGE;
    }
    struct session *session = tool_allocate(1, sizeof *session);
    struct tool_lines *lines = tool_allocate(1, sizeof *lines);
    int status = line->seed_file ? read_seed(line->seed_file, lines, &seed) : TOOL_DONE;
    if (status == TOOL_DONE) {
        status =
            report_status(session_open(session, (enum session_task)task, seed, &error), &error);
    }
    if (status == TOOL_DONE) {
        converse(session, lines);
        session_close(session);
    }
    free(lines);
    free(session);
    return status;
}
