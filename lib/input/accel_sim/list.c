#include "input/accel_sim/list.h"

#include "input/io/file.h"
#include "input/reader/selection.h"
#include "support/bits.h"
#include "support/scan.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATH_BYTES 4096
#define LIST_NAME "kernelslist"
#define COPY "MemcpyHtoD"

static const char *const compressed_endings[] = {".xz", ".gz", ".zst"};

static bool ends_with(const char *text, size_t length, const char *ending)
{
    size_t tail = strlen(ending);
    return length >= tail && memcmp(text + length - tail, ending, tail) == 0;
}

static size_t length_uncompressed(const char *name, size_t length)
{
    for (size_t i = 0; i < ADM_COUNT(compressed_endings); i++) {
        if (ends_with(name, length, compressed_endings[i])) {
            return length - strlen(compressed_endings[i]);
        }
    }
    return length;
}

/* Whether the line is just the name of a trace file, such as "kernel-1-ctx_0x5a.traceg.xz". */
static bool names_trace(const char *line)
{
    const char *end = adm_skip_word(line);
    size_t length = length_uncompressed(line, (size_t)(end - line));
    return adm_scan_text(line, "kernel") && adm_at_line_end(end) &&
           (ends_with(line, length, ".trace") || ends_with(line, length, ".traceg") ||
            ends_with(line, length, ".tracez"));
}

bool adm_list_recognise(const struct adm_prefix *prefix)
{
    const char *end = prefix->text + prefix->bytes;
    for (const char *at = prefix->text; at < end;) {
        at = adm_skip_blanks(at);
        if ((*at == 'M' && adm_scan_text(at, COPY ",")) || (*at == 'k' && names_trace(at))) {
            return true;
        }
        at = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
    }
    return false;
}

static enum adamem_status append(struct adm_list *list, struct adm_command command,
                                 const char *name, struct adamem_error *error)
{
    if (!(command.name = strdup(name)) || !adm_array_add(&list->commands, command)) {
        free(command.name);
        return adm_no_memory(error);
    }
    return ADAMEM_OK;
}

static enum adamem_status add_copy(struct adm_list *list, const struct adm_stream *stream,
                                   const char *at, struct adamem_error *error)
{
    struct adm_command copy = {.is_copy = true};
    at = adm_scan_hex(adm_scan_text(at, ","), &copy.address);
    at = adm_scan_decimal(adm_scan_text(at, ","), &copy.bytes);
    if (!adm_at_line_end(at) && !adm_scan_text(at, ",")) {
        return adm_stream_fail(stream, error, "expected " COPY ",<hex address>,<decimal bytes>");
    }
    char name[PATH_BYTES];
    (void)snprintf(name, sizeof name, "%s:%" PRIu64, stream->name, stream->line);
    return copy.bytes > 0 ? append(list, copy, name, error) : ADAMEM_OK;
}

/* Files are often compressed or unpacked after the list was written. */
static bool find_file(char path[PATH_BYTES], struct stat *about)
{
    size_t length = length_uncompressed(path, strlen(path));
    bool found = stat(path, about) == 0;
    for (size_t i = 0; !found && i <= ADM_COUNT(compressed_endings); i++) {
        const char *ending = i < ADM_COUNT(compressed_endings) ? compressed_endings[i] : "";
        (void)snprintf(path + length, PATH_BYTES - length, "%s", ending);
        found = stat(path, about) == 0;
    }
    if (found && S_ISDIR(about->st_mode)) {
        errno = EISDIR;
        return false;
    }
    return found && access(path, R_OK) == 0;
}

/* `folder` is empty or ends in a slash. */
static enum adamem_status add_kernel(struct adm_list *list, struct adm_input *input,
                                     const struct adm_stream *stream, const char *folder,
                                     const char *name, struct adamem_error *error)
{
    struct adm_command kernel = {.number = ++list->kernels};
    uint64_t number = 0;
    if (adm_scan_digits(adm_scan_text(name, "kernel-"), &number)) {
        kernel.number = number;
        if (!adm_selection_picks(input->options.kernels, number, NULL)) {
            return ADAMEM_OK;
        }
    }
    char path[PATH_BYTES];
    if (snprintf(path, sizeof path, "%s%s", folder, name) >= (int)(sizeof path - sizeof ".zst")) {
        return adm_stream_fail(stream, error, "the kernel file's path is too long");
    }
    struct stat about;
    if (!find_file(path, &about)) {
        adm_set_system_error(error, "cannot open the kernel file %s%s", folder, name);
        return adm_stream_locate(stream, ADAMEM_IO_ERROR, error);
    }
    if (S_ISREG(about.st_mode) && about.st_size == 0) {
        return adm_stream_fail(stream, error, "the kernel file %s is empty", path);
    }
    ADM_TRY(adm_input_add_file(input, path, error));
    kernel.bytes = (uint64_t)about.st_size;
    list->file_bytes += kernel.bytes;
    return append(list, kernel, path, error);
}

