// The functions that adamem_memory.sv imports. They use only the types that DPI-C maps to plain C,
// so one build serves any simulator, without its svdpi.h.
#include "model.hpp"

namespace
{

adm::Model &model_of(void *handle)
{
    return *static_cast<adm::Model *>(handle);
}

} // namespace

extern "C" {

ADAMEM_API void *adamem_dpi_create(const char *preset_or_path, const char *settings, int ports)
{
    adm::Config config(preset_or_path);
    config.set(settings);
    config.set(adm::environment("ADAMEM_SET"));
    if (ports > config.number("sm.count")) {
        adm::fail("PORTS is " + std::to_string(ports) + ", which is more than sm.count");
    }
    return new adm::Model(std::move(config));
}

ADAMEM_API void adamem_dpi_destroy(void *handle)
{
    delete &model_of(handle);
}

ADAMEM_API void adamem_dpi_reset(void *handle)
{
    model_of(handle).reset();
}

ADAMEM_API void adamem_dpi_advance(void *handle, unsigned long long time_ps)
{
    model_of(handle).advance(time_ps);
}

// 0 while the entry is full.
ADAMEM_API unsigned char adamem_dpi_send(void *handle, int entry, int port, int op,
                                         unsigned long long address, int bytes,
                                         unsigned long long low_mask, unsigned long long high_mask,
                                         unsigned long long tag)
{
    adamem_access access{};
    access.size = sizeof access;
    access.entry = static_cast<adamem_entry>(entry);
    access.sm = static_cast<uint32_t>(port);
    access.op = static_cast<adamem_op>(op);
    access.address = address;
    access.bytes = static_cast<uint32_t>(bytes);
    access.byte_mask[0] = low_mask;
    access.byte_mask[1] = high_mask;
    access.tag = tag;
    return model_of(handle).send(access);
}

// 0 if no response waits at the port.
ADAMEM_API unsigned char adamem_dpi_peek(void *handle, int port, unsigned long long *tag,
                                         uint32_t *level, unsigned long long *time_ps)
{
    adamem_response response{};
    response.size = sizeof response;
    bool waits = adamem_gpu_peek(model_of(handle).gpu(), static_cast<uint32_t>(port), &response);
    *tag = response.tag;
    *level = response.level;
    *time_ps = response.time_ps;
    return waits;
}

ADAMEM_API void adamem_dpi_pop(void *handle, int port)
{
    adamem_gpu_pop(model_of(handle).gpu(), static_cast<uint32_t>(port), nullptr);
}

ADAMEM_API unsigned long long adamem_dpi_counter(void *handle, const char *name)
{
    if (adamem_counter_find(name) == SIZE_MAX) {
        adm::fail(std::string("there is no counter ") + name);
    }
    return adamem_gpu_counter(model_of(handle).gpu(), name);
}

ADAMEM_API void adamem_dpi_write_report(void *handle, const char *path)
{
    model_of(handle).end_phase("requests");
    model_of(handle).write_report(path);
}
}
