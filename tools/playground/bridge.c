/*
 * What the page asks of the library. A request is a command and its arguments, each ended by a NUL;
 * the reply is one JSON object, with only "error" if the request failed. Addresses and masks are
 * hex strings, as JavaScript's numbers hold 53 bits.
 */
#include <adamem/config.h>
#include <adamem/map.h>

#include <inttypes.h>
#include <string.h>

#include "core/session.h"
#include "core/stride.h"
#include "core/timing.h"
#include "journey.h"
#include "support/text.h"

#if defined(__wasm__)
#define EXPORT(name) __attribute__((export_name(name)))
#else
#define EXPORT(name)
#endif

EXPORT("request") char *playground_request(void);
EXPORT("requestBytes") size_t playground_request_bytes(void);
EXPORT("ask") const char *playground_ask(void);

#define HEX "\"0x%" PRIx64 "\""

enum { MAX_ARGUMENTS = 6, MAX_INDEX_BITS = 10, MAX_WAYS = 64, MAX_LOADS = 8192 };

/* A module's instance serves one page, on one thread. */
static struct {
    char request[1 << 17];
    struct adm_text reply;
    struct adamem_error error;
    struct session session;
    struct adamem_config *card; /* the RTX 4090 */
} page;

/* ---- Writing the reply ---- */

#define put(...) adm_text_add(&page.reply, __VA_ARGS__)

/* The comma before any item of a list but its first. */
static void put_gap(void)
{
    if (!page.reply.failed && page.reply.data[page.reply.length - 1] != '[') {
        put(",");
    }
}

static void put_text(const char *before, const char *text)
{
    put("%s\"", before);
    for (; *text != '\0'; text++) {
        bool special = (uint8_t)*text < ' ' || *text == '"' || *text == '\\';
        put(special ? "\\u%04x" : "%c", (uint8_t)*text);
    }
    put("\"");
}

static void put_hex_list(const char *before, const uint64_t *items, size_t count)
{
    put("%s[", before);
    for (size_t i = 0; i < count; i++) {
        put_gap();
        put(HEX, items[i]);
    }
    put("]");
}

/* ---- Reading arguments ---- */

#define refuse(...) adm_fail(&page.error, ADAMEM_INVALID, __VA_ARGS__)

static enum adamem_status read_number(const char *what, const char *text, uint64_t least,
                                      uint64_t most, uint64_t *value)
{
    size_t count = 0;
    if (numbers_read(text, value, 1, &count, &page.error) == ADAMEM_OK && count == 1 &&
        *value >= least && *value <= most) {
        return ADAMEM_OK;
    }
    return most == UINT64_MAX
               ? refuse("%s must be one number of at most 64 bits, such as 4096, 0x1000, 4K or b12",
                        what)
               : refuse("%s must be a number from %" PRIu64 " to %" PRIu64, what, least, most);
}

static enum adamem_status read_count(const char *what, const char *text, uint32_t most,
                                     uint32_t *count)
{
    uint64_t value;
    ADM_TRY(read_number(what, text, 1, most, &value));
    *count = (uint32_t)value;
    return ADAMEM_OK;
}

static enum adamem_status read_masks(const char *text, struct masks *masks)
{
    ADM_TRY(gf2_parse(text, masks, &page.error));
    return masks->count >= 1 && masks->count <= MAX_INDEX_BITS
               ? ADAMEM_OK
               : refuse("give 1 to %d masks", MAX_INDEX_BITS);
}

/* ---- Commands. The comment on each lists its arguments. ---- */

/* KEY: a key of the card, as a list of numbers. */
static enum adamem_status ask_key(const char *const *arguments)
{
    uint64_t items[ADAMEM_MAX_MASKS] = {config_count(page.card, arguments[0])};
    size_t count = adamem_config_list(page.card, arguments[0], items, ADAMEM_MAX_MASKS);
    put_hex_list("{\"numbers\":", items, count >= 1 && count <= ADAMEM_MAX_MASKS ? count : 1);
    return ADAMEM_OK;
}

/* WHAT TEXT */
static enum adamem_status ask_number(const char *const *arguments)
{
    uint64_t value;
    ADM_TRY(read_number(arguments[0], arguments[1], 0, UINT64_MAX, &value));
    put("{\"number\":" HEX, value);
    return ADAMEM_OK;
}

