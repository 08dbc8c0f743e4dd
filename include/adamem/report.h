/*
 * The report of `adamem_run --json`, for any program. docs/json.md lists its members. These
 * functions are in the library if jansson was found when it was built.
 *
 *   adamem_gpu_create, adamem_report_create
 *   repeat: adamem_report_run_input or adamem_report_run,
 *           or adamem_gpu_send... and then adamem_report_add_sent
 *   adamem_report_json, adamem_report_destroy, adamem_gpu_destroy
 */
#ifndef ADAMEM_REPORT_H
#define ADAMEM_REPORT_H

#include <adamem/input.h>
#include <adamem/observer.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Every field may be zero. */
struct adamem_report_options {
    uint32_t size;
    bool total_only; /* leaves "kernels" empty */
    /* Either of these two makes the report the GPU's observer, until it is destroyed. */
    bool reuse;  /* adds why L1 and L2 missed */
    bool charts; /* adds traffic by time, set, slice and bank */
    /* Adds the counters of each unit of these kinds, as in "sm,slice,controller,bank". */
    const char *per;

    /* "NAME=VALUE": the keys and parameters that the caller has set, for the report to repeat. */
    const char *const *overrides;
    size_t override_count;
    const char *const *parameters;
    size_t parameter_count;

    void *context;
    /*
     * Takes each item of the lists "kernels" and "intervals" as it ends. The report then keeps
     * none, so its memory does not follow their number. For a kernel, anything but ADAMEM_OK ends
     * the run with that status.
     */
    enum adamem_status (*on_item)(void *context, const char *list, const char *json);
    /* An observer of the caller's own. */
    void (*on_step)(void *context, const struct adamem_step *step);
};

struct adamem_report;

/* Starts from the present state of a GPU made from `config`. Only the GPU must outlive it. */
ADAMEM_API enum adamem_status adamem_report_create(const struct adamem_config *config,
                                                   struct adamem_gpu *gpu,
                                                   const struct adamem_report_options *options,
                                                   struct adamem_report **report,
                                                   struct adamem_error *error);
ADAMEM_API void adamem_report_destroy(struct adamem_report *report);

/*
 * As adamem_run(), and adds the results, intervals and warnings to the report. After a failure
 * the report is "partial": it has the kernels that finished.
 */
ADAMEM_API enum adamem_status adamem_report_run(struct adamem_report *report,
                                                const struct adamem_source *source,
                                                const struct adamem_run_options *options,
                                                struct adamem_error *error);
/* The same for an input, which the report also lists under `path`, with what its reader assumed. */
ADAMEM_API enum adamem_status adamem_report_run_input(struct adamem_report *report,
                                                      const char *path, struct adamem_input *input,
                                                      const struct adamem_run_options *options,
                                                      struct adamem_error *error);
/*
 * Adds, as one kernel, what the GPU did for the host's own sends since the report began or last
 * added one. It has no latencies and no rows by line. ADAMEM_INVALID if the GPU or its counters
 * were reset meanwhile.
 */
ADAMEM_API enum adamem_status adamem_report_add_sent(struct adamem_report *report, const char *name,
                                                     struct adamem_error *error);
/* Adds a warning. It fits an input's `on_warning`, with the report for its context. */
ADAMEM_API void adamem_report_warn(void *report, const char *kind, const char *message);

/* The report so far, as one line of UTF-8, valid until the next call; NULL without memory. */
ADAMEM_API const char *adamem_report_json(struct adamem_report *report);

#ifdef __cplusplus
}
#endif

#endif
