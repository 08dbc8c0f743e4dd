/* The text of the source lines that a kernel was compiled from, for reports and messages. */
#ifndef ADM_SASS_SOURCE_LINES_H
#define ADM_SASS_SOURCE_LINES_H

#include "input/reader/reader.h"
#include "input/sass/decode/kernel.h"

/*
 * Gives each operation that has a line the text "file.cu:12: the line". A file is looked for where
 * the listing says, and then in the listing's folder. If it is in neither place, the instruction
 * stands for the line.
 */
enum adamem_status adm_attach_source_lines(struct adm_kernel *kernel, struct adm_input *input,
                                           struct adm_arena *memory, struct adamem_error *error);

#endif
