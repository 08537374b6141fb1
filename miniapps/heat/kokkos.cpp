#include "miniapps/heat/backend.hpp"
#include "miniapps/stencil/kokkos/fields.hpp"

namespace heat {
namespace {

using stencil::FieldView;

class KokkosBackend final : public Backend {
 public:
  explicit KokkosBackend(const Setup& setup) : dt_(setup.dt), fields_(setup.plan) {}

  stencil::Fields& fields() override { return fields_; }

  void update(const Box& box) override {
    const FieldView<const double> u = fields_.field(current);
    const FieldView<double> next = fields_.field(other);
    const stencil::Columns columns(fields_.in_view(box));
    const Layout layout = fields_.layout();
    const double dt = dt_;
    Kokkos::parallel_for(
        "heat::update", columns.of(fields_.in_view(box)), KOKKOS_LAMBDA(int k, int j, int column) {
          columns.walk(column, [&](int i) {
            next(i, j, k) = diffuse(dt, stencil::around(&u(i, j, k), layout));
          });
        });
  }

  double squared_change() override {
    const FieldView<const double> u = fields_.field(current);
    const FieldView<const double> before = fields_.field(other);
    double total = 0;
    Kokkos::parallel_reduce(
        "heat::squared_change", stencil::points_of(fields_.in_view(fields_.layout().owned())),
        KOKKOS_LAMBDA(int k, int j, int i, double& sum) {
          const double change = u(i, j, k) - before(i, j, k);
          sum += change * change;
        },
        total);
    return total;
  }

 private:
  double dt_;
  stencil::KokkosFields<double> fields_;
};

}  // namespace

std::unique_ptr<Backend> make_kokkos_backend(const Setup& setup) {
  return std::make_unique<KokkosBackend>(setup);
}

}  // namespace heat
