// The modes that time a series of equal copies.
#include <fmt/core.h>
#include <omp.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/world.hpp"
#include "miniapps/transfer/experiment.hpp"

namespace transfer {
namespace {

/// Copies in one direction. Each goes to a slot of its own, as far as there are slots, so that each
/// can be checked.
struct Flow {
  Array from;
  std::vector<Array> slots;
  int stream = 0;
};

struct Times {
  double returned = 0;
  double arrived = 0;
};

class Series {
 public:
  Series(Experiment& experiment, std::size_t slots) : experiment_(experiment), slots_(slots) {
    fmt::print("\n{:<34}{:>14}{:>14}{:>9}\n", "", "returned (ms)", "arrived (ms)", "GB/s");
  }

  [[nodiscard]] Array source(Memory memory) const {
    return experiment_.make_source(memory, experiment_.options.floats);
  }

  [[nodiscard]] std::vector<Array> slots(Memory memory) const {
    std::vector<Array> arrays(slots_);
    for (Array& array : arrays) array = experiment_.allocate(memory, experiment_.options.floats);
    return arrays;
  }

  /// Prints a row. `key` names its region and its figures.
  Times measure(const std::string& key, const std::string& label, Call call,
                const std::vector<Flow>& flows, bool is_headline) {
    const Options& options = experiment_.options;
    warm_up(call, flows);
    const auto runs = miniapp::repeat_runs(options.common.repeat, [&](miniapp::Turn turn) {
      return run_once(turn == miniapp::Turn::warm_up ? "warm_up" : key, call, flows);
    });
    const miniapp::Timing timing = miniapp::summarise(runs, &Times::arrived);
    const Times times{miniapp::summarise(runs, &Times::returned).median, timing.median};
    const auto bytes =
        static_cast<double>(flows.size() * options.copies * flows.front().from.bytes());
    if (is_headline) experiment_.set_headline(timing, bytes);
    experiment_.result.figures.insert({{key + ".returned_seconds", times.returned},
                                       {key + ".arrived_seconds", times.arrived},
                                       {key + ".bytes", bytes},
                                       {key + ".rate", bytes / times.arrived}});
    fmt::print("{:<34}{:>14.3f}{:>14.3f}{:>9.1f}\n", label, 1e3 * times.returned,
               1e3 * times.arrived, bytes / times.arrived / 1e9);
    std::fflush(stdout);
    return times;
  }

 private:
  /// The first copy of a kind sets the driver's own buffers up.
  void warm_up(Call call, const std::vector<Flow>& flows) const {
    SONDE_SCOPE("warm_up");
    experiment_.backend.prepare(call);
    for (const Flow& flow : flows) {
      const std::size_t size = std::min<std::size_t>(flow.from.size, 1U << 22U);
      experiment_.backend.copy(flow.slots.front().part(0, size), flow.from.part(0, size), call,
                               flow.stream);
    }
    experiment_.backend.wait();
  }

  Times run_once(const std::string& key, Call call, const std::vector<Flow>& flows) {
    Backend& backend = experiment_.backend;
    for (const Flow& flow : flows) {
      for (const Array& slot : flow.slots) experiment_.fill_with_poison(slot);
    }
    miniapp::world::barrier();
    Times times;
    {
      SONDE_SCOPE(key);
      const Clock::time_point start = Clock::now();
      for (std::uint64_t copy = 0; copy < experiment_.options.copies; ++copy) {
        for (const Flow& flow : flows)
          backend.copy(flow.slots[copy % slots_], flow.from, call, flow.stream);
      }
      times.returned = seconds_since(start);
      backend.wait();
      times.arrived = seconds_since(start);
    }
    for (const Flow& flow : flows) {
      for (const Array& slot : flow.slots) experiment_.check(slot);
    }
    return times;
  }

  Experiment& experiment_;
  std::size_t slots_;
};

std::string key_of(Memory memory, Call call) {
  constexpr std::array calls{"blocking", "async", "ring"};
  return fmt::format("{}_{}", name_of(memory), calls.at(static_cast<std::size_t>(call)));
}

using Table = std::map<std::pair<Memory, Call>, Times>;

void print_conclusions(const Table& table) {
  for (const Memory memory : {Memory::pageable, Memory::pinned}) {
    const Times times = table.at({memory, Call::asynchronous});
    fmt::print("With {} memory, asynchronous calls leave the host free for {:.0f}% of the time.\n",
               name_of(memory), 100 * (1 - times.returned / times.arrived));
  }
  const double pageable = table.at({Memory::pageable, Call::blocking}).arrived;
  const double pinned = table.at({Memory::pinned, Call::asynchronous}).arrived;
  fmt::print("Pinned memory is {:.1f} times as fast as pageable.\n", pageable / pinned);
  if (const auto ring = table.find({Memory::pageable, Call::ring}); ring != table.end()) {
    fmt::print(
        "The ring on {} threads makes pageable memory {:.1f} times as fast: {:.0f}% of pinned.\n",
        omp_get_max_threads(), pageable / ring->second.arrived,
        100 * pinned / ring->second.arrived);
  }
}

void measure_with_host(Series& series, const Backend& backend, bool is_to_device) {
  Flow flow;
  if (is_to_device) {
    flow.slots = series.slots(Memory::device);
  } else {
    flow.from = series.source(Memory::device);
  }
  Table table;
  for (const Memory memory : {Memory::pageable, Memory::pinned}) {
    if (is_to_device) {
      flow.from = {};
      flow.from = series.source(memory);
    } else {
      flow.slots.clear();
      flow.slots = series.slots(memory);
    }
    for (const Call call : {Call::blocking, Call::asynchronous, Call::ring}) {
      if (backend.name_of(call).empty() || (call == Call::ring && memory == Memory::pinned))
        continue;
      table[{memory, call}] = series.measure(
          key_of(memory, call), fmt::format("{}, {}", name_of(memory), backend.name_of(call)), call,
          {flow}, memory == Memory::pinned && call == Call::asynchronous);
    }
  }
  fmt::print("\n");
  print_conclusions(table);
}

void measure_on_device(Series& series, const Backend& backend) {
  const Flow flow{series.source(Memory::device), series.slots(Memory::device)};
  for (const Call call : {Call::blocking, Call::asynchronous}) {
    series.measure(key_of(Memory::device, call), backend.name_of(call), call, {flow},
                   call == Call::asynchronous);
  }
  fmt::print("\nEach byte is read and written, so the memory moves twice that.\n");
}

void measure_both(Series& series) {
  const Flow in{series.source(Memory::pinned), series.slots(Memory::device)};
  Flow out{series.source(Memory::device), series.slots(Memory::pinned)};
  const Times in_turn = series.measure("in_turn", "pinned, in turn on one stream",
                                       Call::asynchronous, {in, out}, false);
  out.stream = 1;
  const Times at_once = series.measure("at_once", "pinned, at once on two streams",
                                       Call::asynchronous, {in, out}, true);
  fmt::print("\nGB/s counts both directions. At once is {:.2f} times as fast; 2 is the most.\n",
             in_turn.arrived / at_once.arrived);
  if (in_turn.arrived > 2 * at_once.arrived)
    fmt::print("What is above 2 is noise, or the fixed cost of each copy.\n");
}

}  // namespace

void measure_copies(Experiment& experiment, std::size_t slots) {
  Series series(experiment, slots);
  const Mode mode = experiment.options.mode;
  if (mode == Mode::on_device) return measure_on_device(series, experiment.backend);
  if (mode == Mode::both) return measure_both(series);
  measure_with_host(series, experiment.backend, mode == Mode::to_device);
}

}  // namespace transfer
