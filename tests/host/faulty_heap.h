/* Stands between the library and the allocator, by the linker's --wrap, to make one call fail. */
#ifndef ADM_TEST_FAULTY_HEAP_H
#define ADM_TEST_FAULTY_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Starts to track blocks. Allocation `nth` from now, counted from 1, fails. */
void heap_arm(size_t nth);
/* Stops, and says whether that allocation was reached and how many tracked blocks are left. */
bool heap_disarm(size_t *leaked);
/* What was asked for since the heap was armed, whether or not it was freed again. */
size_t heap_requested_bytes(void);

#endif
