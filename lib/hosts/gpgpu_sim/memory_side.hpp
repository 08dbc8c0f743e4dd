// The crossbar, L2 and DRAM for a cycle-driven host whose L1 caches send one sector at a time.
//
//   push -> open requests -> queue -> the model's crossbar -> replies -> pop
//
// The hardware sends all that one instruction misses in a line as one request, and L2 serves
// requests, not sectors, at one a cycle. So a request stays open until the instruction's other
// sectors have come, or until its L1 falls silent, which means that they were hits.
#ifndef ADM_HOSTS_MEMORY_SIDE_HPP
#define ADM_HOSTS_MEMORY_SIDE_HPP

#include "model.hpp"

#include <bitset>
#include <deque>
#include <unordered_map>
#include <vector>

namespace adm
{

constexpr unsigned line_bytes = 128;
constexpr unsigned sector_bytes = 32;
using ByteMask = std::bitset<line_bytes>;

// The bytes from `address` on, as far as they are in its line.
ByteMask bytes_at(uint64_t address, unsigned count);

struct Packet {
    std::vector<void *> replies; // what pop() returns for it; none for a write-back
    adamem_op op;
    uint64_t address; // virtual
    ByteMask bytes;
    uint64_t pc;
    uint64_t instruction;       // names one execution by one warp
    ByteMask instruction_bytes; // all that it touches in this line; none if it is unknown
};

class MemorySide
{
  public:
    MemorySide(Config config, unsigned sms);

    // Asking also says that this SM has more to send.
    bool has_room(unsigned sm);
    void push(unsigned sm, Packet packet);
    // Moves on by one cycle of the SM's clock.
    void tick();
    // The SM's oldest reply, or null.
    void *pop(unsigned sm);
    // Requests that are not yet answered, and replies that are not yet popped.
    uint64_t outstanding() const
    {
        return outstanding_;
    }
    Model &model()
    {
        return model_;
    }

  private:
    struct Request {
        Packet joined;
        uint64_t first_cycle;
    };

    struct Port {
        std::vector<Request> open;
        std::deque<adamem_access> queue; // what the model has had no room for
        std::deque<void *> replies;
        uint64_t last_offer_cycle = 0;
    };

    void close(unsigned sm, size_t index);
    void send_queued(Port &port);

    double sm_clock_mhz_;
    Model model_;
    std::vector<Port> ports_;
    std::unordered_map<uint64_t, std::vector<void *>> replies_by_tag_;
    uint64_t next_tag_ = 0;
    uint64_t cycle_ = 0;
    uint64_t outstanding_ = 0;
};

} // namespace adm

#endif
