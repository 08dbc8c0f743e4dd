/* The built-in functions. */
#include "input/kernel/lower/lower.h"
#include "support/bits.h"

#include <string.h>

#define MAX_ARGUMENTS 4
/* Beside the cache flags in a function's or a modifier's `detail`. */
#define IN_ORDER 0x100
#define VOLATILE (ADAMEM_CACHE_SKIP_L1 | IN_ORDER)

/* Shuffles that give each of 32 lanes the sum of those before it. */
#define SCAN_STEPS 5

/* An atomic's `detail`. */
enum { SUMS = 1, COMBINES = 2, WRAPS = 4, EXCHANGES = 8 };

struct call {
    struct adm_lowering *lowering;
    const struct adm_syntax *syntax;
    const struct adm_syntax *arguments[MAX_ARGUMENTS];
    size_t count;
    int detail;
    struct adm_modifiers modifiers;
    bool is_used;
};

static const struct adm_rvalue nothing = {{NULL, 0, 0}, {ADM_TYPE_INTEGER, 0, 0, 0}};

/* Lowers the arguments from `first` on. Those that are absent are zero. */
static size_t lower_arguments(const struct call *call, size_t first,
                              struct adm_rvalue values[MAX_ARGUMENTS])
{
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        values[i] = first + i < call->count
                        ? adm_lower_expression(call->lowering, call->arguments[first + i])
                        : adm_integer(adm_constant(0));
    }
    call->lowering->graph->place = call->syntax->place;
    return call->count - first;
}

static struct adm_rvalue call_operator(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    if (lower_arguments(call, 0, in) == 1) {
        /* abs(a) is max(a, -a). */
        in[1] = (struct adm_rvalue){adm_term_scale(in[0].term, -1), in[0].type};
    }
    return adm_lower_binary(call->lowering, (enum adm_action)call->detail, in[0], in[1]);
}

static struct adm_rvalue call_ceil_div(const struct call *call)
{
    struct adm_lowering *lowering = call->lowering;
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 0, in);
    struct adm_rvalue sum = adm_lower_binary(lowering, ADM_ACTION_ADD, in[0], in[1]);
    sum = adm_lower_binary(lowering, ADM_ACTION_ADD, sum, adm_integer(adm_constant(-1)));
    return adm_lower_binary(lowering, ADM_ACTION_DIVIDE, sum, in[1]);
}

static struct adm_rvalue call_random(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 0, in);
    return adm_lower_integer(call->lowering, (enum adm_action)call->detail, in[0].term, in[1].term,
                             in[2].term);
}

static struct adm_rvalue call_data(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    size_t count = lower_arguments(call, 0, in);
    return adm_lower_data(call->lowering, (enum adamem_unit)call->detail, in, count);
}

/* One special-function instruction, and the `detail` others that nvcc adds for accuracy. */
static struct adm_rvalue call_math(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 0, in);
    struct adm_rvalue value = adm_lower_data(call->lowering, ADAMEM_UNIT_MUFU, in, 1);
    for (int i = 0; i < call->detail; i++) {
        value = adm_lower_data(call->lowering, ADAMEM_UNIT_FMA, &value, 1);
    }
    return value;
}

/* The first argument is the mask of participants, which costs nothing. */
static struct adm_rvalue call_shuffle(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 0, in);
    return adm_lower_data(call->lowering, ADAMEM_UNIT_SHUFFLE, in + 1, 2);
}

/* One instruction that gives `value` again, once `other` is ready too. */
static struct adm_rvalue pass_through(struct adm_graph *graph, enum adamem_unit unit,
                                      struct adm_rvalue value, struct adm_rvalue other)
{
    struct adm_node model = {
        .action = ADM_ACTION_COPY,
        .in = {value.term},
        .reads = {other.term.node},
        .width = adm_type_width(value.type),
        .is_data = true,
    };
    value.term = adm_term_of(adm_graph_issue(graph, unit, model));
    return value;
}

static struct adm_rvalue call_after(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 0, in);
    return pass_through(call->lowering->graph, ADAMEM_UNIT_FMA, in[0], in[1]);
}

