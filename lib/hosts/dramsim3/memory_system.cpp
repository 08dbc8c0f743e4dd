// dramsim3::MemorySystem over the controllers, or over the crossbar and L2.
//
//   AddTransaction -> overflow queue -> the model's entry -> ClockTick -> callback
//
// gem5 admits by the total that is outstanding and then asserts that it is accepted, while the
// model has a queue for each channel. What a full channel refuses waits in its overflow queue.
#include "dramsim3.h"

#include "model.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace dramsim3
{

namespace
{

// Open at each channel. Fewer leave its bus idle during a stream.
constexpr double bytes_in_flight = 32768;

double positive_number(const char *variable, double fallback)
{
    std::string text = adm::environment(variable);
    char *end = nullptr;
    double value = text.empty() ? fallback : std::strtod(text.c_str(), &end);
    if ((end && *end) || !(value > 0 && value <= 1e6)) {
        adm::fail(std::string(variable) + " must be a positive number up to 1e6, not " + text);
    }
    return value;
}

// What the host's configuration argument and the environment ask for.
struct Settings {
    explicit Settings(const std::string &config_argument) : config(config_name(config_argument))
    {
        std::string entry_name = adm::environment("ADAMEM_ENTRY", "dram");
        if (entry_name != "dram" && entry_name != "l2") {
            adm::fail("ADAMEM_ENTRY must be dram or l2, not " + entry_name);
        }
        entry = entry_name == "l2" ? ADAMEM_ENTRY_CROSSBAR : ADAMEM_ENTRY_DRAM;

        double bytes = positive_number("ADAMEM_BURST_BYTES", 64);
        double entries =
            std::max(config.number("host.dram_entries"), bytes_in_flight / std::max(bytes, 32.0));
        config.set("host.dram_entries=" + std::to_string(std::lround(entries)));
        config.set(adm::environment("ADAMEM_SET"));
        if (bytes < 8 || std::fmod(bytes, 8) != 0 ||
            std::fmod(config.number("memory.line_bytes"), bytes) != 0) {
            adm::fail("ADAMEM_BURST_BYTES must be a power of two from 8 to memory.line_bytes");
        }
        burst_bytes = static_cast<uint32_t>(bytes);

        // GDDR6X's data clock, WCK, lasts for 4 bits on a pin. gem5 needs whole picoseconds.
        double tick_ns = positive_number("ADAMEM_TCK_NS", 4 / config.number("dram.data_rate_gbps"));
        tick_ps = static_cast<uint64_t>(std::max(std::round(1000 * tick_ns), 1.0));
    }

    static std::string config_name(const std::string &argument)
    {
        bool is_ini = argument.size() >= 4 && argument.substr(argument.size() - 4) == ".ini";
        if (!is_ini && !argument.empty()) {
            return argument;
        }
        std::string name = adm::environment("ADAMEM_CONFIG", "rtx4090");
        if (is_ini) {
            std::fprintf(stderr, "adamem: simulating %s in place of %s\n", name.c_str(),
                         argument.c_str());
        }
        return name;
    }

    uint32_t count(const char *key) const
    {
        return static_cast<uint32_t>(config.number(key));
    }

    adm::Config config;
    adamem_entry entry;
    uint32_t burst_bytes;
    uint64_t tick_ps;
};

class Memory
{
  public:
    Memory(Settings settings, const std::string &output_folder)
        : report_path((output_folder.empty() ? "." : output_folder) + "/adamem.json"),
          burst_bytes(settings.burst_bytes), tick_ps(settings.tick_ps), entry_(settings.entry),
          capacity_bytes_(uint64_t{settings.count("dram.capacity_mib")} << 20),
          channels_(settings.count("dram.channels")),
          overflow_(entry_ == ADAMEM_ENTRY_DRAM ? settings.count("dram.controllers") * channels_
                                                : settings.count("sm.count")),
          queue_size_(overflow_.size() * settings.count(entry_ == ADAMEM_ENTRY_DRAM
                                                            ? "host.dram_entries"
                                                            : "host.entries")),
          model_(std::move(settings.config))
    {
    }

    bool has_room() const
    {
        return outstanding_ < queue_size_;
    }

    void add(uint64_t address, bool is_write)
    {
        adamem_access access{};
        access.size = sizeof access;
        access.entry = entry_;
        access.op = is_write ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
        access.address = address % capacity_bytes_ / burst_bytes * burst_bytes;
        access.bytes = burst_bytes;
        access.tag = address;
        // One SM's port could carry only a tenth of the DRAM bandwidth, so they take turns.
        if (entry_ == ADAMEM_ENTRY_CROSSBAR) {
            access.sm = static_cast<uint32_t>(added_++ % overflow_.size());
        }
        std::deque<adamem_access> &waiting = overflow_of(access.address, access.sm);
        if (!waiting.empty() || !model_.send(access)) {
            waiting.push_back(access);
        }
        outstanding_++;
    }

    void tick()
    {
        model_.advance(adamem_gpu_now_ps(model_.gpu()) + tick_ps);
        adamem_response response{};
        response.size = sizeof response;
        while (adamem_gpu_pop(model_.gpu(), ADAMEM_ANY_SM, &response)) {
            std::deque<adamem_access> &waiting = overflow_of(response.address, response.sm);
            if (!waiting.empty() && model_.send(waiting.front())) {
                waiting.pop_front();
            }
            outstanding_--;
            const MemorySystem::Callback &callback =
                response.op == ADAMEM_OP_STORE ? on_write : on_read;
            if (callback) {
                callback(response.tag);
            }
        }
    }

    int queue_size() const
    {
        return static_cast<int>(std::min<uint64_t>(queue_size_, INT32_MAX));
    }

    adm::Model &model()
    {
        return model_;
    }

    const std::string report_path;
    const uint32_t burst_bytes;
    const uint64_t tick_ps;
    MemorySystem::Callback on_read;
    MemorySystem::Callback on_write;

  private:
    std::deque<adamem_access> &overflow_of(uint64_t address, uint32_t sm)
    {
        if (entry_ == ADAMEM_ENTRY_CROSSBAR) {
            return overflow_[sm];
        }
        adamem_location location{};
        location.size = sizeof location;
        adamem_gpu_decode(model_.gpu(), address, &location);
        return overflow_[location.controller * channels_ + location.channel];
    }

    const adamem_entry entry_;
    const uint64_t capacity_bytes_;
    const uint32_t channels_; // of a controller
    std::vector<std::deque<adamem_access>> overflow_;
    const uint64_t queue_size_;
    adm::Model model_;
    uint64_t outstanding_ = 0;
    uint64_t added_ = 0;
};

// DRAMsim3's public header gives MemorySystem no members, so the state lives beside the objects.
struct SideTable {
    std::mutex mutex;
    std::unordered_map<const MemorySystem *, std::unique_ptr<Memory>> memories;
};

SideTable &side_table()
{
    // Never destroyed, as a host's static objects may outlive ours.
    static auto *table = new SideTable;
    return *table;
}

Memory &memory_of(const MemorySystem *system)
{
    SideTable &table = side_table();
    std::unique_lock lock(table.mutex);
    auto found = table.memories.find(system);
    if (found == table.memories.end()) {
        lock.unlock();
        adm::fail("a dramsim3::MemorySystem cannot be copied or moved; keep a pointer to it");
    }
    return *found->second;
}

constexpr int burst_length = 8;

} // namespace

MemorySystem::MemorySystem(const std::string &config, const std::string &output_folder,
                           Callback on_read, Callback on_write)
{
    auto memory = std::make_unique<Memory>(Settings(config), output_folder);
    memory->on_read = std::move(on_read);
    memory->on_write = std::move(on_write);
    std::lock_guard lock(side_table().mutex);
    side_table().memories[this] = std::move(memory);
}

MemorySystem::~MemorySystem()
{
    std::lock_guard lock(side_table().mutex);
    side_table().memories.erase(this);
}

void MemorySystem::RegisterCallbacks(Callback on_read, Callback on_write)
{
    memory_of(this).on_read = std::move(on_read);
    memory_of(this).on_write = std::move(on_write);
}

bool MemorySystem::WillAcceptTransaction(uint64_t /*address*/, bool /*is_write*/) const
{
    return memory_of(this).has_room();
}

bool MemorySystem::AddTransaction(uint64_t address, bool is_write)
{
    Memory &memory = memory_of(this);
    if (!memory.has_room()) {
        return false;
    }
    memory.add(address, is_write);
    return true;
}

void MemorySystem::ClockTick()
{
    memory_of(this).tick();
}

double MemorySystem::GetTCK() const
{
    return static_cast<double>(memory_of(this).tick_ps) / 1000;
}

int MemorySystem::GetBusBits() const
{
    return static_cast<int>(memory_of(this).burst_bytes) * 8 / burst_length;
}

int MemorySystem::GetBurstLength() const
{
    return burst_length;
}

int MemorySystem::GetQueueSize() const
{
    return memory_of(this).queue_size();
}

void MemorySystem::PrintStats() const
{
    Memory &memory = memory_of(this);
    memory.model().end_phase("transactions");
    memory.model().write_report(memory.report_path);
    memory.model().print_statistics(stdout);
}

void MemorySystem::ResetStats()
{
    memory_of(this).model().reset_statistics();
}

MemorySystem *GetMemorySystem(const std::string &config, const std::string &output_folder,
                              MemorySystem::Callback on_read, MemorySystem::Callback on_write)
{
    return new MemorySystem(config, output_folder, std::move(on_read), std::move(on_write));
}

} // namespace dramsim3

void libdramsim3_is_present(void)
{
}
