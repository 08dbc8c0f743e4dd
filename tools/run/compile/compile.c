/* Chooses each program's arguments, and keeps the listings and the failures. */
#define _XOPEN_SOURCE 700 /* NOLINT: for realpath() */
#include "compile/compile.h"

#include "cli/progress.h"
#include "compile/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_SHOWN_LINES 40

struct compiled {
    char *path;
    void *listing;
    size_t bytes;
    struct adamem_error failure;
    struct compiled *next;
};

/* An input's callbacks share one context, which is a simulation's, and these outlive those. */
static struct {
    const struct words *flags;
    struct compiled *files;
} kept;

struct job {
    const char *path; /* as the description gives it */
    char *folder;
    char *output;
    char *messages;
    char *cubin;
    struct adamem_error *error;
};

void compile_start(const struct words *flags)
{
    kept.flags = flags;
}

void compile_end(void)
{
    while (kept.files) {
        struct compiled *file = kept.files;
        kept.files = file->next;
        if (file->listing) {
            munmap(file->listing, file->bytes);
        }
        free(file->path);
        free(file);
    }
}

/* Shows the start of what the program said. Gives its first error, for the caller to free. */
static char *show_messages(const struct job *job)
{
    FILE *messages = fopen(job->messages, "r");
    char *line = NULL, *first = NULL;
    size_t capacity = 0;
    for (int count = 0; messages && getline(&line, &capacity, messages) > 0; count++) {
        if (!first && (strstr(line, "error") || strstr(line, "fatal"))) {
            first = tool_need(strndup(line, strcspn(line, "\n")));
        }
        if (count < MAX_SHOWN_LINES) {
            tool_print_text(stderr, line);
        }
    }
    free(line);
    if (messages) {
        fclose(messages);
    }
    return first;
}

static enum adamem_status run(const struct job *job, struct words *arguments, const char *package)
{
    const char *program = arguments->items[0];
    words_add(arguments, NULL);
    int ending = 0;
    int cause = process_run(
        &(struct process){arguments->items, job->folder, job->output, job->messages}, &ending);
    free(arguments->items);
    if (cause == ENOENT) {
        return adm_fail(job->error, ADAMEM_IO_ERROR,
                        "%s needs %s, which is not on the PATH. It runs without a GPU: install the "
                        "CUDA Toolkit, or 'conda install -c conda-forge %s'",
                        job->path, program, package);
    }
    if (cause != 0) {
        return adm_fail(job->error, ADAMEM_IO_ERROR, "cannot run %s: %s", program, strerror(cause));
    }
    if (interrupt_signal()) {
        return adm_fail(job->error, ADAMEM_CANCELLED, "interrupted");
    }
    if (ending == 0) {
        return ADAMEM_OK;
    }
    char *first = show_messages(job);
    adm_set_error(job->error, ADAMEM_INVALID, "%s failed on %s: %s", program, job->path,
                  first                 ? first
                  : WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending))
                                        : "its exit status is not 0");
    free(first);
    return ADAMEM_INVALID;
}

static bool starts_with_any(const char *flag, const char *const *prefixes)
{
    while (*prefixes && strncmp(flag, *prefixes, strlen(*prefixes)) != 0) {
        prefixes++;
    }
    return *prefixes != NULL;
}

static enum adamem_status make_cubin(const struct job *job, const char *source, bool is_ptx)
{
    static const char *const targets[] = {"-arch", "--gpu-", "-gencode", "--generate-code", NULL};
    static const char *const for_cpp[] = {"-I", "-D", "-U", "-std", "--std", "-ccbin", NULL};
    struct words arguments = {0};
    words_add(&arguments, is_ptx ? "ptxas" : "nvcc");
    bool has_target = false;
    for (size_t i = 0; i < kept.flags->count; i++) {
        const char *flag = kept.flags->items[i];
        has_target |= starts_with_any(flag, targets);
        if (!is_ptx || !starts_with_any(flag, for_cpp)) {
            words_add(&arguments, flag);
        }
    }
    const char *const own[] = {has_target ? NULL : "-arch=sm_89",
                               "-lineinfo",
                               is_ptx ? NULL : "-cubin",
                               "-o",
                               job->cubin,
                               source};
    for (size_t i = 0; i < TOOL_COUNT(own); i++) {
        if (own[i]) {
            words_add(&arguments, own[i]);
        }
    }
    return run(job, &arguments, "cuda-nvcc cuda-nvdisasm");
}

