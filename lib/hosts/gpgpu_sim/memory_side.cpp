#include "memory_side.hpp"

namespace adm
{

namespace
{

// GPGPU-Sim's L1 banks drift apart under load, by up to their latency times their number.
constexpr uint64_t max_open_cycles = 256;
// An L1 with a miss to send offers it in every cycle.
constexpr uint64_t silent_cycles = 2;

Config checked(Config config, unsigned sms)
{
    if (config.number("memory.line_bytes") != line_bytes) {
        fail("GPGPU-Sim needs memory.line_bytes=" + std::to_string(line_bytes));
    }
    if (sms > config.number("sm.count")) {
        fail("the host has " + std::to_string(sms) + " clusters, which is more than sm.count; " +
             "lower -gpgpu_n_clusters, or set ADAMEM_SET=sm.count=" + std::to_string(sms));
    }
    return config;
}

} // namespace

ByteMask bytes_at(uint64_t address, unsigned count)
{
    return ~(~ByteMask() << count) << address % line_bytes;
}

MemorySide::MemorySide(Config config, unsigned sms)
    : sm_clock_mhz_(config.number("sm.clock_mhz")), model_(checked(std::move(config), sms)),
      ports_(sms)
{
}

bool MemorySide::has_room(unsigned sm)
{
    ports_[sm].last_offer_cycle = cycle_;
    return ports_[sm].queue.empty();
}

void MemorySide::push(unsigned sm, Packet packet)
{
    std::vector<Request> &open = ports_[sm].open;
    size_t index = 0;
    for (; index < open.size(); index++) {
        const Packet &other = open[index].joined;
        // Atomics on one word come in separate packets, and L2 must perform each.
        if (other.instruction == packet.instruction && other.op == packet.op &&
            other.address / line_bytes == packet.address / line_bytes &&
            (other.bytes & packet.bytes).none()) {
            break;
        }
    }
    if (index == open.size()) {
        open.push_back({std::move(packet), cycle_});
        outstanding_++;
    } else {
        Packet &first = open[index].joined;
        first.bytes |= packet.bytes;
        first.replies.insert(first.replies.end(), packet.replies.begin(), packet.replies.end());
    }
    if ((open[index].joined.instruction_bytes & ~open[index].joined.bytes).none()) {
        close(sm, index);
    }
}

void MemorySide::close(unsigned sm, size_t index)
{
    Port &port = ports_[sm];
    Request &request = port.open[index];
    const ByteMask &bytes = request.joined.bytes;
    adamem_access access{};
    access.size = sizeof access;
    access.entry = ADAMEM_ENTRY_CROSSBAR;
    access.sm = sm;
    access.op = request.joined.op;
    access.site = request.joined.pc;
    access.byte_mask[0] = (bytes & ByteMask(UINT64_MAX)).to_ullong();
    access.byte_mask[1] = (bytes >> 64).to_ullong();
    access.tag = next_tag_++;
    call(adamem_gpu_translate, model_.gpu(), request.joined.address / line_bytes * line_bytes,
         &access.address);
    replies_by_tag_[access.tag] = std::move(request.joined.replies);
    port.open.erase(port.open.begin() + static_cast<ptrdiff_t>(index));
    port.queue.push_back(access);
    send_queued(port);
}

void MemorySide::send_queued(Port &port)
{
    while (!port.queue.empty() && model_.send(port.queue.front())) {
        port.queue.pop_front();
    }
}

void MemorySide::tick()
{
    cycle_++;
    model_.advance(static_cast<uint64_t>(static_cast<double>(cycle_) * 1e6 / sm_clock_mhz_));
    adamem_response response{};
    response.size = sizeof response;
    while (adamem_gpu_pop(model_.gpu(), ADAMEM_ANY_SM, &response)) {
        auto answered = replies_by_tag_.extract(response.tag);
        for (void *reply : answered.mapped()) {
            ports_[response.sm].replies.push_back(reply);
            outstanding_++;
        }
        outstanding_--;
        send_queued(ports_[response.sm]);
    }
    for (unsigned sm = 0; sm < ports_.size(); sm++) {
        Port &port = ports_[sm];
        while (!port.open.empty() && (cycle_ - port.last_offer_cycle >= silent_cycles ||
                                      cycle_ - port.open[0].first_cycle >= max_open_cycles)) {
            close(sm, 0);
        }
    }
}

void *MemorySide::pop(unsigned sm)
{
    if (ports_[sm].replies.empty()) {
        return nullptr;
    }
    void *reply = ports_[sm].replies.front();
    ports_[sm].replies.pop_front();
    outstanding_--;
    return reply;
}

} // namespace adm
