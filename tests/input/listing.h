/* Reads an input with warps to its end, and lists all that the model would be told. */
#ifndef ADM_TEST_LISTING_H
#define ADM_TEST_LISTING_H

#include <adamem/input.h>

/*
 * `code` has a line for each instruction, as "load.global.8 r4x2 <2,3 /ffff @1000+8", or with
 * "@1000,1004" for a list of the active lanes. `outline` is "name[0.0.0 w0:3 w1:0] copy:a+n ".
 * Both stop growing when full, and `digest` covers everything.
 */
struct listing {
    enum adamem_status status; /* ADAMEM_END if all went well */
    struct adamem_error error;
    char code[2048];
    char outline[512];
    char warnings[256]; /* their kinds */
    char last_warning[256];
    uint64_t digest;
    uint64_t instructions;
    struct adamem_work kernel;         /* the last one; its pointers are stale */
    struct adamem_operation operation; /* likewise */
    double progress;                   /* at the end */
};

/* Blocks stay open until this many are, as they do in an SM. */
#define LISTING_RESIDENT_BLOCKS 3

/* These take `options.kernels`, `format` and `keep_going`. Memory goes by the name "t". */
void list_memory(const void *data, size_t bytes, struct adamem_input_options options,
                 struct listing *out);
void list_path(const char *path, struct adamem_input_options options, struct listing *out);

#endif
