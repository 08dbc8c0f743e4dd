/* The words by which address lists tell loads from stores. */
#include "input/records/list.h"

#include "input/sass/opcodes.h"

/* The next eight characters, the first in the lowest byte. Lines have room after them. */
static inline uint64_t eight_characters(const char *text)
{
    const uint8_t *at = (const uint8_t *)text;
    return (uint64_t)at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 | (uint64_t)at[3] << 24 |
           (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 | (uint64_t)at[6] << 48 |
           (uint64_t)at[7] << 56;
}

bool adm_read_op(struct adm_list_field field, struct adm_record *record)
{
    enum { FETCH = ADAMEM_OP_FENCE };
    static const struct {
        char word[8];
        uint8_t op;
    } words[] = {
        {"r", ADAMEM_OP_LOAD},
        {"w", ADAMEM_OP_STORE},
        {"read", ADAMEM_OP_LOAD},
        {"write", ADAMEM_OP_STORE},
        {"load", ADAMEM_OP_LOAD},
        {"store", ADAMEM_OP_STORE},
        {"l", ADAMEM_OP_LOAD},
        {"s", ADAMEM_OP_STORE},
        {"ld", ADAMEM_OP_LOAD},
        {"st", ADAMEM_OP_STORE},
        {"rd", ADAMEM_OP_LOAD},
        {"wr", ADAMEM_OP_STORE},
        {"atomic", ADAMEM_OP_ATOMIC},
        {"reduce", ADAMEM_OP_REDUCTION},
        {"i", FETCH},
        {"fetch", FETCH},
        {"ifetch", FETCH},
    };
    if (field.length > sizeof(uint64_t) || adm_is_digit(*field.text)) {
        return false;
    }
    uint64_t lower_case = (eight_characters(field.text) | UINT64_C(0x2020202020202020)) &
                          adm_low_bits(8 * (uint32_t)field.length);
    for (size_t i = 0; i < ADM_COUNT(words); i++) {
        if (eight_characters(words[i].word) == lower_case) {
            record->kind = words[i].op == FETCH ? ADM_RECORD_FETCH : ADM_RECORD_ACCESS;
            record->op = (enum adamem_op)words[i].op;
            return true;
        }
    }
    return false;
}

bool adm_read_opcode(struct adm_list_field field, struct adm_record *record)
{
    struct adm_sass sass;
    adm_sass_decode(field.text, field.length, &sass);
    if (sass.addressed) {
        bool global = sass.operation.space == ADAMEM_SPACE_GLOBAL;
        record->kind = global ? ADM_RECORD_ACCESS : ADM_RECORD_NOT_GLOBAL;
        record->op = (enum adamem_op)sass.operation.op;
        record->cache = sass.operation.cache;
        record->bytes = sass.lane_bytes;
    }
    return sass.addressed;
}

/* Whether any word of one list is in the other. Both have a blank on each side of every word. */
static bool share_a_word(const char *words, const char *list)
{
    for (const char *end; (end = strchr(words + 1, ' ')) != NULL; words = end) {
        char word[ADM_WORDS_BYTES] = "";
        memcpy(word, words, (size_t)(end + 1 - words));
        if (strstr(list, word) != NULL) {
            return true;
        }
    }
    return false;
}

bool adm_read_any_op(struct adm_list_field field, struct adm_record *record)
{
    static const char *const lists[] = {
        [ADAMEM_OP_LOAD] = " r rd read ld ldg load prefetch ",
        [ADAMEM_OP_STORE] = " w wr write st stg store writeback wb ",
        [ADAMEM_OP_ATOMIC] = " atom atomg atomic ",
        [ADAMEM_OP_REDUCTION] = " red reduce reduction ",
    };
    if (adm_read_op(field, record) || adm_read_opcode(field, record)) {
        return true;
    }
    char words[ADM_WORDS_BYTES];
    adm_field_words(field, words);
    /* D is data, beside I for instruction; M modifies, as in lackey's traces. */
    bool modifies = strcmp(words, " m ") == 0;
    uint32_t meanings = modifies || strcmp(words, " d ") == 0;
    record->op = ADAMEM_OP_LOAD;
    for (size_t op = 0; op < ADM_COUNT(lists); op++) {
        if (share_a_word(words, lists[op])) {
            record->op = (enum adamem_op)op;
            meanings++;
        }
    }
    record->kind = share_a_word(words, " shared local ") ? ADM_RECORD_NOT_GLOBAL
                   : modifies                            ? ADM_RECORD_AND_STORE
                                                         : ADM_RECORD_ACCESS;
    return meanings == 1;
}
