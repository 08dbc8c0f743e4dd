/* Gives the syntax tree its meaning, as nodes of a graph. The files of this folder share it. */
#ifndef ADM_KERNEL_LOWER_H
#define ADM_KERNEL_LOWER_H

#include "input/kernel/execute/contents.h"
#include "input/kernel/execute/formula.h"
#include "input/kernel/lower/graph.h"
#include "input/kernel/parse/syntax.h"

#define ADM_AXES 3

struct adm_rvalue {
    struct adm_term term;
    struct adm_type type;
};

/* Why an expression is not a formula. It starts zeroed. */
struct adm_formula_fault {
    const char *cause; /* lives as long as the description */
    struct adm_place place;
    bool is_undeclared; /* it names what does not exist, in a kernel either */
};

struct adm_array {
    struct adm_region region;
    const struct adm_syntax *declaration;
    uint32_t symbols_in_scope; /* what its contents may name */
    uint32_t dimensions;
    int64_t extents[ADM_MAX_DIMENSIONS];
    int64_t strides[ADM_MAX_DIMENSIONS];     /* in bytes */
    struct adm_formula_fault contents_fault; /* why compiled kernels cannot have its contents */
    struct adm_array *next;
};

struct adm_symbol {
    struct adm_name *name;
    struct adm_symbol *shadowed;
    struct adm_place place;
    struct adm_array *array; /* or NULL for a scalar */
    struct adm_rvalue value;
    struct adm_node *mask; /* under which it was declared */
    /* While `recent_mask` is open, all active lanes hold `recent`, which is cheaper to use. */
    struct adm_node *recent_mask;
    struct adm_term recent;
    double real; /* of a parameter or constant that `is_real` */
    bool is_real;
    bool is_constant;
    bool owns_register; /* no other variable's value is in it */
    bool is_assigned;   /* in the loop that is being looked at */
};

/* The arrays of one address space. */
struct adm_layout {
    int64_t end;
    struct adm_array *first;
    struct adm_array *last;
    uint32_t count;
};

struct adm_lowering {
    struct adm_compiler *compiler;
    struct adm_graph *graph;
    struct adm_symbol symbols[ADM_KERNEL_MAX_NAMES];
    uint32_t symbol_count;
    uint32_t scope_start;
    /* While an array's contents are read, the names declared since that array are hidden. */
    uint32_t hidden_start;
    uint32_t hidden_end;
    bool in_contents;
    bool needs_constant;
    struct adm_layout layouts[ADAMEM_SPACE_LOCAL + 1];

    /* The launch; `work` is NULL outside one. */
    const struct adamem_work *work;
    struct adm_term thread[ADM_AXES];
    struct adm_term block[ADM_AXES];
    struct adm_node *lane;
    struct adm_node *warp;
    const struct adm_syntax *last_statement;
};

/* An element that has been located but not yet accessed. */
struct adm_element {
    const struct adm_array *array;
    struct adm_place place;
    struct adm_type type;
    struct adm_term indices[ADM_MAX_DIMENSIONS];
    struct adm_term address;
    struct adm_node *address_register;
    struct adm_node *check;
    uint8_t cache; /* enum adamem_cache_flag */
    bool is_volatile;
};

/* How an access was asked for: load.float4.cg. */
struct adm_modifiers {
    struct adm_type type;
    uint8_t cache;
    bool is_volatile;
};

static inline struct adm_rvalue adm_integer(struct adm_term term)
{
    return (struct adm_rvalue){term, ADM_INTEGER_TYPE};
}

static inline uint8_t adm_type_width(struct adm_type type)
{
    return (uint8_t)((type.bytes + 3) / 4);
}

/* scope.c: names and masks. */
uint32_t adm_scope_open(struct adm_lowering *lowering);
void adm_scope_close(struct adm_lowering *lowering, uint32_t outer);
struct adm_symbol *adm_declare(struct adm_lowering *lowering, struct adm_name *name,
                               struct adm_place place);
/* NULL if the syntax is not a name, or not a declared one. */
struct adm_symbol *adm_find_symbol(const struct adm_lowering *lowering,
                                   const struct adm_syntax *syntax);
struct adm_array *adm_find_array(struct adm_lowering *lowering, const struct adm_syntax *syntax);
/* Continues under the lanes of the current mask for which `condition` holds. */
struct adm_node *adm_mask_narrow(struct adm_lowering *lowering, struct adm_term condition,
                                 bool branches);
/* Ends the current mask, and continues under the rest of `outer`. */
struct adm_node *adm_mask_invert(struct adm_lowering *lowering, struct adm_node *outer);
/* Ends the current mask and those between it and `outer`. */
void adm_mask_restore(struct adm_lowering *lowering, struct adm_node *outer);
/* A node that runs whatever the mask, as those that compute masks must. */
struct adm_node *adm_append_unguarded(struct adm_lowering *lowering, struct adm_node model);
struct adm_term adm_mask_term(struct adm_node *mask);
/* Refuses something whose effect would depend on data that the model does not carry. */
void adm_require_known_lanes(struct adm_lowering *lowering, struct adm_place place);

