/* Accel-Sim's lists of host copies and kernel files, and the folders that hold them. */
#ifndef ADM_ACCEL_SIM_LIST_H
#define ADM_ACCEL_SIM_LIST_H

#include "input/reader/reader.h"
#include "support/hash_map.h"

struct adm_command {
    char *name; /* a kernel file's path, or "list:line" for a copy */
    bool is_copy;
    uint64_t address; /* of a copy */
    uint64_t bytes;   /* of a copy, or of the file */
    uint64_t number;  /* of a kernel, from its file's name or its place in the list */
    uint64_t family;  /* a hash of the rest of that name, which has the folder and the context */
};

/* Starts as zero. Every kernel file in it existed when it was read. */
struct adm_kernel_list {
    ADM_ARRAY(struct adm_command) commands;
    struct adm_hash_map named; /* for each kernel, how and where it was first named */
    uint64_t lists;
    uint64_t repeats;    /* names that were dropped, as their kernel had been named before */
    uint64_t kernels;    /* that were named, also if the selection left them out */
    uint64_t file_bytes; /* of those that are in `commands` */
};

bool adm_kernel_list_recognise(const struct adm_prefix *prefix);
/* Reads the input, which is a list or a folder. */
enum adamem_status adm_kernel_list_read(struct adm_kernel_list *list, struct adm_input *input,
                                        struct adamem_error *error);
/* Whether it names a kernel of this number in the same folder and context as `sibling`. */
bool adm_kernel_list_has(const struct adm_kernel_list *list, const struct adm_command *sibling,
                         uint64_t number);
void adm_kernel_list_free(struct adm_kernel_list *list);

#endif
