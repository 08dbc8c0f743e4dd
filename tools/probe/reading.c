#include "probe.h"

#include "support/scan.h"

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

double row_x(const struct row *row)
{
    double x = 0;
    adm_scan_real(row->point, &x);
    return x;
}

struct reading *readings_add_row(struct trial *trial, const char *x_unit, double model,
                                 const char *unit, struct tolerance tolerance)
{
    const struct row *row = trial->row;
    char label[LABEL_BYTES];
    snprintf(label, sizeof label, "%s%s%s", row->point, x_unit ? " " : "", x_unit ? x_unit : "");
    struct reading *reading =
        readings_add(&trial->readings, label, model, row->measured, unit, tolerance);
    reading->row = row;
    reading->x = x_unit ? row_x(row) : 0;
    return reading;
}

void readings_add_mean(struct readings *readings, struct tolerance tolerance)
{
    double sum = 0;
    double weights = 0;
    for (size_t i = 0; i < readings->count; i++) {
        const struct reading *reading = &readings->items[i];
        sum += reading->row->weight * fabs(reading_error_percent(reading));
        weights += reading->row->weight;
    }
    readings_add(readings, "mean error", sum / weights, 0, "%", tolerance)->summary = true;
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
