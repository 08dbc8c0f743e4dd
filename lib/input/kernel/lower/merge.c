/*
 * Merges neighbouring accesses to shared memory, as ptxas does where it can prove their alignment:
 *
 *   s[4 * t], s[4 * t + 1], s[4 * t + 2]   ->  one LDS.128 (three words of four are enough)
 *   s[2 * t], s[2 * t + 1]                 ->  one LDS.64
 *
 * The first load becomes the wide one, and the others become names for its registers. Stores merge
 * into the last of them, and only if they leave no gap. Global accesses are left alone, since the
 * compiler does not know how a pointer is aligned.
 */
#include "input/kernel/lower/graph.h"
#include "support/bits.h"

#define WORD_BYTES 4
#define WIDEST_BYTES 16
/* How far the search goes. A wide load's registers are taken from its first use to its last. */
#define WINDOW_ACCESSES 56
#define WINDOW_NODES 2048

static bool is_shared_access(const struct adm_node *node)
{
    return node->action == ADM_ACTION_ACCESS && node->region->space == ADAMEM_SPACE_SHARED;
}

static bool is_store(const struct adm_node *node)
{
    return node->operation.op == ADAMEM_OP_STORE;
}

static bool can_merge(struct adm_node *node)
{
    if (!is_shared_access(node) || node->is_volatile || node->operation.bytes < WORD_BYTES ||
        node->operation.flags != 0) {
        return false;
    }
    return is_store(node) || (node->operation.op == ADAMEM_OP_LOAD && node->part_width == 0 &&
                              adm_register_of(node) == node && !node->has_other_writers);
}

/* Whether `first` and its neighbours must stay on their own sides of `node`. */
static bool separates(const struct adm_node *first, const struct adm_node *node)
{
    return node->stops_loads ||
           (is_shared_access(node) && node->operation.op != first->operation.op &&
            adm_regions_overlap(node->region, first->region));
}

/* Finds an access for each element of the aligned `bytes` around `first`. Gives their number. */
static uint32_t find_neighbours(struct adm_node *first, uint32_t bytes, struct adm_node **found)
{
    const struct adm_term *address = &first->in[0];
    uint32_t count = 0;
    uint32_t accesses = 0;
    struct adm_node *node = first;
    for (size_t seen = 0;
         node && seen < WINDOW_NODES && accesses < WINDOW_ACCESSES && !separates(first, node);
         seen++, node = node->next) {
        uint64_t place =
            (uint64_t)node->in[0].offset - ((uint64_t)address->offset & -(uint64_t)bytes);
        accesses += is_shared_access(node);
        if (can_merge(node) && node->guard == first->guard && node->region == first->region &&
            node->in[0].node == address->node && node->in[0].scale == address->scale &&
            node->operation.bytes == first->operation.bytes && place < bytes &&
            !found[place / WORD_BYTES]) {
            found[place / WORD_BYTES] = node;
            count++;
        }
    }
    return count;
}

/* The node's bounds are still checked, through `after`. */
static void drop_access(struct adm_node *node)
{
    node->action = ADM_ACTION_NONE;
    node->issues = false;
    node->in[0] = adm_constant(0);
}

/* These two give the access that remains. */
static struct adm_node *merge_loads(struct adm_node *first, struct adm_node **found, uint32_t words)
{
    for (uint32_t word = 0; word < words; word++) {
        struct adm_node *node = found[word];
        if (node) {
            node->part = (uint8_t)word;
            node->part_width = node->width;
        }
        if (node && node != first) {
            drop_access(node);
            node->reads[0] = node->carrier = first;
        }
    }
    first->width = (uint8_t)words;
    return first;
}

static struct adm_node *merge_stores(struct adm_node *last, struct adm_node **found, uint32_t words)
{
    for (uint32_t word = 0; word < words; word++) {
        last = found[word] && found[word]->number > last->number ? found[word] : last;
    }
    for (uint32_t word = 0; word < words; word++) {
        if (found[word] && found[word] != last) {
            drop_access(found[word]);
            /* An instruction has room for two values, and the latest are those it waits for. */
            last->reads[2] = found[word]->reads[1];
        }
    }
    return last;
}

static bool merge(struct adm_node *first, uint32_t bytes)
{
    struct adm_node *found[WIDEST_BYTES / WORD_BYTES] = {0};
    struct adm_term varying = {first->in[0].node, first->in[0].scale, 0};
    uint32_t element = first->operation.bytes;
    uint32_t least_bytes = is_store(first) ? bytes : bytes / 2 + 1;
    if (element >= bytes || first->in[0].offset % element != 0 ||
        (adm_possible_bits(varying) & (bytes - 1)) != 0 ||
        find_neighbours(first, bytes, found) * element < least_bytes) {
        return false;
    }
    struct adm_node *wide =
        (is_store(first) ? merge_stores : merge_loads)(first, found, bytes / WORD_BYTES);
    wide->in[0].offset &= -(int64_t)bytes;
    wide->operation.bytes = (uint8_t)bytes;
    return true;
}

void adm_merge_shared_accesses(struct adm_graph *graph)
{
    for (const struct adm_basic_block *run = graph->first; run; run = run->next) {
        for (struct adm_node *node = run->first; node; node = node->next) {
            if (can_merge(node) && !merge(node, WIDEST_BYTES)) {
                merge(node, WIDEST_BYTES / 2);
            }
        }
    }
}
