/* adamem_hash's parsers: lists of numbers and strides, lab answers and the lab protocol. */
#include <stdlib.h>
#include <string.h>

#include "core/session.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition) {
        abort();
    }
}

static void try_masks(const char *text)
{
    struct adamem_error error;
    struct masks masks;
    if (gf2_parse(text, &masks, &error) == ADAMEM_OK) {
        const struct masks canonical = gf2_canonical(&masks);
        require(canonical.count <= masks.count && gf2_same_partition(&masks, &canonical));
    }
}

/* The first byte chooses the task, the student and the question. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct session session;
    static struct questions questions;
    struct adamem_error error;
    if (size < 2) {
        return 0;
    }
    char *text = strndup((const char *)data + 1, size - 1), *rest;
    require(text != NULL);
    require(session_open(&session, (enum session_task)(data[0] % 2), 1, &error) == ADAMEM_OK);
    require(questions_make(data[0] & 2 ? "ada" : NULL, &questions, &error) == ADAMEM_OK);
    for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        struct verdict verdict;
        uint64_t strides[64];
        session_hear(&session, line);
        require(session.mystery.loads <= MYSTERY_MAX_LOADS && !strchr(session.reply, '\n'));
        try_masks(line);
        if (line == text && data[0] / 4U < questions.count) {
            require(lab_check(&questions.items[data[0] / 4], line, &verdict, &error) == ADAMEM_OK);
        }
        for (size_t count = numbers_read_strides(line, strides, 64); count > 0; count--) {
            require(strides[count - 1] > 0);
        }
    }
    session_close(&session);
    free(text);
    return 0;
}
