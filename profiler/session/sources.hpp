// Sonde's other libraries, which lie beside libsonde and are loaded when a report needs them, and
// the sources in them.
#pragma once

#include "config/configuration.hpp"
#include "core/collector.hpp"

namespace sonde::session {

/// The full path of a library, such as "cuda". The first call must be before the program changes
/// directory.
std::filesystem::path library_path(std::string_view name);

/// Loads a library for good. Throws std::runtime_error with the reason if it or the symbol is
/// missing.
void* load_symbol(std::string_view name, const char* symbol);

template <class Function>
Function* load(std::string_view name, const char* symbol) {
  return reinterpret_cast<Function*>(load_symbol(name, symbol));
}

/// Null if this build has the source.
const char* why_unbuilt(std::string_view source);

/// Whether an environment variable holds the library's path.
bool names_library(const char* variable, std::string_view name);

/// Never null: a collector knows its problem. Under `sonde run` the GPU's source is loaded only
/// once the driver starts or CUPTI is there, so that most processes never load CUPTI, and PyTorch
/// can load its own first.
std::unique_ptr<core::Collector> open_collector(const model::Source& source);

/// Any thread may call this.
void gpu_driver_starts();

/// The sources of one manager: putting them in place, and asking what they found.
class Sources {
 public:
  /// Connects what the reports need and is not yet there. Returns what can be had of their needs.
  model::Features connect(const config::Configuration& configuration);

  [[nodiscard]] std::string gpu_problem() const {
    const auto gpu = collectors_.find(model::gpu_source);
    return gpu != collectors_.end() ? gpu->second->problem() : "";
  }

  // These go to each collector.
  void start() {
    for (const auto& [name, collector] : collectors_) collector->start(request_);
  }
  void stop() {
    for (const auto& [name, collector] : collectors_) collector->stop();
  }
  void catch_up(core::Moment moment) {
    for (const auto& [name, collector] : collectors_) collector->catch_up(moment);
  }
  /// Also says which of the `required` sources measured nothing, and why.
  void collect(core::ProfileBuilder& builder, core::Moment moment, model::Features required);
  /// After collect().
  core::TimedSamples timed_samples() {
    const auto sampler = collectors_.find("samples");
    return sampler != collectors_.end() ? sampler->second->timed_samples() : core::TimedSamples{};
  }

 private:
  std::map<std::string_view, std::unique_ptr<core::Collector>> collectors_;  ///< by source
  core::Request request_;
};

}  // namespace sonde::session
