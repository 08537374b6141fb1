#include "session/job.hpp"

#include <fmt/core.h>

#include <utility>

#include "core/guest.hpp"
#include "core/process.hpp"
#include "job/tree.hpp"
#include "support/errors.hpp"

namespace sonde::session {
namespace {

/// Ranks need not have the same reports, so they agree on each before they merge it.
struct Proposal {
  static constexpr int nobody = std::numeric_limits<int>::max();

  int rank = nobody;  ///< the lowest with a report queued; the other members describe that report
  std::size_t key = 0;
  Shape shape = Shape::text;
  bool all_are_ending = false;
};

std::size_t key_of(const Delivery& delivery) {
  return std::hash<std::string>{}(
      fmt::format("{} {}", delivery.report.recipe->name, delivery.report.settings.output));
}

void combine(Proposal& first, const Proposal& other) {
  const bool all_are_ending = first.all_are_ending && other.all_are_ending;
  if (other.rank < first.rank) first = other;
  first.all_are_ending = all_are_ending;
}

}  // namespace

Job& Job::get() {
  static auto* const job = new Job;
  return *job;
}

void Job::start(model::Ranks& ranks) {
  rank_ = ranks.world_rank();
  size_ = ranks.world_size();
  core::Process::get().set_metadata("mpi.rank", std::to_string(rank_));
  core::Process::get().set_metadata("mpi.world.size", std::to_string(size_));
  if (ranks.size() == 1) return;
  ranks_ = &ranks;
  early_ = job::measure_offset(ranks, core::Clock::system_ns);
}

void Job::take_part(bool is_ending) {
  for (std::list<Delivery> share;;) {
    Proposal own{.all_are_ending = is_ending};
    if (!queued_.empty())
      own = {ranks_->rank(), key_of(queued_.front()), queued_.front().shape(), is_ending};
    ranks_->warn_when_kept_waiting(
        is_ending ? nullptr
                  : "a flush is still waiting for other ranks: every rank must flush, or else use "
                    "aggregate_across_ranks=false");
    const Proposal agreed = job::agree(*ranks_, own, combine);
    ranks_->warn_when_kept_waiting(nullptr);
    // All ranks are here, so the last report has been written.
    for (const Delivery& done : std::exchange(share, {})) done.destination.remove_interim();
    if (agreed.rank == Proposal::nobody) {
      if (agreed.all_are_ending || !is_ending) return;
      continue;
    }
    if (const auto found = std::ranges::find(queued_, agreed.key, key_of); found != queued_.end()) {
      share.splice(share.end(), queued_, found);
    }
    try {
      deliver(*ranks_, agreed.rank, agreed.shape, share.empty() ? nullptr : &share.front(), early_);
    } catch (const std::exception& error) {
      core::warn(fmt::format("a report was lost: {}", support::reason_of(error)));
    }
  }
}

void Job::deliver_queued() {
  if (!queued_.empty() && ranks_->allows_this_thread()) take_part(false);
}

void Job::end() {
  if (is_under_way()) take_part(true);
  ranks_ = nullptr;
}

void Job::abandon() {
  ranks_ = nullptr;
  for (Delivery& delivery : std::exchange(queued_, {})) deliver_alone(std::move(delivery));
}

}  // namespace sonde::session
