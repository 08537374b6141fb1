#include <fmt/core.h>

#include "miniapps/common/console.hpp"
#include "miniapps/lookup/report.hpp"
#include "miniapps/rsbench/backend.hpp"
#include "miniapps/rsbench/options.hpp"
#include "miniapps/rsbench/reference.hpp"
#include "miniapps/rsbench/sorted_poles.hpp"

namespace rsbench {
namespace {

class Rsbench final : public Miniapp {
 public:
  explicit Rsbench(const Options& options) : options_(options) {}

  void make_data() override { data_ = make_dataset(options_.problem); }

  std::unique_ptr<Backend> make_backend(const Plan& plan) override {
    return miniapp::for_backend(
        plan.device, [&] { return make_cuda_backend(plan, *data_); },
        [&] { return make_kokkos_backend(plan, *data_); },
        [&] { return make_openmp_backend(plan, *data_, options_.shared.simd); });
  }

  [[nodiscard]] Reference reference() const override { return reference_for(*data_); }
  /// A pole's line shape, far from it, and its three residues; sines and roots are not counted.
  [[nodiscard]] Work work() const override {
    const Problem& problem = options_.problem;
    const double nuclides = data_->materials.mean_nuclides();
    const double poles = 1.0 * problem.poles / problem.windows;
    return {static_cast<double>(dataset_bytes(problem)),
            (sizeof(Window) + sizeof(Pole) * poles) * nuclides,
            (11 + (problem.has_doppler ? 44 : 26) * poles) * nuclides};
  }
  [[nodiscard]] std::string original() const override { return "RSBench 13"; }

  [[nodiscard]] std::optional<std::uint64_t> known_checksum() const override {
    return rsbench::known_checksum(options_.problem, options_.shared.work);
  }

 private:
  const Options& options_;
  std::optional<Dataset> data_;
};

Description describe(const Problem& problem, std::uint64_t bytes) {
  using miniapp::with_commas;
  constexpr int label_width = 22;
  const auto count = [](int number) { return static_cast<std::uint64_t>(number); };
  return {"rsbench",
          fmt::format("{} nuclides of {} poles in {} windows, Doppler {}, {} bytes",
                      problem.nuclides, with_commas(problem.poles), with_commas(problem.windows),
                      problem.has_doppler ? "on" : "off", with_commas(bytes)),
          {{"nuclides", count(problem.nuclides)},
           {"poles", count(problem.poles)},
           {"windows", count(problem.windows)},
           {"doppler", count(problem.has_doppler ? 1 : 0)}},
          label_width};
}

miniapp::ExitStatus run_app(int argc, char** argv) {
  std::optional<Options> options = parse_options(argc, argv);
  if (!options) return miniapp::done;
  auto& [shared, problem] = *options;
  std::optional<miniapp::Startup> startup = miniapp::start_up(shared.common);
  if (!startup) return miniapp::done;
  settle_variant(shared, startup->device);

  const Plan plan =
      make_plan(shared, shared.variant == 1 ? fully_sorted : shared.variant, startup->device);
  const std::uint64_t bytes =
      dataset_bytes(problem) + (plan.strategy == tuned_variant ? SortedPoles::bytes(problem) : 0);
  require_memory_for(shared, plan, bytes, "Try a smaller -n, -P, -W, -t or --batch.");
  Rsbench app(*options);
  return run_and_report(app, describe(problem, bytes), shared, plan, *startup);
}

}  // namespace
}  // namespace rsbench

int main(int argc, char** argv) {
  return miniapp::guarded_main("rsbench", rsbench::run_app, argc, argv);
}
