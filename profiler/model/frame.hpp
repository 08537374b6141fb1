// A frame is one step of a path: a region, a call, a kernel, a sampled function.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sonde::model {

enum class FrameKind : std::uint8_t {
  // Rows, which a thread enters and leaves:
  region,
  loop,
  call,      ///< of a library, such as MPI
  gpu_call,  ///< of a GPU's runtime or driver
  parallel,  ///< a parallel region
  task,
  barrier,
  caller,  ///< a function on the way to a call; it has the time of the calls below it
  // GPU work, below the row that launched it:
  kernel,
  copy,
  memset,
  // Samples, below their row: the number of the thread, and then its functions, outermost first.
  thread,
  function,
  group,  ///< a heading or a part that a report makes up
};

constexpr bool is_row(FrameKind kind) { return kind < FrameKind::kernel; }
constexpr bool is_call(FrameKind kind) {
  return kind == FrameKind::call || kind == FrameKind::gpu_call;
}
constexpr bool is_gpu_work(FrameKind kind) { return !is_row(kind) && kind < FrameKind::thread; }

/// What a frame does, as a set of the bits in `role`. Analyses test roles, and never names.
using Roles = std::uint16_t;

namespace role {
constexpr Roles initialise = 1U << 0U;  ///< programs call it to start or end a runtime
constexpr Roles launch = 1U << 1U;
constexpr Roles graph = 1U << 2U;  ///< it acts on a whole graph of GPU work
constexpr Roles asynchronous = 1U << 3U;
constexpr Roles wait = 1U << 4U;
constexpr Roles allocate = 1U << 5U;
constexpr Roles free = 1U << 6U;
constexpr Roles receive = 1U << 7U;       ///< it can wait only for senders
constexpr Roles probe = 1U << 8U;         ///< it waits for a message, and does not take it
constexpr Roles poll = 1U << 9U;          ///< it returns at once, so programs spin on it
constexpr Roles communicate = 1U << 10U;  ///< a kernel that mostly waits for other GPUs
constexpr Roles pageable = 1U << 11U;     ///< one end of a copy is pageable host memory
constexpr Roles library = 1U << 12U;      ///< a function that is not the user's own
constexpr Roles inlined = 1U << 13U;      ///< into the function of the frame above
constexpr Roles own = 1U << 14U;          ///< the time is Sonde's, and not the program's
}  // namespace role

enum class Direction : std::uint8_t { none, to_device, to_host, on_device, on_host };

/// A place in the program. Any part may be unknown.
struct Location {
  std::string_view module{};
  std::string_view file{};
  std::uint32_t line = 0;
  std::uint32_t offset = 0;     ///< from the start of the function, where the line is unknown
  std::string_view function{};  ///< of a call site; the frame of a function has it as its name

  [[nodiscard]] bool is_call_site() const { return !function.empty(); }
  /// As in `halo.cpp:40`, `+0x1f` or nothing.
  [[nodiscard]] std::string line_text() const;
  /// As in `exchange halo.cpp:40` or `exchange+0x1f`.
  [[nodiscard]] std::string text() const;
};

/// It owns none of its texts.
struct Frame {
  FrameKind kind = FrameKind::region;
  std::string_view name{};    ///< empty for a copy, a memset, and code without a symbol
  std::string_view source{};  ///< of a row; empty for the program's own regions
  Roles roles = 0;
  Direction direction = Direction::none;  ///< of a copy
  Location location{};
  std::string_view detail{};  ///< tells apart GPU work of one name, such as by a Kokkos label

  [[nodiscard]] bool has(Roles any_of) const { return (roles & any_of) != 0; }
  [[nodiscard]] bool is_mpi_call() const { return source == "mpi"; }
  /// The name, or words that stand for a missing one.
  [[nodiscard]] std::string_view title() const;
};

/// Adds the roles of the calls and kernels that Sonde knows by name, which files do not store.
Frame with_known_roles(Frame frame);

/// For a format that has only names: a call of CUDA or MPI, or else a region.
Frame frame_named(std::string_view name);

/// A frame's kind and source as one word, such as `openmp_task`, and as a .cali attribute.
std::string kind_name(const Frame& frame);
std::string kind_attribute(const Frame& frame);
/// The inverses. A word that is unknown names the source of a call, and an attribute a region.
Frame frame_of_kind(std::string_view kind, std::string_view name);
Frame frame_of_attribute(std::string_view attribute, std::string_view name);

}  // namespace sonde::model
