/* The compiler's memory and names, and the way out of it after a mistake. */
#include "input/kernel/parse/compiler.h"

#include "input/reader/reader.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void adm_mistake(struct adm_compiler *compiler, struct adm_place place, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (compiler->setting) {
        adm_set_error(compiler->error, ADAMEM_INVALID, "%s:%u:%u: in the setting %.200s: %s",
                      compiler->file, compiler->setting_place.line, compiler->setting_place.column,
                      compiler->setting, cause);
    } else {
        adm_set_error(compiler->error, ADAMEM_INVALID, "%s:%u:%u: %s", compiler->file, place.line,
                      place.column, cause);
    }
    longjmp(compiler->escape, ADAMEM_INVALID);
}

void adm_compiler_require(struct adm_compiler *compiler, struct adm_place place,
                          enum adamem_status status)
{
    if (status == ADAMEM_INVALID || status == ADAMEM_IO_ERROR) {
        adm_set_error(compiler->error, status, "%s:%u:%u: %s", compiler->file, place.line,
                      place.column, compiler->error->message);
    }
    if (status != ADAMEM_OK) {
        compiler->error->status = status;
        longjmp(compiler->escape, 1);
    }
}

const char *adm_compiler_path(struct adm_compiler *compiler, const char *name)
{
    /* A bare "-" would be standard input. */
    const char *beside =
        strcmp(name, "-") == 0 && adm_folder_length(compiler->file) == 0 ? "./" : compiler->file;
    size_t folder = *name == '/' ? 0 : (size_t)adm_folder_length(beside);
    char *path = adm_compiler_take(compiler, compiler->kept, folder + strlen(name) + 1);
    memcpy(path, beside, folder);
    memcpy(path + folder, name, strlen(name) + 1);
    adm_compiler_require(compiler, (struct adm_place){0},
                         adm_input_add_file(compiler->input, path, compiler->error));
    return path;
}

void *adm_compiler_take(struct adm_compiler *compiler, struct adm_arena *arena, size_t bytes)
{
    void *memory = adm_arena_take(arena, bytes, 1);
    if (!memory) {
        longjmp(compiler->escape, adm_no_memory(compiler->error));
    }
    return memory;
}

char *adm_compiler_keep(struct adm_compiler *compiler, const char *text, size_t length)
{
    return memcpy(adm_compiler_take(compiler, compiler->kept, length + 1), text, length);
}

void adm_compiler_map(struct adm_compiler *compiler, struct adm_hash_map *map, uint64_t key,
                      void *item)
{
    if (!adm_hash_map_set_pointer(map, key, item)) {
        longjmp(compiler->escape, adm_no_memory(compiler->error));
    }
}

struct adm_name *adm_compiler_name(struct adm_compiler *compiler, const char *text, size_t length)
{
    uint64_t key = adm_hash_bytes(0, text, length);
    struct adm_name *name;
    for (; (name = adm_hash_map_get(&compiler->names, key).pointer); key++) {
        if (strncmp(name->text, text, length) == 0 && name->text[length] == '\0') {
            return name;
        }
    }
    name = adm_compiler_take(compiler, &compiler->syntax, sizeof *name);
    name->text = adm_compiler_keep(compiler, text, length);
    adm_compiler_map(compiler, &compiler->names, key, name);
    return name;
}

void adm_compiler_spend(struct adm_compiler *compiler, struct adm_place place)
{
    if (++compiler->effort > ADM_KERNEL_MAX_EFFORT) {
        adm_mistake(compiler, place, "the description is too large after unrolling");
    }
}
