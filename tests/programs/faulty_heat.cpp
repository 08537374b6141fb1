// heat with a backend that goes wrong in the way that $FAULT names, on the last rank.
#include <cmath>
#include <cstdlib>
#include <string_view>

#include "miniapps/common/world.hpp"
#include "miniapps/heat/app.hpp"
#include "miniapps/stencil/fill.hpp"

namespace {

namespace world = miniapp::world;

class FaultyBackend final : public heat::Backend {
 public:
  explicit FaultyBackend(const heat::Setup& setup) : real_(heat::make_openmp_backend(setup)) {}

  stencil::Fields& fields() override { return real_->fields(); }

  void update(const heat::Box& box) override {
    const bool is_time = ++calls_ == 3;
    if (is_time && (has("throws") || (fault_ == "most throw" && !world::is_first()))) {
      throw miniapp::MissingResource("the device fell off");
    }
    if (is_time && has("nan")) {
      stencil::fill<double>(fields(), heat::current, box, [](int, int, int) { return NAN; });
    }
    real_->update(is_time && has("skips") ? box.with(0, box.low[0] + 1, box.high[0]) : box);
  }

  double squared_change() override {
    return real_->squared_change() * (has("residual") ? 1.001 : 1);
  }

 private:
  [[nodiscard]] bool has(std::string_view fault) const {
    return fault_ == fault && world::rank() == world::size() - 1;
  }

  std::unique_ptr<heat::Backend> real_;
  std::string_view fault_ = std::getenv("FAULT");
  int calls_ = 0;
};

std::unique_ptr<heat::Backend> make_faulty(const heat::Setup& setup) {
  return std::make_unique<FaultyBackend>(setup);
}

}  // namespace

int main(int argc, char** argv) {
  const auto body = [](int count, char** words) {
    return heat::run_app(count, words, make_faulty);
  };
  return miniapp::guarded_main("heat", body, argc, argv);
}
