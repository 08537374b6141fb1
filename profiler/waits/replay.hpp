// The forward pass: when each step would end if things took other times. Several variants of the
// run go through it side by side, each in a *lane*, since its speed is that of its messages.
#pragma once

#include "waits/graph.hpp"
#include "waits/mail.hpp"

namespace sonde::waits {

constexpr std::size_t lanes = 8;
using Times = std::array<double, lanes>;

/// One variant of a window. Times are in nanoseconds, and without waiting.
struct Durations {
  /// As measured, less what measuring took if a reading of the clock takes `clock_ns`.
  Durations(const Graph& graph, double clock_ns);

  static constexpr std::uint16_t bit(WaitState state) {
    return static_cast<std::uint16_t>(1U << static_cast<unsigned>(state));
  }
  static constexpr std::uint16_t all_states = 0xFFFF;
  static_assert(model::wait_states <= 16);

  std::vector<double> works;
  std::vector<double> steps;
  /// By step of a stream: how long after its launch it can end, at the earliest. Empty with no GPU.
  std::vector<double> lags;
  std::vector<std::uint16_t> ignored;  ///< by step: the states of the edges that it does without
};

/// The clocks of the tracks go on from window to window.
class Replay {
 public:
  /// There are 1 to `lanes` variants.
  void run(Mail& mail, const Graph& graph, std::span<const Durations> variants);
  /// The same for one variant, whose times the graph then takes for its own.
  void retime(Mail& mail, Graph& graph, const Durations& variant);
  /// When the last lead of the job has ended, so far.
  [[nodiscard]] Times end_ns(Mail& mail, const Graph& graph) const;

 private:
  std::vector<std::optional<Times>> clocks_;  ///< by track, once it has had a step
};

}  // namespace sonde::waits
