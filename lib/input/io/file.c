/* Reads from a descriptor or from memory, and lets a caller cancel while a pipe is idle. */
#include "input/io/file.h"

#include "support/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PATIENCE_MS 100

void adm_set_system_error(struct adamem_error *error, const char *format, ...)
{
    char cause[128] = "unknown error";
    (void)strerror_r(errno, cause, sizeof cause);
    char what[sizeof error->message];
    ADM_WITH_ARGUMENTS(format, (void)vsnprintf(what, sizeof what, format, arguments));
    adm_set_error(error, ADAMEM_IO_ERROR, "%s: %s", what, cause);
}

enum adamem_status adm_file_open(struct adm_file *file, const char *path,
                                 struct adamem_error *error)
{
    *file = (struct adm_file){.descriptor = STDIN_FILENO};
    if (strcmp(path, "-") != 0) {
        file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (file->descriptor < 0) {
            return adm_system_fail(error, "cannot open");
        }
        file->owned = true;
    }
    struct stat about;
    if (fstat(file->descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
        lseek(file->descriptor, 0, SEEK_CUR) == 0) {
        file->seekable = true;
        file->bytes = (uint64_t)about.st_size;
    }
    return ADAMEM_OK;
}

void adm_file_open_memory(struct adm_file *file, const void *data, size_t bytes)
{
    *file = (struct adm_file){.descriptor = -1, .seekable = true, .memory = data, .bytes = bytes};
}

void adm_file_close(struct adm_file *file)
{
    if (file->owned) {
        (void)close(file->descriptor);
    }
}

/* Waits in short spells, so that an idle pipe cannot hold off a cancellation. */
static bool await_data(const struct adm_file *file)
{
    struct pollfd wanted = {.fd = file->descriptor, .events = POLLIN};
    for (;;) {
        int ready = poll(&wanted, 1, PATIENCE_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            return true;
        }
        if (file->keep_going && !file->keep_going(file->context)) {
            return false;
        }
    }
}

enum adamem_status adm_file_read(struct adm_file *file, void *buffer, size_t wanted, size_t *got,
                                 struct adamem_error *error)
{
    *got = 0;
    if (file->descriptor < 0 && file->offset < file->bytes) {
        *got = (size_t)adm_min(wanted, file->bytes - file->offset);
        memcpy(buffer, file->memory + file->offset, *got);
    }
    while (file->descriptor >= 0 && *got < wanted) {
        if (!file->seekable && !await_data(file)) {
            return adm_fail(error, ADAMEM_CANCELLED, "cancelled");
        }
        ssize_t count = read(file->descriptor, (char *)buffer + *got, wanted - *got);
        if (count == 0) {
            break;
        }
        if (count > 0) {
            *got += (size_t)count;
        } else if (errno != EINTR && errno != EAGAIN) {
            return adm_system_fail(error, "cannot read");
        }
    }
    file->offset += *got;
    return ADAMEM_OK;
}

enum adamem_status adm_file_read_at(const struct adm_file *file, uint64_t offset, void *buffer,
                                    size_t bytes, struct adamem_error *error)
{
    if (file->descriptor < 0) {
        memcpy(buffer, file->memory + offset, bytes);
        return ADAMEM_OK;
    }
    for (size_t done = 0; done < bytes;) {
        ssize_t count =
            pread(file->descriptor, (char *)buffer + done, bytes - done, (off_t)(offset + done));
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0) {
            return adm_fail(error, ADAMEM_IO_ERROR, "the file shrank while it was read");
        } else if (errno != EINTR) {
            return adm_system_fail(error, "cannot read");
        }
    }
    return ADAMEM_OK;
}
