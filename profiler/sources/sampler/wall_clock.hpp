// Samples of the time that threads spend off the CPU. A signal would end a thread's sleep early, so
// the sampler's thread looks at the others from outside, and reads the stacks of those that are
// blocked.
#pragma once

#include <map>

#include "sources/sampler/capture.hpp"
#include "sources/sampler/thread_files.hpp"
#include "sources/sampler/threads.hpp"
#include "symbols/copied_memory.hpp"
#include "symbols/frame_pointer.hpp"

namespace sonde::sampler {

/// Negative if there is no such clock, as after the end of its thread.
inline std::int64_t ns_on(clockid_t clock) {
  timespec now{};
  if (::clock_gettime(clock, &now) != 0) return -1;
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// A thread's wall time less its CPU time is owed to some stack. What the scheduler counts as a
/// wait for a core goes to the thread's next sample, and the rest to the stack on which the thread
/// is next found blocked. So the sums are exact, however late the sampler's thread gets to look.
///
/// Several threads use it, under the mutex of Code. It does not call the host's allocator. Each
/// `deliver` takes a Sample.
class WallClock {
 public:
  explicit WallClock(std::pmr::memory_resource* memory) : watched_(memory) {}

  /// False under gVisor.
  static bool shows_stacks() { return ::access("/proc/self/syscall", R_OK) == 0; }

  /// It opens files, so it is for the sampler's thread. With `is_sparing`, it opens none for a
  /// thread that owes less than a period.
  void look(std::int64_t period_ns, bool is_sparing, const auto& deliver) {
    const std::int64_t now = ns_on(CLOCK_MONOTONIC);
    const std::int64_t before = last_look_ns_ != 0 ? last_look_ns_ : now;
    threads::for_each([&](Thread& thread) {
      Watched& watched = watched_[thread.id];
      watched.thread = &thread;
      watched.routine = thread.is_adopted ? reinterpret_cast<std::uintptr_t>(thread.routine) : 0;
      watched.is_listed = true;
    });
    last_look_ns_ = now;
    for (auto entry = watched_.begin(); entry != watched_.end();) {
      auto& [id, watched] = *entry;
      if (!std::exchange(watched.is_listed, false)) {
        hand_over(watched.sample, deliver);
        entry = watched_.erase(entry);
        continue;
      }
      if (!watched.is_of_sonde) look_at(id, watched, before, period_ns, is_sparing, deliver);
      ++entry;
    }
  }

  /// A thread that stays blocked gathers its time in one sample, until this call.
  void flush(const auto& deliver) {
    for (auto& [id, watched] : watched_) hand_over(watched.sample, deliver);
  }

  void stop() {
    watched_.clear();
    last_look_ns_ = 0;
  }

 private:
  struct Watched {
    Thread* thread = nullptr;
    std::uintptr_t routine = 0;  ///< with which it began, or 0
    bool is_listed = false;
    bool is_of_sonde = false;
    std::int64_t wall_ns = 0;  ///< at the last look, or 0
    std::int64_t cpu_ns = 0;
    std::optional<std::uint64_t> run_delay_ns;
    std::int64_t owed_ns = 0;
    unsigned runnable_looks = 0;  ///< in a row
    std::int64_t no_core_ns = 0;  ///< less than a period, which no sample can take yet
    bool is_still = false;        ///< `sample` has its stack as long as its CPU clock stands still
    const core::ThreadTree* tree = nullptr;
    Sample sample{};
  };

  static void hand_over(Sample& sample, const auto& deliver) {
    if (sample.weight.count > 0) deliver(sample);
    sample.weight = {};
  }

  static void look_at(pid_t id, Watched& watched, std::int64_t last_look_ns, std::int64_t period_ns,
                      bool is_sparing, const auto& deliver) {
    const core::Ticks at = core::sonde_detail_now();
    const std::int64_t cpu_ns = ns_on(Thread::cpu_clock_of(id));
    const std::int64_t now = ns_on(CLOCK_MONOTONIC);
    if (cpu_ns < 0) return;
    if (watched.wall_ns == 0 || cpu_ns < watched.cpu_ns) {  // a new thread, perhaps with an old id
      watched.owed_ns = std::max<std::int64_t>(now - last_look_ns - cpu_ns, 0);
    } else {
      watched.owed_ns += (now - watched.wall_ns) - (cpu_ns - watched.cpu_ns);
    }
    watched.wall_ns = now;
    if (std::exchange(watched.cpu_ns, cpu_ns) != cpu_ns || !watched.is_still) {
      hand_over(watched.sample, deliver);
      watched.is_still = false;
      if (is_sparing && watched.owed_ns < period_ns && watched.run_delay_ns) return;
      ThreadFiles files(id);
      const ThreadFiles::State state = files.state();
      watched.is_of_sonde = state == ThreadFiles::State::of_sonde;
      if (watched.is_of_sonde || state == ThreadFiles::State::ended) return;
      watched.runnable_looks =
          state == ThreadFiles::State::runnable ? watched.runnable_looks + 1 : 0;
      pass_on_waits(watched, files.run_delay_ns(), period_ns);
      if (state == ThreadFiles::State::runnable || !read_stack(id, watched, files)) return;
    }
    Sample& sample = watched.sample;
    // A thread with no region of its own is in the one that the main thread has reached.
    if (const core::PathId path = core::sonde_detail_path_in(watched.tree); path != sample.path) {
      hand_over(sample, deliver);
      sample.path = path;
    }
    sample.at = std::max(sample.at, at);
    const std::int64_t periods = std::max<std::int64_t>(watched.owed_ns, 0) / period_ns;
    watched.owed_ns -= periods * period_ns;
    // A wait that no sample has taken was most likely the wait after waking up.
    sample.weight +=
        Weight::of(periods + watched.thread->periods_without_core.exchange(0), period_ns);
  }

  static void pass_on_waits(Watched& watched, std::optional<std::uint64_t> run_delay_ns,
                            std::int64_t period_ns) {
    // A thread that is never found blocked has lost the time in another way, as to a hypervisor.
    const unsigned patience = run_delay_ns ? 200 : 10;
    const auto delay_before = std::exchange(watched.run_delay_ns, run_delay_ns);
    std::int64_t waited_ns = std::max<std::int64_t>(watched.owed_ns, 0);
    if (watched.runnable_looks < patience) {
      const std::int64_t delay_ns =
          run_delay_ns && delay_before ? *run_delay_ns - *delay_before : 0;
      waited_ns = std::clamp<std::int64_t>(delay_ns, 0, waited_ns);
    }
    watched.owed_ns -= waited_ns;
    watched.no_core_ns += waited_ns;
    watched.thread->periods_without_core += watched.no_core_ns / period_ns;
    watched.no_core_ns %= period_ns;
  }

  /// False if the thread has run meanwhile.
  static bool read_stack(pid_t id, Watched& watched, ThreadFiles& files) {
    const std::optional<symbols::Registers> registers = files.registers();
    if (!registers) return false;
    symbols::CopiedMemory memory;
    const Thread& thread = *watched.thread;
    stacks::PythonFrames python(memory, [&](const stacks::python::Interpreter& interpreter) {
      return stacks::python::state_of_thread(interpreter, memory, id, thread.handle);
    });
    Sample& sample = watched.sample;
    StackWriter add(sample);
    char on_stack = 0;
    const bool has_stack = memory.read(registers->stack_pointer, on_stack);
    if (has_stack) {
      const auto step = [&](symbols::Registers& frame) { return step_blindly(frame, memory); };
      stacks::walk(*registers, most_steps, step, python, add);
    } else {
      python.add_rest(add);
      if (sample.depth == 0 && watched.routine != 0 && thread.number() != 0) add(watched.routine);
    }
    add.finish();
    sample.thread = thread.number();
    sample.activity = has_stack ? Activity::blocked : Activity::blocked_unseen;
    const core::ThreadTree* tree = nullptr;
    memory.read(thread.tree_variable, tree);
    sample.at = core::sonde_detail_now();
    // The variable of a thread that has ended may hold anything.
    if (ns_on(Thread::cpu_clock_of(id)) != watched.cpu_ns) return false;
    watched.tree = tree;
    sample.track = core::sonde_detail_track_of(tree);
    // gVisor, which tells no registers, also has CPU clocks that miss a short run.
    watched.is_still = has_stack;
    return true;
  }

  /// Unwinds one frame, of which the frame pointer may be unknown.
  static symbols::Unwinder::Step step_blindly(symbols::Registers& frame,
                                              symbols::CopiedMemory& memory) {
    if (frame.frame_pointer == 0 && stacks::unwinder.needs_frame_pointer(frame.address))
      frame.frame_pointer = symbols::FramePointerSearch(stacks::unwinder, memory).find(frame);
    return stacks::unwinder.step(frame, memory);
  }

  std::pmr::map<pid_t, Watched> watched_;
  std::int64_t last_look_ns_ = 0;
};

}  // namespace sonde::sampler
