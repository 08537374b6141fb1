#include "core/process.hpp"

#include <sonde/sonde.h>
#include <unistd.h>

#include <utility>

#include "core/guest.hpp"

namespace sonde::core {
namespace {

bool forked = false;

void stand_down_in_child() {
  forked = true;
  __atomic_store_n(&sonde_detail_measuring, 0, __ATOMIC_RELAXED);
}

}  // namespace

constinit thread_local Lane* this_lane __attribute__((tls_model("initial-exec"))) = nullptr;

Process::Process() {
  Clock::initialise();
  last_harvest_ = Clock::now();
  lanes_.push_back(std::make_unique<Lane>(paths_, true));
  ::pthread_key_create(&thread_end_, release_lane);
  ::pthread_atfork(nullptr, nullptr, stand_down_in_child);
}

Process& Process::get() {
  static auto* const process = new Process;
  return *process;
}

bool Process::is_forked_child() { return forked; }

void Process::follow_regions() {
  get();
  __atomic_store_n(&sonde_detail_measuring, 1, __ATOMIC_RELAXED);
}

Lane& Process::claim_lane() {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (::gettid() == ::getpid()) {
    this_lane = lanes_.front().get();
  } else if (vacant_lanes_.empty()) {
    vacant_lanes_.reserve(lanes_.size());
    this_lane = lanes_.emplace_back(std::make_unique<Lane>(paths_, false)).get();
  } else {
    this_lane = vacant_lanes_.back();
    vacant_lanes_.pop_back();
  }
  ::pthread_setspecific(thread_end_, this_lane);
  return *this_lane;
}

void Process::release_lane(void* lane) {
  if (forked) return;
  auto* ended = static_cast<Lane*>(lane);
  ended->vacate();
  this_lane = nullptr;
  Process& process = get();
  const Locking locking;
  const std::scoped_lock lock(process.mutex_);
  if (ended != process.lanes_.front().get()) process.vacant_lanes_.push_back(ended);
}

void Process::note_mismatch(const std::string& fault) {
  const Locking locking;
  const std::scoped_lock lock(mutex_);
  if (mismatches_.count++ == 0) mismatches_.first = fault;
  if (!std::exchange(warned_of_mismatch_, true)) {
    warn(fault + "; measuring goes on, and further mismatches are only counted");
  }
}

void Process::harvest(bool is_last) {
  const Ticks now = Clock::now();
  Harvest fresh{now - std::exchange(last_harvest_, now), {}, std::exchange(mismatches_, {})};
  for (const auto& lane : lanes_) fresh.lanes.push_back(lane->harvest(now, is_last));
  for (Recording* recording : running_) recording->add(fresh);
}

void Process::start(Recording& recording) {
  const std::scoped_lock lock(mutex_);
  harvest(false);
  running_.insert(&recording);
}

void Process::stop(Recording& recording, bool at_exit) {
  const std::scoped_lock lock(mutex_);
  harvest(at_exit);
  running_.erase(&recording);
}

void Process::update() {
  const std::scoped_lock lock(mutex_);
  harvest(false);
}

void Process::set_metadata(const std::string& key, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  metadata_[key] = value;
}

model::Metadata Process::metadata() const {
  const std::scoped_lock lock(mutex_);
  return metadata_;
}

}  // namespace sonde::core
