// Walking a whole stack: native frames, with Python's among them. Safe in a signal handler.
#pragma once

#include "sources/stacks/code_map.hpp"
#include "sources/stacks/python_frames.hpp"

namespace sonde::stacks {

/// Hands out the Python frames of a thread as an unwinding passes the native frames that run them.
/// `find_state(interpreter)` gives the thread's PyThreadState, and is called only if it is needed.
template <class Memory, class FindState>
class PythonFrames {
 public:
  PythonFrames(Memory& memory, FindState find_state) : memory_(memory), find_state_(find_state) {}

  /// Takes note of a native frame. True if it is the interpreter's, and Python frames stand for it.
  bool replace(std::uintptr_t address) {
    if (python_ == nullptr || !python_->holds(address)) return false;
    if (!python::has_run) python::has_run = true;
    start();
    return has_any_ && python_->fills_module;
  }

  /// Calls `add(word)` for the frames that run below a stack pointer.
  void add_below(std::uintptr_t stack_pointer, auto& add) {
    for (; line_ != 0 && anchor_ < stack_pointer; advance()) add(line_);
  }

  /// For a native stack that could not be followed to its end.
  void add_rest(auto& add) {
    if (python_ != nullptr && python::has_run) start();
    add_below(UINTPTR_MAX, add);
  }

  /// Whether the stack depends on the thread's Python frames, even if there are none now.
  [[nodiscard]] bool was_asked() const { return calls_.has_value(); }
  [[nodiscard]] bool is_cut() const { return calls_ && calls_->is_cut(); }

 private:
  void start() {
    if (calls_ || !python_->is_readable()) return;
    calls_.emplace(python_->layout, python_->code_type, memory_, find_state_(*python_));
    advance();
    has_any_ = line_ != 0;
  }

  void advance() {
    line_ = 0;
    for (python::Call call{}; line_ == 0 && calls_->next(call);) {
      anchor_ = calls_->take_anchor();
      line_ = python::lines.load()->line_of(call, python_->layout, memory_);
    }
  }

  const python::Interpreter* const python_ = python::interpreter;
  Memory& memory_;
  FindState find_state_;
  std::optional<python::Calls<Memory>> calls_;
  std::uint64_t line_ = 0;  ///< of the next frame, or 0
  std::uintptr_t anchor_ = 0;
  bool has_any_ = false;
};

/// The Python frames of the calling thread.
inline auto own_python_frames(symbols::ScatteredMemory& memory) {
  return PythonFrames(memory, [&memory](const python::Interpreter& python) {
    // The interpreter may have been unloaded a moment ago.
    char code = 0;
    const bool is_there =
        memory.read(reinterpret_cast<std::uintptr_t>(python.own_thread_state), code);
    return is_there ? python.own_thread_state() : 0;
  });
}

/// Calls `add(word)` for each frame from `frame` outwards, with an address, a python::Line or a
/// mark. `step(frame)` unwinds one native frame, for at most `most_steps`.
void walk(symbols::Registers frame, std::size_t most_steps, auto step, auto& python, auto&& add) {
  using Step = symbols::Unwinder::Step;
  Step last = Step::to_caller;
  for (std::size_t steps = 0; last == Step::to_caller && steps < most_steps; ++steps) {
    if (!python.replace(frame.address)) add(frame.address);
    last = step(frame);
    python.add_below(last == Step::at_outermost ? UINTPTR_MAX : frame.stack_pointer, add);
  }
  if (last != Step::at_outermost) {
    add(unknown_callers);
    python.add_rest(add);
  }
  if (python.is_cut()) add(frames_left_out);
}

}  // namespace sonde::stacks
