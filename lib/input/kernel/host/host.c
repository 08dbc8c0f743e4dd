/* Makes compiled launches, and plans them from the last to the first. */
#include "input/kernel/host/host.h"

#include "input/kernel/description.h"
#include "input/reader/reader.h"
#include "input/sass/listing/names.h"

#include <inttypes.h>
#include <stdio.h>

#define MAX_PLACE_BYTES 512
#define MAX_VARIABLE_BYTES (1 << 26)

static void *keep(struct adm_compiler *compiler, size_t bytes)
{
    return adm_compiler_take(compiler, compiler->kept, bytes);
}

static void require_memory(struct adm_compiler *compiler, bool has_memory)
{
    adm_compiler_require(compiler, (struct adm_place){0},
                         has_memory ? ADAMEM_OK : adm_no_memory(compiler->error));
}

void adm_host_add_array(struct adm_host *host, struct adm_lowering *lowering,
                        const struct adm_array *array)
{
    const struct adm_region *region = &array->region;
    struct adm_buffer buffer = {.name = region->name,
                                .address = (uint64_t)region->address,
                                .bytes = (uint64_t)region->bytes,
                                .fill = adm_contents_fill,
                                .context = region->contents};
    require_memory(lowering->compiler, adm_array_add(&host->memory.buffers, buffer));
    if (!host->contents_fault.cause) {
        host->contents_fault = array->contents_fault;
    }
}

static void read_scalar_variable(struct adm_lowering *lowering,
                                 const struct adm_syntax *declaration,
                                 struct adm_variable *variable)
{
    const struct adm_syntax *value = declaration->c;
    struct adm_type type = declaration->type;
    if (value->kind == ADM_SYNTAX_LIST && type.bytes == 0) {
        variable->bytes = adm_write_struct(lowering, value, NULL);
        uint8_t *data = keep(lowering->compiler, variable->bytes + 1);
        adm_write_struct(lowering, value, data);
        variable->data = data;
        return;
    }
    if (value->kind == ADM_SYNTAX_LIST || type.components != 1) {
        adm_mistake(lowering->compiler, declaration->place,
                    "write '__constant__ TYPE %s = NUMBER' or, for a struct or a vector, "
                    "'__constant__ %s = {a, b, ...}'",
                    variable->name, variable->name);
    }
    struct adm_number number;
    adm_formula_constant(lowering, value, &number);
    uint8_t *data = keep(lowering->compiler, type.bytes);
    adm_put_little_endian(data, type.bytes, adm_number_bits(number, type.scalar));
    variable->data = data;
    variable->bytes = type.bytes;
}

void adm_host_add_variable(struct adm_host *host, struct adm_lowering *lowering,
                           const struct adm_syntax *declaration)
{
    struct adm_compiler *compiler = lowering->compiler;
    struct adm_variable *variable = keep(compiler, sizeof *variable), **tail = &host->variables;
    *variable = (struct adm_variable){.name = declaration->name->text, .place = declaration->place};
    if (!declaration->c) {
        adm_mistake(compiler, declaration->place, "'%s' needs a value", variable->name);
    }
    if (declaration->a) {
        struct adm_array array = {.declaration = declaration, .region.name = variable->name};
        adm_shape_array(lowering, &array);
        variable->contents = adm_declare_contents(lowering, &array, &array.contents_fault);
        if (array.contents_fault.cause) {
            adm_mistake(compiler, array.contents_fault.place, "%s", array.contents_fault.cause);
        }
        if (variable->contents->bytes > MAX_VARIABLE_BYTES) {
            adm_mistake(compiler, declaration->place, "a variable's value has at most %d MiB",
                        MAX_VARIABLE_BYTES >> 20);
        }
        variable->bytes = (size_t)variable->contents->bytes;
    } else {
        read_scalar_variable(lowering, declaration, variable);
    }
    for (size_t count = 0; *tail; tail = &(*tail)->next) {
        if (++count == ADM_KERNEL_MAX_NAMES) {
            adm_mistake(compiler, declaration->place, "more than %d values for variables",
                        ADM_KERNEL_MAX_NAMES);
        }
    }
    *tail = variable;
}

/* Each launch has its own constants. A __device__ variable keeps what kernels write to it. */
static void give_variable(struct adm_compiler *compiler, struct adm_variable *variable,
                          const struct adm_module *module, struct adm_launch *launch)
{
    const struct adm_label *label = NULL;
    enum adamem_status status =
        adm_listing_find(&module->listing, variable->name, false, &label, compiler->error);
    if (status == ADAMEM_END || (status == ADAMEM_OK && variable->written_to == module &&
                                 label->section->kind == ADM_SECTION_GLOBAL)) {
        return;
    }
    adm_compiler_require(compiler, variable->place, status);
    if (variable->bytes > adm_label_bytes(label)) {
        adm_mistake(compiler, variable->place, "this has %zu bytes, but '%s' in %s has %" PRIu64,
                    variable->bytes, variable->name, module->path, adm_label_bytes(label));
    }
    uint8_t *data = adm_launch_variable(launch, label, variable->bytes, compiler->kept);
    require_memory(compiler, !compiler->kept->failed);
    if (data && variable->contents) {
        memset(data, 0, variable->bytes);
        adm_contents_fill(variable->contents, 0, variable->bytes, data);
    } else if (data) {
        memcpy(data, variable->data, variable->bytes);
    }
    variable->written_to = data ? module : variable->written_to;
}

