// What a reader must know before trusting the figures. "Unavailable" is not zero.
#pragma once

#include <map>
#include <string>
#include <tuple>

#include "model/sources.hpp"

namespace sonde::model {

template <class Key, class Value>
void add_to(std::map<Key, Value>& sum, const std::map<Key, Value>& more) {
  for (const auto& [key, value] : more) sum[key] += value;
}

/// How much of each thing happened and is missing from the figures. The amounts of several ranks
/// add up. A key reads well before a colon and an amount: "Launches without a record".
using Omissions = std::map<std::string, double>;

/// Records or samples that are missing from the figures, in whole or in part.
struct Losses {
  std::uint64_t dropped = 0;    ///< never delivered
  std::uint64_t invalid = 0;    ///< counted, but with no usable times
  std::uint64_t unmatched = 0;  ///< their launch is unknown

  bool operator==(const Losses&) const = default;
};

struct SourceStatus {
  enum State : std::uint8_t {
    unreported,  ///< no report asked for the source, or it has nothing to say
    measured,
    absent,  ///< the machine or the program has nothing for it to measure
    failed,
  };

  State state = unreported;
  std::string reason{};  ///< why it measured nothing, here or on another rank
  Losses losses{};
  Omissions omissions{};

  static auto fields(auto& self) {
    return std::tie(self.state, self.reason, self.losses, self.omissions);
  }
};

/// The core's empty name, then the sources in the order of their table, then all others.
struct SourceOrder {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const {
    return std::tuple(!a.empty(), source_index(a), a) < std::tuple(!b.empty(), source_index(b), b);
  }
};

struct Caveats {
  std::map<std::string, SourceStatus, SourceOrder> sources;
  std::uint64_t mismatched_ends = 0;
  std::string first_mismatch;
  bool knows_gpu_gaps = false;  ///< when the GPU was idle, and what ran at once

  SourceStatus& operator[](std::string_view source) { return sources[std::string(source)]; }
  [[nodiscard]] const SourceStatus& of(std::string_view source) const {
    static const SourceStatus* const none = new SourceStatus;
    const auto found = sources.find(source);
    return found != sources.end() ? found->second : *none;
  }

  [[nodiscard]] bool has_failed(std::string_view source) const {
    return !of(source).reason.empty();
  }
  [[nodiscard]] const SourceStatus& gpu() const { return of(gpu_source); }
  [[nodiscard]] bool has_gpu_times() const { return gpu().state == SourceStatus::measured; }

  /// Takes in those of another rank, or of a later span of time.
  void merge(const Caveats& other) {
    for (const auto& [name, more] : other.sources) {
      SourceStatus& status = sources[name];
      // A rank without a GPU must not hide the figures of a rank with one; its reason is still
      // told.
      if (status.state != SourceStatus::measured && more.state != SourceStatus::unreported)
        status.state = more.state;
      if (status.reason.empty()) status.reason = more.reason;
      status.losses.dropped += more.losses.dropped;
      status.losses.invalid += more.losses.invalid;
      status.losses.unmatched += more.losses.unmatched;
      add_to(status.omissions, more.omissions);
    }
    if (mismatched_ends == 0) first_mismatch = other.first_mismatch;
    mismatched_ends += other.mismatched_ends;
    knows_gpu_gaps = knows_gpu_gaps || other.knows_gpu_gaps;
  }

  static auto fields(auto& self) {
    return std::tie(self.sources, self.mismatched_ends, self.first_mismatch, self.knows_gpu_gaps);
  }
};

}  // namespace sonde::model
