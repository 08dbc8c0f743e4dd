/* adamem_hash where: an address's places, and the way to them. */
#include "command.h"

#include <adamem/map.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool_lines.h"

enum { MAX_LINE_ADDRESSES = TOOL_MAX_LINE_BYTES / 2 };

struct where {
    struct adamem_map *map;
    bool json, explain;
    uint64_t printed; /* addresses */
};

static void add_json_step(void *steps, const struct adamem_map_step *step)
{
    json_t *item = tool_need(json_object());
    tool_json_set(item, "name", tool_json_string(step->name));
    tool_json_set(item, "rule", tool_json_string(step->rule));
    tool_json_set(item, "value", tool_json_address(step->value));
    if (step->mask_count) {
        tool_json_set(item, "input", tool_json_address(step->input));
        tool_json_set(item, "masks", json_addresses(step->masks, step->mask_count));
    }
    tool_json_append(steps, item);
}

static void print_json(const struct where *where, uint64_t address,
                       const struct adamem_location *at)
{
    const struct {
        const char *name;
        uint64_t value;
    } fields[] = {{"l1_set", at->l1_set},   {"slice", at->slice},
                  {"l2_set", at->l2_set},   {"controller", at->controller},
                  {"channel", at->channel}, {"bank", at->bank},
                  {"row", at->row},         {"column", at->column}};
    json_t *object = tool_need(json_object());
    tool_json_set(object, "address", tool_json_address(address));
    for (size_t i = 0; i < ADM_COUNT(fields); i++) {
        tool_json_set(object, fields[i].name, tool_json_count(fields[i].value));
    }
    if (where->explain) {
        json_t *steps = tool_need(json_array());
        adamem_map_explain(where->map, address, add_json_step, steps);
        tool_json_set(object, "steps", steps);
    }
    tool_json_print(stdout, object);
}

/* What the explanation on a terminal has shown so far. */
struct page {
    int part;
    uint64_t input; /* that heads the present bit columns */
    int top_bit;    /* -1 before the first such heading of a part */
};

/* The value's bits where the mask takes them and dots elsewhere, in groups of four. */
static void print_bits(uint64_t value, uint64_t mask, int top_bit)
{
    for (int bit = top_bit; bit >= 0; bit--) {
        printf("%c%s", mask >> bit & 1 ? "01"[value >> bit & 1] : '.', bit % 4 ? "" : " ");
    }
}

static void print_ruler(uint64_t input, int top_bit)
{
    printf("%20s", "bit ");
    for (int bit = top_bit - 3; bit >= 0; bit -= 4) {
        printf("%4d%s", bit, bit ? " " : "\n");
    }
    printf("    %#14" PRIx64 "  ", input);
    print_bits(input, UINT64_MAX, top_bit);
    printf("parity\n");
}

static void print_parities(struct page *page, const struct adamem_map_step *step)
{
    uint64_t shown = step->input | 1;
    for (uint32_t i = 0; i < step->mask_count; i++) {
        shown |= step->masks[i];
    }
    if (step->input != page->input || (int)adm_highest_bit(shown) > page->top_bit) {
        page->input = step->input;
        page->top_bit = (int)adm_highest_bit(shown) | 3;
        print_ruler(step->input, page->top_bit);
    }
    for (uint32_t i = 0; i < step->mask_count; i++) {
        printf("  & %#14" PRIx64 "  ", step->masks[i]);
        print_bits(step->input, step->masks[i], page->top_bit);
        printf("%d -> bit %" PRIu32 "\n", (int)(step->value >> i & 1), i);
    }
}

static void print_step(void *context, const struct adamem_map_step *step)
{
    static const char *const titles[] = {"L1 set, from the virtual address",
                                         "L2 slice, from the physical address", "L2 set", "DRAM"};
    struct page *page = context;
    if ((int)step->part != page->part) {
        *page = (struct page){.part = (int)step->part, .top_bit = -1};
        printf("\n%s\n", titles[step->part]);
    }
    if (step->mask_count) {
        print_parities(page, step);
    }
    printf("  %s = %s = %" PRIu64 "\n", step->name, step->rule, step->value);
}

