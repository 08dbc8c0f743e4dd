/*
 * Lines of text from a file, standard input or memory, however they were saved: plain, gzip, xz or
 * zstd; UTF-8 or UTF-16, with or without a byte order mark; LF, CRLF or CR; with or without a last
 * newline. Empty, binary, cut-off and corrupt input and overlong lines are errors.
 */
#ifndef ADM_STREAM_H
#define ADM_STREAM_H

#include "support/error.h"

#include <adamem/input.h>

#define ADM_MAX_LINE_BYTES (UINT32_C(1) << 20)
/* This many bytes after the end of any line can be read, so that scanners may take whole words. */
#define ADM_STREAM_SLACK 128

struct adm_decoder;

struct adm_stream {
    const char *name;
    uint64_t line;     /* the number of the last line that was taken */
    bool unterminated; /* the input's last line is in the window, and had no newline */
    /* The window: whole lines, each ended by '\n'. Fast readers move `at` and `line` themselves. */
    char *at;
    char *end;
    struct adm_decoder *decoder;
};

/* Writable, NUL-terminated in place of its newline, and valid until the stream's next call. */
struct adm_text_line {
    char *text;
    size_t length;
};

/* The start of an input: whole lines ended by '\n', with no NUL among or promised after them. */
struct adm_prefix {
    const char *text;
    size_t bytes; /* about 256 KiB, unless the input is shorter */
    bool whole;   /* nothing follows */
    bool binary;  /* a NUL follows, or much of it is control characters */
};

/* "-" is standard input. Only `keep_going` and `context` of `options` are used; it may be NULL. */
enum adamem_status adm_stream_open(const char *path, const struct adamem_input_options *options,
                                   struct adm_stream **stream, struct adamem_error *error);
enum adamem_status adm_stream_open_memory(const char *name, const void *data, size_t bytes,
                                          const struct adamem_input_options *options,
                                          struct adm_stream **stream, struct adamem_error *error);
void adm_stream_close(struct adm_stream *stream);

/* Shows the start without taking it. Only before the first line is taken. */
enum adamem_status adm_stream_peek(struct adm_stream *stream, struct adm_prefix *prefix,
                                   struct adamem_error *error);
/* For logs that hold a program's output: stray NULs read as '?'. Only before the first line. */
void adm_stream_tolerate_nuls(struct adm_stream *stream);
/* Takes the next line; ADAMEM_END after the last, and again if asked again. */
enum adamem_status adm_stream_line(struct adm_stream *stream, struct adm_text_line *line,
                                   struct adamem_error *error);
/* Gives back the line that was just taken, which must be unchanged. */
void adm_stream_unread(struct adm_stream *stream, const struct adm_text_line *line);
/* Puts at least one line in the window if it is empty; ADAMEM_END if none is left. */
enum adamem_status adm_stream_fill(struct adm_stream *stream, struct adamem_error *error);

/* The share of the file's own bytes that has been read; negative for a pipe. */
double adm_stream_progress(const struct adm_stream *stream);

/*
 * For a file that is text up to a NUL and binary after it. If the window is empty and the NUL is
 * next, this opens the rest to adm_stream_read_at() and gives its range; otherwise ADAMEM_END.
 */
enum adamem_status adm_stream_enter_binary(struct adm_stream *stream, uint64_t *start,
                                           uint64_t *end, struct adamem_error *error);
enum adamem_status adm_stream_read_at(struct adm_stream *stream, uint64_t offset, void *buffer,
                                      size_t bytes, struct adamem_error *error);

/* Writes "file:line", for a source's `locate`. */
void adm_stream_place(const struct adm_stream *stream, char *text, size_t capacity);
/* Puts "file:line: " before the message of a failure that names no file, and gives `status`. */
enum adamem_status adm_stream_locate(const struct adm_stream *stream, enum adamem_status status,
                                     struct adamem_error *error);
/* Fills `error` with "file:line: cause", for the last line taken, and gives ADAMEM_INVALID. */
void adm_stream_set_error(const struct adm_stream *stream, struct adamem_error *error,
                          const char *format, ...) ADM_PRINTF(3, 4);
#define adm_stream_fail(stream, error, ...)                                                        \
    (adm_stream_set_error(stream, error, __VA_ARGS__), ADAMEM_INVALID)

#endif
