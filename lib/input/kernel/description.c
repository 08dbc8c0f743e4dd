/*
 * Compiles the top level of a description: parameters, global arrays, launches and their repeats.
 * Each launch goes through the three folders here:
 *
 *   parse/     text -> tokens -> syntax tree
 *   lower/     syntax tree -> graph -> scheduled graph -> program
 *   execute/   program -> each warp's instructions, a batch at a time
 *
 * lower/ uses the other two, parse/ takes the names of operations from execute/, and execute/ uses
 * neither. A launch of a compiled kernel goes through host/ instead, and data/ reads the files
 * that hold arrays' contents.
 */
#include "input/kernel/description.h"

#include "input/reader/reader.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_HOIST_REGISTERS 32

struct builder {
    struct adm_compiler compiler;
    struct adm_lowering lowering;
    const struct adamem_input_options *options;
    struct adm_description *description;
    struct adm_item **tail;
    uint32_t item_count;
};

static void build_list(struct builder *builder, const struct adm_syntax *list);

static void *keep(struct builder *builder, size_t bytes)
{
    return adm_compiler_take(&builder->compiler, builder->compiler.kept, bytes);
}

static struct adm_item *add_item(struct builder *builder, struct adm_place place)
{
    if (++builder->item_count > ADM_KERNEL_MAX_ITEMS) {
        adm_mistake(&builder->compiler, place, "more than %d launches, uploads and repeats",
                    ADM_KERNEL_MAX_ITEMS);
    }
    struct adm_item *item = keep(builder, sizeof *item);
    item->place = place;
    *builder->tail = item;
    builder->tail = &item->next;
    return item;
}

/* The last "NAME=VALUE" that the caller gave for this name, or NULL. */
static const char *setting_for(const struct builder *builder, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = builder->options->parameter_count; i-- > 0;) {
        const char *setting = builder->options->parameters[i];
        if (strncmp(setting, name, length) == 0 && setting[length] == '=') {
            return setting;
        }
    }
    return NULL;
}

/* Its type says so if it has one, and otherwise the value in the file does. */
static bool is_real_scalar(struct builder *builder, const struct adm_syntax *syntax)
{
    struct adm_formula_fault fault = {0};
    bool is_real = adm_formula_compile(&builder->lowering, syntax->c, NULL, &fault)->is_real;
    return !fault.cause && (syntax->type.bytes ? adm_is_real(syntax->type.scalar) : is_real);
}

static void build_scalar(struct builder *builder, const struct adm_syntax *syntax)
{
    struct adm_compiler *compiler = &builder->compiler;
    const char *name = syntax->name->text;
    if (!(syntax->qualifiers & (ADM_QUALIFIER_PARAM | ADM_QUALIFIER_CONST)) || !syntax->c) {
        adm_mistake(compiler, syntax->place,
                    "outside a launch, write 'param %s = VALUE' or 'const %s = VALUE'", name, name);
    }
    const struct adm_syntax *value = syntax->c;
    const bool is_real = is_real_scalar(builder, syntax);
    if (syntax->qualifiers & ADM_QUALIFIER_PARAM) {
        struct adm_parameter *parameter = keep(builder, sizeof *parameter);
        *parameter = (struct adm_parameter){name, builder->description->parameters};
        builder->description->parameters = parameter;
        compiler->setting = setting_for(builder, name);
        compiler->setting_place = syntax->place;
    }
    if (compiler->setting) {
        value = adm_parse_value(compiler, compiler->setting + strlen(name) + 1);
    }
    struct adm_number number = {0};
    if (is_real) {
        adm_formula_constant(&builder->lowering, value, &number);
    } else {
        number.integer = adm_lower_constant(&builder->lowering, value, name, INT64_MIN, INT64_MAX);
    }
    compiler->setting = NULL;
    struct adm_symbol *symbol = adm_declare(&builder->lowering, syntax->name, syntax->place);
    /* 1e6 stays a fraction, as a size that is passed on as a float would go unnoticed. */
    if (adm_is_whole(number) && value->kind != ADM_SYNTAX_FRACTION) {
        symbol->value = adm_integer(adm_constant((int64_t)adm_number_bits(number, ADM_S64)));
    }
    symbol->is_real = is_real;
    symbol->real = adm_number_real(number);
    symbol->is_constant = true;
}

