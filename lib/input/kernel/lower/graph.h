/*
 * One launch as a list of nodes, each computed once. A node has two sides that are used apart: its
 * value, which the warps compute only where an address or a mask needs it, and its instruction,
 * whose registers carry the dependencies.
 *
 * Adding a node folds constants, reuses an equal node, and moves it out of loops that it does not
 * depend on.
 */
#ifndef ADM_KERNEL_GRAPH_H
#define ADM_KERNEL_GRAPH_H

#include "input/kernel/parse/compiler.h"

#define ADM_MAX_READS 6
#define ADM_MAX_DEPENDENCIES 8

/* Signs, so that a sum of them says which bank is busier. */
enum { ADM_BANK_ODD = -1, ADM_BANK_ANY = 0, ADM_BANK_EVEN = 1 };

struct adm_node;

/* node * scale + offset; a constant has no node. Scales and offsets cost no instruction. */
struct adm_term {
    struct adm_node *node;
    int64_t scale;
    int64_t offset;
};

/* Straight-line code. */
struct adm_basic_block {
    struct adm_node *first;
    struct adm_node *last;
    struct adm_node *scheduled; /* the first in the final order */
    struct adm_loop *loop;      /* the innermost around it, or NULL */
    /* Kept apart, so that they change no instruction. Each runs behind its `after`, or first. */
    struct adm_node *first_type_check;
    struct adm_node *last_type_check;
    struct adm_basic_block *next;
};

struct adm_loop {
    struct adm_loop *outer;
    uint32_t depth;                 /* 1 for the outermost */
    struct adm_basic_block *before; /* where invariant nodes go */
    struct adm_node *entry_mask;
    /* Set by the assembler: the positions of its first step and of the one after its last. */
    uint32_t start;
    uint32_t end;
};

/* The positions between which a slot or a register is needed, and which one it got. */
struct adm_lifetime {
    uint32_t start; /* 0: never written */
    uint32_t end;
    uint32_t number;
    bool assigned;
    struct adm_node *next_ending;
};

/* The bytes that an array covers, for deciding whether a load may pass a store. */
struct adm_region {
    const char *name;
    enum adamem_space space;
    int64_t address;
    int64_t bytes;
    const struct adm_contents *contents;
};

struct adm_node {
    enum adm_action action;
    struct adm_term in[3];     /* values; also registers, except for accesses and checks */
    struct adm_node *reads[3]; /* registers only */
    struct adm_node *after;    /* order only */
    struct adm_node *guard;    /* the mask under which it runs; NULL for all lanes */
    struct adm_node *home;     /* for a copy at a loop's end: the node whose slot it overwrites */
    struct adm_node *rewrite;  /* for that node: the copy */
    struct adm_node *outer;    /* for a mask: the one that it was taken from */
    struct adm_node *carrier;  /* whose register holds it; NULL for none */
    /* If this node stays, its first operand must be in that node's register. */
    struct adm_node *shares_register;
    const struct adm_region *region;

    bool issues;
    uint8_t width; /* of its result, in registers */
    /* For a component of a vector: its first register in the carrier's, and how many. Else 0. */
    uint8_t part;
    uint8_t part_width;
    struct adamem_operation operation; /* all but the registers */
    struct adm_place place;

    bool is_kept;       /* its instruction stays, used or not */
    bool is_opaque;     /* it has no value; for a mask, that nobody knows which lanes it holds */
    bool is_data;       /* it depends on a load or on floating-point arithmetic */
    bool is_product;    /* a floating-point multiplication, which a sum may absorb */
    bool is_volatile;   /* an access that stays in order with others of its kind */
    bool stops_loads;   /* a barrier, a fence or a return */
    bool is_closed;     /* a mask whose branch has ended */
    bool is_uniform;    /* the compiler can see that all lanes of a warp have the same value */
    bool is_elected;    /* an access that one lane makes for its warp */
    uint64_t zero_bits; /* bits of its value that are known to be 0 */
    uint32_t last_in_branch; /* for a branch that may become a predicate: the last node under it */
    uint32_t depth;          /* of the innermost loop in which it changes */
    uint32_t number;         /* in order of creation, from 1 */
    struct adm_node *next;