static enum adamem_unit unit_named(const struct call *call)
{
    static const char *const names[] = {
        [ADAMEM_UNIT_FMA] = "fma",       [ADAMEM_UNIT_ALU] = "alu",
        [ADAMEM_UNIT_FP64] = "fp64",     [ADAMEM_UNIT_MUFU] = "mufu",
        [ADAMEM_UNIT_TENSOR] = "tensor", [ADAMEM_UNIT_SPECIAL] = "special",
    };
    const struct adm_syntax *syntax = call->arguments[0];
    for (size_t i = 0; syntax->kind == ADM_SYNTAX_NAME && i < ADM_COUNT(names); i++) {
        if (strcmp(syntax->name->text, names[i]) == 0) {
            return (enum adamem_unit)i;
        }
    }
    adm_mistake(call->lowering->compiler, syntax->place,
                "the unit is one of fma, alu, fp64, mufu, tensor and special");
}

static struct adm_rvalue call_cost(const struct call *call)
{
    enum adamem_unit unit = unit_named(call);
    int64_t count = adm_lower_constant(call->lowering, call->arguments[1], "the count", 0,
                                       ADM_KERNEL_MAX_LAUNCH_NODES);
    struct adm_rvalue in[MAX_ARGUMENTS];
    bool is_chain = lower_arguments(call, 2, in) > 0;
    for (int64_t i = 0; i < count; i++) {
        struct adm_rvalue result = pass_through(call->lowering->graph, unit, in[0], in[1]);
        in[0] = is_chain ? result : in[0];
    }
    return is_chain ? in[0] : nothing;
}

static struct adm_rvalue call_load(const struct call *call)
{
    struct adm_element element = adm_locate(call->lowering, call->arguments[0], call->modifiers);
    return adm_load(call->lowering, &element);
}

static struct adm_rvalue call_store(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 1, in);
    struct adm_element element = adm_locate(call->lowering, call->arguments[0], call->modifiers);
    adm_access(call->lowering, &element, ADAMEM_OP_STORE, in, 1);
    return nothing;
}

/* An instruction that only costs time. */
static struct adm_rvalue spend(struct adm_lowering *lowering, enum adamem_unit unit,
                               struct adm_rvalue operand)
{
    struct adm_node model = {.reads = {operand.term.node}, .width = 1, .is_data = true};
    operand.term = adm_term_of(adm_graph_issue(lowering->graph, unit, model));
    return operand;
}

/*
 * Where all lanes have one address, nvcc combines the warp's integers and lets one lane send them.
 * It does so for all but exchanges and wrapping counts, and for sums even if the result is used.
 */
static bool is_aggregated(const struct call *call, const struct adm_element *element)
{
    const struct adm_node *address = element->address.node;
    return element->type.kind == ADM_TYPE_INTEGER && (!address || address->is_uniform) &&
           (call->detail & (call->is_used ? SUMS : SUMS | COMBINES)) != 0;
}

/* Elects the lane, and gives the warp's combined value. */
static struct adm_rvalue combine_lanes(const struct call *call, struct adm_rvalue value)
{
    struct adm_rvalue vote = spend(call->lowering, ADAMEM_UNIT_ALU, adm_integer(adm_constant(0)));
    spend(call->lowering, ADAMEM_UNIT_ALU, spend(call->lowering, ADAMEM_UNIT_ALU, vote));
    if (!value.term.node) {
        return spend(call->lowering, ADAMEM_UNIT_ALU, vote);
    }
    /* One REDUX gives the total, but each lane's own result takes a scan. */
    for (int step = 0; step < (call->is_used ? SCAN_STEPS : 1); step++) {
        value = spend(call->lowering, ADAMEM_UNIT_SHUFFLE, value);
        value = spend(call->lowering, ADAMEM_UNIT_FMA, value);
    }
    return value;
}

