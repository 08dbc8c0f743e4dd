/* Each source file is read once for a kernel, as far as the last line that the kernel names. */
#include "input/sass/decode/source_lines.h"

#include "support/scan.h"

#include <sys/stat.h>

#define MAX_TEXT_BYTES 200

struct attacher {
    struct adm_kernel *kernel;
    struct adm_arena *memory;
    const struct adm_label *file;
    struct adm_hash_map texts; /* by line, for those of `file` that the kernel names */
    uint32_t last_line;
};

static const char unread[] = "";

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static char *keep_text(const struct attacher *attacher, uint32_t line, const char *text)
{
    const char *path = attacher->file->name;
    char *kept = adm_arena_take(attacher->memory, MAX_TEXT_BYTES, 1);
    if (kept) {
        struct adm_text out = adm_text_over(kept, MAX_TEXT_BYTES);
        text = adm_skip_blanks(text);
        adm_text_add(&out, "%s:%u: ", path + adm_folder_length(path), line);
        adm_text_add_bytes(&out, text, adm_trimmed_length(text, strlen(text)));
        for (char *at = kept; *at; at++) {
            *at = (char)(*at >= ' ' && *at <= '~' ? *at : ' ');
        }
    }
    return kept;
}

/* A source that cannot be read is no reason to stop, so its errors are dropped. */
static void read_texts(struct attacher *attacher, const char *path)
{
    struct adamem_error ignored;
    struct adm_stream *stream = NULL;
    struct adm_text_line line;
    if (adm_stream_open(path, NULL, &stream, &ignored) != ADAMEM_OK) {
        return;
    }
    while (stream->line < attacher->last_line &&
           adm_stream_line(stream, &line, &ignored) == ADAMEM_OK) {
        char *text = adm_hash_map_get(&attacher->texts, stream->line).pointer
                         ? keep_text(attacher, (uint32_t)stream->line, line.text)
                         : NULL;
        if (text) {
            adm_hash_map_slot(&attacher->texts, stream->line)->value.pointer = text;
        }
    }
    adm_stream_close(stream);
}

static enum adamem_status find_and_read(struct attacher *attacher, struct adm_input *input,
                                        struct adamem_error *error)
{
    const char *named = attacher->file->name, *listing = attacher->kernel->listing->name;
    char *beside = adm_text_format("%.*s%s", adm_folder_length(listing), listing,
                                   named + adm_folder_length(named));
    if (!beside) {
        return adm_no_memory(error);
    }
    const char *path = is_file(named) ? named : is_file(beside) ? beside : NULL;
    enum adamem_status status = ADAMEM_OK;
    if (path) {
        read_texts(attacher, path);
        status = adm_input_add_file(input, path, error);
    }
    free(beside);
    return status;
}

static void set_text(struct attacher *attacher, uint32_t index)
{
    struct adamem_operation *operation = &attacher->kernel->operations[index];
    const char *text = adm_hash_map_get(&attacher->texts, operation->line).pointer;
    operation->text = text != unread ? text : keep_text(attacher, operation->line, operation->text);
    struct adamem_operation(*parts)[2] = attacher->kernel->instructions[index].parts;
    for (uint32_t space = 0; parts && space <= ADAMEM_SPACE_LOCAL; space++) {
        parts[space][0].text = parts[space][1].text = operation->text;
    }
}

static enum adamem_status attach_file(struct attacher *attacher, uint32_t first,
                                      struct adm_input *input, struct adamem_error *error)
{
    const struct adm_kernel *kernel = attacher->kernel;
    for (uint32_t i = first; i < kernel->count; i++) {
        const struct adm_statement *statement = adm_kernel_statement(kernel, i);
        if (statement->source_file == attacher->file) {
            attacher->last_line = (uint32_t)adm_max(attacher->last_line, statement->source_line);
            if (!adm_hash_map_set_pointer(&attacher->texts, statement->source_line,
                                          (void *)unread)) {
                return adm_no_memory(error);
            }
        }
    }
    ADM_TRY(find_and_read(attacher, input, error));
    for (uint32_t i = first; i < kernel->count; i++) {
        if (adm_kernel_statement(kernel, i)->source_file == attacher->file) {
            set_text(attacher, i);
        }
    }
    return attacher->memory->failed ? adm_no_memory(error) : ADAMEM_OK;
}

enum adamem_status adm_attach_source_lines(struct adm_kernel *kernel, struct adm_input *input,
                                           struct adm_arena *memory, struct adamem_error *error)
{
    for (uint32_t i = 0; i < kernel->count; i++) {
        struct attacher attacher = {.kernel = kernel,
                                    .memory = memory,
                                    .file = adm_kernel_statement(kernel, i)->source_file};
        if (attacher.file && kernel->operations[i].text == adm_kernel_text(kernel, i)) {
            enum adamem_status status = attach_file(&attacher, i, input, error);
            adm_hash_map_free(&attacher.texts);
            ADM_TRY(status);
        }
    }
    return ADAMEM_OK;
}