/* BYTES FIRST STEP LANES */
static enum adamem_status ask_warp(const char *const *arguments)
{
    struct question warp = {0};
    struct adamem_line lines[ADAMEM_MAX_LINES];
    uint32_t count;
    ADM_TRY(read_count("the bytes of a lane", arguments[0], 16, &warp.bytes));
    ADM_TRY(read_number("the first address", arguments[1], 0, UINT64_MAX, &warp.first));
    ADM_TRY(read_number("the step", arguments[2], 0, UINT32_MAX, &warp.step));
    ADM_TRY(read_count("the lanes", arguments[3], ADAMEM_LANES, &warp.count));
    ADM_TRY(lab_coalesce(page.card, &warp, lines, &count, &page.error));
    put("{\"lines\":[");
    for (uint32_t i = 0; i < count; i++) {
        put_gap();
        put("{\"address\":" HEX ",\"sectors\":%u", lines[i].address, lines[i].sectors);
        put(",\"bytes\":\"0x%016" PRIx64 "%016" PRIx64 "\"}", lines[i].bytes[1], lines[i].bytes[0]);
    }
    put("]");
    return ADAMEM_OK;
}

/* MASKS: the masks and their rank. */
static enum adamem_status ask_masks(const char *const *arguments)
{
    struct masks masks;
    ADM_TRY(read_masks(arguments[0], &masks));
    put_hex_list("{\"masks\":", masks.items, masks.count);
    put(",\"rank\":%" PRIu32, gf2_rank(&masks));
    return ADAMEM_OK;
}

static enum adamem_status make_hash(const char *kind, const char *masks_text,
                                    struct adamem_hash **hash)
{
    const uint32_t line_bytes = config_count(page.card, "memory.line_bytes");
    struct masks masks;
    ADM_TRY(read_masks(masks_text, &masks));
    if (strcmp(kind, "masks") == 0) {
        return gf2_make_hash(&masks, line_bytes, hash, &page.error);
    }
    const struct adamem_hash_desc desc = {.size = sizeof desc,
                                          .kind = strcmp(kind, "prime") == 0 ? ADAMEM_HASH_PRIME
                                                                             : ADAMEM_HASH_BITS,
                                          .count = UINT32_C(1) << masks.count,
                                          .shift = adm_highest_bit(line_bytes)};
    return adamem_hash_create(&desc, hash, &page.error);
}

/* bits|prime|masks MASKS WAYS FIRST STRIDE LOADS; the number of masks sets the number of sets. */
static enum adamem_status ask_walk(const char *const *arguments)
{
    struct walk walk = {.split = true};
    struct spread spread = {0};
    struct adamem_hash *hash;
    uint32_t lines[1 << MAX_INDEX_BITS];
    uint32_t ways;
    ADM_TRY(read_count("the ways", arguments[2], MAX_WAYS, &ways));
    ADM_TRY(read_number("the first address", arguments[3], 0, UINT64_MAX, &walk.base));
    ADM_TRY(read_number("the stride", arguments[4], 1, UINT32_MAX, &walk.stride_bytes));
    ADM_TRY(read_count("the loads", arguments[5], MAX_LOADS, &walk.accesses));
    ADM_TRY(make_hash(arguments[0], arguments[1], &hash));
    const enum adamem_status status =
        stride_in_cache(hash, ways, &walk, &spread, lines, &page.error);
    adamem_hash_destroy(hash);
    ADM_TRY(status);
    put("{\"ways\":%u,\"loads\":%u,\"used\":%u,\"worst\":%u,\"misses\":%u,\"compulsory\":%u,"
        "\"capacity\":%u,\"conflict\":%u,\"lines\":[",
        ways, walk.accesses, spread.used, spread.worst, spread.misses, spread.compulsory,
        spread.capacity, spread.conflict);
    for (uint32_t set = 0; set < spread.units; set++) {
        put_gap();
        put("%u", lines[set]);
    }
    put("]");
    return ADAMEM_OK;
}

static void put_step(void *context, const struct adamem_map_step *step)
{
    (void)context;
    put_gap();
    put("{\"part\":%d,\"value\":\"%" PRIu64 "\",\"input\":" HEX, (int)step->part, step->value,
        step->input);
    put_text(",\"name\":", step->name);
    put_text(",\"rule\":", step->rule);
    put_hex_list(",\"masks\":", step->masks, step->mask_count);
    put("}");
}

