/*
 * A program's conversation with a mystery cache, in labs 4 and 5. Each line gets one in reply:
 *
 *   cache:   adamem-lab 1 task=evict address_bits=24 line_bytes=64 ways=4 sets=64 loads=20000 ...
 *   program: load 0x40 0x80 0x40
 *   cache:   231 208 39
 *   program: answer 0x1c0 0x2280 0x3340 0x4500
 *   cache:   pass FEEDBACK, or fail FEEDBACK
 *
 * An answer is judged by which addresses collide. Any mistake in the protocol fails at once.
 */
#ifndef HASH_SESSION_H
#define HASH_SESSION_H

#include "lab.h"
#include "mystery.h"

#define SESSION_MAX_BATCH 4096 /* addresses in one line */

enum session_task { SESSION_EVICT, SESSION_RECOVER };

struct session {
    enum session_task task;
    struct mystery mystery;
    bool over;
    struct verdict verdict;                /* once it is over */
    char reply[4 * SESSION_MAX_BATCH + 1]; /* without a newline; at first the greeting */
    uint64_t numbers[SESSION_MAX_BATCH];
};

enum adamem_status session_open(struct session *session, enum session_task task, uint64_t seed,
                                struct adamem_error *error);
void session_close(struct session *session);
/* Takes a line from the program, and sets the reply. */
void session_hear(struct session *session, const char *line);
/* Ends it as failed, for a fault that only the caller can see. */
void session_abort(struct session *session, const char *reason);

#endif
