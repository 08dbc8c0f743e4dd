/* Counts the instructions of an input whose effect the model leaves out, for one warning. */
#ifndef ADM_UNMODELLED_H
#define ADM_UNMODELLED_H

#include "input/io/stream.h"
#include "support/text.h"

/* Starts as zero. The last entry stands for all opcodes that find no room. */
struct adm_unmodelled {
    char first_place[512]; /* "file:line" */
    size_t count;
    struct adm_unmodelled_opcode {
        char name[48];
        uint64_t instructions;
        bool had_addresses;
    } opcodes[24];
};

void adm_unmodelled_add(struct adm_unmodelled *unmodelled, const struct adm_stream *stream,
                        const char *opcode, bool has_addresses);
/* Adds "FROB (1), LDGMC.E (3, with addresses)". */
void adm_unmodelled_list(const struct adm_unmodelled *unmodelled, struct adm_text *text);

#endif
