// The signal handler that takes a sample. It allocates nothing, takes no lock and resolves no name.
#pragma once

#include <csignal>
#include <cstdint>
#include <functional>
#include <span>

#include "core/paths.hpp"

namespace sonde::sampler {

/// Ignored by default, so one that outlives the handler, as across an exec, does no harm. Programs
/// and other profilers leave it alone.
constexpr int sample_signal = SIGURG;

struct Sample {
  std::uint32_t thread;  ///< the value of its timer
  core::PathId path;
  std::uint32_t periods;  ///< more than one if the kernel's tick is longer than the period
  std::span<const std::uintptr_t> addresses;  ///< the innermost first
};

/// Throws std::runtime_error if the program has a handler for the signal.
void install_handler();

void capture_callers(bool on);

/// Hands over the samples taken since the last call, and returns how many more there was no room
/// for. One thread at a time.
std::uint64_t drain(const std::function<void(const Sample&)>& visit);

}  // namespace sonde::sampler
