// The reference of --verify. It takes the scheme as it is usually written, with m = 1 / v^2,
//   m (u' - 2u + u_before) / tau^2 + eta (u' - u) / tau = H,
// and shares no arithmetic with physics.hpp.
#include "miniapps/acoustic/openmp/backend.hpp"
#include "miniapps/stencil/openmp/denormals.hpp"

namespace acoustic {
namespace {

class ReferenceBackend final : public OpenmpBackend<double> {
 public:
  using OpenmpBackend::OpenmpBackend;

  void sweep(Pass pass, const Box& box) override {
    const Operands<double> operands = operands_of(pass, setup_, fields_);
#pragma omp parallel
    {
      const stencil::FlushDenormals flush;
#pragma omp for collapse(2)
      for (int i = box.low[0]; i < box.high[0]; ++i) {
        for (int j = box.low[1]; j < box.high[1]; ++j) {
          for (int k = box.low[2]; k < box.high[2]; ++k) update(operands, i, j, k);
        }
      }
    }
  }

 private:
  [[nodiscard]] double second_derivatives(const double* point) const {
    const Layout& layout = fields_.layout();
    double sum = setup_.weights[0] * *point;
    const auto add = [&](std::int64_t stride, double scale) {
      for (int r = 1; r <= setup_.radius; ++r) {
        sum += scale * setup_.weights[r] * (point[r * stride] + point[-r * stride]);
      }
    };
    add(layout.plane, setup_.weights.x_scale);
    if (!layout.is_flat()) add(layout.row, setup_.weights.y_scale);
    add(1, 1);
    return sum;
  }

  /// Every term is times h^2. For OT4, the first pass stores (v tau)^2 times the Laplacian of u.
  void update(const Operands<double>& a, int i, int j, int k) const {
    const std::int64_t n = a.layout.offset(i, j, k);
    double force = second_derivatives(a.u + n);
    if (a.pass == Pass::correction) {
      a.output[n] = a.courant[n] * force;
      return;
    }
    if (a.pass == Pass::ot4) force += second_derivatives(a.input + n) / 12;
    const double inertia = 1 / a.courant[n];
    const double friction = a.damping_at(i, j, k);
    a.output[n] =
        (force + inertia * (2 * a.u[n] - a.output[n]) + friction * a.u[n]) / (inertia + friction);
  }
};

}  // namespace

std::unique_ptr<Backend<double>> make_reference_backend(const Setup<double>& setup) {
  return std::make_unique<ReferenceBackend>(setup);
}

}  // namespace acoustic