static void build_assert(struct builder *builder, const struct adm_syntax *statement)
{
    const struct adm_syntax *condition = statement->a->b;
    const struct adm_syntax *message = condition ? condition->next : NULL;
    if (!condition || (message && (message->kind != ADM_SYNTAX_STRING || message->next))) {
        adm_mistake(&builder->compiler, statement->place,
                    "assert() takes a condition and a message in quotes");
    }
    if (!adm_lower_constant(&builder->lowering, condition, "the condition", INT64_MIN, INT64_MAX)) {
        adm_mistake(&builder->compiler, statement->place, "%s%s",
                    message ? message->name->text : statement->text, message ? "" : " fails");
    }
}

static void build_upload(struct builder *builder, const struct adm_syntax *call)
{
    const struct adm_syntax *name = adm_attribute(&builder->lowering, call, "upload", 1)->b;
    const struct adm_region *region = &adm_find_array(&builder->lowering, name)->region;
    add_item(builder, call->place)->program.work = (struct adamem_work){
        .size = sizeof(struct adamem_work),
        .kind = ADAMEM_WORK_COPY,
        .name = region->name,
        .address = (uint64_t)region->address,
        .bytes = (uint64_t)region->bytes,
    };
}

/* Reads grid(...) or block(...), and returns the product. */
static double read_sizes(struct builder *builder, const struct adm_syntax *launch, const char *name,
                         const char *what, int64_t most, uint32_t sizes[ADM_AXES])
{
    const struct adm_syntax *attribute =
        adm_attribute(&builder->lowering, launch->a, name, ADM_AXES);
    if (!attribute) {
        adm_mistake(&builder->compiler, launch->place, "the launch needs %s(...)", name);
    }
    const struct adm_syntax *size = attribute->b;
    double product = 1;
    for (size_t axis = 0; axis < ADM_AXES; axis++, size = size ? size->next : NULL) {
        sizes[axis] =
            size ? (uint32_t)adm_lower_constant(&builder->lowering, size, what, 1, most) : 1;
        product *= sizes[axis];
    }
    return product;
}

static void list_ranges(struct builder *builder, struct adamem_work *work)
{
    const struct adm_layout *layouts = builder->lowering.layouts;
    size_t count = layouts[ADAMEM_SPACE_GLOBAL].count + layouts[ADAMEM_SPACE_SHARED].count;
    struct adamem_range *ranges = keep(builder, count * sizeof *ranges);
    for (enum adamem_space space = ADAMEM_SPACE_GLOBAL; space <= ADAMEM_SPACE_SHARED; space++) {
        for (const struct adm_array *array = layouts[space].first; array; array = array->next) {
            ranges[work->range_count++] = (struct adamem_range){
                .name = array->region.name,
                .address = (uint64_t)array->region.address,
                .bytes = (uint64_t)array->region.bytes,
                .space = space,
            };
        }
    }
    work->ranges = ranges;
}

static void build_inline(struct builder *builder, const struct adm_syntax *launch,
                         struct adm_program *program)
{
    struct adm_lowering *lowering = &builder->lowering;
    struct adamem_work *work = &program->work;
    int64_t hoist = adm_attribute_value(lowering, launch->a, "hoist", 0, ADAMEM_REGISTERS,
                                        DEFAULT_HOIST_REGISTERS);
    work->registers = adm_lower_launch(lowering, launch, (uint32_t)hoist, program);
    work->flags = ADAMEM_WORK_CONCURRENT;

    struct adm_layout *shared = &lowering->layouts[ADAMEM_SPACE_SHARED];
    shared->end += adm_attribute_value(lowering, launch->a, "shared_bytes", 0,
                                       ADM_KERNEL_MAX_PRIVATE_BYTES - shared->end, 0);
    work->shared_bytes = (uint32_t)shared->end;
    list_ranges(builder, work);
    *shared = lowering->layouts[ADAMEM_SPACE_LOCAL] = (struct adm_layout){0};
}

static void build_launch(struct builder *builder, const struct adm_syntax *launch)
{
    struct adm_lowering *lowering = &builder->lowering;
    const struct adm_syntax *attributes = launch->a;
    struct adm_item *item = add_item(builder, launch->place);
    struct adamem_work *work = &item->program.work;
    *work = (struct adamem_work){
        .size = sizeof *work, .kind = ADAMEM_WORK_KERNEL, .name = launch->name->text};
    adm_check_attributes(lowering, attributes,
                         launch->d ? "grid, block, registers, blocks_per_sm, shared_bytes"
                                   : "grid, block, registers, blocks_per_sm, shared_bytes, hoist");
    builder->description->block_count +=
        read_sizes(builder, launch, "grid", "the grid's size", INT32_MAX, work->grid);
    double threads = read_sizes(builder, launch, "block", "the block's size",
                                ADM_KERNEL_MAX_THREADS, work->block);
    if (threads > ADM_KERNEL_MAX_THREADS) {
        adm_mistake(&builder->compiler, launch->place,
                    "the block has %.0f threads, and the most is %d", threads,
                    ADM_KERNEL_MAX_THREADS);
    }
    if (launch->d) {
        item->compiled = adm_host_launch(&builder->description->host, lowering, launch, work);
    } else {
        build_inline(builder, launch, &item->program);
    }
    work->registers = (uint32_t)adm_attribute_value(lowering, attributes, "registers", 1,
                                                    ADAMEM_REGISTERS, work->registers);
    work->max_blocks_per_sm =
        (uint32_t)adm_attribute_value(lowering, attributes, "blocks_per_sm", 0, INT32_MAX, 0);
    lowering->graph = adm_graph_create(&builder->compiler);
}

