// A SystemC TLM-2.0 target over libadamem, for the base protocol, blocking and non-blocking.
// It gives timing only: data and byte enables are left alone, and there is no DMI or debug access.
#ifndef ADAMEM_TLM_HPP
#define ADAMEM_TLM_HPP

#include <adamem/adamem.h>

#include <deque>
#include <systemc>
#include <tlm>
#include <tlm_utils/peq_with_cb_and_phase.h>
#include <tlm_utils/simple_target_socket.h>
#include <unordered_map>

class AdamemTarget : public sc_core::sc_module
{
  public:
    tlm_utils::simple_target_socket<AdamemTarget> socket{"socket"};

    SC_HAS_PROCESS(AdamemTarget);

    // Borrows `gpu`, which nothing else may send to while the simulation runs.
    AdamemTarget(const sc_core::sc_module_name &name, adamem_gpu *gpu, adamem_entry entry,
                 uint32_t sm = 0)
        : sc_module(name), gpu_(gpu), entry_(entry), sm_(sm)
    {
        if (sc_core::sc_get_time_resolution() != sc_core::sc_time(1, sc_core::SC_PS)) {
            SC_REPORT_ERROR("adamem", "the time resolution must be SystemC's default of 1 ps");
        }
        socket.register_b_transport(this, &AdamemTarget::b_transport);
        socket.register_nb_transport_fw(this, &AdamemTarget::nb_transport_fw);
        SC_METHOD(step);
        sensitive << wake_;
        dont_initialize();
    }

  private:
    using Payload = tlm::tlm_generic_payload;

    struct Transaction {
        Payload *payload;
        sc_core::sc_event *done; // for a blocking call; otherwise null
    };

    void b_transport(Payload &payload, sc_core::sc_time &delay)
    {
        if (delay != sc_core::SC_ZERO_TIME) {
            wait(delay);
            delay = sc_core::SC_ZERO_TIME;
        }
        sc_core::sc_event done;
        unsent_.push_back({&payload, &done});
        wake_.notify(sc_core::SC_ZERO_TIME);
        wait(done);
    }

    tlm::tlm_sync_enum nb_transport_fw(Payload &payload, tlm::tlm_phase &phase,
                                       sc_core::sc_time &delay)
    {
        if (phase == tlm::BEGIN_REQ && payload.has_mm()) {
            payload.acquire();
        }
        phases_.notify(payload, phase, delay);
        return tlm::TLM_ACCEPTED;
    }

    void on_phase(Payload &payload, const tlm::tlm_phase &phase)
    {
        if (phase == tlm::BEGIN_REQ) {
            unsent_.push_back({&payload, nullptr});
        } else if (phase == tlm::END_RESP) {
            end_response();
        }
        wake_.notify(sc_core::SC_ZERO_TIME);
    }

    // The model costs nothing between its events, so this runs only at those.
    void step()
    {
        adamem_gpu_advance(gpu_, sc_core::sc_time_stamp().value());
        do {
            respond();
        } while (send());
        uint64_t next_ps = adamem_gpu_next_event_ps(gpu_);
        if (next_ps != ADAMEM_NEVER) {
            wake_.notify(sc_core::sc_time::from_value(next_ps) - sc_core::sc_time_stamp());
        }
    }

    // Passes on the oldest transaction, unless the model is busy. END_REQ is the back-pressure.
    bool send()
    {
        if (unsent_.empty()) {
            return false;
        }
        Transaction transaction = unsent_.front();
        Payload &payload = *transaction.payload;
        adamem_access access{};
        access.size = sizeof access;
        access.entry = entry_;
        access.sm = sm_;
        access.op = payload.is_write() ? ADAMEM_OP_STORE : ADAMEM_OP_LOAD;
        access.address = payload.get_address();
        access.bytes = payload.get_data_length();
        access.tag = next_tag_;
        bool is_ignored = payload.get_command() == tlm::TLM_IGNORE_COMMAND;
        adamem_status status = is_ignored ? ADAMEM_END : adamem_gpu_send(gpu_, &access, nullptr);
        if (status == ADAMEM_BUSY) {
            return false;
        }
        unsent_.pop_front();
        bool failed = status != ADAMEM_OK && !is_ignored;
        payload.set_response_status(failed ? tlm::TLM_ADDRESS_ERROR_RESPONSE
                                           : tlm::TLM_OK_RESPONSE);
        if (status == ADAMEM_OK) {
            in_flight_[next_tag_++] = transaction;
        } else {
            finished_.push_back(transaction);
        }
        if (!transaction.done) {
            tlm::tlm_phase phase = tlm::END_REQ;
            sc_core::sc_time delay;
            socket->nb_transport_bw(payload, phase, delay);
        }
        return true;
    }

    // One response at a time, as the base protocol demands. The rest hold their room in the model.
    void respond()
    {
        adamem_response response{};
        response.size = sizeof response;
        while (!responding_) {
            if (finished_.empty()) {
                if (!adamem_gpu_pop(gpu_, sm_, &response)) {
                    return;
                }
                finished_.push_back(in_flight_.extract(response.tag).mapped());
            }
            Transaction transaction = finished_.front();
            finished_.pop_front();
            if (transaction.done) {
                transaction.done->notify();
            } else {
                begin_response(*transaction.payload);
            }
        }
    }

    void begin_response(Payload &payload)
    {
        tlm::tlm_phase phase = tlm::BEGIN_RESP;
        sc_core::sc_time delay;
        responding_ = &payload;
        if (socket->nb_transport_bw(payload, phase, delay) == tlm::TLM_ACCEPTED) {
            return;
        }
        if (delay == sc_core::SC_ZERO_TIME) {
            end_response();
        } else {
            phases_.notify(payload, tlm::END_RESP, delay);
        }
    }

    void end_response()
    {
        if (responding_->has_mm()) {
            responding_->release();
        }
        responding_ = nullptr;
    }

    adamem_gpu *gpu_;
    adamem_entry entry_;
    uint32_t sm_;
    sc_core::sc_event wake_;
    tlm_utils::peq_with_cb_and_phase<AdamemTarget> phases_{this, &AdamemTarget::on_phase};
    std::deque<Transaction> unsent_;
    std::unordered_map<uint64_t, Transaction> in_flight_;
    std::deque<Transaction> finished_;
    Payload *responding_ = nullptr;
    uint64_t next_tag_ = 0;
};

#endif
