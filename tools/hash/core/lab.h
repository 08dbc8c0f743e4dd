/*
 * The course's written questions and their checks. No answer is stored: each check runs the
 * library on the question, or on the student's design.
 */
#ifndef HASH_LAB_H
#define HASH_LAB_H

#include "numbers.h"

#define LAB_COUNT 5

struct verdict {
    bool passed;
    char feedback[256]; /* says what is wrong, never what is right */
};

struct lab_question {
    uint32_t lab; /* 1 to LAB_COUNT; lab 4 asks only for a program */
    const char *key;
    const char *prompt;
};

/* NULL past the last. */
const struct lab_question *lab_question_at(size_t index);
/* A wrong or unreadable answer is a verdict, not an error. */
enum adamem_status lab_check(size_t index, const char *answer, struct verdict *verdict,
                             struct adamem_error *error);

/* Fills in a verdict and returns `passed`. */
bool verdict_give(struct verdict *verdict, bool passed, const char *format, ...) ADM_PRINTF(3, 4);

#endif
