#include "sources/mpi/peers.hpp"

#include <numeric>
#include <set>

namespace sonde::mpi {
namespace {

using Table = Peers::Table;

/// How many handles have been freed, and so may come again with other members.
std::atomic<std::uint64_t> handles_freed{1};

/// Frees the group. Equal tables are shared, and kept for good.
const Table* translate(MPI_Group group) {
  int size = 0;
  PMPI_Group_size(group, &size);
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
  }
  PMPI_Group_free(&group);
  std::ranges::replace(in_world, MPI_UNDEFINED, -1);
  static auto& tables = *new std::set<Table>;
  const TableLock lock;
  return &*tables.insert(std::move(in_world)).first;
}

template <class Handle>
int forget(Handle /*handle*/, int /*key*/, void* /*table*/, void* /*state*/) {
  ++handles_freed;
  return MPI_SUCCESS;
}

/// The table is an attribute, so that it goes with its handle. Asking MPI for that takes a third of
/// all that a call may cost, so each thread remembers the last few.
template <class Handle>
const Table* attached(Handle handle, int key, auto get, auto set, auto group_of) {
  struct Seen {
    Handle handle;
    std::uint64_t handles_freed;
    const Table* table;
  };
  constexpr unsigned bits = 4;
  thread_local std::array<Seen, 1U << bits> of_thread;
  static std::array<Seen, 1U << bits> of_all;  // which is quicker to reach
  Seen& seen = (TableLock::is_needed ? of_thread : of_all)[place_of(handle, bits)];
  const std::uint64_t freed = handles_freed;
  if (seen.handle == handle && seen.handles_freed == freed) return seen.table;
  const Table* table = nullptr;
  int is_there = 0;
  get(handle, key, static_cast<void*>(&table), &is_there);
  if (is_there == 0) set(handle, key, const_cast<Table*>(table = translate(group_of())));
  seen = {handle, freed, table};
  return table;
}

}  // namespace

const Table* Peers::table_of(MPI_Comm comm) {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget<MPI_Comm>, &made, nullptr);
    return made;
  }();
  return attached(comm, key, PMPI_Comm_get_attr, PMPI_Comm_set_attr, [&] {
    int is_inter = 0;
    PMPI_Comm_test_inter(comm, &is_inter);
    MPI_Group group = MPI_GROUP_NULL;
    (is_inter != 0 ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &group);
    return group;
  });
}

Peers Peers::of_window(MPI_Win window) {
  static const int key = [] {
    int made = MPI_KEYVAL_INVALID;
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget<MPI_Win>, &made, nullptr);
    return made;
  }();
  return {attached(window, key, PMPI_Win_get_attr, PMPI_Win_set_attr, [&] {
    MPI_Group group = MPI_GROUP_NULL;
    PMPI_Win_get_group(window, &group);
    return group;
  })};
}

}  // namespace sonde::mpi
