// The sources of one manager: putting them in place, and asking what they found.
#pragma once

#include <memory>

#include "config/configuration.hpp"
#include "core/recording.hpp"

namespace sonde::session {

class Sources {
 public:
  /// Connects what the reports need and is not yet there. Returns what can be had of their needs.
  model::Needs connect(const config::Configuration& configuration);

  [[nodiscard]] std::string gpu_problem() const { return gpu_ ? gpu_->problem() : ""; }

  void listen(bool on);
  std::optional<core::GpuFindings> collect_gpu(core::Moment moment);
  core::SampleFindings collect_samples();

  /// Those of `needs` that measured nothing, and why. CUDA tells that in its findings.
  static std::map<model::Needs, std::string> unmeasured(model::Needs needs);

 private:
  std::unique_ptr<core::GpuListener> gpu_;
  std::unique_ptr<core::SampleListener> sampler_;
  core::Sampling sampling_;
};

}  // namespace sonde::session
