/* Scratch space that starts in memory and goes on in a temporary file. */
#include "input/io/spill.h"

#include "support/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && *chosen ? chosen : "/tmp";
}

static enum adamem_status cannot_write(struct adamem_error *error)
{
    return adm_system_fail(error, "cannot write a temporary file in %s (TMPDIR names the folder)",
                           folder());
}

static enum adamem_status create_file(struct adm_file *file, struct adamem_error *error)
{
    char path[4096];
    if (snprintf(path, sizeof path, "%s/adamem-XXXXXX", folder()) >= (int)sizeof path) {
        errno = ENAMETOOLONG;
        return cannot_write(error);
    }
    int descriptor = mkstemp(path);
    if (descriptor < 0) {
        return cannot_write(error);
    }
    (void)unlink(path);
    (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    *file = (struct adm_file){.descriptor = descriptor, .owned = true, .seekable = true};
    return ADAMEM_OK;
}

static size_t bytes_in_memory(const struct adm_spill *spill, uint64_t offset, size_t bytes)
{
    return offset < spill->memory_bytes ? (size_t)adm_min(bytes, spill->memory_bytes - offset) : 0;
}

enum adamem_status adm_spill_write(struct adm_spill *spill, uint64_t offset, const void *data,
                                   size_t bytes, struct adamem_error *error)
{
    size_t done = bytes_in_memory(spill, offset, bytes);
    if (done > 0) {
        if (!spill->memory && !(spill->memory = malloc(spill->memory_bytes))) {
            return adm_no_memory(error);
        }
        memcpy(spill->memory + offset, data, done);
    }
    if (done < bytes && !spill->file.owned) {
        ADM_TRY(create_file(&spill->file, error));
    }
    while (done < bytes) {
        ssize_t count = pwrite(spill->file.descriptor, (const char *)data + done, bytes - done,
                               (off_t)(offset + done - spill->memory_bytes));
        if (count > 0) {
            done += (size_t)count;
        } else if (count == 0 || errno != EINTR) {
            return cannot_write(error);
        }
    }
    return ADAMEM_OK;
}

enum adamem_status adm_spill_read(const struct adm_spill *spill, uint64_t offset, void *data,
                                  size_t bytes, struct adamem_error *error)
{
    size_t done = bytes_in_memory(spill, offset, bytes);
    if (done > 0) {
        memcpy(data, spill->memory + offset, done);
    }
    if (done == bytes) {
        return ADAMEM_OK;
    }
    return adm_file_read_at(&spill->file, offset + done - spill->memory_bytes, (char *)data + done,
                            bytes - done, error);
}

void adm_spill_free(struct adm_spill *spill)
{
    free(spill->memory);
    adm_file_close(&spill->file);
    *spill = (struct adm_spill){.memory_bytes = spill->memory_bytes};
}