static struct adm_rvalue call_atomic(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    size_t count = lower_arguments(call, 1, in);
    struct adm_element element = adm_locate(call->lowering, call->arguments[0], call->modifiers);
    enum adamem_space space = element.array->region.space;
    if (space == ADAMEM_SPACE_LOCAL) {
        adm_mistake(call->lowering->compiler, element.place, "local memory has no atomics");
    }
    /* Shared memory has no reduction instruction. */
    bool returns = call->is_used || space == ADAMEM_SPACE_SHARED;
    enum adamem_op op =
        returns || call->detail == EXCHANGES ? ADAMEM_OP_ATOMIC : ADAMEM_OP_REDUCTION;
    bool aggregated = is_aggregated(call, &element);
    if (aggregated) {
        in[0] = combine_lanes(call, in[0]);
    }
    struct adm_node *access = adm_access(call->lowering, &element, op, in, count);
    struct adm_rvalue result = {adm_term_of(access), element.type};
    access->is_elected = aggregated;
    if (element.type.kind != ADM_TYPE_INTEGER && call->detail != EXCHANGES) {
        access->operation.cache |= ADAMEM_CACHE_FLOAT;
    }
    if (aggregated && call->is_used) {
        /* The elected lane passes the result round, and each lane adds its own offset. */
        result = spend(call->lowering, ADAMEM_UNIT_SHUFFLE, result);
        result = spend(call->lowering, ADAMEM_UNIT_FMA, result);
        result.term.node->region = access->region;
    }
    return result;
}

static struct adm_rvalue call_copy_async(const struct call *call)
{
    struct adm_lowering *lowering = call->lowering;
    struct adm_element to = adm_locate(lowering, call->arguments[0], call->modifiers);
    struct adm_element from = adm_locate(lowering, call->arguments[1], call->modifiers);
    if (to.array->region.space != ADAMEM_SPACE_SHARED ||
        from.array->region.space != ADAMEM_SPACE_GLOBAL || to.type.bytes != from.type.bytes) {
        adm_mistake(lowering->compiler, call->syntax->place,
                    "copy_async() takes a shared element, then a global one of the same size");
    }
    struct adm_node *load = adm_access(lowering, &from, ADAMEM_OP_LOAD, NULL, 0);
    load->operation.flags = ADAMEM_OPERATION_ASYNC;
    load->width = 0;
    load->carrier = NULL;
    adm_access(lowering, &to, ADAMEM_OP_STORE, NULL, 0)->operation.flags =
        ADAMEM_OPERATION_UNCOUNTED;
    return nothing;
}

static struct adm_node *issue_control(const struct call *call, enum adamem_unit unit)
{
    adm_require_known_lanes(call->lowering, call->syntax->place);
    call->lowering->graph->place = call->syntax->place;
    return adm_graph_issue(call->lowering->graph, unit, (struct adm_node){.stops_loads = true});
}

static struct adm_rvalue call_control(const struct call *call)
{
    struct adm_rvalue in[MAX_ARGUMENTS];
    lower_arguments(call, 0, in);
    issue_control(call, (enum adamem_unit)call->detail);
    return nothing;
}

static struct adm_rvalue call_fence(const struct call *call)
{
    struct adamem_operation *operation = &issue_control(call, ADAMEM_UNIT_MEMORY)->operation;
    operation->op = ADAMEM_OP_FENCE;
    operation->scope = (uint8_t)call->detail;
    return nothing;
}

static struct adm_rvalue call_wait_async(const struct call *call)
{
    int64_t groups = adm_lower_constant(call->lowering, call->arguments[0],
                                        "the number of open groups", 0, UINT16_MAX);
    issue_control(call, ADAMEM_UNIT_ASYNC_WAIT)->operation.open_groups = (uint16_t)groups;
    return nothing;
}

