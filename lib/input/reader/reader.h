/* What a format gives to adamem_input_open(), and what it gets. formats.c lists the formats. */
#ifndef ADM_READER_H
#define ADM_READER_H

#include "input/reader/blocks.h"
#include "input/reader/unmodelled.h"
#include "support/arena.h"
#include "support/array.h"

#include <adamem/input.h>

/* What a reader works from. It lives, at one address, until after the reader's `close`. */
struct adm_input {
    struct adamem_input_options options; /* complete, whatever size the caller's had */
    const char *name;                    /* for messages: the path, or "standard input" */
    const char *path;                    /* NULL for memory and standard input */
    struct adm_stream *stream;           /* at its first line; NULL only for a folder */
    struct adm_blocks *blocks;           /* after adm_input_use_blocks() */
    uint64_t kernels_seen;
    uint64_t kernels_selected;
    struct adm_arena memory; /* for what lasts until the input is closed */
    ADM_ARRAY(const char *) files;
    struct adm_unmodelled unknown_opcodes;
    struct adm_unmodelled cache_controls;
};

/* The highest answer wins. Where two formats share it, opening fails and names both. */
enum adm_match {
    ADM_MATCH_NO,
    ADM_MATCH_FALLBACK, /* readable, but any format that also fits is the better reading */
    ADM_MATCH_LIKELY,   /* the lines have this format's shape */
    ADM_MATCH_CERTAIN   /* it has a signature */
};

struct adm_format {
    const char *name;
    /* NULL for a format that is only chosen by name. */
    enum adm_match (*recognise)(const struct adm_prefix *prefix,
                                const struct adamem_input_options *options);
    /*
     * Fills `source`, which arrives zeroed but for its size. The reader is `source->context`: once
     * that is set, `close` is called for it, also if `open` then fails. Its first member must be
     * the pointer `input`. `next_work` may be called before a kernel's last block was opened.
     */
    enum adamem_status (*open)(struct adm_input *input, struct adamem_source *source,
                               struct adamem_error *error);
    void (*close)(void *reader);

    /* These may be NULL. */
    const char *(*assumptions)(const void *reader);
    bool (*has_parameter)(const void *reader, const char *name);
    double (*progress)(const void *reader); /* otherwise the stream's */
    const char *(*column_at)(const void *reader, size_t index, const char **heading);
};

/* NULL past the last. */
const struct adm_format *adm_format_at(size_t index);

/*
 * Passes "file:line: message" (only the message, where `stream` is NULL) to the caller's
 * `on_warning`. Callers count the calls of each kind, so warn once a kernel, not once an access.
 */
void adm_warn(const struct adm_input *input, const struct adm_stream *stream, const char *kind,
              const char *format, ...) ADM_PRINTF(4, 5);

/* For a trace with warps: makes `input->blocks`, from which the source then gives its batches. */
enum adamem_status adm_input_use_blocks(struct adm_input *input, struct adamem_source *source,
                                        struct adamem_error *error);

/* Notes a further file that the input reads, for adamem_input_file_at(). Call it during `open`. */
enum adamem_status adm_input_add_file(struct adm_input *input, const char *path,
                                      struct adamem_error *error);

/* Whether `options.kernels` picks this kernel. Numbers are the trace's own, or count from 1. */
bool adm_input_selects(struct adm_input *input, uint64_t number, const char *name);
/*
 * For `next_work` after the last kernel: warns of what was not modelled, and if the selection
 * picked nothing. Gives ADAMEM_END.
 */
enum adamem_status adm_input_end(const struct adm_input *input);

#endif
