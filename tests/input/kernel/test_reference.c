/*
 * Random programs, run once by the library and once thread by thread by the plain interpreter here.
 * Each thread must make the same stores in the same order, whatever was folded, shared, moved or
 * unrolled.
 */
#include "harness.h"
#include "listing.h"
#include "support/bits.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define PROGRAMS 1500
#define THREADS 96
#define VARIABLES 3
#define MAX_DEPTH 3
/* The variables, the thread's number, and a counter for each level of loops. */
#define NAMES (VARIABLES + 1 + MAX_DEPTH)

enum kind { NUMBER, NAME, TABLE, CHOICE, BINARY, ASSIGN, STORE, IF, LOOP, RETURN };

struct tree {
    enum kind kind;
    int64_t number;
    const struct tree *a, *b, *c, *next;
};

struct maker {
    uint64_t state;
    struct tree trees[4096];
    size_t count;
    char text[1 << 15];
    size_t length;
};

/* The first four need a small, positive right side. */
static const char *const signs[] = {"/", "%", "<<", ">>", "+", "-",  "*",  "&",  "|",  "^",
                                    "<", ">", "<=", "==", "+", "!=", "&&", "||", "min"};

static int64_t pick(struct maker *maker, uint64_t bound)
{
    return (int64_t)(adm_mix(maker->state++) % bound);
}

__attribute__((format(printf, 2, 3))) static void put(struct maker *maker, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    maker->length += (size_t)vsnprintf(maker->text + maker->length,
                                       sizeof maker->text - maker->length, format, arguments);
    va_end(arguments);
}

static struct tree *new_tree(struct maker *maker, enum kind kind, int64_t number)
{
    maker->trees[maker->count] = (struct tree){.kind = kind, .number = number};
    return &maker->trees[maker->count++];
}

static const struct tree *make_expression(struct maker *maker, int height, int loops)
{
    int64_t choice = pick(maker, height > 0 ? 12 : 3);
    struct tree *tree = new_tree(maker, choice < 2 ? NAME : (choice < 3 ? NUMBER : BINARY), 0);
    if (tree->kind != BINARY) {
        tree->number =
            tree->kind == NAME ? pick(maker, VARIABLES + 1 + loops) : pick(maker, 70) - 5;
        put(maker, tree->kind == NAME ? "v%d" : "(%d)", (int)tree->number);
        return tree;
    }
    tree->number = pick(maker, ADM_COUNT(signs));
    bool is_min = tree->number == ADM_COUNT(signs) - 1;
    tree->kind = choice == 3 ? TABLE : (choice == 4 ? CHOICE : BINARY);
    put(maker, "%s(", tree->kind == TABLE ? "table[63 & " : (choice > 4 && is_min ? "min" : ""));
    tree->a = make_expression(maker, height - 1, loops);
    if (tree->kind != TABLE) {
        put(maker, " %s (", tree->kind == CHOICE ? "?" : (is_min ? "," : signs[tree->number]));
        tree->b = make_expression(maker, height - 1, loops);
        put(maker, tree->kind == BINARY && tree->number < 4 ? " & 15 | 2)" : ")");
    }
    if (tree->kind == CHOICE) {
        put(maker, " : ");
        tree->c = make_expression(maker, height - 1, loops);
    }
    put(maker, tree->kind == TABLE ? ")]" : ")");
    return tree;
}

static const struct tree *make_block(struct maker *maker, int depth, int loops);

static void make_loop(struct maker *maker, struct tree *tree, int depth, int loops)
{
    static const char *const pragmas[] = {"", "", "#pragma unroll 1\n", "#pragma unroll 3\n"};
    int counter = VARIABLES + 1 + loops;
    tree->number = counter;
    put(maker, "%sfor (int v%d = 3 & ", pragmas[pick(maker, 4)], counter);
    tree->a = make_expression(maker, 0, loops);
    put(maker, "; v%d < (7 & ", counter);
    tree->b = make_expression(maker, (int)pick(maker, 2), loops);
    put(maker, "); v%d++) ", counter);
    tree->c = make_block(maker, depth + 1, loops + 1);
}

static struct tree *make_statement(struct maker *maker, int depth, int loops)
{
    static const enum kind kinds[] = {ASSIGN, ASSIGN, STORE, STORE, IF, LOOP, LOOP, RETURN};
    struct tree *tree = new_tree(maker, kinds[pick(maker, depth < MAX_DEPTH ? 8 : 4)], 0);
    if (tree->kind == LOOP) {
        make_loop(maker, tree, depth, loops);
        return tree;
    }
    tree->number = pick(maker, VARIABLES);
    if (tree->kind == ASSIGN) {
        put(maker, "v%d = (", (int)tree->number);
    } else {
        put(maker, tree->kind == STORE ? "out[0xffffff & " : "if (");
    }
    tree->a = make_expression(maker, (int)pick(maker, 4), loops);
    put(maker, tree->kind == STORE ? "] = 0\n" : (tree->kind == RETURN ? "== 5) return\n" : ")\n"));
    if (tree->kind == IF) {
        tree->b = make_block(maker, depth + 1, loops);
        put(maker, "else ");
        tree->c = make_block(maker, depth + 1, loops);
    }
    return tree;
}

