/* Lists the counters and the keys, as a table or as JSON. */
#include "cli/listings.h"

#include "cli/grid.h"
#include "tool_json.h"

#include <adamem/config.h>

#include <string.h>

#define LISTING_COLUMNS 160

/* As an array of objects, with the headings for their keys and null for an empty cell. */
static void print_json(FILE *stream, struct grid *grid)
{
    json_t *rows = json_array();
    for (size_t first = grid->columns; first < grid->count; first += grid->columns) {
        json_t *row = json_object();
        for (size_t column = 0; column < grid->columns; column++) {
            const char *cell = grid->cells[first + column];
            tool_json_set(row, grid->cells[column], tool_json_string(*cell ? cell : NULL));
        }
        tool_json_append(rows, row);
    }
    tool_json_print(stream, rows);
    grid_free(grid);
}

static void print_listing(FILE *stream, struct grid *grid, bool json)
{
    if (json) {
        print_json(stream, grid);
    } else {
        grid_print(stream, grid, LISTING_COLUMNS);
    }
}

void list_counters(FILE *stream, bool json)
{
    struct grid grid;
    grid_init(&grid, "lllll", "name|unit|per|meaning|nsight");
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const struct adamem_counter_info *info = adamem_counter_info_at(i);
        grid_text(&grid, info->name);
        grid_text(&grid, info->unit);
        grid_text(&grid, info->per);
        grid_text(&grid, info->meaning);
        grid_text(&grid, info->nsight ? info->nsight : "");
    }
    print_listing(stream, &grid, json);
}

void list_keys(FILE *stream, const struct adamem_config *config, bool json)
{
    struct grid grid;
    grid_init(&grid, "ltll", "name|value|unit|meaning");
    for (size_t i = 0; adamem_key_info_at(i); i++) {
        const struct adamem_key_info *info = adamem_key_info_at(i);
        grid_text(&grid, info->name);
        grid_text(&grid, adamem_config_get(config, info->name));
        grid_text(&grid, info->unit);
        grid_text(&grid, info->meaning);
    }
    print_listing(stream, &grid, json);
}

void list_presets(FILE *stream, bool json)
{
    json_t *presets = json_array();
    for (size_t i = 0; adamem_preset_name_at(i); i++) {
        struct adamem_config *config = NULL;
        char lines[4096];
        adamem_config_create(adamem_preset_name_at(i), &config, NULL);
        adamem_config_describe(tool_need(config), lines, sizeof lines);
        adamem_config_destroy(config);
        tool_json_append(
            presets, json_pack("{ss ss}", "name", adamem_preset_name_at(i), "description", lines));
        if (!json) {
            fprintf(stream, "%s%s\n", i ? "\n" : "", adamem_preset_name_at(i));
            char *rest = NULL;
            for (char *line = lines; (line = strtok_r(line, "\n", &rest)); line = NULL) {
                fprintf(stream, "  %s\n", line);
            }
        }
    }
    if (json) {
        tool_json_print(stream, json_incref(presets));
    }
    json_decref(presets);
}

char *config_yaml(const struct adamem_config *config)
{
    size_t capacity = adamem_config_print(config, NULL, 0) + 1;
    char *text = tool_allocate(capacity, 1);
    adamem_config_print(config, text, capacity);
    return text;
}
