#include "simulation/sorter.h"

#include "tool_output.h"

#include <unistd.h>

#define RUN_ROWS 65536
#define BUFFER_ROWS 32

/* A sorted run that is being read back. */
struct run {
    uint64_t next; /* row of the file */
    uint64_t end;
    struct log_row rows[BUFFER_ROWS]; /* row i of the file is at i % BUFFER_ROWS */
};

bool sorter_init(struct sorter *sorter)
{
    *sorter = (struct sorter){.file = tool_scratch_file()};
    return sorter->file != NULL;
}

static int compare_rows(const void *left, const void *right)
{
    const struct log_row *one = left;
    const struct log_row *other = right;
    if (one->time_ps != other->time_ps) {
        return one->time_ps < other->time_ps ? -1 : 1;
    }
    return (one->order > other->order) - (one->order < other->order);
}

static void write_run(struct sorter *sorter)
{
    if (sorter->rows.count) {
        qsort(sorter->rows.items, sorter->rows.count, sizeof(struct log_row), compare_rows);
        fwrite(sorter->rows.items, sizeof(struct log_row), sorter->rows.count, sorter->file);
    }
    sorter->rows_in_file += sorter->rows.count;
    sorter->rows.count = 0;
}

void sorter_add(struct sorter *sorter, const struct log_row *row)
{
    tool_need(adm_array_add(&sorter->rows, *row) ? sorter : NULL);
    if (sorter->rows.count == RUN_ROWS) {
        write_run(sorter);
    }
}

static const struct log_row *head_of(const struct run *run)
{
    return &run->rows[run->next % BUFFER_ROWS];
}

static bool refill(struct sorter *sorter, struct run *run)
{
    size_t bytes = (size_t)adm_min(run->end - run->next, BUFFER_ROWS) * sizeof *run->rows;
    return run->next % BUFFER_ROWS != 0 ||
           pread(fileno(sorter->file), run->rows, bytes, (off_t)(run->next * sizeof *run->rows)) ==
               (ssize_t)bytes;
}

/* Moves the first run behind those that start earlier. Runs hardly overlap, so it rarely moves. */
static void sink(struct run **runs, size_t count)
{
    for (size_t i = 1; i < count && compare_rows(head_of(runs[i]), head_of(runs[i - 1])) < 0; i++) {
        struct run *earlier = runs[i];
        runs[i] = runs[i - 1];
        runs[i - 1] = earlier;
    }
}

bool sorter_drain(struct sorter *sorter, bool (*take)(void *context, const struct log_row *row),
                  void *context)
{
    write_run(sorter);
    size_t count = (size_t)adm_divide_up(sorter->rows_in_file, RUN_ROWS);
    struct run *all = tool_allocate(count, sizeof *all);
    struct run **runs = tool_allocate(count, sizeof(struct run *));
    bool sound = tool_flush(sorter->file) == 0;
    for (size_t i = count; i-- > 0;) {
        runs[i] = &all[i];
        all[i].next = (uint64_t)i * RUN_ROWS;
        all[i].end = adm_min(all[i].next + RUN_ROWS, sorter->rows_in_file);
        sound = sound && refill(sorter, runs[i]);
        sink(runs + i, count - i);
    }
    for (size_t first = 0; sound && first < count && take(context, head_of(runs[first]));) {
        if (++runs[first]->next == runs[first]->end) {
            first++;
        } else {
            sound = refill(sorter, runs[first]);
            sink(runs + first, count - first);
        }
    }
    free(runs);
    free(all);
    return sound;
}

void sorter_free(struct sorter *sorter)
{
    if (sorter->file) {
        fclose(sorter->file);
    }
    free(sorter->rows.items);
}
