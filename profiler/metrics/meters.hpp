// A meter is a metric that measures itself, by reading a total that only rises. Each other file in
// this folder defines one, as a function with the file's name, and needs no line anywhere else.
#pragma once

#include <chrono>
#include <span>

#include "model/metric.hpp"

namespace sonde::metrics {

struct Meter {
  model::Metric metric;
  model::Source source;     ///< its name and failure, and any source that it needs
  std::string_view option;  ///< that asks for it
  std::string_view help;
  /// Between readings. What the total has gained is shared among the regions that the main thread
  /// was in, which is looked at every 5 ms.
  std::chrono::milliseconds period;
  /// Gets the PCI bus ids of the GPUs that the program has used. Throws std::runtime_error with the
  /// reason if it cannot be read.
  double (*read)(std::span<const std::string> gpus);
};

/// In the order of their bits in model::Features, which follow those of the table of sources.
std::span<const Meter> meters();

/// The rows of the table of sources, and the sources of meters, whose bits are set.
std::vector<const model::Source*> sources_in(model::Features features);

/// The bit of such a source; 0 if there is none of this name.
model::Features feature_of(std::string_view name);

/// The built-in metrics, and those of the meters and the built-in figures.
const model::Metrics& known_metrics();

}  // namespace sonde::metrics
