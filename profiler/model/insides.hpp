// What happens inside kernels: where their warps wait, from PC sampling, and how busy they keep
// each part of the GPU, from PM sampling. Samples belong to a kernel's code and not to a launch,
// and cover only a part of its time, so only their ratios mean anything. See
// docs/inside-kernels.md.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <string>
#include <tuple>

namespace sonde::model::inside {

/// What a sampled warp was doing. The names are NVIDIA's.
enum Stall : std::uint8_t {
  selected,  ///< it issued an instruction
  not_selected,
  long_scoreboard,
  lg_throttle,
  tex_throttle,
  drain,
  short_scoreboard,
  mio_throttle,
  math_pipe_throttle,
  gmma,
  wait,
  dispatch_stall,
  barrier,
  membar,
  branch_resolving,
  no_instructions,
  imc_miss,
  sleeping,
  misc,
  stall_count,
};

struct StallWords {
  std::string_view name;
  std::string_view meaning;
};

inline constexpr std::array<StallWords, stall_count> stalls{{
    {"selected", "issuing an instruction"},
    {"not_selected", "ready, while another warp issues"},
    {"long_scoreboard", "waiting for data from global or local memory"},
    {"lg_throttle", "the queue to global and local memory is full"},
    {"tex_throttle", "the queue to the texture unit is full"},
    {"drain", "finished, but its stores and atomics are not"},
    {"short_scoreboard", "waiting for shared memory, a special function or a conversion"},
    {"mio_throttle", "the queue to shared memory and the special functions is full"},
    {"math_pipe_throttle", "the arithmetic unit that it needs is busy"},
    {"gmma", "waiting for the tensor cores"},
    {"wait", "waiting a few cycles for the instruction before"},
    {"dispatch_stall", "held back by a conflict over registers"},
    {"barrier", "waiting for other warps at __syncthreads"},
    {"membar", "waiting at a memory fence"},
    {"branch_resolving", "waiting for the target of a branch"},
    {"no_instructions", "waiting for its next instruction to be fetched"},
    {"imc_miss", "waiting for a constant or a kernel argument"},
    {"sleeping", "asleep, or yielding to other threads of the warp"},
    {"misc", "waiting for some other reason"},
}};

/// `misc` for a name that is unknown.
inline Stall stall_named(std::string_view name) {
  const auto* found = std::ranges::find(stalls, name, &StallWords::name);
  return found != stalls.end() ? static_cast<Stall>(found - stalls.begin()) : misc;
}

/// The sorts of machine instruction that the rules tell apart.
enum class Operation : std::uint8_t {
  other,  ///< integers, comparisons, moves and control
  fp32,
  fp64,
  tensor,
  special,     ///< a reciprocal, a root, an exponential, a logarithm or a sine, in hardware
  reciprocal,  ///< a special function of a value that seldom changes
  rounding,    ///< a conversion to or from an integer
  precision,   ///< a conversion to or from fp64
  check,       ///< the test or the call by which a division or a root leaves its usual way
  routine,     ///< in a subroutine of the compiler's, such as a 64-bit division or pow
  load,
  store,
  atomic,
  shared,
  shared_atomic,
  shuffle,
  local,
  barrier,
  split,  ///< a branch of which warps take both ways
  poll,   ///< it reads the clock, sleeps, or loads a volatile value
};

inline constexpr auto operation_names = std::to_array<std::string_view>(
    {"other",         "fp32",    "fp64",    "tensor",  "special", "reciprocal", "rounding",
     "precision",     "check",   "routine", "load",    "store",   "atomic",     "shared",
     "shared_atomic", "shuffle", "local",   "barrier", "split",   "poll"});

/// In the user's code. Without `-lineinfo` it is empty.
struct Line {
  std::string file{};
  std::uint32_t number = 0;

  auto operator<=>(const Line&) const = default;
  static auto fields(auto& self) { return std::tie(self.file, self.number); }
};

/// Of some instructions. A warp that waits for a result counts for the instruction that makes it.
struct Samples {
  std::array<double, stall_count> stalls{};
  /// Of memory instructions, as many times as they were `selected`:
  double bytes = 0;        ///< that one thread asks for
  double round_trips = 0;  ///< the waits for memory that no earlier wait has overlapped

