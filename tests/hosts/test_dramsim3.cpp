// The drop-in for DRAMsim3, driven as gem5 and DRAMsim3's own driver do.
#include <adamem/adamem.h>
#include <dramsim3.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <random>
#include <vector>

extern "C" {
#include "harness.h"
}

namespace
{

using Addresses = std::vector<uint64_t>;

struct Host {
    Addresses reads, writes;
    uint64_t ticks = 0;
    dramsim3::MemorySystem memory;

    explicit Host(const char *config = "rtx4090")
        : memory(
              config, "", [this](uint64_t address) { reads.push_back(address); },
              [this](uint64_t address) { writes.push_back(address); })
    {
    }

    // gem5's rule: it admits by its own count, and then insists. Returns the nanoseconds taken.
    double run(const Addresses &addresses, size_t store_one_in = SIZE_MAX)
    {
        reads.clear();
        writes.clear();
        uint64_t start = ticks;
        auto places = static_cast<size_t>(memory.GetQueueSize());
        bool all_accepted = true;
        for (size_t sent = 0; reads.size() + writes.size() < addresses.size(); ticks++) {
            for (; sent < addresses.size() && sent - reads.size() - writes.size() < places;
                 sent++) {
                bool is_write = (sent + 1) % store_one_in == 0;
                all_accepted &= memory.WillAcceptTransaction(addresses[sent], is_write) &&
                                memory.AddTransaction(addresses[sent], is_write);
            }
            memory.ClockTick();
        }
        ck_assert(all_accepted);
        return static_cast<double>(ticks - start) * memory.GetTCK();
    }
};

Addresses strided(size_t count, uint64_t stride)
{
    Addresses addresses(count);
    for (size_t i = 0; i < count; i++) {
        addresses[i] = i * stride;
    }
    return addresses;
}

Addresses sorted(Addresses addresses)
{
    std::sort(addresses.begin(), addresses.end());
    return addresses;
}

const char *const burst_sizes[] = {"32", "64", "128"};

START_TEST(a_stream_gets_over_850_gb_per_s)
{
    setenv("ADAMEM_BURST_BYTES", burst_sizes[_i], 1);
    Host host;
    uint64_t burst_bytes = host.memory.GetBusBits() * host.memory.GetBurstLength() / 8;
    ck_assert_uint_eq(burst_bytes, 32 << _i);
    const uint64_t bytes = 8 << 20;
    double gb_per_s = bytes / host.run(strided(bytes / burst_bytes, burst_bytes));
    ck_assert_double_gt(gb_per_s, 850);
    ck_assert_double_lt(gb_per_s, 1008);
}
END_TEST

const char *const entries[] = {"dram", "l2"};

START_TEST(any_address_comes_back_as_it_was_given)
{
    setenv("ADAMEM_ENTRY", entries[_i], 1);
    Addresses addresses{UINT64_MAX, 0, 0, 63, 63, UINT64_MAX - 64};
    std::generate_n(std::back_inserter(addresses), 2994, std::mt19937_64());
    Host host;
    host.run(addresses, 3);
    Addresses reads, writes;
    for (size_t i = 0; i < addresses.size(); i++) {
        (i % 3 == 2 ? writes : reads).push_back(addresses[i]);
    }
    ck_assert(sorted(host.reads) == sorted(reads));
    ck_assert(sorted(host.writes) == sorted(writes));
}
END_TEST

START_TEST(one_channel_takes_the_whole_queue_and_no_more)
{
    setenv("ADAMEM_SET", " host.dram_entries = 2 ;host.entries=2;", 1);
    setenv("ADAMEM_ENTRY", entries[_i], 1);
    Host host;
    ck_assert_int_eq(host.memory.GetQueueSize(), _i == 0 ? 24 * 2 : 128 * 2);
    host.run(Addresses(1000, 0x1000), 5);
    for (int i = 0; i < host.memory.GetQueueSize(); i++) {
        ck_assert(host.memory.AddTransaction(0x1000, false));
    }
    ck_assert(!host.memory.WillAcceptTransaction(0, false));
    ck_assert(!host.memory.AddTransaction(0, false));
}
END_TEST

START_TEST(a_read_ends_in_the_tick_of_the_c_interface)
{
    adamem_config *config = nullptr;
    adamem_gpu *gpu = nullptr;
    ck_assert(!adamem_config_create("l40", &config, nullptr));
    ck_assert(!adamem_gpu_create(config, &gpu, nullptr));
    adamem_access access{};
    access.size = sizeof access;
    access.entry = ADAMEM_ENTRY_DRAM;
    access.address = 0x12340;
    access.bytes = 64;
    adamem_response response{};
    response.size = sizeof response;
    ck_assert(!adamem_gpu_send(gpu, &access, nullptr) && !adamem_gpu_advance(gpu, 1000000));
    ck_assert(adamem_gpu_pop(gpu, ADAMEM_ANY_SM, &response));
    adamem_gpu_destroy(gpu);
    adamem_config_destroy(config);

    setenv("ADAMEM_TCK_NS", "0.01", 1);
    setenv("ADAMEM_CONFIG", "l40", 1);
    Host host("configs/DDR4_8Gb_x8_2400.ini");
    host.run({0x12345});
    ck_assert_uint_eq(host.ticks, (response.time_ps + 9) / 10);
}
END_TEST

START_TEST(with_l2_in_front_a_second_pass_hits)
{
    setenv("ADAMEM_ENTRY", "l2", 1);
    Host host;
    Addresses addresses = strided(50000, 64);
    double cold_ns = host.run(addresses);
    ck_assert_double_lt(host.run(addresses), cold_ns / 2);
}
END_TEST

START_TEST(the_object_holds_nothing_and_callbacks_may_add)
{
    // Hosts give it one byte, or the two pointers of DRAMsim3's internal header.
    alignas(16) unsigned char room[16];
    std::fill_n(room, sizeof room, 0xa5);
    auto *memory = new (room) dramsim3::MemorySystem("", "", nullptr, nullptr);
    std::fill_n(room, sizeof room, 0x5a);
    Host other;
    uint64_t hops = 0;
    memory->RegisterCallbacks([&](uint64_t) { memory->AddTransaction(++hops << 12, false); },
                              nullptr);
    memory->AddTransaction(0, false);
    memory->AddTransaction(64, true);
    for (int tick = 0; tick * other.memory.GetTCK() < 4000; tick++) {
        memory->ClockTick();
        other.memory.ClockTick();
    }
    memory->~MemorySystem();
    ck_assert_uint_gt(hops, 20);
    ck_assert(other.reads.empty() && other.writes.empty());
    ck_assert_int_eq(std::count(room + 1, room + sizeof room, 0x5a), sizeof room - 1);
}
END_TEST

const char *const mistakes[][2] = {
    {"ADAMEM_SET", "l2.wayz=1"},   {"ADAMEM_SET", "l2.ways"},      {"ADAMEM_ENTRY", "l1"},
    {"ADAMEM_BURST_BYTES", "48"},  {"ADAMEM_BURST_BYTES", "256"},  {"ADAMEM_TCK_NS", "0"},
    {"ADAMEM_TCK_NS", "1 second"}, {"ADAMEM_CONFIG", "gone.yaml"},
};

START_TEST(a_bad_setting_ends_the_program)
{
    setenv(mistakes[_i][0], mistakes[_i][1], 1);
    Host host("");
}
END_TEST

} // namespace

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_stream_gets_over_850_gb_per_s, 0, std::size(burst_sizes));
    tcase_add_loop_test(tests, any_address_comes_back_as_it_was_given, 0, std::size(entries));
    tcase_add_loop_test(tests, one_channel_takes_the_whole_queue_and_no_more, 0,
                        std::size(entries));
    tcase_add_test(tests, a_read_ends_in_the_tick_of_the_c_interface);
    tcase_add_test(tests, with_l2_in_front_a_second_pass_hits);
    tcase_add_test(tests, the_object_holds_nothing_and_callbacks_may_add);
    tcase_add_loop_exit_test(tests, a_bad_setting_ends_the_program, 1, 0, std::size(mistakes));
}
