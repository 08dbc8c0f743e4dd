/* The lines of the native format, each on its own. docs/native-format.md is the reference. */
#ifndef ADM_NATIVE_STATEMENT_H
#define ADM_NATIVE_STATEMENT_H

#include "input/io/stream.h"
#include "support/array.h"

#define ADM_MAX_ARRAYS 1024
#define ADM_MAX_NAME_BYTES 255

/* The arrays that were declared. */
typedef ADM_ARRAY(struct adamem_range) adm_arrays;

enum adm_statement_kind {
    ADM_STATEMENT_ARRAY,
    ADM_STATEMENT_COPY,
    ADM_STATEMENT_KERNEL,
    ADM_STATEMENT_BLOCK,
    ADM_STATEMENT_WARP,
    ADM_STATEMENT_INSTRUCTION
};

struct adm_statement {
    enum adm_statement_kind kind;
    char name[ADM_MAX_NAME_BYTES + 1]; /* of an array or a kernel; an instruction's opcode */
    struct adamem_range range;         /* of an array or a copy, without its name */
    struct adamem_work kernel;         /* without its name and arrays */
    bool has_index;
    bool has_pc;
    uint32_t index[3];                     /* of a block, or a warp in [0] */
    struct adamem_operation operation;     /* without its line and text */
    struct adamem_instruction instruction; /* without its operation */
    uint64_t lanes[ADAMEM_LANES];
};

/* `text` is the stream's last line, without its comment or blanks around it, and not empty. */
enum adm_statement_kind adm_statement_kind_of(const char *text);
enum adamem_status adm_statement_parse(const struct adm_stream *stream, const char *text,
                                       const adm_arrays *arrays, struct adm_statement *statement,
                                       struct adamem_error *error);

/* The array of this name, or NULL. */
const struct adamem_range *adm_arrays_find(const adm_arrays *arrays, const char *name,
                                           size_t length);

#endif
