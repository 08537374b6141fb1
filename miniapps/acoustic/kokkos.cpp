#include "miniapps/acoustic/backend.hpp"
#include "miniapps/stencil/kokkos/fields.hpp"
#include "miniapps/stencil/openmp/denormals.hpp"

namespace acoustic {
namespace {

using stencil::FieldView;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

/// A functor, since nvcc allows no device lambda inside with_radius()'s generic one.
template <class Real, int Radius>
struct Sweep {
  bool is_correction;
  Layout layout;
  Weights<Real> weights;
  stencil::Columns columns;
  FieldView<const Real> input, u, c;
  Kokkos::View<const Real*, Kokkos::MemoryUnmanaged> along_x, along_y, along_z;
  FieldView<Real> output;

  KOKKOS_FUNCTION void operator()(int k, int j, int column) const {
    columns.walk(column, [&](int i) {
      const Real sum = laplacian<Radius>(weights, stencil::around(&input(i, j, k), layout));
      if (is_correction) {
        output(i, j, k) = correct<Real>(u(i, j, k), c(i, j, k), sum);
      } else {
        const int halo = layout.halo;
        const Real damping = along_x(i - halo) + along_y(j - halo) + along_z(k - halo);
        output(i, j, k) = advance(u(i, j, k), output(i, j, k), c(i, j, k), damping, sum);
      }
    });
  }
};

template <class Real>
class KokkosBackend final : public Backend<Real> {
 public:
  explicit KokkosBackend(const Setup<Real>& setup) : setup_(setup), fields_(setup.plan) {}

  stencil::Fields& fields() override { return fields_; }

  void sweep(Pass pass, const Box& box) override {
    const bool is_correction = pass == Pass::correction;
    const Box points = fields_.in_view(box);
    const stencil::FlushDenormals flush;  // reaches the Serial space; Kokkos's threads are its own
    with_radius(setup_.radius, [&](auto radius) {
      Kokkos::parallel_for(
          is_correction ? "acoustic::correct" : "acoustic::advance", stencil::Columns::of(points),
          Sweep<Real, decltype(radius)::value>{
              is_correction, fields_.layout(), setup_.weights, stencil::Columns(points),
              fields_.field(input_of(pass)), fields_.field(current), fields_.field(courant),
              fields_.flat(damping_x), fields_.flat(damping_y), fields_.flat(damping_z),
              fields_.field(output_of(pass))});
    });
  }

  void inject_and_record(Real wavelet, std::uint64_t sample) override {
    const Box nodes = fields_.in_view(setup_.source);
    const FieldView<Real> next = fields_.field(other);
    const Kokkos::View<const Real*> strengths = fields_.flat(source);
    Kokkos::parallel_for(
        "acoustic::inject", Range(0, static_cast<int>(nodes.points())), KOKKOS_LAMBDA(int n) {
          const auto [i, j, k] = nodes.point(n);
          next(i, j, k) += wavelet * strengths(n);
        });

    const Box receivers = fields_.in_view(setup_.receivers);
    const FieldView<const Real> u = fields_.field(current);
    const Kokkos::View<Real*> values = fields_.flat(traces);
    Kokkos::parallel_for(
        "acoustic::record", Range(0, static_cast<int>(receivers.points())), KOKKOS_LAMBDA(int n) {
          const auto [i, j, k] = receivers.point(n);
          values(sample * receivers.points() + n) = u(i, j, k);
        });
  }

  void reflect_top() override {
    const Box top = fields_.in_view(fields_.layout().owned().with(2, 0, 1));
    const FieldView<Real> u = fields_.field(current);
    const int halo = fields_.layout().halo;
    Kokkos::parallel_for(
        "acoustic::reflect", Range(0, static_cast<int>(top.points())), KOKKOS_LAMBDA(int n) {
          const auto [i, j, k] = top.point(n);
          reflect(&u(i, j, k), halo);
        });
  }

 private:
  Setup<Real> setup_;
  stencil::KokkosFields<Real> fields_;
};

}  // namespace

template <class Real>
std::unique_ptr<Backend<Real>> make_kokkos_backend(const Setup<Real>& setup) {
  return std::make_unique<KokkosBackend<Real>>(setup);
}

template std::unique_ptr<Backend<float>> make_kokkos_backend(const Setup<float>&);
template std::unique_ptr<Backend<double>> make_kokkos_backend(const Setup<double>&);

}  // namespace acoustic
