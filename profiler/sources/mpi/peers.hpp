// Communicators, windows and datatypes as plain numbers.
#pragma once

#include <mpi.h>

#include <mutex>
#include <numeric>
#include <set>
#include <vector>

#include "core/recorder.hpp"

namespace sonde::mpi {

using model::EventKind;
using model::Join;
using model::MetricId;
using Row = core::Node*;
using Table = std::vector<int>;  ///< of ranks in MPI_COMM_WORLD, or of blocks

/// For bookkeeping: if memory runs out, a message goes uncounted.
[[gnu::always_inline]] inline void quietly(auto work) noexcept {
  try {
    work();
  } catch (const std::exception&) {
    return;
  }
}

/// Adds bytes or a message to a row, if the call has one.
void count(Row row, MetricId use, const auto& what) {
  if (row != nullptr) [[likely]]
    core::recorder().count(row, use, what);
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

/// What stands for MPI_COMM_WORLD in a program that uses sessions alone. The thread that starts a
/// session sets it, and any thread reads it.
inline std::atomic<MPI_Group> session_world = MPI_GROUP_NULL;

inline int rank_in(MPI_Comm comm) {
  int rank = 0;
  PMPI_Comm_rank(comm, &rank);
  return rank;
}

inline int size_of(MPI_Comm comm) {
  int size = 0;
  PMPI_Comm_size(comm, &size);
  return size;
}

/// Spreads a handle, which is a pointer or a small number, over `1 << bits` places.
template <class Handle>
std::size_t place_of(Handle handle, unsigned bits) {
  return std::hash<Handle>{}(handle)*0x9E3779B97F4A7C15U >> (64 - bits);
}

template <std::size_t after>
auto from_end(auto... arguments) {
  return std::get<sizeof...(arguments) - 1 - after>(std::tuple(arguments...));
}

auto last_of(auto... arguments) { return from_end<0>(arguments...); }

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
  if (count > 0) [[likely]]
    PMPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(count * size);
}

/// How many handles have been freed, and so may come again with other members. Any thread
/// that frees a handle adds to it.
inline std::atomic<std::uint64_t> handles_freed{1};

/// The world ranks of the first `size` members. Frees the group.
inline Table translate_first(MPI_Group group, int size) {
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  std::vector<int> in_world(size, -1);
  int has_world = 0;  // a program may use sessions alone
  PMPI_Initialized(&has_world);
  if (has_world != 0) {
    MPI_Group world = MPI_GROUP_NULL;
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, size, ranks.data(), world, in_world.data());
    PMPI_Group_free(&world);
  } else if (MPI_Group world = session_world; world != MPI_GROUP_NULL) {
    PMPI_Group_translate_ranks(group, size, ranks.data(), world, in_world.data());
  }
  PMPI_Group_free(&group);
  std::ranges::replace(in_world, MPI_UNDEFINED, -1);
  return in_world;
}

inline Table translate(MPI_Group group) {
  int size = 0;
  PMPI_Group_size(group, &size);
  return translate_first(group, size);
}

inline Table peers_of_comm(MPI_Comm comm) {
  int is_inter = 0;
  PMPI_Comm_test_inter(comm, &is_inter);
  MPI_Group group = MPI_GROUP_NULL;
  (is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
  return translate(group);
}

inline Table peers_of_window(MPI_Win window) {
  MPI_Group group = MPI_GROUP_NULL;
  PMPI_Win_get_group(window, &group);
  return translate(group);
}

/// In the order of a neighbourhood collective's blocks.
inline std::vector<int> destinations_of(MPI_Comm comm) {
  int topology = MPI_UNDEFINED;
  int size = 0;
  std::vector<int> ranks;
  PMPI_Topo_test(comm, &topology);
  if (topology == MPI_CART) {
    PMPI_Cartdim_get(comm, &size);
    for (int axis = 0, lower = 0, upper = 0; axis < size; ++axis) {
      PMPI_Cart_shift(comm, axis, 1, &lower, &upper);
      ranks.insert(ranks.end(), {lower, upper});
    }
  } else if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, rank_in(comm), &size);
    ranks.resize(size + 1);  // MPI may refuse a null pointer even where it stores nothing
    PMPI_Graph_neighbors(comm, rank_in(comm), size, ranks.data());
    ranks.pop_back();
  } else if (topology == MPI_DIST_GRAPH) {
    int sources = 0;
    int is_weighted = 0;
    PMPI_Dist_graph_neighbors_count(comm, &sources, &size, &is_weighted);
    ranks.resize(size + 1);
    std::vector<int> others(2 * sources + size + 1);  // the sources, and the weights of both
    int* const weights = others.data() + sources;
    PMPI_Dist_graph_neighbors(comm, sources, others.data(), weights, size, ranks.data(),
                              weights + sources);
    ranks.pop_back();
  }
  return ranks;
}

