#include "miniapps/acoustic/kokkos/tuned.hpp"
#include "miniapps/stencil/kokkos/fields.hpp"
#include "miniapps/stencil/openmp/denormals.hpp"

namespace acoustic {
namespace {

using stencil::FieldView;
using Range = Kokkos::RangePolicy<Kokkos::IndexType<int>>;

/// A functor, since nvcc allows no device lambda inside with_radius()'s generic one.
template <class Real, int Radius, Pass Kind>
struct Sweep {
  Layout layout;
  Weights<Real> weights;
  stencil::Columns columns;
  FieldView<const Real> input, level, c;
  Kokkos::View<const Real*, Kokkos::MemoryUnmanaged> along_x, along_y, along_z;
  FieldView<Real> output;

  KOKKOS_FUNCTION void operator()(int k, int j, int column) const {
    const int shift = damping_margin - layout.halo;
    const Real damping_yz =
        Kind == Pass::correction
            ? 0
            : along_y(j + damping_margin - layout.halo_y()) + along_z(k + shift);
    const FieldView<const Real>& u = Kind == Pass::ot4 ? level : input;
    columns.walk(column, [&](int i) {
      const Real sum = laplacian<Radius>(weights, stencil::around(&input(i, j, k), layout));
      output(i, j, k) = Kind == Pass::correction ? correct<Real>(u(i, j, k), c(i, j, k), sum)
                                                 : advance(u(i, j, k), output(i, j, k), c(i, j, k),
                                                           along_x(i + shift) + damping_yz, sum);
    });
  }
};

template <class Real>
class KokkosBackend final : public Backend<Real> {
 public:
  explicit KokkosBackend(const Setup<Real>& setup) : setup_(setup), fields_(setup.plan) {}

  stencil::Fields& fields() override { return fields_; }

  void sweep(Pass pass, const Box& box) override {
    if (setup_.is_tuned)
      return sweep_tuned_with_kokkos(setup_.radius, operands_of(pass, setup_, fields_), box,
                                     tuning_);
    const stencil::FlushDenormals flush;  // reaches the Serial space; Kokkos's threads are its own
    with_radius(setup_.radius, [&](auto radius) {
      constexpr int r = decltype(radius)::value;
      if (pass == Pass::ot2) launch<r, Pass::ot2>("acoustic::advance", box);
      if (pass == Pass::correction) launch<r, Pass::correction>("acoustic::correct", box);
      if (pass == Pass::ot4) launch<r, Pass::ot4>("acoustic::advance", box);
    });
  }

  void inject_and_record(const Box& source_nodes, Real wavelet, std::uint64_t sample) override {
    const Box nodes = fields_.in_view(source_nodes);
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

  void record_listed(std::uint64_t sample) override {
    const Layout layout = fields_.layout();
    const int count = setup_.listed_receivers;
    const auto* receivers = reinterpret_cast<const Spread<Real>*>(fields_.data(spreads));
    const Real* u = fields_.origin(current);
    const Kokkos::View<Real*> values = fields_.flat(traces);
    Kokkos::parallel_for(
        "acoustic::interpolate", Range(0, count),
        KOKKOS_LAMBDA(int n) { values(sample * count + n) = receivers[n].interpolate(u, layout); });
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

  [[nodiscard]] std::vector<std::string> tunings() const override {
    return setup_.is_tuned && !fields_.layout().is_flat() ? kokkos_tunings()
                                                          : std::vector<std::string>();
  }
  void use_tuning(std::size_t index) override { tuning_ = index; }

 private:
  template <int Radius, Pass Kind>
  void launch(const std::string& label, const Box& box) const {
    const Box points = fields_.in_view(box);
    Kokkos::parallel_for(
        label, stencil::Columns::of(points),
        Sweep<Real, Radius, Kind>{for_sweeps(fields_.layout()), setup_.weights,
                                  stencil::Columns(points), fields_.field(input_of(Kind)),
                                  fields_.field(current), fields_.field(courant),
                                  fields_.flat(damping_x), fields_.flat(damping_y),
                                  fields_.flat(damping_z), fields_.field(output_of(Kind))});
  }

  Setup<Real> setup_;
  stencil::KokkosFields<Real> fields_;
  std::size_t tuning_ = 0;
};

}  // namespace

template <class Real>
std::unique_ptr<Backend<Real>> make_kokkos_backend(const Setup<Real>& setup) {
  return std::make_unique<KokkosBackend<Real>>(setup);
}

template std::unique_ptr<Backend<float>> make_kokkos_backend(const Setup<float>&);
template std::unique_ptr<Backend<double>> make_kokkos_backend(const Setup<double>&);

}  // namespace acoustic
