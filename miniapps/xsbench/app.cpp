#include "miniapps/xsbench/app.hpp"

#include <fmt/core.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/files.hpp"
#include "miniapps/lookup/report.hpp"
#include "miniapps/xsbench/data_file.hpp"
#include "miniapps/xsbench/options.hpp"
#include "miniapps/xsbench/reference.hpp"

namespace xsbench {
namespace {

using miniapp::with_commas;

class Xsbench final : public Miniapp {
 public:
  Xsbench(const Options& options, MakeBackend make) : options_(options), make_(make) {}

  void make_data() override {
    data_ = allocate_dataset(options_.problem);
    if (options_.binary == Binary::read) {
      read_data(options_.data_file, *data_);
    } else {
      fill_points(*data_);
    }
    if (options_.binary == Binary::write) write_data(options_.data_file, *data_);
    fill_index(*data_);
  }

  std::unique_ptr<Backend> make_backend(const Plan& plan) override {
    return make_(plan, *data_, options_.shared.simd);
  }

  [[nodiscard]] Reference reference() const override { return reference_for(*data_); }
  /// A nuclide costs two points, a subtraction, and two multiply-adds for each channel.
  [[nodiscard]] Work work() const override {
    const Problem& problem = options_.problem;
    const double nuclides = data_->materials.mean_nuclides();
    return {1.0 * sizeof(Point) * problem.nuclides * problem.points, 2 * sizeof(Point) * nuclides,
            (1 + 4 * channel_count) * nuclides};
  }
  [[nodiscard]] std::string original() const override { return "XSBench 20"; }

  [[nodiscard]] std::optional<std::uint64_t> known_checksum() const override {
    const auto known = xsbench::known_checksum(options_.problem, options_.shared.work);
    return known && options_.binary == Binary::read && !is_as_generated(*data_) ? std::nullopt
                                                                                : known;
  }

 private:
  const Options& options_;
  MakeBackend make_;
  std::optional<Dataset> data_;
};

Description describe(const Options& options) {
  const Problem& problem = options.problem;
  const std::string& grid = grid_names.at(static_cast<std::size_t>(problem.grid));
  Description description{
      "XSBench",
      fmt::format("{} nuclides of {} points, {} grid, {} bytes", problem.nuclides,
                  with_commas(problem.points), grid, with_commas(dataset_bytes(problem))),
      {{"grid", grid},
       {"nuclides", static_cast<std::uint64_t>(problem.nuclides)},
       {"points", static_cast<std::uint64_t>(problem.points)}},
      miniapp::usual_label_width};
  if (problem.grid == Grid::hash)
    description.parameters["bins"] = static_cast<std::uint64_t>(problem.bins);
  if (options.binary != Binary::none) {
    description.data += fmt::format(
        "; {} {}", options.binary == Binary::read ? "from" : "stored in", options.data_file);
  }
  return description;
}

std::string smaller_choice(Problem problem) {
  if (problem.grid != Grid::unionized) return "Try a smaller -s, -g, -h, -t or --batch.";
  problem.grid = Grid::nuclide;
  return fmt::format("Try -G hash or -k 7, whose data is about {} bytes, or a smaller -s or -g.",
                     with_commas(dataset_bytes(problem)));
}

}  // namespace

std::unique_ptr<Backend> make_chosen_backend(const Plan& plan, const Dataset& data,
                                             miniapp::Simd simd) {
  return miniapp::for_backend(
      plan.device, [&] { return make_cuda_backend(plan, data); },
      [&] { return make_kokkos_backend(plan, data); },
      [&] { return make_openmp_backend(plan, data, simd); });
}

miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend) {
  std::optional<Options> options = parse_options(argc, argv);
  if (!options) return miniapp::done;
  const lookup::Options& shared = options->shared;
  std::optional<miniapp::Startup> startup = miniapp::start_up(shared.common);
  if (!startup) return miniapp::done;
  settle_for(startup->device, *options);
  if (options->binary != Binary::none) {
    miniapp::check_files({{"-b", options->data_file, options->binary == Binary::write}},
                         shared.common);
  }

  // XSBench's OpenMP version calls the fully sorted strategy -k 1, and job scripts rely on that.
  const bool is_renamed = shared.variant == 1 && startup->device.backend == "openmp";
  const Plan plan = make_plan(shared, is_renamed ? fully_sorted : shared.variant, startup->device);
  require_memory_for(shared, plan, dataset_bytes(options->problem),
                     smaller_choice(options->problem));
  Xsbench app(*options, make_backend);
  return run_and_report(app, describe(*options), shared, plan, *startup);
}

}  // namespace xsbench
