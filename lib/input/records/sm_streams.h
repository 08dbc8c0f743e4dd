/*
 * The accesses of an address list, sorted into one stream for each SM. Each stream is a chain of
 * chunks, of which one is in memory and the rest in a temporary file, so memory does not depend on
 * how long the list is or how its SMs are interleaved.
 *
 *   adm_sm_streams_add..., adm_sm_streams_finish, adm_sm_streams_take...
 */
#ifndef ADM_SM_STREAMS_H
#define ADM_SM_STREAMS_H

#include "input/io/spill.h"
#include "input/records/record.h"

/* Starts as zero. */
struct adm_sm_streams {
    struct adm_sm_stream *streams[ADM_MAX_SMS]; /* by SM; once finished, without gaps */
    uint32_t count;
    struct adm_spill spill;
    uint64_t chunk_count;
    uint64_t added;
    uint64_t taken;
};

/* Keeps a record's access, whose `bytes` must be set. `line` is its line in the file. */
enum adamem_status adm_sm_streams_add(struct adm_sm_streams *streams,
                                      const struct adm_record *record, uint64_t line,
                                      struct adamem_error *error);
/*
 * Gives pages their frames, one stream after another, so that these depend neither on simulated
 * time nor on the interleaving. `pages` may be NULL. After a failure, `line` is that of its cause.
 */
enum adamem_status adm_sm_streams_finish(struct adm_sm_streams *streams,
                                         struct adamem_page_table *pages, uint64_t *line,
                                         struct adamem_error *error);
/* ADAMEM_END at the end of that stream. `line` is the record's in the file. */
enum adamem_status adm_sm_streams_take(struct adm_sm_streams *streams, uint32_t index,
                                       struct adm_record *record, uint64_t *line,
                                       struct adamem_error *error);
void adm_sm_streams_free(struct adm_sm_streams *streams);

#endif
