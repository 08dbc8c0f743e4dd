/*
 * What every pass of the compiler for kernel descriptions shares: memory, names, limits and
 * mistakes. The first mistake ends the compilation with a long jump. That leaks nothing, as all the
 * memory that the passes use belongs to this struct.
 */
#ifndef ADM_KERNEL_COMPILER_H
#define ADM_KERNEL_COMPILER_H

#include "input/kernel/execute/program.h"
#include "support/arena.h"
#include "support/error.h"
#include "support/hash_map.h"

#include <setjmp.h>

#define ADM_KERNEL_MAX_FILE_BYTES (1 << 20)
#define ADM_KERNEL_MAX_NESTING 200
#define ADM_KERNEL_MAX_NAMES 1024
#define ADM_KERNEL_MAX_ITEMS 1024
#define ADM_KERNEL_MAX_LAUNCH_NODES 32768
#define ADM_KERNEL_MAX_FILE_NODES 262144
/* Bounds the time spent on code that folds to nothing, such as empty loops that are unrolled. */
#define ADM_KERNEL_MAX_EFFORT (16 * ADM_KERNEL_MAX_FILE_NODES)
#define ADM_KERNEL_MAX_SLOTS 512
#define ADM_KERNEL_MAX_THREADS 1024
#define ADM_KERNEL_MAX_ADDRESS (INT64_C(1) << 48)
#define ADM_KERNEL_MAX_PRIVATE_BYTES (INT64_C(1) << 19)

struct adm_input;
struct adm_symbol;

/* Equal words share one of these. */
struct adm_name {
    const char *text;
    struct adm_symbol *symbol; /* its innermost declaration, or NULL */
};

struct adm_compiler {
    struct adm_input *input;
    const char *file;
    struct adamem_error *error;
    jmp_buf escape;
    struct adm_arena *kept;   /* lives as long as the description */
    struct adm_arena syntax;  /* lives until the file is compiled */
    struct adm_arena scratch; /* lives until a launch is compiled */
    struct adm_hash_map names;
    struct adm_hash_map shared_nodes; /* of the launch, so that equal ones are computed once */
    /* While a parameter's value from the caller is read: "NAME=VALUE", and the declaration. */
    const char *setting;
    struct adm_place setting_place;
    uint32_t node_count;
    uint32_t effort;
};

/* Ends the compilation with "file:line:column: cause". */
_Noreturn void adm_mistake(struct adm_compiler *compiler, struct adm_place place,
                           const char *format, ...) ADM_PRINTF(3, 4);
/* Unless `status` is ADAMEM_OK, ends it with the place before the message that `error` has. */
void adm_compiler_require(struct adm_compiler *compiler, struct adm_place place,
                          enum adamem_status status);
/* The path of a file that the description names, which it notes as one of the input's. */
const char *adm_compiler_path(struct adm_compiler *compiler, const char *name);
/* Zeroed memory from one of the compiler's arenas. It ends the compilation if there is none. */
void *adm_compiler_take(struct adm_compiler *compiler, struct adm_arena *arena, size_t bytes);
/* A terminated copy that lives as long as the description. */
char *adm_compiler_keep(struct adm_compiler *compiler, const char *text, size_t length);
/* Adds to one of the compiler's maps. It ends the compilation if there is no memory. */
void adm_compiler_map(struct adm_compiler *compiler, struct adm_hash_map *map, uint64_t key,
                      void *item);
struct adm_name *adm_compiler_name(struct adm_compiler *compiler, const char *text, size_t length);
/* Counts one unit of work against the file's limit. */
void adm_compiler_spend(struct adm_compiler *compiler, struct adm_place place);

#endif
