// The part of the stand-in that GPGPU-Sim keeps in its library, and that the adapter replaces.
#include <gpgpu-sim/gpu-sim.h>
#include <gpgpu-sim/icnt_wrapper.h>

#include <cstdlib>

decltype(icnt_create) icnt_create;
decltype(icnt_init) icnt_init;
decltype(icnt_has_buffer) icnt_has_buffer;
decltype(icnt_push) icnt_push;
decltype(icnt_pop) icnt_pop;
decltype(icnt_transfer) icnt_transfer;
decltype(icnt_busy) icnt_busy;
decltype(icnt_display_stats) icnt_display_stats;
decltype(icnt_display_overall_stats) icnt_display_overall_stats;
decltype(icnt_display_state) icnt_display_state;
decltype(icnt_get_flit_size) icnt_get_flit_size;
unsigned deleted_packets, performed_atomics;

void icnt_wrapper_init()
{
    std::abort();
}

void gpgpu_sim::perf_memcpy_to_gpu(size_t /*address*/, size_t /*bytes*/)
{
    std::abort();
}

const memory_config *gpgpu_sim::getMemoryConfig()
{
    return &config;
}

mem_fetch::~mem_fetch()
{
    deleted_packets++;
}

void mem_fetch::do_atomic()
{
    performed_atomics++;
}