static void build_repeat(struct builder *builder, const struct adm_syntax *repeat)
{
    int64_t count = adm_lower_constant(&builder->lowering, repeat->a, "the count", 0, INT32_MAX);
    if (count == 0) {
        return;
    }
    struct adm_item **first = builder->tail;
    double *blocks = &builder->description->block_count;
    double blocks_before = *blocks;
    build_list(builder, repeat->b);
    *blocks += (*blocks - blocks_before) * (double)(count - 1);
    if (*first && count > 1) {
        struct adm_item *end = add_item(builder, repeat->place);
        end->repeat_from = *first;
        end->repeats = (uint64_t)count;
    }
}

static bool is_call_of(const struct adm_syntax *statement, const char *name)
{
    return statement->kind == ADM_SYNTAX_EVALUATE && adm_is_call_of(statement->a, name);
}

static void build_list(struct builder *builder, const struct adm_syntax *list)
{
    struct adm_host *host = &builder->description->host;
    uint32_t outer = adm_scope_open(&builder->lowering);
    for (; list; list = list->next) {
        if (list->kind == ADM_SYNTAX_DECLARE && (list->qualifiers & ADM_QUALIFIER_VARIABLE)) {
            adm_host_add_variable(host, &builder->lowering, list);
        } else if (list->kind == ADM_SYNTAX_DECLARE && list->a) {
            adm_declare_array(&builder->lowering, list);
            adm_host_add_array(host, &builder->lowering, list->name->symbol->array);
        } else if (list->kind == ADM_SYNTAX_DECLARE) {
            build_scalar(builder, list);
        } else if (list->kind == ADM_SYNTAX_LAUNCH) {
            build_launch(builder, list);
        } else if (list->kind == ADM_SYNTAX_REPEAT) {
            build_repeat(builder, list);
        } else if (is_call_of(list, "assert")) {
            build_assert(builder, list);
        } else if (is_call_of(list, "upload")) {
            build_upload(builder, list->a);
        } else {
            adm_mistake(&builder->compiler, list->place,
                        "expected param, const, an array, assert, upload, repeat or launch");
        }
    }
    adm_scope_close(&builder->lowering, outer);
}

static void build_file(struct builder *builder, const char *text)
{
    static const struct adm_place start = {1, 1};
    builder->lowering.graph = adm_graph_create(&builder->compiler);
    build_list(builder, adm_parse_file(&builder->compiler, text));
    if (builder->item_count == 0) {
        adm_mistake(&builder->compiler, start, "the description launches nothing");
    }
    adm_host_finish(&builder->description->host, &builder->compiler, builder->description->items,
                    builder->item_count);
}

static enum adamem_status build(struct builder *builder, const char *text)
{
    if (setjmp(builder->compiler.escape) != 0) {
        return builder->compiler.error->status;
    }
    build_file(builder, text);
    return ADAMEM_OK;
}

enum adamem_status adm_description_compile(struct adm_description *description,
                                           struct adm_input *input, const char *text,
                                           struct adamem_error *error)
{
    struct builder *builder = calloc(1, sizeof *builder);
    if (!builder) {
        return adm_no_memory(error);
    }
    builder->compiler.input = input;
    builder->compiler.file = input->name;
    builder->compiler.error = error;
    builder->compiler.kept = &description->memory;
    builder->lowering.compiler = &builder->compiler;
    builder->options = &input->options;
    builder->description = description;
    builder->tail = &description->items;
    enum adamem_status status = build(builder, text);
    adm_arena_free(&builder->compiler.syntax);
    adm_arena_free(&builder->compiler.scratch);
    adm_hash_map_free(&builder->compiler.names);
    adm_hash_map_free(&builder->compiler.shared_nodes);
    free(builder);
    return status;
}
