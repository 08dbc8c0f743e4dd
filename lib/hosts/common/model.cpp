#include "model.hpp"

#include <cerrno>
#include <cinttypes>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace adm
{

namespace
{

std::string trimmed(const std::string &text)
{
    const char *spaces = " \t\r\n";
    size_t first = text.find_first_not_of(spaces);
    return first == text.npos ? "" : text.substr(first, text.find_last_not_of(spaces) + 1 - first);
}

void warn(void * /*context*/, const char * /*kind*/, const char *message)
{
    std::fprintf(stderr, "adamem: warning: %s\n", message);
}

} // namespace

void fail(const std::string &message)
{
    std::fprintf(stderr, "adamem: %s\n", message.c_str());
    std::exit(1);
}

std::string environment(const char *name, const std::string &fallback)
{
    const char *value = std::getenv(name);
    return value && *value ? value : fallback;
}

Config::Config(const std::string &preset_or_path)
{
    adamem_config *config = nullptr;
    call(adamem_config_load, preset_or_path.c_str(), &config);
    config_.reset(config);
}

void Config::set(const std::string &settings)
{
    std::istringstream stream(settings);
    for (std::string setting; std::getline(stream, setting, ';');) {
        size_t equals = setting.find('=');
        if (equals != setting.npos) {
            call(adamem_config_set, config_.get(), trimmed(setting.substr(0, equals)).c_str(),
                 trimmed(setting.substr(equals + 1)).c_str());
        } else if (!trimmed(setting).empty()) {
            fail("the setting '" + trimmed(setting) + "' is not of the form KEY=VALUE");
        }
    }
}

double Config::number(const char *key) const
{
    double value = 0;
    if (adamem_config_number(config_.get(), key, &value) != ADAMEM_OK) {
        fail(std::string("the library has no key ") + key);
    }
    return value;
}

Model::Model(Config config) : config_(std::move(config))
{
    adamem_gpu *gpu = nullptr;
    call(adamem_config_validate, config_.get(), warn, nullptr);
    call(adamem_gpu_create, config_.get(), &gpu);
    gpu_.reset(gpu);
    reset_statistics();
}

bool Model::send(const adamem_access &access)
{
    return call(adamem_gpu_send, gpu(), &access) == ADAMEM_OK;
}

void Model::advance(uint64_t time_ps)
{
    if (adamem_gpu_advance(gpu(), time_ps) != ADAMEM_OK) {
        fail("cannot advance to " + std::to_string(time_ps) + " ps");
    }
}

void Model::reset()
{
    call(adamem_gpu_reset, gpu());
    reset_statistics();
}

void Model::reset_statistics()
{
    report_.reset();
    adamem_gpu_reset_counters(gpu());
    start_ps_ = adamem_gpu_now_ps(gpu());
    adamem_report *report = nullptr;
    call(adamem_report_create, config_.get(), gpu(), nullptr, &report);
    report_.reset(report);
}

void Model::end_phase(const std::string &name)
{
    call(adamem_report_add_sent, report_.get(), name.c_str());
}

void Model::write_report(const std::string &path)
{
    const char *json = adamem_report_json(report_.get());
    std::ofstream file;
    if (json) {
        file.open(path);
        file << json << std::endl;
    }
    if (!json || !file) {
        warn(nullptr, "", ("cannot write " + path + ": " + std::strerror(errno)).c_str());
    }
}

void Model::print_statistics(std::FILE *out) const
{
    double time_ns = static_cast<double>(adamem_gpu_now_ps(gpu()) - start_ps_) / 1000;
    auto bytes = static_cast<double>(adamem_gpu_counter(gpu(), "dram.read_bytes") +
                                     adamem_gpu_counter(gpu(), "dram.write_bytes"));
    std::fprintf(out, "adamem_config = %s\n", adamem_config_name(config_.get()));
    std::fprintf(out, "adamem_time_ns = %.1f\n", time_ns);
    std::fprintf(out, "adamem_dram_gb_per_s = %.1f\n", time_ns > 0 ? bytes / time_ns : 0);
    for (size_t i = 0; i < adamem_counter_count(); i++) {
        const char *name = adamem_counter_info_at(i)->name;
        if (uint64_t count = adamem_gpu_counter(gpu(), name)) {
            std::fprintf(out, "adamem_%s = %" PRIu64 "\n", name, count);
        }
    }
    std::fflush(out);
}

} // namespace adm
