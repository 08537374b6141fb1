#include "miniapps/lookup/options.hpp"

#include <fmt/core.h>

#include "miniapps/common/device.hpp"
#include "miniapps/common/errors.hpp"
#include "miniapps/common/world.hpp"

namespace lookup {
namespace {

/// Keeps every product of sizes and scores in 64 bits.
constexpr std::uint64_t max_lookups = 1'000'000'000'000'000'000;

void keep_history_plain(Options& options) {
  if (options.work.mode != Mode::history || options.variant == 0) return;
  options.remarks.emplace_back(
      "-k is for event mode (-m event); history mode has only -k 0, and on cuda -k 7");
  options.variant = 0;
}

}  // namespace

OptionReader::OptionReader(miniapp::CommandLine& line, Workload history,
                           const std::string& variants)
    : line_(line) {
  options_.work = history;
  line.add_choice("-m,--mode", options_.work.mode, mode_names,
                  "Follow particles, or look up events");
  line.add_count("-p,--particles", particles_, 1, max_lookups,
                 fmt::format("Particles in history mode (default {})", history.particles));
  line.add_count("-l,--lookups", lookups_, 1, max_lookups,
                 fmt::format("Lookups per particle ({}), or in event mode in all ({})",
                             history.lookups, history.total_lookups()));
  line.add_count("-k,--variant", variant_, 0, tuned_variant, variants);
  line.add_count("--batch", batch_, 1, largest_batch, "Lookups or particles in memory at one time");
  line.add_flag("--split", options_.is_split,
                "Divide the work among MPI ranks; by default each does all of it");
  line.add_flag("--async", options_.is_async,
                "Do not wait for the GPU at the end of each phase; -k 7 never does");
  miniapp::add_simd_option(line, options_.simd);
}

std::optional<Options> OptionReader::parse(int argc, char** argv, std::string_view variants) {
  const auto common = line_.parse(argc, argv, miniapp::all_backends, variants);
  if (!common) return std::nullopt;
  Options options = options_;
  options.common = *common;
  options.variant = static_cast<int>(variant_.value_or(0));
  options.batch = batch_.value_or(largest_batch);
  Workload& work = options.work;
  work.lookups =
      lookups_.value_or(work.mode == Mode::event ? work.lookups * work.particles : work.lookups);
  work.particles = particles_.value_or(work.particles);
  if (work.mode == Mode::event && particles_) {
    options.remarks.emplace_back("-p is for history mode; in event mode -l gives the lookups");
  }
  if (work.mode == Mode::history && work.lookups > max_lookups / work.particles) {
    throw miniapp::BadInput(fmt::format("-p times -l must be at most {}", max_lookups));
  }
  if (!options.is_split && work.total_lookups() > max_lookups / miniapp::world::size()) {
    throw miniapp::BadInput(fmt::format("-l: all ranks together may do at most {}", max_lookups));
  }
  if (options.variant != tuned_variant) keep_history_plain(options);
  return options;
}

void settle_variant(Options& options, const miniapp::Device& device) {
  if (device.backend != "cuda") keep_history_plain(options);
}

Batch share_of(const Options& options) {
  const std::uint64_t items = options.work.items();
  if (!options.is_split) return {0, items};
  return piece_of(items, miniapp::world::rank(), miniapp::world::size());
}

Plan make_plan(const Options& options, int strategy, const miniapp::Device& device) {
  return {options.work, strategy,
          std::clamp<std::uint64_t>(share_of(options).size, 1, options.batch), device,
          options.is_async};
}

}  // namespace lookup
