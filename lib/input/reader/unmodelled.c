/* A short table of opcodes, searched in order, since a real trace has few that are unknown. */
#include "input/reader/unmodelled.h"

#include "support/bits.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void adm_unmodelled_add(struct adm_unmodelled *unmodelled, const struct adm_stream *stream,
                        const char *opcode, bool has_addresses)
{
    struct adm_unmodelled_opcode *entry = unmodelled->opcodes;
    const struct adm_unmodelled_opcode *last = entry + ADM_COUNT(unmodelled->opcodes) - 1;
    if (unmodelled->count == 0) {
        adm_stream_place(stream, unmodelled->first_place, sizeof unmodelled->first_place);
    }
    while (entry < last && entry->instructions > 0 &&
           strncmp(entry->name, opcode, sizeof entry->name - 1) != 0) {
        entry++;
    }
    if (entry->instructions++ == 0) {
        (void)snprintf(entry->name, sizeof entry->name, "%s", entry < last ? opcode : "others");
        unmodelled->count++;
    }
    entry->had_addresses |= has_addresses;
}

void adm_unmodelled_list(const struct adm_unmodelled *unmodelled, struct adm_text *text)
{
    for (size_t i = 0; i < unmodelled->count; i++) {
        const struct adm_unmodelled_opcode *entry = &unmodelled->opcodes[i];
        adm_text_add(text, "%s%s (%" PRIu64 "%s)", i > 0 ? ", " : "", entry->name,
                     entry->instructions, entry->had_addresses ? ", with addresses" : "");
    }
}
