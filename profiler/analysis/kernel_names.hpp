// Short names for kernels that tell them apart. docs/kernels.md describes them for users.
#pragma once

#include <map>
#include <span>

#include "model/profile.hpp"

namespace sonde::analysis {

/// A name depends on the other kernels only where two would be alike. A kernel's frame has its full
/// name, its Kokkos label as `detail`, and a file only if another kernel has the same full name.
class KernelNames {
 public:
  static constexpr std::size_t usual_width = 48;

  /// Frames that are no kernels are passed over, and a kernel may come several times.
  explicit KernelNames(std::span<const model::Frame> frames, std::size_t width = usual_width);
  /// Of the frames of a tree or a trace.
  explicit KernelNames(const model::Frames& frames, std::size_t width = usual_width);

  /// As in `advect::lambda#2` or `sweep<float, 4>`; the title of a frame that is not in the set.
  [[nodiscard]] std::string operator[](const model::Frame& frame) const;
  /// The full name if that fits the width and identifies the kernel, or else the short name.
  [[nodiscard]] std::string fitted(const model::Frame& frame) const;

 private:
  using Key = std::array<std::string, 3>;  ///< the full name, the label and the file

  std::size_t width_;
  std::map<Key, std::string> names_;
};

/// A kernel that has no label takes the name of the Kokkos row in which it was launched. Older
/// files have such rows, but no labels.
model::Profile with_labels_of_rows(model::Profile profile);

/// Kernels of one full name become one, for the formats that know a kernel only by that name.
model::Profile without_kernel_labels(model::Profile profile);

/// Whether any kernel has a label or a file.
bool has_kernel_labels(const model::CallTree& tree);

}  // namespace sonde::analysis
