/* What readers ask of their input. */
#include "input/reader/reader.h"

#include "input/reader/selection.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void adm_warn(const struct adm_input *input, const struct adm_stream *stream, const char *kind,
              const char *format, ...)
{
    if (!input->options.on_warning) {
        return;
    }
    struct adamem_error located;
    char text[sizeof located.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (stream) {
        adm_stream_set_error(stream, &located, "%s", text);
    }
    input->options.on_warning(input->options.context, kind, stream ? located.message : text);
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
