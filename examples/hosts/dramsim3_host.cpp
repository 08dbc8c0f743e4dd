// A host that was written for DRAMsim3. It reads 16 MiB as fast as they are accepted.
//
//   c++ dramsim3_host.cpp $(pkg-config --cflags --libs adamem-dramsim3) && ./a.out rtx4090
#include <dramsim3.h>

#include <cstdio>

int main(int argc, char **argv)
{
    const uint64_t total_bytes = 16 << 20;
    uint64_t answered = 0;
    dramsim3::MemorySystem memory(
        argc > 1 ? argv[1] : "rtx4090", ".", [&](uint64_t) { answered++; }, nullptr);
    const uint64_t burst_bytes = memory.GetBusBits() * memory.GetBurstLength() / 8;

    double time_ns = 0;
    for (uint64_t address = 0; answered * burst_bytes < total_bytes; time_ns += memory.GetTCK()) {
        while (address < total_bytes && memory.WillAcceptTransaction(address, false)) {
            memory.AddTransaction(address, false);
            address += burst_bytes;
        }
        memory.ClockTick();
    }
    std::printf("%.0f GB/s\n", total_bytes / time_ns);
}
