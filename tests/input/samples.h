/* Inputs that the tests of readers make, and what they check of them. */
#ifndef ADM_TEST_SAMPLES_H
#define ADM_TEST_SAMPLES_H

#include "listing.h"

#include "support/error.h"

#define SAMPLE_KEYS(name, id, blocks, threads)                                                     \
    "-kernel name = " name "\n-kernel id = " id "\n-grid dim = (" blocks ",1,1)\n"                 \
    "-block dim = (" threads ",1,1)\n-shmem = 0\n-nregs = 16\n"                                    \
    "-shmem base_addr = 0x00007f0003000000\n-local mem base_addr = 0x00007f0001000000\n"
/* Ten lines. */
#define SAMPLE_HEADER(name, id, blocks, threads)                                                   \
    SAMPLE_KEYS(name, id, blocks, threads) "\n#traces format = PC mask ...\n"
#define SAMPLE_EXIT "00f0 ffffffff 0 EXIT 0 0 0 \n"
#define SAMPLE_BODY "#BEGIN_TB\nthread block = 0,0,0\nwarp = 0\ninsts = 1\n" SAMPLE_EXIT "#END_TB\n"

/* Bytes that grow, and always have a NUL after them. Starts as zero; the owner frees `data`. */
struct bytes {
    char *data;
    size_t count;
    size_t capacity;
};

void put_bytes(struct bytes *bytes, const void *data, size_t count);
void put_text(struct bytes *bytes, const char *format, ...) ADM_PRINTF(2, 3);

/* Line `i` of a made-up warp of `length` lines with every address mode, without its newline. */
void put_sample_line(struct bytes *bytes, unsigned block, unsigned warp, unsigned i,
                     unsigned length);
/* A kernel of such warps, two to a block. */
struct bytes sample_grouped(unsigned blocks, unsigned length);
struct bytes sample_raw(unsigned blocks, unsigned length);

/* Each of these fails the test unless the input is read to its end. */
const struct listing *accepted(const void *data, size_t bytes);
const struct listing *accepted_text(const char *text);
/* Fails the test unless the input is refused, with a message that starts and goes on like this. */
void check_refused(const void *data, size_t bytes, const char *start, const char *cause);
void check_failure(const struct listing *listing, enum adamem_status status, const char *cause);

/*
 * Skips every second block, and leaves each kernel after `most_blocks`. Gives the counts of
 * instructions that the source stated, as "name 3 3 name 1 ".
 */
const char *count_with_skips(const void *data, size_t bytes, unsigned most_blocks);

/* A folder of the test's own. Removing it takes the files that were written too. */
const char *make_folder(void);
const char *write_file(const char *name, const void *data, size_t bytes);
void remove_folder(void);

#endif
