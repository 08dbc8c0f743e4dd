// Drives AdamemTarget with four blocking threads or, given the argument "non-blocking", with a
// stream of requests that fills its queue. The log holds SystemC's times, not the model's.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include "adamem_tlm.hpp"
#include "log.h"

#include <string>
#include <tlm_utils/simple_initiator_socket.h>
#include <vector>

namespace
{

constexpr size_t transactions = 2000;
constexpr size_t blocking_threads = 4;
constexpr unsigned transaction_bytes = 64;

uint64_t now_ps()
{
    return sc_core::sc_time_stamp().value();
}

class Initiator : public sc_core::sc_module
{
  public:
    tlm_utils::simple_initiator_socket<Initiator> socket{"socket"};
    std::vector<record> records;
    size_t succeeded = 0;
    size_t held_back = 0;
    bool saw_error = false;

    Initiator(const sc_core::sc_module_name &name, bool blocks)
        : sc_module(name), payloads_(transactions)
    {
        socket.register_nb_transport_bw(this, &Initiator::nb_transport_bw);
        for (size_t i = 0; i < (blocks ? blocking_threads : 1); i++) {
            sc_core::sc_spawn([this, blocks] { blocks ? run_blocking() : run_non_blocking(); });
        }
        sc_core::sc_spawn([this] { cross_a_line(); });
    }

  private:
    size_t prepare()
    {
        size_t number = records.size();
        record entry{};
        entry.timed = true;
        entry.sent_ps = now_ps();
        entry.access.entry = ADAMEM_ENTRY_CROSSBAR;
        entry.access.op = number % 3 == 2 ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
        entry.access.address = number * 29 % 1500 * transaction_bytes;
        entry.access.bytes = transaction_bytes;
        records.push_back(entry);

        tlm::tlm_generic_payload &payload = payloads_[number];
        payload.set_command(entry.access.op == ADAMEM_OP_STORE ? tlm::TLM_WRITE_COMMAND
                                                               : tlm::TLM_READ_COMMAND);
        payload.set_address(entry.access.address);
        payload.set_data_length(transaction_bytes);
        return number;
    }

    void finish(size_t number)
    {
        records[number].answered_ps = now_ps();
        succeeded += payloads_[number].is_response_ok();
    }

    void run_blocking()
    {
        while (records.size() < transactions) {
            size_t number = prepare();
            sc_core::sc_time delay;
            socket->b_transport(payloads_[number], delay);
            finish(number);
        }
    }

    void run_non_blocking()
    {
        while (records.size() < transactions) {
            size_t number = prepare();
            tlm::tlm_phase phase = tlm::BEGIN_REQ;
            sc_core::sc_time delay(100, sc_core::SC_PS);
            socket->nb_transport_fw(payloads_[number], phase, delay);
            wait(request_ended_);
            held_back += now_ps() > records[number].sent_ps + delay.value();
            records[number].sent_ps = now_ps();
        }
    }

    tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload &payload, tlm::tlm_phase &phase,
                                       sc_core::sc_time & /*delay*/)
    {
        size_t number = &payload - payloads_.data();
        if (phase == tlm::END_REQ) {
            request_ended_.notify();
            return tlm::TLM_ACCEPTED;
        }
        finish(number);
        if (number % 2 == 0) {
            return tlm::TLM_COMPLETED;
        }
        // The other way to end a response: a call of its own, later.
        sc_core::sc_spawn([this, &payload] {
            tlm::tlm_phase end = tlm::END_RESP;
            sc_core::sc_time delay;
            socket->nb_transport_fw(payload, end, delay);
        });
        return tlm::TLM_ACCEPTED;
    }

    void cross_a_line()
    {
        tlm::tlm_generic_payload payload;
        sc_core::sc_time delay;
        payload.set_read();
        payload.set_address(100);
        payload.set_data_length(transaction_bytes);
        socket->b_transport(payload, delay);
        saw_error = payload.get_response_status() == tlm::TLM_ADDRESS_ERROR_RESPONSE;
    }

    std::vector<tlm::tlm_generic_payload> payloads_;
    sc_core::sc_event request_ended_;
};

} // namespace

int sc_main(int argc, char **argv)
{
    bool blocks = argc < 2 || std::string(argv[1]) != "non-blocking";
    adamem_gpu *gpu = create_gpu();
    if (!gpu) {
        return 1;
    }
    Initiator initiator("initiator", blocks);
    AdamemTarget target("target", gpu, ADAMEM_ENTRY_CROSSBAR);
    initiator.socket.bind(target.socket);
    sc_core::sc_start();
    print_records(initiator.records.data(), initiator.records.size());
    adamem_gpu_destroy(gpu);
    bool was_exercised = initiator.saw_error && (blocks || initiator.held_back > 0);
    return initiator.succeeded == transactions && was_exercised ? 0 : 1;
}