    /* For the passes that follow. */
    struct adm_node *predicate;   /* the condition of the branch that it has replaced, or NULL */
    struct adm_node *issue_guard; /* with a predicate: the mask of the warps that reach it */
    bool has_other_writers;       /* another node shares its register */
    int bank;                     /* that its register should be in */
    uint32_t position;            /* among the scheduled instructions */
    bool is_live;
    bool is_evaluated;
    bool is_placed;
    uint32_t blocked_in; /* the group of loads that it must follow */
    struct adm_node *next_scheduled;
    bool is_read;
    struct adm_lifetime slot;
    struct adm_lifetime registers;
};

struct adm_graph {
    struct adm_compiler *compiler;
    struct adm_basic_block *first;
    struct adm_basic_block *run; /* the last */
    struct adm_loop *loop;
    uint32_t node_count;

    /* What new nodes get. */
    struct adm_node *mask;
    struct adm_place place;
    const char *text;
    bool is_free; /* arithmetic issues no instructions */
};

static inline struct adm_term adm_constant(int64_t value)
{
    return (struct adm_term){NULL, 0, value};
}

static inline bool adm_regions_overlap(const struct adm_region *a, const struct adm_region *b)
{
    return a->space == b->space && a->address < b->address + b->bytes &&
           b->address < a->address + a->bytes;
}

static inline struct adm_term adm_term_of(struct adm_node *node)
{
    return (struct adm_term){node, 1, 0};
}

/* It replaces the graph before it in the compiler's scratch arena, where its nodes go too. */
struct adm_graph *adm_graph_create(struct adm_compiler *compiler);
void adm_graph_start_run(struct adm_graph *graph);

/* Appends a copy of `model` under the current mask. With a `width` it gets a register. */
struct adm_node *adm_graph_append(struct adm_graph *graph, const struct adm_node *model);
/* The same for an instruction on `unit` that stays, used or not. */
struct adm_node *adm_graph_issue(struct adm_graph *graph, enum adamem_unit unit,
                                 struct adm_node model);
/* Finds or adds a node without side effects: an instruction on `unit`, if it has a `width`. */
struct adm_node *adm_graph_share(struct adm_graph *graph, enum adamem_unit unit,
                                 struct adm_node model);

/* Has the warps note if `value`, where they work it out, lies outside these bounds. */
void adm_graph_check_type(struct adm_graph *graph, struct adm_term value, int64_t least,
                          int64_t most);

/* Integer arithmetic. */
struct adm_term adm_graph_apply(struct adm_graph *graph, enum adm_action action, struct adm_term a,
                                struct adm_term b, struct adm_term c);
struct adm_term adm_term_scale(struct adm_term term, int64_t factor);
/* The bits that may be set in a term's value. Only the lowest ones are ever known to be clear. */
uint64_t adm_possible_bits(struct adm_term term);
/* The same value as a constant or a plain node, which may take an instruction. */
struct adm_term adm_graph_force(struct adm_graph *graph, struct adm_term term);

/* The node that stands for all that share `node`'s register, or NULL. */
struct adm_node *adm_register_of(struct adm_node *node);
/* Makes two nodes share a register. */
void adm_merge_registers(struct adm_node *a, struct adm_node *b);

/* What must come before a node. Some are NULL. */
void adm_dependencies_of(const struct adm_node *node, struct adm_node *found[ADM_MAX_DEPENDENCIES]);
/* The values whose registers an instruction reads, in the order of its operands, and then NULLs. */
void adm_operands_of(const struct adm_node *node, struct adm_node *operands[ADM_MAX_READS]);
/* Bit i is set if `b`, issued after `a`, has the same operand i. Either may be NULL. */
uint32_t adm_reused_operands(const struct adm_node *a, const struct adm_node *b);

/* The passes over a finished graph, in the order in which they run. Each has a file. */
void adm_mark_live(struct adm_graph *graph);
void adm_merge_shared_accesses(struct adm_graph *graph);
void adm_predicate_branches(struct adm_graph *graph);
void adm_choose_banks(struct adm_graph *graph);
/* Returns the most of `hoist_registers` that was in use at once. */
uint32_t adm_schedule(struct adm_graph *graph, uint32_t hoist_registers);
/* Assigns slots and registers, and fills in the steps. Returns the registers used. */
uint32_t adm_assemble(struct adm_graph *graph, struct adm_program *program);

#endif
