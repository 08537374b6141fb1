// What the fix of a finding about a GPU does to the run, in terms that a replay can apply.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <tuple>

#include "model/frame.hpp"

namespace sonde::model {

struct Remedy {
  enum Kind : std::uint8_t {
    none,
    shorten_kernel,  ///< each run of `kernel` loses `share` of its time
    shorten_work,    ///< so does the GPU work of `calls`, and the calls' own time
    unblock,         ///< so does that work, and the calls return at once
    drop_calls,
    fuse_launches,
    hide_host_work,  ///< in `region`: it is done while the GPU works, and not after that
  };

  Kind kind = none;
  std::string kernel{};  ///< its full name
  std::string label{};
  std::set<std::string> calls{};  ///< by key_of()
  std::string region{};           ///< the name of a row, or empty for the whole run
  double share = 0;

  /// The same for a call in a profile and in a trace.
  static std::string key_of(const Frame& around, const Frame& call) {
    return std::string(around.name) + '\n' + std::string(call.name) + '\n' +
           call.location.line_text();
  }

  bool operator==(const Remedy&) const = default;
  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f] = self;
    return std::tie(a, b, c, d, e, f);
  }
};

}  // namespace sonde::model
