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

struct adm_node;

/* node * scale + offset; a constant has no node. Scales and offsets cost no instruction. */
struct adm_term {
    struct adm_node *node;
    int64_t scale;
    int64_t offset;
};

/* Straight-line code. */
struct adm_run {
    struct adm_node *first;
    struct adm_node *last;
    struct adm_node *scheduled; /* the first in the final order */
    struct adm_loop *loop;      /* the innermost around it, or NULL */
    struct adm_run *next;
};

struct adm_loop {
    struct adm_loop *outer;
    uint32_t depth;         /* 1 for the outermost */
    struct adm_run *before; /* where invariant nodes go */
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
    uint8_t width;                     /* of its result, in registers */
    struct adamem_operation operation; /* all but the registers */
    struct adm_place place;

    bool is_kept;     /* its instruction stays, used or not */
    bool is_opaque;   /* it has no value; for a mask, that nobody knows which lanes it holds */
    bool is_data;     /* it depends on a load or on floating-point arithmetic */
    bool is_product;  /* a floating-point multiplication, which a sum may absorb */
    bool is_volatile; /* an access that stays in order with others of its kind */
    bool stops_loads; /* a barrier, a fence or a return */
    bool is_closed;   /* a mask whose branch has ended */
    uint32_t depth;   /* of the innermost loop in which it changes */
    uint32_t number;  /* in order of creation, from 1 */
    struct adm_node *next;

    /* For the scheduler and the assembler. */
    bool is_live;
    bool is_evaluated;
    bool is_placed;
    uint32_t blocked_in; /* the group of loads that it must follow */
    struct adm_node *next_scheduled;
    struct adm_node *first_reader;
    struct adm_lifetime slot;
    struct adm_lifetime registers;
};

struct adm_graph {
    struct adm_compiler *compiler;
    struct adm_run *first;
    struct adm_run *run; /* the last */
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

/* Integer arithmetic. */
struct adm_term adm_graph_apply(struct adm_graph *graph, enum adm_action action, struct adm_term a,
                                struct adm_term b, struct adm_term c);
struct adm_term adm_term_scale(struct adm_term term, int64_t factor);
/* The same value as a constant or a plain node, which may take an instruction. */
struct adm_term adm_graph_force(struct adm_graph *graph, struct adm_term term);

/* The node that stands for all that share `node`'s register, or NULL. */
struct adm_node *adm_register_of(struct adm_node *node);
/* Makes two nodes share a register. */
void adm_merge_registers(struct adm_node *a, struct adm_node *b);

/* Drops what is unused and orders each run, so that independent loads go first. */
void adm_graph_schedule(struct adm_graph *graph, uint32_t hoist_registers);
/* Assigns slots and registers, and fills in the steps. Returns the registers used. */
uint32_t adm_graph_assemble(struct adm_graph *graph, struct adm_program *program);

#endif
