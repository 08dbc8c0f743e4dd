/*
 * Merges neighbouring loads from shared memory, as ptxas does where it can prove their alignment:
 *
 *   s[4 * t], s[4 * t + 1], s[4 * t + 2]   ->  one LDS.128 (three words of four are enough)
 *   s[2 * t], s[2 * t + 1]                 ->  one LDS.64
 *
 * The first load becomes the wide one, and the others become names for its registers. Global loads
 * are left alone, since the compiler does not know how a pointer is aligned.
 */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

#define WORD_BYTES 4
#define WIDEST_BYTES 16
/* How far the search goes. A wide load's registers are taken from its first use to its last. */
#define WINDOW_LOADS 56
#define WINDOW_NODES 2048

static bool is_shared_access(const struct adm_node *node)
{
    return node->action == ADM_ACTION_ACCESS && node->region->space == ADAMEM_SPACE_SHARED;
}

static bool can_merge(struct adm_node *node)
{
    return is_shared_access(node) && node->operation.op == ADAMEM_OP_LOAD && !node->is_volatile &&
           node->operation.bytes >= WORD_BYTES && node->part_width == 0 &&
           adm_register_of(node) == node && !node->has_other_writers;
}

/* Finds a load for each element of the aligned `bytes` that `first` lies in. Gives their number. */
static uint32_t find_neighbours(struct adm_node *first, uint32_t bytes, struct adm_node **found)
{
    const struct adm_term *address = &first->in[0];
    uint32_t count = 0;
    uint32_t loads = 0;
    struct adm_node *node = first;
    for (size_t seen = 0; node && seen < WINDOW_NODES && loads < WINDOW_LOADS; seen++) {
        if (node->stops_loads || (is_shared_access(node) && node->operation.op != ADAMEM_OP_LOAD &&
                                  adm_regions_overlap(node->region, first->region))) {
            break;
        }
        uint64_t place =
            (uint64_t)node->in[0].offset - ((uint64_t)address->offset & -(uint64_t)bytes);
        loads += is_shared_access(node);
        if (can_merge(node) && node->guard == first->guard && node->region == first->region &&
            node->in[0].node == address->node && node->in[0].scale == address->scale &&
            node->operation.bytes == first->operation.bytes && place < bytes &&
            !found[place / WORD_BYTES]) {
            found[place / WORD_BYTES] = node;
            count++;
        }
        node = node->next;
    }
    return count;
}

static bool merge(struct adm_node *first, uint32_t bytes)
{
    struct adm_node *found[WIDEST_BYTES / WORD_BYTES] = {0};
    struct adm_term varying = {first->in[0].node, first->in[0].scale, 0};
    uint32_t element = first->operation.bytes;
    if (element >= bytes || first->in[0].offset % element != 0 ||
        (adm_possible_bits(varying) & (bytes - 1)) != 0 ||
        find_neighbours(first, bytes, found) * element <= bytes / 2) {
        return false;
    }
    for (uint32_t word = 0; word < bytes / WORD_BYTES; word++) {
        struct adm_node *node = found[word];
        if (node) {
            node->part = (uint8_t)word;
            node->part_width = node->width;
        }
        if (node && node != first) {
            /* Its bounds are still checked, through `after`. */
            node->action = ADM_ACTION_NONE;
            node->issues = false;
            node->in[0] = adm_constant(0);
            node->reads[0] = node->carrier = first;
        }
    }
    first->in[0].offset &= -(int64_t)bytes;
    first->operation.bytes = (uint8_t)bytes;
    first->width = (uint8_t)(bytes / WORD_BYTES);
    return true;
}

void adm_merge_shared_loads(struct adm_graph *graph)
{
    for (const struct adm_run *run = graph->first; run; run = run->next) {
        for (struct adm_node *node = run->first; node; node = node->next) {
            if (can_merge(node) && !merge(node, WIDEST_BYTES)) {
                merge(node, WIDEST_BYTES / 2);
            }
        }
    }
}
