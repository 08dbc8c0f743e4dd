/* The file is a line that names the sweep, then a record a line in the order of finishing. */
#include "sweep/sweep.h"

#include "tool_output.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define JOURNAL_VERSION 1

json_t *record_read(FILE *stream)
{
    char *line = NULL;
    size_t capacity = 0;
    ssize_t length = getline(&line, &capacity, stream);
    json_t *record = length > 0 && line[length - 1] == '\n' ? json_loads(line, 0, NULL) : NULL;
    free(line);
    if (!json_is_integer(json_object_get(record, "point")) ||
        !json_is_string(json_object_get(record, "row"))) {
        json_decref(record);
        return NULL;
    }
    return record;
}

static int fail_with_errno(const struct journal *journal, const char *verb)
{
    return tool_fail("cannot %s %s: %s", verb,
                     journal->path ? journal->path : "the sweep's temporary file",
                     strerror(errno ? errno : EIO));
}

static int flush(struct journal *journal)
{
    return fflush(journal->file) == 0 && !ferror(journal->file) ? TOOL_DONE
                                                                : fail_with_errno(journal, "write");
}

static void note_record(struct journal *journal, uint64_t point, off_t offset)
{
    journal->count += !journal_has(journal, point);
    journal->offsets[point - journal->first] = offset;
}

/* A failed point runs again: its cause may have been a full disk or too little memory. */
static int load_records(struct journal *journal)
{
    off_t offset = ftello(journal->file);
    for (json_t *record = NULL; (record = record_read(journal->file));) {
        uint64_t point = (uint64_t)json_integer_value(json_object_get(record, "point"));
        if (point >= journal->first && point < journal->end &&
            json_is_null(json_object_get(record, "error"))) {
            note_record(journal, point, offset);
        }
        json_decref(record);
        offset = ftello(journal->file);
    }
    /* Drops the half of a record that a kill or a full disk may have left. */
    return ftruncate(fileno(journal->file), offset) == 0 ? TOOL_DONE
                                                         : fail_with_errno(journal, "write");
}

static int start_or_resume(struct journal *journal, const struct sweep_plan *plan)
{
    char title[64];
    char found[sizeof title];
    snprintf(title, sizeof title, "adamem-sweep %d %016" PRIx64 "\n", JOURNAL_VERSION,
             journal->path ? plan_fingerprint(plan) : 0);
    rewind(journal->file);
    if (!fgets(found, sizeof found, journal->file)) {
        fputs(title, journal->file);
        return flush(journal);
    }
    if (strcmp(found, title) != 0) {
        return tool_fail("%s is from a different sweep, or its inputs have changed since; delete "
                         "it to start again, or choose another --output",
                         journal->path);
    }
    return load_records(journal);
}

static int open_file(struct journal *journal)
{
    journal->file = journal->path ? fopen(journal->path, "a+") : tool_scratch_file();
    if (!journal->file) {
        return journal->path ? fail_with_errno(journal, "write") : TOOL_FAILED;
    }
    /* Some cluster file systems have no locks, and must work all the same. */
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    if (fcntl(fileno(journal->file), F_SETLK, &lock) != 0 && (errno == EACCES || errno == EAGAIN)) {
        return tool_fail("%s is in use by another sweep", journal->path);
    }
    return TOOL_DONE;
}

int journal_open(struct journal *journal, const struct sweep_plan *plan, const char *output)
{
    *journal = (struct journal){
        .path = output ? tool_format("%s.partial", output) : NULL,
        .first = plan->first,
        .end = plan->end,
        .offsets = tool_allocate(plan->end - plan->first, sizeof *journal->offsets),
    };
    return open_file(journal) == TOOL_DONE ? start_or_resume(journal, plan) : TOOL_FAILED;
}

bool journal_has(const struct journal *journal, uint64_t point)
{
    return journal->offsets[point - journal->first] != 0;
}

int journal_add(struct journal *journal, uint64_t point, json_t *record)
{
    fseeko(journal->file, 0, SEEK_END);
    off_t offset = ftello(journal->file);
    tool_json_print(journal->file, record);
    int status = flush(journal);
    if (status == TOOL_DONE) {
        note_record(journal, point, offset);
    }
    return status;
}

json_t *journal_read(const struct journal *journal, uint64_t point)
{
    errno = 0;
    json_t *record = fseeko(journal->file, journal->offsets[point - journal->first], SEEK_SET) == 0
                         ? record_read(journal->file)
                         : NULL;
    if (!record) {
        fail_with_errno(journal, "read");
    }
    return record;
}

void journal_close(struct journal *journal, bool keep)
{
    if (journal->path && !keep) {
        unlink(journal->path);
    }
    if (journal->file) {
        fclose(journal->file);
    }
    free(journal->offsets);
    free(journal->path);
}
