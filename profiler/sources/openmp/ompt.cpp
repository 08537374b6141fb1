// The tool interface of OpenMP 5, which LLVM's and Intel's runtimes have. The little that is used
// of it is declared here, by the standard's numbers, since GCC has no omp-tools.h.
#include <cstdlib>
#include <new>

#include "sources/openmp/team.hpp"

namespace sonde::openmp {
namespace {

union Data {
  std::uint64_t value;
  void* pointer;
};

using Lookup = void* (*)(const char* name);

struct Tool {
  int (*initialise)(Lookup lookup, int device, Data* data);
  void (*finalise)(Data* data);
  Data data;
};

enum Callback { parallel_begin = 3, parallel_end, task_create, task_schedule, implicit_task };
constexpr int sync_region_wait = 16;  // a callback too
constexpr int scope_begins = 1;
constexpr int initial_task = 1;
constexpr int explicit_task = 4;
enum Sync { taskwait = 5, taskgroup, reduction };
enum TaskStatus { early_fulfilment = 5, late_fulfilment };

/// What this tool keeps with a task.
enum TaskState : std::uint64_t { not_followed, idle, running };

void on_parallel_begin(Data* /*task*/, const void* /*frame*/, Data* region, unsigned /*threads*/,
                       int /*flags*/, const void* code) {
  region->pointer = is_wanted() ? new (std::nothrow) Team(code) : nullptr;
}

void on_parallel_end(Data* region, Data* /*task*/, int /*flags*/, const void* /*code*/) {
  delete static_cast<Team*>(region->pointer);
}

void on_implicit_task(int endpoint, Data* region, Data* /*task*/, unsigned /*threads*/,
                      unsigned thread, int flags) {
  if (endpoint != scope_begins || (flags & initial_task) != 0 || thread == 0) return;
  if (region->pointer != nullptr) static_cast<Team*>(region->pointer)->join(thread);
}

/// A worker hears of the end of a region's last barrier only when the next region wakes it, and
/// then with no region. The team has ended the barrier's row long before.
void on_wait(int kind, int endpoint, Data* region, Data* /*task*/, const void* /*code*/) {
  if (region == nullptr || region->pointer == nullptr || kind == reduction) return;
  if (endpoint != scope_begins) return core::recorder().leave_innermost(barrier_row);
  core::recorder().enter(barrier_row, kind == taskwait || kind == taskgroup ? task_wait : barrier);
}

void on_task_create(Data* /*parent*/, const void* /*frame*/, Data* created, int flags,
                    int /*has_dependences*/, const void* /*code*/) {
  if ((flags & explicit_task) != 0 && is_wanted()) created->value = idle;
}

void on_task_schedule(Data* prior, int status, Data* next) {
  if (status == early_fulfilment || status == late_fulfilment) return;
  if (next != nullptr && next->value == idle) {
    next->value = running;
    core::recorder().enter(task_row, task);
  } else if (prior != nullptr && prior->value == running) {
    prior->value = idle;
    core::recorder().leave_innermost(task_row);
  }
}

int initialise(Lookup lookup, int /*device*/, Data* /*data*/) {
  const auto set_callback = reinterpret_cast<int (*)(int, void*)>(lookup("ompt_set_callback"));
  const auto set = [&](int which, auto* function) {
    set_callback(which, reinterpret_cast<void*>(function));
  };
  set(parallel_begin, on_parallel_begin);
  set(parallel_end, on_parallel_end);
  set(implicit_task, on_implicit_task);
  set(sync_region_wait, on_wait);
  set(task_create, on_task_create);
  set(task_schedule, on_task_schedule);
  return 1;
}

Tool tool{initialise, [](Data* /*data*/) {}, {}};

}  // namespace

/// The runtime asks once, perhaps before the profiler is configured.
extern "C" [[gnu::visibility("default")]] void* ompt_start_tool(unsigned /*version*/,
                                                                const char* /*runtime*/) {
  if (is_wanted() || std::getenv("OMP_TOOL_LIBRARIES") == nullptr) return &tool;
  core::recorder().announce(model::feature::openmp, "OMP_TOOL_LIBRARIES names another tool");
  return nullptr;
}

}  // namespace sonde::openmp
