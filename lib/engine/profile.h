/* What one kernel's accesses did, by site and by latency. */
#ifndef ADM_PROFILE_H
#define ADM_PROFILE_H

#include "support/bits.h"

#include <adamem/run.h>

/* Buckets are 32 to an octave, from 64 ps to about a minute. */
enum { ADM_BUCKET_UNIT_BITS = 6, ADM_OCTAVE_BITS = 5, ADM_LATENCY_BUCKETS = 36 << ADM_OCTAVE_BITS };

struct adm_site_entry;

/* Zero is an empty profile. */
struct adm_profile {
    struct adm_site_entry **table; /* open addressing, at most half full */
    struct adm_site_entry *latest; /* that was found, which a stream mostly asks for again */
    size_t table_size;
    size_t site_count;
    struct {
        const struct adamem_range *ranges;
        size_t count;
    } arrays[2]; /* the work's, then the caller's */
    bool failed; /* a site could not be allocated */
    uint64_t latencies[ADM_LATENCY_BUCKETS];
};

/* The site of an operation's access at `address`; NULL without memory for it. */
struct adamem_site *adm_profile_site(struct adm_profile *profile,
                                     const struct adamem_operation *operation, uint64_t address);
/* The sites, in order. Only adm_profile_clear() may follow. */
const struct adamem_site *const *adm_profile_sort(struct adm_profile *profile);
/* Frees the sites, and makes it empty again. */
void adm_profile_clear(struct adm_profile *profile);

static inline size_t adm_latency_bucket(uint64_t latency_ps)
{
    uint64_t units = latency_ps >> ADM_BUCKET_UNIT_BITS;
    uint32_t shift = adm_highest_bit(units | 1U << ADM_OCTAVE_BITS) - ADM_OCTAVE_BITS;
    return (size_t)adm_min(((uint64_t)shift << ADM_OCTAVE_BITS) + (units >> shift),
                           ADM_LATENCY_BUCKETS - 1);
}

/* Records an answered access. */
static inline void adm_profile_answer(struct adm_profile *profile, struct adamem_site *site,
                                      uint64_t latency_ps)
{
    site->latency_ps += latency_ps;
    if ((site->op == ADAMEM_OP_LOAD || site->op == ADAMEM_OP_ATOMIC) &&
        site->space != ADAMEM_SPACE_SHARED) {
        profile->latencies[adm_latency_bucket(latency_ps)]++;
    }
}

#endif
