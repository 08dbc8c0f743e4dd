/* adamem_hash's parsers: lines, lists of numbers and strides, lab answers and the lab protocol. */
#include <stdlib.h>
#include <string.h>

#include "core/session.h"
#include "lines.h"
#include "ranges.h"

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

/* The first byte chooses the task and the question. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct lines lines;
    static struct session session;
    struct adamem_error error;
    if (size < 2) {
        return 0;
    }
    memset(&lines, 0, offsetof(struct lines, text));
    lines.stream = fmemopen((void *)(data + 1), size - 1, "r");
    require(lines.stream != NULL);
    require(session_open(&session, (enum session_task)(data[0] % 2), 1, &error) == ADAMEM_OK);
    while (lines_next(&lines)) {
        struct verdict verdict;
        uint64_t strides[64];
        session_hear(&session, lines.text);
        require(session.mystery.loads <= SESSION_MAX_LOADS && !strchr(session.reply, '\n'));
        try_masks(lines.text);
        if (lines.number == 1 && lab_question_at(data[0] / 2)) {
            require(lab_check(data[0] / 2, lines.text, &verdict, &error) == ADAMEM_OK);
        }
        for (size_t count = parse_strides(lines.text, strides, 64); count > 0; count--) {
            require(strides[count - 1] > 0);
        }
    }
    session_close(&session);
    return fclose(lines.stream);
}
