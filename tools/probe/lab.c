#include "lab.h"

#include <adamem/config.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Far from every experiment's own buffers, in virtual and in physical memory. */
#define OTHER_ADDRESS UINT64_C(0x400000000)
/* How much memory lab_find_lines() searches before it gives up. */
#define SEARCH_BYTES (4096 * MIB)

bool lab_check(struct lab *lab, enum adamem_status status)
{
    lab->failed |= status != ADAMEM_OK;
    return !lab->failed;
}

static bool own_config(struct lab *lab)
{
    if (lab->failed || lab->config) {
        return !lab->failed;
    }
    return lab_check(lab, lab->base ? adamem_config_copy(lab->base, &lab->config, &lab->error)
                                    : adamem_config_load(lab->card, &lab->config, &lab->error));
}

void lab_set(struct lab *lab, const char *assignments)
{
    char *words = tool_format("%s", assignments);
    char *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word && own_config(lab);
         word = strtok_r(NULL, " ", &rest)) {
        lab_check(lab, tool_config_assign(lab->config, word, &lab->error));
    }
    free(words);
}

void lab_start(struct lab *lab)
{
    for (size_t i = 0; i < lab->overrides->set_count && own_config(lab); i++) {
        lab_check(lab, tool_config_assign(lab->config, lab->overrides->sets[i], &lab->error));
    }
    adamem_gpu_destroy(lab->gpu);
    lab->gpu = NULL;
    if (own_config(lab)) {
        lab_check(lab, adamem_gpu_create(lab->config, &lab->gpu, &lab->error));
    }
}

void lab_close(struct lab *lab)
{
    adamem_gpu_destroy(lab->gpu);
    adamem_config_destroy(lab->config);
    lab->gpu = NULL;
    lab->config = NULL;
}

double lab_number(struct lab *lab, const char *key)
{
    double value = 0;
    if (!lab->failed && adamem_config_number(lab->config, key, &value) != ADAMEM_OK) {
        lab_fail(lab, "no numeric key %s", key);
    }
    return value;
}

double lab_cycles(struct lab *lab, double time_ns)
{
    return time_ns * lab_number(lab, "sm.clock_mhz") / 1000;
}

double lab_counter(struct lab *lab, const char *name)
{
    uint64_t value = lab->failed ? 0 : adamem_gpu_counter(lab->gpu, name);
    if (value == ADAMEM_NO_COUNTER) {
        lab_fail(lab, "no counter %s", name);
        return 0;
    }
    return (double)value;
}

uint64_t lab_l2_bytes(struct lab *lab)
{
    double lines =
        lab_number(lab, "l2.slices") * lab_number(lab, "l2.sets") * lab_number(lab, "l2.ways");
    return (uint64_t)lines * LINE_BYTES;
}

static uint64_t translate(struct lab *lab, uint64_t address)
{
    uint64_t physical = 0;
    if (!lab->failed) {
        lab_check(lab, adamem_gpu_translate(lab->gpu, address, &physical, &lab->error));
    }
    return physical;
}

struct adamem_location lab_locate(struct lab *lab, uint64_t address)
{
    struct adamem_location as_virtual = {.size = sizeof as_virtual};
    struct adamem_location location = as_virtual;
    uint64_t physical = translate(lab, address);
    if (!lab->failed) {
        adamem_gpu_decode(lab->gpu, address, &as_virtual);
        adamem_gpu_decode(lab->gpu, physical, &location);
        location.l1_set = as_virtual.l1_set;
    }
    return location;
}

uint64_t *lab_find_lines(struct lab *lab, size_t count, lab_match *match, const void *context)
{
    uint64_t *lines = tool_allocate(count, sizeof *lines);
    struct adamem_location first = lab_locate(lab, BUFFER_ADDRESS);
    size_t found = 1;
    lines[0] = BUFFER_ADDRESS;
    for (uint64_t offset = LINE_BYTES; found < count && !lab->failed; offset += LINE_BYTES) {
        struct adamem_location other = lab_locate(lab, BUFFER_ADDRESS + offset);
        if (match(&first, &other, context)) {
            lines[found++] = BUFFER_ADDRESS + offset;
        } else if (offset >= SEARCH_BYTES) {
            lab_fail(lab, "this address map gives %zu of the %zu lines that it needs", found,
                     count);
        }
    }
    return lines;
}

