/*
 * A listing gives each parameter's size and not its type. So a number takes that size, and how it
 * is written says whether it is an integer. The fields of a struct have C's sizes and alignment.
 */
#include "input/kernel/host/host.h"

#include "support/bits.h"

/* Triton adds pointers to scratch memory, which are null unless the kernel asks for some. */
#define TRITON_POINTERS 2
#define POINTER_BYTES 8

struct layout {
    size_t bytes;
    size_t alignment;
};

/* ADM_NO_TYPE if there is none of that size. */
static enum adm_number_type type_of_size(bool is_real, uint32_t bytes)
{
    static const enum adm_number_type integers[] = {
        [1] = ADM_S8, [2] = ADM_S16, [4] = ADM_S32, [8] = ADM_S64};
    static const enum adm_number_type reals[] = {[2] = ADM_F16, [4] = ADM_F32, [8] = ADM_F64};
    return bytes < ADM_COUNT(integers) ? (is_real ? reals : integers)[bytes] : ADM_NO_TYPE;
}

/* The type that a cast or an address has, whatever it is passed to. */
static enum adm_number_type own_type(const struct adm_formula *formula)
{
    return formula->pointee_bytes ? ADM_U64 : formula->cast;
}

static size_t aligned(size_t offset, size_t alignment)
{
    return (size_t)adm_divide_up(offset, alignment) * alignment;
}

/* `out` is NULL to measure. */
static struct layout write_field(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                                 uint8_t *out)
{
    if (syntax->kind != ADM_SYNTAX_LIST) {
        struct adm_number value;
        enum adm_number_type type = own_type(adm_formula_constant(lowering, syntax, &value));
        type = type ? type : type_of_size(value.is_real, 4);
        if (!adm_number_fits(value, type)) {
            adm_mistake(lowering->compiler, syntax->place,
                        "this field does not fit an int; write (long) before it");
        }
        size_t bytes = adm_type_bits(type) / 8;
        if (out) {
            adm_put_little_endian(out, bytes, adm_number_bits(value, type));
        }
        return (struct layout){bytes, bytes};
    }
    struct layout whole = {0, 1};
    for (const struct adm_syntax *field = syntax->b; field; field = field->next) {
        struct layout part = write_field(lowering, field, NULL);
        whole.bytes = aligned(whole.bytes, part.alignment);
        if (out) {
            write_field(lowering, field, out + whole.bytes);
        }
        whole.bytes += part.bytes;
        whole.alignment = (size_t)adm_max(whole.alignment, part.alignment);
    }
    whole.bytes = aligned(whole.bytes, whole.alignment);
    return whole;
}

size_t adm_write_struct(struct adm_lowering *lowering, const struct adm_syntax *list, uint8_t *out)
{
    return write_field(lowering, list, out).bytes;
}

struct parameter {
    const char *kernel;
    size_t number; /* from 1 */
    uint32_t bytes;
    uint8_t *data;
};

static _Noreturn void refuse(struct adm_lowering *lowering, const struct adm_syntax *argument,
                             const struct parameter *parameter, const char *what, size_t bytes)
{
    adm_mistake(lowering->compiler, argument->place,
                "parameter %zu of '%.200s' has %u bytes, but this %s has %zu", parameter->number,
                parameter->kernel, parameter->bytes, what, bytes);
}

static void pass_number(struct adm_lowering *lowering, const struct adm_syntax *argument,
                        const struct parameter *parameter)
{
    struct adm_number value;
    const struct adm_formula *formula = adm_formula_constant(lowering, argument, &value);
    enum adm_number_type type = own_type(formula);
    if (type && adm_type_bits(type) / 8 != parameter->bytes) {
        refuse(lowering, argument, parameter, formula->pointee_bytes ? "address" : "type",
               adm_type_bits(type) / 8);
    }
    type = type ? type : type_of_size(value.is_real, parameter->bytes);
    if (!type || !adm_number_fits(value, type)) {
        adm_mistake(lowering->compiler, argument->place, "parameter %zu of '%.200s' has %u byte%s",
                    parameter->number, parameter->kernel, parameter->bytes,
                    type || parameter->bytes == 1
                        ? "(s), which cannot hold this number"
                        : "s, so it is a struct: write it as {a, b, ...}");
    }
    adm_put_little_endian(parameter->data, parameter->bytes, adm_number_bits(value, type));
}

static bool lacks_only_scratch_pointers(const struct adm_label *kernel, size_t given)
{
    const struct adm_attributes *attributes = kernel->attributes;
    bool lacks_them = attributes->required_threads != 0 && strncmp(kernel->name, "_Z", 2) != 0 &&
                      given + TRITON_POINTERS == attributes->parameters.count;
    for (size_t i = given; lacks_them && i < attributes->parameters.count; i++) {
        lacks_them = attributes->parameters.items[i].bytes == POINTER_BYTES;
    }
    return lacks_them;
}

static void check_count(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                        const struct adm_kernel *kernel)
{
    const struct adm_attributes *attributes = kernel->label->attributes;
    size_t given = 0, wanted = attributes->parameters.count;
    for (const struct adm_syntax *argument = syntax->c; argument; argument = argument->next) {
        given++;
    }
    if (given != wanted && !lacks_only_scratch_pointers(kernel->label, given)) {
        char sizes[200] = "";
        struct adm_text text = adm_text_over(sizes, sizeof sizes);
        for (size_t i = 0; i < wanted; i++) {
            adm_text_add(&text, "%s%u%s", i ? ", " : " (of ", attributes->parameters.items[i].bytes,
                         i + 1 == wanted ? " bytes)" : "");
        }
        adm_mistake(lowering->compiler, syntax->place, "'%.200s' takes %zu argument%s%s, not %zu",
                    kernel->name, wanted, wanted == 1 ? "" : "s", sizes, given);
    }
}

void adm_pass_arguments(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                        struct adm_launch *launch)
{
    const struct adm_kernel *kernel = launch->kernel;
    check_count(lowering, syntax, kernel);
    size_t index = 0;
    for (const struct adm_syntax *argument = syntax->c; argument; argument = argument->next) {
        struct parameter parameter = {kernel->name, index + 1,
                                      kernel->label->attributes->parameters.items[index].bytes,
                                      adm_launch_parameter(launch, index)};
        index++;
        if (argument->kind != ADM_SYNTAX_LIST) {
            pass_number(lowering, argument, &parameter);
            continue;
        }
        size_t bytes = adm_write_struct(lowering, argument, NULL);
        if (argument->b && bytes != parameter.bytes) {
            refuse(lowering, argument, &parameter, "struct", bytes);
        }
        adm_write_struct(lowering, argument, bytes ? parameter.data : NULL);
    }
}
