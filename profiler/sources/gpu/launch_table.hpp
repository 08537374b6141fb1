// Remembers, in bounded memory, who made each recent call that can put work on a GPU.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/paths.hpp"
#include "sources/gpu/record.hpp"

namespace sonde::gpu {

using ParentOf = core::PathId (*)(core::PathId);

/// One bit for each listener.
using Audience = std::uint16_t;

struct Launch {
  core::PathId path = core::root_path;
  Audience audience = 0;          ///< the listeners that were on at the time of the call
  bool has_many_records = false;  ///< as a graph has
  bool is_older_graph = false;    ///< the graph was instantiated before the source began
};

/// Any thread may call each function. Ids count up, so a ring holds the latest launches. When its
/// entry is overwritten, a launch that may still have records to come moves to an overflow table,
/// which in turn forgets its older half.
class LaunchTable {
 public:
  explicit LaunchTable(std::size_t capacity = std::size_t{1} << 18U) : ring_(capacity) {}

  void add(CorrelationId id, Launch launch);
  void mark_older_graph(CorrelationId id);
  /// The call has put work on a GPU, so a record must come.
  void expect(CorrelationId id);
  std::optional<Launch> match(CorrelationId id);

  /// The records that are expected so far are overdue from now on. Call before waiting for the GPU.
  void set_deadline();
  /// The launches that `listener` heard, and whose record is overdue.
  std::uint64_t overdue(Audience listener);
  /// Clears the listener's bit, so that the next holder of the bit inherits no launch.
  void remove(Audience listener);

 private:
  struct Entry {
    CorrelationId id = 0;
    Launch launch;
    bool has_record = false;
    std::uint32_t deadline = 0;  ///< 0 unless its first record is expected
  };

  /// The caller holds mutex_.
  void for_each(auto visit);

  std::mutex mutex_;  ///< guards all members among the threads that launch, decode and flush
  std::vector<Entry> ring_;
  std::unordered_map<CorrelationId, Entry> overflow_;
  std::unordered_map<CorrelationId, Entry> older_overflow_;
  std::map<Audience, std::uint64_t> forgotten_;  ///< launches whose record was expected
  std::uint32_t next_deadline_ = 1;
};

}  // namespace sonde::gpu
