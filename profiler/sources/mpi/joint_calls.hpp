// The actions of calls.inc for the collective calls that make communicators, and for those of
// windows and files. In a trace, each member of such a call needs every other.
#pragma once

#include "sources/mpi/collectives.hpp"

namespace sonde::mpi {

/// Makes a call in whose course the MPI library may call its own functions.
int enclosed(auto call) {
  struct Restore {
    bool before = std::exchange(is_in_library, is_in_library || is_traced());
    ~Restore() { is_in_library = before; }
  } const restore;
  return call();
}

/// For an action that is taken even while MPI is not measured.
inline bool is_followed() { return is_traced() && core::recorder().wants(model::feature::mpi); }

[[gnu::noinline]] inline void meet(Row row, Communicator& members) {
  if (members.is_known && !members.is_alone && !is_in_library && is_followed())
    trace(row, next_collective(members, Join::all));
}

/// For a call that all members of its first argument make. Its last is the new communicator.
constexpr auto make_child = [](Row row, auto real, MPI_Comm comm, auto... rest) {
  const int result = enclosed([&] { return real(comm, rest...); });
  if (result != MPI_SUCCESS) return result;
  quietly([&] {
    Communicator& parent = Communicators::of(comm);
    const std::uint64_t id = parent.next_child();
    meet(row, parent);
    MPI_Comm child = *last_of(rest...);
    if (child == MPI_COMM_NULL) return;
    if (parent.is_known) {
      Communicators::add(child, mix(id, leader_of(child)));
    } else {
      Communicators::add_by_members(child, 0);
    }
  });
  return result;
};

constexpr auto post_duplicate = [](Row row, MPI_Comm comm, auto... rest) {
  Communicator& parent = Communicators::of(comm);
  Communicators::expect(
      *from_end<1>(rest...),
      {parent.next_child(), parent.is_known && !is_in_library, parent.is_inter, parent.is_alone});
  if (is_followed()) trace_collective(row, comm, Join::all, 0, 0, last_of(rest...));
};

/// For a call that only the members of the new communicator make.
constexpr auto make_by_members = [](Row row, auto... arguments) {
  if (MPI_Comm made = *last_of(arguments...); made != MPI_COMM_NULL)
    meet(row, Communicators::add_by_members(made, 0));
};

/// Threads may make several from one group at once, with different parents or tags.
constexpr auto make_from_group = [](Row row, MPI_Comm comm, MPI_Group, int tag, MPI_Comm* made) {
  if (*made != MPI_COMM_NULL)
    meet(row, Communicators::add_by_members(*made, mix(Communicators::of(comm).id, tag)));
};

/// The windows or the files that were made while events were wanted. The collective calls on each
/// have an order of their own, so each has an id of its own. Any thread may call each function.
template <class Handle>
class Shared {
 public:
  static void add(Row row, MPI_Comm comm, Handle handle) {
    Communicator& parent = Communicators::of(comm);
    meet(row, parent);
    const Communicator made{mix(~parent.id, parent.collectives), parent.is_known && !is_in_library,
                            false, parent.is_alone};
    const TableLock lock;
    all_[handle] = made;
  }

  static Communicator* find(Handle handle) {
    const TableLock lock;
    const auto found = all_.find(handle);
    return found != all_.end() ? &found->second : nullptr;
  }

  static Communicator take(Handle handle) {
    const TableLock lock;
    const auto node = all_.extract(handle);
    return node ? node.mapped() : Communicator{};
  }

 private:
  static inline auto& all_ = *new std::unordered_map<Handle, Communicator>;  ///< under TableLock
};

/// The last argument is the new window or file.
template <std::size_t comm_index>
constexpr auto open_shared = [](Row row, auto real, auto... arguments) {
  const int result = enclosed([&] { return real(arguments...); });
  if (result != MPI_SUCCESS) return result;
  const auto handle = *last_of(arguments...);
  quietly([&] {
    Shared<std::decay_t<decltype(handle)>>::add(row, std::get<comm_index>(std::tuple(arguments...)),
                                                handle);
  });
  return result;
};

template <const auto& action, std::size_t handle_index>
constexpr auto use_shared = [](Row row, auto real, auto... arguments) {
  const int result = enclosed([&] { return action(row, real, arguments...); });
  auto handle = std::get<handle_index>(std::tuple(arguments...));
  Communicator* members = result == MPI_SUCCESS ? Shared<decltype(handle)>::find(handle) : nullptr;
  if (members != nullptr) meet(row, *members);
  return result;
};

/// Another thread may be given the handle the moment that it is free.
constexpr auto close_shared = []<class Handle>(Row row, auto real, Handle* handle) {
  Communicator members = handle != nullptr ? Shared<Handle>::take(*handle) : Communicator{};
  const int result = enclosed([&] { return real(handle); });
  if (result == MPI_SUCCESS) meet(row, members);
  return result;
};

}  // namespace sonde::mpi
