/* Lists of numbers as people type them, and messages. */
#ifndef HASH_TEXT_H
#define HASH_TEXT_H

#include <adamem/adamem.h>

#if defined(__GNUC__)
#define TEXT_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define TEXT_PRINTF(format_at, first_at)
#endif

/*
 * Reads numbers that spaces, commas or square brackets separate. Each is decimal, hex after 0x,
 * or bN for bit N alone, and ^ joins them: "b7^b12" is 0x1080.
 */
enum adamem_status text_to_numbers(const char *text, uint64_t *numbers, size_t capacity,
                                   size_t *count, struct adamem_error *error);

void text_set_error(struct adamem_error *error, enum adamem_status status, const char *format, ...)
    TEXT_PRINTF(3, 4);
/* Fills `error` and gives `status`. A macro, so that static analysis sees the result. */
#define text_fail(error, status, ...) (text_set_error(error, status, __VA_ARGS__), (status))

/* A whole-numbered key of a configuration, or 0 if there is no such key. */
uint32_t config_count(const struct adamem_config *config, const char *key);

#endif
