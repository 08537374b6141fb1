#include "miniapps/transfer/experiment.hpp"

#include <fmt/core.h>

#include <sonde/sonde.hpp>

#include "miniapps/common/console.hpp"
#include "miniapps/common/world.hpp"

namespace transfer {
namespace {

/// As programs usually get it: with no advice on huge pages.
Array allocate_pageable(std::size_t size) {
  auto* data = static_cast<float*>(std::malloc(size * sizeof(float)));
  if (data == nullptr) throw std::bad_alloc();
  return {Memory::pageable, {data, std::free}, size};
}

/// Small arrays are not worth waking the threads for, which would then spin during the next timing.
constexpr std::size_t worth_threads = std::size_t{1} << 20U;

template <class Value>
void fill_on_host(const Array& array, Value value) {
  float* data = array.data.get();
#pragma omp parallel for if (array.size > worth_threads)
  for (std::size_t n = 0; n < array.size; ++n) data[n] = value(n);
}

}  // namespace

const char* name_of(Memory memory) {
  return std::array{"pageable", "pinned", "device"}.at(static_cast<std::size_t>(memory));
}

std::string in_units(double bytes) {
  for (const char* unit : {"B", "kB", "MB"}) {
    if (bytes < 999.5) return fmt::format("{:.3g} {}", bytes, unit);
    bytes /= 1000;
  }
  return fmt::format("{:.3g} GB", bytes);
}

Array Experiment::allocate(Memory memory, std::size_t size) {
  SONDE_SCOPE("allocate");
  Clock::time_point start = Clock::now();
  Array array =
      memory == Memory::pageable ? allocate_pageable(size) : backend.allocate(memory, size);
  const double seconds = seconds_since(start);
  start = Clock::now();
  fill_with_poison(array);
  const double first_touch = seconds_since(start);

  const std::string key = fmt::format("allocate.{}.", name_of(memory));
  if (!result.figures.try_emplace(key + "seconds", seconds).second) return array;
  result.figures[key + "bytes"] = static_cast<double>(array.bytes());
  allocations_ += fmt::format("  {:<9}{:>8} in {:.3f} ms", name_of(memory),
                              in_units(static_cast<double>(array.bytes())), 1e3 * seconds);
  if (memory == Memory::pageable) {
    result.figures[key + "first_touch_seconds"] = first_touch;
    allocations_ += fmt::format(", and {:.3f} ms to touch its pages", 1e3 * first_touch);
  }
  allocations_ += '\n';
  return array;
}

Array Experiment::make_source(Memory memory, std::size_t size) {
  Array array = allocate(memory, size);
  SONDE_SCOPE("fill");
  if (memory == Memory::device) {
    backend.fill_with_pattern(array);
  } else {
    fill_on_host(array, [](std::size_t n) { return pattern(n); });
  }
  return array;
}

void Experiment::fill_with_poison(const Array& array) {
  SONDE_SCOPE("fill");
  if (array.memory == Memory::device) return backend.fill_with_poison(array);
  fill_on_host(array, [](std::size_t) { return poison; });
}

void Experiment::check(const Array& array, float added) {
  SONDE_SCOPE("verification");
  checked_ += array.size;
  if (array.memory == Memory::device) {
    wrong_ += backend.count_wrong(array);
    return;
  }
  const float* data = array.data.get();
  std::uint64_t wrong = 0;
#pragma omp parallel for reduction(+ : wrong) if (array.size > worth_threads)
  for (std::size_t n = 0; n < array.size; ++n) wrong += data[n] == pattern(n) + added ? 0 : 1;
  wrong_ += wrong;
}

void Experiment::set_headline(const miniapp::Timing& timing, double bytes) {
  result.timing = timing;
  result.rate = bytes / timing.median;
}

void Experiment::finish() {
  fmt::print("\nAllocation:\n{}", allocations_);
  settle_verdict(checked_, wrong_, result);
}

void settle_verdict(std::uint64_t own_checked, std::uint64_t own_wrong, miniapp::Result& result) {
  using miniapp::Verdict;
  const std::uint64_t wrong = miniapp::world::sum(own_wrong);
  const std::uint64_t checked = miniapp::world::sum(own_checked);
  result.verdict = wrong == 0 ? Verdict::passed : Verdict::failed;
  result.verification_value = wrong;
  result.figures["floats_checked"] = static_cast<double>(checked);
  miniapp::print_field("Checked",
                       fmt::format("{} floats, {} wrong ({}{})", miniapp::with_commas(checked),
                                   miniapp::with_commas(wrong), label_of(result.verdict),
                                   wrong == 0 ? "" : ": so are the rates"));
}

}  // namespace transfer
