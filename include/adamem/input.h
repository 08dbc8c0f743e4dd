/*
 * Inputs: traces and kernel descriptions, as sources for adamem_run(). The format and the
 * compression are recognised by content, and files are read as streams.
 *
 *   adamem_input_open, adamem_run(gpu, adamem_input_source(input), ...), adamem_input_close
 */
#ifndef ADAMEM_INPUT_H
#define ADAMEM_INPUT_H

#include <adamem/run.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every field may be zero. What the fields point to must outlive the input. */
struct adamem_input_options {
    uint32_t size;
    const char *format;  /* a name from adamem_format_name_at(); NULL detects it */
    const char *kernels; /* which to run: numbers, ranges and name patterns, as "2,5-7,*gemm*" */

    /* Kernel descriptions: "NAME=VALUE" for their parameters. */
    const char *const *parameters;
    size_t parameter_count;

    /* Traces without warps. Zero leaves each to the format. */
    const char *entry;      /* "l1", "l2" or "dram" */
    uint32_t access_bytes;  /* where a line gives no size */
    uint32_t max_in_flight; /* accesses */
    uint32_t radix;         /* 10 or 16, for addresses without 0x */

    /* Traces without registers: the loads that a warp issues before it waits for them. */
    uint32_t loads_in_flight;

    /* `kind` is a short fixed word, by which to count repeats. */
    void (*on_warning)(void *context, const char *kind, const char *message);
    /* Called during long reads; false cancels. */
    bool (*keep_going)(void *context);
    void *context;

    /*
     * For a description that launches from a .cu, .ptx or .cubin file: gives the text that nvdisasm
     * prints for it, which must outlive the input. Without it only listings can be launched.
     */
    enum adamem_status (*get_listing)(void *context, const char *path, const char **listing,
                                      size_t *bytes, struct adamem_error *error);
    /*
     * What each column of an address list holds, as "pc,op,address,-": address, op, is_write,
     * is_read, size, sm, time_ns, cycle, pc, or - for one to skip. It overrides a header. Without
     * `format`, any input but a kernel trace or description is then an address list.
     */
    const char *columns;
};

struct adamem_input;

/* NULL past the last. */
ADAMEM_API const char *adamem_format_name_at(size_t index);

/* Opens a file, an Accel-Sim folder or kernel list, or "-". `options` may be NULL. */
ADAMEM_API enum adamem_status adamem_input_open(const char *path,
                                                const struct adamem_input_options *options,
                                                struct adamem_input **input,
                                                struct adamem_error *error);
/* The same for bytes in memory, which must outlive the input. `name` stands in messages. */
ADAMEM_API enum adamem_status adamem_input_open_memory(const char *name, const void *data,
                                                       size_t bytes,
                                                       const struct adamem_input_options *options,
                                                       struct adamem_input **input,
                                                       struct adamem_error *error);
ADAMEM_API void adamem_input_close(struct adamem_input *input);
ADAMEM_API const struct adamem_source *adamem_input_source(struct adamem_input *input);
ADAMEM_API const char *adamem_input_format(const struct adamem_input *input);
/* What the reader had to assume, such as dependencies that the format lacks; NULL for nothing. */
ADAMEM_API const char *adamem_input_assumptions(const struct adamem_input *input);
/* The share that has been read, 0 to 1; negative where that is not known. */
ADAMEM_API double adamem_input_progress(const struct adamem_input *input);
/* Whether it declares a parameter of this name. Inputs ignore parameters that they lack. */
ADAMEM_API bool adamem_input_has_parameter(const struct adamem_input *input, const char *name);
/*
 * What a column of an address list was taken for, in the words of `options.columns`. NULL past the
 * last, and for a list whose rows are not in fixed columns. `heading`, which may be NULL, gets the
 * column's name in the file's header, or "".
 */
ADAMEM_API const char *adamem_input_column_at(const struct adamem_input *input, size_t index,
                                              const char **heading);
/* The paths of the files that it reads or names, known once it is open; NULL past the last. */
ADAMEM_API const char *adamem_input_file_at(const struct adamem_input *input, size_t index);

#ifdef __cplusplus
}
#endif

#endif
