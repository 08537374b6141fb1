// GCC's libgomp has no interface for tools, so this library stands in front of its entry points.

#include "sources/open_row.hpp"
#include "sources/openmp/locks.hpp"
#include "sources/openmp/runtime.hpp"
#include "sources/openmp/team.hpp"

namespace sonde::openmp {
namespace {

using Body = void(void*);
using Copy = void(void*, void*);

/// A thread's part in a measured region.
struct Member {
  const Runtime* runtime = nullptr;
  std::uint64_t team = 0;  ///< its number; 0 if it is not traced, or has only this thread
  std::uint64_t barriers = 0;
};

thread_local Member own;

void arrive_at_barrier() {
  if (own.team != 0) arrive(own.team, ++own.barriers);
}

/// One call of an entry point, which its handler passes on to a runtime.
template <class Function>
struct Call {
  std::size_t entry;
  const void* caller;

  auto to(const Runtime& runtime, auto... arguments) const {
    return reinterpret_cast<Function*>(runtime.functions[entry])(arguments...);
  }
};

const Runtime& runtime_of(Body* body) { return Runtime::of(reinterpret_cast<const void*>(body)); }

/// A region may start another one on a different runtime, measured or not.
class OuterRegion {
 public:
  OuterRegion() = default;
  OuterRegion(const OuterRegion&) = delete;
  OuterRegion& operator=(const OuterRegion&) = delete;
  ~OuterRegion() { own = outer_; }

 private:
  Member outer_ = std::exchange(own, {});
};

/// On the stack of the thread that starts the region. The workers only read it, and join the team.
struct Region {
  void* reductions;  ///< GOMP_parallel_reductions reads the first word of a region's data
  Body* body;
  void* data;
  const Runtime* runtime;
  Team team;
};

void run_region(void* data) {
  auto& region = *static_cast<Region*>(data);
  const std::uint64_t team = region.team.number();
  own = {region.runtime, team != 0 && region.runtime->team_size() > 1 ? team : 0};
  if (const int thread = region.runtime->thread_number(); thread != 0) region.team.join(thread);
  region.body(region.data);
  core::recorder().enter(barrier_row, barrier);  // the team ends it
  arrive_at_barrier();
}

auto parallel(auto call, Body* body, void* data, auto... rest) {
  const Runtime& runtime = runtime_of(body);
  const bool is_measured = is_wanted() && !runtime.has_ompt;
  // As a tail call, this lets LLVM's runtime name the region after its real caller.
  if (!is_measured && own.runtime == nullptr) return call.to(runtime, body, data, rest...);
  const OuterRegion outer;
  if (!is_measured) return call.to(runtime, body, data, rest...);
  if (!runtime.has_had_region && !runtime.has_had_region.exchange(true))
    follow_locks(reinterpret_cast<const void*>(runtime.thread_number));
  constexpr std::size_t with_reductions = entry_point("GOMP_parallel_reductions");
  Region region{call.entry == with_reductions ? *static_cast<void**>(data) : nullptr, body, data,
                &runtime, Team(reinterpret_cast<const void*>(body))};
  return call.to(runtime, run_region, &region, rest...);
}

/// A row whose thread goes on after the latest release of a subject in its team.
class Wait {
 public:
  Wait(std::string_view name, Subject subject)
      : row_(core::recorder().enter(barrier_row, name)), subject_(subject) {}
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait() {
    if (own.team != 0) acquire(Join::task, link_to(subject_, own.team));
  }

