// Taking a sample, in a signal handler. It allocates nothing, takes no lock and resolves no name.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <span>

#include "core/paths.hpp"
#include "symbols/unwinder.hpp"

namespace sonde::sampler {

// Marks that stand in a sample's addresses for frames that it lacks.
constexpr std::uintptr_t unknown_callers = 1;  ///< the stack could not be followed further
constexpr std::uintptr_t frames_left_out = 2;  ///< the middle of a deep stack

struct Weight {
  std::uint64_t count = 0;
  std::uint64_t ns = 0;  ///< the CPU time that the samples stand for

  void operator+=(const Weight& more) { *this = {count + more.count, ns + more.ns}; }
};

struct Sample {
  std::uint32_t thread;  ///< its Thread::number()
  core::PathId path;
  Weight weight;  ///< more than one if the kernel's tick is longer than the period
  std::span<const std::uintptr_t> addresses;  ///< the innermost first
};

/// What the timers counted and no sample holds.
struct Uncaptured {
  Weight dropped;        ///< for want of room
  std::uint64_t own_ns;  ///< in Sonde's threads
};

// The sampler sets both under its mutex, and the signal handlers of all threads read them.
inline std::atomic<bool> wants_callers{false};
inline constinit symbols::Unwinder unwinder;

void capture(const siginfo_t& info, ucontext_t& context);

/// Hands over the samples taken since the last call. One thread at a time.
Uncaptured drain(const std::function<void(const Sample&)>& visit);

}  // namespace sonde::sampler
