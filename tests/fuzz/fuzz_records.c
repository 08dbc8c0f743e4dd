/*
 * Detection among the formats without warps, and their readers. The first byte picks the options,
 * and the rest is the file.
 */
#include "../input/transcript.h"
#include "input/records/list.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* An address list's fast path must read each row as the general one does. */
static void compare_paths(const struct adm_prefix *prefix, uint32_t radix)
{
    struct adm_list_layout layout;
    adm_survey_list(prefix, &(struct adm_record_parser){.radix = radix}, &layout);
    adm_find_radix(&layout);
    const char *end = layout.parser.problem == NULL ? prefix->text + prefix->bytes : layout.rows.at;
    for (const char *at = layout.rows.at; at < end; at = adm_skip_line(at)) {
        struct adm_record fast = {0};
        struct adm_record general = {0};
        if (adm_parse_address_row(&layout.parser, at, &fast) !=
                adm_parse_any_row(&layout.parser, at, &general) ||
            fast.kind != general.kind || fast.op != general.op || fast.address != general.address ||
            fast.bytes != general.bytes || fast.sm != general.sm || fast.time != general.time ||
            fast.time_ps != general.time_ps || fast.pc != general.pc) {
            abort();
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"ramulator", "dramsim3",  "din",
                                          "lackey",    "addresses", "pinatrace"};
    static const uint32_t radixes[] = {0, 0, 10, 16};
    if (size == 0) {
        return 0;
    }
    struct transcript out;
    struct adamem_input_options options = {.format = formats[data[0] % 6],
                                           .radix = radixes[data[0] / 6 % 4]};
    static const char *const columns[] = {NULL, NULL, "sm,time_ns,op,address", "pc,-,address"};
    options.columns = data[0] % 6 == 4 ? columns[data[0] / 24 % 4] : NULL;
    transcribe("input", data + 1, size - 1, options, &out);
    if (out.status != ADAMEM_END && strncmp(out.error.message, "input:", 6) != 0) {
        abort();
    }
    /* Called directly, as adamem_input_open() would go on to the readers of other formats. */
    struct adm_stream *stream;
    struct adm_prefix prefix;
    if (adm_stream_open_memory("input", data + 1, size - 1, NULL, &stream, NULL) == ADAMEM_OK) {
        if (adm_stream_peek(stream, &prefix, &out.error) == ADAMEM_OK) {
            (void)adm_record_match((enum adm_record_format)(data[0] % 6), &prefix);
            (void)adm_is_ramulator_dram(&prefix);
            compare_paths(&prefix, options.radix);
        }
        adm_stream_close(stream);
    }
    return 0;
}
