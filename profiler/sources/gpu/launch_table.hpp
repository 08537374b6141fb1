// Remembers, in bounded memory, who made each recent call that can put work on a GPU.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <utility>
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
  core::LabelId label = core::no_label;
};

/// Any thread may call each function. Ids count up, so a ring holds the latest launches. When its
/// entry is overwritten, a launch that may still have records to come moves to an overflow table,
/// which in turn forgets its older half.
class LaunchTable {
 public:
  explicit LaunchTable(std::size_t capacity = std::size_t{1} << 18U) : ring_(capacity) {}

  void add(CorrelationId id, Launch launch) {
    const std::scoped_lock lock(mutex_);
    Entry& entry = ring_[id % ring_.size()];
    if (entry.id != 0 && entry.id != id && (!entry.has_record || entry.launch.has_many_records)) {
      if (overflow_.size() >= ring_.size()) {
        for (const auto& [old_id, old] : older_overflow_) {
          if (old.deadline != 0) ++forgotten_[old.launch.audience];
        }
        older_overflow_ = std::exchange(overflow_, {});
      }
      overflow_[entry.id] = entry;
    }
    entry = {id, launch};
  }

  void mark_older_graph(CorrelationId id) {
    const std::scoped_lock lock(mutex_);
    if (Entry& entry = ring_[id % ring_.size()]; entry.id == id) entry.launch.is_older_graph = true;
  }

  /// The call has put work on a GPU, so a record must come.
  void expect(CorrelationId id) {
    const std::scoped_lock lock(mutex_);
    if (Entry& entry = ring_[id % ring_.size()]; entry.id == id && !entry.has_record)
      entry.deadline = next_deadline_ & 0x7FFF'FFFFU;
  }

  std::optional<Launch> match(CorrelationId id) {
    if (id == 0) return std::nullopt;
    const auto matched = [](Entry& entry) {
      entry.has_record = true;
      entry.deadline = 0;
      return entry.launch;
    };
    const std::scoped_lock lock(mutex_);
    if (Entry& entry = ring_[id % ring_.size()]; entry.id == id) return matched(entry);
    for (auto* table : {&overflow_, &older_overflow_}) {
      if (const auto found = table->find(id); found != table->end()) return matched(found->second);
    }
    return std::nullopt;
  }

  /// The records that are expected so far are overdue from now on. Call before waiting for the GPU.
  void set_deadline() {
    const std::scoped_lock lock(mutex_);
    ++next_deadline_;
  }

  /// The launches that `listener` heard, and whose record is overdue.
  std::uint64_t overdue(Audience listener) {
    const std::scoped_lock lock(mutex_);
    std::uint64_t count = 0;
    for (const auto& [audience, launches] : forgotten_) {
      if ((audience & listener) != 0) count += launches;
    }
    for_each([&](const Entry& entry) {
      const bool is_due = entry.deadline != 0 && entry.deadline != next_deadline_;
      if (is_due && (entry.launch.audience & listener) != 0) ++count;
    });
    return count;
  }

  /// Clears the listener's bit, so that the next holder of the bit inherits no launch.
  void remove(Audience listener) {
    const auto others = static_cast<Audience>(~listener);
    const std::scoped_lock lock(mutex_);
    for_each([&](Entry& entry) { entry.launch.audience &= others; });
    for (const auto& [audience, launches] : std::exchange(forgotten_, {}))
      forgotten_[audience & others] += launches;
  }

 private:
  struct Entry {
    CorrelationId id = 0;
    Launch launch;
    bool has_record : 1 = false;
    std::uint32_t deadline : 31 = 0;  ///< 0 unless its first record is expected
  };

  /// The caller holds mutex_.
  void for_each(auto visit) {
    for (Entry& entry : ring_) visit(entry);
    for (auto* table : {&overflow_, &older_overflow_}) {
      for (auto& [id, entry] : *table) visit(entry);
    }
  }

  std::mutex mutex_;  ///< guards all members among the threads that launch, decode and flush
  std::vector<Entry> ring_;
  std::unordered_map<CorrelationId, Entry> overflow_;
  std::unordered_map<CorrelationId, Entry> older_overflow_;
  std::map<Audience, std::uint64_t> forgotten_;  ///< launches whose record was expected
  std::uint32_t next_deadline_ = 1;
};

}  // namespace sonde::gpu
