/*
 * Turns short branches into predicates, as ptxas does. The branch instruction goes, and every warp
 * issues the instructions of both sides, whether or not any of its lanes take them. That is why a
 * tree reduction keeps all its warps busy at every level.
 */
#include "input/kernel/lower/graph.h"

/* Seen in the output of nvcc 13.0: it predicates 8 instructions, and branches round 10. */
#define MAX_PREDICATED 8

static bool is_inside(const struct adm_node *node, const struct adm_node *branch)
{
    return node && node->number <= branch->last_in_branch;
}

static bool is_short(const struct adm_node *branch)
{
    uint32_t count = 0;
    for (const struct adm_node *node = branch->next; is_inside(node, branch); node = node->next) {
        count += node->is_live && node->issues;
        if (count > MAX_PREDICATED || node->stops_loads) {
            return false;
        }
    }
    return true;
}

static void predicate(struct adm_node *branch)
{
    struct adm_node *reached_by = branch->predicate ? branch->issue_guard : branch->guard;
    for (struct adm_node *node = branch->next; is_inside(node, branch); node = node->next) {
        node->predicate = branch->reads[0];
        node->issue_guard = reached_by;
    }
    branch->issues = false;
}

void adm_predicate_branches(struct adm_graph *graph)
{
    for (const struct adm_basic_block *run = graph->first; run; run = run->next) {
        for (struct adm_node *node = run->first; node; node = node->next) {
            if (node->last_in_branch != 0 && is_short(node)) {
                predicate(node);
            }
        }
    }
}
