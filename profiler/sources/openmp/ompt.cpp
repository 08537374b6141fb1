// The tool interface of OpenMP 5, which LLVM's and Intel's runtimes have. The little that is used
// of it is declared here, by the standard's numbers, since GCC has no omp-tools.h.
#include <cstdlib>
#include <new>
#include <span>

#include "sources/openmp/locks.hpp"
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

struct Dependence {
  Data variable;
  int type;
};

enum Callback { parallel_begin = 3, parallel_end, task_create, task_schedule, implicit_task };
constexpr int sync_region_wait = 16;  // these two are callbacks too
constexpr int dependences = 18;
constexpr int scope_begins = 1;
constexpr int initial_task = 1;
constexpr int explicit_task = 4;
constexpr int dependence_in = 1;
enum Sync { taskwait = 5, taskgroup, reduction };
enum TaskStatus { yielded = 2, early_fulfilment = 5, late_fulfilment, switched };

/// What this tool keeps with a task, in the one word that the runtime has for that.
struct Task {
  enum State : std::uint64_t { not_followed, idle, running };
  /// For a traced task with `depend` clauses.
  struct Clauses {
    const Data* parent;
    std::vector<Dependence> dependences;
  };

  static Task in(const Data* data) {
    const std::uint64_t word = data != nullptr ? data->value : 0;
    return {static_cast<State>(word & 3U), (word & 4U) != 0, word >> 3U};
  }
  void store_in(Data* data) const { data->value = number << 3U | (has_clauses ? 4U : 0U) | state; }

  void point_to(const void* address) { number = reinterpret_cast<std::uintptr_t>(address) / 8; }
  template <class T>
  [[nodiscard]] const T* target() const {
    return reinterpret_cast<const T*>(number * 8);  // NOLINT(*-no-int-to-ptr)
  }
  [[nodiscard]] const Clauses* clauses() const { return has_clauses ? target<Clauses>() : nullptr; }
  [[nodiscard]] const Data* parent() const {
    return has_clauses ? clauses()->parent : target<Data>();
  }
  [[nodiscard]] std::span<const Dependence> dependences() const {
    if (has_clauses) return clauses()->dependences;
    return {};
  }

  State state = not_followed;
  bool has_clauses = false;
  /// 0 if the task is not traced. An explicit task points to its Clauses, or else to its parent.
  /// An implicit one, which is `not_followed`, has the number of its next barrier.
  std::uint64_t number = 0;
};

/// A function of each runtime that has had no measured region yet. Any thread adds or takes one.
std::array<std::atomic<const void*>, most_runtimes> new_runtimes;
/// How many threads are at the end of a taskgroup, where any task may be the one they wait for.
std::atomic<int> waiting_groups{0};
constexpr std::uint64_t any_task_ended = link_to(Subject::task_ended, std::uint64_t{0});

void on_parallel_begin(Data* /*task*/, const void* /*frame*/, Data* region, unsigned /*threads*/,
                       int /*flags*/, const void* code) {
  region->pointer = nullptr;
  if (!is_wanted()) return;
  for (std::atomic<const void*>& runtime : new_runtimes) {
    if (const void* function = runtime != nullptr ? runtime.exchange(nullptr) : nullptr)
      follow_locks(function);
  }
  region->pointer = new (std::nothrow) Team(code);
}

void on_parallel_end(Data* region, Data* /*task*/, int /*flags*/, const void* /*code*/) {
  delete static_cast<Team*>(region->pointer);
}

void on_implicit_task(int endpoint, Data* region, Data* data, unsigned threads, unsigned thread,
                      int flags) {
  if (endpoint != scope_begins || (flags & initial_task) != 0) return;
  auto* team = static_cast<Team*>(region->pointer);
  const bool has_joins = team != nullptr && team->number() != 0 && threads > 1;
  Task{Task::not_followed, false, has_joins ? 1U : 0U}.store_in(data);
  if (team != nullptr && thread != 0) team->join(thread);
}

void on_barrier(const Team& team, Data* data) {
  core::recorder().enter(barrier_row, barrier);
  Task implicit = Task::in(data);
  if (implicit.state != Task::not_followed || implicit.number == 0) return;
  arrive(team.number(), implicit.number++);
  implicit.store_in(data);
}

/// A worker hears of the end of a region's last barrier only when the next region wakes it, and
/// then with no region. The team has ended the barrier's row long before.
void on_wait(int kind, int endpoint, Data* region, Data* data, const void* /*code*/) {
  if (region == nullptr || region->pointer == nullptr || kind == reduction) return;
  const bool is_for_tasks = kind == taskwait || kind == taskgroup;
  if (kind == taskgroup) waiting_groups += endpoint == scope_begins ? 1 : -1;
  if (endpoint != scope_begins) {
    if (is_for_tasks && is_traced())
      acquire(Join::task, kind == taskwait ? link_to(Subject::task_ended, data) : any_task_ended);
    core::recorder().leave_innermost(barrier_row);
  } else if (is_for_tasks) {
    core::recorder().enter(barrier_row, task_wait);
  } else {
    on_barrier(*static_cast<Team*>(region->pointer), data);
  }
}

void on_task_create(Data* parent, const void* /*frame*/, Data* created, int flags,
                    int /*has_dependences*/, const void* /*code*/) {
  if ((flags & explicit_task) == 0 || !is_wanted()) return;
  Task made{Task::idle};
  if (is_traced()) {
    made.point_to(parent);
    release(Join::task, link_to(Subject::task_made, created));
  }
  made.store_in(created);
}

void on_dependences(Data* data, const Dependence* list, int count) noexcept try {
  Task made = Task::in(data);
  if (made.state != Task::idle || made.number == 0 || made.has_clauses) return;
  made.point_to(new Task::Clauses{made.parent(), {list, list + count}});
  made.has_clauses = true;
  made.store_in(data);
} catch (const std::bad_alloc&) {
  return;  // the task seems to depend on no other
}

void start_task(Data* data) {
  Task started = Task::in(data);
  started.state = Task::running;
  started.store_in(data);
  core::recorder().enter(task_row, task);
  if (started.number == 0) return;
  acquire(Join::task, link_to(Subject::task_made, data));
  for (const auto& [variable, type] : started.dependences()) {
    acquire(Join::task, link_to(Subject::written, variable.value));
    if (type != dependence_in) acquire(Join::task, link_to(Subject::read, variable.value));
  }
}

void release_successors(const Task& ended) {
  for (const auto& [variable, type] : ended.dependences()) {
    const Subject use = type == dependence_in ? Subject::read : Subject::written;
    release(Join::task, link_to(use, variable.value));
  }
  release(Join::task, link_to(Subject::task_ended, ended.parent()));
  if (waiting_groups > 0) release(Join::task, any_task_ended);
}

void on_task_schedule(Data* prior, int status, Data* next) {
  if (status == early_fulfilment || status == late_fulfilment) return;
  if (Task::in(next).state == Task::idle) return start_task(next);
  Task stopped = Task::in(prior);
  if (stopped.state == Task::not_followed) return;
  const bool has_ended = status != yielded && status != switched;
  if (stopped.state == Task::running) {
    if (has_ended && stopped.number != 0) release_successors(stopped);
    core::recorder().leave_innermost(task_row);
  }
  if (has_ended) delete stopped.clauses();
  stopped.state = Task::idle;
  (has_ended ? Task{} : stopped).store_in(prior);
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
  set(dependences, on_dependences);
  for (std::atomic<const void*>& runtime : new_runtimes) {
    const void* none = nullptr;
    if (runtime.compare_exchange_strong(none, reinterpret_cast<const void*>(lookup))) break;
  }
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
