// What the time loop and the files need of a miniapp.
#pragma once

#include "miniapps/common/hdf5/file.hpp"
#include "miniapps/stencil/fields.hpp"

namespace stencil {

/// An array, or a part of one, as this rank's block of a dataset.
struct Stored {
  std::string dataset;
  Array array;
  miniapp::hdf5::Shape shape;
  miniapp::hdf5::Block block;

  /// Without an axis along which the dataset has one element.
  [[nodiscard]] Stored squeezed(int axis) const {
    return {dataset, array, miniapp::hdf5::squeezed(shape, axis),
            miniapp::hdf5::squeezed(block, axis)};
  }
};

inline miniapp::hdf5::Shape shape_of(const Index3& sides) { return {sides.begin(), sides.end()}; }

/// `part` of a dataset that covers the box `dataset`, in an array that covers the box `memory`.
miniapp::hdf5::Block block_of(const Box& part, const Box& dataset, const Box& memory);

/// The points of a field that lie in `window`, a box of the whole grid.
Stored stored_field(std::string dataset, Array array, const Box& window, const Domain& domain,
                    const Layout& layout);

inline miniapp::hdf5::Type stored_type(const Fields& fields) {
  using miniapp::hdf5::Type;
  return fields.plan().element_bytes == sizeof(float) ? Type::float32 : Type::float64;
}

/// What a pass must move to and from memory for one point, and what a step computes. It is the same
/// for all variants, so that their rates compare.
struct Work {
  std::uint64_t bytes = 0;
  std::uint64_t flops = 0;

  [[nodiscard]] Work on(const Box& box) const {
    return {bytes * box.points(), flops * box.points()};
  }
};

/// Every rank makes every call.
class Simulation {
 public:
  virtual ~Simulation() = default;

  virtual Fields& fields() = 0;

  /// The miniapp's name and all that decides its results, but for the number of steps.
  [[nodiscard]] virtual miniapp::Values identity() const = 0;

  /// Keys that the identity has for some problems only.
  [[nodiscard]] virtual std::vector<std::string> optional_keys() const { return {}; }

  /// Of all points of this rank.
  [[nodiscard]] virtual Work step_work() const = 0;

  /// Sets the state before the first step.
  virtual void start() = 0;

  /// Goes over the grid once, which takes the step `first`, counted from 1, and perhaps more up to
  /// `limit`. Returns the last step taken. On a device it may return before they are done.
  virtual std::uint64_t pass(std::uint64_t first, std::uint64_t limit) = 0;

  /// The first step from `first` on that waits for the device.
  [[nodiscard]] virtual std::uint64_t next_wait(std::uint64_t /*first*/) const {
    return UINT64_MAX;
  }

  /// Sums what the ranks each hold a part of, so that the state can be saved or judged.
  virtual void gather() {}

  /// All that is needed to go on after `steps` steps.
  [[nodiscard]] virtual std::vector<Stored> state(std::uint64_t steps) const = 0;

  /// Called once that state has been read back.
  virtual void resume() {}
};

/// Throws BadInput, naming what differs, unless the file has the simulation's identity.
void require_same_problem(const miniapp::hdf5::File& file, const Simulation& simulation);

}  // namespace stencil
