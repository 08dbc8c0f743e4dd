/* The bytes of an input as they are stored: a file, standard input or memory. */
#ifndef ADM_FILE_H
#define ADM_FILE_H

#include "support/error.h"

/* Messages from here give only the cause; the stream adds the name and the line. */
struct adm_file {
    int descriptor; /* negative for memory */
    bool owned;     /* standard input is not ours to close */
    bool seekable;
    const unsigned char *memory;
    uint64_t bytes;  /* if seekable */
    uint64_t offset; /* how much adm_file_read() has given */
    /* Asked while a pipe has nothing to give; may be NULL. */
    bool (*keep_going)(void *context);
    void *context;
};

enum adamem_status adm_file_open(struct adm_file *file, const char *path,
                                 struct adamem_error *error);
void adm_file_open_memory(struct adm_file *file, const void *data, size_t bytes);
void adm_file_close(struct adm_file *file);

/* Gives fewer than `wanted` only at the end, so that nothing depends on a pipe's timing. */
enum adamem_status adm_file_read(struct adm_file *file, void *buffer, size_t wanted, size_t *got,
                                 struct adamem_error *error);
/* For a seekable file, and a range within its `bytes`. */
enum adamem_status adm_file_read_at(const struct adm_file *file, uint64_t offset, void *buffer,
                                    size_t bytes, struct adamem_error *error);

/* Fills `error` with "what: " and the text of `errno`. */
void adm_set_system_error(struct adamem_error *error, const char *format, ...) ADM_PRINTF(2, 3);
#define adm_system_fail(error, ...) (adm_set_system_error(error, __VA_ARGS__), ADAMEM_IO_ERROR)

#endif
