// The sources of one manager: putting them in place, and asking what they found.
#pragma once

#include <memory>

#include "config/configuration.hpp"
#include "core/collector.hpp"

namespace sonde::session {

class Sources {
 public:
  /// Connects what the reports need and is not yet there. Returns what can be had of their needs.
  model::Features connect(const config::Configuration& configuration);

  [[nodiscard]] std::string gpu_problem() const;

  // These go to each collector.
  void start();
  void stop();
  void catch_up(core::Moment moment);
  /// Also says which of the `required` sources measured nothing, and why.
  void collect(core::ProfileBuilder& builder, core::Moment moment, model::Features required);

 private:
  std::map<std::string_view, std::unique_ptr<core::Collector>> collectors_;  ///< by source
  core::Request request_;
};

}  // namespace sonde::session
