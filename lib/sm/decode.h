/* An operation as warp issue needs it. Each is decoded once for a kernel, when first fetched. */
#ifndef ADM_DECODE_H
#define ADM_DECODE_H

#include "sm/collector.h"
#include "sm/lsu.h"
#include "sm/parts.h"
#include "sm/scoreboard.h"

/* What must be free for an instruction to issue. Up to ADM_PIPE_NONE, the latency is fixed. */
enum adm_pipe {
    ADM_PIPE_FMA,
    ADM_PIPE_IMAD,
    ADM_PIPE_ALU,
    ADM_PIPE_FP64,
    ADM_PIPE_MUFU,
    ADM_PIPE_TENSOR,
    ADM_PIPE_SPECIAL,
    ADM_PIPE_NONE,
    ADM_PIPE_LSU, /* an entry of the sub-partition's load/store queue */
    ADM_PIPES
};

/* How Nsight Compute names the wait for a pipe. */
enum adm_throttle { ADM_MATH_THROTTLE, ADM_MIO_THROTTLE, ADM_LG_THROTTLE, ADM_THROTTLES };

enum {
    ADM_BARRIERS = 16,      /* that an instruction can name */
    ADM_USUAL_REGISTERS = 4 /* so many of an instruction's are checked without a loop */
};

struct adm_decoded {
    const struct adamem_operation *given;
    struct adm_decoded *successor; /* what followed it last, which saves a look-up */
    uint8_t unit;
    uint8_t pipe;
    uint8_t flags;        /* enum adamem_operation_flag */
    uint8_t reason;       /* enum adm_stall, for whoever waits for its result */
    uint8_t stall_cycles; /* at least 1 */
    uint8_t wait_scoreboards;
    uint8_t write_scoreboards;
    uint8_t read_scoreboards;
    bool waits_for_accesses; /* a fence, or the commit of or wait for a group of copies */
    bool is_store;           /* or a reduction: nothing waits for its answer but a fence */
    bool is_counted;
    uint8_t path;     /* enum adm_lsu_path, if any lane is active */
    uint8_t throttle; /* enum adm_throttle */
    uint8_t read_count;
    uint8_t written_count;
    uint8_t register_count; /* 0 where the compiler's scoreboards stand in for them */
    uint32_t latency_cycles;
    uint32_t interval_cycles;
    uint32_t read_cycles; /* that it has for reading its operands */
    const struct adm_bank_read *reads;
    const struct adamem_operation *operation; /* a copy of `given`, with every field */
    struct adm_site_span site;                /* of its last access, or of its register conflicts */
    struct adm_host_pattern *pattern;
    /* Its last access whose lanes were in rows, moved to the first word, and what that cost. */
    struct adm_rows host_rows;
    uint32_t host_mask;
    struct adm_bank_cycles host_banks;
    /* By adm_host_register_offset(): those it writes, then those it reads, then the zero register.
     */
    uint32_t registers[];
};

/* NULL, with the kernel's status set, if it is not valid or memory has run out. */
struct adm_decoded *adm_decode(struct adm_kernel *kernel, const struct adamem_sm_desc *sm,
                               const struct adamem_operation *operation);

/* Whether a shared store is the second half of an asynchronous copy (LDGSTS). */
static inline bool adm_is_part_of_copy(const struct adm_decoded *decoded)
{
    return (decoded->flags & (ADAMEM_OPERATION_ASYNC | ADAMEM_OPERATION_UNCOUNTED)) != 0;
}

#endif
