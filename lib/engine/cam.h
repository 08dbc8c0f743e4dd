/*
 * A content-addressable memory (CAM): it finds the entries of a hardware queue that have a given
 * key, oldest first. MSHRs are found by their line, and DRAM requests by their row.
 *
 * Hardware compares all entries at once. Here entries whose keys have the same hash form a ring,
 * which a bucket holds by its youngest entry.
 */
#ifndef ADM_CAM_H
#define ADM_CAM_H

#include "support/arena.h"
#include "support/bits.h"

struct adm_cam_entry {
    struct adm_cam_entry *next; /* the next younger; from the youngest, the oldest */
    uint64_t key;
};

struct adm_cam {
    struct adm_cam_entry **youngest;
    uint32_t bucket_bits;
};

static inline struct adm_cam adm_cam_make(struct adm_arena *arena, uint32_t entries)
{
    uint32_t bits = adm_highest_bit(entries) + 1;
    return (struct adm_cam){
        adm_arena_take(arena, UINT64_C(1) << bits, sizeof(struct adm_cam_entry *)), bits};
}

static inline struct adm_cam_entry **adm_cam_bucket(const struct adm_cam *cam, uint64_t key)
{
    return &cam->youngest[adm_short_hash(key, cam->bucket_bits)];
}

static inline void adm_cam_add(struct adm_cam *cam, struct adm_cam_entry *entry, uint64_t key)
{
    struct adm_cam_entry **youngest = adm_cam_bucket(cam, key);
    *entry = (struct adm_cam_entry){entry, key};
    if (*youngest != NULL) {
        entry->next = (*youngest)->next;
        (*youngest)->next = entry;
    }
    *youngest = entry;
}

static inline void adm_cam_remove(struct adm_cam *cam, const struct adm_cam_entry *entry)
{
    struct adm_cam_entry **youngest = adm_cam_bucket(cam, entry->key);
    struct adm_cam_entry *before = *youngest;
    while (before->next != entry) {
        before = before->next;
    }
    before->next = entry->next;
    if (*youngest == entry) {
        *youngest = before != entry ? before : NULL;
    }
}

/* The oldest entry with this key that is younger than `after` (or NULL); NULL if there is none. */
static inline struct adm_cam_entry *adm_cam_find(const struct adm_cam *cam, uint64_t key,
                                                 const struct adm_cam_entry *after)
{
    const struct adm_cam_entry *youngest = *adm_cam_bucket(cam, key);
    if (youngest == after) {
        return NULL;
    }
    struct adm_cam_entry *entry = after != NULL ? after->next : youngest->next;
    while (entry->key != key && entry != youngest) {
        entry = entry->next;
    }
    return entry->key == key ? entry : NULL;
}

#endif
