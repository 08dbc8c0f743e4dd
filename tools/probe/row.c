#include "row.h"

#include "support/scan.h"
#include "support/text.h"
#include "tool.h"
#include "tool_lines.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#define MAX_COLUMNS 64

struct table {
    struct rows *rows;
    const char *name;
    const char *folder;
    uint64_t line;
    bool failed;
    const char *header[MAX_COLUMNS];
    const char *fields[MAX_COLUMNS];
};

const char *data_file_text(const char *name)
{
    const struct data_file *file = data_files;
    while (file->name && strcmp(file->name, name) != 0) {
        file++;
    }
    return file->text;
}

static char *keep(struct table *table, const char *text, size_t length)
{
    return memcpy(tool_need(adm_arena_take(&table->rows->text, length + 1, 1)), text, length);
}

/* Cuts a line in place at the commas outside quotes. False if that gives too many fields. */
static bool split(char *line, const char *fields[MAX_COLUMNS])
{
    size_t count = 0;
    bool quoted = false;
    char *out = line;
    memset((void *)fields, 0, MAX_COLUMNS * sizeof *fields);
    fields[count++] = out;
    for (const char *at = line; *at && count < MAX_COLUMNS; at++) {
        if (*at == '"' && !(quoted && at[1] == '"')) {
            quoted = !quoted;
        } else if (*at == ',' && !quoted) {
            *out++ = '\0';
            fields[count++] = out;
        } else {
            at += *at == '"';
            *out++ = *at;
        }
    }
    *out = '\0';
    return !quoted && count < MAX_COLUMNS;
}

static const char *text_in(const struct table *table, const char *column)
{
    for (size_t i = 0; table->header[i] && table->fields[i]; i++) {
        if (strcmp(table->header[i], column) == 0) {
            return adm_skip_blanks(table->fields[i]);
        }
    }
    return "";
}

static void require(struct table *table, bool holds, const char *column, const char *expected)
{
    if (!holds && !table->failed) {
        table->failed = true;
        tool_fail("%s:%llu: the column '%s' has '%.80s', and must have %s", table->name,
                  (unsigned long long)table->line, column, text_in(table, column), expected);
    }
}

static double number_in(struct table *table, const char *column, double if_empty)
{
    const char *text = text_in(table, column);
    double value = if_empty;
    require(table, !*text || (adm_at_line_end(adm_scan_real(text, &value)) && value > 0), column,
            "a number above 0");
    return value;
}

/* The position of the column's word among `words`; the first if it is empty. */
static int choice_in(struct table *table, const char *column, const char *words)
{
    const char *text = text_in(table, column);
    int position = 0;
    for (const char *at = words; *text && !adm_whole_word(adm_scan_text(at, text)); position++) {
        at = adm_skip_blanks(adm_skip_word(at));
        if (!*at) {
            char *expected = tool_format("one of: %s", words);
            require(table, false, column, expected);
            free(expected);
            return 0;
        }
    }
    return position;
}

/* Numbers and t, joined by * and /. */
static bool read_formula(const char *at, struct row *row)
{
    row->factor = 1;
    for (double exponent = 1;; exponent = *at++ == '*' ? 1 : -1) {
        double number = 1;
        at = adm_skip_blanks(at);
        row->power += *at == 't' ? exponent : 0;
        at = adm_skip_blanks(*at == 't' ? at + 1 : adm_scan_real(at, &number));
        row->factor *= pow(number, exponent);
        if (!at || (*at != '*' && *at != '/')) {
            return adm_at_line_end(at) && row->power != 0 && isnormal(row->factor);
        }
    }
}

static void add_row(struct table *table)
{
    const char *name = text_in(table, "name");
    size_t probe_length = table->folder ? 0 : strcspn(name, "/");
    struct row row = {
        .probe = table->folder ? "own" : keep(table, name, probe_length),
        .point = table->folder ? name : name + probe_length + 1,
        .kind = text_in(table, "kind"),
        .config = text_in(table, "config"),
        .set = text_in(table, "set"),
        .kernel = text_in(table, "kernel"),
        .params = text_in(table, "params"),
        .less = text_in(table, "less"),
        .unit = text_in(table, "unit"),
        .source = text_in(table, "source"),
        .folder = table->folder,
    };
    require(table, *name && (table->folder || name[probe_length]), "name", "the row's name");
    require(table, *text_in(table, "measured"), "measured", "a number above 0");
    if (table->folder || *row.kernel) {
        require(table, *row.kernel, "kernel", "the path of a kernel description");
        require(table, read_formula(text_in(table, "formula"), &row), "formula",
                "t and numbers joined by * and /, such as t/1000");
    }
    row.before = choice_in(table, "before", "cold repeat arrays read write copy triad");
    row.timed = choice_in(table, "launch", "last last2 second diff");
    row.scale = number_in(table, "scale", 1);
    row.measured = number_in(table, "measured", 0);
    row.tolerance = number_in(table, "tolerance", 0);
    row.weight = number_in(table, "weight", *row.kernel != '\0');
    row.may_estimate = choice_in(table, "mode", "exact estimate") != 0;
    tool_need(adm_array_add(&table->rows->list, row) ? table : NULL);
}

static void add_line(struct table *table, const char *line, size_t length)
{
    table->line++;
    char *text = keep(table, line, length);
    if (text[strspn(text, " \t,")] == '\0' || *text == '#') {
        return;
    }
    bool is_header = !table->header[0];
    if (!split(text, is_header ? table->header : table->fields)) {
        table->failed = true;
        tool_fail("%s:%llu: a quote is not closed, or there are %d columns or more", table->name,
                  (unsigned long long)table->line, MAX_COLUMNS);
    } else if (!is_header) {
        add_row(table);
    }
}

int rows_add_built_in(struct rows *rows, const char *name)
{
    struct table table = {.rows = rows, .name = name};
    for (const char *at = data_file_text(name); *at && !table.failed; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        add_line(&table, at, length);
        at += length;
    }
    return table.failed ? TOOL_FAILED : TOOL_DONE;
}

int rows_add_file(struct rows *rows, const char *path)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0) {
        return tool_fail("%s: %s", path, strerror(errno));
    }
    struct table table = {.rows = rows, .name = path};
    table.folder = keep(&table, path, (size_t)adm_folder_length(path));
    struct tool_lines *lines = tool_allocate(1, sizeof *lines);
    lines->descriptor = descriptor;
    struct adamem_error error;
    enum adamem_status status = ADAMEM_OK;
    for (char *line; !table.failed && !(status = tool_lines_next(lines, &line, &error));) {
        add_line(&table, line, strlen(line));
    }
    tool_lines_close(lines);
    free(lines);
    close(descriptor);
    if (table.failed) {
        return TOOL_FAILED;
    }
    if (status != ADAMEM_END) {
        return tool_fail("%s:%llu: %s", path, (unsigned long long)table.line + 1, error.message);
    }
    return table.fields[0] ? TOOL_DONE : tool_fail("%s has no rows under a header", path);
}

void rows_free(struct rows *rows)
{
    free(rows->list.items);
    adm_arena_free(&rows->text);
}