  [[nodiscard]] double issued() const { return stalls[selected]; }
  [[nodiscard]] double total() const { return std::reduce(stalls.begin(), stalls.end()); }
  void operator+=(const Samples& more) {
    for (std::size_t stall = 0; stall < stall_count; ++stall) stalls[stall] += more.stalls[stall];
    bytes += more.bytes;
    round_trips += more.round_trips;
  }
};

/// A counter that ends in `_ns` is the time that its work would take with the unit fully busy.
enum Counter : std::uint8_t {
  sampled_ns,  ///< the kernel's time that the other counters are of
  sm_ns,       ///< in which a multiprocessor has a warp, on average
  warps_ns,
  issue_ns,
  lanes_ns,  ///< as issue_ns, for the threads that take part
  dram_ns,
  l2_ns,
  l2_sectors_ns,
  l2_hottest_ns,  ///< the sectors of the busiest slice
  l1_requests_ns,
  load_store_ns,
  shared_ns,
  conflicts_ns,
  fp32_ns,
  fp64_ns,
  tensor_ns,
  integer_ns,
  special_ns,
  dram_read_bytes,
  dram_written_bytes,
  l2_bytes,
  l1_fill_bytes,
  cycles,
  counter_count,
};

inline constexpr std::array<std::string_view, counter_count> counter_names{
    "sampled_ns",    "sm_ns",         "warps_ns",      "issue_ns",        "lanes_ns",
    "dram_ns",       "l2_ns",         "l2_sectors_ns", "l2_hottest_ns",   "l1_requests_ns",
    "load_store_ns", "shared_ns",     "conflicts_ns",  "fp32_ns",         "fp64_ns",
    "tensor_ns",     "integer_ns",    "special_ns",    "dram_read_bytes", "dram_written_bytes",
    "l2_bytes",      "l1_fill_bytes", "cycles"};

/// A counter that this GPU does not give is NaN.
using Counters = std::array<double, counter_count>;

struct Kernel {
  Line entry{};  ///< where its code begins
  std::map<std::pair<Line, Operation>, Samples> samples{};
  double idle_samples = 0;  ///< in which no warp of the scheduler issued
  Counters counters{};
  // Its time under PM sampling that could not be told from other work:
  double mixed_ns = 0;       ///< which ran before or after it in the same interval
  double overlapped_ns = 0;  ///< which ran beside it

  void operator+=(const Kernel& more) {
    if (entry.number == 0) entry = more.entry;
    for (const auto& [spot, its] : more.samples) samples[spot] += its;
    idle_samples += more.idle_samples;
    for (std::size_t one = 0; one < counter_count; ++one) counters[one] += more.counters[one];
    mixed_ns += more.mixed_ns;
    overlapped_ns += more.overlapped_ns;
  }
  static auto fields(auto& self) {
    auto& [a, b, c, d, e, f] = self;
    return std::tie(a, b, c, d, e, f);
  }
};

/// What the driver says of the GPU that was sampled.
struct Device {
  double multiprocessors = 0;
  double warps = 0;            ///< that a multiprocessor can hold
  double fp64_slowdown = 0;    ///< against fp32
  double bytes_per_cycle = 0;  ///< of DRAM at its peak, for each multiprocessor
};

/// The full name of a kernel, and its file if another kernel has that name too.
using KernelKey = std::pair<std::string, std::string>;

}  // namespace sonde::model::inside

namespace sonde::model {

struct Insides {
  inside::Device device{};
  std::map<inside::KernelKey, inside::Kernel> kernels{};

  void merge(const Insides& other) {
    if (kernels.empty()) device = other.device;
    for (const auto& [key, kernel] : other.kernels) kernels[key] += kernel;
  }
  /// Whether kernels that have a tenth of the samples have no source lines.
  [[nodiscard]] bool lack_lines() const {
    double all = 0;
    double lacking = 0;
    for (const auto& [key, kernel] : kernels) {
      for (const auto& [spot, samples] : kernel.samples) {
        all += samples.total();
        lacking += kernel.entry.file.empty() ? samples.total() : 0;
      }
    }
    return 10 * lacking > all;
  }
  /// Null if the kernel has no samples. `frame` is a model::Frame.
  [[nodiscard]] const inside::Kernel* find(const auto& frame) const {
    const auto found = kernels.find({std::string(frame.name), std::string(frame.location.file)});
    return found != kernels.end() ? &found->second : nullptr;
  }
  static auto fields(auto& self) { return std::tie(self.device, self.kernels); }
};

}  // namespace sonde::model
