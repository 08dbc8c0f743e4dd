// The interface of DRAMsim3, answered by libadamem's model of a GPU's memory. See docs/hosts.md.
#ifndef ADAMEM_DRAMSIM3_H
#define ADAMEM_DRAMSIM3_H

#include <cstdint>
#include <functional>
#include <string>

#pragma GCC visibility push(default)

namespace dramsim3
{

// It has no members, so hosts that were compiled against either of DRAMsim3's headers can link.
class MemorySystem
{
  public:
    // Takes the address that the host gave, once for each transaction. It may be empty.
    using Callback = std::function<void(uint64_t)>;

    // `config` is a preset or a YAML file. For a DRAMsim3 .ini file, ADAMEM_CONFIG stands in.
    MemorySystem(const std::string &config, const std::string &output_folder, Callback on_read,
                 Callback on_write);
    ~MemorySystem();
    void RegisterCallbacks(Callback on_read, Callback on_write);

    // True while fewer than GetQueueSize() transactions are unanswered, whatever their addresses.
    bool WillAcceptTransaction(uint64_t address, bool is_write) const;
    // Reads or writes the aligned burst that holds `address`. False if it was not accepted.
    bool AddTransaction(uint64_t address, bool is_write);
    // Moves on by GetTCK() nanoseconds, and calls back for each transaction that has ended.
    void ClockTick();

    double GetTCK() const;
    // A transaction is GetBusBits() * GetBurstLength() / 8 bytes.
    int GetBusBits() const;
    int GetBurstLength() const;
    int GetQueueSize() const;

    // Prints the counters, and writes the report to adamem.json in the output folder.
    void PrintStats() const;
    void ResetStats();
};

// The caller deletes it.
MemorySystem *GetMemorySystem(const std::string &config, const std::string &output_folder,
                              MemorySystem::Callback on_read, MemorySystem::Callback on_write);

} // namespace dramsim3

// For configure scripts, which can look only for C symbols.
extern "C" void libdramsim3_is_present(void);

#pragma GCC visibility pop

#endif
