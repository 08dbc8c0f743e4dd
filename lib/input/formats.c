/* The formats, in the order in which they are listed to users. */
#include "input/reader/reader.h"

extern const struct adm_format adm_accel_sim_format;
extern const struct adm_format adm_kernel_format;
extern const struct adm_format adm_nvbit_format;
extern const struct adm_format adm_native_format;
extern const struct adm_format adm_addresses_format;
extern const struct adm_format adm_din_format;
extern const struct adm_format adm_lackey_format;
extern const struct adm_format adm_dramsim3_format;
extern const struct adm_format adm_ramulator_format;
extern const struct adm_format adm_pinatrace_format;

static const struct adm_format *const formats[] = {
    &adm_accel_sim_format,
    &adm_kernel_format,
    &adm_nvbit_format,
    &adm_native_format,
    &adm_addresses_format,
    &adm_din_format,
    &adm_lackey_format,
    &adm_dramsim3_format,
    &adm_ramulator_format,
    &adm_pinatrace_format,
    NULL,
};

const struct adm_format *adm_format_at(size_t index)
{
    return index < sizeof formats / sizeof(const struct adm_format *) ? formats[index] : NULL;
}
