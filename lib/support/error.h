/* Failures, and the intake of public structs that may be older or newer than the library. */
#ifndef ADM_ERROR_H
#define ADM_ERROR_H

#include <adamem/adamem.h>

#include <stdarg.h>

#if defined(__GNUC__)
#define ADM_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define ADM_PRINTF(string, first)
#endif

/* Runs a statement in which `arguments` is the va_list of what follows the parameter `last`. */
#define ADM_WITH_ARGUMENTS(last, statement)                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, last);                                                                 \
        statement;                                                                                 \
        va_end(arguments);                                                                         \
    } while (0)

/* Fills `error`, which may be NULL. The arguments may include its present message. */
void adm_set_error(struct adamem_error *error, enum adamem_status status, const char *format, ...)
    ADM_PRINTF(3, 4);

/* Fills `error` and gives `status`. A macro, so that static analysis sees the result. */
#define adm_fail(error, status, ...) (adm_set_error(error, status, __VA_ARGS__), (status))
#define adm_no_memory(error) adm_fail(error, ADAMEM_NO_MEMORY, "out of memory")

/* Returns any status but ADAMEM_OK. Only for functions that hold nothing of their own to free. */
#define ADM_TRY(call)                                                                              \
    do {                                                                                           \
        enum adamem_status tried_status = (call);                                                  \
        if (tried_status != ADAMEM_OK) {                                                           \
            return tried_status;                                                                   \
        }                                                                                          \
    } while (0)

/*
 * Copies a caller's struct that starts with its size, zeroing the fields that it lacks. False, with
 * `ours` all zero, if it is NULL or its size was never set.
 */
bool adm_struct_in(void *ours, size_t our_size, const void *theirs);
/* Fills as much of a caller's struct as its size says, and leaves that size alone. */
void adm_struct_out(void *theirs, const void *ours, size_t our_size);

#endif
