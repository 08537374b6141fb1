// Ids for communicators, on which their members agree without a word being exchanged. Most are made
// by a collective call on a parent, so the parent's id and its count of children name them, even
// where threads make several at once.
#pragma once

#include "sources/mpi/numbers.hpp"

namespace sonde::mpi {

/// Also stands for a window or a file. MPI lets only one thread at a time make collective calls on
/// it, and only those change it.
struct Communicator {
  std::uint64_t id = 0;
  bool is_known = false;  ///< false if Sonde did not see the program make it
  bool is_inter = false;
  bool is_alone = false;  ///< it has one rank
  std::uint64_t children = 0;
  std::uint64_t collectives = 0;  ///< since events have been wanted

  /// The id of the next communicator or persistent collective that is made from it.
  std::uint64_t next_child() { return mix(id, ++children); }
};

/// Whether this thread is in a traced call, in whose course the MPI library may call its own
/// functions. Those calls are not numbered.
inline thread_local bool is_in_library = false;

inline bool is_inter(MPI_Comm comm) {
  int answer = 0;
  PMPI_Comm_test_inter(comm, &answer);
  return answer != 0;
}

/// What `describe` says of a communicator's group. Both sides of an intercommunicator get the same.
std::uint64_t of_groups(MPI_Comm comm, auto describe) {
  MPI_Group group = MPI_GROUP_NULL;
  PMPI_Comm_group(comm, &group);
  const std::uint64_t local = describe(group);
  if (!is_inter(comm)) return local;
  PMPI_Comm_remote_group(comm, &group);
  const std::uint64_t remote = describe(group);
  return mix(std::min(local, remote), std::max(local, remote));
}

/// Tells apart the communicators that one call makes, which have no member in common.
inline std::uint64_t leader_of(MPI_Comm comm) {
  return of_groups(comm, [](MPI_Group group) { return mix(0, translate_first(group, 1).at(0)); });
}

inline std::uint64_t members_of(MPI_Comm comm) {
  return of_groups(comm, [](MPI_Group group) {
    const Table members = translate(group);
    return std::accumulate(members.begin(), members.end(), std::uint64_t{0}, mix);
  });
}

/// Any thread may call each function.
class Communicators {
 public:
  /// The result is good until the communicator is freed.
  static Communicator& of(MPI_Comm comm) {
    if (comm != MPI_COMM_WORLD) return *Recent<find, MPI_Comm>::of(comm);
    static Communicator world{.is_known = true, .is_alone = size_of(comm) == 1};
    return world;
  }

  /// For a communicator that may not be used yet, as after MPI_Comm_idup.
  static void expect(MPI_Comm comm, const Communicator& made) {
    const TableLock lock;
    entries_[comm] = {made};
  }

  static Communicator& add(MPI_Comm comm, std::uint64_t id) {
    const bool has_two_groups = is_inter(comm);
    expect(comm, {id, !is_in_library, has_two_groups, !has_two_groups && size_of(comm) == 1});
    return *find(comm);
  }

  /// For one that only its members make: by them, and by how many such they have made. `kind` is
  /// what else they all know.
  static Communicator& add_by_members(MPI_Comm comm, std::uint64_t kind) {
    const std::uint64_t members = mix(members_of(comm), kind);
    const std::uint64_t count = [&]() -> std::uint64_t {
      const TableLock lock;
      return made_.size() < most_groups || made_.contains(members) ? ++made_[members] : 0;
    }();
    return count != 0 ? add(comm, mix(members, count)) : *find(comm);
  }

 private:
  struct Entry {
    Communicator communicator;
    bool is_watched = false;  ///< by an attribute, whose deletion tells that the handle is free
  };
  static constexpr std::size_t most_groups = 250'000;

  static Communicator* find(MPI_Comm comm) {
    static Communicator self{.id = 1, .is_known = true, .is_alone = true};
    if (comm == MPI_COMM_SELF) return &self;
    static const int key = [] {
      int made = MPI_KEYVAL_INVALID;
      PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, remove, &made, nullptr);
      return made;
    }();
    const auto [found, was_watched] = [&] {
      const TableLock lock;
      Entry& entry = entries_[comm];
      return std::pair(&entry.communicator, std::exchange(entry.is_watched, true));
    }();
    if (!was_watched) PMPI_Comm_set_attr(comm, key, nullptr);
    return found;
  }

  static int remove(MPI_Comm comm, int /*key*/, void* /*value*/, void* /*state*/) {
    ++handles_freed;
    const auto node = [&] {
      const TableLock lock;
      return entries_.extract(comm);
    }();
    if (node && node.mapped().communicator.is_known)
      quietly([&] { numbers.retire(node.mapped().communicator.id); });
    return MPI_SUCCESS;
  }

  // Both under TableLock.
  static inline auto& entries_ = *new std::unordered_map<MPI_Comm, Entry>;
  static inline auto& made_ = *new std::unordered_map<std::uint64_t, std::uint64_t>;
};

/// Null if what this call does on the communicator cannot be paired with what other ranks do.
inline Communicator* numbered(MPI_Comm comm) {
  Communicator& communicator = Communicators::of(comm);
  return communicator.is_known && !is_in_library ? &communicator : nullptr;
}

}  // namespace sonde::mpi
