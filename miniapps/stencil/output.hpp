// The --output file. See docs/formats.md. Every rank makes every call.
#pragma once

#include <set>

#include "miniapps/common/hdf5/shared_file.hpp"
#include "miniapps/stencil/simulation.hpp"
#include "miniapps/stencil/xdmf.hpp"

namespace stencil {

/// What a miniapp's snapshots are.
struct SnapshotKind {
  Stored field;                 ///< its dataset is the name that a viewer shows
  std::vector<double> spacing;  ///< along each axis of the dataset
  std::function<double(std::uint64_t steps)> time_after;
  miniapp::Values attributes;
  std::vector<Frame::Quantity> beside;  ///< other datasets of the same shape, shown with each
};

class Output {
 public:
  Output(const std::string& path, Simulation& simulation, std::uint64_t steps, SnapshotKind kind);

  [[nodiscard]] const miniapp::hdf5::SharedFile& file() const { return file_; }

  /// The steps after which it was taken; 0 if there is none.
  [[nodiscard]] std::uint64_t last_snapshot() const;

  void add(const Stored& stored, const miniapp::Values& attributes) const;
  void add_snapshot(std::uint64_t steps);

  /// For a restart: takes over the snapshots of this problem up to `steps`, from the file that this
  /// one replaces and from those that killed runs have left.
  void keep_snapshots(std::uint64_t steps);

  /// The XDMF file shows the snapshots, or `otherwise` if there are none.
  void publish(const std::vector<Frame>& otherwise = {}) const;

 private:
  [[nodiscard]] std::vector<Frame> frames() const;

  std::string path_;
  Simulation& simulation_;
  SnapshotKind kind_;
  miniapp::hdf5::SharedFile file_;
  std::set<std::uint64_t> snapshots_;  ///< whole only on the first rank
};

}  // namespace stencil
