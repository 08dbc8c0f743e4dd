/* The streams of one work, for those who run them in stretches. */
#ifndef ADM_STREAM_H
#define ADM_STREAM_H

#include "gpu/run.h"

struct adm_stream {
    struct adamem_link link;      /* in `ready`, or among those that wait for a client */
    struct adamem_access piece;   /* what goes next, if `client` is set */
    struct adamem_access rest;    /* of an access that is longer than the entry takes */
    struct adamem_client *client; /* whose queue takes the piece */
    uint64_t lanes[ADAMEM_LANES]; /* the source's are valid only until its next call */
    uint64_t earliest_ps;
    uint64_t position; /* accesses that have been sent */
    uint64_t address;  /* of the whole access, untranslated */
    struct adm_site_span site;
    uint32_t number;
    uint32_t in_flight;
    bool ended;
    bool has_rest;
    bool first_piece;
    bool waits_for_time;
    bool waits_for_answer;
};

struct adm_streams {
    struct adm_run *run;
    struct adm_stream *all;
    uint32_t count;
    uint32_t ended;
    uint64_t sent;   /* accesses, of all streams */
    uint64_t due_ps; /* the latest time at which one of those was due */
    uint64_t pause;  /* nothing is sent once `sent` has reached this */
    struct adm_queue ready;
    struct adm_queue *waiting_for_client;
    uint32_t waiting_count;
    const struct adamem_client *last_full;
    uint64_t wake_ps; /* of the first that waits for a time */

    /* The line that went to a controller last, as a trace often sends its sectors one by one. */
    uint64_t line;
    uint64_t physical_line;
    struct adamem_client *line_client;
};

/* Runs until so many more accesses have been sent, or until all have been answered. */
enum adamem_status adm_streams_send(struct adm_streams *streams, uint64_t count);
/* Sends no more, and runs until all that was sent has been answered. */
enum adamem_status adm_streams_drain(struct adm_streams *streams);
/*
 * After a drain, performs a stream's accesses in no time, until its `position` is `until` or the
 * next one is due after `horizon_ps`. They are counted for `site`.
 */
enum adamem_status adm_stream_touch(struct adm_streams *streams, struct adm_stream *stream,
                                    uint64_t until, uint64_t horizon_ps, struct adamem_site *site);
/* Lets the streams go on after a drain, once the run's profile has been replaced. */
enum adamem_status adm_streams_resume(struct adm_streams *streams);

/* Runs the streams in samples, and leaves the estimate in the run's `tally`. */
enum adamem_status adm_estimate_streams(struct adm_streams *streams);

#endif