uint64_t *lab_spaced(size_t count, uint64_t stride, bool shuffled)
{
    uint64_t *addresses = tool_allocate(count, sizeof *addresses);
    uint64_t state = count;
    for (size_t i = 0; i < count; i++) {
        /* Fisher and Yates's shuffle, drawing from Knuth's MMIX generator. */
        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        size_t other = shuffled ? (size_t)((state >> 32) % (i + 1)) : i;
        addresses[i] = addresses[other];
        addresses[other] = BUFFER_ADDRESS + i * stride;
    }
    return addresses;
}

void lab_touch(struct lab *lab, enum adamem_op op, uint64_t address, uint64_t bytes)
{
    struct adamem_access access = {.size = sizeof access, .entry = ADAMEM_ENTRY_CROSSBAR, .op = op};
    for (uint64_t done = 0; done < bytes; done += LINE_BYTES) {
        access.address = translate(lab, address + done);
        access.bytes = (uint32_t)(bytes - done < LINE_BYTES ? bytes - done : LINE_BYTES);
        if (lab->failed ||
            !lab_check(lab, adamem_gpu_touch(lab->gpu, &access, NULL, &lab->error))) {
            return;
        }
    }
}

void lab_pollute(struct lab *lab, unsigned reads, unsigned writes)
{
    /* Every set has turned over by then, so more would leave the same state. */
    uint64_t each = lab_l2_bytes(lab) / 4 * 5 / (reads + writes) / LINE_BYTES * LINE_BYTES;
    for (uint64_t offset = 0; offset < each; offset += LINE_BYTES) {
        for (unsigned array = 0; array < reads + writes; array++) {
            lab_touch(lab, array < reads ? ADAMEM_OP_LOAD : ADAMEM_OP_STORE,
                      OTHER_ADDRESS + array * each + offset, LINE_BYTES);
        }
    }
}

static void advance(struct lab *lab, uint64_t time_ps)
{
    if (!lab->failed && adamem_gpu_advance(lab->gpu, time_ps) != ADAMEM_OK) {
        lab_fail(lab, "an access was never answered");
    }
}

/* Sends from access number `sent` on while there is room, and returns how many have gone in all. */
static size_t send_more(struct lab *lab, const struct adamem_access *accesses, size_t count,
                        size_t sent)
{
    for (; sent < count && !lab->failed; sent++) {
        struct adamem_access access = accesses[sent];
        access.size = sizeof access;
        access.tag = sent;
        if (access.entry != ADAMEM_ENTRY_SM) {
            access.address = translate(lab, access.address);
        }
        enum adamem_status status = adamem_gpu_send(lab->gpu, &access, &lab->error);
        if (status == ADAMEM_BUSY) {
            break;
        }
        lab_check(lab, status);
    }
    return sent;
}

double lab_send(struct lab *lab, const struct adamem_access *accesses, size_t count,
                double *times_ns)
{
    uint64_t start_ps = lab->failed ? 0 : adamem_gpu_now_ps(lab->gpu);
    double longest_ns = 0;
    size_t sent = 0;
    size_t answered = 0;
    while (answered < count && !lab->failed) {
        sent = send_more(lab, accesses, count, sent);
        advance(lab, adamem_gpu_next_event_ps(lab->gpu));
        struct adamem_response response = {.size = sizeof response};
        for (; adamem_gpu_pop(lab->gpu, ADAMEM_ANY_SM, &response); answered++) {
            double time_ns = (double)(response.time_ps - start_ps) / 1000;
            longest_ns = fmax(longest_ns, time_ns);
            if (times_ns) {
                times_ns[response.tag] = time_ns;
            }
        }
    }
    return longest_ns;
}

void lab_idle(struct lab *lab, double time_ns)
{
    if (!lab->failed) {
        advance(lab, adamem_gpu_now_ps(lab->gpu) + (uint64_t)(time_ns * 1000));
    }
}
