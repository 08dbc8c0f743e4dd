/* Contents are a list in braces, file("NAME"), or else a formula. */
#include "input/kernel/data/data_file.h"
#include "input/kernel/lower/lower.h"
#include "input/reader/reader.h"
#include "support/bits.h"

#include <inttypes.h>

/* A formula is tried on so many elements from each end of its array. */
#define TRIED_ELEMENTS 64

struct filling {
    struct adm_lowering *lowering;
    struct adm_contents *contents;
    uint8_t *table;
    const char *name;
    uint64_t addresses; /* among the values so far */
};

static uint64_t count_values(const struct adm_syntax *syntax)
{
    uint64_t count = syntax->kind != ADM_SYNTAX_LIST;
    for (syntax = count ? NULL : syntax->b; syntax; syntax = syntax->next) {
        count += count_values(syntax);
    }
    return count;
}

static void add_value(struct filling *filling, const struct adm_syntax *syntax)
{
    struct adm_contents *contents = filling->contents;
    struct adm_number value;
    filling->addresses +=
        adm_formula_constant(filling->lowering, syntax, &value)->pointee_bytes > 0;
    if (!adm_number_fits(value, contents->type)) {
        adm_mistake(filling->lowering->compiler, syntax->place,
                    "the elements of '%s' cannot hold this value", filling->name);
    }
    adm_table_add(contents, filling->table, value);
}

/* Inner braces only group. So that none is taken for a short row, they must be equally long. */
static void add_list(struct filling *filling, const struct adm_syntax *list)
{
    uint64_t first = list->b ? count_values(list->b) : 0;
    for (const struct adm_syntax *item = list->b; item; item = item->next) {
        uint64_t count = count_values(item);
        bool is_row = count == filling->contents->components;
        for (uint64_t i = filling->contents->dimensions, size = filling->contents->components;
             i-- > 0;) {
            size *= (uint64_t)filling->contents->extents[i];
            is_row |= count == size;
        }
        if (item->kind != ADM_SYNTAX_LIST) {
            add_value(filling, item);
        } else if (is_row && count == first) {
            add_list(filling, item);
        } else {
            adm_mistake(filling->lowering->compiler, item->place,
                        "inner braces must hold a whole row or vector of '%s'", filling->name);
        }
    }
}

static void read_list(struct adm_lowering *lowering, const struct adm_array *array,
                      struct adm_contents *contents)
{
    struct adm_compiler *compiler = lowering->compiler;
    const struct adm_syntax *list = array->declaration->c;
    uint64_t count = count_values(list), room = adm_scalar_count(contents);
    if (count > room) {
        adm_mistake(compiler, list->place,
                    "the list has %" PRIu64 " values, but '%s' holds %" PRIu64, count,
                    array->region.name, room);
    }
    struct filling filling = {
        lowering, contents,
        adm_compiler_take(compiler, compiler->kept, (size_t)count * adm_scalar_bytes(contents) + 1),
        array->region.name, 0};
    contents->table = filling.table;
    add_list(&filling, list);
    contents->holds_pointers &= filling.addresses == 0;
}

static void read_file(struct adm_lowering *lowering, const struct adm_syntax *call,
                      struct adm_contents *contents)
{
    struct adm_compiler *compiler = lowering->compiler;
    if (!call->b || call->b->kind != ADM_SYNTAX_STRING || call->b->next) {
        adm_mistake(compiler, call->place, "file() takes a path in quotes");
    }
    const char *path = adm_compiler_path(compiler, call->b->name->text);
    adm_compiler_require(compiler, call->place,
                         adm_data_file_read(path, contents, compiler->kept, compiler->error));
}

static void try_formula(const struct adm_contents *contents, const struct adm_syntax *syntax,
                        struct adm_formula_fault *fault)
{
    uint64_t count = adm_scalar_count(contents) / contents->components;
    for (uint64_t i = 0; !fault->cause && i < 2 * adm_min(count, TRIED_ELEMENTS); i++) {
        int64_t indices[ADM_MAX_DIMENSIONS];
        uint64_t rest = i % 2 ? count - 1 - i / 2 : i / 2;
        for (uint32_t level = contents->dimensions; level-- > 0;) {
            indices[level] = (int64_t)(rest % (uint64_t)contents->extents[level]);
            rest /= (uint64_t)contents->extents[level];
        }
        fault->cause = adm_formula_check(contents->formula, indices);
        fault->place = syntax->place;
    }
}

static void read_formula(struct adm_lowering *lowering, const struct adm_array *array,
                         struct adm_contents *contents, struct adm_formula_fault *fault)
{
    const struct adm_syntax *declaration = array->declaration;
    contents->formula = adm_formula_compile(lowering, declaration->c, declaration->a, fault);
    contents->holds_pointers &= contents->formula->pointee_bytes == 0;
    try_formula(contents, declaration->c, fault);
    if (fault->is_undeclared) {
        adm_warn(lowering->compiler->input, NULL, "contents",
                 "%s:%u:%u: in the contents of '%s': %s", lowering->compiler->file,
                 fault->place.line, fault->place.column, array->region.name, fault->cause);
    }
    contents->formula = fault->cause ? NULL : contents->formula;
}

const struct adm_contents *adm_declare_contents(struct adm_lowering *lowering,
                                                const struct adm_array *array,
                                                struct adm_formula_fault *fault)
{
    struct adm_compiler *compiler = lowering->compiler;
    const struct adm_syntax *declaration = array->declaration, *value = declaration->c;
    struct adm_contents *contents = adm_compiler_take(compiler, compiler->kept, sizeof *contents);
    *contents = (struct adm_contents){
        .type = declaration->type.scalar,
        .components = declaration->type.components,
        .dimensions = array->dimensions,
        .address = array->region.address,
        .bytes = (uint64_t)array->region.bytes,
        .holds_pointers = declaration->type.kind == ADM_TYPE_POINTER,
    };
    memcpy(contents->extents, array->extents, sizeof contents->extents);
    memcpy(contents->strides, array->strides, sizeof contents->strides);
    if (value && value->kind == ADM_SYNTAX_LIST) {
        read_list(lowering, array, contents);
    } else if (value && adm_is_call_of(value, "file")) {
        read_file(lowering, value, contents);
    } else if (value) {
        read_formula(lowering, array, contents, fault);
    }
    return contents;
}
