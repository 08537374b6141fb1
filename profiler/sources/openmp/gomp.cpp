// GCC's libgomp has no interface for tools, so this library stands in front of its entry points.
#include <utility>

#include "sources/openmp/runtime.hpp"
#include "sources/openmp/team.hpp"

namespace sonde::openmp {
namespace {

using model::RowKind;
using Body = void(void*);
using Arguments = std::array<Word, 11>;

/// That of the measured region that this thread is in.
thread_local const Runtime* own_runtime = nullptr;

Word call(const Runtime& runtime, std::size_t entry, const Arguments& arguments) {
  return std::apply(runtime.functions[entry], arguments);
}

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
  core::host().begin(RowKind::openmp_wait, barrier);  // the team ends it
}

/// The first two arguments are the region's function and its data.
Word parallel(std::size_t entry, const void* /*caller*/, Arguments arguments) {
  const Runtime& runtime = Runtime::of(pointer<void>(arguments[0]));
  if (!is_wanted() || runtime.has_ompt) return call(runtime, entry, arguments);
  void* data = pointer<void>(arguments[1]);
  constexpr std::size_t with_reductions = entry_point("GOMP_parallel_reductions");
  Region region{entry == with_reductions ? *static_cast<void**>(data) : nullptr,
                pointer<Body>(arguments[0]), data, &runtime, Team(pointer<void>(arguments[0]))};
  arguments[0] = reinterpret_cast<Word>(&run_region);
  arguments[1] = reinterpret_cast<Word>(&region);
  const Runtime* outer = own_runtime;
  const Word result = call(runtime, entry, arguments);
  own_runtime = outer;
  return result;
}

template <const std::string_view& name>
Word wait(std::size_t entry, const void* caller, const Arguments& arguments) {
  if (own_runtime == nullptr) return call(Runtime::of(caller), entry, arguments);
  core::Node* row = core::host().begin(RowKind::openmp_wait, name);
  const Word result = call(*own_runtime, entry, arguments);
  if (row != nullptr) core::host().end(row);
  return result;
}

// A task's data has no room for its function, so each function gets a runner of its own. The tasks
// of functions beyond these count as the waiting that they run in.
constexpr std::size_t task_functions = 256;
std::array<std::atomic<Body*>, task_functions> task_bodies;

[[gnu::noinline]] void run_task(void* data, std::size_t index) {
  core::Node* row = core::host().begin(RowKind::openmp_task, task);
  task_bodies[index].load()(data);
  if (row != nullptr) core::host().end(row);
}

template <std::size_t index>
void runner(void* data) {
  run_task(data, index);
}

constexpr auto task_runners = []<std::size_t... index>(std::index_sequence<index...>) {
  return std::array<Body*, task_functions>{runner<index>...};
}
(std::make_index_sequence<task_functions>());

Word runner_of(Word function) {
  Body* const body = pointer<Body>(function);
  for (std::size_t index = 0; index < task_functions; ++index) {
    Body* there = task_bodies[index];
    if (there == nullptr && task_bodies[index].compare_exchange_strong(there, body)) there = body;
    if (there == body) return reinterpret_cast<Word>(task_runners[index]);
  }
  return function;
}

Word spawn(std::size_t entry, const void* /*caller*/, Arguments arguments) {
  if (own_runtime == nullptr)
    return call(Runtime::of(pointer<void>(arguments[0])), entry, arguments);
  arguments[0] = runner_of(arguments[0]);
  return call(*own_runtime, entry, arguments);
}

Word spawn_and_wait(std::size_t entry, const void* caller, Arguments arguments) {
  if (own_runtime == nullptr) return spawn(entry, caller, arguments);
  arguments[0] = runner_of(arguments[0]);
  return wait<task_wait>(entry, caller, arguments);
}

}  // namespace

#define ENTRY(name, action)                                                                     \
  extern "C" [[gnu::visibility("default"), gnu::no_sanitize_address]] Word name(                \
      Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k) { \
    constexpr std::size_t entry = entry_point(#name);                                           \
    return action(entry, __builtin_return_address(0), {a, b, c, d, e, f, g, h, i, j, k});       \
  }
#include "sources/openmp/entries.inc"

}  // namespace sonde::openmp
