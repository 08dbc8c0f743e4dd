#include "report/sections.h"

#include <string.h>

struct view view_of_kernel(const json_t *kernel, const struct adamem_config *config)
{
    return (struct view){
        .part = kernel,
        .config = config,
        .time_ps = 1e3 * number_at(kernel, "time_ns"),
        .mark = number_at(kernel, "estimate/timed_share") < 1 ? "~" : "",
    };
}

struct view view_of_total(const json_t *report, const struct adamem_config *config)
{
    struct view view = view_of_kernel(member(report, "total"), config);
    view.report = report;
    return view;
}

double view_setting(const struct view *view, const char *key)
{
    double value = 0;
    adamem_config_number(view->config, key, &value);
    return value;
}

const char *view_kernel_of(const struct view *view, const json_t *row)
{
    const json_t *kernels = member(view->part, "by_kernel");
    return json_array_size(kernels) > 1 && member(row, "kernel")
               ? text_at(json_array_get(kernels, count_at(row, "kernel")), "name")
               : "";
}

struct adm_figure view_figure(const struct view *view, struct adm_figure figure)
{
    struct adm_figure marked = {""};
    if (strcmp(figure.text, "-") != 0) {
        snprintf(marked.text, sizeof marked.text, "%.1s%.46s", view->mark, figure.text);
    }
    return marked;
}

struct adm_figure view_time(const struct view *view, const json_t *object, const char *path)
{
    return view_figure(view, adm_figure_time(1e3 * number_at(object, path)));
}
