/* What readers ask of their input. */
#include "input/reader/reader.h"

#include "input/reader/selection.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>

void adm_warn(const struct adm_input *input, const struct adm_stream *stream, const char *kind,
              const char *format, ...)
{
    if (!input->options.on_warning) {
        return;
    }
    struct adamem_error located;
    char text[sizeof located.message];
    ADM_WITH_ARGUMENTS(format, (void)vsnprintf(text, sizeof text, format, arguments));
    if (stream) {
        adm_stream_set_error(stream, &located, "%s", text);
    }
    input->options.on_warning(input->options.context, kind, stream ? located.message : text);
}

static struct adm_blocks *blocks_of(void *reader)
{
    return (*(struct adm_input **)reader)->blocks;
}

static enum adamem_status next_batch(void *reader, void *block, uint32_t warp,
                                     struct adamem_batch *batch, struct adamem_error *error)
{
    return adm_blocks_next_batch(blocks_of(reader), block, warp, batch, error);
}

static void close_block(void *reader, void *block)
{
    adm_blocks_close(blocks_of(reader), block);
}

enum adamem_status adm_input_use_blocks(struct adm_input *input, struct adamem_source *source,
                                        struct adamem_error *error)
{
    source->next_batch = next_batch;
    source->close_block = close_block;
    return adm_blocks_create(&input->blocks, error);
}

enum adamem_status adm_input_add_file(struct adm_input *input, const char *path,
                                      struct adamem_error *error)
{
    const char *copy = adm_arena_copy(&input->memory, path);
    return copy && adm_array_add(&input->files, copy) ? ADAMEM_OK : adm_no_memory(error);
}

bool adm_input_selects(struct adm_input *input, uint64_t number, const char *name)
{
    bool picked = adm_selection_picks(input->options.kernels, number, name ? name : "");
    input->kernels_seen++;
    input->kernels_selected += picked;
    return picked;
}

static void warn_of(const struct adm_input *input, const struct adm_unmodelled *unmodelled,
                    const char *kind, const char *what)
{
    if (unmodelled->count > 0) {
        struct adamem_error list;
        struct adm_text text = adm_text_of_error(&list, ADAMEM_OK);
        adm_unmodelled_list(unmodelled, &text);
        adm_warn(input, NULL, kind, "%s: %s: %s", unmodelled->first_place, what, list.message);
    }
}

enum adamem_status adm_input_end(const struct adm_input *input)
{
    warn_of(input, &input->unknown_opcodes, "unknown-opcode",
            "opcodes that are not known ran as arithmetic and touched no memory");
    warn_of(input, &input->cache_controls, "cache-control", "these cache controls had no effect");
    if (input->options.kernels && input->kernels_selected == 0) {
        adm_warn(input, NULL, "selection", "%s: \"%s\" selects no kernel, out of %" PRIu64,
                 input->name, input->options.kernels, input->kernels_seen);
    }
    return ADAMEM_END;
}
