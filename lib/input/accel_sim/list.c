/* Finds each kernel of a list or a folder once, in whichever forms it is there. */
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

/* Both in the order of preference. */
static const char *const layouts[] = {".traceg", ".tracez", ".trace", NULL};
static const char *const compressions[] = {"", ".xz", ".gz", ".zst", NULL};

/* The length of a name without the last of the endings that it has. */
static size_t length_without(const char *name, size_t length, const char *const *endings)
{
    size_t shortest = length;
    for (; *endings; endings++) {
        size_t tail = strlen(*endings);
        if (length >= tail && memcmp(name + length - tail, *endings, tail) == 0) {
            shortest = length - tail;
        }
    }
    return shortest;
}

static size_t length_uncompressed(const char *name)
{
    return length_without(name, strlen(name), compressions);
}

/* Whether it ends as "kernel-1-ctx_0x5a.traceg.xz" does. */
static bool names_trace(const char *name, size_t length)
{
    length = length_without(name, length, compressions);
    return length_without(name, length, layouts) < length;
}

bool adm_kernel_list_recognise(const struct adm_prefix *prefix)
{
    const char *end = prefix->text + prefix->bytes;
    for (const char *at = prefix->text; at < end;) {
        at = adm_skip_blanks(at);
        const char *word_end = at + strcspn(at, " \t,\n");
        const char *name = word_end;
        while (name > at && name[-1] != '/') {
            name--;
        }
        if ((*at == 'M' && adm_scan_text(at, COPY ",")) ||
            (*at != '#' && adm_at_line_end(word_end) && adm_scan_text(name, "kernel") &&
             names_trace(name, (size_t)(word_end - name)))) {
            return true;
        }
        at = (const char *)memchr(at, '\n', (size_t)(end - at)) + 1;
    }
    return false;
}

static enum adamem_status append(struct adm_kernel_list *list, struct adm_command command,
                                 const char *name, struct adamem_error *error)
{
    if (!(command.name = strdup(name)) || !adm_array_add(&list->commands, command)) {
        free(command.name);
        return adm_no_memory(error);
    }
    return ADAMEM_OK;
}