/* expression.c */
bool adm_is_builtin(const char *name);
struct adm_rvalue adm_lower_expression(struct adm_lowering *lowering,
                                       const struct adm_syntax *syntax);
int64_t adm_lower_constant(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                           const char *what, int64_t lowest, int64_t highest);
struct adm_rvalue adm_lower_binary(struct adm_lowering *lowering, enum adm_action action,
                                   struct adm_rvalue a, struct adm_rvalue b);
/* Integer arithmetic, in which a fault is a mistake where a constant is needed. */
struct adm_rvalue adm_lower_integer(struct adm_lowering *lowering, enum adm_action action,
                                    struct adm_term a, struct adm_term b, struct adm_term c);
/* One instruction for each register of the widest operand, on `unit` unless that is a double. */
struct adm_rvalue adm_lower_data(struct adm_lowering *lowering, enum adamem_unit unit,
                                 const struct adm_rvalue *operands, size_t count);
struct adm_rvalue adm_convert(struct adm_lowering *lowering, struct adm_rvalue value,
                              struct adm_type type);
/* The type of `.x` and its kin, and in `index` which one it is. */
struct adm_type adm_component(struct adm_lowering *lowering, const struct adm_syntax *member,
                              struct adm_type type, uint32_t *index);

/* array.c */
/* Sets the dimensions and size of an array that has its `declaration`, name and space. */
void adm_shape_array(struct adm_lowering *lowering, struct adm_array *array);
void adm_declare_array(struct adm_lowering *lowering, const struct adm_syntax *syntax);
/* The attribute of that name in a list, with at most `most` arguments; NULL if absent. */
const struct adm_syntax *adm_attribute(struct adm_lowering *lowering, const struct adm_syntax *list,
                                       const char *name, size_t most);
/* The same as one constant, or `absent`. */
int64_t adm_attribute_value(struct adm_lowering *lowering, const struct adm_syntax *list,
                            const char *name, int64_t lowest, int64_t highest, int64_t absent);
/* Refuses attributes that are not among `names`, which has the form "a, b, c". */
void adm_check_attributes(struct adm_lowering *lowering, const struct adm_syntax *list,
                          const char *names);

/* formula.c */
/* `dimensions` is the list that names the indices, or NULL. The result is useless after a fault. */
const struct adm_formula *adm_formula_compile(struct adm_lowering *lowering,
                                              const struct adm_syntax *syntax,
                                              const struct adm_syntax *dimensions,
                                              struct adm_formula_fault *fault);
/* For an expression without indices. A fault is a mistake. */
const struct adm_formula *adm_formula_constant(struct adm_lowering *lowering,
                                               const struct adm_syntax *syntax,
                                               struct adm_number *value);

/*
 * contents.c. For an array whose shape and place are known. The result lives as long as the
 * description. A formula that only a kernel's statements can work out is left out, with a `fault`.
 */
const struct adm_contents *adm_declare_contents(struct adm_lowering *lowering,
                                                const struct adm_array *array,
                                                struct adm_formula_fault *fault);

/* access.c */
bool adm_is_element(const struct adm_syntax *syntax);
struct adm_element adm_locate(struct adm_lowering *lowering, const struct adm_syntax *syntax,
                              struct adm_modifiers modifiers);
/* `data` holds what a store or an atomic sends. The node has a register if a value returns. */
struct adm_node *adm_access(struct adm_lowering *lowering, const struct adm_element *element,
                            enum adamem_op op, const struct adm_rvalue *data, size_t count);
struct adm_rvalue adm_load(struct adm_lowering *lowering, const struct adm_element *element);

/* call.c */
bool adm_is_function(const char *name);
struct adm_rvalue adm_lower_call(struct adm_lowering *lowering, const struct adm_syntax *call,
                                 bool is_used);

/* statement.c and loop.c */
void adm_lower_statements(struct adm_lowering *lowering, const struct adm_syntax *list);
/* The same in a scope of their own. */
void adm_lower_block(struct adm_lowering *lowering, const struct adm_syntax *list);
void adm_lower_loop(struct adm_lowering *lowering, const struct adm_syntax *loop);
/* How a loop is unrolled. */
struct adm_unrolling {
    int64_t trips;         /* if it is unrolled fully, and otherwise -1 */
    int64_t copies;        /* of its body in each trip of the loop that remains */
    bool is_exact;         /* the count is a known multiple of that, so no copy needs a test */
    uint64_t counter_bits; /* that may be set in the counter at the start of a trip */
};

/* `counter` is NULL unless the loop's own header alone decides its values. */
struct adm_unrolling adm_plan_unrolling(struct adm_lowering *lowering,
                                        const struct adm_syntax *loop, struct adm_symbol *counter);
/* Gives a variable a register that no other value is in. */
void adm_own_register(struct adm_lowering *lowering, struct adm_symbol *symbol);
/* Fills in the program of a launch, whose grid and block are set. Returns the registers used. */
uint32_t adm_lower_launch(struct adm_lowering *lowering, const struct adm_syntax *launch,
                          uint32_t hoist_registers, struct adm_program *program);

#endif
