/* Reads an input to its end, as adamem_run() would, and writes down what it gave. */
#ifndef ADM_TEST_TRANSCRIPT_H
#define ADM_TEST_TRANSCRIPT_H

#include <adamem/input.h>

/*
 * An access of a stream is "R1000/4 ", with "#sm", "!pc" and "@time" where it has them, and
 * "| " stands between streams. A kernel is
 * "name<blocks,threads> ", a block "[x] ", a warp "w0: " and an instruction
 * "opcode:mask:address of lane 1>destination<source<source ". Texts are cut off when full.
 */
struct transcript {
    enum adamem_status status; /* ADAMEM_END if all went well */
    struct adamem_error error;
    char format[16];
    char text[2048];
    char warnings[256]; /* their kinds */
    char assumptions[1024];
    char columns[256]; /* "heading=use " for each */
    uint64_t digest;   /* of all accesses of streams */
    size_t length;
    enum adamem_entry entry;
    uint32_t max_in_flight;
    uint64_t works;
    uint64_t ops[ADAMEM_OP_FENCE + 1];
    uint64_t shared;
};

/* With `bytes` of SIZE_MAX, `data` is ignored and `name` is a path. */
void transcribe(const char *name, const void *data, size_t bytes,
                struct adamem_input_options options, struct transcript *out);

#endif
