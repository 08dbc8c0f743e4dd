// Replaces two functions of GPGPU-Sim, and with them its interconnect, L2 and DRAM:
//
//   icnt_wrapper_init()              fills the function pointers that its cores send packets by
//   gpgpu_sim::perf_memcpy_to_gpu()  leaves a copy from the host in L2
//
// Preloaded, they have those names. With ADM_WRAP they have the names that `ld --wrap` looks for.
#include "memory_side.hpp"

#include <cinttypes>
#include <cstdlib>

#include <gpgpu-sim/gpu-sim.h>
#include <gpgpu-sim/icnt_wrapper.h>
#include <gpgpu-sim/mem_fetch.h>

#ifdef ADM_WRAP
#define REPLACES(symbol) __asm__("__wrap_" symbol)
#else
#define REPLACES(symbol) __asm__(symbol)
// LD_PRELOAD also reaches the shells that the host starts, where these do not exist.
#pragma weak icnt_create
#pragma weak icnt_init
#pragma weak icnt_has_buffer
#pragma weak icnt_push
#pragma weak icnt_pop
#pragma weak icnt_transfer
#pragma weak icnt_busy
#pragma weak icnt_display_stats
#pragma weak icnt_display_overall_stats
#pragma weak icnt_display_state
#pragma weak icnt_get_flit_size
#endif

ADAMEM_API void adamem_icnt_wrapper_init() REPLACES("_Z17icnt_wrapper_initv");
ADAMEM_API void adamem_perf_memcpy_to_gpu(gpgpu_sim *host, size_t address, size_t bytes)
    REPLACES("_ZN9gpgpu_sim18perf_memcpy_to_gpuEmm");

namespace
{

using adm::line_bytes;
using adm::sector_bytes;

// Never destroyed: the host's simulation thread may still run while the process exits.
adm::MemorySide *memory;
// The host numbers its clusters of cores first, and then its memory partitions, which stay idle.
unsigned clusters;
unsigned kernels;

void create(unsigned cluster_count, unsigned /*partitions*/)
{
    adm::Config config(adm::environment("ADAMEM_CONFIG", "rtx4090"));
    config.set(adm::environment("ADAMEM_SET"));
    std::printf("adamem: %s replaces the interconnect, L2 and DRAM, for cores at %g MHz\n",
                adamem_config_name(config.get()), config.number("sm.clock_mhz"));
    clusters = cluster_count;
    memory = new adm::MemorySide(std::move(config), clusters);
    std::atexit([] {
        if (std::string path = adm::environment("ADAMEM_REPORT"); !path.empty()) {
            memory->model().write_report(path);
        }
    });
}

adamem_op op_of(mem_fetch &fetch)
{
    if (fetch.isatomic()) {
        return fetch.get_inst().out[0] != 0 ? ADAMEM_OP_ATOMIC : ADAMEM_OP_REDUCTION;
    }
    return fetch.get_is_write() ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
}

// A load's mask is that of the thread that missed, but L1 waits for the whole sector or line.
adm::ByteMask bytes_of(mem_fetch &fetch)
{
    if (op_of(fetch) != ADAMEM_OP_LOAD && fetch.get_access_byte_mask().any()) {
        return fetch.get_access_byte_mask();
    }
    return adm::bytes_at(fetch.get_addr(), fetch.get_data_size());
}

adm::ByteMask bytes_of_instruction(mem_fetch &fetch)
{
    const warp_inst_t &instruction = fetch.get_inst();
    mem_access_type type = fetch.get_access_type();
    adm::ByteMask bytes;
    if (type != GLOBAL_ACC_R && type != GLOBAL_ACC_W && type != LOCAL_ACC_R &&
        type != LOCAL_ACC_W) {
        return bytes;
    }
    for (unsigned lane = 0; lane < instruction.warp_size(); lane++) {
        if (instruction.active(lane) &&
            instruction.get_addr(lane) / line_bytes == fetch.get_addr() / line_bytes) {
            bytes |= adm::bytes_at(instruction.get_addr(lane), instruction.data_size);
        }
    }
    return bytes;
}

// A sectored L2 answers a larger packet with one for each sector, and the host's caches count them.
mem_fetch *sector_of(mem_fetch &whole, unsigned offset)
{
    uint64_t address = whole.get_addr() + offset;
    mem_access_t access(whole.get_access_type(), address, sector_bytes, whole.get_is_write(),
                        whole.get_access_warp_mask(),
                        whole.get_access_byte_mask() & adm::bytes_at(address, sector_bytes),
                        mem_access_sector_mask_t().set(address % line_bytes / sector_bytes),
                        whole.get_mem_config()->gpgpu_ctx);
    return new mem_fetch(access, nullptr, whole.get_streamID(), whole.get_ctrl_size(),
                         whole.get_wid(), whole.get_sid(), whole.get_tpc(), whole.get_mem_config(),
                         whole.get_timestamp(), &whole);
}

void push(unsigned from, unsigned /*to*/, void *data, unsigned /*size*/)
{
    auto &fetch = *static_cast<mem_fetch *>(data);
    const warp_inst_t &instruction = fetch.get_inst();
    adm::Packet packet{};
    packet.op = op_of(fetch);
    packet.address = fetch.get_addr();
    packet.bytes = bytes_of(fetch);
    if (!instruction.empty()) {
        packet.pc = instruction.pc;
        packet.instruction = instruction.get_uid();
        packet.instruction_bytes = bytes_of_instruction(fetch);
    }
    if (fetch.get_access_type() == L1_WRBK_ACC) {
        delete &fetch;
    } else if (fetch.get_data_size() > sector_bytes &&
               fetch.get_mem_config()->m_L2_config.get_atom_sz() == sector_bytes) {
        for (unsigned offset = 0; offset < fetch.get_data_size(); offset += sector_bytes) {
            packet.replies.push_back(sector_of(fetch, offset));
        }
    } else {
        packet.replies.push_back(&fetch);
    }
    memory->push(from, std::move(packet));
}

void *pop(unsigned node)
{
    auto *fetch = static_cast<mem_fetch *>(node < clusters ? memory->pop(node) : nullptr);
    if (fetch) {
        if (fetch->isatomic()) {
            fetch->do_atomic();
        }
        fetch->set_reply();
    }
    return fetch;
}

// The host calls this after each kernel. Like its own statistics, ours add up over the kernels.
void display_stats()
{
    memory->model().end_phase("kernel " + std::to_string(++kernels));
    memory->model().print_statistics(stdout);
}

} // namespace

void adamem_icnt_wrapper_init()
{
    icnt_create = create;
    icnt_init = [] {};
    icnt_has_buffer = [](unsigned node, unsigned) { return memory->has_room(node); };
    icnt_push = push;
    icnt_pop = pop;
    icnt_transfer = [] { memory->tick(); };
    icnt_busy = [] { return memory->outstanding() > 0; };
    icnt_display_stats = display_stats;
    icnt_display_overall_stats = [] {};
    icnt_display_state = [](FILE *out) {
        std::fprintf(out, "adamem: %" PRIu64 " requests are outstanding\n", memory->outstanding());
    };
    icnt_get_flit_size = [] { return sector_bytes; };
}

void adamem_perf_memcpy_to_gpu(gpgpu_sim *host, size_t address, size_t bytes)
{
    if (host->getMemoryConfig()->m_perf_sim_memcpy && bytes > 0) {
        adm::call(adamem_gpu_copy, memory->model().gpu(), address, bytes);
    }
}
