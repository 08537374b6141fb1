// This process as a rank of an MPI job: the reports that wait to be merged with the other ranks'.
#pragma once

#include "core/process.hpp"
#include "job/tree.hpp"
#include "session/delivery.hpp"
#include "support/errors.hpp"

namespace sonde::session {

/// Not thread-safe: the C API serialises the calls.
class Job {
 public:
  static Job& get() {
    static auto* const job = new Job;
    return *job;
  }

  /// Every rank that runs Sonde calls this.
  void start(model::Ranks& ranks) {
    rank_ = ranks.world_rank();
    size_ = ranks.world_size();
    core::Process::get().set_metadata("mpi.rank", std::to_string(rank_));
    core::Process::get().set_metadata("mpi.world.size", std::to_string(size_));
    if (ranks.size() == 1) return;
    ranks_ = &ranks;
    early_ = job::measure_offset(ranks, core::Clock::system_ns);
  }

  /// Between MPI_Init and MPI_Finalize, if more than one rank runs Sonde.
  [[nodiscard]] bool is_under_way() const { return ranks_ != nullptr; }
  /// In MPI_COMM_WORLD.
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  void queue(Delivery delivery) { queued_.push_back(std::move(delivery)); }

  /// Merges and writes what is queued, once every other rank is here too or in end(). It does
  /// nothing if nothing is queued, or on a thread that may not call MPI.
  void deliver_queued() {
    if (!queued_.empty() && ranks_->allows_this_thread()) take_part(false);
  }

  /// Serves the other ranks' deliver_queued() until all are here.
  void end() {
    if (is_under_way()) take_part(true);
    ranks_ = nullptr;
  }

  /// For a process that exits without MPI_Finalize: it writes what is queued by itself.
  void abandon() {
    ranks_ = nullptr;
    for (Delivery& delivery : std::exchange(queued_, {})) deliver_alone(std::move(delivery));
  }

 private:
  /// Ranks need not have the same reports, so they agree on each before they merge it.
  struct Proposal {
    static constexpr int nobody = std::numeric_limits<int>::max();

    int rank = nobody;  ///< the lowest with a report queued; the other members describe that report
    std::size_t key = 0;
    Shape shape = Shape::text;
    bool all_are_ending = false;
  };

  static std::size_t key_of(const Delivery& delivery) {
    const std::hash<std::string_view> hash;  // no allocation may fail while other ranks wait
    return 31 * hash(delivery.report.recipe->name) + hash(delivery.report.settings.output);
  }

  static void combine(Proposal& first, const Proposal& other) {
    const bool all_are_ending = first.all_are_ending && other.all_are_ending;
    if (other.rank < first.rank) first = other;
    first.all_are_ending = all_are_ending;
  }

  void take_part(bool is_ending) {
    for (std::list<Delivery> share;;) {
      Proposal own{.all_are_ending = is_ending};
      if (!queued_.empty())
        own = {ranks_->rank(), key_of(queued_.front()), queued_.front().shape(), is_ending};
      ranks_->warn_when_kept_waiting(
          is_ending
              ? nullptr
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
      if (const auto found = std::ranges::find(queued_, agreed.key, key_of);
          found != queued_.end()) {
        share.splice(share.end(), queued_, found);
      }
      try {
        deliver(*ranks_, agreed.rank, agreed.shape, share.empty() ? nullptr : &share.front(),
                early_);
      } catch (const std::exception& error) {
        core::warn_of("a report was lost: {}", support::reason_of(error));
      }
    }
  }

  model::Ranks* ranks_ = nullptr;
  int rank_ = 0;
  int size_ = 1;
  job::Offset early_;
  std::list<Delivery> queued_;
};

}  // namespace sonde::session