static const struct function {
    const char *name;
    struct adm_rvalue (*lower)(const struct call *call);
    size_t least;
    size_t most;
    int detail;
} functions[] = {
    {"min", call_operator, 2, 2, ADM_ACTION_MIN},
    {"max", call_operator, 2, 2, ADM_ACTION_MAX},
    {"fminf", call_operator, 2, 2, ADM_ACTION_MIN},
    {"fmaxf", call_operator, 2, 2, ADM_ACTION_MAX},
    {"abs", call_operator, 1, 1, ADM_ACTION_MAX},
    {"ceil_div", call_ceil_div, 2, 2, 0},
    {"random", call_random, 2, 3, ADM_ACTION_RANDOM},
    {"permute", call_random, 2, 3, ADM_ACTION_PERMUTE},
    {"cycle", call_random, 2, 3, ADM_ACTION_CYCLE},
    {"fma", call_data, 3, 3, ADAMEM_UNIT_FMA},
    {"fmaf", call_data, 3, 3, ADAMEM_UNIT_FMA},
    {"fabsf", call_data, 1, 1, ADAMEM_UNIT_FMA},
    {"sqrtf", call_math, 1, 1, 9},
    {"rsqrtf", call_math, 1, 1, 3},
    {"expf", call_math, 1, 1, 7},
    {"logf", call_math, 1, 1, 26},
    {"sinf", call_math, 1, 1, 24},
    {"cosf", call_math, 1, 1, 24},
    {"tanhf", call_math, 1, 1, 15},
    {"__expf", call_math, 1, 1, 1},
    {"__logf", call_math, 1, 1, 1},
    {"__sinf", call_math, 1, 1, 1},
    {"__cosf", call_math, 1, 1, 1},
    {"__shfl_sync", call_shuffle, 3, 4, 0},
    {"__shfl_up_sync", call_shuffle, 3, 4, 0},
    {"__shfl_down_sync", call_shuffle, 3, 4, 0},
    {"__shfl_xor_sync", call_shuffle, 3, 4, 0},
    {"cost", call_cost, 2, 4, 0},
    {"use", call_after, 1, 1, 0},
    {"after", call_after, 2, 2, 0},
    {"load", call_load, 1, 1, 0},
    {"__ldg", call_load, 1, 1, 0},
    {"__ldca", call_load, 1, 1, 0},
    {"__ldcg", call_load, 1, 1, ADAMEM_CACHE_SKIP_L1},
    {"__ldcv", call_load, 1, 1, VOLATILE},
    {"__ldcs", call_load, 1, 1, ADAMEM_CACHE_EVICT_FIRST},
    {"__ldlu", call_load, 1, 1, ADAMEM_CACHE_EVICT_FIRST},
    {"store", call_store, 2, 2, 0},
    {"__stwb", call_store, 2, 2, 0},
    {"__stwt", call_store, 2, 2, 0},
    {"__stcg", call_store, 2, 2, ADAMEM_CACHE_SKIP_L1},
    {"__stcs", call_store, 2, 2, ADAMEM_CACHE_EVICT_FIRST},
    {"atomicAdd", call_atomic, 2, 2, SUMS},
    {"atomicSub", call_atomic, 2, 2, SUMS},
    {"atomicMin", call_atomic, 2, 2, COMBINES},
    {"atomicMax", call_atomic, 2, 2, COMBINES},
    {"atomicAnd", call_atomic, 2, 2, COMBINES},
    {"atomicOr", call_atomic, 2, 2, COMBINES},
    {"atomicXor", call_atomic, 2, 2, COMBINES},
    {"atomicInc", call_atomic, 2, 2, WRAPS},
    {"atomicDec", call_atomic, 2, 2, WRAPS},
    {"atomicExch", call_atomic, 2, 2, EXCHANGES},
    {"atomicCAS", call_atomic, 3, 3, EXCHANGES},
    {"__syncthreads", call_control, 0, 0, ADAMEM_UNIT_BARRIER},
    {"__syncwarp", call_control, 0, 1, ADAMEM_UNIT_CONTROL},
    {"__threadfence_block", call_fence, 0, 0, ADAMEM_SCOPE_BLOCK},
    {"__threadfence", call_fence, 0, 0, ADAMEM_SCOPE_DEVICE},
    {"__threadfence_system", call_fence, 0, 0, ADAMEM_SCOPE_SYSTEM},
    {"copy_async", call_copy_async, 2, 2, 0},
    {"commit_async", call_control, 0, 0, ADAMEM_UNIT_ASYNC_COMMIT},
    {"wait_async", call_wait_async, 1, 1, 0},
};

