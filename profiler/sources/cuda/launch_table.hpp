// Remembers, in bounded memory, who made each recent call that can put work on a GPU.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/paths.hpp"

namespace sonde::cuda {

/// CUPTI's number for an API call, which the records of its GPU work carry. Never 0.
using CorrelationId = std::uint32_t;

/// One bit for each listener.
using Audience = std::uint16_t;

struct Launch {
  core::PathId path = core::root_path;
  Audience audience = 0;          ///< who was listening at the time of the call
  bool has_many_records = false;  ///< as a graph has
};

/// Thread-safe. Ids count up, so a ring holds the latest. When it is overwritten, a launch that
/// may still have records to come moves to an overflow table, which in turn forgets its older half.
class LaunchTable {
 public:
  explicit LaunchTable(std::size_t capacity = std::size_t{1} << 18U) : ring_(capacity) {}

  void add(CorrelationId id, Launch launch);
  std::optional<Launch> match(CorrelationId id);

 private:
  struct Entry {
    CorrelationId id = 0;
    Launch launch;
    bool is_awaited = false;
  };

  std::mutex mutex_;
  std::vector<Entry> ring_;
  std::unordered_map<CorrelationId, Launch> overflow_;
  std::unordered_map<CorrelationId, Launch> older_overflow_;
};

}  // namespace sonde::cuda
