#include "sources/gpu/launch_table.hpp"

#include <utility>

namespace sonde::gpu {

void LaunchTable::add(CorrelationId id, Launch launch) {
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

void LaunchTable::mark_older_graph(CorrelationId id) {
  const std::scoped_lock lock(mutex_);
  if (Entry& entry = ring_[id % ring_.size()]; entry.id == id) entry.launch.is_older_graph = true;
}

void LaunchTable::expect(CorrelationId id) {
  const std::scoped_lock lock(mutex_);
  if (Entry& entry = ring_[id % ring_.size()]; entry.id == id && !entry.has_record)
    entry.deadline = next_deadline_;
}

std::optional<Launch> LaunchTable::match(CorrelationId id) {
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

void LaunchTable::set_deadline() {
  const std::scoped_lock lock(mutex_);
  ++next_deadline_;
}

void LaunchTable::for_each(auto visit) {
  for (Entry& entry : ring_) visit(entry);
  for (auto* table : {&overflow_, &older_overflow_}) {
    for (auto& [id, entry] : *table) visit(entry);
  }
}

std::uint64_t LaunchTable::overdue(Audience listener) {
  const std::scoped_lock lock(mutex_);
  std::uint64_t count = 0;
  for (const auto& [audience, launches] : forgotten_) {
    if ((audience & listener) != 0) count += launches;
  }
  for_each([&](const Entry& entry) {
    if (entry.deadline != 0 && entry.deadline != next_deadline_ &&
        (entry.launch.audience & listener) != 0)
      ++count;
  });
  return count;
}

void LaunchTable::remove(Audience listener) {
  const auto others = static_cast<Audience>(~listener);
  const std::scoped_lock lock(mutex_);
  for_each([&](Entry& entry) { entry.launch.audience &= others; });
  for (const auto& [audience, launches] : std::exchange(forgotten_, {}))
    forgotten_[audience & others] += launches;
}

}  // namespace sonde::gpu
