/* The lanes' addresses on an Accel-Sim line, and the spaces that they lie in. */
#ifndef ADM_ACCEL_SIM_ADDRESSES_H
#define ADM_ACCEL_SIM_ADDRESSES_H

#include "input/accel_sim/header.h"

/*
 * Reads a mode and its addresses for the instruction's mask; those with no stride go to `lanes`.
 * NULL if any is missing or wrong.
 */
const char *adm_addresses_scan(const char *at, struct adamem_instruction *instruction,
                               uint64_t lanes[ADAMEM_LANES]);

/* For each space, the active lanes that the generic windows put in it. */
void adm_addresses_split(const struct adamem_instruction *instruction,
                         const struct adm_header *header, uint32_t masks[3]);
/* Turns shared or local addresses into offsets. */
void adm_addresses_to_offsets(struct adamem_instruction *instruction,
                              const struct adm_header *header, uint64_t lanes[ADAMEM_LANES]);
/* Whether this line of an LDGSTS is the one for its destination. */
bool adm_addresses_are_shared(const struct adamem_instruction *instruction,
                              const struct adm_header *header);

/* The list of a TMA copy, which may be long. */
struct adm_bulk {
    const char *at;
    uint64_t left;
    uint64_t address;
    bool deltas;
    bool started;
};

bool adm_bulk_start(const char *at, struct adm_bulk *bulk);
/* Gives the next addresses as lanes; false if one is wrong. */
bool adm_bulk_take(struct adm_bulk *bulk, struct adamem_instruction *instruction,
                   uint64_t lanes[ADAMEM_LANES]);

#endif
