/*
 * Checks answers to the course's written questions. No answer is stored: each check runs the
 * library on the question, or on the student's design.
 */
#ifndef HASH_LAB_H
#define HASH_LAB_H

#include <adamem/coalescer.h>

#include "questions.h"

struct verdict {
    bool passed;
    char feedback[256]; /* says what is wrong, never what is right */
};

/* A wrong or unreadable answer is a verdict, not an error. */
enum adamem_status lab_check(const struct question *question, const char *answer,
                             struct verdict *verdict, struct adamem_error *error);
/* The lines that a question of the kind QUESTION_WARP touches. */
enum adamem_status lab_coalesce(const struct adamem_config *config, const struct question *warp,
                                struct adamem_line lines[ADAMEM_MAX_LINES], uint32_t *count,
                                struct adamem_error *error);

/* Fills in a verdict and returns `passed`. */
bool verdict_give(struct verdict *verdict, bool passed, const char *format, ...) ADM_PRINTF(3, 4);

#endif
