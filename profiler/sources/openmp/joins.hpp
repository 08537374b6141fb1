// The events of a trace that say which thread waits for which, whichever runtime tells of it.
#pragma once

#include "core/recorder.hpp"

namespace sonde::openmp {

using model::Join;

inline bool is_traced() { return core::recorder().wants(model::feature::events); }

/// What a link stands for. The link of a lock is its address, a multiple of 4, so none of these is.
enum class Subject : std::uint8_t {
  team = 1,
  task_made = 2,
  task_ended = 3,
  written = 5,  ///< a variable in a `depend` clause
  read = 6,
  copied = 7,  ///< by `copyprivate`
};

constexpr std::uint64_t link_to(Subject subject, std::uint64_t number) {
  return number << 3U | static_cast<std::uint64_t>(subject);
}

inline std::uint64_t link_to(Subject subject, const void* address) {
  return link_to(subject, reinterpret_cast<std::uintptr_t>(address));
}

inline void release(Join join, std::uint64_t link) {
  core::recorder().trace({.kind = model::EventKind::release, .link = link, .join = join});
}

inline void acquire(Join join, std::uint64_t link) {
  core::recorder().trace({.kind = model::EventKind::acquire, .link = link, .join = join});
}

/// `team` is a Team's number, and `barrier` counts from 1 in that team.
inline void arrive(std::uint64_t team, std::uint64_t barrier) {
  core::recorder().trace({.kind = model::EventKind::collective,
                          .link = barrier,
                          .communicator = link_to(Subject::team, team),
                          .join = Join::barrier});
}

}  // namespace sonde::openmp
