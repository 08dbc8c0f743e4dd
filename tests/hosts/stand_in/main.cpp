// A stand-in for GPGPU-Sim's cores. It calls the hooks in that simulator's order, and its L1 caches
// offer one packet a cycle. Each line of its input is one of:
//
//   load|store|atomic|reduction SM ADDRESS STRIDE HITS   a warp's sectors, but for the mask HITS
//   constant|write-back SM ADDRESS BYTES                 one packet
//   copy ADDRESS BYTES
//   drift SM       puts the waiting packets in the order of their sectors, as busy L1 banks do
//   kernel         runs until all is answered, and prints statistics
#include <gpgpu-sim/gpu-sim.h>
#include <gpgpu-sim/icnt_wrapper.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <iostream>
#include <map>
#include <string>

namespace
{

constexpr unsigned clusters = 4;
gpgpu_sim gpu;
std::deque<mem_fetch *> misses[clusters];

uint64_t number()
{
    uint64_t value = 0;
    std::cin >> value;
    return value;
}

void add_packet(unsigned sm, mem_access_type type, uint64_t address, unsigned size,
                std::bitset<128> bytes, const warp_inst_t *instruction)
{
    mem_access_t access(type, address, size, false, {}, bytes, {}, nullptr);
    misses[sm].push_back(new mem_fetch(access, instruction, 0, 8, 0, sm, sm, &gpu.config, 0));
}

void add_warp(const std::string &op, unsigned sm)
{
    static unsigned uid;
    warp_inst_t instruction;
    instruction.uid = ++uid;
    instruction.base = number();
    instruction.stride = number();
    instruction.is_atomic = op == "atomic" || op == "reduction";
    instruction.out[0] = op == "load" || op == "atomic";
    std::bitset<4> hits(number());
    std::map<uint64_t, std::bitset<128>> sectors;
    for (unsigned lane = 0; lane < 32; lane++) {
        uint64_t address = instruction.get_addr(lane);
        sectors[address / 32] |= std::bitset<128>(15) << address % 128;
    }
    for (auto [sector, bytes] : sectors) {
        if (!hits[sector % 4]) {
            add_packet(sm, op == "store" ? GLOBAL_ACC_W : GLOBAL_ACC_R, sector * 32, 32, bytes,
                       &instruction);
        }
    }
}

void run_kernel()
{
    unsigned cycles = 0, replies = 0, sector_replies = 0, refusals = 0;
    icnt_init();
    for (bool offered = true; offered || icnt_busy(); cycles++) {
        for (unsigned node = 0; node < clusters + 2; node++) {
            if (auto *reply = static_cast<mem_fetch *>(icnt_pop(node))) {
                replies += reply->is_reply && reply->sm == node;
                sector_replies += reply->original && reply->get_data_size() == 32;
                if (reply->original && (reply->original->access.size -= 32) == 0) {
                    delete reply->original;
                }
                delete reply;
            }
        }
        icnt_transfer();
        offered = false;
        for (unsigned sm = 0; sm < clusters; sm++) {
            offered |= !misses[sm].empty();
            if (!misses[sm].empty() && icnt_has_buffer(sm, 8)) {
                icnt_push(sm, clusters, misses[sm].front(), 8);
                misses[sm].pop_front();
            } else {
                refusals += !misses[sm].empty();
            }
        }
    }
    std::cout << "cycles = " << cycles << "\nreplies = " << replies
              << "\nsector_replies = " << sector_replies << "\nrefusals = " << refusals
              << "\ndeleted = " << deleted_packets << "\natomics = " << performed_atomics
              << std::endl;
    icnt_display_stats();
    icnt_display_overall_stats();
}

} // namespace

int main()
{
    // Accel-Sim reads its traces through a shell, which inherits LD_PRELOAD.
    if (std::system("true") != 0) {
        return 2;
    }
    icnt_wrapper_init();
    icnt_create(clusters, 2);
    for (std::string word; std::cin >> word;) {
        if (word == "kernel") {
            run_kernel();
            continue;
        }
        uint64_t first = number();
        if (word == "copy") {
            gpu.perf_memcpy_to_gpu(first, number());
        } else if (word == "drift") {
            std::stable_sort(misses[first].begin(), misses[first].end(), [](auto *a, auto *b) {
                return a->get_addr() % 128 < b->get_addr() % 128;
            });
        } else if (word == "constant" || word == "write-back") {
            uint64_t address = number();
            add_packet(first, word == "constant" ? CONST_ACC_R : L1_WRBK_ACC, address, number(), {},
                       nullptr);
        } else {
            add_warp(word, first);
        }
    }
}
