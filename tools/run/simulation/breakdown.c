/* Reads the counters of each unit after each kernel, and their sums after each interval. */
#include "simulation/breakdown.h"

#include "summary/figure.h"
#include "tool_output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NARROWEST_COLUMN 10

static bool kept_per(size_t counter, size_t kind)
{
    return strcmp(adamem_counter_info_at(counter)->per, unit_kind_names[kind]) == 0;
}

void units_init(struct units *units, unsigned wanted, const struct adamem_gpu *gpu)
{
    *units = (struct units){
        .latest = tool_allocate(adamem_counter_count(), sizeof *units->latest),
        .before = tool_allocate(adamem_counter_count(), sizeof *units->before),
    };
    for (size_t kind = 0; kind < UNIT_KINDS; kind++) {
        for (size_t i = 0; wanted >> kind & 1 && i < adamem_counter_count(); i++) {
            if (!kept_per(i, kind)) {
                continue;
            }
            const char *name = adamem_counter_info_at(i)->name;
            while (adamem_gpu_unit_counter(gpu, name, units->count[kind]) != ADAMEM_NO_COUNTER) {
                units->count[kind]++;
            }
            units->latest[i] = tool_allocate(units->count[kind], sizeof(uint64_t));
            units->before[i] = tool_allocate(units->count[kind], sizeof(uint64_t));
        }
    }
}

void units_read(struct units *units, const struct adamem_gpu *gpu)
{
    for (size_t kind = 0; kind < UNIT_KINDS; kind++) {
        for (size_t i = 0; units->count[kind] && i < adamem_counter_count(); i++) {
            const char *name = adamem_counter_info_at(i)->name;
            for (uint32_t unit = 0; kept_per(i, kind) && unit < units->count[kind]; unit++) {
                units->before[i][unit] = units->latest[i][unit];
                units->latest[i][unit] = adamem_gpu_unit_counter(gpu, name, unit);
            }
        }
    }
}

static json_t *kind_json(const struct units *units, size_t kind, bool whole_run)
{
    json_t *counters = json_object();
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        if (!kept_per(i, kind)) {
            continue;
        }
        json_t *values = json_array();
        for (uint32_t unit = 0; unit < units->count[kind]; unit++) {
            uint64_t before = whole_run ? 0 : units->before[i][unit];
            tool_json_append(values, tool_json_count(units->latest[i][unit] - before));
        }
        tool_json_set(counters, adamem_counter_info_at(i)->name, values);
    }
    return counters;
}

void units_add_json(const struct units *units, bool whole_run, json_t *object)
{
    for (size_t kind = 0; kind < UNIT_KINDS; kind++) {
        if (!units->count[kind]) {
            continue;
        }
        if (!json_object_get(object, "per")) {
            tool_json_set(object, "per", json_object());
        }
        tool_json_set(json_object_get(object, "per"), unit_kind_names[kind],
                      kind_json(units, kind, whole_run));
    }
}

/* The width of a counter's column, or 0 if it is of another kind or zero everywhere. */
static int column_width(const struct units *units, size_t counter, size_t kind)
{
    for (uint32_t unit = 0; kept_per(counter, kind) && unit < units->count[kind]; unit++) {
        if (units->latest[counter][unit]) {
            size_t length = strlen(adamem_counter_info_at(counter)->name);
            return length > NARROWEST_COLUMN ? (int)length : NARROWEST_COLUMN;
        }
    }
    return 0;
}

/* Plain numbers under one-word headings, for awk and for spreadsheets. */
static void print_kind(const struct units *units, size_t kind, FILE *stream)
{
    int *widths = tool_allocate(adamem_counter_count(), sizeof *widths);
    fprintf(stream, "\n%-*s", NARROWEST_COLUMN, unit_kind_names[kind]);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        widths[i] = column_width(units, i, kind);
        if (widths[i]) {
            fprintf(stream, "  %*s", widths[i], adamem_counter_info_at(i)->name);
        }
    }
    for (uint32_t unit = 0; unit < units->count[kind]; unit++) {
        fprintf(stream, "\n%-*" PRIu32, NARROWEST_COLUMN, unit);
        for (size_t i = 0; i < adamem_counter_count(); i++) {
            if (widths[i]) {
                fprintf(stream, "  %*" PRIu64, widths[i], units->latest[i][unit]);
            }
        }
    }
    fputc('\n', stream);
    free(widths);
}

