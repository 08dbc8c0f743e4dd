/* An observer that follows the first load of a kernel, from its issue to its return. */
#include <adamem/input.h>
#include <adamem/observer.h>
#include <inttypes.h>
#include <stdio.h>

#define MAX_STEPS 64

static const char kernel[] = "adamem-kernel 1\n"
                             "float a[32], b[32]\n"
                             "launch copy grid(1) block(32) { b[laneId] = a[laneId] }\n";

struct journey {
    uint64_t tag; /* 0 until the load has issued */
    struct adamem_step steps[MAX_STEPS];
    size_t count;
};

static void observe(void *context, const struct adamem_step *step)
{
    struct journey *journey = context;
    if (journey->tag == 0 && step->station == ADAMEM_STATION_ISSUE &&
        step->operation->unit == ADAMEM_UNIT_MEMORY) {
        journey->tag = step->tag;
    }
    if (journey->tag == 0 || step->tag != journey->tag || journey->count == MAX_STEPS) {
        return;
    }
    /* The model works times out ahead, so steps are sorted as they come. */
    size_t at = journey->count++;
    for (; at > 0 && journey->steps[at - 1].time_ps > step->time_ps; at--) {
        journey->steps[at] = journey->steps[at - 1];
    }
    journey->steps[at] = *step;
}

static void print_details(const struct adamem_step *step)
{
    const char *outcome = step->hit ? "hit" : "miss";
    switch (step->station) {
    case ADAMEM_STATION_REGISTERS:
        printf("%u cycles lost to bank conflicts", step->count);
        break;
    case ADAMEM_STATION_COALESCE:
        printf("line 0x%" PRIx64 ", sector mask 0x%x", step->address, step->sectors);
        break;
    case ADAMEM_STATION_L1:
        printf("set %u, %s", step->index, outcome);
        break;
    case ADAMEM_STATION_TLB:
        printf("physical 0x%" PRIx64 ", %s", step->address, outcome);
        break;
    case ADAMEM_STATION_CROSSBAR:
        printf("to slice %u", step->index);
        break;
    case ADAMEM_STATION_L2:
        printf("slice %u, set %u, %s", step->unit, step->index, outcome);
        break;
    case ADAMEM_STATION_CONTROLLER:
        printf("controller %u, channel %u, bank %u", step->unit, step->channel, step->index);
        break;
    case ADAMEM_STATION_ACTIVATE:
        printf("row %" PRIu64, step->row);
        break;
    case ADAMEM_STATION_READ:
        printf("column %u", step->count);
        break;
    default:
        printf("%s %u", step->station == ADAMEM_STATION_L2_FILL ? "slice" : "SM", step->unit);
    }
}

int main(void)
{
    static struct journey journey;
    const struct adamem_observer observer = {sizeof observer, &journey, observe};
    struct adamem_error error;
    struct adamem_config *config = NULL;
    struct adamem_gpu *gpu = NULL;
    struct adamem_input *input = NULL;
    bool failed = adamem_config_create("rtx4090", &config, &error) ||
                  adamem_gpu_create(config, &gpu, &error) ||
                  adamem_input_open_memory("copy", kernel, sizeof kernel - 1, NULL, &input, &error);
    if (!failed) {
        adamem_gpu_observe(gpu, &observer);
        failed = adamem_run(gpu, adamem_input_source(input), NULL, &error);
    }
    if (failed) {
        (void)fprintf(stderr, "%s\n", error.message);
    }
    for (const struct adamem_step *step = journey.steps; step < journey.steps + journey.count;
         step++) {
        printf("%6.1f ns  %-14s", (double)(step->time_ps - journey.steps[0].time_ps) / 1000,
               adamem_station_name(step->station));
        print_details(step);
        printf("\n");
    }
    adamem_input_close(input);
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);
    return failed;
}