/* `path` is NULL for a list whose files are in the working directory. */
static enum adamem_status read_lines(struct adm_list *list, struct adm_input *input,
                                     struct adm_stream *stream, const char *path,
                                     struct adamem_error *error)
{
    char folder[PATH_BYTES];
    const char *slash = path ? strrchr(path, '/') : NULL;
    (void)snprintf(folder, sizeof folder, "%.*s", slash ? (int)(slash + 1 - path) : 0,
                   slash ? path : "");
    struct adm_line line;
    enum adamem_status status;
    while ((status = adm_stream_line(stream, &line, error)) == ADAMEM_OK) {
        while (line.length > 0 && adm_is_blank(line.text[line.length - 1])) {
            line.text[--line.length] = '\0';
        }
        const char *text = adm_skip_blanks(line.text);
        if (adm_scan_text(text, COPY)) {
            ADM_TRY(add_copy(list, stream, adm_scan_text(text, COPY), error));
        } else if (adm_scan_text(text, "kernel")) {
            ADM_TRY(add_kernel(list, input, stream, folder, text, error));
        } else if (stream->unterminated && stream->at == stream->end && *text &&
                   (strncmp(text, COPY, strlen(text)) == 0 ||
                    strncmp(text, "kernel", strlen(text)) == 0)) {
            return adm_stream_fail(stream, error, "the file is cut off within this line");
        }
    }
    return status == ADAMEM_END ? ADAMEM_OK : status;
}

/* ---- Folders ---- */

static int is_grouped_list(const struct dirent *file)
{
    const char *name = file->d_name;
    return adm_scan_text(name, LIST_NAME) &&
           ends_with(name, length_uncompressed(name, strlen(name)), ".g");
}

static int is_raw_list(const struct dirent *file)
{
    const char *name = file->d_name;
    size_t length = length_uncompressed(name, strlen(name));
    return adm_scan_text(name, LIST_NAME) && strcspn(name, ".~") == length;
}

static int is_raw_file(const struct dirent *file)
{
    const char *name = file->d_name;
    return names_trace(name) && ends_with(name, length_uncompressed(name, strlen(name)), ".trace");
}

static int is_grouped_file(const struct dirent *file)
{
    return names_trace(file->d_name) && !is_raw_file(file);
}

/* By kernel number, then by name; unlike alphasort(), whatever the locale. */
static int in_order(const struct dirent **a, const struct dirent **b)
{
    uint64_t ours = 0;
    uint64_t theirs = 0;
    (void)adm_scan_digits(adm_scan_text((*a)->d_name, "kernel-"), &ours);
    (void)adm_scan_digits(adm_scan_text((*b)->d_name, "kernel-"), &theirs);
    return ours != theirs ? (ours > theirs) - (ours < theirs) : strcmp((*a)->d_name, (*b)->d_name);
}

static enum adamem_status read_file(struct adm_list *list, struct adm_input *input,
                                    const char *folder, const char *name,
                                    struct adamem_error *error)
{
    char path[2 * PATH_BYTES];
    if (names_trace(name)) {
        const struct adm_stream no_list = {.name = input->name};
        return add_kernel(list, input, &no_list, folder, name, error);
    }
    (void)snprintf(path, sizeof path, "%s%s", folder, name);
    struct adm_stream *stream = NULL;
    ADM_TRY(adm_input_add_file(input, path, error));
    ADM_TRY(adm_stream_open(path, &input->options, &stream, error));
    enum adamem_status status = read_lines(list, input, stream, path, error);
    adm_stream_close(stream);
    return status;
}

/* ADAMEM_END if the folder has no such file. */
static enum adamem_status read_files(struct adm_list *list, struct adm_input *input,
                                     const char *folder, int (*is_wanted)(const struct dirent *),
                                     struct adamem_error *error)
{
    struct dirent **files = NULL;
    int count = scandir(folder, &files, is_wanted, in_order);
    if (count < 0) {
        return errno == ENOENT || errno == ENOTDIR
                   ? ADAMEM_END
                   : adm_system_fail(error, "%s: cannot read the folder", folder);
    }
    enum adamem_status status = count > 0 ? ADAMEM_OK : ADAMEM_END;
    for (int i = 0; i < count; i++) {
        if (status == ADAMEM_OK) {
            status = read_file(list, input, folder, files[i]->d_name, error);
        }
        free(files[i]);
    }
    free(files);
    return status;
}

static enum adamem_status read_folder(struct adm_list *list, struct adm_input *input,
                                      struct adamem_error *error)
{
    /* The tracer writes to "traces" in the folder where the program ran. */
    static const char *const places[] = {"", "traces/"};
    static int (*const kinds[])(const struct dirent *) = {is_grouped_list, is_raw_list,
                                                          is_grouped_file, is_raw_file};
    const char *slash = ends_with(input->path, strlen(input->path), "/") ? "" : "/";
    enum adamem_status status = ADAMEM_END;
    for (size_t i = 0; i < ADM_COUNT(places) && status == ADAMEM_END; i++) {
        char folder[PATH_BYTES + sizeof "/traces/"];
        (void)snprintf(folder, sizeof folder, "%s%s%s", input->path, slash, places[i]);
        for (size_t kind = 0; kind < ADM_COUNT(kinds) && status == ADAMEM_END; kind++) {
            status = read_files(list, input, folder, kinds[kind], error);
        }
    }
    if (status == ADAMEM_END) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s: the folder has no Accel-Sim " LIST_NAME " and no kernel-*.trace* file",
                        input->name);
    }
    return status;
}

enum adamem_status adm_list_read(struct adm_list *list, struct adm_input *input,
                                 struct adamem_error *error)
{
    if (input->stream) {
        ADM_TRY(read_lines(list, input, input->stream, input->path, error));
    } else {
        ADM_TRY(read_folder(list, input, error));
    }
    if (list->kernels == 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s%s: there is neither a kernel's header nor a list that names a kernel",
                        input->name, input->stream ? ":1" : "");
    }
    return ADAMEM_OK;
}

void adm_list_free(struct adm_list *list)
{
    for (size_t i = 0; i < list->commands.count; i++) {
        free(list->commands.items[i].name);
    }
    free(list->commands.items);
}
