/* The message for a model that has stopped moving. Each part says what it is waiting for. */
#include "gpu/gpu.h"

/* The first few busy units of each kind are enough to see who waits for whom. */
enum { MOST_LINES = 4 };

typedef void describer(const struct adm_machine *machine, uint32_t unit, struct adm_text *text);

static void describe_sm(const struct adm_machine *machine, uint32_t unit, struct adm_text *text)
{
    adm_sm_describe(machine->cores[unit].sm, text);
    adm_lsu_describe(machine->cores[unit].lsu, text);
    adm_l1_describe(machine->cores[unit].l1, text);
}

static void describe_slice(const struct adm_machine *machine, uint32_t unit, struct adm_text *text)
{
    adm_crossbar_describe(machine->crossbar, unit, text);
    adm_l2_describe(machine->slices[unit], text);
}

static void describe_controller(const struct adm_machine *machine, uint32_t unit,
                                struct adm_text *text)
{
    adm_dram_describe(machine->controllers[unit], text);
}

static void add_lines(const struct adm_machine *machine, const char *name, uint32_t units,
                      describer *describe, struct adm_text *message)
{
    for (uint32_t unit = 0, lines = 0; unit < units && lines < MOST_LINES; unit++) {
        char clauses[512];
        struct adm_text text = adm_text_over(clauses, sizeof clauses);
        describe(machine, unit, &text);
        if (text.length != 0) {
            /* Each clause starts with a semicolon. */
            adm_text_add(message, "\n  %s %u:%s", name, unit, clauses + 1);
            lines++;
        }
    }
}

enum adamem_status adm_gpu_stuck(const struct adamem_gpu *gpu, struct adamem_error *error)
{
    const struct adm_machine *machine = gpu->machine;
    struct adm_text message = adm_text_of_error(error, ADAMEM_STUCK);
    adm_text_add(&message, "the model stopped moving at %llu ps, with work left",
                 (unsigned long long)adamem_gpu_now_ps(gpu));
    add_lines(machine, "SM", machine->sm_count, describe_sm, &message);
    add_lines(machine, "slice", machine->slice_count, describe_slice, &message);
    add_lines(machine, "controller", machine->controller_count, describe_controller, &message);
    return ADAMEM_STUCK;
}
