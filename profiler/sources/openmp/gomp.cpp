// GCC's libgomp has no interface for tools, so this library stands in front of its entry points.

#include "sources/open_row.hpp"
#include "sources/openmp/runtime.hpp"
#include "sources/openmp/team.hpp"

namespace sonde::openmp {
namespace {

using Body = void(void*);
using Copy = void(void*, void*);

/// The runtime of the measured region that this thread is in.
thread_local const Runtime* own_runtime = nullptr;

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
  ~OuterRegion() { own_runtime = runtime_; }

 private:
  const Runtime* runtime_ = std::exchange(own_runtime, nullptr);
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
  own_runtime = region.runtime;
  if (const int thread = region.runtime->thread_number(); thread != 0) region.team.join(thread);
  region.body(region.data);
  core::recorder().enter(barrier_row, barrier);  // the team ends it
}

auto parallel(auto call, Body* body, void* data, auto... rest) {
  const Runtime& runtime = runtime_of(body);
  const bool is_measured = is_wanted() && !runtime.has_ompt;
  // As a tail call, this lets LLVM's runtime name the region after its real caller.
  if (!is_measured && own_runtime == nullptr) return call.to(runtime, body, data, rest...);
  const OuterRegion outer;
  if (!is_measured) return call.to(runtime, body, data, rest...);
  constexpr std::size_t with_reductions = entry_point("GOMP_parallel_reductions");
  Region region{call.entry == with_reductions ? *static_cast<void**>(data) : nullptr, body, data,
                &runtime, Team(reinterpret_cast<const void*>(body))};
  return call.to(runtime, run_region, &region, rest...);
}

auto wait_in(std::string_view name, auto call, auto... arguments) {
  if (own_runtime == nullptr) return call.to(Runtime::of(call.caller), arguments...);
  const OpenRow row(core::recorder().enter(barrier_row, name));
  return call.to(*own_runtime, arguments...);
}

auto at_barrier(auto... call) { return wait_in(barrier, call...); }
auto await_tasks(auto... call) { return wait_in(task_wait, call...); }

// A task's data has no room for its function, so each function gets a runner of its own. The tasks
// of functions beyond the last runner count as the waiting that they run in.
constexpr std::size_t task_functions = 256;
std::array<std::atomic<Body*>, task_functions> task_bodies;  ///< any thread fills a place, once

[[gnu::noinline]] void run_task(void* data, std::size_t index) {
  const OpenRow row(core::recorder().enter(task_row, task));
  task_bodies[index].load()(data);
}

template <std::size_t index>
void runner(void* data) {
  run_task(data, index);
}

constexpr auto task_runners = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<Body*, task_functions>{runner<index>...};
}
(std::make_index_sequence<task_functions>());

Body* runner_of(Body* body) {
  for (std::size_t index = 0; index < task_functions; ++index) {
    Body* there = task_bodies[index];
    if (there == nullptr && task_bodies[index].compare_exchange_strong(there, body)) there = body;
    if (there == body) return task_runners[index];
  }
  return body;
}

void spawn(auto call, Body* body, auto... rest) {
  const bool is_measured = own_runtime != nullptr;
  call.to(is_measured ? *own_runtime : runtime_of(body), is_measured ? runner_of(body) : body,
          rest...);
  // Code from before GCC 11 passes GOMP_task fewer arguments. A tail call would store them all.
  asm volatile("");
}

void spawn_and_wait(auto call, auto... arguments) {
  if (own_runtime == nullptr) return spawn(call, arguments...);
  const OpenRow row(core::recorder().enter(barrier_row, task_wait));
  spawn(call, arguments...);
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