void units_print(const struct units *units, FILE *stream)
{
    for (size_t kind = 0; kind < UNIT_KINDS; kind++) {
        if (units->count[kind]) {
            print_kind(units, kind, stream);
        }
    }
}

void units_free(struct units *units)
{
    for (size_t i = 0; units->latest && i < adamem_counter_count(); i++) {
        free(units->latest[i]);
        free(units->before[i]);
    }
    free(units->latest);
    free(units->before);
}

static const char row_format[] = "%14s  %12s  %12s  %8s  %12s  %8s  %12s\n";

int intervals_init(struct intervals *intervals, bool json, const struct geometry *geometry)
{
    *intervals = (struct intervals){
        .rows = tool_scratch_file(),
        .json = json,
        .geometry = *geometry,
        .before = tool_allocate(adamem_counter_count(), sizeof *intervals->before),
    };
    if (intervals->rows && !json) {
        fputc('\n', intervals->rows);
        fprintf(intervals->rows, row_format, "Until", "Instructions", "L1", "L1 hits", "L2",
                "L2 hits", "DRAM");
    }
    return intervals->rows ? TOOL_DONE : TOOL_FAILED;
}

static void write_text_row(struct intervals *intervals, const uint64_t *counters, uint64_t end_ps)
{
    double span_ps = (double)(end_ps - intervals->start_ps);
    struct level l1 = level_of_counters(counters, &intervals->geometry, LEVEL_L1);
    struct level l2 = level_of_counters(counters, &intervals->geometry, LEVEL_L2);
    struct level dram = level_of_counters(counters, &intervals->geometry, LEVEL_DRAM);
    char until[32];
    snprintf(until, sizeof until, "%.1f ns", (double)end_ps / 1e3);
    fprintf(intervals->rows, row_format, until,
            figure_count(counter_sum(counters, "sm.instructions")).text,
            figure_bandwidth(level_bytes(&l1), span_ps).text, figure_percent(l1.hit_rate).text,
            figure_bandwidth(level_bytes(&l2), span_ps).text, figure_percent(l2.hit_rate).text,
            figure_bandwidth(level_bytes(&dram), span_ps).text);
}

static void write_json_row(struct intervals *intervals, const uint64_t *counters, uint64_t end_ps)
{
    json_t *row = json_object();
    tool_json_set(row, "start_ns", tool_json_real((double)intervals->start_ps / 1e3));
    tool_json_set(row, "end_ns", tool_json_real((double)end_ps / 1e3));
    tool_json_set(row, "counters", counters_json(counters));
    fputs(intervals->start_ps ? ", " : "", intervals->rows);
    tool_json_write(intervals->rows, row);
}

void intervals_add(struct intervals *intervals, const struct adamem_gpu *gpu, uint64_t time_ps)
{
    if (!intervals->rows || time_ps <= intervals->start_ps) {
        return;
    }
    uint64_t *counters = tool_allocate(adamem_counter_count(), sizeof *counters);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        uint64_t value = adamem_gpu_counter(gpu, adamem_counter_info_at(i)->name);
        counters[i] = value - intervals->before[i];
        intervals->before[i] = value;
    }
    (intervals->json ? write_json_row : write_text_row)(intervals, counters, time_ps);
    intervals->start_ps = time_ps;
    free(counters);
}

bool intervals_print(struct intervals *intervals, FILE *stream)
{
    if (tool_flush(intervals->rows) != 0) {
        return false;
    }
    rewind(intervals->rows);
    char block[BUFSIZ];
    for (size_t count = 0; (count = fread(block, 1, sizeof block, intervals->rows)) > 0;) {
        fwrite(block, 1, count, stream);
    }
    return !ferror(intervals->rows);
}

void intervals_free(struct intervals *intervals)
{
    if (intervals->rows) {
        fclose(intervals->rows);
    }
    free(intervals->before);
}