inline Table blocks_with_a_destination(MPI_Comm comm) {
  Table blocks;
  for (int block = 0; const int rank : destinations_of(comm)) {
    if (rank != MPI_PROC_NULL) blocks.push_back(block);
    ++block;
  }
  return blocks;
}

/// Equal tables are shared among all threads, and kept for good.
inline const Table* keep(Table table) {
  static auto& tables = *new std::set<Table>;
  const TableLock lock;
  return &*tables.insert(std::move(table)).first;
}

template <class Handle>
int forget(Handle /*handle*/, int /*key*/, void* /*table*/, void* /*state*/) {
  ++handles_freed;
  return MPI_SUCCESS;
}

/// A table is an attribute, so that it goes with its handle. Each `make` has a key of its own.
template <auto make, class Handle>
const Table* attached(Handle handle, auto create_key, auto no_copy, auto get, auto set) {
  static const int key = [&] {
    int made = MPI_KEYVAL_INVALID;
    create_key(no_copy, forget<Handle>, &made, nullptr);
    return made;
  }();
  const Table* table = nullptr;
  int is_there = 0;
  get(handle, key, static_cast<void*>(&table), &is_there);
  if (is_there == 0) set(handle, key, const_cast<Table*>(table = keep(make(handle))));
  return table;
}

template <auto make>
const Table* on_comm(MPI_Comm comm) {
  return attached<make>(comm, PMPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, PMPI_Comm_get_attr,
                        PMPI_Comm_set_attr);
}

inline const Table* on_window(MPI_Win window) {
  return attached<peers_of_window>(window, PMPI_Win_create_keyval, MPI_WIN_NULL_COPY_FN,
                                   PMPI_Win_get_attr, PMPI_Win_set_attr);
}

/// Asking MPI for an attribute takes a third of all that a call may cost, so each thread remembers
/// the last few answers.
template <auto ask, class Handle>
class Recent {
 public:
  using Answer = decltype(ask(Handle{}));

  static Answer of(Handle handle) {
    if (TableLock::is_needed.get()) return of_thread(handle);
    static Recent of_all;  // which is quicker to reach
    return of_all.find(handle);
  }

 private:
  struct Seen {
    Handle handle;
    std::uint64_t handles_freed;
    Answer answer;
  };

  [[gnu::noinline]] static Answer of_thread(Handle handle) {
    thread_local Recent own;
    return own.find(handle);
  }
  Answer find(Handle handle) {
    Seen& seen = seen_[place_of(handle, bits)];
    const std::uint64_t freed = handles_freed;
    const bool is_current = seen.handle == handle && seen.handles_freed == freed;
    return is_current ? seen.answer : renew(seen, handle, freed);
  }
  [[gnu::noinline]] static Answer renew(Seen& seen, Handle handle, std::uint64_t freed) {
    seen = {handle, freed, ask(handle)};
    return seen.answer;
  }

  static constexpr unsigned bits = 4;
  std::array<Seen, 1U << bits> seen_;
};

/// The processes that the ranks of a communicator or a window name. It stays good when the
/// handle is freed, and any thread may read it, since a table never changes.
class Peers {
 public:
  static Peers of(MPI_Comm comm) { return {comm == MPI_COMM_WORLD ? nullptr : table_of(comm)}; }
  [[gnu::noinline]] static Peers of_window(MPI_Win window) {
    return {Recent<on_window, MPI_Win>::of(window)};
  }

  /// Negative for a process of another job.
  [[nodiscard]] int world_rank(int rank) const { return table != nullptr ? table->at(rank) : rank; }

  const Table* table;  ///< null for MPI_COMM_WORLD

 private:
  [[gnu::noinline]] static const Table* table_of(MPI_Comm comm) {
    return Recent<on_comm<peers_of_comm>, MPI_Comm>::of(comm);
  }
};

/// The indices of the blocks of a neighbourhood collective that go to a process, and not to
/// MPI_PROC_NULL.
inline const std::vector<int>& blocks_for_neighbours(MPI_Comm comm) {
  return *Recent<on_comm<blocks_with_a_destination>, MPI_Comm>::of(comm);
}

}  // namespace sonde::mpi
