/* Accel-Sim's lists of host copies and kernel files, and the folders that hold them. */
#ifndef ADM_ACCEL_SIM_LIST_H
#define ADM_ACCEL_SIM_LIST_H

#include "input/reader/reader.h"
#include "support/array.h"

struct adm_command {
    char *name; /* a kernel file's path, or "list:line" for a copy */
    bool is_copy;
    uint64_t address; /* of a copy */
    uint64_t bytes;   /* of a copy, or of the file */
    uint64_t number;  /* of a kernel, from its file's name or its place in the list */
};

/* Starts as zero. Every kernel file in it existed when it was read. */
struct adm_list {
    ADM_ARRAY(struct adm_command) commands;
    uint64_t kernels;    /* that were named, also if the selection left them out */
    uint64_t file_bytes; /* of those that are in `commands` */
};

bool adm_list_recognise(const struct adm_prefix *prefix);
/* Reads the input, which is a list or a folder. */
enum adamem_status adm_list_read(struct adm_list *list, struct adm_input *input,
                                 struct adamem_error *error);
void adm_list_free(struct adm_list *list);

#endif
