// This process as a rank of an MPI job: the reports that wait to be merged with the other ranks'.
#pragma once

#include <list>

#include "session/delivery.hpp"

namespace sonde::session {

/// Not thread-safe: the C API serialises the calls.
class Job {
 public:
  static Job& get();

  /// Every rank that runs Sonde calls this.
  void start(model::Ranks& ranks);

  /// Between MPI_Init and MPI_Finalize, if more than one rank runs Sonde.
  [[nodiscard]] bool is_under_way() const { return ranks_ != nullptr; }
  /// In MPI_COMM_WORLD.
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  void queue(Delivery delivery) { queued_.push_back(std::move(delivery)); }

  /// Merges and writes what is queued, once every other rank is here too or in end(). It does
  /// nothing if nothing is queued, or on a thread that may not call MPI.
  void deliver_queued();

  /// Serves the other ranks' deliver_queued() until all are here.
  void end();

  /// For a process that exits without MPI_Finalize: it writes what is queued by itself.
  void abandon();

 private:
  void take_part(bool is_ending);

  model::Ranks* ranks_ = nullptr;
  int rank_ = 0;
  int size_ = 1;
  job::Offset early_;
  std::list<Delivery> queued_;
};

}  // namespace sonde::session
