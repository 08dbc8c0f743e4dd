#include "random_config.h"

#include "rigs/rig.h"

#include <string.h>

/* A key's range, by its name or else by its unit, so that a new key is varied too. */
static const struct {
    const char *name_or_unit;
    uint64_t least;
    uint64_t most;
} ranges[] = {
    {"gpu.seed", 0, 1000},
    {"sm.count", 1, 5},
    {"sm.sub_partitions", 1, 5},
    {"sm.warp_slots", 1, 7},
    {"sm.max_blocks", 1, 5},
    {"sm.register_banks", 1, 3},
    {"sm.register_read_cycles", 1, 4},
    {"sm.reuse_operands", 0, 4},
    {"dram.burst_cycles", 1, 3},
    {"shared_memory.banks", 1, 33},
    {"l1.sets", 1, 9},
    {"l1.ways", 1, 5},
    {"tlb.entries", 1, 17},
    {"crossbar.groups", 1, 3},
    {"l2.sets", 1, 9},
    {"l2.ways", 1, 9},
    {"l2.fills_per_write_back", 0, 3},
    {"l2.dirty_limit", 0, 4},
    {"dram.controllers", 1, 3},
    {"l2.slices", 1, 7},
    {"dram.channels", 1, 3},
    {"dram.banks", 1, 7},
    {"dram.bank_groups", 1, 3},
    {"dram.data_rate_gbps", 1, 30},
    {"dram.refi_ns", 500, 3000},
    {"blocks/ns", 1, 3},
    {"MHz", 300, 3000},
    {"cycles", 1, 40},
    {"ns", 0, 40},
    {"bytes/cycle", 1, 130},
    {"requests/cycle", 1, 3},
    {"requests", 1, 9},
    {"accesses", 1, 9},
    {"lines", 1, 9},
};

static const struct {
    const char *key;
    const char *words[4];
} choices[] = {
    {"memory.sector_bytes", {"32", "32", "16", "64"}},
    {"memory.line_bytes", {"128", "128", "128", "64"}},
    {"l1.policy", {"lru", "fifo", "random", "three-level"}},
    {"l2.policy", {"lru", "fifo", "random", "three-level"}},
    {"l1.carveout", {"sets", "ways", "none", "none"}},
    {"l1.hash", {"bits", "prime", "mix", "xor"}},
    {"pages.placement", {"modulo", "modulo", "random", "random"}},
    {"dram.scheduler", {"open-row", "open-row", "open-row", "fcfs"}},
};

static void vary(struct adamem_config *config, const struct adamem_key_info *key, uint64_t *state)
{
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const char *match = ranges[i].name_or_unit;
        if (strcmp(match, key->name) == 0 || strcmp(match, key->unit) == 0) {
            uint64_t most = one_in(state, 4) ? ranges[i].least : ranges[i].most;
            set_number(config, key->name, (double)draw(state, ranges[i].least, most));
            return;
        }
    }
}

struct adamem_config *random_config(uint64_t seed)
{
    struct adamem_config *config = make_config("");
    uint64_t state = seed;
    /* One seed in ten keeps the real card. Others draw until the keys agree with each other. */
    for (bool valid = seed % 10 == 0; !valid;) {
        const struct adamem_key_info *key = NULL;
        for (size_t i = 0; (key = adamem_key_info_at(i)) != NULL; i++) {
            vary(config, key, &state);
        }
        for (size_t i = 0; i < COUNT_OF(choices); i++) {
            const char *word = choices[i].words[draw(&state, 0, 3)];
            must(adamem_config_set(config, choices[i].key, word, &rig.error));
        }
        valid = adamem_config_validate(config, NULL, NULL, NULL) == ADAMEM_OK;
    }
    return config;
}
