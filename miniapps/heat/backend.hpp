// What heat asks of a backend.
#pragma once

#include <memory>
#include <stdexcept>

#include "miniapps/common/simd.hpp"
#include "miniapps/heat/physics.hpp"
#include "miniapps/stencil/fields.hpp"

namespace heat {

using stencil::Box;
using stencil::current;
using stencil::Layout;
using stencil::other;

struct Setup {
  stencil::FieldPlan plan;
  double dt = 0;
  bool is_tuned = false;
  miniapp::Simd simd = miniapp::Simd::automatic;
  Box grid;  ///< the whole of it, in this rank's indices
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual stencil::Fields& fields() = 0;

  /// Sets the other level in `box` from the current one. May return before that is done.
  virtual void update(const Box& box) = 0;

  /// The same with two steps, which needs a halo of two layers and their edges.
  virtual void update_twice(const Box& /*box*/) {
    throw std::logic_error("this backend has no two-step variant");
  }

  /// The sum, over this rank's points, of the squared difference between the levels.
  virtual double squared_change() = 0;
};

using MakeBackend = std::unique_ptr<Backend> (*)(const Setup& setup);

std::unique_ptr<Backend> make_openmp_backend(const Setup& setup);
std::unique_ptr<Backend> make_cuda_backend(const Setup& setup);
std::unique_ptr<Backend> make_kokkos_backend(const Setup& setup);

// The tuned variants of update() and update_twice(). The pointers are to the point (0, 0, 0).
void update_tuned_on_host(const Setup& setup, const double* u, double* next, const Box& box);
void update_twice_on_host(const Setup& setup, const double* u, double* next, const Box& box);

}  // namespace heat
