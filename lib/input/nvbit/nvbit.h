/* The parts of the reader for logs of NVBit's mem_trace tool: its lines, and its launches. */
#ifndef ADM_NVBIT_H
#define ADM_NVBIT_H

#include "input/io/stream.h"
#include "support/array.h"
#include "support/hash_map.h"

enum adm_nvbit_kind {
    ADM_NVBIT_FOREIGN, /* the traced program's output, or the tool's settings */
    ADM_NVBIT_BANNER,
    ADM_NVBIT_LAUNCH,
    ADM_NVBIT_ACCESS
};

struct adm_nvbit_shape {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t registers;
    uint32_t shared_bytes;
};

struct adm_nvbit_line {
    enum adm_nvbit_kind kind;
    bool numbered; /* NVBit 1.4 gives no context and no launch id */
    uint64_t context;
    uint64_t id;
    const char *text; /* a banner's version, a launch's kernel name, or an access's opcode */
    size_t text_length;

    struct adm_nvbit_shape shape; /* of a launch */

    uint32_t cta[3]; /* of an access */
    uint32_t slot;   /* the warp's place in its SM, not in its block */
    uint64_t pc;
    uint64_t lanes[ADAMEM_LANES];
};

/*
 * Reads a NUL-terminated line. Gives NULL, or what is wrong with the record in it. In a log that is
 * known to be `numbered`, what looks like a record of NVBit 1.4 is the program's own output.
 */
const char *adm_nvbit_parse(const char *text, bool numbered, struct adm_nvbit_line *line);

/* All that a log says under one context and launch id. */
struct adm_nvbit_launch {
    uint64_t context;
    uint64_t id;

    /* From the LAUNCH line, if `name` is not NULL. */
    char *name;
    struct adm_nvbit_shape shape;
    uint64_t launch_line;
    bool paired; /* some accesses belong to that line */

    /* From the accesses, if `first_line` is not 0. They may belong to another id's LAUNCH line. */
    uint64_t first_line;
    uint32_t extent[3]; /* the highest block index, plus one */
    uint32_t warps;     /* the most that were seen in one block */
    uint32_t kernel;    /* counts, from 0, the ids that have accesses, as they first appear */
};

/* One kernel to run. Either pointer may be NULL. */
struct adm_nvbit_kernel {
    const struct adm_nvbit_launch *launch;
    const struct adm_nvbit_launch *accesses;
    uint64_t position; /* the line that decides its turn */
};

/* The launches of a log. Starts as zero. */
struct adm_nvbit_launches {
    ADM_ARRAY(struct adm_nvbit_launch) all;
    struct adm_hash_map by_id; /* an index in `all`, plus one */
    uint32_t with_accesses;
    uint64_t unnumbered; /* how many launches NVBit 1.4 has announced */
    bool has_banner;
    bool is_1_5;
    /* The warp slots seen in recent blocks: without LAUNCH lines, nothing else shows their size. */
    struct adm_nvbit_watched_block {
        uint64_t key;
        uint64_t slots;
    } blocks[1 << 14];

    struct adm_nvbit_kernel *kernels; /* in the order in which they run; NULL until paired */
    size_t kernel_count;
};

void adm_nvbit_launches_free(struct adm_nvbit_launches *launches);
/* Takes in a line, of number `where`. For an access, `kernel` gets its launch's `kernel`. */
enum adamem_status adm_nvbit_launches_add(struct adm_nvbit_launches *launches,
                                          const struct adm_nvbit_line *line, uint64_t where,
                                          uint32_t *kernel, struct adamem_error *error);
bool adm_nvbit_fits_grid(const struct adm_nvbit_launch *launch,
                         const struct adm_nvbit_launch *accesses);
/* After the last line: pairs LAUNCH lines with their accesses, and fills `kernels`. */
enum adamem_status adm_nvbit_launches_pair(struct adm_nvbit_launches *launches,
                                           struct adamem_error *error);

#endif
