#include "sources/cuda/launch_table.hpp"

#include <utility>

namespace sonde::cuda {

void LaunchTable::add(CorrelationId id, Launch launch) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = ring_[id % ring_.size()];
  if (entry.is_awaited && entry.id != id) {
    if (overflow_.size() >= ring_.size()) older_overflow_ = std::exchange(overflow_, {});
    overflow_[entry.id] = entry.launch;
  }
  entry = {id, launch, true};
}

std::optional<Launch> LaunchTable::match(CorrelationId id) {
  if (id == 0) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  if (Entry& entry = ring_[id % ring_.size()]; entry.id == id) {
    entry.is_awaited = entry.launch.has_many_records;
    return entry.launch;
  }
  for (const auto* table : {&overflow_, &older_overflow_}) {
    if (const auto found = table->find(id); found != table->end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace sonde::cuda
