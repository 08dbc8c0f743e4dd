/*
 * Reads a host's log (see log.h), sends the same accesses at the same times straight through the C
 * interface, and fails unless each is answered at the picosecond that the host saw.
 */
#include "log.h"

#include <stdlib.h>

enum { TIMED, SENT_PS, ANSWERED_PS, ENTRY, OP, SM, ADDRESS, BYTES, MASK, STRIDE, FIELDS };

struct tally {
    uint64_t sent;
    uint64_t matched;
};

static bool read_fields(const char *line, uint64_t fields[FIELDS])
{
    for (int i = 0; i < FIELDS; i++) {
        char *end;
        fields[i] = strtoull(line, &end, 10);
        if (end == line) {
            return false;
        }
        line = end;
    }
    return true;
}

/* Each access carries the host's time of its answer as its tag. */
static void compare(const struct adamem_response *response, struct tally *tally)
{
    if (response->time_ps == response->tag) {
        tally->matched++;
    } else {
        (void)fprintf(stderr, "sent at %" PRIu64 " ps: answered at %" PRIu64 ", not %" PRIu64 "\n",
                      response->sent_ps, response->time_ps, response->tag);
    }
}

static void collect(struct adamem_gpu *gpu, struct tally *tally)
{
    struct adamem_response response = {.size = sizeof response};
    while (adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response)) {
        compare(&response, tally);
    }
}

static bool replay(struct adamem_gpu *gpu, const char *line, struct tally *tally)
{
    uint64_t fields[FIELDS];
    if (!read_fields(line, fields) || adamem_gpu_advance(gpu, fields[SENT_PS])) {
        return false;
    }
    collect(gpu, tally);
    const struct adamem_access access = {
        .size = sizeof access,
        .entry = (enum adamem_entry)fields[ENTRY],
        .op = (enum adamem_op)fields[OP],
        .sm = (uint32_t)fields[SM],
        .address = fields[ADDRESS],
        .bytes = (uint32_t)fields[BYTES],
        .mask = (uint32_t)fields[MASK],
        .stride = (int64_t)fields[STRIDE],
        .tag = fields[ANSWERED_PS],
    };
    if (fields[TIMED]) {
        return adamem_gpu_send(gpu, &access, NULL) == ADAMEM_OK;
    }
    struct adamem_response response = {.size = sizeof response};
    if (adamem_gpu_touch(gpu, &access, &response, NULL)) {
        return false;
    }
    compare(&response, tally);
    return true;
}

int main(void)
{
    struct adamem_gpu *gpu = create_gpu();
    if (!gpu) {
        return 1;
    }
    struct tally tally = {0};
    char line[256];
    while (fgets(line, sizeof line, stdin)) {
        tally.sent++;
        if (!replay(gpu, line, &tally)) {
            (void)fprintf(stderr, "line %" PRIu64 " cannot be replayed\n", tally.sent);
            break;
        }
    }
    while (adamem_gpu_next_event_ps(gpu) != ADAMEM_NEVER) {
        adamem_gpu_advance(gpu, adamem_gpu_next_event_ps(gpu));
    }
    collect(gpu, &tally);
    adamem_gpu_destroy(gpu);
    printf("%" PRIu64 " of %" PRIu64 " times match\n", tally.matched, tally.sent);
    return tally.sent == 0 || tally.matched != tally.sent;
}
