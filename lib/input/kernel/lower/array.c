/* Array declarations: their shapes, their attributes and their places in memory. */
#include "input/kernel/lower/lower.h"
#include "support/bits.h"

#include <inttypes.h>
#include <string.h>

/* Part of the format, so that a description has the same addresses under every configuration. */
#define FIRST_ADDRESS INT64_C(0x200000000)
#define ALLOCATION_ALIGNMENT (UINT64_C(2) << 20)
/* Tiles and local arrays start where the widest access is aligned. */
#define PRIVATE_ALIGNMENT 16

const struct adm_syntax *adm_attribute(struct adm_lowering *lowering, const struct adm_syntax *list,
                                       const char *name, size_t most)
{
    const struct adm_syntax *found = NULL;
    for (; list; list = list->next) {
        if (strcmp(list->a->name->text, name) != 0) {
            continue;
        }
        if (found) {
            adm_mistake(lowering->compiler, list->place, "%s() is given twice", name);
        }
        found = list;
        size_t count = 0;
        for (const struct adm_syntax *argument = list->b; argument; argument = argument->next) {
            count++;
        }
        if (count < 1 || count > most) {
            adm_mistake(lowering->compiler, list->place, "%s() takes %s", name,
                        most == 1 ? "one argument" : "one to three sizes");
        }
    }
    return found;
}

int64_t adm_attribute_value(struct adm_lowering *lowering, const struct adm_syntax *list,
                            const char *name, int64_t lowest, int64_t highest, int64_t absent)
{
    const struct adm_syntax *found = adm_attribute(lowering, list, name, 1);
    return found ? adm_lower_constant(lowering, found->b, name, lowest, highest) : absent;
}

void adm_check_attributes(struct adm_lowering *lowering, const struct adm_syntax *list,
                          const char *names)
{
    for (; list; list = list->next) {
        const char *name = list->a->name->text;
        const char *at = names;
        while (*at && (strcspn(at, ",") != strlen(name) || strncmp(at, name, strlen(name)) != 0)) {
            at += strcspn(at, " ");
            at += strspn(at, " ");
        }
        if (!*at) {
            adm_mistake(lowering->compiler, list->place, "'%s' is not an attribute; these are: %s",
                        name, names);
        }
    }
}

static enum adamem_space space_of(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    uint32_t where = syntax->qualifiers & (ADM_QUALIFIER_SHARED | ADM_QUALIFIER_LOCAL);
    if (!lowering->work) {
        if (where != 0) {
            adm_mistake(lowering->compiler, syntax->place,
                        "shared and local arrays are declared inside a launch");
        }
        return ADAMEM_SPACE_GLOBAL;
    }
    if (where != ADM_QUALIFIER_SHARED && where != ADM_QUALIFIER_LOCAL) {
        adm_mistake(lowering->compiler, syntax->place,
                    "an array inside a launch is either 'shared' or 'local'");
    }
    return where == ADM_QUALIFIER_SHARED ? ADAMEM_SPACE_SHARED : ADAMEM_SPACE_LOCAL;
}

static _Noreturn void too_large(struct adm_lowering *lowering, const struct adm_array *array)
{
    adm_mistake(lowering->compiler, array->declaration->place, "'%s' ends beyond %s",
                array->region.name,
                array->region.space == ADAMEM_SPACE_GLOBAL ? "address 2^48" : "512 KiB");
}

static void check_aligned(struct adm_lowering *lowering, const struct adm_array *array,
                          const char *what, int64_t bytes)
{
    const struct adm_syntax *syntax = array->declaration;
    if (bytes % syntax->type.bytes != 0) {
        adm_mistake(lowering->compiler, syntax->place,
                    "the %s of '%s' is %" PRId64 ", which misaligns its elements of %u bytes", what,
                    array->region.name, bytes, syntax->type.bytes);
    }
}

static int64_t limit_of(const struct adm_array *array)
{
    return array->region.space == ADAMEM_SPACE_GLOBAL ? ADM_KERNEL_MAX_ADDRESS
                                                      : ADM_KERNEL_MAX_PRIVATE_BYTES;
}