/*
 * nvcc hands its file's path to a shell, in double quotes. So a path in which a shell would see
 * more than text is kept from it, inside a file that only includes that one.
 */
static enum adamem_status compile_cuda(const struct job *job, const char *source)
{
    const char *extension = strrchr(source, '.');
    if (!strpbrk(source, "$`\"\\,\n") && extension && strcmp(extension, ".cu") == 0) {
        return make_cubin(job, source, false);
    }
    bool has_quote = strchr(source, '"') != NULL;
    if (strpbrk(source, has_quote ? ">\r\n" : "\r\n")) {
        return adm_fail(job->error, ADAMEM_INVALID, "%s: nvcc cannot take this path", job->path);
    }
    char *wrapper = tool_format("%s/kernels.cu", job->folder);
    FILE *file = fopen(wrapper, "w");
    bool is_written =
        file && fprintf(file, has_quote ? "#include <%s>\n" : "#include \"%s\"\n", source) > 0;
    is_written &= file && fclose(file) == 0;
    enum adamem_status status =
        is_written ? make_cubin(job, wrapper, false)
                   : adm_fail(job->error, ADAMEM_IO_ERROR, "%s: %s", wrapper, strerror(errno));
    free(wrapper);
    return status;
}

static enum adamem_status list_cubin(const struct job *job, const char *cubin,
                                     struct compiled *file)
{
    const char *const words[] = {"nvdisasm", "-hex", "-gi", cubin};
    struct words arguments = {0};
    for (size_t i = 0; i < TOOL_COUNT(words); i++) {
        words_add(&arguments, words[i]);
    }
    ADM_TRY(run(job, &arguments, "cuda-nvdisasm"));
    struct stat facts = {0};
    int descriptor = open(job->output, O_RDONLY);
    void *listing = descriptor >= 0 && fstat(descriptor, &facts) == 0
                        ? mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                        : MAP_FAILED;
    if (descriptor >= 0) {
        close(descriptor);
    }
    if (listing == MAP_FAILED) {
        return adm_fail(job->error, ADAMEM_IO_ERROR, "nvdisasm gave no listing of %s", job->path);
    }
    file->listing = listing;
    file->bytes = (size_t)facts.st_size;
    return ADAMEM_OK;
}

/* `source` is absolute, so no program can take it for a flag. */
static enum adamem_status compile(struct compiled *file, const char *source)
{
    struct job job = {.path = file->path, .error = &file->failure};
    job.folder = scratch_folder_make(job.error);
    if (!job.folder) {
        return ADAMEM_IO_ERROR;
    }
    job.output = tool_format("%s/output", job.folder);
    job.messages = tool_format("%s/messages", job.folder);
    job.cubin = tool_format("%s/kernels.cubin", job.folder);
    const char *extension = strrchr(file->path, '.');
    bool is_cubin = strcmp(extension, ".cubin") == 0;
    enum adamem_status status = is_cubin                        ? ADAMEM_OK
                                : strcmp(extension, ".cu") == 0 ? compile_cuda(&job, source)
                                                                : make_cubin(&job, source, true);
    status = status == ADAMEM_OK ? list_cubin(&job, is_cubin ? source : job.cubin, file) : status;
    free(job.cubin);
    free(job.messages);
    free(job.output);
    scratch_folder_remove(job.folder);
    return status;
}

static void find_and_compile(struct compiled *file)
{
    struct stat facts;
    char *resolved = realpath(file->path, NULL);
    if (!resolved || stat(resolved, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        adm_set_error(&file->failure, ADAMEM_IO_ERROR, "%s: %s", file->path,
                      resolved ? "this is not a plain file" : strerror(errno));
    } else {
        file->failure.status = compile(file, resolved);
    }
    free(resolved);
}

enum adamem_status compile_listing(void *context, const char *path, const char **listing,
                                   size_t *bytes, struct adamem_error *error)
{
    (void)context;
    struct compiled *file = kept.files;
    while (file && strcmp(file->path, path) != 0) {
        file = file->next;
    }
    if (!file) {
        file = tool_allocate(1, sizeof *file);
        *file = (struct compiled){.path = tool_format("%s", path), .next = kept.files};
        kept.files = file;
        find_and_compile(file);
    }
    *listing = file->listing;
    *bytes = file->bytes;
    return file->listing ? ADAMEM_OK
                         : adm_fail(error, file->failure.status, "%s", file->failure.message);
}
