// What acoustic asks of a backend. Boxes are in the rank's own indices.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include "miniapps/acoustic/physics.hpp"
#include "miniapps/acoustic/spread.hpp"
#include "miniapps/common/simd.hpp"
#include "miniapps/stencil/fields.hpp"

namespace acoustic {

using stencil::Array;
using stencil::Box;
using stencil::current;
using stencil::Layout;
using stencil::other;

// The arrays besides the time levels. c, d and w are as in physics.hpp.
constexpr Array courant = 2;    ///< a field: c
constexpr Array corrected = 3;  ///< a field: w; empty for OT2
constexpr Array damping_x = 4;  ///< d is the sum of these three, each along its axis
constexpr Array damping_y = 5;
constexpr Array damping_z = 6;
constexpr Array source = 7;   ///< what a wavelet of 1 adds to each of the source's nodes
constexpr Array traces = 8;   ///< for each sample, a value for each receiver
constexpr Array spreads = 9;  ///< a Spread for each listed receiver
// Fields that take the levels which two steps make, on a backend that cannot take them in place.
constexpr Array next_current = 10;
constexpr Array next_other = 11;

/// The elements of each damping array before and after those of the rank's own points. Kernels read
/// them in whole vectors, and the first of two steps is also taken in the halo.
constexpr int damping_margin = 16;

/// A sweep over a box.
enum class Pass {
  ot2,         ///< u' from u, in place of u_before
  correction,  ///< w from u
  ot4          ///< u' from w and u, in place of u_before
};

constexpr Array input_of(Pass pass) { return pass == Pass::ot4 ? corrected : current; }
constexpr Array output_of(Pass pass) { return pass == Pass::correction ? corrected : other; }

/// On a 2-D grid, a point stands in for its own neighbours along y, whose weight is zero.
inline Layout for_sweeps(Layout layout) {
  if (layout.is_flat()) layout.row = 0;
  return layout;
}

template <class Real>
struct Setup {
  stencil::FieldPlan plan;
  int radius = 0;
  Weights<Real> weights{};
  Box receivers;  ///< the nodes that have one each; empty if the receivers are listed
  int listed_receivers = 0;
  Box nonzero;           ///< outside this, the time levels are always zero
  Box grid;              ///< the whole of it
  bool has_top = false;  ///< the free surface is at k = 0
  bool is_tuned = false;
  bool pairs_steps = false;
  miniapp::Simd simd = miniapp::Simd::automatic;
};

/// The source and the samples of a pass of one step or two.
template <class Real>
struct Steps {
  Box source_nodes;
  std::array<Real, 2> wavelets{};
  std::uint64_t sample = 0;  ///< of the first
};

/// On a device, calls may return before their work is done.
template <class Real>
class Backend {
 public:
  virtual ~Backend() = default;

  virtual stencil::Fields& fields() = 0;
  virtual void sweep(Pass pass, const Box& box) = 0;

  /// Adds the source to the other level, and copies the current one's receivers to that sample.
  virtual void inject_and_record(const Box& nodes, Real wavelet, std::uint64_t sample) = 0;

  /// Whether sweep_once() can be used. It is a sweep of OT2, with all that inject_and_record()
  /// does.
  [[nodiscard]] virtual bool sweeps_whole_steps() const { return false; }
  virtual void sweep_once(const Box& /*box*/, const Steps<Real>& /*steps*/) {
    throw std::logic_error("this backend's sweeps serve no sources");
  }

  /// Takes two steps of OT2, with all that inject_and_record() does. The first is also taken in the
  /// halo beside the box, and gets its free surface. If the plan has `next_current` and
  /// `next_other`, the new levels go there. Otherwise they replace the old ones, and the box must
  /// be the rank's whole.
  virtual void sweep_twice(const Box& /*box*/, const Steps<Real>& /*steps*/) {
    throw std::logic_error("this backend has no two-step variant");
  }

  /// Reads the current level at the listed receivers, into that sample.
  virtual void record_listed(std::uint64_t sample) = 0;

  /// Applies the free surface to the current level.
  virtual void reflect_top() = 0;

  /// Names for the block shapes that the sweeps could use; the first is the default. They change
  /// only the speed.
  [[nodiscard]] virtual std::vector<std::string> tunings() const { return {}; }
  virtual void use_tuning(std::size_t /*index*/) {}
};

template <class Real>
std::unique_ptr<Backend<Real>> make_openmp_backend(const Setup<Real>& setup);
template <class Real>
std::unique_ptr<Backend<Real>> make_cuda_backend(const Setup<Real>& setup);
template <class Real>
std::unique_ptr<Backend<Real>> make_kokkos_backend(const Setup<Real>& setup);

/// For --verify: on the host, with its own arithmetic.
std::unique_ptr<Backend<double>> make_reference_backend(const Setup<double>& setup);

}  // namespace acoustic
