// Prints the nanoseconds for walking a stack of 15 frames that has been seen before: with Sonde's
// unwinder, and with the C library's backtrace().
#include <execinfo.h>

#include <cstdio>

#include "benchmarks/timing.hpp"
#include "symbols/unwinder.hpp"

namespace {

using namespace sonde::symbols;

constexpr int frames = 15;
Unwinder unwinder;

template <int depth>
[[gnu::noinline]] void measure() {
  if constexpr (depth > 0) {
    measure<depth - 1>();
    asm volatile("");
  } else {
    ucontext_t context{};
    ::getcontext(&context);
    SafeMemory stack;
    int steps = 0;
    const double ours = median_ns(100'000, [&] {
      Registers frame = Registers::of(context);
      for (steps = 0; steps < frames && unwinder.step(frame, stack) == Unwinder::Step::to_caller;)
        ++steps;
    });
    std::array<void*, frames> found{};
    const double theirs = median_ns(10'000, [&] { ::backtrace(found.data(), frames); });
    if (steps == frames) std::printf("%.0f %.0f\n", ours, theirs);
  }
}

}  // namespace

int main() {
  const std::vector<Module> modules = loaded_modules();
  unwinder.set_modules(std::vector<Extent>(modules.begin(), modules.end()));
  measure<frames>();
}