void adm_shape_array(struct adm_lowering *lowering, struct adm_array *array)
{
    const struct adm_syntax *syntax = array->declaration;
    const int64_t limit = limit_of(array);
    if (syntax->type.bytes == 0 || (syntax->qualifiers & ADM_QUALIFIER_PARAM)) {
        adm_mistake(lowering->compiler, syntax->place,
                    "an array is declared with a type: 'float %s[...]'", syntax->name->text);
    }
    for (const struct adm_syntax *dimension = syntax->a; dimension; dimension = dimension->next) {
        if (array->dimensions == ADM_MAX_DIMENSIONS) {
            adm_mistake(lowering->compiler, dimension->place, "an array has at most %d dimensions",
                        ADM_MAX_DIMENSIONS);
        }
        array->extents[array->dimensions++] =
            adm_lower_constant(lowering, dimension->a, "the array's size", 1, INT64_MAX);
    }
    if (array->dimensions == 1 && adm_attribute(lowering, syntax->b, "pitch", 1)) {
        adm_mistake(lowering->compiler, syntax->place, "pitch() needs an array with rows");
    }
    int64_t element = syntax->type.bytes;
    int64_t bytes = adm_attribute_value(lowering, syntax->b, "stride", element, limit, element);
    check_aligned(lowering, array, "stride", bytes);
    for (uint32_t i = array->dimensions; i-- > 0;) {
        if (i + 2 == array->dimensions) {
            bytes = adm_attribute_value(lowering, syntax->b, "pitch", bytes, limit, bytes);
            check_aligned(lowering, array, "pitch", bytes);
        }
        if (array->extents[i] > limit / bytes) {
            too_large(lowering, array);
        }
        array->strides[i] = bytes;
        bytes *= array->extents[i];
    }
    array->region.bytes = bytes;
}

static int64_t start_of(struct adm_lowering *lowering, const struct adm_array *array, int64_t limit)
{
    const struct adm_syntax *attributes = array->declaration->b;
    const struct adm_syntax *after = adm_attribute(lowering, attributes, "after", 1);
    enum adamem_space space = array->region.space;
    if (after) {
        const struct adm_region *other = &adm_find_array(lowering, after->b)->region;
        if (other->space != space || adm_attribute(lowering, attributes, "at", 1)) {
            adm_mistake(lowering->compiler, after->place,
                        "after() needs an array in the same memory, and excludes at()");
        }
        return other->address + other->bytes;
    }
    uint64_t end = (uint64_t)lowering->layouts[space].end;
    uint64_t alignment = PRIVATE_ALIGNMENT;
    if (space == ADAMEM_SPACE_GLOBAL) {
        end = adm_max(end, FIRST_ADDRESS);
        alignment = ALLOCATION_ALIGNMENT;
    }
    int64_t next = (int64_t)(adm_divide_up(end, alignment) * alignment);
    return adm_attribute_value(lowering, attributes, "at", 0, limit, next);
}

void adm_declare_array(struct adm_lowering *lowering, const struct adm_syntax *syntax)
{
    struct adm_compiler *compiler = lowering->compiler;
    adm_check_attributes(lowering, syntax->b, "pitch, stride, offset, after, at");
    struct adm_array *array = adm_compiler_take(compiler, &compiler->syntax, sizeof *array);
    struct adm_region *region = &array->region;
    array->declaration = syntax;
    array->symbols_in_scope = lowering->symbol_count;
    region->name = syntax->name->text;
    region->space = space_of(lowering, syntax);

    int64_t limit = limit_of(array);
    adm_shape_array(lowering, array);
    region->address = start_of(lowering, array, limit);
    region->address += adm_attribute_value(lowering, syntax->b, "offset", 0, limit, 0);
    check_aligned(lowering, array, "address", region->address);
    if (region->address + region->bytes > limit) {
        too_large(lowering, array);
    }
    region->contents = adm_declare_contents(lowering, array, &array->contents_fault);

    struct adm_layout *layout = &lowering->layouts[region->space];
    if (++layout->count > ADM_KERNEL_MAX_NAMES) {
        adm_mistake(compiler, syntax->place, "more than %d arrays", ADM_KERNEL_MAX_NAMES);
    }
    *(layout->last ? &layout->last->next : &layout->first) = array;
    layout->last = array;
    layout->end =
        (int64_t)adm_max((uint64_t)layout->end, (uint64_t)(region->address + region->bytes));
    adm_declare(lowering, syntax->name, syntax->place)->array = array;
}