bool adm_is_function(const char *name)
{
    size_t i = 0;
    while (i < ADM_COUNT(functions) && strcmp(functions[i].name, name) != 0) {
        i++;
    }
    return i < ADM_COUNT(functions);
}

static void add_flags(struct adm_modifiers *modifiers, int flags)
{
    modifiers->cache |= (uint8_t)(flags & ~IN_ORDER);
    modifiers->is_volatile |= (flags & IN_ORDER) != 0;
}

static void add_modifier(struct call *call, const char *name)
{
    static const struct {
        const char *name;
        int flags;
    } operators[] = {
        {"ca", 0},
        {"nc", 0},
        {"wb", 0},
        {"wt", 0},
        {"cg", ADAMEM_CACHE_SKIP_L1},
        {"cv", VOLATILE},
        {"volatile", VOLATILE},
        {"cs", ADAMEM_CACHE_EVICT_FIRST},
        {"lu", ADAMEM_CACHE_EVICT_FIRST},
        {"evict_first", ADAMEM_CACHE_EVICT_FIRST},
        {"evict_last", ADAMEM_CACHE_EVICT_LAST},
        {"no_allocate", ADAMEM_CACHE_NO_ALLOCATE},
        {"fetch64", ADAMEM_CACHE_FETCH_HALF},
        {"fetch128", ADAMEM_CACHE_FETCH_LINE},
    };
    for (size_t i = 0; i < ADM_COUNT(operators); i++) {
        if (strcmp(name, operators[i].name) == 0) {
            add_flags(&call->modifiers, operators[i].flags);
            return;
        }
    }
    bool had_type = call->modifiers.type.bytes != 0;
    call->modifiers.type = adm_type_named(name, strlen(name));
    if (call->modifiers.type.bytes == 0 || had_type) {
        adm_mistake(call->lowering->compiler, call->syntax->place,
                    "'%s' is not a cache operator or the access's one type", name);
    }
}

static const struct function *function_of(struct call *call)
{
    struct adm_compiler *compiler = call->lowering->compiler;
    const struct adm_syntax *callee = call->syntax->a;
    while (callee->kind == ADM_SYNTAX_MEMBER) {
        callee = callee->a;
    }
    if (callee->kind != ADM_SYNTAX_NAME) {
        adm_mistake(compiler, callee->place, "this is not a function");
    }
    const struct function *function = functions;
    while (strcmp(function->name, callee->name->text) != 0) {
        if (++function == functions + ADM_COUNT(functions)) {
            adm_mistake(compiler, callee->place, "there is no function '%s' here",
                        callee->name->text);
        }
    }
    if (function->lower == call_load || function->lower == call_store ||
        function->lower == call_copy_async) {
        add_flags(&call->modifiers, function->detail);
    } else if (callee != call->syntax->a) {
        adm_mistake(compiler, callee->place, "%s() takes no modifiers", function->name);
    }
    for (callee = call->syntax->a; callee->kind == ADM_SYNTAX_MEMBER; callee = callee->a) {
        add_modifier(call, callee->name->text);
    }
    return function;
}

struct adm_rvalue adm_lower_call(struct adm_lowering *lowering, const struct adm_syntax *call,
                                 bool is_used)
{
    struct call parts = {.lowering = lowering, .syntax = call, .is_used = is_used};
    const struct function *function = function_of(&parts);
    for (const struct adm_syntax *argument = call->b; argument; argument = argument->next) {
        parts.arguments[parts.count++ % MAX_ARGUMENTS] = argument;
    }
    if (parts.count < function->least || parts.count > function->most) {
        bool is_short = parts.count < function->least;
        size_t bound = is_short ? function->least : function->most;
        adm_mistake(lowering->compiler, call->place, "%s() takes %s%zu argument%s, not %zu",
                    function->name,
                    function->least == function->most ? "" : (is_short ? "at least " : "at most "),
                    bound, bound == 1 ? "" : "s", parts.count);
    }
    parts.detail = function->detail;
    struct adm_rvalue result = function->lower(&parts);
    if (is_used && result.type.bytes == 0) {
        adm_mistake(lowering->compiler, call->place, "%s() gives no value", function->name);
    }
    return result;
}
