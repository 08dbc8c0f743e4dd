/*
 * The lines of a mem_trace log. A record may follow the program's own output on its line, and its
 * fields are found by key, as people add their own.
 */
#include "input/nvbit/nvbit.h"

#include "support/scan.h"

#include <string.h>

enum { ADDRESS_CHARS = 18, MAX_THREADS = 2048 };

/* These pass on an `at` of NULL, which stands for a failure. */

static const char *after(const char *at, const char *key)
{
    at = at != NULL ? strstr(at, key) : NULL;
    return at != NULL ? at + strlen(key) : NULL;
}

static const char *expect(const char *at, const char *text)
{
    return at != NULL && strncmp(at, text, strlen(text)) == 0 ? at + strlen(text) : NULL;
}

static const char *number(const char *at, uint64_t *value)
{
    return adm_scan_radix(at, 10, value);
}

static const char *small_number(const char *at, uint32_t *value)
{
    uint64_t wide = 0;
    at = number(at, &wide);
    *value = (uint32_t)wide;
    return wide < UINT32_MAX ? at : NULL;
}

static const char *triple(const char *at, uint32_t value[3])
{
    at = small_number(at, &value[0]);
    at = small_number(expect(at, ","), &value[1]);
    return small_number(expect(at, ","), &value[2]);
}

static const char *parse_launch(const char *name, struct adm_nvbit_line *line)
{
    struct adm_nvbit_shape *shape = &line->shape;
    const char *end = name != NULL ? strstr(name, " - grid ") : NULL;
    line->kind = ADM_NVBIT_LAUNCH;
    if ((line->numbered && number(after(end, " - grid launch id "), &line->id) == NULL) ||
        triple(after(end, " - grid size "), shape->grid) == NULL ||
        triple(after(end, " - block size "), shape->block) == NULL) {
        return "the launch record is cut off or damaged: it needs a kernel name, a launch id, a "
               "grid size and a block size";
    }
    line->text = name;
    line->text_length = (size_t)(end - name);
    if (small_number(after(end, " - nregs "), &shape->registers) == NULL) {
        shape->registers = 0;
    }
    if (small_number(after(end, " - shmem "), &shape->shared_bytes) == NULL) {
        shape->shared_bytes = 0;
    }
    uint64_t threads = 1;
    for (int axis = 0; axis < 3 && threads <= MAX_THREADS; axis++) {
        threads *= shape->block[axis];
    }
    return threads >= 1 && threads <= MAX_THREADS ? NULL
                                                  : "the block size is not 1 to 2048 threads";
}

/* Only the full 16 digits show that an address has not been cut off. */
static const char *parse_lanes(const char *at, uint64_t lanes[ADAMEM_LANES])
{
    for (uint32_t lane = 0; lane < ADAMEM_LANES; lane++) {
        if (*at == 'T') {
            uint64_t value = 0;
            at = number(expect(at, "Thread"), &value);
            at = expect(after(value == lane ? at : NULL, ","), "0x");
            at = after(at, ","); /* past the data */
        }
        const char *end = at != NULL && adm_has_0x(at) ? number(at, &lanes[lane]) : NULL;
        if (end == NULL || end - at != ADDRESS_CHARS || (*end != '\0' && !adm_is_blank(*end))) {
            return "the access record is cut off or damaged: it needs 32 addresses, each 0x and "
                   "16 digits";
        }
        at = adm_skip_blanks(end);
    }
    return adm_has_0x(at) ? "the access record has more than 32 values, so its addresses cannot "
                            "be told from other data"
                          : NULL;
}

static bool is_opcode(const char *at, const char *end)
{
    const char *start = at;
    while (at < end && (uint8_t)*at > ' ' && (uint8_t)*at < 0x7f) {
        at++;
    }
    return at == end && end > start && *start >= 'A' && *start <= 'Z';
}

/* `at` is at the first of the fields that " - " divides. */
static const char *parse_access(const char *at, struct adm_nvbit_line *line)
{
    bool has_id = !line->numbered;
    bool has_cta = false;
    bool has_slot = false;
    line->kind = ADM_NVBIT_ACCESS;
    for (const char *end; !adm_has_0x(at) && (end = strstr(at, " - ")) != NULL; at = end + 3) {
        if (is_opcode(at, end)) {
            line->text = at;
            line->text_length = (size_t)(end - at);
        } else if (*at == 'g') {
            has_id |= number(expect(at, "grid_launch_id "), &line->id) == end;
        } else if (*at == 'C') {
            has_cta |= triple(expect(at, "CTA "), line->cta) == end;
        } else if (*at == 'w') {
            has_slot |= small_number(expect(at, "warp "), &line->slot) == end;
        } else {
            (void)number(expect(at, "pc "), &line->pc);
        }
    }
    if (!has_id || !has_cta || !has_slot || line->text == NULL) {
        return "the access record is cut off or damaged: it needs a launch id, a CTA, a warp and "
               "an opcode";
    }
    const char *labelled = adm_has_0x(at) ? NULL : strstr(at, "Thread0,");
    return parse_lanes(labelled != NULL ? labelled : at, line->lanes);
}

/* What follows "MEMTRACE: ". */
static const char *parse_numbered(const char *at, struct adm_nvbit_line *line)
{
    line->numbered = true;
    if (expect(at, "CTX") == NULL && strncmp(at, "CTX", strlen(at)) != 0) {
        return NULL; /* STARTING CONTEXT and the like */
    }
    at = number(expect(at, "CTX "), &line->context);
    if (expect(at, ",") != NULL) {
        return NULL; /* Inspecting function ... */
    }
    at = expect(at, " - ");
    if (expect(at, "LAUNCH") != NULL) {
        return parse_launch(after(at, " - Kernel name "), line);
    }
    return parse_access(at != NULL ? at : "", line);
}

const char *adm_nvbit_parse(const char *text, bool numbered, struct adm_nvbit_line *line)
{
    memset(line, 0, offsetof(struct adm_nvbit_line, lanes));
    const char *at = after(text, "MEMTRACE: ");
    if (at != NULL) {
        return parse_numbered(at, line);
    }
    if (numbered) {
        return NULL;
    }
    at = strstr(text, "CTA ");
    if (at != NULL && expect(triple(at + strlen("CTA "), line->cta), " - ") != NULL) {
        return parse_access(at, line);
    }
    /* The program may print something like it, so only the shape of the whole shows a record. */
    at = after(text, "Kernel ");
    if (expect(triple(after(at, " - grid size "), line->shape.grid), " - block size ") != NULL) {
        return parse_launch(at, line);
    }
    line->text = after(text, "NVBit (NVidia Binary Instrumentation Tool v");
    line->kind = line->text != NULL ? ADM_NVBIT_BANNER : ADM_NVBIT_FOREIGN;
    return NULL;
}
