/*
 * What one kernel's accesses did, by site and by latency. Each partition keeps a profile of its
 * own, and they are added up when the kernel has ended.
 */
#ifndef ADM_PROFILE_H
#define ADM_PROFILE_H

#include "engine/port.h"
#include "support/arena.h"
#include "support/hash_map.h"

#include <adamem/run.h>

/* Buckets are 32 to an octave, from 64 ps to about a minute. */
enum { ADM_BUCKET_UNIT_BITS = 6, ADM_OCTAVE_BITS = 5, ADM_LATENCY_BUCKETS = 36 << ADM_OCTAVE_BITS };

/* The named arrays: first the work's, then the caller's. */
struct adm_arrays {
    const struct adamem_range *ranges[2];
    size_t counts[2];
};

/* Zero is an empty profile. */
struct adm_profile {
    const struct adm_arrays *arrays; /* may be NULL */
    struct adm_hash_map sites;
    struct adm_arena memory;
    bool failed; /* it ran out of memory */
    uint64_t latencies[ADM_LATENCY_BUCKETS];
};

/* An operation's site, and the addresses for which it holds. Zero holds for none. */
struct adm_site_span {
    struct adamem_site *site;
    uint64_t first;
    uint64_t bytes;
};

/* The site of an operation's access at `address`. Without memory for it, `site` is NULL. */
struct adm_site_span adm_profile_site(struct adm_profile *profile,
                                      const struct adamem_operation *operation, uint64_t address);
/* The site that counts an arithmetic operation's register conflicts; NULL without memory. */
struct adamem_site *adm_profile_arithmetic(struct adm_profile *profile,
                                           const struct adamem_operation *operation);
/* Adds every count of `part`, times `weight`. */
void adm_profile_add(struct adm_profile *sum, const struct adm_profile *part, double weight);
/* Zeroes the counts. The sites stay where they are. */
void adm_profile_zero(struct adm_profile *profile);
/* All `sites.count` sites, by line and PC; NULL if the profile has failed. */
const struct adamem_site *const *adm_profile_list(struct adm_profile *profile);
/* Frees the sites, and makes it empty again. */
void adm_profile_clear(struct adm_profile *profile);

static inline uint64_t adm_weighted(uint64_t count, double weight)
{
    return weight == 1 ? count : (uint64_t)((double)count * weight + 0.5);
}

/* Records an answered access. */
static inline void adm_profile_answer(struct adm_profile *profile, struct adamem_site *site,
                                      uint64_t latency_ps)
{
    site->latency_ps += latency_ps;
    if (adm_returns_data(site->op) && site->space != ADAMEM_SPACE_SHARED) {
        uint64_t units = latency_ps >> ADM_BUCKET_UNIT_BITS;
        uint32_t octave = adm_highest_bit(units | 1U << ADM_OCTAVE_BITS) - ADM_OCTAVE_BITS;
        uint64_t bucket = ((uint64_t)octave << ADM_OCTAVE_BITS) + (units >> octave);
        profile->latencies[adm_min(bucket, ADM_LATENCY_BUCKETS - 1)]++;
    }
}

#endif
