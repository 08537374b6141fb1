// Joins a configuration, a recording and the writers. sonde.h describes each call.
#pragma once

#include <sonde/sonde.h>

#include <memory>

#include "config/configuration.hpp"
#include "core/recording.hpp"
#include "session/destination.hpp"

namespace sonde::session {

/// Not thread-safe: the C API serialises the calls.
class Manager {
 public:
  sonde_status add(std::string_view text);
  sonde_status set_default(const std::string& recipe, const std::string& option,
                           const std::string& value);
  [[nodiscard]] const std::string& message() const { return message_; }
  [[nodiscard]] bool wants_gpu() const { return gpu_ != nullptr; }

  void start();
  void stop(bool at_exit = false);
  void flush();

  /// Stops, and flushes unless there has been no start since the last flush.
  void finish(bool at_exit);

 private:
  sonde_status answer(sonde_status status, std::string message);
  sonde_status connect_sources();

  config::Configuration configuration_;
  std::vector<Destination> destinations_;  ///< one for each report
  core::Recording recording_;
  std::unique_ptr<core::GpuListener> gpu_;
  std::string message_;
  bool wants_start_ = false;  ///< between start() and stop(), even with no report to measure for
  bool is_running_ = false;
  bool is_flush_due_ = false;
  bool warned_of_unused_ = false;
};

}  // namespace sonde::session
