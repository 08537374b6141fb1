// Communicators, windows and datatypes as plain numbers.
#pragma once

#include <mpi.h>

#include <mutex>
#include <vector>

#include "core/recorder.hpp"

namespace sonde::mpi {

using model::MetricId;
using Row = core::Node*;

/// For bookkeeping: if memory runs out, a message goes uncounted.
template <class Work>
[[gnu::always_inline]] inline void quietly(Work work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
    return;
  }
}

/// Adds bytes or a message to a row, if the call has one.
void count(Row row, MetricId use, const auto& what) {
  if (row != nullptr) core::recorder().count(row, use, what);
}

/// Held around this source's tables. It locks only under MPI_THREAD_MULTIPLE.
class TableLock {
 public:
  TableLock() : lock_(mutex_, std::defer_lock) {
    if (is_needed.get()) lock_.lock();
  }
  static inline core::Relaxed<bool> is_needed{true};  ///< set as MPI starts, read by any thread

 private:
  static inline std::mutex mutex_;
  std::unique_lock<std::mutex> lock_;
};

/// The processes that the ranks of a communicator or a window name. It stays good when the
/// handle is freed, and any thread may read it, since a table never changes.
class Peers {
 public:
  using Table = std::vector<int>;

  static Peers of(MPI_Comm comm) { return {comm == MPI_COMM_WORLD ? nullptr : table_of(comm)}; }
  static Peers of_window(MPI_Win window);

  /// Negative for a process of another job.
  [[nodiscard]] int world_rank(int rank) const { return table != nullptr ? table->at(rank) : rank; }

  const Table* table;  ///< null for MPI_COMM_WORLD

 private:
  static const Table* table_of(MPI_Comm comm);
};

/// What stands for MPI_COMM_WORLD in a program that uses sessions alone. The thread that starts a
/// session sets it, and any thread reads it.
inline std::atomic<MPI_Group> session_world = MPI_GROUP_NULL;

/// The indices of the blocks of a neighbourhood collective that go to a process, and not to
/// MPI_PROC_NULL.
const std::vector<int>& blocks_for_neighbours(MPI_Comm comm);

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

/// Spreads a handle, which is a pointer or a small number, over `1 << bits` places.
template <class Handle>
std::size_t place_of(Handle handle, unsigned bits) {
  return std::hash<Handle>{}(handle)*0x9E3779B97F4A7C15U >> (64 - bits);
}

template <class... Arguments>
auto last_of(Arguments... arguments) {
  return std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
}

/// A call's window: its last argument, or the argument before its request.
template <class... Arguments>
auto last_handle(Arguments... arguments) {
  using All = std::tuple<Arguments...>;
  constexpr std::size_t last = sizeof...(Arguments) - 1;
  constexpr bool has_request = std::is_same_v<std::tuple_element_t<last, All>, MPI_Request*>;
  return std::get<(has_request ? last - 1 : last)>(All(arguments...));
}

inline std::uint64_t bytes_of(std::int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(count * size);
}

}  // namespace sonde::mpi
