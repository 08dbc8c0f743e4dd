/*
 * A channel's read queue and write queue. The scheduler asks two things of them: a bank's oldest
 * request, and the oldest for its open row. So each request is both in its bank's list, in order of
 * age, and in a CAM under its row.
 */
#include "memory/dram/channel.h"

static uint64_t row_key(const struct adm_bank *bank, enum adm_direction direction, uint64_t row)
{
    return (row * ADM_MAX_BANKS + bank->index) * 2 + direction;
}

void adm_dram_queue_add(struct adm_channel *channel, struct adm_bank *bank,
                        struct adamem_request *request, uint64_t row, uint64_t arrival)
{
    enum adm_direction direction = adm_direction_of(request);
    struct adm_dram_entry *entry = adm_pool_take(&channel->entries);
    entry->shown =
        (struct adamem_dram_entry){.request = request, .row = row, .arrival_cycle = arrival};
    entry->older = bank->youngest[direction];
    if (entry->older != NULL) {
        entry->older->shown.next = &entry->shown;
    } else {
        bank->oldest[direction] = entry;
    }
    bank->youngest[direction] = entry;
    adm_cam_add(&channel->by_row, &entry->by_row, row_key(bank, direction, row));
    channel->waiting[direction] |= adm_bank_bit(bank);
    channel->queued[direction]++;
}

void adm_dram_queue_remove_chosen(struct adm_channel *channel, struct adm_bank *bank)
{
    struct adm_dram_entry *entry = bank->chosen;
    struct adm_dram_entry *younger = (struct adm_dram_entry *)entry->shown.next;
    if (entry->older != NULL) {
        entry->older->shown.next = entry->shown.next;
    } else {
        bank->oldest[bank->direction] = younger;
    }
    if (younger != NULL) {
        younger->older = entry->older;
    } else {
        bank->youngest[bank->direction] = entry->older;
    }
    if (bank->oldest[bank->direction] == NULL) {
        channel->waiting[bank->direction] &= ~adm_bank_bit(bank);
    }
    channel->queued[bank->direction]--;
    adm_cam_remove(&channel->by_row, &entry->by_row);
    adm_pool_give(&channel->entries, entry);
}

struct adm_dram_entry *adm_dram_queue_row_hit(const struct adm_channel *channel,
                                              const struct adm_bank *bank,
                                              enum adm_direction direction)
{
    if (bank->open_row == ADAMEM_NO_ROW) {
        return NULL;
    }
    struct adm_cam_entry *found =
        adm_cam_find(&channel->by_row, row_key(bank, direction, bank->open_row), NULL);
    return found != NULL ? ADM_CONTAINER(found, struct adm_dram_entry, by_row) : NULL;
}
