/*
 * Grouped text. A block is #BEGIN_TB, "thread block = x,y,z", its warps and #END_TB. A warp is
 * "warp = w", "insts = n" and n lines.
 */
#include "input/accel_sim/body.h"

#include "support/scan.h"

#include <inttypes.h>

/* Takes the next line that is not blank. */
static enum adamem_status next_line(struct adm_stream *stream, struct adm_text_line *line,
                                    struct adamem_error *error)
{
    do {
        ADM_TRY(adm_stream_line(stream, line, error));
    } while (adm_at_line_end(line->text));
    return ADAMEM_OK;
}

static enum adamem_status cut_off(const struct adm_stream *stream, struct adamem_error *error)
{
    return adm_stream_fail(stream, error, "the file is cut off within a block");
}

static enum adamem_status line_of_block(struct adm_stream *stream, struct adm_text_line *line,
                                        struct adamem_error *error)
{
    enum adamem_status status = next_line(stream, line, error);
    return status == ADAMEM_END ? cut_off(stream, error) : status;
}

static enum adamem_status expected(const struct adm_stream *stream, const char *what,
                                   const struct adm_text_line *line, struct adamem_error *error)
{
    if (stream->unterminated && stream->at == stream->end) {
        return cut_off(stream, error);
    }
    return adm_stream_fail(stream, error, "expected %s, not \"%.100s\"", what, line->text);
}

static const char *value_of(const struct adm_text_line *line, const char *key)
{
    return adm_scan_text(adm_scan_text(line->text, key), "=");
}

/* ADAMEM_END at the end of the file, or of one of several kernels in it. */
static enum adamem_status find_block(struct adm_stream *stream, uint32_t index[3],
                                     struct adamem_error *error)
{
    struct adm_text_line line;
    ADM_TRY(next_line(stream, &line, error));
    if (adm_header_starts(line.text)) {
        adm_stream_unread(stream, &line);
        return ADAMEM_END;
    }
    if (!adm_at_line_end(adm_scan_text(line.text, "#BEGIN_TB"))) {
        return expected(stream, "#BEGIN_TB", &line, error);
    }
    ADM_TRY(line_of_block(stream, &line, error));
    const char *at = adm_scan_count(value_of(&line, "thread block"), &index[0]);
    at = adm_scan_count(adm_scan_text(at, ","), &index[1]);
    at = adm_scan_count(adm_scan_text(at, ","), &index[2]);
    return adm_at_line_end(at) ? ADAMEM_OK
                               : expected(stream, "\"thread block = x,y,z\"", &line, error);
}

/* Takes the start of a warp in one go if it is as the post-processor writes it. */
static bool take_usual_start(struct adm_stream *stream, uint64_t *warp, uint64_t *count)
{
    static const char before[] = "\nwarp = ";
    static const char between[] = "\ninsts = ";
    if (memcmp(stream->at, before, sizeof before - 1) != 0) {
        return false;
    }
    const char *at = adm_scan_digits(stream->at + sizeof before - 1, warp);
    if (!at || memcmp(at, between, sizeof between - 1) != 0) {
        return false;
    }
    at = adm_scan_digits(at + sizeof between - 1, count);
    if (!at || *at != '\n' || at >= stream->end) {
        return false;
    }
    stream->at += at + 1 - stream->at;
    stream->line += 3;
    return true;
}

/* ADAMEM_END at the block's end. */
static enum adamem_status take_warp_start(struct adm_stream *stream, bool first, uint64_t *warp,
                                          uint64_t *count, struct adamem_error *error)
{
    if (take_usual_start(stream, warp, count)) {
        return ADAMEM_OK;
    }
    struct adm_text_line line;
    do {
        ADM_TRY(line_of_block(stream, &line, error));
    } while (first && adm_scan_text(line.text, "cluster "));
    if (adm_at_line_end(adm_scan_text(line.text, "#END_TB"))) {
        return ADAMEM_END;
    }
    if (!adm_at_line_end(adm_scan_decimal(value_of(&line, "warp"), warp))) {
        return expected(stream, "\"warp = w\" or #END_TB after the warp's \"insts\" lines", &line,
                        error);
    }
    ADM_TRY(line_of_block(stream, &line, error));
    if (!adm_at_line_end(adm_scan_decimal(value_of(&line, "insts"), count))) {
        return expected(stream, "\"insts = n\"", &line, error);
    }
    return ADAMEM_OK;
}

static void skip_lines(struct adm_stream *stream, uint64_t *left)
{
    for (; *left > 0 && stream->at < stream->end; stream->line++) {
        *left -= !adm_at_line_end(stream->at);
        stream->at = (char *)memchr(stream->at, '\n', (size_t)(stream->end - stream->at)) + 1;
    }
}

static enum adamem_status read_warp(struct adm_body *body, struct adamem_block *block,
                                    uint32_t warp, uint64_t left, struct adamem_error *error)
{
    struct adm_stream *stream = body->stream;
    block->instructions += block->skip ? left : 0;
    ADM_TRY(adm_blocks_warp(body->blocks, warp, error));
    adm_lines_start_warp(body->lines);
    while (left > 0) {
        enum adamem_status status = adm_stream_fill(stream, error);
        ADM_TRY(status == ADAMEM_END ? cut_off(stream, error) : status);
        if (block->skip) {
            skip_lines(stream, &left);
        } else {
            ADM_TRY(adm_lines_to_blocks(body->lines, stream, &left, body->blocks, error));
        }
    }
    return ADAMEM_OK;
}

enum adamem_status adm_grouped_block(struct adm_body *body, struct adamem_block *block,
                                     struct adamem_error *error)
{
    struct adm_stream *stream = body->stream;
    ADM_TRY(find_block(stream, block->index, error));
    ADM_TRY(adm_blocks_begin(body->blocks, body->header.warps, block, error));
    for (uint64_t seen = 0;;) {
        uint64_t warp = 0;
        uint64_t count = 0;
        enum adamem_status status = take_warp_start(stream, seen == 0, &warp, &count, error);
        if (status != ADAMEM_OK) {
            return status == ADAMEM_END ? adm_blocks_end(body->blocks, error) : status;
        }
        if (warp >= body->header.warps || (seen >> warp & 1)) {
            return adm_stream_fail(stream, error, "warp %" PRIu64 " %s", warp,
                                   warp < body->header.warps
                                       ? "appears twice in this block"
                                       : "is beyond the threads of the header's block");
        }
        seen |= UINT64_C(1) << warp;
        ADM_TRY(read_warp(body, block, (uint32_t)warp, count, error));
    }
}
