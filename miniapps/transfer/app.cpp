#include "miniapps/transfer/app.hpp"

#include <fmt/core.h>
#include <omp.h>

#include "miniapps/common/console.hpp"
#include "miniapps/common/memory.hpp"
#include "miniapps/common/startup.hpp"
#include "miniapps/common/world.hpp"
#include "miniapps/transfer/experiment.hpp"
#include "miniapps/transfer/peers.hpp"
#include "miniapps/transfer/pipeline.hpp"
#include "miniapps/transfer/ranks.hpp"

namespace transfer {
namespace {

using miniapp::print_field;

bool is_series(Mode mode) {
  return mode != Mode::sweep && mode != Mode::pipeline && mode != Mode::memory;
}

/// With that many destinations for a series of copies.
miniapp::MemoryNeed memory_for(const Options& options, const miniapp::Device& device,
                               std::uint64_t slots) {
  const auto arrays = [&]() -> miniapp::MemoryNeed {
    switch (options.mode) {
      case Mode::to_device:
        return {1, slots};
      case Mode::to_host:
        return {slots, 1};
      case Mode::on_device:
        return {0, slots + 1};
      case Mode::both:
        return {slots + 1, slots + 1};
      case Mode::sweep:
        return {1, 1};
      case Mode::peers:
        return {0, 2};
      case Mode::memory:
        return {0, 1};
      default:
        return {2, 1};
    }
  }();
  const std::uint64_t bytes = options.floats * sizeof(float);
  if (device.gpu < 0) return {(arrays.host + arrays.gpu) * bytes, 0};
  const std::uint64_t ring = 2 * options.ring_bytes * omp_get_max_threads();
  return {arrays.host * bytes + ring, arrays.gpu * bytes};
}

/// One for each copy, if that takes no more than half of the memory.
std::uint64_t count_slots(const Options& options, const miniapp::Device& device) {
  require_memory(memory_for(options, device, 1), device, "Try a smaller -n.");
  const std::uint64_t host = miniapp::available_host_bytes() / 2;
  std::uint64_t slots = std::min<std::uint64_t>(options.copies, 10'000);
  for (; slots > 1; --slots) {
    const miniapp::MemoryNeed need = memory_for(options, device, slots);
    if (need.host <= host && need.gpu <= device.gpu_bytes / 2) break;
  }
  return slots;
}

/// The least step that the clock is seen to take.
double timer_resolution() {
  double least = 1;
  for (int trial = 0; trial < 1000; ++trial) {
    const Clock::time_point start = Clock::now();
    double step = 0;
    while (step == 0) step = seconds_since(start);
    least = std::min(least, step);
  }
  return least;
}

miniapp::Result describe(const Options& options, const miniapp::Device& device) {
  miniapp::Result result;
  result.app = "transfer";
  result.device = device;
  result.variant = mode_names.at(static_cast<std::size_t>(options.mode));
  result.rate_unit = "bytes/s";
  result.parameters = {{"floats", options.floats}};
  if (is_series(options.mode)) {
    result.parameters.insert({{"copies", options.copies}, {"ring_bytes", options.ring_bytes}});
  } else if (options.mode == Mode::pipeline) {
    result.parameters.insert(
        {{"streams", options.streams}, {"chunks", options.chunks}, {"work", options.work}});
  }
  return result;
}

void print_inputs(const Options& options, std::uint64_t slots, miniapp::Result& result) {
  miniapp::print_device(result.device);
  print_field(
      "Mode",
      options.floats == 0
          ? result.variant
          : fmt::format("{}, {}{} floats ({})", result.variant,
                        is_series(options.mode) ? fmt::format("{} copies of ", options.copies) : "",
                        miniapp::with_commas(options.floats),
                        in_units(static_cast<double>(options.floats * sizeof(float)))));
  if (options.mode == Mode::peers && options.copies > 1) {
    fmt::print("Note: the copies of a run share one destination, so only the last is checked.\n");
  } else if (is_series(options.mode) && slots < options.copies) {
    fmt::print("Note: the copies share {} destinations, so only the last {} are checked.\n", slots,
               slots);
  }
  if (result.device.gpu < 0)
    fmt::print("Note: this Kokkos has no GPU, so all copies stay in the host's memory.\n");
  const double resolution = result.figures["timer_resolution_seconds"] = timer_resolution();
  print_field("Timer", fmt::format("steps of {:.0f} ns", 1e9 * resolution));
  std::fflush(stdout);
}

/// A backend for each GPU of the node.
std::vector<std::unique_ptr<Backend>> make_peers(const Options& options, MakeBackend make_backend) {
  SONDE_SCOPE("create_context");
  if (miniapp::world::size() > 1)
    throw miniapp::BadInput(
        "-m peers uses all GPUs of its node; start one process, with no launcher");
  std::vector<miniapp::Device> gpus;
  try {
    for (miniapp::CommonOptions one = options.common;;) {
      one.device = gpus.size();
      gpus.push_back(miniapp::find_gpu(one));
    }
  } catch (const miniapp::MissingResource&) {
    if (gpus.size() < 2)
      throw miniapp::MissingResource("-m peers needs two GPUs, and there is one");
  }
  std::vector<std::unique_ptr<Backend>> peers(gpus.size());
  std::ranges::transform(gpus, peers.begin(),
                         [&](const auto& gpu) { return make_backend(options, gpu); });
  return peers;
}

void run(const Options& options, std::uint64_t slots, MakeBackend make_backend,
         miniapp::Result& result) {
  SONDE_SCOPE("main");
  if (options.mode == Mode::peers)
    return measure_peers(options, make_peers(options, make_backend), result);
  std::unique_ptr<Backend> backend;
  miniapp::together([&] {
    SONDE_SCOPE("create_context");
    const Clock::time_point start = Clock::now();
    backend = make_backend(options, result.device);
    result.figures["context_seconds"] = seconds_since(start);
  });
  print_field("Context",
              fmt::format("{:.3f} ms to create", 1e3 * result.figures["context_seconds"]));
  Experiment experiment(options, *backend, result);
  if (options.mode == Mode::memory) return check_memory(experiment);
#if SONDE_WITH_CUDA
  if (result.device.gpu >= 0) {
    result.figures["copy_engines"] = copy_engines();
    print_field("Engines", fmt::format("{} for copies", copy_engines()));
  }
  if (options.mode == Mode::pipeline) measure_pipeline(experiment);
#endif
  if (options.mode == Mode::sweep) measure_sweep(experiment);
  if (is_series(options.mode)) measure_copies(experiment, slots);
  experiment.finish();
}

}  // namespace

std::unique_ptr<Backend> make_chosen_backend([[maybe_unused]] const Options& options,
                                             const miniapp::Device& device) {
#if SONDE_WITH_CUDA
  if (device.backend == "cuda") return make_cuda_backend(device, options.ring_bytes);
#endif
#if SONDE_WITH_KOKKOS
  if (device.backend == "kokkos") return make_kokkos_backend(device);
#endif
  throw std::logic_error("this build has no backend " + device.backend);
}

miniapp::ExitStatus run_app(int argc, char** argv, MakeBackend make_backend) {
  const std::optional<Options> options = parse_options(argc, argv);
  if (!options) return miniapp::done;
  if (options->mode == Mode::ranks) return run_between_ranks(*options);
  std::optional<miniapp::Startup> startup = miniapp::start_up(options->common, backends);
  if (!startup) return miniapp::done;
  std::uint64_t slots = 0;
  miniapp::together([&] { slots = count_slots(*options, startup->device); });
  miniapp::Result result = describe(*options, startup->device);
  miniapp::publish_metadata(result);
  print_inputs(*options, slots, result);

  startup->profiler.start();
  run(*options, slots, make_backend, result);
  startup->profiler.stop();
  startup->json.write(result);
  return exit_status_of(result.verdict);
}

}  // namespace transfer
