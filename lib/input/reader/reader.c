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

enum adamem_status adm_input_add_file(struct adm_input *input, const char *path,
                                      struct adamem_error *error)
{
    char *copy = adm_text_copy(path);
    if (!copy || !adm_array_add(&input->files, copy)) {
        free(copy);
        return adm_no_memory(error);
    }
    return ADAMEM_OK;
}

bool adm_input_selects(struct adm_input *input, uint64_t number, const char *name)
{
    bool picked = adm_selection_picks(input->options.kernels, number, name ? name : "");
    input->kernels_seen++;
    input->kernels_selected += picked;
    return picked;
}

enum adamem_status adm_input_end(const struct adm_input *input)
{
    if (input->options.kernels && input->kernels_selected == 0) {
        adm_warn(input, NULL, "selection", "%s: \"%s\" selects no kernel, out of %" PRIu64,
                 input->name, input->options.kernels, input->kernels_seen);
    }
    return ADAMEM_END;
}
