// A stand-in for GPGPU-Sim's header of this name: only the names that the adapter uses.
#pragma once

#include <bitset>
#include <cstdint>

// clang-format off
enum mem_access_type { GLOBAL_ACC_R, GLOBAL_ACC_W, LOCAL_ACC_R, LOCAL_ACC_W, CONST_ACC_R, L1_WRBK_ACC };
using mem_access_sector_mask_t = std::bitset<4>;

struct memory_config {
    struct { unsigned get_atom_sz() const { return 32; } } m_L2_config;
    bool m_perf_sim_memcpy = true;
    void *gpgpu_ctx = nullptr;
};

// All 32 lanes are active, `stride` bytes apart.
struct warp_inst_t {
    unsigned uid = 0, data_size = 4, out[1] = {};
    uint64_t pc = 0, base = 0, stride = 0;
    bool is_atomic = false;

    bool empty() const { return uid == 0; }
    unsigned get_uid() const { return uid; }
    unsigned warp_size() const { return 32; }
    bool active(unsigned) const { return true; }
    uint64_t get_addr(unsigned lane) const { return base + lane * stride; }
};

struct mem_access_t {
    mem_access_t(mem_access_type type, uint64_t address, unsigned size, bool, std::bitset<32>,
                 std::bitset<128> bytes, mem_access_sector_mask_t, void *)
        : type(type), address(address), size(size), bytes(bytes) {}

    mem_access_type type;
    uint64_t address;
    unsigned size;
    std::bitset<128> bytes;
};

struct mem_fetch {
    mem_fetch(const mem_access_t &access, const warp_inst_t *instruction, uint64_t, unsigned,
              unsigned, unsigned sm, unsigned, const memory_config *config, uint64_t,
              mem_fetch *original = nullptr)
        : access(access), instruction(instruction ? *instruction : warp_inst_t()), sm(sm),
          config(config), original(original) {}
    ~mem_fetch();

    mem_access_type get_access_type() const { return access.type; }
    uint64_t get_addr() const { return access.address; }
    unsigned get_data_size() const { return access.size; }
    std::bitset<128> get_access_byte_mask() const { return access.bytes; }
    std::bitset<32> get_access_warp_mask() const { return {}; }
    bool get_is_write() const { return access.type == GLOBAL_ACC_W || access.type == L1_WRBK_ACC; }
    bool isatomic() const { return instruction.is_atomic; }
    const warp_inst_t &get_inst() { return instruction; }
    const memory_config *get_mem_config() { return config; }
    uint64_t get_streamID() const { return 0; }
    unsigned get_ctrl_size() const { return 8; }
    unsigned get_timestamp() const { return 0; }
    unsigned get_wid() const { return 0; }
    unsigned get_sid() const { return sm; }
    unsigned get_tpc() const { return sm; }
    void set_reply() { is_reply = true; }
    void do_atomic();

    mem_access_t access;
    warp_inst_t instruction;
    unsigned sm;
    const memory_config *config;
    mem_fetch *original;
    bool is_reply = false;
};

extern unsigned deleted_packets, performed_atomics;
// clang-format on
