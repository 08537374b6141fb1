// How a framework such as Kokkos tells the GPU's source what it calls the kernel that it launches.
#pragma once

#include <cstdint>
#include <string_view>

namespace sonde::core {

using LabelId = std::uint16_t;
constexpr LabelId no_label = 0;

/// Any thread may call each function.
class LaunchLabels {
 public:
  /// For the launches of this thread from now on; empty for none. False if there is no room for it.
  virtual bool set(std::string_view label) noexcept = 0;
  /// Of this thread.
  virtual LabelId current() noexcept = 0;
  /// It stays valid.
  virtual std::string_view text(LabelId label) = 0;

 protected:
  ~LaunchLabels() = default;
};

extern "C" [[gnu::visibility("default")]] LaunchLabels* const sonde_detail_launch_labels;

inline LaunchLabels& launch_labels() { return *sonde_detail_launch_labels; }

}  // namespace sonde::core