/* The lines of an address's aligned block that are in a given slice. */
static void put_neighbours(const struct adamem_map *map, uint64_t address, uint32_t slice)
{
    const uint32_t block_bytes = config_count(page.card, "map.block_bytes");
    const uint32_t line_bytes = config_count(page.card, "memory.line_bytes");
    put(",\"neighbours\":[");
    for (uint32_t offset = 0; offset < block_bytes; offset += line_bytes) {
        const uint64_t line = (address & ~(uint64_t)(block_bytes - 1)) + offset;
        struct adamem_location at = {.size = sizeof at};
        adamem_map_decode(map, line, &at);
        if (at.slice == slice) {
            put_gap();
            put(HEX, line);
        }
    }
    put("]");
}

/* ADDRESS */
static enum adamem_status ask_where(const char *const *arguments)
{
    struct adamem_location at = {.size = sizeof at};
    struct adamem_map *map;
    uint64_t address;
    ADM_TRY(read_number("the address", arguments[0], 0, UINT64_MAX, &address));
    ADM_TRY(adamem_map_create(page.card, &map, &page.error));
    adamem_map_decode(map, address, &at);
    put("{\"place\":{\"l1_set\":%u,\"slice\":%u,\"l2_set\":%u,\"controller\":%u,\"channel\":%u,"
        "\"bank\":%u,\"row\":%" PRIu64 ",\"column\":%u},\"address\":" HEX ",\"steps\":[",
        at.l1_set, at.slice, at.l2_set, at.controller, at.channel, at.bank, at.row, at.column,
        address);
    adamem_map_explain(map, address, put_step, NULL);
    put("]");
    put_neighbours(map, address, at.slice);
    adamem_map_destroy(map);
    return ADAMEM_OK;
}

static enum adamem_status put_trip(struct adamem_gpu *gpu, uint32_t sm, uint64_t line)
{
    struct journey journey;
    ADM_TRY(journey_make(gpu, sm, line, &journey, &page.error));
    put_gap();
    put("{\"sm\":%u,\"ps\":%" PRIu64 ",\"steps\":[", sm, journey.latency_ps);
    for (const struct adamem_step *step = journey.steps; step < journey.steps + journey.count;
         step++) {
        put_gap();
        put_text("{\"station\":", adamem_station_name(step->station));
        put(",\"ps\":%" PRIu64 ",\"address\":" HEX ",\"unit\":%u,\"index\":%u,\"channel\":%u,"
            "\"row\":%" PRIu64 ",\"column\":%u,\"sectors\":%u,\"hit\":%s}",
            step->time_ps, step->address, step->unit, step->index, step->channel, step->row,
            step->count, adm_popcount(step->sectors), step->hit ? "true" : "false");
    }
    put("]}");
    return ADAMEM_OK;
}

/* ADDRESS SM: the load of its line in a new GPU, the same load again, and one from the next SM. */
static enum adamem_status ask_journey(const char *const *arguments)
{
    const uint32_t sms = config_count(page.card, "sm.count");
    struct adamem_gpu *gpu;
    uint64_t line, sm;
    ADM_TRY(read_number("the address", arguments[0], 0, UINT64_MAX, &line));
    ADM_TRY(read_number("the SM", arguments[1], 0, sms - 1, &sm));
    ADM_TRY(adamem_gpu_create(page.card, &gpu, &page.error));
    line &= ~(uint64_t)(config_count(page.card, "memory.line_bytes") - 1);
    const uint64_t senders[] = {sm, sm, sm + 1 < sms ? sm + 1 : 0};
    enum adamem_status status = ADAMEM_OK;
    put("{\"trips\":[");
    for (size_t i = 0; i < ADM_COUNT(senders) && status == ADAMEM_OK; i++) {
        status = put_trip(gpu, (uint32_t)senders[i], line);
    }
    put("]");
    adamem_gpu_destroy(gpu);
    return status;
}

/* STUDENT */
static enum adamem_status ask_questions(const char *const *arguments)
{
    struct questions all;
    ADM_TRY(questions_make(arguments[0], &all, &page.error));
    put("{\"questions\":[");
    for (const struct question *question = all.items; question < all.items + all.count;
         question++) {
        put_gap();
        put("{\"lab\":%u", question->lab);
        put_text(",\"key\":", question->key);
        put_text(",\"prompt\":", question->prompt);
        put_hex_list(",\"start\":", question->wired.items, question->wired.count);
        put("}");
    }
    put("]");
    return ADAMEM_OK;
}

