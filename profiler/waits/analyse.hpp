// From the events of a job to its waits, its critical path and predictions. docs/waits.md has the
// method.
#pragma once

#include "model/events.hpp"
#include "model/ranks.hpp"
#include "model/waits.hpp"

namespace sonde::waits {

/// The events of a window, for a process that holds all ranks and is no program's guest.
constexpr std::size_t whole_job_window = 4'000'000;

struct Request {
  bool predicts = false;   ///< the gains of fixes; otherwise the time with an ideal network
  double least_share = 0;  ///< of the run, for a fix
  double clock_ns = 0;     ///< what a reading of the clock took
  bool keeps_stretches = false;
  std::size_t window_events = 400'000;    ///< of one process
  std::vector<model::Remedy> remedies{};  ///< to predict too, the most promising first

  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f] = self;
    return std::tie(a, b, c, d, e, f);
  }
};

/// Each of `ranks` calls this with its own events, and gets the result for the whole job. The first
/// request counts, with the remedies of any. If one rank fails, all throw std::runtime_error.
model::Waits analyse(model::Ranks& ranks, model::Events& events,
                     const std::optional<Request>& request);

struct Change {
  enum class Kind : std::uint8_t { speed_up, balance, remove, ideal_network };

  Kind kind = Kind::ideal_network;
  std::string name{};
  double factor = 1;
};

struct Prediction {
  model::Waits measured;
  model::Waits replayed;
};

/// For a process that has the events of all ranks. Throws std::invalid_argument for a name that
/// they do not have.
Prediction what_if(model::Events& events, std::span<const Change> changes,
                   std::size_t window_events = whole_job_window);

}  // namespace sonde::waits
