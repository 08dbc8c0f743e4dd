/* Accesses to array elements: bounds, addresses, and the values that loads bring. */
#include "input/kernel/execute/arithmetic.h"
#include "input/kernel/lower/lower.h"
#include "support/bits.h"

/* LDS and STS multiply their address register by up to this much themselves. */
#define MAX_ADDRESS_SCALE 16

bool adm_is_element(const struct adm_syntax *syntax)
{
    return (syntax->kind == ADM_SYNTAX_MEMBER ? syntax->a : syntax)->kind == ADM_SYNTAX_INDEX;
}

static void check_bounds(struct adm_lowering *lowering, struct adm_element *element,
                         uint32_t dimension)
{
    const struct adm_array *array = element->array;
    struct adm_term index = element->indices[dimension];
    int64_t limit = array->extents[dimension];
    if (dimension + 1 == array->dimensions) {
        /* A wide access covers several elements. */
        limit -= (element->type.bytes - 1) / array->strides[dimension];
    }
    if (index.node || index.offset < 0 || index.offset >= limit) {
        struct adm_node model = {
            .action = ADM_ACTION_CHECK,
            .in = {index, adm_constant(limit), adm_constant(array->extents[dimension])},
            .after = element->check,
            .region = &array->region,
        };
        element->check = adm_graph_share(lowering->graph, ADAMEM_UNIT_FMA, model);
    }
}

/* The instruction that forms the address, leaving the constant part to the access's immediate. */
static struct adm_node *address_register(struct adm_graph *graph, const struct adm_region *region,
                                         struct adm_term bytes)
{
    bytes.offset = 0;
    if (region->space == ADAMEM_SPACE_GLOBAL) {
        struct adm_node model = {
            .in = {bytes, adm_constant(region->address)}, .width = 2, .operation.passes = 2};
        return adm_graph_share(graph, ADAMEM_UNIT_IMAD, model);
    }
    bool is_scaled = adm_is_power_of_two((uint64_t)bytes.scale) && bytes.scale <= MAX_ADDRESS_SCALE;
    return is_scaled ? bytes.node : adm_graph_force(graph, bytes).node;
}

/* Lowers the indices of a[i][j], and says whether the only one is a pointer. */
static bool lower_indices(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                          struct adm_element *element)
{
    const struct adm_syntax *indices[ADM_MAX_DIMENSIONS];
    uint32_t count = 0;
    for (; syntax->kind == ADM_SYNTAX_INDEX; syntax = syntax->a) {
        indices[count++ % ADM_MAX_DIMENSIONS] = syntax->b;
    }
    element->array = adm_find_array(lowering, syntax);
    if (count != element->array->dimensions) {
        adm_mistake(lowering->compiler, syntax->place, "'%s' takes %u %s, not %u",
                    syntax->name->text, element->array->dimensions,
                    element->array->dimensions == 1 ? "index" : "indices", count);
    }
    bool is_pointer = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct adm_syntax *index = indices[count - 1 - i];
        struct adm_rvalue value = adm_lower_expression(lowering, index);
        if (value.type.kind > ADM_TYPE_INTEGER) {
            adm_mistake(lowering->compiler, index->place, "an index must be an integer");
        }
        element->indices[i] = value.term;
        is_pointer = count == 1 && value.type.kind == ADM_TYPE_POINTER && value.term.node;
    }
    return is_pointer;
}

struct adm_element adm_locate(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                              struct adm_modifiers modifiers)
{
    struct adm_graph *graph = lowering->graph;
    if (!adm_is_element(syntax)) {
        adm_mistake(lowering->compiler, syntax->place, "expected an array element, such as a[i]");
    }
    if (!lowering->work || lowering->in_contents || lowering->needs_constant) {
        adm_mistake(lowering->compiler, syntax->place, "only a kernel's statements access arrays");
    }
    adm_require_known_lanes(lowering, syntax->place);
    bool is_member = syntax->kind == ADM_SYNTAX_MEMBER;
    struct adm_element element = {.place = syntax->place};
    bool is_pointer = lower_indices(lowering, is_member ? syntax->a : syntax, &element);
    const struct adm_array *array = element.array;
    graph->place = syntax->place;