static const struct tree *make_block(struct maker *maker, int depth, int loops)
{
    const struct tree *first = NULL;
    const struct tree **tail = &first;
    put(maker, "{\n");
    for (int64_t count = depth == 0 ? 6 : pick(maker, 4); count > 0; count--) {
        struct tree *tree = make_statement(maker, depth, loops);
        *tail = tree;
        tail = &tree->next;
    }
    put(maker, "}\n");
    return first;
}

static int64_t apply(int64_t sign, int64_t a, int64_t b)
{
    const uint64_t x = (uint64_t)a;
    const uint64_t y = (uint64_t)b;
    const int64_t small = (b & 15) | 2;
    const int64_t results[] = {a / small,
                               a % small,
                               (int64_t)(x << small),
                               a >> small,
                               (int64_t)(x + y),
                               (int64_t)(x - y),
                               (int64_t)(x * y),
                               a & b,
                               a | b,
                               a ^ b,
                               (a < b),
                               (a > b),
                               a <= b,
                               a == b,
                               (int64_t)(x + y),
                               a != b,
                               a && b,
                               a || b,
                               a < b ? a : b};
    return results[sign];
}

static int64_t evaluate(const struct tree *tree, const int64_t *names)
{
    switch (tree->kind) {
    case NUMBER:
        return tree->number;
    case NAME:
        return names[tree->number];
    case TABLE:
        return (evaluate(tree->a, names) & 63) * 37 % 101;
    case CHOICE:
        return evaluate(evaluate(tree->a, names) ? tree->b : tree->c, names);
    default:
        return apply(tree->number, evaluate(tree->a, names), evaluate(tree->b, names));
    }
}

/* False once the thread has returned. */
static bool execute(const struct tree *tree, int64_t *names, uint64_t *digest)
{
    bool is_alive = true;
    for (; tree && is_alive; tree = tree->next) {
        int64_t value = evaluate(tree->a, names);
        if (tree->kind == ASSIGN) {
            names[tree->number] = value;
        } else if (tree->kind == STORE) {
            *digest = adm_mix(*digest + (value & 0xffffff));
        } else if (tree->kind == IF) {
            is_alive = execute(value ? tree->b : tree->c, names, digest);
        } else if (tree->kind == RETURN) {
            is_alive = value != 5;
        } else {
            int64_t *counter = &names[tree->number];
            for (*counter = value & 3; is_alive && *counter < (evaluate(tree->b, names) & 7);
                 ++*counter) {
                is_alive = execute(tree->c, names, digest);
            }
        }
    }
    return is_alive;
}

static void digest_store(void *context, uint32_t thread, const struct adamem_operation *operation,
                         uint64_t address)
{
    uint64_t *digests = context;
    if (operation->op == ADAMEM_OP_STORE) {
        digests[thread] = adm_mix(digests[thread] + address);
    }
}

static void compare(uint64_t seed)
{
    static struct maker maker;
    static struct listing out;
    uint64_t digests[THREADS] = {0};
    maker.state = seed << 32;
    maker.count = maker.length = 0;
    put(&maker,
        "adamem-kernel 1\nchar out[16MiB] at(0); int table[i : 64] = i * 37 %% 101\n"
        "launch k grid(2) block(%s) {\n"
        "int v3 = blockIdx.x * 48 + threadIdx.y * blockDim.x + threadIdx.x\n"
        "int v0 = v3, v1 = 2, v2 = 40 - v3\n",
        seed % 4 ? "48" : "12, 4");
    const struct tree *program = make_block(&maker, 0, 0);
    put(&maker, "}");
    out = (struct listing){.on_access = digest_store, .context = digests};
    list_description("k", maker.text, maker.length, &out);
    ck_assert_msg(out.status == ADAMEM_END, "program %d: %s", (int)seed, out.error.message);
    for (int64_t thread = 0; thread < THREADS; thread++) {
        int64_t names[NAMES] = {thread, 2, 40 - thread, thread};
        uint64_t digest = 0;
        execute(program, names, &digest);
        if (digest != digests[thread]) {
            ck_abort_msg("thread %d differs in\n%.3000s", (int)thread, maker.text);
        }
    }
}

START_TEST(random_programs_match_a_plain_interpreter)
{
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        compare(seed);
    }
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, random_programs_match_a_plain_interpreter);
}
