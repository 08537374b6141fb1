// Walking the Python frames of a thread, with no GIL, no lock and no allocation. `Memory` checks
// each read, as symbols::SafeMemory does, unless it is TrustedMemory.
#pragma once

#include <cstring>

#include "sources/stacks/python_lines.hpp"

namespace sonde::stacks::python {

/// For a thread's own frames while it makes a call, when all of them are whole.
struct TrustedMemory {
  template <class T>
  [[gnu::always_inline]] bool read(std::uintptr_t address, T& value) const {
    std::memcpy(&value, reinterpret_cast<const void*>(address),  // NOLINT(*-no-int-to-ptr)
                sizeof value);
    return true;
  }
};

/// The calls of one thread, the innermost first. Each native call of the evaluation loop runs some
/// of them in a row, and has an *anchor*: an address in its frame of the native stack.
template <class Memory>
class Calls {
 public:
  [[gnu::always_inline]] Calls(const Layout& layout, std::uintptr_t code_type, Memory& memory,
                               std::uintptr_t thread_state)
      : layout_(layout), code_type_(code_type), memory_(memory) {
    if (thread_state == 0) return;
    if (layout.thread.cframe != 0) cframe_ = read(memory, thread_state + layout.thread.cframe);
    frame_ =
        read(memory, layout.thread.current_frame != 0 ? thread_state + layout.thread.current_frame
                                                      : cframe_ + layout.cframe.current_frame);
  }

  /// False at the end, and at anything that is no frame.
  [[gnu::always_inline]] bool next(Call& call) {
    const Layout& layout = layout_;
    while (frame_ != 0 && ++steps_ <= most_steps) {
      last_ = frame_;
      frame_ = read(memory_, last_ + layout.frame.previous);
      if (is_shim(last_)) continue;
      call.code = read(memory_, last_ + layout.frame.code);
      is_broken_ = read(memory_, call.code + Layout::object_type) != code_type_;
      const std::uintptr_t place = last_ + layout.frame.instruction;
      call.instruction = layout.minor == 10
                             ? read<std::int32_t>(memory_, place)
                             : static_cast<std::intptr_t>(read(memory_, place) - call.code -
                                                          layout.code.instructions) >>
                                   1;
      return !is_broken_;
    }
    return false;
  }

  /// Of the call that next() has given. Call it for every call or for none.
  std::uintptr_t take_anchor() {
    const Layout& layout = layout_;
    if (layout.frame.owner == 0) {
      const bool is_entry =
          layout.minor == 10 || read<std::uint8_t>(memory_, last_ + layout.frame.is_entry) != 0;
      return is_entry ? std::exchange(cframe_, read(memory_, cframe_ + layout.cframe.previous))
                      : cframe_;
    }
    if (steps_ > shim_step_) {
      shim_ = frame_;
      for (shim_step_ = steps_ + 1; shim_ != 0 && !is_shim(shim_); ++shim_step_)
        shim_ = shim_step_ < most_steps ? read(memory_, shim_ + layout.frame.previous) : 0;
    }
    return shim_;
  }

  [[nodiscard]] bool is_broken() const { return is_broken_; }
  [[nodiscard]] bool is_cut() const { return steps_ > most_steps; }

 private:
  static constexpr unsigned most_steps = 4000;

  /// Since 3.12 the evaluation loop begins with a frame that has no function, on the native stack.
  [[gnu::always_inline]] bool is_shim(std::uintptr_t frame) {
    constexpr std::uint8_t owned_by_c_stack = 3;
    const unsigned owner = layout_.frame.owner;
    return owner != 0 && read<std::uint8_t>(memory_, frame + owner) == owned_by_c_stack;
  }

  const Layout& layout_;
  std::uintptr_t code_type_;
  Memory& memory_;
  std::uintptr_t frame_ = 0;  ///< the next
  std::uintptr_t last_ = 0;
  std::uintptr_t cframe_ = 0;
  std::uintptr_t shim_ = 0;  ///< the nearest above `last_`
  unsigned shim_step_ = 0;
  unsigned steps_ = 0;
  bool is_broken_ = false;
};

/// A hash of all the Python calls of the calling thread, or nothing if they make no sense. Each
/// launch pays for it, so it is compiled for each layout.
template <std::size_t Version = 0, class Memory>
std::optional<std::uint64_t> hash_of_own_calls(const Interpreter& python, Memory memory) {
  static constexpr Layout layout = layouts[Version];
  if constexpr (Version + 1 < layouts.size()) {
    if (python.layout.minor != layout.minor) return hash_of_own_calls<Version + 1>(python, memory);
  }
  Calls calls(layout, python.code_type, memory, python.own_thread_state());
  std::uint64_t hash = 0;
  for (Call call{}; calls.next(call);) hash = 31 * hash + key_of(call, layout, memory);
  return calls.is_broken() ? std::nullopt : std::optional(hash);
}

/// The state of another thread, which is known by the kernel's id and by its pthread_t; 0 if it
/// runs no Python in the main interpreter.
std::uintptr_t state_of_thread(const Interpreter& python, auto& memory, pid_t id,
                               std::uintptr_t handle) {
  constexpr unsigned most_threads = 4096;
  const Layout& layout = python.layout;
  const std::uintptr_t main = read(memory, python.runtime + layout.runtime.main);
  std::uintptr_t state = read(memory, main + layout.runtime.threads_head);
  for (unsigned count = 0; state != 0 && count < most_threads; ++count) {
    const bool has_its_id =
        layout.thread.native_thread_id != 0
            ? read<pid_t>(memory, state + layout.thread.native_thread_id) == id
            : handle != 0 && read(memory, state + layout.thread.thread_id) == handle;
    // Until a new thread has started, its state has the id of the thread that made it.
    if (Call call{}; has_its_id && Calls(layout, python.code_type, memory, state).next(call))
      return state;
    state = read(memory, state + Layout::thread_next);
  }
  return 0;
}

}  // namespace sonde::stacks::python
