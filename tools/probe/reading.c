#include "probe.h"

const struct source sources[] = {
    {"READ", "F. Finn, \"What happens when a GPU reads memory\", Doubleword blog, 2026"},
    {"WRITE", "F. Finn, \"What happens when a GPU writes memory\", 2026, through two summaries"},
    {"RUN", "F. Finn, \"What happens when you run a GPU kernel\", 2026"},
    {"HPMLL", "HPMLL/NVIDIA-Hopper-Benchmark at ded6f57"},
    {"RRZE", "RRZE-HPC/gpu-benches at 1038c5d"},
    {"EPPIE", "Eppie/learn-cuda at 4a9e851"},
    {"PING", "smallscientist1/cuda_microbenchmark at 8d47295"},
    {"DIRTY",
     "R. Thongjampa and C. Wathanathonnan, blacktile-labs/l2-dirty at da763ef (CC BY 4.0)"},
    {"LUO", "Luo et al., arXiv 2402.13499, at second hand"},
    {"LOG", "a public Nsight Compute log, repository unknown"},
    {"SAMPLE", "a public run of NVIDIA's transpose sample, repository unknown"},
    {NULL, NULL},
};

struct reading *readings_add(struct readings *readings, const char *label, double model,
                             double measured, const char *unit, struct tolerance tolerance)
{
    readings->items = tool_grow(readings->items, readings->count, sizeof *readings->items);
    struct reading *reading = &readings->items[readings->count++];
    *reading = (struct reading){
        .unit = unit, .model = model, .measured = measured, .tolerance = tolerance};
    snprintf(reading->label, sizeof reading->label, "%s", label);
    return reading;
}

void readings_add_mean(struct readings *readings, double limit_percent)
{
    double sum = 0;
    double weights = 0;
    for (size_t i = 0; i < readings->count; i++) {
        const struct reading *reading = &readings->items[i];
        if (reading->weight > 0) {
            sum += reading->weight * fabs(reading_error_percent(reading));
            weights += reading->weight;
        }
    }
    readings_add(readings, "mean error", sum / weights, 0, "%", WITHIN(limit_percent))->summary =
        true;
}

double reading_error_percent(const struct reading *reading)
{
    return reading->measured == 0 ? NAN : 100 * (reading->model / reading->measured - 1);
}

bool reading_passes(const struct reading *reading)
{
    switch (reading->tolerance.kind) {
    case TOLERANCE_PERCENT:
        return fabs(reading_error_percent(reading)) <= reading->tolerance.limit;
    case TOLERANCE_ABSOLUTE:
        return fabs(reading->model - reading->measured) <= reading->tolerance.limit;
    default:
        return true;
    }
}