struct adm_launch *adm_host_launch(struct adm_host *host, struct adm_lowering *lowering,
                                   const struct adm_syntax *syntax, struct adamem_work *work)
{
    struct adm_compiler *compiler = lowering->compiler;
    struct adm_module *module = adm_host_module(host, compiler, syntax->d);
    struct adm_launch *launch = keep(compiler, sizeof *launch);
    char place[MAX_PLACE_BYTES];
    (void)snprintf(place, sizeof place, "%s:%u:%u", compiler->file, syntax->place.line,
                   syntax->place.column);
    launch->place = adm_compiler_keep(compiler, place, strlen(place));
    launch->kernel = adm_module_kernel(module, lowering, syntax);
    launch->work = work;
    int64_t shared_bytes = adm_attribute_value(lowering, syntax->a, "shared_bytes", 0,
                                               ADM_KERNEL_MAX_PRIVATE_BYTES, 0);
    adm_compiler_require(
        compiler, syntax->place,
        adm_launch_prepare(launch, (uint32_t)shared_bytes, compiler->kept, compiler->error));
    adm_pass_arguments(lowering, syntax, launch);
    for (struct adm_variable *variable = host->variables; variable; variable = variable->next) {
        give_variable(compiler, variable, module, launch);
    }
    return launch;
}

static const struct adamem_range *list_ranges(const struct adm_memory *memory,
                                              struct adm_compiler *compiler)
{
    struct adamem_range *ranges = keep(compiler, (memory->buffers.count + 1) * sizeof *ranges);
    for (size_t i = 0; i < memory->buffers.count; i++) {
        const struct adm_buffer *buffer = &memory->buffers.items[i];
        ranges[i] = (struct adamem_range){.name = buffer->name,
                                          .address = buffer->address,
                                          .bytes = buffer->bytes,
                                          .space = ADAMEM_SPACE_GLOBAL};
    }
    return ranges;
}

/* Inside a repeat every launch comes after every other, so those are planned until none changes. */
static void plan(struct adm_host *host, struct adm_compiler *compiler, struct adm_item **items,
                 uint32_t count)
{
    while (count > 0) {
        uint32_t first = count - 1;
        const struct adm_item *repeat_from = items[first]->repeat_from;
        while (repeat_from && items[first] != repeat_from) {
            first--;
        }
        for (bool has_grown = true; has_grown; has_grown &= repeat_from != NULL) {
            has_grown = false;
            for (uint32_t i = count; i-- > first;) {
                struct adm_launch *launch = items[i]->compiled;
                require_memory(compiler,
                               !launch || adm_launch_plan(launch, &host->memory, &has_grown));
            }
        }
        count = first;
    }
}

void adm_host_finish(struct adm_host *host, struct adm_compiler *compiler, struct adm_item *items,
                     uint32_t item_count)
{
    for (const struct adm_variable *variable = host->variables; variable;
         variable = variable->next) {
        if (!variable->written_to) {
            adm_mistake(compiler, variable->place,
                        "no kernel that is launched after this comes from a file with a variable "
                        "'%s'",
                        variable->name);
        }
    }
    if (!host->modules) {
        return;
    }
    if (host->contents_fault.cause) {
        adm_mistake(compiler, host->contents_fault.place, "%s", host->contents_fault.cause);
    }
    struct adm_item **list =
        adm_compiler_take(compiler, &compiler->syntax, item_count * sizeof(struct adm_item *));
    const struct adamem_range *ranges = list_ranges(&host->memory, compiler);
    for (uint32_t i = 0; i < item_count; i++, items = items->next) {
        list[i] = items;
        if (items->compiled) {
            items->program.work.ranges = ranges;
            items->program.work.range_count = host->memory.buffers.count;
        }
    }
    plan(host, compiler, list, item_count);
    for (uint32_t i = 0; i < item_count; i++) {
        if (list[i]->compiled && list[i]->compiled->slice.uses_stand_in) {
            adm_warn(compiler->input, NULL, "tensor-values",
                     "%s: in '%.200s' a tensor instruction's result can reach a branch or an "
                     "address; each of its values is taken as 1",
                     list[i]->compiled->place, list[i]->compiled->kernel->name);
        }
    }
}

void adm_host_free(struct adm_host *host)
{
    for (struct adm_module *module = host->modules; module; module = module->next) {
        adm_listing_free(&module->listing);
    }
    adm_memory_free(&host->memory);
}