    uint32_t component = 0;
    element.type = array->declaration->type;
    if (is_member) {
        element.type = adm_component(lowering, syntax, element.type, &component);
    }
    struct adm_term bytes = adm_constant(component * element.type.bytes);
    if (modifiers.type.bytes != 0) {
        if (is_member) {
            adm_mistake(lowering->compiler, syntax->place, "a member has its own width");
        }
        element.type = modifiers.type;
    }
    for (uint32_t i = 0; i < array->dimensions; i++) {
        check_bounds(lowering, &element, i);
        bytes =
            adm_graph_apply(graph, ADM_ACTION_ADD, bytes,
                            adm_term_scale(element.indices[i], array->strides[i]), adm_constant(0));
    }
    element.address_register =
        is_pointer ? bytes.node : address_register(graph, &array->region, bytes);
    element.address = bytes;
    element.address.offset = adm_wrapping_add(bytes.offset, array->region.address);
    element.is_volatile =
        modifiers.is_volatile || (array->declaration->qualifiers & ADM_QUALIFIER_VOLATILE);
    if (array->region.space != ADAMEM_SPACE_SHARED) {
        element.cache = modifiers.cache | (element.is_volatile ? ADAMEM_CACHE_SKIP_L1 : 0);
    }
    return element;
}

struct adm_node *adm_access(struct adm_lowering *lowering, const struct adm_element *element,
                            enum adamem_op op, const struct adm_rvalue *data, size_t count)
{
    const struct adm_array *array = element->array;
    if (op != ADAMEM_OP_LOAD && (array->declaration->qualifiers & ADM_QUALIFIER_CONST)) {
        adm_mistake(lowering->compiler, element->place, "'%s' is const", array->region.name);
    }
    bool returns = op == ADAMEM_OP_LOAD || op == ADAMEM_OP_ATOMIC;
    struct adm_node model = {
        .action = ADM_ACTION_ACCESS,
        .in = {element->address},
        .reads = {element->address_register},
        .after = element->check,
        .region = &array->region,
        .width = returns ? adm_type_width(element->type) : 0,
        .operation = {.op = (uint8_t)op,
                      .space = (uint8_t)array->region.space,
                      .cache = element->cache,
                      .bytes = element->type.bytes},
        .is_opaque = true,
        .is_data = true,
        .is_volatile = element->is_volatile,
    };
    for (size_t i = 0; i < count; i++) {
        model.reads[i + 1] = adm_graph_force(lowering->graph, data[i].term).node;
    }
    lowering->graph->place = element->place;
    return adm_graph_issue(lowering->graph, ADAMEM_UNIT_MEMORY, model);
}

/* The array's formula for this element, in the scope of the array's declaration. */
static struct adm_term contents_of(struct adm_lowering *lowering, const struct adm_element *element)
{
    const struct adm_array *array = element->array;
    uint32_t outer = adm_scope_open(lowering);
    lowering->hidden_start = array->symbols_in_scope;
    lowering->hidden_end = lowering->symbol_count;
    const struct adm_term *index = element->indices;
    for (const struct adm_syntax *dimension = array->declaration->a; dimension;
         dimension = dimension->next, index++) {
        if (dimension->name) {
            adm_declare(lowering, dimension->name, dimension->place)->value = adm_integer(*index);
        }
    }
    lowering->in_contents = lowering->graph->is_free = true;
    struct adm_term term = adm_lower_expression(lowering, array->declaration->c).term;
    lowering->in_contents = lowering->graph->is_free = false;
    adm_scope_close(lowering, outer);
    lowering->graph->place = element->place;
    return term;
}

struct adm_rvalue adm_load(struct adm_lowering *lowering, const struct adm_element *element)
{
    struct adm_node *node = adm_access(lowering, element, ADAMEM_OP_LOAD, NULL, 0);
    const struct adm_syntax *declaration = element->array->declaration;
    const struct adm_contents *contents = element->array->region.contents;
    if (contents->table) {
        bool is_scalar =
            element->type.components == 1 && element->type.bytes == adm_scalar_bytes(contents);
        struct adm_node model = {
            .action = ADM_ACTION_LOOK_UP,
            .in = {element->address},
            .reads = {node},
            .carrier = node,
            .region = &element->array->region,
            .is_data = true,
        };
        node = is_scalar && !contents->has_fractions ? adm_graph_append(lowering->graph, &model)
                                                     : node;
    } else if (declaration->c && element->type.bytes <= declaration->type.bytes) {
        /* The value comes from the formula, and the register from the load. */
        struct adm_node model = {
            .action = ADM_ACTION_COPY,
            .in = {contents_of(lowering, element)},
            .reads = {node},
            .carrier = node,
            .is_data = true,
        };
        node = adm_graph_append(lowering->graph, &model);
    }
    return (struct adm_rvalue){adm_term_of(node), element->type};
}
