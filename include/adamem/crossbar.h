/*
 * The crossbar between the SMs and the L2 slices.
 *
 *   request:  input port (SM clock) -> the port of the SM's group -> the slice's queue, a fixed
 *             latency long (its own clock) -> slice
 *   response: a fixed latency -> the port of the SM's group -> input port -> sender
 *
 * Each group has credits for each slice, which come back when the slice has taken its requests. A
 * request with no credit holds up its input, and so in the end the SM. Only data is limited at a
 * group's ports: a store or an atomic is a header, and a flit for each sector.
 *
 * Measured: the rates of an SM's port, and the round trip as a whole.
 * Fitted: the rate of a group's (a GPC's) responses, and its credits. Assumed: its stores' rate.
 * Left out: distance. On hardware the L2 latency differs from SM to SM by up to a quarter.
 */
#ifndef ADAMEM_CROSSBAR_H
#define ADAMEM_CROSSBAR_H

#include <adamem/clock.h>
#include <adamem/map.h>
#include <adamem/port.h>

#ifdef __cplusplus
extern "C" {
#endif

struct adamem_crossbar_desc {
    uint32_t size;
    uint32_t inputs;
    uint32_t outputs;
    uint32_t groups; /* input i is in group i modulo this */
    double input_clock_mhz;
    double clock_mhz;
    uint32_t sector_bytes;
    uint32_t requests_per_cycle;    /* that an input takes, by its clock */
    uint32_t bytes_per_cycle;       /* of an input, each way, by its clock */
    uint32_t group_bytes_per_cycle; /* of responses, by the crossbar's clock */
    uint32_t input_entries;
    uint32_t output_entries; /* a group's credits: its requests on their way to one slice */
    uint32_t request_cycles;
    uint32_t response_cycles;
    const struct adamem_map *map;           /* borrowed; its slice, modulo `outputs` */
    const struct adamem_port *const *below; /* one for each output; the list is copied */
    double store_flits_per_cycle;       /* of a group, by the crossbar's clock; 0 for no limit */
    uint32_t header_flits;              /* of a store, beside one for each sector; 0 for 1 */
    uint32_t output_requests_per_cycle; /* into one slice; 0 for no limit */
    uint32_t store_credits;             /* of `output_entries`, for a request with data; 0 for 1 */
};

struct adamem_crossbar;

ADAMEM_API enum adamem_status adamem_crossbar_create(const struct adamem_crossbar_desc *desc,
                                                     struct adamem_clock *clock,
                                                     struct adamem_crossbar **crossbar,
                                                     struct adamem_error *error);
ADAMEM_API void adamem_crossbar_destroy(struct adamem_crossbar *crossbar);
/* One of this part's counters, or ADAMEM_NO_COUNTER. */
ADAMEM_API uint64_t adamem_crossbar_counter(const struct adamem_crossbar *crossbar,
                                            const char *name);
/* NULL past the last input. */
ADAMEM_API const struct adamem_port *adamem_crossbar_port(const struct adamem_crossbar *crossbar,
                                                          uint32_t input);

#ifdef __cplusplus
}
#endif

#endif