static void print_address(struct where *where, uint64_t address)
{
    struct adamem_location at = {.size = sizeof at};
    adamem_map_decode(where->map, address, &at);
    if (where->json) {
        print_json(where, address, &at);
        return;
    }
    if (where->explain) {
        struct page page = {.part = -1};
        printf("%sAddress 0x%" PRIx64 "\n", where->printed ? "\n" : "", address);
        adamem_map_explain(where->map, address, print_step, &page);
        printf("\n");
    }
    if (where->printed++ == 0 || where->explain) {
        printf("address             l1_set  slice  l2_set  controller  channel  bank       row  "
               "column\n");
    }
    printf("0x%-16" PRIx64 "  %6" PRIu32 "  %5" PRIu32 "  %6" PRIu32 "  %10" PRIu32 "  %7" PRIu32
           "  %4" PRIu32 "  %8" PRIu64 "  %6" PRIu32 "\n",
           address, at.l1_set, at.slice, at.l2_set, at.controller, at.channel, at.bank, at.row,
           at.column);
}

static enum adamem_status print_lines(struct where *where, struct tool_lines *lines,
                                      uint64_t *addresses, struct adamem_error *error)
{
    /* A program that writes an address and waits for the answer must get it. */
    struct stat input;
    const bool may_wait = fstat(STDIN_FILENO, &input) != 0 || !S_ISREG(input.st_mode);
    while (!ferror(stdout)) {
        char *line;
        size_t count;
        ADM_TRY(tool_lines_next(lines, &line, error));
        line[strcspn(line, "#")] = '\0';
        ADM_TRY(numbers_read(line, addresses, MAX_LINE_ADDRESSES, &count, error));
        for (size_t i = 0; i < count; i++) {
            print_address(where, addresses[i]);
        }
        if (may_wait) {
            (void)fflush(stdout);
        }
    }
    return ADAMEM_END;
}

static int print_input(struct where *where)
{
    struct tool_lines *lines = tool_allocate(1, sizeof *lines);
    uint64_t *addresses = tool_allocate(MAX_LINE_ADDRESSES, sizeof *addresses);
    struct adamem_error error;
    lines->descriptor = STDIN_FILENO;
    const int status =
        print_lines(where, lines, addresses, &error) == ADAMEM_END
            ? TOOL_DONE
            : tool_fail("standard input:%" PRIu64 ": %s", lines->number, error.message);
    tool_lines_close(lines);
    free(addresses);
    free(lines);
    return status;
}

/* Reads all before it prints any, so that a typing error leaves no half answer. */
static int print_arguments(struct where *where, char **arguments, size_t count)
{
    uint64_t *addresses = tool_allocate(count, sizeof *addresses);
    int status = TOOL_DONE;
    for (size_t i = 0; i < count && status == TOOL_DONE; i++) {
        status = parse_address(arguments[i], &addresses[i]);
    }
    for (size_t i = 0; i < count && status == TOOL_DONE; i++) {
        print_address(where, addresses[i]);
    }
    free(addresses);
    return status;
}

int command_where(const struct command_line *line, const struct adamem_config *config)
{
    const size_t count = (size_t)line->argument_count;
    const bool from_input = count == 0 || (count == 1 && strcmp(line->arguments[0], "-") == 0);
    struct where where = {.json = line->json,
                          .explain = line->explain || !(line->json || line->brief || from_input)};
    struct adamem_error error;
    if (line->explain && line->brief) {
        return tool_usage("--explain and --brief exclude each other");
    }
    int status = report_status(adamem_map_create(config, &where.map, &error), &error);
    if (status == TOOL_DONE) {
        status = from_input ? print_input(&where) : print_arguments(&where, line->arguments, count);
        adamem_map_destroy(where.map);
    }
    return status;
}
