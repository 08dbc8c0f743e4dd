/*
 * What the page asks of the library. A request is a command and its arguments, each ended by a NUL;
 * the reply is one JSON object, with only "error" if the request failed. Addresses and masks are
 * hex strings, as JavaScript's numbers hold 53 bits.
 */
#include <adamem/coalescer.h>
#include <adamem/config.h>
#include <adamem/map.h>

#include <inttypes.h>
#include <string.h>

#include "core/session.h"
#include "core/stride.h"
#include "core/timing.h"
#include "support/text.h"

#if defined(__wasm__)
#define EXPORT(name) __attribute__((export_name(name)))
#else
#define EXPORT(name)
#endif

EXPORT("request") char *playground_request(void);
EXPORT("requestBytes") size_t playground_request_bytes(void);
EXPORT("ask") const char *playground_ask(void);

#define CARD "rtx4090"
#define HEX "\"0x%" PRIx64 "\""

enum { MAX_ARGUMENTS = 6, MAX_INDEX_BITS = 10, MAX_WAYS = 64, MAX_LOADS = 8192 };

/* A module's instance serves one page, on one thread. */
static struct {
    char request[1 << 17];
    struct adm_text reply;
    struct adamem_error error;
    struct session session;
    bool in_session;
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

static bool succeeded(enum adamem_status status)
{
    return status == ADAMEM_OK;
}

static bool read_number(const char *what, const char *text, uint64_t least, uint64_t most,
                        uint64_t *value)
{
    size_t count = 0;
    if (succeeded(numbers_read(text, value, 1, &count, &page.error)) && count == 1 &&
        *value >= least && *value <= most) {
        return true;
    }
    adm_set_error(&page.error, ADAMEM_INVALID,
                  most == UINT64_MAX ? "%s must be one number, decimal or 0x..., of at most 64 bits"
                                     : "%s must be a number from %" PRIu64 " to %" PRIu64,
                  what, least, most);
    return false;
}

static bool read_masks(const char *text, struct masks *masks)
{
    if (!succeeded(gf2_parse(text, masks, &page.error))) {
        return false;
    }
    adm_set_error(&page.error, ADAMEM_INVALID, "give 1 to %d masks", MAX_INDEX_BITS);
    return masks->count >= 1 && masks->count <= MAX_INDEX_BITS;
}

/* ---- Commands. Each gives false after a failure. ---- */

struct call {
    const char *arguments[MAX_ARGUMENTS];
    struct adamem_config *card;
};

/* KEY: a key of the card as a list of numbers. */
static bool ask_key(const struct call *call)
{
    uint64_t items[ADAMEM_MAX_MASKS] = {config_count(call->card, call->arguments[0])};
    size_t count = adamem_config_list(call->card, call->arguments[0], items, ADAMEM_MAX_MASKS);
    put_hex_list("{\"numbers\":", items, count >= 1 && count <= ADAMEM_MAX_MASKS ? count : 1);
    return true;
}

/* WHAT TEXT */
static bool ask_number(const struct call *call)
{
    uint64_t value = 0;
    bool read = read_number(call->arguments[0], call->arguments[1], 0, UINT64_MAX, &value);
    put("{\"number\":" HEX, value);
    return read;
}

/* BYTES FIRST STEP */
static bool ask_warp(const struct call *call)
{
    const struct adamem_coalescer_desc desc = {
        .size = sizeof desc,
        .line_bytes = config_count(call->card, "memory.line_bytes"),
        .sector_bytes = config_count(call->card, "memory.sector_bytes")};
    struct adamem_access access = {.size = sizeof access, .mask = UINT32_MAX};
    struct adamem_coalescer *coalescer;
    struct adamem_line lines[ADAMEM_MAX_LINES];
    uint64_t bytes;
    uint64_t step;
    if (!read_number("the bytes of a lane", call->arguments[0], 1, 16, &bytes) ||
        !read_number("the first address", call->arguments[1], 0, UINT64_MAX, &access.address) ||
        !read_number("the step", call->arguments[2], 0, UINT32_MAX, &step) ||
        !succeeded(adamem_coalescer_create(&desc, &coalescer, &page.error))) {
        return false;
    }
    access.bytes = (uint32_t)bytes;
    access.stride = (int64_t)step;
    uint32_t count = adamem_coalescer_split(coalescer, &access, lines);
    adamem_coalescer_destroy(coalescer);
    put("{\"lines\":[");
    for (uint32_t i = 0; i < count; i++) {
        put_gap();
        put("{\"address\":" HEX ",\"sectors\":%u", lines[i].address, lines[i].sectors);
        put(",\"bytes\":\"0x%016" PRIx64 "%016" PRIx64 "\"}", lines[i].bytes[1], lines[i].bytes[0]);
    }
    put("]");
    return true;
}

/* MASKS: the masks and their rank. */
static bool ask_masks(const struct call *call)
{
    struct masks masks;
    if (!read_masks(call->arguments[0], &masks)) {
        return false;
    }
    put_hex_list("{\"masks\":", masks.items, masks.count);
    put(",\"rank\":%" PRIu32, gf2_rank(&masks));
    return true;
}

static bool make_hash(const struct call *call, struct adamem_hash **hash)
{
    uint32_t line_bytes = config_count(call->card, "memory.line_bytes");
    struct masks masks;
    if (!read_masks(call->arguments[1], &masks)) {
        return false;
    }
    if (strcmp(call->arguments[0], "masks") == 0) {
        return succeeded(gf2_make_hash(&masks, line_bytes, hash, &page.error));
    }
    const struct adamem_hash_desc desc = {
        .size = sizeof desc,
        .kind = strcmp(call->arguments[0], "prime") == 0 ? ADAMEM_HASH_PRIME : ADAMEM_HASH_BITS,
        .count = UINT32_C(1) << masks.count,
        .shift = adm_highest_bit(line_bytes)};
    return succeeded(adamem_hash_create(&desc, hash, &page.error));
}

/* bits|prime|masks MASKS WAYS FIRST STRIDE LOADS; the number of masks sets the number of sets. */
static bool ask_walk(const struct call *call)
{
    struct walk walk;
    struct spread spread;
    struct adamem_hash *hash;
    uint32_t lines[1 << MAX_INDEX_BITS];
    uint64_t ways;
    uint64_t loads;
    if (!read_number("the ways", call->arguments[2], 1, MAX_WAYS, &ways) ||
        !read_number("the first address", call->arguments[3], 0, UINT64_MAX, &walk.base) ||
        !read_number("the stride", call->arguments[4], 1, UINT32_MAX, &walk.stride_bytes) ||
        !read_number("the loads", call->arguments[5], 1, MAX_LOADS, &loads) ||
        !make_hash(call, &hash)) {
        return false;
    }
    walk.accesses = (uint32_t)loads;
    bool done =
        succeeded(stride_in_cache(hash, (uint32_t)ways, &walk, &spread, lines, &page.error));
    adamem_hash_destroy(hash);
    if (!done) {
        return false;
    }
    put("{\"ways\":%" PRIu64 ",\"loads\":%" PRIu64 ",\"used\":%" PRIu32 ",\"worst\":%" PRIu32
        ",\"misses\":%" PRIu32 ",\"lines\":[",
        ways, loads, spread.used, spread.worst, spread.misses);
    for (uint32_t set = 0; set < spread.units; set++) {
        put_gap();
        put("%" PRIu32, lines[set]);
    }
    put("]");
    return true;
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

/* ADDRESS */
static bool ask_where(const struct call *call)
{
    struct adamem_location at = {.size = sizeof at};
    struct adamem_map *map;
    uint64_t address;
    if (!read_number("the address", call->arguments[0], 0, UINT64_MAX, &address) ||
        !succeeded(adamem_map_create(call->card, &map, &page.error))) {
        return false;
    }
    adamem_map_decode(map, address, &at);
    put("{\"place\":{\"l1_set\":%" PRIu32 ",\"slice\":%" PRIu32 ",\"l2_set\":%" PRIu32
        ",\"controller\":%" PRIu32 ",\"channel\":%" PRIu32 ",\"bank\":%" PRIu32 ",\"row\":%" PRIu64
        ",\"column\":%" PRIu32 "},\"address\":" HEX ",\"steps\":[",
        at.l1_set, at.slice, at.l2_set, at.controller, at.channel, at.bank, at.row, at.column,
        address);
    adamem_map_explain(map, address, put_step, NULL);
    put("]");
    adamem_map_destroy(map);
    return true;
}

static bool ask_questions(const struct call *call)
{
    const struct lab_question *question;
    (void)call;
    put("{\"questions\":[");
    for (size_t i = 0; (question = lab_question_at(i)) != NULL; i++) {
        put_gap();
        put("{\"lab\":%" PRIu32, question->lab);
        put_text(",\"key\":", question->key);
        put_text(",\"prompt\":", question->prompt);
        put("}");
    }
    put("]");
    return true;
}

/* INDEX ANSWER */
static bool ask_check(const struct call *call)
{
    struct verdict verdict;
    uint64_t index;
    if (!read_number("the question", call->arguments[0], 0, UINT16_MAX, &index) ||
        !succeeded(lab_check((size_t)index, call->arguments[1], &verdict, &page.error))) {
        return false;
    }
    put("{\"passed\":%s", verdict.passed ? "true" : "false");
    put_text(",\"feedback\":", verdict.feedback);
    return true;
}

/* LINE, as a program would say it to `adamem_hash serve`. Without a call, repeats the last reply.
 */
static bool ask_say(const struct call *call)
{
    if (!page.in_session) {
        adm_set_error(&page.error, ADAMEM_INVALID, "no mystery cache is open");
        return false;
    }
    if (call != NULL) {
        session_hear(&page.session, call->arguments[0]);
    }
    put("{\"over\":%s", page.session.over ? "true" : "false");
    put_text(",\"reply\":", page.session.reply);
    return true;
}

/* evict|recover SEED */
static bool ask_open(const struct call *call)
{
    uint64_t seed;
    if (page.in_session) {
        session_close(&page.session);
    }
    bool evict = strcmp(call->arguments[0], "evict") == 0;
    page.in_session = read_number("the seed", call->arguments[1], 0, UINT64_MAX, &seed) &&
                      succeeded(session_open(&page.session, evict ? SESSION_EVICT : SESSION_RECOVER,
                                             seed, &page.error));
    return page.in_session && ask_say(NULL);
}

static void put_narration(void *listener, const char *step)
{
    (void)listener;
    put_gap();
    put_text("", step);
}

/* Solves the open mystery cache, which must be cold, by timing alone. */
static bool ask_solve(const struct call *call)
{
    struct mystery *mystery = &page.session.mystery;
    struct stopwatch watch = {.load = mystery_load,
                              .cache = mystery,
                              .unit = "cycles",
                              .narrate = put_narration,
                              .address_bits = mystery->hidden.address_bits,
                              .max_loads = UINT32_MAX};
    (void)call;
    if (!page.in_session) {
        return ask_say(NULL);
    }
    put("{\"steps\":[");
    if (page.session.task == SESSION_EVICT) {
        struct eviction_set set = {0};
        bool found = succeeded(timing_calibrate(&watch, &page.error)) &&
                     succeeded(timing_evict(&watch, mystery->target, mystery->hidden.line_bytes,
                                            &set, &page.error));
        put_hex_list("],\"answer\":", set.items, set.count);
        return found;
    }
    struct anatomy anatomy = {0};
    bool found = succeeded(timing_recover(&watch, &anatomy, &page.error));
    put_hex_list("],\"answer\":", anatomy.masks.items, anatomy.masks.count);
    return found;
}

static bool dispatch(const char *name, const struct call *call)
{
    static const struct {
        const char *name;
        bool (*run)(const struct call *call);
    } commands[] = {{"key", ask_key},     {"number", ask_number},       {"warp", ask_warp},
                    {"masks", ask_masks}, {"walk", ask_walk},           {"where", ask_where},
                    {"check", ask_check}, {"questions", ask_questions}, {"open", ask_open},
                    {"say", ask_say},     {"solve", ask_solve}};
    for (size_t i = 0; i < ADM_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return commands[i].run(call);
        }
    }
    adm_set_error(&page.error, ADAMEM_INVALID, "unknown command");
    return false;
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
    static struct call call;
    const char *text = page.request;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++) {
        text += strlen(text) + 1;
        call.arguments[i] = text;
    }
    page.reply.length = 0;
    bool done =
        (call.card != NULL || succeeded(adamem_config_create(CARD, &call.card, &page.error))) &&
        dispatch(page.request, &call);
    if (!done) {
        page.reply.length = 0;
        put_text("{\"error\":", page.error.message);
    }
    put("}");
    return page.reply.failed ? "{\"error\":\"out of memory\"}" : page.reply.data;
}
