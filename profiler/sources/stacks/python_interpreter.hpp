// Finding CPython in the process, and where its versions keep the state of a thread.
#pragma once

#include <array>
#include <atomic>
#include <optional>

#include "symbols/modules.hpp"

namespace sonde::stacks::python {

/// Offsets in bytes, from CPython's headers, under the names that the members have there. They hold
/// for all releases of a version on 64-bit Linux. 0 stands for a member that the version lacks.
struct Layout {
  unsigned minor = 0;
  struct {
    unsigned main, threads_head;
  } runtime{};  ///< _PyRuntimeState's main interpreter, and the first thread in that
  struct {
    unsigned thread_id, native_thread_id, cframe, current_frame;
  } thread{};  ///< PyThreadState
  struct {
    unsigned current_frame, previous;
  } cframe{};  ///< _PyCFrame, of which each native call of the evaluation loop has one on its stack
  struct {
    unsigned previous, code, instruction, is_entry, owner;
  } frame{};  ///< _PyInterpreterFrame, or PyFrameObject in 3.10
  struct {
    unsigned qualname, filename, firstlineno, linetable, instructions, firsttraceable, version;
  } code{};  ///< PyCodeObject; 3.10 has only the plain name
  struct {
    unsigned ascii, other;
  } text{};  ///< where the characters of a string begin

  // These are the same in all versions.
  static constexpr unsigned object_type = 8;
  static constexpr unsigned object_size = 16;
  static constexpr unsigned bytes_content = 32;
  static constexpr unsigned text_hash = 24;
  static constexpr unsigned text_state = 32;
  static constexpr unsigned thread_next = 8;
};

// clang-format off
inline constexpr auto layouts = std::to_array<Layout>({
    {10, {40, 8},   {176, 0, 48, 24},  {0, 8},  {24, 32, 96, 0, 0},  {112, 104, 40, 120, 0, 0, 0},      {48, 72}},
    {11, {48, 16},  {152, 160, 56, 0}, {8, 16}, {48, 32, 56, 68, 0}, {128, 112, 72, 136, 184, 168, 0},  {48, 72}},
    {12, {48, 72},  {136, 144, 56, 0}, {0, 8},  {8, 0, 56, 0, 70},   {128, 112, 68, 136, 192, 176, 92}, {40, 56}},
    {13, {0, 0},    {152, 160, 0, 72}, {0, 0},  {8, 0, 56, 0, 70},   {128, 112, 68, 136, 200, 184, 92}, {40, 56}},
});
// clang-format on

/// Nothing changes in one that has been published, so any thread or signal handler may read it.
struct Interpreter {
  std::uintptr_t begin = 0;  ///< of its module
  std::uintptr_t end = 0;
  bool fills_module = false;  ///< and is not linked into a program that has code of its own
  unsigned minor = 0;         ///< of Python 3; 0 for anything before 3.10
  bool is_free_threaded = false;
  Layout layout{};
  std::uintptr_t runtime = 0;    ///< _PyRuntime
  std::uintptr_t code_type = 0;  ///< PyCode_Type
  // Both only read, and need no GIL. They may be called once the loader has relocated the module.
  std::uintptr_t (*own_thread_state)() = nullptr;
  int (*is_finalizing)() = nullptr;

  [[nodiscard]] bool holds(std::uintptr_t address) const { return address - begin < end - begin; }
  [[nodiscard]] bool is_readable() const { return layout.minor != 0; }
};

/// Looks at each loaded module in the order of loading, under the loader's lock. It calls nothing
/// in a module, which may not have been relocated yet, and allocates nothing.
class Search {
 public:
  void look_at(const dl_phdr_info& info) {
    if (found) return;
    const symbols::Linkage module(info);
    // A program that uses one of these variables may have the only live copy of it.
    if (runtime_ == nullptr) runtime_ = module.variable("_PyRuntime");
    if (code_type_ == nullptr) code_type_ = module.variable("PyCode_Type");
    void* const own_thread_state = module.definition("PyGILState_GetThisThreadState");
    if (own_thread_state == nullptr) return;
    void* is_finalizing = module.definition("Py_IsFinalizing");
    if (is_finalizing == nullptr) is_finalizing = module.definition("_Py_IsFinalizing");
    const symbols::Extent extent = symbols::extent_of(info);
    found = {.begin = extent.begin,
             .end = extent.end,
             .minor = minor_version_of(module),
             .is_free_threaded = module.definition("_Py_DecRefShared") != nullptr,
             .runtime = reinterpret_cast<std::uintptr_t>(runtime_),
             .code_type = reinterpret_cast<std::uintptr_t>(code_type_),
             .own_thread_state = reinterpret_cast<std::uintptr_t (*)()>(own_thread_state),
             .is_finalizing = reinterpret_cast<int (*)()>(is_finalizing)};
    const bool is_whole = runtime_ != nullptr && code_type_ != nullptr && is_finalizing != nullptr;
    for (const Layout& layout : layouts) {
      if (layout.minor == found->minor && is_whole && !found->is_free_threaded)
        found->layout = layout;
    }
    if (found->layout.minor == 13) take_debug_offsets(found->layout);
  }

  std::optional<Interpreter> found;

 private:
  static unsigned minor_version_of(const symbols::Linkage& module) {
    if (const void* version = module.variable("Py_Version"))  // since 3.11
      return *static_cast<const unsigned long*>(version) >> 16U & 0xFFU;
    return module.definition("Py_NewRef") != nullptr ? 10 : 0;  // since 3.10
  }

  /// In 3.13 these two offsets differ between processors, and _PyRuntime begins with a table that
  /// has them, _Py_DebugOffsets.
  void take_debug_offsets(Layout& layout) const {
    constexpr std::size_t interpreters_head = 5;  // which the main interpreter follows
    constexpr std::size_t threads_head = 9;
    const auto* const table = static_cast<const std::uint64_t*>(runtime_);
    layout.runtime = {static_cast<unsigned>(table[interpreters_head] + sizeof(void*)),
                      static_cast<unsigned>(table[threads_head])};
  }

  const void* runtime_ = nullptr;
  const void* code_type_ = nullptr;
};

/// Null if none is loaded. CodeMap::update() publishes it, and any thread or signal handler reads.
inline constinit std::atomic<const Interpreter*> interpreter{nullptr};
/// The interpreter has been seen on a stack. Any thread or signal handler sets it.
inline constinit std::atomic<bool> has_run{false};

}  // namespace sonde::stacks::python