static enum adamem_status add_copy(struct adm_kernel_list *list, const struct adm_stream *stream,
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

static bool find_compressed(char path[PATH_BYTES], struct stat *about)
{
    size_t length = length_uncompressed(path);
    bool found = stat(path, about) == 0;
    for (const char *const *ending = compressions; !found && *ending; ending++) {
        (void)snprintf(path + length, PATH_BYTES - length, "%s", *ending);
        found = stat(path, about) == 0;
    }
    return found;
}

/* Files are often grouped, compressed or unpacked after the list was written. */
static bool find_file(char path[PATH_BYTES], struct stat *about)
{
    size_t length = length_without(path, length_uncompressed(path), layouts);
    bool found = find_compressed(path, about);
    for (const char *const *ending = layouts; !found && *ending; ending++) {
        (void)snprintf(path + length, PATH_BYTES - length, "%s", *ending);
        found = find_compressed(path, about);
    }
    if (found && S_ISDIR(about->st_mode)) {
        errno = EISDIR;
        return false;
    }
    return found && access(path, R_OK) == 0;
}

/* Sets the family, and the number if the name has one, which it then says. */
static bool identify(const char *path, struct adm_command *kernel)
{
    const char *name = path + adm_folder_length(path);
    const char *end = path + length_without(path, length_uncompressed(path), layouts);
    const char *rest = adm_scan_digits(adm_scan_text(name, "kernel-"), &kernel->number);
    kernel->number = rest ? kernel->number : 0;
    kernel->family = adm_hash_bytes(0, path, (size_t)(name - path));
    name = rest ? rest : name;
    kernel->family = adm_hash_bytes(kernel->family, name, (size_t)(end - name));
    return rest != NULL;
}

static uint64_t key_of(uint64_t family, uint64_t number)
{
    return adm_mix(family + number);
}

bool adm_kernel_list_has(const struct adm_kernel_list *list, const struct adm_command *sibling,
                         uint64_t number)
{
    return adm_hash_map_get(&list->named, key_of(sibling->family, number)).number != 0;
}

/* `folder` is empty or ends in a slash. */
static enum adamem_status add_kernel(struct adm_kernel_list *list, struct adm_input *input,
                                     const struct adm_stream *stream, const char *folder,
                                     const char *name, struct adamem_error *error)
{
    while (adm_scan_text(name, "./")) {
        name += 1 + strspn(name + 1, "/");
    }
    folder = *name == '/' ? "" : folder;
    struct adm_command kernel = {0};
    bool numbered = identify(name, &kernel);
    /* A kernel runs again only where one list repeats the very same name. */
    uint64_t key = key_of(kernel.family, kernel.number);
    uint64_t naming = adm_hash_bytes(list->lists, name, strlen(name)) | 1;
    if (adm_kernel_list_has(list, &kernel, kernel.number) &&
        adm_hash_map_get(&list->named, key).number != naming) {
        list->repeats++;
        return ADAMEM_OK;
    }
    if (!adm_hash_map_set(&list->named, key, naming)) {
        return adm_no_memory(error);
    }
    list->kernels++;
    if (!numbered) {
        kernel.number = list->kernels;
    } else if (!adm_selection_picks(input->options.kernels, kernel.number, NULL)) {
        return ADAMEM_OK;
    }
    char path[PATH_BYTES];
    if (snprintf(path, sizeof path, "%s%s", folder, name) >=
        (int)(sizeof path - sizeof ".traceg.zst")) {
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
static enum adamem_status read_lines(struct adm_kernel_list *list, struct adm_input *input,
                                     struct adm_stream *stream, const char *path,
                                     struct adamem_error *error)
{
    char folder[PATH_BYTES];
    (void)snprintf(folder, sizeof folder, "%.*s", path ? adm_folder_length(path) : 0,
                   path ? path : "");
    list->lists++;
    struct adm_text_line line;
    enum adamem_status status;
    while ((status = adm_stream_line(stream, &line, error)) == ADAMEM_OK) {
        line.text[adm_trimmed_length(line.text, line.length)] = '\0';
        const char *text = adm_skip_blanks(line.text);
        if (adm_scan_text(text, COPY)) {
            ADM_TRY(add_copy(list, stream, adm_scan_text(text, COPY), error));
        } else if (adm_scan_text(text, "kernel") ||
                   (*text != '#' && names_trace(text, strlen(text)))) {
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

/* The length of "kernelslist_ctx_0x5a" in the name of a list, or 0 for any other file. */
static size_t list_stem(const char *name)
{
    size_t length = length_uncompressed(name);
    size_t stem = length_without(name, length, (const char *const[]){".g", NULL});
    return adm_scan_text(name, LIST_NAME) && (stem < length || strcspn(name, ".~") == length) ? stem
                                                                                              : 0;
}

static int is_wanted(const struct dirent *file)
{
    const char *name = file->d_name;
    return list_stem(name) > 0 ||
           (adm_scan_text(name, "kernel") && names_trace(name, strlen(name)));
}

/* Lists by name, then kernels by number and name. Of the forms of each, grouped comes before raw.
 */
static int in_order(const struct dirent **a, const struct dirent **b)
{
    const char *names[] = {(*a)->d_name, (*b)->d_name};
    char keys[2][512];
    for (size_t i = 0; i < 2; i++) {
        const char *name = names[i];
        size_t length = length_uncompressed(name);
        size_t stem = list_stem(name) ? list_stem(name) : length_without(name, length, layouts);
        struct adm_command kernel;
        (void)identify(name, &kernel);
        bool raw = stem == length || name[length - 1] == 'e';
        (void)snprintf(keys[i], sizeof keys[i], "%d%020" PRIu64 "%.*s %d%s", !list_stem(name),
                       kernel.number, (int)stem, name, raw, name + stem);
    }
    return strcmp(keys[0], keys[1]);
}

static enum adamem_status read_list_file(struct adm_kernel_list *list, struct adm_input *input,
                                         const char *folder, const char *name,
                                         struct adamem_error *error)
{
    char path[2 * PATH_BYTES];
    (void)snprintf(path, sizeof path, "%s%s", folder, name);
    struct adm_stream *stream = NULL;
    ADM_TRY(adm_input_add_file(input, path, error));
    ADM_TRY(adm_stream_open(path, &input->options, &stream, error));
    size_t commands = list->commands.count;
    uint64_t kernels = list->kernels;
    uint64_t repeats = list->repeats;
    enum adamem_status status = read_lines(list, input, stream, path, error);
    adm_stream_close(stream);
    /* An earlier list under another name: its copies must not run twice either. */
    while (list->kernels == kernels && list->repeats > repeats && list->commands.count > commands) {
        free(list->commands.items[--list->commands.count].name);
    }
    return status;
}

/* Reads the first form of each list, or without any list takes the kernel files. */
static enum adamem_status read_files(struct adm_kernel_list *list, struct adm_input *input,
                                     const char *folder, struct dirent **files, int count,
                                     struct adamem_error *error)
{
    const struct adm_stream no_list = {.name = input->name};
    const char *unlisted = NULL;
    for (int i = 0; i < count; i++) {
        const char *name = files[i]->d_name;
        const char *previous = i > 0 ? files[i - 1]->d_name : "";
        size_t stem = list_stem(name);
        struct adm_command kernel;
        (void)identify(name, &kernel);
        if (stem > 0 && (list_stem(previous) != stem || memcmp(previous, name, stem) != 0)) {
            ADM_TRY(read_list_file(list, input, folder, name, error));
        } else if (stem == 0 && list->lists == 0) {
            ADM_TRY(add_kernel(list, input, &no_list, folder, name, error));
        } else if (stem == 0 && !unlisted && !adm_kernel_list_has(list, &kernel, kernel.number)) {
            unlisted = name;
        }
    }
    if (unlisted) {
        adm_warn(input, NULL, "unlisted-kernel",
                 "%s%s does not run, nor any other file that the folder's " LIST_NAME " leaves out",
                 folder, unlisted);
    }
    return count > 0 ? ADAMEM_OK : ADAMEM_END;
}

/* ADAMEM_END if it has no list and no kernel file. `inner` is empty or ends in a slash. */
static enum adamem_status read_folder(struct adm_kernel_list *list, struct adm_input *input,
                                      const char *inner, struct adamem_error *error)
{
    char folder[PATH_BYTES + sizeof "/traces/"];
    (void)snprintf(folder, sizeof folder, "%s%s%s", input->path,
                   input->path[adm_folder_length(input->path)] ? "/" : "", inner);
    struct dirent **files = NULL;
    int count = scandir(folder, &files, is_wanted, in_order);
    if (count < 0) {
        return errno == ENOENT || errno == ENOTDIR
                   ? ADAMEM_END
                   : adm_system_fail(error, "%s: cannot read the folder", folder);
    }
    enum adamem_status status = read_files(list, input, folder, files, count, error);
    for (int i = 0; i < count; i++) {
        free(files[i]);
    }
    free(files);
    return status;
}

enum adamem_status adm_kernel_list_read(struct adm_kernel_list *list, struct adm_input *input,
                                        struct adamem_error *error)
{
    enum adamem_status status = input->stream
                                    ? read_lines(list, input, input->stream, input->path, error)
                                    : read_folder(list, input, "", error);
    /* The tracer writes to "traces" in the folder where the program ran. */
    status = status == ADAMEM_END ? read_folder(list, input, "traces/", error) : status;
    if (status == ADAMEM_END) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s: the folder has no Accel-Sim " LIST_NAME " and no kernel-*.trace* file",
                        input->name);
    }
    ADM_TRY(status);
    if (list->kernels == 0) {
        return adm_fail(error, ADAMEM_INVALID,
                        "%s%s: there is neither a kernel's header nor a list that names a kernel",
                        input->name, input->stream ? ":1" : "");
    }
    return ADAMEM_OK;
}

void adm_kernel_list_free(struct adm_kernel_list *list)
{
    for (size_t i = 0; i < list->commands.count; i++) {
        free(list->commands.items[i].name);
    }
    free(list->commands.items);
    adm_hash_map_free(&list->named);
}