 private:
  OpenRow row_;
  Subject subject_;
};

auto at_barrier(auto call) {
  if (own.runtime == nullptr) return call.to(Runtime::of(call.caller));
  const OpenRow row(core::recorder().enter(barrier_row, barrier));
  arrive_at_barrier();
  return call.to(*own.runtime);
}

/// The thread that runs a `single copyprivate` meets the others at its end, and they wait at its
/// start. No thread knows beforehand which it is, so each goes on after whichever came last.
auto at_copy(auto call, auto... arguments) {
  if (own.runtime == nullptr) return call.to(Runtime::of(call.caller), arguments...);
  const Wait wait(barrier, Subject::copied);
  if (own.team != 0) release(Join::task, link_to(Subject::copied, own.team));
  return call.to(*own.runtime, arguments...);
}

void await_tasks(auto call, auto... arguments) {
  if (own.runtime == nullptr) return call.to(Runtime::of(call.caller), arguments...);
  const Wait wait(task_wait, Subject::task_ended);
  call.to(*own.runtime, arguments...);
}

// A task's data has no room for its function, so each function gets a runner of its own. The tasks
// of functions beyond the last runner count as the waiting that they run in.
constexpr std::size_t task_functions = 256;
std::array<std::atomic<Body*>, task_functions> task_bodies;  ///< any thread fills a place, once
/// Whether a function's tasks have `depend` clauses. Any thread that makes such a task sets it.
std::array<std::atomic<bool>, task_functions> is_dependent;

std::uint64_t link_to_making(std::size_t index) {
  return link_to(Subject::task_made, own.team * task_functions + index);
}

/// A task is taken to be the latest of its function that the team made, and to depend, if at all,
/// on the latest that ended.
[[gnu::noinline]] void run_task(void* data, std::size_t index) {
  const OpenRow row(core::recorder().enter(task_row, task));
  if (own.team == 0) return task_bodies[index].load()(data);
  const std::uint64_t ended = link_to(Subject::task_ended, own.team);
  acquire(Join::task, link_to_making(index));
  if (is_dependent[index]) acquire(Join::task, ended);
  task_bodies[index].load()(data);
  release(Join::task, ended);
}

template <std::size_t index>
void runner(void* data) {
  run_task(data, index);
}

constexpr auto task_runners = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<Body*, task_functions>{runner<index>...};
}
(std::make_index_sequence<task_functions>());

/// Notes that a task is being made, and returns the function that is to run it.
Body* make_task(Body* body, bool has_dependences) {
  for (std::size_t index = 0; index < task_functions; ++index) {
    Body* there = task_bodies[index];
    if (there == nullptr && task_bodies[index].compare_exchange_strong(there, body)) there = body;
    if (there != body) continue;
    if (has_dependences && !is_dependent[index]) is_dependent[index] = true;
    if (own.team != 0) release(Join::task, link_to_making(index));
    return task_runners[index];
  }
  return body;
}

[[gnu::always_inline]] inline void spawn(auto call, bool has_dependences, Body* body,
                                         auto... rest) {
  const bool is_measured = own.runtime != nullptr;
  call.to(is_measured ? *own.runtime : runtime_of(body),
          is_measured ? make_task(body, has_dependences) : body, rest...);
  // Code from before GCC 11 passes GOMP_task fewer arguments. A tail call would store them all.
  asm volatile("");
}

[[gnu::always_inline]] inline void spawn_one(auto call, Body* body, void* data, Copy* copy,
                                             long size, long alignment, bool is_deferred,
                                             unsigned flags, auto... rest) {
  constexpr unsigned depend_flag = 8;
  spawn(call, (flags & depend_flag) != 0, body, data, copy, size, alignment, is_deferred, flags,
        rest...);
}

void spawn_and_wait(auto call, auto... arguments) {
  if (own.runtime == nullptr) return spawn(call, false, arguments...);
  const Wait wait(task_wait, Subject::task_ended);
  spawn(call, false, arguments...);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DECLARED(parameters, arguments) parameters
#define AFTER_COMMA(...) __VA_OPT__(, ) __VA_ARGS__
#define PASSED(parameters, arguments) AFTER_COMMA arguments
#define ENTRY(Result, name, PARAMETERS, action)                                                 \
  extern "C" [[gnu::visibility("default"), gnu::no_sanitize_address]] Result name PARAMETERS(   \
      DECLARED) {                                                                               \
    constexpr std::size_t entry = entry_point(#name);                                           \
    return action(Call<decltype(name)>{entry, __builtin_return_address(0)} PARAMETERS(PASSED)); \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "sources/openmp/entries.inc"

}  // namespace sonde::openmp
