/* Reads the keys of a kernel's header, and finds the layout of what follows it. */
#include "input/accel_sim/header.h"

#include "input/reader/blocks.h"
#include "support/bits.h"
#include "support/scan.h"

#include <stdlib.h>

#define MAX_BLOCK_THREADS ((uint64_t)ADM_MAX_BLOCK_WARPS * ADAMEM_LANES)

bool adm_header_starts(const char *line)
{
    return adm_scan_text(line, "-kernel name") != NULL;
}

/* The place after "key =", or NULL for another key. */
static const char *value_of(const char *line, const char *key)
{
    return adm_skip_blanks(adm_scan_text(adm_scan_text(line, key), "="));
}

static const char *scan_dimensions(const char *at, uint32_t dimensions[3])
{
    for (int i = 0; i < 3; i++) {
        at = adm_scan_count(adm_scan_text(at, i == 0 ? "(" : ","), &dimensions[i]);
        at = dimensions[i] > 0 ? at : NULL;
    }
    return adm_scan_text(at, ")");
}

static enum adamem_status set_name(struct adm_header *header, const char *value,
                                   struct adamem_error *error)
{
    free(header->name);
    header->name = strndup(value, adm_trimmed_length(value, strlen(value)));
    return header->name ? ADAMEM_OK : adm_no_memory(error);
}

static enum adamem_status count_warps(const struct adm_stream *stream, struct adm_header *header,
                                      struct adamem_error *error)
{
    uint64_t threads = 1;
    for (int i = 0; i < 3; i++) {
        threads = adm_min(threads * header->block[i], MAX_BLOCK_THREADS + 1);
    }
    if (threads > MAX_BLOCK_THREADS) {
        return adm_stream_fail(stream, error, "the block has more threads than the limit of %u",
                               (unsigned)MAX_BLOCK_THREADS);
    }
    header->warps = (uint32_t)adm_divide_up(threads, ADAMEM_LANES);
    header->block_line = stream->line;
    return ADAMEM_OK;
}

static enum adamem_status read_key(const struct adm_stream *stream, const char *line,
                                   struct adm_header *header, struct adamem_error *error)
{
    const char *at = NULL;
    uint64_t number = 0;
    if ((at = value_of(line, "-kernel name"))) {
        return set_name(header, at, error);
    }
    if ((at = value_of(line, "-kernel id"))) {
        at = adm_scan_decimal(at, &header->id);
    } else if ((at = value_of(line, "-grid dim"))) {
        at = scan_dimensions(at, header->grid);
    } else if ((at = value_of(line, "-block dim"))) {
        at = scan_dimensions(at, header->block);
        ADM_TRY(count_warps(stream, header, error));
    } else if ((at = value_of(line, "-shmem"))) {
        /* Where the tracer's query failed, this and `nregs` are whatever was on its stack. */
        at = adm_scan_signed(at, &number);
        header->shared_bytes = number <= INT32_MAX ? (uint32_t)number : 0;
    } else if ((at = value_of(line, "-nregs"))) {
        at = adm_scan_signed(at, &header->registers);
    } else if ((at = value_of(line, "-shmem base_addr"))) {
        at = adm_scan_hex(at, &header->shared_base);
    } else if ((at = value_of(line, "-local mem base_addr"))) {
        at = adm_scan_hex(at, &header->local_base);
    } else if ((at = value_of(line, "-enable lineinfo"))) {
        at = adm_scan_decimal(at, &number);
        header->has_source_lines = number != 0;
    } else {
        return ADAMEM_OK;
    }
    if (!adm_at_line_end(at)) {
        return adm_stream_fail(stream, error, "the value in \"%.80s\" is cut off or wrong", line);
    }
    return ADAMEM_OK;
}

static enum adamem_status check(const struct adm_stream *stream, struct adm_header *header,
                                struct adamem_error *error)
{
    if (header->grid[0] == 0 || header->block[0] == 0) {
        return adm_stream_fail(stream, error, "the header ends without \"-%s dim = (x,y,z)\"",
                               header->grid[0] == 0 ? "grid" : "block");
    }
    return header->name ? ADAMEM_OK : set_name(header, "kernel", error);
}

enum adamem_status adm_header_read(struct adm_stream *stream, struct adm_header *header,
                                   struct adamem_error *error)
{
    for (bool ended = false;;) {
        enum adamem_status status =
            adm_stream_enter_binary(stream, &header->binary_start, &header->binary_end, error);
        if (status != ADAMEM_END) {
            header->layout = ADM_LAYOUT_TRACEZ;
            return status == ADAMEM_OK ? check(stream, header, error) : status;
        }
        struct adm_text_line line;
        status = adm_stream_line(stream, &line, error);
        if (status == ADAMEM_END) {
            return ended ? check(stream, header, error)
                         : adm_stream_fail(stream, error, "the file is cut off within its header");
        }
        ADM_TRY(status);
        const char *text = adm_skip_blanks(line.text);
        if (*text == '-' && !ended) {
            ADM_TRY(read_key(stream, text, header, error));
        } else if (*text == '#' && text[1] != 'B') {
            ended = true;
        } else if (*text != '\0') {
            header->layout = adm_hex_digit(*text) < 16 ? ADM_LAYOUT_RAW : ADM_LAYOUT_GROUPED;
            status = check(stream, header, error);
            adm_stream_unread(stream, &line);
            return status;
        }
    }
}
