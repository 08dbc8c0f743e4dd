/* How a tool starts and ends, its messages, and allocation that ends it when memory runs out. */
#include "tool.h"

#include "support/array.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *program = "adamem";

void tool_start(const char *name)
{
    program = name;
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* A closed stream's number would go to the next file opened. Fill it with one that fails. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        if (fcntl(descriptor, F_GETFD) < 0) {
            open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
    /* Whole lines, so that the messages of parallel runs do not interleave. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
}

int tool_flush(FILE *stream)
{
    /* A stream remembers that it failed but not why, and a second flush has nothing to write. */
    static int latest_cause;
    if (fflush(stream) != 0 || (ferror(stream) && !latest_cause)) {
        latest_cause = errno ? errno : EIO;
    }
    return ferror(stream) ? latest_cause : 0;
}

int tool_finish(int status)
{
    int cause = tool_flush(stdout);
    return cause ? tool_fail("cannot write to standard output: %s", strerror(cause)) : status;
}

int tool_version(void)
{
    printf("%s %s\n", program, adamem_version());
    return TOOL_DONE;
}

static void say(const char *lead, const char *format, va_list arguments) TOOL_PRINTF(2, 0);

static void say(const char *lead, const char *format, va_list arguments)
{
    char text[8192];
    vsnprintf(text, sizeof text, format, arguments);
    flockfile(stderr);
    fprintf(stderr, "%s: %s", program, lead);
    tool_print_text(stderr, text);
    fputc('\n', stderr);
    funlockfile(stderr);
}

int tool_fail(const char *format, ...)
{
    ADM_WITH_ARGUMENTS(format, say("error: ", format, arguments));
    return TOOL_FAILED;
}

int tool_usage(const char *format, ...)
{
    ADM_WITH_ARGUMENTS(format, say("", format, arguments));
    fprintf(stderr, "Try '%s --help'.\n", program);
    return TOOL_USAGE;
}

int tool_bad_option(int result, char *const argv[])
{
    const char *word = argv[optind - 1];
    if (result == ':') {
        return tool_usage("option '%s' needs a value", word);
    }
    bool is_long = strncmp(word, "--", 2) == 0;
    if (is_long && optopt && strchr(word, '=')) {
        return tool_usage("option '%.*s' takes no value", (int)strcspn(word, "="), word);
    }
    return optopt ? tool_usage("unknown option '-%c'", optopt)
                  : tool_usage("unknown or ambiguous option '%s'", word);
}

void tool_warn(const char *format, ...)
{
    ADM_WITH_ARGUMENTS(format, say("warning: ", format, arguments));
}

void *tool_need(void *pointer)
{
    if (!pointer) {
        fprintf(stderr, "%s: error: out of memory\n", program);
        exit(TOOL_FAILED);
    }
    return pointer;
}

void *tool_allocate(size_t count, size_t size)
{
    return tool_need(calloc(count ? count : 1, size));
}

void *tool_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (count & (count - 1)) {
        return items;
    }
    size_t capacity = count;
    items = adm_array_grow(items, &capacity, count + 1, size);
    return tool_need(capacity > count ? items : NULL);
}

char *tool_format(const char *format, ...)
{
    struct adm_text text = {0};
    ADM_WITH_ARGUMENTS(format, adm_text_add_list(&text, format, arguments));
    return tool_need(adm_text_take(&text));
}
