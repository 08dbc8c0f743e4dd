// What the C++ adapters share: a GPU made from settings in text, and its report.
#ifndef ADM_HOSTS_MODEL_HPP
#define ADM_HOSTS_MODEL_HPP

#include <adamem/config.h>
#include <adamem/report.h>

#include <cstdio>
#include <memory>
#include <string>

namespace adm
{

// These hosts have no way to hear of an error, so it is printed and the program exits with 1.
[[noreturn]] void fail(const std::string &message);

// Calls a function of the library that ends in an error argument. Only ADAMEM_BUSY is no failure.
template <typename Function, typename... Arguments>
adamem_status call(Function function, Arguments... arguments)
{
    adamem_error error;
    adamem_status status = function(arguments..., &error);
    if (status != ADAMEM_OK && status != ADAMEM_BUSY) {
        fail(error.message);
    }
    return status;
}

// An environment variable, or `fallback` where it is unset or empty.
std::string environment(const char *name, const std::string &fallback = "");

template <typename T> using Owned = std::unique_ptr<T, void (*)(T *)>;

class Config
{
  public:
    explicit Config(const std::string &preset_or_path);
    // Overrides keys, as in "l2.ways=8; dram.latency_ns=80".
    void set(const std::string &settings);
    double number(const char *key) const;
    const adamem_config *get() const
    {
        return config_.get();
    }

  private:
    Owned<adamem_config> config_{nullptr, adamem_config_destroy};
};

class Model
{
  public:
    explicit Model(Config config);
    adamem_gpu *gpu() const
    {
        return gpu_.get();
    }

    // False while the entry is full.
    bool send(const adamem_access &access);
    void advance(uint64_t time_ps);

    // Empties the caches, drops what is in flight, and returns to time 0.
    void reset();
    // Starts the counters and the report afresh.
    void reset_statistics();
    // Adds what happened since the last call to the report, as one kernel.
    void end_phase(const std::string &name);
    void write_report(const std::string &path);
    // Prints "adamem_NAME = VALUE" for the DRAM bandwidth and for each counter that is not 0.
    void print_statistics(std::FILE *out) const;

  private:
    Config config_;
    Owned<adamem_gpu> gpu_{nullptr, adamem_gpu_destroy};
    Owned<adamem_report> report_{nullptr, adamem_report_destroy};
    uint64_t start_ps_ = 0;
};

} // namespace adm

#endif