/* STUDENT LAB KEY ANSWER */
static enum adamem_status ask_check(const char *const *arguments)
{
    struct questions all;
    struct verdict verdict;
    uint32_t lab;
    ADM_TRY(questions_make(arguments[0], &all, &page.error));
    ADM_TRY(read_count("the lab", arguments[1], LAB_COUNT, &lab));
    const struct question *question = questions_find(&all, lab, arguments[2], strlen(arguments[2]));
    if (!question) {
        return refuse("there is no such question");
    }
    ADM_TRY(lab_check(question, arguments[3], &verdict, &page.error));
    put("{\"passed\":%s", verdict.passed ? "true" : "false");
    put_text(",\"feedback\":", verdict.feedback);
    return ADAMEM_OK;
}

static enum adamem_status put_turn(void)
{
    put("{\"over\":%s", page.session.over ? "true" : "false");
    put_text(",\"reply\":", page.session.reply);
    return ADAMEM_OK;
}

/* evict|recover SEED: opens a cold mystery cache, and gives its greeting. */
static enum adamem_status ask_open(const char *const *arguments)
{
    const bool evict = strcmp(arguments[0], "evict") == 0;
    uint64_t seed;
    session_close(&page.session);
    ADM_TRY(read_number("the seed", arguments[1], 0, UINT64_MAX, &seed));
    ADM_TRY(
        session_open(&page.session, evict ? SESSION_EVICT : SESSION_RECOVER, seed, &page.error));
    return put_turn();
}

/* LINE, as a program would say it to `adamem_hash serve`. */
static enum adamem_status ask_say(const char *const *arguments)
{
    if (!page.session.mystery.cache) {
        return refuse("no mystery cache is open");
    }
    session_hear(&page.session, arguments[0]);
    return put_turn();
}

static void put_narration(void *listener, const char *step)
{
    (void)listener;
    put_gap();
    put_text("", step);
}

/* evict|recover SEED: solves that mystery cache by timing alone. */
static enum adamem_status ask_solve(const char *const *arguments)
{
    struct mystery *mystery = &page.session.mystery;
    struct stopwatch watch = {.narrate = put_narration};
    ADM_TRY(ask_open(arguments));
    put(",\"steps\":[");
    timing_attach_mystery(&watch, mystery, MYSTERY_COURSE);
    if (page.session.task == SESSION_EVICT) {
        struct eviction_set set;
        ADM_TRY(timing_calibrate(&watch, &page.error));
        ADM_TRY(
            timing_evict(&watch, mystery->target, mystery->hidden.line_bytes, &set, &page.error));
        put_hex_list("],\"answer\":", set.items, set.count);
    } else {
        struct anatomy found;
        ADM_TRY(timing_recover(&watch, &found, &page.error));
        put_hex_list("],\"answer\":", found.masks.items, found.masks.count);
    }
    put(",\"loads\":%" PRIu64, watch.loads);
    return ADAMEM_OK;
}

static enum adamem_status dispatch(const char *name, const char *const *arguments)
{
    static const struct {
        const char *name;
        enum adamem_status (*run)(const char *const *arguments);
    } commands[] = {{"key", ask_key},         {"number", ask_number}, {"warp", ask_warp},
                    {"masks", ask_masks},     {"walk", ask_walk},     {"where", ask_where},
                    {"journey", ask_journey}, {"check", ask_check},   {"questions", ask_questions},
                    {"open", ask_open},       {"say", ask_say}};
    if (!page.card) {
        ADM_TRY(adamem_config_create("rtx4090", &page.card, &page.error));
    }
    for (size_t i = 0; i < ADM_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return commands[i].run(arguments);
        }
    }
    /* Without this call, the linker leaves the whole solver out of the students' page. */
    return WITH_SOLVER && strcmp(name, "solve") == 0 ? ask_solve(arguments)
                                                     : refuse("unknown command");
}

char *playground_request(void)
{
    return page.request;
}

/* What may be written. The rest stays zero, so that missing arguments lie within the buffer. */
size_t playground_request_bytes(void)
{
    return sizeof page.request - MAX_ARGUMENTS - 1;
}

const char *playground_ask(void)
{
    const char *arguments[MAX_ARGUMENTS];
    const char *text = page.request;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        text += strlen(text) + 1;
        arguments[i] = text;
    }
    page.reply.length = 0;
    if (dispatch(page.request, arguments) != ADAMEM_OK) {
        page.reply.length = 0;
        put_text("{\"error\":", page.error.message);
    }
    put("}");
    return page.reply.failed ? "{\"error\":\"out of memory\"}" : page.reply.data;
}
