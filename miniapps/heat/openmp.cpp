#include "miniapps/heat/backend.hpp"
#include "miniapps/stencil/openmp/fields.hpp"

namespace heat {
namespace {

class OpenmpBackend final : public Backend {
 public:
  explicit OpenmpBackend(const Setup& setup) : setup_(setup), fields_(setup.plan) {}

  stencil::Fields& fields() override { return fields_; }

  void update(const Box& box) override {
    const double* u = fields_.origin(current);
    double* next = fields_.origin(other);
    if (setup_.is_tuned) return update_tuned_on_host(setup_, u, next, box);
    const Layout layout = fields_.layout();
    const double dt = setup_.dt;
#pragma omp parallel for collapse(2)
    for (int i = box.low[0]; i < box.high[0]; ++i) {
      for (int j = box.low[1]; j < box.high[1]; ++j) {
        const double* row = u + layout.offset(i, j, 0);
#pragma omp simd
        for (int k = box.low[2]; k < box.high[2]; ++k) {
          next[layout.offset(i, j, 0) + k] = diffuse(dt, stencil::around(row + k, layout));
        }
      }
    }
  }

  void update_twice(const Box& box) override {
    update_twice_on_host(setup_, fields_.origin(current), fields_.origin(other), box);
  }

  double squared_change() override {
    const double* u = fields_.origin(current);
    const double* before = fields_.origin(other);
    const Layout layout = fields_.layout();
    double sum = 0;
#pragma omp parallel for collapse(2) reduction(+ : sum)
    for (int i = 0; i < layout.sides[0]; ++i) {
      for (int j = 0; j < layout.sides[1]; ++j) {
        const std::int64_t row = layout.offset(i, j, 0);
#pragma omp simd reduction(+ : sum)
        for (int k = 0; k < layout.sides[2]; ++k) {
          const double change = u[row + k] - before[row + k];
          sum += change * change;
        }
      }
    }
    return sum;
  }

 private:
  Setup setup_;
  stencil::OpenmpFields<double> fields_;
};

}  // namespace

std::unique_ptr<Backend> make_openmp_backend(const Setup& setup) {
  return std::make_unique<OpenmpBackend>(setup);
}

}  // namespace heat
