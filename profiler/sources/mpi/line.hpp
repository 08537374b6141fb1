// Sonde's own messages between ranks.
#pragma once

#include <mpi.h>

#include <chrono>

#include "model/ranks.hpp"
#include "sources/mpi/roll_call.hpp"

namespace sonde::mpi {

/// Until it is connected, a line has this rank alone. It has no lock: one thread at a time uses it,
/// and only a thread that MPI allows, which any thread may ask with allows_this_thread().
class Line final : public model::Ranks {
 public:
  Line(int world_rank, int world_size) : world_rank_(world_rank), world_size_(world_size) {}

  /// In MPI_Init: joins the other ranks that run Sonde.
  void connect();
  /// In MPI_Finalize, once they are all there.
  void disconnect();

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] int world_rank() const override { return world_rank_; }
  [[nodiscard]] int world_size() const override { return world_size_; }

  void send(int to, std::string_view bytes) override;
  std::string receive(int from) override;

  [[nodiscard]] bool allows_this_thread() const override {
    return is_for_any_thread_ || is_main_thread();
  }
  void warn_when_kept_waiting(const char* message) override { warning_ = message; }

 private:
  static bool is_main_thread();
  void connect_members(std::optional<int> below, std::optional<int> above);
  void connect_all();
  template <class Test>
  void await(std::chrono::seconds patience, const Test& test);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int world_rank_;
  int world_size_;
  int rank_ = 0;
  int size_ = 1;
  bool is_for_any_thread_ = false;
  const char* warning_ = nullptr;
  std::optional<RollCall> roll_call_;
};

}  // namespace sonde::mpi
