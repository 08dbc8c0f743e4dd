/* The mystery cache's side of a conversation: it times the loads and judges the answer. */
#include "session.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/scan.h"
#include "support/text.h"

enum adamem_status session_open(struct session *session, enum session_task task, uint64_t seed,
                                struct adamem_error *error)
{
    const struct anatomy *hidden = &session->mystery.hidden;
    session->task = task;
    session->over = false;
    session->verdict = (struct verdict){0};
    const enum adamem_status status = mystery_open(&session->mystery, MYSTERY_COURSE, seed, error);
    (void)snprintf(session->reply, sizeof session->reply,
                   "adamem-lab 1 task=%s address_bits=%" PRIu32 " line_bytes=%" PRIu32
                   " ways=%" PRIu32 " sets=%" PRIu32 " loads=%d target=0x%" PRIx64,
                   task == SESSION_EVICT ? "evict" : "recover", hidden->address_bits,
                   hidden->line_bytes, hidden->ways, UINT32_C(1) << hidden->masks.count,
                   MYSTERY_MAX_LOADS, session->mystery.target);
    return status;
}

void session_close(struct session *session)
{
    mystery_close(&session->mystery);
}

static void finish(struct session *session)
{
    session->over = true;
    (void)snprintf(session->reply, sizeof session->reply, "%s %s",
                   session->verdict.passed ? "pass" : "fail", session->verdict.feedback);
}

void session_abort(struct session *session, const char *reason)
{
    verdict_give(&session->verdict, false, "%.200s", reason);
    finish(session);
}

static bool are_addresses(struct session *session, size_t count)
{
    const uint32_t bits = session->mystery.hidden.address_bits;
    for (size_t i = 0; i < count; i++) {
        if (session->numbers[i] >> bits) {
            return verdict_give(&session->verdict, false,
                                "0x%" PRIx64 " has more than %" PRIu32 " bits", session->numbers[i],
                                bits);
        }
    }
    return true;
}

static bool load(struct session *session, size_t count)
{
    if (count == 0) {
        return verdict_give(&session->verdict, false, "a load needs an address");
    }
    if (session->mystery.loads + count > MYSTERY_MAX_LOADS) {
        return verdict_give(&session->verdict, false, "more than %d loads", MYSTERY_MAX_LOADS);
    }
    if (!are_addresses(session, count)) {
        return false;
    }
    /* Latencies have at most three digits, so the reply has room. */
    struct adm_text reply = adm_text_over(session->reply, sizeof session->reply);
    for (size_t i = 0; i < count; i++) {
        adm_text_add(&reply, "%s%" PRIu64, i ? " " : "",
                     mystery_load(&session->mystery, session->numbers[i]));
    }
    return true;
}

static bool judge_eviction_set(struct session *session, size_t count)
{
    const struct mystery *mystery = &session->mystery;
    const uint64_t *lines = session->numbers;
    if (count != mystery->hidden.ways) {
        return verdict_give(&session->verdict, false,
                            "a minimal eviction set has %" PRIu32 " addresses, not %zu",
                            mystery->hidden.ways, count);
    }
    for (size_t i = 0; i < count; i++) {
        if (adamem_hash_index(mystery->hash, lines[i]) !=
            adamem_hash_index(mystery->hash, mystery->target)) {
            return verdict_give(&session->verdict, false,
                                "0x%" PRIx64 " is not in the target's set", lines[i]);
        }
        for (size_t j = 0; j <= i; j++) {
            const uint64_t other = j < i ? lines[j] : mystery->target;
            if ((lines[i] ^ other) < mystery->hidden.line_bytes) {
                return verdict_give(&session->verdict, false,
                                    "0x%" PRIx64 " and 0x%" PRIx64 " are one line", lines[i],
                                    other);
            }
        }
    }
    return are_addresses(session, count);
}

static bool judge_masks(struct session *session, size_t count)
{
    const struct anatomy *hidden = &session->mystery.hidden;
    struct masks given = {.count = (uint32_t)count};
    if (count > ADAMEM_MAX_MASKS) {
        return verdict_give(&session->verdict, false, "more than %d masks", ADAMEM_MAX_MASKS);
    }
    memcpy(given.items, session->numbers, count * sizeof *given.items);
    given = gf2_restrict(&given, adm_low_bits(hidden->address_bits));
    const uint64_t joined = gf2_witness(&given, &hidden->masks);
    const uint64_t parted = gf2_witness(&hidden->masks, &given);
    if (joined || parted) {
        return verdict_give(&session->verdict, false,
                            "0x0 and 0x%" PRIx64 " %s under your masks, but %s in the cache",
                            joined ? joined : parted, joined ? "collide" : "do not collide",
                            joined ? "not" : "do");
    }
    return true;
}

void session_hear(struct session *session, const char *line)
{
    const char *loads = adm_whole_word(adm_scan_text(line, "load"));
    const char *answer = adm_whole_word(adm_scan_text(line, "answer"));
    struct adamem_error error;
    size_t count;
    if (session->over) {
        return;
    }
    if (!loads && !answer) {
        session_abort(session, "a line must start with 'load' or 'answer'; print anything else on "
                               "standard error");
    } else if (numbers_read(loads ? loads : answer, session->numbers, SESSION_MAX_BATCH, &count,
                            &error) != ADAMEM_OK) {
        session_abort(session, error.message);
    } else if (answer) {
        if ((session->task == SESSION_EVICT ? judge_eviction_set : judge_masks)(session, count)) {
            verdict_give(&session->verdict, true, "right, in %" PRIu64 " loads",
                         session->mystery.loads);
        }
        finish(session);
    } else if (!load(session, count)) {
        finish(session);
    }
}
